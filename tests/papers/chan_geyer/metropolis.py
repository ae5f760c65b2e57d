"""Variable-at-a-time Metropolis–Hastings for any log density, on many chains at once."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from vcgibbs.model.data import Array, Groups
from vcgibbs.model.one_way.scaled import Model, group_means
from vcgibbs.model.prior import conjugate

LogDensity = Callable[[Array], Array]  # of points, one a row
# For coordinate i of these points: new values, and log q(back) − log q(forth).
Proposal = Callable[[int, Array, np.random.Generator], tuple[Array, Array | float]]


def normal_steps(scales: ArrayLike) -> Proposal:
    """A random walk, with one standard deviation a coordinate."""
    sd = np.asarray(scales)
    return lambda i, points, rng: (points[:, i] + sd[i] * rng.standard_normal(len(points)), 0.0)


def sweeps(
    log_density: LogDensity, propose: Proposal, starts: Array, rng: np.random.Generator
) -> Iterator[Array]:
    """The chains' points after each pass over the coordinates, without end."""
    points, current = np.array(starts, dtype=float), log_density(starts)
    while True:
        for i in range(points.shape[1]):
            tried = points.copy()
            tried[:, i], correction = propose(i, points, rng)
            new = log_density(tried)
            accepted = new - current + correction > -rng.standard_exponential(len(points))
            points, current = (
                np.where(accepted[:, None], tried, points),
                np.where(accepted, new, current),
            )
        yield points


def joint_log_posterior(model: Model, groups: Groups, points: Array) -> Array:
    """The variance component posterior of (log σθ², log σe², μ, θ1, …, θK)."""
    prior, (log_between, log_within, mu) = conjugate(model.prior), points.T[:3]
    effects = points[:, 3:]
    q = np.square(effects - mu[:, None]).sum(axis=1)
    e = model.ss_within + np.square(group_means(model, groups) - effects) @ groups.sizes
    return -(
        (prior.a1 + model.groups / 2) * log_between
        + (prior.b1 + q / 2) * np.exp(-log_between)
        + (prior.a2 + model.observations / 2) * log_within
        + (prior.b2 + e / 2) * np.exp(-log_within)
        + (mu - prior.mu0) ** 2 / (2 * prior.mu_variance)
    )


def thin_spike(points: Array) -> Array:
    """log exp(x1 − |x2| e^(2 x1)) on x1 > 1, after Roberts and Rosenthal.

    It is a density, but on the line x2 = 0 it does not integrate, against Theorem 1's hypothesis.
    """
    x1, x2 = points.T
    return np.where(x1 > 1, x1 - np.abs(x2) * np.exp(np.minimum(2 * x1, 600)), -np.inf)
