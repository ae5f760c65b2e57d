"""Any design, by eliminating its factors.

A *chain* of factors, each nested in the next, is eliminated level by level, at a cost linear in
the levels. The *rest* join X as columns of indicators, Z, and leave a dense Schur complement.
"""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg, sparse

from vcgibbs.model.data import Array
from vcgibbs.model.design import Design, is_nested
from vcgibbs.model.mixed.balanced import level_means
from vcgibbs.model.mixed.likelihood import Expansion, Likelihood, Products, diagonals, eliminate

Matrix = Any  # dense or sparse


class Layout(NamedTuple):
    """A design's rows, reduced to the levels of the chain's finest factor.

    Attributes:
        chain: The positions of the chain's factors, finest first.
        parents: For each of them but the last, each level's level of the next.
        owners: The factor of each column of Z.
        weights: The finest levels' numbers of rows, or their sums of weights.
        means: The means of [Z X y] in those levels.
        within: The cross-products of [Z X y] about those means.
    """

    chain: tuple[int, ...]
    parents: tuple[Array, ...]
    owners: Array
    weights: Array
    means: Matrix
    within: Array


def longest_chain(design: Design) -> tuple[int, ...]:
    """The chain with the most levels in all."""
    factors = design.terms
    order = sorted(range(len(factors)), key=lambda f: -len(factors[f].levels))
    links = {
        (a, b) for a, b in itertools.combinations(order, 2) if is_nested(factors[a], factors[b])
    }
    subsets = (each for n in range(len(order)) for each in itertools.combinations(order, n + 1))
    chains = (each for each in subsets if links.issuperset(itertools.pairwise(each)))
    return max(chains, key=lambda chain: sum(len(factors[f].levels) for f in chain))


def row_weights(design: Design) -> tuple[Array, float]:
    """Each row's precision times a typical variance, and that variance; 1 if errors are unknown."""
    if design.errors is None:
        return np.ones(len(design.y)), 1.0
    typical = float(np.median(design.errors))
    return (typical / design.errors) ** 2, typical**2


def summing(codes: Array, values: Array) -> Matrix:
    """The matrix that sums, over each level, its members times their values."""
    return sparse.csc_array((values, codes, np.arange(len(codes) + 1)))


def dense(matrix: Matrix) -> Array:
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def _gram(rows: Matrix, weights: Array) -> Array:
    # Transposed, a sparse product lies in memory as the arrays do to which it is added.
    return dense((rows.T @ (sparse.diags_array(weights) @ rows)).T)


def layout_of(design: Design, chain: Sequence[int]) -> Layout:
    """One pass over the rows."""
    codes, (weights, _) = [factor.codes for factor in design.terms], row_weights(design)
    parents = []
    for child, parent in itertools.pairwise(chain):
        parents.append(np.empty(len(design.terms[child].levels), int))
        parents[-1][codes[child]] = codes[parent]
    finest, columns = codes[chain[0]], np.column_stack([design.x, design.y])
    totals, means = np.bincount(finest, weights), level_means(finest, columns, weights)
    columns -= means[finest]
    within = (columns.T * weights) @ columns
    rest = [f for f in range(len(codes)) if f not in chain]
    owners = np.repeat(np.array(rest, int), [len(design.terms[f].levels) for f in rest])
    if rest:
        z = sparse.vstack([summing(codes[f], np.ones(len(finest))) for f in rest]).T.tocsr()
        shares = summing(finest, weights / totals[finest]).tocsr() @ z
        side = z.T @ (weights[:, None] * columns)
        within = np.block([[_gram(z, weights) - _gram(shares, totals), side], [side.T, within]])
        means = sparse.hstack([shares, sparse.csr_array(means)], format="csr")
        if means.nnz > 0.1 * np.prod(means.shape):
            means = means.toarray()
    return Layout(tuple(chain), tuple(parents), owners, totals, means, within)


def cost_in_bulk(layout: Layout) -> float:
    """About the nanoseconds that `in_bulk` takes for a point, on a machine of today."""
    sizes, rest, columns = len(np.unique(layout.weights)), len(layout.owners), len(layout.within)
    upper = sum(parent.max() + 1 for parent in layout.parents)
    of_sizes = sizes * (8 + columns * (columns + upper) / 10)
    return of_sizes + upper * (10 + columns**2) + rest * columns * (4 + rest / 10)


