"""An adaptive rectangular mesh on which the posterior density varies little within each cell."""

import math
from typing import NamedTuple

import numpy as np

from vcgibbs.errors import InputError
from vcgibbs.model.data import Array
from vcgibbs.model.one_way.density import (
    NOTHING,
    Anchor,
    Ratio,
    at_ratio,
    log_density,
    log_free_density,
    log_limits,
    log_offsets,
    squeezed,
    z_spread,
)
from vcgibbs.model.one_way.scaled import Model
from vcgibbs.model.prior import is_conjugate

REACH = 200.0  # x and z span twice this, so that the variances fit in a double
DEPTH = 45.0  # a log density this far below the top is negligible
BEND = 0.03  # the largest second difference of the log density across a cell at the top
FAR = 100.0  # the anchor moves while its log density is this far from the top
SETTLED = 1e-14  # an anchor cannot usefully move by less
MAX_POINTS = 4_000_000
MAX_ROUNDS = 400


class Mesh(NamedTuple):
    """Cell edges in x and z, and the log density at the edges and midpoints."""

    x: Array
    z: Array
    anchor: Anchor
    values: Array


def subdivide(edges: Array, parts: int) -> Array:
    """The edges of the cells cut into equal parts."""
    inner = edges[:-1, None] + np.diff(edges)[:, None] * np.arange(parts) / parts
    return np.append(inner, edges[-1])


def _profile(model: Model, ratio: Ratio, low: Array, high: Array) -> Array:
    """For each x, the highest density between these two z, by zooming in on it."""
    steps, centre, reach = np.linspace(-1, 1, 17), (low + high) / 2, (high - low) / 2
    for _ in range(3):
        z = centre[:, None] + reach[:, None] * steps
        values = log_free_density(model, ratio, squeezed(ratio, z))
        centre, reach = centre + reach * steps[values.argmax(axis=1)], reach / 8
    return np.maximum(values.max(axis=1), NOTHING)


def _brushed_peaks(model: Model, ratio: Ratio, z: Array, values: Array) -> tuple[Array, Array]:
    """By axis, the points that may have brushed the needle of a second mode."""
    best, profile = 1 + values[:, 1:-1].argmax(axis=1), values.max(axis=1)
    if not is_conjugate(model.prior):
        # These priors move the best z as x moves, so the mesh's own z can hide a peak or feign one.
        zoomed = _profile(model, ratio, z[best - 1], z[best + 1])
        profile = np.where(profile > NOTHING, zoomed, NOTHING)
    before, after = profile[1:-1] - profile[:-2], profile[1:-1] - profile[2:]
    i = 1 + np.flatnonzero((before > 0) & (after >= 0))
    j = best[i]
    x_drop, z_drop = (before + after)[i - 1], 2 * values[i, j] - values[i, j - 1] - values[i, j + 1]
    room = profile[i] + 4 * (x_drop + z_drop) >= values.max() - DEPTH
    return i[room & (x_drop > 1)], j[room & (z_drop > 1)]


def _split(edges: Array, values: Array, peaks: Array) -> Array:
    """Halve the cells, along the first axis, in which the density both matters and varies."""
    top = values.max()
    values = values[:, values.max(axis=0) >= top - DEPTH]
    left, middle, right = values[:-1:2], values[1::2], values[2::2]
    high = np.maximum(np.maximum(left, middle), right)
    low = np.minimum(np.minimum(left, middle), right)
    depth = top - high
    bent = np.abs(left + right - 2 * middle) > BEND * (1 + depth)
    split = ((depth < DEPTH) & (bent | (high - low > 0.3 * (1 + depth)))).any(axis=1)
    split[(peaks - 1) // 2] = split[peaks // 2] = True
    return np.union1d(edges, (edges[:-1] + np.diff(edges) / 2)[split])


def _corners(model: Model, anchor: Anchor) -> Array:
    """Where limits on both variances meet, the density of x has a kink, or ends."""
    between = log_limits(model.prior.between, anchor.between)
    within = log_limits(model.prior.within, anchor.within)
    return np.array([b - w for b in between for w in within if math.isfinite(b - w)])


def _recentred(model: Model, mesh: Mesh, x: float, z: float) -> Mesh:
    """The same cells, measured from the point (x, z)."""
    old, ratio = mesh.anchor, at_ratio(model, np.array(x), mesh.anchor)
    offsets = np.array(log_offsets(ratio, np.array(z)))
    if np.abs(offsets).max() < SETTLED:
        return mesh
    new = Anchor(*(old * np.exp(offsets)).tolist())
    edges = np.setdiff1d(mesh.x, _corners(model, old), assume_unique=True) - x
    return mesh._replace(
        x=np.union1d(edges, _corners(model, new)),
        z=np.unique(mesh.z - squeezed(ratio, np.array(z))),
        anchor=new,
    )


@np.errstate(all="ignore")  # an absurd prior overflows, and gets the error below
def _refined(model: Model, mesh: Mesh, powers: tuple[float, float] | None) -> Mesh:
    for _ in range(MAX_ROUNDS):
        if not all(1e-290 < variance < 1e290 for variance in mesh.anchor):
            break
        ratio, z = at_ratio(model, subdivide(mesh.x, 2)[:, None], mesh.anchor), subdivide(mesh.z, 2)
        values = log_density(model, ratio, z)
        x_peaks, z_peaks = _brushed_peaks(model, ratio, z, values)
        if powers:
            between, within = log_offsets(ratio, z)
            values += powers[0] * between + powers[1] * within
        if not NOTHING < values.max() < math.inf or values.size > MAX_POINTS:
            break
        finer = mesh._replace(
            x=_split(mesh.x, values, x_peaks), z=_split(mesh.z, values.T, z_peaks)
        )
        if not powers and abs(values.max()) > FAR:
            i, j = np.unravel_index(values.argmax(), values.shape)
            finer = _recentred(model, finer, ratio.x[i, 0], z[j])
        if (finer.x.size, finer.z.size, finer.anchor) == (mesh.x.size, mesh.z.size, mesh.anchor):
            return mesh._replace(values=values)
        mesh = finer
    raise InputError(
        "the posterior cannot be resolved in double precision; "
        "check that the prior is in the units of the data"
    )


def build_mesh(model: Model) -> Mesh:
    """Refine until the density is resolved everywhere, with the anchor following its mode."""
    spread = z_spread(model)
    with np.errstate(all="ignore"):
        variance = at_ratio(model, np.zeros(1), Anchor(1, 1)).pull * spread**2
    anchor = Anchor(variance, variance)
    x = np.sinh(np.linspace(-1, 1, 25) * np.arcsinh(REACH))
    steps = np.geomspace(spread, REACH, 16)
    z = np.concatenate([-steps[::-3], [0], steps])
    x = np.union1d(x, _corners(model, Anchor(1, 1)))
    return _refined(model, Mesh(x, z, anchor, np.empty(0)), None)


def refine_for_moment(model: Model, mesh: Mesh, powers: tuple[float, float]) -> Mesh:
    """Refine further, for the density times these powers of the two variances."""
    return _refined(model, mesh, powers)
