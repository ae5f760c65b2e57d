"""A balanced design, given by its analysis of variance and so at a cost free of its size.

Balanced means orthogonal, with equal counts (Tjur 1984): equal nesting, or complete crossing with
equal cells. The rows then split into strata. In orthonormal coordinates of a stratum s,

    y_s = X_s β + Σ √n_f b_{f,s} + e,     with variance σe² + Σ n_f σ_f²,

where the sums are over the factors in s, and a level of factor f has n_f observations.

A lone term may have d columns, if they have the same cross-products R′R in every level. Its strata
then come in *copies* of d rows, each y = Xβ + R b + e with the covariance σe² I + R Σ R′.
"""

import itertools
import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from vcgibbs.errors import InputError
from vcgibbs.model.data import MAX_OBSERVATIONS, Array
from vcgibbs.model.design import Design
from vcgibbs.model.mixed.likelihood import triangle_of
from vcgibbs.model.parameters import INTERCEPT, ONE, Parameter, coefficient_name, parameters_of

Covariate = Literal["within", "between", "uncentred"]
NAMES = "abcd"  # of the factors of a typical design
SLOPES = "xzw"  # the names of its columns with random slopes
UNCENTRED_MEAN = 10.0  # in standard deviations of the covariate


class Stratum(NamedTuple):
    """One line of the analysis of variance.

    Attributes:
        dimensions: Its degrees of freedom, at least 1.
        factors: The positions of the factors whose effects reach it.
        rows: [X_s y_s], with the axes turned so that all but these few rows are 0. So there are
            no more than `dimensions`, and rows′ rows holds the stratum's cross-products. If a
            term with d columns reaches the stratum, each d rows in turn are one copy.
    """

    dimensions: float
    factors: tuple[int, ...]
    rows: Array

    @property
    def sum_of_squares(self) -> float:
        return float(self.rows[:, -1] @ self.rows[:, -1])


class Balanced(NamedTuple):
    """All that the likelihood needs of a balanced design. Counts are floats, as they can pass 2^63.

    Attributes:
        factors: The factors' names.
        sizes: Each factor's observations a level.
        strata: The first is the grand mean's: it has one copy, every factor, and the first row
            √N × the means of [X y]. The last has no factor, if any such dimension is left.
        coefficients: The names of the columns of X. An intercept comes first.
        origin: What has been subtracted from the response, as in a Design.
        columns: Those of a lone term, with its intercept first.
        root: If they are several, their upper triangular R, whose diagonal is positive.
    """

    factors: tuple[str, ...]
    sizes: tuple[float, ...]
    strata: tuple[Stratum, ...]
    coefficients: tuple[str, ...] = (INTERCEPT,)
    origin: float = 0.0
    columns: tuple[str, ...] = (ONE,)
    root: Array | None = None

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return parameters_of(
            self.factors, self.coefficients, True, [self.columns] * len(self.sizes)
        )

    @property
    def has_slopes(self) -> bool:
        return self.root is not None

    @property
    def has_intercept(self) -> bool:
        return INTERCEPT in self.coefficients

    @property
    def observations(self) -> float:
        return math.fsum(stratum.dimensions for stratum in self.strata)

    @property
    def levels(self) -> tuple[float, ...]:
        return tuple(self.observations / size for size in self.sizes)

    @property
    def loadings(self) -> Array:
        """Indexed (stratum, factor): n_f if the factor is in the stratum, and otherwise 0."""
        inside = [[f in each.factors for f in range(len(self.sizes))] for each in self.strata]
        return np.array(inside) * np.array(self.sizes)

    def is_nested(self, child: int, parent: int) -> bool:
        """Does each level of the one factor lie within a single level of the other?"""
        return all(child in each.factors for each in self.strata if parent in each.factors)


def nested(
    levels: Sequence[float],
    replicates: float,
    variances: Sequence[float],
    covariate: Covariate | None = None,
    mean: float = 0.0,
) -> Balanced:
    """A typical nested design, with factors a, a:b, ...: each sum of squares is at its expectation.

    Args:
        levels: The number of groups, then of subgroups in each group, and so on.
        replicates: The observations in each of the smallest groups.
        variances: Each factor's, and last the residual one.
        covariate: Adds `beta[x]`, which is 1, for an x of variance 1. It varies only `within` the
            smallest groups, or only `between` the largest; `uncentred` is `within` with mean 10.
        mean: The intercept.
    """
    totals = list(itertools.accumulate([1, *levels, replicates], lambda a, b: a * b))
    count = len(levels)
    lines = [(totals[f + 1] - totals[f], tuple(range(f, count))) for f in range(count + 1)]
    names = [":".join(NAMES[: f + 1]) for f in range(count)]
    sizes = [totals[-1] / total for total in totals[1:-1]]
    return _typical(names, sizes, lines, variances, covariate, mean)


