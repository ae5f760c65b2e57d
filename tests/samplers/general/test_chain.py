"""How a chain, its partner and their twins begin; its noise-free path; and when it cannot run."""

from dataclasses import replace

import numpy as np
import pytest
from dense_case import LAWS, VALUES, dense_engine, law_given, locations, sweep_of
from general_cases import case, engine_for, laws_for, simulated
from support import PRIOR, has_mean, kernel_of

from vcgibbs.errors import InputError
from vcgibbs.model.mixed.balanced import nested
from vcgibbs.model.simulate import typical
from vcgibbs.samplers.closed_form import slowest_rate
from vcgibbs.samplers.general import program as programs
from vcgibbs.samplers.general.origins import Given, Origin
from vcgibbs.samplers.general.run import run

GIVEN = dict(zip(LAWS, VALUES, strict=True))


def test_strata_never_need_the_posteriors_effects():
    engine = engine_for(nested([500, 9], 3, [1, 1, 1]))
    assert engine.chain("two_block").partner_error == engine.posterior.error


def test_the_usual_start_takes_the_samplers_own_steps_for_the_effects_once(rng):
    engine = dense_engine()
    chain, (precision, mean) = engine.chain("mu_plus_b", "usual"), law_given(np.ones(4))
    found = np.array([locations(chain.sampler.system, x)[2:] for x in chain.start(50, rng)])
    once = sweep_of(["effects[a]", "effects[a:b]", "effects[c]"], precision)
    assert has_mean(found, (mean - once @ mean)[2:])
    assert not has_mean(found, (mean - once @ once @ mean)[2:])


@pytest.mark.parametrize("drawn", ["effects", "nothing"])
def test_twins_mirror_what_was_drawn_and_come_first_half_of_the_time(drawn, rng):
    chain = dense_engine().chain("mu_plus_b")
    pair = chain.start_pairs(1, rng)
    four = chain.sampler.twinned(np.tile(pair, (400, 1, 1)), Origin(None, drawn), rng)
    first = (four[:, :2] == pair).all(axis=(1, 2))
    assert np.array_equal(~first, (four[:, 2:] == pair).all(axis=(1, 2)))
    assert abs(first.mean() - 0.5) < 3.3 * 0.5 / 20
    moved = four[0, :2] != four[0, 2:]
    assert moved[0].tolist() == [False] * 8 + [drawn == "effects"] * 13
    assert moved[1].tolist() == [False] * 6 + [True] * 15


def test_separations_follow_two_noise_free_paths_until_they_have_all_but_met(rng):
    engine = engine_for(nested([1e4, 4], 3, [2, 1, 3]))
    chain = engine.chain("mu_plus_b", "dispersed")
    sampler, paths = chain.sampler.without_noise, []
    for start in "dispersed", "warm":
        states = [sampler.start(sampler.origin(start), 1, rng)[None]]
        for _ in range(100):
            states.append(run(sampler.program, states[-1], 1, rng)[1])
        paths.append(np.array(states)[1:, 0, 0])
    found = chain.separations(2000)
    assert found[:100] == pytest.approx(sampler.separations(*paths), rel=1e-4)
    assert found[-1] == 0 < found[found > 0][-1] < 1e-5
    assert not engine.chain("mu_plus_b", "warm").separations(50).any()
    assert np.isnan(engine.chain("mu_plus_b").separations(3)).tolist() == [True] * 3
    near = chain._replace(choice=Given(engine.centre.values + np.r_[0, 0, 0, 1e-6], False))
    assert near.separations(50).all()  # a small gap is followed as far, for its size


@pytest.mark.parametrize("sampler", ["three_block", "mu_plus_b", "non_centred", "interweaved"])
def test_one_factor_has_the_one_way_engines_rate(sampler):
    ours = engine_for(nested([1e8], 5, [0.3, 2])).chain(sampler)
    theirs = kernel_of(typical(10**8, 5, 0.3, 2), "data", PRIOR, sampler)
    assert slowest_rate(ours, 500) == pytest.approx(slowest_rate(theirs, 500), rel=0.02)


def steep(factor):
    return (
        f"each level of {factor} has its mean to more than 6 digits, too many for a block of "
        "effects to be drawn in double precision"
    )


@pytest.mark.parametrize(
    ("name", "sampler", "factor", "ratio", "reason"),
    [
        ("crossed", "mu_plus_b", 1, 1.1e13, steep("b")),  # as a partner's effects are one block
        ("crossed", "mu_plus_b", 1, 0.9e13, None),
        ("nested", "two_block", 0, 1e15, None),  # a is fitted only to the effects of a:b
        ("nested", "by_factor", 0, 1e15, steep("a")),
        ("nested", "two_block", 1, 1e15, steep("a:b")),
        ("one factor", "mu_plus_b", 0, 1e15, None),
        ("one factor", "two_block", 0, 1e15, steep("a")),
        ("known errors", "two_block", 0, 1e15, None),
    ],
)
def test_a_block_cannot_hold_levels_whose_means_are_too_exact(name, sampler, factor, ratio, reason):
    """`ratio` is the factor's variance over that of the error in a level's mean."""
    design, _, engine = case(name)
    values = np.full(len(design.parameters), 3.0)
    values[factor] = ratio * 3 * len(design.factors[factor].levels) / len(design.y)
    changed = replace(engine.chain(sampler).sampler, centre=engine.centre._replace(values=values))
    assert changed.obstacle == reason


def test_a_chain_that_cannot_run_names_its_sampler_its_start_and_the_cause(monkeypatch, rng):
    design = simulated((4, 3), ["a", "b"], keep=0.8)
    engine, values = engine_for(design), dict.fromkeys(laws_for(design), 1)
    monkeypatch.setattr(programs, "MOST_DENSE", 3)
    cause = "its block needs a dense matrix of 4 rows, and the limit is 3; use by_factor"
    for start, name in ("stationary", "the start stationary"), (values, "that start"):
        assert engine.obstacle("two_block", start) == cause
        with pytest.raises(InputError) as error:
            engine.chain("two_block", start)
        assert str(error.value) == f"two_block cannot run from {name}: {cause}"
    assert engine.chain("by_factor").initial is None
    with pytest.raises(ValueError, match="thin must be at least 1, not 0"):
        engine.chain("by_factor").draws(1, 1, rng, 0)


def test_draws_are_the_parameters_after_each_iteration():
    chain, rng = dense_engine().chain("interweaved", "data"), np.random.default_rng(0)
    state, path = chain.start(1, rng), []
    for _ in range(6):
        path.append(chain.values(state := chain.advance(state, 1, rng))[0])
    assert np.array_equal(chain.draws(1, 6, np.random.default_rng(0))[0], path)
    assert np.array_equal(chain.draws(1, 2, np.random.default_rng(0), 3)[0], path[2::3])
    assert chain.values(chain.states_at(np.array(path), rng)) == pytest.approx(np.array(path))
