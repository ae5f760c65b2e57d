"""All that an audit needs of a posterior, found once from its exact draws."""

import math
from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

from numpy.random import Generator

from vcgibbs.diagnostics.chance import Walks, walks
from vcgibbs.diagnostics.quantities import Law, exact_laws
from vcgibbs.model.design import Design
from vcgibbs.model.interface import ExactPosterior


class Reference(NamedTuple):
    """It serves for any number of sets of draws.

    Attributes:
        levels: The labels of each set of effects that is judged.
        laws: Each quantity's exact law, by name.
        walks: How slowly a random walk would explore each.
        frozen_for: The iterations for which the other effects may hardly move, unseen.
    """

    posterior: ExactPosterior
    levels: Mapping[str, Sequence[str]]
    laws: dict[str, Law]
    walks: dict[str, Walks]
    frozen_for: float = 0.0


def _frozen_for(design: Design, laws: Mapping[str, Law], saved: Container[str]) -> float:
    """Given all else, an effect steps by the noise in its level's mean, and has its factor's
    variance to cover. One slow factor shows in the intercept; two can trade with each other."""
    variances = [math.exp(laws[x.name].centre) for x in design.parameters if x.is_variance]
    weight = len(design.y) / variances[-1] if design.errors is None else sum(design.errors**-2.0)
    squares = [
        x for t in design.terms for x in ([1] if t.values is None else (t.values**2).mean(0))
    ]
    counts, times = {term.name: len(term.levels) for term in design.terms}, dict[str, float]()
    for each, variance, square in zip(design.parameters, variances, squares, strict=False):
        if each.term not in saved:
            time = variance * square * weight / counts[each.factor]
            times[each.factor] = max(time, times.get(each.factor, 0))
    return sorted(times.values())[-2] if len(times) > 1 else 0.0


def make_reference(
    posterior: ExactPosterior,
    rng: Generator,
    levels: Mapping[str, Sequence[str]] | None = None,
    design: Design | None = None,
) -> Reference:
    """Draw from the posterior, with the effects of the factors in `levels`."""
    levels = levels or {}
    laws = exact_laws(posterior, rng, levels)
    frozen_for = _frozen_for(design, laws, levels) if design else 0.0
    return Reference(posterior, levels, laws, walks(laws), frozen_for)
