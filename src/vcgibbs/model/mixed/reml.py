"""Restricted maximum likelihood: the mode under flat priors on log variances and coefficients."""

import math

import numpy as np
from numpy.random import Generator

from vcgibbs.model.data import Array
from vcgibbs.model.mixed.climbing import Peaks, at_mode, joined
from vcgibbs.model.mixed.density import FARTHEST, Density, Target
from vcgibbs.model.mixed.locating import locate
from vcgibbs.model.mixed.reduced import Reduced
from vcgibbs.model.prior import VarianceLaw

STEP = 0.003  # of a difference, in standard errors


def _highest(reduced: Reduced, rng: Generator) -> tuple[Density, Peaks]:
    survey = locate(reduced, rng)
    found = joined(survey.modes, survey.ridges)
    return at_mode(survey.density.moved_to(found.points[found.values.argmax()]), 1e-11)


def reml(reduced: Reduced, posterior: Density, rng: Generator) -> Array:
    """The variances and then the coefficients. The posterior lends any polynomial that it has."""
    count = reduced.variances

    def without_prior(target: Target) -> Target:
        laws, start = (VarianceLaw(0.0, 0.0),) * count, reduced.target.start[:count]
        rows = target.rows[:0]
        return target._replace(laws=laws, rows=rows, freedom=math.inf, start=start, marginal=None)

    no_moments = np.zeros(len(reduced.orders))
    reduced = reduced._replace(target=without_prior(reduced.target), orders=no_moments)
    lent = reduced._replace(target=without_prior(posterior.target), many_levels=False)
    best, mode = _highest(lent if reduced.many_levels else reduced, rng)
    if (
        reduced.many_levels
        and posterior.target.box.at_edge(posterior.target.box.coordinates(best.ratios)).any()
    ):
        # The prior has taken the posterior, and so the polynomial, elsewhere.
        best, mode = _highest(reduced, rng)
    top, *at_zero = best(-FARTHEST / 2 * np.eye(count + 1, count, -1))
    steps = STEP * mode.roots[0].T
    for _ in range(3 if reduced.interpolated else 0):  # Newton steps on the likelihood itself
        best = Density(reduced.target, best.anchor, best.centre, best.root)
        slopes = (best.factorised(steps)[0] - best.factorised(-steps)[0]) / (2 * STEP)
        best = best.moved_to(mode.roots[0] @ slopes)
        if np.abs(slopes).max() < 1e-3:
            break
    variances = np.where(np.array(at_zero) > top - 1e-9, 0, best.anchor)
    return np.append(variances, reduced.as_given(best.centre))
