"""The Gibbs sampler's operator, and its drift function."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from one_way_cases import chain_draws
from papers.chan_geyer import variance
from papers.chan_geyer.drift import check_drift
from support import PRIOR

from vcgibbs.model.data import balanced
from vcgibbs.model.one_way.rejection import exact_posterior
from vcgibbs.model.one_way.scaled import log_scale, make_model
from vcgibbs.model.prior import Prior
from vcgibbs.papers.chan_geyer import operators
from vcgibbs.papers.chan_geyer.gibbs import gibbs_operator
from vcgibbs.papers.rosenthal.chain import run_chains, start_state
from vcgibbs.papers.rosenthal.recursion import design_of, rate
from vcgibbs.samplers.one_way.kernel import gibbs_kernel
from vcgibbs.samplers.starts import Start


def test_at_large_k_the_operator_has_the_recursions_rate_and_mus_variance(rng):
    posterior = exact_posterior(make_model(balanced(1e12, 4, 1, 1), PRIOR))
    operator, design = (
        gibbs_operator(gibbs_kernel(posterior), 50_000, 1, rng),
        design_of(posterior.model),
    )
    assert operators.spectral_radius(operator) == pytest.approx(rate(design), rel=1e-3)
    mu = operator.coordinates[:, 2]
    expected = (1 + design.u) / (1 - design.u) / design.K
    assert variance.by_poisson_equation(operator, mu) == pytest.approx(expected, rel=3.3 * 0.0064)
    with pytest.raises(ValueError, match="reversible"):
        variance.by_spectrum(operator, mu)


@pytest.mark.parametrize("sampler", ["three_block", "two_block"])
def test_formula_9_gives_the_variance_of_whole_runs(sampler, rng):
    kernel = gibbs_kernel(exact_posterior(make_model(balanced(30, 3, 1, 1), PRIOR)), sampler)
    runs = log_scale(chain_draws(kernel, 2000, 500, rng))[..., 0]
    operator = gibbs_operator(kernel, 50_000, 2, rng)
    f, allowed = operator.coordinates[:, 0], 0.02 + 3.3 * np.sqrt(2 / 2000)
    found = variance.by_poisson_equation(operator, f)
    assert found == pytest.approx(500 * runs.mean(axis=1).var(), rel=allowed)
    assert found != pytest.approx(runs.var(), rel=allowed)
    if sampler == "two_block":  # whose variances are a reversible chain
        assert variance.by_spectrum(operator, f) == pytest.approx(found)


def drift_of_w(K, J, v1, v2, prior, states, draws, rng):
    """λ and L of the manual's PW ≤ λW + L, where W = s − v1; and W and PW at these states."""
    model, N = make_model(balanced(K, J, v1, v2), prior), K * J
    pull = 1 / (1 + K * (K + 2 * prior.a1) * prior.mu_variance / (2 * prior.b1))
    rate = 1 - (1 - (K + 1) / (N + 2 * prior.a2 - 2)) * pull
    check = check_drift(
        lambda states, rng: run_chains(model, states, 1, rng)[1][:, 0],
        lambda states: states[:, 1] / N - v1,
        np.array([start_state(model, Start(*start)) for start in states]),
        draws,
        rng,
    )
    return rate, v1 + v2 + prior.mu0**2 + 2 * prior.b2 / N, check


def test_the_conditions_of_theorems_2_to_4_hold_outside_the_small_set(rng):
    """With f = W, and g = 2W / (1 − λ). The mean of f under the posterior is at most L/(1 − λ)."""
    starts = list(product([0, 1, -10, 300], [0, 1, 30, 1000]))
    rate, constant, check = drift_of_w(6, 5, 1, 1, Prior(3, 2, 3, 2, 0, 0.1), starts, 2000, rng)
    fall = 2 * (check.value - check.expected - 4 * check.error) / (1 - rate)
    outside = check.value > 2 * constant / (1 - rate)
    assert outside.sum() >= 10
    assert (fall > check.value)[outside].all()
    assert not (fall > 0)[~outside].all()


@given(
    st.floats(0, 6), st.floats(-3, 3), st.floats(0.01, 10), st.floats(-30, 30), st.floats(-300, 300)
)
def test_the_drift_of_w_holds_in_the_smallest_design(a1, mu0, mu_variance, spread, shift):
    prior, rng = Prior(a1, 1, 0, 1, mu0, mu_variance), np.random.default_rng(0)
    rate, constant, check = drift_of_w(4, 2, 2, 1, prior, [(spread, shift)], 4000, rng)
    assert rate < 1
    assert check.expected - 4 * check.error <= rate * check.value + constant


def test_a_random_walk_has_no_drift(rng):
    check = check_drift(
        lambda x, rng: x + rng.normal(size=x.shape), np.square, np.array([3.0]), 10**5, rng
    )
    assert check.expected == pytest.approx(10, abs=3.3 * check.error[0])
    assert check.expected - 4 * check.error > check.value
