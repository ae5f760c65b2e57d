"""Draw all K effects, and keep only their sums.

Split each stratum's noise along the constant vector, along its centred group means, and the rest:
two normals and a chi-square. The sums then have exactly the law that K separate draws would give.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from vcgibbs.compiled import formula
from vcgibbs.model.data import Array
from vcgibbs.model.one_way.conditionals import effect_conditional
from vcgibbs.model.one_way.scaled import Model
from vcgibbs.samplers.one_way.state import Parameters, Sums


class OneSize(NamedTuple):
    """A stratum: the groups of one size, and the constants that pool it with those before."""

    groups: float
    size: float
    mean: float  # of the group means
    root_ss: float  # the root of their sum of squares about it
    mean_sd: float  # of the mean of as many standard normals as there are groups
    share: float  # of the groups so far
    weighted_share: float  # of the observations so far
    gap: float  # from the mean of the observations before


class StratumNoise(NamedTuple):
    """Of a stratum's standard normal noise."""

    mean: float
    along_data: float
    rest: float  # the squared length of what remains


def strata_table(model: Model) -> Array:
    """A row for each stratum, with the fields of a OneSize."""
    count, size, mean, _ = model.strata.T
    weight = count * size
    mean_so_far = np.cumsum(weight * mean) / np.cumsum(weight)
    gap = mean - np.append(mean[0], mean_so_far[:-1])
    shares = count / np.cumsum(count), weight / np.cumsum(weight)
    return np.ascontiguousarray(np.column_stack([model.strata, count**-0.5, *shares, gap]))


@formula
def load_stratum(strata: Array, i: int) -> OneSize:
    row = strata[i]
    return OneSize(row[0], row[1], row[2], row[3], row[4], row[5], row[6], row[7])


@formula
def draw_noise(stratum: OneSize, rng: Generator) -> StratumNoise:
    count = stratum.groups
    mean = rng.standard_normal() * stratum.mean_sd
    along_data = rng.standard_normal() if count > 1 else 0.0
    rest = 2 * rng.standard_gamma(count / 2 - 1) if count > 2 else 0.0
    return StratumNoise(mean, along_data, rest)


@formula
def no_noise(stratum: OneSize) -> StratumNoise:
    """What gives the sums their expected values, as K grows."""
    return StratumNoise(0.0, 0.0, stratum.groups)


@formula
def stratum_sums(stratum: OneSize, parameters: Parameters, noise: StratumNoise) -> Sums:
    """The sums over one stratum."""
    size, root_ss = stratum.size, stratum.root_ss
    w, u, v = effect_conditional(size, parameters.between, parameters.within)
    sd = math.sqrt(v)
    mean = w * (stratum.mean - parameters.mu) + sd * noise.mean
    along_data = w * root_ss + sd * noise.along_data
    misfit = u * root_ss - sd * noise.along_data
    squares = along_data**2 + v * noise.rest
    return Sums(
        mean,
        squares,
        mean,
        size * squares,
        size * root_ss * along_data,
        size * (misfit**2 + v * noise.rest),
    )


@formula
def pooled(stratum: OneSize, before: Sums, own: Sums) -> Sums:
    """The sums over the strata so far, by Welford's update."""
    gap, weighted_gap = own.mean - before.mean, own.mean - before.weighted_mean
    data_gap = stratum.gap
    count = stratum.groups * (1 - stratum.share)
    weight = stratum.groups * stratum.size * (1 - stratum.weighted_share)
    return Sums(
        before.mean + stratum.share * gap,
        before.squares + (own.squares + count * gap**2),
        before.weighted_mean + stratum.weighted_share * weighted_gap,
        before.weighted_squares + (own.weighted_squares + weight * weighted_gap**2),
        before.weighted_products + (own.weighted_products + weight * weighted_gap * data_gap),
        before.weighted_misfit + (own.weighted_misfit + weight * (data_gap - weighted_gap) ** 2),
    )


@formula
def add_stratum(
    stratum: OneSize, parameters: Parameters, noise: StratumNoise, before: Sums
) -> Sums:
    """The sums over the strata so far. The first starts them afresh."""
    own = stratum_sums(stratum, parameters, noise)
    return pooled(stratum, before, own) if stratum.share < 1 else own
