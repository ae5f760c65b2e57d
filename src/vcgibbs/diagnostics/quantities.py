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
from vcgibbs.model.parameters import INTERCEPT, are_group_means

# An event is that a quantity is at most its exact quantile at one of these levels.
LEVELS = np.array([0.01, 0.025, 0.1, 0.25, 0.5, 0.75, 0.9, 0.975, 0.99])
EXACT_DRAWS = 40_000
MOST_EFFECTS, FEWEST_DRAWS = 10**7, 2000  # with many effects there are fewer exact draws
DENSITY = "log_density"
HUGE = 1e150  # beyond this a square overflows


class Quantity(NamedTuple):
    """A function of a draw.

    Attributes:
        label: Its name in a sentence.
        kind: `parameter`; `joint`, for a function of several; `effect`, for one effect; or `size`,
            for the length of a factor's effects in units of their standard deviation.
        values: At each draw. Variances and their ratios are logarithms.
        is_log: Whether they are.
    """

    label: str
    kind: str
    values: Array
    is_log: bool = False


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


def _of_effects(
    posterior: ExactPosterior, draws: Array, factor: str, effects: Array, levels: Sequence[str]
) -> dict[str, Quantity]:
    """Each effect; and their mean and size, which tie them to the intercept and their variance."""
    names = [each.name for each in posterior.parameters]
    (column,) = (
        i for i, x in enumerate(posterior.parameters) if (x.kind, x.term) == ("between", factor)
    )
    suffix = names[column].removeprefix("between_variance")
    prefix, whose = (f"{factor}=", f"{factor} effects") if suffix else ("", "effects")
    found = {
        f"effect[{prefix}{level}]": Quantity(f"effect of {prefix}{level}", "effect", values)
        for level, values in zip(levels, np.moveaxis(effects, -1, 0), strict=True)
    }
    intercept = draws[..., names.index(INTERCEPT)] if INTERCEPT in names else 0.0
    if are_group_means(posterior.parameters):
        effects = effects - np.expand_dims(intercept, -1)
    mean = effects.mean(axis=-1) + intercept
    size = np.linalg.norm(effects, axis=-1) / np.sqrt(draws[..., column])
    return found | {
        f"mean_effect{suffix}": Quantity(f"mean of the {whose} with the intercept", "joint", mean),
        f"effect_size{suffix}": Quantity(f"size of the {whose} given their variance", "size", size),
    }


@np.errstate(all="ignore")  # anyone's draws can be far enough out to overflow
def quantities(
    posterior: ExactPosterior,
    draws: Array,
    effects: Mapping[str, Array],
    levels: Mapping[str, Sequence[str]],
) -> dict[str, Quantity]:
    """By name: the parameters, then functions of them that show a wrong joint law, then effects."""
    parameters = posterior.parameters
    variances = sum(each.is_variance for each in parameters)
    draws = np.clip(draws, [1 / HUGE if x.is_variance else -HUGE for x in parameters], HUGE)
    found = {
        x.name: Quantity(x.label, "parameter", np.log(v) if x.is_variance else v, x.is_variance)
        for x, v in zip(parameters, np.moveaxis(draws, -1, 0), strict=True)
    }
    for each in parameters:
        if each.kind == "between" and "within_variance" in found:
            suffix = each.name.removeprefix("between_variance")
            label = f"variance ratio of {each.term}" if suffix else "ratio of the variances"
            ratio = found[each.name].values - found["within_variance"].values
            found[f"variance_ratio{suffix}"] = Quantity(label, "joint", ratio, True)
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
    for factor, values in effects.items():
        found |= _of_effects(posterior, draws, factor, values, levels[factor])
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
