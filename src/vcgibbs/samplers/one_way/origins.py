"""Where chains begin: at given effects, or at parameters from which θ is drawn first."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from vcgibbs.errors import InputError
from vcgibbs.model.conditionals import mu_given_variances
from vcgibbs.model.data import Array, Groups
from vcgibbs.model.model import Model, group_means
from vcgibbs.model.posterior import Posterior
from vcgibbs.model.prior import prior_centre, reaches_zero, tail_shape
from vcgibbs.model.quadrature import nodes, weighted_variances
from vcgibbs.samplers.interface import STATIONARY
from vcgibbs.samplers.named import Sampler
from vcgibbs.samplers.one_way.state import Parameters, State, Sums, pack, unpack
from vcgibbs.samplers.starts import SPREAD_STARTS, STARTS, Start, initial_numbers

FARTHEST = 1e50  # times the data's scale


class Origin(NamedTuple):
    """A state of which either the variances or the sums are yet to be drawn."""

    state: Array
    has_effects: bool
    own_steps: bool = False  # a sampler that draws μ and θ as one block draws that block first


def posterior_centre(posterior: Posterior) -> Parameters:
    """The geometric means of the variances, and μ's mean given those."""
    between, within, mass = weighted_variances(nodes(posterior, moments=0, order=2))
    # Relative to one node, or the rounding of a long sum would be wider than a needle.
    between, within = (x[0] * math.exp(mass @ np.log(x / x[0])) for x in (between, within))
    return Parameters(between, within, mu_given_variances(posterior.model, between, within)[0])


def from_parameters(parameters: Parameters) -> Origin:
    return Origin(pack(State(parameters, Sums(*[0.0] * 6))), False)


def _from_sums(mu: float, sums: Sums) -> Origin:
    return Origin(pack(State(Parameters(1.0, 1.0, mu), sums)), True)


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
    """In the model's units."""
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


def from_initial(model: Model, groups: Groups | None, initial: Mapping[str, Any]) -> Origin:
    """A user's values, in the data's units."""
    if set(initial) not in ({"between_variance", "within_variance", "mu"}, {"effects", "mu"}):
        raise InputError(
            "initial values are between_variance, within_variance and mu; or effects and mu"
        )
    values = {name: initial_numbers(value, name) for name, value in initial.items()}
    scaled = {
        name: x / model.unit**2 if "variance" in name else (x - model.origin) / model.unit
        for name, x in values.items()
    }
    if not all(np.all(np.abs(x) < FARTHEST) for x in scaled.values()):
        raise InputError("the initial values must be within 1e50 times the data's scale")
    if "effects" not in initial:
        between, within = float(scaled["between_variance"]), float(scaled["within_variance"])
        if min(between, within) < 1 / FARTHEST:
            raise InputError("the initial variances must be at least 1e-50 times the data's")
        return from_parameters(Parameters(between, within, float(scaled["mu"])))
    if groups is None:
        raise InputError("initial effects need data; a design has no groups to give them to")
    if scaled["effects"].shape != groups.sizes.shape:
        raise InputError(f"{scaled['effects'].size} initial effects for {len(groups.sizes)} groups")
    return from_effects(model, groups, scaled["effects"], float(scaled["mu"]))


def origin_of(model: Model, centre: Parameters, start: str | Start | Origin) -> Origin | None:
    """A start given by name, by its two numbers, or in full; None if it is stationary."""
    if isinstance(start, Origin):
        return start
    if isinstance(start, str):
        if start == STATIONARY:
            return None
        if start not in STARTS:
            raise InputError(f"unknown start {start!r}; choose from {', '.join(STARTS)}")
        if start == "warm":
            return from_parameters(centre)
        if start == "zeros":
            return from_spread(model, 0.0, -model.origin / model.unit)
        if start == "usual":
            one = model.unit**-2
            usual = from_parameters(Parameters(one, one, -model.origin / model.unit))
            return usual._replace(own_steps=True)
        if start == "prior":
            between, within, mu0, _ = model.prior
            return from_parameters(Parameters(prior_centre(between), prior_centre(within), mu0))
        start = SPREAD_STARTS[start]
    return from_spread(model, start.spread, start.shift * math.sqrt(model.v2))


def obstacle(model: Model, sampler: Sampler, origin: Origin | None) -> str | None:
    """Why this sampler cannot run from this start, if it cannot."""
    for name, law in ("between", model.prior.between), ("within", model.prior.within):
        if f"{name}_auxiliary" in sampler.steps and not law.power:
            return f"{name}_auxiliary is for a half-t or half-Cauchy prior"
    if origin is None:
        return None
    (between, within, mu), sums = unpack(origin.state)
    if math.isnan(between * within):
        return "an improper prior has no centre"
    if max(abs(mu), between, within, 1 / between, 1 / within) > FARTHEST:
        return "it is more than 1e50 times the data's scale away"
    if not origin.has_effects or sums.squares > 0 or sums.mean != 0:
        return None
    prior = model.prior.between
    if reaches_zero(prior):
        return (
            "all effects equal mu, and under a prior that allows a between-group variance of 0 "
            "the chain never moves from there"
        )
    # Scaling effects of 0 tells nothing, unless μ has moved away from them first.
    steps = sampler.steps
    blind = "scale" in steps and "mu" not in steps[: steps.index("scale")]
    if blind and tail_shape(prior) < 0.1:
        return (
            "all effects equal mu, so the between-group variance is drawn from its prior, "
            "which is too wide for double precision"
        )
    return None
