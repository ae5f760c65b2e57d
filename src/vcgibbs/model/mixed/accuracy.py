"""How far the law of the draws is from the posterior, in total variation, by cause."""

import math

import numpy as np
from numpy.random import Generator

from vcgibbs.errors import InputError
from vcgibbs.model.data import Array
from vcgibbs.model.limits import PROMISED_COVARIANCES
from vcgibbs.model.mixed.box import EDGE
from vcgibbs.model.mixed.density import FARTHEST, Density
from vcgibbs.model.mixed.effects import TOLERANCE
from vcgibbs.model.mixed.proposal import Proposal, weighted_draws
from vcgibbs.model.mixed.reduced import Reduced
from vcgibbs.model.mixed.survey import Survey

MAX_ERROR = 0.001
FRESH = 8  # the fewest draws at which the cross-products' polynomial is checked ...
CHECKING = 1e8  # ... and the nanoseconds for any more
FRESH_MARGINAL = 100  # draws at which the other polynomial is checked


def _truncation(reduced: Reduced, density: Density, points: Array, masses: Array) -> float:
    """About the mass outside the box: that at its edges, or its continuation if that is more."""
    box, places = density.target.box, density.in_box(points)
    edges = box.at_edge(places) | (np.abs(points[:, : density.axes]) > FARTHEST / 2)
    decays = np.ones(density.axes)  # a correlation's prior falls at least about so fast
    decays[density.target.is_ratio] = reduced.orders[: density.target.structure.columns]
    falls = decays * (box.high - box.logs(1 - EDGE))
    above = (places > 1 - EDGE) / np.expm1(np.clip(falls, 1e-300, 700))
    return float(masses @ np.maximum(edges, above).sum(1))


def _rounding(density: Density, points: Array) -> float:
    """From second differences of the log density, over steps too short for it to bend."""
    step = 1e-6 * points.std(0) * np.array([-1, 0, 1])[:, None, None]
    values = density(points + step)
    noise = np.abs(np.diff(values[:, np.isfinite(values).all(0)], 2, axis=0))
    return float(np.minimum(noise, 1).mean()) / math.sqrt(6) / 2


def _interpolation(reduced: Reduced, density: Density, points: Array, rng: Generator) -> float:
    """From the standard deviation of the error in the log density; half of it is a bound."""
    error = 0.0
    if reduced.many_levels:
        true = Density(reduced.target, density.anchor, density.centre, density.root)
        few = points[: int(np.clip(CHECKING / reduced.exact_cost, FRESH, 200))]
        coefficients = density.coefficients(few, rng.standard_normal((len(few), density.size)))
        gaps = true.joint(few, coefficients) - density.joint(few, coefficients)
        error += np.std(gaps, ddof=1) * (1 + math.sqrt(FRESH / len(few))) / 2  # with a margin
    if density.target.marginal:
        few = points[:FRESH_MARGINAL]
        error += np.std(density.factorised(few)[0] - density(few), ddof=1) / 2
    return float(error)


def errors(
    reduced: Reduced, survey: Survey, proposal: Proposal, rng: Generator
) -> dict[str, float]:
    """Estimates of each part. They add up to a bound on the whole."""
    density = survey.density
    points, _, weights, _ = weighted_draws(proposal.warped, proposal.wide, 4000, rng)
    points, masses = points[weights > 0], weights[weights > 0] / len(weights)
    # Evenly by weight, so that a second mode has its share of the checks.
    chosen = np.searchsorted(np.cumsum(masses), (np.arange(500) + 0.5) / 500)
    draws = points[rng.permutation(chosen)]
    return {
        "rejection": proposal.error,
        "truncation": _truncation(reduced, density, points, masses),
        "conflict": float(np.exp(np.minimum(survey.beyond - survey.modes.values[0], 0)).sum()),
        "rounding": _rounding(density, draws),
        "interpolation": _interpolation(reduced, density, draws, rng),
        "the effects": TOLERANCE,
    }


def refusal(parts: dict[str, float], reduced: Reduced) -> InputError:
    """Why the errors add up to too much."""
    causes = {
        "conflict": "the prior of a coefficient is so far from the data that a factor's variance "
        "may grow vastly to explain the gap. Check its mean and units, or make it flat",
        "truncation": "it has mass where a factor's variance is vastly above the residual one: the "
        "prior is too close to improper, or not in the units of the data",
        "rejection": "it is a thin curved ridge: the data can hardly tell two variances apart. "
        "Drop a factor that groups the rows almost as another does, or has a level for most rows",
        "interpolation": "it is too wide for a design of this size: give less vague priors",
        "rounding": "of rounding: the variances, or a prior's and the data's scales, differ vastly",
    }
    if (count := len(reduced.target.box.sizes)) > PROMISED_COVARIANCES:
        causes["rejection"] = causes["interpolation"] = (
            f"its terms have {count} variances and correlations, and only {PROMISED_COVARIANCES} "
            "are promised. Drop a slope, or its correlations with a double bar, as in (x||g)"
        )
    return InputError(
        f"the posterior cannot be computed to within {MAX_ERROR}, because "
        + causes[max(causes, key=lambda cause: parts.get(cause, 0))]
    )
