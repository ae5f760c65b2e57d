"""Where chains begin. For one factor and no covariate these are the one-way engine's starts."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from vcgibbs.errors import InputError
from vcgibbs.model.data import Array
from vcgibbs.model.design import Design
from vcgibbs.model.mixed.balanced import Balanced
from vcgibbs.model.parameters import INTERCEPT
from vcgibbs.model.prior import prior_centre, reaches_zero, tail_shape
from vcgibbs.samplers.general.system import System
from vcgibbs.samplers.starts import SPREAD_STARTS, STARTS, Start, initial_numbers
from vcgibbs.samplers.steps import Step, Terms

# Times the data's scale. A move adds to the locations, so from farther out it would round them.
FARTHEST = 1e13
SMALLEST = 1e-25  # a standard deviation, likewise


class Origin(NamedTuple):
    """A state, and what of it is drawn before the first iteration.

    `variances` are those that the iteration would read before it has drawn them. `effects` come
    from their law given the parameters, or by the sampler's `own steps` from 0.
    """

    state: Array
    drawn: Literal["nothing", "variances", "effects", "own steps"]


class Given(NamedTuple):
    """A user's start. Its effects, unless they are all 0, are the layout's further columns."""

    values: Array
    has_effects: bool


def _from_spread(system: System, terms: Terms, start: Start) -> Array:
    """Least squares for the coefficients, then each factor's means of what is left."""
    model = system.model
    state = (np.arange(system.width) <= model.one).astype(float)
    data, coefficients = system.data, state[model.coefficients]
    x, lengths = system.x, system.lengths[model.coefficients]
    coefficients[:] = np.linalg.lstsq(x / lengths, -data @ state)[0] / lengths
    variance = 0.0
    for f in terms.order:
        z, effects = data[:, system.effects[f]], state[system.effects[f]]
        sizes = system.lengths[system.effects[f]] ** 2
        effects[:] = -z.T @ (data @ state) / sizes
        if terms.has_intercept:
            ones = z.T @ x[:, 0] / sizes
            mean = ones @ effects / model.counts[f]
            coefficients[0] += mean
            effects -= mean * ones
        variance += effects @ effects / model.counts[f]
    state[model.coefficients.stop :] *= start.spread
    # Each coefficient moves the fitted values by as much as the intercept does.
    shift = start.shift * math.sqrt(variance)
    if terms.has_intercept:
        spreads = np.linalg.norm(x[:, 1:] - x[:, :1] * model.means[1:], axis=0) / lengths[0]
        coefficients += shift * np.r_[1 - (model.means[1:] / spreads).sum(), 1 / spreads]
    else:
        weight = sizes.sum() if terms.known_errors else model.counts[model.within]
        coefficients += shift * math.sqrt(weight) / lengths
    return state


def named_origin(system: System, terms: Terms, centre: Sequence[float], name: str) -> Origin:
    """`centre` is the parameters at the posterior's centre, in the data's units."""
    model = system.model
    if name not in STARTS:
        raise InputError(f"unknown start {name!r}; choose from {', '.join(STARTS)}")
    if name in SPREAD_STARTS:
        return Origin(_from_spread(system, terms, SPREAD_STARTS[name]), "variances")
    if name == "warm":
        return Origin(system.states_of(np.array(centre)), "effects")
    state = system.states_of((model.powers == 2).astype(float))
    if name == "usual":
        return Origin(state, "own steps")
    variances = model.places[model.powers == 2]
    if name == "zeros":
        state[variances] = 1
        return Origin(state, "variances")
    state[variances] = [prior_centre(model.variance_laws[v]) for v in variances]
    state[model.coefficients] = model.prior_means
    return Origin(state, "effects")


def given_values(design: Design | Balanced, initial: Mapping[str, Any]) -> Array:
    """A user's parameters. The variances are NaN if they are left to be drawn."""
    names = [each.name for each in design.parameters]
    if set(initial) not in (set(names), {*names, "effects"}, {*design.coefficients, "effects"}):
        raise InputError(
            f"initial values are {', '.join(names)}, and perhaps effects; "
            "with effects, all the variances may be left out"
        )
    return np.array([initial_numbers(initial[x], x) if x in initial else math.nan for x in names])


def given_effects(design: Design | Balanced, initial: Mapping[str, Any]) -> Array | None:
    """Each row's effect of each factor, from a user's values; None if all are 0 or none is given.

    With one factor and only an intercept, the values are the groups' means.
    """
    if "effects" not in initial:
        return None
    names = list(
        design.factors if isinstance(design, Balanced) else (f.name for f in design.factors)
    )
    given = initial["effects"]
    if not isinstance(given, Mapping) and (len(names) == 1 or np.isscalar(given)):
        given = dict.fromkeys(names, given)
    if not isinstance(given, Mapping) or set(given) != set(names):
        raise InputError(f"give the initial effects by factor, for each of {', '.join(names)}")
    mean = initial[INTERCEPT] if (len(names), design.coefficients) == (1, (INTERCEPT,)) else 0
    effects = [initial_numbers(given[name], "effects") - float(mean) for name in names]
    if isinstance(design, Balanced):
        if any(each.any() for each in effects):
            raise InputError("initial effects need data; a design has no groups to give them to")
        return None
    columns = []
    for (name, levels, codes), each in zip(design.factors, effects, strict=True):
        if each.shape not in ((), (len(levels),)):
            raise InputError(f"{each.size} initial effects for the {len(levels)} levels of {name}")
        columns.append(np.broadcast_to(each, len(levels))[codes])
    return np.column_stack(columns) if np.any(columns) else None


def given_origin(system: System, given: Given) -> Origin:
    (values, has_effects), model, layout = given, system.model, system.layout
    state = system.states_of(values)
    for f, column in enumerate(layout.columns[:, len(model.means) : -1].T):
        state[system.effects[f]] = layout.level_means(f, column) / model.unit
    if np.isnan(values).any():
        return Origin(np.nan_to_num(state, nan=1.0), "variances")
    return Origin(state, "nothing" if has_effects else "effects")


def obstacle(system: System, terms: Terms, steps: Sequence[Step], origin: Origin) -> str | None:
    """Why these steps cannot run from this start, if they cannot."""
    model, state = system.model, origin.state
    variances = state[: model.one]
    if np.isnan(variances).any():
        return "an improper prior has no centre"
    if variances.min() < SMALLEST**2:
        return f"a variance is less than {SMALLEST**2:g} times the data's"
    data = system.data
    fitted = np.linalg.norm(abs(data) @ abs(state)) / math.sqrt(model.counts[model.within])
    if not max(fitted, math.sqrt(variances.max())) < FARTHEST:
        return f"it is more than {FARTHEST:g} times the data's scale away"
    if origin.drawn not in ("variances", "nothing"):
        return None
    for f, name in enumerate(terms.factors):
        if state[system.effects[f]].any():
            continue
        # The steps that read this factor's effects before any moves them from 0.
        own = (step for step in steps if f in (*step.factors, step.against))
        kinds = {step.kind for step in itertools.takewhile(lambda s: not s.is_move, own)}
        law = model.variance_laws[f]
        if (origin.drawn == "variances" or "variance" in kinds) and reaches_zero(law):
            return (
                f"all the effects of {name} are 0, and under a prior that allows a variance of 0 "
                "the chain never moves from there"
            )
        if "scale" in kinds and tail_shape(law) < 0.1:
            return (
                f"all the effects of {name} are 0, so their variance is drawn from its prior, "
                "which is too wide for double precision"
            )
    return None
