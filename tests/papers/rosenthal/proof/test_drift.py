"""The drift against simulated chains, and the rate against a finite chain's exact distances."""

import math
from itertools import product

import numpy as np
import pytest
from flint import arb, ctx
from hypothesis import given
from hypothesis import strategies as st
from papers.rosenthal.proof.proof_support import case, extreme_noise, plant, thin
from scipy import stats
from support import PRIOR

from vcgibbs.model.prior import Prior
from vcgibbs.papers.rosenthal import chain, sets
from vcgibbs.papers.rosenthal.proof import drift
from vcgibbs.papers.rosenthal.proof.drift import Drift, likely_drift, margin, prove_drift
from vcgibbs.papers.rosenthal.proof.interval import Interval, TooWideError, above_log, around
from vcgibbs.papers.rosenthal.proof.iteration import LEVEL, cut_noise
from vcgibbs.papers.rosenthal.recursion import design_of

ctx.prec = 2200
ODD = Prior(3, 0.5, 1, 4, -2, 9)
CELLS = [(1000, 30, 1, 1, PRIOR), (10**4, 10, 2, 0.7, ODD), (10**8, 2, 9, 30, ODD)]
ERRORS = 4.5  # standard errors; there are some 300 comparisons


def states(v2, count, rng):
    """(r, σ, t) of θᵢ = t + spread (Ȳᵢ − Ȳ) and μ = t + offset: far, collapsed, and random."""
    named = list(product([0, 0.2, 1, -1e4], [0, 1e4], [0, -3, 1e3]))
    random = rng.choice([-1, 1], (count, 3)) * 10 ** rng.uniform(-3, 1.5, (count, 3))
    spread, offset, t = np.vstack([named, random]).T
    return np.column_stack([(spread**2 + offset**2) * v2, (1 - spread) ** 2 * v2, t * v2**0.5])


def step(model, state, count, rng):
    """The parameters and (r, σ, t) after one iteration of the project's sampler."""
    (K, J, v1, _), (r, sigma, t) = design_of(model), state
    start = np.tile([K * r, K * J * (v1 + sigma + t**2), t], (count, 1))
    parameters, after = (x[:, 0].T for x in chain.run_chains(model, start, 1, rng))
    return parameters, (after[0] / K, after[1] / (K * J) - v1 - after[2] ** 2, after[2])


def drift_function(model, r, sigma, t):
    """V, as the manual prints it."""
    K, J, v1, v2 = design_of(model)
    R, threshold = r + 2 * model.prior.between.scale / K, v2 + (v2 - v1 / (J - 1)) / 4
    return 1 + v2 / R + 10 * t**2 / min(v2, 1) + np.maximum(sigma - threshold, 0) / v2


def cell_of(state):
    return thin(np.abs(state)[:, None])


def mean_at_most(values, limit):
    return values.mean() - ERRORS * stats.sem(values) <= limit


def simulated_drift(arguments, rng):
    """At each state: whether it is in R*, V, and V after each of many single iterations."""
    model = case(*arguments)[1]
    design = design_of(model)
    for state in states(design.v2, 20, rng):
        r, sigma, t = state
        inside = sets.inside(sets.large_set(design), np.array([r, design.v1 + sigma + t**2, t]))
        after = drift_function(model, *step(model, state, 2000, rng)[1])
        yield state, inside, drift_function(model, *state), after


def obeyed(constants, arguments, rng):
    return all(
        mean_at_most(after, (1 - constants.gamma) * now + constants.b * inside)
        for _, inside, now, after in simulated_drift(arguments, rng)
    )


@pytest.mark.parametrize("arguments", CELLS)
def test_chains_from_far_collapsed_and_random_states_obey_the_proved_drift(arguments, rng):
    setting = case(*arguments)[0]
    prove_drift(setting, likely_drift(setting))
    assert obeyed(likely_drift(setting), arguments, rng)


@pytest.mark.parametrize("wrong", [{"gamma": 0.01}, {"b": 0.5}])
def test_a_constant_that_chains_disobey_is_refused(wrong, rng):
    setting = case(*CELLS[0])[0]
    constants = likely_drift(setting)._replace(**wrong)
    assert not obeyed(constants, CELLS[0], rng)
    with pytest.raises(TooWideError):
        prove_drift(setting, constants)


@pytest.mark.parametrize("K", [1e3, 1e18])
def test_a_rate_just_above_the_true_one_is_refused(K):
    """From equal effects, ever farther off, only μ's prior pulls: PV/V tends to E (1 − p)²."""
    true_rate = 2 * PRIOR.b1 / (PRIOR.a1 + K / 2 - 1) / (K * PRIOR.mu_variance)
    setting = case(K, 30)[0]
    assert 0 < likely_drift(setting).gamma < true_rate
    for gamma in 1.01 * true_rate, 0, math.nan:
        with pytest.raises(TooWideError):
            prove_drift(setting, Drift(gamma, 100))


