"""The computed examples of docs/errata.md, each within its statement's own conditions."""

from typing import Any

import numpy as np
import pandas as pd

from vcgibbs.distance.confidence import lower_limit, upper_limit
from vcgibbs.model.data import Array, balanced
from vcgibbs.model.one_way.rejection import draw_posterior, exact_posterior
from vcgibbs.model.one_way.scaled import make_model
from vcgibbs.papers.rosenthal.chain import run_chains, start_states
from vcgibbs.samplers.starts import Start
from vcgibbs.streams import stream
from vcgibbs.studies.examples import PROPER
from vcgibbs.studies.theorem.returns import median_limits, printed_order, return_times

COLUMNS = ["statement", "K", "J", "varied", "value", "quantity", "low", "high", "printed"]
CHAINS = 2000


def threshold_distance(first: Array, second: Array, threshold: float) -> float:
    """A 99% lower limit on the distance of two laws, by the event that a draw exceeds a level."""
    counts = np.array([(first > threshold).sum(), (second > threshold).sum()])
    sizes = np.array([len(first), len(second)])
    low, high = lower_limit(counts, sizes, 0.0025), upper_limit(counts, sizes, 0.0025)
    return max(low[0] - high[1], low[1] - high[0], 0.0)


def _distance(
    K: int, J: int, ybar: float, k: int, chains: int, rng: np.random.Generator
) -> dict[str, Any]:
    """From the dispersed start, which is in R*, by the event σθ² > 2."""
    model = make_model(balanced(K, J, 1, 1, ybar), PROPER)
    starts = start_states(model, "dispersed", chains)
    after = run_chains(model, starts, 1, rng, k)[0][:, 0]
    exact = draw_posterior(exact_posterior(model), chains, rng)
    low = threshold_distance(after[:, 0], exact[:, 0], 2)
    return {"K": K, "J": J, "quantity": f"distance at k = {k}", "low": low, "high": 1.0}


def large_groups(J: int, rng: np.random.Generator) -> dict[str, Any]:
    """Theorem 1(b): as J grows its bound tends to 0, and the distance does not."""
    row = {"statement": "Theorem 1(b)", "varied": "J", "value": float(J)}
    return row | _distance(10, J, 0, 2, 10 * CHAINS, rng) | {"printed": printed_order(10, J, 2)}


def far_prior(K: int, rng: np.random.Generator) -> dict[str, Any]:
    """Theorem 1 with Ȳ − μ0 = K: the chain stays with the data, and the posterior is by μ0."""
    row = {"statement": "Theorem 1, far prior", "varied": "K", "value": float(K)}
    return row | _distance(K, 1000, K, 1000, CHAINS, rng)


def wide_start(spread: float, rng: np.random.Generator) -> dict[str, Any]:
    """Lemma 7: this start is in R1 for every spread M, and takes ever longer to reach R*."""
    K, J = 10, 1000
    model = make_model(balanced(K, J, 1, 1), PROPER)
    starts = start_states(model, Start(spread, 0), CHAINS)
    row = {"statement": "Lemma 7", "K": K, "J": J, "varied": "M", "value": spread}
    return row | {"quantity": "median time to R*"} | median_limits(return_times(model, starts, rng))


def table(seed: int) -> pd.DataFrame:
    """A row for each example, at each value of the number that it sends to infinity."""
    rng = stream(seed, "counterexamples")
    rows = [large_groups(10**power, rng) for power in (3, 6, 9, 12, 15, 18)]
    rows += [wide_start(10.0**power, rng) for power in (10, 20, 30, 40, 50, 60)]
    rows += [far_prior(10**power, rng) for power in (4, 5, 6)]
    return pd.DataFrame(rows, columns=COLUMNS)
