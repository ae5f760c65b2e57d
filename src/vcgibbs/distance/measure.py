"""The one procedure that measures a mixing time: plan on pilot pairs, then count on fresh ones.

A cluster counts a plan's chunks in several jobs and adds them up; `measure` does it all at once.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vcgibbs.distance.budget import Budget, Findings, spend
from vcgibbs.distance.kernel import Kernel, pair_features
from vcgibbs.distance.pilot import Checkpoint, run_pilot
from vcgibbs.distance.sets import contains
from vcgibbs.model.data import Array
from vcgibbs.streams import stream

Meetings = Counter[int]  # pairs by meeting time; those that did not meet are counted at cap + 1
FixedSets = Callable[[Array], NDArray[np.bool_]]  # along a new first axis: is each state in each?


class Plan(NamedTuple):
    """Every choice, fixed before any pair is counted. The last three fields are an Allowance."""

    kernel: Kernel  # under the coupling that the pilot chose
    seed: int
    name: tuple[object, ...]  # of its random streams
    checkpoints: list[Checkpoint]
    findings: Findings
    pairs: int
    cap: int
    chunk: int  # each has its own stream, so no result depends on how jobs share them


class Counts(NamedTuple):
    """What the fresh pairs did."""

    meetings: Meetings
    trials: NDArray[np.int64]  # pairs counted at each checkpoint
    tally: NDArray[np.int64]  # pairs with one side alone in a set, indexed (checkpoint, set, side)


class Evidence(NamedTuple):
    """All that the bounds are computed from."""

    plan: Plan
    counts: Counts

    @property
    def iterations(self) -> list[int]:
        """Of the checkpoints."""
        return [each.k for each in self.plan.checkpoints]


def make_plan(kernel: Kernel, epsilon: float, budget: Budget, seed: int, *name: object) -> Plan:
    """Run a pilot, and spend the rest of the budget by what it found."""
    kernel, checkpoints, found = run_pilot(kernel, epsilon, budget, stream(seed, *name, "pilot"))
    return Plan(kernel, seed, name, checkpoints, found, *spend(budget, found, epsilon))


def _count_chunk(plan: Plan, first: int, fixed_sets: FixedSets | None) -> Counts:
    kernel, size = plan.kernel, min(plan.chunk, plan.pairs - first)
    rng = stream(plan.seed, *plan.name, "count", first)
    meetings: Meetings = Counter()
    trials = np.zeros(len(plan.checkpoints), dtype=np.int64)

    def run_on(pairs: Array, start: int, stop: int) -> Array:
        times, pairs = kernel.advance_pairs(pairs, stop - start, rng)
        met = times <= stop - start
        values, counts = np.unique(start + times[met], return_counts=True)
        meetings.update(dict(zip(values.tolist(), counts.tolist(), strict=True)))
        return pairs[~met] if len(values) else pairs

    pairs, k = kernel.start_pairs(size, rng), 0
    sets = 1 + (len(fixed_sets(pairs[:1, 0])) if fixed_sets else 0)
    tally = np.zeros((len(trials), sets, 2), dtype=np.int64)
    for i, (stop, learned, settled) in enumerate(plan.checkpoints):
        if learned is None or (settled and first > 0):
            continue
        pairs, k, trials[i] = run_on(pairs, k, stop), stop, size
        inside = [contains(learned, pair_features(kernel, pairs))]
        if fixed_sets:
            inside += [member.T for member in fixed_sets(pairs[:, :2])]
        for j, (chain, partner) in enumerate(inside):
            tally[i, j] = np.count_nonzero(chain > partner), np.count_nonzero(partner > chain)
    if censored := len(run_on(pairs, k, plan.cap)):
        meetings[plan.cap + 1] = censored
    return Counts(meetings, trials, tally)


def add_counts(parts: Iterable[Counts]) -> Counts:
    """The counts of several chunks or shards of one plan."""
    meetings, trials, tally = zip(*parts, strict=True)
    return Counts(sum(meetings, Counter()), np.sum(trials, axis=0), np.sum(tally, axis=0))


def count(
    plan: Plan, fixed_sets: FixedSets | None = None, shard: int = 0, shards: int = 1
) -> Counts:
    """Run this shard's chunks. Set 0 of the tally is the learned one; the fixed sets follow."""
    firsts = range(shard * plan.chunk, plan.pairs, shards * plan.chunk)
    return add_counts(_count_chunk(plan, first, fixed_sets) for first in firsts)


def measure(kernel: Kernel, epsilon: float, budget: Budget, seed: int, *name: object) -> Evidence:
    """Evidence on the time to reach epsilon, or any greater distance. `name` names the streams."""
    plan = make_plan(kernel, epsilon, budget, seed, *name)
    return Evidence(plan, count(plan))
