"""A direct estimate of the distance, from the known density of the next parameters.

The law at k is an average of p(parameters | state at k − 1). With ℓ the log ratio of the two
sides' averages, the distance is E|tanh(ℓ/2)| over draws from both. Averaging over few states
biases this upward, so it certifies nothing, and it is withheld when the bias shows.
"""

import math

import numpy as np

from vcgibbs.distance.experiment import Experiment
from vcgibbs.distance.pilot import stages
from vcgibbs.model.conditionals import (
    between_conditional,
    log_inverse_gamma,
    mu_conditional,
    within_conditional,
)
from vcgibbs.model.data import Array
from vcgibbs.model.model import Model
from vcgibbs.samplers.reduced import run_chains
from vcgibbs.streams import stream

COMPONENTS = 128  # states a side in one mixture
FEWEST_MIXTURES = 4
TARGET_ERROR = 0.003
TOLERATED_BIAS = 0.02  # how much halving the components may raise the estimate, relatively


def log_transitions(model: Model, states: Array, parameters: Array) -> Array:
    """log p(parameters j | state i) − log p(parameters j | state 0), as one matrix product."""
    between, within, mu = parameters.T
    left, right = [], []
    for (shape, scale), variance in [
        (between_conditional(model, states[:, 0]), between),
        (within_conditional(model, states[:, 1]), within),
    ]:
        typical = scale[0] / shape
        left += [log_inverse_gamma(shape, scale, typical), (scale - scale[0]) / typical]
        right += [np.ones_like(variance), 1 - typical / variance]
    mean, variance = mu_conditional(model, between, within, states[0, 2])
    slope = mu_conditional(model, between, within, states[0, 2] + 1)[0] - mean  # linear in t
    shift = states[:, 2] - states[0, 2]
    left += [shift, shift**2]
    right += [slope * (mu - mean) / variance, -(slope**2) / (2 * variance)]
    return np.column_stack(left) @ np.array(right)


def _mixture_distance(model: Model, pairs: Array, rng: np.random.Generator) -> tuple[float, float]:
    """The distance between the two sides' mixtures, and that for mixtures half as large."""
    half = len(pairs) // 2
    states = pairs[: 2 * half].reshape(-1, 3)
    table = log_transitions(model, states, run_chains(model, states, 1, rng)[0][:, 0])
    table -= table.max(axis=0)
    np.exp(np.maximum(table, -60, out=table), out=table)
    density = table.reshape(2, half, 2, 2, 2 * half).sum(axis=1)  # (half, side, draw's half, draw)
    whole, own = density.sum(axis=0), np.stack([density[0, :, 0], density[1, :, 1]], axis=1)
    full, halved = (np.mean(np.abs(x - y) / (x + y)) for x, y in (whole, own))
    return float(full), float(halved)


def _estimate(model: Model, pairs: Array, share: float, rng: np.random.Generator) -> Array:
    results = []
    for batch in np.array_split(pairs, max(FEWEST_MIXTURES, len(pairs) // COMPONENTS)):
        results.append(_mixture_distance(model, batch, rng))
        if len(results) >= FEWEST_MIXTURES:
            # A few mixtures can agree by chance; only near 0 or 1 is a small spread believable.
            full = np.array(results)[:, 0]
            spread = max(full.std(ddof=1), math.sqrt(full.mean() * (1 - full.mean()) / 1000))
            error = share * spread / math.sqrt(len(full))
            if error < TARGET_ERROR:
                break
    full, halved = np.mean(results, axis=0)
    trusted = halved - full <= TOLERATED_BIAS * full
    return np.array([full, error / share]) if trusted else np.full(2, np.nan)


def estimate_separation(experiment: Experiment, pairs: int, last: int) -> Array:
    """At each checkpoint k up to `last`: the distance given unmet at k − 1, and its standard error.

    Multiplied by P(not met by k − 1) this is the distance. It is NaN where it is not trusted.
    """
    rng = stream(experiment.seed, *experiment.identity, "mixtures")
    rows, share = [], 1.0
    for stage in stages(experiment, "estimate", pairs, last):
        enough = len(stage.before) >= 2 * FEWEST_MIXTURES
        model = experiment.posterior.model
        rows.append(_estimate(model, stage.before, share, rng) if enough else np.full(2, np.nan))
        share = stage.apart
    return np.array(rows)
