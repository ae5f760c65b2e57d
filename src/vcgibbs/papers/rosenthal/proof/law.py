"""Theorem D: the noise-free path, its rate ρ, and the amplitude Λ with which it closes in.

A *gap* is y = (r/r* − 1, s/s* − 1, t²/v2). Its recursion is exact and has no constant term, so a
gap keeps its digits however small it becomes.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from vcgibbs.papers.rosenthal.proof.interval import (
    Interval,
    TooWideError,
    around,
    either_side,
    exactly,
)

# These say how hard to try. They affect an enclosure's width, not its truth.
LONGEST, TOLERANCE = 5000, 1e-6  # Lemma D2 allows any tolerance up to 1/2

Gap = tuple[Interval, Interval, Interval]


class FixedPoint(NamedTuple):
    """J, and the weights u* and w* = 1 − u*. The gaps depend on the data through these alone."""

    J: Interval
    u: Interval
    w: Interval


def _fixed_point(J: float, u: Interval) -> FixedPoint:
    if not (J >= 2 and u.low > 0 and u.high < 1):
        raise ValueError("the law needs J >= 2 and 0 < v1 < (J-1) v2")
    return FixedPoint(around(J), u, 1 - u)


def for_data(J: float, v1: float, v2: float) -> FixedPoint:
    """For data with these summaries. Raises ValueError outside the theorem's terms."""
    return _fixed_point(J, around(v1) / (around(J) - 1) / around(v2))


def for_model(J: float, between: float, within: float) -> FixedPoint:
    """For the limit of data that are drawn from the model with these variances."""
    return _fixed_point(J, 1 / (1 + around(J) * around(between) / around(within)))


def first_gap(fixed: FixedPoint, spread: float, shift: float) -> Gap:
    """Of μ = Ȳ + shift √v2 and θᵢ = μ + spread (Ȳᵢ − Ȳ), for exact doubles and a spread not 0."""
    (J, u, w), factor, y3 = fixed, exactly(spread), exactly(shift).square()
    factor.square().require_positive()
    return factor.square() / w - 1, (((1 - factor).square() + y3) / u - 1) / J, y3


def path(fixed: FixedPoint, gap: Gap) -> Iterator[Gap]:
    """The gaps y₀, y₁, … of the noise-free path: y′ = M(u) y."""
    (J, u_star, w_star), (y1, y2, y3) = fixed, gap
    while True:
        yield y1, y2, y3
        u = 1 / (1 + w_star * (1 + y1) / (u_star * (1 + y2)))
        w = 1 - u
        y1, y2, y3 = (
            u * (1 + w) * y1 + w.square() / w_star * (y3 - u_star * y2),
            (w * (1 + u) * y2 + u.square() / u_star * (y3 - w_star * y1)) / J,
            u.square() * y3,
        )


def separation(fixed: FixedPoint, gap: Gap) -> Interval:
    """d(y): √K times it is the gap in posterior standard deviations."""
    (J, u, w), (y1, y2, y3) = fixed, gap
    return (0.5 * (w * y1 + u * y2).square() + 0.5 * (J - 1) * y2.square() + y3).sqrt()


def rate(fixed: FixedPoint) -> Interval:
    """ρ, the largest eigenvalue of M(u*)."""
    J, u, w = fixed
    first, second = u * (1 + w), w * (1 + u) / J
    return 0.5 * (first + second + ((first - second).square() + 4 * (u * w).square() / J).sqrt())


def amplitude(fixed: FixedPoint, gap: Gap) -> Interval:
    """Holds Λ, by Lemma D2. The start is generic if Λ is not 0, and d(yₙ)/ρⁿ tends to |Λ|.

    Raises TooWideError if the path is too slow to follow.
    """
    (J, u, w), rho = fixed, rate(fixed)
    psi1, psi2 = rho - w * (1 + u) / J, u * w
    phi3 = (psi1 * w - psi2 * u / J) / (rho - u.square())
    psi3 = (psi1 * w + psi2 * u / J) / (rho - u.square())
    slowest = psi1, -psi2 / J, exactly(0.0)  # e
    scale = separation(fixed, slowest) / (psi1.square() + psi2.square() / J)  # d(e) / (φ·e ρⁿ)
    H = 10 / (1 - rho) / exactly(min(psi1.low, psi2.low))
    for y1, y2, y3 in islice(path(fixed, gap), LONGEST):
        size = psi1 * y1.magnitude() + psi2 * y2.magnitude() + psi3 * y3.magnitude()  # ‖y‖
        if (H * size).high <= TOLERANCE:
            rest = either_side((H * size.square()).high)
            return scale * (psi1 * y1 - psi2 * y2 + phi3 * y3 + rest)
        scale = scale / rho
    raise TooWideError
