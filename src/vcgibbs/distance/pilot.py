"""A first run that finds how long to look, and learns the sets that fresh chains will test."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from vcgibbs.distance.experiment import Experiment, checkpoints, gaps, start_pairs, still_apart
from vcgibbs.distance.sets import LearnedSet, features, learn_set
from vcgibbs.model.data import Array
from vcgibbs.streams import stream

FEWEST = 20  # pairs from which a set can be learned


class Stage(NamedTuple):
    """The pairs that are apart at one checkpoint. Pairs that have met cancel from any distance."""

    k: int
    apart: float  # estimated P(not met by k)
    before: Array  # states at k − 1 of the pairs that were apart then
    parameters: Array  # at k, of those still apart


class Pilot(NamedTuple):
    """The checkpoints, a set for each but perhaps the last, and the mean meeting time."""

    iterations: list[int]
    sets: list[LearnedSet]
    mean_time: float
    apart: float  # P(not met) at the last checkpoint


def stages(experiment: Experiment, purpose: str, pairs: int, cap: int) -> Iterator[Stage]:
    """Follow the unmet pairs, copying them as they thin out, until too few are left."""
    rng = stream(experiment.seed, *experiment.identity, purpose)
    states, weight = start_pairs(experiment, pairs, rng), 1 / pairs
    iterations = checkpoints(cap)
    for k, steps in zip(iterations, gaps(iterations), strict=True):
        before = still_apart(experiment, states, steps - 1, rng)[1] if steps > 1 else states
        parameters, states = still_apart(experiment, before, 1, rng)
        yield Stage(k, weight * len(states), before[:, :2], parameters)
        if len(states) < FEWEST:
            return
        copies = pairs // len(states)
        states, weight = np.tile(states, (copies, 1, 1)), weight / copies


def run_pilot(
    experiment: Experiment, pairs: int, cap: int, floor: float, tick: Callable[[int], object] = int
) -> Pilot:
    """Run until P(not met) is below `floor`. `tick` hears of the iterations as they pass."""
    iterations, sets, mean_time = [0], [], 1.0
    for stage in stages(experiment, "pilot", pairs, cap):
        tick(stage.k - iterations[-1])
        mean_time += stage.apart * (stage.k - iterations[-1])
        iterations.append(stage.k)
        if stage.apart < floor or len(stage.parameters) < FEWEST:
            break
        sets.append(learn_set(features(experiment.posterior.model, stage.parameters)))
    return Pilot(iterations[1:], sets, mean_time, stage.apart)
