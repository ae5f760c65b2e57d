"""Which parameter gets which law."""

import math

import pytest

from vcgibbs.errors import InputError
from vcgibbs.model.design import CoefficientLaw
from vcgibbs.model.laws import law_text
from vcgibbs.model.parameters import parameters_of
from vcgibbs.problem.given_prior import as_words, given_laws

COEFFICIENTS = ["mu", "beta[x]", "beta[log(x)]", "beta[M=B]", "beta[M=C]", "beta[x:M=B]"]
PARAMETERS = parameters_of(["a", "a:b", "C d"], COEFFICIENTS)
PRIOR = {
    "between": ["sd(b:a) ~ half-normal(5)", "half-cauchy(1)", "precision(`C d`) ~ gamma(2, 3)"],
    "within": "sd ~ flat",
    "mu": "centred ~ student_t(3, 60, 2.5)",
    "beta": [
        "M=C ~ normal(3, sd=1)",
        "M ~ normal(2, sd=1)",
        "normal(0, sd=1)",
        "beta[x] ~ flat",
        "log(x) ~ normal(1, sd=1)",
    ],
}


def test_a_law_for_a_term_comes_before_one_for_all():
    laws = given_laws(PARAMETERS, PRIOR)
    assert [law_text(laws[each.name]) for each in PARAMETERS[:3]] == [
        "sd ~ half-cauchy(1)",
        "sd ~ half-normal(5)",
        "variance ~ inverse-gamma(2, 3)",
    ]
    assert laws["mu"] == CoefficientLaw(60, 6.25, freedom=3, centred=True)
    assert [laws[name].mean for name in COEFFICIENTS[2:]] == [1, 2, 3, 0]
    assert laws["beta[x]"].variance == math.inf


def test_the_six_numbers_are_for_every_factor_that_has_no_words():
    laws = given_laws(PARAMETERS, {"a1": 2, "b1": 3, "between": "sd(a) ~ flat"})
    assert [(law.shape, law.scale) for law in laws.values()] == [(-0.5, 0), (2, 3), (2, 3)]


def test_the_words_that_are_printed_can_be_given_again():
    laws = given_laws(PARAMETERS, PRIOR)
    assert given_laws(PARAMETERS, as_words(PARAMETERS, laws)) == laws


@pytest.mark.parametrize(
    ("prior", "cause"),
    [
        ({"between": "sd(b) ~ flat"}, "'b'.*'a', 'a:b'.*'C d'"),
        ({"beta": "X ~ flat"}, "names 'X'"),
        ({"between": ["sd ~ flat", "half-normal(1)"]}, "given twice"),
        ({"between": ["sd(a:b) ~ flat", "sd(b:a) ~ flat"]}, "given twice"),
        ({"beta": "student-t(3, 0, 1)"}, "choose from normal"),
        ({"beta": "x ~ normal(0, sd=1) T(0,)"}, "truncated"),
        ({"a1": 1, "b1": -1}, "cannot be negative"),
    ],
)
def test_a_law_that_fits_no_parameter_is_refused(prior, cause):
    with pytest.raises(InputError, match=cause):
        given_laws(PARAMETERS, prior)


@pytest.mark.parametrize(("part", "cause"), [("within", "errors are known"), ("beta", "no coeff")])
def test_a_part_that_the_model_lacks_is_refused(part, cause):
    assert given_laws(parameters_of(["a"]), {"beta": "flat"}) == {}  # true of every coefficient
    with pytest.raises(InputError, match=cause):
        given_laws(parameters_of(["a"], within=False), {part: PRIOR[part]})


def test_a_term_is_found_exactly_or_else_whatever_its_order_and_spaces():
    parameters = parameters_of(["a:b", "b:a"], ["beta[I(x^2):k=v]", "beta[z]"])
    laws = given_laws(parameters, {"between": "sd(b:a) ~ flat", "beta": "k : I(x ^ 2) ~ flat"})
    assert list(laws) == ["between_variance[b:a]", "beta[I(x^2):k=v]"]
    parameters = parameters_of(["a"], ["beta[x:k=u]", "beta[x:k=v]"])
    assert list(given_laws(parameters, {"beta": "k=v:x ~ flat"})) == ["beta[x:k=v]"]


def test_the_law_for_fewer_coefficients_wins_in_any_order():
    words = ["normal(1, sd=1)", "M ~ normal(2, sd=1)", "M=B ~ normal(3, sd=1)"]
    for given in words, words[::-1]:
        laws = given_laws(parameters_of(["a"], COEFFICIENTS[3:5]), {"beta": given})
        assert [law.mean for law in laws.values()] == [3, 2]
    only = given_laws(parameters_of(["a"], ["beta[M=B]"]), {"beta": words[1::-1]})
    assert only["beta[M=B]"].mean == 2


def test_a_variable_with_arithmetic_names_each_of_its_columns():
    names = ["poly(x, 2)1", "poly(x, 2)2", "I(x >= 3)=TRUE", "I(x >= 30)=TRUE", "x", "x1"]
    parameters = parameters_of(["a"], [f"beta[{name}]" for name in names])
    for term, chosen in {"poly(x,2)": names[:2], "I(x>=3)": names[2:3], "x ": ["x"]}.items():
        laws = given_laws(parameters, {"beta": f"{term} ~ normal(0, sd=1)"})
        assert list(laws) == [f"beta[{name}]" for name in chosen]
