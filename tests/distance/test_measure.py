from collections import Counter
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support import BUGS, DYESTUFF, PRIOR, kernel_of

from vcgibbs.distance.bracket import (
    Bracket,
    bracket,
    distance_bounds,
    estimated_time,
    lower_bounds,
    unmet,
    upper_time,
    worst,
)
from vcgibbs.distance.budget import CHUNK_NUMBERS, FEWEST_PAIRS, Findings, spend
from vcgibbs.distance.confidence import difference_limit
from vcgibbs.distance.estimate import estimate_separation
from vcgibbs.distance.measure import Budget, Counts, add_counts, count, make_plan, measure
from vcgibbs.distance.pilot import around_the_fall, every_iteration
from vcgibbs.model.data import balanced
from vcgibbs.model.simulate import typical
from vcgibbs.samplers.closed_form import normal_distance, predicted_time
from vcgibbs.samplers.one_way.state import unpack


class Leak(NamedTuple):
    """A chain with a known distance, stay^k: it stays far off until it draws from N(0, 1).

    Its coupling is maximal and a set can tell the two laws apart, so both ends of a bracket miss
    as often as their confidence allows, and no more.
    """

    stay: float
    partner_error: float = 0.0

    def start_pairs(self, count, rng):
        return rng.standard_normal((count, 2, 1)) + np.array([[50], [0]])

    def advance_pairs(self, pairs, iterations, rng):
        return np.minimum(rng.geometric(1 - self.stay, len(pairs)), iterations + 1), pairs

    def features(self, states):
        return states.T

    def other_couplings(self):
        return []

    def cost(self):
        return 1


def test_brackets_hold_a_known_time_and_miss_no_more_often_than_they_say():
    # The distance is just above epsilon at 3, and just below it at 3: the hardest cases.
    kernel, alpha, runs = Leak(0.5), 0.2, 400
    found = [measure(kernel, 0.1, Budget(400, 100), 1, run) for run in range(runs)]
    early = sum(bracket(each, 0.1249, alpha).upper < 4 for each in found)
    late = sum(bracket(each, 0.1251, alpha).lower > 3 for each in found)
    most = stats.binom.isf(0.001, runs, alpha / 2)
    assert stats.binom.ppf(0.001, runs, alpha / 4) <= early <= most
    assert late <= most
    assert bracket(measure(kernel, 0.01, Budget(100_000), 1), 0.01) == (7, 7)


def test_each_end_has_half_the_chance_of_error():
    evidence = measure(Leak(0.9), 0.01, Budget(2000, whole_curve=True), 1)
    (lower, upper), k = distance_bounds(evidence), np.array(evidence.iterations)
    apart = unmet(evidence.counts.meetings, k)
    assert stats.binom.cdf(apart, 2000, upper) == pytest.approx(0.005)
    assert bracket(evidence, 0.05) == (1 + k[lower[:, 0] > 0.05].max(), k[upper <= 0.05].min())


def test_lower_bounds_hold_together_over_many_tries(rng):
    def any_too_high():
        tally = rng.multinomial(500, [0.3, 0.2, 0.5], (100, 3))[..., :2]
        return (lower_bounds(Counts(Counter(), np.full(100, 500), tally), 0.1) > 0.1).any()

    assert sum(any_too_high() for _ in range(60)) <= stats.binom.isf(0.001, 60, 0.1)


def test_the_worst_bracket_has_the_largest_of_each_end():
    assert worst([Bracket(5, 9), Bracket(6, 7), Bracket(1, 2)]) == (6, 9)
    assert worst([Bracket(5, None), Bracket(6, 7)]) == (6, None)


# Distances from an independent NumPy implementation, good to ±0.006: v1 = v2 = 1, dispersed start.
REFERENCE = {
    (1e2, 10): {4: 0.558, 5: 0.112, 6: 0.024},
    (1e4, 10): {5: 0.847, 6: 0.226, 7: 0.049},
    (1e8, 4): {15: 0.899, 17: 0.431, 20: 0.093},
    (1e12, 100): {5: 1.000, 6: 0.266, 7: 0.005},
    (1e18, 10): {15: 0.998, 16: 0.502, 17: 0.116},
}


