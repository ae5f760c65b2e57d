"""Read a formula in the notation of lme4 (Bates and others, 2015). It is never run as code.

formula     = variable ["|" "se(" name ")"] "~" sum
sum         = summand {"+" summand | "- 1"}
summand     = "0" | "1" | "(1 |" grouping ")" | product
product     = interaction {"*" interaction}
interaction = atom {":" atom}
atom        = variable | "(" product {"+" product} ")"
grouping    = name {(":" | "/") name}
"""

import re
from itertools import accumulate
from typing import NamedTuple

from vcgibbs.errors import InputError

MAX_LENGTH, MAX_DEPTH, MAX_TERMS, MAX_FACTORS, MAX_POWER = 10_000, 20, 500, 4, 9
FUNCTIONS = ("factor", "log", "sqrt", "scale", "as.numeric", "I")
EXAMPLE = "y ~ x + (1|g)"

_TOKEN = re.compile(r"`(?P<quoted>[^`]+)`|(?P<word>[\w.]+)|(?P<sign>\|\||\*\*|%\w*%|\S)")
_NOT_COVERED = {
    "/": "'/' is read only after '|'; for fixed terms write a + a:b",
    "^": "'^' is read only in a power such as I(x^2); write interactions with * or :",
    "**": "'**' is read only in a power such as I(x^2)",
    "%in%": "'%in%' is not covered; write a:b",
    "|": "a random term needs its parentheses, as in (1|g)",
    "`": "this backtick is not closed",
    ".": "'.' is not covered; name each column",
}


class Variable(NamedTuple):
    """A column, and what is done to it from the inside out: FUNCTIONS' names, or a power."""

    column: str
    steps: tuple[str | int, ...] = ()

    @property
    def written(self) -> str:
        """Such as `I(log(x)^2)`."""
        text = self.column
        for step in self.steps:
            text = f"I({text}^{step})" if isinstance(step, int) else f"{step}({text})"
        return text

    @property
    def name(self) -> str:
        """As it appears in a coefficient's name."""
        return self.column if self.is_factor else self.written

    @property
    def is_factor(self) -> bool:
        return self.steps == ("factor",)


Term = tuple[Variable, ...]  # a product of variables


class Formula(NamedTuple):
    """A model taken apart.

    Attributes:
        errors: The column of known standard errors, if there is one.
        terms: The fixed terms other than the intercept, in R's order: main effects come first.
        factors: The columns that name each random intercept's groups.
    """

    response: Variable
    errors: str | None
    intercept: bool
    terms: tuple[Term, ...]
    factors: tuple[tuple[str, ...], ...]

    @property
    def is_one_way(self) -> bool:
        return self.intercept and not self.terms and len(self.factors) == 1 and not self.errors


class _Token(NamedTuple):
    kind: str  # quoted, word, sign or end
    text: str
    place: int

    @property
    def opens(self) -> int:
        """The change in the depth of parentheses."""
        return {"(": 1, ")": -1}.get(self.text, 0) if self.kind == "sign" else 0


class _Tokens:
    """A formula's tokens, and how far they have been read."""

    def __init__(self, text: str) -> None:
        found = [(str(each.lastgroup), each) for each in _TOKEN.finditer(text)]
        self.all = [_Token(kind, each[kind], each.start()) for kind, each in found]
        self.all.append(_Token("end", "", len(text)))
        self.text, self.at = text, 0
        self.variables: list[Variable] = []  # of the fixed terms so far

    def peek(self, ahead: int = 0) -> _Token:
        return self.all[min(self.at + ahead, len(self.all) - 1)]

    def sees(self, *texts: str) -> bool:
        """Are these the next tokens? A quoted name is never a sign."""
        coming = [self.peek(i) for i in range(len(texts))]
        return tuple(token.text for token in coming if token.kind != "quoted") == texts

    def take(self, *texts: str) -> bool:
        found = self.sees(*texts)
        self.at += found * len(texts)
        return found

    def need(self, text: str) -> None:
        if not self.take(text):
            raise self.unexpected(repr(text))

    def error(self, cause: str) -> InputError:
        place = self.peek().place
        rest = self.text[place:]
        shown = rest if len(rest) <= 24 else rest[:21] + "..."
        where = f"character {place + 1} ({shown!r})" if rest else "its end"
        return InputError(f"the formula, at {where}: {cause}")

    def unexpected(self, wanted: str) -> InputError:
        token = self.peek()
        if token.kind != "quoted" and token.text in _NOT_COVERED:
            return self.error(_NOT_COVERED[token.text])
        odd_name = token.text not in "~+*:()|"
        hint = "; a name with spaces or signs goes in `backticks`" * odd_name
        return self.error(f"expected {wanted}{hint}")

    def random_term_ahead(self) -> bool:
        """Does a parenthesis open here, with a bar directly inside it?"""
        depth = 0
        for token in self.all[self.at :]:
            depth += token.opens
            if depth == 0:
                return False
            if depth == 1 and token.kind == "sign" and token.text in ("|", "||"):
                return True
        return False


def _name(tokens: _Tokens) -> str:
    kind, text, _ = tokens.peek()
    if kind == "word" and text[0].isdecimal():
        raise tokens.error("expected a column; a name that begins with a digit goes in `backticks`")
    if kind != "quoted" and (kind != "word" or text == "."):
        raise tokens.unexpected("a column")
    if tokens.peek(1)[:2] == ("sign", "("):
        if tokens.peek(3)[:2] == ("sign", "|"):
            tokens.at += 1
            raise tokens.error("expected '+' before this term")
        known = "factor, log, sqrt, scale, as.numeric and I(x^2)"
        place = " here" if text in FUNCTIONS else f"; the functions are {known}"
        raise tokens.error(f"{text}() is not covered{place}")
    tokens.at += 1
    return text


