"""The posteriors on which the audit's false alarms are counted, and the counting."""

from types import SimpleNamespace

import numpy as np
import pytest
from support import ROOT

from vcgibbs.model.design import is_nested
from vcgibbs.store import load
from vcgibbs.streams import stream
from vcgibbs.studies.diagnostics import calibration


@pytest.mark.parametrize("number", range(5))
def test_the_committed_table_names_the_posteriors_that_the_seed_gives(number):
    names, problem = calibration.fresh_problem(number, 1995)
    row = load(ROOT / "results/audit_calibration.csv").query(f"case == {number + 1}").iloc[0]
    assert names == row[list(names)].to_dict()
    factors = problem.design.terms if problem.design else ()
    assert len(factors) == [0, 1, 2, 2, 3][number]
    if len(factors) > 1:
        assert is_nested(factors[1], factors[0]) == (names["design"] == "nested")
        assert set(np.bincount(factors[0].codes * 1000 + factors[1].codes)) == {0, names["J"]}


def test_sizes_are_log_uniform(rng):
    sizes = [calibration._size(100, 10**6, rng) for _ in range(2000)]
    assert 100 <= min(sizes) < 110 and 9e5 < max(sizes) <= 10**6
    assert np.mean(np.less(sizes, 1000)) == pytest.approx(1 / 4, abs=3.3 * (3 / 16 / 2000) ** 0.5)


def test_groups_with_covariates_are_unequal_and_have_the_ratio_asked_for():
    design = calibration._mixed("covariates", 400, 30, 4, "proper", stream(0)).design
    codes = design.terms[0].codes
    sizes = np.bincount(codes)
    means = np.bincount(codes, design.y) / sizes
    assert sizes.mean() == pytest.approx(2 + 0.7 * 28, abs=3.3 * (28 * 0.21 / 400) ** 0.5)
    assert means.var() == pytest.approx(4, rel=3.3 * (2 / 400) ** 0.5)
    assert np.var(design.y - means[codes]) == pytest.approx(1 - 400 / len(codes), rel=0.05)


def test_each_sampler_is_audited_at_each_shape_and_exact_draws_as_often(monkeypatch):
    def by_shape(_, draws):
        verdicts = {(4, 2000): "consistent", (500, 20): "inconsistent"}
        return SimpleNamespace(verdict=verdicts.get(draws.shape[:2], "inconclusive"))

    monkeypatch.setattr(calibration, "judge_draws", by_shape)
    monkeypatch.setattr(calibration, "make_reference", lambda *_, design: None)
    table = calibration.calibrate(1, 1995).set_index("sampler")
    counts = table[["audits", *calibration.VERDICTS]]
    assert counts.loc["exact"].tolist() == [5, 5, 0, 0]
    assert counts.drop("exact").to_numpy().tolist() == [[5, 1, 3, 1]] * 5
