"""Restricted maximum likelihood: the mode under flat priors on log variances and coefficients."""

import math

import numpy as np
from numpy.random import Generator

from vcgibbs.model.data import Array
from vcgibbs.model.mixed.climbing import Peaks, at_mode, joined
from vcgibbs.model.mixed.density import FARTHEST, Density, Model
from vcgibbs.model.mixed.locating import locate
from vcgibbs.model.mixed.problem import Problem
from vcgibbs.model.prior import VarianceLaw

STEP = 0.003  # of a difference, in standard errors


def _highest(problem: Problem, rng: Generator) -> tuple[Density, Peaks]:
    survey = locate(problem, rng)
    found = joined(survey.modes, survey.ridges)
    return at_mode(survey.density.moved_to(found.points[found.values.argmax()]), 1e-11)


def reml(problem: Problem, posterior: Density, rng: Generator) -> Array:
    """The variances and then the coefficients. The posterior lends any polynomial that it has."""
    count = problem.variances

    def without_prior(model: Model) -> Model:
        laws, start = (VarianceLaw(0.0, 0.0),) * count, problem.model.start[:count]
        rows = model.rows[:0]
        return model._replace(laws=laws, rows=rows, freedom=math.inf, start=start, marginal=None)

    no_moments = np.zeros(len(problem.orders))
    problem = problem._replace(model=without_prior(problem.model), orders=no_moments)
    lent = problem._replace(model=without_prior(posterior.model), many_levels=False)
    best, mode = _highest(lent if problem.many_levels else problem, rng)
    if (
        problem.many_levels
        and posterior.model.box.at_edge(posterior.model.box.coordinates(best.ratios)).any()
    ):
        # The prior has taken the posterior, and so the polynomial, elsewhere.
        best, mode = _highest(problem, rng)
    top, *at_zero = best(-FARTHEST / 2 * np.eye(count + 1, count, -1))
    steps = STEP * mode.roots[0].T
    for _ in range(3 if problem.interpolated else 0):  # Newton steps on the likelihood itself
        best = Density(problem.model, best.anchor, best.centre, best.root)
        slopes = (best.factorised(steps)[0] - best.factorised(-steps)[0]) / (2 * STEP)
        best = best.moved_to(mode.roots[0] @ slopes)
        if np.abs(slopes).max() < 1e-3:
            break
    variances = np.where(np.array(at_zero) > top - 1e-9, 0, best.anchor)
    return np.append(variances, problem.as_given(best.centre))
