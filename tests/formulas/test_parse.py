"""Formulas are read as R reads them, or refused with the place and the cause."""

import pytest
from formulas.tables import design_of
from hypothesis import given, settings
from hypothesis import strategies as st
from reading.samples import refusal

from vcgibbs.errors import InputError
from vcgibbs.formulas.parse import parse


def names(terms):
    return ["1"] * terms.intercept + [":".join(x.name for x in term) for term in terms.products]


# The terms are those of R's terms().
@pytest.mark.parametrize(
    ("fixed", "terms"),
    [
        ("1", "1"),
        ("a:b + c", "1 c a:b"),
        ("a*b*c", "1 a b c a:b a:c b:c a:b:c"),
        ("(a + b):c + b:a + a:b", "1 a:c b:c a:b"),
        ("a*b:c", "1 a b:c a:b:c"),
        ("0 + a + a:a", "a"),
        ("a - 1", "a"),
        ("-1 + a", "a"),
        ("0 + a - 0", "1 a"),
        ("(a + b + c)^2 - a:c", "1 a b c a:b b:c"),
        ("(a + b)/c", "1 a b a:b:c"),
        ("a/b/c", "1 a a:b a:b:c"),
        ("a + (b + c) %in% a", "1 a a:b a:c"),
        ("a*b - (a + b) + a", "1 a a:b"),
        ("scale(log(x)) + I(x ** 2) + I(x ^ 2.0)", "1 scale(log(x)) I(x^2)"),
        ("`dose(mg)` + `2` + log + é.x_1 + factor(`(`)", "1 dose(mg) 2 log é.x_1 ("),
    ],
)
def test_fixed_terms(fixed, terms):
    for text in f"y ~ {fixed} + (1|g)", f"y ~ (1|g) + {fixed}":
        assert names(parse(text).fixed) == terms.split()


def test_random_terms_known_errors_and_offsets():
    formula = parse("log(y) | se(`s e`) ~ (1 | a/b/c) + offset(2*z) + (1|`|`:factor(d):d)")
    assert formula.factors == (("a",), ("a", "b"), ("a", "b", "c"), ("|", "d"))
    found = formula.response, formula.errors, *formula.offsets
    assert [each.name for each in found] == ["log(y)", "s e", "2 * z"]


def test_the_left_of_a_bar_is_read_with_the_same_algebra():
    formula = parse("y ~ (1 + x*f|a/b) + (x||g) + (0 + log(x)|h)")
    assert [(names(x.columns), x.factor, x.is_correlated) for x in formula.random] == [
        (["1", "x", "f", "x:f"], ("a",), True),
        (["1", "x", "f", "x:f"], ("a", "b"), True),
        (["1", "x"], ("g",), False),
        (["log(x)"], ("h",), True),
    ]
    assert names(formula.fixed) == ["1"]


