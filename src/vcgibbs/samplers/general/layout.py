"""A design as the few rows that a chain needs, in orthonormal coordinates.

A stratum of the analysis of variance is many copies of one tiny model, and only a few of the
copies have data. Of the others a chain needs only the cross-products of its effects, so a fixed
number of copies stands for them all. A design with no such strata keeps a row for each cell.
With slopes a copy or a cell has several rows, and a term's effects go column by column.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csr_array

from vcgibbs.model.data import Array, Data
from vcgibbs.model.design import Design
from vcgibbs.model.groupings import columns_of, level_bases
from vcgibbs.model.mixed.balanced import Balanced, balanced_of, few_rows, level_means
from vcgibbs.model.mixed.likelihood import triangle_of
from vcgibbs.model.one_way.posterior import OneWay

Source = Design | Balanced | OneWay  # rows; an analysis of variance; or one factor's summaries

ROUNDING = 1e-11  # of a column's largest value: a misfit below this is none
SAME_DIGITS = 11  # to which the roots of two levels' cross-products agree, if they share a stratum
MOST_STRATA, LEVELS_A_STRATUM = 100, 20  # past both, strata are slower to lay out than cells
COLLINEAR = 1e-7  # the least share of a column's length in a level that those before it must leave


class StratumRows(NamedTuple):
    """`dimensions` copies of y = Xβ + Σ R_f b_f + e, of which only the first few have data.

    Attributes:
        roots: R_f, for each term that reaches the stratum. A lone intercept's is √n_f.
        rows: Those data, copy by copy, in the order of `Reduction.columns`.
        ones: With slopes, what the first copy has of an effect that is 1 in every level.
    """

    dimensions: float
    roots: dict[int, Array]
    rows: Array
    ones: float = 0.0


def _of_intercepts(dimensions: float, sizes: dict[int, float], rows: Array) -> StratumRows:
    return StratumRows(dimensions, {f: np.sqrt([[float(n)]]) for f, n in sizes.items()}, rows)


class Remainder(NamedTuple):
    """The copies that stand for all those of a stratum that have no data.

    Between iterations the effects lie in the first few, one for each column. The others are spare,
    and take new noise.
    """

    first: dict[int, int]  # by term, the position of the first of them among a column's effects
    copies: int
    dimensions: float  # that they stand for
    noise_free_dimensions: float
    rows: range  # those of the first copy


class Reduction(NamedTuple):
    """Rows whose cross-products are those of the design, weighted if the errors are known.

    Attributes:
        columns: X; then in strata, each factor's effect at the start if that was given; and y.
        z: Each term's matrix. A row has entries for one level or copy only.
        widths: How many columns each term has.
        ones: By term, if it has slopes: a column's effects when they are 1 in every level.
        remainders: Those of the strata that are not written out in full.
    """

    columns: Array
    z: tuple[csr_array, ...]
    widths: tuple[int, ...]
    ones: tuple[Array, ...]
    remainders: tuple[Remainder, ...] = ()

    def level_means(self, factor: int, values: Array) -> Array:
        """The effects of this term that best fit these values of the rows; a column each."""
        z = self.z[factor]
        axes = orthonormal_effects(z, self.widths[factor])
        return axes @ ((z @ axes).T @ values)

    def common_fit(self, factor: int, values: Array) -> tuple[Array, Array]:
        """For a term with slopes: the best fit that all levels share, and whether it is exact."""
        common = np.kron(np.eye(self.widths[factor]), self.ones[factor][:, None])
        effects = common @ np.linalg.lstsq(self.z[factor] @ common, values)[0]
        return effects, are_fitted(values, self.z[factor] @ effects)


def are_fitted(columns: Array, fits: Array) -> Array:
    """For each column, is its misfit only rounding?"""
    return np.abs(columns - fits).max(axis=0) <= ROUNDING * np.abs(columns).max(axis=0)


def orthonormal_effects(z: sparse.sparray, width: int) -> sparse.csc_array:
    """V, such that zV has orthonormal columns, by Gram-Schmidt in each level.

    Where a term's column follows from those before it in a level, V has a column of 0.
    """
    levels = z.shape[1] // width
    found: list[sparse.sparray] = []
    for column in range(width):
        own = sparse.eye_array(z.shape[1], levels, k=-column * levels, format="csc")
        floor = COLLINEAR * np.sqrt((z @ own).power(2).sum(axis=0))
        for earlier in 2 * found:  # the second pass removes what rounding left
            own = own - earlier @ sparse.diags_array(((z @ earlier) * (z @ own)).sum(axis=0))
        lengths = np.sqrt((z @ own).power(2).sum(axis=0))
        found.append(own @ sparse.diags_array(1 / np.where(lengths > floor, lengths, np.inf)))
    return sparse.hstack(found, format="csc")


def with_columns_times(source: Source, matrices: Sequence[Array]) -> Source:
    """The same design, with each term's columns multiplied by its matrix."""
    if isinstance(source, Balanced) and source.root is not None:
        return source._replace(root=source.root @ matrices[0])
    if not isinstance(source, Design):
        return source
    terms = (
        term if term.values is None else term._replace(values=term.values @ matrix)
        for term, matrix in zip(source.terms, matrices, strict=True)
    )
    return source._replace(terms=tuple(terms))


