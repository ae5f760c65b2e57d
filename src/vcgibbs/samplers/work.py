"""What an iteration of a pair costs, so that a budget can be kept without reading a clock.

All prices are in nanoseconds, roughly, on one core. They bear on no chain's law.
benchmarks/pairs.py sets the general engine's beside its time.
"""

import math
from typing import NamedTuple

from vcgibbs.model.prior import VarianceLaw
from vcgibbs.samplers.variances.laws import given_regression, given_squares, is_inverse_gamma
from vcgibbs.samplers.variances.proposals import gamma_proposal, normal_proposal


class Prices(NamedTuple):
    """Of one variance for both sides of a pair, by the way in which it is drawn; and of twins."""

    inverse_gamma: float
    auxiliary: float
    by_gamma_proposal: float
    by_normal_proposal: float
    by_staircase: float
    twins: float  # how many times as much a pair costs with them


ONE_WAY_PRICES = Prices(32, 64, 150, 100, 1700, twins=1.6)
GENERAL_PRICES = Prices(60, 80, 120, 130, 1700, twins=1.7)
# The rest of the one-way engine: μ, each size of group, and each size in μ's marginal law.
MU, STRATUM, MARGINAL_STRATUM = 32, 29, 4
# The rest of the general engine: one lane's share of a product in a sparse sum, and a move's draw.
ENTRY, DRAW = 0.12, 11
PIVOT, LINK = 100, 100  # of a covariance matrix


def covariance_work(width: int, copies: int) -> float:
    """For a term with so many columns, each of which keeps so many effects."""
    return float(width * (PIVOT + LINK * (width - 1) / 2 + ENTRY * (width + 1) * copies))


class Typical(NamedTuple):
    """A variance at the posterior's centre, with its prior and the deviations that have it."""

    prior: VarianceLaw
    deviations: float
    value: float


def variance_work(prices: Prices, kind: str, own: Typical, residual: Typical) -> float:
    """By how a step of this kind would draw it, from sums of squares that agree with the centre."""
    law = own.prior
    if kind == "auxiliary":
        return prices.auxiliary
    if kind == "scale":
        squares = residual.deviations * own.value
        law = given_regression(law, squares, squares, own.value, residual.value)
        fits = not math.isnan(normal_proposal(law).precision)
        return prices.by_normal_proposal if fits else prices.by_staircase
    if is_inverse_gamma(law):
        return prices.inverse_gamma
    law = given_squares(law, own.deviations, own.deviations * own.value)
    fits = not math.isnan(gamma_proposal(law).scale)
    return prices.by_gamma_proposal if fits else prices.by_staircase
