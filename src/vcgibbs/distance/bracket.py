"""Bracket a mixing time: the first iteration at which the distance is at most ε."""

from typing import NamedTuple

from vcgibbs.distance.experiment import Experiment
from vcgibbs.distance.lower import Tally, lower_bounds, lower_time, tally_sets
from vcgibbs.distance.pilot import Pilot, run_pilot
from vcgibbs.distance.upper import Meetings, meeting_times, upper_time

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


def bracket(evidence: Evidence, epsilon: float, alpha: float = ALPHA) -> Bracket:
    """A bracket that holds with probability at least 1 − alpha."""
    bounds = lower_bounds(evidence.tally, evidence.meetings.total(), alpha / 2)
    return Bracket(
        lower_time(evidence.pilot.iterations, bounds, epsilon),
        upper_time(evidence.meetings, evidence.cap, epsilon, alpha / 2),
    )
