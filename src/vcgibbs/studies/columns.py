"""The kinds of column: each says what a column means, and how far another run may differ in it.

A function here declares one entry of a table. With no meaning, the entry has the shared one.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

if TYPE_CHECKING:  # Snakemake reads the declarations each time that it starts
    import pandas as pd
    from numpy.typing import NDArray

    Numbers = NDArray[np.float64]
    Passes = NDArray[np.bool_]
    # Given the same rows of two runs, and the names of an entry's columns: which rows agree?
    Check = Callable[[pd.DataFrame, pd.DataFrame, Sequence[str]], Passes]

ERRORS = 5  # standard errors: a right program exceeds them in under one comparison in a million
WIDER = 4  # times the other's width, for an interval; that is a sixteenth of the sample
NARROW = 0.1  # of a time: no bracket counts as narrower than this and one iteration
FEW = 0.05  # of the rows
SURELY_REJECTS = 1e-6


class Column(NamedTuple):
    """An entry of a table's declaration: one column, or a few that are read together."""

    meaning: str
    role: Literal["key", "judged", "descriptive"]
    rule: str  # how it is compared, in the manual's words
    check: Check | None = None  # for values that differ by more than rounding; None fails them
    # It follows data that are drawn from the seed, so only runs with one seed are held to it.
    # For a key, this is said of the table's seeded rows alone.
    seeded: bool = False
    blank_by_chance: str = ""  # a query; see `sometimes_blank`


def key(meaning: str = "", *, seeded: bool = False) -> Column:
    """It names a row. Rows with the same keys are matched in their order."""
    return Column(meaning, "key", "Key", seeded=seeded)


def descriptive(meaning: str = "") -> Column:
    """It is not judged, and so no claim may read it."""
    return Column(meaning, "descriptive", "Not judged")


def exact(meaning: str = "", *, seeded: bool = False) -> Column:
    """It is text, or is computed without sampling, and so must be equal up to rounding."""
    return Column(meaning, "judged", "Equal" + ", under one seed" * seeded, seeded=seeded)


def _numbers(rows: pd.DataFrame, names: Sequence[str]) -> Numbers:
    """Indexed (column, row). An infinite value, like a blank, is one that was not reached."""
    values = np.array([rows[name].to_numpy(float) for name in names])
    return np.where(np.isinf(values), np.nan, values)


def _within(x: Numbers, y: Numbers, allowed: Numbers | float) -> Passes:
    """Two blanks agree, and one does not."""
    return (np.abs(x - y) <= allowed) | (np.isnan(x) & np.isnan(y))


def near(meaning: str = "", *, relative: float = 0, absolute: float = 0) -> Column:
    """It is sampled, and has no error in the table. A `relative` of 1 allows a factor of 2."""

    def check(a: pd.DataFrame, b: pd.DataFrame, names: Sequence[str]) -> Passes:
        x, y = _numbers(a, names), _numbers(b, names)
        allowed = relative * np.minimum(np.abs(x), np.abs(y)) + absolute
        return np.all(_within(x, y, allowed), axis=0)

    share = f"a factor of {1 + relative:g}" if relative >= 1 else f"{100 * relative:g}%"
    parts = [share] * bool(relative) + [f"{absolute:g}"] * bool(absolute)
    return Column(meaning, "judged", f"Within {' plus '.join(parts)}", check)


def estimate(meaning: str = "", *, relative: float = 0, absolute: float = 0) -> Column:
    """Two columns: an estimate and its standard error. The amounts allow for any other error."""

    def check(a: pd.DataFrame, b: pd.DataFrame, names: Sequence[str]) -> Passes:
        (x, x_error), (y, y_error) = _numbers(a, names), _numbers(b, names)
        other = relative * np.minimum(np.abs(x), np.abs(y)) + absolute
        close = _within(x, y, ERRORS * np.hypot(x_error, y_error) + other)
        # A swollen error would excuse any estimate.
        return close & _within(x_error, y_error, (WIDER - 1) * np.minimum(x_error, y_error) + other)

    return Column(meaning, "judged", "Estimate", check)


def _intervals_agree(first: Numbers, second: Numbers, slack: float, relative: float) -> Passes:
    (low, high), (other_low, other_high) = first, second
    same_ends = (np.isnan(first) == np.isnan(second)).all(axis=0)
    apart = np.fmax(low - other_high, other_low - high) > slack
    least = slack + relative * np.minimum(np.abs(low), np.abs(other_low))
    widths = high - low + least, other_high - other_low + least
    # With no upper ends there are no widths, and the lower ends say how far each run got.
    sizes = np.where(np.isnan(high), [np.abs(low) + slack, np.abs(other_low) + slack], widths)
    return same_ends & ~apart & ~(sizes.max(axis=0) > WIDER * sizes.min(axis=0))


def interval(meaning: str = "", *, slack: float) -> Column:
    """Two columns, the ends of an interval; or three, an estimate and its interval.

    `slack` is a difference too small to matter, between the intervals or between their widths.
    """

    def check(a: pd.DataFrame, b: pd.DataFrame, names: Sequence[str]) -> Passes:
        x, y = _numbers(a, names), _numbers(b, names)
        agree = _intervals_agree(x[-2:], y[-2:], slack, 0)
        if len(names) == 3:
            agree &= np.isnan(x[0]) == np.isnan(y[0])
            for value, low, high in x, y:
                agree &= ~((value < low - slack) | (value > high + slack))
        return agree

    return Column(meaning, "judged", f"Interval, give or take {slack:g}", check)


def are_few(rows: Passes, among: int) -> bool:
    """Whether these rows are few enough to be put down to a chance of 1% or 2% in each."""
    return rows.sum() <= max(2, FEW * among)


