"""Every reported figure of an unbalanced design, against dense matrices."""

import numpy as np
import pytest
from model.mixed import cases
from scipy import stats
from scipy.special import ndtr, softmax

from vcgibbs.model.design import CoefficientLaw
from vcgibbs.model.mixed.balanced import crossed, nested
from vcgibbs.model.mixed.effects import Effects
from vcgibbs.model.mixed.layout import layout_of
from vcgibbs.model.mixed.posterior import mixed_posterior
from vcgibbs.model.prior import VarianceLaw

LEVELS = np.array([0.025, 0.5, 0.975, 0.1, 0.9])
SHAPES, SCALES = np.array([5.0, 7, 6]), np.array([60.0, 20, 45])
MEANS, VARIANCES = np.array([14.0, 2]), np.array([30.0, 5])


@pytest.fixture(scope="module")
def solved():
    design = cases.random_design(np.random.default_rng(3), "cc", 14, (4, 3))
    design = design._replace(y=3 * design.y, origin=12.0)
    laws = [*map(VarianceLaw, SHAPES, SCALES), *map(CoefficientLaw, MEANS, VARIANCES)]
    names = [each.name for each in design.parameters]
    return design, mixed_posterior(design, dict(zip(names, laws, strict=True)))


def given(design, variances):
    """The log likelihood of the variances, and the means and sds of coefficients and effects."""
    w = np.hstack([design.x, *cases.indicators(design)])
    y, within = design.y + design.origin - design.x @ MEANS, variances[:, 2]
    prior = np.hstack([0 * variances[:, :2] + VARIANCES, np.repeat(variances[:, :2], [4, 3], 1)])
    precision = w.T @ w / within[:, None, None] + np.eye(9) / prior[:, None]
    covariance, side = np.linalg.inv(precision), y @ w / within[:, None]
    means = np.einsum("nij,nj->ni", covariance, side)
    log_det = np.linalg.slogdet(precision)[1] + np.log(prior).sum(1) + len(y) * np.log(within)
    squares = y @ y / within - (means * side).sum(1)
    sds = np.sqrt(np.einsum("nii->ni", covariance))
    return -(log_det + squares) / 2, means + np.pad(MEANS, (0, 7)), sds


@pytest.fixture(scope="module")
def weighted(solved):
    """Sobol points from a prior with heavier tails, weighted to stand for the posterior."""
    wide = stats.invgamma(SHAPES / 2, scale=SCALES / 2)
    variances = wide.ppf(stats.qmc.Sobol(3, seed=0).random(2**14))
    logs, means, sds = given(solved[0], variances)
    logs += (stats.invgamma.logpdf(variances, SHAPES, 0, SCALES) - wide.logpdf(variances)).sum(1)
    return softmax(logs), variances, means, sds


def test_variances_sds_and_shares(solved, weighted):
    (weights, v, *_), found = weighted, solved[1].summaries(0.8)
    columns = np.hstack([v, np.sqrt(v), v[:, :2] / v.sum(1, keepdims=True)])
    names = [name for name in found if name not in solved[0].coefficients]
    for name, column in zip(names, columns.T, strict=True):
        mean = weights @ column
        assert found[name].mean == pytest.approx(mean, rel=0.002), name
        assert found[name].sd == pytest.approx((weights @ (column - mean) ** 2) ** 0.5, rel=0.01)
        assert weights @ (column[:, None] < found[name][2:]) == pytest.approx(LEVELS, abs=0.003)


def test_coefficients_and_effects(solved, weighted):
    (design, posterior), (weights, _, means, sds) = solved, weighted
    summaries, effects = posterior.summaries(0.8), posterior.effect_summaries(0.8)
    coefficients = np.array([summaries[name] for name in design.coefficients])
    rows = np.vstack([np.delete(coefficients, 1, axis=1), effects["a"], effects["b"]])
    assert rows[:, 0] == pytest.approx(weights @ means, abs=0.005)
    spreads = np.sqrt(weights @ (sds**2 + (means - weights @ means) ** 2))
    assert coefficients[:, 1] == pytest.approx(spreads[:2], rel=0.002)
    for level, ends in zip(LEVELS, rows[:, 1:].T, strict=True):
        assert weights @ ndtr((ends - means) / sds) == pytest.approx(level, abs=0.002)


