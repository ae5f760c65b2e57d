"""The names and values of the quantities that every output reports."""

import numpy as np

from vcgibbs.model.parameters import parameters_of, reported, reported_values


def test_every_quantity_of_two_factors_and_a_covariate():
    parameters = parameters_of(["b", "a"], ["mu", "beta[x]"])
    values = reported_values(parameters, np.array([4.0, 1, 25, -7, 3]))
    assert {each.name: values[each.name] for each in reported(parameters)} == {
        "between_variance[b]": 4,
        "between_variance[a]": 1,
        "within_variance": 25,
        "between_sd[b]": 2,
        "between_sd[a]": 1,
        "within_sd": 5,
        "mu": -7,
        "beta[x]": 3,
        "icc[b]": 4 / 30,
        "icc[a]": 1 / 30,
    }


def test_a_single_variance_has_no_share():
    names = [each.name for each in reported(parameters_of(["school"], within=False))]
    assert names == ["between_variance", "between_sd", "mu"]
