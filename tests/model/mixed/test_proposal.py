"""Mixtures of Student-t laws, their fitting, and rejection from them, against SciPy."""

import numpy as np
import pytest
from model.mixed.cases import Landscape, bell
from scipy import stats
from support import LEVEL

from vcgibbs.model.mixed.climbing import Peaks
from vcgibbs.model.mixed.mixture import FREEDOM, Mixture
from vcgibbs.model.mixed.proposal import Proposal, draw_points, fit_proposal, weighed
from vcgibbs.model.mixed.survey import Survey
from vcgibbs.model.mixed.warp import Warped

MIXTURE = Mixture(
    np.array([0.2, 0.5, 0.3]),
    np.array([[-3, 1], [0.5, 2], [4, -1.5]]),
    np.array([[[0.7, 0.2], [-0.4, 1.3]], [[0, 2], [0.6, 0.9]], [[1.5, 0], [0.8, 0.3]]]),
)


@pytest.mark.parametrize("size", [1, 2, 5])
def test_the_density_is_that_of_student_t_laws_up_to_a_constant(size, rng):
    mixture = Mixture(MIXTURE.shares, rng.normal(size=(3, size)), rng.normal(size=(3, size, size)))
    points = 3 * rng.normal(size=(500, size))
    expected = sum(
        share * stats.multivariate_t.pdf(points, centre, root @ root.T, FREEDOM)
        for share, centre, root in zip(*mixture, strict=True)
    )
    assert np.ptp(np.log(mixture.density(points) / expected)) < 1e-8


def test_draws_have_the_law_of_the_mixture(rng):
    draws = MIXTURE.draw(20_000, rng)
    for direction in np.array([[1, 0], [0, 1], [1, -2]]):
        scales = np.linalg.norm(direction @ MIXTURE.roots, axis=1)
        z = ((draws @ direction)[:, None] - MIXTURE.centres @ direction) / scales
        right, wrong = (stats.t.cdf(x, FREEDOM) @ MIXTURE.shares for x in (z, 1.3 * z))
        assert stats.kstest(right, "uniform").pvalue > LEVEL / 3
        assert stats.kstest(wrong, "uniform").pvalue < LEVEL


def fitted(function, rng, **budget):
    """From a survey that has found only a peak at 0. Also the mass truly lost, by quadrature."""
    density, x = Landscape(function, 1), np.linspace(-30, 30, 120_001)[:, None]
    peak = Peaks(np.zeros((1, 1)), density(np.zeros((1, 1))), np.ones((1, 1, 1)))
    found = fit_proposal(Survey(density, peak, peak, None), np.zeros(1), rng, **budget)
    excess, mass = weighed(found.warped, found.mixture, x)[1] - found.log_height, np.exp(density(x))
    return density, found, mass @ -np.expm1(-np.maximum(excess, 0)) / mass.sum()


def test_a_fit_finds_a_peak_that_it_was_not_given_and_knows_its_own_error(rng):
    def twin_peaks(x):
        """0.7 N(0, 1) + 0.3 N(6, 0.5²)."""
        return 50 + np.logaddexp(np.log(0.7) - x**2 / 2, np.log(0.6) - 2 * (x - 6) ** 2)[..., 0]

    _, found, lost = fitted(twin_peaks, rng)
    assert lost < found.error < 0.001
    draws = draw_points(found, 8000, rng)[:, 0]
    for share, holds in (0.3, True), (0.34, False):
        ranks = (1 - share) * stats.norm.cdf(draws) + share * stats.norm.cdf(draws, 6, 0.5)
        assert (stats.kstest(ranks, "uniform").pvalue > LEVEL) == holds


def test_a_hopeless_fit_stops_and_does_not_understate_its_error(rng):
    def comb(x):
        return (2000 * (np.cos(40 * x) - 1) - x**2 / 2)[..., 0]

    _, found, lost = fitted(comb, rng, budget=20_000)
    assert found.error > max(lost, 0.001)


def test_another_processors_rounding_changes_only_a_few_draws():
    density, generators = Landscape(bell([0.5, 2], np.eye(2)), 2), np.random.default_rng
    (first, left), (second, right) = (
        (
            draw_points(Proposal(Warped(density), MIXTURE, MIXTURE, height, 0.1, 0), 5000, rng),
            rng.random(),
        )
        for height, rng in ((2.0, generators(0)), (2.001, generators(0)))
    )
    assert 0 < (first != second).any(1).sum() < 50
    assert left == right