def test_coefficients_given_the_variances(solved, rng):
    design, posterior = solved
    draws = posterior.draw(5, rng) * [9, 0.1, 2, 1, 1]
    expected = np.array(given(design, draws[:, :3])[1:])[..., :2]
    assert np.array(posterior.coefficients_given(draws)) == pytest.approx(expected)


@pytest.mark.parametrize("known", [False, True])
def test_reml_is_a_peak_of_the_restricted_likelihood_whatever_the_prior(known):
    design = cases.random_design(np.random.default_rng(4), "cc", 40, (6, 5), known=known)
    a, b = (each.codes for each in design.terms)
    design = design._replace(y=design.y + 3 * np.sin(a) + 2 * np.cos(b))
    laws = cases.same_laws(design, VarianceLaw(3.0, 5.0), CoefficientLaw(-2.0, 4.0))
    variances, beta = np.split(list(mixed_posterior(design, laws).reml().values()), [-2])
    inverse, x = np.linalg.inv(cases.covariance(design, variances)), design.x
    y, to_beta = design.y + design.origin, np.linalg.solve(x.T @ inverse @ x, x.T @ inverse)
    assert beta == pytest.approx(to_beta @ y)
    p = inverse - inverse @ x @ to_beta
    for z in [*cases.indicators(design), np.eye(40)][: len(variances)]:
        assert np.square(z.T @ p @ y).sum() == pytest.approx(np.trace(z.T @ p @ z), rel=1e-4)


@pytest.mark.parametrize("shape", ["cnnn", "cnc", "ccn", "cccc"])
def test_the_effects_law_at_a_point(shape):
    design = cases.random_design(np.random.default_rng(2), shape, 45, (4, 2, 3, 2))
    ratios = np.array([0.3, 2.5, 0.8, 1.7])[: len(shape)]
    weights = np.array([[-1.5, 0.2], [0.4, -3], [1, 0]])
    effects = Effects(layout_of(design), cases.of_intercepts(len(shape)), np.ones(len(shape)))
    means, variances = effects.law(ratios, weights)
    z = np.hstack(cases.indicators(design))
    priors = np.repeat(ratios, [len(each.levels) for each in design.terms])
    covariance = np.linalg.inv(z.T @ z + np.diag(1 / priors))
    left = np.column_stack([design.x, design.y]) @ weights
    assert np.vstack(means) == pytest.approx(covariance @ z.T @ left)
    assert np.concatenate(variances) == pytest.approx(np.diag(covariance))


@pytest.mark.parametrize("make", [nested, crossed])
@pytest.mark.parametrize(
    ("covariate", "stratum", "centre"), [("within", 3, 0), ("between", 1, 0), ("uncentred", 3, 10)]
)
def test_a_typical_covariate_is_as_described(make, covariate, stratum, centre):
    design = make([5, 3], 2, [0.5, 2, 7], covariate, mean=-4)
    assert design.levels == (5, 15 if make is nested else 3)
    products = np.array([each.rows.T @ each.rows for each in design.strata])
    expected = 30 * (np.eye(4)[stratum] + centre**2 * np.eye(4)[0])
    assert products[:, 1, 1] == pytest.approx(expected)
    total = products.sum(0)
    assert np.linalg.solve(total[:2, :2], total[:2, 2]) == pytest.approx([-4, 1])
    # The slope takes one degree of freedom from its stratum.
    freedom = [each.dimensions for each in design.strata] - np.eye(4)[stratum]
    squares = products @ [4, -1, 1] @ [4, -1, 1]
    assert (squares / freedom)[1:] == pytest.approx((design.loadings @ [0.5, 2] + 7)[1:])
