"""The conditions that the proof checks, and the ends of intervals that it must take."""

import math

import numpy as np
import pytest
from papers.rosenthal.proof.proof_support import case, plain_step, thin
from scipy import linalg

from vcgibbs.model.prior import Prior
from vcgibbs.papers.rosenthal.proof import bound, iteration, posterior, starts, uniform
from vcgibbs.papers.rosenthal.proof.interval import Interval, TooWideError, stack
from vcgibbs.papers.rosenthal.proof.iteration import make_setting
from vcgibbs.papers.rosenthal.proof.order import Order

ODD = Prior(3, 0.5, 6, 4, -2, 9)
SETTING, MODEL = case(1e8, 40, 2.5, 0.7, ODD)


def ends(box):
    return np.array([box.low, box.high]).T


@pytest.mark.parametrize(
    ("name", "allowed", "refused"),
    [
        *[(name, 0, -0.01) for name in ("a1", "a2", "b2")],
        *[(name, 0.01, 0) for name in ("b1", "mu_variance", "v1", "v2")],
        ("mu_variance", 1e300, math.inf),
        ("K", 4, 3),
        ("J", 2, 1),
    ],
)
def test_both_sides_of_each_term_of_the_theorems(name, allowed, refused):
    def setting_with(value):
        numbers = [*({"K": 50, "J": 7, "v1": 2, "v2": 3} | ODD._asdict() | {name: value}).values()]
        return make_setting(*numbers[:4], numbers[4:])

    found = getattr(setting_with(allowed), name)
    assert found.low < allowed < found.high
    with pytest.raises(ValueError, match=f"^the proof needs .*{name}"):
        setting_with(refused)


def test_limits_hold_for_every_shape_and_level_in_a_wide_interval():
    level = Interval(2.0, 8.0)
    assert ends(iteration.normal_limits(level)) == pytest.approx([-4, 4])
    assert ends(iteration.gamma_limits(Interval(70.0, 100.0), level)) == pytest.approx([30, 148])
    with pytest.raises(TooWideError):
        iteration.gamma_limits(Interval(0.0, 100.0), level)


def test_the_large_sets_box_holds_it_for_all_summaries_in_wide_intervals():
    wide = SETTING._replace(J=Interval(5.0, 9.0), v1=Interval(2.0, 3.0), v2=Interval(1.5, 3.6))
    expected = np.array([[0.075, math.inf], [2, 66], [-8, 8]])
    assert ends(starts.all_of_large_set(wide)) == pytest.approx(expected)


def test_with_widely_spread_means_the_slow_start_has_t_nearly_10():
    r, s, t = starts.corner_of_large_set(case(1e6, 5, 8, 32)[0]).low
    assert (r, t) == pytest.approx((3, 10), rel=0.003) and r > 3 and t < 10 and s < 400
    with pytest.raises(TooWideError):
        starts.corner_of_large_set(case(1e6, 5, 8, 1.9)[0])  # v2 is below v1 / (J − 1)


@pytest.mark.parametrize(("side", "ends"), [(0, (2.9, 3.2)), (1, (390, 401)), (2, (-10.1, 9))])
def test_a_start_that_may_be_outside_the_large_set_is_refused(side, ends, monkeypatch):
    sides = [Interval(3.1, 3.2), Interval(390, 399), Interval(-9.9, 9)]
    monkeypatch.setattr(starts, "spread_start", lambda *_: stack(sides))
    starts.corner_of_large_set(case(1e6, 5, 8, 32)[0])
    sides[side] = Interval(*ends)
    with pytest.raises(TooWideError):
        starts.corner_of_large_set(case(1e6, 5, 8, 32)[0])


def test_the_next_gap_is_the_absolute_derivative_times_the_last():
    noise, point = [0.45, 0.52, 1.3, -0.2, 0.15, 0.9], np.array([0.4, 3.1, -0.8])
    gap, steps = np.array([0.2, 0.7, 0.05]), 1e-30j * np.eye(3)
    slopes = plain_step(MODEL, noise, point + steps).imag.T * 1e30
    found = bound.contract(SETTING, iteration.Noise(*map(thin, noise)), thin(point), gap)
    assert found == pytest.approx(np.abs(slopes) @ gap)


@pytest.mark.parametrize(("spread", "shift"), [(0.5, 2), (0.5, -2), (3, 0), (0.1, 0)])
def test_the_lower_end_is_where_the_noiseless_path_first_nears_the_posterior(spread, shift):
    setting, model = case(1e12, 1000, 2.5, 0.7, ODD)
    start, box = starts.spread_start(setting, spread, shift), posterior.posterior_box(setting)
    # The parameters that are drawn from a point are close to it, and the chain's box is about as
    # wide as the posterior's.
    point, distances = start.low, []
    for _ in range(8):
        distances.append((np.abs(2 * point - box.low - box.high) / (box.high - box.low)).max())
        point = plain_step(model, [0.5, 0.5, 0, 0, 0, 1], point)
    first = [1 + np.argmax(np.less(distances, times)) for times in (1.5, 3)]
    assert first == [bound.proved_lower(setting, start)] * 2


def test_a_start_in_the_posterior_or_too_wide_to_push_proves_nothing():
    assert bound.proved_lower(SETTING, bound.partner_box(SETTING)) == 1
    assert bound.proved_lower(SETTING, Interval(np.full(3, -1.0), np.ones(3))) == 1


LEAST = uniform.from_here_on(case(1e8, 100, 2.5, 0.7, ODD)[0])


def test_the_approach_holds_the_partner_and_the_invariant_box_maps_into_itself():
    (_, points), terms = uniform.approach(LEAST), uniform.scaled(LEAST)
    partner = bound.partner_box(LEAST)
    assert np.all((points.low <= partner.low) & (partner.high <= points.high))
    box = uniform.invariant_box(LEAST, terms, points)
    point = uniform._unscaled(LEAST, terms, uniform._orders(terms, box, uniform.BOX_POWERS))
    image = uniform._factors(uniform.scaled_step(LEAST, terms, point), uniform.BOX_POWERS)
    assert np.all((box.low <= image.low) & (image.high <= box.high))


@pytest.mark.parametrize("radius", [7, 99, 101])
def test_the_rate_is_the_spectral_radius_and_must_be_below_j0(radius, monkeypatch):
    matrix = np.array([[2, 0.5, 1], [3, 1, 0.2], [0.1, 4, 1.5]])
    matrix *= radius / linalg.eigvals(matrix).real.max()
    monkeypatch.setattr(uniform, "contraction", lambda *_: Interval(-matrix, matrix / 2))
    if radius < 100:
        assert radius < uniform.uniform_bound(LEAST).c < 1.1 * radius
    else:
        with pytest.raises(TooWideError):
            uniform.uniform_bound(LEAST)


@pytest.mark.parametrize("start", [Interval(-9.0, 1.0), Interval(3.0, 30.0)])
def test_a_box_is_invariant_only_when_neither_end_can_be_passed(start, monkeypatch):
    def step(setting, terms, point):
        """Halving r and adding from 1 to 4 keeps to a box only if it holds 2 to 8."""
        others = [Order(Interval(5.0, 6.0), power, terms.root_j.small) for power in (0, 2)]
        return [0.5 * point[0] + Interval(1.0, 4.0), *others]

    monkeypatch.setattr(uniform, "scaled_step", step)
    points = stack([start, start, start])
    box = uniform.invariant_box(LEAST, uniform.scaled(LEAST), points)
    assert box.low[0] <= 2 and box.high[0] >= 8