def _with_effects(design: Design, effects: Sequence[Array]) -> Design:
    """Effects that are given need copies of their own, just as a covariate does."""
    if not effects:
        return design
    by_row = [each[factor.codes] for each, factor in zip(effects, design.terms, strict=True)]
    return design._replace(x=np.column_stack([design.x, *by_row]))


def _by_size(sizes: Array, means: Array, within: Array) -> list[StratumRows]:
    """One factor's strata, from the columns' means in each level and the rows about those."""
    strata = [
        _of_intercepts(count, {0: size}, triangle_of(math.sqrt(size) * means[sizes == size]))
        for size, count in zip(*np.unique(sizes, return_counts=True), strict=True)
    ]
    return [*strata, StratumRows(sizes.sum(dtype=float) - len(sizes), {}, triangle_of(within))]


def _pooled(data: Data) -> list[StratumRows]:
    """The same, from the mean and the sum of squares of each size's groups."""
    strata = []
    for count, size, mean, squares in zip(
        data.counts, data.sizes, data.means, data.ss, strict=True
    ):
        rows = [[math.sqrt(count), math.sqrt(count) * mean]]
        if count > 1:
            rows.append([0.0, math.sqrt(squares)])
        strata.append(_of_intercepts(count, {0: size}, math.sqrt(size) * np.array(rows)))
    within = np.array([[0.0, math.sqrt(data.ss_within)]])
    return [*strata, StratumRows(data.observations - data.groups, {}, within)]


def _rotated(design: Design, codes: Array, weights: Array) -> tuple[list[Array], Array, Array]:
    """Turn the rows of each level, so that the terms' columns are 0 in all but a few.

    Returns each term's columns and [X y] in those, indexed (level, row, column), and [X y] less
    its fit in the level.
    """
    own, roots = [columns_of(term) for term in design.terms], np.sqrt(weights)
    bases, local = level_bases(codes, np.vstack(own) * roots)
    columns = np.column_stack([design.x, design.y]) * roots[:, None]
    fits = bases @ columns
    by_term = np.split(
        local.transpose(2, 0, 1), np.cumsum([len(x) for x in own[:-1]], dtype=int), 2
    )
    by_level = fits.reshape(len(local), -1, columns.shape[1]).transpose(1, 0, 2)
    return by_term, by_level, columns - bases.T @ fits


