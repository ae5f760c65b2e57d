"""Sets learned from clouds of points, for which the best rule is known."""

import numpy as np
import pytest

from vcgibbs.distance.sets import contains, learn_set

COUNT = 400


def lead_on(learned, points):
    chains, partners = contains(learned, points).mean(axis=1)
    return chains - partners


def clouds(kind, rng):
    """Indexed (side, feature, pair)."""
    points = rng.standard_normal((2, 2, COUNT))
    if kind == "spread":  # only a quadratic rule sees it
        points[0] *= 6
    else:  # a shift across a narrow ridge, which neither feature shows alone
        points[0, 1] += 3
    return np.array([[5, 0.1], [40, -0.9]]) @ points + [[7], [-20]]


@pytest.mark.parametrize(("kind", "distance"), [("spread", 0.8776), ("shift", 0.8664)])
def test_a_set_comes_near_the_distance_on_fresh_points(kind, distance, rng):
    """The distances are 36^(−1/35) − 36^(−36/35), and 2Φ(1.5) − 1."""
    points = clouds(kind, rng)
    learned = learn_set(points)
    assert learned.lead == pytest.approx(lead_on(learned, points))
    error = np.sqrt(distance * (1 - distance) / COUNT)
    assert lead_on(learned, clouds(kind, rng)) == pytest.approx(distance, abs=4 * error)
    assert lead_on(learned, clouds(kind, rng)[::-1]) < 0


def test_sides_that_a_line_parts_are_told_apart():
    """Two parallel lines, with outliers that mislead each side's own metric."""
    along = np.array([-40, -30, -20, -10, 10, 20, 30, 40])
    across = np.array([[2, 2, 2, 60, 60, 2, 2, 2], [1, 1, 1, -6, -6, 1, 1, 1]])
    points = np.stack([along + across, along - across], axis=1)
    assert lead_on(learn_set(points), points) == 1


def test_one_feature_serves_when_the_others_mislead(rng):
    points = rng.standard_cauchy((2, 3, 40))
    points[:, 1] = rng.pareto(0.3, (2, 40)) * [[1], [-1]]
    learned = learn_set(points)
    assert learned.lead == lead_on(learned, points) == 1


def test_features_that_are_constant_or_alike_do_no_harm(rng):
    x = rng.standard_normal((2, 30)) + np.array([[9], [0]])
    points = np.stack([x, np.full_like(x, 4), 2 * x], axis=1)
    assert lead_on(learn_set(points), points) == 1
