import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support import BUGS, DYESTUFF, PRIOR, UNEQUAL, groups_of, has_mean, observations

from vcgibbs.errors import InputError
from vcgibbs.model.data import balanced, pool
from vcgibbs.model.one_way.conditionals import log_inverse_gamma
from vcgibbs.model.one_way.posterior import draw_effects
from vcgibbs.model.one_way.rejection import draw_posterior, exact_posterior
from vcgibbs.model.one_way.scaled import in_data_units, make_model
from vcgibbs.model.one_way.summaries import (
    PARAMETERS,
    quantile_levels,
    summarise,
    summarise_effects,
)
from vcgibbs.model.prior import Prior

LEVELS = quantile_levels()


def posterior_of(data, prior):
    return exact_posterior(make_model(data, prior))


def brute_force_means(samples, prior):
    """E(log σθ², log σe², μ) from the joint normal law of the raw observations."""
    y = np.concatenate(samples) - prior.mu0
    labels = np.repeat(np.arange(len(samples)), [len(sample) for sample in samples])
    axis = np.linspace(-6, 9, 76)
    between, within = (np.exp(grid.ravel()) for grid in np.meshgrid(axis, axis))
    covariance = (
        prior.mu_variance
        + between[:, None, None] * (labels[:, None] == labels)
        + within[:, None, None] * np.eye(len(y))
    )
    solved = np.linalg.solve(covariance, y)
    weight = np.exp(-(solved @ y + np.linalg.slogdet(covariance)[1]) / 2) * between * within
    weight *= stats.invgamma.pdf(between, prior.a1, scale=prior.b1)
    weight *= stats.invgamma.pdf(within, prior.a2, scale=prior.b2)
    mu = prior.mu0 + prior.mu_variance * solved.sum(axis=1)
    return np.average([np.log(between), np.log(within), mu], axis=1, weights=weight)


@pytest.mark.parametrize("sizes", [[4, 4, 4], [1, 2, 2, 5]])
@pytest.mark.parametrize("prior", [PRIOR, Prior(1.5, 0.3, 3, 2, 0, 0.4)])
def test_draws_match_brute_force_quadrature(sizes, prior, rng):
    samples = observations(sizes)
    posterior = posterior_of(pool(groups_of(samples)), prior)
    draws = in_data_units(posterior.model, draw_posterior(posterior, 100_000, rng))
    draws[:, :2] = np.log(draws[:, :2])
    assert has_mean(draws, brute_force_means(samples, prior))
    assert not has_mean(draws, brute_force_means(samples, prior._replace(a1=prior.a1 + 0.1)))


@pytest.mark.parametrize("J", [2, 10**6])
def test_draws_match_high_precision_quadrature_at_1e18_groups(J, rng):
    K, v1, v2 = 10**18, 1, 1.5
    centre = np.array([v2 - v1 / (J - 1), J * v1 / (J - 1)])
    width = centre * np.array([K, K * J]) ** np.float64(-0.5) if J == 2 else centre * [1e-9, 1e-12]

    def log_posterior(between, within):
        spread = between + within / J
        return (
            -3 * mpmath.log(between * within) - 1 / between - 1 / within
            - K * (J - 1) // 2 * mpmath.log(within) - K * J * v1 / (2 * within)
            - K // 2 * mpmath.log(spread) - K * mpmath.mpf(v2) / (2 * spread)
            - mpmath.log(mpmath.mpf(1) / 100 + K / spread) / 2
        )  # fmt: skip

    grid = np.array([(a, b) for a in np.linspace(-36, 36, 73) for b in np.linspace(-16, 16, 33)])
    with mpmath.workdps(50):
        points = [
            [mpmath.mpf(c) + float(d) for c, d in zip(centre, p * width, strict=True)] for p in grid
        ]
        logs = [log_posterior(*point) for point in points]
        top = max(logs)
        weight = np.exp([float(value - top) for value in logs])

    def moments(z):
        return np.column_stack([z, z**2, z.prod(axis=1)])

    expected = np.average(moments(grid), axis=0, weights=weight)
    draws = draw_posterior(posterior_of(balanced(K, J, v1, v2), PRIOR), 100_000, rng)
    assert has_mean(moments((draws[:, :2] - centre) / width), expected)
    assert not has_mean(moments((draws[:, :2] - centre) / width / 1.03), expected)


