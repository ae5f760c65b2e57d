"""Restricted maximum likelihood: the mode under flat priors on log variances and coefficients."""

import math

import numpy as np
from numpy.random import Generator

from vcgibbs.model.data import Array
from vcgibbs.model.mixed.climbing import FRUGAL, THOROUGH, Peaks, at_mode, climb, joined
from vcgibbs.model.mixed.density import FARTHEST, Density, Target
from vcgibbs.model.mixed.locating import locate
from vcgibbs.model.mixed.reduced import FLAT_IN_LOG, Reduced

STEP = 0.003  # of a difference, in standard errors


def _highest(reduced: Reduced, rng: Generator) -> tuple[Density, Peaks]:
    survey = locate(reduced, rng)
    found = joined(survey.modes, survey.ridges)
    return at_mode(survey.density.moved_to(found.points[found.values.argmax()]), 1e-11)


class _ByRoots:
    """A `climbing.Surface` of the Cholesky factors' entries, and then log σe².

    Their signs are free, so a singular covariance matrix is an ordinary point.
    """

    def __init__(self, density: Density) -> None:
        target, self.density = density.target, density
        self.structure, self.anchor = target.structure, density.ratios
        # A row's unit is its length, or else the least that the data would feel.
        units = np.sqrt(density.ratios + 1 / target.box.sizes)
        self.units = [units[places] for places, _ in self.structure.places]
        self.high = np.full(len(density.anchor), 1e6)
        self.low = -self.high

    def point_of(self, roots: list[Array], within: Array) -> Array:
        scaled = (root / unit[:, None, None] for root, unit in zip(roots, self.units, strict=True))
        return np.vstack([*(root[np.tril_indices(len(root))] for root in scaled), within.T]).T

    def roots(self, points: Array) -> list[Array]:
        found, entries = [], iter(points.T)
        for unit in self.units:
            found.append(np.zeros((len(unit), len(unit), len(points))))
            for i, j in zip(*np.tril_indices(len(unit)), strict=True):
                found[-1][i, j] = unit[i] * next(entries)
        return found

    def as_points(self, points: Array) -> Array:
        """Of the density."""
        ratios, found = self.structure.coordinates_of(self.roots(points)).T, points.copy()
        shifts = np.log(np.maximum(ratios / self.anchor, math.exp(-FARTHEST / 2)))
        within = self.density.within_shift(points)[:, None] * self.density.target.is_ratio
        found[:, : len(self.anchor)] = shifts + within
        return found

    def __call__(self, points: Array) -> Array:
        flat = points.reshape(-1, points.shape[-1])
        return self.density(self.as_points(flat)).reshape(points.shape[:-1])


def _with_correlations(reduced: Reduced, posterior: Density) -> Array:
    """By climbing from the posterior's mode, and if that is cheap from the usual start too."""
    target, count = reduced.target, len(reduced.target.laws)
    density = Density(target, posterior.anchor[:count], posterior.centre, posterior.root)
    surface, axes = _ByRoots(density), density.axes
    values = np.array([density.anchor] if reduced.interpolated else [density.anchor, target.start])
    roots = target.structure.roots(np.transpose([target.ratios_of(row) for row in values]))
    starts = surface.point_of(roots, np.log(values / density.anchor)[:, axes:])
    tried = FRUGAL if reduced.interpolated else THOROUGH
    found = climb(surface, starts, tolerance=1e-9, longest=1, tried=tried)
    best, top = found.points[[found.values.argmax()]], found.values.max()
    for i in range(axes):  # an entry is 0 if the likelihood cannot tell
        trial = np.where(np.arange(count) == i, 0, best)
        best = trial if abs(best[0, i]) < 0.01 and surface(trial)[0] > top - 1e-8 else best
    point = surface.as_points(best)
    sd = density.ratios_at(point)[1]
    with np.errstate(invalid="ignore"):  # a variance of 0 has no correlations
        of_terms = target.structure.as_written([sd * root for root in surface.roots(best)])[:, 0]
    coefficients = reduced.as_given(density.coefficient_law(point)[0, :, 0])
    return np.append(reduced.in_order(of_terms, sd[: count - axes] ** 2), coefficients)


def _without_correlations(reduced: Reduced, fitted: Target, rng: Generator) -> Array:
    count = len(reduced.target.laws)
    with_fitted = reduced._replace(target=fitted, many_levels=False)
    best, mode = _highest(with_fitted if reduced.many_levels else reduced, rng)
    if reduced.many_levels and fitted.box.at_edge(fitted.box.coordinates(best.ratios)).any():
        # The prior has taken the posterior, and so the polynomial, elsewhere.
        best, mode = _highest(reduced, rng)
    # The log likelihood at the mode, and then with each variance in turn near 0.
    top, *at_zero = best(-FARTHEST / 2 * np.eye(count + 1, count, -1))
    steps = STEP * mode.roots[0].T
    for _ in range(3 if reduced.interpolated else 0):  # Newton steps on the likelihood itself
        best = Density(reduced.target, best.anchor, best.centre, best.root)
        slopes = (best.factorised(steps)[0] - best.factorised(-steps)[0]) / (2 * STEP)
        best = best.moved_to(mode.roots[0] @ slopes)
        if np.abs(slopes).max() < 1e-3:
            break
    variances = np.where(np.array(at_zero) > top - 1e-9, 0, best.anchor)
    return np.append(reduced.as_written(variances[None])[0], reduced.as_given(best.centre))


def reml(reduced: Reduced, posterior: Density, rng: Generator) -> Array:
    """Each parameter; NaN for a correlation with a variance of 0.

    The posterior lends its mode, and any polynomial that it has.
    """
    count, structure = len(posterior.anchor) - posterior.student, reduced.target.structure

    def without_prior(target: Target) -> Target:
        return target._replace(
            structure=structure._replace(laws=(None,) * len(structure.laws)),
            laws=(FLAT_IN_LOG,) * count,
            independent=(),
            rows=target.rows[:0],
            freedom=math.inf,
            start=reduced.target.start[:count],
            marginal=None,
        )

    no_moments = np.zeros(len(reduced.orders))
    flat = reduced._replace(target=without_prior(reduced.target), orders=no_moments)
    if structure.correlations:
        return _with_correlations(flat, posterior)
    return _without_correlations(flat, without_prior(posterior.target), rng)
