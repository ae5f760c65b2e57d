"""From a formula and a table to a design whose variances the data can tell apart."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from vcgibbs.errors import NORMAL_ONLY, InputError
from vcgibbs.formulas.fixed import fixed_effects
from vcgibbs.formulas.parse import Formula
from vcgibbs.formulas.predictors import Predictors, offset
from vcgibbs.formulas.random_terms import random_terms
from vcgibbs.formulas.spans import basis, freedom
from vcgibbs.formulas.values import READINGS, Expression, columns_in, learnt, numbers_of
from vcgibbs.formulas.variables import Variable
from vcgibbs.model.data import MAX_KEPT, Array, Groups
from vcgibbs.model.design import Design, Term
from vcgibbs.model.groupings import single_columns
from vcgibbs.model.parameters import INTERCEPT, ONE
from vcgibbs.reading.columns import TypedColumns
from vcgibbs.reading.groups import LARGEST
from vcgibbs.reading.read import read_columns

MAX_ROWS = 20_000_000


def read_for(
    expressions: Iterable[Expression], factors: Iterable[str], source: Any, **reading: Any
) -> TypedColumns:
    """The columns that some expressions need, and those that name groups."""
    needed = list(dict.fromkeys(x for each in expressions for x in columns_in(each)))
    names = {how: [name for way, name in needed if way == how] for how in READINGS}
    return read_columns(
        source,
        labels=list(dict.fromkeys([*factors, *names["labels"]])),
        numbers=names["numbers"],
        either=[name for name in names["either"] if name not in names["numbers"]],
        if_present=names["numbers or constant"],
        **reading,
    )


def read_table(formula: Formula, source: Any, **reading: Any) -> TypedColumns:
    """The columns that a formula names."""
    expressions = [each.value for each in (formula.response, *formula.others)]
    shifted = None if formula.offsets else formula.response_column
    return read_for(expressions, sum(formula.factors, ()), source, shifted=shifted, **reading)


def _check_fit(design: Design) -> None:
    """The fixed terms must leave something for each variance to explain."""
    fixed, y = basis(design.x, design.has_intercept), design.y
    for column in (column for term in design.terms for column in single_columns(term)):
        if not freedom(column, fixed):
            own = "a mean" if column.columns == (ONE,) else f"a slope of {column.columns[0]!r}"
            raise InputError(
                f"the fixed terms already give each level of {column.name!r} {own} of its own, "
                "so the data say nothing of its variance; make it fixed or random, not both"
            )
    if design.errors is not None:
        return
    if np.ptp(y) == 0:
        raise InputError("the data are constant, so there is no variance to estimate")
    if np.ptp(y) < 1 / LARGEST:
        raise InputError("the values differ by less than 1e-100; use a smaller unit")
    if np.linalg.norm(y - fixed @ (fixed.T @ y)) <= 1e-13 * np.linalg.norm(y):
        raise InputError("the fixed terms fit the response exactly, so no variance is left")


def _values(variable: Variable, table: TypedColumns) -> Array:
    return numbers_of(learnt(variable.value, table), table, variable.name)


def _response(formula: Formula, table: TypedColumns, added: Array) -> tuple[Array, float]:
    """Less the offsets that are `added`, and less an origin."""
    column = table.numbers.get(formula.response_column or "")
    if column and column.type.kind == "truths":
        raise InputError(f"the response {formula.response.name!r} is true or false; {NORMAL_ONLY}")
    if column and formula.fixed.intercept:
        values, origin = column.offsets - added, column.origin
    else:
        values, origin = _values(formula.response, table) - added, 0.0
    # The reader's origin is any one value, which might be an outlier's.
    centre = float(values.mean()) * formula.fixed.intercept
    return values - centre, origin + centre


def standard_errors(variable: Variable, table: TypedColumns) -> Array:
    """Each row's, where they are known."""
    errors = _values(variable, table)
    if (bad := errors < 1 / LARGEST).any():
        row = int(bad.argmax())
        raise InputError(
            f"the standard errors in {variable.name!r} must be above 0, "
            f"but line {table.lines[row]} has {errors[row]:g}"
        )
    return errors


def make_design(formula: Formula, table: TypedColumns) -> tuple[Design, Predictors]:
    """The design of the rows that `read_table` found, and how to make X for other rows."""
    if len(table.lines) > MAX_ROWS:
        raise InputError(f"a model with a formula is limited to {MAX_ROWS:,} rows")
    terms, varying = random_terms(formula, table)
    errors = standard_errors(formula.errors, table) if formula.errors else None
    x, predictors = fixed_effects(formula, table)
    y, origin = _response(formula, table, offset(predictors, table))
    design = Design(y, origin, x, tuple(predictors.coding.columns), terms, errors)
    _check_fit(design)
    labels = {name: column.levels for name, column in table.labels.items()}
    return design, predictors._replace(random=varying, labels=labels)


def as_groups(design: Design) -> Groups:
    """A design of one factor and an intercept, reduced to its groups."""
    (term,) = design.terms
    levels, codes = term.levels, term.codes
    sizes, bases = np.bincount(codes), np.empty(len(levels))
    bases[codes] = design.y  # measured from its own value, a constant group has no variance at all
    offsets = design.y - bases[codes]
    means = np.bincount(codes, offsets) / sizes
    ss_within = float(np.square(offsets - means[codes]).sum())
    rows = (codes, design.y) if len(codes) <= MAX_KEPT else None
    return Groups(levels, sizes, bases + means, design.origin, ss_within, rows=rows)


def with_rows(groups: Groups, name: str, codes: Array, y: Array) -> Design:
    """One factor and an intercept, given each row's group and its response less the origin."""
    factor = Term(name, groups.written or groups.labels, codes)
    return Design(y, groups.origin, np.ones((len(y), 1)), (INTERCEPT,), (factor,))


def as_design(groups: Groups, name: str) -> Design:
    """Rows with these groups' sizes, means and sum of squares, and so with the same likelihood."""
    if groups.sizes.sum(dtype=float) > MAX_ROWS:
        raise InputError(f"this model is limited to {MAX_ROWS:,} observations")
    codes = np.repeat(np.arange(len(groups.sizes)), groups.sizes)
    pattern = np.arange(len(codes)) % 2.0
    pattern -= (np.bincount(codes, pattern) / groups.sizes)[codes]
    y = groups.offsets[codes] + pattern * np.sqrt(groups.ss_within / (pattern @ pattern))
    return with_rows(groups, name, codes, y)
