"""The variance ratios that are considered, and coordinates in which the likelihood is smooth."""

from typing import NamedTuple

import numpy as np

from vcgibbs.model.data import Array

EDGE = 0.03  # the share of a side of the box from whose mass that beyond it is judged
ODDS_SIZE = 120.0  # in the log: the box holds odds within this factor of 1
BEND = 2.0  # over about this distance in log λ the likelihood turns


class RatioBox(NamedTuple):
    """The ratios with low ≤ log(1 + size · λ) ≤ high, axis by axis.

    With the largest level's size, the likelihood is analytic in that logarithm, even at λ = 0. It
    is nearly linear far from `centre`, so the coordinates are compressed there. A correlation's
    odds are an axis too, with a size so large that the logarithm is theirs.
    """

    sizes: Array
    low: Array
    high: Array
    centre: Array | float = 0.0

    def logs_of(self, ratios: Array) -> Array:
        """Axes lie along the last axis of the array."""
        return np.log1p(self.sizes * ratios)

    def ratios_of(self, logs: Array) -> Array:
        return np.expm1(logs) / self.sizes

    def _compressed(self, logs: Array) -> Array:
        return np.arcsinh((logs - self.centre) / BEND)

    def coordinates(self, ratios: Array) -> Array:
        """From 0 at `low` to 1 at `high`."""
        low, high = self._compressed(self.low), self._compressed(self.high)
        return (self._compressed(self.logs_of(ratios)) - low) / (high - low)

    def logs(self, coordinates: Array | float) -> Array:
        low, high = self._compressed(self.low), self._compressed(self.high)
        return np.maximum(self.centre + BEND * np.sinh(low + (high - low) * coordinates), 0)

    def ratios(self, coordinates: Array | float) -> Array:
        return self.ratios_of(self.logs(coordinates))

    @property
    def limits(self) -> Array:
        """The least and the greatest ratios."""
        return self.ratios_of(np.array([self.low, self.high]))

    def at_edge(self, coordinates: Array) -> Array:
        """Is each coordinate near a side that cuts some ratios off?"""
        return (coordinates > 1 - EDGE) | ((coordinates < EDGE) & (self.low > 0))
