"""The posteriors on which the audit's false alarms are counted, and the counting."""

import numpy as np
import pytest

from vcgibbs.model.design import is_nested
from vcgibbs.studies.diagnostics import calibration


@pytest.mark.parametrize("number", range(5))
def test_a_posterior_has_the_design_that_its_row_names(number):
    names, problem = calibration.fresh_problem(number, 1995)
    factors = problem.design.terms if problem.design else ()
    counts = {"one-way": 0, "covariates": 1, "nested": 2, "crossed": 2, "interaction": 3}
    assert (len(factors), problem.first_levels) == (counts[names["design"]], names["K"])
    if len(factors) > 1:
        assert is_nested(factors[1], factors[0]) == (names["design"] == "nested")
        assert set(np.bincount(factors[0].codes * 1000 + factors[1].codes)) == {0, names["J"]}


def test_every_audit_is_counted_under_its_verdict(monkeypatch):
    monkeypatch.setattr(calibration, "SHAPES", [(1, 5), (2, 5)])  # too short to pass
    table = calibration.calibrate(1, 1995).set_index("sampler")
    counts = table[["audits", "consistent", "inconclusive", "inconsistent"]]
    assert counts.loc["exact"].tolist() == [2, 2, 0, 0]
    assert counts.drop("exact").drop_duplicates().to_numpy().tolist() == [[2, 0, 2, 0]]
