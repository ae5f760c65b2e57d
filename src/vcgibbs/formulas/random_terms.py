"""The random terms of a formula, as a design has them, if the data can tell their variances."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from vcgibbs.errors import InputError
from vcgibbs.formulas.fixed import check_units, independent
from vcgibbs.formulas.parse import Formula, RandomTerm
from vcgibbs.formulas.predictors import Predictors, Varying, learn, matrix
from vcgibbs.model.design import Term, is_nested
from vcgibbs.model.limits import check_covariances
from vcgibbs.model.parameters import ONE
from vcgibbs.reading.columns import Labels, TypedColumns


def _quoted(label: str) -> str:
    """So that joining labels with colons keeps different groups apart."""
    return '"' + label.replace('"', '""') + '"' if ":" in label or '"' in label else label


def factor_of(name: str, columns: Sequence[Labels]) -> Term:
    """A level for each combination of labels that occurs, in the order in which they do."""
    if len(columns) == 1:
        return Term(name, columns[0].written or columns[0].levels, columns[0].codes)
    codes = columns[0].codes
    for column in columns[1:]:
        pairs = codes.astype(np.int64) * len(column.levels) + column.codes
        _, firsts, codes = np.unique(pairs, return_index=True, return_inverse=True)
    parts = [
        np.array(list(map(_quoted, column.levels)), object)[column.codes[np.sort(firsts)]]
        for column in columns
    ]
    levels = list(map(":".join, zip(*parts, strict=True)))
    return Term(name, levels, firsts.argsort().argsort()[codes])


def _column_names(predictors: Predictors) -> tuple[str, ...]:
    columns = predictors.coding.columns.values()
    return tuple(":".join(part.name for part in parts) or ONE for parts in columns)


def _as_terms(written: RandomTerm, table: TypedColumns) -> Iterator[Predictors]:
    """Under a double bar each column is a term of its own."""
    predictors = learn(written.columns, table)
    if written.is_correlated:
        yield predictors
        return
    for name, parts in predictors.coding.columns.items():
        yield predictors._replace(coding=predictors.coding._replace(columns={name: parts}))


def _with_columns(factor: Term, predictors: Predictors, table: TypedColumns) -> Term:
    names = _column_names(predictors)
    if not any(predictors.coding.columns.values()):
        return factor
    if names.count(ONE) > (() in predictors.coding.columns.values()):
        raise InputError(f"a slope cannot be called {ONE!r}, which names the intercept; rename it")
    values = matrix(predictors, table)
    check_units(values, predictors)
    kept = independent(values, names[0] == ONE)
    if lost := [name for j, name in enumerate(names) if j not in kept]:
        raise InputError(
            f"in a random term of {factor.name!r}, the column {lost[0]!r} is 0, constant or "
            "follows from the others, so its variance cannot be told; leave it out"
        )
    return factor._replace(columns=names, values=values)


def _check_counts(term: Term, known_errors: bool) -> None:
    name, levels, rows = term.name, len(term.levels), len(term.codes)
    if levels == 1:
        only = term.levels[0]
        raise InputError(f"the factor {name!r} has only one level, {only!r}; it needs two")
    if known_errors or (effects := levels * len(term.columns)) < rows:
        return
    cause, remedy = f"the factor {name!r} has a level for each row", "leave it out"
    if levels < rows:
        cause = f"a term of {name!r} has {effects:,} effects for {rows:,} rows"
        remedy = "drop a slope"
    raise InputError(
        f"{cause}, so its variance cannot be told from the within-group variance; {remedy}, or "
        "give known standard errors, as in y | se(s)"
    )


def _check_apart(first: Term, second: Term) -> None:
    shared = [name for name in first.columns if name in second.columns]
    if not (shared and len(first.levels) == len(second.levels) and is_nested(first, second)):
        return
    if first.name != second.name or first.columns == second.columns == (ONE,):
        raise InputError(
            f"the factors {first.name!r} and {second.name!r} have the same groups, so their "
            "variances cannot be told apart; leave one out"
        )
    what = "an intercept" if shared[0] == ONE else f"the slope of {shared[0]!r}"
    raise InputError(
        f"two terms of {first.name!r} both have {what}, so their variances cannot be told apart; "
        "a term has an intercept unless it begins with 0, as in (1|g) + (0 + x|g)"
    )


def random_terms(
    formula: Formula, table: TypedColumns
) -> tuple[tuple[Term, ...], tuple[Varying, ...]]:
    """And how to make each for other rows."""
    factors = {
        columns: factor_of(":".join(columns), [table.labels[name] for name in columns])
        for columns in dict.fromkeys(formula.factors)
    }
    varying = [Varying(x.factor, each) for x in formula.random for each in _as_terms(x, table)]
    widths = [len(each.predictors.coding.columns) for each in varying]
    check_covariances(sum(width * (width + 1) // 2 for width in widths))
    terms = tuple(_with_columns(factors[x.factor], x.predictors, table) for x in varying)
    for term in terms:
        _check_counts(term, formula.errors is not None)
    for first, second in combinations(terms, 2):
        _check_apart(first, second)
    return terms, tuple(varying)
