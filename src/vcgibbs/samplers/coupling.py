"""Two reduced chains run together so that they meet soon, each keeping its own law.

Each of log σθ², log σe² and μ is a location family given what came before it, and is coupled
maximally. Where a pair of draws cannot be equal they are mirror images, which brings slow chains
together faster than common noise does. θ's noise is shared, so equal parameters mean met for good.

A pair may carry a *twin* pair, driven by the same noise with μ's mirrored, and the two swap
stationary partners whenever that brings them closer. Otherwise a chain that starts at the centre
would wait for its partner's μ to cross over, though its own law is symmetric all along.
"""

import copy
import math

import numpy as np
from numpy.typing import NDArray

from vcgibbs.compiled import formula, jit
from vcgibbs.model.conditionals import (
    Triple,
    between_conditional,
    log_inverse_gamma,
    mu_conditional,
    mu_given_variances,
    within_conditional,
)
from vcgibbs.model.data import Array
from vcgibbs.model.model import Model
from vcgibbs.model.posterior import Posterior, draw_posterior
from vcgibbs.samplers.reduced import add_stratum, draw_states, empty_state, put, row, stratum_noise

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
    shape: float, scale_x: float, scale_y: float, reach: float, gamma: float, exponential: float
) -> tuple[float, float]:
    """Draws from two inverse gamma laws: maximal if within `reach`, else by common noise.

    Take a uniform point under x's density. If it is under y's too, the draws are equal. If not,
    mirror it within its horizontal slice, which maps x's leftover area onto y's.
    """
    x = scale_x / gamma
    if shape * (scale_y / scale_x - 1) * (1 - scale_x / scale_y) >= reach**2:
        return x, scale_y / gamma
    height = log_inverse_gamma(shape, scale_x, x) - exponential
    if log_inverse_gamma(shape, scale_y, x) >= height:
        return x, x
    return x, scale_y * (gamma / shape**2) * math.exp(-slice_sum(-height / shape))


@formula
def coupled_parameters(
    model: Model, x: Triple, y: Triple, noise: Triple, depths: Triple
) -> tuple[Triple, Triple]:
    """The next parameters of two chains. σe² and μ try to meet only if σθ² has.

    `noise` is two gamma variates and a normal one; `depths` are three exponential ones.
    """
    shape, scale_x = between_conditional(model, x[0])
    scale_y = between_conditional(model, y[0])[1]
    between_x, between_y = couple_inverse_gamma(shape, scale_x, scale_y, FAR, noise[0], depths[0])
    reach = FAR if between_x == between_y else 0.0
    shape, scale_x = within_conditional(model, x[1])
    scale_y = within_conditional(model, y[1])[1]
    within_x, within_y = couple_inverse_gamma(shape, scale_x, scale_y, reach, noise[1], depths[1])

    mean_x, variance_x = mu_conditional(model, between_x, within_x, x[2])
    mean_y, variance_y = mu_conditional(model, between_y, within_y, y[2])
    sd_x, sd_y, z = math.sqrt(variance_x), math.sqrt(variance_y), noise[2]
    gap = (mean_x - mean_y) / sd_y
    if abs(gap) >= reach:
        mu_y = mean_y + sd_y * z
    elif depths[2] >= gap * (z + gap / 2):
        mu_y = mean_x + sd_y * z
    else:
        mu_y = mean_y - sd_y * z
    return (between_x, within_x, mean_x + sd_x * z), (between_y, within_y, mu_y)


@formula
def step_pair(model: Model, states: Array, parameters: Array, rng: np.random.Generator) -> bool:
    """Update a pair in rows 0 and 1, and any twin pair in rows 2 and 3. True if the first met."""
    chains = 4 if len(states) == 4 and row(states, 2) != row(states, 3) else 2
    if chains == 4 and (states[0, 2] - states[2, 2]) * (states[1, 2] - states[3, 2]) < 0:
        partner = row(states, 1)
        put(states, 1, row(states, 3))
        put(states, 3, partner)
    first = rng.standard_gamma(between_conditional(model, 0.0)[0])
    second, z = rng.standard_gamma(within_conditional(model, 0.0)[0]), rng.standard_normal()
    depths = rng.standard_exponential(), rng.standard_exponential(), rng.standard_exponential()
    for i in range(0, chains, 2):
        noise = first, second, -z if i else z
        x, y = coupled_parameters(model, row(states, i), row(states, i + 1), noise, depths)
        put(parameters, i, x)
        put(parameters, i + 1, y)
    for i in range(chains):
        put(states, i, empty_state(model))
    for stratum in range(len(model.strata)):
        count = model.strata[stratum, 0]
        along_ones, along_means, rest = stratum_noise(count, rng)
        for i in range(chains):
            own = row(parameters, i)
            noise = along_ones if i < 2 else -along_ones, along_means, rest
            put(states, i, add_stratum(model, stratum, count, own, noise, row(states, i)))
    return row(parameters, 0) == row(parameters, 1)


@jit
def advance_pairs(
    model: Model, pairs: Array, steps: int, rng: np.random.Generator
) -> tuple[NDArray[np.int64], Array, Array]:
    """Run each pair of states until it meets, for at most `steps` ≥ 1 iterations.

    Returns the iteration at which each met (steps + 1 if it did not), and its last parameters
    and states. Arrays are indexed (pair, side, component); sides 2 and 3, if any, are the twins.
    """
    times, parameters, states = np.full(len(pairs), steps + 1), np.zeros(pairs.shape), pairs.copy()
    for i in range(len(pairs)):
        own_states, own_parameters = states[i], parameters[i]
        for k in range(1, steps + 1):
            if step_pair(model, own_states, own_parameters, rng):
                times[i] = k
                break
    return times, parameters, states


def stationary_twins(posterior: Posterior, chains: int, rng: np.random.Generator) -> list[Array]:
    """Two sets of states from the exact posterior, each the other's mirror image in μ."""
    model, parameters = posterior.model, draw_posterior(posterior, chains, rng)
    mirrored = parameters.copy()
    mirrored[:, 2] = 2 * mu_given_variances(model, *parameters.T[:2])[0] - parameters[:, 2]
    replay = copy.deepcopy(rng)
    return [
        draw_states(model, parameters, rng),
        draw_states(model, mirrored, replay, -1),
    ]
