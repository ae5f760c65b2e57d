"""The starts, as states of nine numbers."""

import math
from collections.abc import Sequence

import numpy as np

from vcgibbs.model.data import Array, Groups
from vcgibbs.model.one_way.conditionals import mu_given_variances
from vcgibbs.model.one_way.quadrature import nodes, weighted_variances
from vcgibbs.model.one_way.rejection import Posterior
from vcgibbs.model.one_way.scaled import Model, group_means
from vcgibbs.model.prior import prior_centre
from vcgibbs.samplers.one_way.state import Parameters, State, Sums, pack, unpack
from vcgibbs.samplers.starts import (
    Beginning,
    Given,
    Origin,
    Start,
    out_of_reach,
    stuck_at_zero,
    unsuited_prior,
)
from vcgibbs.samplers.steps import ONE_WAY_OUTLINE, Step

FARTHEST = 1e50  # times the data's scale


def posterior_centre(posterior: Posterior) -> Parameters:
    """The geometric means of the variances, and μ's mean given those."""
    between, within, mass = weighted_variances(nodes(posterior, moments=0, order=2))
    # Relative to one node, or the rounding of a long sum would be wider than a needle.
    between, within = (x[0] * math.exp(mass @ np.log(x / x[0])) for x in (between, within))
    return Parameters(between, within, mu_given_variances(posterior.model, between, within)[0])


def from_parameters(parameters: Parameters) -> Origin:
    """In the model's units, as are the two that follow."""
    return Origin(pack(State(parameters, Sums(*[0.0] * 6))), "effects")


def _from_sums(mu: float, sums: Sums) -> Origin:
    return Origin(pack(State(Parameters(1.0, 1.0, mu), sums)), "variances")


def from_spread(model: Model, spread: float, mu: float) -> Origin:
    """θᵢ = μ + spread·(Ȳᵢ − Ȳ)."""
    count, size, mean, root_ss = model.strata.T
    grand = np.average(mean, weights=count * size)
    squares = (size * (root_ss**2 + count * (mean - grand) ** 2)).sum()
    sums = Sums(
        mean=0.0,
        squares=spread**2 * model.groups * model.v2,
        weighted_mean=spread * grand,
        weighted_squares=spread**2 * squares,
        weighted_products=spread * squares,
        weighted_misfit=(1 - spread) ** 2 * squares,
    )
    return _from_sums(mu, sums)


def from_effects(model: Model, groups: Groups, effects: Array, mu: float) -> Origin:
    """θ = `effects`."""
    sizes, means = groups.sizes, group_means(model, groups)
    # Differences from the first effect are exactly 0 if all are equal.
    spread, first = effects - effects[0], effects[0] - mu
    mean, weighted_mean = spread.mean(), np.average(spread, weights=sizes)
    g, y = spread - weighted_mean, means - np.average(means, weights=sizes)
    sums = Sums(
        mean=first + mean,
        squares=np.square(spread - mean).sum(),
        weighted_mean=first + weighted_mean,
        weighted_squares=sizes @ g**2,
        weighted_products=sizes @ (g * y),
        weighted_misfit=sizes @ (y - g) ** 2,
    )
    return _from_sums(mu, sums)


@np.errstate(over="ignore", invalid="ignore")  # `obstacle` refuses a state that is so far out
def _given_state(model: Model, groups: Groups | None, given: Given) -> Array:
    mu = (given.coefficients[0] - model.origin) / model.unit
    if given.effects is None:
        state = from_spread(model, 0.0, mu).state
    else:
        assert groups is not None
        effects = (given.effects[0] - model.origin) / model.unit
        state = from_effects(model, groups, effects, mu).state
    if given.variances is None:
        return state
    between, within = given.variances / model.unit**2
    return pack(State(Parameters(between, within, mu), unpack(state).sums))


def origin_of(
    model: Model, centre: Parameters, beginning: Beginning, groups: Groups | None = None
) -> Origin:
    """`centre` is the posterior's. Only effects that are given one by one need the groups."""
    place, prior = beginning.place, model.prior
    if isinstance(place, Start):
        state = from_spread(model, place.spread, place.shift * math.sqrt(model.v2)).state
    elif isinstance(place, Given):
        state = _given_state(model, groups, place)
    elif place == "prior's centre":
        between, within = prior_centre(prior.between), prior_centre(prior.within)
        state = from_parameters(Parameters(between, within, prior.mu0)).state
    else:
        state = from_parameters(centre).state
    return Origin(state, beginning.drawn)


def obstacle(model: Model, steps: Sequence[Step], origin: Origin | None) -> str | None:
    """Why these steps cannot run from this origin, if they cannot. None is a stationary start."""
    prior = model.prior
    reason = unsuited_prior(ONE_WAY_OUTLINE, steps, [prior.between, prior.within])
    if reason or origin is None:
        return reason
    (between, within, mu), sums = unpack(origin.state)
    distance = np.abs([between, within, mu, sums.mean, np.sqrt(sums.squares / model.groups)]).max()
    if reason := out_of_reach(np.array([between, within]), distance, FARTHEST):
        return reason
    if sums.squares == 0 and sums.mean == 0:
        return stuck_at_zero(ONE_WAY_OUTLINE, steps, origin.drawn, 0, prior.between)
    return None
