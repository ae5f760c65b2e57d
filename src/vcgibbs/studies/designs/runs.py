"""Every named sampler from two starts, on each cell of the config's sweeps."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pandas as pd

from vcgibbs.distance.bracket import Bracket, bracket
from vcgibbs.distance.budget import Budget, work_for
from vcgibbs.distance.measure import measure
from vcgibbs.model.covariance import CovarianceLaw
from vcgibbs.model.design import CoefficientLaw, Design
from vcgibbs.model.mixed.balanced import Balanced
from vcgibbs.model.mixed.posterior import mixed_posterior
from vcgibbs.model.parameters import INTERCEPT
from vcgibbs.problem.given_prior import given_laws, in_use
from vcgibbs.samplers.closed_form import predicted_time, slowest_rate, time_to_spread
from vcgibbs.samplers.general.engine import GeneralEngine
from vcgibbs.samplers.interface import Chain, Engine
from vcgibbs.samplers.named import SAMPLERS
from vcgibbs.studies.designs.cells import (
    DesignCell,
    Effort,
    cells_of,
    data_of,
    order_of,
    variances_of,
)
from vcgibbs.studies.designs.growth import growth
from vcgibbs.studies.designs.work import passes

EPSILON, STARTS = 0.01, ("dispersed", "warm")
HORIZON = 5000  # of the closed form
# A chain that is slow to spread has a distance that falls gently through ε, and so needs more
# pairs for as narrow a bracket than one that is slow to arrive.
MORE_PAIRS = 7  # times as many again, if all of its time is for spreading
# These two are slow to spread on nearly every design, so they get more pairs only where asked.
ALWAYS_SLOW = ("mu_plus_b", "non_centred")
WARM_WORK = 0.1  # its share; the findings are about the dispersed start


def engine_on(data: Balanced | Design, prior: Mapping[str, Any]) -> Engine:
    """A covariate's coefficient has the intercept's prior about 0, unless it has its own.

    A term with slopes has Huang and Wand's prior, in which each sd is half-t(3, 1).
    """
    has_slope = len(data.coefficients) > 1
    laws = given_laws(data.parameters, {k: x for k, x in prior.items() if k != "beta" or has_slope})
    laws = dict.fromkeys(data.coefficients, CoefficientLaw(0.0, laws[INTERCEPT][1])) | laws
    if name := (first := data.parameters[0]).covariance:
        laws[name] = CovarianceLaw("huang-wand", 3.0, (1.0,) * len(first.siblings))
    laws = dict(in_use(data.parameters, laws))
    return GeneralEngine(data, laws, mixed_posterior(data, laws))


def _timed(
    chain: Chain, time: int, fewest: int, most: int, work: float, *name: Any
) -> Bracket | None:
    """With as many pairs as this work is predicted to pay for; None if those are too few."""
    each = work_for(1, chain.cost(), time)
    if (pairs := min(most, int(work / each))) < fewest:
        return None
    budget = Budget(pairs, pilot_pairs=max(500, pairs // 8), work=2 * pairs * each)
    return bracket(measure(chain, EPSILON, budget, *name), EPSILON)


def _rows(
    cell: DesignCell, effort: Effort, prior: Mapping[str, Any], pairs: int, work: float, seed: int
) -> Iterator[dict[str, Any]]:
    data = data_of(cell, seed)
    engine = engine_on(data, prior)
    for sampler, start in itertools.product(SAMPLERS, STARTS):
        if engine.obstacle(sampler, start):
            continue
        chain, ends = engine.chain(sampler, start), None
        predicted, rho = predicted_time(chain, EPSILON, HORIZON), slowest_rate(chain, HORIZON)
        if predicted:
            spreading = (time_to_spread(rho, EPSILON) or predicted) / predicted
            times = effort.get(sampler, 1)
            allowed = round(max(times, 1) * pairs * (1 + MORE_PAIRS * spreading)), times * work
            if start == "warm":
                allowed = pairs, WARM_WORK * work
            elif sampler in ALWAYS_SLOW and sampler not in effort:
                allowed = 2 * pairs, work
            ends = _timed(chain, predicted, pairs, *allowed, seed, "designs", *cell, sampler, start)
        status = "not run" if ends is None else "measured" if ends.upper else "censored"
        lower, upper = ends or (None, None)
        yield (
            {"design": cell.design, "sampler": sampler, "K": cell.K, "M": cell.M, "J": cell.J}
            | {"d": cell.d, "correlation": cell.correlation}
            | {"variances": " ".join(f"{x:g}" for x in variances_of(cell))}
            | {"start": start, "lower": lower, "upper": upper, "predicted": predicted}
            | {"rho": round(rho, 4), "status": status}
            | {"order": order_of(cell), "passes": passes(data, engine.steps(sampler))}
            | {"seeded": cell.seeded}
        )


def cases(
    settings: Mapping[str, Any], prior: Mapping[str, Any], shard: int, seed: int
) -> dict[int, list[dict[str, Any]]]:
    """The rows of this shard's cells, by the cell's place in the config."""
    cells = list(enumerate(cells_of(settings["sweeps"], settings["fresh"], seed).items()))
    laws = {**prior, **settings["prior"]}
    return {
        place: list(_rows(cell, effort, laws, settings["pairs"], settings["work"], seed))
        for place, (cell, effort) in cells[shard :: settings["jobs"]]
    }


def tables(shards: Iterable[dict[int, list[dict[str, Any]]]]) -> dict[str, pd.DataFrame]:
    """The brackets, and how each line of them grows."""
    by_place = {place: rows for shard in shards for place, rows in shard.items()}
    rows = pd.DataFrame([row for place in sorted(by_place) for row in by_place[place]])
    designs = rows.astype(dict.fromkeys(["lower", "upper", "predicted"], "Int64"))
    designs = designs.assign(work=designs.upper.astype(float) * designs.passes)
    return {"designs": designs, "design_growth": growth(designs)}
