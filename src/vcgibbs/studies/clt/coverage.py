"""Do 95% error bars cover the exact posterior mean, at the run length that we recommend?"""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from vcgibbs.diagnostics.error_bars import standard_error
from vcgibbs.diagnostics.precision import draws_needed
from vcgibbs.distance.bracket import bracket
from vcgibbs.distance.confidence import lower_limit, upper_limit
from vcgibbs.distance.measure import Budget, measure
from vcgibbs.model.data import Data, balanced
from vcgibbs.model.prior import Prior
from vcgibbs.model.simulate import simulate
from vcgibbs.problem.choosing import engine_of
from vcgibbs.problem.posing import pose
from vcgibbs.streams import stream
from vcgibbs.studies.examples import BUGS, DYESTUFF

SAMPLER, NOMINAL, CAP, BATCH = "three_block", 0.95, 20_000, 20
SHORT_SHARE = 4  # one batch in this many is also cut to a tenth of the recommended length
OTHER_LENGTHS = (1000, 30_000)  # where no length can be recommended
HEAVY_SHARE = 4  # such a case gets one run in this many, as its runs are long and it misses by far
# The cases from which the recommended length was chosen: data, and a prior if not the default.
CASES = {
    "K6_J5_drift": (balanced(6, 5, 1, 1), Prior(3, 2, 3, 2, 0, 1)),
    "K20_J3": (balanced(20, 3, 1, 1), None),
    "K100_J10": (balanced(100, 10, 1, 1), None),
    "K1e12_J5": (balanced(1e12, 5, 1, 1), None),
    "Dyestuff": (DYESTUFF, None),
    "Dyestuff_BUGS": (DYESTUFF, BUGS),
    "K2_J10": (balanced(2, 10, 1, 1), Prior(0.5, 1, 2, 1, 0, 1)),
    "K4_J10": (balanced(4, 10, 1, 1), Prior(0.01, 0.01, 0.01, 0.01, 0, 2e4)),  # a heavy tail
}


def fresh_data(rng: np.random.Generator) -> Data:
    """Simulated data, with K in 6 to 100, J in 2 to 20 and Jσθ²/σe² in 1 to 100, log-uniformly."""
    groups, size, signal = np.exp(rng.uniform(np.log([6, 2, 1]), np.log([100, 20, 100])))
    return simulate(round(groups), round(size), signal / round(size), 1, 0, rng)


def cover(case: str, runs: int, seed: int) -> list[dict[str, Any]]:
    """Start at the data, discard the measured burn-in, and keep what `vcgibbs burnin` advises."""
    data, prior = CASES.get(case) or (fresh_data(stream(seed, "coverage data", case)), None)
    problem, rng = pose(data, prior), stream(seed, "coverage", case)
    engine, exact = engine_of(problem), problem.posterior.summaries()
    chain = engine.chain(SAMPLER, "data")
    evidence = measure(chain, 0.01, Budget(10_000, iterations=CAP), seed, "coverage", case)
    burnin = bracket(evidence, 0.01).upper or CAP
    needs = draws_needed(problem.posterior, problem.laws, engine.chain(SAMPLER), None, {}, rng)
    # A tenth of the recommended length shows what the recommendation buys.
    lengths = {
        name: (need.recommended // 10, need.recommended) if need.recommended else OTHER_LENGTHS
        for name, need in needs.items()
    }
    if not all(need.recommended for need in needs.values()):
        runs = max(BATCH, runs // HEAVY_SHARE)
    covered: Counter[tuple[str, int]] = Counter()
    withheld, tried = covered.copy(), covered.copy()
    for done in range(0, runs, BATCH):
        length = burnin + max(map(max, lengths.values()))
        draws = chain.draws(min(BATCH, runs - done), length, rng)[:, burnin:]
        for i, name in enumerate(each.name for each in problem.posterior.parameters):
            short_too = done % (SHORT_SHARE * BATCH) == 0 or not needs[name].recommended
            for length in lengths[name] if short_too else lengths[name][1:]:
                tried[name, length] += len(draws)
                kept = draws[:, None, :length, i]
                error, miss = (
                    standard_error(kept),
                    np.abs(kept.mean(axis=(1, 2)) - exact[name].mean),
                )
                covered[name, length] += int((miss <= ndtri(0.5 + NOMINAL / 2) * error).sum())
                withheld[name, length] += int(np.isnan(error).sum())
    design = {"fresh": case not in CASES, "K": round(data.groups), "J": round(data.sizes[0])}
    return [
        {
            "case": case,
            "parameter": name,
            "draws": length,
            "runs": count,
            "nominal": NOMINAL,
            "coverage": covered[name, length] / count,
            "clt_applies": exact[name].sd is not None,
            "recommended": length == needs[name].recommended,
            "no_error_bar": withheld[name, length],
            "low": float(lower_limit(covered[name, length], count, 0.025)),
            "high": float(upper_limit(covered[name, length], count, 0.025)),
            **design,
        }
        for (name, length), count in tried.items()
    ]


def table(cases: list[str], runs: int, seed: int) -> pd.DataFrame:
    """The rows of these cases. A run that got no error bar counts as one that did not cover."""
    return pd.DataFrame([row for case in cases for row in cover(case, runs, seed)])
