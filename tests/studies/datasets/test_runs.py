"""The published figures for Dyestuff, and the data set study's tables."""

import numpy as np
import pandas as pd
import pytest
from support import DYESTUFF, PRIOR, ROOT, unequal_data

import vcgibbs
from vcgibbs.model.data import balanced
from vcgibbs.problem.posing import pose
from vcgibbs.reading.groups import from_summaries
from vcgibbs.studies.datasets import published, runs

MEANS = [1505, 1528, 1564, 1498, 1600, 1470]
THEIR_PRIOR = {"a1": 0.5, "b1": 1, "a2": 0, "b2": 0, "mu0": 0, "mu_variance": 1e12}


def test_both_forms_of_cowles_and_rosenthals_bound():
    # 0.72^14 is 0.01006, so the rounded form needs 15 whole blocks of 1 / 0.000152 iterations.
    assert published.cowles_rosenthal(rounded=True) == np.ceil(15 / 0.000152) == 98_685
    assert published.cowles_rosenthal(rounded=False) == 92_230
    # As printed in Sixta, Rosenthal and Brown's output.
    values = [published.cowles_rosenthal_bound(k, False) for k in (10, 50, 100, 250, 461)]
    assert values == pytest.approx([1.79, 1.78, 1.77, 1.75, 1.71], abs=0.006)


def test_their_start():
    v1, v2 = 58830 / 30, np.var(MEANS)
    assert published.start(DYESTUFF) == pytest.approx((5 * v1 / (5 * v1 + v2), 0))


def test_the_bound_is_for_their_data_and_prior_only():
    dyestuff = from_summaries(5, MEANS, 58830)
    assert published.applies(dyestuff, THEIR_PRIOR)
    assert not published.applies(dyestuff, THEIR_PRIOR | {"b1": 2})
    assert not published.applies(from_summaries(5, MEANS, 50000), THEIR_PRIOR)


def test_each_published_figure_stands_beside_ours_under_its_own_prior(monkeypatch):
    asked = []

    class Result:
        def __init__(self, groups, prior, starts, epsilon, **others):
            asked.append((starts, epsilon))
            self.lower, self.burnin = 100 + prior.a2, 200 + prior.b2

    monkeypatch.setattr(published, "burnin", Result)
    rows = published.compare(from_summaries(5, MEANS, 58830), 0)
    assert [(x["iterations"], x["lower"], x["upper"]) for x in rows] == [
        (92_230, 100, 200),
        (98_685, 100, 200),
        (461, 101, 201),
    ]
    assert {name: rows[2][name] for name in THEIR_PRIOR} == THEIR_PRIOR | {"a2": 1, "b2": 1}
    assert all(x == ({"published": pytest.approx(published.start(DYESTUFF))}, 0.01) for x in asked)


@pytest.fixture
def less_work(monkeypatch):
    """These tests are of the tables, and need no narrow brackets."""
    monkeypatch.setattr(runs, "EFFORT", 0.25)


def test_a_data_sets_row_is_its_worst_start(less_work):
    means = np.random.default_rng(0).normal(size=100).tolist()
    dataset = {"sizes": [100], "means": means, "ss_within": 10_000}
    dataset["sampler"] = ["three_block", "mu_plus_b"]
    found = runs.tables([runs.analyse("many", dataset | {"priors": {"own": PRIOR._asdict()}}, 0)])
    default, row = found["datasets"].itertuples()
    starts = found["dataset_starts"].query("prior == 'own'")
    assert (row.groups, row.observations, row.dropped) == (100, 10_000, 0)
    assert (row.lower, row.upper) == (starts.lower.max(), starts.upper.max())
    assert starts.lower.min() < row.lower
    same = vcgibbs.burnin(**dataset, prior=PRIOR, effort=runs.EFFORT, seed=0).as_dict()["mu_plus_b"]
    assert same["lower"] <= same["burnin"] == row.mu_plus_b
    # The overlap is about 0.003, and a block has about five iterations.
    assert row.theorem == pytest.approx(5 * np.log(100) / 0.003, rel=0.3)
    assert default.theorem_status == "prior not inverse gamma"
    assert found["published_bounds"].empty


def test_a_data_set_with_a_formula_has_a_row_for_each_prior_and_its_own_starts(less_work):
    dataset = {
        "file": str(ROOT / "config/data/pastes.csv"),
        "formula": "strength ~ (1|batch/cask)",
        "starts": ["warm"],
        "sampler": ["three_block", "by_factor"],
        "priors": {"own": {"between": ["sd(batch) ~ half-normal(2)"]}},
    }
    found = runs.tables([runs.analyse("pastes", dataset, 0)])
    for row in found["datasets"].itertuples():
        assert (row.groups, row.observations, row.only_starts) == (10, 60, "warm")
        assert 1 < row.lower <= row.upper < 500 and row.by_factor < 500
    starts = found["dataset_starts"]
    assert starts.start.tolist() == ["warm"] * 2
    assert starts.between.str.contains("half-normal").tolist() == [False, True]
    assert "half-t(3, 3.26341)" in starts.between[0]


@pytest.mark.parametrize(
    ("data", "status"),
    [
        (unequal_data(), "unequal groups"),
        (balanced(100, 5, 4, 1), "r* <= 0"),
        (balanced(100, 5, 0, 1), "v1 = 0"),
        (balanced(4, 5, 3, 1), "no overlap"),
    ],
)
def test_the_theorem_says_why_it_gives_no_number(data, status, rng):
    assert runs._theorem(pose(data, PRIOR), rng) == {"theorem_status": status}


def test_the_published_bounds_join_only_the_row_of_their_prior(less_work, monkeypatch):
    bounds = [{"iterations": 900, "upper": 7}, {"iterations": 800, "upper": 6}]
    monkeypatch.setattr(published, "compare", lambda *_: bounds)
    monkeypatch.setattr(runs, "_theorem", lambda *_: {})
    dataset = {"sizes": 5, "means": MEANS, "ss_within": 58830, "sampler": "interweaved"}
    dataset |= {"starts": ["warm"], "priors": {"CR": THEIR_PRIOR}, "cowles_rosenthal_prior": "CR"}
    found = runs.tables([runs.analyse("dyes", dataset, 0)])
    default, theirs = found["datasets"].itertuples()
    assert (theirs.published, theirs.upper_from_published_start) == (900, 7)
    assert default.published is pd.NA and default.lower is pd.NA  # three_block was not run
    assert found["published_bounds"].dataset.tolist() == ["dyes"] * 2
