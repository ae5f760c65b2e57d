"""The likelihood of any design, by eliminating first its chain of factors and then the rest."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from vcgibbs.model.data import Array
from vcgibbs.model.groupings import Matrix, by_level
from vcgibbs.model.mixed.chain import Nesting, tier_of
from vcgibbs.model.mixed.layout import Layout, dense, joined_root, scale_rest
from vcgibbs.model.mixed.likelihood import Expansion, Likelihood, Products, diagonals, eliminate
from vcgibbs.model.mixed.stacks import invert_one_plus, placed, summed, times, transposed
from vcgibbs.model.mixed.structure import Structure

FILLED = 0.1  # a matrix with this share of its entries is quicker to multiply as a dense one


class Patterns(NamedTuple):
    """The finest levels, pooled where their own columns have the same cross-products.

    Attributes:
        columns: Those columns in a pattern's rows, indexed (row, column, pattern).
        kinds: Each level's pattern.
        counts: Each pattern's levels.
    """

    columns: Array
    kinds: Array
    counts: Array


def patterns_of(layout: Layout) -> Patterns:
    own = layout.local[:, : layout.widths[0]]
    fractions, exponents = np.frexp(own.reshape(-1, own.shape[2]))
    rounded = np.ldexp(np.round(fractions, 12), exponents)  # equal but for rounding is equal
    order = np.lexsort(rounded)
    is_first = np.append(True, np.diff(rounded[:, order]).any(0))
    kinds = np.empty(len(order), int)
    kinds[order] = np.cumsum(is_first) - 1
    return Patterns(own[:, :, order[is_first]], kinds, np.bincount(kinds))


class Cost(NamedTuple):
    """About the nanoseconds that a point takes in each way, and the numbers that it holds."""

    in_bulk: float
    alone: float
    numbers: int


def cost_of(layout: Layout, patterns: Patterns) -> Cost:
    rows, local, levels = layout.local.shape
    pooled, columns, crossed = (
        len(patterns.counts) * rows**2,
        len(layout.within),
        layout.crossed_effects,
    )
    above = local - layout.widths[0]
    upper = sum(each.effects for each in layout.chain[1:])
    handed_up = (
        above * (above + columns) * min(pooled * upper / max(above, 1) / 10, levels * rows**2)
    )
    in_bulk = pooled * (6 + 2 * rows + columns**2 / 10) + handed_up
    in_bulk += upper * (10 * above + (above + columns) ** 2) + crossed * columns * (
        4 + crossed / 10
    )
    alone = 5e5 + 150 * levels * rows**2 + 20 * layout.rows.size + crossed**3 / 50
    return Cost(in_bulk, alone, max(pooled, upper * (above + columns), (columns + 4) ** 2))


def level_inverses(columns: Array, root: Array) -> tuple[Array, Array]:
    """(I + R Λ Λ′ R′)⁻¹ for the finest levels' columns R, and the logs of those determinants."""
    rows, width, levels = columns.shape
    squares = np.einsum("ail,bjl->ablij", columns, columns).reshape(-1, width**2)
    inverses = squares @ times(root, transposed(root)).reshape(width**2, root.shape[2])
    inverses = inverses.reshape(rows, rows, levels, root.shape[2])
    return inverses, np.log(invert_one_plus(inverses))


def _pooled_products(first: Array, second: Array, kinds: Array) -> Array:
    """Summed over the levels of each kind, from arrays indexed (row, column, level).

    The result is indexed (first's row, second's row, kind, first's column, second's column).
    """
    counts = np.bincount(kinds)
    if len(counts) > 1000:  # too many to loop over, and so they have few columns
        products = np.einsum("ail,bjl->labij", first, second)
        sums = by_level(kinds, np.ones((1, len(kinds)))) @ products.reshape(len(kinds), -1)
        return np.moveaxis(sums.reshape(-1, *products.shape[1:]), 0, 2)
    pools = np.split(np.argsort(kinds), np.cumsum(counts)[:-1])
    sums = np.array([np.tensordot(first[..., x], second[..., x], (2, 2)) for x in pools])
    return sums.transpose(1, 3, 0, 2, 4)


def _to_parents(sums: Array, parents: Array, kinds: Array) -> Matrix:
    """The matrix that takes the patterns' inverses to the parents' sums of products.

    `sums` are pooled by cells, each of which has a parent and a kind of pattern.
    """
    rows, _, _, above, columns = sums.shape
    a, b, cell, i, j = np.ix_(*map(np.arange, sums.shape))
    families, patterns = parents.max() + 1, kinds.max() + 1
    places = (i * columns + j) * families + parents[cell], (a * rows + b) * patterns + kinds[cell]
    shape = above * columns * families, rows * rows * patterns
    indices = tuple(np.broadcast_to(each, sums.shape).ravel() for each in places)
    matrix = sparse.csr_array((sums.ravel(), indices), shape)
    return matrix.toarray() if matrix.nnz > FILLED * np.prod(shape) else matrix


