"""Theorems A, B and E of the pages of proofs, on the grid."""

import math
from collections.abc import Mapping
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from typing import Any

import pandas as pd

from vcgibbs.model.prior import Prior
from vcgibbs.papers.rosenthal.proof import starts
from vcgibbs.papers.rosenthal.proof.bound import partner_box, proved_lower, proved_upper
from vcgibbs.papers.rosenthal.proof.drift import Drift, block_length, likely_drift, prove_drift
from vcgibbs.papers.rosenthal.proof.interval import Interval, TooWideError
from vcgibbs.papers.rosenthal.proof.iteration import Setting, make_setting
from vcgibbs.papers.rosenthal.proof.uniform import uniform_bound
from vcgibbs.papers.rosenthal.recursion import BalancedSummary
from vcgibbs.samplers.starts import SPREAD_STARTS

EPSILON = 0.01
STARTS = ("dispersed", "R*")
ENDS = ["proved_lower", "proved_upper", "lower", "upper"]
COLUMNS = ["K", "J", "v1", "v2", "start", *ENDS, "status"]
RATE_COLUMNS = ["K", "J", "v1", "v2", "gamma", "b", "block", "factor", "status"]
FEWEST_GROUPS, LEAST_SIZES = 10**6, (30, 100)  # K0, and the values of J0


def _ends(setting: Setting, slow: Interval, every: Interval | None) -> dict[str, Any]:
    """The lower end from one start, and the upper end from a box of them if it is worth a try."""
    row = {"proved_lower": proved_lower(setting, slow)}
    if every is None:
        return row | {"status": "no upper end: there is none even from dispersed"}
    try:
        return row | {"proved_upper": proved_upper(setting, every, EPSILON), "status": "proved"}
    except TooWideError:
        return row | {"status": "no upper end: the worst noise outweighs the contraction"}


def proved_ends(design: BalancedSummary, prior: Prior) -> dict[str, dict[str, Any]]:
    """For each start, the proved ends and a status that says why any is missing."""
    try:
        if design.u >= 1:
            raise ValueError("v2 <= v1/(J-1), so the recursion has no fixed point with r > 0")
        setting = make_setting(*design, prior)
        partner_box(setting)
        corner = starts.corner_of_large_set(setting)
    except ValueError as error:
        return {start: {"status": f"no bound: {error}"} for start in STARTS}
    except TooWideError:
        return {start: {"status": "no bound: the posterior's box reaches 0"} for start in STARTS}
    dispersed = starts.spread_start(setting, *SPREAD_STARTS["dispersed"])
    first = _ends(setting, dispersed, dispersed)
    every = starts.all_of_large_set(setting) if "proved_upper" in first else None
    return {"dispersed": first, "R*": _ends(setting, corner, every)}


def rounded(value: float, towards: str = ROUND_CEILING) -> float:
    """To three digits, in the direction that keeps a bound true."""
    return float(Context(prec=3, rounding=towards).create_decimal_from_float(float(value)))


def _rate(cell: Any, prior: Prior) -> dict[str, Any]:
    """The constants are rounded first, so that it is the printed ones that are proved."""
    if pd.isna(cell.proved_upper):
        return {"status": f"no rate, as from R* there is {cell.status}"}
    setting = make_setting(cell.K, cell.J, cell.v1, cell.v2, prior)
    try:
        gamma, b = likely_drift(setting)
        drift = Drift(rounded(gamma, ROUND_FLOOR), rounded(b))
        prove_drift(setting, drift)
    except TooWideError:
        return {"status": "no rate: the drift towards R* could not be enclosed at every state"}
    block = rounded(block_length(drift, int(cell.proved_upper), EPSILON))
    return drift._asdict() | {"block": block, "factor": 3 * EPSILON, "status": "proved"}


def proved_rates(proved_bounds: pd.DataFrame, prior: Mapping[str, float]) -> pd.DataFrame:
    """Theorem E's constants in each cell, or why there are none."""
    rows = [
        cell._asdict() | _rate(cell, Prior(**prior))
        for cell in proved_bounds[proved_bounds.start == "R*"].itertuples()
    ]
    return pd.DataFrame(rows, columns=RATE_COLUMNS)


def uniform_constants(v1: float, v2: float, prior: Mapping[str, float]) -> pd.DataFrame:
    """A row of Theorem B's constants for each J0 at which the method gives some."""
    rows = []
    for J0 in LEAST_SIZES:
        try:
            k0, C, c = uniform_bound(make_setting(FEWEST_GROUPS, J0, v1, v2, Prior(**prior)))
        except (TooWideError, ValueError):
            continue
        rows.append((FEWEST_GROUPS, J0, v1, v2, k0, rounded(C), rounded(c)))
    return pd.DataFrame(rows, columns=["K0", "J0", "v1", "v2", "k0", "C", "c"])


def uniform_time(k0: int, C: float, c: float, K: float, J: float) -> int:
    """When Theorem B's first term is 0.009, which leaves 0.001 of EPSILON for the other two."""
    rate = c / min(J, math.sqrt(K))
    return k0 + max(0, math.ceil(math.log(C * math.sqrt(K) / 0.009) / -math.log(rate)))
