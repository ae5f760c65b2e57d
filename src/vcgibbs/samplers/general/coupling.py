"""One iteration of a batch of pairs, in lockstep. Each chain keeps its own law.

Variances are coupled as in the one-way engine. Given them, a run of moves is one step of a normal
autoregression, and is coupled as a whole: the partner's noise is shifted so as to meet, as often
as can be, and is otherwise mirrored along that shift (Bou-Rabee, Eberle and Zimmer 2020).

The linear algebra is done for all the `lanes` at once. Random draws, and the choices that rest on
them, are made lane by lane.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from vcgibbs.model.data import Array
from vcgibbs.model.prior import VarianceLaw
from vcgibbs.samplers.general.compact import formula
from vcgibbs.samplers.general.covariances import couple_covariance, draw_gammas, find_scale
from vcgibbs.samplers.general.lanes import LANES, Number, in_lanes
from vcgibbs.samplers.general.matrices import MoveCoupling
from vcgibbs.samplers.general.moves import (
    Scratch,
    add_row,
    dot,
    draw_noise,
    factorise,
    find_shift,
    move,
)
from vcgibbs.samplers.general.program import Covariances, Program, Variances
from vcgibbs.samplers.general.schedule import AUXILIARY, Instruction, Schedule
from vcgibbs.samplers.general.sums import prior_of, regression_sums, rescale, sum_of_squares
from vcgibbs.samplers.interface import CHAIN, TWIN
from vcgibbs.samplers.variances.coupling import (
    REACH,
    UniformPoint,
    couple_inverse_gamma,
    couple_scale,
    couple_tapered,
)
from vcgibbs.samplers.variances.laws import (
    given_auxiliary,
    given_regression,
    given_squares,
    is_inverse_gamma,
)

# Standard deviations. From farther apart a pair shares its noise, as mirroring would gain nothing.
LOCATIONS_REACH = 1e6


class Batch(NamedTuple):
    """The pairs in hand. Every array's last axis is the lanes.

    A pair's *sides* are the chain and its partner, and perhaps their twins. Below, `side` is CHAIN
    or TWIN unless it runs over them all, and its partner is `side + 1`.
    """

    states: Array  # indexed (side, component, lane)
    running: Array  # how many sides each lane runs: none, two or four
    failed: Array  # by side: can it no longer meet its partner in this iteration?
    shared: Array  # by draw: the noise, as it was drawn
    noise: Array  # by draw: the same, as one side takes it
    shift: Array  # by draw: what the partner must add to it in order to meet
    depth: Array  # that of the UniformPoint at the shared noise
    # The rest pass numbers between the linear algebra and the work in each lane.
    squares: Array  # by side: a sum of squares
    products: Array  # by side: a sum of products
    drawn: Array  # by side: the variance that a `scale` step drew
    multiple: Array  # by side: how much of the shift its partner adds to the noise
    variance_gap: Array  # by side: from its partner
    gammas: Array  # by column: the variates of a covariance's auxiliary variables
    roots: Array  # by side: the Cholesky factor of its inverse Wishart scale


@formula
def agree(states: Array, side: int, lane: int, first: int, stop: int) -> bool:
    """Have a side and its partner the same components first:stop?"""
    while first < stop and states[side, first, lane] == states[side + 1, first, lane]:
        first += 1
    return first == stop


@formula
def _scale_law(variances: Variances, v: int, batch: Batch, side: int, lane: int) -> VarianceLaw:
    squares, products = batch.squares[side, lane], batch.products[side, lane]
    variance, within = batch.states[side, v, lane], batch.states[side, variances.within, lane]
    return given_regression(prior_of(variances, v), squares, products, variance, within)


@formula
def couple_scales(
    variances: Variances, instruction: Instruction, batch: Batch, sides: int, rng: Generator
) -> None:
    """A `scale` step. Here and below, `sides` is the most that any lane is running."""
    v, reach = instruction.variance, REACH if instruction.meets else 0.0
    states, drawn = in_lanes(batch.states), in_lanes(batch.drawn)
    squares, products = in_lanes(batch.squares), in_lanes(batch.products)
    for side in range(sides):
        squares[side], products[side] = regression_sums(variances, v, states[side])
        drawn[side] = states[side, v]  # for the lanes that are idle
    for lane in range(LANES):
        if batch.running[lane] == 0:
            continue
        point = UniformPoint(rng.standard_normal(), rng.standard_exponential())  # twins share it
        for side in range(0, batch.running[lane], 2):
            law = _scale_law(variances, v, batch, side, lane)
            other = _scale_law(variances, v, batch, side + 1, lane)
            draws = couple_scale(law, other, reach, point, rng)
            batch.drawn[side, lane], batch.drawn[side + 1, lane] = draws
    for side in range(sides):
        rescale(variances, v, drawn[side], states[side])
    if instruction.needs_equal_effects:
        first, stop = variances.own[v].first_effect, variances.own[v].stop_effect
        for lane in range(LANES):
            for side in range(0, batch.running[lane], 2):
                if not agree(batch.states, side, lane, first, stop):
                    batch.failed[side, lane] = True


@formula
def couple_variances(
    variances: Variances, instruction: Instruction, batch: Batch, sides: int, rng: Generator
) -> None:
    """All the sides share the auxiliary variate, and twins share the pair's point."""
    v, reach = instruction.variance, REACH if instruction.meets else 0.0
    states, prior, count = batch.states, prior_of(variances, v), variances.own[v].deviations
    for side in range(sides):
        in_lanes(batch.squares)[side] = sum_of_squares(variances, v, in_lanes(states)[side])
    gamma, point = math.nan, UniformPoint(math.nan, math.nan)
    for lane in range(LANES):
        for side in range(0, batch.running[lane], 2):
            law = given_squares(prior, count, batch.squares[side, lane])
            other = given_squares(prior, count, batch.squares[side + 1, lane])
            if instruction.action == AUXILIARY:
                if side == CHAIN:
                    gamma = rng.standard_gamma(prior.power)
                law = given_auxiliary(law, states[side, v, lane], gamma)
                other = given_auxiliary(other, states[side + 1, v, lane], gamma)
            if side == CHAIN:
                point = UniformPoint(rng.standard_gamma(law.shape), rng.standard_exponential())
            if is_inverse_gamma(law):
                draws = couple_inverse_gamma(law.shape, law.scale, other.scale, reach, point)
            else:
                draws = couple_tapered(law, other, reach, point, rng)
            states[side, v, lane], states[side + 1, v, lane] = draws


