"""One draw from each of two laws: equal as often as can be, and otherwise mirror images.

Mirroring brings slow chains together faster than common noise does. Laws that are more than
`reach` standard deviations apart just share their noise, which costs half as much.
"""

import math
from typing import NamedTuple

from numpy.random import Generator

from vcgibbs.compiled import formula, routine
from vcgibbs.model.one_way.conditionals import Real
from vcgibbs.model.prior import VarianceLaw
from vcgibbs.samplers.variances.proposals import (
    accepts_gamma,
    gamma_proposal,
    normal_acceptance,
    normal_proposal,
)
from vcgibbs.samplers.variances.staircase import couple_by_staircase

REACH = 30.0  # for a step in which a pair tries to meet
Pair = tuple[float, float]


class Normal(NamedTuple):
    mean: Real
    variance: Real


class UniformPoint(NamedTuple):
    """A uniform point under a standard density."""

    variate: float  # gamma or normal
    depth: float  # how far its log height is below the log density: an exponential variate


def _slice_series(terms: int) -> tuple[float, ...]:
    """Of slice_sum in the depth, highest power first. It converges below a depth of 2π."""
    # A root w, as a series in s = √(2·depth), solves (w + s²/2) w′ = s. Odd powers cancel.
    w = [0.0, 1.0]
    for n in range(2, 2 * terms + 1):
        cross = sum(i * w[i] * w[n + 1 - i] for i in range(2, n))
        w.append(-(cross + (n - 1) * w[n - 1] / 2) / (n + 1))
    return tuple(2 * 2**n * w[2 * n] for n in range(terms, 0, -1))


SLICE_SERIES = _slice_series(18)


@formula
def slice_sum(depth: float) -> float:
    """The sum of the two roots of exp(w) − 1 − w = depth: the ends of a slice of log gamma."""
    if depth < 1.5:
        total = 0.0
        for coefficient in SLICE_SERIES:
            total = (total + coefficient) * depth
        return total
    root = math.sqrt(2 * depth)
    low = -root - depth / 3 if depth < 2 else -depth - 1
    high = math.log(1 + depth + root)
    for _ in range(4):  # Newton's method, from these guesses, is then at rounding error
        slope = math.expm1(low)
        low -= (slope - low - depth) / slope
        slope = math.expm1(high)
        high -= (slope - high - depth) / slope
    return low + high


@formula
def _drop(ratio: float) -> float:
    """How far log gamma's log density is below its top, over the shape, at gamma/shape."""
    return (ratio - 1) - math.log(ratio)


@routine
def _across_the_slice(shape: float, point: UniformPoint) -> tuple[float, float]:
    """A point's mirror image in its horizontal slice of log gamma: gamma/shape, and the `_drop`."""
    level = _drop(point.variate / shape) + point.depth / shape
    return math.exp(slice_sum(level)) * shape / point.variate, level


@formula
def mirrored_gamma(shape: float, point: UniformPoint) -> UniformPoint:
    """That image, as a point."""
    ratio, level = _across_the_slice(shape, point)
    return UniformPoint(shape * ratio, max(shape * (level - _drop(ratio)), 0.0))


@formula
def couple_inverse_gamma(
    shape: float, x: float, y: float, reach: float, point: UniformPoint
) -> Pair:
    """Of the scales x and y. A point under the first density that is under the second serves both.

    If it is not, its mirror image is not under the first: mirroring swaps the two leftovers.
    """
    draw = x / point.variate
    if shape * (y - x) ** 2 >= reach**2 * x * y:
        return draw, y / point.variate
    ratio = y / x
    if shape * math.log(ratio) - point.variate * (ratio - 1) >= -point.depth:
        return draw, draw
    mirrored, _ = _across_the_slice(shape, point)
    return draw, y / (shape * mirrored)


