"""From a formula and a table to a design whose variances the data can tell apart."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from vcgibbs.errors import InputError
from vcgibbs.formulas.fixed import fixed_effects, refuse_rows, values_of
from vcgibbs.formulas.parse import Formula, Variable
from vcgibbs.formulas.spans import basis, freedom
from vcgibbs.model.coding import Coding
from vcgibbs.model.data import Array, Groups
from vcgibbs.model.design import Design, Factor, is_nested
from vcgibbs.model.parameters import INTERCEPT
from vcgibbs.reading.columns import Labels, TypedColumns
from vcgibbs.reading.groups import LARGEST
from vcgibbs.reading.read import read_columns

MAX_ROWS = 20_000_000


def read_table(formula: Formula, source: Any, **reading: Any) -> TypedColumns:
    """The columns that a formula names. A bare covariate is numbers or labels, as its cells are."""
    variables = [variable for term in formula.terms for variable in term]
    labels = [*sum(formula.factors, ()), *(x.column for x in variables if x.is_factor)]
    numbers = [
        formula.response.column,
        *(x.column for x in variables if x.steps and not x.is_factor),
    ]
    numbers += [formula.errors] if formula.errors else []
    either = [x.column for x in variables if x.column not in numbers and not x.steps]
    labels, numbers, either = (list(dict.fromkeys(x)) for x in (labels, numbers, either))
    return read_columns(source, labels=labels, numbers=numbers, either=either, **reading)


def _quoted(label: str) -> str:
    """So that joining labels with colons keeps different groups apart."""
    return '"' + label.replace('"', '""') + '"' if ":" in label or '"' in label else label


def _factor(name: str, columns: Sequence[Labels]) -> Factor:
    """A level for each combination of labels that occurs, in the order in which they do."""
    if len(columns) == 1:
        return Factor(name, columns[0].written or columns[0].levels, columns[0].codes)
    codes = columns[0].codes
    for column in columns[1:]:
        pairs = codes.astype(np.int64) * len(column.levels) + column.codes
        _, firsts, codes = np.unique(pairs, return_index=True, return_inverse=True)
    parts = [
        np.array(list(map(_quoted, column.levels)), object)[column.codes[np.sort(firsts)]]
        for column in columns
    ]
    levels = list(map(":".join, zip(*parts, strict=True)))
    return Factor(name, levels, firsts.argsort().argsort()[codes])


def _check_factors(factors: Sequence[Factor], known_errors: bool) -> None:
    for name, levels, codes in factors:
        if len(levels) == 1:
            raise InputError(f"the factor {name!r} has only one level, {levels[0]!r}; it needs two")
        if len(levels) == len(codes) and not known_errors:
            raise InputError(
                f"the factor {name!r} has a level for each row, so its variance cannot be told "
                "from the within-group variance; leave it out, or give known standard errors, "
                "as in y | se(s)"
            )
    for first, second in combinations(factors, 2):
        if len(first.levels) == len(second.levels) and is_nested(first, second):
            raise InputError(
                f"the factors {first.name!r} and {second.name!r} have the same groups, so their "
                "variances cannot be told apart; leave one out"
            )


def _check_fit(design: Design) -> None:
    """The fixed terms must leave something for each variance to explain."""
    fixed, y = basis(design.x, design.has_intercept), design.y
    for factor in design.factors:
        if not freedom(factor, fixed):
            raise InputError(
                f"the fixed terms already give each level of {factor.name!r} a mean of its own, "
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


def _response(formula: Formula, table: TypedColumns) -> tuple[Array, float]:
    if formula.response.steps or not formula.intercept:
        offsets, origin = values_of(formula.response, table), 0.0
    else:
        offsets, origin, _ = table.numbers[formula.response.column]
    # The reader's origin is any one value, which might be an outlier's.
    centre = float(offsets.mean()) * formula.intercept
    return offsets - centre, origin + centre


def make_design(formula: Formula, table: TypedColumns) -> tuple[Design, Coding]:
    """The design of the rows that `read_table` found, and what its coefficients stand for."""
    if len(table.lines) > MAX_ROWS:
        raise InputError(f"a model with a formula is limited to {MAX_ROWS:,} rows")
    factors = tuple(
        _factor(":".join(columns), [table.labels[name] for name in columns])
        for columns in formula.factors
    )
    _check_factors(factors, formula.errors is not None)
    errors = None
    if formula.errors:
        errors = values_of(Variable(formula.errors), table)
        rule = f"the standard errors in {formula.errors!r} must be above 0"
        refuse_rows(errors < 1 / LARGEST, table, errors, rule)
    y, origin = _response(formula, table)
    x, coding = fixed_effects(formula, table)
    design = Design(y, origin, x, tuple(coding.columns), factors, errors)
    _check_fit(design)
    return design, coding


def as_groups(design: Design) -> Groups:
    """A design of one factor and an intercept, reduced to its groups."""
    ((_, levels, codes),) = design.factors
    sizes, bases = np.bincount(codes), np.empty(len(levels))
    bases[codes] = design.y  # measured from its own value, a constant group has no variance at all
    offsets = design.y - bases[codes]
    means = np.bincount(codes, offsets) / sizes
    ss_within = float(np.square(offsets - means[codes]).sum())
    return Groups(levels, sizes, bases + means, design.origin, ss_within)


def as_design(groups: Groups, name: str) -> Design:
    """Rows with these groups' sizes, means and sum of squares, and so with the same likelihood."""
    if groups.sizes.sum(dtype=float) > MAX_ROWS:
        raise InputError(f"this model is limited to {MAX_ROWS:,} observations")
    codes = np.repeat(np.arange(len(groups.sizes)), groups.sizes)
    pattern = np.arange(len(codes)) % 2.0
    pattern -= (np.bincount(codes, pattern) / groups.sizes)[codes]
    y = groups.offsets[codes] + pattern * np.sqrt(groups.ss_within / (pattern @ pattern))
    factor = Factor(name, groups.written or groups.labels, codes)
    return Design(y, groups.origin, np.ones((len(y), 1)), (INTERCEPT,), (factor,))
