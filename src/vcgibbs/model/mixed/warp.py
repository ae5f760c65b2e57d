"""Coordinates in which each margin of the posterior is nearly standard normal.

A variance that may be 0 has a long tail on one side and a wall on the other, and a correlation is
then free. Mixtures of elliptical laws fit such shapes poorly, but fit their normal scores well.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from vcgibbs.model.data import Array
from vcgibbs.model.mixed.density import Density

SCORES = np.linspace(-3, 3, 9)
STEP = SCORES[1] - SCORES[0]


def weighted_quantiles(values: Array, weights: Array, levels: Array | tuple[float, ...]) -> Array:
    """The weights sum to 1."""
    order = np.argsort(values)
    return np.interp(levels, np.cumsum(weights[order]) - weights[order] / 2, values[order])


def _monotone_cubic(knots: Array, scores: Array) -> tuple[Array, Array]:
    """Its values and slopes. It passes through the knots, and goes straight on beyond them."""
    secants = np.diff(knots) / STEP
    # Harmonic means keep it increasing (Fritsch and Butland 1984).
    slopes = np.r_[secants[0], 2 / (1 / secants[:-1] + 1 / secants[1:]), secants[-1]]
    within = np.clip(scores, SCORES[0], SCORES[-1])
    i = np.minimum(((within - SCORES[0]) / STEP).astype(int), len(secants) - 1)
    t, first = (within - SCORES[i]) / STEP, slopes[i]
    second = (3 * secants - 2 * slopes[:-1] - slopes[1:])[i] * t
    third = (slopes[:-1] + slopes[1:] - 2 * secants)[i] * t * t
    slope = first + 2 * second + 3 * third
    return knots[i] + STEP * t * (first + second + third) + slope * (scores - within), slope


class Warped(NamedTuple):
    """A density as one of scores. `knots` has each coordinate's values at SCORES; with none, the
    scores are the coordinates themselves."""

    density: Density
    knots: Array | None = None

    def points_and_slopes(self, scores: Array) -> tuple[Array, Array]:
        assert self.knots is not None
        points, slopes = zip(*map(_monotone_cubic, self.knots, scores.T), strict=True)
        return np.array(points).T, np.array(slopes).T

    def points(self, scores: Array) -> Array:
        return scores if self.knots is None else self.points_and_slopes(scores)[0]

    def __call__(self, scores: Array) -> tuple[Array, Array]:
        """The points, and the log density of their scores."""
        if self.knots is None:
            return scores, self.density(scores)
        points, slopes = self.points_and_slopes(scores)
        return points, self.density(points) + np.log(slopes).sum(1)

    def as_scores(self, centres: Array, roots: Array) -> tuple[Array, Array]:
        """The centres of normal laws, and roots of their covariances, to first order."""
        if self.knots is None:
            return centres, roots
        table = np.r_[-1e4, np.linspace(SCORES[0], SCORES[-1], 200), 1e4]
        images = self.points_and_slopes(np.outer(table, np.ones(len(self.knots))))[0]
        scores = np.array(
            [np.interp(*each, table) for each in zip(centres.T, images.T, strict=True)]
        )
        return scores.T, roots / self.points_and_slopes(scores.T)[1][..., None]


def normal_scores(density: Density, points: Array, weights: Array) -> Warped:
    """From weighted points of the posterior."""
    weights = weights / weights.sum()
    knots = np.array([weighted_quantiles(each, weights, ndtr(SCORES)) for each in points.T])
    # One heavy point can bring two quantiles together.
    least = 0.002 * np.ptp(knots, axis=1, keepdims=True) + 1e-300
    gaps = np.maximum(np.diff(knots), least)
    return Warped(density, knots[:, :1] + np.pad(np.cumsum(gaps, 1), ((0, 0), (1, 0))))
