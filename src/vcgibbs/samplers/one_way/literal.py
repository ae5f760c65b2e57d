"""Any list of steps as a textbook would print it, with all K effects: the samplers' witness.

It shares no conditional with them. Variances that are not inverse gamma are drawn by inverting
their distribution function on a fine grid, so it suits small, ordinary data only.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from vcgibbs.model.data import Array
from vcgibbs.model.prior import Priors, VarianceLaw, is_inverse_gamma, log_density

GRID = 300


class GroupSummaries(NamedTuple):
    """The groups' sizes and means, and the within-group sum of squares."""

    sizes: Array
    means: Array
    ss_within: float


class FullState(NamedTuple):
    """A row a chain. The parameters are columns."""

    between: Array
    within: Array
    mu: Array
    effects: Array


def _total(values: Array) -> Array:
    return values.sum(axis=1, keepdims=True)


def variance_by_inversion(
    prior: VarianceLaw, log_likelihood: Callable[[Array], Array], chains: int, rng: Generator
) -> Array:
    """On a grid in log v, narrowed once to where the mass is."""
    ends = np.log([[max(prior.low, 1e-12), min(prior.high, 1e8)]] * chains)
    for _ in range(2):
        width = np.diff(ends) / GRID
        middles = ends[:, :1] + width * (np.arange(GRID) + 0.5)
        v = np.exp(middles)
        heights = log_likelihood(v) + log_density(prior, v)
        heights -= heights.max(axis=1, keepdims=True)
        matters = np.where(heights > -12, middles, np.nan)
        wider = np.column_stack([np.nanmin(matters, 1), np.nanmax(matters, 1)]) + width * [-1, 1]
        ends = wider.clip(ends[:, :1], ends[:, 1:])
    mass = np.exp(heights).cumsum(axis=1)
    cell = _total(mass < mass[:, -1:] * rng.random((chains, 1)))
    return np.exp(middles[:, :1] + width * (cell + rng.random((chains, 1)) - 0.5))


def draw_variance(prior: VarianceLaw, count: float, squares: Array, rng: Generator) -> Array:
    """Of `count` normal deviations with this sum of squares."""
    if is_inverse_gamma(prior):
        return 1 / rng.gamma(prior.shape + count / 2, 1 / (prior.scale + squares / 2))
    return variance_by_inversion(
        prior, lambda v: -(count * np.log(v) + squares / v) / 2, len(squares), rng
    )


def _mean(prior: Priors, values: Array, variances: Array, rng: Generator) -> Array:
    """Of independent normal values with these variances."""
    precision = _total(np.ones_like(values) / variances) + 1 / prior.mu_variance
    total = _total(values / variances) + prior.mu0 / prior.mu_variance
    return rng.normal(total / precision, precision**-0.5)


def literal_step(
    step: str, data: GroupSummaries, prior: Priors, x: FullState, rng: Generator
) -> FullState:
    """One of the named steps, or `effects`."""
    sizes, means, g = data.sizes, data.means, x.effects - x.mu
    if step == "between":
        return x._replace(between=draw_variance(prior.between, len(sizes), _total(g**2), rng))
    if step == "within":
        squares = data.ss_within + _total(sizes * (means - x.effects) ** 2)
        return x._replace(within=draw_variance(prior.within, sizes.sum(), squares, rng))
    if step == "mu":
        return x._replace(mu=_mean(prior, x.effects, x.between, rng))
    if step == "mu_marginal":
        return x._replace(mu=_mean(prior, means + 0 * g, x.between + x.within / sizes, rng))
    if step == "shift":
        mu = _mean(prior, means - g, x.within / sizes, rng)
        return x._replace(mu=mu, effects=mu + g)
    if step == "scale":
        z = g / np.sqrt(x.between)
        linear, square = _total(sizes * z * (means - x.mu)), _total(sizes * z**2)
        between = variance_by_inversion(
            prior.between, lambda v: (linear * np.sqrt(v) - square * v / 2) / x.within, len(z), rng
        )
        return x._replace(between=between, effects=x.mu + np.sqrt(between) * z)
    precision = sizes / x.within + 1 / x.between
    total = sizes * means / x.within + x.mu / x.between
    return x._replace(effects=rng.normal(total / precision, precision**-0.5))


def run_literal(
    steps: Sequence[str],
    data: GroupSummaries,
    prior: Priors,
    start: FullState,
    draws: int,
    rng: Generator,
) -> list[FullState]:
    """The chains after each iteration."""
    path = [start]
    for _ in range(draws):
        x = path[-1]
        for step in *steps, "effects":
            x = literal_step(step, data, prior, x, rng)
        path.append(x)
    return path[1:]
