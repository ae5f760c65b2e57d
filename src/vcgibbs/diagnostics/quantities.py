"""The quantities that an audit tests, and their exact laws, from many independent draws.

Draws have a parameter along their last axis, in the data's units. A parameter that was not
recorded is NaN throughout, and every quantity that needs it is left out.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from vcgibbs.model.data import Array
from vcgibbs.model.interface import ExactPosterior
from vcgibbs.model.parameters import INTERCEPT, ONE, Parameter, are_group_means, coefficient_name

# An event is that a quantity is at most its exact quantile at one of these levels.
LEVELS = np.array([0.01, 0.025, 0.1, 0.25, 0.5, 0.75, 0.9, 0.975, 0.99])
EXACT_DRAWS = 40_000
MOST_EFFECTS, FEWEST_DRAWS = 10**7, 2000  # with many effects there are fewer exact draws
DENSITY = "log_density"
HUGE = 1e150  # beyond this a square overflows
NEARLY_ONE = 1 - 1e-15


class Quantity(NamedTuple):
    """A function of a draw.

    Attributes:
        label: Its name in a sentence.
        kind: `parameter`; `joint`, for a function of several; `effect`, for one effect; `size`,
            for the length of a factor's effects in units of their standard deviation; or `least`,
            for the least eigenvalue of a term's correlations.
        values: At each draw. Variances and their ratios are logarithms.
        is_log: Whether they are.
        is_fisher: Whether they are Fisher's z, the inverse hyperbolic tangent, of a correlation.
    """

    label: str
    kind: str
    values: Array
    is_log: bool = False
    is_fisher: bool = False

    @property
    def is_of_spread(self) -> bool:
        """Then a sampler's steps are about even in its values, and it may have a long plateau."""
        return self.is_log or self.is_fisher

    def as_drawn(self, values: Array) -> Array:
        """Values of it as variances or correlations again."""
        return np.exp(values) if self.is_log else np.tanh(values) if self.is_fisher else values


class Law(NamedTuple):
    """The exact law of a quantity. Its centre and spread come from quantiles, so they exist."""

    quantity: Quantity  # at the exact draws
    ordered: Array
    cuts: Array  # its quantiles at LEVELS
    centre: float
    spread: float

    def below(self, values: Array) -> Array:
        """The probability below each value."""
        return np.searchsorted(self.ordered, values) / len(self.ordered)


def _suffix(variance: Parameter) -> str:
    """What the names of its quantities end in: `[a]` or `[x|a]`, or nothing for a lone factor."""
    return variance.name.partition("_variance")[2]


def effect_name(variance: Parameter, level: str) -> str:
    prefix = f"{variance.term}=" if _suffix(variance) else ""
    return f"{'slope' if variance.is_of_slopes else 'effect'}[{prefix}{level}]"


def coefficient_of(variance: Parameter) -> str:
    """The name that the coefficient of the same column has, if there is one."""
    return INTERCEPT if variance.columns == (ONE,) else coefficient_name(variance.columns[0])


def _of_effects(
    variance: Parameter,
    values: Mapping[str, Array],
    effects: Array,
    levels: Sequence[str],
    are_means: bool,
) -> dict[str, Quantity]:
    """Each effect; and their mean and size, which tie them to their coefficient and variance."""
    suffix, noun = _suffix(variance), "slope" if variance.is_of_slopes else "effect"
    prefix, whose = (f"{variance.term}=", f"{variance.term} {noun}s") if suffix else ("", "effects")
    found = {
        effect_name(variance, level): Quantity(f"{noun} of {prefix}{level}", "effect", each)
        for level, each in zip(levels, np.moveaxis(effects, -1, 0), strict=True)
    }
    centre = values.get(coefficient_of(variance), 0.0)
    if are_means:
        effects = effects - np.expand_dims(centre, -1)
    label = (
        f"mean of the {whose} with the {'coefficient' if variance.is_of_slopes else 'intercept'}"
    )
    size = np.linalg.norm(effects, axis=-1) / np.sqrt(values[variance.name])
    return found | {
        f"mean_effect{suffix}": Quantity(label, "joint", effects.mean(axis=-1) + centre),
        f"effect_size{suffix}": Quantity(f"size of the {whose} given their variance", "size", size),
    }


def _fisher(label: str, kind: str, correlations: Array) -> Quantity:
    return Quantity(
        label, kind, np.arctanh(correlations.clip(-NEARLY_ONE, NEARLY_ONE)), is_fisher=True
    )


def _of_paired_effects(
    pair: Parameter, z: Array, first: Array, second: Array
) -> dict[str, Quantity]:
    """The correlation that two sets of effects show, and how it stands to the parameter."""
    lengths = np.linalg.norm(first, axis=-1) * np.linalg.norm(second, axis=-1)
    shown = _fisher(f"effects' own {pair.label}", "joint", (first * second).sum(-1) / lengths)
    gap = Quantity(f"{shown.label}, less the parameter", "joint", shown.values - z)
    return {f"effect_{pair.name}": shown, f"effect_{pair.name}_less_parameter": gap}


