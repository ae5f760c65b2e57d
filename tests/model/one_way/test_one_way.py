"""The one-way posterior in the data's units, against the model written out as matrices."""

import numpy as np
import pytest
from scipy import optimize, stats
from support import (
    BUGS,
    DYESTUFF,
    PRIOR,
    UNEQUAL,
    dyestuff_groups,
    groups_of,
    has_mean,
    observations,
)

from vcgibbs.errors import InputError
from vcgibbs.model.data import pool
from vcgibbs.model.one_way.posterior import OneWay
from vcgibbs.model.one_way.rejection import exact_posterior
from vcgibbs.model.one_way.scaled import make_model
from vcgibbs.model.parameters import ONE_WAY
from vcgibbs.model.prior import Prior
from vcgibbs.model.simulate import typical
from vcgibbs.problem.posing import pose

SAMPLES = [40 * y + 1000 for y in observations(UNEQUAL)]
Y, SAME = np.concatenate(SAMPLES), np.equal.outer(*[np.repeat(range(11), UNEQUAL)] * 2)


def log_likelihood(between, within, mu):
    return stats.multivariate_normal.logpdf(Y - mu, cov=between * SAME + within * np.eye(len(Y)))


def test_the_density_is_likelihood_times_prior():
    words = {"between": "half-cauchy(25)", "mu": "normal(1100, sd=20)"}
    posterior = pose(groups_of(SAMPLES), PRIOR, **words).posterior
    draws = posterior.draw(20, np.random.default_rng(0)) * [3, 0.5, 1.01]
    between, within, mu = draws.T
    expected = np.array([log_likelihood(*row) for row in draws]) + stats.norm.logpdf(mu, 1100, 20)
    expected += stats.halfcauchy.logpdf(between**0.5, scale=25) + np.log(between) / 2
    expected += stats.invgamma.logpdf(within, 2) + np.log(within)
    assert np.ptp(posterior.log_density(draws) - expected) < 1e-8


def test_what_cannot_be_drawn_has_no_density():
    posterior = pose(DYESTUFF, between="sd ~ uniform(0, 100)").posterior
    draws = np.array([[1e5, 1e3, 1500], [-1, 1e3, 1500], [1, 0, 1500], [1e-300, 1e300, 1e300]])
    assert (posterior.log_density(draws) == -np.inf).all()


def test_mu_given_the_variances_is_standard_normal_once_scaled():
    posterior = pose(groups_of(SAMPLES)).posterior
    draws = posterior.draw(20_000, np.random.default_rng(1))
    mean, sd = posterior.coefficients_given(draws)
    z = (draws[:, 2:] - mean) / sd
    assert has_mean(np.hstack([z, z**2]), [0, 1])


def test_reml_is_the_analysis_of_variance_when_groups_are_equal():
    assert list(pose(DYESTUFF, BUGS).posterior.reml().values()) == pytest.approx(
        [1764.05, 2451.25, 1527.5]
    )
    no_effect = DYESTUFF._replace(ss=DYESTUFF.ss / 10)
    assert list(pose(no_effect).posterior.reml().values()) == pytest.approx(
        [0, (58830 + 5635.75) / 29, 1527.5]
    )


def test_reml_maximises_the_restricted_likelihood():
    def deviance(logs):
        between, within = np.exp(logs)
        weights = np.linalg.solve(between * SAME + within * np.eye(len(Y)), np.ones(len(Y)))
        mu = weights @ Y / weights.sum()
        return np.log(weights.sum()) - 2 * log_likelihood(between, within, mu)

    best = optimize.minimize(deviance, [7, 7], method="Nelder-Mead", options={"xatol": 1e-7})
    found = pose(groups_of(SAMPLES)).posterior.reml()
    assert list(found.values())[:2] == pytest.approx(np.exp(best.x), rel=1e-5)


def in_units_of_7(groups, prior=(3, 500, 6, 4000, 1100, 900)):
    return OneWay(exact_posterior(make_model(pool(groups), Prior(*prior), 7)), groups)


@pytest.fixture(scope="module")
def scaled():
    return in_units_of_7(groups_of(SAMPLES))


def test_the_data_come_back_in_their_own_units(scaled):
    for found, given in zip(scaled.data, pool(groups_of(SAMPLES)), strict=True):
        assert found == pytest.approx(given)
    assert (scaled.error, scaled.parameters) == (0, ONE_WAY)
    assert list(scaled.moment_orders().values()) == [3 + 11 / 2, 6 + 49 / 2, np.inf]


