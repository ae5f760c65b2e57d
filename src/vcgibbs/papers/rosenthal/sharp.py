"""The mixing times that Theorems C and D of docs/proof.md give in the limit of large K."""

import math
from statistics import NormalDist

from vcgibbs.papers.rosenthal.proof import law
from vcgibbs.papers.rosenthal.proof.interval import TooWideError
from vcgibbs.papers.rosenthal.recursion import BalancedSummary, rate
from vcgibbs.samplers.starts import Start

# Where we claim that the limit is a good guide. As ρ nears 1 it comes later than any K on a grid.
FEWEST_GROUPS, SLOWEST_RATE = 10**10, 0.75
GUIDE = "rho <= 3/4 and K >= 1e10"


def separation_at(epsilon: float) -> float:
    """How far apart two unit normal laws are if their distance is epsilon."""
    return 2 * NormalDist().inv_cdf((1 + epsilon) / 2)


def amplitude(design: BalancedSummary, start: Start) -> float:
    """|Λ|; NaN if it is not shown to differ from 0."""
    fixed = law.for_data(design.J, design.v1, design.v2)
    try:
        found = law.amplitude(fixed, law.first_gap(fixed, *start))
    except TooWideError:
        return math.nan
    return math.nan if found.low <= 0 <= found.high else float(abs(found.low + found.high) / 2)


def explicit_time(design: BalancedSummary, amplitude: float, epsilon: float) -> float:
    """Theorem D's k(ε), before it is rounded up."""
    reach = amplitude * math.sqrt(design.K) / separation_at(epsilon)
    return 1 + math.log(reach) / -math.log(rate(design))


def window(rho: float, epsilon: float) -> int:
    """The most iterations, for large K, in which the distance falls from 1 − ε to ε."""
    fall = separation_at(1 - epsilon) / separation_at(epsilon)
    return math.floor(math.log(fall) / -math.log(rho)) + 1


def path_time(design: BalancedSummary, start: Start, epsilon: float) -> int:
    """The iteration from which Theorem C's curve stays at or below epsilon."""
    fixed, time = law.for_data(design.J, design.v1, design.v2), 1
    allowed = separation_at(epsilon) / math.sqrt(design.K)
    for k, gap in enumerate(law.path(fixed, law.first_gap(fixed, *start)), 1):
        separation = law.separation(fixed, gap).high
        if separation > allowed:
            time = k + 1
        # A path may pass close by the fixed point and leave again, so follow it well past.
        elif separation < 1e-6 * allowed:
            break
    return time
