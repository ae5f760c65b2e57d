"""The starts, as states of a system."""

import math
from collections.abc import Sequence

import numpy as np

from vcgibbs.model.covariance import variance_laws
from vcgibbs.model.data import Array
from vcgibbs.model.prior import prior_centre
from vcgibbs.samplers.general.layout import are_fitted
from vcgibbs.samplers.general.system import System
from vcgibbs.samplers.starts import Given, Origin, Start, out_of_reach, stuck_at_zero
from vcgibbs.samplers.steps import Outline, Step, between, through_auxiliary

# Times the data's scale. A move adds to the locations, so from farther out it would round them.
FARTHEST = 1e13
# The same with several columns, whose cross-products must leave a few digits for the last pivot.
FARTHEST_WITH_COVARIANCE = 1e6
LEAST_UNEXPLAINED = 1e-11  # a covariance nearer to singular loses its precision's digits


def _fit_intercepts(system: System, outline: Outline, f: int, state: Array) -> Array:
    """A factor's means of what this state leaves. An intercept in it takes their average."""
    model, data = system.model, system.data
    z, sizes = data[:, system.effects[f]], system.lengths[system.effects[f]] ** 2
    effects = -z.T @ (data @ state) / sizes
    if outline.has_intercept:
        ones = z.T @ system.x[:, 0] / sizes  # an effect of 1 in every level, in these coordinates
        average = ones @ effects / model.counts[f]
        state[model.coefficients.start] += average
        effects -= average * ones
    return effects


def _fit_slopes(system: System, f: int, state: Array) -> Array:
    """Likewise each level's least squares fit, whose average X takes if it has all the columns."""
    model, ones, units = system.model, system.layout.ones[f], system.unit_effects[f]
    z, lengths = system.data[:, system.effects[f]], system.lengths[model.coefficients, None]
    effects = -units @ ((z @ units).T @ (system.data @ state))
    common = np.kron(np.eye(model.terms[f].width), ones[:, None])
    coefficients = np.linalg.lstsq(system.x / lengths.T, z @ common)[0] / lengths
    if are_fitted(z @ common, system.x @ coefficients).all():
        averages = effects @ common / model.counts[f]
        state[model.coefficients] += coefficients @ averages
        effects -= common @ averages
    return effects


def _least_squares(system: System, outline: Outline) -> tuple[Array, float]:
    """Least squares for the coefficients, and then for each term's effects on what is left.

    Returns that state, and the sum over the terms of their mean squared effect on the fit.
    """
    model, data, state = system.model, system.data, system.model.blank(system.width)
    lengths = system.lengths[model.coefficients]
    state[model.coefficients] = np.linalg.lstsq(system.x / lengths, -data @ state)[0] / lengths
    variance = 0.0
    for f in outline.parents_first:
        if model.terms[f].has_slopes:
            effects = _fit_slopes(system, f, state)
        else:
            effects = _fit_intercepts(system, outline, f, state)
        state[system.effects[f]] = effects
        variance += effects @ effects / model.counts[f]
    return state, variance


def _with_mean_squares(system: System, state: Array) -> Array:
    """Auxiliary variables are drawn from a covariance, even at a start that gives none.

    They take the effects of their prior as uncorrelated, with their mean squares for variances.
    """
    for f, term in enumerate(system.model.terms):
        if term.has_auxiliaries:
            effects = np.linalg.solve(term.axes, state[system.effects[f]].reshape(term.width, -1))
            if (squares := np.square(effects).sum(axis=1) / system.model.counts[f]).all():
                term.set_root(state, term.axes * np.sqrt(squares))
    return state


def _unit_shifts(system: System, outline: Outline) -> Array:
    """A change in the coefficients by which each moves the fitted values by 1, in root mean square.

    With an intercept, the covariates are taken about their means.
    """
    model, x = system.model, system.x
    lengths = system.lengths[model.coefficients]
    if outline.has_intercept:
        sds = np.linalg.norm(x[:, 1:] - x[:, :1] * model.means[1:], axis=0) / lengths[0]
        return np.r_[1 - (model.means[1:] / sds).sum(), 1 / sds]
    weight = model.counts[model.within_at]
    if model.known_errors:  # each row's weight is in the effects of any one column
        weight = np.square(system.lengths[system.columns_of(outline.parents_first[-1])[0]]).sum()
    return math.sqrt(weight) / lengths


