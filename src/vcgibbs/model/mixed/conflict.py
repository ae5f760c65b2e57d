"""The modes that a prior makes when it is far from the data.

Given the variances, let χ² be the squared distance between the coefficients' estimates and their
prior means, in the standard deviations of that difference. The log posterior is then

    envelope − χ²/2,

where the *envelope* is the log posterior that the same prior would give if it were centred on the
estimates. χ² falls as any variance grows. So a conflict can make new modes only where some
variances are above the envelope's mode; it has nothing more to offer once they are as large as the
misfit of the prior means; and where the envelope is negligible, so is the posterior.
"""

import math
from typing import NamedTuple

import numpy as np

from vcgibbs.model.data import Array
from vcgibbs.model.mixed.climbing import (
    FRUGAL,
    SHORT_STEP,
    Peaks,
    climb,
    distinct,
    joined,
    trials_for,
)
from vcgibbs.model.mixed.density import Density, sets_of

# The log density is a sum of terms that each bend over about 1 in a log variance, however many
# observations there are. So its modes are about that far apart, even when they are very narrow.
SPACING, FRUGAL_SPACING = 0.5, 1.5
MARGIN = 3.0  # in a log variance, above the misfit
MOST_SETS = 63  # which is all of them for six variances
MILD = 8.0  # a χ² below this can make no mode far out
SLIGHT = 1.0  # a χ² below this can change the envelope too little to hide anything


class Envelope:
    """A `climbing.Surface`."""

    def __init__(self, density: Density) -> None:
        self.density, self.low, self.high = density, density.low, density.high

    def __call__(self, points: Array) -> Array:
        values = self.density(points) + self.density.conflict(points) / 2
        return np.where(np.isnan(values), -np.inf, values)


class FarModes(NamedTuple):
    """What the search found, and what it could not reach.

    Attributes:
        modes: Those that were given, and any others.
        beyond: By axis, the greatest log density that a mode above the box could have.
    """

    modes: Peaks
    beyond: Array


def _highest_variance(density: Density) -> float:
    """No mode has a variance much above this."""
    target = density.target
    # X is orthonormal and y orthogonal to it, so these coefficients' squares are their misfit's.
    nearest = np.linalg.lstsq(target.rows[:, :-1], target.rows[:, -1])[0]
    seen = np.maximum(density.anchor, target.start)[target.is_variance].max()
    return float(max(nearest @ nearest / target.observations, seen)) * math.exp(MARGIN)


def _lines(density: Density, origins: Array, spacing: float) -> tuple[Array, Array]:
    """Points indexed (origin, set, step), at which each set of variances is raised in turn.

    Those in the set are raised to a common level, up to the highest. The sets are returned too.
    """
    raised = density.target.is_variance
    raised[-1] |= density.student
    sets = sets_of(raised, MOST_SETS)
    variances = density.anchor.copy()
    if density.student:  # the multiplier times the prior's own variance
        row = density.target.rows[0, :-1]
        variances[-1] /= row @ row * density.target.observations
    highest = np.log(_highest_variance(density) / variances)
    depths = np.where(sets, highest - origins[:, None], 0).max(-1).clip(0)
    drops = np.maximum(depths[..., None] - np.arange(0, depths.max() + spacing, spacing), 0)
    levels = np.where(sets[:, None], highest - drops[..., None], -np.inf)
    return np.minimum(np.maximum(origins[:, None, None], levels), density.high), sets


def _local_maxima(lines: Array, values: Array) -> Array:
    """The points of the lines, but for their first, that are higher than their neighbours."""
    padded = np.pad(values, ((0, 0), (0, 0), (0, 1)), constant_values=-np.inf)
    inner = padded[..., 1:-1]
    return lines[..., 1:, :][(inner > padded[..., :-2]) & (inner >= padded[..., 2:])]


def _beyond(density: Density, lines: Array, sets: Array, values: Array) -> Array:
    """By axis: the envelope where a line that raises it ends early, with a conflict left."""
    which = np.nonzero(np.isfinite(values[..., 0]) & np.isneginf(values[..., -1]))
    last = np.isneginf(values[which]).argmax(1) - 1
    left = density.conflict(lines[(*which, last)])
    bounds = np.where(left > SLIGHT, values[(*which, last)] + left / 2, -np.inf)
    raised = sets[which[1], : density.axes]
    return np.where(raised, bounds[:, None], -np.inf).max(0, initial=-np.inf)


def far_modes(density: Density, modes: Peaks, frugal: bool = False) -> FarModes:
    """Look upwards from these modes and the envelope's, and then from each new one."""
    tried, spacing = (FRUGAL, FRUGAL_SPACING) if frugal else (trials_for(density), SPACING)
    origins, beyond = modes.points, np.full(density.axes, -np.inf)
    usual = density.into_box(np.log(density.target.start / density.anchor)[None])
    conflict = density.conflict(np.vstack([usual, origins])).max()
    if conflict > SLIGHT:
        base = climb(Envelope(density), usual, tolerance=0.1, tried=tried)
        origins = np.vstack([origins, base.points])
    for _ in range(len(density.anchor)):  # each round can relieve one more conflict
        lines, sets = _lines(density, origins, spacing)
        values, known = density(lines), len(modes.points)
        beyond = np.maximum(beyond, _beyond(density, lines, sets, values))
        starts = _local_maxima(lines, values)
        if density.target.structure.correlations and conflict > MILD:
            # A covariance can grow along one direction, which is found by coming down from above.
            starts = np.vstack([starts, density.into_box(lines[-1, :, -1])])
        starts, conflict = np.unique(starts, axis=0), 0
        modes = distinct(joined(modes, climb(density, starts, longest=SHORT_STEP, tried=tried)))
        origins = modes.points[known:]
        if not len(origins):
            break
    return FarModes(modes, beyond)
