from __future__ import annotations

from typing import TYPE_CHECKING

from vcgibbs.studies.columns import (
    bracket,
    bracket_in_words,
    count,
    estimate,
    exact,
    interval,
    key,
    near,
    p_value,
    sometimes_blank,
)
from vcgibbs.studies.declare import FEW_GROUPS, Table

if TYPE_CHECKING:
    import pandas as pd

CASE = "K, J, ratio, replicate, sampler, start"


def _from_the_end_on(rows: pd.DataFrame, other: pd.DataFrame) -> pd.Series:
    """A curve ends where its pilot pairs had met, at a point with no lower bound."""
    case, past = [name for name in CASE.split(", ") if name in rows], rows.k < 0
    for curves in rows, other:
        last = curves.sort_values("k").drop_duplicates(case, keep="last").query("lower == 0")
        past |= rows.k >= rows[case].astype(object).merge(
            last.astype(object), how="left"
        ).k.to_numpy(float)
    return past


TABLES = {
    "tv_curves": Table(
        "The distance to the posterior of each case at each iteration.",
        {
            CASE: key(),
            "k": key(seeded=True),
            "mean_size": exact(),
            "v1, v2, ybar": exact(seeded=True),
            "lower, upper": interval("Bounds on the distance", slack=0.01),
            "estimate, estimate_se": sometimes_blank(
                estimate(
                    "The direct estimate and its standard error, for replicate 1; withheld if it "
                    "shows a bias",
                    absolute=0.01,
                ),
                "replicate == 1",
            ),
            "predicted": exact("The distance that the closed form predicts", seeded=True),
            "separation": exact(
                "How many posterior standard deviations the recursion is from the mode", seeded=True
            ),
            "lower_learned": near("The lower bound from the learned set", absolute=0.08),
            "lower_box, lower_wide_box": near(
                "The same from boxes of half-width 1/√K and 5/√K, for replicate 1", absolute=0.08
            ),
        },
        seeded=FEW_GROUPS,
        by_chance=_from_the_end_on,
    ),
    "mixing_times": Table(
        "The mixing time of each case at each ε.",
        {
            f"{CASE}, epsilon": key(),
            "mean_size, paper_scale": exact(),
            "sharp_scale, rho, u": exact(seeded=True),
            "lower, upper": bracket(),
            "predicted": exact("The time that the closed form predicts", seeded=True),
            "law": exact(
                "Theorem D's explicit form, before it is rounded up; for cases in the theorem",
                seeded=True,
            ),
            "in_theorem": exact(
                "Whether the theorem's conditions hold; its unstated J₀ is not applied"
            ),
            "outside_because": exact("If not, why"),
            "pairs": exact("Pairs of chains run"),
            "censored": count("Those that had not met at the cap", of="pairs"),
        },
        seeded=FEW_GROUPS,
    ),
    "mixing_summary": Table(
        "Iterations to the smallest ε, for the slowest data set of each cell.",
        {
            "sampler, start, ratio, epsilon, K": key(),
            "J = *": bracket_in_words("The bracket on the mixing time"),
        },
        seeded=FEW_GROUPS,
        summary=True,
        leading=("K",),
    ),
    "meeting_times": Table(
        "When the pairs of each case met.",
        {
            CASE: key(),
            "time": key("An iteration", seeded=True),
            "pairs": near("The pairs that met then", relative=0.25, absolute=100),
            "censored": key("Whether they were instead stopped there", seeded=True),
        },
        seeded=FEW_GROUPS,
        by_chance=lambda rows, _: rows.pairs <= 25,
    ),
    "fits": Table(
        "Straight lines through the midpoints of the brackets, over uncensored cases within the "
        "theorem.",
        {
            "law": key("The scale on which the times are regressed: the paper's, or the sharp one"),
            "cells": key("Which cells are fitted"),
            "sampler, start, ratio, epsilon": key(),
            "points": exact("How many cases that is"),
            "censored": exact("Cases left out because they have no upper end"),
            "span, largest_rho": exact(
                "The range of the scale, and the largest ρ, in those cells", seeded=True
            ),
            "slope, slope_low, slope_high": interval(
                "By least squares, with 95% limits from resampling cells", slack=0.1
            ),
            "intercept, intercept_low, intercept_high": interval("The same", slack=1),
            "residual_sd, largest_residual": near("In iterations", relative=0.25, absolute=1),
        },
    ),
    "witness_laws": Table(
        "The literal sampler beside the reduced chain, at each iteration.",
        {
            "K, J, start": exact(),
            "sampler, k": key(),
            "quantity": key("What is compared"),
            "p_value": p_value("Of the Kolmogorov–Smirnov test"),
            "literal_median, reduced_median": near(
                "Its median in each", relative=0.1, absolute=0.05
            ),
        },
        seeded="k.notna()",
    ),
    "variance_ratios": Table(
        "Iterations to 0.01 against the ratio of the two variances, on typical data.",
        {
            "sampler, K, ratio": key(),
            "start, J": exact(),
            "lower, upper": bracket(),
            "predicted": exact("The time that the closed form predicts"),
        },
        leading=("ratio", "K"),
    ),
}
