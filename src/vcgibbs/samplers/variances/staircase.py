"""Exact draws from any variance's law, by rejection under a staircase that refines itself.

This is the slow and sure way, for laws that no inverse gamma or normal proposal fits. It works in
y = log(v / anchor), where every term of the log density is concave but for the likelihood of a
`scale` step, which is convex below a known point. So tangents and chords bound it on any cell.
"""

import math
from typing import NamedTuple

from numpy.random import Generator

from vcgibbs.compiled import formula, routine, stack_array
from vcgibbs.model.data import Array
from vcgibbs.model.prior import VarianceLaw

SMALLEST, LARGEST = 1e-200, 1e200
FIRST_EDGES = (-40.0, -12.0, -4.0, -2.0, -1.0, 0.0, 1.0, 2.0, 4.0, 12.0, math.inf)  # in widths
MOST_CELLS = 256
ROUGHLY = 0.1  # widths from the mode: near enough for an anchor
LEFT, RIGHT, CEILING, OTHER_CEILING, MASS = range(5)


class Peak(NamedTuple):
    variance: float
    width: float  # of its logarithm


class Height(NamedTuple):
    """The log density of y, less that at the anchor; and apart, its terms in σ and σ²."""

    value: float
    slope: float
    bent_value: float
    bent_slope: float


@formula
def _inflection(law: VarianceLaw) -> float:
    """The variance below which the terms in σ and σ² are convex."""
    return (law.linear / (4 * law.quadratic)) ** 2 if law.linear < 0 else 0.0


@formula
def _forces(law: VarianceLaw, v: float) -> tuple[float, float, float, float]:
    """The terms of the slope that push log v up and down, and the derivative of each."""
    share, linear = v / (law.knee + v), law.linear * math.sqrt(v) / 2
    up = max(-law.shape, 0.0) + law.scale / v + max(-linear, 0.0)
    down = max(law.shape, 0.0) + law.power * share + max(linear, 0.0) + law.quadratic * v
    up_rate = max(-linear, 0.0) / 2 - law.scale / v
    down_rate = law.power * share * (1 - share) + max(linear, 0.0) / 2 + law.quadratic * v
    return up + SMALLEST, down + SMALLEST, up_rate, down_rate


@routine
def find_peak(law: VarianceLaw, tolerance: float) -> Peak:
    """A mode of log v. The log ratio of the two forces is nearly linear, which suits Newton."""
    low, high = max(law.low, SMALLEST), min(law.high, LARGEST)
    inflection = _inflection(law)
    if low < inflection < high:
        up, down, _, _ = _forces(law, inflection)
        if up > down:
            low = inflection
    v = 4 * inflection if inflection > 0 else 1.0
    v, width = min(max(v, low), high), 1.0
    for _ in range(200):
        up, down, up_rate, down_rate = _forces(law, v)
        width = 1 / math.sqrt(max(down_rate - up_rate, 1.0))
        if (v >= law.high and up > down) or (v <= law.low and up < down):
            return Peak(v, min(width, 1 / abs(up - down)))
        if up > down:
            low = v
        else:
            high = v
        step = math.log(up / down) / max(down_rate / down - up_rate / up, 1e-3)
        proposed = min(max(v * math.exp(min(max(step, -50.0), 50.0)), law.low), law.high)
        if abs(step) < max(tolerance * width, 1e-15):
            return Peak(proposed, width)
        v = proposed if low <= proposed <= high else math.sqrt(low) * math.sqrt(high)
    return Peak(v, width)


@routine
def _height(law: VarianceLaw, anchor: float, y: float) -> Height:
    root = math.exp(y / 2)
    rise = math.expm1(y / 2) if abs(y) < 0.01 else root - 1
    ratio, growth = root * root, rise * (2 + rise)
    linear, quadratic = law.linear * math.sqrt(anchor), law.quadratic * anchor
    bent_value = -linear * rise - quadratic * growth
    bent_slope = -linear * root / 2 - quadratic * ratio
    height = bent_value - law.shape * y + law.scale / anchor * (growth / ratio)
    slope = bent_slope - law.shape + law.scale / (anchor * ratio)
    if law.power > 0:
        height -= law.power * math.log((law.knee + anchor * ratio) / (law.knee + anchor))
        slope -= law.power * anchor * ratio / (law.knee + anchor * ratio)
    return Height(height, slope, bent_value, bent_slope)


@routine
def _ceiling(law: VarianceLaw, anchor: float, left: float, right: float) -> float:
    """A bound on the height over a cell that lies to one side of the inflection."""
    first, last, width = _height(law, anchor, left), _height(law, anchor, right), right - left
    rise, fall = first.slope, -last.slope
    if law.linear < 0 and anchor * math.exp((left + right) / 2) < _inflection(law):
        chord = (last.bent_value - first.bent_value) / width
        rise += chord - first.bent_slope
        fall -= chord - last.bent_slope
    return min(first.value + max(rise, 0.0) * width, last.value + max(fall, 0.0) * width)


