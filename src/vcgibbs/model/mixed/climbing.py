"""Climb to local maxima of a log density, from many starts at once."""

from typing import NamedTuple, Protocol

import numpy as np

from vcgibbs.errors import InputError
from vcgibbs.model.data import Array
from vcgibbs.model.mixed.density import Density
from vcgibbs.model.mixed.likelihood import triangle_of

LONG_STEP = 16.0  # in a log variance, as are the next two
SHORT_STEP = 2.0  # so that a search stays with the nearest mode
WIDEST = 3.0  # the greatest standard deviation that a peak is given, however flat it is
HOPELESS = 40.0  # a fall in log density, past which a slow search is given up


class Trials(NamedTuple):
    """The steps that are tried: along each axis in the peak's widths, and as parts of Newton's."""

    axis: Array
    newton: Array


THOROUGH = Trials(np.outer([-1, 1], 2.0 ** np.arange(-6, 7)).ravel(), 2.0 ** np.arange(-9, 1))
FRUGAL = Trials(np.array([-2, -0.125, 0.125, 2]), np.array([0.02, 0.15, 0.5, 1]))  # for slow ones


class Surface(Protocol):
    """A log density of points along the last axis, and the bounds of their coordinates."""

    low: Array
    high: Array

    def __call__(self, points: Array) -> Array: ...


class Peaks(NamedTuple):
    """Points, their log densities, and roots of the covariances of normal laws that fit there."""

    points: Array
    values: Array
    roots: Array

    @property
    def log_masses(self) -> Array:
        return self.values + np.linalg.slogdet(self.roots)[1]

    def only(self, which: Array | slice) -> "Peaks":
        return Peaks(*(each[which] for each in self))


def joined(*parts: Peaks) -> Peaks:
    return Peaks(*map(np.concatenate, zip(*parts, strict=True)))


def distinct(peaks: Peaks) -> Peaks:
    """Without those that lie within a standard deviation of an earlier one."""
    gaps = peaks.points[None] - peaks.points[:, None]
    distances = np.linalg.norm(np.linalg.solve(peaks.roots, gaps.transpose(0, 2, 1)), axis=1)
    return peaks.only(~np.triu(distances < 1, 1).any(0))


def _along_axes(
    surface: Surface, x: Array, value: Array, widths: Array, multiples: Array, longest: float
) -> tuple[Array, Array, Array]:
    """Trials along each axis, their log densities, and how far it is to a fall of 1."""
    steps = np.clip(widths[..., None] * multiples, -longest, longest)
    steps = np.clip(steps, (surface.low - x)[..., None], (surface.high - x)[..., None])
    trials = x[:, None, None] + steps[..., None] * np.eye(x.shape[1])[:, None]
    values = surface(trials)
    reach = np.where(values > value[:, None, None] - 1, np.abs(steps), 0).max(-1)
    return trials, values, np.clip(reach, widths * np.abs(multiples).min(), 2 * WIDEST)


def _derivatives(
    surface: Surface, x: Array, value: Array, steps: Array, free: Array
) -> tuple[Array, Array, Array]:
    """The gradient and minus the Hessian, in units of the steps, and the axes that have them."""
    size = x.shape[1]
    i, j = np.triu_indices(size, 1)
    moves = np.vstack([np.eye(size), np.eye(size)[i] + np.eye(size)[j]]) * steps[:, None]
    up, down = surface(x[:, None] + np.stack([moves, -moves])) - value[:, None]
    bend = -(up + down)
    usable = free & np.isfinite(bend[:, :size])
    curvature = np.zeros((len(x), size, size))
    mixed = (bend[:, size:] - bend[:, i] - bend[:, j]) / 2
    curvature[:, i, j] = np.where(usable[:, i] & usable[:, j] & np.isfinite(mixed), mixed, 0)
    curvature[:, j, i] = curvature[:, i, j]
    curvature[:, range(size), range(size)] = np.where(usable, bend[:, :size], 0)
    return np.where(usable, (up - down)[:, :size] / 2, 0), curvature, usable


