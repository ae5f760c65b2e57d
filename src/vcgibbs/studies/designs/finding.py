"""What the study of designs found, for the report's abstract and its own section."""

from typing import Any

import pandas as pd

from vcgibbs.studies import phrases
from vcgibbs.style import power


def _slopes(design_growth: pd.DataFrame, design: str, fit: str) -> pd.DataFrame:
    rows = design_growth[(design_growth.design == design) & (design_growth.fit == fit)]
    return rows[rows.sampler == "three_block"].dropna(subset="slope")


def _range(slopes: pd.DataFrame) -> str:
    return f"{slopes.low.min():.2f} to {slopes.high.max():.2f}".replace("-", "−")


def _power(slopes: pd.DataFrame, along: str) -> str:
    """A power holds only over the sizes that it was fitted to."""
    sizes = f"{power(slopes['first'].min())} to {power(slopes['last'].max())}"
    return f"like {along} to the power {_range(slopes)}, for {along} = {sizes}"


def _faint(slopes: pd.DataFrame, sweeps: list[dict[str, Any]]) -> str:
    variances = [x.get("variances") for x in sweeps if x["design"] == "nested_faint"]
    if slopes.empty or not variances[0]:
        return ""
    listed = phrases.listed(f"{variance:g}" for variance in variances[0])
    return f"With the variances {listed} the slope is {_range(slopes)}."


def _largest(designs: pd.DataFrame, design: str, sampler: str) -> str:
    """The time in the largest cell that was run."""
    rows = designs[(designs.design == design) & (designs.sampler == sampler)]
    rows = rows[(rows.start == "dispersed") & rows.lower.notna()]
    if rows.empty:
        return ""
    cell = next(rows[rows.K.max() == rows.K].itertuples())
    sizes = f"K = {power(cell.K)}" + f", M = {cell.M}" * (cell.M not in (1, cell.K))
    time = phrases.bracket(cell.lower, cell.upper)
    return f"{phrases.samplers([sampler])} needs {time} iterations at {sizes} and J = {cell.J}"


def abstract(design_growth: pd.DataFrame) -> str:
    """Only what this run's slopes bear out."""
    nested = _slopes(design_growth, "nested", "slope on the order")
    crossed = _slopes(design_growth, "crossed", "power of K")
    keeps = len(nested) and (nested.high <= 2).all()
    breaks = len(crossed) and (crossed.low >= 0.5).all()
    return phrases.paragraph(
        "Nesting keeps his sampler's logarithm." if keeps else "",
        f"Fully crossed, without interaction, its time grows {_power(crossed, 'K')}."
        if breaks
        else "",
    )


def finding(designs: pd.DataFrame, design_growth: pd.DataFrame, config: dict[str, Any]) -> str:
    """Nested, crossed and with a covariate, in turn."""
    nested = _slopes(design_growth, "nested", "slope on the order")
    crossed = _slopes(design_growth, "crossed", "power of K")
    covariate = _slopes(design_growth, "covariate_between", "power of J")
    faint = _slopes(design_growth, "nested_faint", "slope on the order")
    thinned = _slopes(design_growth, "crossed_thinned", "power of K")
    uncentred = _largest(designs, "covariate_uncentred", "three_block")
    by_factor = _largest(designs, "crossed", "by_factor")
    sliding = _largest(designs, "crossed_interaction", "interweaved")
    return phrases.paragraph(
        "These times are from the dispersed start, with the variances that the config gives. The "
        "range of a slope or a power covers all its fits, through any times in the brackets.",
        "With two nested factors the three-block sampler's time grows like "
        f"1 + log(K M) / log min(M, J), with a slope of {_range(nested)}."
        if len(nested)
        else "",
        _faint(faint, config["designs"]["sweeps"]),
        "On a complete K × K crossing with no interaction, the three-block sampler's time grows "
        f"{_power(crossed, 'K')}."
        if len(crossed)
        else "",
        f"If each level keeps a fixed number of cells, it changes {_power(thinned, 'K')}."
        if len(thinned)
        else "",
        f"On a complete crossing with no interaction, {by_factor}." if by_factor else "",
        f"With an interaction, {sliding}." if sliding else "",
        "With a covariate that is constant within groups, the three-block sampler's time grows "
        f"{_power(covariate, 'J')}."
        if len(covariate)
        else "",
        f"With a covariate whose mean is 10 standard deviations from 0, {uncentred}."
        if uncentred
        else "",
    )
