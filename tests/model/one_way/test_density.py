"""The exact posterior under priors on a standard deviation."""

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from support import BUGS, DYESTUFF, PRIOR, groups_of, has_mean, observations

from vcgibbs.errors import InputError
from vcgibbs.model.data import balanced, pool
from vcgibbs.model.laws import resolve
from vcgibbs.model.one_way.rejection import draw_posterior, exact_posterior, log_density_at
from vcgibbs.model.one_way.scaled import in_data_units, make_model
from vcgibbs.model.one_way.summaries import moment_orders, summarise

LAWS = {  # the text, and SciPy's law of the standard deviation (doubled by folding, or not)
    "half-t(4, 0.7)": stats.t(4, scale=0.7),
    "half-cauchy(0.3)": stats.halfcauchy(scale=0.3),
    "half-normal(0.4)": stats.halfnorm(scale=0.4),
    "sd ~ exponential(rate=3)": stats.expon(scale=1 / 3),
    "sd ~ uniform(0, 0.8)": stats.uniform(0, 0.8),
    "sd ~ uniform(1.1, 1.6)": stats.uniform(1.1, 0.5),
}
SAMPLES = observations([1, 2, 2, 5])


def posterior_of(data, unit=1.0, numbers=PRIOR, **words):
    return exact_posterior(make_model(data, resolve(numbers._asdict() | words), unit=unit))


def joint_normal_density(between, within, first, second):
    """The log posterior of the log variances, and E μ, from the law of the raw observations."""
    y = np.concatenate(SAMPLES)
    labels = np.repeat(np.arange(len(SAMPLES)), [len(sample) for sample in SAMPLES])
    covariance = (
        PRIOR.mu_variance
        + between[:, None, None] * (labels[:, None] == labels)
        + within[:, None, None] * np.eye(len(y))
    )
    solved = np.linalg.solve(covariance, y)
    log_prior = (
        first.logpdf(between**0.5) + second.logpdf(within**0.5) + np.log(between * within) / 2
    )
    log_likelihood = -(solved @ y + np.linalg.slogdet(covariance)[1]) / 2
    return log_prior + log_likelihood, PRIOR.mu_variance * solved.sum(axis=1)


def integrated(first, second):
    """E(σθ, σe, μ) by a Gauss–Legendre rule over the two laws' supports."""
    points, weights = np.polynomial.legendre.leggauss(70)
    ends = [
        np.log(np.clip(law.support(), low, 60) ** 2) for law, low in [(first, 1e-5), (second, 0.05)]
    ]
    axes = [(a + b) / 2 + (b - a) / 2 * points for a, b in ends]
    between, within = (np.exp(grid.ravel()) for grid in np.meshgrid(*axes))
    log_density, mu = joint_normal_density(between, within, first, second)
    mass = np.exp(log_density) * np.outer(weights, weights).ravel()
    return np.average([between**0.5, within**0.5, mu], axis=1, weights=mass)


@pytest.mark.parametrize(
    ("i", "j"), [(0, 1), (1, 2), (2, 3), (3, 4), (4, 5), (5, 0), (5, 5), (4, 4)]
)
def test_every_law_matches_an_independent_integration(i, j, rng):
    (between, first), (within, second) = (list(LAWS.items())[k] for k in (i, j))
    posterior = posterior_of(pool(groups_of(SAMPLES)), unit=3, between=between, within=within)
    expected, summaries = integrated(first, second), summarise(posterior)
    means = [summaries[name].mean for name in ("between_sd", "within_sd", "mu")]
    assert means == pytest.approx(expected, rel=2e-4)

    raw = draw_posterior(posterior, 40_000, rng)
    draws = in_data_units(posterior.model, raw) ** [0.5, 0.5, 1]
    assert has_mean(draws, expected)
    assert not has_mean(
        draws, integrated(LAWS["half-t(4, 0.7)" if i else "half-normal(0.4)"], second)
    )
    for column, name in zip(draws.T, ("between_sd", "within_sd"), strict=False):
        assert has_mean(1.0 * (column[:, None] < summaries[name][2:5]), [0.025, 0.5, 0.975])

    points = raw[:20, :2].T * [[1.3], [1]]  # some are past a limit
    reference = joint_normal_density(*(9 * points), first, second)[0]
    found, inside = log_density_at(posterior, *points), np.isfinite(reference)
    assert (np.isfinite(found) == inside).all()
    assert np.ptp(found[inside] - reference[inside]) < 1e-9


