"""What we tell a JAGS user holds for every order of the model's lines."""

from itertools import permutations

import numpy as np
import pytest
from support import BUGS, groups_of, same_law

import vcgibbs
from vcgibbs.analysis.burnin.jags.forms import form_of, orders
from vcgibbs.problem.choosing import engine_of
from vcgibbs.problem.posing import pose


def hundred_groups():
    """Far from 0 and with a small spread, so that JAGS's own start is far from the posterior."""
    rng = np.random.default_rng(100)
    return groups_of([50 + rng.normal() + rng.normal(size=4) for _ in range(100)])


@pytest.mark.parametrize(("sampler", "mean"), [("three_block", "mu"), ("mu_plus_b", "shift")])
def test_every_order_of_the_lines_is_one_of_those_measured(sampler, mean, rng):
    problem = pose(hundred_groups(), BUGS)
    engine = engine_of(problem)

    def law(steps):
        return engine.chain(steps, "prior").draws(2000, 2, rng)

    measured = [law(steps) for steps in orders(problem, form_of(problem, sampler))]
    assert len(measured) == 2
    for lines in permutations(["between", "within", mean]):
        own = law("+".join(lines))
        assert sum(same_law(own, each) for each in measured) == 1


@pytest.mark.usefixtures("wide_brackets")
def test_the_answer_holds_when_the_mean_comes_first():
    options = {"prior": BUGS, "starts": "prior", "effort": 0.25}
    result = vcgibbs.burnin(hundred_groups(), sampler="three_block", **options)
    mean_first = vcgibbs.burnin(hundred_groups(), sampler="mu+between+within", seed=1, **options)
    assert mean_first.lower > result.burnin  # so the paper's order alone would mislead
    jags = result.as_dict()["jags"]["three_block"]
    assert jags["lower"] <= result.burnin and mean_first.lower <= jags["upper"]
    assert mean_first.lower <= result.recommendation.discard
    assert f"three_block {jags['lower']:,} to {jags['upper']:,}." in " ".join(repr(result).split())
