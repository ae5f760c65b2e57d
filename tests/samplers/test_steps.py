import numpy as np
import pytest
from general_cases import case, engine_for, simulated
from hypothesis import given
from hypothesis import strategies as st

from vcgibbs.errors import InputError
from vcgibbs.samplers.steps import SAMPLERS, Step, Terms, named_steps, spelled, steps_of

VARIANCES = "between[a]+between[a:b]+within+"
SCALES = "+scale[a]+scale[a:b]+effects[a]+effects[a:b]"
NESTED = {
    "three_block": VARIANCES + "slide[mu>a]+beta[x0]+slide[a>a:b]+effects[a:b]",
    "two_block": VARIANCES + "block[all]",
    "mu_plus_b": VARIANCES + "shift+beta[x0]+effects[a]+effects[a:b]",
    "by_factor": VARIANCES + "block[beta,a]+block[beta,a:b]",
    "non_centred": "within+shift+beta[x0]" + SCALES,
    "interweaved": VARIANCES
    + "slide[mu>a]+slide[beta[x0]>a]+slide[mu>a:b]+slide[beta[x0]>a:b]+slide[a>a:b]+block[beta]"
    + SCALES,
}


def test_the_named_samplers_are_these_steps():
    assert {name: "+".join(case("nested")[2].steps(name)) for name in SAMPLERS} == NESTED


def test_a_parent_comes_before_its_children_and_crossed_factors_do_not_slide():
    engine = engine_for(simulated((3, 2, 4, 2), ["a:b", "c", "a"], keep=0.8))
    moves = "slide[mu>c]", "effects[c]", "slide[a>a:b]", "effects[a:b]"
    assert engine.steps("three_block")[4:] == moves


def test_samplers_that_are_the_same_are_listed_once():
    assert set(SAMPLERS) - set(case("one factor")[2].samplers) == {"by_factor"}
    assert set(SAMPLERS) - set(case("no intercept")[2].samplers) == {"mu_plus_b"}


@given(st.lists(st.text("ab+,>[]=", min_size=1, max_size=4), min_size=3, max_size=3, unique=True))
def test_spelled_steps_read_back_whatever_the_names(names):
    first, second, covariate = (f"{i}{name}." for i, name in enumerate(names))
    slides = Step("slide", (0,), against=0), Step("slide", factors=(0,), against=1)
    terms = Terms((first, second), ("mu", f"beta[{covariate}]"), False, slides)
    for name in SAMPLERS:
        steps = named_steps(terms, name)
        assert steps_of(terms, "+".join(spelled(terms, step) for step in steps)) == steps


@pytest.mark.parametrize(
    ("sampler", "message"),
    [
        ("gibbs", "unknown sampler or step 'gibbs'"),
        (VARIANCES + "block[all]+", "unknown sampler or step"),
        (VARIANCES + "slide[a:b>a]+block[all]", r"unknown sampler or step 'slide\[a:b>a\]'"),
        (VARIANCES + "block[beta,a]", r"needs a step such as effects\[a:b\]"),
        ("within+between[a]+block[all]", r"needs a step such as between\[a:b\]"),
        (VARIANCES + "block[all]+within_auxiliary", "is for a half-t"),
    ],
)
def test_steps_that_are_no_sampler_are_refused(sampler, message):
    with pytest.raises(InputError, match=message):
        case("nested")[2].chain(sampler)


TERMS = Terms(("a", "b", "c"), ("mu", "beta[x]", "beta[z]"), False, ())
WHOLE = "+block[all]+between[a]+between[b]+between[c]+within"


@pytest.mark.parametrize(
    ("text", "step", "canonical"),
    [
        ("within_auxiliary", Step("auxiliary"), None),
        ("between_auxiliary[c]", Step("auxiliary", factors=(2,)), None),
        ("centred[x]", Step("centred", (1,)), None),
        ("centred[z]", Step("centred", (2,)), None),
        (" block[c, a] ", Step("plain", factors=(0, 2)), "block[a,c]"),
        ("block[b]", Step("plain", factors=(1,)), "effects[b]"),
        ("block[a,b,c]", Step("plain", factors=(0, 1, 2)), None),
        ("block[b,beta]", Step("plain", (0, 1, 2), (1,)), "block[beta,b]"),
        ("block[a,b,c,beta]", Step("plain", (0, 1, 2), (0, 1, 2)), "block[all]"),
    ],
)
def test_a_step_is_read_and_spelled(text, step, canonical):
    assert steps_of(TERMS, text + WHOLE)[0] == step
    assert spelled(TERMS, step) == (canonical or text)


@pytest.mark.parametrize("text", ["block[]", "block[a,d]", "block[a,]", "block[a)", "beta,a]"])
def test_a_block_lists_only_known_terms(text):
    with pytest.raises(InputError, match="unknown sampler or step"):
        steps_of(TERMS, text + WHOLE)


def test_an_unknown_step_is_answered_with_those_that_this_model_has():
    terms = Terms(("g",), ("beta[x]", "beta[z]"), True, (Step("slide", (1,), against=0),))
    with pytest.raises(InputError) as error:
        steps_of(terms, "effects[g]+ within +beta[x]")
    assert str(error.value) == (
        "unknown sampler or step 'within'; choose from three_block, two_block, mu_plus_b, "
        "by_factor, non_centred, interweaved, or join steps by + from between[g], "
        "between_auxiliary[g], scale[g], effects[g], beta[x], beta[z], slide[beta[z]>g], and "
        "blocks such as block[beta], block[beta,g] and block[all]"
    )
    found = [spelled(terms, step) for step in named_steps(terms, "two_block")]
    assert found == ["between[g]", "block[beta,g]"]


def test_a_sampler_may_have_a_thousand_steps():
    assert len(steps_of(TERMS, "shift+" * 994 + "shift" + WHOLE)) == 1000
    with pytest.raises(InputError, match="a sampler may have at most 1000 steps"):
        steps_of(TERMS, "shift+" * 995 + "shift" + WHOLE)


def test_a_term_slides_only_against_a_factor_within_whose_levels_it_is_constant():
    design = simulated((3, 2, 4, 2), ["c", "a:b", "a"], ["a:b", "a"], keep=0.8)
    x = (design.x + np.array([0, -9, 0])) * [1, 1e-15, 1e6]
    x[0, 2] *= 1 + 1e-9  # no longer quite constant
    engine = engine_for(design._replace(x=x))
    slides = [each[6:-1] for each in engine.steps("interweaved") if each.startswith("slide")]
    assert slides == ["mu>c", "mu>a", "mu>a:b", "beta[x0]>a:b", "a>a:b"]