def test_log_density_ratio_holds_at_1e24_observations():
    shape, scales, x = 5e23, (5e23, 5e23 * (1 + 2e-12)), 1 + 1e-12
    with mpmath.workdps(50):
        a, b = map(mpmath.mpf, scales)
        exact = float(shape * mpmath.log(a / b) - (a - b) / x)
    ratio = log_inverse_gamma(shape, scales[0], x) - log_inverse_gamma(shape, scales[1], x)
    assert ratio == pytest.approx(exact, abs=3e-4)


def test_dyestuff_under_the_bugs_prior():
    # From a separate two-dimensional quadrature; OpenBUGS's Dyes example agrees within its error.
    summaries = summarise(posterior_of(DYESTUFF, BUGS))
    between = summaries["between_variance"]
    assert (between.mean, between.q025, between.median) == pytest.approx(
        (2267.2, 0.0095, 1343), 0.01
    )
    assert summaries["within_variance"].mean == pytest.approx(3014.0, rel=1e-4)


@pytest.mark.parametrize("sizes", [UNEQUAL, [3] * 60])
def test_summaries_match_exact_draws(sizes, rng):
    groups = groups_of(observations(sizes))
    posterior = exact_posterior(make_model(pool(groups), PRIOR, unit=3))
    model, summaries = posterior.model, summarise(posterior)
    raw = draw_posterior(posterior, 100_000, rng)
    draws = dict(zip(PARAMETERS, in_data_units(model, raw).T, strict=True))
    draws["icc"] = raw[:, 0] / (raw[:, 0] + raw[:, 1])
    draws |= {f"{name}_sd": np.sqrt(draws[f"{name}_variance"]) for name in ("between", "within")}
    for name, (mean, sd, *quantiles) in summaries.items():
        x = draws[name]
        seen = np.column_stack([x, (x - mean) ** 2, x[:, None] < quantiles])
        assert has_mean(seen, [mean, sd**2, *LEVELS]), name
    effects = model.origin + model.unit * draw_effects(model, groups, raw, rng)
    table = summarise_effects(posterior, groups)
    assert has_mean(effects, table[:, 0])
    some = slice(None, None, 1 + len(sizes) // 12)  # of many groups that have one size
    assert has_mean(1.0 * (effects[:, some, None] < table[some, 1:]), LEVELS)


def test_moments_that_barely_exist_include_their_tails():
    # With σe² known to be tiny and μ flat, σθ² is inverse gamma: here of shape 1.001, scale 2.5.
    summary = summarise(posterior_of(balanced(3, 1e12, 1, 1), Prior(0.001, 1, 2, 1, 0, np.inf)))
    law = stats.invgamma(1.001, scale=2.5)
    mean, sd, *quantiles = summary["between_variance"]
    assert [mean, *quantiles] == pytest.approx([law.mean(), *law.ppf(LEVELS)], rel=1e-3)
    assert sd is None


def test_no_mean_is_reported_where_none_exists():
    summary = summarise(posterior_of(balanced(2, 5, 1, 1), Prior(0.001, 1, 2, 1, 0, np.inf)))
    assert summary["between_variance"].mean is None
    assert summary["mu"].mean is not None
    assert summary["mu"].sd is None


@given(
    st.lists(st.integers(1, 30), min_size=2, max_size=6),
    *[st.floats(0.01, 20), st.floats(-8, 4)] * 2,
    st.floats(-300, 300),
    st.floats(-4, 12),
)
def test_the_envelope_holds_for_any_prior(sizes, a1, b1, a2, b2, mu0, mu_variance):
    prior = Prior(a1, 10**b1, a2, 10**b2, mu0, 10**mu_variance)
    posterior = posterior_of(pool(groups_of(observations(sizes))), prior)
    assert np.isfinite(draw_posterior(posterior, 20_000, np.random.default_rng(0))).all()


def test_a_violated_envelope_is_an_error(rng):
    posterior = posterior_of(DYESTUFF, BUGS)
    with pytest.raises(ArithmeticError, match="envelope"):
        draw_posterior(posterior._replace(envelope=posterior.envelope - 0.2), 1000, rng)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"a1": 0, "b1": 0}, "b1 = 0"),
        ({"b2": -1}, "b2"),
        ({"a1": -3}, "large variances"),
        ({"mu_variance": 0}, "mu_variance"),
        ({"mu0": np.nan}, "mu0"),
    ],
)
def test_priors_without_a_posterior_are_refused(change, cause):
    with pytest.raises(InputError, match=cause):
        make_model(DYESTUFF, PRIOR._replace(**change))
