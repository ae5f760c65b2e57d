"""Where a posterior's mass is, and where its moments are. All that follows rests on one survey.

Besides its modes, a posterior can have long ridges: a vague prior leaves a plateau where a variance
is near 0, and there another variance may take its place. No climb from the mode would find such a
ridge, so each set of variances is held low in turn while the others are fitted again.
So is each correlation near 1 and near −1.
"""

from typing import NamedTuple

import numpy as np

from vcgibbs.errors import InputError
from vcgibbs.model.data import Array
from vcgibbs.model.mixed.climbing import (
    HOPELESS,
    SHORT_STEP,
    WIDEST,
    Peaks,
    at_mode,
    climb,
    distinct,
    joined,
    trials_for,
)
from vcgibbs.model.mixed.conflict import far_modes
from vcgibbs.model.mixed.density import Density, sets_of

NEAR_ZERO = 4.0  # in a log variance, below the size at which the data begin to feel it
NEGLIGIBLE = 16.0  # a fall in log mass
HIGH_ODDS = 4.0  # in the log: a partial correlation of 0.96
MOST_SETS = 31  # which is all of them for five variances
TAIL_SPACING = 3.0  # in a log variance


class Survey(NamedTuple):
    """The places that matter.

    Attributes:
        density: Anchored at the highest mode.
        modes: All that were found, however low.
        ridges: Points at which some variances were held and the others fitted.
        beyond: By axis, the greatest log density that a mode above the box could have.
    """

    density: Density
    modes: Peaks
    ridges: Peaks
    beyond: Array

    def peaks(self, powers: Array | float = 0, slack: float = 0) -> Peaks:
        """Those that matter to the mass, or to the mean of each variance to its power."""
        found = joined(self.modes, self.ridges)
        tilted = tilted_masses(found, powers)
        return distinct(found.only((tilted > tilted.max(0) - NEGLIGIBLE - slack).any(1)))


def tilted_masses(peaks: Peaks, powers: Array | float) -> Array:
    """A row a peak: the log of its mass, and of its part in each variance's moment."""
    tilts = np.column_stack([np.zeros(len(peaks.points)), peaks.points * powers])
    return peaks.log_masses[:, None] + tilts


def _near_zero(density: Density) -> Array:
    """For each variance, a low value: where its prior ends, or else where it stops mattering."""
    target = density.target
    floors = np.array([max(law.scale / max(law.shape, 0.5), law.low) for law in target.laws])
    unfelt = np.ones(len(floors))
    unfelt[: density.axes] = np.minimum(1, 1 / (target.box.sizes * density.ratios))
    return np.log(np.where(floors > 0, floors / density.anchor, unfelt * np.exp(-NEAR_ZERO)))


def _ridge_starts(density: Density, frugal: bool) -> tuple[Array, Array, int]:
    """Points, and which coordinates to hold as they climb.

    The first so many, as the number says, then climb again with nothing held.
    """
    target, singles = density.target, np.eye(len(density.anchor), dtype=bool)
    odds = np.flatnonzero(~target.is_ratio)
    # With correlations there are too many coordinates to try every set.
    sets = sets_of(target.is_variance, target.is_variance.sum() if len(odds) else MOST_SETS)
    lows = _near_zero(density) * sets
    usual = np.log(target.start / density.anchor)  # the mode itself may be on a plateau
    tied = [np.diag(usual + side * HIGH_ODDS)[odds] for side in (-1, 1)]
    if frugal:
        starts, held = np.vstack([lows, *tied]), np.vstack([sets, singles[odds], singles[odds]])
        kept = density(starts) > density(0 * usual) - 5 * HOPELESS
        kept[: len(lows)] = True  # another variance may make up for any fall
        return starts[kept], held[kept], len(starts)
    starts = np.vstack([lows, *tied, lows / 2, np.diag(usual / 2), np.diag(usual)])
    held = np.vstack([sets, singles[odds], singles[odds], sets, singles, singles])
    return starts, held, len(lows) + 2 * len(odds)


def _around(density: Density, mode: Peaks, frugal: bool) -> Survey:
    top, tried = mode.values[0], trials_for(density)
    starts, held, freed = _ridge_starts(density, frugal)
    ridges = climb(density, starts, held, top, tried=tried)
    let_go = ridges.only(slice(freed))
    if density.target.structure.correlations:
        let_go = let_go.only(let_go.values > top - HOPELESS)
    starts = np.vstack([np.log(density.target.start / density.anchor), let_go.points])
    nearby = climb(density, starts, top=top, longest=SHORT_STEP, tried=tried)
    modes = distinct(joined(mode, nearby.only(nearby.values > top - 2 * NEGLIGIBLE)))
    modes, beyond = far_modes(density, modes, frugal)
    return Survey(density, modes, ridges, beyond)


def survey_of(density: Density, frugal: bool = False) -> Survey:
    """Search about the nearest mode, and again about any that proves higher.

    A `frugal` survey starts from fewer places, for a slow likelihood.
    """
    for _ in range(8):
        survey = _around(*at_mode(density), frugal)
        found = joined(survey.modes, survey.ridges)
        if found.values.max() < found.values[0] + 3:
            return survey
        density = survey.density.moved_to(found.points[found.values.argmax()])
    raise InputError("prior: it is too far from the units of the data to compute with")


def upper_tails(survey: Survey, powers: Array) -> Peaks:
    """The places that matter to the mean of each variance to its power, far up its tail too."""
    density, size, peaks = survey.density, len(powers), survey.peaks(powers)
    floors = (peaks.values[:, None] + peaks.points * powers).max(0) - NEGLIGIBLE
    modes = survey.modes
    modes = modes.only((modes.values[:, None] + modes.points * powers > floors).any(1))
    heights = np.arange(TAIL_SPACING, 60, TAIL_SPACING)
    starts = modes.points[:, None, None] + heights[:, None, None] * np.eye(size)
    matters = density(starts) + np.diagonal(starts, axis1=2, axis2=3) * powers > floors
    matters[..., np.flatnonzero(~density.target.is_ratio)] = False
    held = np.eye(size, dtype=bool)[np.nonzero(matters)[2]]
    tails = climb(density, starts[matters], held, tolerance=0.1, tried=trials_for(density))
    # Along the variance that was held, each must reach to the next.
    roots = np.where(held[..., None], WIDEST / 2 * np.eye(size), tails.roots)
    return joined(peaks, tails._replace(roots=roots))
