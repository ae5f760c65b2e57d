"""First runs, which choose the coupling and the checkpoints, and learn the sets to be tested."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from vcgibbs.distance import budget as tuning
from vcgibbs.distance.budget import FEWEST_TRIALS, Budget, Findings
from vcgibbs.distance.kernel import Kernel, pair_features, still_apart
from vcgibbs.distance.sets import LearnedSet, learn_set
from vcgibbs.model.data import Array

FEWEST = 20  # pairs from which a set can be learned
FALL_STEPS = 24  # checkpoints across the fall of a curve


class Checkpoint(NamedTuple):
    """An iteration at which the distance is bounded from below, and the set that is to do it."""

    k: int
    learned: LearnedSet | None  # None if too few pilot pairs were left
    settled: bool  # the pilot left no doubt here, so one chunk of pairs is enough


class Unmet(NamedTuple):
    """The pairs that are apart at one checkpoint. Pairs that have met cancel from any distance."""

    k: int
    share: float  # estimated P(not met by k)
    before: Array  # at k − 1, the pairs that were apart then
    pairs: Array


def _tail(times: Array) -> float:
    """Of the times that bear on an upper end; the very last are too erratic to compare."""
    return float(np.quantile(times, np.linspace(0.9, 0.99, 10)).mean())


def choose_coupling(kernel: Kernel, budget: Budget, rng: Generator) -> tuple[Kernel, Array]:
    """The coupling whose slowest pairs meet soonest, and some of its meeting times.

    Other couplings are tried only as far as the work allows, and must be clearly better.
    """

    def meet(each: Kernel, pairs: int, iterations: int) -> Array:
        return each.advance_pairs(each.start_pairs(pairs, rng), iterations, rng)[0]

    most, horizon = tuning.trial_size(budget, kernel.cost())
    times, others = meet(kernel, min(most, FEWEST_TRIALS), horizon), kernel.other_couplings()
    each_pair = times.mean() * sum(each.cost() for each in (kernel, *others))
    pairs = int(min(most, tuning.TRIAL_SHARE * budget.work / each_pair))
    if pairs < 2 * FEWEST_TRIALS or times.max() > horizon:
        return kernel, times
    best, times = kernel, meet(kernel, pairs, horizon)
    to_beat = _tail(times) / (1 + 2 / np.sqrt(pairs))
    for other in others:
        found = meet(other, pairs, horizon)
        if _tail(found) < to_beat:
            best, times, to_beat = other, found, _tail(found)
    return best, times


def every_iteration(cap: int) -> Iterator[int]:
    """Each iteration up to 100, then steps of at most 2%, ending at the cap."""
    k = 0
    while k < cap:
        k = min(cap, k + max(1, k // 50))
        yield k


def around_the_fall(times: Array, cap: int, least_step: float = 0) -> Iterator[int]:
    """Few checkpoints until pairs begin to meet, then close ones, ending at the cap."""
    first, most, last = np.quantile(times, [0.05, 0.8, 1]).astype(int).tolist()
    k = 0
    while k < cap:
        if k < first:
            step = min(k // 2, first - k)
        else:
            across_the_fall = max((last - first) // FALL_STEPS, k // 50)
            step = min(across_the_fall, k // 6 if k < most else k // 30)
        k = min(cap, k + max(1, step, int(least_step * k)))
        yield k


def follow(
    kernel: Kernel, count: int, checkpoints: Iterable[int], rng: Generator
) -> Iterator[Unmet]:
    """Follow the unmet pairs, copying them as they thin out, until too few are left."""
    pairs, weight, previous = kernel.start_pairs(count, rng), 1 / count, 0
    for k in checkpoints:
        before = pairs
        if k > previous + 1:
            before = still_apart(kernel, pairs, k - previous - 1, rng)
        pairs = still_apart(kernel, before, 1, rng)
        yield Unmet(k, weight * len(pairs), before, pairs)
        if len(pairs) < FEWEST:
            return
        copies = count // len(pairs)
        pairs, weight, previous = np.concatenate([pairs] * copies), weight / copies, k


def run_pilot(
    kernel: Kernel, epsilon: float, budget: Budget, rng: Generator
) -> tuple[Kernel, list[Checkpoint], Findings]:
    """Choose a coupling, and follow pairs until the distance must be well below epsilon."""
    kernel, times = choose_coupling(kernel, budget, rng)
    count, cap = tuning.pilot_size(budget, kernel.cost(), times.max())
    if budget.whole_curve:
        iterations = every_iteration(cap)
    else:
        iterations = around_the_fall(times, cap, tuning.least_step(budget))
    checkpoints, mean_time, apart, last = [], 0.0, 1.0, 0
    for unmet in follow(kernel, count, iterations, rng):
        mean_time += (apart + unmet.share) / 2 * (unmet.k - last)
        apart, last = unmet.share, unmet.k
        if apart < tuning.far_enough(budget, epsilon) or len(unmet.pairs) < FEWEST:
            checkpoints.append(Checkpoint(last, None, False))
            break
        learned = learn_set(pair_features(kernel, unmet.pairs))
        settled = apart * learned.lead > tuning.beyond_doubt(budget, epsilon)
        checkpoints.append(Checkpoint(last, learned, settled))
    width = math.prod(unmet.pairs.shape[1:])
    return kernel, checkpoints, Findings(kernel.cost(), width, mean_time, last, apart, last == cap)
