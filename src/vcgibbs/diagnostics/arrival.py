"""Evidence that draws are not from the posterior, which holds however slowly the chains move."""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from vcgibbs.diagnostics.chance import position
from vcgibbs.diagnostics.frequencies import CONFIDENCE
from vcgibbs.diagnostics.quantities import DENSITY, LEVELS, Law
from vcgibbs.diagnostics.reference import Reference
from vcgibbs.distance.confidence import lower_limit
from vcgibbs.model.data import Array

MANY_CHAINS = 20
ANCHOR = 40  # the tail of the density is counted as far out as this many exact draws reach


def density_tail(law: Law, values: Array, dimension: int) -> Array:
    """The posterior probability of a log density as low as each of these.

    Past the exact draws it is continued as t^d·exp(−t), for a fall of t from the peak: the density
    times the volume of a set whose width grows in proportion to t in each of d directions. No tail
    of a log variance, a Fisher's z or a standardised coefficient is heavier than that.
    """
    falls, anchor = law.ordered[-1] - values, law.ordered[-1] - law.ordered[ANCHOR]
    beyond = np.maximum(falls, anchor)
    logs = np.minimum(0, dimension * np.log(beyond / anchor) - (beyond - anchor))
    return np.where(falls > anchor, ANCHOR / len(law.ordered) * np.exp(logs), law.below(values))


def own_tail(law: Law, values: Array) -> Array:
    """An upper limit on the probability of values beyond all the exact draws; and 1 for others.

    The tail is continued as an exponential one, on the scale of `position`. A variance has no such
    limit below, where a plateau can stretch a long way, and a correlation has none at all.
    """
    if law.quantity.is_fisher:
        return np.ones_like(values)
    places, (least, most) = position(law, values), position(law, law.ordered[[0, -1]])
    reach = np.maximum(places / most, 0 if law.quantity.is_log else places / least)
    return np.where(reach > 1, (len(law.ordered) / 10) ** -reach, 1)


def far_out(
    reference: Reference, values: Mapping[str, Array], level: float
) -> dict[str, NDArray[np.bool_]]:
    """By quantity, the draws that the posterior could not have produced, if there are any.

    The rule is Benjamini and Yekutieli's (2001). If every draw has the posterior's law, it marks
    any with probability at most `level`, whatever their dependence. It reads the exact density,
    or if a parameter is missing the others' own tails; and the size of each factor's effects.
    """
    laws, kinds = reference.laws, ["size"] if DENSITY in values else ["size", "parameter"]
    tails = {x: own_tail(laws[x], v) for x, v in values.items() if laws[x].quantity.kind in kinds}
    if DENSITY in values:
        dimension = len(reference.posterior.parameters)
        tails[DENSITY] = density_tail(laws[DENSITY], values[DENSITY], dimension)
    found = {}
    for name, each in tails.items():
        step = level / (len(tails) * each.size * (1 + math.log(each.size)))
        low = np.sort(each[each <= step * each.size])
        if len(passing := low[low <= step * np.arange(1, len(low) + 1)]):
            found[name] = each <= passing[-1]
    return found


def late_start(reference: Reference, values: Mapping[str, Array]) -> int:
    """The draws that pass before each chain that began far out first reaches an ordinary density.

    A first draw is one of few, so it can be told from a right one where a later draw could not.
    """
    if DENSITY not in values:
        return 0
    law, densities = reference.laws[DENSITY], values[DENSITY]
    tails = density_tail(law, densities[:, 0], len(reference.posterior.parameters))
    late = densities[tails < (1 - CONFIDENCE) / len(tails)]
    ordinary = law.ordered[len(law.ordered) // 10]
    return int((np.maximum.accumulate(late, axis=1) < ordinary).sum(axis=1).max(initial=0))


def bounds_by_quantity(
    reference: Reference, values: Mapping[str, Array], slack: float, level: float
) -> dict[str, Array]:
    """Lower bounds on each quantity's total variation distance at each draw.

    At one iteration the chains are independent draws from their law, so each event's count is
    binomial, whatever the sampler is. Any bound fails with probability at most `level`. Rounding
    may have moved a probability by `slack`.
    """
    laws, (chains, draws) = reference.laws, next(iter(values.values())).shape
    names = [name for name in values if laws[name].quantity.kind != "effect"]
    risk = level / 2
    least = lower_limit(
        np.arange(chains + 1), chains, risk / (2 * len(names) * LEVELS.size * draws)
    )
    # The Dvoretzky–Kiefer–Wolfowitz limit on the error of the reference's own quantiles.
    margin = math.sqrt(math.log(2 * len(names) / risk) / (2 * len(laws[names[0]].ordered)))
    bounds = {}
    for name in names:
        below = (values[name][..., None] <= laws[name].cuts).sum(axis=0)
        gaps = np.maximum(least[below] - LEVELS, least[chains - below] - (1 - LEVELS))
        bounds[name] = np.maximum(0, gaps.max(axis=1) - margin - slack)
    return bounds


def distance_bounds(reference: Reference, values: Mapping[str, Array], slack: float = 0.0) -> Array:
    """Lower bounds on the total variation distance at each draw, which hold all at once."""
    bounds = bounds_by_quantity(reference, values, slack, 1 - CONFIDENCE)
    return np.max(list(bounds.values()), axis=0)
