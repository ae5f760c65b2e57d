"""Every operation against Arb, which here works with 2,200 bits: enough to add any two doubles."""

import math
import operator

import numpy as np
import pytest
from flint import arb, ctx
from hypothesis import given
from hypothesis import strategies as st

from vcgibbs.papers.rosenthal.proof import interval
from vcgibbs.papers.rosenthal.proof.derivative import jacobian
from vcgibbs.papers.rosenthal.proof.interval import Interval, TooWideError, above_log, around
from vcgibbs.papers.rosenthal.proof.order import Order

ctx.prec = 2200


def intervals(low=-1e100):
    ends = st.tuples(*[st.floats(low, 1e100)] * 2)
    return ends.map(lambda pair: Interval(*sorted(pair)))


def members(x):
    """The ends, the middle and, if it is inside, 0."""
    return [arb(x.low), arb(x.high), (arb(x.low) + x.high) / 2] + [arb(0)] * (x.low < 0 < x.high)


def encloses(result, values):
    return all(arb(float(result.low)) <= value <= arb(float(result.high)) for value in values)


@given(intervals(), intervals(), intervals(1e-100))
def test_arithmetic_holds_the_exact_results(x, y, positive):
    for operation, z in (operator.add, y), (operator.sub, y), (operator.mul, y):
        assert encloses(operation(x, z), [operation(a, b) for a in members(x) for b in members(z)])
        assert encloses(operation(x.low, z), [operation(arb(x.low), b) for b in members(z)])
    assert encloses(x / positive, [a / b for a in members(x) for b in members(positive)])
    assert encloses(x.low / positive, [x.low / b for b in members(positive)])
    assert encloses(x.square(), [a * a for a in members(x)])
    assert encloses(positive.sqrt(), [a.sqrt() for a in members(positive)])
    assert all(a.log() <= arb(float(above_log(positive).high)) for a in members(positive))


@given(intervals(), intervals(1e-100), intervals(1e-100), st.booleans(), st.booleans())
def test_a_positive_part_and_a_share_hold_the_exact_results(x, part, rest, far_part, far_rest):
    assert encloses(interval.positive_part(x), [a.max(0) for a in members(x)])
    shares = [a / (a + b) for a in members(part) for b in members(rest)]
    found = interval.share(
        Interval(part.low, math.inf if far_part else part.high),
        Interval(rest.low, math.inf if far_rest else rest.high),
    )
    assert encloses(found, shares + [arb(1)] * far_part + [arb(0)] * far_rest)
    assert found.low > -1e-15 and found.high < 1 + 1e-15


def test_arrays_are_enclosed_element_by_element_and_tightly(rng):
    x, y = np.exp(rng.normal(size=(2, 300)))
    found = (Interval(x, x).sqrt() + Interval(y, y).square()) / 3
    assert all(encloses(found[i], [(arb(x[i]).sqrt() + arb(y[i]) ** 2) / 3]) for i in range(300))
    assert np.all(found.high / found.low < 1 + 4e-15)


def test_rounding_to_nearest_would_be_caught(monkeypatch):
    monkeypatch.setattr(interval, "_outward", Interval)
    assert not encloses(Interval(0.1, 0.1) + 0.2, [arb(0.1) + 0.2])
    assert not encloses(Interval(2.0, 2.0).sqrt(), [arb(2).sqrt()])


def test_inputs_that_are_not_doubles_are_held():
    assert encloses(around(0.1), [arb(1) / 10])
    assert encloses(around(10**23), [arb(10**23)])


def test_unbounded_intervals_and_zero_divisors():
    inverse = 1 / Interval(4.0, math.inf)
    assert -1e-300 < inverse.low <= 0 and 0.25 <= inverse.high < 0.2501
    with pytest.raises(TooWideError):
        1 / inverse
    with pytest.raises(TooWideError):
        Interval(math.nan, 1.0).reciprocal()


def curved(x):
    return [(x[0] * x[1] + 1).sqrt() / x[1], (2 - x[0]).square() - 3 / x[1]]


@given(st.floats(0.1, 9), st.floats(0.1, 9), st.floats(0, 1), st.floats(0, 1))
def test_the_jacobian_holds_the_exact_derivatives(a, b, width, place):
    box = Interval(np.array([a, b]), np.array([a, b]) + width)
    found = jacobian(curved, box)
    x, y = (arb(min(low + place * width, low + width)) for low in (a, b))
    root = (x * y + 1).sqrt()
    exact = [[1 / (2 * root), x / (2 * root * y) - root / y**2], [2 * (x - 2), 3 / y**2]]
    assert all(encloses(found[i, j], [exact[i][j]]) for i, j in np.ndindex(2, 2))


@given(st.floats(1e-30, 0.25), st.floats(1, 2), st.floats(-1, 1))
def test_orders_hold_the_exact_values_for_every_small_number(e, a, b):
    small = Interval(0.0, 0.25)
    x, y = Order(Interval(1.0, 2.0), 1, small), Order(Interval(-1.0, 1.0), 2, small)
    found = (x + y).square() * (2 - y).sqrt() / (x + 1) - x * y
    first, second = arb(e) * a, arb(e) ** 2 * b
    exact = (first + second) ** 2 * (2 - second).sqrt() / (first + 1) - first * second
    assert encloses(found.over(2), [exact / arb(e) ** 2])
    with pytest.raises(TooWideError):
        found.over(3)
