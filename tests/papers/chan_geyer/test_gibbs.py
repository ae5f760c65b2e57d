"""The Gibbs sampler's operator, and its drift function."""

from functools import partial
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from one_way_cases import chain_draws
from papers.chan_geyer import variance
from papers.chan_geyer.drift import check_drift, derived_drift, drift_function
from scipy import stats
from support import PRIOR

from vcgibbs.model.data import balanced
from vcgibbs.model.model import log_scale, make_model
from vcgibbs.model.posterior import exact_posterior
from vcgibbs.model.prior import Prior
from vcgibbs.papers.chan_geyer import operators
from vcgibbs.papers.chan_geyer.gibbs import gibbs_operator
from vcgibbs.papers.rosenthal.chain import run_chains, start_state
from vcgibbs.papers.rosenthal.recursion import as_states, design_of, rate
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


def test_the_conditions_of_theorems_2_to_4_hold_outside_the_small_set(rng):
    """With f = r, and g = 2V / (1 − rate)."""
    model, scales = make_model(balanced(6, 5, 1, 1), Prior(3, 2, 3, 2, 0, 1)), [0, 1, 30, 1000]
    drift = derived_drift(model)
    spread, offset, t = np.array(list(product([0, 1, -10, 300], scales, scales))).T
    points = np.column_stack([spread**2 + offset**2, 1 + (1 - spread) ** 2 + t**2, t])
    states = as_states(design_of(model), points)
    value, expected, error = check_drift(
        lambda states, rng: run_chains(model, states, 1, rng)[1][:, 0],
        partial(drift_function, model, drift),
        states,
        2000,
        rng,
    )
    mean_r = run_chains(model, states[:1], 10**4, rng)[1][0, :, 0].mean() / model.groups
    fall, r = 2 * (value - expected - 4 * error) / (1 - drift.rate), points[:, 0]
    outside = value > 2 * drift.constant / (1 - drift.rate)
    assert outside.sum() > 40
    assert (fall > np.maximum(r, np.abs(r - mean_r)))[outside].all()
    assert not (fall > 0)[~outside].all()


@given(st.floats(1.6, 6), st.floats(0.1, 10), st.floats(-30, 30), st.floats(-300, 300))
def test_the_derived_drift_bound_holds(a1, mu_variance, spread, shift):
    model = make_model(balanced(8, 3, 2, 1), Prior(a1, 1, 2, 1, 0, mu_variance))
    drift = derived_drift(model)
    value, expected, error = check_drift(
        lambda states, rng: run_chains(model, states, 1, rng)[1][:, 0],
        partial(drift_function, model, drift),
        np.array([start_state(model, Start(spread, shift))]),
        4000,
        np.random.default_rng(0),
    )
    assert drift.rate < 1
    assert expected - 4 * error <= drift.rate * value + drift.constant


def test_the_drift_function_is_v():
    model = make_model(balanced(8, 3, 2, 1), Prior(3, 1, 2, 1, 0, 1))
    # This start has r = 1/4, t = 2 and s − v1 = 1/4 + 4; the weight is (2 a1 − 3) / (2K).
    value = drift_function(model, derived_drift(model), np.array(start_state(model, "dispersed")))
    assert value == pytest.approx(0.25 + 4 + 3 / 16 * 4.25)


@pytest.mark.parametrize("mu_variance", [0.01, 5])
def test_the_drift_constants_are_those_of_the_proof(mu_variance):
    K, a1, b1, v2 = 8, 3, 2, 1.5
    drift = derived_drift(make_model(balanced(K, 3, 2, v2), Prior(a1, b1, 2, 1, 0, mu_variance)))
    alpha = 3 / 16
    gamma = 1 + alpha + 1 / K
    kappa = stats.invgamma(a1 + K / 2, scale=b1).expect(lambda x: (K / (K + x / mu_variance)) ** 2)
    assert 0 <= drift.rate - max(kappa, gamma * K / 12) + 1e-12 < 1e-4
    assert drift.constant == pytest.approx(v2 + (1 + alpha) * mu_variance + 2 * gamma * b1 / 12)


def test_a_random_walk_has_no_drift(rng):
    check = check_drift(
        lambda x, rng: x + rng.normal(size=x.shape), np.square, np.array([3.0]), 10**5, rng
    )
    assert check.expected == pytest.approx(10, abs=3.3 * check.error[0])
    assert check.expected - 4 * check.error > check.value


@pytest.mark.parametrize("change", [{"a1": 1.5}, {"b1": 0, "a1": -0.5}, {"mu_variance": np.inf}])
def test_the_drift_function_refuses_priors_outside_its_proof(change):
    with pytest.raises(ValueError, match="drift function needs"):
        derived_drift(make_model(balanced(8, 3, 2, 1), PRIOR._replace(**change)))
