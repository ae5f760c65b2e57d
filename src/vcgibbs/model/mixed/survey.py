"""Where a posterior's mass is, and where its moments are. All that follows rests on one survey.

Besides its modes, a posterior can have long ridges: a vague prior leaves a plateau where a variance
is near 0, and there another variance may take its place. No climb from the mode would find such a
ridge, so each set of variances is held low in turn while the others are fitted again.
"""

import itertools
from typing import NamedTuple

import numpy as np

from vcgibbs.errors import InputError
from vcgibbs.model.data import Array
from vcgibbs.model.mixed.climbing import SHORT_STEP, WIDEST, Peaks, at_mode, climb, distinct, joined
from vcgibbs.model.mixed.conflict import far_modes
from vcgibbs.model.mixed.density import Density

NEAR_ZERO = 4.0  # in a log variance, below the size at which the data begin to feel it
NEGLIGIBLE = 16.0  # a fall in log mass
TAIL_SPACING = 3.0  # in a log variance


class Survey(NamedTuple):
    """The places that matter.

    Attributes:
        density: Anchored at the highest mode.
        modes: All that were found, however low.
        ridges: Points at which some variances were held and the others fitted.
        beyond: By factor, the greatest log density that a mode above the box could have.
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
    unfelt[: density.factors] = np.minimum(1, 1 / (target.box.sizes * density.ratios))
    return np.log(np.where(floors > 0, floors / density.anchor, unfelt * np.exp(-NEAR_ZERO)))


def _around(density: Density, mode: Peaks) -> Survey:
    size, top = len(density.anchor), mode.values[0]
    sets = np.array(list(itertools.product([False, True], repeat=size - density.student))[1:])
    sets = np.pad(sets, ((0, 0), (0, int(density.student))))
    lows, singles = _near_zero(density) * sets, np.eye(size, dtype=bool)
    usual = np.log(density.target.start / density.anchor)  # the mode itself may be on a plateau
    starts = np.vstack([lows, lows / 2, np.diag(usual / 2), np.diag(usual)])
    ridges = climb(density, starts, np.vstack([sets, sets, singles, singles]), top)
    starts = np.vstack([usual, ridges.points[: len(lows)]])
    nearby = climb(density, starts, top=top, longest=SHORT_STEP)
    modes = distinct(joined(mode, nearby.only(nearby.values > top - 2 * NEGLIGIBLE)))
    modes, beyond = far_modes(density, modes)
    return Survey(density, modes, ridges, beyond)


def survey_of(density: Density) -> Survey:
    """Search about the nearest mode, and again about any that proves higher."""
    for _ in range(8):
        survey = _around(*at_mode(density))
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
    held = np.eye(size, dtype=bool)[np.nonzero(matters)[2]]
    tails = climb(density, starts[matters], held, tolerance=0.1)
    # Along the variance that was held, each must reach to the next.
    roots = np.where(held[..., None], WIDEST / 2 * np.eye(size), tails.roots)
    return joined(peaks, tails._replace(roots=roots))