def in_bulk(layout: Layout) -> Likelihood:
    """For small designs: many points at once, with the finest levels pooled by their size."""
    sizes, kinds, counts = np.unique(layout.weights, return_inverse=True, return_counts=True)
    means, count = dense(layout.means), len(layout.owners)
    pools = np.split(means[np.argsort(kinds)], np.cumsum(counts)[:-1])
    grams = np.stack([each.T @ each for each in pools])
    # For each level of the next factor and each size: how many children, and their means' sum.
    first = layout.parents[0] if layout.parents else np.zeros(len(kinds), int)
    children = np.zeros((first.max() + 1, len(sizes), 1 + means.shape[1]))
    np.add.at(children, (first, kinds), np.column_stack([np.ones(len(kinds)), means]))
    ascents = [summing(parent, np.ones(len(parent))) for parent in layout.parents[1:]]

    def about(anchor: Array, basis: Array) -> Expansion:
        widened = linalg.block_diag(np.eye(count), basis)
        within = (widened.T @ layout.within @ widened)[..., None]
        of_sizes = (widened.T @ grams @ widened).reshape(len(sizes), -1).T
        of_children = (children @ linalg.block_diag(1, widened)).mT

        def at(shifts: Array) -> Products:
            ratios = anchor[:, None] * np.exp(shifts)
            growth = 1 + sizes[:, None] * ratios[layout.chain[0]]
            log_det, weights = counts @ np.log(growth), sizes[:, None] / growth
            cross = within + (of_sizes @ weights).reshape(len(within), len(within), -1)
            sums = of_children @ weights
            for factor, ascent in itertools.zip_longest(layout.chain[1:], ascents):
                growth = 1 + ratios[factor] * sums[:, 0]
                log_det += np.log(growth).sum(0)
                shrunk = sums / growth[:, None]
                cross -= ratios[factor] * np.einsum("lin,ljn->ijn", shrunk[:, 1:], sums[:, 1:])
                if ascent is not None:
                    flat = shrunk.reshape(len(sums), sums[0].size)
                    sums = (ascent @ flat).reshape(ascent.shape[0], *sums.shape[1:])
            cross[range(count), range(count)] += 1 / ratios[layout.owners]
            lower, left = eliminate(cross, count)
            log_det += np.log(diagonals(lower) ** 2 * ratios[layout.owners]).sum(0)
            return Products(log_det, left)

        return at

    return about


def without_chain(layout: Layout, ratios: Array) -> tuple[float, Array]:
    """log det V and the cross-products of [Z X y], for the V of the chain's factors alone."""
    weights, means, cross, log_det = layout.weights, layout.means, layout.within, 0.0
    for factor, parent in itertools.zip_longest(layout.chain, layout.parents):
        log_det += float(np.log1p(ratios[factor] * weights).sum())
        weights = weights / (1 + ratios[factor] * weights)
        gram = _gram(means, weights)
        cross = np.add(gram, cross, out=gram)
        if parent is not None:
            totals = np.bincount(parent, weights)
            means, weights = summing(parent, weights / totals[parent]) @ means, totals
            cross -= _gram(means, weights)
    return log_det, cross


def rest_factor(layout: Layout, ratios: Array, cross: Array) -> Array:
    """The Cholesky factor of the precision of the rest's effects, each over its prior's scale."""
    count, roots = len(layout.owners), np.sqrt(ratios[layout.owners])
    precision = cross[:count, :count] * roots
    precision *= roots[:, None]
    precision[range(count), range(count)] += 1
    return linalg.cholesky(precision.T, lower=True, overwrite_a=True, check_finite=False)


def point_by_point(layout: Layout) -> Likelihood:
    """For large designs: sparse products and a dense Cholesky factorisation at each point."""
    count = len(layout.owners)

    def one(ratios: Array, basis: Array) -> tuple[float, Array]:
        log_det, cross = without_chain(layout, ratios)
        lower = rest_factor(layout, ratios, cross)
        side = np.sqrt(ratios[layout.owners])[:, None] * cross[:count, count:]
        solved = linalg.solve_triangular(lower, side, lower=True, check_finite=False)
        left = cross[count:, count:] - solved.T @ solved
        return log_det + 2 * np.log(np.diag(lower)).sum(), basis.T @ left @ basis

    def about(anchor: Array, basis: Array) -> Expansion:
        def at(shifts: Array) -> Products:
            log_dets, crosses = zip(
                *(one(anchor * np.exp(x), basis) for x in shifts.T), strict=True
            )
            return Products(np.array(log_dets), np.stack(crosses, -1))

        return at

    return about
