"""A polynomial through a function on the unit cube, for as few evaluations as can be.

It interpolates on a sparse grid of Leja points, adding terms where the last were largest (Chkifa,
Cohen and Schwab 2014), so each term costs one evaluation.
"""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from vcgibbs.model.data import Array

MAX_DEGREE = 80
Degrees = tuple[int, ...]


class Goal(NamedTuple):
    """Stop at this error, or after this many evaluations."""

    tolerance: float
    evaluations: int


class Polynomial(NamedTuple):
    """Each term's degrees and coefficients, and the size of the largest of the last terms."""

    degrees: Array
    coefficients: Array
    error: float

    def __call__(self, coordinates: Array) -> Array:
        """Indexed (value, point). Outside the cube it has its value at the nearest side."""
        return self.coefficients.T @ _terms(self.degrees, np.clip(coordinates, 0, 1))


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


def _terms(degrees: Array, coordinates: Array) -> Array:
    """Products of Newton polynomials, indexed (term, point)."""
    points, heights = _leja()
    terms = np.ones((len(degrees), len(coordinates)))
    for degree, x in zip(degrees.T, coordinates.T, strict=True):
        top = degree.max()
        newton = np.cumprod(np.vstack([np.ones(len(x)), x - points[:top, None]]), axis=0)
        terms *= (newton / heights[: top + 1, None])[degree]
    return terms


def _moved(degrees: Degrees, axis: int, step: int) -> Degrees:
    return (*degrees[:axis], degrees[axis] + step, *degrees[axis + 1 :])


def polynomial_through(
    function: Callable[[Array], tuple[Array, Array]], axes: int, goal: Goal
) -> Polynomial:
    """`function` gives its values at a point, and how much an error of 1 in each would matter."""
    made: set[Degrees] = set()
    frontier: dict[Degrees, float] = {}  # terms not yet built upon, and their sizes
    degrees, coefficients = np.empty((goal.evaluations + axes, axes), int), np.empty((0, 0))

    def add(term: Degrees) -> None:
        nonlocal coefficients
        node, count = _leja()[0][list(term)], len(made)
        values, importance = function(node)
        if count:
            values = values - _terms(degrees[:count], node[None])[:, 0] @ coefficients[:count]
        else:
            coefficients = np.empty((len(degrees), len(values)))
        degrees[count], coefficients[count] = term, values
        frontier[term] = float(np.abs(values) @ importance)
        made.add(term)

    add((0,) * axes)
    while max(frontier.values(), default=0) > goal.tolerance and len(made) < goal.evaluations:
        largest = max(frontier, key=frontier.__getitem__)
        del frontier[largest]
        for new in (_moved(largest, axis, 1) for axis in range(axes) if largest[axis] < MAX_DEGREE):
            below = [_moved(new, axis, -1) for axis in range(axes) if new[axis]]
            if all(each in made and each not in frontier for each in below):
                add(new)
    error = max(frontier.values(), default=0)
    return Polynomial(degrees[: len(made)], coefficients[: len(made)], error)
