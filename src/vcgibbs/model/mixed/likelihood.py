"""What a design supplies: log det V and [X y]′ V⁻¹ [X y], where V = I + Σ λ_f Z_f Z_f′.

Stacks of matrices have the stack last, (row, column, point), so that loops over a small matrix
are vectorised over the points.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from vcgibbs.model.covariance import log_of_growth, root_change, root_of
from vcgibbs.model.data import Array
from vcgibbs.model.mixed.stacks import exchange, times, transposed


class Products(NamedTuple):
    """The two quantities at many ratios λ. Large terms may be given as differences.

    Attributes:
        log_det: log det V, less any constant.
        cross: The cross-products, but with `squares` taken from y′ V⁻¹ y.
        squares: One number for all the points.
    """

    log_det: Array
    cross: Array
    squares: float = 0.0


# From log(λ / λ₀), indexed (factor, point).
Expansion = Callable[[Array], Products]
# From the ratios λ₀ at an anchor, and a matrix by which [X y] is to be multiplied.
Likelihood = Callable[[Array, Array], Expansion]


def eliminate(matrices: Array, count: int) -> tuple[Array, Array]:
    """The first columns of each Cholesky factor, and the Schur complement that they leave.

    Where rounding has swallowed a pivot the results are NaN.
    """
    lower = np.zeros((len(matrices), count, matrices.shape[-1]))
    for j in range(count):
        column = matrices[j:, j] - np.einsum("ikn,kn->in", lower[j:, :j], lower[j, :j])
        pivot = np.where(column[0] > 1e-15 * matrices[j, j], column[0], np.nan)
        lower[j:, j] = column / np.sqrt(pivot)
    below = lower[count:]
    return lower, matrices[count:, count:] - np.einsum("ikn,jkn->ijn", below, below)


def triangle_of(rows: Array) -> Array:
    """The R of their QR factorisation, with a diagonal of 0 or more: LAPACK leaves signs open."""
    upper = np.linalg.qr(rows, mode="r")
    signs = np.where(np.diagonal(upper, axis1=-2, axis2=-1) < 0, -1.0, 1.0)
    return np.asarray(signs[..., None] * upper)


def diagonals(matrices: Array) -> Array:
    """Indexed (position, point)."""
    return np.diagonal(matrices).T


def by_strata(dimensions: Array, loadings: Array, rows: Sequence[Array]) -> Likelihood:
    """For a V with the eigenvalue 1 + loadings[s] · λ on dimensions[s] axes, in each stratum s.

    rows[s] holds [X y] along those axes. Each stratum enters by its change from the anchor, so
    that nothing is lost however many dimensions it has.
    """

    def about(ratios: Array, basis: Array) -> Expansion:
        spreads = 1 + loadings @ ratios
        shares = loadings * ratios / spreads[:, None]
        grams = np.stack([(turned := each @ basis).T @ turned for each in rows], -1) / spreads
        flat, squares = grams.reshape(-1, len(rows)), grams[-1, -1]

        def at(shifts: Array) -> Products:
            growth = 1 / spreads[:, None] + shares @ np.exp(shifts)
            change = shares @ np.expm1(shifts)
            logs = log_of_growth(change, growth)
            cross = (flat @ (1 / growth)).reshape(len(basis), len(basis), -1)
            cross[-1, -1] = -squares @ (change / growth)
            return Products(dimensions @ logs, cross, float(squares.sum()))

        return at

    return about


def by_copies(count: float, root: Array, copies: Array, within: Array) -> Likelihood:
    """The same for a V with `count` blocks I + R Λ Λ′ R′, and 1 on its other axes.

    `copies` holds [X y] along the blocks' axes, indexed (copy, row, column), and `within` along
    the others. The axes are turned and scaled so that each block is I at the anchor.
    """
    width = len(root)
    identity = np.eye(width)[..., None]

    def about(ratios: Array, basis: Array) -> Expansion:
        variances, odds = np.split(ratios, [width])
        anchor = root_of(variances[:, None], odds[:, None])
        axes, lengths, _ = np.linalg.svd(root @ anchor[..., 0])
        spreads = 1 + lengths**2
        scaling = axes.T / np.sqrt(spreads)[:, None]
        turned, rest = scaling @ copies @ basis, within @ basis
        grams = np.einsum("cai,cbj->ijab", turned, turned).reshape(len(basis), len(basis), -1)
        old, fixed = np.tensordot(scaling @ root, anchor, 1), rest.T @ rest
        squares = float(np.square(turned[..., -1]).sum() + fixed[-1, -1])

        def at(shifts: Array) -> Products:
            step = np.tensordot(scaling @ root, root_change(variances, odds, shifts), 1)
            half = times(step, transposed(old + step / 2))
            change, new = half + transposed(half), old + step
            afresh = identity / spreads[:, None] + times(new, transposed(new))
            growth = np.where(np.abs(change).max((0, 1)) < 0.5, identity + change, afresh)
            lower = eliminate(growth, width)[0]
            of_pivots = diagonals(change) - np.square(lower * (1 - identity)).sum(1)
            log_det = count * log_of_growth(of_pivots, diagonals(lower) ** 2).sum(0)
            exchange(inverse := growth, width)
            cross = grams @ inverse.reshape(width**2, -1) + fixed[..., None]
            cross[-1, -1] = -grams[-1, -1] @ times(inverse, change).reshape(width**2, -1)
            return Products(log_det, cross, squares)

        return at

    return about
