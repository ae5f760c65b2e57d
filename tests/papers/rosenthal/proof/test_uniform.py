"""Theorem B's boxes and constants, against chains at particular K and J."""

import numpy as np
import pytest
from papers.rosenthal.proof.proof_support import case, extreme_noise, holds, plain_step, thin

from vcgibbs.model.prior import Prior
from vcgibbs.papers.rosenthal import search
from vcgibbs.papers.rosenthal.proof import uniform
from vcgibbs.papers.rosenthal.proof.bound import partner_box
from vcgibbs.papers.rosenthal.proof.interval import Interval, TooWideError, stack
from vcgibbs.papers.rosenthal.proof.iteration import Noise, cut_noise
from vcgibbs.papers.rosenthal.recursion import design_of

DATA = 1.5, 0.9, Prior(3, 0.5, 1, 4, -2, 9)
CELLS = [(1e6, 50), (1e6, 1000), (1e6, 1e6), (1e10, 50), (1e10, 1e5), (1e16, 200)]


def wide_noise(K, J, h):
    """The limits at the level λKh, written out."""
    level, prior = 0.02 * K * h, DATA[2]

    def gamma(shape, n):
        reach = (2 * level * shape) ** 0.5
        return Interval((shape - reach) / n, (shape + reach + level) / n)

    z0, z = (Interval(-((2 * level / n) ** 0.5), (2 * level / n) ** 0.5) for n in (1, K))
    g1, g2 = gamma(prior.a1 + K / 2, K), gamma(prior.a2 + K * J / 2, K * J)
    return Noise(g1, g2, z0, z, z, gamma(K / 2 - 1, K / 2))


@pytest.fixture(scope="module")
def least():
    return uniform.from_here_on(case(1e6, 50, *DATA)[0])


def test_the_scaled_step_is_the_same_map(rng):
    K, J = 50, 7
    setting, model = case(K, J, *DATA)
    noise, point = rng.uniform(0.1, 0.6, 6), np.array([0.7, 2.5, -0.8])
    divided = Noise(*map(thin, noise / [1, 1, K**0.5, 1, 1, 1]))
    terms = uniform.Scaled(thin(J**-0.5), thin(1 / K), divided)
    r, sigma, t = stack(uniform.scaled_step(setting, terms, thin(point))).low
    assert [r, DATA[0] + sigma / J, t] == pytest.approx(plain_step(model, noise, point))


@pytest.mark.parametrize(("K", "J"), CELLS)
def test_chains_from_r_star_keep_to_the_boxes_and_close_in_at_the_rate(least, K, J, rng):
    (setting, model), h = case(K, J, *DATA), max(1 / J, K**-0.5)
    (n, reached), found = uniform.approach(least), uniform.uniform_bound(least)
    box = uniform.invariant_box(least, uniform.scaled(least), reached)
    chains = np.repeat(search.lattice(design_of(model), 5, 3, 5), 10, axis=0)
    for _ in range(n):
        chains = plain_step(model, extreme_noise(cut_noise(setting), len(chains), rng), chains)
    partner = partner_box(setting)
    assert holds(reached, np.array([*chains, partner.low, partner.high])).all()
    # From here on the two may be anywhere in that box.
    pair = np.where(rng.random((2, 2000, 3)) < 0.5, reached.low, reached.high)
    for k in range(n + 2, found.k0 + 2):  # the points are one iteration before k
        noise = extreme_noise(wide_noise(K, J, h), 2000, rng)
        pair = np.array([plain_step(model, noise, points) for points in pair])
        if k >= found.k0:
            assert holds(box, (pair - [0, DATA[0], 0]) * [1, J, 1 / h]).all()
            (dr, ds, dt), (r, s, _) = (pair[0] - pair[1]).T, pair.min(axis=0).T
            pinsker = np.sqrt((dr / r) ** 2 / 2 + J * (ds / s) ** 2 / 2 + dt**2 / r) / 2
            assert pinsker.max() <= found.C * (found.c * h) ** (k - found.k0) + 1e-15 * J**0.5


@pytest.mark.parametrize(("K", "J"), CELLS)
def test_the_matrix_holds_the_derivatives(least, K, J, rng):
    terms, model, h = uniform.scaled(least), case(K, J, *DATA)[1], max(1 / J, K**-0.5)
    box = uniform.invariant_box(least, terms, uniform.approach(least)[1])
    sizes = uniform.contraction(least, terms, box).magnitude()
    points = np.where(rng.random((2000, 3)) < 0.5, box.low, box.high) * [1, 1 / J, h]
    noise, units = extreme_noise(wide_noise(K, J, h), 2000, rng), np.array([1, 1 / J, h**0.5])
    points[:, 1] += DATA[0]
    steps = 1e-20j * np.diag(units)  # a complex step has no cancellation
    slopes = [plain_step(model, noise, points + x).imag / units for x in steps]
    largest = np.abs(slopes).max(axis=1).T * 1e20 / h
    assert np.all(largest <= sizes)
    if h == 1 / J:
        assert np.all(np.diag(largest) > 0.5 * np.diag(sizes))


@pytest.mark.parametrize(("K", "J"), [(1e6, 5), (1e6, 2000)])
def test_no_constants_for_small_groups_or_for_j0_above_the_root_of_k0(K, J):
    with pytest.raises(TooWideError):
        uniform.uniform_bound(case(K, J)[0])
