"""The lower bound: distance at k ≥ P(chain in A) − π(A), for any set A chosen beforehand."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from vcgibbs.distance.confidence import difference_limit
from vcgibbs.distance.experiment import Experiment, chunks, gaps, still_apart
from vcgibbs.distance.pilot import Pilot
from vcgibbs.distance.sets import contains, features
from vcgibbs.model.data import Array

StateSet = Callable[[Array], NDArray[np.bool_]]  # which of these states are in the set
Tally = NDArray[np.int64]  # pairs with one side alone in a set, indexed (checkpoint, set, side)


def tally_sets(
    experiment: Experiment,
    pilot: Pilot,
    pairs: int,
    fixed_sets: Sequence[StateSet] = (),
    shard: int = 0,
    shards: int = 1,
    tick: Callable[[int], object] = int,
) -> Tally:
    """Count on fresh pairs. Set 0 is the learned one; the fixed sets follow."""
    tally = np.zeros((len(pilot.iterations), 1 + len(fixed_sets), 2), dtype=np.int64)
    for states, rng in chunks(experiment, "lower", pairs, shard, shards):
        started = len(states)
        for counts, steps, learned in zip(tally, gaps(pilot.iterations), pilot.sets, strict=False):
            parameters, states = still_apart(experiment, states, steps, rng)
            inside = [contains(learned, features(experiment.posterior.model, parameters))]
            inside += [member(states[:, :2]).T for member in fixed_sets]
            for count, (first, second) in zip(counts, inside, strict=True):
                count += np.count_nonzero(first > second), np.count_nonzero(second > first)
        tick(started)
    return tally


def lower_bounds(tally: Tally, pairs: int, alpha: float) -> Array:
    """Bounds indexed (checkpoint, set), all true together with probability 1 − alpha or more."""
    return difference_limit(tally[..., 0], tally[..., 1], pairs, alpha / tally[..., 0].size)


def lower_time(iterations: Sequence[int], bounds: Array, epsilon: float) -> int:
    """One past the last iteration with a bound above epsilon. At iteration 0 the distance is 1."""
    return 1 + int(np.max(iterations, where=bounds.max(axis=1) > epsilon, initial=0))
