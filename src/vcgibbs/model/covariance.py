"""Covariance matrices of a term's effects: coordinates for them, and their priors.

A matrix of d columns is given by its variances and by the *odds* (1 + r) / (1 − r) of each
canonical partial correlation r: that of two columns given all those before the first. Any positive
numbers then make a covariance matrix (Lewandowski, Kurowicka and Joe 2009). Pairs are in the order
of `pairs`. Stacks of matrices have their rows and columns first.
"""

import itertools
from typing import Literal, NamedTuple

import numpy as np

from vcgibbs.model.data import Array
from vcgibbs.model.prior import VarianceLaw, half_t

Family = Literal["huang-wand", "inverse-wishart", "lkj"]


class CovarianceLaw(NamedTuple):
    """The prior of a term with several columns.

    Attributes:
        freedom: Huang and Wand's ν, the inverse Wishart's degrees of freedom, or LKJ's η.
        scales: By column, Huang and Wand's A, or the diagonal of the inverse Wishart's scale.
            LKJ has none: it is a law for the correlations, and each variance has its own.
        centred: The law is that of the effects when every column but the intercept has mean 0.
    """

    family: Family
    freedom: float
    scales: tuple[float, ...] = ()
    centred: bool = False


def pairs(width: int) -> list[tuple[int, int]]:
    return list(itertools.combinations(range(width), 2))


def root_of(variances: Array, odds: Array) -> Array:
    """The lower Cholesky factor."""
    width = len(variances)
    root, left = np.zeros((width, *variances.shape)), np.sqrt(variances)
    for (column, row), each in zip(pairs(width), odds, strict=True):
        root[row, column] = left[row] * (each - 1) / (each + 1)
        left[row] *= 2 * np.sqrt(each) / (each + 1)
    root[range(width), range(width)] = left
    return root


def root_change(variances: Array, odds: Array, shifts: Array) -> Array:
    """What is added to `root_of` at one point when the logs of its coordinates are shifted.

    It is accurate however small the shifts are. They are indexed (coordinate, point).
    """
    width = len(variances)
    change, left = np.zeros((width, width, shifts.shape[1])), np.sqrt(variances)
    growth = shifts[:width] / 2  # of the log of what is left of each row
    for (column, row), old, shift in zip(pairs(width), odds, shifts[width:], strict=True):
        new, step = old * np.exp(shift), old * np.expm1(shift) / (old + 1)
        change[row, column] = left[row] * (np.expm1(growth[row]) * (new - 1) + 2 * step) / (new + 1)
        left[row] *= 2 * np.sqrt(old) / (old + 1)
        growth[row] += shift / 2 - log_of_growth(step, (new + 1) / (old + 1))
    change[range(width), range(width)] = left[:, None] * np.expm1(growth)
    return change


def log_of_growth(change: Array, growth: Array) -> Array:
    """The log of growth = 1 + change, from whichever of the two is the more accurate."""
    return np.where(change > -0.5, np.log1p(np.maximum(change, -0.5)), np.log(growth))


def coordinates_of(root: Array) -> tuple[Array, Array]:
    """The inverse of `root_of`. A column of the root may have either sign."""
    odds = np.empty((len(pairs(len(root))), *root.shape[2:]))
    for i, (column, row) in enumerate(pairs(len(root))):
        left = np.sqrt(np.square(root[row, column + 1 :]).sum(0) + 1e-300)
        entry = np.where(root[column, column] < 0, -root[row, column], root[row, column])
        odds[i] = np.exp(2 * np.clip(np.arcsinh(entry / left), -50, 50))
    return np.square(root).sum(1), odds


def correlations_of(root: Array) -> Array:
    """By pair. It is NaN where a variance is 0."""
    unit = root / np.sqrt(np.square(root).sum(1, keepdims=True))
    found = [(unit[i] * unit[j]).sum(0) for i, j in pairs(len(root))]
    return np.clip(np.reshape(found, (len(found), *root.shape[2:])), -1, 1)


def _log_unexplained(odds: Array) -> Array:
    """log(1 − r²)."""
    return np.log(4 / (2 + odds + 1 / odds))


def log_jacobian(variances: Array, odds: Array) -> Array:
    """Of the matrix's entries with respect to the logs of its coordinates, up to a constant."""
    width = len(variances)
    powers = np.array([width - column for column, _ in pairs(width)]) / 2
    return (width + 1) / 2 * np.log(variances).sum(0) + powers @ _log_unexplained(odds)


def _precision_diagonal(root: Array) -> Array:
    inverse = np.zeros_like(root)
    for i in range(len(root)):
        inverse[i, i] = 1
        inverse[i] = (inverse[i] - (root[i, :i, None] * inverse[:i]).sum(0)) / root[i, i]
    return np.square(inverse).sum(0)


def log_prior(law: CovarianceLaw, variances: Array, odds: Array) -> Array:
    """Of the logs of the coordinates, indexed (coordinate, point). LKJ's is of the odds alone."""
    width, freedom, scales = len(variances), law.freedom, np.array(law.scales)[:, None]
    log_det = _log_unexplained(odds).sum(0)
    if law.family == "lkj":
        return (freedom - 1) * log_det + log_jacobian(np.ones_like(variances), odds)
    log_det += np.log(variances).sum(0)
    diagonal = _precision_diagonal(root_of(variances, odds))
    if law.family == "inverse-wishart":
        twice = (freedom + width + 1) * log_det + (scales * diagonal).sum(0)
    else:
        twice = (freedom + width) * np.log(freedom * diagonal + scales**-2.0).sum(0)
        twice += (freedom + 2 * width) * log_det
    return log_jacobian(variances, odds) - twice / 2


def variance_laws(law: CovarianceLaw) -> list[VarianceLaw]:
    """The law of each column's variance by itself. LKJ has none."""
    if law.family == "huang-wand":
        return [half_t(law.freedom, scale**2) for scale in law.scales]
    shape = (law.freedom - len(law.scales) + 1) / 2
    return [VarianceLaw(shape, scale / 2) for scale in law.scales]


def correlation_shape(law: CovarianceLaw, width: int) -> float:
    """Each correlation by itself has a density proportional to (1 − r²)^(shape − 1)."""
    if law.family == "lkj":
        return law.freedom + (width - 2) / 2
    return law.freedom / 2 if law.family == "huang-wand" else (law.freedom - width + 1) / 2


def for_columns_over(law: CovarianceLaw, sizes: Array) -> CovarianceLaw:
    """The same law, of the effects of columns that are divided by these sizes."""
    power = 1 if law.family == "huang-wand" else 2
    return law._replace(scales=tuple(a * x**power for a, x in zip(law.scales, sizes, strict=False)))
