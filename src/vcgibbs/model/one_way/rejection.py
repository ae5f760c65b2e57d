"""Exact, independent draws from the posterior, by rejection under a stepwise envelope."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vcgibbs.errors import InputError
from vcgibbs.model.data import Array
from vcgibbs.model.one_way.conditionals import mu_given_variances
from vcgibbs.model.one_way.density import at_ratio, log_density, log_free_density, log_offsets
from vcgibbs.model.one_way.mesh import BEND, Mesh, build_mesh
from vcgibbs.model.one_way.scaled import Model

BLOCK = 2**20  # proposals × strata at a time, to bound memory


class Posterior(NamedTuple):
    """A model, its mesh, and a log envelope and cumulative probability for each cell."""

    model: Model
    mesh: Mesh
    envelope: Array
    cumulative: Array


def exact_posterior(model: Model) -> Posterior:
    """Find the posterior of a model from `make_model`, for `draw_posterior` and `summarise`.

    Raises:
        InputError: If the prior is so far from the data that double precision cannot resolve it.
    """
    mesh = build_mesh(model)
    values, top = mesh.values, mesh.values.max()
    if max(values[[0, -1]].max(), values[:, [0, -1]].max()) > top - 25:
        raise InputError(
            "the posterior has mass on variances that differ by a factor above 1e80; "
            "the prior is too close to improper, or not in the units of the data"
        )
    high = sliding_window_view(values, (3, 3))[::2, ::2].max(axis=(2, 3))
    # The margin covers what the density can gain between the nine points of a resolved cell.
    envelope = high + BEND * (1 + top - high)
    mass = np.cumsum(np.exp(envelope - top) * np.outer(np.diff(mesh.x), np.diff(mesh.z)))
    return Posterior(model, mesh, envelope, mass / mass[-1])


def log_density_at(posterior: Posterior, between: Array, within: Array) -> Array:
    """The unnormalised log density of (log σθ², log σe²); −inf outside the prior's support."""
    model, anchor = posterior.model, posterior.mesh.anchor
    offset = np.log(within / anchor.within)
    ratio = at_ratio(model, np.log(between / anchor.between) - offset, anchor)
    first, second = model.prior.between, model.prior.within
    inside = (first.low <= between) & (between <= first.high)
    inside = inside & (second.low <= within) & (within <= second.high)
    return np.where(inside, log_free_density(model, ratio, offset - ratio.log_scale), -np.inf)


def _accepted(posterior: Posterior, proposals: int, rng: np.random.Generator) -> Array:
    model, mesh, envelope, cumulative = posterior
    i, j = np.divmod(np.searchsorted(cumulative, rng.random(proposals)), envelope.shape[1])
    x = mesh.x[i] + np.diff(mesh.x)[i] * rng.random(proposals)
    z = mesh.z[j] + np.diff(mesh.z)[j] * rng.random(proposals)
    ratio = at_ratio(model, x, mesh.anchor)
    gap = envelope[i, j] - log_density(model, ratio, z)
    if not (gap >= 0).all():
        raise ArithmeticError("the posterior density exceeds its envelope; draws would be inexact")
    offsets = np.column_stack(log_offsets(ratio, z))[rng.standard_exponential(proposals) > gap]
    return mesh.anchor * np.exp(offsets)


def draw_posterior(posterior: Posterior, draws: int, rng: np.random.Generator) -> Array:
    """Independent draws of (σθ², σe², μ), a row each, in the model's units."""
    blocks, missing = [], draws
    while missing > 0:
        proposals = min(missing + missing // 2 + 10, BLOCK // len(posterior.model.strata))
        blocks.append(_accepted(posterior, proposals, rng)[:missing])
        missing -= len(blocks[-1])
    between, within = (
        np.clip(column, law.low, law.high)  # which rounding could pass
        for column, law in zip(np.concatenate(blocks).T, posterior.model.prior[:2], strict=True)
    )
    mean, variance = mu_given_variances(posterior.model, between, within)
    return np.column_stack([between, within, mean + np.sqrt(variance) * rng.standard_normal(draws)])
