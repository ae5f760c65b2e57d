"""Moves, taken in plain Python with noise that is given, against dense algebra on the rows."""

import numpy as np
import pytest
from dense_case import (
    VALUES,
    dense_engine,
    law_given,
    locations,
    some_state,
    sweep_of,
)

from vcgibbs.samplers.general.moves import Work, factorise, move, turn_back
from vcgibbs.samplers.general.program import moves_alone
from vcgibbs.samplers.general.run import run

VARIANCES = "+between[a]+between[a:b]+between[c]+within"
# Each move; how many of its directions are in the last basis; and how many are forced.
MOVES = {
    "plain": "shift 1 1, beta[x0] 1 1, effects[a] 3 3, effects[a:b] 6 6, effects[c] 4 4",
    "centred": "effects[c] 4 4, slide[mu>a] 1 1, centred[x0] 1 1, slide[a>a:b] 3 3, "
    "effects[a:b] 6 6",
    "by factor": "block[beta,a] 3 3, block[beta,a:b] 6 6, block[beta,c] 6 6",
    "one block": "block[all] 15 15",
    "undone later": "slide[mu>c] 0 0, effects[a] 0 0, block[beta] 2 2, block[a,a:b,c] 13 13",
    "not undone": "block[a,a:b,c] 13 13, shift 0 1, beta[x0] 1 1, slide[mu>a] 1 1",
    "in one step": "block[a:b,c] 10 10, block[beta,a] 4 5, slide[mu>a] 1 1",
}


def moves_of(name):
    return [each.split()[0] for each in MOVES[name].split(", ")]


def sampler_of(name):
    return dense_engine().chain("+".join(moves_of(name)) + VARIANCES).sampler


def work_for(program, state):
    moves = program.moves
    work = Work(*map(np.zeros, [6, len(moves.rows), *[len(moves.forced)] * 4, len(state)]))
    factorise(moves, 0, len(moves.edges) - 1, state, work)
    return work


def moved(program, state, work, noise=0, closing=False):
    state, work.noise[:] = state.copy(), noise
    move(program.moves, 0, len(program.moves.edges) - 1, state, closing, work)
    return state


@pytest.mark.parametrize("name", MOVES)
def test_moves_are_a_normal_autoregression_that_keeps_the_law_of_the_locations(name, rng):
    sampler = sampler_of(name)
    system, program = sampler.system, sampler.program
    state, (precision, mean) = some_state(system, rng), law_given(VALUES[:4])
    work, sweep = work_for(program, state), sweep_of(moves_of(name), precision)
    noises = np.eye(len(work.noise) + 1, len(work.noise), -1)
    centre, *others = (locations(system, moved(program, state, work, z)) for z in noises)
    assert centre == pytest.approx(mean + sweep @ (locations(system, state) - mean))
    spread, covariance = np.array(others) - centre, np.linalg.inv(precision)
    assert spread.T @ spread == pytest.approx(covariance - sweep @ covariance @ sweep.T, abs=1e-7)


@pytest.mark.parametrize("name", MOVES)
def test_a_shift_of_the_noise_shuts_a_gap_and_shared_noise_shrinks_it(name, rng):
    sampler = sampler_of(name)
    system, program = sampler.system, sampler.program
    first, second = some_state(system, rng), some_state(system, rng, [*VALUES[:4], 530, -4])
    work = work_for(program, first)
    assert moved(program, second - first, work, closing=True) == pytest.approx(0, abs=1e-9)
    noise, shift = rng.standard_normal(len(work.noise)), work.shift.copy()
    assert moved(program, second, work, noise + shift) == pytest.approx(
        moved(program, first, work, noise)
    )
    after = run(moves_alone(program), np.array([[first, second]]), 1, rng)[1][0]
    before, after = (
        locations(system, x) - locations(system, y) for x, y in [(first, second), after]
    )
    assert after == pytest.approx(
        sweep_of(moves_of(name), law_given(VALUES[:4])[0]) @ before, abs=1e-8
    )


def test_a_remainder_is_turned_to_the_cholesky_factor_of_its_cross_products(rng):
    state = rng.standard_normal(20)
    places = np.array([[8], [1], [14]]) + np.arange(5)
    expected = state.copy()
    expected[places] = np.linalg.cholesky(state[places] @ state[places].T) @ np.eye(3, 5)
    turn_back(np.array([3, 5, 8, 1, 14]), state, np.empty(5))
    assert state == pytest.approx(expected, abs=1e-12)
