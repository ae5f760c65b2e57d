"""The study's fixed cases: the paper's side remarks, its coupling, and the errata's examples."""

import itertools

import numpy as np
import pandas as pd

from vcgibbs.distance.bracket import bracket
from vcgibbs.distance.confidence import lower_limit, upper_limit
from vcgibbs.distance.measure import Budget, measure
from vcgibbs.model.data import balanced
from vcgibbs.model.one_way.rejection import exact_posterior
from vcgibbs.model.one_way.scaled import make_model
from vcgibbs.model.prior import ON_SD, Prior, Priors, VarianceLaw, as_priors, half_t
from vcgibbs.papers.rosenthal.arrival import least_arrival, slowest_starts
from vcgibbs.papers.rosenthal.chain import SAMPLER, reduced
from vcgibbs.papers.rosenthal.coin_flip import coin_flip_times
from vcgibbs.papers.rosenthal.overlap import gibbs_split
from vcgibbs.samplers.one_way.kernel import gibbs_kernel
from vcgibbs.streams import stream
from vcgibbs.studies.examples import PROPER
from vcgibbs.studies.theorem import counterexamples, returns
from vcgibbs.studies.theorem.proved import EPSILON

FLIP_K, FLIP_J, PAIRS, CAP = 10**4, 10, 1000, 2000
EQUAL_SIZES = [10**4, 10**6, 10**9, 10**12]  # K = J
PRIOR_CELLS = list(itertools.product([10**4, 10**9, 10**18], [10, 1000]))
LAWS = {
    "inverse gamma": as_priors(PROPER).between,
    "half-Cauchy(1)": half_t(1.0, 1.0),
    "exponential(1)": VarianceLaw(ON_SD, 0.0, linear=1.0),
    "uniform(0, 100)": VarianceLaw(ON_SD, 0.0, high=1e4),
}


def coin_flips(prior: Prior, rng: np.random.Generator) -> pd.DataFrame:
    """P(not met by k) under Lemma 2's coupling and the maximal one, with 99% limits."""
    model = make_model(balanced(FLIP_K, FLIP_J, 1, 1), prior)
    gibbs = gibbs_kernel(exact_posterior(model), SAMPLER, "dispersed")
    starts = gibbs.start_pairs(PAIRS, rng)
    first, second = reduced(model, starts[:, 0]), reduced(model, starts[:, 1])
    meetings = {
        "coin flip": coin_flip_times(gibbs_split(model), first, second, CAP, rng),
        "maximal": gibbs.advance_pairs(starts, CAP, rng)[0],
    }
    k, curves = np.unique(np.geomspace(1, CAP, 70).round().astype(int)), []
    for coupling, times in meetings.items():
        apart = (times > k[:, None]).sum(axis=1)
        limits = {"low": lower_limit(apart, PAIRS, 0.005), "high": upper_limit(apart, PAIRS, 0.005)}
        names = {"chain": f"Gibbs, K = {FLIP_K}, J = {FLIP_J}", "coupling": coupling}
        curves.append(pd.DataFrame(names | {"k": k, "apart": apart / PAIRS} | limits))
    return pd.concat(curves)


def two_steps(rng: np.random.Generator) -> pd.DataFrame:
    """The remark on Lemma 5: ε1 with k* = 2, where J = K."""
    rows = []
    for K in EQUAL_SIZES:
        posterior = exact_posterior(make_model(balanced(K, K, 1, 1), PROPER))
        eps1 = least_arrival(posterior.model, slowest_starts(posterior, rng), 2, rng)
        rows.append({"K": K, "J": K, "eps1": eps1})
    return pd.DataFrame(rows)


def other_priors(seed: int) -> pd.DataFrame:
    """Section 3's remark: brackets from `dispersed`, with each law on both standard deviations."""
    rows = []
    for (K, J), (name, law) in itertools.product(PRIOR_CELLS, LAWS.items()):
        posterior = exact_posterior(make_model(balanced(K, J, 1, 1), Priors(law, law, 0.0, 100.0)))
        kernel = gibbs_kernel(posterior, SAMPLER, "dispersed")
        evidence = measure(kernel, EPSILON, Budget(5000, 500, 200), seed, "priors", K, J, name)
        rows.append((K, J, name, *bracket(evidence, EPSILON)))
    return pd.DataFrame(rows, columns=["K", "J", "prior", "lower", "upper"]).astype(
        {"upper": "Int64"}
    )


def tables(prior: dict[str, float], seed: int) -> dict[str, pd.DataFrame]:
    """Only the coin flips and the return times use the config's prior."""
    return {
        "coin_flip": coin_flips(Prior(**prior), stream(seed, "coin flips")),
        "two_steps": two_steps(stream(seed, "two steps")),
        "other_priors": other_priors(seed),
        "return_times": returns.times_to_return(Prior(**prior), seed),
        "escapes": returns.escapes(seed),
        "counterexamples": counterexamples.table(seed),
    }
