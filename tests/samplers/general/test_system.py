"""A system's rows are the deviations of the data and the prior, whatever the units."""

import numpy as np
import pytest
from dense_case import DESIGN, LAWS, SIZES, VALUES, W, Z, locations, some_state
from general_cases import CASES, laws_for, simulated, system_for
from scipy import linalg, stats

from vcgibbs.model.design import CoefficientLaw
from vcgibbs.model.mixed.balanced import balanced_of, nested
from vcgibbs.model.prior import log_density
from vcgibbs.samplers.general.system import Systems, make_model
from vcgibbs.samplers.steps import Step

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


@pytest.mark.parametrize(("spread", "unit"), [(0, 1), (0.1, 0.125), (11.2, 8), (11.4, 16)])
def test_the_unit_is_the_nearest_power_of_two_to_the_spread(spread, unit):
    design = CASES["nested"][0]
    design = design._replace(y=design.y * spread / np.sqrt(np.mean(design.y**2)))
    for each in design, balanced_of(design):
        model = make_model(each, LAWS | laws_for(design))
        assert model.unit == unit
        assert model.variance_laws[0][:2] == (2, 1 / unit**2)
        assert model.means == pytest.approx(design.x.mean(axis=0))
        assert model.counts.tolist() == [12, 24, 48, 1]


def test_the_columns_of_the_data_and_of_the_coefficients():
    system = system_for(DESIGN, LAWS)
    assert system.lengths[6:] == pytest.approx(np.linalg.norm(W, axis=0))
    assert system.x.T @ system.x == pytest.approx(DESIGN.x.T @ DESIGN.x)
    prior = np.array([[1, MEAN], [0, 1]]) * system.model.unit / np.sqrt([[900], [50]])
    gram = DESIGN.x.T @ DESIGN.x + prior.T @ prior
    assert system.triangle.T @ system.triangle == pytest.approx(gram)


def test_effects_are_confounded_within_sixty_degrees_of_the_covariates():
    across = np.linalg.svd(np.hstack(Z))[0][:, -1]  # which no effects can fit
    along = Z[2] @ [3, -1, 0.5, 2]
    along = (along - along.mean()) / np.linalg.norm(along - along.mean())
    ones = np.ones(len(W))
    for degrees, span in (59, [ones, along]), (61, [ones]):
        x = np.cos(np.radians(degrees)) * along + np.sin(np.radians(degrees)) * across + 2
        design = DESIGN._replace(x=np.column_stack([ones, x]))
        patterns = Z[2] / np.linalg.norm(Z[2], axis=0) @ system_for(design).confounded[2]
        basis = linalg.orth(np.transpose(span))
        assert patterns @ patterns.T == pytest.approx(basis @ basis.T, abs=1e-9)


def test_a_system_is_made_once_for_the_draws_that_it_has_room_for():
    def systems_of(design):
        return Systems(make_model(design, laws_for(design)), design)

    def copies(system):
        return [each.copies for each in system.layout.remainders]

    once, variance = Step("plain", factors=(1,)), Step("variance", factors=(1,))
    large, small, cells = map(
        systems_of, [nested([50, 9], 3, [1] * 3), nested([3, 2], 3, [1] * 3), DESIGN]
    )
    assert large.for_steps(()) is large.for_steps([once, variance]) is large.for_steps([once], True)
    assert [copies(large.for_steps([once] * n)) for n in (1, 3)] == [[4, 2], [6, 4]]
    assert [copies(small.for_steps([once], x)) for x in (False, True)] == [[], [4, 2]]
    assert cells.for_steps(()) is cells.for_steps([once] * 3, True)

    def make(system, number):
        return [system.width, number]

    first = small.remember(make, small.for_steps(()), 5)
    assert small.remember(make, small.for_steps(()), 5) is first
    assert small.remember(make, small.for_steps(()), 6) == [first[0], 6]