# The mark @ is where the message must point.
@pytest.mark.parametrize(
    ("marked", "cause"),
    [
        ("y ~ @(0|g)", "no effects"),
        ("y ~ x + 1@|g", "needs its parentheses"),
        ("y ~ x + (1|g@", "expected ')'"),
        ("y ~ (a + b @c)", "backticks"),
        ("y ~ x + @* (1|g)", "expected a column"),
        ("y ~ @x (1|g)", "expected '+'"),
        ("y ~ x @`/`", "expected '+'"),
        ("y ~ d@$z", "name a column alone"),
        ("y ~ @2x", "begins with a digit"),
        ("y ~ x/@1000", "I()"),
        ("y ~ x@:1", "a term on each side"),
        ("y ~ x + x@^2", "write I(x^2)"),
        ("y ~ (a + b)^@0.5", "whole number"),
        ("y ~ @ns(x, 2) + (1|g)", "ns() is not covered"),
        ("y ~ I(@__import__('os')) + (1|g)", "__import__() is not covered"),
        ("y ~ @scale(x, centre = 1)", "scale(x, center, scale)"),
        ("y ~ @log(x, 2, 3)", "log(x, base)"),
        ("y ~ @max(x, 0)", "pmax()"),
        ("y ~ (1|@log(g))", "name the groups"),
        ("y ~ log(@factor(g))", "gives categories"),
        ("y ~ log(@poly(x, 2))", "cannot stand here"),
        ("y ~ poly(x, @z)", "degree"),
        ("y ~ I(x@:z)", "not covered in arithmetic"),
        ("y ~ @'x' + (1|g)", "backticks"),
        ("y ~ relevel(a, @2)", "quotation marks"),
        ("y ~ @. + (1|g)", "name each column"),
        ("y ~ x:(1@|g)", "added with '+'"),
        ("y ~ x - (1@|g)", "added with '+'"),
        ("y ~ x - @offset(z)", "added with '+'"),
        ("y ~ (1|a @+ b)", "a term of its own"),
        ("body @mass ~ (1|g)", "backticks"),
        ("y ~ @`x + (1|g)", "not closed"),
        ("y | @weights(w) ~ (1|g)", "only known standard errors"),
        ("y | @se(s, sigma = TRUE) ~ (1|g)", "se(x)"),
        ("@factor(y) ~ (1|g)", "one measurement a row"),
    ],
    ids=lambda text: text[:30],
)
def test_what_is_not_covered_is_named_with_its_place(marked, cause):
    before, rest = marked.split("@")
    message = refusal(parse, before + rest)
    assert (f"character {len(before) + 1} (" if rest else "its end") in message
    assert cause in message


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("y ~ x", "no random term"),
        ("y ~ 0 + (1|g)", "no intercept and no fixed term"),
        ("y ~ x:log(y) + (1|g)", "uses its response, 'y', a second time"),
        ("log(y) ~ (1|g:y)", "a second time"),
        ("y | se(y) ~ (1|g)", "a second time"),
        ("y = (1|g)", "text with a '~'"),
        (None, "text with a '~'"),
    ],
)
def test_a_formula_that_is_no_model_is_refused(text, cause):
    assert cause in refusal(parse, text)


def test_a_change_may_depend_on_its_base():
    assert names(parse("y - base ~ base + (1|g)").fixed) == ["1", "base"]


def total(count, name="x"):
    return "(" + "+".join(f"{name}{i}" for i in range(count)) + ")"


@pytest.mark.parametrize(
    ("right_side", "within", "past", "cause"),
    [
        (lambda n: "(1|g)".ljust(n), 5000, 50_000, "characters"),
        (lambda n: f"(1|{'/'.join('abcdefgh'[:n])})", 3, 8, "limit"),
        (lambda n: "+".join(f"(1|{x})" for x in "abcdefgh"[:n]), 3, 8, "limit"),
        (lambda n: f"(1|`(`) + {'(' * n}x{')' * n}", 10, 2000, "deep"),
        (lambda n: f"{total(20)}:{total(n, 'z')} + (1|g)", 10, 100, "terms"),
    ],
)
def test_a_formula_past_a_limit_is_refused(right_side, within, past, cause):
    assert parse("y~" + right_side(within)).factors
    assert cause in refusal(parse, "y~" + right_side(past))


@pytest.mark.parametrize("piece", ["x+", "-", "1^"])
def test_a_long_chain_of_operations_is_fitted_or_refused(piece):
    assert design_of(f"y ~ I({piece * 100}x) + (1|g)").coefficients
    assert "limit" in refusal(parse, f"y ~ I({piece * 3000}x) + (1|g)")


WORDS = [*"xa012+-*:/()|^`~. ,!>", "(1|g)", "'b'", "==", "%in%", "pi", "1e999", "TRUE", "x)", "a)"]
WORDS += [f"{x}(" for x in ("log", "I", "factor", "se", "poly", "scale", "offset", "c", "sd")]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(WORDS), max_size=8).map("".join) | st.text(max_size=10))
def test_any_text_is_a_design_or_one_line_of_error(text):
    for whole in f"y ~ {text} + (1|g)", f"y ~ I({text}) + (1|g)", f"{text} ~ (1|g)":
        try:
            assert design_of(whole).factors
        except InputError as error:
            assert "\n" not in str(error)