def _by_products(design: Design) -> list[StratumRows] | None:
    """For one factor with slopes: a stratum of all the levels that have the same Z′Z."""
    codes = design.terms[0].codes
    roots, fits, within = _rotated(design, codes, np.ones(len(codes)))
    sizes, (levels, height, _) = np.bincount(codes), fits.shape
    scaled = np.dstack(roots).reshape(levels, -1) / np.sqrt(sizes)[:, None]
    keys = np.column_stack([sizes, scaled.round(SAME_DIGITS) + 0.0])
    _, firsts, kinds = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    if len(firsts) > max(MOST_STRATA, levels / LEVELS_A_STRATUM):
        return None
    norms, strata = np.linalg.norm(np.column_stack([design.x, design.y]), axis=0), []
    norms = np.tile(np.maximum(norms, np.finfo(float).tiny), height)
    for kind, first in enumerate(firsts):
        own = fits[kinds.ravel() == kind].reshape(-1, len(norms))
        # About one level, so that a column that is the same in all leaves no rounding to be kept.
        mean, ones = own[0] + (own - own[0]).mean(axis=0), math.sqrt(len(own))
        copies = np.vstack([ones * mean, few_rows(own - mean, norms)])[: len(own)]
        by_term = {f: each[first] for f, each in enumerate(roots)}
        strata.append(StratumRows(len(own), by_term, copies.reshape(-1, fits.shape[2]), ones))
    return [*strata, StratumRows(len(codes) - levels * height, {}, triangle_of(within))]


def _of_balanced(design: Balanced) -> list[StratumRows]:
    if design.root is None:
        return [
            _of_intercepts(each.dimensions, {f: design.sizes[f] for f in each.factors}, each.rows)
            for each in design.strata
        ]
    strata = [
        StratumRows(each.dimensions / len(design.root), {0: design.root}, each.rows)
        if each.factors
        else StratumRows(each.dimensions, {}, each.rows)
        for each in design.strata
    ]
    return [strata[0]._replace(ones=math.sqrt(design.levels[0])), *strata[1:]]


def strata_of(source: Source, effects: Sequence[Array] = ()) -> list[StratumRows] | None:
    """Those of a balanced design, or one for each kind of group if there is a single factor.

    `effects` are those of a start, by column and about 0.
    """
    if isinstance(source, Balanced):
        return _of_balanced(source)
    if isinstance(source, OneWay):
        if not effects or source.groups is None:
            return _pooled(source.data)
        sizes, offsets = source.groups.sizes, source.groups.offsets
        means = np.column_stack([np.ones(len(sizes)), effects[0], offsets - offsets.mean()])
        return _by_size(sizes, means, np.array([[0.0, 0.0, math.sqrt(source.groups.ss_within)]]))
    if source.has_slopes:
        is_simple = len(set(source.factors)) == 1 and source.errors is None and not effects
        return _by_products(source) if is_simple else None
    design = _with_effects(source, effects)
    if balanced := balanced_of(design):
        return strata_of(balanced)
    if len(design.factors) > 1 or design.errors is not None:
        return None
    codes, columns = design.terms[0].codes, np.column_stack([design.x, design.y])
    means = level_means(codes, columns)
    return _by_size(np.bincount(codes), means, columns - means[codes])


def _noise_free_dimensions(strata: Sequence[StratumRows]) -> list[float]:
    """The noise-free path keeps its noise apart from the data, so it has all of a stratum's.

    With several factors the first stratum is the mean's. Noise there would move without the
    intercept, so its dimension goes to each of the next coarsest strata.
    """
    terms = [frozenset(each.roots) for each in strata]
    if len(set(filter(None, terms))) == 1:
        return [each.dimensions for each in strata]
    found = [0.0]
    for stratum, own in zip(strata[1:], terms[1:], strict=True):
        coarser = [others for others in terms if own <= others]  # with itself and the mean's
        is_just_below_mean = len(coarser) == 2
        found.append(stratum.dimensions + is_just_below_mean)
    return found


def _matrix(rows: Array, copies: Array, values: Array, shape: tuple[int, int]) -> csr_array:
    """A term's z, from each row's copy or level, and its values in the term's columns.

    `shape` counts all the rows, and the copies.
    """
    width = values.shape[1]
    places = np.repeat(rows, width), (copies[:, None] + shape[1] * np.arange(width)).ravel()
    z = csr_array((values.ravel(), places), shape=(shape[0], width * shape[1]))
    z.eliminate_zeros()
    return z


