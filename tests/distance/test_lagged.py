import numpy as np
import pytest
from distance.clock import Clock

from vcgibbs.distance.lagged import (
    LaggedMeetings,
    choose_lag,
    lagged_bound,
    lagged_meetings,
    lagged_time,
)
from vcgibbs.streams import stream
from vcgibbs.studies.diagnostics.scoring import truth_of


class Decay:
    """From 1 to 0 for good, with probability 0.1 a step: its distance at k is 0.9^k."""

    def start(self, count, rng):
        return np.ones((count, 1))

    def advance(self, states, iterations, rng):
        return states * (rng.geometric(0.1, states.shape) > iterations)

    def advance_pairs(self, pairs, iterations, rng):
        falls = rng.geometric(0.1, pairs.shape[:2]) * pairs[..., 0]
        apart = pairs[:, 0, 0] != pairs[:, 1, 0]
        return np.minimum(np.where(apart, falls.max(axis=1), 0), iterations + 1), pairs


@pytest.mark.parametrize("lag", [2, 50])
def test_the_lagged_bound_is_the_distance_where_the_coupling_is_perfect(lag):
    meetings = lagged_meetings(Decay(), lag, 200_000, 1000, stream(0))
    for k in 0, 5, 20:
        se = np.maximum(0, np.ceil((meetings.times - k) / lag)).std() / np.sqrt(200_000)
        assert lagged_bound(meetings, k) == pytest.approx(0.9**k, abs=4 * se)
    assert lagged_time(meetings, 0.105) == 22  # 0.9^21 = 0.109 and 0.9^22 = 0.098


def test_a_pair_that_never_met_censors_the_lagged_bound():
    assert lagged_time(lagged_meetings(Decay(), 50, 1000, 20, stream(0)), 0.5) is None


@pytest.mark.parametrize("case", ["many_groups", "weak_effects"])
def test_the_lagged_bound_which_needs_no_exact_draws_agrees_with_our_bracket(case):
    truth = truth_of(case, 0)
    meetings = lagged_meetings(truth.kernel, truth.ends.upper, 2000, 10_000, stream(0))
    assert 0.8 * truth.ends.lower <= lagged_time(meetings, 0.01) <= 1.25 * truth.ends.upper


def test_the_bound_counts_the_lags_that_each_pair_has_left():
    meetings = LaggedMeetings(np.array([2, 7, 8, 12]), lag=3, cap=12)
    assert [4 * lagged_bound(meetings, k) for k in (0, 5, 11, 12)] == [11, 5, 1, 0]
    assert [lagged_time(meetings, x) for x in (3, 0.25, 0.24)] == [0, 9, 12]
    assert lagged_bound(meetings._replace(cap=11), 5) == np.inf


@pytest.mark.parametrize("time", [30, 100])
def test_the_lag_is_long_enough_for_most_pairs_to_meet_within_it(time, rng):
    assert time <= choose_lag(Clock((time,)), 500, rng) <= 4 * time