@pytest.mark.parametrize(("K", "J"), REFERENCE)
def test_reference_distances_are_reproduced(K, J):
    kernel, pairs = kernel_of(balanced(K, J, 1, 1), "dispersed"), 40_000
    k, expected = (np.array(values) for values in zip(*REFERENCE[K, J].items(), strict=True))
    evidence = measure(kernel, 0.01, Budget(pairs, 2000, whole_curve=True), 1994)
    separation = estimate_separation(evidence.plan, 6000)[k - 1]
    estimate, error = separation.T * unmet(evidence.counts.meetings, k - 1) / pairs
    assert np.all(np.abs(estimate - expected) < 0.006 + 3 * error)
    lower, upper = distance_bounds(evidence)
    assert np.all(lower[k - 1, 0] <= expected + 0.006)
    assert np.all(lower[k - 1, 0] >= expected - 0.03)
    assert np.all(upper[k - 1] >= expected - 0.006)
    if K >= 1e4:
        predicted = normal_distance(kernel.separations(k.max())[k - 1])
        assert predicted == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize(("sampler", "ratio"), [("three_block", 0.03), ("mu_plus_b", 3)])
def test_twins_tighten_the_bracket_from_the_centre(sampler, ratio):
    kernel = kernel_of(typical(10**12, 10, ratio, 1), "warm", sampler=sampler)
    lower, upper = bracket(measure(kernel, 0.01, Budget(20_000, 2000), 1994), 0.01)
    assert 10 < lower <= predicted_time(kernel, 0.01, 1000) <= upper <= 2 * lower + 2


def test_a_stationary_start_has_no_lower_bound():
    kernel = kernel_of(balanced(10, 2, 1, 1), "stationary")
    assert not distance_bounds(measure(kernel, 0.01, Budget(20_000, 2000), 1994))[0].any()


def test_pairs_that_do_not_meet_are_censored():
    evidence = measure(kernel_of(DYESTUFF, "collapsed", BUGS), 0.01, Budget(2000, 500, 30), 1994)
    assert evidence.counts.meetings.total() == 2000
    assert evidence.counts.meetings[31] > 1000
    assert bracket(evidence, 0.01) == (31, None)
    assert estimated_time(evidence, 0.01) is None


@pytest.mark.parametrize("work", [1e4, 1e5, 1e6, 1e7])
@pytest.mark.parametrize("stay", [0.018, 0.5, 0.99, 0.99999])
def test_the_work_is_kept_within_the_budget_and_the_bracket_stays_true(work, stay):
    spent = []

    class Metered(Leak):
        def advance_pairs(self, pairs, iterations, rng):
            times, pairs = super().advance_pairs(pairs, iterations, rng)
            spent.append(np.minimum(times, iterations).sum())
            return times, pairs

    evidence = measure(Metered(stay), 0.01, Budget(50_000, work=work), 1)
    (lower, upper), truth = bracket(evidence, 0.01), np.ceil(np.log(0.01) / np.log(stay))
    assert sum(spent) <= 2 * work
    assert (stay > 0.1) < lower <= truth <= (upper or np.inf)
    assert upper or (stay > 0.1 or work < 1e5)


@pytest.mark.parametrize("stay", [0.9, 0.999])
def test_a_few_pairs_give_a_true_lower_end_and_an_estimate_near_the_time(stay):
    truth, budget = np.log(0.01) / np.log(stay), Budget(32, 32, 10**5, brief=True)
    found = [measure(Leak(stay), 0.01, budget, 1, run) for run in range(40)]
    assert all(bracket(each, 0.01).lower <= truth for each in found)
    assert np.median([bracket(each, 0.01).lower for each in found]) > truth / 20
    errors = np.array([estimated_time(each, 0.01) for each in found]) / truth - 1
    assert abs(errors.mean()) < 0.02 + 3.3 * errors.std() / np.sqrt(len(errors))
    assert errors.std() < 0.3


def test_shards_add_up_to_the_whole():
    plan = make_plan(kernel_of(balanced(100, 5, 1, 1), "data"), 0.01, Budget(12_000, 500), 1994)
    whole, parts = count(plan), add_counts(count(plan, None, i, 2) for i in (0, 1))
    assert parts.meetings == whole.meetings
    assert np.array_equal(parts.tally, whole.tally)
    assert np.array_equal(parts.trials, whole.trials)


