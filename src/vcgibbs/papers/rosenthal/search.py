"""Search R* for its worst starts. What a search finds is evidence, not a supremum."""

import itertools

import numpy as np

from vcgibbs.model.data import Array
from vcgibbs.papers.rosenthal.recursion import BalancedSummary, fixed_point, recurse
from vcgibbs.papers.rosenthal.sets import large_set

LARGEST_R = 1e30  # R* has no upper limit on r


def point_in_large_set(design: BalancedSummary, cube: Array) -> Array:
    """Map the unit cube, on the last axis, onto the points of R* that some (μ, θ) really has.

    Such points are those of θᵢ = Ȳ + t + spread·(Ȳᵢ − Ȳ), with μ anywhere: then r is at least
    spread²·v2, and s = v1 + (1 − spread)²·v2 + t².
    """
    size, direction, shift = np.moveaxis(cube, -1, 0)
    (low, _, _), (_, top, farthest) = large_set(design)
    _, _, v1, v2 = design
    r = low * (LARGEST_R / low) ** size**3  # most of the cube goes to r near its limit
    room = np.sqrt((top - v1) / v2)
    least, most = np.maximum(-np.sqrt(r / v2), 1 - room), np.minimum(np.sqrt(r / v2), 1 + room)
    misfit = v1 + (1 - (least + direction * (most - least))) ** 2 * v2
    t = (2 * shift - 1) * np.minimum(farthest, np.sqrt(np.maximum(top - misfit, 0)))
    return np.stack([r, np.minimum(misfit + t**2, top), t], axis=-1)


def lattice(design: BalancedSummary, *steps: int) -> Array:
    """Points of R*, its faces included, with this many steps along each side of the cube."""
    cube = itertools.product(*(np.linspace(0, 1, count) for count in steps))
    return point_in_large_set(design, np.array(list(cube)))


def contraction_constant(v1: float, v2: float) -> float:
    """Lemma 5's C2: J times the largest derivative of (*) over R*'s r and s, as J grows."""
    design = BalancedSummary(1, 1e7, v1, v2)
    points = lattice(design, 9, 5, 5)[:, None] * [1, 1, 0]
    steps = 1e-4 * np.maximum(points, 0.01) * np.eye(3)
    change = recurse(design, points + steps) - recurse(design, points - steps)
    near = points[:, 0, 0] < 100 * v2
    return float(design.J * np.abs(change / (2 * steps.sum(axis=2, keepdims=True)))[near].max())


def maps_inward(design: BalancedSummary) -> bool:
    """Does (*) take every point tried strictly inside R*? Lemma 6 needs exactly this of J."""
    if fixed_point(design)[0] <= 0:
        return False
    box, after = large_set(design), recurse(design, lattice(design, 25, 21, 21))
    return bool(np.all((box.low < after) & (after < box.high)))
