"""Posterior means with their errors, even where a mean only just exists.

Such a mean lies far up the tail of a factor's variance, and some of it above the box. There its
integrand falls exponentially in the log variance, at a rate that `tails` knows. So the part in a
band along the box's top is continued at that rate, and the band below it checks the rate.
"""

import math
from typing import NamedTuple

import numpy as np

from vcgibbs.model.data import Array
from vcgibbs.model.mixed.box import EDGE
from vcgibbs.model.mixed.density import Density
from vcgibbs.model.mixed.sample import Sample

STANDARD_ERRORS = 4
NEGLIGIBLE = 1e-6  # a band with less of the mean than this has too few points to judge by
SAME_RATE = 0.15  # the two bands' log ratio may be this far from theory's by chance


class Estimate(NamedTuple):
    """The error is infinite if the integrand has not begun to fall at the top of the box."""

    value: float
    error: float


def _continued(top: float, below: float, fall: float) -> Estimate:
    """The part above the box, from two bands whose log ratio should be `fall`."""
    tail = top / math.expm1(min(fall, 700))
    seen = math.log(below / top) if below > 0 else -math.inf
    if abs(seen - fall) < SAME_RATE:
        return Estimate(tail, tail * abs(seen - fall))
    return Estimate(tail, abs(top / math.expm1(seen) - tail) if seen > 0 else math.inf)


class Averager:
    """Means of values at a sample's points."""

    def __init__(self, density: Density, sample: Sample) -> None:
        box = density.target.box
        self.sample = sample
        depths = box.high - box.logs(1 - EDGE)
        self.depths = depths[density.target.is_ratio]
        firsts, seconds = box.ratios_of(np.array([box.high - depths, box.high - 2 * depths]))
        self.bands = []  # by variance: the points in its top band, and those in the next
        for i, own in enumerate(density.ratios_at(sample.points)[0].T[density.target.is_ratio]):
            bands = own > firsts[i], (seconds[i] < own) & (own <= firsts[i])
            self.bands.append([np.flatnonzero(band) for band in bands])

    def __call__(self, values: Array, decays: Array) -> Estimate:
        """`decays` are the rates at which the integrand falls with each log variance."""
        parts = self.sample.weights * values
        counted, error = parts.copy(), 0.0
        for (top, below), fall in zip(
            self.bands, decays[: len(self.bands)] * self.depths, strict=True
        ):
            in_top = parts[top].sum()
            if fall > 0 and in_top > NEGLIGIBLE * abs(parts.sum()):
                tail = _continued(in_top, parts[below].sum(), fall)
                counted[top] += parts[top] * tail.value / in_top
                error += tail.error
        error += STANDARD_ERRORS * float(self.sample.standard_errors(counted))
        return Estimate(float(counted.sum()), float(error))