def spread_state(system: System, outline: Outline, start: Start) -> Array:
    state, variance = _least_squares(system, outline)
    state[system.model.coefficients.stop :] *= start.spread
    shift = start.shift * math.sqrt(variance)
    state[system.model.coefficients] += shift * _unit_shifts(system, outline)
    return _with_mean_squares(system, state)


def prior_state(system: System) -> Array:
    """At the prior's centre. JAGS starts a Wishart precision at its mean."""
    model, state = system.model, system.model.blank(system.width)
    count = model.within_at if model.known_errors else model.mixing_at
    state[:count] = [prior_centre(law) for law in model.priors[:count]]
    for term in model.terms:
        if term.law:
            variances = np.array(term.law.scales) / term.law.freedom
            if term.has_auxiliaries:
                variances = np.array([prior_centre(law) for law in variance_laws(term.law)])
            term.set_root(state, term.axes * np.sqrt(variances))
    state[model.coefficients] = model.prior_means
    return state


def set_effects(system: System, states: Array, by_column: Sequence[Array]) -> None:
    """From the user's, with levels along the last axis, in a system that has each level's own."""
    given = iter(by_column)
    for term, place in zip(system.model.terms, system.effects, strict=True):
        inside = np.linalg.inv(term.to_user) @ np.stack([next(given) for _ in term.columns], -2)
        states[..., place] = inside.reshape(states[..., place].shape) / system.model.unit


def given_state(system: System, given: Given) -> Array:
    """If it has effects, the system must have been laid out with them."""
    model, layout = system.model, system.layout
    values = model.values(model.blank(system.width))[: -len(model.means)]  # any will do
    state = system.states_of(
        np.r_[values if given.variances is None else given.variances, given.coefficients]
    )
    by_row = layout.columns[:, len(model.means) : -1].T
    for f, each in enumerate(by_row):
        state[system.effects[f]] = layout.level_means(f, each) / model.unit
    if given.effects is not None and len(by_row) == 0:
        set_effects(system, state, given.effects)
    if given.variances is not None:
        return state
    state[: model.coefficients.start] = model.blank(model.coefficients.start)
    return _with_mean_squares(system, state)


def near_singular(system: System, outline: Outline, state: Array) -> str | None:
    """Which covariance of this state doubles cannot invert, if any."""
    for name, term in zip(outline.factors, system.model.terms, strict=True):
        if term.law and not term.least_unexplained(state) > LEAST_UNEXPLAINED:
            return (
                f"the covariance of {name} is too near to singular for double precision; if a "
                "slope's covariate is far from 0, centre it"
            )
    return None


def obstacle(system: System, outline: Outline, steps: Sequence[Step], origin: Origin) -> str | None:
    """Why these steps cannot run from this origin, if they cannot."""
    model, state = system.model, origin.state
    variances = state[np.r_[model.variances, model.mixing_at]]
    root, largest = model.counts[model.within_at] ** 0.5, math.sqrt(variances.max())
    # Terms that cancel in the fitted values are rounded all the same.
    fitted = np.linalg.norm(abs(system.data) @ abs(state)) / root
    if reason := out_of_reach(variances, max(fitted, largest), FARTHEST):
        return reason
    if len(model.links):
        deviations = max(
            np.linalg.norm(system.rows[: system.edges[model.mixing_at]] @ state) / root, largest
        )
        if reason := out_of_reach(variances, deviations, FARTHEST_WITH_COVARIANCE):
            return reason
        if reason := near_singular(system, outline, state):
            return reason
    for f, term in enumerate(model.terms):
        if state[system.effects[f]].any():
            continue
        if term.has_auxiliaries:
            steps = [through_auxiliary(x) if x == between(f) else x for x in steps]
        if reason := stuck_at_zero(outline, steps, origin.drawn, f, model.priors[f]):
            return reason
    return None
