"""A system's rows are the deviations of the data and the prior, whatever the units."""

import numpy as np
import pytest
from dense_case import DESIGN, LAWS, SIZES, VALUES, W, locations, some_state
from general_cases import simulated, system_for
from scipy import stats

from vcgibbs.model.design import CoefficientLaw
from vcgibbs.model.prior import log_density

MEAN = DESIGN.x[:, 1].mean()


@pytest.mark.parametrize(
    ("mu", "row", "variance"),
    [
        (CoefficientLaw(550.0, 900.0), [1, 0], 5),
        (CoefficientLaw(550.0, 900.0, centred=True), [1, MEAN], 5),
        (CoefficientLaw(550.0, 900.0, 3.0, True), [1, MEAN], 4),
        (CoefficientLaw(550.0, np.inf, 3.0), [1, 0], 5),
    ],
)
def test_each_variance_has_its_own_sum_of_squares(mu, row, variance, rng):
    system = system_for(DESIGN, LAWS | {"mu": mu})
    state, model = some_state(system, rng), system.model
    x = locations(system, state)
    parts = [*np.split(x[2:], np.cumsum(SIZES)[:-1]), DESIGN.y + 500 - W @ x]
    expected = [each @ each / model.unit**2 for each in parts] + [0, (23 - 15) ** 2 / 50]
    expected[variance] += (row @ x[:2] - 550) ** 2 / mu.variance
    found = np.bincount(system.variances, np.square(system.rows @ state))
    assert found == pytest.approx(expected)
    assert [np.sum(np.square(each @ state)) for each in system.by_variance] == pytest.approx(
        expected
    )
    assert model.values(state) == pytest.approx(VALUES)
    assert state[4:6].tolist() == [1, 1]
    assert model.counts.tolist() == [*SIZES, len(W), 1]
    assert model.student == (variance == 4)
    assert [row @ model.prior_means, model.prior_means[1]] == pytest.approx(
        np.array([50, 15]) / model.unit
    )


def test_with_known_errors_the_data_have_variance_one(rng):
    design = simulated((4, 3), ["a"], errors=True)
    design = design._replace(y=30 * design.y, errors=9 * design.errors)
    system = system_for(design)
    state = some_state(system, rng, [7.0, 11.0])
    fitted = 11 + system.model.unit * state[system.effects[0]][design.factors[0].codes]
    squares = np.sum(np.square((design.y + design.origin - fitted) / design.errors))
    assert np.sum(np.square(system.data @ state)) == pytest.approx(squares)
    assert state[:4] == pytest.approx([7 / system.model.unit**2, 1, 1, 1])
    assert len(system.model.variance_laws) == 3


def test_a_student_t_is_a_mixture_over_its_variance(rng):
    system = system_for(DESIGN, LAWS | {"mu": CoefficientLaw(550.0, 900.0, 5.0)})
    law, v = system.mixing_law(system.states_of(VALUES)[None]), np.array([0.3, 1.1, 4])
    joint = stats.invgamma.logpdf(v, 2.5, scale=2.5) + stats.norm.logpdf(480, 550, 30 * v**0.5)
    assert np.diff(log_density(law, v)) == pytest.approx(np.diff(joint + np.log(v)))
