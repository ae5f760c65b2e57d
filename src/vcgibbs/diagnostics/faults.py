"""Describe draws that are wrong: what is off, by how much, and what it looks like."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vcgibbs.diagnostics.audit import Judgement
from vcgibbs.diagnostics.quantities import Law, centre_and_spread, coefficient_of
from vcgibbs.diagnostics.reference import Reference
from vcgibbs.model.data import Array

UNSETTLED = 1.1  # split R-hat of chains that are still moving, or that disagree
TRAPPED = 0.25  # a chain's spread over the posterior's
SPORADIC = 0.1  # impossible draws are the whole fault if no probability is wrong by this much


class Finding(NamedTuple):
    """One quantity against its exact law. Variances are logarithms, correlations Fisher's z."""

    off: bool  # did this quantity lead to the verdict?
    shift: float  # of the median, in posterior standard deviations
    spread: float  # the draws' standard deviation over the posterior's
    error: float  # the largest difference between the two distribution functions
    unvisited_below: float  # the posterior probability below every draw
    unvisited_above: float


class Dependence(NamedTuple):
    """How often two quantities lie on the same side of their exact medians.

    If it is `of_spread`, the second counts as high when it is outside its quartiles.
    """

    parameters: tuple[str, ...]
    frequency: float
    probability: float
    of_spread: bool = False


def kolmogorov(below: Array) -> float:
    """The Kolmogorov distance of sorted ranks from the uniform law."""
    steps = np.linspace(0, 1, len(below) + 1)
    return float(max((below - steps[:-1]).max(), (steps[1:] - below).max()))


def _finding(law: Law, values: Array, off: bool) -> Finding:
    centre, spread = centre_and_spread(values)
    below = law.below(np.sort(values, axis=None))
    shift = (centre - law.centre) / law.spread
    return Finding(
        off, *map(float, (shift, spread / law.spread, kolmogorov(below), below[0], 1 - below[-1]))
    )


def findings(reference: Reference, judgement: Judgement) -> dict[str, Finding]:
    """For every quantity judged, except that of the single effects only the worst is given."""
    found = {
        name: _finding(reference.laws[name], each[:, judgement.first :], (name,) in judgement.off)
        for name, each in judgement.values.items()
    }
    effects = [name for name in found if reference.laws[name].quantity.kind == "effect"]
    dropped = set(sorted(effects, key=lambda name: (found[name].off, found[name].error))[:-1])
    return {name: each for name, each in found.items() if name not in dropped}


def _agreement(first: Law, second: Law, values: Sequence[Array], of_spread: bool) -> float:
    high = np.abs(second.below(values[1]) - 0.5) > 0.25 if of_spread else values[1] > second.centre
    return float(np.mean((values[0] > first.centre) == high))


def dependences(reference: Reference, judgement: Judgement) -> list[Dependence]:
    """For the pairs that are off, the worst first."""
    pairs = [(each, False) for each in judgement.off if len(each) == 2]
    found = []
    for pair, of_spread in [*pairs, *((each, True) for each in judgement.off_in_spread)]:
        first, second = (reference.laws[name] for name in pair)
        draws = [judgement.values[name][:, judgement.first :] for name in pair]
        frequency, probability = (
            _agreement(first, second, values, of_spread)
            for values in (draws, [first.quantity.values, second.quantity.values])
        )
        found.append(Dependence(pair, frequency, probability, of_spread))
    return sorted(found, key=lambda each: -abs(each.frequency - each.probability))


def collapsed(reference: Reference, judgement: Judgement) -> list[str]:
    """The factors' variances that sink far below the posterior, as when it does not exist."""
    if judgement.verdict == "consistent":
        return []
    found = []
    for each in reference.posterior.parameters:
        if each.name in judgement.values:
            law, kept = reference.laws[each.name], judgement.values[each.name][:, judgement.first :]
            low, high = np.quantile(kept, [0.1, 0.9])
            # Draws in other units would be as low, but would not range so widely.
            if each.kind == "between" and low + np.log(100) < min(high, law.cuts[0]):
                found.append(each.name)
            elif each.kind == "within" and low > law.ordered[-1]:
                return []  # the program's model leaves out more than this variance
    return found


