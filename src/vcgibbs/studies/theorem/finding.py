"""What is proved, and what the paper's proof asks for, in words for the report."""

import math
from typing import Any

import pandas as pd

from vcgibbs.studies import phrases
from vcgibbs.studies.theorem.uniform import ASKED, MANY_GROUPS
from vcgibbs.style import PAPER_SCALE, cell_name, nearest, power


def _largest(proved_bounds: pd.DataFrame) -> Any:
    """The row from R* with the largest K, on the line nearest J = 10 that has an upper end."""
    rows = proved_bounds[proved_bounds.start == "R*"].dropna(subset="proved_upper")
    if rows.empty:
        return None
    return next(rows[rows.J.isin(nearest(rows.J, [10]))].sort_values("K").tail(1).itertuples())


def abstract(proved_bounds: pd.DataFrame) -> str:
    """One proved bound, beside the measured time."""
    if (cell := _largest(proved_bounds)) is None:
        return ""
    return (
        f"For one data set with {cell_name(cell.K, cell.J)}, we prove that "
        f"{cell.proved_upper:,.0f} suffice from his whole set of starts, and measure "
        f"{phrases.bracket(cell.lower, cell.upper)}."
    )


def _one_cell(proved_bounds: pd.DataFrame, theorem_constants: pd.DataFrame) -> str:
    if (cell := _largest(proved_bounds)) is None:
        return "In no cell of this grid does our proof give an upper end from all of R*."
    same = theorem_constants[(theorem_constants.K == cell.K) & (theorem_constants.J == cell.J)]
    asked = same.iterations_paper.item()
    return phrases.paragraph(
        f"At {cell_name(cell.K, cell.J)}, the slowest start in R* provably needs "
        f"{phrases.bracket(cell.proved_lower, cell.proved_upper)} iterations, and from the slowest "
        f"that we found we measure {phrases.bracket(cell.lower, cell.upper)}.",
        "We estimate that the paper's Lemma 3, with that cell's own constants, would give "
        f"{phrases.rounded(asked)}."
        if pd.notna(asked)
        else "",
    )


def _reach(proved_bounds: pd.DataFrame) -> str:
    rows = proved_bounds[proved_bounds.start == "R*"]
    missing = rows.proved_upper.isna().sum()
    return (
        f"With few or small groups our bound is loose or missing: it gives no upper end from R* in "
        f"{missing} of {phrases.several(len(rows), 'cell')}."
    ) * bool(missing)


def _all_cells(proved_constants: pd.DataFrame) -> str:
    if proved_constants.empty:
        return ""
    last = next(proved_constants.tail(1).itertuples())
    return (
        f"For all K ≥ {power(last.K0)} and J ≥ {power(last.J0)} we prove that "
        f"{last.k0} + log({phrases.rounded_up(last.C / 0.009)} √K) / log(min(J, √K) / "
        f"{last.c:g}) iterations, rounded up, suffice."
    )


def _rates(proved_rates: pd.DataFrame) -> str:
    count = proved_rates.block.count()
    return (
        f"In {phrases.several(count, 'cell')} Theorem E gives a geometric rate from every start, "
        "which is too slow to be a burn-in."
    ) * bool(count)


def _paper(theorem_summary: pd.DataFrame) -> str:
    values = theorem_summary.set_index("constant").value
    J0, many = values["J0 for Lemma 6, as printed"], values[f"the same for K >= {MANY_GROUPS}"]
    needs = (
        f"As printed, the paper's Lemma 6 needs J ≥ {J0:,.0f}, and we estimate that its Lemma 5 "
        f"needs about {phrases.rounded(values['J0 for Lemma 5, as printed'])}."
    )
    if not math.isfinite(values[ASKED]):
        return f"{needs} Its proof gives no one constant on this grid."
    for_many = f", or {phrases.rounded(many)} × for K ≥ {power(MANY_GROUPS)}"
    return (
        f"{needs} With one constant for all our cells with J ≥ {J0:,.0f}, we estimate that its "
        f"proof asks for {phrases.rounded(values[ASKED])} × ({PAPER_SCALE})"
        f"{for_many if many < values[ASKED] else ''}."
    )


def finding(
    proved_bounds: pd.DataFrame,
    proved_constants: pd.DataFrame,
    proved_rates: pd.DataFrame,
    theorem_constants: pd.DataFrame,
    theorem_summary: pd.DataFrame,
    config: dict[str, Any],
) -> str:
    """The proved bounds, and then the paper's."""
    return phrases.paragraph(
        f"Take v₁ = {proved_bounds.v1.iloc[0]:g}, v₂ = {proved_bounds.v2.iloc[0]:g}, a distance of "
        f"0.01, and {phrases.prior(config['prior'], conjugate=True)}.",
        _one_cell(proved_bounds, theorem_constants),
        _reach(proved_bounds),
        _all_cells(proved_constants),
        _rates(proved_rates),
        _paper(theorem_summary),
    )
