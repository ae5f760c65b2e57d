"""The starts, as states of a system."""

import math
from collections.abc import Sequence

import numpy as np

from vcgibbs.model.data import Array
from vcgibbs.model.prior import prior_centre
from vcgibbs.samplers.general.system import System
from vcgibbs.samplers.starts import Given, Origin, Start, out_of_reach, stuck_at_zero
from vcgibbs.samplers.steps import Outline, Step

# Times the data's scale. A move adds to the locations, so from farther out it would round them.
FARTHEST = 1e13


def _blank(system: System) -> Array:
    """Every variance is 1, and every location 0."""
    state = np.zeros(system.width)
    state[: system.model.one + 1] = 1
    return state


def _least_squares(system: System, outline: Outline) -> tuple[Array, float]:
    """Least squares for the coefficients, and then each factor's means of what is left.

    Returns that state, and the sum over the factors of their mean squared effect.
    """
    model, data, x, state = system.model, system.data, system.x, _blank(system)
    lengths = system.lengths[model.coefficients]
    state[model.coefficients] = np.linalg.lstsq(x / lengths, -data @ state)[0] / lengths
    variance = 0.0
    for f in outline.parents_first:
        z, sizes = data[:, system.effects[f]], system.lengths[system.effects[f]] ** 2
        effects = -z.T @ (data @ state) / sizes
        if outline.has_intercept:  # it takes their average
            ones = z.T @ x[:, 0] / sizes  # an effect of 1 in every level, in these coordinates
            average = ones @ effects / model.counts[f]
            state[model.coefficients.start] += average
            effects -= average * ones
        state[system.effects[f]] = effects
        variance += effects @ effects / model.counts[f]
    return state, variance


def _unit_shifts(system: System, outline: Outline) -> Array:
    """A change in the coefficients by which each moves the fitted values by 1, in root mean square.

    With an intercept, the covariates are taken about their means.
    """
    model, x = system.model, system.x
    lengths = system.lengths[model.coefficients]
    if outline.has_intercept:
        sds = np.linalg.norm(x[:, 1:] - x[:, :1] * model.means[1:], axis=0) / lengths[0]
        return np.r_[1 - (model.means[1:] / sds).sum(), 1 / sds]
    weight = model.counts[model.within]
    if model.known_errors:  # each row's weight is in one level of any factor
        weight = np.square(system.lengths[system.effects[outline.parents_first[-1]]]).sum()
    return math.sqrt(weight) / lengths


def spread_state(system: System, outline: Outline, start: Start) -> Array:
    state, variance = _least_squares(system, outline)
    state[system.model.coefficients.stop :] *= start.spread
    shift = start.shift * math.sqrt(variance)
    state[system.model.coefficients] += shift * _unit_shifts(system, outline)
    return state


def prior_state(system: System) -> Array:
    """At the prior's centre."""
    model, state = system.model, _blank(system)
    state[model.variances] = [prior_centre(law) for law in model.priors[model.variances]]
    state[model.coefficients] = model.prior_means
    return state


def given_state(system: System, given: Given) -> Array:
    """If it has effects, the system must have been laid out with them."""
    model, layout = system.model, system.layout
    variances = given.variances
    if variances is None:
        variances = np.full(model.variances.stop, model.unit**2)  # any will do
    state = system.states_of(np.r_[variances, given.coefficients])
    if given.effects is not None:
        for f, by_row in enumerate(layout.columns[:, len(model.means) : -1].T):
            state[system.effects[f]] = layout.level_means(f, by_row) / model.unit
    return state


def obstacle(system: System, outline: Outline, steps: Sequence[Step], origin: Origin) -> str | None:
    """Why these steps cannot run from this origin, if they cannot."""
    model, state = system.model, origin.state
    variances = state[: model.one]
    # Terms that cancel in the fitted values are rounded all the same.
    fitted = np.linalg.norm(abs(system.data) @ abs(state)) / model.counts[model.within] ** 0.5
    if reason := out_of_reach(variances, max(fitted, math.sqrt(variances.max())), FARTHEST):
        return reason
    for f in model.factors:
        if state[system.effects[f]].any():
            continue
        if reason := stuck_at_zero(outline, steps, origin.drawn, f, model.priors[f]):
            return reason
    return None
