"""The law of each sampler, alone and on each side of a pair."""

import itertools

import numpy as np
import pytest
from general_cases import (
    CASES,
    SLOPES,
    case,
    engine_for,
    laws_for,
    of_point,
    of_states,
    point_at,
    simulated,
)
from general_literal import run_literal, spread_start
from support import same_law

from vcgibbs.model.prior import VarianceLaw, half_t
from vcgibbs.samplers.named import SAMPLERS

CHAINS = 1000
ITERATIONS = 2


def samplers_of(engine):
    """Those that have an exact draw in every step."""
    return [name for name in engine.samplers if not engine.obstacle(name, "stationary")]


def literal_path(design, laws, steps, rng, start=None):
    if start is None:
        start = spread_start(design, CHAINS, 0.5, 2, laws)
        if not steps[0].startswith("between"):  # non_centred's scale reads these before its draw
            opening = [step.replace("scale", "between") for step in steps if "scale" in step]
            (start,) = run_literal(design, laws, opening, start, 1, rng)
    path = run_literal(design, laws, steps, start, ITERATIONS, rng)
    return np.stack([of_point(design, point) for point in path], axis=1)


def whole_state(design, rng):
    """Initial values with effects that no rotation leaves alone; and the same as a Point."""
    levels = {term.name: len(term.levels) for term in design.terms}
    effects = {
        x.term: rng.normal(size=levels[x.factor]) for x in design.parameters if x.kind == "between"
    }
    values = rng.uniform(0.5, 2, len(design.parameters))
    values[[each.kind == "correlation" for each in design.parameters]] /= -5
    initial = {each.name: x for each, x in zip(design.parameters, values, strict=True)}
    tiled = {name: np.tile(each, (CHAINS, 1)) for name, each in effects.items()}
    return initial | {"effects": effects}, point_at(design, np.tile(values, (CHAINS, 1)), tiled)


def our_path(chain, rng):
    states, path = chain.start(4 * CHAINS, rng), []
    for _ in range(ITERATIONS):
        states = chain.advance(states, 1, rng)
        path.append(of_states(chain, states))
    return np.stack(path, axis=1)


def pair_path(chain, pairs, rng):
    """Indexed (side, pair, iteration, statistic)."""
    path = []
    for _ in range(ITERATIONS):
        pairs = chain.advance_pairs(pairs, 1, rng)[1]
        path.append([of_states(chain, pairs[:, side]) for side in range(2)])
    return np.array(path).transpose(1, 2, 0, 3)


@pytest.mark.parametrize("name", CASES | SLOPES)
def test_each_sampler_has_the_literal_law_in_its_first_iterations(name, rng):
    design, laws, engine = case(name)
    given = name in ("nested", "no intercept")
    start, point = whole_state(design, rng) if given else ("dispersed", None)
    names = samplers_of(engine)
    literal = {x: literal_path(design, laws, engine.steps(x), rng, point) for x in names}
    ours = {x: our_path(engine.chain(x, start), rng) for x in names}
    assert same_law(*(np.stack(list(each.values()), axis=1) for each in (ours, literal)))
    if name in ("nested", "a slope"):
        swaps = itertools.permutations(ours, 2)
        assert not [(x, y) for x, y in swaps if same_law(ours[x], literal[y])]


@pytest.mark.parametrize("name", ["two slopes", "a slope that some levels lack"])
def test_slopes_from_a_whole_state_have_the_literal_law_of_their_own_prior(name, rng):
    design, laws, engine = case(name)
    steps = "effects[a]+between[a]+slide[beta[x0]>a]+within+block[beta]"
    start, point = whole_state(design, rng)
    chain = engine.chain(steps, start)
    ours = our_path(chain, rng)
    assert chain.initial == pytest.approx({x.name: start[x.name] for x in design.parameters})
    assert same_law(ours, literal_path(design, laws, steps.split("+"), rng, point))
    law = laws[key := design.parameters[0].covariance]
    other = laws | {key: law._replace(freedom=law.freedom + 6)}
    assert not same_law(ours, literal_path(design, other, steps.split("+"), rng, point))


