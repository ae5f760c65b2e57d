"""Bracket a mixing time: the first iteration at which the distance is at most ε."""

from typing import NamedTuple

from vcgibbs.distance.confidence import upper_limit
from vcgibbs.distance.experiment import Experiment
from vcgibbs.distance.lower import Tally, lower_bounds, lower_time, tally_sets
from vcgibbs.distance.pilot import Pilot, run_pilot
from vcgibbs.distance.upper import Meetings, meeting_times, unmet, upper_time
from vcgibbs.model.data import Array

ALPHA = 0.01  # the chance that a bracket misses, split evenly between its ends


class Bracket(NamedTuple):
    """lower ≤ mixing time ≤ upper. `upper` is None if too few pairs met by the cap."""

    lower: int
    upper: int | None


class Evidence(NamedTuple):
    """All that the bounds are computed from."""

    pilot: Pilot
    meetings: Meetings
    tally: Tally
    cap: int


def pilot_floor(epsilon: float) -> float:
    """Look a little past the point where the distance must be below epsilon."""
    return epsilon / 5


def gather(
    experiment: Experiment, pairs: int, pilot_pairs: int, cap: int, epsilon: float
) -> Evidence:
    """Run the pilot, then `pairs` fresh pairs for each bound, far enough for this epsilon."""
    pilot = run_pilot(experiment, pilot_pairs, cap, pilot_floor(epsilon))
    meetings = meeting_times(experiment, pairs, cap)
    return Evidence(pilot, meetings, tally_sets(experiment, pilot, pairs), cap)


def distance_bounds(evidence: Evidence, alpha: float = ALPHA) -> tuple[Array, Array]:
    """At the pilot's checkpoints: the lower bound from each set, and the upper bound."""
    pairs, apart = evidence.meetings.total(), unmet(evidence.meetings, evidence.pilot.iterations)
    return lower_bounds(evidence.tally, pairs, alpha / 2), upper_limit(apart, pairs, alpha / 2)


def bracket(evidence: Evidence, epsilon: float, alpha: float = ALPHA) -> Bracket:
    """A bracket that holds with probability at least 1 − alpha."""
    return Bracket(
        lower_time(evidence.pilot.iterations, distance_bounds(evidence, alpha)[0], epsilon),
        upper_time(evidence.meetings, evidence.cap, epsilon, alpha / 2),
    )
