"""Evenly spread points of the unit cube: a rank-1 lattice, built one coordinate at a time.

Each coordinate's multiplier is the one that leaves the least worst-case error of integration. In
the order of a primitive root's powers, all are tried by one convolution (Nuyens and Cools 2006).
"""

import functools
import math

import numpy as np
from numpy.random import Generator

from vcgibbs.model.data import Array

PRIMITIVE_ROOTS = {127: 3, 509: 2, 2039: 7, 16381: 2}  # by the number of points, which is prime
IMPORTANCE = 0.2  # of each further coordinate in an interaction


@functools.cache
def _lattice(count: int, dimensions: int) -> Array:
    powers = np.array([pow(PRIMITIVE_ROOTS[count], k, count) for k in range(count - 1)])
    x = powers / count
    kernel = 1 + IMPORTANCE * 2 * math.pi**2 * (x * x - x + 1 / 6)
    multipliers, product = [1], kernel
    for _ in range(dimensions - 1):
        errors = np.fft.ifft(np.fft.fft(kernel) * np.fft.fft(product).conj()).real
        # Some are equal by symmetry, and rounding must not choose among them.
        best = int(np.argmax(errors < errors.min() * (1 + 1e-12)))
        multipliers.append(powers[best])
        product = product * np.roll(kernel, -best)
    return np.outer(multipliers, np.arange(count)) % count / count


def shifted_lattice(count: int, dimensions: int, rng: Generator) -> Array:
    """Indexed (coordinate, point). Each point is uniform, and each call is independent."""
    points = _lattice(count, dimensions) + rng.random((dimensions, 1))
    return points - np.floor(points)
