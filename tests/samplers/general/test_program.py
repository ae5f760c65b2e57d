"""The tables of a program, against those worked by hand, and what it is said to cost."""

import numpy as np
import pytest
from dense_case import DESIGN, LAWS, VALUES, W, dense_engine, locations, some_state

from vcgibbs.model.prior import log_density
from vcgibbs.samplers.general.run import _law


def test_a_scale_steps_law_is_its_prior_times_the_likelihood_of_the_scaled_effects(rng):
    sampler = dense_engine().chain("non_centred").sampler
    system, program = sampler.system, sampler.program
    state, v = some_state(system, rng), np.array([90.0, 400, 1100])
    law = _law(program, program.steps[3], state, np.nan)
    scaled = np.tile(locations(system, state), (3, 1))
    scaled[:, 5:11] *= np.sqrt(v / VALUES[1])[:, None]
    squares = np.square(DESIGN.y + DESIGN.origin - scaled @ W.T).sum(axis=1)
    expected = log_density(LAWS["between_variance[a:b]"], v) - squares / VALUES[3] / 2
    assert np.diff(log_density(law, v / system.model.unit**2)) == pytest.approx(np.diff(expected))


# One factor, whose state has 4 effects: the mean's, the data's, and a remainder's two.