def of_strata(strata: Sequence[StratumRows], draws: Sequence[int], noise_free: bool) -> Reduction:
    """For a sampler that draws each term's effects this many times in an iteration.

    A stratum is written out in full if a remainder would be no smaller. The noise-free path needs
    a remainder wherever it has noise, however small the stratum.
    """
    blocks, remainders, height = [], [], 0
    entries: list[list[tuple[Array, Array, Array]]] = [[] for _ in draws]  # by term, for `_matrix`
    ones: list[list[float]] = [[] for _ in draws]
    for stratum, path_dimensions in zip(strata, _noise_free_dimensions(strata), strict=True):
        roots, rows = stratum.roots, stratum.rows
        size = max(map(len, roots.values()), default=1)  # the rows of a copy
        with_data = len(rows) // size
        without_data = stratum.dimensions - with_data
        # Copies without data. A remainder has, for each column, one for the effects and one a draw.
        copies = sum(root.shape[1] * (1 + draws[f]) for f, root in roots.items())
        if roots and (without_data > copies or (noise_free and path_dimensions > 0)):
            first = {f: len(ones[f]) + with_data for f in roots}
            first_rows = range(height + len(rows), height + len(rows) + size)
            remainders.append(Remainder(first, copies, without_data, path_dimensions, first_rows))
        elif roots:
            copies = round(without_data)  # all of them, written out
        blocks.append(np.vstack([rows, np.zeros((size * copies, rows.shape[1]))]))
        count, own = with_data + copies, np.arange(len(blocks[-1]))
        for f, root in roots.items():
            entries[f].append((height + own, len(ones[f]) + own // size, np.tile(root, (count, 1))))
            ones[f] += [stratum.ones, *[0.0] * (count - 1)]
        height += len(own)
    z, widths = [], []
    for own_entries, own_ones in zip(entries, ones, strict=True):
        rows, of_copies, values = map(np.concatenate, zip(*own_entries, strict=True))
        z.append(_matrix(rows, of_copies, values, (height, len(own_ones))))
        widths.append(values.shape[1])
    columns = np.vstack(blocks)
    return Reduction(
        columns, tuple(z), tuple(widths), tuple(map(np.array, ones)), tuple(remainders)
    )


def _cell_means(design: Design, cell: Array, weights: Array) -> tuple[list[Array], Array, Array]:
    """As `_rotated`, if every term is a lone intercept."""
    columns = np.column_stack([design.x, design.y])
    means, roots = level_means(cell, columns, weights), np.sqrt(np.bincount(cell, weights))
    within = np.sqrt(weights)[:, None] * (columns - means[cell])
    return [roots[:, None, None]] * len(design.terms), (roots[:, None] * means)[:, None], within


def of_cells(design: Design) -> Reduction:
    """Rows for each combination of levels that occurs, and a few for what varies within those."""
    cell = np.zeros(len(design.y), np.int64)
    for factor in design.terms:
        keys = cell * len(factor.levels) + factor.codes
        _, first, cell = np.unique(keys, return_index=True, return_inverse=True)
    weights = np.ones(len(cell)) if design.errors is None else design.errors**-2.0
    roots, fits, within = (_rotated if design.has_slopes else _cell_means)(design, cell, weights)
    kept = np.nonzero(np.dstack(roots).any(axis=2))  # a cell may span fewer dimensions than others
    rows = np.vstack([fits[kept], triangle_of(within)])
    own, levels = np.arange(len(kept[0])), [len(term.levels) for term in design.terms]
    z = [
        _matrix(own, term.codes[first[kept[0]]], root[kept], (len(rows), count))
        for term, root, count in zip(design.terms, roots, levels, strict=True)
    ]
    widths = tuple(len(term.columns) for term in design.terms)
    return Reduction(rows, tuple(z), widths, tuple(map(np.ones, levels)))
