"""From counts that are written out to bounds, against SciPy's exact binomial intervals."""

from collections import Counter

import numpy as np
import pytest
from distance.clock import Clock
from scipy import stats

from vcgibbs.distance.bracket import (
    Bracket,
    bracket,
    distance_bounds,
    lower_bounds,
    unmet,
    upper_time,
)
from vcgibbs.distance.confidence import difference_limit, lower_limit, upper_limit
from vcgibbs.distance.measure import Counts, Evidence, Plan
from vcgibbs.distance.pilot import Checkpoint

MEETINGS = Counter({9: 30, 3: 500, 5: 450, 21: 20})  # the cap is 20
TALLY = [[(990, 2), (40, 70)], [(300, 100), (420, 30)], [(20, 9), (3, 1)]]
COUNTS = Counts(MEETINGS, np.array([1000, 1000, 800]), np.array(TALLY))


def interval(successes, trials, alpha):
    """Each end misses with chance alpha."""
    return stats.binomtest(successes, trials).proportion_ci(1 - 2 * alpha)


def difference(wins, losses, trials, alpha):
    decided, won = (
        interval(wins + losses, trials, alpha / 2),
        interval(wins, wins + losses, alpha / 2),
    )
    return max(decided.low * (won.low - (1 - won.low)), 0)


def evidence(partner_error):
    kernel = Clock((1,), partner_error=partner_error)
    checkpoints = [Checkpoint(k, None, False) for k in (2, 4, 8)]
    return Evidence(Plan(kernel, 0, (), checkpoints, None, 1000, 20, 1000), COUNTS)


@pytest.mark.parametrize("successes", [0, 1, 2, 11, 36, 37])
def test_limits_are_clopper_and_pearsons(successes):
    found = lower_limit(successes, 37, 0.03), upper_limit(successes, 37, 0.03)
    assert found == pytest.approx(interval(successes, 37, 0.03))


@pytest.mark.parametrize(("wins", "losses"), [(60, 13), (13, 60), (25, 0), (8, 7)])
def test_a_difference_spends_half_its_chance_on_each_factor(wins, losses):
    expected = difference(wins, losses, 90, 0.06)
    assert difference_limit(wins, losses, 90, 0.06) == pytest.approx(expected)


def test_a_pair_has_met_at_its_meeting_time():
    assert unmet(MEETINGS, [0, 2, 3, 4, 5, 9, 20]).tolist() == [1000, 1000, 500, 500, 50, 20, 20]


def test_the_upper_end_is_the_first_time_whose_limit_is_small_enough():
    at_five, at_nine = (interval(apart, 1000, 0.03).high for apart in (50, 20))
    epsilons = 1.001 * at_five, 0.999 * at_five, 1.001 * at_nine, 0.999 * at_nine
    assert [upper_time(MEETINGS, 20, x, 0.03) for x in epsilons] == [5, 9, 9, None]
    assert [upper_time(MEETINGS, cap, 1.001 * at_nine, 0.03) for cap in (8, 9)] == [None, 9]


def test_checkpoints_and_sets_share_the_lower_ends_chance_and_partners_widen_each_bound():
    lows = [
        [difference(*tally, trials, 0.04 / 6) for tally in row]
        for row, trials in zip(TALLY, COUNTS.trials, strict=True)
    ]
    highs = [interval(apart, 1000, 0.04).high for apart in (500, 50)]
    assert lower_bounds(COUNTS, 0.04) == pytest.approx(np.array(lows))
    lower, upper = distance_bounds(evidence(0.003), 0.08)
    assert lower == pytest.approx(np.clip(np.array(lows) - 0.003, 0, 1))
    assert upper == pytest.approx([1, highs[0] + 0.003, highs[1] + 0.003])


def test_each_end_of_a_bracket_moves_just_where_its_bound_crosses_epsilon():
    found = evidence(0.003)
    lower, upper = distance_bounds(found, 0.08)
    crossings = lower[0, 0], upper[1], lower[1, 1], upper[2]
    ends = [bracket(found, x + side, 0.08) for x in crossings for side in (1e-6, -1e-6)]
    assert ends == [(1, 3), (3, 3), (3, 3), (3, 5), (3, 5), (5, 5), (5, 5), (5, 9)]


def test_a_bracket_in_words():
    brackets = Bracket(1200, 13_400), Bracket(1200, 1200), Bracket(1200, None)
    assert [each.text() for each in brackets] == ["1,200 to 13,400", "1,200", "1,200 or more"]
