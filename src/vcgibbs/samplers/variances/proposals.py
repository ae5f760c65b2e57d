"""Exact draws of a variance by rejection from a standard law that touches it near its mode.

Replacing a prior's factor by a tangent keeps the proposal as sharp as the law, however far the
state is from the posterior. Where a proposal would seldom be accepted there is none, and the
draw falls to `staircase`.
"""

import math
from typing import NamedTuple

from numpy.random import Generator

from vcgibbs.compiled import formula, routine
from vcgibbs.model.prior import VarianceLaw
from vcgibbs.samplers.variances.spike import draw_with_spike
from vcgibbs.samplers.variances.staircase import draw_by_staircase

# The log prior of σ has curvature at most m/σ². From sd/4 up it is therefore under its tangent at
# sd plus m (d − log(1 + d)), with d = σ/sd − 1. That over d²/2 is largest at d = −3/4.
ABOVE_A_QUARTER = 2 * (math.log(4) - 3 / 4) / (3 / 4) ** 2
# Below sd/4, a parabola of curvature c has risen by at least c (3 sd/4)²/2.
BELOW_A_QUARTER = 2 / (3 / 4) ** 2


class GammaProposal(NamedTuple):
    """An inverse gamma law of the same shape. Its scale is NaN if it does not fit."""

    scale: float
    touch: float  # the variance at which it touches
    tilt: float  # how fast the other factors fall there, for each unit of log v


class NormalProposal(NamedTuple):
    """A normal law for the standard deviation. Its precision is NaN if it does not fit."""

    precision: float  # the greatest with which it stays above the law
    touch: float  # the standard deviation at which it touches
    slope: float  # of the log density there


@formula
def _mostly_inside(centre: float, spread: float, low: float, high: float) -> bool:
    return low - spread / 2 <= centre <= high + spread / 2 and high - low >= spread


@formula
def gamma_proposal(law: VarianceLaw) -> GammaProposal:
    """For `between` and `within`, whose other factors are log-concave in the precision."""
    v = law.scale / law.shape
    if not v > 0:
        return GammaProposal(math.nan, v, math.nan)
    for _ in range(6):  # Newton's method for the mode
        linear = law.linear * math.sqrt(v) / 2 if law.linear != 0 else 0.0
        share = v / (law.knee + v)
        tilt = linear + law.quadratic * v + law.power * share
        scale = law.scale - v * tilt
        rate = law.shape + 1.5 * linear + 2 * law.quadratic * v + law.power * share * (2 - share)
        step = (scale - law.shape * v) / rate
        if rate * step**2 < 0.04 * v**2 and scale > 0.5 * law.shape * v:
            spread = v / math.sqrt(law.shape)
            if tilt <= 2 * law.shape + 2 and _mostly_inside(v, spread, law.low, law.high):
                return GammaProposal(scale, v, tilt)
            break
        v += step
    return GammaProposal(math.nan, v, math.nan)


@formula
def accepts_gamma(law: VarianceLaw, proposal: GammaProposal, v: float, level: float) -> bool:
    """Is the log chance of accepting v at least this level?"""
    if not law.low <= v <= law.high:
        return False
    touch, slope = proposal.touch, law.quadratic
    if law.linear != 0:
        slope += law.linear / (math.sqrt(v) + math.sqrt(touch))
    room = (v - touch) * (proposal.tilt / v - slope) - level  # for the fall of a half-t's factor
    growth = (v - touch) / (law.knee + touch)
    # Its logarithm is at most `growth`, which is nearly always enough to know.
    return room >= law.power * growth or room >= law.power * math.log1p(growth)