class _Target(NamedTuple):
    """Two laws about one anchor. Heights of the second are measured from its own peak."""

    first: VarianceLaw
    second: VarianceLaw
    anchor: float
    second_peak: float
    alike: bool


@routine
def _put(cells: Array, i: int, target: _Target, left: float, right: float) -> None:
    ceiling = other = _ceiling(target.first, target.anchor, left, right)
    if not target.alike:
        other = _ceiling(target.second, target.anchor, left, right) - target.second_peak
    cells[i, LEFT], cells[i, RIGHT] = left, right
    cells[i, CEILING], cells[i, OTHER_CEILING] = ceiling, other


@routine
def _split(cells: Array, used: int, i: int, target: _Target, at: float) -> int:
    """Cut cell i in two, if the point is inside it and there is room. Returns the cells in use."""
    left, right = cells[i, LEFT], cells[i, RIGHT]
    if used == len(cells) or not left < at < right:
        return used
    _put(cells, i, target, left, at)
    _put(cells, used, target, at, right)
    return used + 1


@routine
def _first_cells(cells: Array, target: _Target, width: float) -> int:
    law, anchor, used = target.first, target.anchor, 0
    left = math.log(max(law.low, SMALLEST, anchor * SMALLEST) / anchor)
    end = math.log(min(law.high, LARGEST, anchor * LARGEST) / anchor)
    for edge in FIRST_EDGES:
        right = min(edge * width, end)
        if right > left:
            _put(cells, used, target, left, right)
            left, used = right, used + 1
    for each in target.first, target.second:
        if each.linear < 0:
            at = math.log(_inflection(each) / anchor)
            for i in range(used):
                used = _split(cells, used, i, target, at)
    return used


@routine
def _draw(target: _Target, width: float, rng: Generator) -> tuple[float, float]:
    """Scatter points under the higher ceiling; each law takes the first that falls under it."""
    if width < 1e-14:  # narrower than the spacing of doubles
        return target.anchor, target.anchor
    cells = stack_array(MOST_CELLS, 5)
    used = _first_cells(cells, target, width)
    first = second = math.nan
    for _ in range(100_000):
        # A law that has its draw no longer raises the ceiling.
        one = CEILING if math.isnan(first) else OTHER_CEILING
        other = OTHER_CEILING if math.isnan(second) else CEILING
        top, total = -math.inf, 0.0
        for i in range(used):
            top = max(top, cells[i, one], cells[i, other])
        for i in range(used):
            depth = top - max(cells[i, one], cells[i, other])
            if depth < 50:
                total += (cells[i, RIGHT] - cells[i, LEFT]) * math.exp(-depth)
            cells[i, MASS] = total
        chosen, i = total * rng.random(), 0
        while cells[i, MASS] <= chosen and i < used - 1:
            i += 1
        left, right = cells[i, LEFT], cells[i, RIGHT]
        y = left + (right - left) * rng.random()
        height = max(cells[i, one], cells[i, other]) - rng.standard_exponential()
        v = min(max(target.anchor * math.exp(y), target.first.low), target.first.high)
        if math.isnan(first) and _height(target.first, target.anchor, y).value >= height:
            first = v
        own = _height(target.second, target.anchor, y).value - target.second_peak
        if math.isnan(second) and own >= height:
            second = v
        if not (math.isnan(first) or math.isnan(second)):
            return first, second
        # Far cells are cut nearer their inner end.
        middle = (math.asinh(left / width) + math.asinh(right / width)) / 2
        used = _split(cells, used, i, target, width * math.sinh(middle))
    raise ArithmeticError("no exact draw of a variance could be made")


@routine
def draw_by_staircase(law: VarianceLaw, rng: Generator) -> float:
    peak = find_peak(law, ROUGHLY)
    return _draw(_Target(law, law, peak.variance, 0.0, True), peak.width, rng)[0]


@routine
def couple_by_staircase(
    first: VarianceLaw, second: VarianceLaw, rng: Generator
) -> tuple[float, float]:
    """Draws from two laws with one support, equal with a chance that nears 1 as the laws agree."""
    peak, other = find_peak(first, ROUGHLY), find_peak(second, ROUGHLY)
    gap = math.log(other.variance / peak.variance)
    if abs(gap) >= 10 * min(peak.width, other.width) or other.width < peak.width / 100:
        return draw_by_staircase(first, rng), draw_by_staircase(second, rng)
    height = _height(second, peak.variance, gap).value
    return _draw(_Target(first, second, peak.variance, height, first == second), peak.width, rng)