@formula
def couple_covariances(
    covariances: Covariances, instruction: Instruction, batch: Batch, sides: int, rng: Generator
) -> None:
    """All the sides share the auxiliary variates."""
    f, reach = instruction.variance, REACH if instruction.meets else 0.0
    for lane in range(LANES):
        if batch.running[lane] > 0:
            draw_gammas(covariances, f, batch.gammas[:, lane], rng)
    states, roots = in_lanes(batch.states), in_lanes(batch.roots)
    for side in range(sides):
        find_scale(covariances, f, states[side], in_lanes(batch.gammas), roots[side])
    for lane in range(LANES):
        if batch.running[lane] > 0:
            own, own_roots = batch.states[:, :, lane], batch.roots[:, :, :, lane]
            couple_covariance(covariances, f, reach, own, own_roots, batch.running[lane], rng)


@formula
def _take_noise(
    coupling: MoveCoupling, first: int, stop: int, low: int, high: int, batch: Batch, side: int
) -> None:
    """The chain takes the shared noise of the moves first:stop as it is, and its twin mirrored."""
    shared, noise = in_lanes(batch.shared), in_lanes(batch.noise)
    for j in range(low, high):
        noise[j] = shared[j]
    if side == TWIN:
        for row in range(coupling.mirror_edges[first], coupling.mirror_edges[stop]):
            add_row(coupling.mirrors, row, -2.0 * dot(coupling.mirrors, row, shared), noise)