def _variable(tokens: _Tokens) -> Variable:
    function = next((name for name in FUNCTIONS if tokens.take(name, "(")), None)
    if function is None:
        return Variable(_name(tokens))
    inner = Variable(_name(tokens)) if function == "factor" else _variable(tokens)
    step: str | int = function
    if inner.is_factor:
        raise tokens.error(f"{function}() takes numbers, and factor() gives categories")
    if function == "I":
        raised = tokens.take("^") or tokens.take("**")
        step = next((n for n in range(2, MAX_POWER + 1) if raised and tokens.take(str(n))), 0)
        if not step:
            raise tokens.error(f"I() holds only a whole power from 2 to {MAX_POWER}, as in I(x^2)")
    if not tokens.take(")"):
        raise tokens.error(f"expected ')', since {function}() takes one column and no arithmetic")
    return Variable(inner.column, (*inner.steps, step))


def _crossed(tokens: _Tokens, first: list[Term], second: list[Term]) -> list[Term]:
    if len(first) * len(second) > MAX_TERMS:
        raise tokens.error(f"this makes more than {MAX_TERMS} terms, which is the limit")
    return [(*a, *b) for a in first for b in second]


def _atom(tokens: _Tokens) -> list[Term]:
    if tokens.random_term_ahead():
        raise tokens.error("a random term is added with '+', outside any other term")
    if not tokens.take("("):
        tokens.variables.append(_variable(tokens))
        return [(tokens.variables[-1],)]
    terms = _product(tokens)
    while tokens.take("+"):
        terms += _product(tokens)
    tokens.need(")")
    return terms


def _interaction(tokens: _Tokens) -> list[Term]:
    terms = _atom(tokens)
    while tokens.take(":"):
        terms = _crossed(tokens, terms, _atom(tokens))
    return terms


def _product(tokens: _Tokens) -> list[Term]:
    terms = _interaction(tokens)
    while tokens.take("*"):
        more = _interaction(tokens)
        terms = [*terms, *more, *_crossed(tokens, terms, more)]
    return terms


def _random_term(tokens: _Tokens) -> list[tuple[str, ...]]:
    """`(1|a/b)` is the two factors a and a:b."""
    if not (tokens.take("(", "1", "|") or tokens.take("(", "1", "||")):
        raise tokens.error("random slopes are not yet covered; only intercepts are, as in (1|g)")
    factors, columns = [], []
    while True:
        wrapped = tokens.take("factor", "(")
        columns.append(_name(tokens))
        if wrapped:
            tokens.need(")")
        if not tokens.take(":"):
            factors.append(tuple(dict.fromkeys(columns)))
            if not tokens.take("/"):
                break
    if tokens.sees("+") or tokens.sees("*"):
        raise tokens.error("give each factor a term of its own, as in (1|a) + (1|b) + (1|a:b)")
    tokens.need(")")
    return factors


def _in_order(terms: list[Term], variables: list[Variable]) -> tuple[Term, ...]:
    """Each term once, with its variables in the order in which the formula first names them."""
    distinct = dict.fromkeys(tuple(sorted(set(term), key=variables.index)) for term in terms)
    return tuple(sorted(distinct, key=len))


def _errors(tokens: _Tokens) -> str | None:
    if not tokens.take("|"):
        return None
    if not tokens.take("se", "("):
        raise tokens.error("only known standard errors are covered here, as in y | se(s)")
    column = _name(tokens)
    if not tokens.take(")"):
        raise tokens.error("se() takes one column, of standard errors")
    return column


def _checked(formula: Formula) -> Formula:
    response, count = formula.response, len(formula.factors)
    if response.is_factor:
        raise InputError("the response must be numbers, and factor() gives categories")
    if not count:
        raise InputError(f"the formula has no random term; add one, as in {EXAMPLE!r}")
    if count > MAX_FACTORS:
        raise InputError(f"the formula has {count} random terms, and the limit is {MAX_FACTORS}")
    if not (formula.intercept or formula.terms):
        raise InputError("the formula has no intercept and no fixed term; it needs at least one")
    right = [variable.column for term in formula.terms for variable in term]
    if response.column in [*right, *sum(formula.factors, ()), formula.errors]:
        raise InputError(f"the formula uses its response, {response.column!r}, a second time")
    return formula


def parse(text: str) -> Formula:
    """Take a formula apart, or raise an InputError that says where it cannot be read."""
    if not isinstance(text, str) or "~" not in text:
        raise InputError(f"a formula is text with a '~', such as {EXAMPLE!r}")
    if len(text) > MAX_LENGTH:
        raise InputError(f"the formula is longer than {MAX_LENGTH:,} characters")
    tokens = _Tokens(text)
    if max(accumulate(token.opens for token in tokens.all)) > MAX_DEPTH:
        raise InputError(f"the formula's parentheses are more than {MAX_DEPTH} deep")
    response, errors = _variable(tokens), _errors(tokens)
    tokens.need("~")
    intercept, terms, factors = True, [], []
    while True:
        if tokens.take("-", "1") or tokens.take("0"):
            intercept = False
        elif tokens.sees("-"):
            raise tokens.error("only 1 can be subtracted; a name with a hyphen goes in `backticks`")
        elif tokens.take("1"):
            intercept = True
        elif tokens.random_term_ahead():
            factors += _random_term(tokens)
        else:
            terms += _product(tokens)
        if tokens.peek().kind == "end":
            fixed = _in_order(terms, tokens.variables)
            return _checked(Formula(response, errors, intercept, fixed, tuple(factors)))
        if not tokens.sees("-"):
            tokens.need("+")
