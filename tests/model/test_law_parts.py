"""A prior's parts: their limits, the terms that they name, and their text."""

import math

import pytest

from vcgibbs.errors import InputError
from vcgibbs.model import laws
from vcgibbs.model.design import CoefficientLaw
from vcgibbs.model.laws import coefficient_law, given_parts, law_text, resolve, variance_law
from vcgibbs.model.prior import Priors, VarianceLaw

CAUCHY, IG = VarianceLaw(-0.5, 0, power=1, knee=9), VarianceLaw(3, 5)
NUMBERS = {"a1": 3, "b1": 5, "a2": 6, "b2": 4, "mu0": -2, "mu_variance": 9}


@pytest.mark.parametrize(
    ("text", "allowed", "refused", "said"),
    [
        ("half-normal({})", 1e149, 1e151, "scale must"),
        ("half-normal(sd={})", 1e-149, 1e-151, "sd must"),
        ("half-t({}, 2)", 0.1, 0.001, "df must"),
        ("half-t({}, 2)", 1e5, 1e7, "df must"),
        ("sd ~ uniform({}, 3)", 0, -0.1, "lower limit"),
        ("sd ~ uniform({}, 3)", 2.999, 3, "upper limit"),
        ("sd ~ uniform({}, inf)", 0, 2, "high must"),
        ("precision ~ gamma(2, {})", 0, -0.1, "negative"),
        ("precision ~ gamma(2, {})", 1e300, "inf", "finite"),
        ("precision ~ gamma({}, 2)", -3, "inf", "finite"),
        ("sd ~ normal({}, 2)", 0, -0.5, "location"),
        ("sd ~ flat({})", "", 2, "choose from"),
        ("1/variance({})", "", "sd=2", "choose from"),
        ("{} ~ flat", "variance", "precision", "choose from"),
    ],
)
def test_both_sides_of_each_limit_on_a_variances_law(text, allowed, refused, said):
    variance_law(text.format(allowed))
    with pytest.raises(InputError, match=said):
        variance_law(text.format(refused))


@pytest.mark.parametrize(
    ("text", "intercept", "said"),
    [
        ("normal(inf, sd=2)", True, "finite"),
        ("normal()", True, "sd="),
        ("x ~ flat", True, "'mu ~'"),
        ("flat(2)", True, "choose from .*student-t"),
        ("cauchy(0, 2)", False, "choose from (?!.*student-t)"),
        ("dt(0, 2, 3)", False, "choose from"),
        ("student-t(3, 0, 2)", False, "choose from"),
    ],
)
def test_laws_that_a_coefficient_cannot_have(text, intercept, said):
    with pytest.raises(InputError, match=said):
        coefficient_law(text, intercept)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"c": 1, "d": 2}, "unknown key 'c'"),
        ({"between": ["half-cauchy(1)"] * 2}, "between.*twice"),
        ({"beta": ["x ~ flat", "beta[x] ~ flat"]}, "twice.*'x'"),
        ({"beta": 3}, "beta.*write a law"),
        ({"between": 3}, "between.*write a law"),
        ({"beta": "x ~ cauchy(0, 1)"}, "beta.*choose from"),
        ({"within": "sd(a) ~ half-cauchy(1)"}, "within prior"),
        ({"b2": None}, "a2 and b2"),
        ({"mu0": "far"}, "mu0 and mu_variance"),
        ({"b2": -1}, "b2.*negative"),
        ({"a2": None, "b2": None, "mu0": None, "mu_variance": None}, "give within"),
        ({"beta": "flat"}, "no covariate"),
        ({"between": "sd(a) ~ half-cauchy(1)"}, "one factor"),
        ({"mu": "cauchy(0, 1)"}, "normal or flat"),
    ],
)
def test_what_is_wrong_with_a_one_way_prior_is_named(change, said):
    with pytest.raises(InputError, match=said):
        resolve(NUMBERS | change)


def test_a_mapping_has_numbers_only_where_they_say_everything():
    priors = Priors(CAUCHY, IG, 0.0, math.inf)
    assert laws.as_mapping(priors) == dict.fromkeys(NUMBERS) | {
        "a2": 3,
        "b2": 5,
        "mu0": 0,
        "between": "sd ~ half-cauchy(3)",
        "within": "variance ~ inverse-gamma(3, 5)",
        "mu": "flat",
    }
    assert resolve(laws.as_mapping(priors) | {"mu": None}) == priors
    assert laws.as_mapping(resolve(NUMBERS)).items() > NUMBERS.items()
    with pytest.raises(InputError, match="mu0 and mu_variance"):
        given_parts({"mu0": 2})


@pytest.mark.parametrize(
    ("law", "term", "text"),
    [
        (CoefficientLaw(-2.5, 9), "", "normal(-2.5, variance=9)"),
        (CoefficientLaw(-2.5, 9), "x", "beta[x] ~ normal(-2.5, variance=9)"),
        (CoefficientLaw(-2.5, 9, 4), "", "student-t(4, -2.5, 3)"),
        (CoefficientLaw(-2.5, 9, 4, True), "", "centred ~ student-t(4, -2.5, 3)"),
        (CoefficientLaw(0, math.inf), "x", "beta[x] ~ flat"),
        (CAUCHY, "a:b", "sd(a:b) ~ half-cauchy(3)"),
        (VarianceLaw(-1, 0), "", "variance ~ flat"),
    ],
)
def test_a_law_is_written_as_it_is_read(law, term, text):
    assert law_text(law, term) == text
    part = "between" if isinstance(law, VarianceLaw) else "beta" if term else "mu"
    assert given_parts({part: text}) == {part: {term: law}}


def test_only_long_numbers_are_shortened_for_people_and_a_mean_keeps_what_its_sd_needs():
    assert laws.shortened("sd ~ half-t(3, 41.25)") == "sd ~ half-t(3, 41.25)"
    for text in "sd ~ half-t(3, 41.23456789012)", "sd ~ half-normal(1.23456789012e-12)":
        short = laws.shortened(text)
        assert short != text and variance_law(short) == pytest.approx(variance_law(text), rel=0.01)
    short = laws.shortened("normal(123456.78901234, variance=1.000000001234)")
    assert coefficient_law(short).mean == pytest.approx(123456.789, abs=0.1)


def test_a_term_may_be_named_in_the_parameters_way_and_in_backticks():
    words = ["sd( a:b ) ~ cauchy(0, 3)", "between_variance[`my (c)`] ~ ig(3, 5)"]
    assert given_parts({"between": words})["between"] == {"a:b": CAUCHY, "my (c)": IG}
