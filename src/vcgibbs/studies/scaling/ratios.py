"""What the ratio of the two variances does to the time, at one group size."""

import itertools
from typing import Any

import pandas as pd

from vcgibbs.distance.bracket import bracket
from vcgibbs.distance.measure import Budget, measure
from vcgibbs.model.laws import resolve
from vcgibbs.model.one_way.rejection import exact_posterior
from vcgibbs.model.one_way.scaled import make_model
from vcgibbs.model.simulate import typical
from vcgibbs.samplers.closed_form import predicted_time
from vcgibbs.samplers.one_way.kernel import gibbs_kernel

J, START, EPSILON = 10, "dispersed", 0.01
RATIOS = [0.01, 0.03, 0.1, 0.3, 1, 3, 10]  # σθ² over σe², which is 1
BUDGET = Budget(pairs=10_000, work=1e8)


def variance_ratios(
    groups: list[int], samplers: list[str], prior: dict[str, Any], seed: int
) -> pd.DataFrame:
    """At the grid's least, middle and largest K, on data with the expected sums of squares."""
    rows, shown = [], sorted({groups[0], groups[(len(groups) - 1) // 2], groups[-1]})
    for ratio, K in itertools.product(RATIOS, shown):
        posterior = exact_posterior(make_model(typical(K, J, ratio, 1), resolve(prior)))
        for sampler in samplers:
            kernel = gibbs_kernel(posterior, sampler, START)
            predicted = predicted_time(kernel, EPSILON, BUDGET.iterations)
            # Slow cases get the work that a thousand pairs need.
            work = max(BUDGET.work, 2000 * kernel.cost() * (predicted or 0))
            name = "ratio", sampler, K, ratio
            ends = bracket(
                measure(kernel, EPSILON, BUDGET._replace(work=work), seed, *name), EPSILON
            )
            case = {"sampler": kernel.sampler.name, "start": START, "K": K, "J": J, "ratio": ratio}
            rows.append(case | ends._asdict() | {"predicted": predicted})
    return pd.DataFrame(rows).astype({"upper": "Int64", "predicted": "Int64"})
