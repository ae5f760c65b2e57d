"""Where the logarithmic law stops: the power of K, as the report derives it and as measured."""

import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from vcgibbs.model.prior import ON_SD, Prior, as_priors
from vcgibbs.samplers.one_way.kernel import gibbs_kernel
from vcgibbs.studies.examples import PROPER
from vcgibbs.studies.samplers.timing import cell_columns, timed, typical_posterior
from vcgibbs.studies.slopes import slope_range

J = 5
# The powers depend on the prior near σθ² = 0, so these do not follow the config.
PRIORS = {"inverse gamma": PROPER, "flat": Prior(ON_SD, 0, 2, 1, 0, 100)}
CASES = {"collapsed": ("collapsed", 1.0), "u = 1": ("dispersed", 0.0), "u = 2": ("dispersed", -0.1)}


class Line(NamedTuple):
    """A time of order K^derived, times log K if `log_factor`."""

    prior: str
    case: str
    sampler: str
    derived: float
    log_factor: bool
    constant: float  # rough, and for the budget only: the closed form fails under the flat prior

    def expected(self, K: float) -> float:
        """A rough time with K groups."""
        return self.constant * K**self.derived * math.log(K) ** self.log_factor


LINES = [
    Line("inverse gamma", "collapsed", "three_block", 1 / 2, False, 0.5),
    Line("inverse gamma", "collapsed", "interweaved", 0, True, 1),
    Line("inverse gamma", "u = 1", "three_block", 2 / 3, True, 0.06),
    Line("inverse gamma", "u = 1", "interweaved", 1 / 3, True, 0.06),
    Line("inverse gamma", "u = 2", "three_block", 1 / 2, True, 0.2),
    Line("inverse gamma", "u = 2", "interweaved", 0, True, 1),
    # Under the flat prior a collapsed chain never moves.
    Line("flat", "u = 1", "three_block", 1, False, 14),
    Line("flat", "u = 1", "interweaved", 1 / 2, False, 2),
    Line("flat", "u = 2", "three_block", 1, False, 14),
    Line("flat", "u = 2", "interweaved", 0, True, 1),
]
NAMING = ["prior", "case", "sampler", "derived", "log_factor"]


def _row(line: Line, K: int, pairs: int, seed: int) -> dict[str, Any]:
    start, ratio = CASES[line.case]
    posterior = typical_posterior(K, J, ratio, as_priors(PRIORS[line.prior]))
    kernel = gibbs_kernel(posterior, line.sampler, start)
    name = "growth", line.prior, line.case, line.sampler, K
    ends = timed(kernel, line.expected(K), pairs, seed, *name)
    naming = {column: getattr(line, column) for column in NAMING}
    return naming | cell_columns(posterior, K, J, ratio) | {"start": start} | ends._asdict()


def exponent(rows: pd.DataFrame, log_factor: bool) -> dict[str, float]:
    """The slope of log time on log K, and its range over all times that the brackets allow."""
    x = np.log(rows.K.to_numpy(dtype=float))
    times = np.array([rows.lower, rows.upper.astype(float)]) / x**log_factor
    return dict(zip(["exponent", "low", "high"], slope_range(x, *np.log(times)), strict=True))


def exponents(times: pd.DataFrame) -> pd.DataFrame:
    """For each line with two values of K or more, over its three largest."""
    rows = []
    for _, line in times.groupby(NAMING, sort=False):
        top = line.sort_values("K").tail(3)
        if len(top) > 1:
            ends = {"from_K": top.K.min(), "to_K": top.K.max()}
            naming = top[NAMING].iloc[0].to_dict()
            rows.append(naming | ends | exponent(top, naming["log_factor"]))
    columns = [*NAMING, "from_K", "to_K", "exponent", "low", "high"]
    return pd.DataFrame(rows, columns=columns)


def tables(groups: list[int], pairs: int, longest: int, seed: int) -> dict[str, pd.DataFrame]:
    """Each line stops where it is expected to take more than the longest time."""
    cases = [(line, K) for line in LINES for K in sorted(groups) if line.expected(K) <= longest]
    times = pd.DataFrame([_row(*case, pairs, seed) for case in cases]).astype({"upper": "Int64"})
    return {"growth_times": times, "exponents": exponents(times)}
