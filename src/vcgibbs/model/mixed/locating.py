"""Survey a posterior, making the polynomials on the way if its likelihood must be interpolated."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from vcgibbs.errors import InputError
from vcgibbs.model.data import Array
from vcgibbs.model.mixed.box import EDGE, RatioBox
from vcgibbs.model.mixed.density import Density, Target, first_density
from vcgibbs.model.mixed.interpolation import with_marginal_interpolated, with_products_interpolated
from vcgibbs.model.mixed.mixture import Mixture
from vcgibbs.model.mixed.polynomial import Goal
from vcgibbs.model.mixed.reduced import Reduced
from vcgibbs.model.mixed.survey import Survey, survey_of

MAX_TERMS = 3000  # of a polynomial
COARSE = 0.5  # the error in the log density at which a polynomial that places the box stops ...
ROUGH = 40.0  # ... and past which the box is placed again, being still needlessly wide
DROP = 11.0  # the box holds the log density down to this far below its top ...
MOMENT_DROP = 4.0  # ... and a moment's integrand to this far; the rest is extrapolated
TOLERANCE = 2e-3  # of the last polynomial, in the log density
STALLED = 0.03  # if its error is still this large after MAX_TERMS, a wider box would be worse
FEW_LEVELS = 300  # with fewer in the dense block, terms are cheap enough to ask for more


class Extent(NamedTuple):
    """The least and the greatest of the box's coordinates, and of σe², among some points."""

    least: Array
    most: Array
    withins: Array


def _extents(survey: Survey, error: float, powers: Array, rng: Generator) -> tuple[Extent, Extent]:
    """Of the points that surely matter, and of those that may, given the polynomial's error.

    The box is placed by the second and judged by the first, or chance would keep it moving.
    """
    density, slack = survey.density, 4 + 2 * error
    peaks = survey.peaks(powers, slack)
    shares = np.full(len(peaks.points), 1 / len(peaks.points))
    spreads = (Mixture(shares, peaks.points, peaks.roots * times) for times in (1, 2, 5, 20))
    points = np.vstack([peaks.points, *(each.draw(1500, rng) for each in spreads)])
    fall, tilt = peaks.values.max() - density(points), (points * powers).max(1)
    excess = np.minimum(fall - DROP, fall - tilt - MOMENT_DROP)

    def extent(points: Array) -> Extent:
        places, withins = density.in_box(points), density.ratios_at(points)[1] ** 2
        return Extent(places.min(0), places.max(0), np.array([withins.min(), withins.max()]))

    return extent(points[excess < 0]), extent(points[excess < slack])


def started_inside(target: Target, variances: Array) -> Density:
    """Anchored at these variances, moved so that their ratios are inside the box."""
    box, start = target.box, variances.copy()
    place = np.clip(box.coordinates(target.ratios_of(start)), 1e-9, 1 - 1e-9)
    start[: len(place)] = box.ratios(place) * np.where(target.is_ratio, target.within_of(start), 1)
    return first_density(target._replace(start=np.clip(start, *target.limits)))


def _interpolated(
    reduced: Reduced, box: RatioBox, withins: Array, goal: Goal
) -> tuple[Target, float]:
    """The model with its polynomials on this box, and about their largest error."""
    target, error = reduced.target._replace(box=box), 0.0
    if reduced.many_levels:
        target, error = with_products_interpolated(target, goal)
    if reduced.many_coefficients:
        # With more terms than this, the polynomial would be as slow as what it stands for.
        terms = min(len(reduced.fitted) ** 3 // 50, MAX_TERMS)
        finer = Goal(goal.tolerance / 4, terms)
        quicker, more = with_marginal_interpolated(target, withins * [0.99, 1.01], finer)
        if more <= goal.tolerance:
            return quicker, error + more
    return target, error


def _first_box(target: Target, modes: Array | None) -> tuple[RatioBox, Array]:
    """And the range of σe². They hold the modes if those are known, and else all that is usual."""
    whole, points = target.box, target.start[None] if modes is None else modes
    logs = np.minimum([whole.logs_of(target.ratios_of(row)) for row in points], whole.high)
    low = 0 * logs[0] if modes is None else np.maximum(logs.min(0) - 3, 0)
    box = whole._replace(low=low, high=np.minimum(logs.max(0) + 3, whole.high), centre=logs[0])
    withins = [target.within_of(row) for row in points]
    return box, np.array([min(withins) / 10, max(withins) * 10])


def _coarse(stage: int, box: RatioBox) -> Goal:
    return Goal(COARSE, stage * (4 + 7 * len(box.sizes)))


def first_look(reduced: Reduced) -> tuple[Survey, float]:
    """A coarse survey of the usual variances, and about its error in the log density."""
    box, withins = _first_box(reduced.target, None)
    target, error = _interpolated(reduced, box, withins, _coarse(1, box))
    return survey_of(started_inside(target, target.start)), error


def locate(
    reduced: Reduced,
    rng: Generator,
    tolerance: float = TOLERANCE,
    keep_wide: bool = False,
    modes: Array | None = None,
) -> Survey:
    """The survey of the posterior. `modes` are any that are known, as variances, the best first.

    A slow likelihood is first interpolated coarsely, on a box that grows where it cuts the
    posterior off and shrinks elsewhere. The last polynomial is good to `tolerance`. With
    `keep_wide` the box never shrinks, which is safer for a thin curved ridge.
    """
    exact = reduced.target
    if not reduced.interpolated:
        return survey_of(started_inside(exact, exact.start))

    if reduced.layout and reduced.layout.crossed_effects < FEW_LEVELS:
        tolerance /= 4
    sizes, ceiling, fine = exact.box.sizes, exact.box.high, False
    (box, withins), start = _first_box(exact, modes), exact.start if modes is None else modes[0]
    for stage in range(1, 21):
        goal = Goal(tolerance, MAX_TERMS) if fine else _coarse(stage, box)
        try:
            target, error = _interpolated(reduced, box, withins, goal)
        except np.linalg.LinAlgError:  # the box has grown until rounding swallows a pivot
            ceiling = np.minimum(ceiling, np.log(sizes) + (box.high - np.log(sizes)).max() - 1)
            box = box._replace(high=np.minimum(box.high, ceiling))
            continue
        if fine and error > STALLED:
            break
        survey = survey_of(started_inside(target, start))
        sure, possible = _extents(survey, error, reduced.powers, rng)
        near = EDGE * (1 if fine else sure.most - sure.least)
        below = (sure.least < near) & (box.low > 0)
        above = (sure.most > 1 - near) & (box.high < ceiling)
        cut = (below | above).any()
        if target.marginal:
            cut |= sure.withins[0] < withins[0] or sure.withins[1] > withins[1]
        if fine and not cut:
            return survey

        margin = 0.06 * (possible.most - possible.least)
        least, most = possible.least - margin, possible.most + margin
        if fine or keep_wide:
            least, most = np.minimum(least, 0), np.maximum(most, 1)
        fine |= not cut and error < ROUGH
        growth = np.clip(box.high - box.low, 0.5 if fine else 3, 6)
        low = np.maximum(box.logs(least) - below * growth, 0)
        high = np.minimum(box.logs(most) + above * growth, ceiling)
        box = box._replace(low=low, high=high, centre=box.logs_of(survey.density.ratios))
        start, withins = survey.density.anchor, possible.withins
    raise InputError(
        "the posterior is too wide to compute for a design of this size; do the factors have so "
        "many levels that they fit the rows almost exactly? Then drop one. Or is the prior vague, "
        "or not in the units of the data?"
    )
