"""Means, standard deviations and quantiles, from a weighted sample of the log variances."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from scipy import linalg
from scipy.special import ndtr, ndtri

from vcgibbs.model.data import Array
from vcgibbs.model.interface import MomentErrors, Summary
from vcgibbs.model.mixed.density import Density, variances_at
from vcgibbs.model.mixed.lattice import PRIMITIVE_ROOTS
from vcgibbs.model.mixed.moments import Averager, Estimate
from vcgibbs.model.mixed.proposal import Proposal
from vcgibbs.model.mixed.reduced import Reduced
from vcgibbs.model.mixed.sample import (
    BATCH,
    LEAST_BATCHES,
    STANDARD_ERROR,
    Sample,
    check_accuracy,
    fixed_sample,
)
from vcgibbs.model.mixed.structure import Structure
from vcgibbs.model.mixed.warp import weighted_quantiles
from vcgibbs.model.parameters import reported, sd_of, share_of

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


def _growths(structure: Structure, count: int) -> Array:
    """Indexed (the user's variance, a variance inside): 1 if the first grows with the second."""
    return linalg.block_diag(*structure.to_user, np.eye(count - structure.columns)) != 0


def of_variances(
    reduced: Reduced, density: Density, sample: Sample, levels: tuple[float, ...]
) -> Summarised:
    """Of the variances, their roots, the correlations and the shares."""
    (points, weights, _), count = sample, reduced.variances
    values = reduced.as_written(variances_at(density, points))
    units, parameters = reduced.as_written(density.anchor[None])[0], reduced.design.parameters
    average, orders = Averager(density, sample), reduced.orders[:count]
    growths = _growths(density.target.structure, count)

    def of_power(i: int, power: float, quantiles: Array) -> tuple[Summary, MomentErrors]:
        unit = units[i] ** power
        excess = values[:, i] ** power - unit
        mean = average(excess, orders - power * growths[i])
        variance = average((excess - mean.value) ** 2, orders - 2 * power * growths[i])
        return _summary(unit, mean, variance, quantiles**power, orders[i] / power)

    def of_bounded(column: Array) -> tuple[Summary, MomentErrors]:
        mean, quantiles = average(column, orders), weighted_quantiles(column, weights, levels)
        return _summary(0, mean, average((column - mean.value) ** 2, orders), quantiles, math.inf)

    found, has_shares = {}, reported(parameters)[-1].kind == "share"
    for i, each in enumerate(parameters[: values.shape[1]]):
        if not each.is_variance:
            found[each.name] = of_bounded(values[:, i])
            continue
        quantiles = weighted_quantiles(values[:, i], weights, levels)
        found[each.name] = of_power(i, 1, quantiles)
        found[sd_of(each).name] = of_power(i, 0.5, quantiles)
        if each.kind == "between" and has_shares:
            found[share_of(each).name] = of_bounded(values[:, i] / values[:, :count].sum(1))
    return found


def of_coefficients(
    reduced: Reduced, proposal: Proposal, levels: Sequence[float], rng: Generator
) -> Summarised:
    """Given the variances they are normal, so that a smaller sample is usually enough."""
    density, first = proposal.warped.density, len(reduced.orders) - len(reduced.fitted)
    count, affordable = reduced.variances, min(COEFFICIENT_WORK / max(density.size, 1) ** 3, 8000)
    attempts = [(LEAST_BATCHES, size) for size in PRIMITIVE_ROOTS if 4 * size > affordable]
    for batches, size in [*attempts, (4 * LEAST_BATCHES, BATCH)]:
        sample = fixed_sample(proposal, batches, size, rng)
        means, sds = coefficient_moments(reduced, density, sample.points).mT
        centres = means[:, sample.weights.argmax()]
        means = means - centres[:, None]
        quantiles = normal_quantiles(sample.weights, means, sds, levels)
        below = (ndtr((end[:, None] - means) / sds) * sample.weights for end in quantiles.T[:3])
        error = max(sample.standard_errors(each).max(initial=0) for each in below)
        if error < STANDARD_ERROR:
            break
    check_accuracy(error)

    found, average = {}, Averager(density, sample)
    for j, each in enumerate(reduced.design.parameters[first:]):
        order, origin = reduced.orders[first + j], reduced.origin[j] + centres[j]
        mean = average(means[j], np.full(count, math.inf))
        # If its prior is flat, its variance grows with a factor's, and has the same far tail.
        decays = np.maximum(reduced.orders[:count], order / 2) - 1
        variance = average(sds[j] ** 2 + (means[j] - mean.value) ** 2, decays)
        found[each.name] = _summary(origin, mean, variance, origin + quantiles[j], order)
    return found
