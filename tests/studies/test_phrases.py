import numpy as np
import pandas as pd

from vcgibbs.studies import phrases


def test_phrases():
    brackets = [phrases.bracket(1200, upper) for upper in (1200, 1300, np.nan)]
    assert brackets == ["1,200", "1,200 to 1,300", "1,200 or more"]
    assert [phrases.span(pd.Series(x)) for x in ([7, 3], [3.01, 3])] == ["3 to 7", "3"]
    assert [phrases.rounded_up(x) for x in (2.31, 2.3, 1201)] == ["2.4", "2.3", "1,300"]
    keys = {"a1": 2, "b1": 3, "a2": 4, "b2": 5, "mu0": 6, "mu_variance": 7, "within": "a law"}
    assert all(law in phrases.prior(keys) for law in ("σθ² ~ IG(2, 3)", "a law", "N(6, 7)"))
    assert "σe² ~ IG(4, 5)" in phrases.prior(keys, conjugate=True)
