"""The quantities that an audit judges, on draws whose answer is known."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
from diagnostics.cases import reference

from vcgibbs.diagnostics.quantities import DENSITY, quantities
from vcgibbs.model.parameters import parameters_of


def test_every_quantity_of_a_draw_with_two_factors():
    posterior = SimpleNamespace(
        parameters=parameters_of(["a", "b"]),
        coefficients_given=lambda draws: (np.array([[4.0]]), np.array([[3.0]])),
        log_density=lambda draws: np.array([-5.0]),
    )
    effects = {"a": np.array([[3.0, -4]]), "b": np.array([[5.0, 12]])}
    found = quantities(posterior, np.array([[4.0, 25, 2, 10]]), effects, {"a": "pq", "b": "rs"})
    logs = {"between_variance[a]": 4, "between_variance[b]": 25, "within_variance": 2}
    logs |= {"variance_ratio[a]": 2, "variance_ratio[b]": 12.5}
    expected = {name: math.log(x) for name, x in logs.items()}
    expected |= {"mu": 10, "mu_given_variances": 2, DENSITY: math.log(3) - 5}
    expected |= {"effect[a=p]": 3, "effect[a=q]": -4, "effect[b=r]": 5, "effect[b=s]": 12}
    expected |= {"mean_effect[a]": 9.5, "mean_effect[b]": 18.5}
    expected |= {"effect_size[a]": 2.5, "effect_size[b]": 2.6}
    assert {name: each.values.item() for name, each in found.items()} == pytest.approx(expected)
    assert {name for name, each in found.items() if each.is_log} == set(logs)


def test_group_means_are_measured_from_mu():
    draw, means = np.array([[4.0, 2, 10]]), {"group": np.array([[13.0, 6]])}
    found = quantities(reference("dyestuff").posterior, draw, means, {"group": "pq"})
    names = "effect[q]", "mean_effect", "effect_size"
    assert [found[x].values.item() for x in names] == pytest.approx([6, 9.5, 2.5])
