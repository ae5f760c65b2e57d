"""How the time from the dispersed start grows along each line of cells."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from vcgibbs.studies.slopes import slope_range

COLUMNS = ["design", "sampler", "line", "fit", "first", "last", "slope", "low", "high", "seeded"]
LARGE_K = 10**4  # from which the law is taken to have set in
POINTS = 3  # at the end of a line, over which a power is fitted


def _power(rows: pd.DataFrame, along: str) -> dict[str, Any]:
    rows = rows.sort_values(along).tail(POINTS)
    x, ends = rows[along].to_numpy(float), rows[["lower", "upper"]].to_numpy(float).T
    found = slope_range(np.log(x), *np.log(ends))._asdict()
    return {"fit": f"power of {along}", "first": x[0], "last": x[-1]} | found


def _fits(rows: pd.DataFrame) -> Iterator[dict[str, Any]]:
    if (rows.K == rows.M).all():  # a square crossing
        for J, line in rows.groupby("J"):
            if len(line) > 1:
                yield {"line": f"J = {J}"} | _power(line, "K")
        return
    for (M, J), line in rows[rows.K >= LARGE_K].groupby(["M", "J"]):
        if len(line) > 1:
            # A whole number of iterations is up to 1 above the time at which the distance is ε.
            ends = line.lower.to_numpy(float) - 1, line.upper.to_numpy(float)
            found = slope_range(line.order.to_numpy(), *ends)._asdict()
            span = {"first": float(line.K.min()), "last": float(line.K.max())}
            yield {"line": f"M = {M}, J = {J}", "fit": "slope on the order"} | span | found
    for K, line in rows[rows.M == 1].groupby("K"):
        if len(line) > 1:
            yield {"line": f"K = {K:g}"} | _power(line, "J")


def growth(designs: pd.DataFrame) -> pd.DataFrame:
    """A censored case is left with no upper end, and so is the slope of its line."""
    run = designs[(designs.start == "dispersed") & designs.lower.notna()]
    rows = [
        {"design": design, "sampler": sampler, "seeded": cases.seeded.any()} | fit
        for (design, sampler), cases in run.groupby(["design", "sampler"], sort=False)
        for fit in _fits(cases)
    ]
    return pd.DataFrame(rows, columns=COLUMNS)
