"""Samplers by name and by steps: a name means the same on every model and under every prior."""

import re

import numpy as np
import pytest
from general_cases import case, engine_for, simulated
from hypothesis import given
from hypothesis import strategies as st
from one_way_cases import dyestuff_engine
from support import same_law

from vcgibbs.errors import InputError
from vcgibbs.model.simulate import typical
from vcgibbs.problem.choosing import engine_of
from vcgibbs.problem.posing import pose
from vcgibbs.samplers.named import MOST_STEPS, SAMPLERS, sampler_of
from vcgibbs.samplers.one_way.names import one_way_sampler
from vcgibbs.samplers.spelling import spelled
from vcgibbs.samplers.steps import Outline, coefficient, effects, slide

VARIANCES = "between[a]+between[a:b]+within+"
NORMAL, ALL_BUT_NORMAL = "normal(1500, sd=40)", "student-t(1000000, 1500, 40)"


@pytest.mark.parametrize("name", SAMPLERS)
def test_a_named_sampler_takes_the_steps_that_its_docstring_gives(name):
    engine = engine_for(simulated((4, 2, 2), ["a", "a:b"], ["a:b:c"]))
    example = SAMPLERS[name].steps.__doc__.split("\n\n")[-1]
    assert engine.steps(name) == tuple(re.findall(r"[^\s+]+", example.replace("[x]", "[x0]")))


def test_a_parent_comes_before_its_children_and_crossed_factors_do_not_slide():
    engine = engine_for(simulated((3, 2, 4, 2), ["a:b", "c", "a"], keep=0.8))
    moves = "slide[mu>c]", "effects[c]", "slide[a>a:b]", "effects[a:b]"
    assert engine.steps("three_block")[4:] == moves


def test_a_term_slides_only_against_a_factor_within_whose_levels_it_is_constant():
    design = simulated((3, 2, 4, 2), ["c", "a:b", "a"], ["a:b", "a"], keep=0.8)
    x = (design.x + np.array([0, -9, 0])) * [1, 1e-15, 1e6]
    x[0, 2] *= 1 + 1e-9  # no longer quite constant
    engine = engine_for(design._replace(x=x))
    slides = [each[6:-1] for each in engine.steps("interweaved") if each.startswith("slide")]
    assert slides == ["mu>c", "mu>a", "mu>a:b", "beta[x0]>a:b", "a>a:b"]


def test_samplers_that_are_the_same_are_listed_once():
    assert set(SAMPLERS) - set(dyestuff_engine().samplers) == {"by_factor"}
    assert set(SAMPLERS) - set(case("one factor")[2].samplers) == {"by_factor"}
    assert set(SAMPLERS) - set(case("no intercept")[2].samplers) == {"mu_plus_b"}


@given(st.lists(st.text("ab+,>[]=", min_size=1, max_size=4), min_size=3, max_size=3, unique=True))
def test_spelled_steps_read_back_whatever_the_names(names):
    first, second, covariate = (f"{i}{name}." for i, name in enumerate(names))
    slides = slide(coefficient(0), against=0), slide(effects(0), against=1)
    model = Outline((first, second), ("mu", f"beta[{covariate}]"), slides)
    for name in SAMPLERS:
        steps = sampler_of(model, name).steps
        assert sampler_of(model, "+".join(spelled(model, step) for step in steps)).steps == steps


@pytest.mark.parametrize(
    ("short", "full"),
    [
        ("between+within+mu", "three_block"),
        ("between + within +mu_marginal", "by_factor"),
        ("within+shift+scale+effects", "non_centred"),
        ("between+within+mu+block[beta]+scale", "interweaved"),
        ("mu+between+within", "slide[mu>batch]+between[batch]+within+effects[batch]"),
        ("mu_marginal+between_auxiliary+within", "block[all]+between_auxiliary[group]+within"),
        ("effects+shift+within+between", "block[batch]+shift+within+between[batch]"),
    ],
)
def test_short_and_full_names_are_one_sampler_under_a_normal_prior_or_a_student_t(short, full):
    engines = dyestuff_engine(mu=NORMAL), dyestuff_engine(mu=ALL_BUT_NORMAL)
    assert len({engine.steps(name) for engine in engines for name in (short, full)}) == 1
    assert len({engine.sampler(short) for engine in engines}) == 1
    for engine in engines:
        draws = (
            engine.chain(x, "data").draws(2, 3, np.random.default_rng(0)) for x in (short, full)
        )
        assert np.array_equal(*draws)