@formula
def couple_normal(x: Normal, y: Normal, reach: float, point: UniformPoint) -> Pair:
    """The draws can be equal only if the variances are; otherwise they come close."""
    sd_x, sd_y, z = math.sqrt(x.variance), math.sqrt(y.variance), point.variate
    draw, gap = x.mean + sd_x * z, (x.mean - y.mean) / sd_y
    if abs(gap) >= reach:
        return draw, y.mean + sd_y * z
    if point.depth >= gap * (z + gap / 2):
        return draw, x.mean + sd_y * z
    return draw, y.mean - sd_y * z


@formula
def couple_unlike_normals(
    x: Normal, y: Normal, reach: float, point: UniformPoint, depth: float
) -> Pair:
    """The draws can be equal whatever the variances. `depth` is one more exponential variate.

    The first is coupled to a draw with y's mean and x's variance, and that to the second by the
    reciprocals of their squared deviations, which are inverse gamma.
    """
    draw, halfway = couple_normal(x, Normal(y.mean, x.variance), reach, point)
    deviation = halfway - y.mean
    if x.variance == y.variance or deviation == 0:
        return draw, halfway
    if (x.mean - y.mean) ** 2 >= reach**2 * x.variance:
        reach = 0.0
    square = UniformPoint(deviation**2 / (2 * x.variance), depth)
    before, after = couple_inverse_gamma(0.5, 1 / x.variance, 1 / y.variance, reach, square)
    return draw, halfway if before == after else y.mean + deviation * math.sqrt(before / after)


@routine
def couple_tapered(
    x: VarianceLaw, y: VarianceLaw, reach: float, point: UniformPoint, rng: Generator
) -> Pair:
    """Couple the proposals, and test both against one variate. Each keeps the first it accepts."""
    for_x, for_y = gamma_proposal(x), gamma_proposal(y)
    if math.isnan(for_x.scale) or math.isnan(for_y.scale):
        return couple_by_staircase(x, y, rng)
    draw_x = draw_y = math.nan
    while True:
        tried_x, tried_y = couple_inverse_gamma(x.shape, for_x.scale, for_y.scale, reach, point)
        level = -rng.standard_exponential()
        if math.isnan(draw_x) and accepts_gamma(x, for_x, tried_x, level):
            draw_x = tried_x
        if math.isnan(draw_y) and accepts_gamma(y, for_y, tried_y, level):
            draw_y = tried_y
        if not (math.isnan(draw_x) or math.isnan(draw_y)):
            return draw_x, draw_y
        point = UniformPoint(rng.standard_gamma(x.shape), rng.standard_exponential())


@routine
def couple_scale(
    x: VarianceLaw, y: VarianceLaw, reach: float, point: UniformPoint, rng: Generator
) -> Pair:
    """Likewise. Proposals that are near each other both take the wider spread, so as to meet."""
    for_x, for_y = normal_proposal(x), normal_proposal(y)
    precision_x, precision_y = for_x.precision, for_y.precision
    if math.isnan(precision_x) or math.isnan(precision_y):
        return couple_by_staircase(x, y, rng)
    least = min(precision_x, precision_y)
    near = least * (for_x.touch - for_y.touch) ** 2 < reach**2
    if near and max(precision_x, precision_y) < 3 * least:
        precision_x = precision_y = least
    normal_x = Normal(for_x.touch + for_x.slope / precision_x, 1 / precision_x)
    normal_y = Normal(for_y.touch + for_y.slope / precision_y, 1 / precision_y)
    draw_x = draw_y = math.nan
    while True:
        tried_x, tried_y = couple_normal(normal_x, normal_y, reach, point)
        level = -rng.standard_exponential()
        if math.isnan(draw_x) and normal_acceptance(x, for_x, precision_x, tried_x) >= level:
            draw_x = tried_x**2
        if math.isnan(draw_y) and normal_acceptance(y, for_y, precision_y, tried_y) >= level:
            draw_y = tried_y**2
        if not (math.isnan(draw_x) or math.isnan(draw_y)):
            return draw_x, draw_y
        point = UniformPoint(rng.standard_normal(), rng.standard_exponential())