def _newton(
    surface: Surface, x: Array, value: Array, widths: Array, free: Array, fraction: float
) -> tuple[Array, Array]:
    """Newton's step, and a root of the covariance, by differences over a fraction of the widths."""
    identity = np.eye(x.shape[1])
    slope, curvature, usable = _derivatives(surface, x, value, fraction * widths, free)
    bends, axes = np.linalg.eigh(curvature / fraction**2 + identity * ~usable[:, None])
    bends = np.maximum(np.abs(bends), 1e-9)  # so that a step goes uphill even from a saddle
    step = widths * np.einsum("sij,sj,skj,sk->si", axes, 1 / bends, axes, slope / fraction)
    # The bound on the width is added to the precision by QR, as far out that is ill-conditioned.
    rows = np.sqrt(bends)[..., None] * axes.mT, identity * widths[:, None] / WIDEST
    return step, widths[..., None] * np.linalg.inv(triangle_of(np.hstack(rows)))


@np.errstate(invalid="ignore", over="ignore")  # trials fall outside the support
def climb(
    surface: Surface,
    starts: Array,
    held: Array | bool = False,
    top: float | None = None,
    tolerance: float = 0.01,
    longest: float = LONG_STEP,
    tried: Trials = THOROUGH,
) -> Peaks:
    """Maximise from each start, by Newton steps and steps along the axes.

    Coordinates that are `held` stay where they start. If `top`, the best log density known, is
    given, searches that cannot come near it are given up.
    """
    points, free = np.clip(starts, surface.low, surface.high), ~np.broadcast_to(held, starts.shape)
    values, size = surface(points), starts.shape[1]
    widths, roots = np.ones(starts.shape), np.tile(np.eye(size), (len(starts), 1, 1))
    active = np.flatnonzero(np.isfinite(values))
    for _ in range(100):
        if not len(active):
            break
        x, value, old_width = points[active], values[active], widths[active]
        trials, heights, width = _along_axes(surface, x, value, old_width, tried.axis, longest)
        heights = np.where(free[active, :, None], heights, -np.inf)
        fraction = tolerance ** (1 / 3) / 2
        step, roots[active] = _newton(surface, x, value, width, free[active], fraction)
        step /= np.maximum(1, np.abs(step).max(1, keepdims=True) / longest)
        line = x[:, None] + tried.newton[:, None] * step[:, None]
        line = np.clip(line, surface.low, surface.high)

        heights = np.hstack([value[:, None], surface(line), heights.reshape(len(x), -1)])
        trials = np.hstack([x[:, None], line, trials.reshape(len(x), -1, size)])
        best = range(len(x)), heights.argmax(1)
        points[active], values[active], widths[active] = trials[best], heights[best], width

        gain = heights[best] - value
        # A peak that is narrower than the shortest step has not yet been seen properly.
        resized = np.abs(np.log(width / old_width)) > -0.7 * np.log(np.abs(tried.axis).min())
        goes_on = (gain > tolerance) | resized.any(1)
        if top is not None:
            goes_on &= max(top, values.max()) - heights[best] < HOPELESS + 20 * gain
        active = active[goes_on]
    return Peaks(points, values, roots)


def trials_for(density: Density) -> Trials:
    """Correlations bring so many coordinates that only a few steps can be tried along each."""
    return FRUGAL if density.target.structure.correlations else THOROUGH


def at_mode(density: Density, tolerance: float = 0.01) -> tuple[Density, Peaks]:
    """The density anchored at the mode nearest its anchor, and that mode."""
    origin = np.zeros((1, len(density.anchor)))
    for _ in range(8):  # rounding grows with the distance from the anchor, so follow the search
        start = density(origin)[0]
        peak = climb(density, origin, tolerance=tolerance, tried=trials_for(density))
        if not np.isfinite(start):
            raise InputError("prior: it is too far from the units of the data to compute with")
        density = density.moved_to(peak.points[0])
        if peak.values[0] - start < 1e4:
            break
    return density, Peaks(origin, density(origin), peak.roots)
