"""How a chain, its partner and their twins begin; its noise-free path; and when it cannot run."""

import numpy as np
import pytest
from general_cases import case, engine_for, simulated
from samplers.dense_case import dense_engine, law_given, locations, sweep_of
from support import PRIOR, has_mean, kernel_of, same_law

from vcgibbs.errors import InputError
from vcgibbs.model.mixed.balanced import nested
from vcgibbs.model.simulate import typical
from vcgibbs.samplers.closed_form import slowest_rate
from vcgibbs.samplers.general import matrices
from vcgibbs.samplers.general.engine import GeneralEngine


def test_the_usual_start_takes_the_samplers_own_steps_for_the_effects_once(rng):
    engine = dense_engine()
    chain, (precision, mean) = engine.chain("mu_plus_b", "usual"), law_given(np.ones(4))
    found = np.array([locations(chain.sampler.system, x)[2:] for x in chain.start(50, rng)])
    once = sweep_of(["effects[a]", "effects[a:b]", "effects[c]"], precision)
    assert has_mean(found, (mean - once @ mean)[2:])
    assert not has_mean(found, (mean - once @ once @ mean)[2:])


@pytest.mark.parametrize("sampler", ["three_block", "mu_plus_b", "non_centred", "interweaved"])
def test_one_factor_has_the_one_way_engines_rate(sampler):
    ours = engine_for(nested([1e8], 5, [0.3, 2])).chain(sampler)
    theirs = kernel_of(typical(10**8, 5, 0.3, 2), "data", PRIOR, sampler)
    assert slowest_rate(ours, 500) == pytest.approx(slowest_rate(theirs, 500), rel=0.02)


def test_draws_are_the_parameters_after_each_iteration():
    chain, rng = dense_engine().chain("interweaved", "data"), np.random.default_rng(0)
    state, path = chain.start(1, rng), []
    for _ in range(6):
        path.append(chain.values(state := chain.advance(state, 1, rng))[0])
    assert np.array_equal(chain.draws(1, 6, np.random.default_rng(0))[0], path)
    assert np.array_equal(chain.draws(1, 2, np.random.default_rng(0), 3)[0], path[2::3])
    assert chain.values(chain.states_at(np.array(path), rng)) == pytest.approx(np.array(path))


def test_a_pair_and_its_twins_are_exchangeable(rng):
    chain = dense_engine().chain("mu_plus_b", "warm")._replace(twins=True)
    four = chain.start_pairs(2000, rng)
    assert same_law(four[:, :2], four[:, 2:])
    assert not (four[:, :2] == four[:, 2:]).all(axis=(1, 2)).any()


def test_the_noise_free_path_closes_on_the_centre_and_a_stationary_chain_has_none():
    engine = engine_for(nested([1e4, 4], 3, [2, 1, 3]))
    found = engine.chain("mu_plus_b", "dispersed").separations(2000)
    assert found[0] > 10 and found[-1] < 1e-4
    assert not engine.chain("mu_plus_b", "warm").separations(50).any()
    assert np.isnan(engine.chain("mu_plus_b").separations(3)).all()


@pytest.mark.parametrize(
    ("name", "sampler", "factor", "ratio", "refused"),
    [
        ("crossed", "mu_plus_b", 1, 1e15, True),  # as a partner's effects are one block
        ("crossed", "mu_plus_b", 1, 1e11, False),
        ("nested", "two_block", 0, 1e15, False),  # a is fitted only to the effects of a:b
        ("nested", "by_factor", 0, 1e15, True),
        ("nested", "two_block", 1, 1e15, True),
        ("one factor", "mu_plus_b", 0, 1e15, False),
        ("one factor", "two_block", 0, 1e15, True),
        ("known errors", "two_block", 0, 1e15, False),
    ],
)
def test_a_block_cannot_hold_levels_whose_means_are_too_exact(
    name, sampler, factor, ratio, refused
):
    """`ratio` is the factor's variance over that of the error in a level's mean."""
    design, laws, usual = case(name)
    values = np.full(len(design.parameters), 3.0)
    values[factor] = ratio * 3 * len(design.terms[factor].levels) / len(design.y)
    engine = GeneralEngine(design, laws, usual.posterior)
    engine.centre = engine.centre._replace(values=values)
    assert ("double precision" in (engine.obstacle(sampler, "stationary") or "")) == refused


def test_a_block_that_is_too_dense_is_refused_and_its_remedy_runs(monkeypatch, rng):
    engine = engine_for(simulated((4, 3), ["a", "b"], keep=0.8))
    monkeypatch.setattr(matrices, "MOST_DENSE", 3)
    with pytest.raises(InputError, match=r"two_block cannot run.*dense matrix.*use by_factor"):
        engine.chain("two_block")
    assert np.isfinite(engine.chain("by_factor").draws(1, 1, rng)).all()


def test_thinning_by_less_than_one_is_refused(rng):
    with pytest.raises(ValueError, match="thin must be at least 1"):
        dense_engine().chain("by_factor").draws(1, 1, rng, 0)
