"""The Gibbs sampler as the paper prints it, with all K effects: the reduced chain's witness."""

import numpy as np

from vcgibbs.model.conditionals import (
    between_conditional,
    effect_conditional,
    mu_conditional,
    within_conditional,
)
from vcgibbs.model.data import Array, Groups
from vcgibbs.model.model import Model, group_means
from vcgibbs.samplers.starts import Start


def start_effects(model: Model, groups: Groups, start: Start) -> tuple[Array, float]:
    """θ and μ at a start."""
    mu = start.shift * np.sqrt(model.v2)
    return mu + start.spread * group_means(model, groups), mu


def state_of(model: Model, groups: Groups, effects: Array, mu: Array) -> tuple[Array, Array, Array]:
    """(Q, E, t), summed over the effects on the last axis."""
    misfit = (groups.sizes * (group_means(model, groups) - effects) ** 2).sum(-1)
    return ((effects - mu[..., None]) ** 2).sum(-1), model.ss_within + misfit, effects.mean(-1)


def draw_effects(
    model: Model, groups: Groups, parameters: Array, rng: np.random.Generator
) -> Array:
    """One θ for each set of parameters."""
    between, within, mu = np.split(parameters, 3, axis=-1)
    w, u, v = effect_conditional(groups.sizes, between, within)
    return w * group_means(model, groups) + u * mu + np.sqrt(v) * rng.standard_normal(v.shape)


def run_literal(
    model: Model, groups: Groups, start: Start, chains: int, draws: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Run all chains at once. Returns parameters and states, indexed (chain, draw, component)."""
    effects, mu = start_effects(model, groups, start)
    q, e, t = state_of(model, groups, effects, np.array(mu))
    parameters, states = np.empty((2, chains, draws, 3))
    for draw in range(draws):
        shape, scale = between_conditional(model, q)
        between = scale / rng.standard_gamma(shape, chains)
        shape, scale = within_conditional(model, e)
        within = scale / rng.standard_gamma(shape, chains)
        mean, variance = mu_conditional(model, between, within, t)
        mus = mean + np.sqrt(variance) * rng.standard_normal(chains)
        parameters[:, draw] = np.column_stack([between, within, mus])
        effects = draw_effects(model, groups, parameters[:, draw], rng)
        q, e, t = state_of(model, groups, effects, mus)
        states[:, draw] = np.column_stack([q, e, t])
    return parameters, states
