"""From terms to a matrix, with categories coded as R codes them by default.

`learn` takes from a table all that the columns depend on. `matrix` then makes them for any rows,
those that are fitted among them. Both serve the fixed terms and a random term's alike.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from vcgibbs.errors import InputError
from vcgibbs.formulas.algebra import Term, Terms
from vcgibbs.formulas.values import (
    Expression,
    labels_of,
    learnt,
    numbers_of,
    polynomials,
)
from vcgibbs.formulas.variables import Variable
from vcgibbs.model.coding import Categories, Coding, Part
from vcgibbs.model.data import Array
from vcgibbs.model.limits import MAX_COEFFICIENTS
from vcgibbs.model.parameters import INTERCEPT, coefficient_name
from vcgibbs.reading.cells import ColumnType
from vcgibbs.reading.columns import Labels, TypedColumns
from vcgibbs.wording import listed

MAX_COLUMNS = 3 * MAX_COEFFICIENTS  # before those that follow from others are dropped
MAX_ENTRIES = 10**8


class Predictors(NamedTuple):
    """All that a formula's columns have learnt from the rows that were fitted.

    Attributes:
        coding: The variables and levels of each column.
        values: By a part's `written`, its value in a row, which depends on no other row.
        levels: The same way, the categories of each part that has any.
        offsets: By name, what is added to the fitted value.
        dropped: The coefficients whose columns follow from the others, and are left out.
        labels: In the fixed terms' record: the labels of each column that was read as text.
        random: In the fixed terms' record: each random term of the design, in its order.
    """

    coding: Coding
    values: Mapping[str, Expression]
    levels: Mapping[str, tuple[str, ...]]
    offsets: Mapping[str, Expression]
    dropped: Mapping[str, "Alias"] = {}
    labels: Mapping[str, Sequence[str]] = {}
    random: tuple["Varying", ...] = ()


class Alias(NamedTuple):
    """A dropped column, which in the fitted rows is X times `weights`, to within `slack`."""

    parts: tuple[Part, ...]
    weights: Array
    slack: float


class Varying(NamedTuple):
    """A random term: the table's columns that name its groups, and the columns that vary."""

    factor: tuple[str, ...]
    predictors: Predictors


class _Learnt(NamedTuple):
    """A variable's columns, before any level is left out."""

    parts: list[Part]
    values: dict[str, Expression]
    categories: Categories | None = None


def _sorted(labels: Labels) -> list[str]:
    """The file's own order, or else numbers by size and words as in a dictionary."""
    if labels.order:
        return list(labels.order)
    if labels.type.kind != "text":
        with suppress(ValueError):
            return sorted(labels.levels, key=lambda level: float(level.replace(",", ".")))
    return sorted(labels.levels, key=lambda level: (level.casefold(), level.swapcase()))


def _contrasts(calls: Sequence[str], of_file: str | None) -> str | None:
    """R's, if they are not ours. A factor that is made anew loses any of its own."""
    if {"ordered", "as.ordered"} & set(calls):
        return "polynomial"
    return None if of_file == "custom" and set(calls) - {"as.factor"} else of_file


def _categories(variable: Variable, labels: Labels) -> Categories:
    if "as.character" in variable.calls:
        labels = labels._replace(order=None, type=ColumnType("text"))
    name, present = variable.written, set(labels.levels)
    if len(present) == 1:
        only = labels.levels[0]
        raise InputError(f"the fixed term {variable.name!r} has only one level, {only!r}")
    if variable.has_others and variable.first and variable.first[0] not in present:
        raise InputError(f"in {name!r}, no row that is used has {variable.first[0]!r}")
    others = [level for level in _sorted(labels) if level not in variable.first]
    if others and not variable.has_others:
        raise InputError(f"{name!r} does not list {others[0]!r}; add it, or use --where")
    levels = (*(level for level in variable.first if level in present), *others)
    contrasts = _contrasts(variable.calls, labels.type.contrasts)
    return Categories(levels, None, contrasts, labels.type.has_lost_order and not variable.first)


def _column_as_read(name: str, table: TypedColumns) -> Expression:
    if name not in table.numbers:
        return Expression("labels", (name,))
    numbers = Expression("numbers", (name,))
    is_logical = table.numbers[name].type.kind == "truths"
    return Expression("truths", (numbers,)) if is_logical else numbers


def _learn_variable(variable: Variable, table: TypedColumns) -> _Learnt:
    name, written, value = variable.name, variable.written, learnt(variable.value, table)
    if not isinstance(value, Expression):
        raise InputError(f"{written!r} is the same in every row")
    if value.function == "either":
        value = _column_as_read(value.arguments[0], table)
    if value.function in ("labels", "truths", "levels of"):
        categories = _categories(variable, labels_of(value, table, written))
        parts = [Part(name, written, level) for level in categories.levels]
        return _Learnt(parts, {written: value}, categories)
    columns = [value]
    if value.function == "poly":
        inner, degree, is_raw = value.arguments
        columns = [Expression("^", (inner, k + 1.0)) for k in range(degree)]
        columns = columns if is_raw else polynomials(inner, degree, table, written)
    names = [f"{name}{k + 1}" for k in range(len(columns))] if len(columns) > 1 else [name]
    return _Learnt([Part(x, x) for x in names], dict(zip(names, columns, strict=True)))


