"""Judge one table of two runs by its declaration: which rows each has, and then each column."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_integer_dtype, is_numeric_dtype

from vcgibbs.studies.columns import Column, are_few
from vcgibbs.studies.declare import Table
from vcgibbs.wording import listed, several

ROUNDING = 2e-5  # tables have six digits, so this is at least two units of the last
WHOLE_DIGITS = 1e6  # below this, six digits hold every whole number
# What a declaration raises on text among numbers, or for a column that the table lacks.
UNFIT = AttributeError, LookupError, NameError, TypeError, ValueError


class Differences(NamedTuple):
    """A line for each difference beyond Monte Carlo error, and for each part that was left out."""

    differences: list[str]
    unjudged: list[str]


def equal(a: pd.Series, b: pd.Series) -> np.ndarray:
    """For each row. Two blanks are equal."""
    if is_numeric_dtype(a) != is_numeric_dtype(b):  # one word among numbers makes them all text
        a, b = a.map(shown), b.map(shown)
    x, y = a.to_numpy(object), b.to_numpy(object)
    return (x == y) | (pd.isna(x) & pd.isna(y))


def rounded_alike(a: pd.Series, b: pd.Series) -> np.ndarray:
    """For each row. Text and counts must be equal; other numbers may differ in their last digit."""
    if not (is_numeric_dtype(a) and is_numeric_dtype(b)):
        return equal(a, b)
    x, y = a.to_numpy(float), b.to_numpy(float)
    both = np.concatenate([x[np.isfinite(x)], y[np.isfinite(y)]])
    places = next((n for n in range(10) if np.allclose(both.round(n), both, 1e-15, 0)), None)
    if places == 0 and (is_integer_dtype(b) or (np.abs(both) < WHOLE_DIGITS).all()):
        return equal(a, b)
    # A column that was rounded to four or more places may differ by one unit in the last.
    unit = 1.01 * 10.0**-places if places and places >= 4 else 0
    return np.isclose(x, y, rtol=ROUNDING, atol=unit, equal_nan=True)


def shown(value: object) -> str:
    """A cell as a message quotes it. Whether a whole number was read as a float does not show."""
    if pd.isna(value):
        return "blank"
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _names(rows: pd.DataFrame, keys: list[str]) -> list[str]:
    parts = [[f"{key} {shown(value)}" for value in rows[key].tolist()] for key in keys]
    return [", ".join(row) for row in zip(*parts, strict=True)] if keys else [""] * len(rows)


def _by_name(rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Indexed by the keys, and by a number among the rows that share them."""
    names = pd.Series(_names(rows, keys), dtype=object)
    if names.is_unique:
        return rows.set_axis(names)
    earlier = names.groupby(names).cumcount()
    return rows.set_axis(names.mask(earlier > 0, names + ", no. " + (earlier + 1).astype(str)))


def _lost(first: pd.Index, second: pd.Index, what: str) -> list[str]:
    return [
        f"only the {run} has {several(len(extra), what)}, first ({extra[0]})"
        for run, own, other in [("fresh run", first, second), ("reference", second, first)]
        if len(extra := own.difference(other, sort=False))
    ]


def _less_seeded_rows(
    a: pd.DataFrame, b: pd.DataFrame, table: Table
) -> tuple[pd.DataFrame, pd.DataFrame, Differences]:
    """Their values are not judged, but both runs must have the same cases."""
    seeded = [rows.eval(table.seeded).to_numpy(bool) for rows in (a, b)]
    entries = [entry for entry in table.entries(a) if entry[1].role == "key"]
    fixed = [name for names, column in entries if not column.seeded for name in names]
    first, second = (pd.Index(_names(x, fixed)).unique() for x in (a[seeded[0]], b[seeded[1]]))
    left_out = f"{several(seeded[0].sum(), 'row')} whose data or design come from the seed"
    found = Differences(_lost(first, second, "case"), [left_out] if seeded[0].any() else [])
    return a[~seeded[0]], b[~seeded[1]], found


