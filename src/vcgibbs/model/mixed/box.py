"""The variance ratios that are considered, and coordinates in which the likelihood is smooth."""

from typing import NamedTuple

import numpy as np

from vcgibbs.model.data import Array

EDGE = 0.03  # the share of a side of the box from whose mass that beyond it is judged
BEND = 2.0  # over about this distance in log λ the likelihood turns


class RatioBox(NamedTuple):
    """The ratios with low ≤ log(1 + size · λ) ≤ high, factor by factor.

    With the largest level's size, the likelihood is analytic in that logarithm, even at λ = 0. It
    is nearly linear far from `centre`, so the coordinates are compressed there.
    """

    sizes: Array
    low: Array
    high: Array
    centre: Array | float = 0.0

    def _compressed(self, logs: Array) -> Array:
        return np.arcsinh((logs - self.centre) / BEND)

    def coordinates(self, ratios: Array) -> Array:
        """From 0 at `low` to 1 at `high`. Factors lie along the last axis."""
        low, high = self._compressed(self.low), self._compressed(self.high)
        return (self._compressed(np.log1p(self.sizes * ratios)) - low) / (high - low)

    def logs(self, coordinates: Array | float) -> Array:
        low, high = self._compressed(self.low), self._compressed(self.high)
        return np.maximum(self.centre + BEND * np.sinh(low + (high - low) * coordinates), 0)

    def ratios(self, coordinates: Array | float) -> Array:
        return np.expm1(self.logs(coordinates)) / self.sizes

    @property
    def limits(self) -> Array:
        """The least and the greatest ratios."""
        return np.expm1([self.low, self.high]) / self.sizes

    def at_edge(self, coordinates: Array) -> Array:
        """Is each coordinate near a side that cuts some ratios off?"""
        return (coordinates > 1 - EDGE) | ((coordinates < EDGE) & (self.low > 0))
