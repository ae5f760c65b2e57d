"""Designs with so many levels or coefficients that polynomials stand in for their likelihood."""

import numpy as np
import pytest
from model.mixed import cases
from model.mixed.cases import FLAT, VAGUE, WIDE, random_design, same_laws
from support import has_mean, same_law

from vcgibbs.model.design import CoefficientLaw
from vcgibbs.model.mixed import reduced
from vcgibbs.model.mixed.polynomial import Goal, polynomial_through
from vcgibbs.model.mixed.posterior import mixed_posterior
from vcgibbs.model.prior import VarianceLaw, half_t


def test_a_smooth_function_is_reproduced_to_about_the_stated_error(rng):
    def function(x):
        return np.array([np.exp(x[0] * x[1]), 1 / (2 + x[1] - x[2])])

    found = polynomial_through(
        lambda x: (function(x.T).T, np.ones((len(x), 2))), 3, Goal(1e-6, 900)
    )
    points = rng.random((200, 3))
    assert np.abs(found(points) - function(points.T)).mean() < 10 * found.error <= 1e-5


def distance(found, direct, draws):
    """In total variation, between the two laws of the log variances and coefficients."""
    gaps = found.log_density(draws) - direct.log_density(draws)
    return np.abs(gaps - np.median(gaps)).mean() / 2


@pytest.mark.parametrize("shape", ["cn", "cc"])
def test_a_polynomial_serves_for_the_cross_products(shape, monkeypatch):
    rng = np.random.default_rng(1)
    design = random_design(rng, shape, 300, (12, 4))
    laws = same_laws(design, VAGUE, WIDE)
    monkeypatch.setattr(reduced, "SLOW", (np.inf,) * 4)
    direct = mixed_posterior(design, laws)
    monkeypatch.setattr(reduced, "SLOW", (-np.inf,) * 4)
    interpolated, draws = mixed_posterior(design, laws), direct.draw(20_000, rng)
    assert 0 < distance(interpolated, direct, draws) < interpolated.error < 0.001
    assert same_law(interpolated.draw(20_000, rng), draws)
    assert interpolated.reml() == pytest.approx(direct.reml(), rel=1e-5)


@pytest.mark.parametrize(
    ("mu", "beta", "known"),
    [
        (FLAT, FLAT, False),
        (CoefficientLaw(0.0, 4.0, 3.0), CoefficientLaw(0.8, 0.04), False),
        (FLAT, CoefficientLaw(0.0, 1.0), True),
    ],
)
def test_many_coefficients_agree_with_dense_matrices(mu, beta, known):
    rng = np.random.default_rng(2)
    design = random_design(rng, "cc", 90, (9, 6), covariates=24, known=known)
    laws = same_laws(design, half_t(3, 4.0), beta) | {"mu": mu}
    posterior = mixed_posterior(design, laws)
    draws, count = posterior.draw(1500, rng), 3 - known
    assert np.ptp(posterior.log_density(draws) - cases.log_joint(design, laws, draws)) < 0.01

    # By Stein's identity, the slope of the true log density has mean 0 under the true law.
    def slopes(draws):
        steps = np.exp(1e-4 * np.eye(draws.shape[1])[:count])
        moved = np.array([cases.log_joint(design, laws, draws * step) for step in steps])
        return (moved - cases.log_joint(design, laws, draws)).T / 1e-4

    assert has_mean(slopes(draws), 0)
    assert not has_mean(slopes(draws * np.where(np.arange(count + 25) < count, 1.3, 1)), 0)
    assert_is_reml(design, list(posterior.reml().values())[:count])


def assert_is_reml(design, variances):
    inverse, x = np.linalg.inv(cases.covariance(design, variances)), design.x
    p = inverse - inverse @ x @ np.linalg.solve(x.T @ inverse @ x, x.T @ inverse)
    for z, variance in zip(cases.indicators(design), variances, strict=False):
        seen, expected = np.square(z.T @ (p @ design.y)).sum(), (z * (p @ z)).sum()
        assert seen == pytest.approx(expected, rel=1e-4) if variance else seen < expected


def test_reml_is_found_where_the_prior_has_taken_the_polynomial_elsewhere():
    design = random_design(np.random.default_rng(2), "cc", 900, (80, 70), covariates=0)
    a, b = (each.codes for each in design.terms)
    design = design._replace(y=design.y + 30 * np.sin(a * a) + 5 * np.cos(b * b))
    laws = same_laws(design, half_t(3, 100.0)) | {"between_variance[a]": VarianceLaw(500.0, 5000.0)}
    posterior = mixed_posterior(design, laws)
    *variances, _ = posterior.reml().values()
    assert posterior.summaries()["between_variance[a]"].q975 < variances[0] / 5
    assert_is_reml(design, variances)


def test_known_errors_may_leave_nothing_to_explain(rng):
    design = random_design(rng, "c", 700, (500,), known=True)._replace(y=np.zeros(700))
    laws = same_laws(design, half_t(3, 4.0))
    posterior = mixed_posterior(design, laws)
    draws = posterior.draw(4, rng)
    assert np.ptp(posterior.log_density(draws) - cases.log_joint(design, laws, draws)) < 0.002
