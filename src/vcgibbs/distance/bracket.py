"""Bracket a mixing time: the first iteration at which the distance is at most ε.

The distance at k is at most P(a chain has not met a stationary one by k), and at least
P(chain in A) − π(A) for any set A chosen beforehand. If the stationary chains start only
near π, each bound gives way by that much, since running a chain never takes it farther from π.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vcgibbs.distance.confidence import difference_limit, upper_limit
from vcgibbs.distance.measure import Counts, Evidence, Meetings
from vcgibbs.model.data import Array

ALPHA = 0.01  # the chance that a bracket misses, split evenly between its ends
TAIL_PAIRS = 16  # the slowest, from which a time is estimated


class Bracket(NamedTuple):
    """lower ≤ mixing time ≤ upper. `upper` is None if too few pairs met by the cap."""

    lower: int
    upper: int | None

    def text(self) -> str:
        if self.upper is None:
            return f"{self.lower:,} or more"
        return (
            f"{self.lower:,}" if self.lower == self.upper else f"{self.lower:,} to {self.upper:,}"
        )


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


def estimated_time(evidence: Evidence, epsilon: float) -> float | None:
    """When all but epsilon of all pairs would have met; None if more of these were censored.

    This is what the upper end tends to with many pairs. With a few it is read from a geometric
    tail, which is fitted to the slowest of them.
    """
    meetings = evidence.counts.meetings
    if meetings[evidence.plan.cap + 1] > epsilon * meetings.total():
        return None
    times = np.repeat(list(meetings), list(meetings.values()))
    share = max(epsilon, min(TAIL_PAIRS / len(times), 1 / 2))
    start = np.quantile(times, 1 - share)
    mean_excess = np.maximum(times - start, 0).mean() / share
    return float(start + mean_excess * np.log(share / epsilon))


def lower_bounds(counts: Counts, alpha: float) -> Array:
    """Bounds indexed (checkpoint, set), all true together with probability 1 − alpha or more."""
    wins, losses = counts.tally[..., 0], counts.tally[..., 1]
    return difference_limit(wins, losses, counts.trials[:, None], alpha / wins.size)


def upper_bounds(evidence: Evidence, iterations: ArrayLike, alpha: float) -> Array:
    """At any iterations up to the cap, each true with probability 1 − alpha or more."""
    meetings = evidence.counts.meetings
    upper = upper_limit(unmet(meetings, iterations), meetings.total(), alpha)
    return np.minimum(upper + evidence.plan.kernel.partner_error, 1)


def distance_bounds(evidence: Evidence, alpha: float = ALPHA) -> tuple[Array, Array]:
    """At the checkpoints: the lower bound from each set, and the upper bound."""
    lower = lower_bounds(evidence.counts, alpha / 2) - evidence.plan.kernel.partner_error
    return np.maximum(lower, 0), upper_bounds(evidence, evidence.iterations, alpha / 2)


def bracket(evidence: Evidence, epsilon: float, alpha: float = ALPHA) -> Bracket:
    """A bracket that holds with probability at least 1 − alpha."""
    plan, slack = evidence.plan, evidence.plan.kernel.partner_error
    far = lower_bounds(evidence.counts, alpha / 2).max(axis=1) > epsilon + slack
    # The distance never rises, and at iteration 0 it is 1.
    lower = 1 + int(np.max(evidence.iterations, where=far, initial=0))
    upper = upper_time(evidence.counts.meetings, plan.cap, epsilon - slack, alpha / 2)
    return Bracket(lower, upper)


def worst(brackets: Collection[Bracket]) -> Bracket:
    """The bracket of the slowest of several cases: the largest of each end."""
    uppers = [ends.upper for ends in brackets if ends.upper is not None]
    lower = max(ends.lower for ends in brackets)
    return Bracket(lower, max(uppers) if len(uppers) == len(brackets) else None)
