"""The starts of the theorem, as boxes of points."""

import math

from vcgibbs.papers.rosenthal.proof.interval import Interval, TooWideError, either_side, stack
from vcgibbs.papers.rosenthal.proof.iteration import Setting


def spread_start(setting: Setting, spread: float, shift: float) -> Interval:
    """Holds the point of μ = Ȳ + shift √v2 and θᵢ = μ + spread (Ȳᵢ − Ȳ), for exact doubles."""
    factor, t = Interval(spread, spread), shift * setting.v2.sqrt()
    s = setting.v1 + (1 - factor).square() * setting.v2 + t.square()
    return stack([factor.square() * setting.v2, s, t])


def large_set_limits(setting: Setting) -> tuple[Interval, Interval]:
    """The least r and the greatest s of R*."""
    return (setting.v2 - setting.v1 / (setting.J - 1)) / 10, 10 * (setting.v1 + setting.v2)


def all_of_large_set(setting: Setting) -> Interval:
    """Holds the point of every state in R*, since a state has s ≥ v1 + t²."""
    least, greatest = large_set_limits(setting)
    farthest = min(10.0, (greatest - setting.v1).sqrt().high)
    sides = Interval(least.low, math.inf), Interval(setting.v1.low, greatest.high)
    return stack([*sides, either_side(farthest)])


def corner_of_large_set(setting: Setting) -> Interval:
    """Holds the point of one slow start in R*, with r nearly least and s or t nearly greatest."""
    (least, greatest), v1, v2 = large_set_limits(setting), setting.v1.high, setting.v2.high
    least.require_positive()
    spread = -1.001 * math.sqrt(least.high / v2)
    shift = 0.999 * math.sqrt(min(100, greatest.low - v1 - (1 - spread) ** 2 * v2) / v2)
    # However those two were rounded, they define a state. Check that it is in R*.
    start = spread_start(setting, spread, shift)
    if start.low[0] >= least.high and start.high[1] <= greatest.low and start[2].magnitude() <= 10:
        return start
    raise TooWideError
