"""From a tree to its terms, by R's reading of the notation of Wilkinson and Rogers (1973)."""

from collections.abc import Iterable
from typing import NamedTuple

from vcgibbs.formulas.syntax import Misread, Node, written
from vcgibbs.formulas.variables import Variable, covariate

MAX_TERMS = 500
_IN_I = "; arithmetic goes in I()"

Term = tuple[Variable, ...]  # a product of variables
_Set = frozenset[Variable]


class Terms(NamedTuple):
    """The columns of the fixed part of a model, or of one random term.

    Attributes:
        products: The terms other than the intercept, in R's order: main effects come first.
        variables: All that are named. As in R, a row needs even one whose terms were subtracted.
    """

    intercept: bool
    products: tuple[Term, ...]
    variables: tuple[Variable, ...]


class _Expansion:
    """Walks a tree from the left, and notes the variables and the intercept as it meets them."""

    def __init__(self) -> None:
        self.variables: list[Variable] = []
        self.intercept = True

    def terms(self, node: Node, is_added: bool = True) -> list[_Set]:
        if node.kind == "number" and node.text in ("0", "1"):
            self.intercept = (node.text == "1") == is_added
            return []
        if node.is_operator("|", "||") or node.is_call("offset"):
            what = "an offset" if node.kind == "call" else "a random term"
            raise Misread(node.place, f"{what} is added with '+', outside any other term")
        if not node.is_operator("(", "+", "-", ":", "*", "/", "%in%", "^"):
            self.variables.append(covariate(node))
            return [frozenset(self.variables[-1:])]
        if node.text == "^":
            return self.power(node, is_added)
        *first, last = node.operands
        left = self.terms(first[0], is_added) if first else []
        right = self.terms(last, is_added != (node.text == "-"))
        if node.text == "-":
            return [term for term in left if term not in right]
        if node.text in ("(", "+"):
            return _distinct(node, left + right)
        if not (left and right):
            raise Misread(node.place, f"{node.text!r} needs a term on each side{_IN_I}")
        if node.text == "/":
            crossed = _products(node, [frozenset().union(*left)], right)
        else:
            others = [frozenset().union(*right)] if node.text == "%in%" else right
            crossed = _products(node, left, others)
        kept = {"*": left + right, "/": left}.get(node.text, [])
        return _distinct(node, kept + crossed)

    def power(self, node: Node, is_added: bool) -> list[_Set]:
        """All the interactions of up to so many terms."""
        base, order = node.operands
        if base.kind in ("name", "call"):
            raise Misread(
                node.place,
                f"R would ignore the power of one variable; write I({written(node)})",
            )
        if order.kind != "number" or not order.text.isdecimal() or int(order.text) < 2:
            raise Misread(order.place, f"the order of interactions is a whole number from 2{_IN_I}")
        found = terms = self.terms(base, is_added)
        for _ in range(min(int(order.text), len(self.variables) + 1) - 1):
            found = _products(node, terms, found)
        return found


def _products(node: Node, left: list[_Set], right: list[_Set]) -> list[_Set]:
    return _distinct(node, (first | second for first in left for second in right))


def _distinct(node: Node, terms: Iterable[_Set]) -> list[_Set]:
    found: dict[_Set, None] = {}
    for term in terms:
        found[term] = None
        if len(found) > MAX_TERMS:
            raise Misread(node.place, f"this makes more than {MAX_TERMS} terms, which is the limit")
    return list(found)


def terms_of(node: Node | None) -> Terms:
    """Each term once, with its variables in the order in which they are first named."""
    expansion = _Expansion()
    found = expansion.terms(node) if node else []
    variables = tuple(dict.fromkeys(expansion.variables))
    products = [tuple(each for each in variables if each in term) for term in found]
    return Terms(expansion.intercept, tuple(sorted(products, key=len)), variables)
