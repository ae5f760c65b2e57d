"""Learn a set of states that holds more of the chain than of the posterior.

Points are features, indexed (side, feature, pair).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vcgibbs.model.data import Array


class LearnedSet(NamedTuple):
    """The points that are nearer side 0's centre than side 1's, by a margin."""

    centres: Array  # (side, feature)
    whiteners: Array  # (side, direction, feature): each side's metric
    margin: float
    lead: float  # how much more of side 0 than of side 1 it held when it was learned


def _score(centres: Array, whiteners: Array, points: Array) -> Array:
    near, far = (
        np.square(whitener @ (points - centre[:, None])).sum(axis=1)
        for centre, whitener in zip(centres, whiteners, strict=True)
    )
    return far - near


def contains(learned: LearnedSet, points: Array) -> NDArray[np.bool_]:
    """Which of these points lie in the set, indexed (side, pair)."""
    return _score(learned.centres, learned.whiteners, points) > learned.margin


def _best_margin(scores: Array) -> tuple[float, float]:
    first, second = np.sort(scores)
    # With the margin just below first[i], the set misses i of side 0 and below[i] of side 1.
    below = np.asarray(np.searchsorted(second, first))
    best = int(np.argmax(below - np.arange(len(first))))
    previous = max(first[best - 1] if best else -np.inf, second[max(below[best] - 1, 0)])
    return float(below[best] - best) / len(first), float(first[best] + previous) / 2


def _whitener(covariance: Array) -> Array:
    """A start far away can leave a feature constant, or two of them alike, to rounding."""
    sd = np.sqrt(np.maximum(np.diag(covariance), 1e-200))
    correlation = covariance / np.outer(sd, sd) + 1e-12 * np.eye(len(sd))
    return np.linalg.inv(np.linalg.cholesky(correlation)) / sd


def learn_set(points: Array) -> LearnedSet:
    """The best of a quadratic rule, a linear one and a threshold on each feature."""
    centres = points.mean(axis=2)
    centred = points - centres[..., None]
    covariances = centred @ centred.transpose(0, 2, 1) / points.shape[2]
    pooled = _whitener(covariances.mean(axis=0))
    metrics = [np.stack([_whitener(each) for each in covariances]), np.stack([pooled, pooled])]
    scores = [_score(centres, whiteners, points) for whiteners in metrics]
    near, far = np.square(points - centres[:, None, :, None])
    metrics += list(np.eye(len(pooled))[:, None, None].repeat(2, axis=1))
    scores += list((far - near).swapaxes(0, 1))
    candidates = []
    for whiteners, (lead, margin) in zip(metrics, map(_best_margin, scores), strict=True):
        candidates.append(LearnedSet(centres, whiteners, margin, lead))
    return max(candidates, key=lambda candidate: candidate.lead)
