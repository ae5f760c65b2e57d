"""Published burn-ins for the Dyestuff data, each beside ours from the same prior and start.

All are as in Sixta, Rosenthal and Brown's public code, sixter/CommonRandomNumber.
"""

import math
from bisect import bisect_left
from collections.abc import Mapping
from typing import Any

import numpy as np

from vcgibbs.analysis.burnin.command import burnin
from vcgibbs.model.data import Data, Groups, pool
from vcgibbs.model.prior import Prior
from vcgibbs.samplers.starts import Start

EPSILON = 0.01
EFFORT = 2  # times the command's usual work, for the brackets that the claim rests on
DYESTUFF = [6, 30, 1527.5, 56357.5, 58830]  # groups, observations, mean and both sums of squares
COWLES_ROSENTHAL = Prior(0.5, 1, 0, 0, 0, 1e12)
SIXTA = Prior(0.5, 1, 1, 1, 0, 1e12)
SIXTA_ITERATIONS = 461  # from their own simulation, in Var_Comp_v5_CowlesRosenthal.html


def applies(groups: Groups, prior: Mapping[str, Any]) -> bool:
    """Are these the data and the prior of Cowles and Rosenthal's bound?"""
    data = pool(groups)
    summaries = [data.groups, data.observations, data.ybar, data.ss_between, data.ss_within]
    return np.allclose(summaries, DYESTUFF) and dict(prior) == COWLES_ROSENTHAL._asdict()


def cowles_rosenthal_bound(k: int, rounded: bool) -> float:
    """Their 1998 bound on the distance. Its first exponent is also written rounded down."""
    tosses = math.floor(0.000152 * k) if rounded else 0.000152 * k
    return 0.72**tosses + 0.7905 * 0.99985**k


def cowles_rosenthal(rounded: bool) -> int:
    """When that bound reaches 0.01."""
    return bisect_left(
        range(10**7), True, key=lambda k: cowles_rosenthal_bound(k, rounded) <= EPSILON
    )


def start(data: Data) -> Start:
    """θᵢ = (J v1 Ȳᵢ + v2 Ȳ) / (J v1 + v2) and μ = Ȳ, in both papers."""
    weight = data.sizes[0] * data.v1
    return Start(weight / (weight + data.v2), 0)


def compare(groups: Groups, seed: int) -> list[dict[str, Any]]:
    """A row for each published figure, with our bracket."""
    starts, ours = {"published": start(pool(groups))}, {}
    for prior in COWLES_ROSENTHAL, SIXTA:
        chain: dict[str, Any] = {"prior": prior, "sampler": "three_block", "starts": starts}
        result = burnin(groups, **chain, epsilon=EPSILON, effort=EFFORT, seed=seed)
        ours[prior] = {"lower": result.lower, "upper": result.burnin}
    older, newer = "Cowles and Rosenthal", "Sixta, Rosenthal and Brown"
    figures = [
        (older, "drift and minorization", COWLES_ROSENTHAL, cowles_rosenthal(rounded=False)),
        (older, "the same, in whole blocks", COWLES_ROSENTHAL, cowles_rosenthal(rounded=True)),
        (newer, "common random numbers", SIXTA, SIXTA_ITERATIONS),
    ]
    return [
        {"source": source, "method": method, **prior._asdict(), "iterations": asked, **ours[prior]}
        for source, method, prior, asked in figures
    ]
