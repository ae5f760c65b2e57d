"""A design as the few rows that a chain needs, in orthonormal coordinates.

A stratum of the analysis of variance is many copies of one tiny model, and only a few of the
copies have data. Of the others a chain needs only the cross-products of its effects, so a fixed
number of copies stands for them all. A design with no such strata keeps a row for each cell.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from vcgibbs.model.data import Array, Data
from vcgibbs.model.design import Design
from vcgibbs.model.mixed.balanced import Balanced, balanced_of, level_means
from vcgibbs.model.mixed.likelihood import triangle_of
from vcgibbs.model.one_way.posterior import OneWay

Source = Design | Balanced | OneWay  # rows; an analysis of variance; or one factor's summaries


class StratumRows(NamedTuple):
    """`dimensions` copies of y = Xβ + Σ √n_f b_f + e, of which only the first few have data."""

    dimensions: float
    sizes: dict[int, float]  # n_f, for each factor that reaches the stratum
    rows: Array  # those data, in the order of `Reduction.columns`


class Remainder(NamedTuple):
    """The copies that stand for all those of a stratum that have no data.

    Between iterations the effects lie in the first few, one for each factor. The others are spare,
    and take new noise.
    """

    first: dict[int, int]  # by factor, the position of the first of them among its effects
    copies: int
    dimensions: float  # that they stand for
    noise_free_dimensions: float


class Reduction(NamedTuple):
    """Rows whose cross-products are those of the design, weighted if the errors are known.

    Attributes:
        columns: X; then each factor's effect on the row at the start, if those were given; and y.
        z: Each factor's matrix. It has at most one entry in a row, and none of its columns is 0.
        remainders: Those of the strata that are not written out in full.
    """

    columns: Array
    z: tuple[csr_array, ...]
    remainders: tuple[Remainder, ...] = ()

    def level_means(self, factor: int, values: Array) -> Array:
        """The effects of this factor that best fit these values of the rows; a column each."""
        z = self.z[factor]
        return csr_array(z.T / z.power(2).sum(axis=0)[:, None]) @ values


def _with_effects(design: Design, effects: Sequence[Array]) -> Design:
    """Effects that are given need copies of their own, just as a covariate does."""
    if not effects:
        return design
    by_row = [each[factor.codes] for each, factor in zip(effects, design.terms, strict=True)]
    return design._replace(x=np.column_stack([design.x, *by_row]))


def _by_size(sizes: Array, means: Array, within: Array) -> list[StratumRows]:
    """One factor's strata, from the columns' means in each level and the rows about those."""
    strata = [
        StratumRows(count, {0: size}, triangle_of(math.sqrt(size) * means[sizes == size]))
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
        strata.append(StratumRows(count, {0: size}, math.sqrt(size) * np.array(rows)))
    within = np.array([[0.0, math.sqrt(data.ss_within)]])
    return [*strata, StratumRows(data.observations - data.groups, {}, within)]


def strata_of(source: Source, effects: Sequence[Array] = ()) -> list[StratumRows] | None:
    """Those of a balanced design, or one for each size of group if there is a single factor.

    `effects` are those of a start, by factor and about 0.
    """
    if isinstance(source, Balanced):
        return [
            StratumRows(each.dimensions, {f: source.sizes[f] for f in each.factors}, each.rows)
            for each in source.strata
        ]
    if isinstance(source, OneWay):
        if not effects or source.groups is None:
            return _pooled(source.data)
        sizes, offsets = source.groups.sizes, source.groups.offsets
        means = np.column_stack([np.ones(len(sizes)), effects[0], offsets - offsets.mean()])
        return _by_size(sizes, means, np.array([[0.0, 0.0, math.sqrt(source.groups.ss_within)]]))
    design = _with_effects(source, effects)
    if balanced := balanced_of(design):
        return strata_of(balanced)
    if len(design.factors) > 1 or design.errors is not None:
        return None
    codes, columns = design.terms[0].codes, np.column_stack([design.x, design.y])
    means = level_means(codes, columns)
    return _by_size(np.bincount(codes), means, columns - means[codes])


def _noise_free_dimensions(strata: Sequence[StratumRows], s: int) -> float:
    """The noise-free path keeps its noise apart from the data, so it has all of a stratum's.

    With several factors the first stratum is the mean's. Noise there would move without the
    intercept, so its dimension goes to each of the next coarsest strata.
    """
    if len(strata[0].sizes) == 1:
        return strata[s].dimensions
    if s == 0:
        return 0.0
    as_coarse = [each for each in strata if set(strata[s].sizes) <= set(each.sizes)]
    if len(as_coarse) == 2:  # only itself and the mean's
        return strata[s].dimensions + 1
    return strata[s].dimensions


def of_strata(strata: Sequence[StratumRows], draws: Sequence[int], noise_free: bool) -> Reduction:
    """For a sampler that draws each factor's effects this many times in an iteration.

    A stratum is written out in full if a remainder would be no smaller. The noise-free path needs
    a remainder wherever it has noise, however small the stratum.
    """
    blocks, remainders, height = [], [], 0
    places: list[list[int]] = [[] for _ in draws]  # by factor, the row of each effect
    weights: list[list[float]] = [[] for _ in draws]
    for s, (dimensions, sizes, rows) in enumerate(strata):
        without_data = dimensions - len(rows)
        copies = sum(1 + draws[f] for f in sizes)  # one for the effects, and one for each draw
        path_dimensions = _noise_free_dimensions(strata, s)
        if sizes and (without_data > copies or (noise_free and path_dimensions > 0)):
            first = {f: len(places[f]) + len(rows) for f in sizes}
            remainders.append(Remainder(first, copies, without_data, path_dimensions))
        elif sizes:
            copies = int(without_data)
        blocks.append(np.vstack([rows, np.zeros((copies, rows.shape[1]))]))
        count = len(rows) + copies
        for f, size in sizes.items():
            places[f] += range(height, height + count)
            weights[f] += [math.sqrt(size)] * count
        height += count
    z = [
        csr_array((values, (at, range(len(at)))), shape=(height, len(at)))
        for values, at in zip(weights, places, strict=True)
    ]
    return Reduction(np.vstack(blocks), tuple(z), tuple(remainders))


def of_cells(design: Design, effects: Sequence[Array] = ()) -> Reduction:
    """A row for each combination of levels that occurs, and a few for what varies within those."""
    cell = np.zeros(len(design.y), np.int64)
    for factor in design.terms:
        keys = cell * len(factor.levels) + factor.codes
        _, first, cell = np.unique(keys, return_index=True, return_inverse=True)
    weights = np.ones(len(cell)) if design.errors is None else design.errors**-2.0
    columns = np.column_stack([_with_effects(design, effects).x, design.y])
    means, roots = level_means(cell, columns, weights), np.sqrt(np.bincount(cell, weights))
    within = triangle_of(np.sqrt(weights)[:, None] * (columns - means[cell]))
    rows = np.vstack([roots[:, None] * means, within])
    z = [
        csr_array(
            (roots, (np.arange(len(roots)), factor.codes[first])),
            shape=(len(rows), len(factor.levels)),
        )
        for factor in design.terms
    ]
    return Reduction(rows, tuple(z))
