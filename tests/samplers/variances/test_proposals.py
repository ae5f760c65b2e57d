"""Each way of drawing a variance, alone and coupled, against numerical integration."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mpmath import exp, lambertw, mp, mpf
from scipy import stats
from support import LEVEL, PRIOR

from vcgibbs.model.data import balanced
from vcgibbs.model.one_way.scaled import make_model
from vcgibbs.model.prior import VarianceLaw
from vcgibbs.samplers.one_way.chains import advance
from vcgibbs.samplers.one_way.coupling import Coupling, advance_pairs
from vcgibbs.samplers.one_way.state import Parameters, State, Sums, pack
from vcgibbs.samplers.one_way.sweep import make_sweep
from vcgibbs.samplers.variances.coupling import slice_sum
from vcgibbs.samplers.variances.staircase import _ceiling, _height

DRAWS = 20_000
PRIORS = {
    "inverse gamma": VarianceLaw(2.0, 1.0),
    "BUGS": VarianceLaw(0.001, 0.001),
    "vague, with a low floor": VarianceLaw(0.04, 1e-6),
    "flat in the variance": VarianceLaw(-1.0, 0.0),
    "unbounded at 0": VarianceLaw(-0.2, 0.0),
    "half-t": VarianceLaw(-0.5, 0.0, power=2.0, knee=3.0),
    "narrow half-Cauchy": VarianceLaw(-0.5, 0.0, power=1.0, knee=1e-4),
    "half-normal": VarianceLaw(-0.5, 0.0, quadratic=0.5),
    "exponential": VarianceLaw(-0.5, 0.0, linear=1.0),
    "uniform": VarianceLaw(-0.5, 0.0, high=1.0),
    "narrow uniform": VarianceLaw(-0.5, 0.0, low=0.98, high=1.02),
}
# For `between`, K and the sum of squares. For `scale`, the likelihood's mean and spread in σθ.
LIKELIHOODS = {
    "between": [(3, 2), (3, 1e-6), (6, 300), (100, 90), (100, 1e6), (1e8, 1.0001e8), (1e8, 5e8)],
    "scale": [(1, 1), (1, 0.25), (1, 0.02), (0.1, 0.03), (-1, 1), (-3, 0.1), (30, 1), (0.9, 1e-4)],
}


def set_up(step, prior, likelihood):
    """A sweep of that one step, a state, and the law's log density in log v, written afresh."""
    first, second = likelihood
    model = make_model(balanced(first if step == "between" else 6, 2, 1, 1), PRIOR)
    model = model._replace(prior=model.prior._replace(between=prior))
    sums = Sums(0, second, 0, second**-2, first / second**2, 0)

    def log_density(x):
        v = np.exp(x)
        total = -prior.shape * x - prior.scale / v - prior.linear * v**0.5 - prior.quadratic * v
        total -= prior.power * np.log1p(v / prior.knee)
        if step == "between":
            return total - (first * x + second / v) / 2
        return total - ((v**0.5 - first) / second) ** 2 / 2

    state = pack(State(Parameters(1, 1, 0), sums))
    return make_sweep(model, [step], effects=False), state, log_density


def p_value(draws, prior, log_density):
    low, high = math.log(max(prior.low, 1e-120)), math.log(min(prior.high, 1e40))
    for _ in range(4):  # close in on the mass
        x = np.linspace(low, high, 20_001)
        heights = log_density(x)
        held = np.flatnonzero(heights > heights.max() - 25)
        low, high = x[max(held[0] - 1, 0)], x[min(held[-1] + 1, len(x) - 1)]
    density = np.exp(heights - heights.max())
    cdf = np.append(0, np.cumsum(density[1:] + density[:-1]))
    return stats.ks_1samp(np.log(draws), lambda y: np.interp(y, x, cdf / cdf[-1])).pvalue


@pytest.mark.parametrize("step", LIKELIHOODS)
@pytest.mark.parametrize("name", PRIORS)
def test_draws_have_their_law_alone_and_on_each_side_of_a_pair(step, name, rng):
    prior, found = PRIORS[name], []
    for first, second in LIKELIHOODS[step]:
        sweep, state, log_density = set_up(step, prior, (first, second))
        # A law about half a standard deviation away; for `scale`, with another spread.
        near = (
            (first, second * (1 + first**-0.5))
            if step == "between"
            else (first + second / 2, 1.2 * second)
        )
        _, other, other_density = set_up(step, prior, near)
        pairs = np.tile([state, other], (DRAWS // 4, 1, 1))
        advance_pairs(sweep, Coupling(), pairs, 1, rng)
        alone = advance(sweep, np.tile(state, (DRAWS, 1)), 1, rng)
        found += [
            p_value(alone[:, 0], prior, log_density),
            p_value(pairs[:, 0, 0], prior, log_density),
            p_value(pairs[:, 1, 0], prior, other_density),
        ]
    assert min(found) > LEVEL / len(found) / len(PRIORS)


@pytest.mark.parametrize("step", LIKELIHOODS)
def test_a_slightly_different_prior_is_told_apart(step, rng):
    sweep, state, _ = set_up(step, PRIORS["half-t"], LIKELIHOODS[step][0])
    wrong = PRIORS["half-t"]._replace(power=2.2)
    draws = advance(sweep, np.tile(state, (DRAWS, 1)), 1, rng)[:, 0]
    assert p_value(draws, wrong, set_up(step, wrong, LIKELIHOODS[step][0])[2]) < LEVEL


@settings(max_examples=400)
@given(
    st.sampled_from(list(PRIORS)),
    st.sampled_from(list(LIKELIHOODS)),
    st.floats(0.5, 23.6),
    st.floats(-40, 40),
    st.sampled_from([-1, 1]),
)
def test_far_states_give_a_draw_and_equal_laws_meet(name, step, log_count, log_size, sign):
    count, size, prior = 10**log_count, 10**log_size, PRIORS[name]
    likelihood = (count, count * size) if step == "between" else (sign * size, size / count**0.5)
    sweep, state, _ = set_up(step, prior, likelihood)
    rng, pairs = np.random.default_rng(0), np.tile(state, (5, 2, 1))
    advance_pairs(sweep, Coupling(), pairs, 1, rng)
    draws = np.append(advance(sweep, np.tile(state, (5, 1)), 1, rng)[:, 0], pairs[:, 0, 0])
    assert np.all((draws > 0) & (draws >= prior.low) & (draws <= min(prior.high, 1e200)))
    assert np.array_equal(pairs[:, 0, 0], pairs[:, 1, 0])


@settings(max_examples=200)
@given(st.sampled_from(list(PRIORS)), st.floats(1, 12), st.floats(-9, 0), st.floats(0.01, 6))
def test_the_staircase_is_above_the_density_where_it_is_convex(name, mean, right, width):
    # A likelihood of unit spread is convex in log v below v = (mean / 2)².
    law, anchor = PRIORS[name]._replace(linear=-mean, quadratic=0.5), mean**2 / 4
    heights = [_height(law, anchor, y).value for y in np.linspace(right - width, right, 30)]
    assert _ceiling(law, anchor, right - width, right) >= max(heights) - 1e-9


@given(st.floats(-12, 2.5))
def test_slice_ends_are_roots(log_depth):
    with mp.workdps(60):
        level = 1 + mpf(10) ** log_depth
        ends = sum(-level - lambertw(-exp(-level), branch).real for branch in (0, -1))
    assert slice_sum(10**log_depth) == pytest.approx(float(ends), rel=1e-8)
