"""Verdicts on where the law holds, where it breaks, and what restores it."""

from collections.abc import Callable

import numpy as np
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


def _slopes_within(floor: float, ceiling: float) -> Measure:
    def measure(rows: pd.DataFrame) -> Finding:
        several = rows.sampler.nunique() > 1
        lines = [
            f"{x.slope:.2f} ({x.low:.2f} to {x.high:.2f}) "
            + (f"for {x.sampler}, {x.design}" if several else f"at {x.line}")
            for x in rows.itertuples()
        ]
        return "; ".join(lines), intervals_within(rows.low, rows.high, floor, ceiling)

    return uncensored("high", measure)


def _no_growth(rows: pd.DataFrame) -> Finding:
    first, last = rows.loc[rows.K.idxmin()], rows.loc[rows.K.idxmax()]
    if last.K < 1000 * first.K:
        return NO_CASE
    measured = f"at most {first.upper:.0f} at K = {first.K:g} and {last.upper:.0f} at {last.K:g}"
    return measured, decide(
        refuted=(rows.lower > first.upper).any(), confirmed=(rows.upper <= first.upper + 1).all()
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


def closed_form_ratios(designs: pd.DataFrame) -> pd.Series:
    """The prediction over the geometric mean of the ends, from the dispersed start."""
    rows = designs[(designs.start == "dispersed") & designs.upper.notna()]
    return rows.predicted.astype(float) / np.sqrt((rows.lower * rows.upper).astype(float))


def _predicts(rows: pd.DataFrame) -> Finding:
    ratios = closed_form_ratios(rows)
    met = ratios.between(1 / CLOSE, CLOSE)
    spread = f"{ratios.min():.2f} to {ratios.max():.2f}, with median {ratios.median():.2f}"
    return f"{met.sum()} of {len(met)}; the ratio is {spread}", bool(met.mean() >= MOST)


def _too_few_to_tell(rows: pd.DataFrame) -> bool:
    """Whether 99% limits on the share of cases that are predicted hold the share that is asked."""
    met = closed_form_ratios(rows).between(1 / CLOSE, CLOSE)
    low, high = (limit(met.sum(), len(met), 0.005) for limit in (lower_limit, upper_limit))
    return bool(low < MOST <= high)


def _claim(
    name: str,
    text: str,
    criterion: str,
    rows: pd.DataFrame,
    measure: Measure,
    open_if: Callable[[pd.DataFrame], bool] | None = None,
) -> Claim:
    table = "design_growth" if "fit" in rows else "designs"
    evidence = f"figure:designs table:{table}"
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
    )


def claims(designs: pd.DataFrame, design_growth: pd.DataFrame) -> pd.DataFrame:
    far = designs[(designs.start == "dispersed") & designs.lower.notna()]
    centred = design_growth[design_growth.sampler == "three_block"]
    plain = design_growth[design_growth.sampler.isin(["three_block", "mu_plus_b"])]
    crossings = ["crossed", "crossed_interaction"]
    usual = ["nested", *crossings, "covariate_within", "covariate_between", "covariate_uncentred"]
    sliding = far[far.sampler == "interweaved"]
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
                "the power of K is within 0.7 to 1.5, for all times in the brackets",
                plain[plain.design.isin(crossings) & (plain.fit == "power of K")],
                _slopes_within(0.7, 1.5),
            ),
            _claim(
                "by-factor-constant",
                "On a complete crossing with no interaction, the by-factor sampler's time does not "
                "grow with K",
                "over a thousandfold range of K or more, no upper end is over 1 above the first",
                far[(far.design == "crossed") & (far.sampler == "by_factor")],
                uncensored("upper", _no_growth),
            ),
            _claim(
                "covariate-breaks-law",
                "With a covariate constant within groups, the three-block sampler needs order J",
                "the power of J is within 0.5 to 1.5, for all times in the brackets",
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
                "closed-form-designs",
                "The closed form approximates the time on designs that had no part in shaping it",
                "on designs drawn from the seed, from the dispersed start, it is within a factor "
                "3/2 of the bracket's geometric mean in 90% of the cases that were run",
                far[far.design.str.startswith(FRESH)],
                uncensored("upper", _predicts),
                open_if=_too_few_to_tell,
            ),
        ]
    )
