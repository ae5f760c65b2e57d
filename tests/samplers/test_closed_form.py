from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support import BUGS, kernel_of

from vcgibbs.distance.bracket import bracket
from vcgibbs.distance.measure import Budget, measure
from vcgibbs.model.data import balanced
from vcgibbs.model.simulate import typical
from vcgibbs.papers.rosenthal import recursion
from vcgibbs.samplers.closed_form import (
    predicted_distances,
    predicted_time,
    slowest_rate,
    time_to_arrive,
    time_to_spread,
)
from vcgibbs.samplers.one_way.origins import from_parameters
from vcgibbs.samplers.one_way.state import Parameters

# Iterations to 0.01 from an independent large-K calculation, at v1 = 1.
RATES = {
    (1e4, 10, 1.1): {"three_block": 7, "mu_plus_b": 73, "non_centred": 64, "interweaved": 6},
    (1e10, 10, 1.1): {"three_block": 12, "mu_plus_b": 138, "non_centred": 129, "interweaved": 9},
}


@pytest.mark.parametrize(("K", "J", "v2"), RATES)
def test_each_sampler_has_its_own_rate_and_prediction(K, J, v2):
    start = from_parameters(Parameters(v2 / 4, 1 + 4.25 * v2, 2 * v2**0.5))
    for sampler, expected in RATES[K, J, v2].items():
        kernel = kernel_of(balanced(K, J, 1, v2), start, sampler=sampler)
        lower, upper = bracket(measure(kernel, 0.01, Budget(10_000), 1994), 0.01)
        assert predicted_time(kernel, 0.01, 200) == expected
        assert lower <= expected <= upper <= 1.25 * lower + 2


@pytest.mark.parametrize("sampler", ["three_block", "mu_plus_b", "non_centred"])
def test_the_prediction_holds_for_unequal_groups(sampler):
    kernel = kernel_of(typical(10**12, [1, 3, 20], 1, 1), "data", sampler=sampler)
    lower, upper = bracket(measure(kernel, 0.01, Budget(10_000), 1994), 0.01)
    assert lower <= predicted_time(kernel, 0.01, 2000) <= upper


@given(st.integers(2, 1000), st.floats(0.01, 0.99))
def test_jacobian_is_the_derivative_at_a_fixed_point(J, u):
    design = recursion.BalancedSummary(100, J, u * (J - 1), 1)
    centre = recursion.fixed_point(design)
    assert recursion.recurse(design, centre) == pytest.approx(centre)
    steps = 1e-6 * np.eye(3)
    slopes = recursion.recurse(design, centre + steps) - recursion.recurse(design, centre - steps)
    assert pytest.approx(recursion.jacobian(design), abs=1e-6) == slopes.T / 2e-6
    assert u <= recursion.rate(design) < 1


@pytest.mark.parametrize("J", [2, 10, 100])
def test_the_sharp_scale_is_what_more_groups_add_to_the_time(J):
    def both(K):
        kernel = kernel_of(balanced(K, J, 1, 2), "dispersed")
        scale = recursion.sharp_scale(recursion.BalancedSummary(K, J, 1, 2))
        return np.array([predicted_time(kernel, 0.01, 1000), scale])

    time, scale = both(1e18) - both(1e6)
    assert time == pytest.approx(scale, abs=1)


class Scripted(NamedTuple):
    """Its own path, and that from a nudge; each is 0 after its last gap."""

    gaps: list
    after_nudge: list = ()

    def separations(self, iterations):
        return np.r_[self.gaps, np.zeros(iterations)][:iterations]

    def nudged(self):
        return Scripted(self.after_nudge)


K = np.arange(200)


@pytest.mark.parametrize(
    ("gaps", "horizon", "rate"),
    [
        (50 * 0.2**K + 0.9**K, 200, 0.9),  # a faster mode dies away
        (np.maximum(300 * 0.7**K, 1e-9), 200, 0.7),  # rounding error is not followed
        (0.03 * 0.9 ** K[:60], 200, 0.9),  # nor a path that has arrived
        ([8, 10], 2, 1.25),
        ([8, 2], 1, 0),
        ([0], 9, 0),
    ],
)
def test_the_rate_is_that_of_the_end_of_a_nudges_decay(gaps, horizon, rate):
    assert slowest_rate(Scripted([], gaps), horizon) == pytest.approx(rate, rel=1e-4)


def test_a_slow_chain_on_few_groups_has_its_rate_though_a_nudge_is_small():
    kernel = kernel_of(balanced(6, 5, 1, 0.1), "data", BUGS, "mu_plus_b")
    gaps = kernel.nudged().separations(100)
    assert gaps[0] < 0.1
    assert slowest_rate(kernel, 5000) == pytest.approx(gaps[-1] / gaps[-2], rel=0.001)


def test_the_time_to_spread_is_the_first_at_which_the_shortfall_is_small():
    short = stats.norm.pdf(1) * 0.8**14
    assert [time_to_spread(0.8, x) for x in (1.001 * short, 0.999 * short, 0.9)] == [7, 8, 1]
    assert [time_to_spread(rate, 0.01) for rate in (0, 1, 1.2, np.nan)] == [1, None, None, None]


def test_a_path_has_arrived_when_it_stays_near():
    edge = 2 * stats.norm.ppf(0.55)  # the gap at a distance of 0.1
    chain = Scripted([5, 0.1, 1.001 * edge, 0.999 * edge])
    assert [time_to_arrive(chain, 0.1, horizon) for horizon in (3, 4, 9)] == [None, 4, 4]
    assert time_to_arrive(Scripted([0.1]), 0.1, 9) == 1
    assert time_to_arrive(Scripted([np.nan] * 9), 0.1, 9) is None


def test_the_prediction_is_the_worse_of_arriving_and_spreading():
    """At the rate 0.8 it takes 4 iterations to spread to within 0.05."""
    near, far = Scripted([3], 0.8**K), Scripted([3] * 5, 0.8**K)
    assert [predicted_time(near, 0.05, horizon) for horizon in (3, 4)] == [None, 4]
    assert [predicted_time(far, 0.05, horizon) for horizon in (5, 6)] == [None, 6]
    first, short = 2 * stats.norm.cdf(1.5) - 1, stats.norm.pdf(1)
    assert predicted_distances(near, 3) == pytest.approx([first, short * 0.8**4, short * 0.8**6])
    growing = Scripted([3], 1.1**K)
    assert predicted_time(growing, 0.05, 50) is None
    assert predicted_distances(growing, 3) == pytest.approx([first, short, short])
