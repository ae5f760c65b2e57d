"""The steps on nine numbers: the law of each, and what it does to the state.

Drawing, coupling, the transition density and the noise-free recursion all come from these three
functions. A step leaves θ alone or maps it affinely, so the sums follow in closed form.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vcgibbs.compiled import formula
from vcgibbs.model.data import Array
from vcgibbs.model.one_way.conditionals import Real, mu_given_variances
from vcgibbs.model.one_way.scaled import Model
from vcgibbs.model.prior import Priors, VarianceLaw
from vcgibbs.samplers.one_way.effects import strata_table
from vcgibbs.samplers.one_way.state import Parameters, State, Sums
from vcgibbs.samplers.variances.coupling import Normal
from vcgibbs.samplers.variances.laws import given_regression, given_squares

BETWEEN, WITHIN, SCALE, MU, MU_MARGINAL, SHIFT, BETWEEN_AUXILIARY, WITHIN_AUXILIARY = range(8)
# Kinds of step: by the law that is drawn from, and so by how it is drawn and coupled.
VARIANCE, AUXILIARY, SCALING, LOCATION = range(4)


class Coded(NamedTuple):
    """A step, as compiled code knows it."""

    code: int
    kind: int
    draws: str  # the parameter


CODED = {
    "between": Coded(BETWEEN, VARIANCE, "between"),
    "within": Coded(WITHIN, VARIANCE, "within"),
    "scale": Coded(SCALE, SCALING, "between"),
    "mu": Coded(MU, LOCATION, "mu"),
    "mu_marginal": Coded(MU_MARGINAL, LOCATION, "mu"),
    "shift": Coded(SHIFT, LOCATION, "mu"),
    "between_auxiliary": Coded(BETWEEN_AUXILIARY, AUXILIARY, "between"),
    "within_auxiliary": Coded(WITHIN_AUXILIARY, AUXILIARY, "within"),
}
KINDS = tuple(step.kind for step in sorted(CODED.values()))  # by code


class Sweep(NamedTuple):
    """A model and the steps of one iteration, as compiled code reads them."""

    strata: Array  # see strata_table
    groups: float
    observations: float
    ss_within: float
    grand_mean: float  # of all observations
    prior: Priors
    steps: Array
    final: Array  # whether each step is the last to draw its parameter
    effects: bool  # whether a fresh θ follows, as it does in every sampler


def make_sweep(model: Model, steps: Sequence[str], effects: bool = True) -> Sweep:
    """The steps with these short names, and then a fresh θ unless `effects` is false."""
    drawn = [CODED[name].draws for name in steps]
    codes = [CODED[name].code for name in steps]
    final = [name not in drawn[i + 1 :] for i, name in enumerate(drawn)]
    count, size, mean, _ = model.strata.T
    return Sweep(
        strata_table(model),
        model.groups,
        model.observations,
        model.ss_within,
        float(np.average(mean, weights=count * size)),
        model.prior,
        np.array(codes, dtype=np.int64),
        np.array(final, dtype=np.bool_),
        effects,
    )


@formula
def squares_between(sweep: Sweep, state: State) -> Real:
    """Σ(θᵢ − μ)²."""
    return state.sums.squares + sweep.groups * state.sums.mean**2


@formula
def squares_within(sweep: Sweep, state: State) -> Real:
    """ΣΣ(Yᵢⱼ − θᵢ)²."""
    residual = sweep.grand_mean - state.parameters.mu - state.sums.weighted_mean
    return sweep.ss_within + state.sums.weighted_misfit + sweep.observations * residual**2


@formula
def variance_law(sweep: Sweep, step: int, state: State) -> VarianceLaw:
    """The law of the variance that a step draws: its prior, times the likelihood that it sees."""
    if step == BETWEEN:
        return given_squares(sweep.prior.between, sweep.groups, squares_between(sweep, state))
    if step == WITHIN:
        return given_squares(sweep.prior.within, sweep.observations, squares_within(sweep, state))
    (between, within, mu), sums = state
    total = sweep.observations * sums.weighted_mean
    squares = sums.weighted_squares + total * sums.weighted_mean
    products = sums.weighted_products + total * (sweep.grand_mean - mu)
    return given_regression(sweep.prior.between, squares, products, between, within)


@formula
def mu_law(sweep: Sweep, step: int, state: State) -> Normal:
    """The law of the μ that a step draws."""
    (between, within, mu), sums = state
    if step == MU_MARGINAL:
        mean, variance = mu_given_variances(sweep, between, within)
        return Normal(mean, variance)
    if step == MU:
        centre, count, spread = mu + sums.mean, sweep.groups, between
    else:
        centre, count, spread = sweep.grand_mean - sums.weighted_mean, sweep.observations, within
    pull = spread * (1 / sweep.prior.mu_variance)
    share = 1 / (count + pull)
    return Normal((count * centre + pull * sweep.prior.mu0) * share, spread * share)


@formula
def _scaled(sums: Sums, factor: Real) -> Sums:
    """With g multiplied by a factor, and so e less by (factor − 1) g."""
    gain, overlap = factor - 1, sums.weighted_products - sums.weighted_squares
    misfit = sums.weighted_misfit + gain * (gain * sums.weighted_squares - 2 * overlap)
    return Sums(
        factor * sums.mean,
        factor**2 * sums.squares,
        factor * sums.weighted_mean,
        factor**2 * sums.weighted_squares,
        factor * sums.weighted_products,
        np.maximum(misfit, 0.0),
    )


@formula
def _lowered(sums: Sums, amount: Real) -> Sums:
    """With this amount taken from every g, and θ where it was."""
    return Sums(
        sums.mean - amount,
        sums.squares,
        sums.weighted_mean - amount,
        sums.weighted_squares,
        sums.weighted_products,
        sums.weighted_misfit,
    )


@formula
def after_step(step: int, state: State, value: Real) -> State:
    """The state once a step has drawn this value."""
    (between, within, mu), sums = state
    if step == BETWEEN:
        return State(Parameters(value, within, mu), sums)
    if step == WITHIN:
        return State(Parameters(between, value, mu), sums)
    if step == SCALE:
        return State(Parameters(value, within, mu), _scaled(sums, np.sqrt(value / between)))
    if step == MU:
        return State(Parameters(between, within, value), _lowered(sums, value - mu))
    # A shift takes θ along with μ. After the marginal draw, θ is about to be replaced.
    return State(Parameters(between, within, value), sums)


@formula
def plain_step(step: int) -> int:
    """The step that draws the same variance as this auxiliary one, from its exact conditional."""
    return BETWEEN if step == BETWEEN_AUXILIARY else WITHIN


@formula
def current_variance(step: int, state: State) -> Real:
    """The variance that the step `between` or `within` is about to replace."""
    return state.parameters.between if step == BETWEEN else state.parameters.within
