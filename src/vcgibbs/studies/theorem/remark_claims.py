"""Verdicts on what Rosenthal says in passing."""

import math

import numpy as np
import pandas as pd

from vcgibbs.studies.theorem.uniformity import covered
from vcgibbs.studies.verdict import (
    NO_CASE,
    Finding,
    at_least,
    at_most,
    intervals_within,
    judge,
    uncensored,
)


def _second_term(rows: pd.DataFrame) -> Finding:
    """In logarithms, as a and b are far below the smallest double."""
    terms = math.log(10) * rows.log10_a, math.log(10) * rows.log10_b + math.log(2e6)
    return at_most(np.logaddexp(*terms) / math.log(10), -6, "logarithm to base 10")


def _beside_inverse_gamma(other_priors: pd.DataFrame) -> pd.DataFrame:
    conjugate = other_priors.prior == "inverse gamma"
    usual = other_priors.loc[conjugate, ["K", "J", "lower", "upper"]]
    rows = other_priors[~conjugate].merge(usual, on=["K", "J"], suffixes=("", "_usual"))
    return rows.assign(change=(rows.upper - rows.upper_usual).abs().astype(float))


def _change_in_doubt(rows: pd.DataFrame) -> bool:
    least, most = rows.lower - rows.upper_usual, rows.upper - rows.lower_usual
    return intervals_within(least, most, -1, 1) is None


def _powers(rows: pd.DataFrame) -> Finding:
    ends = [line.sort_values("K").iloc[-2:] for _, line in rows.groupby(["J", "t"])]
    steps = [np.diff(np.log(end[["K", "median"]].astype(float)), axis=0) for end in ends]
    powers = pd.Series([rise / run for step in steps for run, rise in step])
    return at_most(powers, 1, "power of K") if len(powers) else NO_CASE


def claims(
    theorem_constants: pd.DataFrame,
    two_steps: pd.DataFrame,
    other_priors: pd.DataFrame,
    return_times: pd.DataFrame,
) -> pd.DataFrame:
    large = covered(theorem_constants)
    return pd.DataFrame(
        [
            judge(
                "Rosenthal, on other priors",
                "Under more general priors the results are similar",
                "K >= 1e4: three laws on the standard deviations each move the upper end by at "
                "most 1",
                "confidence",
                _beside_inverse_gamma(other_priors),
                uncensored("change", lambda rows: at_most(rows.change, 1, "change")),
                id="other-priors",
                kind="statement",
                evidence="table:other_priors",
                open_if=_change_in_doubt,
            ),
            judge(
                "Rosenthal, Remark 5",
                "The second term of Theorem 1(a) is negligible for large K",
                "J >= J0, at the largest K if it is 1e6 or more: a + 2 k b <= 1e-6 up to k = 1e6",
                "estimate",
                large[(large.K.max() == large.K) & (large.K >= 10**6)],
                _second_term,
                id="remark-5",
                kind="statement",
                evidence="table:theorem_constants",
                post_hoc=True,
            ),
            judge(
                "Rosenthal, Remark 7",
                "For reasonably large J the set R* is very large",
                "J >= J0, K >= 10: it holds all but 0.001 of the posterior",
                "estimate",
                large[large.K >= 10],
                lambda rows: at_most(rows.log10_a, -3, "logarithm of a to base 10"),
                id="remark-7",
                kind="statement",
                evidence="table:theorem_constants errata:slips",
            ),
            judge(
                "Rosenthal, Remark 7",
                "Any bounded set can take the place of R*, though the bounds will change",
                "from equal effects, which a bounded set may hold, the median time to reach R* "
                "grows no faster than K at the end of each line",
                "estimate",
                return_times.replace(np.inf, np.nan),
                uncensored("median", _powers),
                id="bounded-sets",
                kind="statement",
                evidence="table:return_times",
                post_hoc=True,
            ),
            judge(
                "Rosenthal, remark on Lemma 5",
                "If J is of order K, then k* = 2 is enough",
                "J = K from 1e4 to 1e12, worst start found: in R2 after two steps with chance 1/2",
                "estimate",
                two_steps,
                lambda rows: at_least(rows.eps1, 0.5, "chance"),
                id="two-steps",
                kind="statement",
                evidence="table:two_steps",
            ),
        ]
    )
