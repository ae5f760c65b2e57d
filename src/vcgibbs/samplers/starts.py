"""Where chains begin, for any model, and the starts from which a sampler cannot run.

A start is a place, and a rule for what is drawn there before the first iteration. An engine only
writes the place as one of its own states.
"""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from vcgibbs.errors import InputError
from vcgibbs.model.covariance import pairs
from vcgibbs.model.data import Array
from vcgibbs.model.parameters import Parameter
from vcgibbs.model.prior import VarianceLaw, reaches_zero, tail_shape
from vcgibbs.samplers.spelling import spelled
from vcgibbs.samplers.steps import (
    Outline,
    Step,
    block,
    moves_of_effects,
    read_before_drawn,
    variance_of,
)

STARTS = {
    "data": "effects at the group means",
    "dispersed": "effects half as spread as the data, and two standard deviations off",
    "collapsed": "all effects at the overall mean",
    "zeros": "mu and all effects 0, as people often type them",
    "usual": "mu at 0 and every variance at 1, where the usual vague priors put them",
    "prior": "the parameters at the centre of the prior given here",
    "warm": "the parameters at the posterior's centre",
}
STATIONARY = "stationary"  # each chain begins at its own draw from the posterior
SMALLEST_VARIANCE = 1e-50  # times the data's
LIGHTEST_WIDE_TAIL = 0.1  # an inverse gamma of less shape has draws that overflow a double


class Start(NamedTuple):
    """A place near the least squares fit.

    The effects are `spread` times those of the fit, and each coefficient moves the fitted values
    by `shift` of their standard deviations. So with one factor and only an intercept,
    θᵢ = μ + spread·(Ȳᵢ − Ȳ) and μ = Ȳ + shift·√v2.
    """

    spread: float
    shift: float


SPREAD_STARTS = {"data": Start(1, 0), "dispersed": Start(0.5, 2), "collapsed": Start(0, 0)}


class Given(NamedTuple):
    """A place given by its values, in the data's units.

    Attributes:
        variances: With any correlations after them; None if they are left to be drawn.
        effects: By column of each term, as `ExactPosterior` defines them; None if they are all 0.
    """

    variances: Array | None
    coefficients: Array
    effects: tuple[Array, ...] | None = None


Place = Start | Given | Literal["prior's centre", "posterior's centre"]
# What is drawn before the first iteration. The `variances` are those that it would read before it
# has drawn them. The `effects` come from their law given the parameters, or else by the sampler's
# `own steps` from 0.
Drawn = Literal["nothing", "variances", "effects", "own steps"]
# A start's name; or initial values in the data's units, by parameter, perhaps with `effects`.
StartChoice = str | Start | Mapping[str, Any]


class Beginning(NamedTuple):
    """What a start means."""

    place: Place
    drawn: Drawn


class Origin(NamedTuple):
    """The same, with the place as an engine's state."""

    state: Array
    drawn: Drawn

    @property
    def has_effects(self) -> bool:
        return self.drawn in ("nothing", "variances")


def beginning_of(
    outline: Outline, start: StartChoice, levels: Sequence[int] | None = None
) -> Beginning | None:
    """None if the start is stationary. `levels` counts each term's, if there are data."""
    if isinstance(start, Start):
        return Beginning(start, "variances")
    if isinstance(start, Mapping):
        return _from_initial(outline, start, levels)
    ones = np.array([each.is_variance for each in _of_covariances(outline)], dtype=float)
    zeros = np.zeros(len(outline.coefficients))
    named = {name: Beginning(place, "variances") for name, place in SPREAD_STARTS.items()} | {
        "zeros": Beginning(Given(None, zeros), "variances"),
        "usual": Beginning(Given(ones, zeros), "own steps"),
        "prior": Beginning("prior's centre", "effects"),
        "warm": Beginning("posterior's centre", "effects"),
        STATIONARY: None,
    }
    if not isinstance(start, str) or start not in named:
        raise InputError(f"unknown start {start!r}; choose from {', '.join(named)}")
    return named[start]


def opening_steps(outline: Outline, steps: Sequence[Step], drawn: Drawn) -> tuple[Step, ...]:
    """Those that a sampler with these steps takes before its first iteration."""
    if drawn == "variances":
        return read_before_drawn(outline, steps)
    if drawn == "effects":
        return (block([], outline.every_factor),)
    if drawn == "own steps":
        return moves_of_effects(steps)
    return ()


def _of_covariances(outline: Outline) -> list[Parameter]:
    """The variances, and then the correlations."""
    return [each for each in outline.parameters if each.kind != "coefficient"]


def _effect_names(outline: Outline) -> list[str]:
    return [each.term for each in outline.parameters if each.kind == "between"]


def _numbers(value: Any, name: str) -> Array:
    """One of a user's initial values. Only `effects` may be several numbers."""
    try:
        numbers = np.asarray(value, dtype=float)
    except (TypeError, ValueError):
        numbers = np.array(math.nan)
    if not np.isfinite(numbers).all() or (numbers.ndim and name != "effects"):
        raise InputError(f"the initial value of {name} must be a finite number")
    return numbers


