"""An adaptive rectangular mesh on which the posterior density varies little within each cell."""

from typing import NamedTuple

import numpy as np

from vcgibbs.errors import InputError
from vcgibbs.model.data import Array
from vcgibbs.model.density import at_ratio, gamma_shape, log_density, log_variances
from vcgibbs.model.model import Model

REACH = 200.0  # |x| and z stay below this, so that the variances fit in a double
DEPTH = 45.0  # a log density this far below the top is negligible
MAX_POINTS = 4_000_000


class Mesh(NamedTuple):
    """Cell edges in x and z, and the log density at the edges and midpoints."""

    x: Array
    z: Array
    anchor: float
    values: Array


def subdivide(edges: Array, parts: int) -> Array:
    """The edges of the cells cut into equal parts."""
    inner = edges[:-1, None] + np.diff(edges)[:, None] * np.arange(parts) / parts
    return np.append(inner, edges[-1])


def tilted_density(model: Model, x: Array, z: Array, anchor: float, powers: Array) -> Array:
    """The log of density × σθ²^powers[0] × σe²^powers[1], on the grid of x by z."""
    ratio = at_ratio(model, x[:, None], anchor)
    values = log_density(model, ratio, z)
    if powers.any():
        log_between, log_within = log_variances(ratio, z)
        values += powers[0] * log_between + powers[1] * log_within
    return values


def _refine(edges: Array, values: Array) -> Array:
    """Split the cells, along the first axis, in which the density both matters and varies."""
    left, middle, right = values[:-1:2], values[1::2], values[2::2]
    high = np.maximum(np.maximum(left, middle), right)
    low = np.minimum(np.minimum(left, middle), right)
    depth = values.max() - high
    bent = np.abs(left + right - 2 * middle) > 0.03 * (1 + depth)
    split = ((depth < DEPTH) & (bent | (high - low > 0.3 * (1 + depth)))).any(axis=1)
    # A second mode can be a needle that the points so far have only brushed.
    profile = values.max(axis=1)
    before, after = profile[1:-1] - profile[:-2], profile[1:-1] - profile[2:]
    room = profile[1:-1] + 4 * (before + after) > values.max() - DEPTH
    peaks = np.flatnonzero((before >= 0) & (after >= 0) & (before + after > 1) & room)
    split[peaks // 2] = split[(peaks + 1) // 2] = True
    return np.union1d(edges, subdivide(edges, 4)[:-1].reshape(-1, 4)[split][:, 2])


@np.errstate(all="ignore")  # an absurd prior overflows, and gets the error below
def build_mesh(model: Model, powers: tuple[float, float] = (0, 0)) -> Mesh:
    """Refine until the density, times those powers of the variances, is resolved everywhere."""
    x = np.sinh(np.linspace(-1, 1, 25) * np.arcsinh(REACH))
    width = gamma_shape(model) ** -0.5
    above = np.geomspace(width, REACH, 16)
    z = np.concatenate([-np.minimum(width * np.array([16, 4, 1]), [8, 4, 1]), [0], above])
    anchor = 0.0
    for _ in range(200):
        points = subdivide(x, 2)
        values = tilted_density(model, points, subdivide(z, 2), anchor, np.array(powers))
        if not np.isfinite(values.max()) or values.size > MAX_POINTS:
            break
        finer_x, finer_z = _refine(x, values), _refine(z, values.T)
        if finer_x.size == x.size and finer_z.size == z.size:
            return Mesh(x, z, anchor, values)
        x, z, anchor = finer_x, finer_z, float(points[values.max(axis=1).argmax()])
    raise InputError(
        "the posterior cannot be resolved in double precision; "
        "check that the prior is in the units of the data"
    )
