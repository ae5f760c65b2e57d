"""The part of R's syntax that formulas use, read into a tree. Nothing here gives it a meaning."""

import re
from typing import Literal, NamedTuple

import numpy as np

from vcgibbs.errors import NO_FAMILY

MAX_DEPTH, MAX_HEIGHT = 20, 150  # of parentheses; and of operations, each on the last one's result

_TOKEN = re.compile(
    r"`(?P<quoted>[^`]+)`|(?P<text>\"[^\"\\\n]*\"|'[^'\\\n]*')"
    r"|(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)L?(?![\w.])"
    r"|(?P<word>[\w.]+)|(?P<sign>\|\||\*\*|[<>=!]=|%[\w/]*%|\S)"
)
# From the loosest to the tightest, as in R's ?Syntax.
_RANKS = ["~", "| ||", "&", "not", "< > <= >= == !=", "+ -", "* /", "%in% %% %/%", ":", "sign", "^"]
_RANK = {sign: rank for rank, signs in enumerate(_RANKS) for sign in signs.split()}
_UNSPACED = ("/", "%%", "%/%", ":", "^")
_NOT_COVERED = {
    "`": "this backtick is not closed",
    '"': "this quotation is not closed, or holds a backslash",
    "'": "this quotation is not closed, or holds a backslash",
    ".": "'.' is not covered; name each column",
    "$": "name a column alone, as in x and not d$x; a name with a $ goes in `backticks`",
}


class Misread(Exception):
    """What is wrong with a formula, and at which character."""

    def __init__(self, place: int, cause: str) -> None:
        self.place, self.cause = place, cause


class Node(NamedTuple):
    """A name, a constant, or an operation on other nodes.

    Attributes:
        text: The name, the constant, the function or the operator. Parentheses are the operator (.
        place: Where that is in the formula, counted from 0.
        keyword: The name under which it is given, if it is an argument that has one.
    """

    kind: Literal["name", "number", "text", "truth", "call", "operator"]
    text: str
    place: int
    operands: tuple["Node", ...] = ()
    keyword: str = ""
    height: int = 1

    def is_operator(self, *signs: str) -> bool:
        return self.kind == "operator" and self.text in signs

    def is_call(self, *functions: str) -> bool:
        return self.kind == "call" and self.text in functions

    @property
    def bare(self) -> "Node":
        """Without any parentheses around it."""
        return self.operands[0].bare if self.is_operator("(") else self


class _Token(NamedTuple):
    kind: str  # a group of _TOKEN, or end
    text: str
    place: int


def _operation(kind: Literal["call", "operator"], token: _Token, *operands: Node) -> Node:
    height = 1 + max((operand.height for operand in operands), default=0)
    if height > MAX_HEIGHT:
        raise Misread(token.place, f"this is past the limit of {MAX_HEIGHT} operations in a row")
    return Node(kind, token.text, token.place, operands, height=height)


class _Parser:
    """Reads by the precedence of operators (Pratt, 1973)."""

    def __init__(self, text: str) -> None:
        found = [(str(each.lastgroup), each) for each in _TOKEN.finditer(text)]
        tokens = [_Token(kind, each[kind], each.start()) for kind, each in found]
        tokens = [x._replace(text="^") if x[:2] == ("sign", "**") else x for x in tokens]
        self.tokens, self.at = [*tokens, _Token("end", "", len(text))], 0
        self.depth = self.nesting = 0

    @property
    def next(self) -> _Token:
        return self.tokens[self.at]

    def take(self, *signs: str) -> bool:
        found = self.next.kind == "sign" and self.next.text in signs
        self.at += found
        return found

    def unexpected(self, wanted: str) -> Misread:
        kind, text, place = self.next
        if kind != "quoted" and text in _NOT_COVERED:
            return Misread(place, _NOT_COVERED[text])
        if text == "," and any(token.text == "family" for token in self.tokens[self.at :]):
            return Misread(place, NO_FAMILY)
        odd_name = kind != "end" and text not in (*_RANK, *"(),")
        hint = "; a name with spaces or signs goes in `backticks`" * odd_name
        return Misread(place, f"expected {wanted}{hint}")

    def argument(self) -> Node:
        keyword = ""
        if self.next.kind == "word" and self.tokens[self.at + 1][:2] == ("sign", "="):
            keyword, self.at = self.next.text, self.at + 2
        return self.expression(_RANK["|"])._replace(keyword=keyword)

    def enclosed(self, is_call: bool) -> list[Node]:
        """What stands between a parenthesis that has been taken and its partner."""
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise Misread(self.next.place, f"the parentheses are more than {MAX_DEPTH} deep")
        found = [self.argument() if is_call else self.expression(_RANK["|"])]
        while is_call and self.take(","):
            found.append(self.argument())
        if not self.take(")"):
            raise self.unexpected("')'")
        self.depth -= 1
        return found

    def operand(self) -> Node:
        kind, text, place = token = self.next
        if self.take("-", "+", "!"):
            rank = _RANK["not" if text == "!" else "sign"]
            return _operation("operator", token, self.expression(rank))
        if self.take("("):
            return _operation("operator", token, *self.enclosed(is_call=False))
        if kind in ("sign", "end") or (kind, text) == ("word", "."):
            raise self.unexpected("a column")
        if kind == "word" and text[0].isdecimal():
            cause = "expected a column; a name that begins with a digit goes in `backticks`"
            raise Misread(place, cause)
        self.at += 1
        if kind == "number":
            return Node("number", number_text(float(text)), place)
        if kind == "text":
            return Node("text", text[1:-1], place)
        if self.take("("):
            return _operation("call", token, *self.enclosed(is_call=True))
        is_truth = kind == "word" and text in ("TRUE", "FALSE")
        return Node("truth" if is_truth else "name", text, place)

    def expression(self, least: int) -> Node:
        """As far as operators bind at least so tightly."""
        self.nesting += 1
        if self.nesting > MAX_HEIGHT:
            cause = f"this is past the limit of {MAX_HEIGHT} operations in a row"
            raise Misread(self.next.place, cause)
        left = self.operand()
        while (token := self.next).kind == "sign" and _RANK.get(token.text, -1) >= least:
            self.at += 1
            # Only a power is read from the right.
            right = self.expression(_RANK[token.text] + (token.text != "^"))
            left = _operation("operator", token, left, right)
        self.nesting -= 1
        return left


def sides_of(text: str) -> tuple[Node, Node]:
    """What stands on the left of a formula's tilde, and on its right."""
    parser = _Parser(text)
    left = parser.expression(_RANK["|"])
    if not parser.take("~"):
        raise parser.unexpected("'~'")
    right = parser.expression(_RANK["|"])
    if parser.next.kind != "end":
        raise parser.unexpected("'+'")
    return left, right


def number_text(value: float) -> str:
    """As R writes a number: to 15 digits, and with an exponent only if that is shorter."""
    value = float(f"{value:.15g}") + 0.0
    fixed = np.format_float_positional(value, trim="-")
    return min(fixed, np.format_float_scientific(value, trim="-"), key=len)


def written(node: Node) -> str:
    """With R's spacing, so that coefficients have R's names. A column has no backticks."""
    operands = [(x.keyword and f"{x.keyword} = ") + written(x) for x in node.operands]
    if node.kind == "text":
        return f'"{node.text}"'
    if node.kind == "call":
        return f"{node.text}({', '.join(operands)})"
    if node.is_operator("("):
        return f"({operands[0]})"
    if len(operands) == 2:
        return (node.text if node.text in _UNSPACED else f" {node.text} ").join(operands)
    return node.text + "".join(operands)