def crossed(
    levels: Sequence[float],
    replicates: float,
    variances: Sequence[float],
    covariate: Covariate | None = None,
    mean: float = 0.0,
    interaction: bool = False,
) -> Balanced:
    """A typical complete crossing of factors a, b, ..., with `replicates` observations a cell.

    With `interaction` the cells are one more factor, the last. The rest is as in `nested`;
    a covariate that varies `between` groups is constant within the levels of a.
    """
    cells, count = math.prod(levels), len(levels)
    names, sizes = list(NAMES[:count]), [cells * replicates / each for each in levels]
    finest = (count,) if interaction else ()
    lines = [(each - 1, (f, *finest)) for f, each in enumerate(levels)]
    left = cells - 1 - sum(each - 1 for each in levels)
    if interaction:
        names, sizes = [*names, ":".join(names)], [*sizes, replicates]
        lines += [(left, finest), (cells * (replicates - 1), ())]
    else:
        lines += [(left + cells * (replicates - 1), ())]
    return _typical(names, sizes, lines, variances, covariate, mean)


def equicorrelated(variances: Sequence[float], correlation: float) -> Array:
    """The covariance matrix in which every pair has this correlation."""
    sds = np.sqrt(variances)
    return np.outer(sds, sds) * np.where(np.eye(len(sds)), 1, correlation)


def with_slopes(
    groups: float,
    replicates: float,
    variances: Sequence[float],
    correlation: float = 0.0,
    mean: float = 0.0,
) -> Balanced:
    """A typical design `y ~ x + … + (x + … | a)`: each cross-product is at its expectation.

    In every group the columns are orthogonal, with a mean square of 1. Each `beta` is 1.

    Args:
        groups: Their number.
        replicates: The observations in each.
        variances: The intercept's, each slope's, and last the residual one.
        correlation: Of every two of a group's effects.
        mean: The intercept.
    """
    width = len(variances) - 1
    if width == 1:
        return nested([groups], replicates, variances, mean=mean)
    if not 1 < width <= len(SLOPES) + 1:
        raise InputError("give the variances of the intercept, of up to 3 slopes, and the residual")
    if min(groups, replicates) <= width:
        raise InputError(f"{width} columns need more than {width} groups and replicates")
    if not -1 / (width - 1) <= correlation <= 1:
        raise InputError(f"{width} columns cannot all have a correlation of {correlation:g}")
    _check_total(groups * replicates)
    root = math.sqrt(replicates) * np.eye(width)
    matrix = equicorrelated(variances[:-1], correlation)
    spread = np.linalg.cholesky(replicates * matrix + variances[-1] * np.eye(width))
    first = math.sqrt(groups) * np.column_stack([root, root @ [mean, *[1] * (width - 1)]])
    left, response = float(groups * (replicates - width)), np.eye(width + 1)[-1]
    strata = (
        Stratum(float(width), (0,), first),
        Stratum(width * (groups - 1.0), (0,), np.outer(math.sqrt(groups - 1) * spread.T, response)),
        Stratum(left, (), np.outer(math.sqrt(left * variances[-1]), response)),
    )
    slopes = SLOPES[: width - 1]
    coefficients = (INTERCEPT, *map(coefficient_name, slopes))
    return Balanced(
        (NAMES[0],), (float(replicates),), strata, coefficients, 0.0, (ONE, *slopes), root
    )


def _check_total(observations: float) -> None:
    if observations > MAX_OBSERVATIONS * (1 + 1e-12):
        raise InputError(f"{observations:g} observations are more than the limit of 1e24")


def _typical(
    names: Sequence[str],
    sizes: Sequence[float],
    lines: Sequence[tuple[float, tuple[int, ...]]],
    variances: Sequence[float],
    covariate: Covariate | None,
    mean: float,
) -> Balanced:
    total = 1 + math.fsum(dimensions for dimensions, _ in lines)
    _check_total(total)
    if len(variances) != len(names) + 1:
        raise InputError(f"give {len(names) + 1} variances: of {', '.join(names)} and the residual")
    if min(dimensions for dimensions, _ in lines) < 1:
        raise InputError("every factor needs 2 levels or more, and the smallest groups replicates")
    root, centre = math.sqrt(total), UNCENTRED_MEAN * (covariate == "uncentred")
    kept = [0, 1, 2] if covariate else [0, 2]
    first = root * np.array([[1, centre, mean + centre]])
    strata = [Stratum(1.0, tuple(range(len(names))), first[:, kept])]
    home = {None: None, "between": 0}.get(covariate, len(lines) - 1)
    for line, (dimensions, factors) in enumerate(lines):
        variance = variances[-1] + sum(sizes[f] * variances[f] for f in factors)
        rows = [[0, root, root]] if line == home else []
        if dimensions > len(rows):
            rows.append([0, 0, math.sqrt((dimensions - len(rows)) * variance)])
        strata.append(Stratum(float(dimensions), factors, np.array(rows)[:, kept]))
    coefficients = (INTERCEPT, coefficient_name("x")) if covariate else (INTERCEPT,)
    return Balanced(tuple(names), tuple(map(float, sizes)), tuple(strata), coefficients)