def _effects_by_factor(outline: Outline, given: Any) -> list[Array]:
    names = _effect_names(outline)
    if isinstance(given, Mapping) and outline.alias and set(given) == {outline.alias}:
        given = given[outline.alias]
    if not isinstance(given, Mapping) and (len(names) == 1 or np.isscalar(given)):
        given = dict.fromkeys(names, given)
    if not isinstance(given, Mapping) or set(given) != set(names):
        raise InputError(f"give the initial effects by factor, for each of {', '.join(names)}")
    return [_numbers(given[name], "effects") for name in names]


def _initial_effects(
    outline: Outline, given: Any, mu: float, levels: Sequence[int] | None
) -> tuple[Array, ...] | None:
    """A number for each level. One number may be given for all those of a factor."""
    effects = _effects_by_factor(outline, given)
    if levels is not None:
        levels = [count for count, own in zip(levels, outline.columns, strict=True) for _ in own]
        for name, values, count in zip(_effect_names(outline), effects, levels, strict=True):
            if values.shape not in ((), (count,)):
                raise InputError(f"{values.size} initial effects for the {count} levels of {name}")
    none = mu if outline.is_one_way else 0.0  # those effects are the groups' means
    if all((values == none).all() for values in effects):
        return None
    if levels is None:
        raise InputError("initial effects need data; a design has no groups to give them to")
    return tuple(np.broadcast_to(x, count) for x, count in zip(effects, levels, strict=True))


def _check_correlations(outline: Outline, initial: Mapping[str, Any]) -> None:
    names = (each.name for each in outline.parameters if each.kind == "correlation")
    for factor, columns in zip(outline.factors, outline.columns, strict=True):
        matrix = np.eye(len(columns))
        for (j, k), name in zip(pairs(len(columns)), names, strict=False):
            matrix[k, j] = _numbers(initial[name], name)
        if np.linalg.eigvalsh(matrix)[0] <= 0:
            raise InputError(
                f"the initial correlations of {factor} must make a positive definite matrix"
            )


def _from_initial(
    outline: Outline, initial: Mapping[str, Any], levels: Sequence[int] | None
) -> Beginning:
    def values(names: Sequence[str]) -> Array:
        return np.array([_numbers(initial[name], name) for name in names])

    of_variances = [each.name for each in _of_covariances(outline)]
    every = [*of_variances, *outline.coefficients]
    if set(initial) not in (set(every), {*every, "effects"}, {*outline.coefficients, "effects"}):
        raise InputError(
            f"initial values are {', '.join(every)}, and perhaps effects; "
            "with effects, all the variances may be left out"
        )
    coefficients = values(outline.coefficients)
    if of_variances[0] in initial:
        _check_correlations(outline, initial)
    if "effects" not in initial:
        return Beginning(Given(values(of_variances), coefficients), "effects")
    effects = _initial_effects(outline, initial["effects"], coefficients[0], levels)
    if of_variances[0] not in initial:
        return Beginning(Given(None, coefficients, effects), "variances")
    return Beginning(Given(values(of_variances), coefficients, effects), "nothing")


def unsuited_prior(
    outline: Outline, steps: Sequence[Step], priors: Sequence[VarianceLaw]
) -> str | None:
    """Why these steps cannot run from any start under these priors of the variances, if so."""
    for step in steps:
        if step.kind == "auxiliary" and not priors[variance_of(outline, step)].power:
            return f"{spelled(outline, step)} is for a half-t or half-Cauchy prior"
        if step.kind == "scale" and len(outline.columns[step.factors[0]]) > 1:
            return f"{spelled(outline, step)} has no exact draw for a term with several columns"
    return None


def out_of_reach(variances: Array, distance: float, farthest: float) -> str | None:
    """Why doubles cannot hold a start, if they cannot. All is in multiples of the data's scale."""
    if np.isnan(variances).any():
        return "an improper prior has no centre"
    if variances.min() < SMALLEST_VARIANCE:
        return f"a variance is less than {SMALLEST_VARIANCE:g} times the data's"
    if not distance < farthest:
        return f"it is more than {farthest:g} times the data's scale away"
    return None


def stuck_at_zero(
    outline: Outline, steps: Sequence[Step], drawn: Drawn, factor: int, prior: VarianceLaw
) -> str | None:
    """Why a chain cannot leave a state in which all this factor's effects are 0, if it cannot."""
    if drawn in ("effects", "own steps"):
        return None
    own = (step for step in steps if factor in (*step.factors, step.against))
    before_any_move = {step.kind for step in itertools.takewhile(lambda x: not x.is_move, own)}
    if outline.is_one_way:
        state = "all effects equal mu"
    else:
        state = f"all the effects of {outline.factors[factor]} are 0"
    if (drawn == "variances" or "variance" in before_any_move) and reaches_zero(prior):
        return (
            f"{state}, and under a prior that allows their variance to be 0 the chain never "
            "moves from there"
        )
    if "scale" in before_any_move and tail_shape(prior) < LIGHTEST_WIDE_TAIL:
        return (
            f"{state}, so their variance is drawn from its prior, which is too wide for double "
            "precision"
        )
    return None


def refusal(sampler: str, start: object, reason: str) -> InputError:
    """The error for a sampler that cannot run from a start."""
    name = f"the start {start}" if isinstance(start, str) else "that start"
    return InputError(f"{sampler} cannot run from {name}: {reason}")
