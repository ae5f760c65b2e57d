"""A user's start, and the starts from which a sampler cannot run."""

import numpy as np
import pytest
from dense_case import DESIGN, LAWS, VALUES, W
from general_cases import laws_for, simulated, system_for

from vcgibbs.errors import InputError
from vcgibbs.model.mixed.balanced import nested
from vcgibbs.model.prior import VarianceLaw, half_t
from vcgibbs.samplers.general.origins import Origin, given_effects, given_values, obstacle
from vcgibbs.samplers.steps import Step, Terms, steps_of

GIVEN = dict(zip(LAWS, VALUES, strict=True))
ONE_WAY = simulated((3, 2), ["a"])


def test_with_one_factor_and_no_covariate_the_effects_given_are_the_groups_means():
    start = {"mu": 2, "effects": [5, 2, -1]}
    assert given_effects(ONE_WAY, start).T.tolist() == [[3, 3, 0, 0, -3, -3]]
    assert given_effects(ONE_WAY, {"mu": 2, "effects": {"a": 7}}).T.tolist() == [[5] * 6]
    assert given_effects(simulated((3, 2), ["a"], ["a:b"]), start)[::2, 0].tolist() == [5, 2, -1]
    for design in ONE_WAY, nested([3], 2, [1, 1]):
        assert given_effects(design, {"mu": 2, "effects": 2}) is None
        assert given_effects(design, {"mu": 2}) is None


BY_FACTOR = "give the initial effects by factor, for each of a, a:b, c"
NO_GROUPS = "initial effects need data; a design has no groups to give them to"


@pytest.mark.parametrize(
    ("design", "effects", "message"),
    [
        (DESIGN, [1, 2, 3], BY_FACTOR),
        (DESIGN, {"a": 0, "c": 0}, BY_FACTOR),
        (DESIGN, {"a": 0, "a:b": 0, "c": [1, 2, 3]}, "3 initial effects for the 4 levels of c"),
        (ONE_WAY, [1, 2, np.nan], "the initial value of effects must be a finite number"),
        (nested([3, 2], 2, [1, 1, 1]), {"a": 0, "a:b": [0, 4]}, NO_GROUPS),
    ],
)
def test_effects_that_do_not_fit_the_design_are_refused(design, effects, message):
    with pytest.raises(InputError) as error:
        given_effects(design, {"mu": 2, "effects": effects})
    assert str(error.value) == message


def test_variances_may_be_left_out_only_together_and_with_effects():
    found = given_values(ONE_WAY, {"effects": 0, "mu": 2})
    assert found == pytest.approx([np.nan, np.nan, 2], nan_ok=True)
    for initial in {"mu": 2}, {"effects": 0, "mu": 2, "within_variance": 3}:
        with pytest.raises(InputError) as error:
            given_values(ONE_WAY, initial)
        assert str(error.value) == (
            "initial values are between_variance, within_variance, mu, and perhaps effects; "
            "with effects, all the variances may be left out"
        )


SMALL, FAR = (
    "a variance is less than 1e-50 times the data's",
    "it is more than 1e+13 times the data's scale away",
)
SLOPE = 1e13 / np.sqrt(np.mean(W[:, 1] ** 2))


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({1: np.nan}, "an improper prior has no centre"),
        ({3: 0.9e-50}, SMALL),
        ({3: 1.1e-50}, None),
        ({0: 1.1e26}, FAR),
        ({0: 0.9e26}, None),
        ({6: -1.1e13}, FAR),
        ({6: -0.9e13}, None),
        ({7: 1.1 * SLOPE}, FAR),
        ({7: 0.9 * SLOPE}, None),
        ({6: 0.6e13, 8: -0.6e13, 9: -0.6e13, 10: -0.6e13}, FAR),  # though they cancel in the fit
    ],
)
def test_a_start_must_be_within_reach_of_double_precision(changes, reason):
    system = system_for(DESIGN, LAWS)
    state = system.states_of(VALUES)
    state[list(changes)] = list(changes.values())
    assert obstacle(system, None, (), Origin(state, "effects")) == reason


STUCK = (
    "all the effects of b are 0, and under a prior that allows a variance of 0 the chain never "
    "moves from there"
)
BLIND = (
    "all the effects of b are 0, so their variance is drawn from its prior, which is too wide for "
    "double precision"
)
HALF_T, WIDE = half_t(3.0, 2.0), VarianceLaw(0.09, 2.0)


@pytest.mark.parametrize(
    ("prior", "opening", "drawn", "reason"),
    [
        (HALF_T, "between[b]", "nothing", STUCK),
        (HALF_T, "scale[b]+between[b]", "nothing", STUCK),
        (HALF_T, "effects[a]+between[b]", "nothing", STUCK),
        (HALF_T, "between_auxiliary[b]", "nothing", None),  # whose draw is never 0
        (HALF_T, "scale[b]", "nothing", None),
        (HALF_T, "effects[b]", "nothing", None),
        (HALF_T, "slide[mu>b]+between[b]", "nothing", None),
        (HALF_T, "effects[b]", "variances", STUCK),
        (HALF_T, "between[b]", "effects", None),
        (HALF_T, "between[b]", "own steps", None),
        (WIDE, "between[b]", "variances", None),
        (WIDE, "between[b]+scale[b]", "variances", BLIND),
        (WIDE, "slide[mu>b]+scale[b]", "variances", None),
        (WIDE._replace(shape=0.11), "scale[b]", "variances", None),
    ],
)
def test_effects_of_zero_stop_a_chain_that_reads_them_before_it_moves_them(
    prior, opening, drawn, reason
):
    design = simulated((3, 4), ["a", "b"])
    terms = Terms(("a", "b"), ("mu",), False, (Step("slide", (0,), against=1),))
    steps = steps_of(terms, opening + "+block[all]+between[a]+between[b]+within")
    system = system_for(design, laws_for(design, prior))
    state = system.states_of(np.ones(4))
    state[system.effects[0].start] = 0.5
    assert obstacle(system, terms, steps, Origin(state, drawn)) == reason
