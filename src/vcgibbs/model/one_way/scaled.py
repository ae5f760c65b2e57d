"""Data and prior, centred and scaled together."""

from typing import NamedTuple

import numpy as np

from vcgibbs.errors import InputError
from vcgibbs.model.data import MAX_OBSERVATIONS, Array, Data, Groups
from vcgibbs.model.prior import Prior, Priors, as_priors, check_proper, in_units


class Model(NamedTuple):
    """The one-way model's data and prior, measured from `origin` in multiples of `unit`.

    Attributes:
        strata: A row for each group size: the number of such groups, their size, the mean of
            their means, and the root of the sum of squares of their means about it.
        v2: The variance of all the group means, as in Rosenthal (1995).
        origin: The mean of the group means, in the data's units.
    """

    strata: Array
    groups: float
    observations: float
    ss_within: float
    v2: float
    prior: Priors
    origin: float
    unit: float


def make_model(data: Data, prior: Prior | Priors, unit: float = 1.0) -> Model:
    """Check that the posterior exists, and centre and scale data and prior together."""
    if data.observations > MAX_OBSERVATIONS * (1 + 1e-12):
        raise InputError(f"{data.observations:g} observations are more than the limit of 1e24")
    check_proper(prior, data.groups, data.observations, data.ss_within)
    between, within, mu0, mu_variance = as_priors(prior)
    unit = float(unit)
    square = unit * unit
    return Model(
        np.column_stack([data.counts, data.sizes, data.means / unit, np.sqrt(data.ss) / unit]),
        data.groups,
        data.observations,
        float(data.ss_within / square),
        data.v2 / square,
        Priors(
            in_units(between, unit),
            in_units(within, unit),
            float(mu0 - data.ybar) / unit,
            mu_variance / square,
        ),
        float(data.ybar),
        unit,
    )


def in_data_units(model: Model, parameters: Array) -> Array:
    """Convert (σθ², σe², μ), along the last axis, from the model's units to the data's."""
    return parameters * [model.unit**2, model.unit**2, model.unit] + [0, 0, model.origin]


def in_model_units(model: Model, parameters: Array) -> Array:
    """The inverse of `in_data_units`."""
    return (parameters - [0, 0, model.origin]) / [model.unit**2, model.unit**2, model.unit]


def group_means(model: Model, groups: Groups) -> Array:
    """The group means in the model's units."""
    return (groups.offsets - groups.offsets.mean()) / model.unit


def log_scale(triples: Array) -> Array:
    """Parameters, or points (r, s, t), with the two positive components as logarithms."""
    return np.concatenate([np.log(triples[..., :2]), triples[..., 2:]], axis=-1)
