"""A cover holds every point that a state can have."""

import numpy as np
import pytest
from papers.rosenthal.proof.proof_support import case, holds

from vcgibbs.papers.rosenthal.proof import cover
from vcgibbs.papers.rosenthal.proof.interval import Interval, TooWideError


def test_a_cover_loses_no_point_of_a_state(rng):
    setting, _ = case(1e6, 3)
    low = rng.uniform([0.05, 1, -3], [2, 9, 3], (40, 3))
    high = low + rng.exponential(0.1, (40, 3))
    high[0, 0] = np.inf
    cells = cover.refine(setting, Interval(low.T, high.T))
    points = np.where(rng.random((10, 40, 3)) < 0.5, low, np.minimum(high, 1e30)).reshape(-1, 3)
    covered = holds(Interval(cells.low.T, cells.high.T), points[:, None]).any(axis=1)
    assert covered[points[:, 1] >= 1 + points[:, 2] ** 2].all() and not covered.all()


@pytest.mark.parametrize("end", [np.nan, -2.0])
def test_a_cover_is_refused_if_one_box_has_an_undefined_or_reversed_side(end):
    setting, _ = case(1e6, 3)
    low = np.array([[0.5, 1], [4, 5], [-1, 0]])
    high = low + 0.5
    assert cover.refine(setting, Interval(low, high)).low.size
    high[2, 1] = end
    with pytest.raises(TooWideError):
        cover.refine(setting, Interval(low, high))


def test_the_enclosing_box_has_the_least_and_the_greatest_of_each_side():
    low = np.array([[3.0, 2], [4, 5], [-1, 0]])
    box = cover.enclosing(Interval(low, low + np.array([7, 0.5])))
    assert (box.low.tolist(), box.high.tolist()) == ([2, 4, -1], [10, 11, 6])


def test_edges_end_exactly_where_the_box_does_and_never_turn_back():
    for low in 0.3, 0.7, 11.0:
        high = np.nextafter(low, 99)
        edges = cover._edges(low, high, 40, True)
        assert (edges[0], edges[-1]) == (low, high) and (np.diff(edges) >= 0).all()


@pytest.mark.parametrize("side", [0, 1])
def test_a_cover_is_refused_if_r_or_s_may_be_0(side):
    low = np.array([[0.5], [4], [-1]])
    assert cover.refine(case(1e6, 3)[0], Interval(low, low)).low.size
    low[side] = 0
    with pytest.raises(TooWideError):
        cover.refine(case(1e6, 3)[0], Interval(low, low + 1))
