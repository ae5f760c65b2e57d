"""Say why a chain is slow, from the posterior and the start. Each sentence gives its evidence."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from vcgibbs.analysis.burnin.budget import Settings
from vcgibbs.analysis.burnin.cases import Cases
from vcgibbs.analysis.burnin.measuring import Case, Needed
from vcgibbs.analysis.burnin.remedies import measured_remedies
from vcgibbs.analysis.text import printable
from vcgibbs.model.data import Array
from vcgibbs.model.interface import ExactPosterior
from vcgibbs.model.parameters import Parameter, is_one_way
from vcgibbs.problem.record import Problem
from vcgibbs.samplers.interface import Chain, Engine
from vcgibbs.streams import stream
from vcgibbs.wording import rounded

DRAWS, TRIAL_CHAINS = 2000, 21
SLOW = 30  # iterations
FAR_OUT = 10  # posterior standard deviations
VALLEY = 0.5  # a density this share of the lower of two modes parts them
RAREST_MODE = 1e-6


def two_modes(posterior: ExactPosterior) -> list[str]:
    """Is there a valley in the law of a factor's variance ratio?"""
    found, rarest = [], max(RAREST_MODE, 10 * posterior.error)
    between = [each for each in posterior.parameters if each.kind == "between"]
    for each, (mass, widths) in zip(between, posterior.log_ratio_laws().values(), strict=True):
        density, below = mass / widths, np.cumsum(mass)
        rim = np.minimum(np.maximum.accumulate(density), np.maximum.accumulate(density[::-1])[::-1])
        inside = np.flatnonzero(np.minimum(below, 1 - below) > rarest)
        floor = inside[(density[inside] / rim[inside]).argmin()]
        if density[floor] <= VALLEY * rim[floor]:
            share = min(below[floor], 1 - below[floor])
            found.append(
                "The posterior has two modes, and a chain seldom crosses between them. The one "
                f"with the {'smaller' if below[floor] < 0.5 else 'larger'} "
                f"{printable(each.label)} holds {rounded(100 * share)}% of it."
            )
    return found[:1]


def _small_steps(size: float, steps: Sequence[str], draws: Array) -> list[str]:
    """In the one-way model this turns on σθ² over the noise in the mean of a group of this size."""
    low, median, high = np.quantile(size * draws[:, 0] / draws[:, 1], [0.025, 0.5, 0.975])
    span = " to ".join(dict.fromkeys(map(rounded, (low, high))))
    ratio = f"The between-group variance is {span} times the noise in a group's mean (95% interval)"
    causes, kinds = [], {step.partition("[")[0] for step in steps}
    if "scale" not in kinds and low < 0.1 * min(1, median):
        causes.append(
            f"{ratio}, so it may be near zero. There the effects cling to mu, and this sampler "
            "takes small steps."
        )
    elif "scale" not in kinds and median < 1:
        causes.append(
            f"{ratio}. The data say little about each effect, so the effects and their variance "
            "hold each other back, and this sampler takes small steps."
        )
    if not kinds & {"slide", "block"} and median > 3:
        causes.append(
            f"{ratio}. The data fix each mu + b[g] far better than mu, so with the b held still "
            "this sampler moves mu in small steps."
        )
    return causes


def _how_far(parameter: Parameter, value: float, draws: Array) -> tuple[float, str]:
    """In posterior standard deviations, and in words."""
    label = "mu" if parameter.name == "mu" else f"the {printable(parameter.label)}"
    scaled = np.log(np.append(draws, value)) if parameter.is_variance else np.append(draws, value)
    low, centre, high = np.quantile(scaled[:-1], [0.16, 0.5, 0.84])
    gap = scaled[-1] - centre
    away = abs(gap) / max((high - low) / 2, 1e-16 * abs(centre))
    if parameter.is_variance and abs(gap) > math.log(100):
        return max(away, FAR_OUT), f"{label} at {rounded(math.exp(gap))} times the posterior's"
    return away, f"{label} {rounded(away)} posterior standard deviations from its centre"


def _from_start(
    name: str, chain: Chain, parameters: Sequence[Parameter], draws: Array
) -> list[str]:
    """The coefficient and the variance that are farthest out."""
    if chain.initial:
        start = np.array([chain.initial[each.name] for each in parameters])
    else:  # effects show in the parameters that are first drawn from them
        start = np.median(chain.draws(TRIAL_CHAINS, 1, stream(0, "first draws"))[:, 0], axis=0)
    gaps = {
        each: _how_far(each, value, column)
        for each, value, column in zip(parameters, start, draws.T, strict=True)
    }
    far = sorted((each for each in gaps if gaps[each][0] >= FAR_OUT), key=lambda x: -gaps[x][0])
    coefficients = [each for each in far if not each.is_variance]
    # The within-group variance forgets its start soonest, so another is blamed first.
    variances = [each for kind in ("between", "within") for each in far if each.kind == kind]
    faults = [gaps[each][1] for each in coefficients[:1] + variances[:1]]
    return [f"The start {name} puts {', and '.join(faults)}."] if faults else []


def slow_causes(
    problem: Problem, engine: Engine, table: Cases, needs: Mapping[Case, Needed], settings: Settings
) -> list[str]:
    """For the first sampler. Empty if it is not slow, or no cause is found."""
    sampler = next(iter(table.written))
    own = {start: needs[name, start] for name, start in table.tasks if name == sampler}
    lowers = {start: each.bracket.lower for start, each in own.items()}
    times = {
        start: each.bracket.upper or each.about or max(lowers[start], SLOW + 1)
        for start, each in own.items()
    }
    if (longest := max(times.values(), default=0)) <= SLOW:
        return []
    parameters, draws = (
        problem.posterior.parameters,
        problem.posterior.draw(DRAWS, stream(0, "causes")),
    )
    causes = two_modes(problem.posterior)
    if is_one_way(parameters):
        size = problem.observations / problem.first_levels
        causes += _small_steps(size, engine.steps(sampler), draws)
    else:
        assert problem.design  # only the one-way model can be held without its rows
        causes += measured_remedies(problem.design, engine, sampler, draws, settings)
    for start in sorted(own, key=lambda start: -lowers[start]):
        # A start is to blame only if some other is clearly quicker, or none was tried.
        slower = len(own) == 1 or lowers[start] > min(times.values())
        if slower and times[start] > longest / 2:
            causes += _from_start(start, table.chains[sampler, start], parameters, draws)
    return causes
