"""The study's criteria, on made-up counts."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from vcgibbs.studies.diagnostics import claims, methods


@pytest.mark.parametrize(
    ("count", "trials", "met"), [(4, 400, True), (5, 400, None), (12, 400, False), (0, 199, None)]
)
def test_false_alarms_are_judged_on_all_audits(count, trials, met):
    rows = pd.DataFrame({"inconsistent": [count, 0], "audits": [trials - 9, 9]})
    most = stats.beta.isf(0.05, count + 1, trials - count)
    text, found = claims._false_alarms(rows)
    assert found is met and f"{count} of {trials}" in text and f"{most:.1%}" in text


def test_misses_are_weighted_by_their_runs():
    rows = pd.DataFrame({"case": ["a", "b"], "method": "audit", "runs": [20, 80]})
    rows["passed"] = [20, 80]
    text, met = claims._keeps_aim(rows.assign(missed=[0.05, 0.05]))
    assert text.startswith("5 of 100 passes") and met
    text, met = claims._keeps_aim(rows.assign(missed=[0.05, 0.05], passed=[20, 60]))
    assert text.startswith("5 of 80 passes") and met is None  # a run that never passed is no test
    mostly = claims._mostly("missed")
    shares = [0.8, 0.1], [0.45, 0.1], 0.1
    assert [mostly(rows.assign(missed=each))[1] for each in shares] == [True, None, False]


def test_a_pass_keeps_the_second_half():
    def run(length):
        return np.tile(np.arange(length)[:, None], (2, 1, 3))

    found = methods.first_pass(lambda draws: draws.shape[1] > 10, run)
    assert (found.length, found.kept[:, 0].tolist()) == (16, [*range(8, 16)] * 2)
