"""How far pairs are followed."""

from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from vcgibbs.analysis.burnin.budget import NAMED, Settings, Task, budget_for


@given(st.floats(30, 1e5), st.floats(1, 1000), st.integers(100, 10**5))
def test_max_iterations_censors_no_pair_before_it_is_reached(cost, mean_time, cap):
    """A few quick first pairs must not hide a slow tail that the allowance could follow."""
    task = Task(SimpleNamespace(cost=lambda: cost), "three_block", NAMED)
    limited, free = (
        budget_for(task, mean_time, 0, Settings(0.01, each, 1, 0, 1, False)).iterations
        for each in (cap, 10**12)
    )
    assert limited == min(cap, free)
