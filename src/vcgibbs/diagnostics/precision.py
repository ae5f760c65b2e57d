"""How many draws after burn-in give a requested effective sample size or standard error."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from vcgibbs.diagnostics.autocorrelation import Cloud, memory
from vcgibbs.errors import InputError
from vcgibbs.model.data import Array
from vcgibbs.model.design import CoefficientLaw, Laws
from vcgibbs.model.interface import ExactPosterior, Summary
from vcgibbs.model.parameters import INTERCEPT, reported, reported_values, sd_of
from vcgibbs.samplers.interface import Chain

CLOUD = 100_000  # points
# The effective draws after which a 95% interval can be believed, by the order of the heaviest
# tail: a skewed average is slow to become normal. results/coverage.csv tests these.
ENOUGH = {5.0: 1000, 2.4: 10_000}
# A run must also see the slowest part of the chain many times, however little it adds to the
# autocorrelation time. It is this many times as long as two stationary chains may take to meet.
MEMORIES = 500
ROUGHEST = 0.25  # the largest relative standard error of an autocorrelation time that is given


class Precision(NamedTuple):
    """Estimates for the average of one parameter. None is a number that does not exist."""

    autocorrelation_time: float | None  # draws that are worth one independent draw
    for_ess: int | None
    for_se: int | None
    recommended: int | None  # the fewest draws for an error bar that can be believed
    note: str | None


def check_request(posterior: ExactPosterior, ess: float | None, se: Mapping[str, float]) -> None:
    if not isinstance(se, Mapping):
        raise InputError("se is a dictionary by parameter, such as {'mu': 0.5}")
    known = [each.name for each in reported(posterior.parameters)]
    for name in se:
        if name not in known:
            raise InputError(f"no parameter {name!r}; choose from {', '.join(known)}")
    if not all(1e-150 < x < 1e150 for x in [*se.values(), 1 if ess is None else ess]):
        raise InputError("an effective sample size or standard error must be from 1e-150 to 1e150")


def _practical_orders(
    posterior: ExactPosterior, laws: Laws, summaries: Mapping[str, Summary]
) -> dict[str, float]:
    """Tail orders as a run sees them: a wide prior on μ matters only far out, so call it flat."""
    orders, law = dict(posterior.moment_orders()), laws.get(INTERCEPT)
    variances = [each for each in posterior.parameters if each.is_variance]
    spread = max(summaries[each.name].median for each in variances if each.kind == "between")
    if isinstance(law, CoefficientLaw) and 100 * spread <= law.variance < math.inf:
        orders |= {each.name: orders[each.name] - 0.5 for each in variances}
        orders[INTERCEPT] = 2 * min(orders[each.name] for each in variances)
    return orders | {sd_of(each).name: 2 * orders[each.name] for each in variances}


def _no_number(sd: float | None, unmet: float, time: float, error: float) -> str | None:
    """Why no number of draws can be given, if none can."""
    if sd is None:
        return "its posterior variance is infinite, so its average has no normal limit"
    if unmet:
        return (
            "the chain is too slow to estimate its autocorrelation: some of the posterior's "
            "spread lies where chains stay for longer than we can follow them"
        )
    if not error <= ROUGHEST * time:
        return "its autocorrelation comes from excursions too rare to be estimated"
    return None


def draws_needed(
    posterior: ExactPosterior,
    laws: Laws,
    chain: Chain,
    ess: float | None,
    se: Mapping[str, float],
    rng: np.random.Generator,
) -> dict[str, Precision]:
    """For each parameter of a chain whose start is stationary, and each quantity named in `se`.

    `se` gives the standard errors wanted of their averages, in the data's units.
    """
    summaries, needs = posterior.summaries(), {}
    orders = _practical_orders(posterior, laws, summaries)
    names = list(dict.fromkeys([*(each.name for each in posterior.parameters), *se]))
    finite = [name for name in names if summaries[name].sd is not None]

    def quantities(points: Array) -> Array:
        values = reported_values(posterior.parameters, points)
        return np.reshape([values[name] for name in finite], (len(finite), len(points))).T

    found = memory(chain, Cloud(*posterior.weighted_draws(CLOUD, rng)), quantities, rng)
    times = dict(zip(finite, zip(found.times.tolist(), found.errors, strict=True), strict=True))
    for name in names:
        sd, (time, error) = summaries[name].sd, times.get(name, (math.nan, math.nan))
        if (why := _no_number(sd, found.unmet, time, error)) or sd is None:
            needs[name] = Precision(None, None, None, None, why)
            continue
        enough = next(
            (size for floor, size in ENOUGH.items() if orders.get(name, math.inf) > floor), None
        )
        barely = "its variance is barely finite, so no run's error bar can be believed"
        needs[name] = Precision(
            time,
            None if ess is None else math.ceil(time * ess),
            math.ceil(time * min(sd / se[name], 1e150) ** 2) if name in se else None,
            math.ceil(max(time * enough, MEMORIES * found.meeting)) if enough else None,
            None if enough else barely,
        )
    return needs