def test_spelled_steps_from_a_whole_state_have_the_literal_law(rng):
    """In JAGS's order, with the effects first."""
    design = simulated((12, 2, 2), ["a", "a:b"], ["a:b:c"])
    laws = laws_for(design, half_t(3.0, 1.0), half_t(1.0, 2.0))
    steps = "effects[a:b]+slide[a>a:b]+centred[x0]+within_auxiliary+shift+between_auxiliary[a]"
    steps += "+between[a:b]"
    start, point = whole_state(design, rng)
    chain = engine_for(design, laws).chain(steps, start)
    assert same_law(our_path(chain, rng), literal_path(design, laws, steps.split("+"), rng, point))
    assert chain.initial == pytest.approx({name: start[name] for name in laws})


@pytest.mark.parametrize("name", CASES | SLOPES)
def test_the_posterior_is_stationary_on_both_sides_of_a_pair(name, rng):
    """The reference has the posterior's own effects, which no sampler drew."""
    design, _, engine = case(name)
    values = engine.posterior.draw(4000, rng)
    effects = engine.posterior.draw_effects(values, rng)
    effects = {key: b - values[:, -1:] * (name == "known errors") for key, b in effects.items()}
    exact, found = of_point(design, point_at(design, values, effects)), []
    for sampler in samplers_of(engine):
        chain = engine.chain(sampler)
        pairs = chain.start_pairs(1500, rng)
        for _ in range(4):
            pairs = chain.advance_pairs(pairs, 1, rng)[1]
        found += [of_states(chain, pairs[:, 1])]
        found += [of_states(chain, chain.advance(pairs[:, 0], 3, rng))]
    assert same_law(np.hstack(found), np.tile(exact, len(found)))


@pytest.mark.parametrize(
    "name", ["crossed", "nested, unbalanced", "one factor", "a slope", "two slopes"]
)
def test_each_side_of_a_close_pair_has_a_single_chains_law(name, rng):
    """From two fixed states so near that every step both meets and misses often."""
    engine, together, alone = case(name)[2], [], []
    for sampler in samplers_of(engine):
        chain = engine.chain(sampler)
        first = chain.start(1, rng)
        second = first + 0.2 * (chain.advance(first, 1, rng) - first)
        pairs = np.tile(np.stack([first, second], axis=1), (4000, 1, 1))
        assert 0.02 < np.mean(chain.advance_pairs(pairs, ITERATIONS, rng)[0] <= ITERATIONS) < 0.99
        together.append(pair_path(chain, pairs, rng)[:, :, -1])
        ends = [chain.advance(pairs[:, side], ITERATIONS, rng) for side in range(2)]
        alone.append([of_states(chain, each) for each in ends])
    together, alone = (np.moveaxis(np.array(each), 2, 0) for each in (together, alone))
    assert same_law(together, alone)
    assert not same_law(together, alone[:, ::-1])


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_a_pair_has_met_only_when_its_whole_state_is_equal(sampler, rng):
    chain = case("nested")[2].chain(sampler)
    times, pairs = chain.advance_pairs(chain.start_pairs(300, rng), 40, rng)
    assert np.array_equal(times <= 40, (pairs[:, 0] == pairs[:, 1]).all(axis=1))
    assert (times <= 40).any()


def test_equal_parameters_with_other_effects_have_not_met(rng):
    chain = case("nested")[2].chain("mu_plus_b")
    values = np.tile(chain.sampler.centre.values, (300, 1))
    pairs = np.stack([chain.states_at(values, rng) for _ in range(2)], axis=1)
    assert np.mean(chain.advance_pairs(pairs, 1, rng)[0] == 1) < 0.5


@pytest.mark.parametrize(
    "law",
    [
        VarianceLaw(-0.5, 0.0, quadratic=0.5),
        VarianceLaw(-0.5, 0.0, linear=1.0),
        VarianceLaw(-0.5, 0.0, low=0.25, high=4.0),
    ],
)
def test_other_priors_have_the_literal_law(law, rng):
    design = CASES["nested, unbalanced"][0]
    laws = laws_for(design, law, law)
    engine = engine_for(design, laws)
    ours = our_path(engine.chain("interweaved", "dispersed"), rng)
    assert same_law(ours, literal_path(design, laws, engine.steps("interweaved"), rng))
