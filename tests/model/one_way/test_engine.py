"""The parts of the one-way engine, each on a case that is known in closed form."""

import math

import numpy as np
import pytest
from scipy import stats
from scipy.special import ndtr
from support import UNEQUAL, groups_of, observations

from vcgibbs.errors import InputError
from vcgibbs.model.data import balanced, pool
from vcgibbs.model.one_way import density, mesh, quadrature, summaries
from vcgibbs.model.one_way.density import NOTHING, Anchor, at_ratio
from vcgibbs.model.one_way.marginals import (
    KernelMixture,
    log_marginals,
    probability_below,
    quantiles,
)
from vcgibbs.model.one_way.rejection import exact_posterior
from vcgibbs.model.one_way.scaled import make_model
from vcgibbs.model.prior import ON_SD, Prior, Priors, VarianceLaw, half_t

SAMPLES, ANCHOR = observations(UNEQUAL), Anchor(0.6, 1.7)
Y, SAME = np.concatenate(SAMPLES), np.equal.outer(*[np.repeat(range(11), UNEQUAL)] * 2)
LAWS = [  # and the log density of the sd
    (VarianceLaw(3, 2), lambda sd: stats.invgamma.logpdf(sd**2, 3, scale=2) + np.log(sd)),
    (half_t(5, 4.0), lambda sd: stats.t.logpdf(sd, 5, scale=2)),
    (VarianceLaw(ON_SD, 0, quadratic=0.125), lambda sd: -((sd / 2) ** 2) / 2),
    (VarianceLaw(ON_SD, 0, linear=3), lambda sd: -3 * sd),
    (VarianceLaw(ON_SD, 0, low=0.5, high=1.9), lambda sd: 0 * sd),
    (VarianceLaw(ON_SD, 0, low=0.8, high=2.2), lambda sd: 0 * sd),
]


def model_of(between, within):
    return make_model(pool(groups_of(SAMPLES)), Priors(between, within, 1.5, 0.4))


@pytest.mark.parametrize(("i", "j"), [(0, 1), (1, 2), (2, 3), (3, 4), (4, 5), (5, 0)])
def test_the_density_of_x_and_z_is_that_of_the_log_variances_times_the_jacobian(i, j):
    (between, first), (within, second) = LAWS[i], LAWS[j]
    model, z = model_of(between, within), np.array([0.3, -0.9, 0.05, 0.6, -0.2])
    ratio = at_ratio(model, np.array([0.2, 1.1, -0.15, 0.9, 1.5]), ANCHOR)
    logs = np.array(density.log_variances(ratio, z))
    assert np.exp(logs[0] - logs[1]) == pytest.approx(0.6 / 1.7 * np.exp(ratio.x))
    for law, v in zip((between, within), np.exp(logs), strict=True):
        assert law.low < v.min() and v.max() < law.high
    slopes = (
        density.log_variances(ratio, z + 1e-5)[1] - density.log_variances(ratio, z - 1e-5)[1]
    ) / 2e-5
    expected = np.log(slopes) + first(np.exp(logs[0] / 2)) + second(np.exp(logs[1] / 2))
    for n, (b, w) in enumerate(np.exp(logs.T)):
        covariance = 0.4 + b * SAME + w * np.eye(49)
        expected[n] += stats.multivariate_normal.logpdf(Y - 1.5, cov=covariance) + np.log(b * w) / 2
    assert np.ptp(density.log_density(model, ratio, z) - expected) < 1e-6


def test_a_ratio_that_the_limits_rule_out_has_no_density_and_is_a_corner_of_the_mesh():
    model = model_of(LAWS[4][0], LAWS[5][0])
    corners = np.sort(mesh._corners(model, ANCHOR))
    assert np.exp(corners) * 0.6 / 1.7 == pytest.approx(
        [0.5 / 2.2, 0.5 / 0.8, 1.9 / 2.2, 1.9 / 0.8]
    )
    x = corners[[0, 0, -1, -1]] + [-0.01, 0.01, -0.01, 0.01]
    values = density.log_density(model, at_ratio(model, x, ANCHOR), np.zeros(4))
    assert (values > NOTHING).tolist() == [0, 1, 1, 0]


def test_a_log_ratio_keeps_its_digits_near_1_and_near_0():
    found = density._log_ratio(np.array([3, 3e-30, 12]), np.full(3, 3), np.array([6e-20, -3, 9]))
    assert found == pytest.approx([2e-20, np.log(1e-30), np.log(4)], rel=1e-12, abs=0)


