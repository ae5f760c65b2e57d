"""Run pairs until they meet. Each lane takes the next pair as soon as its own is done."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from vcgibbs.model.data import Array
from vcgibbs.samplers.general.compact import formula, jit
from vcgibbs.samplers.general.coupling import (
    Batch,
    agree,
    couple_covariances,
    couple_moves,
    couple_scales,
    couple_variances,
    settle,
)
from vcgibbs.samplers.general.lanes import LANES, in_lanes, lane_zeros
from vcgibbs.samplers.general.moves import Scratch, scratch_for, turn_back
from vcgibbs.samplers.general.program import Program
from vcgibbs.samplers.general.schedule import COVARIANCE, MOVES, SCALE
from vcgibbs.samplers.interface import CHAIN, PARTNER, TWIN, TWIN_PARTNER

IDLE = -1  # in place of a pair's position


@formula
def _has_met(batch: Batch, side: int, lane: int) -> bool:
    return agree(batch.states, side, lane, 0, batch.states.shape[1])


@formula
def _swap_partners(batch: Batch, slow: Array) -> None:
    """Put the chain and its partner on the same side of their twins, in the slow directions."""
    states, agreement = in_lanes(batch.states), 0.0
    for row in range(len(slow)):
        own = partners = 0.0
        for j in range(slow.shape[1]):
            own += slow[row, j] * (states[CHAIN, j] - states[TWIN, j])
            partners += slow[row, j] * (states[PARTNER, j] - states[TWIN_PARTNER, j])
        agreement += own * partners
    in_lanes(batch.products)[CHAIN] = agreement
    for lane in range(LANES):
        if batch.running[lane] > TWIN and batch.products[CHAIN, lane] < 0:
            one, other = batch.states[PARTNER, :, lane], batch.states[TWIN_PARTNER, :, lane]
            for j in range(len(one)):
                one[j], other[j] = other[j], one[j]


@formula
def _count_sides(batch: Batch, in_hand: Array) -> int:
    """Begin an iteration: set how many sides each lane is to run, and return the most."""
    most = 0
    for lane in range(LANES):
        if in_hand[lane] == IDLE:
            batch.running[lane] = 0
        elif len(batch.states) == 2 or _has_met(batch, CHAIN, lane) or _has_met(batch, TWIN, lane):
            batch.running[lane] = 2  # once either pair has met there are no more swaps
        else:
            batch.running[lane] = 4
        for side in range(batch.running[lane]):
            batch.failed[side, lane] = False
        if batch.running[lane] > most:
            most = batch.running[lane]
    return most


@formula
def _take_up(pairs: Array, begun: int, in_hand: Array, batch: Batch) -> int:
    """Give each idle lane one of the pairs that are waiting. Returns how many have then begun."""
    for lane in range(LANES):
        if in_hand[lane] == IDLE and begun < len(pairs):
            for side in range(pairs.shape[1]):
                for j in range(pairs.shape[2]):
                    batch.states[side, j, lane] = pairs[begun, side, j]
            in_hand[lane] = begun
            begun += 1
    return begun


@formula
def _put_down(pairs: Array, iterations: int, times: Array, in_hand: Array, batch: Batch) -> None:
    """Count an iteration, and free the lanes whose pairs have met or are out of time."""
    for lane in range(LANES):
        pair = in_hand[lane]
        if pair == IDLE:
            continue
        met = _has_met(batch, CHAIN, lane)
        if not met:
            times[pair] += 1
        if met or times[pair] > iterations:
            for side in range(pairs.shape[1]):
                for j in range(pairs.shape[2]):
                    pairs[pair, side, j] = batch.states[side, j, lane]
            in_hand[lane] = IDLE


@jit
def _run(
    program: Program,
    slow: Array,
    pairs: Array,
    iterations: int,
    times: Array,
    in_hand: Array,
    batch: Batch,
    room: Scratch,
    rng: Generator,
) -> None:
    """`in_hand` has the position of each lane's pair, and `times` the iteration that each is in."""
    schedule, variances, remainders = program.schedule, program.variances, program.remainders
    instructions, states = schedule.instructions, in_lanes(batch.states)
    scratch = Scratch(
        in_lanes(room.precisions), in_lanes(room.factor), in_lanes(room.draws), in_lanes(room.spare)
    )
    begun = 0
    while True:
        begun = _take_up(pairs, begun, in_hand, batch)
        sides = _count_sides(batch, in_hand)
        if sides == 0:
            return
        if sides > TWIN:
            _swap_partners(batch, slow)
        for position in range(len(instructions)):
            instruction = instructions[position]
            if instruction.action == MOVES:
                couple_moves(program, position, batch, sides, scratch, rng)
                if instruction.meets:
                    settle(schedule, position, batch, sides)
            elif instruction.action == SCALE:
                couple_scales(variances, instruction, batch, sides, rng)
            elif instruction.action == COVARIANCE:
                couple_covariances(program.covariances, instruction, batch, sides, rng)
            else:
                couple_variances(variances, instruction, batch, sides, rng)
        for side in range(sides):
            turn_back(remainders, states[side], scratch.spare)
        _put_down(pairs, iterations, times, in_hand, batch)


def _empty_batch(program: Program, pair: Array) -> Batch:
    """Idle lanes go through the arithmetic too, so each is given a state that is fit for it."""
    sides, draws, width = len(pair), len(program.noise), program.covariances.scales.shape[1]
    states = lane_zeros(*pair.shape)
    states[:] = pair[..., None]
    return Batch(
        states=states,
        running=np.zeros(LANES, np.int64),
        failed=np.zeros((sides, LANES), bool),
        shared=lane_zeros(draws),
        noise=lane_zeros(draws),
        shift=lane_zeros(draws),
        depth=lane_zeros(),
        squares=lane_zeros(sides),
        products=lane_zeros(sides),
        drawn=lane_zeros(sides),
        multiple=lane_zeros(sides),
        variance_gap=lane_zeros(sides),
        gammas=lane_zeros(width),
        roots=lane_zeros(sides, width, width),
    )


def advance_pairs(
    program: Program, pairs: Array, iterations: int, rng: Generator, slow: Array | None = None
) -> tuple[NDArray[np.int64], Array]:
    """When each pair met (`iterations` + 1 if it did not), and the pairs then.

    Args:
        pairs: Indexed (pair, side, component). There are two sides, or four with twins.
        slow: The coordinates by which twins swap partners.
    """
    pairs, times = np.array(pairs, dtype=float, order="C"), np.ones(len(pairs), np.int64)
    if len(pairs) > 0 and iterations > 0:
        slow = np.empty((0, 0)) if slow is None else np.ascontiguousarray(slow)
        batch, in_hand = _empty_batch(program, pairs[0]), np.full(LANES, IDLE)
        scratch = scratch_for(program, pairs.shape[2], lane_zeros)
        _run(program, slow, pairs, int(iterations), times, in_hand, batch, scratch, rng)
    return times, pairs
