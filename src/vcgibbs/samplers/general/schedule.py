"""The order of work in one iteration, and the points in it at which a pair tries to meet.

Consecutive moves are taken together, as one *run*. A pair tries to meet only where it must, and
elsewhere shares its noise, which is cheaper and brings it closer.
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vcgibbs.compiled import records
from vcgibbs.model.data import Array
from vcgibbs.samplers.general.directions import Directions, MeetingPlan, no_meeting
from vcgibbs.samplers.general.system import System
from vcgibbs.samplers.steps import Outline, Step, variance_of

VARIANCE, AUXILIARY, SCALE, MOVES, COVARIANCE = range(5)
KINDS = ("variance", "auxiliary", "scale")  # of the steps that the first three take


class Instruction(NamedTuple):
    """A draw of one variance, or a run of moves.

    Attributes:
        action: VARIANCE, AUXILIARY, SCALE, MOVES or COVARIANCE.
        variance: For all but MOVES, its position in a state.
        first_move, stop_move: For MOVES, the range of those in the run.
        meets: Whether a pair tries to make this draw equal.
        needs_equal_effects: For SCALE, whether a pair can meet only if the scaled effects are then
            equal. If not, later moves can still take away the gap in them.
    """

    action: int
    variance: int = 0
    first_move: int = 0
    stop_move: int = 0
    meets: bool = False
    needs_equal_effects: bool = False


class Schedule(NamedTuple):
    """An iteration.

    Attributes:
        instructions: An array of Instructions.
        reads: By instruction and component before the coefficients: do these moves depend on it?
        settled: For each component of a state, the run after which a pair can have it equal; or −1.
    """

    instructions: Array
    reads: Array
    settled: Array


class _Line(NamedTuple):
    instruction: Instruction
    steps: Sequence[int]  # the positions of those that it takes
    reads: frozenset[int] = frozenset()


def _variances_read(system: System, parts: Sequence[Directions]) -> frozenset[int]:
    rows = np.concatenate([part.deviations.indices for part in parts])
    return frozenset(np.unique(system.row_variances[rows]).tolist())


def _variance_line(system: System, v: int, step: Step, position: int, plan: MeetingPlan) -> _Line:
    is_matrix = step.factors and system.model.terms[v].law
    instruction = Instruction(COVARIANCE if is_matrix else KINDS.index(step.kind), v)
    if step.kind == "scale":
        # Have earlier moves already taken away a coordinate that these effects bear on?
        past = plan.coordinates[plan.steps < position]
        instruction = instruction._replace(needs_equal_effects=past[:, system.effects[v]].nnz > 0)
    return _Line(instruction, [position])


def _lines(
    system: System,
    outline: Outline,
    steps: Sequence[Step],
    parts: Sequence[Directions],
    plan: MeetingPlan,
) -> list[_Line]:
    """A run of moves tries to meet if it comes at or after the first forced direction."""
    model, lines, moves_done = system.model, [], 0
    first_forced = plan.steps[plan.forced].min(initial=len(steps))
    mixing_is_due = model.student  # it is drawn once, before the first moves that read it
    runs = itertools.groupby(range(len(steps)), lambda i: (steps[i].is_move, i >= first_forced))
    for (is_move, meets), run in runs:
        positions = list(run)
        if not is_move:
            for i in positions:
                lines.append(
                    _variance_line(system, variance_of(outline, steps[i]), steps[i], i, plan)
                )
            continue
        reads = _variances_read(system, [part for part in parts if part.step in positions])
        if mixing_is_due and model.mixing_at in reads:
            lines.append(_Line(Instruction(VARIANCE, model.mixing_at), []))
            mixing_is_due = False
        first, moves_done = moves_done, moves_done + len(positions)
        instruction = Instruction(MOVES, first_move=first, stop_move=moves_done, meets=meets)
        lines.append(_Line(instruction, positions, reads))
    return lines


def _meeting_in_variances(system: System, lines: Sequence[_Line]) -> list[Instruction]:
    """Going back from the end, a draw must meet if its value is kept or a meeting relies on it."""
    must_be_equal, found = set(range(system.model.one_at)), []
    for instruction, _, reads in reversed(lines):
        if instruction.action == MOVES:
            if instruction.meets:
                must_be_equal |= reads
            found.append(instruction)
            continue
        found.append(instruction._replace(meets=instruction.variance in must_be_equal))
        if instruction.needs_equal_effects:  # they are scaled by the new value over the old
            must_be_equal.add(instruction.variance)
        else:
            must_be_equal.discard(instruction.variance)
    return found[::-1]


def make_schedule(
    system: System,
    outline: Outline,
    steps: Sequence[Step],
    parts: Sequence[Directions],
    plan: MeetingPlan,
) -> Schedule:
    lines = _lines(system, outline, steps, parts, plan)
    instructions = [line.instruction for line in lines]
    if plan.forced.any():
        instructions = _meeting_in_variances(system, lines)
    reads = np.zeros((len(lines), system.model.coefficients.start), dtype=bool)
    settled = np.full(system.width, -1)
    for i, line in enumerate(lines):
        reads[i, list(line.reads)] = True
        settled[np.isin(plan.settled, line.steps)] = i
    for f, term in enumerate(system.model.terms):
        reads[:, term.places.ravel()] = reads[:, [f]]
    return Schedule(records(Instruction, instructions), reads, settled)


def moves_alone(schedule: Schedule) -> Schedule:
    """With the variances held, and a pair's noise shared."""
    kept = [i for i, each in enumerate(schedule.instructions) if each.action == MOVES]
    shared = [Instruction(*schedule.instructions[i].tolist())._replace(meets=False) for i in kept]
    never = np.full_like(schedule.settled, -1)
    return Schedule(records(Instruction, shared), schedule.reads[kept], never)


def variances_alone(system: System, outline: Outline, steps: Sequence[Step]) -> Schedule:
    """For steps of which none is a move."""
    return make_schedule(system, outline, steps, [], no_meeting(system, []))