def test_z_is_about_as_wide_as_the_log_of_a_gamma_variate():
    model = model_of(VarianceLaw(3, 2), VarianceLaw(8.5, 2))
    assert (density.gamma_shape(model), density.z_spread(model)) == (36, pytest.approx(1 / 6))
    assert density.z_spread(model._replace(observations=-22.5)) == 1


def test_cells_are_cut_into_equal_parts():
    assert mesh.subdivide(np.array([-2.0, 1, 7]), 3).tolist() == [-2, -1, 0, 1, 3, 5, 7]


@pytest.mark.parametrize(
    ("cell", "split"),
    [
        ([0, 0, 0], False),
        ([0, 0.4 * mesh.BEND, 0], False),
        ([0, 0.6 * mesh.BEND, 0], True),
        ([0, -0.6 * mesh.BEND, 0], True),
        ([-9, -9 - 4 * mesh.BEND, -9], False),  # further down, more is allowed
        ([-9, -9 - 6 * mesh.BEND, -9], True),
        ([-9, -10, -11], False),
        ([-13, -11, -9], True),
        ([-900, -500, 1 - mesh.DEPTH], True),
        ([-900, -500, -1 - mesh.DEPTH], False),
    ],
)
def test_a_cell_is_halved_if_the_density_bends_or_falls_in_it_and_matters(cell, split):
    values = 70 + np.column_stack([cell, np.zeros(3)])
    edges = mesh._split(np.array([2.0, 8]), values, np.empty(0, int))
    assert edges.tolist() == ([2, 5, 8] if split else [2, 8])


@pytest.mark.parametrize(("peak", "added"), [(3, [3]), (4, [3, 5])])
def test_the_cells_that_touch_a_brushed_peak_are_halved(peak, added):
    edges = np.arange(0.0, 9, 2)
    assert sorted({*mesh._split(edges, np.zeros((9, 1)), np.array([peak]))} - {*edges}) == added


@pytest.mark.parametrize(
    ("height", "x_fall", "z_fall", "found"),
    [
        (-50, 2, 3, ([3], [2])),
        (-50, 0.4, 3, ([], [2])),
        (-50, 2, 0.4, ([3], [])),
        (-90, 2, 3, ([], [])),
    ],
)
def test_a_sharp_local_peak_is_suspect_unless_it_is_far_too_low(height, x_fall, z_fall, found):
    i, j = np.ogrid[:7, :5]
    values = height - x_fall * np.abs(i - 3.0) - z_fall * np.abs(j - 2.0)
    values[0] = 0
    model = model_of(LAWS[0][0], LAWS[0][0])
    assert tuple(x.tolist() for x in mesh._brushed_peaks(model, None, None, values + 7)) == found


def test_the_profile_is_the_highest_density_over_z():
    model = model_of(LAWS[2][0], LAWS[3][0])
    ratio = at_ratio(model, np.array([[-1.0], [0.4], [2]]), ANCHOR)
    best = density.log_density(model, ratio, np.linspace(-3, 2, 20_000)).max(1)
    assert mesh._profile(model, ratio, np.full(3, -3), np.full(3, 2)) == pytest.approx(
        best, abs=1e-3
    )


def test_a_mesh_that_is_measured_from_another_point_has_the_same_cells():
    model = model_of(LAWS[0][0], LAWS[0][0])
    old = mesh.Mesh(np.array([-1, 0.3, 2]), np.array([-0.7, 0.1, 0.4]), ANCHOR, None)
    new = mesh._recentred(model, old, 0.3, 0.4)
    before, after = (
        np.array(density.log_variances(at_ratio(model, m.x[:, None], m.anchor), m.z))
        for m in (old, new)
    )
    assert after == pytest.approx(before) and np.log(new.anchor) == pytest.approx(before[:, 1, 2])
    assert mesh._recentred(model, old, 0, 0) is old


@pytest.mark.parametrize(
    ("prior", "said"),
    [
        (Prior(-0.45, 1, 2, 1, 0, math.inf), "has mass on variances that differ by a factor above"),
        (Prior(2, 1e300, 2, 1, 0, 9), "cannot be resolved in double precision"),
    ],
)
def test_a_posterior_that_runs_off_the_mesh_is_refused(prior, said):
    with pytest.raises(InputError, match=f"^the posterior {said}"):
        exact_posterior(make_model(balanced(2, 5, 1, 1), prior))


def test_the_anchor_follows_a_narrow_mode_and_the_mesh_stays_small():
    found = mesh.build_mesh(make_model(balanced(1e18, 5, 2.4, 7.6), Prior(2, 1, 2, 1, 0, 9)))
    assert found.anchor == pytest.approx((7, 3), rel=1e-7)
    assert abs(found.values.max()) < mesh.FAR and found.values.size < 200_000


