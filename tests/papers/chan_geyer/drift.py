"""A check of a drift condition by simulation."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from vcgibbs.model.data import Array

Kernel = Callable[[Array, np.random.Generator], Array]  # one step from each of many states


class DriftCheck(NamedTuple):
    """At each state: V, and E V(next) with its standard error."""

    value: Array
    expected: Array
    error: Array


def check_drift(
    kernel: Kernel,
    function: Callable[[Array], Array],
    states: Array,
    draws: int,
    rng: np.random.Generator,
) -> DriftCheck:
    """Estimate E V(next) at each state, from this many steps of the kernel."""
    after = np.array([function(kernel(np.repeat(x[None], draws, axis=0), rng)) for x in states])
    return DriftCheck(function(states), after.mean(axis=1), after.std(axis=1) / np.sqrt(draws))
