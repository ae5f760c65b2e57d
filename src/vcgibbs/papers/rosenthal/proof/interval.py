"""Interval arithmetic on arrays, rounded outward.

IEEE 754 rounds +, −, ×, ÷ and √ correctly, so the exact result lies between the two neighbours of
the computed one. Nothing else is used. Arb and mpmath take one interval at a time, which is too
slow for the thousands of boxes of a cover; the tests compare each operation with Arb.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np


class TooWideError(ArithmeticError):
    """An interval reaches outside the domain of an operation, so nothing is proved."""


class Interval:
    """All reals from `low` to `high`, which are doubles or arrays of them and may be infinite.

    The result of an operation holds its exact value for every choice of the arguments. A plain
    number as an argument is taken exactly, so it must be a double: use `around` if it may not be.
    """

    __slots__ = ("high", "low")
    __array_ufunc__ = None  # or NumPy would treat an interval as one element of an array

    def __init__(self, low: Any, high: Any) -> None:
        self.low, self.high = low, high

    def __getitem__(self, index: Any) -> Interval:
        return Interval(self.low[index], self.high[index])

    def __neg__(self) -> Interval:
        return Interval(-self.high, -self.low)

    def __add__(self, other: Any) -> Any:
        if (other := _operand(other)) is None:
            return NotImplemented
        return _outward(self.low + other.low, self.high + other.high)

    def __mul__(self, other: Any) -> Any:
        if (other := _operand(other)) is None:
            return NotImplemented
        ends = [a * b for a in (self.low, self.high) for b in (other.low, other.high)]
        return _outward(reduce(np.minimum, ends), reduce(np.maximum, ends))

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __truediv__(self, other: Any) -> Any:
        return self * (_operand(other) or other).reciprocal()

    def __rtruediv__(self, other: Any) -> Any:
        return self.reciprocal() if other == 1 else self.reciprocal() * other

    __radd__, __rmul__ = __add__, __mul__

    def reciprocal(self) -> Interval:
        self.require_positive()
        return _outward(1 / self.high, 1 / self.low)

    def sqrt(self) -> Interval:
        """Of a quantity that is known not to be negative, though its lower end may be."""
        return _outward(np.sqrt(np.maximum(self.low, 0)), np.sqrt(self.high))

    def square(self) -> Interval:
        """Narrower than x * x, which lets its two factors differ."""
        least, most = np.maximum(np.maximum(self.low, -self.high), 0), self.magnitude()
        return _outward(least * least, most * most)

    def magnitude(self) -> Any:
        """The largest absolute value."""
        return np.maximum(-self.low, self.high)

    def require_positive(self) -> None:
        if not np.greater(self.low, 0).all():
            raise TooWideError


def _operand(x: Any) -> Interval | None:
    if isinstance(x, Interval):
        return x
    return Interval(x, x) if isinstance(x, int | float | np.ndarray) else None


def _outward(low: Any, high: Any) -> Interval:
    """0 × ∞ and ∞ − ∞ give NaN, which spreads, and fails every comparison that proves anything."""
    return Interval(np.nextafter(low, -np.inf), np.nextafter(high, np.inf))


def around(x: float) -> Interval:
    """Holds every number that rounds to this double, such as a decimal or a huge integer."""
    return _outward(float(x), float(x))


def exactly(x: Any) -> Interval:
    """Holds this double alone."""
    return Interval(x, x)


def either_side(radius: Any) -> Interval:
    """From −radius to radius."""
    return Interval(-radius, radius)


def hull(first: Interval, second: Interval) -> Interval:
    """The smallest interval that holds both."""
    return Interval(np.minimum(first.low, second.low), np.maximum(first.high, second.high))


def intersection(first: Interval, second: Interval) -> Interval:
    return Interval(np.maximum(first.low, second.low), np.minimum(first.high, second.high))


def positive_part(x: Interval) -> Interval:
    """max(x, 0)."""
    return Interval(np.maximum(x.low, 0), np.maximum(x.high, 0))


def share(part: Interval, rest: Interval) -> Interval:
    """part / (part + rest), of two positive quantities that may both reach to infinity."""
    least_part, least_rest = exactly(part.low), exactly(rest.low)
    return Interval(
        (least_part / (least_part + rest)).low, (1 - least_rest / (least_rest + part)).high
    )


def stack(sides: Sequence[Interval]) -> Interval:
    """A box, or many, with these sides along the first axis."""
    return Interval(np.array([x.low for x in sides]), np.array([x.high for x in sides]))


def above_log(x: Interval) -> Interval:
    """64 (x^(1/64) − 1), which is at least log x, and close to it."""
    x.require_positive()
    for _ in range(6):
        x = x.sqrt()
    return 64 * (x - 1)
