"""Two reduced chains run together so that they meet soon, each keeping its own law.

Each of log σθ², log σe² and μ is a location family given what came before it, and is coupled
maximally. Where a pair of draws cannot be equal they are mirror images, which brings slow chains
together faster than common noise does. θ's noise is shared, so equal parameters mean met for good.
"""

import math

import numpy as np
from numpy.typing import NDArray

from vcgibbs.compiled import formula, jit
from vcgibbs.model.conditionals import (
    Triple,
    between_conditional,
    log_inverse_gamma,
    mu_conditional,
    within_conditional,
)
from vcgibbs.model.data import Array
from vcgibbs.model.model import Model
from vcgibbs.samplers.reduced import add_stratum, empty_state, put, row, stratum_noise

# Laws this many standard deviations apart share their noise, which costs half as much.
FAR = 30.0


@formula
def slice_sum(depth: float) -> float:
    """The sum of the two roots of exp(w) − 1 − w = depth: the ends of a slice of log gamma."""
    root = math.sqrt(2 * depth)
    if depth < 1e-3:
        return -2 * depth / 3 - 4 * depth**2 / 135
    low = -root - depth / 3 if depth < 2 else -depth - 1
    high = math.log(1 + depth + root)
    for _ in range(4):  # Newton's method, from these guesses, is then at rounding error
        slope = math.expm1(low)
        low -= (slope - low - depth) / slope
        slope = math.expm1(high)
        high -= (slope - high - depth) / slope
    return low + high


@formula
def couple_inverse_gamma(
    shape: float, scale_x: float, scale_y: float, reach: float, rng: np.random.Generator
) -> tuple[float, float]:
    """Draws from two inverse gamma laws: maximal if within `reach`, else by common noise.

    Take a uniform point under x's density. If it is under y's too, the draws are equal. If not,
    mirror it within its horizontal slice, which maps x's leftover area onto y's.
    """
    gamma = rng.standard_gamma(shape)
    x = scale_x / gamma
    if shape * (scale_y / scale_x - 1) * (1 - scale_x / scale_y) >= reach**2:
        return x, scale_y / gamma
    height = log_inverse_gamma(shape, scale_x, x) - rng.standard_exponential()
    if log_inverse_gamma(shape, scale_y, x) >= height:
        return x, x
    return x, scale_y * (gamma / shape**2) * math.exp(-slice_sum(-height / shape))


@formula
def coupled_parameters(
    model: Model, x: Triple, y: Triple, rng: np.random.Generator
) -> tuple[Triple, Triple]:
    """The next parameters of two chains. σe² and μ try to meet only if σθ² has."""
    shape, scale_x = between_conditional(model, x[0])
    scale_y = between_conditional(model, y[0])[1]
    between_x, between_y = couple_inverse_gamma(shape, scale_x, scale_y, FAR, rng)
    reach = FAR if between_x == between_y else 0.0
    shape, scale_x = within_conditional(model, x[1])
    scale_y = within_conditional(model, y[1])[1]
    within_x, within_y = couple_inverse_gamma(shape, scale_x, scale_y, reach, rng)

    mean_x, variance_x = mu_conditional(model, between_x, within_x, x[2])
    mean_y, variance_y = mu_conditional(model, between_y, within_y, y[2])
    sd_x, sd_y, z = math.sqrt(variance_x), math.sqrt(variance_y), rng.standard_normal()
    gap = (mean_x - mean_y) / sd_y
    if abs(gap) >= reach:
        mu_y = mean_y + sd_y * z
    elif rng.standard_exponential() >= gap * (z + gap / 2):
        mu_y = mean_x + sd_y * z
    else:
        mu_y = mean_y - sd_y * z
    return (between_x, within_x, mean_x + sd_x * z), (between_y, within_y, mu_y)


@formula
def coupled_states(
    model: Model, x: Triple, y: Triple, rng: np.random.Generator
) -> tuple[Triple, Triple]:
    """The states that two sets of parameters give with the same θ noise."""
    state_x = state_y = empty_state(model)
    for i in range(len(model.strata)):
        noise = stratum_noise(model.strata[i, 0], rng)
        state_x = add_stratum(model, i, x, noise, state_x)
        state_y = add_stratum(model, i, y, noise, state_y)
    return state_x, state_y


@jit
def advance_pairs(
    model: Model, pairs: Array, steps: int, rng: np.random.Generator
) -> tuple[NDArray[np.int64], Array, Array]:
    """Run each pair of states until it meets, for at most `steps` ≥ 1 iterations.

    Returns the iteration at which each met (steps + 1 if it did not), and its last parameters
    and states. Arrays are indexed (pair, side, component).
    """
    times = np.full(len(pairs), steps + 1)
    parameters, states = np.empty(pairs.shape), np.empty(pairs.shape)
    for i in range(len(pairs)):
        x, y = row(pairs[i], 0), row(pairs[i], 1)
        for k in range(1, steps + 1):
            parameters_x, parameters_y = coupled_parameters(model, x, y, rng)
            x, y = coupled_states(model, parameters_x, parameters_y, rng)
            if parameters_x == parameters_y:
                times[i] = k
                break
        put(parameters[i], 0, parameters_x)
        put(parameters[i], 1, parameters_y)
        put(states[i], 0, x)
        put(states[i], 1, y)
    return times, parameters, states
