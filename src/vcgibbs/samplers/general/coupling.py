"""One iteration of a batch of pairs, in lockstep. Each chain keeps its own law.

Variances are coupled as in the one-way engine. Given them, a run of moves is one step of a normal
autoregression, and is coupled as a whole: the partner's noise is shifted so as to meet, as often
as can be, and is otherwise mirrored along that shift (Bou-Rabee, Eberle and Zimmer 2020).

The linear algebra is done for all the `lanes` at once. Random draws, and the choices that rest on
them, are made lane by lane.
"""

import math
from typing import NamedTuple

from numpy.random import Generator

from vcgibbs.compiled import formula
from vcgibbs.model.data import Array
from vcgibbs.model.prior import VarianceLaw
from vcgibbs.samplers.general.lanes import LANES, in_lanes
from vcgibbs.samplers.general.matrices import MoveCoupling
from vcgibbs.samplers.general.moves import (
    Scratch,
    add_row,
    dot,
    draw_noise,
    factorise,
    find_shift,
    move,
    turn_back,
)
from vcgibbs.samplers.general.program import Program, Variances
from vcgibbs.samplers.general.schedule import AUXILIARY, MOVES, SCALE, Instruction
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
    sides: Array  # how many each lane is running: none, two or four
    failed: Array  # by side: can it no longer meet its partner in this iteration?
    shared: Array  # by draw: the noise, as it was drawn
    noise: Array  # by draw: the same, as one side takes it
    shift: Array  # by draw: what the partner must add to it in order to meet
    depth: Array  # that of the UniformPoint at the shared noise
    sums: Array  # indexed (side, 2, lane): results of the linear algebra
    chosen: Array  # by side: what was chosen in each lane, for the linear algebra to go on with


@formula
def agree(states: Array, side: int, lane: int, first: int, stop: int) -> bool:
    """Have a side and its partner the same components first:stop?"""
    while first < stop and states[side, first, lane] == states[side + 1, first, lane]:
        first += 1
    return first == stop


@formula
def _scale_law(variances: Variances, v: int, batch: Batch, side: int, lane: int) -> VarianceLaw:
    squares, products = batch.sums[side, 0, lane], batch.sums[side, 1, lane]
    variance, within = batch.states[side, v, lane], batch.states[side, variances.within, lane]
    return given_regression(prior_of(variances, v), squares, products, variance, within)


@formula
def _scale(
    variances: Variances, instruction: Instruction, batch: Batch, sides: int, rng: Generator
) -> None:
    v, reach = instruction.variance, REACH if instruction.meets else 0.0
    states, sums, chosen = in_lanes(batch.states), in_lanes(batch.sums), in_lanes(batch.chosen)
    for side in range(sides):
        sums[side, 0], sums[side, 1] = regression_sums(variances, v, states[side])
        chosen[side] = states[side, v]  # for the lanes that are idle
    for lane in range(LANES):
        if batch.sides[lane] == 0:
            continue
        point = UniformPoint(rng.standard_normal(), rng.standard_exponential())  # twins share it
        for side in range(0, batch.sides[lane], 2):
            law = _scale_law(variances, v, batch, side, lane)
            other = _scale_law(variances, v, batch, side + 1, lane)
            draws = couple_scale(law, other, reach, point, rng)
            batch.chosen[side, lane], batch.chosen[side + 1, lane] = draws
    for side in range(sides):
        rescale(variances, v, chosen[side], states[side])
    if instruction.needs_equal_effects:
        first, stop = int(variances.own[v].first_effect), int(variances.own[v].stop_effect)
        for lane in range(LANES):
            for side in range(0, batch.sides[lane], 2):
                if not agree(batch.states, side, lane, first, stop):
                    batch.failed[side, lane] = True


@formula
def _variance(
    variances: Variances, instruction: Instruction, batch: Batch, sides: int, rng: Generator
) -> None:
    """All the sides share the auxiliary variate, and twins share the pair's point."""
    v, reach = instruction.variance, REACH if instruction.meets else 0.0
    states, prior, count = batch.states, prior_of(variances, v), variances.own[v].deviations
    for side in range(sides):
        in_lanes(batch.sums)[side, 0] = sum_of_squares(variances, v, in_lanes(states)[side])
    gamma, point = math.nan, UniformPoint(math.nan, math.nan)
    for lane in range(LANES):
        for side in range(0, batch.sides[lane], 2):
            law = given_squares(prior, count, batch.sums[side, 0, lane])
            other = given_squares(prior, count, batch.sums[side + 1, 0, lane])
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
def _mirror(coupling: MoveCoupling, first: int, stop: int, batch: Batch) -> None:
    """Turn the chain's noise into its twin's."""
    for row in range(coupling.mirror_edges[first], coupling.mirror_edges[stop]):
        along = dot(coupling.mirrors, row, in_lanes(batch.shared))
        add_row(coupling.mirrors, row, -2.0 * along, in_lanes(batch.noise))


