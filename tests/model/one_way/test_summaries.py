"""Summaries that depend most on the variances, or on their far tails."""

import math

import numpy as np
import pytest
from scipy import stats
from support import groups_of, has_mean, observations

from vcgibbs.model.data import balanced, pool
from vcgibbs.model.one_way.rejection import exact_posterior
from vcgibbs.model.one_way.scaled import make_model
from vcgibbs.model.one_way.summaries import summarise, summarise_effects
from vcgibbs.model.prior import Prior, Priors, VarianceLaw
from vcgibbs.problem.posing import pose


def test_the_sd_of_mu_includes_the_spread_of_its_conditional_mean(rng):
    # The prior and the data disagree, and the variances decide which of them μ follows.
    posterior = pose(groups_of(observations([4] * 5)), (2, 1, 2, 1, 0, 0.7)).posterior
    mu, draws = posterior.summaries()["mu"], posterior.draw(50_000, rng)
    squares = (draws[:, 2] - mu.mean) ** 2
    assert has_mean(squares, mu.sd**2)
    assert not has_mean(squares, np.mean(posterior.coefficients_given(draws)[1] ** 2))


def test_a_within_variance_whose_sd_barely_exists():
    # Two groups of two, and a σθ² that is known and vast: σe² is IG(2.05, 7).
    data, law = balanced(2, 2, 3, 1), stats.invgamma(2.05, scale=7)
    prior = Priors(VarianceLaw(1e6, 1e66), VarianceLaw(1.05, 1), 0, math.inf)
    found = summarise(exact_posterior(make_model(data, prior)))["within_variance"]
    assert found[:2] == pytest.approx((law.mean(), law.std()), rel=0.005)


@pytest.mark.parametrize(("a2", "exists"), [(-1, False), (-0.9, True)])
def test_effects_have_a_mean_only_if_the_within_group_sd_has(a2, exists):
    groups = groups_of(observations([2, 2]))
    posterior = exact_posterior(make_model(pool(groups), Prior(2, 1, a2, 1, 0, math.inf)))
    table = summarise_effects(posterior, groups)
    assert np.isfinite(table).tolist() == [[exists, *[True] * 5]] * 2
