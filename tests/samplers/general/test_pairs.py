"""Pairs that are run side by side are as they would be one at a time."""

import numpy as np
import pytest
from general_cases import case
from scipy import stats
from support import LEVEL, same_law

COUNT = 2001  # which leaves some lanes idle at the end


def test_each_pair_comes_back_in_its_own_place(rng):
    """Far apart in a slow direction, chains keep their order. Every third pair has met already."""
    chain = case("nested")[2].chain("mu_plus_b")
    values = np.tile(chain.sampler.centre.values, (21, 1))
    values[:, 0], values[:, 3] = 1e12, 1e4 * np.arange(21)
    pairs = np.stack([chain.states_at(values, rng), chain.start(21, rng)], axis=1)
    pairs[::3, 1] = pairs[::3, 0]
    times, after = chain.advance_pairs(pairs, 3, rng)
    assert times[:21:3].tolist() == [1] * 7 and (np.delete(times, np.s_[::3]) == 4).all()
    assert chain.values(after[:, 0])[:, 3] == pytest.approx(values[:, 3], abs=3e3)


@pytest.mark.parametrize("sampler", ["three_block", "interweaved"])
def test_neighbouring_pairs_are_independent(sampler, rng):
    """Every bracket's confidence rests on this."""
    chain = case("nested")[2].chain(sampler)
    pairs = np.tile(chain.start_pairs(1, rng), (COUNT, 1, 1))
    values = chain.values(chain.advance_pairs(pairs, 1, rng)[1]).reshape(COUNT, -1)
    ranks = stats.zscore(stats.rankdata(values, axis=0))
    z = np.array([(ranks[lag:] * ranks[:-lag]).sum(axis=0) for lag in range(1, 17)]) / COUNT**0.5
    assert np.abs(z).max() < stats.norm.isf(LEVEL / 2 / z.size)


@pytest.mark.parametrize("twins", [False, True])
def test_meeting_times_are_those_of_pairs_that_are_stopped_at_each_iteration(twins, rng):
    chain = case("nested")[2].chain("mu_plus_b", "warm")._replace(twins=twins)
    at_once = chain.advance_pairs(chain.start_pairs(COUNT, rng), 30, rng)[0]
    pairs, stepwise = chain.start_pairs(COUNT, rng), []
    for k in range(1, 31):
        times, pairs = chain.advance_pairs(pairs, 1, rng)
        stepwise += [k] * np.count_nonzero(times == 1)
        pairs = pairs[times > 1]
    stepwise = np.array(stepwise + [31] * len(pairs))
    assert 0.1 < np.mean(at_once <= 30) < 1
    assert same_law(at_once, stepwise)
    assert not same_law(at_once, stepwise + 1)


def test_no_iterations_or_no_pairs_change_nothing(rng):
    chain = case("nested")[2].chain("two_block")
    pairs = chain.start_pairs(3, rng)
    times, after = chain.advance_pairs(pairs, 0, rng)
    assert (times == 1).all() and np.array_equal(after, pairs)
    assert len(chain.advance_pairs(pairs[:0], 5, rng)[0]) == 0
