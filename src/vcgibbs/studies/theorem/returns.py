"""Lemmas 7 and 8: the way back to R* from a stuck variance or a distant mean, and the way out."""

import itertools
import math

import numpy as np
import pandas as pd
from scipy.stats import binom

from vcgibbs.distance.confidence import lower_limit, upper_limit
from vcgibbs.model.data import Array, balanced
from vcgibbs.model.one_way.rejection import exact_posterior
from vcgibbs.model.one_way.scaled import Model, make_model
from vcgibbs.model.prior import Prior
from vcgibbs.papers.rosenthal.chain import run_chains, start_states
from vcgibbs.papers.rosenthal.escape import distant_mean, log_posterior_outside
from vcgibbs.papers.rosenthal.recursion import as_points, design_of
from vcgibbs.papers.rosenthal.sets import inside, large_set
from vcgibbs.samplers.starts import Start
from vcgibbs.streams import stream
from vcgibbs.studies.examples import PROPER

CHAINS, CAP, BLOCK = 200, 100_000, 200
GROUPS, SIZES, MEANS = [10**n for n in range(1, 7)], [10, 100], [0, 30]
DESIGNS = [(4, 3), (10, 1000)]  # so small that escapes can be counted; and J well above J0
LENGTHS = [1, 3, 10, *(100**n for n in range(1, 8))]
STEPS, ESCAPE_CHAINS = 50, 20_000


def _collapsed_at(model: Model, t: float, chains: int) -> Array:
    return start_states(model, Start(0, t / math.sqrt(model.v2)), chains)


def return_times(model: Model, states: Array, rng: np.random.Generator) -> Array:
    """When chains from these states first enter R*; infinite if not by the cap."""
    design, times, away = design_of(model), np.full(len(states), np.inf), np.arange(len(states))
    for done in range(0, CAP, BLOCK):
        path = run_chains(model, states, BLOCK, rng)[1]
        entered = inside(large_set(design), as_points(design, path))
        back = entered.any(axis=1)
        times[away[back]] = done + 1 + entered[back].argmax(axis=1)
        states, away = path[~back, -1], away[~back]
        if not len(away):
            break
    return times


def median_limits(times: Array) -> dict[str, float]:
    """Limits that hold the median with 99% confidence."""
    ordered, rank = np.sort(times), int(binom.ppf(0.005, len(times), 0.5))
    return {"low": ordered[rank - 1], "high": ordered[-rank]}


def printed_order(K: float, J: float, k: float) -> float:
    """(K/J) log k + K⁶/J², of Theorem 1(b) and Lemma 7."""
    return K / J * math.log(k) + K**6 / J**2


def times_to_return(prior: Prior, seed: int) -> pd.DataFrame:
    """The median time from equal effects to R*, with 99% limits."""
    rows = []
    # With b1 = 0, which the paper does not allow, such a chain cannot move at all.
    for K, J, t in itertools.product(GROUPS, SIZES, MEANS) if prior.b1 else ():
        model = make_model(balanced(K, J, 1, 1), prior)
        starts = _collapsed_at(model, t, CHAINS)
        times = np.sort(return_times(model, starts, stream(seed, "return", K, J, t)))
        k = max(t**4, 1)  # the least k whose R1 holds the start
        rows.append(
            {"K": K, "J": J, "t": t, "median": times[CHAINS // 2]}
            | median_limits(times)
            | {"censored": np.isinf(times).sum()}
            | {"printed_order": math.sqrt(k) * printed_order(K, J, k)}
        )
    columns = ["K", "J", "t", "median", "low", "high", "censored", "printed_order"]
    return pd.DataFrame(rows, columns=columns)


def escapes(seed: int) -> pd.DataFrame:
    """The chances of |t| > k^(1/4), under the posterior and for a chain."""
    rows, prior = [], PROPER
    for (K, J), k in itertools.product(DESIGNS, LENGTHS):
        rng, limit = stream(seed, "escape", K, J, k), k**0.25
        posterior = exact_posterior(make_model(balanced(K, J, 1, 1), prior))
        model = posterior.model
        log_a = log_posterior_outside(posterior, [distant_mean(design_of(model), limit)], rng)
        row = {"K": K, "J": J, "k": k, "log10_a": round(log_a / math.log(10), 2)}
        row |= {"b_low": math.nan, "b_high": math.nan}
        if k <= 10:
            after = run_chains(model, _collapsed_at(model, limit, ESCAPE_CHAINS), 1, rng, STEPS)[1]
            out = (np.abs(after[:, 0, 2]) > limit).sum()
            row["b_low"] = float(lower_limit(out, ESCAPE_CHAINS, 0.005))
            row["b_high"] = float(upper_limit(out, ESCAPE_CHAINS, 0.005))
        # Both variances must be near k^(1/2), which their joint tail allows with this power of k.
        rows.append(row | {"power_of_k": -(prior.a1 + prior.a2 + K * J / 2) / 2})
    return pd.DataFrame(rows)
