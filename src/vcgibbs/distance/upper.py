"""The upper bound: distance at k ≤ P(a chain has not met a stationary one by k)."""

from collections import Counter
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vcgibbs.distance.confidence import upper_limit
from vcgibbs.distance.experiment import Experiment, chunks
from vcgibbs.samplers.coupling import advance_pairs

Meetings = Counter[int]  # pairs by meeting time; those that did not meet are counted at cap + 1


def meeting_times(
    experiment: Experiment,
    pairs: int,
    cap: int,
    shard: int = 0,
    shards: int = 1,
    tick: Callable[[int], object] = int,
) -> Meetings:
    """Run pairs until they meet or reach the cap. `tick` hears of each chunk's pairs."""
    meetings: Meetings = Counter()
    for states, rng in chunks(experiment, "upper", pairs, shard, shards):
        meetings.update(advance_pairs(experiment.posterior.model, states, cap, rng)[0].tolist())
        tick(len(states))
    return meetings


def unmet(meetings: Meetings, iterations: ArrayLike) -> NDArray[np.int64]:
    """How many pairs are still apart after each of these iterations, none past the cap."""
    times = sorted(meetings)
    met = np.cumsum([0, *(meetings[time] for time in times)])
    return met[-1] - met[np.searchsorted(times, iterations, side="right")]


def upper_time(meetings: Meetings, cap: int, epsilon: float, alpha: float) -> int | None:
    """The first iteration whose bound is at most epsilon, or None if there is none by the cap.

    The count of unmet pairs only falls, so this is too early only if the limit is wrong at one
    particular iteration, the last at which P(not met) > epsilon. Trying them all costs nothing.
    """
    times = sorted(time for time in meetings if time <= cap)
    reached = upper_limit(unmet(meetings, times), meetings.total(), alpha) <= epsilon
    return times[reached.argmax()] if reached.any() else None