@formula
def _convexity(law: VarianceLaw, sd: float) -> float:
    """A curvature whose parabola covers all that the log prior of σ has above its tangent at sd."""
    order = max(2 * law.shape + 1, 0.0)
    if order > 0 and law.scale == 0:  # the density has no bound at 0
        return math.inf
    # The greatest curvature of a half-t's log density, and of an inverse gamma's.
    anywhere = law.power / (4 * law.knee) + (order**2 / (24 * law.scale) if order > 0 else 0.0)
    if anywhere < 0.04 * law.quadratic:
        return anywhere
    # Where the prior is falling at sd, it is at most this much higher below sd. Where it is still
    # rising, it is concave below sd.
    if order > 0:
        gain = order / 2 * math.log(max(sd**2 * order / (2 * law.scale), 1.0))
    else:
        gain = law.power * math.log1p(sd**2 / law.knee)
    local = max(ABOVE_A_QUARTER * (order + 2 * law.power), BELOW_A_QUARTER * gain)
    return min(anywhere, local / sd**2)


@formula
def normal_proposal(law: VarianceLaw) -> NormalProposal:
    """For `scale`, whose likelihood is normal in the standard deviation."""
    precision, order = 2 * law.quadratic, 2 * law.shape + 1
    if not precision > 0:
        return NormalProposal(math.nan, math.nan, math.nan)
    spread = 1 / math.sqrt(precision)
    sd = max(-law.linear / precision, spread / 4, math.sqrt(math.sqrt(2 * law.scale) * spread))
    for _ in range(12):
        inverse, tail = 1 / sd, 2 * law.power / (law.knee + sd**2)
        wall = 2 * law.scale * inverse**2
        slope = -law.linear - (precision + tail) * sd + (wall - order) * inverse
        curvature = precision + tail + (3 * wall + max(-order, 0.0)) * inverse**2
        at_zero = sd <= spread / 4 and slope < 0 and law.scale == 0
        if slope**2 < 0.04 * curvature or at_zero:
            safe = precision - _convexity(law, sd)
            if safe >= precision / 2 and curvature <= 9 * precision:
                low, high = math.sqrt(law.low), math.sqrt(law.high)
                if _mostly_inside(sd + slope / safe, 2 * spread, low, high):
                    return NormalProposal(safe, sd, slope)
            break
        sd = max(sd + slope / curvature, sd / 2)
    return NormalProposal(math.nan, sd, math.nan)


@formula
def normal_acceptance(
    law: VarianceLaw, proposal: NormalProposal, precision: float, sd: float
) -> float:
    """The log chance of accepting sd, if it was proposed with this precision."""
    if not (sd > 0 and law.low <= sd * sd <= law.high):
        return -math.inf
    touch, order = proposal.touch, 2 * law.shape + 1
    d = (sd - touch) / touch
    excess = -law.scale * (d / sd) ** 2 * (3 + 2 * d)
    if order != 0:
        excess -= order * (math.log(sd / touch) - d)
    if law.power > 0:
        knee = law.knee + touch**2
        excess -= law.power * (math.log((law.knee + sd**2) / knee) - 2 * d * touch**2 / knee)
    return excess - (law.quadratic - precision / 2) * (sd - touch) ** 2


@routine
def draw_tapered(law: VarianceLaw, rng: Generator) -> float:
    """A `between` or `within` step under a prior on the standard deviation."""
    proposal = gamma_proposal(law)
    if math.isnan(proposal.scale):
        return draw_by_staircase(law, rng)
    while True:
        v = proposal.scale / rng.standard_gamma(law.shape)
        if accepts_gamma(law, proposal, v, -rng.standard_exponential()):
            return v


@routine
def draw_scale(law: VarianceLaw, rng: Generator) -> float:
    """A `scale` step. It returns the variance."""
    proposal = normal_proposal(law)
    precision = proposal.precision
    if math.isnan(precision):
        return draw_with_spike(law, rng)
    mean, spread = proposal.touch + proposal.slope / precision, 1 / math.sqrt(precision)
    while True:
        sd = mean + spread * rng.standard_normal()
        if normal_acceptance(law, proposal, precision, sd) >= -rng.standard_exponential():
            return sd * sd
