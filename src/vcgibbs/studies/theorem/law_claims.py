"""Verdicts on Theorems D and E, whose conditions are checked in interval arithmetic."""

import pandas as pd

from vcgibbs.papers.rosenthal.sharp import GUIDE
from vcgibbs.studies.verdict import Finding, all_of, at_most, decide, judge, misses, uncensored

GENERIC = "for each J of the grid and both starts, the enclosure of the amplitude leaves out 0"


def _generic(rows: pd.DataFrame) -> Finding:
    """A start with no enclosure refutes nothing."""
    generic = rows.amplitude_low * rows.amplitude_high > 0
    return f"{generic.sum()} of {len(rows)} cases", decide(
        refuted=(rows.amplitude_low.notna() & ~generic).any(), confirmed=generic.all()
    )


def _window(rows: pd.DataFrame) -> Finding:
    measured, met = _generic(rows)
    if met:
        measured += f"; from 0.99 to 0.01 takes at most {rows.window.max():.0f} iterations"
    return measured, met


def _near_path(rows: pd.DataFrame) -> Finding:
    return at_most(misses(rows.path, rows), 1, "miss")


def claims(
    proved_laws: pd.DataFrame,
    fresh_laws: pd.DataFrame,
    proved_rates: pd.DataFrame,
    proved_bounds: pd.DataFrame,
) -> pd.DataFrame:
    covered = proved_laws[~proved_laws.status.str.startswith("no law")]
    from_large_set = proved_bounds[proved_bounds.start == "R*"].dropna(subset="proved_upper")
    return pd.DataFrame(
        [
            judge(
                "This project, Theorem D",
                "If the groups really differ, then for fixed J and a generic start the mixing time "
                "is log K / (2 log(1/rho)) + O(1)",
                GENERIC,
                "proof",
                covered,
                _generic,
                id="sharp-law",
                kind="theorem",
                evidence="table:proved_laws",
            ),
            judge(
                "This project, Theorem D",
                "Under the sharp law there is a cutoff: the window stays bounded as K grows",
                "that of sharp-law",
                "proof",
                covered,
                _window,
                id="cutoff",
                kind="theorem",
                evidence="table:proved_laws",
            ),
            judge(
                "This project, Theorem E",
                "From every start the distance falls geometrically, with proved constants for one "
                "large design at a time",
                "the drift is enclosed in each cell with a proved upper end from R*",
                "proof",
                proved_rates.merge(from_large_set[["K", "J"]]),
                lambda rows: all_of(rows.factor < 1, "cells"),
                id="geometric-rate",
                kind="theorem",
                evidence="table:proved_rates errata:theorem-1b",
            ),
            judge(
                "This project, sharper law",
                "Theorem C's path is a good guide for other variances and priors",
                f"{GUIDE}: its time is at most 1 outside each bracket",
                "confidence",
                fresh_laws,
                uncensored("upper", _near_path),
                id="path-guide",
                kind="conjecture",
                evidence="table:fresh_laws",
            ),
        ]
    )
