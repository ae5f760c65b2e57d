"""The grid's runs, from cells to tables, without Snakemake."""

import numpy as np
import pandas as pd
import pytest
from support import PRIOR

from vcgibbs.studies.grid import simulate_cells
from vcgibbs.studies.scaling import curves, ratios, sampling

FIXED = {"source": "fixed", "v1": 1, "v2": 1, "ybar": 0}


def run(K, sizes, samplers, starts, pairs=10_000, cap=500, data=FIXED, **prior):
    cells = simulate_cells(K, sizes, 1, data, 1)
    prior = PRIOR._asdict() | prior
    found = sampling.sample(cells, samplers, starts, prior, pairs, 1000, cap, 0.01, 1)
    return curves.tables([found["cases"]], [found["counts"]], [0.25, 0.01])


def test_the_tables_have_the_reference_distances():
    tables = run(10**4, [10], ["three_block"], ["dispersed"])
    curve = tables["tv_curves"].set_index("k").loc[[5, 6, 7]]
    expected = np.array([0.847, 0.226, 0.049])  # from an independent implementation, to ±0.006
    assert curve.estimate.to_numpy() == pytest.approx(expected, abs=0.02)
    assert curve.predicted.to_numpy() == pytest.approx(expected, abs=0.02)
    # At iteration 3 the chain is outside both boxes, so each bound is the posterior's share in it.
    early = tables["tv_curves"].set_index("k").loc[3]
    # The posterior's r has a spread of about 0.65/√K, so the narrow box holds under 0.88 of it.
    assert 0.75 < early.lower_box < 0.88 < 0.99 < early.lower_wide_box
    assert (curve.lower_wide_box <= curve.lower).all()
    assert ((curve.lower <= expected + 0.006) & (expected - 0.006 <= curve.upper)).all()
    loose, strict = tables["mixing_times"].to_dict("records")
    assert (loose["lower"], loose["predicted"]) == (6, 6)
    assert {strict["lower"], strict["predicted"]} <= {8, 9}  # the distance at 8 is about 0.01
    assert (strict["paper_scale"], strict["u"]) == pytest.approx((5, 1 / 9))
    assert (strict["in_theorem"], strict["censored"]) == (True, 0)
    assert tables["meeting_times"].pairs.sum() == strict["pairs"] == 10_000


def test_other_samplers_priors_starts_and_sizes_are_recorded_as_outside_the_theorem():
    samplers = ["three_block", "non_centred"]
    times = run(10**8, [10, [2, 5, 20]], samplers, ["data", "prior"], 2000)["mixing_times"]
    times = times[times.epsilon == 0.01].set_index(["J", "sampler", "start"])
    why = times.outside_because
    assert why[10, "three_block", "data"] == ""
    assert why[10, "three_block", "prior"] == "start is not a state"
    assert why[10, "non_centred", "data"] == "another sampler"
    assert why["2+5+20", "three_block", "data"] == "unequal groups"
    assert times.mean_size["2+5+20"].to_numpy() == pytest.approx(9)
    assert times.predicted.between(times.lower - 1, times.upper).all()
    assert times.lower[10, "non_centred", "data"] > 2 * times.upper[10, "three_block", "data"]
    assert times.rho.notna().sum() == 2
    half_t = run(100, [5], ["three_block"], ["data"], 2000, between="sd ~ half-t(3, 1)")
    assert set(half_t["mixing_times"].outside_because) == {"prior not inverse gamma"}


def test_the_grid_sweeps_the_variance_ratio():
    def times(*between):
        data = {"source": "model", "between_variance": between, "within_variance": 2, "mu": 0}
        tables = run(10**8, [10], ["three_block"], ["dispersed"], 2000, data=data)
        assert tables["mixing_summary"].ratio.tolist() == [x / 2 for x in between]
        return tables["mixing_times"].query("epsilon == 0.01").reset_index(drop=True)

    both = times(0.2, 2)
    assert both.u.to_numpy() == pytest.approx([1 / 2, 1 / 11], rel=1e-2)
    assert both.pairs.tolist() == [2000, 2000]
    assert both.lower[0] > 3 * both.upper[1]
    assert both.head(1).equals(times(0.2))


def test_pairs_that_reach_the_cap_are_counted_as_censored():
    tables = run(10**12, [10], ["three_block"], ["dispersed"], 2000, cap=4)
    times, meetings = tables["mixing_times"], tables["meeting_times"]
    assert (set(times.lower), set(times.censored)) == ({5}, {2000})
    assert times.upper.isna().all()
    assert meetings[["time", "censored", "pairs"]].to_numpy().tolist() == [[4, True, 2000]]


def test_the_summary_takes_each_end_from_whichever_data_set_has_the_largest():
    case = {"sampler": "a", "start": "b", "epsilon": 0.01, "K": 10, "predicted": 1, "ratio": 1}
    ends = {"J": [2, 2, 3, 3], "lower": [9, 8, 4, 5], "upper": [10, 14, None, 6]}
    summary = curves.summary(pd.DataFrame(case | ends | {"in_theorem": True}))
    assert summary[["J = 2", "J = 3"]].to_numpy().tolist() == [["9 to 14", "5 or more"]]


def test_a_smaller_variance_ratio_takes_longer(monkeypatch):
    monkeypatch.setattr(ratios, "RATIOS", [0.1, 1])
    slow, fast = ratios.variance_ratios([10**18], ["three_block"], PRIOR._asdict(), 1).itertuples()
    # Brackets from an earlier, separate measurement: 85 to 89, and 17 to 18.
    assert slow.lower <= 89
    assert 85 <= slow.predicted <= slow.upper
    assert (fast.lower, fast.predicted) == pytest.approx((17, 18), abs=1)