def _choices(terms: Terms, found: Mapping[Variable, _Learnt]) -> Iterator[list[list[Part]]]:
    """For each variable of each term, the parts that get a column.

    The first level is left out if the term without that variable is already in the model
    (Chambers and Hastie, 1992). With no intercept, the first categorical variable keeps it.
    """
    has_constant = terms.intercept
    for i, term in enumerate(terms.products):
        choices = []
        for variable in term:
            parts, rest = found[variable].parts, set(term) - {variable}
            if found[variable].categories:
                covered = not rest or any(rest <= set(earlier) for earlier in terms.products[:i])
                parts = parts[1:] if covered and has_constant else parts
                has_constant = True
            choices.append(parts)
        yield choices


def too_many(count: int, widths: Mapping[str, int]) -> InputError:
    """The refusal of so many coefficients. `widths` has the number of each term."""
    widest = max(widths, key=widths.__getitem__)
    return InputError(
        f"{count:,} coefficients are past the limit of {MAX_COEFFICIENTS}; {widest!r} has "
        f"{widths[widest]:,} of them. A factor with so many levels can be random, as in (1|g)"
    )


def _check_size(terms: Terms, chosen: Sequence[list[list[Part]]], rows: int) -> None:
    def name(term: Term) -> str:
        return ":".join(variable.name for variable in term)

    counts = [math.prod(map(len, choices)) for choices in chosen]
    count = terms.intercept + sum(counts)
    if count > MAX_COLUMNS:
        raise too_many(count, dict(zip(map(name, terms.products), counts, strict=True)))
    if count * rows > MAX_ENTRIES:
        raise InputError(f"{rows:,} rows times {count} coefficients is past the limit of 1e8")


def learn(terms: Terms, table: TypedColumns, offsets: Sequence[Variable] = ()) -> Predictors:
    """The columns of these terms, in R's order. None is dropped yet."""
    used = dict.fromkeys(variable for term in terms.products for variable in term)
    found = {variable: _learn_variable(variable, table) for variable in used}
    chosen = list(_choices(terms, found))
    _check_size(terms, chosen, len(table.lines))
    # The first variable changes fastest.
    products = [parts[::-1] for choices in chosen for parts in product(*choices[::-1])]
    columns: dict[str, tuple[Part, ...]] = {INTERCEPT: ()} if terms.intercept else {}
    columns |= {coefficient_name(":".join(x.name for x in parts)): parts for parts in products}
    values = {name: value for each in found.values() for name, value in each.values.items()}
    apart = sum(len(each.values) for each in found.values())
    if len(columns) < terms.intercept + len(products) or len(values) < apart:
        raise InputError(
            "two coefficients would have the same name; write each variable in one way, "
            "or rename a column"
        )
    categories, levels = {}, {}
    for variable, (parts, _, own) in found.items():
        if own:
            is_compared = any(parts[1:] in choices for choices in chosen)
            levels[variable.written] = own.levels
            if is_compared or variable.name not in categories:
                compared = own._replace(reference=own.levels[0])
                categories[variable.name] = (
                    compared if is_compared else Categories(own.levels, None)
                )
    added = {each.name: learnt(each.value, table) for each in offsets}
    return Predictors(Coding(columns, categories), values, levels, added)


def _codes(predictors: Predictors, written: str, table: TypedColumns) -> Array:
    """Each row's place among the levels that were fitted."""
    labels, levels = (
        labels_of(predictors.values[written], table, written),
        predictors.levels[written],
    )
    places = np.array([levels.index(x) if x in levels else -1 for x in labels.levels])
    codes = places[labels.codes]
    if (codes < 0).any():
        row = int(codes.argmin())
        known = [*map(repr, levels[:8]), *["others"] * (len(levels) > 8)]
        raise InputError(
            f"line {table.lines[row]}: {written!r} has the new category "
            f"{labels.levels[labels.codes[row]]!r}; the model has {listed(known)}"
        )
    return codes


@np.errstate(over="ignore", invalid="ignore")
def matrix(predictors: Predictors, table: TypedColumns) -> Array:
    """Indexed (row, coefficient), for any rows that have the columns."""

    @cache
    def values(written: str) -> Array:
        if written in predictors.levels:
            return _codes(predictors, written, table)
        return numbers_of(predictors.values[written], table, written)

    columns = predictors.coding.columns
    x = np.ones((len(table.lines), len(columns)), order="F")
    for column, parts in zip(x.T, columns.values(), strict=True):
        for _, written, level in parts:
            if level is None:
                column *= values(written)
            else:
                column *= values(written) == predictors.levels[written].index(level)
    return x


def offset(predictors: Predictors, table: TypedColumns) -> Array:
    """What the offsets add in each row."""
    each = [numbers_of(value, table, name) for name, value in predictors.offsets.items()]
    return sum(each, np.zeros(len(table.lines)))
