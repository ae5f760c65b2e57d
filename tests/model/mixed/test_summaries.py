"""Weighted samples, their quantiles, and which moments a summary gives."""

import numpy as np
import pytest
from model.mixed import cases
from scipy import stats

from vcgibbs.model.mixed.balanced import nested
from vcgibbs.model.mixed.mixture import Mixture
from vcgibbs.model.mixed.posterior import mixed_posterior
from vcgibbs.model.mixed.proposal import Proposal
from vcgibbs.model.mixed.sample import even_sample, representatives
from vcgibbs.model.mixed.summaries import normal_quantiles
from vcgibbs.model.mixed.warp import Warped
from vcgibbs.model.prior import half_t


def test_a_standard_deviation_has_twice_as_many_moments_as_its_variance():
    design = nested([3], 5, [1, 1])
    posterior = mixed_posterior(design, cases.same_laws(design, half_t(1, 4.0)))
    assert 1 < posterior.moment_orders()["between_variance"] <= 2
    found = posterior.summaries()
    assert found["between_variance"].sd is None
    assert found["between_sd"].sd > 0


@pytest.mark.parametrize("unit", [1e-40, 1, 1e40])
def test_quantiles_of_normal_mixtures_even_across_a_gap(unit):
    weights, levels = np.array([0.2, 0.45, 0.35]), [0.001, 0.19, 0.5, 0.66, 0.5, 0.975]
    means = unit * np.array([[-400, 3, 900], [0.1, 0.5, -0.2], [5, 5, 5]])
    sds = unit * np.array([[0.5, 2, 0.01], [1, 1.4, 0.7], [1e-3, 1, 1e3]])
    found = normal_quantiles(weights, means, sds, levels)
    reached = stats.norm.cdf(found[..., None], means[:, None], sds[:, None]) @ weights
    assert (np.abs(reached - levels) < 1e-3 * np.minimum(levels, np.subtract(1, levels))).all()


@pytest.fixture(scope="module")
def even():
    """Of a normal law, cut off above 2 in its second coordinate."""
    function = cases.bell([0.3, -1], np.diag([0.25, 1]))
    density = cases.Landscape(lambda x: function(x) + 800, 2, high=np.array([200, 2]))
    mixture = Mixture(np.ones(1), np.array([[0, -0.5]]), np.eye(2)[None])
    return even_sample(
        Proposal(Warped(density), mixture, mixture, 0, 0, 0), np.random.default_rng(0)
    )


def test_an_even_sample_gives_means_and_a_high_moment(even):
    points, weights, _ = even
    assert weights.sum() == pytest.approx(1) and points[:, 1].max() <= 2
    assert weights @ points == pytest.approx([0.3, stats.truncnorm.mean(-50, 3, -1)], abs=0.003)
    assert weights @ np.exp(2 * points[:, 0]) == pytest.approx(np.exp(0.6 + 0.5), rel=0.005)


@pytest.mark.parametrize("count", [64, 256])
def test_a_few_representatives_give_the_means_of_smooth_functions(even, count):
    def smooth(points):
        x, y = stats.norm.cdf(points, [0.3, -1], [0.5, 1]).T
        return np.array([1 + 0 * x, x, x * y, y**3, np.sin(x + 2 * y)])

    points, weights, _ = representatives(even, count)
    assert len(points) == count and weights.min() > 0
    assert smooth(points) @ weights == pytest.approx(smooth(even.points) @ even.weights, abs=5e-4)
