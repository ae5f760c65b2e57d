"""Polynomials that stand in for a likelihood which is too slow to evaluate at every point.

It is slow if the design has many levels, or if it has many coefficients. For the first we
interpolate log det V and the cross-products. For the second we interpolate the few numbers that
are left once the coefficients are integrated out.
"""

import math

import numpy as np

from vcgibbs.model.data import Array
from vcgibbs.model.mixed.density import Marginal, Target
from vcgibbs.model.mixed.likelihood import Expansion, Products
from vcgibbs.model.mixed.polynomial import Goal, Polynomial, polynomial_through


def _packed(log_det: float, cross: Array, observations: float) -> tuple[Array, Array]:
    """The numbers to interpolate, and about how much the log density moves with each.

    They are the L and log D of L D L′, which keeps the cross-products positive definite and small
    ones accurate.
    """
    lower = np.linalg.cholesky(cross)
    roots, (i, j) = np.diag(lower), np.tril_indices(len(cross), -1)
    spreads = np.append(roots[:-1], roots[-1] / np.sqrt(observations))
    values = np.concatenate([[log_det], 2 * np.log(roots), (lower / roots)[i, j]])
    # Errors in the entries of L add up as independent ones do.
    entries = roots[j] / spreads[i] / math.sqrt(max(1, len(i) / 3))
    return values, np.concatenate([[0.5], (roots / spreads) ** 2 / 2, entries])


def _products_at(target: Target, expansion: Expansion, shifts: Array) -> tuple[float, Array]:
    log_det, cross, squares = expansion(shifts[:, None])
    # The addition is in case X fits every row. With known errors any constant would do.
    cross[-1, -1] += squares + (target.known or 1e-30 * target.within_of(target.start))
    return log_det[0], cross[..., 0]


def with_products_interpolated(target: Target, goal: Goal) -> tuple[Target, float]:
    """With a likelihood that is a polynomial on the model's box, and about its largest error."""
    box, columns = target.box, target.rows.shape[1]

    def exact(place: Array) -> tuple[Array, Array]:
        expansion = target.likelihood(box.ratios(place), np.eye(columns))
        return _packed(*_products_at(target, expansion, 0 * place), target.observations)

    polynomial = polynomial_through(exact, len(box.sizes), goal)

    def about(ratios: Array, basis: Array) -> Expansion:
        def at(shifts: Array) -> Products:
            values = polynomial(box.coordinates(ratios * np.exp(shifts.T)))
            lower = np.zeros((columns, columns, values.shape[1]))
            lower[np.tril_indices(columns, -1)] = values[columns + 1 :]
            lower[range(columns), range(columns)] = 1
            root = np.tensordot(basis.T, lower * np.exp(values[1 : columns + 1] / 2), 1)
            return Products(values[0], _times_transpose(root))

        return at

    return target._replace(likelihood=about), polynomial.error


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
    size, middle = target.rows.shape[1] - 1, target.box.ratios(0.5)
    # Turn the coefficients so that only the last is in the row that is kept.
    basis = np.eye(size + 1)
    basis[:size, :size] = np.linalg.qr(kept[:, :size].T, mode="complete")[0][:, ::-1]
    expansion, prior = target.likelihood(middle, basis), (others @ basis).T @ (others @ basis)
    low, high = np.log(withins)
    gone = size - len(kept)

    def exact(place: Array) -> tuple[Array, Array]:
        shifts = np.log(np.maximum(box.ratios(place[:-1]) / middle, 1e-100))
        log_det, cross = _products_at(target, expansion, shifts)
        lower = np.linalg.cholesky(cross + math.exp(low + (high - low) * place[-1]) * prior)
        log_det += 2 * np.log(np.diag(lower)[:gone]).sum()
        return _packed(log_det, lower[gone:, gone:] @ lower[gone:, gone:].T, target.observations)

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