def _less_rows_by_chance(
    a: pd.DataFrame, b: pd.DataFrame, table: Table
) -> tuple[pd.DataFrame, pd.DataFrame, Differences]:
    """A row is left out only if it is there by chance in each run that has it."""
    assert table.by_chance
    sure = a.index[~table.by_chance(a, b)].union(b.index[~table.by_chance(b, a)], sort=False)
    count = len(a.index.union(b.index, sort=False)) - len(sure)
    left_out = [f"{several(count, 'row')} that a run has only by chance"] if count else []
    return a[a.index.isin(sure)], b[b.index.isin(sure)], Differences([], left_out)


def _gaps_by_chance(a: pd.DataFrame, b: pd.DataFrame, names: list[str], query: str) -> pd.Series:
    """The rows in which only one run has a value, and may. If they are many, it is no chance."""
    gaps = a[names].isna().ne(b[names].isna()).any(axis=1) & b.eval(query)
    valued = (a[names].notna() | b[names].notna()).any(axis=1)
    return gaps & are_few(gaps.to_numpy(), valued.sum())


def _breach(a: pd.DataFrame, b: pd.DataFrame, names: list[str], column: Column) -> list[str]:
    """Of one entry, in rows that have been matched."""
    passes = np.all([rounded_alike(a[name], b[name]) for name in names], axis=0)
    if column.check and not passes.all():
        try:
            passes |= column.check(a, b, names)
        except UNFIT as error:
            return [f"{listed(names)} cannot be compared: {error}"]
    if passes.all():
        return []
    row = passes.argmin()
    if len(names) > 3:
        names = [name for name in names if not equal(a[name], b[name])[row]] or names
    values = (", ".join(shown(rows[name].iloc[row]) for name in names) for rows in (a, b))
    return [
        f"{several((~passes).sum(), 'row')} out of tolerance in {listed(names)}, "
        f"first ({a.index[row]}): {' against '.join(values)}"
    ]


def _columns(a: pd.DataFrame, b: pd.DataFrame, table: Table, same_seed: bool) -> Differences:
    """In rows that have been matched."""
    differences, unjudged, left_out = [], [], []
    for names, column in table.entries(a):
        if column.role == "key" or all(equal(a[name], b[name]).all() for name in names):
            continue
        if column.role == "descriptive" or (column.seeded and not same_seed):
            left_out += names
            continue
        query = column.blank_by_chance
        if query and (gaps := _gaps_by_chance(a, b, names, query)).any():
            unjudged.append(f"blanks in {listed(names)}, in {several(gaps.sum(), 'row')}")
            a, b = a.fillna(b.loc[gaps, names]), b.fillna(a.loc[gaps, names])
        differences += _breach(a, b, names, column)
    if left_out:
        unjudged.append(f"changes in {listed(left_out)}")
    return Differences(differences, unjudged)


def judge_table(a: pd.DataFrame, b: pd.DataFrame, table: Table, *, same_seed: bool) -> Differences:
    """For a fresh table and its reference, which have the same columns."""
    keys, parts = table.having("key", a), []
    if not keys:
        return Differences(["it has no key by which to match its rows"], [])
    a, b = _by_name(a, keys), _by_name(b, keys)
    try:
        if table.seeded and not same_seed:
            a, b, found = _less_seeded_rows(a, b, table)
            parts.append(found)
        if table.by_chance:
            a, b, found = _less_rows_by_chance(a, b, table)
            parts.append(found)
        parts.append(Differences(_lost(a.index, b.index, "row"), []))
        a, b = a.align(b, join="inner", axis=0)
        parts.append(_columns(a, b, table, same_seed))
    except UNFIT as error:
        parts.append(Differences([f"cannot be compared by its declaration: {error}"], []))
    return Differences(
        [line for part in parts for line in part.differences],
        [line for part in parts for line in part.unjudged],
    )
