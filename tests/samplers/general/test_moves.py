"""Moves and sums, taken in plain Python with noise that is given, against dense algebra."""

import numpy as np
import pytest
from samplers.dense_case import (
    DESIGN,
    LAWS,
    VALUES,
    W,
    dense_engine,
    law_given,
    locations,
    some_state,
    sweep_of,
)

from vcgibbs.model.prior import log_density
from vcgibbs.samplers.general.moves import factorise, find_shift, move, scratch_for, turn_back
from vcgibbs.samplers.general.program import Remainders
from vcgibbs.samplers.general.sums import prior_of, regression_sums
from vcgibbs.samplers.variances.laws import given_regression

VARIANCES = "+between[a]+between[a:b]+between[c]+within"
MOVES = [
    "shift+beta[x0]+effects[a]+effects[a:b]+effects[c]",
    "effects[c]+slide[mu>a]+centred[x0]+slide[a>a:b]+effects[a:b]",
    "block[beta,a]+block[beta,a:b]+block[beta,c]",
    "block[all]",
    "slide[mu>c]+effects[a]+block[beta]+block[a,a:b,c]",  # later moves can undo the first two
    "block[a,a:b,c]+shift+beta[x0]+slide[mu>a]",  # and cannot undo the shift
    "block[a:b,c]+block[beta,a]+slide[mu>a]",
]


class Moving:
    """The moves of a sampler, factorised at a state's variances."""

    def __init__(self, moves, rng):
        sampler = dense_engine().chain(moves + VARIANCES).sampler
        self.system, self.program = sampler.system, sampler.program
        self.state, self.draws = some_state(self.system, rng), len(self.program.noise)
        self.scratch = scratch_for(self.program, self.system.width, np.zeros)
        self.range = 0, len(moves.split("+"))
        factorise(self.program.moves, *self.range, self.state, self.scratch)

    def after(self, state, noise):
        state = state.copy()
        move(self.program.moves, *self.range, state, noise, self.scratch)
        return locations(self.system, state)

    def shift_for(self, gap):
        shift, program = np.empty(self.draws), self.program
        find_shift(program.moves, program.coupling, *self.range, gap, shift, self.scratch)
        return shift


@pytest.mark.parametrize("moves", MOVES)
def test_moves_are_a_normal_autoregression_that_keeps_the_law_of_the_locations(moves, rng):
    ours, (precision, mean) = Moving(moves, rng), law_given(VALUES[:4])
    sweep = sweep_of(moves.split("+"), precision)
    centre, *others = (ours.after(ours.state, z) for z in np.eye(ours.draws + 1, ours.draws, -1))
    assert centre == pytest.approx(mean + sweep @ (locations(ours.system, ours.state) - mean))
    spread, covariance = np.array(others) - centre, np.linalg.inv(precision)
    assert spread.T @ spread == pytest.approx(covariance - sweep @ covariance @ sweep.T, abs=1e-7)


@pytest.mark.parametrize("moves", MOVES)
def test_a_shift_of_the_noise_takes_a_partner_to_the_chain(moves, rng):
    ours = Moving(moves, rng)
    partner = some_state(ours.system, rng, [*VALUES[:4], 530, -4])
    noise, shift = rng.standard_normal(ours.draws), ours.shift_for(partner - ours.state)
    assert ours.after(partner, noise + shift) == pytest.approx(ours.after(ours.state, noise))
    if moves != "block[all]":  # which forgets its start
        assert ours.after(partner, noise) != pytest.approx(ours.after(ours.state, noise))


def test_a_remainder_is_turned_to_the_cholesky_factor_of_its_cross_products(rng):
    state, firsts = rng.standard_normal(20), np.array([8, 1, 14])
    places, expected = firsts[:, None] + np.arange(5), state.copy()
    expected[places] = np.linalg.cholesky(state[places] @ state[places].T) @ np.eye(3, 5)
    turn_back(Remainders(columns=[3], copies=[5], firsts=[firsts]), state, np.empty(5))
    assert state == pytest.approx(expected, abs=1e-12)


def test_a_scale_steps_law_is_its_prior_times_the_likelihood_of_the_scaled_effects(rng):
    sampler = dense_engine().chain("non_centred").sampler
    system, variances = sampler.system, sampler.program.variances
    state, v = some_state(system, rng), np.array([90.0, 400, 1100])
    sums = regression_sums(variances, 1, state)
    law = given_regression(prior_of(variances, 1), *sums, state[1], state[system.model.within_at])
    scaled = np.tile(locations(system, state), (3, 1))
    scaled[:, 5:11] *= np.sqrt(v / VALUES[1])[:, None]
    squares = np.square(DESIGN.y + DESIGN.origin - scaled @ W.T).sum(axis=1)
    expected = log_density(LAWS["between_variance[a:b]"], v) - squares / VALUES[3] / 2
    assert np.diff(log_density(law, v / system.model.unit**2)) == pytest.approx(np.diff(expected))
