"""`burnin` with a formula: the causes named are the true ones."""

import re

import numpy as np
import pandas as pd
import pytest
from support import QUICK

import vcgibbs

CAUSES = {
    "y ~ far + (1|a)": "uncentred far",
    "y ~ of_a + (1|a)": "of_a cannot vary",
    "y ~ (1|a) + (1|b)": "a and b are crossed",
    "noise ~ (1|a) + near": "variance of a may be near zero",
}


def rows():
    rng, (a, b) = np.random.default_rng(5), np.divmod(np.arange(400), 20)
    near = rng.normal(size=400)
    y = rng.normal(size=20)[a] + 0.9 * rng.normal(size=20)[b] + rng.normal(size=400)
    noise = rng.normal(size=(20, 20))
    noise -= 0.5 * noise.mean(axis=1, keepdims=True)
    columns = {"near": near, "far": near + 5, "of_a": np.linspace(-1, 1, 20)[a]}
    return pd.DataFrame({"a": a, "b": b, "y": y, "noise": noise.ravel(), **columns})


def causes(formula):
    """From variances so small that every one of these chains is slow."""
    model = {"source": rows(), "formula": formula}
    parameters = vcgibbs.fit(**model).problem.posterior.parameters
    initial = [1e-4 if each.kind == "between" else 1 for each in parameters]
    return vcgibbs.burnin(**model, initial=initial, epsilon=0.03, **QUICK).causes


@pytest.mark.parametrize("formula", CAUSES)
def test_each_trouble_alone_is_named_with_its_gain(formula):
    remedy, start = causes(formula)
    assert CAUSES[formula] in remedy and "initial" in start
    before, after = map(int, re.search(r"(\d+) to (?:\d+-)?(\d+)\.", remedy).groups())
    assert before > 1.5 * after


def test_a_design_without_trouble_gets_no_remedy():
    (start,) = causes("y ~ near + (1|a)")
    assert "initial" in start


def test_a_formula_has_its_draws_for_a_standard_error():
    options = {"ess": 100, "se": {"between_sd[a]": 0.01}, "starts": "stationary"}
    result = vcgibbs.burnin(rows(), formula="y ~ (1|a) + (1|b)", sampler="two_block", **options)
    need, sd = result.precision, result.problem.posterior.summaries()["between_sd[a]"].sd
    assert 80 < need["mu"].for_ess < 125  # a block draws it afresh
    assert need["between_sd[a]"].for_se > 0.8 * (sd / 0.01) ** 2
    assert f"{need['between_sd[a]'].for_se:,}" in repr(result)
