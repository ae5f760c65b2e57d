"""Learn a set of parameter values that holds more of the chain than of the posterior."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vcgibbs.model.conditionals import mu_given_variances
from vcgibbs.model.data import Array
from vcgibbs.model.model import Model


class LearnedSet(NamedTuple):
    """The points that are nearer side 0's centre than side 1's, by a margin."""

    centres: Array  # (side, feature)
    whiteners: Array  # (side, feature, feature): each side's metric
    margin: float
    lead: float  # how much more of side 0 than of side 1 it held when it was learned


def features(model: Model, parameters: Array) -> Array:
    """Coordinates in which the posterior is roughly normal, indexed (side, feature, pair)."""
    between, within, mu = parameters.T
    mean, variance = mu_given_variances(model, between, within)
    return np.stack([np.log(between), np.log(within), (mu - mean) / np.sqrt(variance)], axis=1)


def _score(centres: Array, whiteners: Array, points: Array) -> Array:
    near, far = (
        np.square(whitener @ (points - centre[:, None])).sum(axis=1)
        for centre, whitener in zip(centres, whiteners, strict=True)
    )
    return far - near


def contains(learned: LearnedSet, points: Array) -> NDArray[np.bool_]:
    """Which of these features lie in the set, indexed (side, pair)."""
    return _score(learned.centres, learned.whiteners, points) > learned.margin


def _best_margin(scores: Array) -> tuple[float, float]:
    first, second = np.sort(scores)
    # With the margin just below first[i], the set misses i of side 0 and below[i] of side 1.
    below = np.asarray(np.searchsorted(second, first))
    best = int(np.argmax(below - np.arange(len(first))))
    previous = max(first[best - 1] if best else -np.inf, second[max(below[best] - 1, 0)])
    return float(below[best] - best) / len(first), float(first[best] + previous) / 2


def learn_set(points: Array) -> LearnedSet:
    """The best, on these features, of a quadratic rule, a linear one and a threshold on σθ²."""
    centres = points.mean(axis=2)
    centred = points - centres[..., None]
    covariances = centred @ centred.transpose(0, 2, 1)
    separate = np.linalg.inv(np.linalg.cholesky(covariances))
    pooled = np.linalg.inv(np.linalg.cholesky(covariances.mean(axis=0)))
    candidates = []
    for whiteners in separate, np.stack([pooled] * 2), np.stack([np.diag([1.0, 0, 0])] * 2):
        lead, margin = _best_margin(_score(centres, whiteners, points))
        candidates.append(LearnedSet(centres, whiteners, margin, lead))
    return max(candidates, key=lambda candidate: candidate.lead)
