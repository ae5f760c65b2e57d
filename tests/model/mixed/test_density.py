"""The density of the log variances at any anchor, against dense matrices."""

import numpy as np
import pytest
from model.mixed import cases
from scipy import stats

from vcgibbs.model.design import CoefficientLaw
from vcgibbs.model.mixed.balanced import balanced_of
from vcgibbs.model.mixed.density import first_density, variances_at
from vcgibbs.model.mixed.reduced import reduced_from

UNIFORM = cases.LAWS[4][0]  # from 0.25 to 2.25
START = np.array([0.4, 3, 0.7])


def posed(known=False, **changes):
    design = cases.random_design(np.random.default_rng(5), "cc", 24, (5, 3), known=known)
    design = design._replace(y=1.7 * design.y)
    laws = cases.same_laws(design, cases.LAWS[0][0], CoefficientLaw(0.5, 4.0))
    laws |= {"between_variance[b]": cases.LAWS[6][0], "mu": CoefficientLaw(-2.0, 9.0)} | changes
    return design, laws, reduced_from(design, laws)


@pytest.mark.parametrize("known", [False, True])
def test_the_density_and_the_coefficients_law_are_the_same_from_any_anchor(known, rng):
    design, laws, problem = posed(known)
    first = first_density(problem.target._replace(start=START[: 3 - known]))
    variances = rng.uniform(0.2, 4, (6, 3 - known))
    moved = first.moved_to(np.log(variances[0] / first.anchor))
    values, means, covariances = cases.given_variances(design, laws, variances)
    for density in first, moved:
        points, noise = np.log(variances / density.anchor), rng.normal(size=(6, 2))
        assert variances_at(density, points) == pytest.approx(variances)
        assert np.ptp(density(points.reshape(2, 3, -1)) - values.reshape(2, 3)) < 1e-9
        law = density.coefficient_law(points)
        roots = problem.to_coefficients @ law[..., 1:]
        assert problem.as_given(law[..., 0]) == pytest.approx(means)
        assert roots @ roots.mT == pytest.approx(covariances)
        drawn = density.coefficients(points, noise)
        assert problem.as_given(drawn) == pytest.approx(means + (roots @ noise[..., None])[..., 0])
        draws = np.hstack([variances, problem.as_given(drawn)])
        assert np.ptp(density.joint(points, drawn) - cases.log_joint(design, laws, draws)) < 1e-9
        within = np.full(6, np.median(design.errors) ** 2) if known else variances[:, 2]
        ratios, sds = density.ratios_at(points)
        assert ratios == pytest.approx(variances[:, :2] / within[:, None])
        assert sds == pytest.approx(within**0.5)
    assert moved.anchor == pytest.approx(variances[0])
    assert problem.as_given(moved.centre) == pytest.approx(means[0])
    root = problem.to_coefficients @ moved.root
    assert root @ root.T == pytest.approx(covariances[0])


def test_a_student_t_intercept_is_a_normal_one_with_an_inverse_gamma_multiplier(rng):
    design, laws, problem = posed(mu=CoefficientLaw(-2.0, 9.0, 5.0))
    density = first_density(problem.target).moved_to(np.array([0.3, -0.2, 0.1, 0.7]))
    points, expected = rng.normal(size=(5, 4)), []
    y = design.y + design.origin - design.x @ [-2, 0.5]
    for *variances, times in density.anchor * np.exp(points):
        v = cases.covariance(design, variances) + design.x * [9 * times, 4] @ design.x.T
        prior = cases.log_prior(design, laws, np.array(variances)) + np.log(times)
        prior += stats.invgamma.logpdf(times, 2.5, scale=2.5)
        expected.append(prior + stats.multivariate_normal.logpdf(y, cov=v))
    assert np.ptp(density(points) - expected) < 1e-9
    beta = rng.normal(size=(5, 2))
    draws = np.hstack([variances_at(density, points)[:, :3], problem.as_given(beta)])
    assert np.ptp(density.joint(points, beta) - cases.log_joint(design, laws, draws)) < 1e-9


def test_a_centred_prior_is_on_the_fit_at_the_covariates_means_in_a_balanced_design(rng):
    a, b = np.divmod(np.arange(24) % 12, 3)
    design, laws, _ = posed(mu=CoefficientLaw(-2.0, 0.3, centred=True))
    design = design._replace(terms=(cases.factor("a", a), cases.factor("b", b)))
    variances = rng.uniform(0.2, 4, (6, 3))
    for each in design, balanced_of(design):
        density = first_density(reduced_from(each, laws).target)
        gaps = density(np.log(variances / density.anchor))
        assert np.ptp(gaps - cases.given_variances(design, laws, variances)[0]) < 1e-9
