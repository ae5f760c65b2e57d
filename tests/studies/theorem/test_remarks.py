import math

import numpy as np
import pytest
from support import PRIOR

from vcgibbs.model.data import balanced
from vcgibbs.model.one_way.rejection import exact_posterior
from vcgibbs.model.one_way.scaled import make_model
from vcgibbs.papers.rosenthal import arrival
from vcgibbs.papers.rosenthal.chain import paths
from vcgibbs.papers.rosenthal.recursion import design_of
from vcgibbs.papers.rosenthal.sets import inside, large_set
from vcgibbs.studies.theorem import remarks, returns


def test_the_proofs_coin_flips_are_far_slower_than_the_maximal_coupling(monkeypatch, rng):
    monkeypatch.setattr(remarks, "CAP", 600)
    apart = remarks.coin_flips(PRIOR, rng).set_index(["coupling", "k"]).apart
    # A coin of chance 0.0034 is tossed when both chains are in R2, which each is 4 times in 5.
    tosses = apart["coin flip"].loc[200:]
    assert np.log(tosses.to_numpy()) == pytest.approx(-0.0034 * 0.68 * tosses.index, rel=0.25)
    assert apart["maximal"].loc[12:].max() < 0.01


def test_two_steps_reach_the_small_set_if_j_is_k_but_not_if_it_is_far_less(monkeypatch, rng):
    monkeypatch.setattr(remarks, "EQUAL_SIZES", [10**9])
    assert remarks.two_steps(rng).eps1.item() > 0.99
    posterior = exact_posterior(make_model(balanced(1e9, 1000, 1, 1), PRIOR))
    assert (
        arrival.least_arrival(posterior.model, arrival.slowest_starts(posterior, rng), 2, rng) == 0
    )


def test_return_times_are_first_entries_into_r_star(monkeypatch, rng):
    monkeypatch.setattr(returns, "GROUPS", [100])
    monkeypatch.setattr(returns, "SIZES", [10])
    monkeypatch.setattr(returns, "BLOCK", 3)
    rows = returns.times_to_return(PRIOR, 1)
    model = make_model(balanced(100, 10, 1, 1), PRIOR)
    for row in rows.itertuples():
        path = paths(model, np.array([0, 2 + row.t**2, row.t]), 2000, 600, rng)
        first = 1 + inside(large_set(design_of(model)), path).argmax(axis=1)
        assert row.low <= np.median(first) <= row.high
        assert row.low <= row.median <= row.high and row.censored == 0
    assert rows.printed_order.tolist() == pytest.approx([1e10, 900 * (10 * math.log(30**4) + 1e10)])
