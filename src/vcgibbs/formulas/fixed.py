"""The matrix X of the fixed terms. A column that follows from earlier ones is dropped."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from vcgibbs.errors import InputError
from vcgibbs.formulas.parse import Formula
from vcgibbs.formulas.predictors import Alias, Predictors, learn, matrix, too_many
from vcgibbs.model.coding import Part
from vcgibbs.model.data import Array
from vcgibbs.model.limits import MAX_COEFFICIENTS
from vcgibbs.reading.columns import TypedColumns
from vcgibbs.reading.groups import LARGEST

COLLINEAR = 1e-7  # the least share of a column's length that those before it must leave, as in lme4
ROUNDING = 1e-15  # the same, of its length before it is centred


def independent(x: Array, intercept: bool) -> list[int]:
    """The columns that do not follow from those before them.

    Centring first keeps a covariate with many leading digits apart from the intercept.
    """
    columns = x[:, intercept:]
    floors = ROUNDING * np.linalg.norm(columns, axis=0)
    if intercept:
        columns = columns - columns.mean(axis=0)
        columns -= columns.mean(axis=0)  # what rounding left of the mean
    # The triangle's columns have the same lengths and angles, and are far shorter.
    triangle = np.asarray(np.linalg.qr(columns, mode="r"))
    kept, basis = [0] if intercept else [], np.zeros((len(triangle), 0))
    for j, (column, floor) in enumerate(zip(triangle.T, floors, strict=True)):
        left = column - basis @ (basis.T @ column)
        left -= basis @ (basis.T @ left)  # once more, or the basis would drift from orthogonal
        if (length := np.linalg.norm(left)) > max(COLLINEAR * np.linalg.norm(column), floor):
            kept.append(intercept + j)
            basis = np.column_stack([basis, left / length])
    return kept


def check_units(x: Array, predictors: Predictors) -> None:
    for parts, column in zip(predictors.coding.columns.values(), x.T, strict=True):
        size = max(-column.min(), column.max())
        if size != 0 and not 1 / LARGEST < size < LARGEST:
            name = ":".join(part.name for part in parts)
            raise InputError(f"the size of {name!r} must be from 1e-100 to 1e100; change its unit")


def _check_count(predictors: Predictors, rows: int) -> None:
    columns = predictors.coding.columns.values()
    widths = Counter(":".join(part.variable for part in parts) for parts in columns if parts)
    if not columns:
        raise InputError("the formula has no intercept, and its fixed terms are 0 in every row")
    if len(columns) > MAX_COEFFICIENTS:
        raise too_many(len(columns), widths)
    if len(columns) >= rows:
        most = "".join(f"; {name!r} has {count} of them" for name, count in widths.most_common(1))
        raise InputError(
            f"{rows} rows are too few for a variance and {len(columns)} coefficients{most}"
        )


def _aliases(
    x: Array, others: Array, columns: Mapping[str, tuple[Part, ...]], intercept: bool
) -> dict[str, Alias]:
    """How the `others`, which are these `columns`, follow from X."""
    centres, means = (each.mean(axis=0) * intercept for each in (x, others))
    centres[0] = 0
    sizes = np.linalg.norm(x - centres, axis=0)
    weights = np.linalg.lstsq((x - centres) / sizes, others - means)[0] / sizes[:, None]
    weights[0] += means - centres @ weights
    slacks = 10 * abs(others - x @ weights).max(axis=0) + COLLINEAR * np.ptp(others, axis=0)
    return dict(zip(columns, map(Alias, columns.values(), weights.T, slacks), strict=True))


def matrix_for(predictors: Predictors, table: TypedColumns) -> Array:
    """X for other rows. A dropped coefficient is unknown, not 0, so no row may depend on one."""
    x = matrix(predictors, table)
    for name, (parts, weights, slack) in predictors.dropped.items():
        own = predictors._replace(coding=predictors.coding._replace(columns={name: parts}))
        gaps = abs(matrix(own, table)[:, 0] - x @ weights)
        if (apart := gaps > slack + 1e-11 * abs(x) @ abs(weights)).any():
            raise InputError(
                f"line {table.lines[apart.argmax()]} depends on {name}, which was dropped since "
                "the data say nothing of it; leave out that row, or that term"
            )
    return x


def fixed_effects(formula: Formula, table: TypedColumns) -> tuple[Array, Predictors]:
    """X, of full rank and indexed (row, coefficient), and how to make it for other rows."""
    predictors = learn(formula.fixed, table, formula.offsets)
    x, columns = matrix(predictors, table), predictors.coding.columns
    check_units(x, predictors)
    names, kept = list(columns), independent(x, formula.fixed.intercept)
    coding = predictors.coding._replace(columns={names[j]: columns[names[j]] for j in kept})
    predictors = predictors._replace(coding=coding)
    _check_count(predictors, len(x))
    if not (lost := {name: columns[name] for name in names if name not in coding.columns}):
        return x, predictors
    x, others = x[:, kept], np.delete(x, kept, axis=1)
    return x, predictors._replace(dropped=_aliases(x, others, lost, formula.fixed.intercept))
