"""The prior of a term with several columns, as lines of a model file.

JAGS draws a Wishart precision from its conditional law. Every other node here takes slice steps,
so it is free of units or in those of its posterior spread.
"""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from vcgibbs.analysis.burnin.jags.priors import Lines, by_slices, joined, number, spread
from vcgibbs.errors import InputError
from vcgibbs.model.covariance import CovarianceLaw, coordinates_of, pairs
from vcgibbs.model.data import Array
from vcgibbs.model.prior import VarianceLaw


def _wishart(stem: str, freedom: float, diagonal: Sequence[str], starts: Array) -> Lines:
    width = len(diagonal)
    if freedom < width:
        raise InputError(
            f"JAGS has no Wishart law for {width} columns with {freedom:g} degrees of freedom; "
            f"give huang-wand at least 1, or inverse-wishart at least {width}"
        )
    text = [f"{stem}_precision ~ dwish({stem}_scale, {number(freedom)})"]
    for i, own in enumerate(diagonal, 1):
        entries = (f"{stem}_scale[{i}, {j}] <- {own if i == j else 0}" for j in range(1, width + 1))
        text.append("; ".join(entries))
    text.append(f"{stem}_covariance <- inverse({stem}_precision)")
    precisions = np.linalg.inv(starts)
    # JAGS refuses a matrix that rounding has left unsymmetric.
    return Lines(text, {f"{stem}_precision": (precisions + precisions.swapaxes(1, 2)) / 2}, {})


def _huang_wand(
    stem: str, law: CovarianceLaw, starts: Array, typical: Array, rng: Generator
) -> Lines:
    """With the auxiliary variables of Huang and Wand (2013)."""
    width, rates = len(law.scales), np.array(law.scales) ** -2.0

    def auxiliaries(covariances: Array) -> Array:
        diagonals = np.linalg.inv(covariances).diagonal(axis1=1, axis2=2)
        return rng.gamma((law.freedom + width) / 2, 1 / (law.freedom * diagonals + rates))

    units = np.array([spread(each) for each in auxiliaries(typical).T])
    nodes = [f"{stem}_auxiliary{j}" for j in range(1, width + 1)]
    text = [
        f"{node} ~ dgamma(0.5, {number(rate * unit)})  # in units of {number(unit)}, its spread"
        for node, rate, unit in zip(nodes, rates, units, strict=True)
    ]
    initial = dict(zip(nodes, (auxiliaries(starts) / units).T, strict=True))
    diagonal = [f"{number(2 * law.freedom * x)} * {y}" for x, y in zip(units, nodes, strict=True)]
    wishart = _wishart(stem, law.freedom + width - 1, diagonal, starts)
    return joined([wishart, Lines(text, initial, {})])


def _lkj(
    stem: str, shape: float, laws: Sequence[VarianceLaw], starts: Array, typical: Array
) -> Lines:
    """The canonical partial correlations are independent, each with a beta law on (−1, 1)."""
    width, pieces = len(laws), []
    for j, law in enumerate(laws):
        pieces.append(by_slices(f"{stem}_column{j + 1}", law, starts[:, j, j], typical[:, j, j]))
    odds = coordinates_of(np.moveaxis(np.linalg.cholesky(starts), 0, -1))[1]
    left = [f"pow({stem}_column{j + 1}_precision, -0.5)" for j in range(width)]
    text, initial = [], {}
    for (column, row), each in zip(pairs(width), odds, strict=True):
        node, own = (
            f"{stem}_partial{column + 1}_{row + 1}",
            number(shape - 1 + (width - column) / 2),
        )
        text += [
            f"{node} ~ dbeta({own}, {own})  # (1 + a partial correlation) / 2",
            f"{stem}_root[{row + 1}, {column + 1}] <- {left[row]} * (2 * {node} - 1)",
            f"{stem}_root[{column + 1}, {row + 1}] <- 0",
        ]
        left[row] += f" * 2 * sqrt({node} * (1 - {node}))"
        initial[node] = each / (1 + each)
    text += [f"{stem}_root[{j}, {j}] <- {each}" for j, each in enumerate(left, 1)]
    text += [
        f"{stem}_covariance <- {stem}_root %*% t({stem}_root)",
        f"{stem}_precision <- inverse({stem}_covariance)",
    ]
    return joined([*pieces, Lines(text, initial, {})])


def covariance_prior(
    stem: str,
    law: CovarianceLaw,
    of_variances: Sequence[VarianceLaw],
    starts: Array,
    typical: Array,
    rng: Generator,
) -> Lines:
    """It defines the matrices `stem`_covariance and `stem`_precision.

    `starts` and `typical` are draws of the first. Only LKJ has laws `of_variances`.
    """
    if law.family == "lkj":
        return _lkj(stem, law.freedom, of_variances, starts, typical)
    if law.family == "huang-wand":
        return _huang_wand(stem, law, starts, typical, rng)
    return _wishart(stem, law.freedom, list(map(number, law.scales)), starts)
