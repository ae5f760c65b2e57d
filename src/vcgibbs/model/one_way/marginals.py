"""The posterior of one quantity at a time, as a mixture over small cells of the mesh."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq

from vcgibbs.model.data import Array
from vcgibbs.model.one_way.density import at_ratio, log_density, log_offsets
from vcgibbs.model.one_way.mesh import subdivide
from vcgibbs.model.one_way.rejection import Posterior

PARTS = 8  # into which each side of a cell is cut


class KernelMixture(NamedTuple):
    """Shifted and stretched copies of the distribution function `kernel`."""

    mass: Array
    centres: Array
    widths: Array
    kernel: Callable[[Array], Array]


def probability_below(mixture: KernelMixture, value: float) -> float:
    """The mixture's distribution function."""
    mass, centres, widths, kernel = mixture
    return float((mass * kernel((value - centres) / widths)).sum())


def quantiles(mixture: KernelMixture, levels: Sequence[float]) -> Array:
    """The values below which the mixture has these probabilities."""
    heaviest = mixture.mass.argmax()
    centre, scale = mixture.centres[heaviest], mixture.widths[heaviest]
    centred = mixture._replace(centres=mixture.centres - centre)

    def excess(y: float, level: float) -> float:
        return probability_below(centred, scale * math.sinh(y)) - level

    # Solving for an inverse hyperbolic sine keeps the bracket short however heavy the tails are.
    reach = math.asinh((np.abs(centred.centres) + 6 * centred.widths).max() / scale)
    roots = {level: brentq(excess, -reach, reach, (level,), xtol=1e-9) for level in set(levels)}
    return centre + scale * np.sinh([roots[level] for level in levels])


def _uniform_cells(mass: Array, centres: Array, widths: Array) -> KernelMixture:
    widths = np.maximum(widths, 1e-30)  # against a limit they can round to 0
    return KernelMixture(mass / mass.sum(), centres, widths, lambda y: np.clip(y + 0.5, 0, 1))


def log_marginals(posterior: Posterior) -> list[KernelMixture]:
    """Of log σθ², log σe² and the log of their ratio, each from its value at the mesh's anchor."""
    model, mesh = posterior.model, posterior.mesh
    x, z = subdivide(mesh.x, 2 * PARTS), subdivide(mesh.z, 2 * PARTS)  # edges, midpoints by turns
    edges = at_ratio(model, x[::2, None], mesh.anchor)
    middles = at_ratio(model, x[1::2, None], mesh.anchor)
    log_mass = log_density(model, middles, z[1::2])
    mass = np.exp(log_mass - log_mass.max()) * np.outer(np.diff(x[::2]), np.diff(z[::2]))
    kept = mass > 1e-11 * mass.sum()
    mixtures = []
    for centres, x_edges, z_edges in zip(
        log_offsets(middles, z[1::2]),
        log_offsets(edges, z[1::2]),
        log_offsets(middles, z[::2]),
        strict=True,
    ):
        widths = np.hypot(np.diff(x_edges, axis=0)[kept], np.diff(z_edges, axis=1)[kept])
        mixtures.append(_uniform_cells(mass[kept], centres[kept], widths))
    return [*mixtures, _uniform_cells(mass.sum(axis=1), x[1::2], np.diff(x[::2]))]
