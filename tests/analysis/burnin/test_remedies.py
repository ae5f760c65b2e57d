"""`burnin` with a formula: the causes named are the true ones, and what is left out is named."""

import re

import numpy as np
import pandas as pd
import pytest
from support import QUICK, ROOT

import vcgibbs
from vcgibbs.analysis.burnin import effort
from vcgibbs.analysis.burnin.effort import Settings
from vcgibbs.analysis.burnin.remedies import measured_remedies
from vcgibbs.problem.choosing import engine_of
from vcgibbs.problem.posing import read_problem

PASTES = {"source": ROOT / "config/data/pastes.csv", "formula": "strength ~ (1|batch/cask)"}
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


def remedies(formula, rng):
    problem, settings = (
        read_problem(rows(), formula=formula),
        Settings(0.03, 5000, 0.25, 0, 1, False),
    )
    draws = problem.posterior.draw(500, rng)
    return measured_remedies(problem.design, engine_of(problem), "three_block", draws, settings)


@pytest.mark.parametrize("formula", CAUSES)
def test_each_trouble_alone_is_named_with_its_gain(formula, rng):
    (sentence,) = remedies(formula, rng)
    assert CAUSES[formula] in sentence
    before, after = map(int, re.search(r"(\d+) to (?:\d+-)?(\d+)\.", sentence).groups())
    assert before > 1.5 * after


def test_a_design_without_trouble_gets_no_remedy(rng):
    assert remedies("y ~ near + (1|a)", rng) == []


@pytest.mark.usefixtures("wide_brackets")
def test_a_sampler_past_the_budget_is_left_out_with_the_effort_that_admits_it(monkeypatch):
    monkeypatch.setattr(effort, "AFFORDABLE", 4e6)
    options = QUICK | PASTES | {"sampler": ["two_block", "mu_plus_b"], "starts": "warm"}
    result = vcgibbs.burnin(**options, epsilon=0.25, ess=100, se={"between_sd[batch]": 0.1})
    ((name, needed),) = result.as_dict()["unaffordable"].items()
    assert (name, list(result.samplers)) == ("mu_plus_b", ["two_block"])
    assert f"mu_plus_b (--effort {needed:.0f})" in " ".join(repr(result).split())
    assert result.precision["between_sd[batch]"].for_se > result.precision["mu"].for_ess / 2 > 45
    least = {"quick": 1e6, "slow": 9e7}
    assert effort.unaffordable(least, 1) == {"slow": 23} and not effort.unaffordable(least, 23)


def test_an_epsilon_too_small_for_the_partners_is_refused():
    with pytest.raises(vcgibbs.InputError, match=r"exact only to within .* at least"):
        vcgibbs.burnin(**PASTES, epsilon=1e-4)
