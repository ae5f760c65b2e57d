"""Data pooled by size, in a model's units, and simulated, against the raw observations."""

import numpy as np
import pytest
from scipy import stats
from support import PRIOR, UNEQUAL, groups_of, has_mean, observations

from vcgibbs.errors import InputError
from vcgibbs.model.data import balanced, pool
from vcgibbs.model.one_way.conditionals import (
    effect_conditional,
    log_inverse_gamma,
    mu_given_variances,
)
from vcgibbs.model.one_way.scaled import (
    group_means,
    in_data_units,
    in_model_units,
    log_scale,
    make_model,
)
from vcgibbs.model.prior import Prior, VarianceLaw
from vcgibbs.model.simulate import share_groups, simulate, typical, with_summaries

SAMPLES = [3 * y for y in observations(UNEQUAL)]
MEANS, Y = np.array([y.mean() for y in SAMPLES]), np.concatenate(SAMPLES)
GROUPS = groups_of(SAMPLES)._replace(offsets=MEANS - 40, origin=40.0)
ODD = Prior(3, 0.5, 6, 4, -2, 9)


def test_pooled_groups_keep_the_analysis_of_variance():
    data, within = pool(GROUPS), Y - np.repeat(MEANS, UNEQUAL)
    strata = np.split(MEANS, [1, 3, 6])
    assert (data.counts.tolist(), data.sizes.tolist()) == ([1, 2, 3, 5], [1, 2, 3, 7])
    assert data.ybar + data.means == pytest.approx([each.mean() for each in strata])
    assert data.ss == pytest.approx([len(each) * each.var() for each in strata])
    assert (data.groups, data.observations) == (11, 49)
    assert (data.ybar, data.v1, data.v2) == pytest.approx((MEANS.mean(), within.var(), MEANS.var()))
    assert data.ss_between == pytest.approx(49 * Y.var() - within @ within)


def test_balanced_data_have_the_summaries_given():
    data = balanced(6, 5, 3, 7, -2)
    assert (data.groups, data.observations, data.v1, data.v2, data.ybar) == (6, 30, 3, 7, -2)
    assert (data.ss_between, data.means.tolist(), balanced(6, 5, 3, 7).ybar) == (210, [0], 0)


def test_a_model_is_the_data_and_the_prior_in_other_units():
    model, ybar = make_model(pool(GROUPS), ODD, 5), MEANS.mean()
    scaled = pool(groups_of([(y - ybar) / 5 for y in SAMPLES]))
    assert (model.ss_within, model.origin, model.unit) == pytest.approx((scaled.ss_within, ybar, 5))
    prior = model.prior
    assert (prior.between, prior.within) == (VarianceLaw(3, 0.02), VarianceLaw(6, 0.16))
    assert (prior.mu0, prior.mu_variance) == pytest.approx(((-2 - ybar) / 5, 0.36))
    assert group_means(model, GROUPS) == pytest.approx((MEANS - ybar) / 5)
    ours, theirs = np.array([2.0, 3, -4]), np.array([50, 75, ybar - 20])
    assert in_data_units(model, ours) == pytest.approx(theirs)
    assert in_model_units(model, theirs) == pytest.approx(ours)
    assert log_scale(ours[None])[0] == pytest.approx([np.log(2), np.log(3), -4])


def test_a_model_past_the_limit_on_observations_is_refused():
    with pytest.raises(InputError, match=r"observations.*limit"):
        make_model(balanced(1e20, 1e6, 2, 3), PRIOR)


def test_the_conditional_laws_are_those_of_the_joint_normal():
    model = make_model(pool(GROUPS), ODD)
    inverse = np.linalg.inv(9 + np.diag(2.5 + 0.7 / np.array(UNEQUAL)))
    mean, variance = mu_given_variances(model, 2.5, 0.7)
    assert model.origin + mean == pytest.approx(-2 + 9 * (inverse @ (MEANS + 2)).sum())
    assert variance == pytest.approx(9 - 81 * inverse.sum())
    assert effect_conditional(4, 3, 8) == pytest.approx((0.6, 0.4, 1.2))
    x = np.array([0.3, 4, 5 / 3])
    logs = stats.invgamma.logpdf(x, 3, scale=5) + np.log(x)
    assert log_inverse_gamma(3, 5, x) == pytest.approx(logs - logs[2])


def test_groups_are_shared_among_the_sizes_listed_and_the_smallest_take_the_rest():
    assert np.array(share_groups(14, [7, 2, 7])).tolist() == [[6, 8], [2, 7]]
    assert np.array(share_groups(4, [2, 1])).tolist() == [[2, 2], [1, 2]]
    with pytest.raises(InputError, match="too few groups"):
        share_groups(5, [7, 2, 7])
    with pytest.raises(InputError, match="2 observations"):
        share_groups(5, 1)


def test_data_with_given_or_expected_summaries():
    data = with_summaries(9, [2, 5], 3, 7, -4)
    assert (data.observations, data.v1, data.v2, data.ybar) == (30, 3, 7, -4)
    assert (data.ss.tolist(), data.means.tolist()) == ([35, 28], [0, 0])
    data = typical(9, [2, 5], 3, 10)
    assert data.ss == pytest.approx([5 * 8 * 8 / 9, 4 * 5 * 8 / 9])
    assert (data.ss_within, data.ybar, data.means.tolist()) == (21 * 10, 0, [0, 0])


def test_simulated_summaries_have_the_moments_of_real_ones(rng):
    runs = [simulate(9, [2, 5], 3, 10, -4, rng) for _ in range(1500)]
    assert max(abs(each.counts @ each.means) for each in runs) < 1e-12
    rows = np.array([[*(x.ybar + x.means), *x.ss, x.ss_within] for x in runs])
    rows = np.hstack([rows, (rows[:, :2] + 4) ** 2])
    expected = np.array([-4, -4, 4 * 8, 3 * 5, 21 * 10, 8 / 5, 5 / 4])
    assert has_mean(rows, expected) and not has_mean(rows, 1.05 * expected)
