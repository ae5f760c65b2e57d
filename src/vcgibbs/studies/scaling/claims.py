"""Verdicts on how soon the sharp law is a good guide, and on the measurement itself."""

from functools import partial

import numpy as np
import pandas as pd

from vcgibbs.papers.rosenthal.sharp import FEWEST_GROUPS, GUIDE, SLOWEST_RATE
from vcgibbs.studies.scaling.fits import POOLED
from vcgibbs.studies.scaling.scope import curves_with_cases, within_theorem
from vcgibbs.studies.verdict import (
    NO_CASE,
    Claim,
    Finding,
    all_of,
    at_most,
    decide,
    first_form,
    judge,
    misses,
    none_rejects,
    uncensored,
)

SETTLED = "rho <= 3/4"


def _near_law(every_K: pd.DataFrame, rows: pd.DataFrame) -> Finding:
    """The criterion is for these rows. The others only say from which K it would be met."""
    measured, met = at_most(misses(np.ceil(rows.law), rows), 1, "miss")
    if met:
        last = max(every_K.K[misses(np.ceil(every_K.law), every_K) > 1], default=0)
        first = min((K for K in every_K.K if last < K), default=rows.K.min())
        measured += f"; at most 1 from K = {first:.0e}"
    return measured, met


def _slope(rows: pd.DataFrame) -> Finding:
    slopes = [
        f"{x.slope:.3f} ({x.slope_low:.3f} to {x.slope_high:.3f})"
        + x.cells.removeprefix(POOLED).replace(",", " at")
        for x in rows.itertuples()
    ]
    whole, rounding = rows.censored == 0, 1 / rows.span
    outside = (rows.slope_high + rounding < 0.9) | (rows.slope_low - rounding > 1.1)
    inside = (rows.slope_low >= 0.9) & (rows.slope_high <= 1.1)
    return "; ".join(slopes), decide(
        refuted=(whole & outside).any(), confirmed=(whole & inside).all()
    )


def _cutoff(rows: pd.DataFrame) -> Finding:
    widening = []
    for _, line in rows.groupby(["ratio", "J"], dropna=False):
        lower = line.pivot_table("lower", "K", "epsilon", "min")
        upper = line.pivot_table("upper", "K", "epsilon", "max")
        least = (lower.iloc[:, 0] - upper.iloc[:, -1]).dropna()
        most = (upper.iloc[:, 0] - lower.iloc[:, -1]).dropna()
        if len(least) > 1 and lower.shape[1] > 1:
            widening.append(least.iloc[-1] - most.iloc[0])
    if not widening:
        return NO_CASE
    return at_most(pd.Series(widening), 2, "sure growth of the window")


def _closed_form(rows: pd.DataFrame) -> Finding:
    gap = (rows.estimate - rows.predicted).abs()
    worst = rows.loc[gap.idxmax()]
    where = f"K = {worst.K:g}, J = {worst.J:g}, start {worst.start}, k = {worst.k}"
    return f"largest gap {gap.max():.3f} of {len(gap)}, at {where}", decide(
        refuted=(gap > 0.03 + 4 * rows.estimate_se).any(), confirmed=(gap <= 0.03).all()
    )


def _between_bounds(rows: pd.DataFrame) -> Finding:
    # A share of n pairs has a standard error of at most 1/(2√n); 0.02 is for the estimate's bias.
    slack = 6 * np.hypot(rows.estimate_se, 0.5 / np.sqrt(rows.pairs)) + 0.02
    return all_of(rows.estimate.between(rows.lower - slack, rows.upper + slack), "points")


def _sharper_law(times: pd.DataFrame, curves: pd.DataFrame, fits: pd.DataFrame) -> list[Claim]:
    source = "This project, sharper law"
    sharp = fits[(fits.law == "sharp") & (fits.start == "dispersed")].astype({"cells": str})
    sharp = sharp[(sharp.epsilon == times.epsilon.max()) & (sharp.largest_rho <= SLOWEST_RATE)]
    each_J = sharp[sharp.cells.str.fullmatch(r".*, J = ([2-9]|10)")]
    times, curves = within_theorem(times), within_theorem(curves)
    quick = times[times.rho <= SLOWEST_RATE]
    settled = quick[quick.K >= 10**6]
    compared = curves[(curves.rho <= SLOWEST_RATE) & (curves.K >= 10**6) & (curves.J >= 5)]
    return [
        judge(
            source,
            "Theorem D's explicit form is a good guide for large K",
            f"{GUIDE}: rounded up, it is at most 1 outside each bracket",
            "confidence",
            quick[quick.K >= FEWEST_GROUPS],
            uncensored("upper", partial(_near_law, quick)),
            id="law-guide",
            kind="conjecture",
            evidence="figure:sharp_law table:mixing_times",
            post_hoc=True,
        ),
        judge(
            source,
            "From K = 1e4 the time already has the sharp law's slope",
            f"{SETTLED}, K >= 1e4, dispersed start, largest epsilon: for each J up to 10 the "
            "slope's 95% interval lies within 0.9 to 1.1",
            "estimate",
            each_J,
            first_form(_slope, "one line for all J", sharp[sharp.cells == POOLED], _slope),
            id="law-slope",
            kind="conjecture",
            evidence="table:fits",
            post_hoc=True,
        ),
        judge(
            source,
            "From K = 1e6 the cutoff's window does not widen",
            f"{SETTLED}, dispersed start: for no J do the brackets show the gap between the "
            "epsilons growing by more than rounding's 2, from the first K >= 1e6 to the last",
            "confidence",
            settled[settled.start == "dispersed"],
            uncensored("upper", _cutoff),
            id="cutoff-window",
            kind="conjecture",
            evidence="figure:cutoff table:mixing_times",
            post_hoc=True,
        ),
        judge(
            source,
            "The closed-form curve matches the direct estimate",
            f"{SETTLED}, K >= 1e6, J >= 5: they differ by at most 0.03 at every k",
            "estimate",
            compared.dropna(subset=["estimate", "predicted"]),
            _closed_form,
            id="closed-form-curve",
            kind="conjecture",
            evidence="figure:cutoff table:tv_curves",
        ),
    ]


def claims(
    mixing_times: pd.DataFrame,
    tv_curves: pd.DataFrame,
    fits: pd.DataFrame,
    witness_laws: pd.DataFrame,
) -> pd.DataFrame:
    """Four conjectures, and the two checks that guard this run's brackets."""
    source, curves = "This project, method", curves_with_cases(tv_curves, mixing_times)
    return pd.DataFrame(
        [
            *_sharper_law(mixing_times, curves, fits),
            judge(
                source,
                "The reduced chain has the literal sampler's law",
                "no two-sample test, by iteration and quantity, rejects at a joint level of 1e-5",
                "confidence",
                witness_laws,
                lambda rows: none_rejects(rows.p_value),
                id="literal-sampler",
                kind="check",
                evidence="table:witness_laws",
            ),
            judge(
                source,
                "The direct estimate of the distance lies between its two bounds",
                "at every k that has one, to within 6 standard errors and 0.02",
                "confidence",
                curves.dropna(subset=["estimate", "estimate_se"]),
                _between_bounds,
                id="estimate-in-bounds",
                kind="check",
                evidence="figure:distance_curves table:tv_curves",
            ),
        ]
    )