def in_bulk(layout: Layout, patterns: Patterns, structure: Structure) -> Likelihood:
    """For small designs: many points at once, with the finest levels pooled by their pattern."""
    (rows, _, levels), crossed, ascents = layout.local.shape, layout.crossed_effects, layout.ascents
    data = dense(layout.rows).reshape(rows, levels, -1).mT
    grams, above = _pooled_products(data, data, patterns.kinds), layout.local[:, layout.widths[0] :]
    if layout.parents:
        cells = layout.parents[0] * len(patterns.counts) + patterns.kinds
        cells, of_level = np.unique(cells, return_inverse=True)
        by_cell = _pooled_products(above, np.hstack([above, data]), of_level)

    def about(anchor: Array, basis: Array) -> Expansion:
        widened = linalg.block_diag(np.eye(crossed), basis)
        within, size = (widened.T @ layout.within @ widened)[..., None], len(widened)
        to_cross = (widened.T @ grams @ widened).reshape(-1, size**2).T
        if layout.parents:
            turned = by_cell @ linalg.block_diag(np.eye(above.shape[1]), widened)
            to_parents = _to_parents(turned, *np.divmod(cells, len(patterns.counts)))

        def at(shifts: Array) -> Products:
            roots, count = structure.roots(anchor[:, None] * np.exp(shifts)), shifts.shape[1]
            inverses, logs = level_inverses(patterns.columns, joined_root(layout.chain[0], roots))
            inverses, log_det = inverses.reshape(to_cross.shape[1], count), patterns.counts @ logs
            cross = within + (to_cross @ inverses).reshape(size, size, count)
            if layout.parents:
                sums = (to_parents @ inverses).reshape(
                    *turned.shape[3:], ascents[0].shape[0], count
                )
            for grouping, ascent in itertools.zip_longest(layout.chain[1:], ascents[1:]):
                tier, width = (
                    tier_of(sums, joined_root(grouping, roots)),
                    len(grouping.term.columns),
                )
                log_det += tier.log_det
                cross -= np.einsum("kiln,kjln->ijn", sums[:width, -size:], tier.pull[:, -size:])
                if ascent is not None:
                    left = sums[width:, width:] - times(sums[width:, :width], tier.pull)
                    sums = summed(ascent, left)
            _with_rest_scaled(layout, roots, cross)
            lower, left = eliminate(cross, crossed)
            return Products(log_det + 2 * np.log(diagonals(lower)).sum(0), left)

        return at

    return about


def _with_rest_scaled(layout: Layout, roots: Sequence[Array], cross: Array) -> None:
    """Turn the cross-products' first block, in place, into the precision I + Λ′ Z′V⁻¹Z Λ."""
    scale_rest(layout, roots, cross, transposed=True)
    scale_rest(layout, roots, cross.swapaxes(0, 1), transposed=True)
    cross[range(layout.crossed_effects), range(layout.crossed_effects)] += 1


def _gram(rows: Matrix, middle: Array) -> Array:
    # Transposed, a sparse product lies in memory as the arrays do to which it is added.
    return dense((rows.T @ (placed(middle[..., 0]).tocsr() @ rows)).T)


def without_chain(layout: Layout, roots: Sequence[Array]) -> tuple[float, Array]:
    """At one point: log det V and the cross-products of [Z X y], for the chain's V alone."""
    own, above = np.hsplit(layout.local, layout.widths[:1])
    inverses, logs = level_inverses(own, joined_root(layout.chain[0], roots))
    cross, log_det = _gram(layout.rows, inverses), logs.sum()
    cross += layout.within
    if layout.parents:
        handed_up, sums = times(transposed(above), inverses[..., 0]), layout.rows
        for tier, parent in zip(Nesting(layout, roots).tiers[1:], layout.parents, strict=True):
            sums = placed(handed_up, parent).tocsr() @ sums
            width, others, levels, _ = tier.pull.shape
            cross -= _gram(sums[: width * levels], tier.covariance)
            log_det += tier.log_det[0]
            kept = np.repeat(np.eye(others)[..., None], levels, 2)
            handed_up = np.hstack([-transposed(tier.pull[..., 0]), kept])
    return float(log_det), cross


def rest_factor(layout: Layout, roots: Sequence[Array], cross: Array) -> Array:
    """The Cholesky factor of the precision of the rest's Λ⁻¹b. It scales `cross` in place."""
    _with_rest_scaled(layout, roots, cross)
    precision = cross[: layout.crossed_effects, : layout.crossed_effects]
    return linalg.cholesky(precision.T, lower=True, check_finite=False)


def point_by_point(layout: Layout, structure: Structure) -> Likelihood:
    """For large designs: sparse products and a dense Cholesky factorisation at each point."""
    count = layout.crossed_effects

    def one(ratios: Array, basis: Array) -> tuple[float, Array]:
        roots = structure.roots(ratios[:, None])
        log_det, cross = without_chain(layout, roots)
        try:
            lower = rest_factor(layout, roots, cross)
        except np.linalg.LinAlgError:  # rounding has swallowed a pivot
            return np.nan, np.full(basis.shape, np.nan)
        side = linalg.solve_triangular(lower, cross[:count, count:], lower=True, check_finite=False)
        left = cross[count:, count:] - side.T @ side
        return log_det + 2 * np.log(np.diag(lower)).sum(), basis.T @ left @ basis

    def about(anchor: Array, basis: Array) -> Expansion:
        def at(shifts: Array) -> Products:
            log_dets, crosses = np.empty(shifts.shape[1]), np.empty((*basis.shape, shifts.shape[1]))
            for i, shift in enumerate(shifts.T):
                log_dets[i], crosses[..., i] = one(anchor * np.exp(shift), basis)
            return Products(log_dets, crosses)

        return at

    return about
