"""How much the next steps from a small set overlap, by Lemma 4."""

import itertools
import math

import numpy as np
from scipy.special import gammaln

from vcgibbs.model.data import Array
from vcgibbs.model.one_way.conditionals import Real, log_inverse_gamma
from vcgibbs.model.one_way.scaled import Model
from vcgibbs.papers.rosenthal.chain import (
    between_conditional,
    mu_given_effects,
    run_chains,
    within_conditional,
)
from vcgibbs.papers.rosenthal.coin_flip import SplitChain
from vcgibbs.papers.rosenthal.recursion import as_points, as_states, design_of
from vcgibbs.papers.rosenthal.sets import Box, inside, small_set


def _log_peak(shape: float) -> float:
    """The constant that `log_inverse_gamma` leaves out; by Stirling where it would cancel."""
    if shape > 1e4:
        return math.log(shape / math.tau) / 2 - 1 / (12 * shape)
    return shape * math.log(shape) - shape - float(gammaln(shape))


def log_factors(model: Model, states: Array, parameters: Array) -> tuple[Real, Real, Real]:
    """The log densities of log σθ², of log σe² and of μ in one iteration of the paper's sampler."""
    (q, e, t), (between, within, mu) = np.moveaxis(states, -1, 0), np.moveaxis(parameters, -1, 0)
    shape1, scale1 = between_conditional(model, q)
    shape2, scale2 = within_conditional(model, e)
    mean, variance = mu_given_effects(model, between, t)
    return (
        _log_peak(shape1) + log_inverse_gamma(shape1, scale1, between),
        _log_peak(shape2) + log_inverse_gamma(shape2, scale2, within),
        -((mu - mean) ** 2 / variance + np.log(math.tau * variance)) / 2,
    )


def _corners(box: Box) -> Array:
    return np.array(list(itertools.product(*zip(*box, strict=True))))


def _against_uniform(model: Model, box: Box, states: Array, parameters: Array) -> Array:
    """Each of the three densities over Q's, which is uniform on the same box as the points."""
    first, second, third = np.exp(np.broadcast_arrays(*log_factors(model, states, parameters)))
    densities = [first / parameters[..., 0], second / parameters[..., 1], third]
    return np.stack(densities, axis=-1) * (box.high - box.low)


def lemma4_factors(model: Model) -> Array:
    """ε for σθ², σe² and μ, whose product is ε2. Zero if Q would give a variance below 0.

    Each density is unimodal in each argument in turn, so its minimum is at a corner: this is exact.
    """
    design = design_of(model)
    box = small_set(design)
    if np.any(box.low[:2] <= 0):
        return np.zeros(3)
    ends = _corners(box)
    return _against_uniform(model, box, as_states(design, ends)[:, None], ends).min(axis=(0, 1))


def lemma4_shares(model: Model, states: Array, parameters: Array, eps2: float) -> Array:
    """ε2·Q / P(state, ·) at these parameters. The minorization says that on R2 it is at most 1."""
    box = small_set(design_of(model))
    ratio = _against_uniform(model, box, states, parameters).prod(axis=-1)
    return np.where(inside(box, parameters), eps2 / np.maximum(ratio, 1e-300), 0)


def gibbs_split(model: Model) -> SplitChain:
    """The Gibbs sampler with R2 and Lemma 4's Q."""
    design, eps2 = design_of(model), float(lemma4_factors(model).prod())

    def step(states: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        parameters, after = run_chains(model, states, 1, rng)
        return after[:, 0], lemma4_shares(model, states, parameters[:, 0], eps2)

    return SplitChain(
        eps2, lambda states: inside(small_set(design), as_points(design, states)), step
    )