def the_margin_is_below_the_simulated_one(rng):
    for arguments in (1000, 30, 1, 1, PRIOR), (1000, 3, 0.5, 0.7, ODD._replace(mu_variance=0.01)):
        setting = case(*arguments)[0]
        for state, _, now, after in simulated_drift(arguments, rng):
            if not mean_at_most(after, 0.99 * now - margin(setting, 0.01, cell_of(state)).item()):
                return False
    return True


def the_margin_is_the_manuals(rng):
    """Some of its terms bound what is nearly 0, so that no simulation would miss them."""
    K, J, v1, v2, gamma = 1000, 3, 0.5, 0.7, 0.01
    setting, model = case(K, J, v1, v2, ODD)
    kappa, tau = (1 - v1 / (J - 1) / v2) / 4, v2 / 10
    e, c = K / (K * J + 2 * ODD.a2 - 2), 2 * ODD.b1 / K
    C = e * ((1 + 1 / (kappa * K)) / v2 + (2 + ODD.mu0**2 / ODD.mu_variance) / (K * tau))
    for r, sigma, t in states(v2, 10, rng):
        cell, over = cell_of([r, sigma, t]), max(sigma - (1 + kappa) * v2, 0)
        h = 1 / (e * (v1 + sigma + t**2 + 2 * ODD.b2 / (K * J))) + 1 / (K * ODD.mu_variance)
        least, most = (1 / (1 + (1 + (2 * ODD.a1 - x) / K) / ((r + c) * h)) for x in (0, 2))
        spent = C * (2 * ODD.b2 / (K * J) + v1 + (1 + kappa) * v2 + over)
        expected = v2 * drift.fall_of_reciprocal(setting, cell).low + over / v2
        expected += least * t**2 * (1 / tau - C) - most * spent
        expected -= gamma * drift_function(model, r, sigma, t)
        if margin(setting, gamma, cell) != pytest.approx(expected, rel=1e-9):
            return False
    return True


def the_means_of_lemma_e1_hold_with_few_groups(rng):
    """With a narrow prior on μ and few groups, every term counts."""
    K, J, prior = 6, 2, Prior(1, 0.5, 0, 4, 0, 0.3)
    setting, model = case(K, J, 0.5, 0.7, prior)
    for state in states(0.7, 5, rng):
        Q, e = drift.pull(setting, cell_of(state))
        (between, within, _), (_, _, t) = step(model, state, 4000, rng)
        s, v = 0.5 + state[1] + state[2] ** 2, 1 / (J / within + 1 / between)
        noise = (Q * e).high.item() * (s + 2 * prior.b2 / (K * J))
        kept = (1 - Q.low.item()) * state[2] ** 2
        if not (mean_at_most(v, noise) and mean_at_most(t**2 - 2 * v / K, kept)):
            return False
    return True


def the_reciprocal_falls_as_lemma_e2_says(rng):
    """Near r = 0 and far from the data, the terms of order 1/K decide."""
    setting, model = case(1000, 3, 0.5, 0.7, Prior(6, 0.5, 1, 4, 0, 1e6))
    for r, t in product([0, 0.003, 0.3, 100], [0, 1e4]):
        state = np.array([r, 0.7, t])
        after = 1 / (step(model, state, 50_000, rng)[1][0] + 0.001)
        fall = drift.fall_of_reciprocal(setting, cell_of(state)).low.item()
        if not mean_at_most(after, 1 / (r + 0.001) - fall):
            return False
    return True


def the_fall_is_the_manuals(rng):
    """1/R − g(y) − η/c in Arb. Its small terms, and the noise's level, no simulation would show."""
    for K in 1000, 10**18:
        setting, c = case(K, 3, 0.5, 0.7, ODD)[0], 2 * arb(ODD.b1) / K
        eta = 6 / (K * (1 + 0.7 / c))
        level = above_log(around(float(6 / eta)))
        for state in states(0.7, 5, rng):
            excess = arb(drift.reciprocal_excess(setting, cell_of(state), level).high.item())
            R = state[0] + c
            y = (1 + 2 * arb(ODD.a1) / K) / R + excess.max((1 - eta) * excess)
            exact = 1 / R - y / (c * y + 1 - arb(2) / K) - eta / c
            found = drift.fall_of_reciprocal(setting, cell_of(state)).low.item()
            if found != pytest.approx(float(exact), rel=1e-9, abs=1e-13):
                return False
    return True


def the_excess_holds_at_the_noises_limits(rng):
    K, J, v1, v2, prior = 1e4, 3, 0.5, 0.7, ODD._replace(mu0=2, mu_variance=1e-4)
    setting = case(K, J, v1, v2, prior)[0]
    g1, g2, z0, *_ = extreme_noise(cut_noise(setting), 50, rng)
    for r, sigma, t in states(v2, 30, rng):
        A = (prior.b1 / K + r / 2) / g1
        B = (prior.b2 / (K * J) + (v1 + sigma + t**2) / 2) / g2
        total = A + K * prior.mu_variance
        mu = (A * prior.mu0 + K * prior.mu_variance * t) / total
        mu += np.sqrt(A * prior.mu_variance / total) * z0
        mean_r = (J * A / (J * A + B)) ** 2 * (v2 + mu**2) + A * B / (J * A + B)
        excess = drift.reciprocal_excess(setting, cell_of([r, sigma, t]), LEVEL).high
        if np.any(1 / mean_r - (1 + 1e-12) / A > excess):
            return False
    return True