def level_means(codes: Array, columns: Array, weights: Array | None = None) -> Array:
    """The weighted mean of each column in each level, a row a level."""
    scaled = columns.T if weights is None else columns.T * weights
    sums = np.column_stack([np.bincount(codes, column) for column in scaled])
    return sums / np.bincount(codes, weights)[:, None]


def _join(first: Array, second: Array) -> Array | None:
    """The finest grouping in which both are nested; None unless the two are orthogonal."""
    lowest = np.full(first.max() + 1, second.max())
    np.minimum.at(lowest, first, second)
    joined = np.unique(lowest, return_inverse=True)[1][first]
    width = int(second.max()) + 1
    _, row, count = np.unique(first * width + second, return_index=True, return_counts=True)
    a, b, both = (np.bincount(codes)[codes[row]] for codes in (first, second, joined))
    return joined if _refines(second, joined) and (count * both == a * b).all() else None


def _refines(fine: Array, coarse: Array) -> bool:
    of_level = np.empty(fine.max() + 1, coarse.dtype)
    of_level[fine] = coarse
    return bool((of_level[fine] == coarse).all())


def few_rows(rows: Array, norms: Array) -> Array:
    """The same cross-products in as few rows as their rank, without what is only rounding."""
    scaled = triangle_of(rows / norms)
    scaled[:, np.linalg.norm(scaled, axis=0) < 1e-14] = 0
    turn, lengths, _ = np.linalg.svd(scaled, full_matrices=False)
    few = turn[:, lengths > 1e-14].T @ scaled
    # LAPACK leaves the signs open, and the samplers' paths depend on them.
    largest = np.take_along_axis(few, np.abs(few).argmax(1)[:, None], 1)
    return np.sign(largest) * few * norms


def _of_one_term(design: Design, left: Array, norms: Array) -> Balanced | None:
    """For a design with slopes and equal counts, whose [X y] is `left`."""
    term = design.terms[0]
    if len(design.terms) > 1 or term.values is None or term.columns[0] != ONE:
        return None
    groups, width, order = len(term.levels), len(term.columns), np.argsort(term.codes)
    values, left = (each[order].reshape(groups, -1, each.shape[1]) for each in (term.values, left))
    size, root = values.shape[1], triangle_of(values[0])
    if size < width or (np.diag(root) < 1e-6 * np.linalg.norm(root, axis=0)).any():
        return None
    axes = values @ np.linalg.inv(root)
    if np.abs(axes.mT @ axes - np.eye(width)).max() > 1e-10:
        return None
    fits = axes.mT @ left
    within, mean = (left - axes @ fits).reshape(-1, len(norms)), fits.mean(0)
    copies = few_rows((fits - mean).reshape(groups, -1), np.tile(norms, width))
    strata = (
        Stratum(float(width), (0,), math.sqrt(groups) * mean),
        Stratum(width * (groups - 1.0), (0,), copies.reshape(-1, len(norms))),
        Stratum(float(groups * (size - width)), (), few_rows(within, norms)),
    )
    named = design.coefficients, design.origin, term.columns
    return Balanced(design.factors, (float(size),), _trimmed(strata), *named, root)


def _trimmed(strata: Sequence[Stratum]) -> tuple[Stratum, ...]:
    return tuple(s._replace(rows=s.rows[: int(s.dimensions)]) for s in strata if s.dimensions)


def balanced_of(design: Design) -> Balanced | None:
    """Its analysis of variance; None if it is not balanced, or has known errors."""
    codes = [factor.codes.astype(np.int64) for factor in design.terms]
    if design.errors is not None or any(np.ptp(np.bincount(each)) for each in codes):
        return None
    total, left = len(design.y), np.column_stack([design.x, design.y]).astype(float)
    norms = np.maximum(np.linalg.norm(left, axis=0), np.finfo(float).tiny)
    if design.has_slopes:
        return _of_one_term(design, left, norms)
    groupings = [np.zeros(total, np.int64)]
    for each in codes:
        for joined in [each, *(_join(each, other) for other in groupings[1:])]:
            if joined is None:
                return None
            if not any(_refines(joined, old) and _refines(old, joined) for old in groupings):
                groupings.append(joined)
    groupings.sort(key=np.max)  # coarse before fine, so that each sweep leaves the next stratum
    strata: list[Stratum] = []
    for grouping in groupings:
        means, counts = level_means(grouping, left), np.bincount(grouping)
        left -= means[grouping]
        coarser = zip(strata, groupings, strict=False)
        used = sum(stratum.dimensions for stratum, other in coarser if _refines(grouping, other))
        factors = tuple(f for f, each in enumerate(codes) if _refines(each, grouping))
        rows = np.sqrt(counts)[:, None] * means
        rows = few_rows(rows, norms) if strata else rows
        strata.append(Stratum(float(len(counts) - used), factors, rows))
    strata.append(Stratum(total - sum(s.dimensions for s in strata), (), few_rows(left, norms)))
    return Balanced(
        design.factors,
        tuple(total / len(factor.levels) for factor in design.terms),
        _trimmed(strata),
        design.coefficients,
        design.origin,
    )
