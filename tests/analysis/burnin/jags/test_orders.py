"""What we tell a JAGS user holds for every order of the model's lines."""

from itertools import permutations

import numpy as np
import pytest
from described import flat
from support import BUGS, QUICK, ROOT, groups_of, same_law

import vcgibbs
from vcgibbs.problem.choosing import engine_of

ROUGH = QUICK | {"prior": BUGS, "epsilon": 0.1}


def hundred_groups():
    """Far from 0 and with a small spread, so that JAGS's own start is far from the posterior."""
    rng = np.random.default_rng(100)
    return groups_of([50 + rng.normal() + rng.normal(size=4) for _ in range(100)])


@pytest.mark.parametrize(("sampler", "mean"), [("three_block", "mu"), ("mu_plus_b", "shift")])
def test_every_order_of_the_lines_is_one_of_those_measured(sampler, mean, rng):
    options = ROUGH | {"sampler": sampler, "starts": "prior", "max_iterations": 1}
    result = vcgibbs.burnin(hundred_groups(), **options)
    engine = engine_of(result.problem)

    def law(steps):
        return engine.chain(steps, "prior").draws(2000, 2, rng)

    measured = [law(steps) for steps in result.as_dict()["jags"][sampler]["orders"]]
    for lines in permutations(["between", "within", mean]):
        own = law("+".join(lines))
        assert sum(same_law(own, each) for each in measured) == 1


def test_the_answer_holds_when_the_mean_comes_first():
    groups, options = hundred_groups(), ROUGH | {"starts": "prior"}
    result = vcgibbs.burnin(groups, **options)
    mean_first = vcgibbs.burnin(groups, **options | {"sampler": "mu+between+within", "seed": 1})
    assert mean_first.lower > result.burnin  # so the paper's order alone would mislead
    jags = result.as_dict()["jags"]["three_block"]
    assert jags["lower"] <= result.burnin and mean_first.lower <= jags["upper"]
    assert f"{jags['lower']:,} to {jags['upper']:,}" in flat(repr(result))
    from_given_values = vcgibbs.burnin(groups, **ROUGH, initial=[1, 1, 0])
    for advice in result.recommendation, from_given_values.recommendation:
        assert advice.exact_in_jags and mean_first.lower <= advice.discard


@pytest.mark.parametrize(("sampler", "orders"), [("three_block", 2), ("mu_plus_b", 4)])
def test_a_nested_design_has_the_orders_whose_steps_do_not_commute(sampler, orders):
    """The mean can swap with the variance that it reads. In a sum, so can the two factors."""
    pastes = {"source": ROOT / "config/data/pastes.csv", "formula": "strength ~ (1|batch/cask)"}
    options = ROUGH | {"sampler": sampler, "starts": "prior", "max_iterations": 1}
    assert len(vcgibbs.burnin(**pastes, **options).as_dict()["jags"][sampler]["orders"]) == orders
