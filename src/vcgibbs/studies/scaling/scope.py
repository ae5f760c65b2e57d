"""The rows of the grid that its claims and figures speak of."""

import pandas as pd

CASE = ["K", "J", "ratio", "replicate", "sampler", "start"]
# The paper fixes no J0. Its proof of Lemma 5 takes J so large that each step halves the gap.
LARGE_J = "J >= 10 and rho <= 1/2"


def within_theorem(cases: pd.DataFrame) -> pd.DataFrame:
    """The paper's sampler, on groups of equal size with r* > 0, from a start in R*."""
    rows = cases[cases.in_theorem & (cases.sampler == "three_block")]
    return rows.astype({"J": int})  # J is text if other cases have unequal sizes


def large_groups(cases: pd.DataFrame) -> pd.DataFrame:
    """The cases on which Rosenthal's remarks are judged."""
    rows = within_theorem(cases)
    return rows[(rows.J >= 10) & (rows.rho <= 0.5)]


def curves_with_cases(tv_curves: pd.DataFrame, mixing_times: pd.DataFrame) -> pd.DataFrame:
    """Each point of a curve, with what decides whether a statement covers it."""
    cases = mixing_times.drop_duplicates(CASE)
    return tv_curves.merge(cases[[*CASE, "paper_scale", "in_theorem", "rho", "pairs"]])


def strictest(mixing_times: pd.DataFrame) -> pd.DataFrame:
    """The rows of the smallest ε."""
    return mixing_times[mixing_times.epsilon == mixing_times.epsilon.min()]


def first_ratio(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of the config's first variance ratio, which is blank if the data are fixed."""
    return table[table.ratio.isin(table.ratio.iloc[:1])]


def slowest(mixing_times: pd.DataFrame) -> pd.DataFrame:
    """At the smallest ε, the bracket of each cell's slowest data set: the largest of each end.

    The two ends may come from different data sets. If one has no upper end, or no prediction,
    neither has the cell.
    """
    keys = ["sampler", "start", "ratio", "K", "J", "epsilon"]
    cells = strictest(mixing_times).groupby(keys, sort=False, dropna=False)
    ends = cells[["lower", "upper", "predicted"]]
    largest = ends.max().where(ends.count().eq(cells.size(), axis=0))
    return largest.assign(in_theorem=cells.in_theorem.all()).reset_index()
