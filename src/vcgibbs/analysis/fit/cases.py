"""Rows as the model sees them: those that were fitted, or others that a user gives."""

import csv
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from vcgibbs.errors import InputError
from vcgibbs.formulas.design import standard_errors
from vcgibbs.formulas.fixed import matrix_for
from vcgibbs.formulas.predictors import Predictors, Varying, matrix, offset
from vcgibbs.formulas.random_terms import factor_of
from vcgibbs.formulas.values import Expression, columns_in
from vcgibbs.model.coding import Coding
from vcgibbs.model.data import Array
from vcgibbs.model.design import Design
from vcgibbs.model.one_way.posterior import FACTOR
from vcgibbs.model.parameters import INTERCEPT
from vcgibbs.problem.record import Problem
from vcgibbs.reading.cells import labels_of
from vcgibbs.reading.columns import Labels, TypedColumns
from vcgibbs.reading.labels import respelt
from vcgibbs.reading.read import read_every_row

MAX_ROWS = 100_000


class Membership(NamedTuple):
    """The rows' levels of one factor.

    Attributes:
        old: The places, among the fitted levels, of those that occur.
        new: The labels of the others.
        codes: Each row's level, counting the old and then the new.
        z: What multiplies its effects, indexed (row, column), over all the factor's terms.
    """

    old: Array
    new: Sequence[str]
    codes: Array
    z: Array


class Cases(NamedTuple):
    """Rows, whose expected response is offset + Xβ + the effects of their levels.

    Attributes:
        factors: By name, without any whose columns the rows lack.
        errors: The known standard errors, if the rows have them.
    """

    x: Array
    offset: Array
    factors: dict[str, Membership]
    errors: Array | None


def fitted_cases(problem: Problem, design: Design) -> Cases:
    """The problem's `observed` rows."""
    factors, ones = {}, np.ones((len(design.y), 1))
    for name, levels in problem.levels.items():
        terms = [term for term in design.terms if term.name == name]
        z = np.hstack([ones if term.values is None else term.values for term in terms])
        factors[name] = Membership(np.arange(len(levels)), (), terms[0].codes, z)
    return Cases(design.x, problem.offset + np.zeros(len(ones)), factors, design.errors)


def _unpadded(labels: Sequence[str]) -> pl.Series:
    return labels_of(pl.Series(labels, dtype=pl.String))


def _predictors(problem: Problem) -> Predictors:
    """Groups that came with no formula have those of y ~ (1|group)."""
    if problem.predictors:
        return problem.predictors
    (levels,), columns = problem.levels.values(), problem.columns.group or (FACTOR,)
    labels: dict[str, Sequence[str]] = {columns[0]: levels}
    if len(columns) > 1:  # joined by colons, and quoted if they have one
        parts = zip(*csv.reader(levels, delimiter=":"), strict=True)
        labels = {name: list(dict.fromkeys(x)) for name, x in zip(columns, parts, strict=True)}
    ones = Predictors(Coding({INTERCEPT: ()}, {}), {}, {}, {})
    return ones._replace(labels=labels, random=(Varying(columns, ones),))


def _columns(*expressions: Expression) -> list[tuple[str, str]]:
    return list(dict.fromkeys(x for each in expressions for x in columns_in(each)))


def _as_fitted(name: str, labels: Labels, known: Sequence[str]) -> Labels:
    """The labels in the data's spelling, which may make two of them one."""
    spelt = respelt(name, labels.levels, _unpadded(known))
    places = {label: i for i, label in enumerate(dict.fromkeys(spelt))}
    return Labels(np.array([places[x] for x in spelt])[labels.codes], list(places))


def _read(
    predictors: Predictors, of_errors: list[tuple[str, str]], rows: Any, reading: Mapping[str, Any]
) -> TypedColumns:
    fixed = _columns(*predictors.values.values(), *predictors.offsets.values())
    others = of_errors + _columns(
        *(x for t in predictors.random for x in t.predictors.values.values())
    )
    numbers = [name for how, name in dict.fromkeys(fixed + others) if how == "numbers"]
    needed = [name for _, name in fixed]
    table = read_every_row(rows, list(predictors.labels), numbers, needed, **reading)
    if len(table.lines) > MAX_ROWS:
        raise InputError(f"there are {len(table.lines):,}, and the limit is {MAX_ROWS:,} at a time")
    labels = {
        name: _as_fitted(name, x, predictors.labels[name]) for name, x in table.labels.items()
    }
    return table._replace(labels=labels)


def _membership(fitted: Sequence[str], terms: Sequence[Varying], table: TypedColumns) -> Membership:
    own = factor_of("", [table.labels[name] for name in terms[0].factor])
    known = _unpadded(fitted)
    old = known.is_in(pl.Series(own.levels).implode()).arg_true().to_numpy()
    places = {label: i for i, label in enumerate(known.gather(old))}
    codes = np.array([places.setdefault(x, len(places)) for x in own.levels])[own.codes]
    z = np.hstack([matrix(term.predictors, table) for term in terms])
    return Membership(old.astype(np.intp), list(places)[len(old) :], codes, z)


def given_cases(problem: Problem, rows: Any, **reading: Any) -> tuple[Cases, TypedColumns]:
    """A user's rows, every one in its order, and the columns that were read of them."""
    predictors = _predictors(problem)
    of_errors = _columns(problem.errors.value) if problem.errors else []
    terms: dict[tuple[str, ...], list[Varying]] = {}
    for term in predictors.random:
        terms.setdefault(term.factor, []).append(term)
    try:
        table = _read(predictors, of_errors, rows, reading)
        factors = {
            name: _membership(problem.levels[name], terms[columns], table)
            for name, columns in zip(problem.levels, terms, strict=True)
            if set(columns) <= set(table.labels)
        }
        errors, present = None, {*table.numbers, *table.labels}
        if problem.errors and present >= {name for _, name in of_errors}:
            errors = standard_errors(problem.errors, table)
        x, added = matrix_for(predictors, table), offset(predictors, table)
    except InputError as error:
        raise InputError(f"the rows to predict: {error}") from None
    return Cases(x, added, factors, errors), table
