"""How many pairs each chain gets. All the tuning of `burnin` is here.

The rule: a chain gets the pairs that an upper end needs if they fit in its sampler's allowance, and
otherwise as many as the sampler's usual work buys, down to a few that give a lower end and an
estimate. Nothing here depends on the pairs that are counted, so it changes only a bracket's width.
"""

import math
from typing import NamedTuple

from vcgibbs.distance.budget import SETTING_UP, Budget
from vcgibbs.distance.kernel import Kernel


class WorkLimits(NamedTuple):
    """A sampler's allowance at an effort of 1, in units of about a nanosecond on one core."""

    usual: float  # for all its starts together, which each get the same number of pairs from it
    most: float  # for an upper end from one start
    spare_pairs: float = 1  # times the fewest for an upper end, which is then less erratic


NAMED = WorkLimits(usual=2e9, most=3e10, spare_pairs=2.5)  # the first that the user names
ALSO_NAMED = NAMED._replace(usual=3e8)
FIRST = WorkLimits(usual=3e8, most=3e9, spare_pairs=1.5)  # if none is named
PRINTED = WorkLimits(usual=5e8, most=6e7)  # the other usual form
LISTED = WorkLimits(usual=1e7, most=6e7)  # those that are only in the tables
REMEDY = WorkLimits(usual=3e7, most=5e8)

FIRST_PAIRS = 8  # that show what a chain costs
FEW_PAIRS, FEW_PAIRS_WORK = 32, 9e8  # they may be followed this far, whatever the allowance
PAIRS_PAST_EPSILON = 10  # an upper end takes this many over epsilon pairs
MOST_PAIRS = 100  # times those
PILOT_SHARE, SMALLEST_PILOT, LARGEST_PILOT = 0.1, 64, 4000  # pairs
LONG_TAIL = 30  # mean meeting times, for which a pair may always be followed
ONE_JOB = 5e8  # the most work in a chunk of pairs, so that cores can share a long count


class Task(NamedTuple):
    """One chain to be measured. Those of a `sampler` share its usual work."""

    kernel: Kernel
    sampler: str
    limits: WorkLimits


class Settings(NamedTuple):
    """The arguments of `burnin` that bear on every measurement."""

    epsilon: float
    cap: int
    effort: float
    seed: int
    threads: int
    progress: bool


def _longest(task: Task) -> float:
    """The iterations for which a few pairs may be followed, at an effort of 1."""
    return max(task.limits.most, FEW_PAIRS_WORK) / FEW_PAIRS / task.kernel.cost()


def least_effort(task: Task) -> float:
    """That at which a few pairs can be followed for longer than it takes to start them."""
    return 2 * SETTING_UP / _longest(task)


def horizon(task: Task, settings: Settings) -> int:
    """The iterations after which a few pairs are censored."""
    return int(min(settings.cap, max(settings.effort * _longest(task), SETTING_UP)))


def pair_work(task: Task, mean_time: float) -> float:
    return task.kernel.cost() * (mean_time + SETTING_UP)


def budget_for(task: Task, mean_time: float, others: float, settings: Settings) -> Budget:
    """The rule. `others` is the work of a pair from each of the sampler's other starts."""
    (usual, most, spare), effort, own = task.limits, settings.effort, pair_work(task, mean_time)
    enough, affordable = math.ceil(PAIRS_PAST_EPSILON / settings.epsilon), effort * most / own
    pairs = max(FEW_PAIRS, effort * min(usual / (own + others), MOST_PAIRS * enough))
    if affordable >= enough:
        pairs = max(pairs, enough, min(affordable, effort * spare * enough))
    pilot = min(pairs, max(PILOT_SHARE * pairs, SMALLEST_PILOT), LARGEST_PILOT)
    # If some pairs never meet, a pilot follows all of its own to the cap.
    for_pilot = effort * _longest(task) * FEW_PAIRS / pilot
    cap = min(horizon(task, settings), max(for_pilot, LONG_TAIL * mean_time))
    return Budget(int(pairs), int(pilot), int(cap), brief=True)