def test_the_quantiles_of_a_mixture_with_a_far_and_wide_part():
    mixture = KernelMixture(
        np.array([0.2, 0.7, 0.1]), np.array([-40, 3, 9e5]), np.array([5, 0.01, 2e4]), ndtr
    )
    assert probability_below(mixture, 3.01) == pytest.approx(0.2 + 0.7 * ndtr(1))
    levels = [0.2 * ndtr(-4), 0.55, 0.9 + 0.1 * ndtr(2), 0.55]
    assert quantiles(mixture, levels) == pytest.approx([-60, 3, 9.4e5, 3])


def test_the_rule_integrates_polynomials_and_adds_exponential_tails():
    x, weights = quadrature._rule(np.array([-3.0, 0, 1.5, 4]), 4)
    assert weights @ x**7 == pytest.approx((4**8 - 3**8) / 8)
    values = np.array([np.minimum(0.2 * x, -0.5 * x), np.full(len(x), 0.7)])
    for shift in -9, 9:
        found = np.exp(quadrature._log_integral(values + shift, weights) - shift)
        assert found == pytest.approx([7, 7 * np.exp(0.7)])


@pytest.fixture(scope="module")
def known():
    """With σe²/J negligible and μ flat, σθ² is IG(6, 20), σe² is 5, and μ is a Student-t."""
    return exact_posterior(
        make_model(balanced(7, 1e12, 5, 4, -3), Prior(3, 6, 2, 1, 0, math.inf), 2)
    )


def test_every_summary_of_an_inverse_gamma_posterior(known):
    found, levels = summaries.summarise(known, 0.6), [0.025, 0.5, 0.975, 0.2, 0.8]
    law, mu = stats.invgamma(6, scale=20), stats.t(12, -3, (20 / 6 / 7) ** 0.5)
    assert found["mu"] == pytest.approx([-3, mu.std(), *mu.ppf(levels)], rel=1e-4)
    x = law.ppf(stats.norm.cdf(z := np.linspace(-8, 8, 161)))
    weights = stats.norm.pdf(z) / 10
    for name, f in (
        ("between_variance", abs),
        ("between_sd", np.sqrt),
        ("icc", lambda v: v / (v + 5)),
    ):
        mean = weights @ f(x)
        expected = [mean, (weights @ (f(x) - mean) ** 2) ** 0.5, *f(law.ppf(levels))]
        assert found[name] == pytest.approx(expected, rel=3e-4), name
    assert found["within_variance"][:3] == pytest.approx([5, 5 * (2 / 7e12) ** 0.5, 5], rel=1e-4)
    assert found["within_sd"].median == pytest.approx(5**0.5)
    assert list(summaries.moment_orders(known.model).values()) == [6, pytest.approx(3.5e12), 12]


def test_the_marginals_and_the_weighted_nodes_have_that_law(known):
    between, _, ratio = log_marginals(known)
    chance, (b, w) = stats.invgamma.cdf(3.1, 6, scale=20), 4 * np.array(known.mesh.anchor)
    assert probability_below(between, np.log(3.1 / b)) == pytest.approx(chance, abs=1e-4)
    assert probability_below(ratio, np.log(3.1 / b * w / 5)) == pytest.approx(chance, abs=1e-4)
    *variances, mass = quadrature.weighted_variances(quadrature.nodes(known, 0))
    assert 4 * np.array(variances) @ mass == pytest.approx([4, 5])


@pytest.mark.parametrize("sizes", [[2, 5, 2], [3] * 50])
def test_with_known_variances_each_effect_is_normal(sizes):
    groups, count = groups_of(observations(sizes)), len(sizes)
    model = make_model(pool(groups), Prior(1e9, 2.5e9, 1e9, 0.7e9, 1.5, 0.4), 3)
    table = summaries.summarise_effects(
        exact_posterior(model), groups, 0.6, np.array([2, 1]) if count == 3 else slice(None)
    )
    prior, noise = 0.4 + 2.5 * np.eye(count), np.diag(0.7 / groups.sizes)
    gain = prior @ np.linalg.inv(prior + noise)
    means, sds = 1.5 + gain @ (groups.offsets - 1.5), np.sqrt(np.diag(gain @ noise))
    expected = stats.norm.ppf([0.5, 0.025, 0.5, 0.975, 0.2, 0.8], means[:, None], sds[:, None])
    assert table == pytest.approx(expected[[2, 1]] if count == 3 else expected, rel=1e-5)
