"""Remark 2: move one number of an inverse gamma prior, and keep the rest."""

import pandas as pd

from vcgibbs.model.prior import as_priors
from vcgibbs.samplers.closed_form import time_to_arrive
from vcgibbs.samplers.one_way.kernel import gibbs_kernel
from vcgibbs.studies.samplers.growth import PRIORS
from vcgibbs.studies.samplers.timing import EPSILON, timed, typical_posterior

GROUPS, J, RATIO, START = (10**2, 10**4, 10**8), 10, 1.0, "dispersed"
HORIZON = 5000
CHANGES: dict[str, list[float]] = {
    "a1": [0.1, 100, 1e3],
    "b1": [1e-3, 1e3],
    "a2": [1e3],
    "b2": [1e3],
    "mu0": [100],
    "mu_variance": [1e-4, 1e8],
}


def table(pairs: int, seed: int) -> pd.DataFrame:
    """The three-block sampler's bracket under each changed prior, at each K."""
    rows = []
    for K in GROUPS:
        for family, values in CHANGES.items():
            for value in values:
                prior = as_priors(PRIORS["inverse gamma"]._replace(**{family: value}))
                kernel = gibbs_kernel(typical_posterior(K, J, RATIO, prior), "three_block", START)
                predicted = time_to_arrive(kernel, EPSILON, HORIZON)
                ends = timed(kernel, predicted or HORIZON, pairs, seed, "prior", K, family, value)
                case = {"family": family, "value": value, "K": K, "J": J, "start": START}
                rows.append(case | ends._asdict())
    return pd.DataFrame(rows).astype({"upper": "Int64"})