PLANTED = [
    (the_margin_is_the_manuals, drift.margin, " + v1 + threshold", " + v1"),
    (the_margin_is_below_the_simulated_one, drift.margin, " - rate / tau", ""),
    (the_margin_is_below_the_simulated_one, drift.margin, "/ v2 - Q * cost", "/ v2"),
    (the_means_of_lemma_e1_hold_with_few_groups, drift.pull, "shape2 - 1 / K", "shape2 + 1 / K"),
    (the_means_of_lemma_e1_hold_with_few_groups, drift.pull, "UNIT / K", "3 / K"),
    (the_reciprocal_falls_as_lemma_e2_says, drift.fall_of_reciprocal, "2 + 2 * setting.a1", "2"),
    (the_reciprocal_falls_as_lemma_e2_says, drift.fall_of_reciprocal, "(c * y + 1 - 2 / K)", "1"),
    (the_fall_is_the_manuals, drift.fall_of_reciprocal, " - missed / c", ""),
    (the_fall_is_the_manuals, drift.fall_of_reciprocal, " * (1 - missed * UNIT)", ""),
    (the_fall_is_the_manuals, drift.fall_of_reciprocal, "above_log(odds)", "above_log(K)"),
    (the_excess_holds_at_the_noises_limits, drift.reciprocal_excess, "()).low", "()).high"),
    (the_excess_holds_at_the_noises_limits, drift.reciprocal_excess, " mirrored, ", " setting, "),
]


@pytest.mark.parametrize("check", dict.fromkeys(check for check, *_ in PLANTED))
def test_each_step_holds(check, rng):
    assert check(rng)


@pytest.mark.parametrize(("check", "function", "right", "wrong"), PLANTED)
def test_a_planted_error_is_caught(check, function, right, wrong, monkeypatch, rng):
    plant(monkeypatch, function, right, wrong)
    assert not check(rng)


def test_cells_cover_every_state_and_bound_the_margin_of_each(rng):
    setting = case(*CELLS[1])[0]
    cells = Interval(np.zeros((3, 1)), np.full((3, 1), np.inf))
    for _ in range(13):
        cells = drift.halves(setting, cells)
    points = np.hstack([10 ** rng.uniform(-scale, scale, (3, 100)) for scale in (2, 20, 120)])
    points[0, ::7] = 0
    held = np.all(
        (cells.low[..., None] <= points[:, None]) & (points[:, None] <= cells.high[..., None]), 0
    )
    assert held.any(axis=0).all()
    own = margin(setting, 1e-10, thin(points))
    assert np.all(margin(setting, 1e-10, cells)[held.argmax(axis=0)] <= own)


@given(st.floats(0, 0.2), st.floats(0, 400), st.floats(0, 12))
def test_only_cells_inside_the_large_set_are_allowed_to_rise(r, sigma, t):
    setting, model = case(1e6, 5, 1, 30)
    box, low = sets.large_set(design_of(model)), np.array([30 * r, sigma, t])
    corners = np.array(
        [[x, 1 + y + z**2, z] for x, y, z in product(*zip(low, low + 1, strict=True))]
    )
    found = drift.in_large_set(setting, Interval(low[:, None], low[:, None] + 1)).item()
    assert not found or sets.inside(box, corners).all()
    assert found or not sets.inside(box, corners * [0.999, 1.001, 1.001]).all()


def test_the_bound_of_theorem_e_holds_for_a_finite_chain():
    """A walk that drifts to a few states, from which it is near its limit in m steps."""
    size, small, epsilon = 60, 3, 0.1
    P = 0.4 * np.eye(size, k=1) + 0.6 * np.eye(size, k=-1)
    P[0, 0], P[-1, -1] = 0.6, 0.4
    limit, V = (2 / 3) ** np.arange(size), 1.2 ** np.arange(size)
    gamma = float(1 - (P @ V / V)[small:].max())
    constants = Drift(gamma, float((P @ V - (1 - gamma) * V).max()))

    def distances(k):
        return np.abs(np.linalg.matrix_power(P, k) - limit / limit.sum()).sum(axis=1) / 2

    m = next(k for k in range(1, 999) if distances(k)[:small].max() <= epsilon)
    block = int(drift.block_length(constants, m, epsilon))
    assert 1 <= (block - m) * gamma / math.log(constants.b / gamma / epsilon**2) < 1.1
    for blocks in 1, 2, 3:
        bound = (2 + gamma * V / constants.b) * (3 * epsilon) ** blocks
        assert np.all(distances(blocks * block) <= bound)
    assert not np.all(distances(3 * m) <= bound)  # the time to return is needed
