"""Run a program on single chains, one after another; or on the noise-free path."""

import math

import numpy as np
from numpy.random import Generator

from vcgibbs.compiled import routine
from vcgibbs.model.data import Array
from vcgibbs.model.prior import VarianceLaw
from vcgibbs.samplers.general.compact import formula, jit
from vcgibbs.samplers.general.covariances import draw_covariance
from vcgibbs.samplers.general.matrices import Moves
from vcgibbs.samplers.general.moves import (
    Scratch,
    draw_noise,
    factorise,
    move,
    scratch_for,
    turn_back,
)
from vcgibbs.samplers.general.program import Covariances, Program, Remainders, Variances
from vcgibbs.samplers.general.schedule import AUXILIARY, COVARIANCE, MOVES, SCALE, Instruction
from vcgibbs.samplers.general.sums import prior_of, regression_sums, rescale, sum_of_squares
from vcgibbs.samplers.variances.laws import (
    given_auxiliary,
    given_regression,
    given_squares,
    is_inverse_gamma,
)
from vcgibbs.samplers.variances.proposals import draw_scale, draw_tapered
from vcgibbs.samplers.variances.staircase import find_peak

PRECISELY = 1e-9  # standard deviations from a mode


@routine
def _mode(law: VarianceLaw) -> float:
    """That of the variance's logarithm."""
    return find_peak(law, PRECISELY).variance


@formula
def _scale(variances: Variances, v: int, state: Array, noise_free: bool, rng: Generator) -> None:
    squares, products = regression_sums(variances, v, state)
    within = state[variances.within]
    law = given_regression(prior_of(variances, v), squares, products, state[v], within)
    drawn = _mode(law) if noise_free else draw_scale(law, rng)
    rescale(variances, v, drawn, state)


@formula
def _variance(
    variances: Variances, instruction: Instruction, state: Array, noise_free: bool, rng: Generator
) -> None:
    v = instruction.variance
    squares = sum_of_squares(variances, v, state)
    law = given_squares(prior_of(variances, v), variances.own[v].deviations, squares)
    if instruction.action == AUXILIARY:
        gamma = law.power if noise_free else rng.standard_gamma(law.power)
        law = given_auxiliary(law, state[v], gamma)
    if is_inverse_gamma(law):
        gamma = law.shape if noise_free else rng.standard_gamma(law.shape)
        state[v] = law.scale / gamma
    elif noise_free:
        state[v] = _mode(law)
    else:
        state[v] = draw_tapered(law, rng)


@formula
def _noise(
    moves: Moves, first: int, stop: int, laws: Array, noise_free: bool, noise: Array, rng: Generator
) -> None:
    """On the noise-free path each variate has its usual size, and only its sign is random."""
    low, high = moves.edges[first], moves.edges[stop]
    if not noise_free:
        draw_noise(laws, low, high, noise, rng)
        return
    for j in range(low, high):
        if laws[j].is_normal:
            noise[j] = math.copysign(1.0, rng.standard_normal())
        else:
            noise[j] = math.sqrt(laws[j].freedom)


@jit
def _run(
    instructions: Array,
    variances: Variances,
    covariances: Covariances,
    moves: Moves,
    laws: Array,
    remainders: Remainders,
    states: Array,
    thin: int,
    kept: Array,
    noise_free: bool,
    noise: Array,
    scratch: Scratch,
    rng: Generator,
) -> None:
    spare = scratch.spare
    chains, draws, width = kept.shape
    for chain in range(chains):
        state = states[chain]
        for draw in range(draws):
            for _ in range(thin):
                for position in range(len(instructions)):
                    instruction = instructions[position]
                    if instruction.action == MOVES:
                        first, stop = instruction.first_move, instruction.stop_move
                        _noise(moves, first, stop, laws, noise_free, noise, rng)
                        factorise(moves, first, stop, state, scratch)
                        move(moves, first, stop, state, noise, scratch)
                    elif instruction.action == SCALE:
                        _scale(variances, instruction.variance, state, noise_free, rng)
                    elif instruction.action == COVARIANCE:
                        draw_covariance(covariances, instruction.variance, state, noise_free, rng)
                    else:
                        _variance(variances, instruction, state, noise_free, rng)
                turn_back(remainders, state, spare)
            for j in range(width):
                kept[chain, draw, j] = state[j]


def run_chains(
    program: Program,
    starts: Array,
    draws: int,
    thin: int,
    width: int,
    rng: Generator,
    noise_free: bool = False,
) -> Array:
    """The first `width` components at iterations thin, 2·thin, …, indexed (chain, draw, component).

    If `noise_free`, each variance takes its mode, and the moves take their `path_noise`.
    """
    states, kept = np.array(starts, dtype=float, order="C"), np.empty((len(starts), draws, width))
    noise, scratch = np.zeros(len(program.noise)), scratch_for(program, states.shape[1], np.zeros)
    laws = program.path_noise if noise_free else program.noise
    parts = program.variances, program.covariances, program.moves, laws, program.remainders
    _run(
        program.schedule.instructions,
        *parts,
        states,
        int(thin),
        kept,
        noise_free,
        noise,
        scratch,
        rng,
    )
    return kept


def advance(
    program: Program, states: Array, iterations: int, rng: Generator, noise_free: bool = False
) -> Array:
    """Each state after this many more iterations."""
    return run_chains(program, states, 1, iterations, states.shape[1], rng, noise_free)[:, 0]
