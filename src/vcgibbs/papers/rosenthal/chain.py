"""The paper's sampler in the paper's terms.

Here a *state* is (Q, E, t) = (Σ(θᵢ − μ)², ΣΣ(Yᵢⱼ − θᵢ)², mean θᵢ) along an array's last axis: all
that the next iteration of this one sampler reads. The groups are of equal size.
"""

import math

import numpy as np
from numpy.random import Generator

from vcgibbs.model.data import Array
from vcgibbs.model.one_way.conditionals import Real
from vcgibbs.model.one_way.rejection import Posterior
from vcgibbs.model.one_way.scaled import Model
from vcgibbs.papers.rosenthal.recursion import as_points, as_states, design_of
from vcgibbs.samplers.one_way import chains
from vcgibbs.samplers.one_way.kernel import GibbsKernel, gibbs_kernel
from vcgibbs.samplers.one_way.names import ONE_WAY_SAMPLERS, short_forms
from vcgibbs.samplers.one_way.origins import from_spread
from vcgibbs.samplers.one_way.state import Parameters, State, Sums, pack, unpack
from vcgibbs.samplers.one_way.sweep import Sweep, make_sweep, squares_between, squares_within
from vcgibbs.samplers.starts import SPREAD_STARTS, Origin, Start

SAMPLER = "three_block"


def _sweep(model: Model) -> Sweep:
    return make_sweep(model, short_forms(ONE_WAY_SAMPLERS[SAMPLER].steps))


def reduced(model: Model, states: Array) -> Array:
    """(Q, E, t) of the samplers' full states."""
    sweep, state = _sweep(model), unpack(states)
    t = state.parameters.mu + state.sums.mean
    return np.stack([squares_between(sweep, state), squares_within(sweep, state), t], axis=-1)


def in_full(model: Model, states: Array) -> Array:
    """Full states that have these (Q, E, t), with μ = t. Only the paper's sampler may read them."""
    q, e, t = np.moveaxis(np.asarray(states, dtype=float), -1, 0)
    misfit = e - model.ss_within - model.observations * (_sweep(model).grand_mean - t) ** 2
    return pack(State(Parameters(1.0, 1.0, t), Sums(0.0, q, 0.0, 0.0, 0.0, misfit)))


def start_state(model: Model, start: Start | str) -> Array:
    """Of a start given as effects, by name or by its two numbers."""
    spread, shift = SPREAD_STARTS[start] if isinstance(start, str) else start
    return reduced(model, from_spread(model, spread, shift * math.sqrt(model.v2)).state)


def start_states(model: Model, start: Start | str, count: int) -> Array:
    """That state, once for each chain."""
    return np.tile(start_state(model, start), (count, 1))


def stationary_states(posterior: Posterior, count: int, rng: Generator) -> Array:
    """Exact draws of the state from the posterior."""
    return reduced(posterior.model, chains.stationary_states(posterior, count, rng))


def run_chains(
    model: Model, starts: Array, draws: int, rng: Generator, thin: int = 1
) -> tuple[Array, Array]:
    """Parameters and states at iterations thin, 2·thin, …, indexed (chain, draw, component)."""
    states = chains.run_states(_sweep(model), in_full(model, starts), draws, rng, thin)
    return states[..., :3], reduced(model, states)


def paths(
    model: Model, start: Array, count: int, draws: int, rng: Generator, thin: int = 1
) -> Array:
    """Points (r, s, t), indexed (chain, draw, component), of chains that start at one point."""
    design = design_of(model)
    starts = np.tile(as_states(design, start), (count, 1))
    return as_points(design, run_chains(model, starts, draws, rng, thin)[1])


def kernel_from(posterior: Posterior, state: Array) -> GibbsKernel:
    """The paper's sampler from one state, ready to be measured."""
    return gibbs_kernel(posterior, SAMPLER, Origin(in_full(posterior.model, state), "variances"))


def between_conditional(model: Model, q: Real) -> tuple[float, Real]:
    """Shape and scale of the inverse gamma law of σθ²."""
    return model.prior.between.shape + model.groups / 2, model.prior.between.scale + q / 2


def within_conditional(model: Model, e: Real) -> tuple[float, Real]:
    """Shape and scale of the inverse gamma law of σe²."""
    return model.prior.within.shape + model.observations / 2, model.prior.within.scale + e / 2


def mu_given_effects(model: Model, between: Real, t: Real) -> tuple[Real, Real]:
    """Mean and variance of the normal law of μ."""
    pull = between / model.prior.mu_variance
    share = 1 / (model.groups + pull)
    return (model.groups * t + pull * model.prior.mu0) * share, between * share
