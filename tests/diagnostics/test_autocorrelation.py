"""Autocorrelation times from coupled pairs, on a chain whose every answer is a matrix's."""

import numpy as np
import pytest
from scipy import stats
from support import LEVEL

from vcgibbs.diagnostics.autocorrelation import Cloud, memory

STEP = np.array([[0.9, 0.09, 0.01], [0.3, 0.68, 0.02], [0.05, 0.1, 0.85]])
LAW = np.linalg.matrix_power(STEP, 500)[0]
VALUES = np.array([[3.0, -2], [7, 5], [4, 40]])  # two quantities, by state
CLOUD = Cloud(np.arange(3), LAW)


class Finite:
    """Pairs step independently until they are in the same state."""

    def __init__(self, cost=1.0):
        self.each = cost

    def cost(self):
        return self.each

    def states_at(self, points, rng):
        return points

    def start(self, count, rng):
        return rng.choice(3, count, p=LAW)

    def values(self, states):
        return states

    def advance_pairs(self, pairs, iterations, rng):
        moved = (rng.random((*pairs.shape, 1)) > STEP.cumsum(axis=1)[pairs, :-1]).sum(axis=-1)
        return np.where(moved[:, 0] == moved[:, 1], 1, 2), moved


def times():
    """1 + twice the sum of the autocorrelations."""
    centred = VALUES - LAW @ VALUES
    lagged = [LAW @ (centred * (np.linalg.matrix_power(STEP, k) @ centred)) for k in range(300)]
    return 2 * np.sum(lagged, axis=0) / lagged[0] - 1


def test_the_times_and_the_meeting_time_are_those_of_the_matrix(rng):
    found = memory(Finite(), CLOUD, VALUES.__getitem__, rng)
    limit = stats.norm.isf(LEVEL / 4)
    assert (np.abs(found.times - times()) < limit * found.errors).all()
    assert (np.abs(found.times - 0.9 * times()) > limit * found.errors).all()
    apart, shares = np.outer(LAW, LAW), [1.0]
    for _ in range(99):
        apart = STEP.T @ apart @ STEP * (1 - np.eye(3))
        shares.append(apart.sum())
    assert shares[int(found.meeting)] < 0.012 and shares[int(found.meeting) - 1] > 0.008
    assert found.unmet == 0


def test_the_errors_are_the_spread_of_the_times(rng):
    runs = [memory(Finite(1e6), CLOUD, VALUES.__getitem__, rng) for _ in range(100)]
    variances = np.mean([each.errors**2 for each in runs], axis=0)
    spread = np.std([each.times for each in runs], axis=0)
    assert spread == pytest.approx(np.sqrt(variances), rel=3.5 / np.sqrt(2 * 100))


def test_a_far_origin_costs_no_accuracy():
    near, far = (
        memory(Finite(2e6), CLOUD, (VALUES + origin).__getitem__, np.random.default_rng(0)).times
        for origin in (0, 2.0**52)
    )
    assert far == pytest.approx(near, rel=1e-9)


def test_pairs_that_never_meet_are_stopped_and_give_no_time(rng):
    chain = Finite(1e6)
    chain.advance_pairs = lambda pairs, iterations, rng: (np.full(len(pairs), 2), pairs)
    found = memory(chain, CLOUD, VALUES.__getitem__, rng)
    assert found.unmet == 1 and np.isnan([*found.times, *found.errors, found.meeting]).all()
