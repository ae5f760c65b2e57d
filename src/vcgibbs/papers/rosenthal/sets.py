"""The paper's sets, as boxes in (r, s, t). Their widths are in the units of the data."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vcgibbs.model.data import Array
from vcgibbs.papers.rosenthal.recursion import BalancedSummary, fixed_point


class Box(NamedTuple):
    """The points between two corners."""

    low: Array
    high: Array


def inside(box: Box, points: Array) -> NDArray[np.bool_]:
    """Which of the points, along the last axis, are in the box."""
    within = (box.low <= points) & (points <= box.high)
    return within[..., 0] & within[..., 1] & within[..., 2]


def around_fixed_point(design: BalancedSummary, half_widths: Array | float) -> Box:
    """A box centred on (r*, s*, t*)."""
    return Box(fixed_point(design) - half_widths, fixed_point(design) + half_widths)


def small_set(design: BalancedSummary) -> Box:
    """R2, from which all chains have a fair chance to take the same next step."""
    K, J = design.K, design.J
    return around_fixed_point(design, np.array([K, K * J, K]) ** -0.5)


def large_set(design: BalancedSummary) -> Box:
    """R*, where Theorem 1 lets a chain start."""
    r_star = fixed_point(design)[0]
    return Box(
        np.array([r_star / 10, 0, -10]), np.array([np.inf, 10 * (design.v1 + design.v2), 10])
    )


def outside_theorem(design: BalancedSummary, start: Array) -> str:
    """Which of Theorem 1's stated conditions the data or start break; empty if none."""
    if design.u >= 1:
        return "v2 <= v1/(J-1)"
    return "" if inside(large_set(design), start) else "start not in R*"
