"""A weighted, evenly spread sample of points."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.special import softmax

from vcgibbs.errors import InputError
from vcgibbs.model.data import Array
from vcgibbs.model.mixed.lattice import PRIMITIVE_ROOTS, shifted_lattice
from vcgibbs.model.mixed.proposal import Proposal, weighed
from vcgibbs.model.mixed.warp import weighted_quantiles

BATCH = max(PRIMITIVE_ROOTS)
LEAST_BATCHES, MOST_BATCHES = 6, 200
STANDARD_ERROR = 5e-4  # the aim for a probability, so that 0.002 is four of them


class Sample(NamedTuple):
    """Points, and weights that sum to 1, in equal batches that are independent of each other."""

    points: Array
    weights: Array
    batches: int = 1

    def standard_errors(self, parts: Array) -> Array:
        """Of the sums of these parts, which have one for each point along their last axis."""
        centred = parts - parts.sum(-1, keepdims=True) * self.weights
        by_batch = centred.reshape(
            *parts.shape[:-1], self.batches, len(self.weights) // self.batches
        )
        return math.sqrt(self.batches) * by_batch.sum(-1).std(-1, ddof=1)


def _batch(proposal: Proposal, count: int, rng: Generator) -> tuple[Array, Array]:
    """Points, and their log weights."""
    scores = proposal.wide.transform(shifted_lattice(count, proposal.wide.uniforms, rng))
    points, logs = weighed(proposal.warped, proposal.wide, scores)
    return np.where(np.isfinite(logs)[:, None], points, 0), logs


def _together(batches: Sequence[tuple[Array, Array]]) -> Sample:
    points, logs = map(np.concatenate, zip(*batches, strict=True))
    return Sample(points, softmax(logs), len(batches))


def check_accuracy(standard_error: float) -> None:
    """Once no more points can be afforded, twice the aim is accepted."""
    if not standard_error < 2 * STANDARD_ERROR:
        raise InputError(
            "the posterior's quantiles cannot be computed to within 0.002, because the data "
            "leave too many of its variances and correlations open; drop a slope or a factor"
        )


def fixed_sample(proposal: Proposal, batches: int, count: int, rng: Generator) -> Sample:
    """So many batches, each of so many points."""
    return _together([_batch(proposal, count, rng) for _ in range(batches)])


def even_sample(proposal: Proposal, rng: Generator) -> Sample:
    """Batches, until they agree on the chances below each coordinate's quartiles."""
    batches, chances, quartiles = [], [], None
    for count in range(1, MOST_BATCHES + 1):
        points, logs = _batch(proposal, BATCH, rng)
        batches.append((points, logs))
        weights = softmax(logs)
        if quartiles is None:
            quartiles = np.array(
                [weighted_quantiles(x, weights, (0.25, 0.5, 0.75)) for x in points.T]
            )
        chances.append((points.T[:, None] < quartiles[..., None]) @ weights)
        spread = np.var(chances, 0).mean(1).max()
        if count >= LEAST_BATCHES and spread < (count - 1) * STANDARD_ERROR**2:
            break
    check_accuracy(math.sqrt(spread / (count - 1)))
    return _together(batches)


def representatives(sample: Sample, count: int) -> Sample:
    """About so many of the points, to stand for all where a function is slow but smooth.

    One is taken from each of `count` cells of equal mass. Their weights are then corrected, to
    give the right means to polynomials in the coordinates' ranks (Deville and Särndal 1992).
    """
    points, weights = (each[: LEAST_BATCHES * BATCH] for each in (sample.points, sample.weights))
    weights, size = weights / weights.sum(), points.shape[1]
    ranks = np.empty((size, len(weights)))
    for rank, order in zip(ranks, np.argsort(points.T), strict=True):
        rank[order] = 2 * np.cumsum(weights[order]) - 1

    def cut(cell: Array, axis: int, share: float) -> list[Array]:
        cell = cell[np.argsort(ranks[axis % size, cell])]
        mass = np.cumsum(weights[cell])
        return np.split(cell, [np.searchsorted(mass, share * mass[-1])])

    cells = [np.flatnonzero(weights)]
    for depth in range(round(math.log2(count))):
        cells = [half for cell in cells for half in cut(cell, depth, 0.5) if len(half)]
    chosen = [cut(cell, depth + 1, i * math.sqrt(2) % 1)[1][0] for i, cell in enumerate(cells)]
    masses = np.array([weights[cell].sum() for cell in cells])
    degree = max(n for n in range(5) if 4 * math.comb(size + n, n) <= count)
    padded, rows, targets = np.vstack([ranks, np.ones(len(weights))]), [], []
    for term in itertools.combinations_with_replacement(padded, degree):
        values = np.prod(term, axis=0)
        rows.append(values[chosen])
        targets.append(values @ weights - values[chosen] @ masses)
    return Sample(points[chosen], masses + np.linalg.lstsq(rows, targets)[0])
