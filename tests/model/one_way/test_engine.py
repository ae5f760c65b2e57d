"""The parts of the one-way engine, each on a case that is known in closed form."""

import math

import numpy as np
import pytest
from scipy import stats
from scipy.special import ndtr
from support import UNEQUAL, groups_of, observations

from vcgibbs.errors import InputError
from vcgibbs.model.data import balanced, pool
from vcgibbs.model.one_way import density, quadrature, summaries
from vcgibbs.model.one_way.density import Anchor, at_ratio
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


@pytest.mark.parametrize(
    ("prior", "said"),
    [
        (Prior(-0.45, 1, 2, 1, 0, math.inf), "differ by a factor"),
        (Prior(2, 1e300, 2, 1, 0, 9), "double precision"),
    ],
)
def test_a_posterior_that_runs_off_the_mesh_is_refused(prior, said):
    with pytest.raises(InputError, match=said):
        exact_posterior(make_model(balanced(2, 5, 1, 1), prior))


def test_the_quantiles_of_a_mixture_with_a_far_and_wide_part():
    mixture = KernelMixture(
        np.array([0.2, 0.7, 0.1]), np.array([-40, 3, 9e5]), np.array([5, 0.01, 2e4]), ndtr
    )
    assert probability_below(mixture, 3.01) == pytest.approx(0.2 + 0.7 * ndtr(1))
    levels = [0.2 * ndtr(-4), 0.55, 0.9 + 0.1 * ndtr(2), 0.55]
    assert quantiles(mixture, levels) == pytest.approx([-60, 3, 9.4e5, 3])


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