def test_mu_and_the_effects_have_their_laws_given_a_draw(scaled, rng):
    draws, sizes = np.array([[[300.0, 2000, 1090]], [[5000, 800, 1150]]]), np.array(UNEQUAL)
    means, sds = scaled.coefficients_given(draws)
    effects = scaled.draw_effects(np.repeat(draws, 20_000, axis=1), rng)["group"]
    for i, ((between, within, mu),) in enumerate(draws):
        inverse = np.linalg.inv(900 + between * SAME + within * np.eye(49))
        assert means[i] == pytest.approx(1100 + 900 * (inverse @ (Y - 1100)).sum())
        assert sds[i] ** 2 == pytest.approx(900 - 900**2 * inverse.sum())
        precision = sizes / within + 1 / between
        centres = (np.array([y.sum() for y in SAMPLES]) / within + mu / between) / precision
        z = (effects[i] - centres) * precision**0.5
        assert has_mean(z, 0) and has_mean(z**2, 1) and not has_mean(z**2, 1.05)


def test_the_density_keeps_the_shape_of_the_draws_in_any_number_of_blocks(scaled, monkeypatch, rng):
    draws = scaled.draw(12, rng)
    whole = scaled.log_density(draws)
    monkeypatch.setattr("vcgibbs.model.one_way.posterior.BLOCK", 10)
    assert scaled.log_density(draws.reshape(3, 4, 3)) == pytest.approx(whole.reshape(3, 4))


def test_without_groups_there_are_no_effects(scaled):
    with pytest.raises(InputError, match="without data"):
        OneWay(scaled.exact).effect_summaries()


def test_reml_when_nothing_varies_within_groups_is_the_variance_of_their_means():
    found = in_units_of_7(groups_of([np.full(n, y) for n, y in [(2, 1.0), (5, 4.0), (3, 10.0)]]))
    assert list(found.reml().values()) == pytest.approx([21, 0, 5])


@pytest.mark.parametrize("ratio", [1e-4, 0.003, 1e9])
def test_reml_finds_a_ratio_that_is_tiny_or_vast(ratio):
    data = typical(6, 5, 3 * ratio, 3)
    found = OneWay(exact_posterior(make_model(data, PRIOR, 7))).reml()
    assert list(found.values()) == pytest.approx([3 * ratio, 3, 0])


@pytest.mark.parametrize(("gap", "at_zero"), [(2.4, True), (3.4, False)])
def test_reml_takes_the_higher_of_two_maxima(gap, at_zero):
    """Two large groups that agree, and two single observations that do not."""
    sizes, means = np.array([30, 30, 1, 1]), np.array([0.4, 0.4, 0.4 + gap, 0.7 - gap])
    groups = groups_of(SAMPLES)._replace(sizes=sizes, offsets=means, ss_within=58.0)
    ratios = np.append(0, np.geomspace(1e-3, 100, 3000))
    weights = 1 / (ratios[:, None] + 1 / sizes)
    mu = weights @ means / weights.sum(1)
    squares = 58 + (weights * (means - mu[:, None]) ** 2).sum(1)
    deviance = 61 * np.log(squares) - np.log(weights).sum(1) + np.log(weights.sum(1))
    best = deviance.argmin()
    assert np.count_nonzero(np.diff(np.diff(deviance) > 0)) == 2 and (best == 0) == at_zero
    expected = [ratios[best] * squares[best] / 61, squares[best] / 61, mu[best]]
    assert list(in_units_of_7(groups, PRIOR).reml().values()) == pytest.approx(expected, rel=0.005)


@pytest.mark.parametrize("column", [0, 1])
def test_the_density_ends_just_past_each_limit(column):
    words = {"between": "sd ~ uniform(20, 70)", "within": "sd ~ uniform(20, 70)"}
    draws = np.tile([900.0, 2500, 1500], (4, 1))
    draws[:, column] = 399, 401, 4899, 4901
    found = pose(DYESTUFF, **words).posterior.log_density(draws)
    assert np.isfinite(found).tolist() == [False, True, True, False]


def test_weighted_draws_have_the_posteriors_moments(rng):
    posterior = OneWay(
        exact_posterior(make_model(pool(dyestuff_groups()), Prior(4, 5e3, 2, 1e3, 1400, 900)))
    )
    points, mass = posterior.weighted_draws(20_000, rng)
    exact = np.array([posterior.summaries()[each.name][:2] for each in posterior.parameters])
    mean = mass @ points
    assert (np.abs(mean - exact[:, 0]) < 0.05 * exact[:, 1]).all()
    assert np.sqrt(mass @ (points - mean) ** 2) == pytest.approx(exact[:, 1], rel=0.05)