@pytest.mark.parametrize("chances", [(0.02, 0.01, 0.97), (0.6, 0.4, 0), (0.3, 0, 0.7)])
def test_difference_limit_covers(chances, rng):
    wins, losses, _ = rng.multinomial(2000, chances, 4000).T
    truth = chances[0] - chances[1]
    assert (difference_limit(wins, losses, 2000, 0.05) > truth).mean() <= 0.05
    assert ((wins - losses) / 2000 > truth).mean() > 0.4


def test_upper_time_covers_with_no_allowance_for_many_iterations(rng):
    truth = stats.geom.isf(0.1, 0.01)
    found = [
        upper_time(Counter(rng.geometric(0.01, 300).tolist()), 10**4, 0.1, 0.1) for _ in range(500)
    ]
    assert 0 < np.sum(np.array(found) < truth) <= stats.binom.isf(0.001, 500, 0.1)


@pytest.mark.parametrize("sampler", ["three_block", "mu_plus_b", "mu+between+within"])
def test_log_transitions_match_the_textbook_densities(sampler, rng):
    prior = PRIOR._replace(mu0=1, mu_variance=0.5)
    kernel = kernel_of(balanced(5, 3, 1, 1), "stationary", prior, sampler)
    states, successors = kernel.start(4, rng), kernel.start(6, rng)
    (old, sums), (between, within, mu) = unpack(states[:, None]), successors[:, :3].T
    t, mu_first = old.mu + sums.mean, sampler.startswith("mu+")
    q = sums.squares + 5 * (t - (mu if mu_first else old.mu)) ** 2
    e = 15 + sums.weighted_misfit + 15 * t**2
    centre, variance = t, (old.between if mu_first else between) / 5
    if sampler == "mu_plus_b":
        centre, variance = -sums.mean, within / 15
    precision = 1 / variance + 2
    expected = (
        stats.invgamma.logpdf(between, 2 + 2.5, scale=1 + q / 2)
        + stats.invgamma.logpdf(within, 2 + 7.5, scale=1 + e / 2)
        + stats.norm.logpdf(mu, (centre / variance + 2) / precision, precision**-0.5)
    )
    found = kernel.log_transitions(states, successors)
    assert found - found[0] == pytest.approx(expected - expected[0])


def test_the_estimate_is_withheld_when_the_chain_is_slow_or_has_no_density():
    budget = Budget(100, 200, 80, whole_curve=True)
    crawling = kernel_of(balanced(100, 100, 1, 1), "warm", sampler="mu_plus_b")
    slow = make_plan(crawling, 0.01, budget, 1994)
    assert np.isnan(estimate_separation(slow, 2000)[-20:]).mean() > 0.5
    rejecting = make_plan(kernel_of(DYESTUFF, "data", BUGS, "interweaved"), 0.01, budget, 1994)
    assert np.isnan(estimate_separation(rejecting, 2000)).all()


@given(st.integers(1, 10**5), st.lists(st.integers(1, 10**5), min_size=1))
def test_checkpoints_rise_to_the_cap(cap, times):
    k, few = np.array(list(every_iteration(cap))), list(around_the_fall(np.array(times), cap))
    assert (k[0], k[-1], few[0], few[-1]) == (1, cap, 1, cap)
    assert np.all(np.diff(k) >= 1)
    assert np.all(np.diff(few) >= 1)


def test_inexact_partners_widen_both_ends():
    def ends(error):
        return bracket(measure(Leak(0.9, error), 0.05, Budget(50_000, whole_curve=True), 1), 0.05)

    assert ends(0).lower <= 29 <= ends(0).upper <= ends(0).lower + 3
    assert ends(0.025).lower <= 25 and ends(0.025).upper >= 36  # the times to 0.075 and to 0.025


@given(st.floats(1e3, 1e12), st.floats(0, 1), st.integers(1, 10**4), st.integers(9, 10**6))
def test_a_plan_keeps_to_its_budget(work, apart, last, width):
    budget, found = Budget(5000, work=work), Findings(100, width, last / 2, last, apart, False)
    pairs, cap, chunk = spend(budget, found, 0.01)
    assert pairs <= budget.pairs and last <= cap <= budget.iterations
    assert pairs == FEWEST_PAIRS or pairs * found.cost * found.mean_time <= work
    assert chunk == FEWEST_PAIRS or chunk * width <= CHUNK_NUMBERS
