"""The direct estimate, for pairs that stay where they are put."""

import numpy as np
import pytest
from distance.clock import Clock

from vcgibbs.distance.estimate import estimate_separation
from vcgibbs.distance.measure import Plan
from vcgibbs.distance.pilot import Checkpoint
from vcgibbs.distance.sets import LearnedSet


def estimates(kernel, pairs, leads=(0.5,)):
    checkpoints = [
        Checkpoint(k, lead and LearnedSet(None, None, 0, lead), False)
        for k, lead in enumerate(leads, 1)
    ]
    return estimate_separation(Plan(kernel, 0, (), checkpoints, None, 1, 1, 1), pairs)


def test_a_set_that_holds_every_chain_and_no_partner_shows_a_distance_of_one():
    found = estimates(Clock((3, 9), ((1, 0),)), 400, (1, None, 1))
    assert found[0, 0] == 1
    assert found[1:, 0] == pytest.approx(np.tanh(1 / 4))


def test_mixtures_that_are_one_normal_law_each_give_the_ratio_of_the_two_densities():
    """At either mean, |p − q| / (p + q) is tanh(gap² / 4)."""
    estimate, error = estimates(Clock((9,), ((0.5, 3),)), 2000)[0]
    assert estimate == pytest.approx(np.tanh(2.5**2 / 4))
    assert 0 < error < 0.01


def test_there_is_no_estimate_from_too_few_pairs():
    assert np.isnan(estimates(Clock((9,)), 3)).all()
