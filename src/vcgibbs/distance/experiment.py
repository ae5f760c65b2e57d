"""A posterior and a start whose distance is to be measured, and the pairs of chains that do it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from vcgibbs.model.conditionals import Triple
from vcgibbs.model.data import Array
from vcgibbs.model.posterior import Posterior
from vcgibbs.samplers.coupling import advance_pairs, stationary_twins
from vcgibbs.samplers.reduced import draw_states, stationary_states
from vcgibbs.samplers.starts import repeated
from vcgibbs.streams import stream

# Pairs are run in chunks, each on its own stream, so that neither memory nor any result depends
# on how many there are or on how they are shared among jobs.
CHUNK = 5000


class Experiment(NamedTuple):
    """`start` is a state, or parameters from which θ is drawn before the first iteration."""

    posterior: Posterior
    start: Triple
    seed: int
    identity: tuple[object, ...]
    start_is_parameters: bool = False


def with_twins(experiment: Experiment) -> bool:
    """Twins double the cost. They repay it where μ is slow and the chain starts near its centre."""
    model = experiment.posterior.model
    central = experiment.start[2] ** 2 < model.v2 / model.groups
    return central and model.groups <= 1000 and len(model.strata) <= 10 and not model.two_block


def start_pairs(experiment: Experiment, pairs: int, rng: np.random.Generator) -> Array:
    """States indexed (pair, side, component): side 0 is at the start, side 1 is stationary.

    Sides 2 and 3, if there are any, are their twins, which only the coupling reads.
    """
    model = experiment.posterior.model
    first = repeated(model, experiment.start, pairs)
    if experiment.start_is_parameters:
        first = draw_states(model, first, rng)
    if not with_twins(experiment):
        return np.stack([first, stationary_states(experiment.posterior, pairs, rng)], axis=1)
    partner, twin_partner = stationary_twins(experiment.posterior, pairs, rng)
    return np.stack([first, partner, first, twin_partner], axis=1)


def chunks(
    experiment: Experiment, purpose: str, pairs: int, shard: int = 0, shards: int = 1
) -> Iterator[tuple[Array, np.random.Generator]]:
    """This shard's share of the starting pairs, chunk by chunk, each with its stream."""
    for first in range(shard * CHUNK, pairs, shards * CHUNK):
        rng = stream(experiment.seed, *experiment.identity, purpose, first)
        yield start_pairs(experiment, min(CHUNK, pairs - first), rng), rng


def checkpoints(cap: int) -> list[int]:
    """Each iteration up to 100, then steps of at most 2%, ending at the cap."""
    iterations = [1]
    while iterations[-1] < cap:
        iterations.append(min(cap, iterations[-1] + max(1, iterations[-1] // 50)))
    return iterations


def still_apart(
    experiment: Experiment, pairs: Array, steps: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Run on; return the parameters and states of the pairs that have not met."""
    times, parameters, states = advance_pairs(experiment.posterior.model, pairs, steps, rng)
    return parameters[times > steps, :2], states[times > steps]


def gaps(iterations: Sequence[int]) -> list[int]:
    """The number of steps that leads to each of these iterations from the one before."""
    return np.diff(iterations, prepend=0).tolist()
