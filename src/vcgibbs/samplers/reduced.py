"""The paper's Gibbs sampler without its K effects.

An iteration reads θ only through the state (Q, E, t), whose law given the parameters is known.
Split each stratum's θ noise along the constant vector, along its centred group means, and the
rest: two normals and a chi-square. The chain of parameters is the paper's, exactly.
"""

import math

import numpy as np
from numpy.random import Generator

from vcgibbs.compiled import formula, jit
from vcgibbs.model.conditionals import (
    Triple,
    between_conditional,
    effect_conditional,
    mu_conditional,
    within_conditional,
)
from vcgibbs.model.data import Array
from vcgibbs.model.model import Model
from vcgibbs.model.posterior import Posterior, draw_posterior


@formula
def row(array: Array, i: int) -> Triple:
    return array[i, 0], array[i, 1], array[i, 2]


@formula
def put(array: Array, i: int, values: Triple) -> None:
    array[i, 0], array[i, 1], array[i, 2] = values


@formula
def draw_parameters(model: Model, state: Triple, rng: Generator) -> Triple:
    """Update σθ², σe² and μ, in that order."""
    shape1, scale1 = between_conditional(model, state[0])
    shape2, scale2 = within_conditional(model, state[1])
    between = scale1 * (1 / rng.standard_gamma(shape1))
    within = scale2 * (1 / rng.standard_gamma(shape2))
    mean, variance = mu_conditional(model, between, within, state[2])
    return between, within, mean + math.sqrt(variance) * rng.standard_normal()


@formula
def stratum_noise(count: float, rng: Generator) -> Triple:
    """Of a stratum's standard normal noise: its mean, its part along the data, the rest squared."""
    along_ones = rng.standard_normal() * (1 / math.sqrt(count))
    along_means = rng.standard_normal() if count > 1 else 0.0
    rest = 2 * rng.standard_gamma(count / 2 - 1) if count > 2 else 0.0
    return along_ones, along_means, rest


@formula
def add_stratum(
    model: Model, i: int, count: float, parameters: Triple, noise: Triple, state: Triple
) -> Triple:
    """Add stratum i's share to a state that began as `empty_state`."""
    size, mean, root_ss = model.strata[i, 1], model.strata[i, 2], model.strata[i, 3]
    between, within, mu = parameters
    w, u, v = effect_conditional(size, between, within)
    sd = math.sqrt(v)
    z1, z2, rest = sd * noise[0], sd * noise[1], v * noise[2]
    offset = w * (mean - mu) + z1
    residual = u * (mean - mu) - z1
    return (
        state[0] + (count * offset**2 + ((w * root_ss + z2) ** 2 + rest)),
        state[1] + size * (count * residual**2 + (u * root_ss - z2) ** 2 + rest),
        state[2] + count / model.groups * (mu + offset),
    )


@formula
def empty_state(model: Model) -> Triple:
    return 0.0, model.ss_within, 0.0


@formula
def _draw_stratum(
    model: Model,
    i: int,
    count: float,
    parameters: Triple,
    state: Triple,
    rng: Generator,
    sign: float,
) -> Triple:
    along_ones, along_means, rest = stratum_noise(count, rng)
    return add_stratum(model, i, count, parameters, (sign * along_ones, along_means, rest), state)


@formula
def draw_state(model: Model, parameters: Triple, rng: Generator, sign: float) -> Triple:
    """Update θ, and keep only its state. A sign of −1 mirrors the noise in θ's mean."""
    state = empty_state(model)
    if len(model.strata) == 1:  # with the count known, what depends on it alone leaves the loop
        return _draw_stratum(model, 0, model.groups, parameters, state, rng, sign)
    for i in range(len(model.strata)):
        state = _draw_stratum(model, i, model.strata[i, 0], parameters, state, rng, sign)
    return state


@jit
def _draw_states(model: Model, parameters: Array, rng: Generator, sign: float) -> Array:
    states = np.empty(parameters.shape)
    for i in range(len(parameters)):
        put(states, i, draw_state(model, row(parameters, i), rng, sign))
    return states


def draw_states(model: Model, parameters: Array, rng: Generator, sign: float = 1) -> Array:
    """One state for each row of parameters."""
    return _draw_states(model, np.ascontiguousarray(parameters), rng, float(sign))


def stationary_states(posterior: Posterior, chains: int, rng: Generator) -> Array:
    """States drawn from the exact posterior."""
    return draw_states(posterior.model, draw_posterior(posterior, chains, rng), rng)


@jit
def _run(
    model: Model,
    starts: Array,
    thin: int,
    parameters: Array,
    states: Array,
    rng: Generator,
) -> None:
    for chain in range(len(starts)):
        state = row(starts, chain)
        chain_parameters, chain_states = parameters[chain], states[chain]
        for draw in range(parameters.shape[1]):
            for _ in range(thin):
                latest = draw_parameters(model, state, rng)
                state = draw_state(model, latest, rng, 1.0)
            put(chain_parameters, draw, latest)
            put(chain_states, draw, state)


def run_chains(
    model: Model, starts: Array, draws: int, rng: Generator, thin: int = 1
) -> tuple[Array, Array]:
    """Run a chain from each row of `starts`, keeping iterations thin, 2·thin, …, draws·thin.

    Returns the parameters and the states, each indexed (chain, draw, component).
    """
    if thin < 1:
        raise ValueError(f"thin must be at least 1, not {thin}")
    parameters, states = np.empty((2, len(starts), draws, 3))
    _run(model, np.array(starts, dtype=float, order="C"), thin, parameters, states, rng)
    return parameters, states