@pytest.mark.parametrize(
    ("law", "published"),
    [  # mean, 2.5%, median and 97.5% of σθ, and mean σe², by a separate quadrature good to 0.2%
        ("uniform(0, 100)", (50.6, 16.6, 48.3, 93.3, 2725)),
        ("half-cauchy(25)", (40.3, 7.43, 37.4, 89.6, 2842)),
        ("half-t(3, 50)", (45.1, 12.9, 42.1, 94.0, 2768)),
        ("half-normal(50)", (44.2, 13.1, 42.0, 86.7, 2766)),
        ("exponential(mean=50)", (44.8, 10.9, 41.6, 95.7, 2783)),
    ],
)
def test_dyestuff_under_each_prior(law, published):
    summaries = summarise(posterior_of(DYESTUFF, 40, BUGS, between=f"sd ~ {law}"))
    sd = summaries["between_sd"]
    found = sd.mean, sd.q025, sd.median, sd.q975, summaries["within_variance"].mean
    assert found == pytest.approx(published, rel=0.004)


def balanced_log_likelihood(K, J, v2, between, within, log=mpmath.log):
    """With v1 = 1 and a flat μ."""
    spread = between + within / J
    return (
        -(K * (J - 1) * log(within) + K * J / within + (K - 1) * log(spread) + K * v2 / spread) / 2
    )


@pytest.mark.parametrize(
    ("between", "log_prior"),
    [
        ("half-cauchy(1)", lambda v: 0),
        ("half-normal(4e-9)", lambda v: -v / 32e-18),  # as strong as 1e18 groups, and in conflict
        ("sd ~ exponential(rate=1e17)", lambda v: -1e17 * mpmath.sqrt(v)),
    ],
)
def test_1e18_groups_match_the_normal_limit(between, log_prior, rng):
    K, J, v2 = 10**18, 20, 1.5
    posterior = posterior_of(
        balanced(K, J, 1, v2), between=between, within="half-t(3, 1)", mu="flat"
    )

    def log_posterior(b, w):
        return (balanced_log_likelihood(K, J, v2, b, w) + log_prior(b)) / K

    with mpmath.workdps(50):
        gradient = [lambda *p, n=n: mpmath.diff(log_posterior, p, n) for n in [(1, 0), (0, 1)]]
        mode = list(mpmath.findroot(gradient, (1.3, 1.05)))
        hessian = [
            [mpmath.diff(log_posterior, mode, (2 - i - j, i + j)) for i in (0, 1)] for j in (0, 1)
        ]
    root = np.linalg.cholesky(-K * np.array(hessian, dtype=float))
    z = (draw_posterior(posterior, 50_000, rng)[:, :2] - np.array(mode, dtype=float)) @ root
    moments = np.column_stack([z, z**2, z.prod(axis=1)])
    assert has_mean(moments, [0, 0, 1, 1, 0])
    assert not has_mean(moments, [0, 0, 1.06, 1, 0])


