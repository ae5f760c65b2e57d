"""What the fixed terms and the factors can fit, as in an analysis of variance."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import LinearOperator, lsqr

from vcgibbs.model.data import Array
from vcgibbs.model.design import Design, Term, is_nested
from vcgibbs.model.groupings import Matrix, columns_of, groupings_of, level_bases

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


def span_of(term: Term) -> Matrix:
    """Orthonormal columns with the span of the term's Z. Some may be 0."""
    return level_bases(term.codes, columns_of(term))[0].T


def _rank(span: Matrix) -> int:
    return round(float(span.data @ span.data))


def freedom(term: Term, fixed: Array) -> int:
    """The dimensions that a term adds to the orthonormal columns `fixed`."""
    of_levels = (span := span_of(term)).T @ fixed
    shared = np.linalg.eigvalsh(of_levels.T @ of_levels) > 1 - NEGLIGIBLE
    return _rank(span) - int(shared.sum())


def _contains(term: Term, other: Term) -> bool:
    return set(other.columns) <= set(term.columns) and is_nested(term, other)


def _pieces(first: Term, second: Term) -> int:
    """The connected pieces of the design. Each is a dimension for each shared column."""
    count, ends = len(first.levels) + len(second.levels), second.codes + len(first.levels)
    links = sparse.coo_array((np.ones(len(ends)), (first.codes, ends)), shape=(count, count))
    return int(connected_components(links, directed=False, return_labels=False))


def residual(design: Design, fixed: Array) -> Residual:
    """The largest factor and the columns `fixed` are fitted exactly, and any others by LSQR."""
    finest: list[Term] = []
    for grouping in sorted(groupings_of(design.terms), key=lambda x: (-x.effects, x.term.name)):
        if not any(_contains(child, grouping.term) for child in finest):
            finest.append(grouping.term)
    largest, *others = map(span_of, finest)
    within = fixed - largest @ (largest.T @ fixed)
    squares, axes = np.linalg.eigh(within.T @ within)
    within = within @ (axes[:, squares > NEGLIGIBLE] / np.sqrt(squares[squares > NEGLIGIBLE]))

    def unfitted(values: Array) -> Array:
        values = values - largest @ (largest.T @ values)
        return values - within @ (within.T @ values)

    left, rank = unfitted(design.y), _rank(largest) + within.shape[1]
    if len(finest) > 1 and left.any():
        z, length = sparse.hstack(others, "csr"), np.linalg.norm(left)
        rest = LinearOperator(z.shape, lambda b: unfitted(z @ b), lambda r: z.T @ unfitted(r))
        # The damping keeps rounding error from being fitted, where `rest` is 0 but for that.
        effects = lsqr(rest, left / length, 1e-8, atol=1e-12, btol=1e-12, iter_lim=MAX_ROUNDS)[0]
        left = left - length * (rest @ effects)
    for i, (term, span) in enumerate(zip(finest[1:], others, strict=True), 1):
        shared = (_pieces(term, x) * len({*term.columns} & {*x.columns}) for x in finest[:i])
        rank += max(_rank(span) - max(shared), 0)
    rounding = 1e-10 if len(finest) > 1 else 1e-13
    exact = np.linalg.norm(left) <= rounding * np.linalg.norm(design.y)
    return Residual(0.0 if exact else float(left @ left), len(left) - rank)