@pytest.mark.parametrize(
    "start", ["dispersed", "usual", {"mu": 1400, "effects": [1300, 1500, 1450, 1700, 1520, 1400]}]
)
def test_any_order_of_steps_has_one_law_under_both_priors(start, rng):
    """Nine numbers run only the first. Under the Student-t the general engine runs all."""
    orders = "mu+between+within", "effects+mu+between+within", "between+block[all]+within+shift"
    normal, student = (
        np.hstack([dyestuff_engine(mu=mu).chain(x, start).draws(3000, 2, rng) for x in orders])
        for mu in (NORMAL, ALL_BUT_NORMAL)
    )
    assert same_law(normal, student)
    assert not same_law(normal, np.roll(student, 2, axis=1))


def test_with_no_data_any_order_keeps_the_posterior_of_very_many_groups(rng):
    engine = engine_of(pose(typical(10**12, [1, 3, 20], 1, 1)))
    chain = engine.chain("effects+mu+between+within")
    assert same_law(chain.draws(3000, 3, rng)[:, -1], engine.posterior.draw(3000, rng))
    far = engine.chain("effects+mu+between+within", "dispersed")
    assert not same_law(far.draws(3000, 3, rng)[:, -1], engine.posterior.draw(3000, rng))


def test_short_names_serve_wherever_they_have_one_meaning():
    covariates = case("one factor")[2]
    assert covariates.steps("between+within+mu+beta[x0]+beta[x1]") == covariates.steps(
        "three_block"
    )
    nested = case("nested, unbalanced")[2]
    assert nested.steps(VARIANCES + "mu_marginal") == nested.steps("two_block")


@pytest.mark.parametrize(
    ("name", "sampler", "message"),
    [
        ("nested", len, "a sampler is a name, or steps"),
        ("nested", "gibbs", r"unknown sampler or step 'gibbs'.*between\[a:b\].*three_block"),
        ("nested", VARIANCES + "block[all]+", "unknown sampler or step ''"),
        ("nested", VARIANCES + "slide[a:b>a]+block[all]", r"step 'slide\[a:b>a\]'"),
        ("nested", VARIANCES + "mu+block[all]", r"step 'mu'.*slide\[mu>a\].*slide\[mu>a:b\]"),
        ("nested", "between+within+block[all]", "step 'between'"),
        ("one factor", "between+within+mu_marginal", "step 'mu_marginal'"),
        ("known errors", "between+within+mu", "step 'within'"),
        *(
            ("nested", VARIANCES + block, "unknown sampler or step")
            for block in ("block[]", "block[a,d]", "block[a,]", "block[a)", "beta,a]")
        ),
        ("nested", VARIANCES + "block[beta,a]", r"needs a step such as effects\[a:b\]"),
        ("nested", "within+between[a]+block[all]", r"needs a step such as between\[a:b\]"),
        ("one factor", "between+within+mu", r"needs a step such as beta\[x0\]"),
        ("nested", VARIANCES + "block[all]+within_auxiliary", "is for a half-t"),
        ("nested", VARIANCES + "shift+" * MOST_STEPS + "block[all]", "may have at most"),
    ],
    ids=lambda x: str(x)[-40:] if isinstance(x, str) else "function",
)
def test_steps_that_are_no_sampler_are_refused(name, sampler, message):
    with pytest.raises(InputError, match=message):
        case(name)[2].chain(sampler)


@pytest.mark.parametrize(
    ("sampler", "message"),
    [
        ("mu+between+slice", "step 'slice'"),
        ("mu+between[cask]+within", r"step 'between\[cask\]'"),
        ("mu+within", "needs a step such as between"),
        ("mu+scale", "needs a step such as within"),
        ("between+within", "needs a step such as shift"),
        ("between+within_auxiliary+mu", "within_auxiliary is for a half-t"),
        ("effects+between+within_auxiliary+mu", "within_auxiliary is for a half-t"),
    ],
)
def test_so_they_are_on_a_one_way_model(sampler, message):
    with pytest.raises(InputError, match=message):
        dyestuff_engine(within="variance ~ inverse-gamma(2, 1000)").chain(sampler)


def test_a_study_takes_any_spelling_of_a_sampler_that_ends_with_the_effects():
    assert one_way_sampler("within+between[group]+block[all]").name == "within+between+mu_marginal"
    with pytest.raises(InputError, match="must come last"):
        one_way_sampler("mu_marginal+between+within")
