"""The rows of the map that its claims and figures speak of."""

import pandas as pd

LARGE_K = 10**8  # from here on, the limit of many groups is taken to have set in
SETTING = "The data are balanced, with sums of squares at their expected values."
HALVES = ["three_block", "non_centred"]  # of interweaving


def was_run(cases: pd.DataFrame) -> pd.DataFrame:
    """Censored cases stay: they have a lower end."""
    return cases[cases.lower.notna()]


def at_largest_K(cases: pd.DataFrame) -> pd.DataFrame:
    """Those with the most groups."""
    return cases[cases.K.max() == cases.K]


def side_by_side(first: pd.DataFrame, second: pd.DataFrame, *shared: str) -> pd.DataFrame:
    """Pairs of cases that agree in these columns. The second's other columns end in _other."""
    return first.merge(second, on=list(shared), suffixes=("", "_other"))


def agrees(rows: pd.DataFrame, column: str = "predicted") -> pd.Series:
    """Is the closed form in the bracket, give or take one iteration?"""
    return (rows[column] >= rows.lower - 1) & ~(rows[column] > rows.upper + 1)


def closed_form_cases(cases: pd.DataFrame, least_K: int = LARGE_K) -> pd.DataFrame:
    """Those that it is meant for."""
    return was_run(cases[cases.logarithmic & cases.near_normal & (least_K <= cases.K)])


def narrow(cases: pd.DataFrame) -> pd.DataFrame:
    """Those whose brackets are narrow enough to measure the closed form's error."""
    return cases[cases.upper <= 1.1 * cases.lower + 1]


def largest_error(cases: pd.DataFrame) -> pd.Series:
    """The closed form's distance, in iterations, from the further end of each bracket."""
    ends = cases[["lower", "upper"]].astype(float)
    return ends.sub(cases.predicted.astype(float), axis=0).abs().max(axis=1, skipna=False)


def is_close(cases: pd.DataFrame) -> pd.Series:
    """Is the closed form within 10% and one iteration of every time that the bracket allows?"""
    return largest_error(cases) <= 0.1 * cases.lower + 1


def main_size(cases: pd.DataFrame) -> pd.DataFrame:
    """The cases at the J that has the most variance ratios."""
    return cases[cases.J.isin(cases.groupby("J").ratio.nunique().nlargest(1).index)]


def against_halves(sampler_map: pd.DataFrame, work: bool = False) -> pd.DataFrame:
    """Each case of interweaving, beside the bracket of the better of its halves.

    With `work`, the brackets count passes over the effects, and not iterations.
    """
    case, run = ["K", "J", "ratio", "start"], was_run(sampler_map)
    if work:
        run = run.assign(lower=run.lower * run.passes, upper=run.upper * run.passes)
    better = run[run.sampler.isin(HALVES)].groupby(case)[["lower", "upper"]].min().reset_index()
    return side_by_side(run[run.sampler == "interweaved"], better, *case)


def slower_and_faster(pairs: pd.DataFrame) -> tuple[int, int]:
    """In how many pairs the first bracket is wholly above the other, and wholly below it."""
    return (pairs.lower > pairs.upper_other).sum(), (pairs.upper < pairs.lower_other).sum()


def across_large_K(cases: pd.DataFrame, *line: str) -> pd.DataFrame:
    """Each line's case at its largest K, beside that at its least K that counts as large."""
    lines = was_run(cases[cases.K >= LARGE_K]).sort_values("K").groupby(list(line))
    pairs = side_by_side(lines.tail(1), lines.head(1), *line)
    # Over a shorter range, log K could not be told from a constant or from its square.
    return pairs[pairs.K.astype(float) >= pairs.K_other.astype(float) ** 2]
