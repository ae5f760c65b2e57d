"""Posterior expectations by Gauss–Legendre quadrature on the mesh."""

from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from vcgibbs.model.data import Array
from vcgibbs.model.one_way.density import at_ratio, log_density, log_variances
from vcgibbs.model.one_way.mesh import refine_for_moment
from vcgibbs.model.one_way.rejection import Posterior
from vcgibbs.model.prior import tail_orders


class Nodes(NamedTuple):
    """Values on a grid of x by z. Each axis starts and ends with two points of no weight."""

    x_weights: Array
    z_weights: Array
    log_density: Array
    log_between: Array
    log_within: Array


def _rule(edges: Array, order: int) -> tuple[Array, Array]:
    points, weights = np.polynomial.legendre.leggauss(order)
    half = np.diff(edges)[:, None] / 2
    inner = (edges[:-1, None] + half * (1 + points)).ravel()
    ends = edges[0], edges[0] + 1, edges[-1] - 1, edges[-1]
    return np.concatenate([ends[:2], inner, ends[2:]]), np.pad((half * weights).ravel(), 2)


def nodes(posterior: Posterior, moments: int = 2, order: int = 4) -> Nodes:
    """Nodes that resolve the density and, where they exist, the variances' first moments."""
    model, mesh = posterior.model, posterior.mesh
    between, within = tail_orders(model.prior, model.groups, model.observations)
    wanted = [power for power in (0.5, 1, 2) if power <= moments]
    for powers in [(p, 0.0) for p in wanted if p < between] + [
        (0.0, p) for p in wanted if p < within
    ]:
        mesh = refine_for_moment(model, mesh, powers)
    x, x_weights = _rule(mesh.x, order)
    z, z_weights = _rule(mesh.z, order)
    ratio = at_ratio(model, x[:, None], mesh.anchor)
    return Nodes(x_weights, z_weights, log_density(model, ratio, z), *log_variances(ratio, z))


def _log_integral(values: Array, weights: Array) -> Array:
    """Along the last axis. A moment that barely exists lies mostly in the tails beyond the mesh,
    which are exponential in these coordinates: add them from their slopes."""
    parts = [logsumexp(values, b=weights, axis=-1)]
    for edge, inner in (values[..., 0], values[..., 1]), (values[..., -1], values[..., -2]):
        falling = inner > edge
        parts.append(np.where(falling, edge - np.log(np.where(falling, inner - edge, 1)), -np.inf))
    return logsumexp(parts, axis=0)


def log_normaliser(grid: Nodes) -> float:
    """The log integral of the density."""
    return float(_log_integral(_log_integral(grid.log_density, grid.z_weights), grid.x_weights))


def expectation(grid: Nodes, log_function: Array) -> float:
    """The posterior mean of a positive function, given its logarithm at the nodes."""
    weighted = grid._replace(log_density=grid.log_density + log_function)
    return float(np.exp(log_normaliser(weighted) - log_normaliser(grid)))


def weighted_variances(grid: Nodes, negligible: float = 1e-14) -> tuple[Array, Array, Array]:
    """σθ², σe² and probability at the nodes that matter, for functions that are bounded."""
    mass = np.exp(grid.log_density - grid.log_density.max()) * np.outer(
        grid.x_weights, grid.z_weights
    )
    kept = mass > negligible * mass.sum()
    return (
        np.exp(grid.log_between[kept]),
        np.exp(grid.log_within[kept]),
        mass[kept] / mass[kept].sum(),
    )
