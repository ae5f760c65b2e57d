"""Means, standard deviations and quantiles, from a weighted sample of the log variances."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from scipy.special import ndtr, ndtri

from vcgibbs.model.data import Array
from vcgibbs.model.interface import MomentErrors, Summary
from vcgibbs.model.mixed.density import Density, variances_at
from vcgibbs.model.mixed.lattice import PRIMITIVE_ROOTS
from vcgibbs.model.mixed.mixture import Mixture
from vcgibbs.model.mixed.moments import Averager, Estimate
from vcgibbs.model.mixed.reduced import Reduced
from vcgibbs.model.mixed.sample import STANDARD_ERROR, Sample, small_sample, weighted_quantiles
from vcgibbs.model.parameters import sd_of, share_of

COEFFICIENT_WORK = 4e8  # points × coefficients³ in each batch, to begin with
UNKNOWN = 0.3  # a moment with this relative error has no digit
Summarised = dict[str, tuple[Summary, MomentErrors]]


def normal_quantiles(weights: Array, means: Array, sds: Array, levels: Sequence[float]) -> Array:
    """Of mixtures of normal laws, a row a mixture, by Newton's method within a bracket."""
    found = {}
    for level in set(levels):
        own = means + ndtri(level) * sds
        low, high, x = own.min(1), own.max(1), np.median(own, 1)
        scale = np.median(sds, 1)
        for _ in range(200):
            z = (x[:, None] - means) / sds
            excess = ndtr(z) @ weights - level
            if (np.abs(excess) < 1e-4 * min(level, 1 - level)).all():
                break
            slope = (np.exp(-z * z / 2) / sds) @ weights / math.sqrt(2 * math.pi)
            low, high = np.where(excess < 0, x, low), np.where(excess > 0, x, high)
            step = x - excess / np.maximum(slope, 1e-30 / scale)
            x = np.where((low <= step) & (step <= high), step, (low + high) / 2)
        found[level] = x
    return np.column_stack([found[level] for level in levels])


def coefficient_moments(reduced: Reduced, density: Density, points: Array) -> Array:
    """Given each point, the coefficients' means less the origin, and then their sds."""

    def of_block(block: Array) -> Array:
        law = reduced.to_coefficients @ density.coefficient_law(block)
        return np.stack([reduced.fitted + law[..., 0], np.linalg.norm(law[..., 1:], axis=2)], 1)

    return density.in_blocks(of_block, points).swapaxes(0, 1)


def _summary(
    origin: float, mean: Estimate, variance: Estimate, quantiles: Array, order: float
) -> tuple[Summary, MomentErrors]:
    """With the moments that exist, which are those below `order`. The mean is from `origin`."""
    summary, errors = Summary(None, None, *quantiles.tolist()), MomentErrors(None, None)
    if order > 1:
        errors = errors._replace(mean=math.inf)
        if mean.error <= UNKNOWN * (abs(mean.value) + np.ptp(quantiles)):
            summary = summary._replace(mean=float(origin + mean.value))
            errors = errors._replace(mean=mean.error)
    if order > 2:
        errors, sd = errors._replace(sd=math.inf), math.sqrt(variance.value)
        if variance.error <= UNKNOWN * variance.value:
            summary = summary._replace(sd=sd)
            errors = errors._replace(sd=math.sqrt(variance.value + variance.error) - sd)
    return summary, errors


def of_variances(
    reduced: Reduced, density: Density, sample: Sample, levels: Sequence[float]
) -> tuple[Summarised, Summarised]:
    """Of the variances and their roots; and of the shares."""
    (points, weights, _), count = sample, reduced.variances
    variances = variances_at(density, points)[:, :count]
    average, orders = Averager(density, sample), reduced.orders[:count]

    def of_power(i: int, power: float, quantiles: Array) -> tuple[Summary, MomentErrors]:
        unit, growth = density.anchor[i] ** power, power * (np.arange(count) == i)
        excess = unit * np.expm1(power * points[:, i])  # over its value at the anchor
        mean = average(excess, orders - growth)
        variance = average((excess - mean.value) ** 2, orders - 2 * growth)
        return _summary(unit, mean, variance, quantiles**power, orders[i] / power)

    found, roots, shares = {}, {}, {}
    for i, each in enumerate(reduced.design.parameters[:count]):
        quantiles = weighted_quantiles(variances[:, i], weights, levels)
        found[each.name] = of_power(i, 1, quantiles)
        roots[sd_of(each).name] = of_power(i, 0.5, quantiles)
        if each.kind == "between" and count > 1:
            share = variances[:, i] / variances.sum(1)
            mean, quantiles = average(share, orders), weighted_quantiles(share, weights, levels)
            variance = average((share - mean.value) ** 2, orders)
            shares[share_of(each).name] = _summary(0, mean, variance, quantiles, math.inf)
    return found | roots, shares


def of_coefficients(
    reduced: Reduced, density: Density, mixture: Mixture, levels: Sequence[float], rng: Generator
) -> Summarised:
    """Given the variances they are normal, so that a smaller sample is usually enough."""
    count, affordable = reduced.variances, min(COEFFICIENT_WORK / max(density.size, 1) ** 3, 8000)
    for size in (size for size in PRIMITIVE_ROOTS if 4 * size > affordable):
        sample = small_sample(density, mixture, size, rng)
        means, sds = coefficient_moments(reduced, density, sample.points).mT
        centres = means[:, sample.weights.argmax()]
        means = means - centres[:, None]
        quantiles = normal_quantiles(sample.weights, means, sds, levels)
        below = (ndtr((end[:, None] - means) / sds) * sample.weights for end in quantiles.T[:3])
        if all((sample.standard_errors(each) < STANDARD_ERROR).all() for each in below):
            break

    found, average = {}, Averager(density, sample)
    for j, each in enumerate(reduced.design.parameters[count:]):
        order, origin = reduced.orders[count + j], reduced.origin[j] + centres[j]
        mean = average(means[j], np.full(count, math.inf))
        # If its prior is flat, its variance grows with a factor's, and has the same far tail.
        decays = np.maximum(reduced.orders[:count], order / 2) - 1
        variance = average(sds[j] ** 2 + (means[j] - mean.value) ** 2, decays)
        found[each.name] = _summary(origin, mean, variance, origin + quantiles[j], order)
    return found
