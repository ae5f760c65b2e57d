"""A direct estimate of the distance, from the known density of the next state.

The law at k is an average of p(· | state at k − 1). With ℓ the log ratio of the two sides'
averages, the distance is E|tanh(ℓ/2)| over draws from both. Averaging over few states biases this
upward, so it certifies nothing, and it is withheld when the bias shows.
"""

import math

import numpy as np
from numpy.random import Generator

from vcgibbs.distance.kernel import Kernel
from vcgibbs.distance.measure import Plan
from vcgibbs.distance.pilot import follow
from vcgibbs.model.data import Array
from vcgibbs.streams import stream

COMPONENTS = 128  # states a side in one mixture
FEWEST_MIXTURES = 4
TARGET_ERROR = 0.003
TOLERATED_BIAS = 0.02  # how much halving the components may raise the estimate, relatively


def _ratio_distance(first: Array, second: Array) -> float:
    return float(np.mean(np.abs(first - second) / (first + second)))


def _mixture_distance(kernel: Kernel, pairs: Array, rng: Generator) -> tuple[float, float]:
    """The distance between the two sides' mixtures, and that for mixtures half as large."""
    half = len(pairs) // 2
    # In four blocks: chains and partners of the first half, then those of the second.
    blocks = [pairs[start : start + half, side] for start in (0, half) for side in (0, 1)]
    states = np.concatenate(blocks)
    table = kernel.log_transitions(states, kernel.advance(states, 1, rng))
    assert table is not None
    table -= table.max(axis=0)
    np.exp(np.maximum(table, -60, out=table), out=table)
    chains, partners, later_chains, later_partners = table.reshape(4, half, -1).sum(axis=1)
    own_half = np.arange(len(states)) < 2 * half
    return (
        _ratio_distance(chains + later_chains, partners + later_partners),
        _ratio_distance(
            np.where(own_half, chains, later_chains), np.where(own_half, partners, later_partners)
        ),
    )


def _estimate(kernel: Kernel, pairs: Array, share: float, rng: Generator) -> tuple[float, float]:
    results = []
    for batch in np.array_split(pairs, max(FEWEST_MIXTURES, len(pairs) // COMPONENTS)):
        results.append(_mixture_distance(kernel, batch, rng))
        if len(results) >= FEWEST_MIXTURES:
            # A few mixtures can agree by chance; only near 0 or 1 is a small spread believable.
            full = np.array(results)[:, 0]
            spread = max(full.std(ddof=1), math.sqrt(full.mean() * (1 - full.mean()) / 1000))
            error = spread / math.sqrt(len(full))
            if share * error < TARGET_ERROR:
                break
    whole, halved = np.mean(results, axis=0)
    return (whole, error) if halved - whole <= TOLERATED_BIAS * whole else (math.nan, math.nan)


def estimate_separation(plan: Plan, pairs: int) -> Array:
    """At each checkpoint k: the distance given unmet at k − 1, and its standard error.

    Multiplied by P(not met by k − 1) this is the distance. It is NaN where it is not trusted,
    and for a kernel with no known density.
    """
    kernel, rng = plan.kernel, stream(plan.seed, *plan.name, "mixtures")
    found, share = np.full((len(plan.checkpoints), 2), np.nan), 1.0
    some = kernel.start(1, rng)
    if kernel.log_transitions(some, kernel.advance(some, 1, rng)) is None:
        return found
    for i, unmet in enumerate(follow(kernel, pairs, [each.k for each in plan.checkpoints], rng)):
        learned = plan.checkpoints[i].learned
        if learned is not None and learned.lead == 1 and unmet.share == 1:
            found[i] = 1, 1 / pairs  # one set holds every chain and no partner
        elif len(unmet.before) >= 2 * FEWEST_MIXTURES:
            found[i] = _estimate(kernel, unmet.before, share, rng)
        share = unmet.share
    return found
