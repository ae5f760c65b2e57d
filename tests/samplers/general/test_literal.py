"""The witness itself, with set values in place of random ones, against dense algebra."""

from types import SimpleNamespace

import numpy as np
import pytest
from general_cases import laws_for, simulated
from general_literal import Point, run_literal
from samplers.dense_case import DESIGN, LAWS, SIZES, VALUES, W, direction_of, law_given, sweep_of
from scipy import stats

from vcgibbs.model.design import CoefficientLaw
from vcgibbs.model.prior import VarianceLaw, half_t, log_density
from vcgibbs.samplers.one_way.literal import variance_by_inversion

CHAINS = 16
# Chain 0 has no normal noise, and each other has one unit of it. Gamma laws give their means.
SET = SimpleNamespace(
    standard_normal=lambda shape: np.eye(*shape, -1),
    gamma=lambda shape, scale: shape * scale,
    chisquare=lambda freedom, shape: np.full(shape, freedom),
    random=lambda shape: np.full(shape, 0.5),
)
X = np.r_[VALUES[4:], 30 * np.cos(np.arange(13))]
Y = DESIGN.y + DESIGN.origin


def after(steps, laws=LAWS, iterations=1):
    """The variances and the locations."""
    parts = VALUES[:4], *np.split(X, np.cumsum([2, *SIZES[:-1]]))
    variances, beta, *effects = (np.tile(each, (CHAINS, 1)) for each in parts)
    path = run_literal(DESIGN, laws, steps, Point(variances, beta, effects), iterations, SET)
    assert len(path) == iterations
    return path[-1].variances[0], np.hstack([path[-1].beta, *path[-1].effects])


@pytest.mark.parametrize(
    "step",
    [
        "shift",
        "beta[x0]",
        "centred[x0]",
        "effects[c]",
        "slide[mu>c]",
        "slide[a>a:b]",
        "block[beta,a]",
        "block[all]",
    ],
)
def test_a_move_has_the_conditional_mean_and_covariance(step):
    (precision, mean), d = law_given(VALUES[:4]), direction_of(step)
    found = after([step])[1]
    assert found[0] == pytest.approx(mean + sweep_of([step], precision) @ (X - mean))
    noise = found - found[0]
    assert noise.T @ noise == pytest.approx(d @ np.linalg.solve(d.T @ precision @ d, d.T), abs=1e-7)


def test_iterations_follow_each_other():
    (precision, mean), steps = law_given(VALUES[:4]), ["shift", "effects[a]"]
    expected = mean + sweep_of(steps * 3, precision) @ (X - mean)
    assert after(steps, iterations=3)[1][0] == pytest.approx(expected)


def test_a_variance_is_inverse_gamma_perhaps_given_an_auxiliary_variable():
    """With ν = 3 and s² = 800, 1/a is gamma with shape 2 and rate ν/v + 1/s²."""
    laws = LAWS | {"between_variance[c]": half_t(3.0, 800.0)}
    b, c = (1200 + X[5:11] @ X[5:11] / 2) / (4 + 3), 3 * 2 / (3 / 1300 + 1 / 800)
    e = (1000 + np.sum((Y - W @ X) ** 2) / 2) / (5 + len(Y) / 2)
    found = after(["between[a:b]", "between_auxiliary[c]", "within"], laws)[0]
    assert found == pytest.approx([700, b, (c + X[11:] @ X[11:] / 2) / (1.5 + 2), e])


def test_a_student_ts_variance_is_drawn_once_an_iteration():
    normal = CoefficientLaw(550.0, (5 * 900 + 70**2) / 6)
    laws = CoefficientLaw(550.0, 900.0, 5.0), normal
    found, expected = (after(["shift", "block[beta]"], LAWS | {"mu": x})[1] for x in laws)
    assert found == pytest.approx(expected)


def test_known_errors_weight_the_rows():
    design = simulated((3, 4), ["a"], errors=True)
    start = Point(np.array([[2.0, 1]]), np.array([[5.0]]), (np.zeros((1, 3)),))
    (point,) = run_literal(design, laws_for(design), ["effects[a]"], start, 1, SET)
    weights, left = design.errors.reshape(3, 4) ** -2, design.y.reshape(3, 4) + design.origin - 5
    assert point.effects[0][0] == pytest.approx((weights * left).sum(1) / (weights.sum(1) + 1 / 2))


def test_a_scale_step_inverts_the_law_of_the_variance_given_the_standardised_effects():
    v = np.geomspace(10, 1e4, 4000)
    scaled = X * np.where(np.arange(15) >= 11, np.sqrt(v / 1300)[:, None], 1)
    heights = log_density(LAWS["between_variance[c]"], v) - np.sum((Y - scaled @ W.T) ** 2, 1) / 840
    mass = np.exp(heights - heights.max()).cumsum()
    variances, found = after(["scale[c]"])
    assert variances[2] == pytest.approx(np.interp(0.5, mass / mass[-1], v), rel=0.01)
    assert found[0] == pytest.approx(np.r_[X[:11], X[11:] * np.sqrt(variances[2] / 1300)])


@pytest.mark.parametrize(("low", "high"), [(0, np.inf), (0.9, 1.4)])
def test_inversion_gives_the_quantiles_to_within_a_cell(low, high):
    levels, exact = np.array([[0.01], [0.3], [0.95]]), stats.invgamma(40, scale=45)
    rng = SimpleNamespace(random=lambda shape: levels)
    found = variance_by_inversion(
        VarianceLaw(30, 45, low=low, high=high), lambda v: -10 * np.log(v), 3, rng
    )
    expected = exact.ppf(exact.cdf(low) + levels * (exact.cdf(high) - exact.cdf(low)))
    assert found == pytest.approx(expected, rel=0.007)
