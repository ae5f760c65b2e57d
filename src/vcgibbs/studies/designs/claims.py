"""Verdicts on where the law holds, where it breaks, and what restores it."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from vcgibbs.distance.confidence import lower_limit, upper_limit
from vcgibbs.studies.designs.cells import FRESH
from vcgibbs.studies.verdict import (
    NO_CASE,
    Claim,
    Finding,
    Measure,
    decide,
    intervals_within,
    judge,
    uncensored,
)

SOURCE = "This project, designs"
ORDER = "1 + log(the most levels) / log(the fewest children of a level)"
LAWFUL = 4  # times the order
CLOSE, MOST = 3 / 2, 0.9  # the closed form is within this factor in this share of cases


def _fit(row: Any) -> str:
    return f"{row.slope:.2f} ({row.low:.2f} to {row.high:.2f})"


def _slopes_within(floor: float, ceiling: float) -> Measure:
    def measure(rows: pd.DataFrame) -> Finding:
        def where(x: Any) -> str:
            if rows.sampler.nunique() > 1:
                return f"for {x.sampler}, {x.design}"
            if x.d > 1:
                return f"at {x.line.removeprefix('M = 1, ')}, d = {x.d}, r = {x.correlation:g}"
            return f"at {x.line}"

        lines = [f"{_fit(x)} {where(x)}" for x in rows.itertuples()]
        return "; ".join(lines), intervals_within(rows.low, rows.high, floor, ceiling)

    return uncensored("high", measure)


def _cells_matter(rows: pd.DataFrame) -> Finding:
    if rows.design.nunique() < 2:
        return NO_CASE
    expected = (rows.design == "crossed").astype(float)
    lines = [f"{_fit(x)} for {x.design}, {x.line}" for x in rows.itertuples()]
    return "; ".join(lines), intervals_within(rows.low, rows.high, expected - 0.3, expected + 0.3)


def _no_growth(rows: pd.DataFrame) -> Finding:
    """Each cell is held to the quickest of the smaller ones that have its J."""
    rows = rows.sort_values("K").astype({"upper": float})
    rows = rows[rows.groupby("J").K.transform(lambda K: K.max() >= 1000 * K.min()).astype(bool)]
    if rows.empty:
        return NO_CASE
    quickest = rows.groupby("J").upper.cummin()
    ends = [f"{x.upper:.0f} at K = {x.K:g}" for x in rows.itertuples()]
    return f"at most {', '.join(ends)}", decide(
        refuted=(rows.lower > quickest).any(), confirmed=(rows.upper <= quickest + 1).all()
    )


def _lawful(rows: pd.DataFrame) -> Finding:
    ratio = rows.upper / rows.order
    return f"at most {ratio.max():.1f} times, in {len(rows)} cells", decide(
        refuted=(rows.lower > LAWFUL * rows.order).any(), confirmed=(ratio <= LAWFUL).all()
    )


def _lawful_beside(others: pd.DataFrame) -> Measure:
    """Designs that the criterion leaves out are reported too, and do not move the verdict."""

    def measure(rows: pd.DataFrame) -> Finding:
        measured, met = _lawful(rows)
        if len(others):
            measured += f"; with a third level or a thinned crossing, {_lawful(others)[0]}"
        return measured, met

    return measure


def _predicted(rows: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """Is the closed form close to every time in the bracket? Is it close to any?"""
    predicted, lower, upper = (rows[x].astype(float) for x in ("predicted", "lower", "upper"))
    surely = predicted.between(upper / CLOSE, lower * CLOSE)
    return surely, predicted.between(lower / CLOSE, upper * CLOSE)


def _predicts(rows: pd.DataFrame) -> Finding:
    surely, possibly = _predicted(rows)
    measured = (
        f"{surely.sum()} of {len(rows)} are close to the whole bracket, "
        f"{(possibly & ~surely).sum()} to part of it, and {(~possibly).sum()} to none"
    )
    return measured, decide(refuted=possibly.mean() < MOST, confirmed=surely.mean() >= MOST)


def _too_few_to_tell(rows: pd.DataFrame) -> bool:
    """Whether 99% limits on the share of cases that are predicted hold the share that is asked."""
    surely, possibly = _predicted(rows.dropna(subset="upper"))
    low = lower_limit(surely.sum(), len(surely), 0.005)
    return bool(low < MOST <= upper_limit(possibly.sum(), len(possibly), 0.005))


def _all_ones(table: pd.DataFrame) -> pd.DataFrame:
    return table[table.variances.astype(str).str.fullmatch("1( 1)*")]


def _claim(
    name: str,
    text: str,
    criterion: str,
    rows: pd.DataFrame,
    measure: Measure,
    open_if: Callable[[pd.DataFrame], bool] | None = None,
    post_hoc: bool = True,  # most were first run on other sizes, which guided the choice of these
    figure: str = "designs",
) -> Claim:
    table = "design_growth" if "fit" in rows else "designs"
    evidence = f"figure:{figure} table:{table}"
    return judge(
        SOURCE,
        text,
        criterion,
        "confidence",
        rows,
        measure,
        id=name,
        kind="conjecture",
        evidence=evidence,
        open_if=open_if,
        post_hoc=post_hoc,
    )


def claims(designs: pd.DataFrame, design_growth: pd.DataFrame) -> pd.DataFrame:
    far = designs[(designs.start == "dispersed") & designs.lower.notna()]
    ones, lines = _all_ones(far), _all_ones(design_growth)
    centred = lines[lines.sampler == "three_block"]
    slopes = centred[centred.d > 1]
    plain = lines[lines.sampler.isin(["three_block", "mu_plus_b"])]
    crossings = ["crossed", "crossed_interaction"]
    usual = ["nested", *crossings, "covariate_within", "covariate_between", "covariate_uncentred"]
    sliding = ones[ones.sampler == "interweaved"]
    others = sliding[sliding.design.isin(["nested_three_levels", "crossed_thinned"])]
    return pd.DataFrame(
        [
            _claim(
                "nesting-keeps-law",
                "Nesting keeps the law for the three-block sampler, and the level with the fewest "
                "children sets it",
                "with all variances 1, each slope of the time on 1 + log(K M) / log min(M, J) is "
                "within 1/2 to 2, for all times in the brackets",
                centred[(centred.design == "nested") & (centred.fit == "slope on the order")],
                _slopes_within(0.5, 2),
            ),
            _claim(
                "crossing-breaks-law",
                "On a complete K x K crossing, the three-block sampler and mu + b[g] need order K",
                "with all variances 1, the power of K is within 0.7 to 1.5, for all times in the "
                "brackets",
                plain[plain.design.isin(crossings) & (plain.fit == "power of K")],
                _slopes_within(0.7, 1.5),
            ),
            _claim(
                "interaction-counts-cells",
                "On a complete crossing the three-block sampler's time goes with the observations "
                "in a level, but with an interaction only with the cells",
                "with all variances 1, the power of J is within 0.3 of 1 without the interaction "
                "and of 0 with it, for all times in the brackets",
                centred[centred.design.isin(crossings) & (centred.fit == "power of J")],
                uncensored("high", _cells_matter),
                post_hoc=False,
            ),
            _claim(
                "by-factor-constant",
                "On a complete crossing with no interaction, the by-factor sampler's time does not "
                "grow with K",
                "with all variances 1, over a thousandfold range of K or more, no upper end is "
                "over 1 above that of any smaller K",
                ones[(ones.design == "crossed") & (ones.sampler == "by_factor")],
                uncensored("upper", _no_growth),
            ),
            _claim(
                "covariate-breaks-law",
                "With a covariate constant within groups, the three-block sampler needs order J",
                "with all variances 1, the power of J is within 0.5 to 1.5, for all times in the "
                "brackets",
                centred[(centred.design == "covariate_between") & (centred.fit == "power of J")],
                _slopes_within(0.5, 1.5),
            ),
            _claim(
                "sliding-restores-law",
                "Moving every term against those nested in it, as interweaving does, keeps the law "
                "with two nested or completely crossed factors, and with the covariates tried",
                f"with all variances 1, its upper end is at most {LAWFUL} times {ORDER}",
                sliding[sliding.design.isin(usual)],
                uncensored("upper", _lawful_beside(others.dropna(subset="upper"))),
            ),
            _claim(
                "slopes-keep-law",
                "Random slopes keep the law for the three-block sampler, with J replaced by the "
                "smaller of J / d and half the least eigenvalue of the signal-to-noise matrix",
                "with all variances 1, where that number is 2 or more, each slope of the time on "
                "1 + log K / log(that number) is within 1/4 to 1, for all times in the brackets; "
                "a rate of one over that number would give 1/2",
                slopes[slopes.fit == "slope on the order"],
                _slopes_within(0.25, 1),
                post_hoc=False,
                figure="slopes",
            ),
            _claim(
                "singular-breaks-law",
                "If a group's effects have a singular covariance matrix, the three-block sampler "
                "needs a power of K",
                "with all variances 1 and a correlation of 1, the power of K is within 0.5 to 1.5, "
                "for all times in the brackets",
                slopes[(slopes.correlation == 1) & (slopes.fit == "power of K")],
                _slopes_within(0.5, 1.5),
                post_hoc=False,
                figure="slopes",
            ),
            _claim(
                "closed-form-designs",
                "The closed form approximates the time on designs that had no part in shaping it",
                "on designs drawn from the seed, from the dispersed start, it is within a factor "
                "3/2 of every time in the bracket in 90% of the cases that were run",
                far[far.design.str.startswith(FRESH)],
                uncensored("upper", _predicts),
                open_if=_too_few_to_tell,
            ),
        ]
    )
