import numpy as np
import pytest
from scipy import stats

from vcgibbs.studies.clt import coverage


def test_fresh_cases_span_their_ranges(rng):
    drawn = [coverage.fresh_data(rng) for _ in range(500)]
    groups, sizes = [data.groups for data in drawn], [data.sizes[0] for data in drawn]
    assert (min(groups), min(sizes), max(sizes)) == (6, 2, 20)
    assert 90 < max(groups) <= 100


def test_coverage_counts_the_runs_that_it_made():
    rows = coverage.table(["fresh_1"], 310, 1995)
    advised, short = rows[rows.recommended], rows[~rows.recommended]
    assert rows.fresh.all() and rows.clt_applies.all()
    assert advised.runs.tolist() == [310] * 3 and short.draws.max() < advised.draws.min()
    assert advised.coverage.mean() == pytest.approx(0.95, abs=3.3 * np.sqrt(0.95 * 0.05 / 930))
    for row in rows.itertuples():
        exact = stats.binomtest(round(row.coverage * row.runs), row.runs).proportion_ci()
        assert (row.low, row.high) == pytest.approx(exact)
    other = coverage.cover("fresh_1", 20, 1996)[0]
    assert (other["K"], other["J"]) != (rows.K[0], rows.J[0])
    assert not coverage.cover("K100_J10", 20, 1995)[0]["fresh"]
