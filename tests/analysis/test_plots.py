"""What the burn-in's figure shows, from a made-up result."""

import numpy as np
import pandas as pd
import pytest
from described import ONE_FACTOR

from vcgibbs.analysis.burnin import plot


def test_each_sampler_has_its_bounds_and_its_burn_in():
    ends = {"a": (900, 1200), "b": (3400, None)}
    rows = [
        (name, "data", k, 0.1 / k / i, 0.7 / k / i)
        for i, name in enumerate(ends, 1)
        for k in (2, 50)
    ]
    result = ONE_FACTOR | {"samplers": list(ends), "epsilon": 0.02}
    result |= {name: {"lower": lower, "burnin": upper} for name, (lower, upper) in ends.items()}
    curves = pd.DataFrame(rows, columns=["sampler", "start", "k", "lower", "upper"])
    a, b = plot.draw(curves, result).axes
    assert "1,200" in a.get_title() and "3,400 or more" in b.get_title()
    assert b.lines[0].get_xydata() == pytest.approx(np.array([[2, 0.175], [50, 0.007]]))
    band = b.collections[0].get_paths()[0].vertices
    assert np.unique(band[band[:, 0] == 2, 1]) == pytest.approx([0.025, 0.175])
