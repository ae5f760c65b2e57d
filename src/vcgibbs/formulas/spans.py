"""What the fixed terms and the factors can fit, as in an analysis of variance."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import LinearOperator, lsqr

from vcgibbs.model.data import Array
from vcgibbs.model.design import Design, Term, is_nested

NEGLIGIBLE = 1e-10  # of a unit vector's squared length
MAX_ROUNDS = 200  # of least squares with crossed factors; stopping early overstates the residual


class Residual(NamedTuple):
    """What is left when every factor is fitted as if it were fixed.

    Attributes:
        squares: The sum of squares; exactly 0 if it is only rounding error.
        freedom: The degrees of freedom. With crossed factors it may be a few too low.
    """

    squares: float
    freedom: float


def basis(x: Array, intercept: bool) -> Array:
    """Orthonormal columns with the span of x, which begins with ones if there is an intercept."""
    if intercept:
        x = x - np.append(0, x[:, 1:].mean(axis=0))
    return np.linalg.qr(x)[0]


def indicators(factor: Term) -> sparse.csr_array:
    """Z, with each column scaled to length 1. Z Z′ then replaces values by their level's mean."""
    rows, entries = len(factor.codes), np.bincount(factor.codes)[factor.codes] ** -0.5
    return sparse.csr_array((entries, factor.codes, np.arange(rows + 1)))


def freedom(factor: Term, fixed: Array) -> int:
    """The dimensions that a factor adds to the orthonormal columns `fixed`."""
    of_levels = indicators(factor).T @ fixed
    shared = np.linalg.eigvalsh(of_levels.T @ of_levels) > 1 - NEGLIGIBLE
    return len(factor.levels) - int(shared.sum())


def _pieces(first: Term, second: Term) -> int:
    """The connected pieces of the design. Each is a dimension that the two factors share."""
    count, ends = len(first.levels) + len(second.levels), second.codes + len(first.levels)
    links = sparse.coo_array((np.ones(len(ends)), (first.codes, ends)), shape=(count, count))
    return int(connected_components(links, directed=False, return_labels=False))


def residual(design: Design, fixed: Array) -> Residual:
    """The largest factor and the columns `fixed` are fitted exactly, and any others by LSQR."""
    finest: list[Term] = []
    for factor in sorted(design.terms, key=lambda each: (-len(each.levels), each.name)):
        if not any(is_nested(child, factor) for child in finest):
            finest.append(factor)
    largest = indicators(finest[0])
    within = fixed - largest @ (largest.T @ fixed)
    squares, axes = np.linalg.eigh(within.T @ within)
    within = within @ (axes[:, squares > NEGLIGIBLE] / np.sqrt(squares[squares > NEGLIGIBLE]))

    def unfitted(values: Array) -> Array:
        values = values - largest @ (largest.T @ values)
        return values - within @ (within.T @ values)

    left, rank = unfitted(design.y), len(finest[0].levels) + within.shape[1]
    if len(finest) > 1 and left.any():
        z, length = sparse.hstack(list(map(indicators, finest[1:])), "csr"), np.linalg.norm(left)
        rest = LinearOperator(z.shape, lambda b: unfitted(z @ b), lambda r: z.T @ unfitted(r))
        # The damping keeps rounding error from being fitted, where `rest` is 0 but for that.
        effects = lsqr(rest, left / length, 1e-8, atol=1e-12, btol=1e-12, iter_lim=MAX_ROUNDS)[0]
        left = left - length * (rest @ effects)
    for i, factor in enumerate(finest[1:], 1):
        rank += len(factor.levels) - max(_pieces(factor, other) for other in finest[:i])
    rounding = 1e-10 if len(finest) > 1 else 1e-13
    exact = np.linalg.norm(left) <= rounding * np.linalg.norm(design.y)
    return Residual(0.0 if exact else float(left @ left), len(left) - rank)
