import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from vcgibbs.papers.rosenthal.recursion import BalancedSummary
from vcgibbs.papers.rosenthal.search import maps_inward, point_in_large_set
from vcgibbs.papers.rosenthal.sets import inside, large_set


@given(st.tuples(*[st.floats(0, 1)] * 3), st.floats(0.01, 5))
def test_searched_points_are_states_in_r_star(cube, v1):
    design = BalancedSummary(100, 10, v1, 1)
    r, s, t = point = point_in_large_set(design, np.array(cube))
    assert inside(large_set(design), point)
    assert abs(np.sqrt(max(s - v1 - t**2, 0)) - 1) <= np.sqrt(r) + 1e-6


def test_the_recursion_leaves_r_star_only_for_small_groups():
    assert [maps_inward(BalancedSummary(1, J, 1, 1)) for J in (2, 3, 10, 162)] == [
        False,
        False,
        True,
        True,
    ]
