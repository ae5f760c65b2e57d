"""Formulas are read as R reads them, or refused with the place and the cause."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reading.samples import refusal

from vcgibbs.errors import InputError
from vcgibbs.formulas.parse import Variable, parse


def names(formula):
    return [":".join(variable.name for variable in term) for term in formula.terms]


@pytest.mark.parametrize(
    ("fixed", "intercept", "terms"),
    [
        ("1", True, []),
        ("a:b + c", True, ["c", "a:b"]),
        ("a*b*c", True, ["a", "b", "c", "a:b", "a:c", "b:c", "a:b:c"]),
        ("(a + b):c + b:a + a:b", True, ["a:c", "b:c", "a:b"]),
        ("a*b:c", True, ["a", "b:c", "a:b:c"]),
        ("0 + a + a:a", False, ["a"]),
        ("a - 1", False, ["a"]),
        ("-1 + a", False, ["a"]),
        ("scale(log(x)) + I(x ^ 2) + sqrt(x)", True, ["scale(log(x))", "I(x^2)", "sqrt(x)"]),
        ("`dose (mg)` + `1` + log + é.x_1", True, ["dose (mg)", "1", "log", "é.x_1"]),
    ],
)
def test_fixed_terms(fixed, intercept, terms):
    formula = parse(f"y ~ {fixed} + (1|g)")
    assert (formula.intercept, names(formula)) == (intercept, terms)


def test_random_terms_and_known_errors():
    formula = parse("log(y) | se(`s e`) ~ (1 | a/b/c) + (1|`|`:factor(d))")
    assert formula.factors == (("a",), ("a", "b"), ("a", "b", "c"), ("|", "d"))
    assert (formula.response.name, formula.errors) == ("log(y)", "s e")


@pytest.mark.parametrize(
    ("text", "is_one_way"),
    [
        ("y ~ 0 + 1 + (1||g:h:g)", True),
        ("y ~ x + (1|g)", False),
        ("y ~ (1|g/h)", False),
        ("y | se(s) ~ (1|g)", False),
    ],
)
def test_one_way_is_an_intercept_and_one_factor_alone(text, is_one_way):
    assert parse(text).is_one_way == is_one_way


def test_a_formula_taken_apart_whole():
    formula = parse("sqrt(y) ~ (1|g:h:g) + I(log(x)**9):factor(`(`) + (z) - 1")
    power, levels = Variable("x", ("log", 9)), Variable("(", ("factor",))
    terms = (Variable("z"),), (power, levels)
    assert formula == (Variable("y", ("sqrt",)), None, False, terms, (("g", "h"),))
    assert names(formula) == ["z", "I(log(x)^9):("]


SLOPES = "random slopes are not yet covered; only intercepts are, as in (1|g)"
BACKTICKS = "; a name with spaces or signs goes in `backticks`"
POWER = "I() holds only a whole power from 2 to 9, as in I(x^2)"
OWN_TERM = "give each factor a term of its own, as in (1|a) + (1|b) + (1|a:b)"
FUNCTIONS = "is not covered; the functions are factor, log, sqrt, scale, as.numeric and I(x^2)"


# The mark @ is where the message must point.
@pytest.mark.parametrize(
    ("marked", "cause"),
    [
        ("y ~ x + @(x|g)", SLOPES),
        ("y ~ @(1 + x || g)", SLOPES),
        ("y ~ @(0 + log(x)|g)", SLOPES),
        ("y ~ x + 1@|g", "a random term needs its parentheses, as in (1|g)"),
        ("y ~ x + (1|g@", "expected ')'"),
        ("y ~ (1|factor(g@:h))", "expected ')'"),
        ("y ~ (a + b @c)", "expected ')'" + BACKTICKS),
        ("y ~ (a + b@", "expected ')'"),
        ("y ~ x + @+ (1|g)", "expected a column"),
        ("y ~ x @(1|g)", "expected '+' before this term"),
        ("y ~ x @`/`", "expected '+'" + BACKTICKS),
        ("y ~ x@$z", "expected '+'" + BACKTICKS),
        ("y ~ @2x", "expected a column; a name that begins with a digit goes in `backticks`"),
        ("y ~ @poly(x, 2) + (1|g)", "poly() " + FUNCTIONS),
        ("y ~ @__import__('os') + (1|g)", "__import__() " + FUNCTIONS),
        ("y ~ (1|@log(g))", "log() is not covered here"),
        ("y ~ factor(@log(g))", "log() is not covered here"),
        ("y ~ log(factor(g)@)", "log() takes numbers, and factor() gives categories"),
        ("y ~ I(x @+ 1) + (1|g)", POWER),
        ("y ~ I(x @2)", POWER),
        ("y ~ I(x^@1)", POWER),
        ("y ~ I(x^@10)", POWER),
        ("y ~ log(x @+ 1)", "expected ')', since log() takes one column and no arithmetic"),
        (
            "y ~ (a + b)@^2 + (1|g)",
            "'^' is read only in a power such as I(x^2); write interactions with * or :",
        ),
        ("y ~ x@**2", "'**' is read only in a power such as I(x^2)"),
        ("y ~ a @%in% b", "'%in%' is not covered; write a:b"),
        ("y ~ a@/b + (1|g)", "'/' is read only after '|'; for fixed terms write a + a:b"),
        ("y ~ a*b @- a:b", "only 1 can be subtracted; a name with a hyphen goes in `backticks`"),
        ("y ~ @. + (1|g)", "'.' is not covered; name each column"),
        ("y ~ x:@(1|g)", "a random term is added with '+', outside any other term"),
        ("y ~ (x + @(1|g))", "a random term is added with '+', outside any other term"),
        ("y ~ (1|a @+ b)", OWN_TERM),
        ("y ~ (1|a@*b)", OWN_TERM),
        ("body @mass ~ (1|g)", "expected '~'" + BACKTICKS),
        ("y ~ @`x + (1|g)", "this backtick is not closed"),
        ("y | @weights(w) ~ (1|g)", "only known standard errors are covered here, as in y | se(s)"),
        ("y | se(s@, t) ~ (1|g)", "se() takes one column, of standard errors"),
    ],
    ids=lambda text: text[:30],
)
def test_what_is_not_covered_is_named_with_its_place(marked, cause):
    before, rest = marked.split("@")
    place = f"character {len(before) + 1} ({rest!r})" if rest else "its end"
    assert refusal(parse, before + rest) == f"the formula, at {place}: {cause}"


def test_a_long_remainder_is_cut_short():
    assert "('/bcdefghijklmnopqrstu...')" in refusal(parse, "y ~ a/bcdefghijklmnopqrstuvwxy")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y ~ x", "the formula has no random term; add one, as in 'y ~ x + (1|g)'"),
        ("y ~ 0 + (1|g)", "the formula has no intercept and no fixed term; it needs at least one"),
        ("factor(y) ~ (1|g)", "the response must be numbers, and factor() gives categories"),
        ("y ~ x:log(y) + (1|g)", "the formula uses its response, 'y', a second time"),
        ("log(y) ~ (1|g:y)", "the formula uses its response, 'y', a second time"),
        ("y | se(y) ~ (1|g)", "the formula uses its response, 'y', a second time"),
        ("y = (1|g)", "a formula is text with a '~', such as 'y ~ x + (1|g)'"),
        (None, "a formula is text with a '~', such as 'y ~ x + (1|g)'"),
    ],
)
def test_a_formula_that_is_no_model_is_refused(text, message):
    assert refusal(parse, text) == message


def total(count):
    return "(" + "+".join(f"x{i}" for i in range(count)) + ")"


@pytest.mark.parametrize(
    ("right_side", "limit", "message"),
    [
        (lambda n: "(1|g)".ljust(n - 2), 10_000, "the formula is longer than 10,000 characters"),
        (lambda n: f"(1|{'/'.join('abcde'[:n])})", 4, "has 5 random terms, and the limit is 4"),
        (lambda n: f"(1|`(`) + {'(' * n}x{')' * n}", 20, "parentheses are more than 20 deep"),
        (
            lambda n: f"{total(20)}:{total(n)} + (1|g)",
            25,
            "more than 500 terms, which is the limit",
        ),
    ],
)
def test_a_formula_can_reach_a_limit_but_not_pass_it(right_side, limit, message):
    assert parse("y~" + right_side(limit)).factors
    assert refusal(parse, "y~" + right_side(limit + 1)).endswith(message)


WORDS = [*"xz01+-*:/()|^`~. ", "(1|g)", "log(", "I(", "factor(", "se(", "2"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(WORDS), max_size=10).map("".join) | st.text(max_size=10))
def test_any_text_is_a_formula_or_one_line_of_error(text):
    for whole in f"y ~ {text} + (1|h)", f"y ~ {text}", f"{text} ~ (1|h)":
        try:
            assert parse(whole).factors
        except InputError as error:
            assert "\n" not in str(error)
