"""Features, nudges and slow directions: what makes a bracket narrow, by dense algebra."""

import numpy as np
import pytest
from dense_case import (
    DESIGN,
    LAWS,
    VALUES,
    W,
    Z,
    dense_engine,
    law_given,
    locations,
    some_state,
    sweep_of,
)
from general_cases import laws_for, simulated, system_for
from support import has_mean

from vcgibbs.model.design import CoefficientLaw
from vcgibbs.model.mixed.balanced import nested
from vcgibbs.samplers.general.features import MOST_COEFFICIENTS, feature_map, nudge, separation_map
from vcgibbs.samplers.general.program import make_program, moves_alone
from vcgibbs.samplers.general.twins import mirror_images, mirrored_span, slow_coordinates
from vcgibbs.samplers.steps import Step

Y = DESIGN.y + DESIGN.origin


def dense_features(system, state, centre):
    q, x = np.linalg.qr(DESIGN.x)[0], locations(system, state)
    own, usual = (system.model.values(each)[:4] for each in (state, centre))
    z = q.T @ DESIGN.x @ (x - locations(system, centre))[:2]
    loads = np.array([np.diag(q.T @ each @ each.T @ q) for each in (*Z, np.eye(len(Y)))])
    spread, usual = own @ loads, usual @ loads
    found = [*np.log(own / system.model.unit**2), np.log1p(np.sum(z**2 / usual))]
    found += [*np.arcsinh([*z / spread**0.5, q[:, 0] @ (W @ x - Y) / own[3] ** 0.5])]
    effects = [b / v**0.5 for b, v in zip(np.split(x[2:], [3, 9]), own, strict=False)]
    for b, matrix in zip(effects, Z, strict=True):
        axes = matrix.T @ np.column_stack([q[:, 0], Y - q @ q.T @ Y])
        found += [np.log(np.mean(b**2)), *np.arcsinh(b @ axes / np.linalg.norm(axes, axis=0))]
    for coarse, fine in (0, 2), (0, 1), (2, 1):
        fitted = Z[fine] @ effects[fine]
        found += [np.arcsinh(np.mean(fitted * (Z[coarse] @ effects[coarse])))]
        found += [np.log(np.sum(np.square(Z[coarse].T @ fitted)))]
    return found


def test_features_are_these_functions_of_the_rows(rng):
    system = system_for(DESIGN, LAWS)
    centre, *states = (some_state(system, rng, VALUES * rng.uniform(0.7, 1.3, 6)) for _ in range(4))
    states, slow = np.array(states), rng.standard_normal((2, system.width))
    found = feature_map(system, centre, slow)(states)
    expected = np.transpose([dense_features(system, state, centre) for state in states])
    for axis in 5, 6, 7, 9, 12, 15:  # these point along columns of Q, whose signs are arbitrary
        expected[axis] *= np.sign(expected[axis, 0] * found[axis, 0])
    assert found[:-1] == pytest.approx(expected)
    assert np.expm1(found[-1]) == pytest.approx(
        [np.linalg.norm(slow @ (x - centre)) ** 2 for x in states]
    )
    assert np.array_equal(feature_map(system, centre, slow[:0])(states), found[:-1])


def test_features_are_few_and_finite_with_many_covariates_known_errors_and_no_effects():
    system = system_for(simulated((5, 6), ["a"], ["a:b"] * 11, errors=True))
    state = system.states_of(np.ones((1, 13)))
    found = feature_map(system, state[0], np.empty((0, system.width)))(state)
    assert found.shape == (6 + MOST_COEFFICIENTS, 1) and np.isfinite(found).all()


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


def test_a_nudge_is_uneven_and_at_most_a_tenth_or_a_thousand_deviations():
    centre, is_variance = np.linspace(2, 50, 12), np.arange(12) < 3
    spreads = np.r_[0.2, 0.5, 0.3, np.linspace(7, 9, 9)]

    def deviations(spreads):
        found = nudge(centre, spreads, is_variance)
        return np.where(is_variance, found / centre - 1, found - centre) / spreads

    pattern = deviations(spreads) * 0.5 / 0.1
    assert deviations(1e-5 * spreads) == pytest.approx(1000 * pattern)
    assert -1 <= pattern.min() < -0.9 and 0.9 < pattern.max() <= 1
    assert np.diff(np.sort(pattern)).min() > 1e-3 < abs(pattern).min()


def slow_of(system, moves, values):
    program = moves_alone(make_program(system, moves, True))
    return slow_coordinates(system, system.states_of(np.array(values)), program)


@pytest.mark.parametrize(("rate", "count"), [(0.79, 0), (0.81, 1), (0.999, 1)])
def test_a_direction_is_slow_if_it_keeps_four_fifths_of_a_gap(rate, count):
    """With μ and then the effects, the rate is the weight of a group's own mean."""
    design = nested([30], 5, [1, 1])
    system = system_for(design, laws_for(design, mu=CoefficientLaw(0.0, np.inf)))
    moves = Step("plain", (0,)), Step("plain", factors=(0,))
    assert slow_of(system, moves, [rate / (1 - rate), 5, 0]).shape == (count, system.width)


@pytest.mark.parametrize("within", [420, 60])
def test_slow_coordinates_are_what_is_left_of_a_gap_after_a_relaxation_time(within):
    engine, values = dense_engine(), [*VALUES[:3], within, *VALUES[4:]]
    sampler, precision = engine.chain("mu_plus_b").sampler, law_given(values[:4])[0]
    system = sampler.system
    span = system.model.unit * mirrored_span(system, system.states_of(np.array(values)))[6:]
    sweep = span.T @ precision @ sweep_of(engine.steps("mu_plus_b")[4:], precision) @ span
    left = np.linalg.matrix_power(sweep, int(1 + 1 / (1 - max(abs(np.linalg.eigvals(sweep))))))
    squares, axes = np.linalg.eigh(left.T @ left / np.linalg.norm(left, 2) ** 2)
    rows = (axes * np.sqrt(abs(squares)))[:, squares > 0.3**2].T @ span.T @ precision
    slow = slow_of(system, sampler.steps[4:], values) / system.model.unit
    assert not slow[:, :6].any()
    assert slow[:, 6:].T @ slow[:, 6:] == pytest.approx(rows.T @ rows, abs=1e-10)


def test_a_mirror_image_under_a_student_t_draws_its_variance_afresh(rng):
    system = system_for(DESIGN, LAWS | {"mu": CoefficientLaw(550.0, 900.0, 5.0)})
    state = some_state(system, rng)
    images = mirror_images(system, mirrored_span(system, state), np.tile(state, (500, 1)), rng)
    assert has_mean(1 / images[:, 4], 6 / (5 + 70**2 / 900))
    assert not has_mean(1 / images[:, 4], 5 / (5 + 70**2 / 900))
