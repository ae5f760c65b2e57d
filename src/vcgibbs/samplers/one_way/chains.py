"""Run any list of steps, at a cost that does not depend on K."""

import math

import numpy as np
from numpy.random import Generator

from vcgibbs.compiled import formula, jit
from vcgibbs.model.data import Array
from vcgibbs.model.one_way.rejection import Posterior, draw_posterior
from vcgibbs.model.one_way.scaled import Model
from vcgibbs.samplers.one_way.effects import (
    OneSize,
    add_stratum,
    draw_noise,
    load_stratum,
    stratum_sums,
)
from vcgibbs.samplers.one_way.state import WIDTH, State, load, store, store_parameters
from vcgibbs.samplers.one_way.sweep import (
    AUXILIARY,
    BETWEEN,
    KINDS,
    LOCATION,
    SCALE,
    WITHIN,
    Sweep,
    after_step,
    current_variance,
    make_sweep,
    mu_law,
    plain_step,
    variance_law,
)
from vcgibbs.samplers.variances.laws import given_auxiliary, is_inverse_gamma
from vcgibbs.samplers.variances.proposals import draw_scale, draw_tapered


@formula
def _effects(sweep: Sweep, first: OneSize, state: State, rng: Generator) -> State:
    parameters = state.parameters
    sums = stratum_sums(first, parameters, draw_noise(first, rng))
    for i in range(1, len(sweep.strata)):
        stratum = load_stratum(sweep.strata, i)
        sums = add_stratum(stratum, parameters, draw_noise(stratum, rng), sums)
    return State(parameters, sums)


@formula
def _mu(sweep: Sweep, step: int, state: State, rng: Generator) -> State:
    z = rng.standard_normal()
    mean, variance = mu_law(sweep, step, state)
    return after_step(step, state, mean + math.sqrt(variance) * z)


@formula
def _variance(sweep: Sweep, step: int, state: State, rng: Generator) -> State:
    law = variance_law(sweep, step, state)
    if is_inverse_gamma(law):
        return after_step(step, state, law.scale * (1 / rng.standard_gamma(law.shape)))
    return after_step(step, state, draw_tapered(law, rng))


@formula
def _through_auxiliary(sweep: Sweep, step: int, state: State, rng: Generator) -> State:
    law = variance_law(sweep, step, state)
    law = given_auxiliary(law, current_variance(step, state), rng.standard_gamma(law.power))
    return after_step(step, state, law.scale / rng.standard_gamma(law.shape))


@formula
def _step(sweep: Sweep, step: int, state: State, rng: Generator) -> State:
    """Each branch names its step, so that the compiler can lift its constants out of the loop."""
    if step == BETWEEN:
        return _variance(sweep, BETWEEN, state, rng)
    if step == WITHIN:
        return _variance(sweep, WITHIN, state, rng)
    if step == SCALE:
        return after_step(SCALE, state, draw_scale(variance_law(sweep, SCALE, state), rng))
    if KINDS[step] == AUXILIARY:
        return _through_auxiliary(sweep, plain_step(step), state, rng)
    return _mu(sweep, step, state, rng)


@formula
def _run_one(sweep: Sweep, state: State, thin: int, kept: Array, rng: Generator) -> State:
    first = load_stratum(sweep.strata, 0)  # once, so that its constants leave the loop
    # Most samplers open with both variances and μ, which are quicker taken without a test.
    third = sweep.steps[2] if len(sweep.steps) > 2 else BETWEEN
    usual = KINDS[third] == LOCATION and sweep.steps[0] == BETWEEN and sweep.steps[1] == WITHIN
    for draw in range(len(kept)):
        for _ in range(thin):
            taken = 0
            if usual:
                state = _variance(sweep, BETWEEN, state, rng)
                state = _variance(sweep, WITHIN, state, rng)
                state = _mu(sweep, third, state, rng)
                taken = 3
            for i in range(taken, len(sweep.steps)):
                state = _step(sweep, sweep.steps[i], state, rng)
            if sweep.effects:
                state = _effects(sweep, first, state, rng)
        if kept.shape[1] == WIDTH:
            store(kept, draw, state)
        else:
            store_parameters(kept, draw, state.parameters)
    return state


@jit
def _run(sweep: Sweep, states: Array, thin: int, kept: Array, rng: Generator) -> None:
    for chain in range(len(states)):
        store(states, chain, _run_one(sweep, load(states, chain), thin, kept[chain], rng))


def _chains(
    sweep: Sweep, starts: Array, draws: int, thin: int, width: int, rng: Generator
) -> tuple[Array, Array]:
    if thin < 1:
        raise ValueError(f"thin must be at least 1, not {thin}")
    states, kept = np.array(starts, dtype=float, order="C"), np.empty((len(starts), draws, width))
    _run(sweep, states, int(thin), kept, rng)
    return kept, states


def advance(sweep: Sweep, states: Array, iterations: int, rng: Generator) -> Array:
    """Each state after this many more iterations."""
    return _chains(sweep, states, 1, iterations, 3, rng)[1]


def run_parameters(sweep: Sweep, starts: Array, draws: int, rng: Generator, thin: int = 1) -> Array:
    """(σθ², σe², μ) at iterations thin, 2·thin, …, indexed (chain, draw, parameter)."""
    return _chains(sweep, starts, draws, thin, 3, rng)[0]


def run_states(sweep: Sweep, starts: Array, draws: int, rng: Generator, thin: int = 1) -> Array:
    """The same, with the whole state."""
    return _chains(sweep, starts, draws, thin, WIDTH, rng)[0]


def without_effects(parameters: Array) -> Array:
    """States whose sums are yet to be drawn."""
    return np.concatenate([parameters, np.zeros((*parameters.shape[:-1], WIDTH - 3))], axis=-1)


def draw_states(model: Model, parameters: Array, rng: Generator) -> Array:
    """A state for each row of parameters, with θ from its conditional law."""
    return advance(make_sweep(model, ()), without_effects(parameters), 1, rng)


def stationary_states(posterior: Posterior, chains: int, rng: Generator) -> Array:
    """States drawn from the exact posterior."""
    return draw_states(posterior.model, draw_posterior(posterior, chains, rng), rng)