def least_eigenvalue(correlations: Array) -> Array:
    """Of the matrix with these correlations along the last axis; NaN if any is."""
    width = round((1 + (1 + 8 * correlations.shape[-1]) ** 0.5) / 2)
    matrices = np.ones((*correlations.shape[:-1], width, width))
    matrices[..., *np.triu_indices(width, 1)] = np.nan_to_num(correlations)
    return np.linalg.eigvalsh(matrices, "U")[..., 0] + 0 * correlations.sum(-1)


def wide_terms(parameters: Sequence[Parameter]) -> dict[str, list[int]]:
    """The places of the correlations of each term that has several, by its least eigenvalue's name.

    Such a matrix can be nearly singular though no correlation is near 1.
    """
    found: dict[str, list[int]] = {}
    for i, each in enumerate(parameters):
        if each.kind == "correlation" and len(each.siblings) > 2:
            found.setdefault(
                f"least_eigenvalue[{','.join(each.siblings)}|{each.factor}]", []
            ).append(i)
    return found


def _of_parameter(each: Parameter, values: Array) -> Quantity:
    if each.kind == "correlation":
        return _fisher(each.label, "parameter", values)
    return Quantity(
        each.label, "parameter", np.log(values) if each.is_variance else values, each.is_variance
    )


@np.errstate(all="ignore")  # anyone's draws can be far enough out to overflow
def quantities(
    posterior: ExactPosterior,
    draws: Array,
    effects: Mapping[str, Array],
    levels: Mapping[str, Sequence[str]],
) -> dict[str, Quantity]:
    """By name: the parameters, then functions of them that show a wrong joint law, then effects."""
    parameters = posterior.parameters
    variances = sum(each.kind != "coefficient" for each in parameters)  # with the correlations
    draws = np.clip(draws, [1 / HUGE if x.is_variance else -HUGE for x in parameters], HUGE)
    values = {each.name: draws[..., i] for i, each in enumerate(parameters)}
    found = {each.name: _of_parameter(each, values[each.name]) for each in parameters}
    sets = {(x.factor, *x.columns): x for x in parameters if x.kind == "between"}
    for each in sets.values() if "within_variance" in found else ():
        label = f"variance ratio of {each.term}" if _suffix(each) else "ratio of the variances"
        ratio = found[each.name].values - found["within_variance"].values
        found[f"variance_ratio{_suffix(each)}"] = Quantity(label, "joint", ratio, True)
    for name, places in wide_terms(parameters).items():
        label = f"least eigenvalue of the correlations by {parameters[places[0]].factor}"
        least = least_eigenvalue(draws[..., places]).clip(1 - NEARLY_ONE)
        found[name] = Quantity(label, "least", np.log(least), True)
    if not np.isnan(draws[..., :variances]).any():
        means, sds = posterior.coefficients_given(np.nan_to_num(draws))
        scores = np.moveaxis((draws[..., variances:] - means) / sds, -1, 0)
        for each, score in zip(parameters[variances:], scores, strict=True):
            label = f"{each.label.removesuffix(' (mu)')} given the variances"
            found[f"{each.name}_given_variances"] = Quantity(label, "joint", score)
        if not np.isnan(draws).any():
            # Of the standardised coefficients, or the wide end of a funnel would seem far out.
            density = posterior.log_density(draws) + np.log(sds).sum(axis=-1)
            density = np.where(np.isfinite(density), density, -HUGE)
            found[DENSITY] = Quantity("log posterior density", "joint", density)
    for each in (x for x in sets.values() if x.term in effects):
        own = effects[each.term], levels[each.term]
        found |= _of_effects(each, values, *own, are_group_means(parameters))
    for each in (x for x in parameters if x.kind == "correlation"):
        first, second = (sets[each.factor, column].term for column in each.columns)
        if first in effects and second in effects:
            found |= _of_paired_effects(
                each, found[each.name].values, effects[first], effects[second]
            )
    return {
        name: each._replace(values=np.nan_to_num(each.values, nan=HUGE).clip(-HUGE, HUGE))
        for name, each in found.items()
        if not np.isnan(each.values).all()
    }


def centre_and_spread(values: Array, axis: int | None = None) -> tuple[Any, Any]:
    """The median, and half the width of the central 68%: for a normal law, its mean and sd."""
    low, centre, high = np.quantile(values, [0.158655, 0.5, 0.841345], axis=axis)
    return centre, (high - low) / 2


def exact_quantities(
    posterior: ExactPosterior, count: int, rng: Generator, levels: Mapping[str, Sequence[str]]
) -> dict[str, Quantity]:
    """At this many exact draws, with the effects of the factors in `levels`."""
    draws = posterior.draw(count, rng)
    drawn = posterior.draw_effects(draws, rng) if levels else {}
    return quantities(posterior, draws, {x: drawn[x] for x in levels}, levels)


def exact_laws(
    posterior: ExactPosterior, rng: Generator, levels: Mapping[str, Sequence[str]]
) -> dict[str, Law]:
    """Of every quantity, with the effects of the factors in `levels`."""
    count = MOST_EFFECTS // max(1, sum(map(len, levels.values())))
    count = int(np.clip(count, FEWEST_DRAWS, EXACT_DRAWS))
    laws = {}
    for name, each in exact_quantities(posterior, count, rng, levels).items():
        ordered = np.sort(each.values)
        cuts = ordered[np.round(LEVELS * len(ordered)).astype(int) - 1]
        laws[name] = Law(each, ordered, cuts, *centre_and_spread(ordered))
    return laws
