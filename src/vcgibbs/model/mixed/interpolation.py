"""Polynomials that stand in for a likelihood which is too slow to evaluate at every point.

It is slow if the design has many levels, or if it has many coefficients. For the first we
interpolate log det V and the cross-products. For the second we interpolate the few numbers that
are left once the coefficients are integrated out.
"""

import math
from collections.abc import Callable

import numpy as np

from vcgibbs.model.data import Array
from vcgibbs.model.mixed.density import Marginal, Target, pieces
from vcgibbs.model.mixed.likelihood import Expansion, Products
from vcgibbs.model.mixed.polynomial import Goal, Polynomial, polynomial_through


def _packed(log_dets: Array, crosses: Array, observations: float) -> tuple[Array, Array]:
    """The numbers to interpolate, and about how much the log density moves with each.

    They are the L and log D of L D L′, which keeps the cross-products positive definite and small
    ones accurate. Every array has a row for each point.
    """
    if not np.isfinite(crosses).all():
        raise np.linalg.LinAlgError
    lower = np.linalg.cholesky(crosses)
    roots, (i, j) = np.diagonal(lower, 0, 1, 2), np.tril_indices(lower.shape[1], -1)
    spreads = np.column_stack([roots[:, :-1], roots[:, -1] / np.sqrt(observations)])
    values = np.column_stack([log_dets, 2 * np.log(roots), (lower / roots[:, None])[:, i, j]])
    # Errors in the entries of L add up as independent ones do.
    entries = roots[:, j] / spreads[:, i] / math.sqrt(max(1, len(i) / 3))
    return values, np.column_stack([np.full(len(roots), 0.5), (roots / spreads) ** 2 / 2, entries])


def _products_in_box(target: Target, basis: Array) -> Callable[[Array], tuple[Array, Array]]:
    """log det V and the cross-products, from the box's coordinates. Each has a row a point."""
    middle = target.box.ratios(0.5)
    expansion = target.likelihood(middle, basis)

    def at(places: Array) -> tuple[Array, Array]:
        shifts = np.log(np.maximum(target.box.ratios(places) / middle, 1e-40))
        parts = [expansion(shifts[x].T) for x in pieces(len(places), 2**20 // target.numbers + 1)]
        crosses = np.concatenate([each.cross for each in parts], -1).transpose(2, 0, 1)
        # The addition is in case X fits every row. With known errors any constant would do.
        crosses[:, -1, -1] += parts[0].squares
        crosses[:, -1, -1] += target.known or 1e-30 * target.within_of(target.start)
        return np.concatenate([each.log_det for each in parts]), crosses

    return at


def with_products_interpolated(target: Target, goal: Goal) -> tuple[Target, float]:
    """With a likelihood that is a polynomial on the target's box, and about its largest error."""
    box, columns = target.box, target.rows.shape[1]
    exact = _products_in_box(target, np.eye(columns))
    polynomial = polynomial_through(
        lambda places: _packed(*exact(places), target.observations), len(box.sizes), goal
    )

    def about(ratios: Array, basis: Array) -> Expansion:
        def at(shifts: Array) -> Products:
            values = polynomial(box.coordinates(ratios * np.exp(shifts.T)))
            lower = np.zeros((columns, columns, values.shape[1]))
            lower[np.tril_indices(columns, -1)] = values[columns + 1 :]
            lower[range(columns), range(columns)] = 1
            root = np.tensordot(basis.T, lower * np.exp(values[1 : columns + 1] / 2), 1)
            return Products(values[0], _times_transpose(root))

        return at

    return target._replace(likelihood=about, numbers=(columns + 4) ** 2), polynomial.error


def _times_transpose(roots: Array) -> Array:
    if len(roots) < 10:
        return np.einsum("ikn,jkn->ijn", roots, roots)
    stack = np.ascontiguousarray(roots.transpose(2, 0, 1))
    return np.ascontiguousarray((stack @ stack.mT).transpose(1, 2, 0))


def with_marginal_interpolated(target: Target, withins: Array, goal: Goal) -> tuple[Target, float]:
    """With a polynomial for the likelihood of the variances alone, and about its largest error.

    The coefficients' prior makes that depend on σe² as well as on the ratios. It does so gently,
    and the polynomial follows it between the two `withins`. The first row of the prior, which is
    the intercept's if that has one, is left out and applied exactly.
    """
    box, (kept, others) = target.box, np.vsplit(target.rows, [1])
    size = target.rows.shape[1] - 1
    # Turn the coefficients so that only the last is in the row that is kept.
    basis = np.eye(size + 1)
    basis[:size, :size] = np.linalg.qr(kept[:, :size].T, mode="complete")[0][:, ::-1]
    products, prior = _products_in_box(target, basis), (others @ basis).T @ (others @ basis)
    low, high = np.log(withins)
    gone = size - len(kept)

    def exact(places: Array) -> tuple[Array, Array]:
        log_dets, crosses = products(places[:, :-1])
        variances = np.exp(low + (high - low) * places[:, -1])
        lower = np.linalg.cholesky(crosses + variances[:, None, None] * prior)
        log_dets += 2 * np.log(np.diagonal(lower, 0, 1, 2)[:, :gone]).sum(1)
        left = lower[:, gone:, gone:]
        return _packed(log_dets, left @ left.mT, target.observations)

    polynomial = polynomial_through(exact, len(box.sizes) + 1, goal)
    marginal = _marginal(target, polynomial, (low, high), (kept @ basis)[:, -2:])
    return target._replace(marginal=marginal), polynomial.error


def _marginal(
    target: Target, polynomial: Polynomial, withins: tuple[float, float], kept: Array
) -> Marginal:
    freedom, (low, high) = target.observations - (target.rows.shape[1] - 1), withins

    def log_likelihood(ratios: Array, within: Array, multiplier: Array | float) -> Array:
        height = (np.log(within) - low) / (high - low)
        values = polynomial(np.column_stack([target.box.coordinates(ratios), height]))
        deviance = freedom * np.log(within) + values[0]
        if not len(kept):
            return -(deviance + np.exp(values[1]) / within) / 2
        _, log_information, log_squares, estimate = values
        (weight, prior_mean), deviance = kept[0], deviance + np.exp(log_squares) / within
        variance = multiplier + weight**2 * within * np.exp(-log_information)
        deviance += (
            log_information + np.log(variance) + (weight * estimate - prior_mean) ** 2 / variance
        )
        return -deviance / 2

    return log_likelihood
