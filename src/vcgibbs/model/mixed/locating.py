"""Survey a posterior, making the polynomials on the way if its likelihood must be interpolated."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from vcgibbs.errors import InputError
from vcgibbs.model.data import Array
from vcgibbs.model.mixed.box import EDGE, RatioBox
from vcgibbs.model.mixed.conflict import highest_variance
from vcgibbs.model.mixed.density import Target, first_density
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


def _started_inside(target: Target, variances: Array) -> Target:
    """With these variances as its start, moved so that their ratios are inside the box."""
    factors, start, within = len(target.box.sizes), variances.copy(), target.within_of(variances)
    place = target.box.coordinates(start[:factors] / within)
    start[:factors] = within * target.box.ratios(np.clip(place, 1e-9, 1 - 1e-9))
    return target._replace(start=np.clip(start, *target.limits))


def _interpolated(
    reduced: Reduced, box: RatioBox, withins: Array, aim: Goal
) -> tuple[Target, float]:
    """The model with its polynomials on this box, and about their largest error."""
    target, error = reduced.target._replace(box=box), 0.0
    if reduced.many_levels:
        target, error = with_products_interpolated(target, aim)
    if reduced.many_coefficients:
        # With more terms than this, the polynomial would be as slow as what it stands for.
        terms = min(len(reduced.fitted) ** 3 // 50, MAX_TERMS)
        finer = Goal(aim.tolerance / 4, terms)
        quicker, more = with_marginal_interpolated(target, withins * [0.99, 1.01], finer)
        if more <= aim.tolerance:
            return quicker, error + more
    return target, error


def locate(
    reduced: Reduced, rng: Generator, tolerance: float = TOLERANCE, keep_wide: bool = False
) -> Survey:
    """The survey of the posterior.

    A slow likelihood is first interpolated coarsely, on a box that grows until no mode can lie
    above it. The box then shrinks to the posterior, where the last polynomial is good to
    `tolerance`. With `keep_wide` it never shrinks, which is safer for a thin curved ridge.
    """
    exact = reduced.target
    if not reduced.interpolated:
        return survey_of(first_density(_started_inside(exact, exact.start)))

    if reduced.layout and len(reduced.layout.owners) < FEW_LEVELS:
        tolerance /= 4
    sizes, ceiling, start = exact.box.sizes, exact.box.high, exact.start
    logs = np.minimum(np.log1p(sizes * start[: len(sizes)] / exact.within_of(start)), ceiling)
    box = RatioBox(sizes, 0 * sizes, np.minimum(logs + 3, ceiling), logs)
    withins = exact.within_of(start) * np.array([0.1, 10])
    beyond, fine = None, False  # the first is known once the box has grown far enough
    for stage in range(1, 25):
        aim = Goal(tolerance, MAX_TERMS) if fine else Goal(COARSE, stage * (4 + 7 * len(sizes)))
        try:
            target, error = _interpolated(reduced, box, withins, aim)
        except np.linalg.LinAlgError:  # the box has grown until rounding swallows a pivot
            ceiling = np.minimum(ceiling, np.log(sizes) + (box.high - np.log(sizes)).max() - 1)
            box = box._replace(high=np.minimum(box.high, ceiling))
            continue
        if fine and error > STALLED:
            break
        survey = survey_of(first_density(_started_inside(target, start)))
        density, top = survey.density, survey.modes.values[0]
        sure, possible = _extents(survey, error, reduced.powers, rng)
        if beyond is None:
            may_hide = (survey.beyond > top - 2 * DROP - 2 * error) & (box.high < ceiling)
            if may_hide.any():
                reach = np.log1p(sizes * highest_variance(density) / possible.withins[0])
                reach = np.clip(reach, box.high + 3, box.high + 12)
                box = box._replace(high=np.where(may_hide, np.minimum(reach, ceiling), box.high))
                continue
            beyond = survey.beyond - top
        near = EDGE * (1 if fine else sure.most - sure.least)
        below = (sure.least < near) & (box.low > 0)
        above = (sure.most > 1 - near) & (box.high < ceiling)
        cut = (below | above).any()
        if target.marginal:
            cut |= sure.withins[0] < withins[0] or sure.withins[1] > withins[1]
        if fine and not cut:
            return survey._replace(beyond=beyond + top)

        margin = 0.06 * (possible.most - possible.least)
        least, most = possible.least - margin, possible.most + margin
        if fine or keep_wide:
            least, most = np.minimum(least, 0), np.maximum(most, 1)
        fine |= not cut and error < ROUGH
        growth = np.clip(box.high - box.low, 0.5 if fine else 3, 6)
        low = np.maximum(box.logs(least) - below * growth, 0)
        high = np.minimum(box.logs(most) + above * growth, ceiling)
        box = RatioBox(sizes, low, high, np.log1p(sizes * density.ratios))
        start, withins = density.anchor, possible.withins
    raise InputError(
        "the posterior is too wide to compute for a design of this size; do the factors have so "
        "many levels that they fit the rows almost exactly? Then drop one. Or is the prior vague, "
        "or not in the units of the data?"
    )