@formula
def _shift_or_reflect(low: int, high: int, batch: Batch, side: int) -> None:
    """Turn a side's noise into its partner's: add the shift, or else reflect it along the shift."""
    noise, shift = in_lanes(batch.noise), in_lanes(batch.shift)
    squares = along = 0.0
    for j in range(low, high):
        squares += shift[j] * shift[j]
        along += shift[j] * noise[j]
    in_lanes(batch.sums)[side, 0], in_lanes(batch.sums)[side, 1] = squares, along
    for lane in range(LANES):
        own_squares, own_along = batch.sums[side, 0, lane], batch.sums[side, 1, lane]
        if not own_squares < LOCATIONS_REACH**2:
            batch.chosen[side, lane], batch.failed[side, lane] = 0.0, True
        elif batch.depth[lane] >= own_along + own_squares / 2:  # the point is under both densities
            batch.chosen[side, lane] = 1.0
        else:
            batch.chosen[side, lane], batch.failed[side, lane] = -2 * own_along / own_squares, True
    amount = in_lanes(batch.chosen)[side]
    for j in range(low, high):
        noise[j] += amount * shift[j]


@formula
def _same_variances(reads: Array, states: Array, side: int, other: int, lane: int) -> bool:
    same = True
    for v in range(len(reads)):
        if reads[v] and states[side, v, lane] != states[other, v, lane]:
            same = False
    return same


@formula
def _can_keep_factors(reads: Array, batch: Batch, side: int) -> bool:
    """Has this side, in every lane that runs it, the variances of the side before?"""
    for lane in range(LANES):
        runs = side < batch.sides[lane]
        if runs and not _same_variances(reads, batch.states, side - 1, side, lane):
            return False
    return True


@formula
def _moves(
    program: Program, position: int, batch: Batch, sides: int, scratch: Scratch, rng: Generator
) -> None:
    moves, schedule = program.moves, program.schedule
    instruction, reads = schedule.instructions[position], schedule.reads[position]
    first, stop = instruction.first_move, instruction.stop_move
    low, high = moves.edges[first], moves.edges[stop]
    for lane in range(LANES):
        if batch.sides[lane] > 0:
            draw_noise(program.noise, low, high, batch.shared[:, lane], rng)
            if instruction.meets:
                batch.depth[lane] = rng.standard_exponential()

    states, noise, gap = in_lanes(batch.states), in_lanes(batch.noise), scratch.spare
    for side in range(sides):
        if side == CHAIN or not _can_keep_factors(reads, batch, side):
            factorise(moves, first, stop, states[side], scratch)
        if side in (CHAIN, TWIN):
            for j in range(low, high):
                noise[j] = in_lanes(batch.shared)[j]
            if side == TWIN:
                _mirror(program.coupling, first, stop, batch)
            if instruction.meets:
                for j in range(len(gap)):
                    gap[j] = states[side + 1, j] - states[side, j]
                shift = in_lanes(batch.shift)
                find_shift(moves, program.coupling, first, stop, gap, shift, scratch)
        elif instruction.meets:
            _shift_or_reflect(low, high, batch, side - 1)
        move(moves, first, stop, states[side], noise, scratch)


@formula
def _settle(program: Program, position: int, batch: Batch) -> None:
    """Where a run of moves has done its part in meeting, take away the gap that rounding left."""
    states, reads, settled = (
        batch.states,
        program.schedule.reads[position],
        program.schedule.settled,
    )
    for lane in range(LANES):
        for side in range(0, batch.sides[lane], 2):
            if not _same_variances(reads, states, side, side + 1, lane):
                batch.failed[side, lane] = True
            if batch.failed[side, lane]:
                continue
            for j in range(len(settled)):
                if settled[j] == position:
                    states[side + 1, j, lane] = states[side, j, lane]


@formula
def iterate(program: Program, batch: Batch, sides: int, scratch: Scratch, rng: Generator) -> None:
    """`sides` is the most that any lane is running. The scratch is in lanes too."""
    for lane in range(LANES):
        for side in range(sides):
            batch.failed[side, lane] = False
    instructions = program.schedule.instructions
    for position in range(len(instructions)):
        instruction = instructions[position]
        if instruction.action == MOVES:
            _moves(program, position, batch, sides, scratch, rng)
            if instruction.meets:
                _settle(program, position, batch)
        elif instruction.action == SCALE:
            _scale(program.variances, instruction, batch, sides, rng)
        else:
            _variance(program.variances, instruction, batch, sides, rng)
    for side in range(sides):
        turn_back(program.remainders, in_lanes(batch.states)[side], scratch.spare)
