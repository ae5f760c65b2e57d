"""Whether a posterior exists, and which of its moments do.

Let a set A of the variances grow together, as t. The likelihood falls as t^(−r/2), where r is the
rank of their indicators Z_A less the number of flat directions of Xβ that Z_A can mimic; with the
residual variance in A, Z_A spans everything. The priors add their own powers, and the least total
over the sets that hold a variance is the order of its tail (compare Hobert and Casella 1996).
A column that has correlations counts as a term of its own, under its variance's marginal law.
"""

import itertools
import math

import numpy as np

from vcgibbs.errors import InputError
from vcgibbs.model.data import Array
from vcgibbs.model.design import Design, Term
from vcgibbs.model.groupings import groupings_of, single_columns
from vcgibbs.model.mixed.balanced import Balanced
from vcgibbs.model.mixed.layout import layout_of
from vcgibbs.model.prior import VarianceLaw, check_near_zero, tail_shape
from vcgibbs.wording import several

FEW = 6  # variances
MOST_FLAT = 8  # variances whose prior is flat, since every set of them must be tried
MANY = 60  # past this many spare levels the order is only bounded from below: no use needs more
RANK_TOLERANCE = 1e-10  # for the cross-products of columns of length 1


def _sets_of(members: list[int], most: int) -> list[tuple[int, ...]]:
    return [each for size in range(most + 1) for each in itertools.combinations(members, size)]


def _subsets(laws: list[VarianceLaw]) -> list[tuple[int, ...]]:
    """The sets of variances that can have the heaviest tails, the smallest first.

    A further variance makes a tail heavier only if its prior's shape is negative, as a flat one's
    is. So of many others, two at a time are enough.
    """
    flat = [i for i, law in enumerate(laws) if tail_shape(law) < 0]
    if len(flat) > MOST_FLAT:
        raise InputError(
            f"prior: at most {MOST_FLAT} variances may have a flat prior, and {len(flat)} do; "
            "give a proper prior, such as a half-t on the sd"
        )
    others = [i for i in range(len(laws)) if i not in flat]
    parts = _sets_of(flat, len(flat)), _sets_of(others, FEW if len(laws) <= FEW else 2)
    found = (tuple(sorted(a + b)) for a, b in itertools.product(*parts) if a or b)
    return sorted(found, key=lambda each: (len(each), each))


def _unexplained(design: Design | Balanced, subset: tuple[int, ...]) -> tuple[float, Array]:
    """The rank of Z_A, and the cross-products of the part of X that it does not span."""
    size = len(design.coefficients)
    nothing = np.zeros((size, size))
    if design.parameters[max(subset)].kind == "within":
        return design.observations, nothing
    if isinstance(design, Balanced) and design.root is not None:
        others = np.linalg.qr(design.root[:, subset], "complete")[0][:, len(subset) :].T
        parts = [
            (others @ s.rows.reshape(-1, len(design.root), size + 1) if s.factors else s.rows)
            for s in design.strata
        ]
        rows = np.vstack([each.reshape(-1, size + 1) for each in parts])[:, :-1]
        return round(design.levels[0]) * len(subset), rows.T @ rows
    if isinstance(design, Balanced):
        outside = [s.rows[:, :-1] for s in design.strata if set(subset).isdisjoint(s.factors)]
        rank = sum(s.dimensions for s in design.strata if set(subset) & set(s.factors))
        return rank, sum((rows.T @ rows for rows in outside), nothing)
    columns = [column for term in design.terms for column in single_columns(term)]
    terms = tuple(columns[i] for i in subset)
    if (reached := max(map(_levels_reached, terms))) > MANY + size:
        return reached, nothing
    largest = max(groupings_of(terms), key=lambda each: each.effects)
    layout = layout_of(design._replace(terms=terms), [largest])
    count, within = layout.crossed_effects, layout.within
    values, vectors = np.linalg.eigh(within[:count, :count])
    kept = values > RANK_TOLERANCE * np.square(layout.local).sum()
    explained = (vectors[:, kept] / np.sqrt(values[kept])).T @ within[:count, count:-1]
    rank = layout.local.any(1).sum() + kept.sum()
    return rank, within[count:-1, count:-1] - explained.T @ explained


def _levels_reached(column: Term) -> int:
    if column.values is None:
        return len(column.levels)
    return int(np.count_nonzero(np.bincount(column.codes, np.abs(column.values[:, 0]))))


def tail_orders(
    design: Design | Balanced, laws: list[VarianceLaw], flat: Array, to_coefficients: Array
) -> tuple[Array, Array]:
    """The orders of the variances' tails, and of the coefficients'. Refuses an improper posterior.

    X has orthonormal columns. `flat` is an orthonormal basis of the directions of its coefficients
    that have a flat prior, and `to_coefficients` takes those to the user's coefficients.
    """
    labels = [each.label for each in design.parameters]
    for law, each in zip(laws, design.parameters, strict=False):
        if each.kind == "between":
            check_near_zero(law, each.label)
    variances, coefficients = np.full(len(laws), math.inf), np.full(len(flat), math.inf)
    lengths = np.linalg.norm(to_coefficients @ flat, axis=1)
    touched = lengths > 1e-12 * np.linalg.norm(to_coefficients, axis=1)
    for subset in _subsets(laws):
        rank, cross = _unexplained(design, subset)
        values, vectors = np.linalg.eigh(flat.T @ cross @ flat)
        mimicked = to_coefficients @ flat @ vectors[:, values < RANK_TOLERANCE]
        freedom = rank - mimicked.shape[1]
        order = sum(tail_shape(laws[i]) for i in subset) + freedom / 2
        if order <= 0:
            raise InputError(
                "prior: the posterior is improper (it does not exist), because "
                "the prior has too much mass on a large "
                f"{' and '.join(labels[i] for i in subset)} for the data's "
                f"{several(round(freedom), 'degree')} of freedom; "
                "give a proper prior, such as a half-t on the sd"
            )
        variances[list(subset)] = np.minimum(variances[list(subset)], order)
        moved = touched & (np.linalg.norm(mimicked, axis=1) > 1e-8 * lengths)
        coefficients[moved] = np.minimum(coefficients[moved], 2 * order)
    return variances, coefficients
