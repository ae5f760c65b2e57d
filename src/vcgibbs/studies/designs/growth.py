"""How the time from the dispersed start grows along each line of cells."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from vcgibbs.studies.slopes import slope_range

KEYS = ["design", "d", "correlation", "variances", "sampler"]
COLUMNS = [*KEYS, "line", "fit", "points", "first", "last", "slope", "low", "high", "seeded"]
LARGE_K = 10**4  # from which the law is taken to have set in
FEWEST_POINTS = 4


def _span(sizes: pd.Series) -> dict[str, Any]:
    return {"points": sizes.nunique(), "first": float(sizes.min()), "last": float(sizes.max())}


def _power(line: pd.DataFrame, along: str) -> dict[str, Any]:
    logs = np.log(line[[along, "lower", "upper"]].to_numpy(float).T)
    return {"fit": f"power of {along}"} | _span(line[along]) | slope_range(*logs)._asdict()


def _on_the_order(line: pd.DataFrame) -> dict[str, Any]:
    # A whole number of iterations is up to 1 above the time at which the distance is ε.
    ends = line.lower.to_numpy(float) - 1, line.upper.to_numpy(float)
    found = slope_range(line.order.to_numpy(), *ends)._asdict()
    return {"fit": "slope on the order"} | _span(line.K) | found


def _lines(rows: pd.DataFrame, along: str, *fixed: str) -> Iterator[tuple[Any, pd.DataFrame]]:
    return (x for x in rows.groupby(list(fixed)) if x[1][along].nunique() >= FEWEST_POINTS)


def _fits(rows: pd.DataFrame) -> Iterator[dict[str, Any]]:
    is_square = (rows.K == rows.M).all()
    if is_square:
        for (J,), line in _lines(rows, "K", "J"):
            yield {"line": f"J = {J}"} | _power(line, "K")
    else:
        for (M, J), line in _lines(rows[(rows.K >= LARGE_K) & rows.order.notna()], "K", "M", "J"):
            yield {"line": f"M = {M}, J = {J}"} | _on_the_order(line)
        for (J,), line in _lines(rows[rows.order.isna()], "K", "J"):
            yield {"line": f"J = {J}"} | _power(line, "K")
    for (K,), line in _lines(rows if is_square else rows[rows.M == 1], "J", "K"):
        yield {"line": f"K = {K:g}"} | _power(line, "J")


def growth(designs: pd.DataFrame) -> pd.DataFrame:
    """A censored case is left with no upper end, and so is the slope of its line."""
    run = designs[(designs.start == "dispersed") & designs.lower.notna()]
    rows = [
        dict(zip(KEYS, keys, strict=True)) | {"seeded": cases.seeded.any()} | fit
        for keys, cases in run.groupby(KEYS, sort=False)
        for fit in _fits(cases)
    ]
    return pd.DataFrame(rows, columns=COLUMNS)
