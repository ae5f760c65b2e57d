"""Features, nudges and slow directions: what makes a bracket narrow, by dense algebra."""

import numpy as np
import pytest
from dense_case import (
    DESIGN,
    LAWS,
    some_state,
)
from general_cases import simulated, system_for
from support import has_mean

from vcgibbs.model.design import CoefficientLaw
from vcgibbs.model.mixed.balanced import nested
from vcgibbs.samplers.general.features import feature_map, separation_map
from vcgibbs.samplers.general.twins import mirror_images, mirrored_span


def test_features_are_finite_with_many_covariates_known_errors_and_no_effects():
    system = system_for(simulated((5, 6), ["a"], ["a:b"] * 11, errors=True))
    state = system.states_of(np.ones((1, 13)))
    found = feature_map(system, state[0], np.empty((0, system.width)))(state)
    assert np.isfinite(found).all()


def test_a_remainder_adds_the_gap_between_its_cross_products(rng):
    """A level of a has 27 rows and one of a:b has 3. They have 49 + 1 and 400 dimensions."""
    system = system_for(nested([50, 9], 3, [1, 1, 1]))
    centre = system.states_of(np.array([2.0, 5.0, 3.0, 0.4]))
    states, (a, b, e) = np.tile(centre, (2, 1)), centre[:3]
    states[:, [8, 14, 15, 19]] = rng.standard_normal((2, 4))
    root = np.sqrt([27, 3])
    metric = np.diag([1 / a, 1 / b]) + np.outer(root, root) / e
    first, second = (x.T @ metric @ x for x in states[:, [[8, 9], [14, 15]]])
    square = np.sum((first - second) ** 2) / 100
    square += (np.diff(states[:, 19] ** 2) * (1 / b + 3 / e)) ** 2 / 800
    found = separation_map(system, centre, np.eye(3))(states[:1], states[1:])
    assert found == pytest.approx(np.sqrt(square))


def test_a_mirror_image_under_a_student_t_draws_its_variance_afresh(rng):
    system = system_for(DESIGN, LAWS | {"mu": CoefficientLaw(550.0, 900.0, 5.0)})
    state = some_state(system, rng)
    images = mirror_images(system, mirrored_span(system, state), np.tile(state, (500, 1)), rng)
    assert has_mean(1 / images[:, 4], 6 / (5 + 70**2 / 900))
    assert not has_mean(1 / images[:, 4], 5 / (5 + 70**2 / 900))
