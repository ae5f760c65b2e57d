"""A polynomial through a function on the unit cube, for as few evaluations as can be.

It interpolates on a sparse grid of Leja points, adding terms where the last were largest (Chkifa,
Cohen and Schwab 2014), so each term costs one evaluation.
"""

import functools
import itertools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from vcgibbs.model.data import Array
from vcgibbs.model.mixed.density import pieces

MAX_DEGREE = 80
AT_ONCE = 8  # terms within this factor of the largest are built upon together
Degrees = tuple[int, ...]


class Goal(NamedTuple):
    """Stop at this error, or after this many evaluations."""

    tolerance: float
    evaluations: int


class Polynomial:
    """Each term's degrees and coefficients, and the size of the largest of the last terms."""

    def __init__(self, degrees: Array, coefficients: Array, error: float) -> None:
        order = np.argsort(np.count_nonzero(degrees, axis=1), kind="stable")
        self.degrees, self.coefficients, self.error = degrees[order], coefficients[order], error
        # A term is an earlier one times a polynomial in its last axis, so it costs one product.
        places = {tuple(term): i for i, term in enumerate(self.degrees.tolist())}
        axes = self.degrees.shape[1] - 1 - (self.degrees[:, ::-1] > 0).argmax(1)
        earlier = self.degrees.copy()
        earlier[range(len(axes)), axes] = 0
        self._earlier = np.array([places[tuple(term)] for term in earlier.tolist()])
        self._firsts = np.cumsum(np.append(0, degrees.max(0) + 1))
        self._factors = self._firsts[axes] + self.degrees[range(len(axes)), axes]
        self._ends = np.cumsum(np.bincount(np.count_nonzero(degrees, axis=1)))

    def __call__(self, coordinates: Array) -> Array:
        """Indexed (value, point). Outside the cube it has its value at the nearest side."""
        parts = pieces(len(coordinates), max(128, 2**17 // len(self.degrees)))
        return np.hstack([self._at(np.clip(coordinates[part], 0, 1)) for part in parts])

    def _at(self, coordinates: Array) -> Array:
        points, heights = _leja()
        factors = np.ones((self._firsts[-1], len(coordinates)))
        for x, (first, end) in zip(coordinates.T, itertools.pairwise(self._firsts), strict=True):
            top = end - first - 1
            factors[first + 1 : end] = np.cumprod(x - points[:top, None], axis=0)
            factors[first:end] /= heights[: top + 1, None]
        terms = np.empty((len(self.degrees), len(coordinates)))
        terms[0] = 1
        for own in map(slice, self._ends[:-1], self._ends[1:]):
            np.multiply(terms[self._earlier[own]], factors[self._factors[own]], out=terms[own])
        return self.coefficients.T @ terms


@functools.cache
def _leja() -> tuple[Array, Array]:
    """Points of [0, 1], each as far as can be from those before, and that product of distances."""
    grid = (1 + np.cos(np.linspace(0, np.pi, 4001))) / 2
    points, heights, product = [0.5], [1.0], np.ones(len(grid))
    for _ in range(MAX_DEGREE):
        product *= grid - points[-1]
        best = np.abs(product).argmax()
        points.append(grid[best])
        heights.append(product[best])
    return np.array(points), np.array(heights)


def _moved(degrees: Degrees, axis: int, step: int) -> Degrees:
    return (*degrees[:axis], degrees[axis] + step, *degrees[axis + 1 :])


def _next_terms(term: Degrees, settled: set[Degrees]) -> list[Degrees]:
    """Those of one degree more for which every term of one degree less has been built upon."""
    axes = range(len(term))
    above = (_moved(term, axis, 1) for axis in axes if term[axis] < MAX_DEGREE)
    return [x for x in above if all(_moved(x, axis, -1) in settled for axis in axes if x[axis])]


def polynomial_through(
    function: Callable[[Array], tuple[Array, Array]], axes: int, goal: Goal
) -> Polynomial:
    """`function` gives its values at some points, and how much an error of 1 in each would matter.

    All three arrays have a row for each point.
    """
    made: list[Degrees] = []
    frontier: dict[Degrees, float] = {}  # terms not yet built upon, and their sizes
    settled: set[Degrees] = set()
    new, polynomial, coefficients = [(0,) * axes], None, []
    while new:
        nodes = _leja()[0][np.array(new)]
        values, importance = function(nodes)
        coefficients.append(values - polynomial(nodes).T if polynomial else values)
        sizes = (np.abs(coefficients[-1]) * importance).sum(1)
        frontier |= dict(zip(new, sizes.tolist(), strict=True))
        made, new = made + new, []
        while frontier and not new and len(made) < goal.evaluations:
            if (largest := max(frontier.values())) <= goal.tolerance:
                break
            least = max(largest / AT_ONCE, goal.tolerance)
            for term in sorted(
                (x for x in frontier if frontier[x] > least), key=frontier.__getitem__
            )[::-1]:
                if len(made) + len(new) < goal.evaluations:
                    del frontier[term]
                    settled.add(term)
                    new += _next_terms(term, settled)
        error = max(frontier.values(), default=0)
        polynomial = Polynomial(np.array(made), np.vstack(coefficients), error)
    assert polynomial
    return polynomial
