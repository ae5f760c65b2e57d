"""Every sampler against a literal one and against the exact posterior."""

from functools import cache

import numpy as np
import pytest
from one_way_cases import CASES, CHAINS, PRIORS, chain_draws, posterior_of, stays_stationary
from support import UNEQUAL, groups_of, observations, same_law

from vcgibbs.model.data import pool
from vcgibbs.model.one_way.rejection import exact_posterior
from vcgibbs.model.one_way.scaled import group_means, make_model
from vcgibbs.samplers.one_way.kernel import gibbs_kernel
from vcgibbs.samplers.one_way.literal import FullState, GroupSummaries, literal_step, run_literal
from vcgibbs.samplers.one_way.names import ONE_WAY_SAMPLERS
from vcgibbs.samplers.one_way.origins import from_effects, from_parameters
from vcgibbs.samplers.one_way.state import Parameters

ORDERS = [*ONE_WAY_SAMPLERS, "mu+between+within", "scale+shift+within+scale+between"]
# Written out here, so that a slip in the table of samplers cannot reach both sides.
TEXTBOOK = {
    "three_block": "between within mu",
    "two_block": "between within mu_marginal",
    "mu_plus_b": "between within shift",
    "non_centred": "within shift scale",
    "interweaved": "between within mu shift scale",
}


@cache
def problem(sizes, prior):
    groups = groups_of(observations(sizes))
    return groups, exact_posterior(make_model(pool(groups), PRIORS[prior]))


@cache
def literal(sizes, prior, sampler, from_values):
    """Three iterations from effects that follow no pattern, or from values of the parameters."""
    (groups, posterior), rng = problem(sizes, prior), np.random.default_rng(1)
    model, ones = posterior.model, np.ones((CHAINS, 1))
    data = GroupSummaries(groups.sizes, group_means(model, groups), model.ss_within)
    effects = 1.5 + np.cos(np.arange(len(sizes)))
    start = FullState(0.3 * ones, 2 * ones, 2.5 * ones, effects * ones)
    for step in ["effects"] if from_values else ["between", "within"]:
        start = literal_step(step, data, model.prior, start, rng)
    steps = TEXTBOOK[sampler].split() if sampler in TEXTBOOK else sampler.split("+")
    path = run_literal(steps, data, model.prior, start, 3, rng)
    origin = from_effects(model, groups, effects, 2.5)
    if from_values:
        origin = from_parameters(Parameters(0.3, 2, 2.5))
    return origin, np.stack([np.hstack(x[:3]) for x in path], axis=1)


def matches(sizes, prior, sampler, written, from_values, rng):
    origin, expected = literal(tuple(sizes), prior, written, from_values)
    kernel = gibbs_kernel(problem(tuple(sizes), prior)[1], sampler, origin)
    return same_law(chain_draws(kernel, 5 * CHAINS, 3, rng), expected)


# The literal sampler is slow unless the prior is conjugate, so the other two share the designs.
# Every sampler meets every prior and both designs, and every prior meets both designs.
DESIGNS = [([3] * 5, True), (UNEQUAL, False)]
TRIED = [
    (*design, prior, sampler)
    for i, design in enumerate(DESIGNS)
    for j, prior in enumerate(PRIORS)
    for k, sampler in enumerate(ORDERS)
    if prior == "conjugate" or (i + j + k) % 2
]


@pytest.mark.parametrize(("sizes", "from_values", "prior", "sampler"), TRIED)
def test_each_sampler_has_the_literal_law_at_each_iteration(
    sizes, from_values, prior, sampler, rng
):
    assert matches(sizes, prior, sampler, sampler, from_values, rng)


@pytest.mark.parametrize("sampler", TEXTBOOK)
def test_no_sampler_passes_for_another(sampler, rng):
    for other in set(ORDERS) - {sampler}:
        assert not matches(UNEQUAL, "conjugate", sampler, other, False, rng), other


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("sampler", ONE_WAY_SAMPLERS)
def test_exact_draws_stay_stationary(case, sampler, rng):
    assert stays_stationary(gibbs_kernel(posterior_of(case), sampler), rng)


@pytest.mark.parametrize(("case", "slip"), [("three groups", 0.5), ("1e18 groups", 2e8)])
@pytest.mark.parametrize("sampler", ONE_WAY_SAMPLERS)
def test_a_wrong_prior_is_not_stationary(case, slip, sampler, rng):
    kernel = gibbs_kernel(posterior_of(case), sampler)
    prior = kernel.sweep.prior
    wrong = prior._replace(between=prior.between._replace(shape=prior.between.shape + slip))
    assert not stays_stationary(kernel._replace(sweep=kernel.sweep._replace(prior=wrong)), rng)