def _brackets_agree(first: Numbers, second: Numbers) -> Passes:
    """Two 99% brackets seldom miss each other, so only a few may use the iteration's slack."""
    missed = np.fmax(first[0] - second[1], second[0] - first[1]) > 0
    by_chance = are_few(missed, int(np.isfinite(first[0]).sum()))
    return _intervals_agree(first, second, 1, NARROW) & (~missed | by_chance)


def bracket(meaning: str = "") -> Column:
    """Two columns: the ends of a bracket on a number of iterations."""

    def check(a: pd.DataFrame, b: pd.DataFrame, names: Sequence[str]) -> Passes:
        return _brackets_agree(_numbers(a, names), _numbers(b, names))

    return Column(meaning, "judged", "Bracket", check)


def upper_end(meaning: str = "") -> Column:
    """Each column is a bracket's upper end, without the lower one that would show its error."""

    def agree(x: Numbers, y: Numbers) -> Passes:
        # A bracket is seldom wider than a factor of 2, and most are far narrower.
        least = np.minimum(x, y)
        far = np.abs(x - y) > least / 2 + 1
        by_chance = far.sum() <= max(2, np.count_nonzero(~np.isnan(x)) / 3)
        return _within(x, y, least + 2) & (~far | by_chance)

    def check(a: pd.DataFrame, b: pd.DataFrame, names: Sequence[str]) -> Passes:
        return np.all(list(map(agree, _numbers(a, names), _numbers(b, names))), axis=0)

    return Column(meaning, "judged", "Upper end", check)


def bracket_in_words(meaning: str = "") -> Column:
    """Each column holds brackets such as "7", "7 to 8" or "1,200 or more"."""

    def ends(words: pd.Series) -> Numbers:
        pattern = r"^(?P<lower>[\d.]+)(?: to (?P<upper>\d+))?(?P<rest>.*)"
        parts = words.astype(str).str.replace(",", "").str.extract(pattern)
        lower, upper = _numbers(parts, ["lower", "upper"])
        return np.array([lower, np.where(parts.rest == "", np.fmax(lower, upper), np.nan)])

    def check(a: pd.DataFrame, b: pd.DataFrame, names: Sequence[str]) -> Passes:
        return np.all([_brackets_agree(ends(a[x]), ends(b[x])) for x in names], axis=0)

    return bracket(meaning)._replace(check=check)


def _counts_agree(x: Numbers, m: Numbers, y: Numbers, n: Numbers) -> Passes:
    """x of m against y of n, given their sum as in Fisher's test: in each row, and over all rows.

    Rows of a few trials can show nothing alone. If the rows fail together, none passes.
    """
    total, pooled = m + n, (x + y) / np.maximum(m + n, 1)
    excess = x - m * pooled
    variance = np.maximum(m * n * pooled * (1 - pooled), 0) / np.maximum(total - 1, 1)
    possible = (np.minimum(x, y) >= 0) & (x <= m) & (y <= n)
    alone = possible & (np.abs(excess) - 0.5 <= ERRORS * np.sqrt(variance))
    together = abs(excess[alone].sum()) - 0.5 <= ERRORS * np.sqrt(variance[alone].sum())
    return (alone & together) | (np.isnan(x) & np.isnan(y))


def count(meaning: str = "", *, of: str) -> Column:
    """Each column counts events among as many independent trials as the column `of` says."""

    def check(a: pd.DataFrame, b: pd.DataFrame, names: Sequence[str]) -> Passes:
        (*first, m), (*second, n) = _numbers(a, [*names, of]), _numbers(b, [*names, of])
        return np.all([_counts_agree(x, m, y, n) for x, y in zip(first, second, strict=True)], 0)

    return Column(meaning, "judged", f"Count, of `{of}`", check)


def share(meaning: str = "", *, of: str) -> Column:
    """Each column is such a count, divided by the trials."""

    def check(a: pd.DataFrame, b: pd.DataFrame, names: Sequence[str]) -> Passes:
        (*first, m), (*second, n) = _numbers(a, [*names, of]), _numbers(b, [*names, of])
        pairs = zip(first, second, strict=True)
        return np.all([_counts_agree(x * m, m, y * n, n) for x, y in pairs], axis=0)

    return Column(meaning, "judged", f"Share, of `{of}`", check)


def p_value(meaning: str = "") -> Column:
    """One column. A right program may give it any value but a tiny one."""

    def check(a: pd.DataFrame, b: pd.DataFrame, names: Sequence[str]) -> Passes:
        both = np.vstack([_numbers(a, names), _numbers(b, names)])
        return np.all((both >= SURELY_REJECTS) & (both <= 1), axis=0)

    return Column(meaning, "judged", f"Neither is below {SURELY_REJECTS:g}", check)


def except_in(usual: Column, others: Mapping[str, Column]) -> Column:
    """For a column that holds several kinds of number: other rules for the rows of some queries."""

    def check(a: pd.DataFrame, b: pd.DataFrame, names: Sequence[str]) -> Passes:
        def by(column: Column) -> Passes:
            if column.check:
                return column.check(a, b, names)
            return np.all(_within(_numbers(a, names), _numbers(b, names), 0), axis=0)

        picked = [b.eval(query).to_numpy(bool) for query in others]
        return np.select(picked, list(map(by, others.values())), by(usual))

    rules = [f"if `{query}`, {column.rule.lower()}" for query, column in others.items()]
    return usual._replace(rule="; ".join([usual.rule, *rules]), check=check)


def sometimes_blank(column: Column, rows: str) -> Column:
    """In a few of the rows of this query, luck decides whether a run has a value at all."""
    rule = f"{column.rule}; if `{rows}`, a few may be blank in one run"
    return column._replace(rule=rule, blank_by_chance=rows)
