"""The paper's recursion (*) for a balanced design, and its rate.

A *point* is (r, s, t) = (Q/K, E/(KJ), mean θ − Ȳ), along the last axis of an array.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from vcgibbs.model.data import Array
from vcgibbs.model.one_way.conditionals import effect_conditional
from vcgibbs.model.one_way.scaled import Model


class BalancedSummary(NamedTuple):
    """All that the theory needs of balanced data."""

    K: float
    J: float
    v1: float
    v2: float

    @property
    def u(self) -> float:
        """v1 / ((J − 1) v2). The logarithmic law needs it below 1."""
        return self.v1 / ((self.J - 1) * self.v2)


def design_of(model: Model) -> BalancedSummary:
    """Raises ValueError if the groups differ in size."""
    if len(model.strata) > 1:
        raise ValueError("the paper's theory is for groups of equal size")
    return BalancedSummary(
        model.groups, model.strata[0, 1], model.ss_within / model.observations, model.v2
    )


def as_points(design: BalancedSummary, states: ArrayLike) -> Array:
    """From sums of squares (Q, E, t) to their means (r, s, t)."""
    return np.divide(states, [design.K, design.K * design.J, 1])


def as_states(design: BalancedSummary, points: ArrayLike) -> Array:
    """The inverse of `as_points`."""
    return np.multiply(points, [design.K, design.K * design.J, 1])


def fixed_point(design: BalancedSummary) -> Array:
    """(r*, s*, t*). It is a state only if r* > 0, that is, u < 1."""
    _, J, v1, v2 = design
    return np.array([v2 - v1 / (J - 1), J * v1 / (J - 1), 0.0])


def recurse(design: BalancedSummary, points: Array) -> Array:
    """One step of (*) without its error terms."""
    r, s, t = np.moveaxis(points, -1, 0)
    w, u, v = effect_conditional(design.J, r, s)
    spread = design.v2 + t**2
    return np.stack([w**2 * spread + v, design.v1 + u**2 * spread + v, u * t], axis=-1)


def jacobian(design: BalancedSummary) -> Array:
    """The derivative of (*) at its fixed point."""
    u, w, J = design.u, 1 - design.u, design.J
    return np.array([[u * (1 + w), -(w**2) / J, 0], [-(u**2), (1 - u**2) / J, 0], [0, 0, u]])


def rate(design: BalancedSummary) -> float:
    """ρ, the factor by which an iteration shrinks the gap to the fixed point; NaN if u ≥ 1."""
    return float(np.linalg.eigvals(jacobian(design)).real.max()) if design.u < 1 else math.nan


def paper_scale(K: float, J: float) -> float:
    """1 + log K / log J, the order that Theorem 1 proves."""
    return 1 + math.log(K) / math.log(J)


def sharp_scale(design: BalancedSummary) -> float:
    """log K / (2 log(1/ρ)), the leading term of the mixing time."""
    return math.log(design.K) / (-2 * math.log(rate(design)))
