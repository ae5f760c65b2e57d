"""Verdicts on how the time grows with K: not at all, like log K, or like a power."""

import numpy as np
import pandas as pd

from vcgibbs.studies.samplers.claims import SOURCE
from vcgibbs.studies.samplers.views import across_large_K, side_by_side
from vcgibbs.studies.verdict import Finding, at_most, decide, intervals_within, judge, uncensored

SLACK = 1 / 12  # half the gap between the powers that could be mistaken for each other
HALF = 0.4, 0.6
LEAST_REACH = 300  # K to the derived power; below it, terms of lower order are not yet small


def _keeps_to(pairs: pd.DataFrame, order: pd.Series | float) -> Finding:
    """The time at the largest K against that at a smaller one, whose columns end in _other.

    `order` is the factor by which the claimed order grows between them.
    """
    growth, allowed = pairs.upper / pairs.upper_other / order, 1.5 * order
    measured = f"it changes by a factor of {growth.min():.2f} to {growth.max():.2f}"
    return f"{measured}, in {len(pairs)} lines", decide(
        refuted=(pairs.lower > allowed * pairs.upper_other + 1).any(),
        confirmed=(pairs.upper <= allowed * pairs.upper_other + 1).all(),
    )


def _bounded(pairs: pd.DataFrame) -> Finding:
    measured, met = _keeps_to(pairs, 1)
    return measured, False if (pairs.lower > pairs.upper_other + 1).any() else met


def _logarithmic(pairs: pd.DataFrame) -> Finding:
    return _keeps_to(pairs, np.log(pairs.K.astype(float)) / np.log(pairs.K_other.astype(float)))


def _as_derived(rows: pd.DataFrame) -> Finding:
    return at_most((rows.exponent - rows.derived).abs(), SLACK, "gap")


def _power_in_doubt(rows: pd.DataFrame) -> bool:
    return intervals_within(rows.low, rows.high, rows.derived - SLACK, rows.derived + SLACK) is None


def _halving_in_doubt(pairs: pd.DataFrame) -> bool:
    least, most = pairs.low / pairs.high_other, pairs.high / pairs.low_other
    return intervals_within(least, most, *HALF) is None


def _halved(pairs: pd.DataFrame) -> Finding:
    lines = [
        f"{x.prior}: {x.exponent:.2f} against {x.exponent_other:.2f}" for x in pairs.itertuples()
    ]
    return "; ".join(lines), bool((pairs.exponent / pairs.exponent_other).between(*HALF).all())


def claims(
    sampler_map: pd.DataFrame, growth_times: pd.DataFrame, exponents: pd.DataFrame
) -> pd.DataFrame:
    """The warm start, the powers of K, and what interweaving does to them."""
    powers = exponents[exponents.to_K.astype(float) ** exponents.derived >= LEAST_REACH]
    critical = powers[powers.case == "u = 1"]
    hard = "(start == 'collapsed' and ratio > 0) or (start != 'warm' and ratio < 0)"
    cured = [
        across_large_K(table.query(f"sampler == 'interweaved' and ({hard})"), "start", *line)
        for table, line in [(sampler_map, ["J", "ratio"]), (growth_times, ["prior", "case"])]
    ]
    warm = sampler_map.query("start == 'warm' and ratio > 0")
    return pd.DataFrame(
        [
            judge(
                SOURCE,
                "From the warm start the time does not grow with K, if u < 1",
                "from K = 1e8 to at least its square, for every sampler and cell, the upper end "
                "grows by at most half, and no bracket rises clear of the first; one iteration "
                "is allowed on each",
                "confidence",
                across_large_K(warm, "sampler", "J", "ratio"),
                uncensored("upper", uncensored("upper_other", _bounded)),
                id="warm-start",
                kind="conjecture",
                evidence="figure:warm_start table:sampler_map",
            ),
            judge(
                SOURCE,
                "Interweaving brings back log K from the collapsed start if u < 1, and for u > 1",
                "from K = 1e8 to at least its square, the upper end over log K grows by at most "
                "half, and one iteration",
                "confidence",
                pd.concat(cured),
                uncensored("upper", uncensored("upper_other", _logarithmic)),
                id="interweaving-log",
                kind="conjecture",
                evidence="figure:cure table:growth_times table:sampler_map",
            ),
            judge(
                SOURCE,
                "From the collapsed start, or with u >= 1, the time grows like the derived power "
                "of K",
                "each slope of log time on log K, over up to three of the largest K and with any "
                "derived factor of log K taken out, is within 1/12 of the power p; K^p must reach "
                f"{LEAST_REACH}",
                "estimate",
                powers,
                uncensored("high", _as_derived),
                id="powers",
                kind="conjecture",
                evidence="figure:cure table:exponents",
                post_hoc=True,  # the line u = 1 was lengthened to K = 1e6 when 1e5 fell short
                open_if=_power_in_doubt,
            ),
            judge(
                SOURCE,
                "With u = 1, from the dispersed start, interweaving halves the power of K",
                "under each prior, its slope is 0.4 to 0.6 of that of the three-block sampler",
                "estimate",
                side_by_side(
                    critical[critical.sampler == "interweaved"],
                    critical[critical.sampler == "three_block"],
                    "prior",
                ),
                uncensored("high", uncensored("high_other", _halved)),
                id="halved-power",
                kind="conjecture",
                evidence="figure:cure table:exponents",
                open_if=_halving_in_doubt,
            ),
        ]
    )