@formula
def _shift_or_reflect(low: int, high: int, batch: Batch, side: int) -> None:
    """Turn a side's noise into its partner's: add the shift, or else reflect it along the shift."""
    noise, shift = in_lanes(batch.noise), in_lanes(batch.shift)
    squares = along = 0.0
    for j in range(low, high):
        squares += shift[j] * shift[j]
        along += shift[j] * noise[j]
    in_lanes(batch.squares)[side], in_lanes(batch.products)[side] = squares, along
    for lane in range(LANES):
        own_squares, own_along = batch.squares[side, lane], batch.products[side, lane]
        if not own_squares < LOCATIONS_REACH**2:
            batch.multiple[side, lane], batch.failed[side, lane] = 0.0, True
        elif batch.depth[lane] >= own_along + own_squares / 2:  # the point is under both densities
            batch.multiple[side, lane] = 1.0
        else:
            batch.multiple[side, lane], batch.failed[side, lane] = (
                -2 * own_along / own_squares,
                True,
            )
    multiple = in_lanes(batch.multiple)[side]
    for j in range(low, high):
        noise[j] += multiple * shift[j]


@formula
def _variance_gap(reads: Array, one: Array, other: Array) -> Number:
    """It is 0 in the lanes where two sides agree on the variances that are read."""
    gap = 0.0
    for v in range(len(reads)):
        if reads[v]:
            gap += abs(one[v] - other[v])
    return gap


@formula
def couple_moves(
    program: Program, position: int, batch: Batch, sides: int, scratch: Scratch, rng: Generator
) -> None:
    """The run of moves at this position in the schedule."""
    moves, coupling, schedule = program.moves, program.coupling, program.schedule
    instruction, reads = schedule.instructions[position], schedule.reads[position]
    first, stop = instruction.first_move, instruction.stop_move
    low, high = moves.edges[first], moves.edges[stop]
    for lane in range(LANES):
        if batch.running[lane] > 0:
            draw_noise(program.noise, low, high, batch.shared[:, lane], rng)
            if instruction.meets:
                batch.depth[lane] = rng.standard_exponential()

    states, noise, shift = in_lanes(batch.states), in_lanes(batch.noise), in_lanes(batch.shift)
    gap = scratch.spare
    for side in range(sides):
        # L is kept from the side before if that has the same variances in every lane.
        if side == CHAIN or np.max(_variance_gap(reads, states[side - 1], states[side])) > 0:
            factorise(moves, first, stop, states[side], scratch)
        if side in (CHAIN, TWIN):
            _take_noise(coupling, first, stop, low, high, batch, side)
            if instruction.meets:
                for j in range(len(gap)):
                    gap[j] = states[side + 1, j] - states[side, j]
                find_shift(moves, coupling, first, stop, gap, shift, scratch)
        elif instruction.meets:
            _shift_or_reflect(low, high, batch, side - 1)
        move(moves, first, stop, states[side], noise, scratch)


@formula
def settle(schedule: Schedule, position: int, batch: Batch, sides: int) -> None:
    """Where a run of moves has done its part in meeting, take away the gap that rounding left."""
    states, reads = in_lanes(batch.states), schedule.reads[position]
    for side in range(0, sides, 2):
        in_lanes(batch.variance_gap)[side] = _variance_gap(reads, states[side], states[side + 1])
        for lane in range(LANES):
            if batch.variance_gap[side, lane] != 0:  # the shift was worked out for other variances
                batch.failed[side, lane] = True
            if side >= batch.running[lane] or batch.failed[side, lane]:
                continue
            for j in range(len(schedule.settled)):
                if schedule.settled[j] == position:
                    batch.states[side + 1, j, lane] = batch.states[side, j, lane]
