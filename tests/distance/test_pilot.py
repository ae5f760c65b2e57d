"""The pilot and the count, on pairs whose meeting times are set beforehand."""

from collections import Counter

import numpy as np
import pytest
from distance.clock import Clock

from vcgibbs.distance.budget import Budget
from vcgibbs.distance.measure import Plan, count, make_plan
from vcgibbs.distance.pilot import (
    Checkpoint,
    follow,
)
from vcgibbs.distance.sets import learn_set

POSITIVE = learn_set(np.array([[[1.0, 2.0]], [[-1.0, -2.0]]]))  # the places above 0


@pytest.mark.parametrize(
    ("other", "better"),
    [((50,), True), ((150,), False), ((2,) * 7 + (200,) * 3, False)],  # the last is slow too often
)
def test_the_plan_has_the_coupling_whose_slow_pairs_meet_soonest(other, better):
    kernel = Clock((100,), others=(Clock(other),))
    plan = make_plan(kernel, 0.01, Budget(2000, 100), 0)
    assert plan.kernel is (kernel.others[0] if better else kernel)


def test_the_share_of_pairs_apart_is_right_though_they_are_copied_as_they_thin_out(rng):
    kernel = Clock((2,) * 3 + (4,) * 4 + (5, 7, 7))
    found = follow(kernel, 1000, [1, 3, 4, 6, 7], rng)
    assert [each.share for each in found] == pytest.approx([1, 0.7, 0.3, 0.2, 0])


def test_a_whole_curve_skips_no_early_iteration():
    plan = make_plan(Clock((12,)), 0.01, Budget(100, 50, whole_curve=True), 0)
    assert [each.k for each in plan.checkpoints] == list(range(1, 13))


def test_the_count_tallies_each_unmet_pair_with_one_side_alone_in_a_set():
    places = (3, -2), (-1, 4), (6, -3), (8, 2), (2, -7)
    kernel = Clock((2, 4, 5, 9, 10), places)
    checkpoints = [(1, POSITIVE, True), (3, None, False), (4, POSITIVE, False)]
    plan = Plan(kernel, 0, (), [Checkpoint(*x) for x in checkpoints], None, 25, 9, 10)

    def fixed(states):
        return np.stack([states[..., 1] > 5, states[..., 1] < -2.5])

    meetings, trials, tally = count(plan, fixed)
    assert meetings == Counter({2: 5, 4: 5, 5: 5, 9: 5, 10: 5})
    assert trials.tolist() == [10, 0, 25]  # one chunk is enough where the pilot left no doubt
    assert tally.tolist() == [[[6, 2], [4, 0], [0, 4]], [[0, 0]] * 3, [[10, 0], [10, 0], [0, 10]]]
    assert np.array_equal(count(plan).tally, tally[:, :1])
    assert [count(plan, None, i, 2).meetings.total() for i in (0, 1)] == [15, 10]