@pytest.mark.parametrize(
    ("between", "within", "corner"),
    [("0, 1", "0, 0.5", (1, 0.25)), ("2, 3", "0.1, 0.5", (4, 0.25)), ("0.5, 1", "2, 3", (1, 4))],
)
def test_a_posterior_pressed_into_a_corner_is_exponential(between, within, corner, rng):
    J, v2 = 5, 2.5
    laws = {
        "between": f"sd ~ uniform({between})",
        "within": f"sd ~ uniform({within})",
        "mu": "flat",
    }
    K = 10**10
    slopes = [
        float(mpmath.diff(lambda b, w: balanced_log_likelihood(K, J, v2, b, w), corner, order))
        for order in [(1, 0), (0, 1)]
    ]
    posterior = posterior_of(balanced(K, J, 1, v2), **laws)
    gaps = (corner - draw_posterior(posterior, 30_000, rng)[:, :2]) * slopes
    assert has_mean(np.column_stack([gaps, gaps**2, gaps.prod(axis=1)]), [1, 1, 2, 2, 1])
    median = summarise(posterior)["between_variance"].median
    assert (corner[0] - median) * slopes[0] == pytest.approx(np.log(2), rel=2e-3)
    # At 1e18 groups the gap is below the last digit of a double.
    draws = draw_posterior(posterior_of(balanced(1e18, J, 1, v2), **laws), 1000, rng)
    assert np.abs(draws[:, :2] / corner - 1).max() < 1e-14


@pytest.mark.parametrize("K", [1e4, 1e12])
def test_the_higher_of_two_distant_modes_is_found(K, rng):
    # A tight half-normal either gives way, or leaves σe² to explain the group means.
    J, v2, winners = 5, 30.0, set()
    between, within = np.meshgrid(np.geomspace(1e-9, 50, 500), np.geomspace(0.9, 200, 500))
    likelihood = balanced_log_likelihood(1e18, J, v2, between, within, np.log) / 1e18
    for strength in 0.3, 0.7, 0.8, 0.9, 1.0, 3.0:
        expected = within.ravel()[(likelihood - strength * between).argmax()]
        law = f"half-normal({(2 * strength * K) ** -0.5})"
        posterior = posterior_of(balanced(K, J, 1, v2), between=law, mu="flat")
        assert np.median(draw_posterior(posterior, 200, rng)[:, 1]) == pytest.approx(
            expected, rel=0.03
        )
        winners.add(expected > 10)
    assert winners == {True, False}


def laws():
    forms = ["half-t(5, {0})", "half-cauchy({0})", "half-normal({0})", "sd ~ exponential(mean={0})"]
    forms += [
        "sd ~ uniform(0, {0})",
        "sd ~ uniform({0}, {1})",
        "variance ~ inverse-gamma(0.5, {0})",
    ]
    return st.builds(
        lambda form, scale, width: form.format(10**scale, 10**scale * (1 + 10**width)),
        st.sampled_from(forms),
        st.floats(-3, 1),
        st.floats(-3, 1),
    )


@settings(max_examples=40)
@given(st.sampled_from([2, 3, 10, 1e4, 1e9, 1e18]), st.sampled_from([0.1, 3]), laws(), laws())
def test_the_envelope_holds_and_draws_keep_within_the_limits(K, v2, between, within):
    posterior = posterior_of(balanced(K, 4, 1, v2), between=between, within=within)
    draws = draw_posterior(posterior, 10_000, np.random.default_rng(0))
    for column, law in zip(draws.T, posterior.model.prior[:2], strict=False):
        assert law.low <= column.min() <= column.max() <= law.high
    assert np.isfinite(draws).all()


def test_moments_follow_the_priors_tail():
    def order(between):
        posterior = posterior_of(balanced(2, 5, 1, 1), between=between, mu="flat")
        return moment_orders(posterior.model)["between_variance"]

    assert [order(law) for law in LAWS] == [2.5, 1, np.inf, np.inf, np.inf, np.inf]
    summaries = summarise(posterior_of(balanced(2, 5, 1, 1), between="half-cauchy(1)", mu="flat"))
    assert summaries["between_variance"].mean is None
    assert summaries["between_sd"].mean is not None
    assert summaries["between_sd"].sd is None


def test_propriety_follows_the_prior():
    with pytest.raises(InputError, match="large variances"):
        posterior_of(balanced(2, 5, 1, 1), between="sd ~ flat", mu="flat")
    constant = balanced(4, 3, 0, 1)
    with pytest.raises(InputError, match="nothing varies"):
        posterior_of(constant, within="half-normal(1)")
    bounded = summarise(posterior_of(constant, within="sd ~ uniform(0.1, 1)"))
    assert 0.1 < bounded["within_sd"].median < 0.12
