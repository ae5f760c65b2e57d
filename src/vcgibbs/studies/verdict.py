"""A claim, its criterion, and the verdict that follows from what was measured."""

import re
from collections.abc import Callable
from statistics import NormalDist
from typing import Any, Literal, NamedTuple

import pandas as pd

# proof: a written argument, whose example is computed. exact: computed without sampling.
# confidence: from bounds with stated confidence, or a test. estimate: with no guarantee.
Basis = Literal["proof", "exact", "confidence", "estimate"]
# theorem: ours, and proved; its conditions are judged. statement: a paper's. conjecture: ours.
# check: of our machinery; if it fails, so does the run.
Kind = Literal["theorem", "statement", "conjecture", "check"]
Finding = tuple[str, bool | None]  # what was measured, and whether it meets the criterion
Measure = Callable[[pd.DataFrame], Finding]

# The chance that a right program fails any one check. With at most 50 checks that can fail by
# chance, under one seed in 1,000 fails a run.
FALSE_ALARM = 1e-5


NO_CASE: Finding = "no case in this config", None


class Claim(NamedTuple):
    """A row of claims.csv, and whether another seed could give it another verdict."""

    id: str  # a few lower-case words joined by hyphens; it outlives any rewording
    claim: str
    source: str
    criterion: str
    measured: str
    verdict: str
    basis: Basis
    kind: Kind
    post_hoc: bool  # the criterion was chosen after seeing results that it judges
    evidence: str  # space-separated: figure:NAME, table:NAME, errata:ANCHOR
    open: bool  # its own uncertainty leaves the verdict open; `vcgibbs compare` asks for this


def _verdict(met: bool | None) -> str:
    return "unclear" if met is None else "holds" if met else "fails"


def judge(
    source: str,
    claim: str,
    criterion: str,
    basis: Basis,
    rows: pd.DataFrame,
    measure: Measure,
    *,
    kind: Kind,
    evidence: str,
    id: str = "",
    post_hoc: bool = False,
    open_if: Callable[[pd.DataFrame], bool] | None = None,
) -> Claim:
    """Apply `measure` to the rows that bear on the claim. Its `id` is by default its own words.

    With no rows, or if `measure` returns NO_CASE, the config cannot judge the claim, and the
    pipeline leaves it out of claims.csv.

    An unclear verdict is open. A criterion on point estimates is never unclear, however near they
    are to its limit, so `open_if` says whether their errors reach across it.
    """
    measured, met = measure(rows) if len(rows) else NO_CASE
    is_open = met is None or (open_if is not None and bool(open_if(rows)))
    id = id or "-".join(re.findall("[a-z0-9]+", claim.lower()))
    found = measured, _verdict(met)
    return Claim(id, claim, source, criterion, *found, basis, kind, post_hoc, evidence, is_open)


def all_of(met: pd.Series, what: str) -> Finding:
    """The finding for a criterion that every row must meet."""
    return f"{met.sum()} of {len(met)} {what}", bool(met.all())


def at_most(values: pd.Series, limit: float, what: str) -> Finding:
    """The finding for a ceiling. A missing value does not pass."""
    return f"largest {what} {values.max():.3g}, of {len(values)}", bool((values <= limit).all())


def at_least(values: pd.Series, limit: float, what: str) -> Finding:
    """The finding for a floor. A missing value does not pass."""
    return f"smallest {what} {values.min():.3g}, of {len(values)}", bool((values >= limit).all())


def misses(times: pd.Series, rows: pd.DataFrame) -> pd.Series:
    """By how many iterations each time is outside its row's bracket."""
    return (times - times.clip(rows.lower, rows.upper)).abs()


def uncensored(upper: str, measure: Measure) -> Measure:
    """Judge the rows whose column `upper` is known. The others refute nothing, but leave doubt."""

    def careful(rows: pd.DataFrame) -> Finding:
        known = rows[rows[upper].notna()]
        if len(known) == len(rows):
            return measure(rows)
        if known.empty:
            return f"all {len(rows)} cases are censored", None
        measured, met = measure(known)
        return f"{measured}; {len(rows) - len(known)} more are censored", None if met else met

    return careful


def first_form(measure: Measure, name: str, rows: pd.DataFrame, first: Measure) -> Measure:
    """For a conjecture that was mended: also say how its first form fares, on these rows."""

    def both(mended: pd.DataFrame) -> Finding:
        measured, met = measure(mended)
        if rows.empty:
            return measured, met
        found, held = first(rows)
        outcome = _verdict(held).replace("unclear", "is unclear")
        return f"{measured}. The first form, {name}, {outcome}: {found}", met

    return both


def decide(*, refuted: Any, confirmed: Any) -> bool | None:
    """For evidence that can refute a claim, confirm it, or do neither."""
    if refuted:
        return False
    return True if confirmed else None


def within_errors(gap: pd.Series, error: pd.Series) -> Finding:
    """The finding of a check that normal estimates miss their targets by chance alone."""
    limit = -NormalDist().inv_cdf(FALSE_ALARM / (2 * len(gap)))
    measured, met = at_most(gap.abs() / error, limit, "gap in standard errors")
    return f"{measured}; the limit is {limit:.2f}", met


def none_rejects(p_values: pd.Series) -> Finding:
    """The finding of a check made of several tests."""
    return at_least(p_values, FALSE_ALARM / len(p_values), "p-value")


def intervals_within(low: pd.Series, high: pd.Series, floor: Any, ceiling: Any) -> bool | None:
    """True if every interval is in the range, False if one is wholly outside it, else unclear."""
    return decide(
        refuted=((high < floor) | (low > ceiling)).any(),
        confirmed=((low >= floor) & (high <= ceiling)).all(),
    )
