"""The proof's formulas in floating point, where no number is 0 or 1 and the prior matters.

A bound with a term left out is often still true of every draw, so draws alone cannot check these.
"""

import math
from itertools import islice

import numpy as np
import pytest

from vcgibbs.papers.rosenthal.proof import bound, posterior, starts, uniform
from vcgibbs.papers.rosenthal.proof.interval import hull, stack
from vcgibbs.papers.rosenthal.proof.iteration import cut_noise, make_setting

K, J, V1, V2 = 20_000, 40, 2.5, 0.7
PRIOR = A1, B1, A2, B2, MU0, MU_VARIANCE = 3, 0.5, 6, 4, -2, 9
SETTING = make_setting(K, J, V1, V2, PRIOR)


def ends(box):
    """A row a coordinate."""
    return np.array([box.low, box.high]).T


def close(expected):
    return pytest.approx(np.array(expected), rel=1e-9)


def normal(level):
    return math.sqrt(2 * level) * np.array([-1, 1])


def gamma(shape, level):
    return shape + math.sqrt(shape) * normal(level) + [0, level]


def test_the_limits_of_the_noise():
    z = normal(15)
    variances = gamma(A1 + K / 2, 15) / K, gamma(A2 + K * J / 2, 15) / (K * J)
    expected = [*variances, z, z / K**0.5, z / K**0.5, 2 * gamma(K / 2 - 1, 15) / K]
    assert ends(stack(cut_noise(SETTING))) == close(expected)


def test_the_box_of_the_posterior():
    def reference(level):
        within = (B2 + K * J * V1 / 2) / gamma(A2 + K * (J - 1) / 2, level)[::-1]
        total = K * V2 / 2 / gamma((K - 3) / 2, level)[::-1]
        return total - within[::-1] / J, within, total

    between, _, total = reference(2)
    x = between * (A1 + 1) / B1
    log = 64 * (x[1] ** (1 / 64) - 1)  # the proof's upper bound for log x
    ratio = (A1 + 1) * (log + 1 / x[0] - 1) + (total[1] / K + MU0**2) / (2 * MU_VARIANCE)
    assert posterior.log_prior_ratio(SETTING) == pytest.approx(ratio, rel=1e-9)
    between, within, total = reference(16 + ratio)
    variance = 1 / (K / total + 1 / MU_VARIANCE)
    mu = variance[::-1] * MU0 / MU_VARIANCE + variance[1] ** 0.5 * normal(15)
    assert ends(posterior.posterior_box(SETTING)) == close([between, within, mu])


@pytest.mark.parametrize(("v2", "farthest"), [(V2, 29.5**0.5), (30, 10)])
def test_the_box_of_the_large_set(v2, farthest):
    box = starts.all_of_large_set(make_setting(K, J, V1, v2, PRIOR))
    r, s = [(v2 - V1 / (J - 1)) / 10, math.inf], [V1, 10 * (V1 + v2)]
    assert ends(box) == close([r, s, [-farthest, farthest]])


def test_a_stage_bounds_the_distance_by_pinskers_inequality():
    start = starts.spread_start(SETTING, 0.25, -3)
    assert start.low == close([V2 / 16, V1 + V2 * (0.75**2 + 9), -3 * V2**0.5])
    found = list(islice(bound.stages(SETTING, start), 14))
    for k, (box, (dr, ds, dt), distance) in enumerate(found, 1):
        r, s, _ = hull(box, bound.partner_box(SETTING)).low
        shapes = np.array([A1 + K / 2, A2 + K * J / 2])
        scales = np.array([B1 + K * r / 2, B2 + K * J * s / 2])
        twice = shapes @ ([K * dr / 2, K * J * ds / 2] / scales) ** 2
        twice += K * dt**2 * shapes[0] / scales[0]
        assert distance == pytest.approx(twice**0.5 / 2 + (12 * k + 6) * 1e-6, rel=1e-9)
    assert bound.proved_upper(SETTING, start, 1.001 * found[9].distance) == 11


def test_the_noise_of_theorem_b_is_cut_for_the_fewest_and_smallest_groups():
    setting = uniform.from_here_on(make_setting(1e6, 50, V1, V2, PRIOR))
    noise, level = uniform.scaled(setting).noise, 0.02 / 50
    assert ends(noise.z1.over(0)) == close(normal(level))
    least, most = gamma(0.5, level), gamma(0.5 + A1 / 1e6, level)
    assert ends(noise.g1) == pytest.approx([least[0], most[1]], rel=1e-6)
    assert ends(noise.g2) == pytest.approx(gamma(0.5, level / 50), rel=1e-6)
    assert ends(noise.chi) == pytest.approx(2 * least, rel=1e-5)