def _misses_low_tail(below: Array) -> bool:
    """Is the worst error a lower tail that the draws all but lack, above which they fit better?"""
    shares = np.arange(len(below)) / len(below)
    worst = int((below - shares).argmax())
    due, share = below[worst], shares[worst]
    lacking = share < due / (2 if due < 0.5 else 10) and due < 0.9
    return lacking and kolmogorov((below[worst:] - due) / (1 - due)) < kolmogorov(below) / 2


def _unsettled(law: Law, chains: Array) -> bool:
    """Are they drifting, apart from one another, or trapped inside the posterior's range?"""
    from arviz_stats.base import array_stats  # a second to import, so only when there is a fault

    half = chains.shape[1] // 2
    if half < 4 or (np.ptp(chains, axis=1) == 0).any():
        return True
    medians, spreads = centre_and_spread(chains, axis=1)
    inside = (law.cuts[0] < medians) & (medians < law.cuts[-1])
    if (inside & (spreads < TRAPPED * law.spread)).any():
        return True
    if np.ptp(medians) > 2 * np.median(spreads):  # R-hat overlooks one chain among many
        return True
    with np.errstate(divide="ignore", invalid="ignore"):  # halves that are constant
        halves = np.concatenate([chains[:, :half], chains[:, -half:]])
        return not array_stats.rhat(halves, method="z_scale") < UNSETTLED


def uncorrelated(reference: Reference, judgement: Judgement) -> list[str]:
    """The correlations that the program seems to leave out.

    They are 0 in every draw. Or they were not recorded, and what they tie together is wrongly tied:
    the coefficients of their two columns, or the effects.
    """
    parameters, off, found = reference.posterior.parameters, set(map(frozenset, judgement.off)), []
    sets = {(x.factor, *x.columns): x for x in parameters if x.kind == "between"}
    for each in (x for x in parameters if x.kind == "correlation"):
        pair = frozenset(coefficient_of(sets[each.factor, column]) for column in each.columns)
        wrongly = off & {pair, frozenset([f"effect_{each.name}"])}
        if each.name in judgement.zeros or (
            each.name not in judgement.values and wrongly and judgement.verdict == "inconsistent"
        ):
            found.append(each.name)
    return found


def likely_cause(reference: Reference, judgement: Judgement) -> str | None:
    """Why the verdict is not `consistent`. Of a fault it is a reading of its shape, not a test."""
    if judgement.zeros:
        return "no_correlation"
    if judgement.verdict != "inconsistent":
        return judgement.obstacle
    laws = reference.laws
    kept = {name: each[:, judgement.first :] for name, each in judgement.values.items()}
    off = list(dict.fromkeys(name for each in judgement.off for name in each))
    off = [name for name in off if laws[name].quantity.kind == "parameter"] or off
    ranks = {name: laws[name].below(np.sort(kept[name], axis=None)) for name in off}
    worst, below = max(ranks.items(), key=lambda each: kolmogorov(each[1]))
    errors = [abs(each.frequency - each.probability) for each in dependences(reference, judgement)]
    if judgement.far and max(judgement.far, kolmogorov(below), *errors) < SPORADIC:
        apart = any(np.ptp(np.median(kept[x], axis=1)) > 4 * laws[x].spread for x in off)
        return "not_arrived" if apart else "impossible_draws"
    if _misses_low_tail(below) or _misses_low_tail(1 - below[::-1]):
        return "region_not_visited"
    if _unsettled(laws[worst], kept[worst]):
        return "not_arrived"
    return "no_correlation" if uncorrelated(reference, judgement) else "other_model"
