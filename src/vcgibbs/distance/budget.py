"""How a budget of work is spent. All the tuning of the measurement is here.

These are pure functions of the budget and of what pilot pairs found. The pairs that are counted
are drawn afterwards, so nothing here can make a bracket wrong: it can change only its width.
"""

import math
from typing import NamedTuple

# Shares of the work: for trying couplings, for the pilot, and for the pairs that are counted.
TRIAL_SHARE, PILOT_SHARE, COUNT_SHARE = 0.1, 0.2, 0.7
FEWEST_TRIALS, USUAL_TRIALS, MOST_TRIALS = 50, 300, 10_000  # pairs on which a coupling is tried
FEWEST_PAIRS = 100
SETTING_UP = 8  # iterations' worth of work that it takes to start a pair and to count it
HOPELESS = 0.9  # with this share of the pilot still apart, there will be no upper end
COARSEST_STEP, STEP_OF_ONE_PAIR = 0.25, 7.0  # a lower end is only as sharp as the root of its pairs
APART_FOR_A_BOUND = 12  # pairs
NEARLY = 0.005  # a distance this near 1 needs no more than one chunk of pairs to show
LARGEST_CHUNK, CHUNK_NUMBERS = 5000, 10**7  # pairs in memory at once, and numbers in their states


class Budget(NamedTuple):
    """The most that may be spent. Work is never seconds, so no result depends on the machine."""

    pairs: int
    pilot_pairs: int = 1000
    iterations: int = 20_000  # pairs that have not met by then are censored
    work: float = math.inf  # in the units of Kernel.cost; to keep within it, the rest are cut
    whole_curve: bool = False  # bound the distance at every iteration, not just near epsilon
    brief: bool = False  # keep the pilot to what so many pairs can use, for an answer in seconds


class Size(NamedTuple):
    """Of a run of pairs."""

    pairs: int
    cap: int  # on iterations


class Findings(NamedTuple):
    """What a pilot run found."""

    cost: float  # of an iteration of a pair, under the coupling that it chose
    width: int  # the numbers in a pair's state
    mean_time: float  # for which a pair was followed
    last: int  # the last iteration reached
    apart: float  # the share of pairs that had not met by then
    capped: bool  # it stopped there for want of work or iterations


class Allowance(NamedTuple):
    """What the counted run gets."""

    pairs: int
    cap: int
    chunk: int  # pairs at a time


def trial_size(budget: Budget, cost: float) -> Size:
    """For trying a coupling: the most pairs, and the longest that the fewest can be followed."""
    horizon = min(budget.iterations, PILOT_SHARE * budget.work / cost / FEWEST_TRIALS)
    fewest = budget.pilot_pairs // 4 if budget.brief else USUAL_TRIALS
    return Size(max(fewest, min(budget.pairs // 50, MOST_TRIALS)), max(1, int(horizon)))


def pilot_size(budget: Budget, cost: float, longest: int) -> Size:
    """For the pilot, given the longest meeting time in the trials."""
    updates = PILOT_SHARE * (budget.work / cost)
    pairs = int(min(budget.pilot_pairs, max(updates / (longest + SETTING_UP), FEWEST_PAIRS)))
    # Pairs drop out as they meet, so the last may be followed for twice its share.
    return Size(pairs, max(1, int(min(budget.iterations, 2 * updates / pairs))))


def least_step(budget: Budget) -> float:
    """From one checkpoint to the next, as a share of the iterations so far."""
    return min(COARSEST_STEP, STEP_OF_ONE_PAIR / math.sqrt(budget.pairs)) if budget.brief else 0


def far_enough(budget: Budget, epsilon: float) -> float:
    """The share of pairs apart at which the pilot stops: a little past epsilon.

    A brief one stops as soon as too few of the counted pairs would be apart for a lower end.
    """
    return epsilon + APART_FOR_A_BOUND / budget.pairs if budget.brief else epsilon / 5


def beyond_doubt(budget: Budget, epsilon: float) -> float:
    """A distance so far above epsilon that one chunk of pairs can show it."""
    return 1 - NEARLY if budget.whole_curve else min(1 - NEARLY, 15 * epsilon)


def work_for(pairs: float, cost: float, mean_time: float) -> float:
    """The budget that counts this many pairs."""
    return pairs * cost * (mean_time + SETTING_UP) / COUNT_SHARE


def spend(budget: Budget, found: Findings, epsilon: float) -> Allowance:
    """The pairs to count, and how long to follow them."""
    pairs, cap = budget.pairs, budget.iterations
    unfinished = found.capped and found.apart > epsilon
    if math.isfinite(budget.work):
        affordable = budget.work / work_for(1, found.cost, found.mean_time)
        pairs = int(min(pairs, max(affordable, FEWEST_PAIRS)))
        if found.apart > max(HOPELESS, epsilon):
            pairs = min(pairs, 2 * FEWEST_PAIRS)
        # The few pairs that outlast the pilot must not cost more than all the rest.
        cap = min(cap, found.last if unfinished else 3 * found.last + 10)
    chunk = max(FEWEST_PAIRS, min(LARGEST_CHUNK, CHUNK_NUMBERS // found.width))
    return Allowance(pairs, cap, chunk)
