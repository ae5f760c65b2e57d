"""Read a formula in the notation of lme4 (Bates and others, 2015). It is never run as code.

`syntax` makes a tree of the text, `variables` vets its functions and `algebra` expands its terms.
"""

from typing import NamedTuple

from vcgibbs.errors import NORMAL_ONLY, InputError
from vcgibbs.formulas.algebra import Terms, terms_of
from vcgibbs.formulas.syntax import Misread, Node, sides_of
from vcgibbs.formulas.values import columns_in
from vcgibbs.formulas.variables import Variable, arguments_of, measurement, response
from vcgibbs.model.limits import MAX_FACTORS

MAX_LENGTH = 10_000
EXAMPLE = "y ~ x + (1|g)"


class RandomTerm(NamedTuple):
    """Effects that vary between the levels of one factor. `(1 + x|a/b)` is two such terms.

    Attributes:
        columns: What stands on the left of the bar.
        factor: The columns that name its groups.
        is_correlated: False if the bar is double.
        place: Where it begins in the formula, for messages.
    """

    columns: Terms
    factor: tuple[str, ...]
    is_correlated: bool
    place: int


class Formula(NamedTuple):
    """A model taken apart.

    Attributes:
        errors: The known standard errors, if there are any.
        offsets: What is added to the fitted value with a coefficient of 1.
    """

    response: Variable
    errors: Variable | None
    fixed: Terms
    offsets: tuple[Variable, ...]
    random: tuple[RandomTerm, ...]

    @property
    def factors(self) -> tuple[tuple[str, ...], ...]:
        return tuple(term.factor for term in self.random)

    @property
    def others(self) -> list[Variable]:
        """Every variable but the response and the factors."""
        slopes = [each for term in self.random for each in term.columns.variables]
        errors = [self.errors] if self.errors else []
        return [*self.fixed.variables, *self.offsets, *slopes, *errors]

    @property
    def response_column(self) -> str | None:
        """The response's column, if nothing is done to it."""
        function, arguments = self.response.value
        return arguments[0] if function == "numbers" else None

    @property
    def names_only_groups(self) -> bool:
        """Would a group and a response say the same?"""
        return bool(self.response_column) and len(self.random) == 1 and not self.others


def _factors(node: Node) -> list[tuple[str, ...]]:
    """`a/b` is the two factors a and a:b."""
    node = node.bare
    if node.is_call("factor", "as.factor") and len(node.operands) == 1:
        return _factors(node.operands[0])
    if node.kind == "name":
        return [(node.text,)]
    if node.is_operator("+", "*"):
        cause = "give each factor a term of its own, as in (1|a) + (1|b) + (1|a:b)"
        raise Misread(node.place, cause)
    if not node.is_operator(":", "/"):
        raise Misread(node.place, "expected the columns that name the groups, as in (1|a/b)")
    left, right = map(_factors, node.operands)
    outer = left if node.text == ":" else left[-1:]
    joined = [tuple(dict.fromkeys(a + b)) for a in outer for b in right]
    found = joined if node.text == ":" else left + joined
    if len(found) > MAX_FACTORS:
        raise Misread(node.place, f"this is past the limit of {MAX_FACTORS} random factors")
    return found


def _random_terms(node: Node) -> list[RandomTerm]:
    bar = node.bare
    columns = terms_of(bar.operands[0])
    if node is bar and columns != terms_of(None):  # lme4 would make slopes of all that precedes
        raise Misread(bar.place, "a random term needs its parentheses, as in (1|g)")
    if not (columns.intercept or columns.products):
        raise Misread(node.place, "this random term has no effects; an intercept is (1|g)")
    return [RandomTerm(columns, x, bar.text == "|", node.place) for x in _factors(bar.operands[1])]


def _without_added(node: Node, added: list[Node]) -> Node | None:
    """What is left of a sum when its random terms and offsets are moved to `added`."""
    if node.bare.is_operator("|", "||") or node.is_call("offset"):
        added.append(node)
        return None
    if not node.is_operator("(", "+", "-"):
        return node
    summed = node.operands[:-1] if node.text == "-" else node.operands
    left = [rest for each in summed if (rest := _without_added(each, added))]
    left += node.operands[len(summed) :]
    return node._replace(operands=tuple(left)) if left else None


def _response_and_errors(node: Node) -> tuple[Variable, Variable | None]:
    if not node.is_operator("|"):
        return response(node), None
    measured, addition = node.operands
    if addition.is_call("trials", "rate", "thres"):
        raise Misread(addition.place, NORMAL_ONLY)
    if not addition.is_call("se"):
        cause = "only known standard errors are covered here, as in y | se(s)"
        raise Misread(addition.place, cause)
    return response(measured), measurement(arguments_of(addition)["x"])


def _checked(formula: Formula) -> Formula:
    count = len(set(formula.factors))
    if not count:
        raise InputError(f"the formula has no random term; add one, as in {EXAMPLE!r}")
    if count > MAX_FACTORS:
        raise InputError(f"the formula has {count} random factors, and the limit is {MAX_FACTORS}")
    if not (formula.fixed.intercept or formula.fixed.products):
        raise InputError("the formula has no intercept and no fixed term; it needs at least one")
    right = {name for each in formula.others for _, name in columns_in(each.value)}
    # A change, y - base, may well depend on the base.
    name, *more = {name for _, name in columns_in(formula.response.value)}
    if not more and name in right.union(*formula.factors):
        raise InputError(f"the formula uses its response, {name!r}, a second time")
    return formula


def _refusal(text: str, place: int, cause: str) -> InputError:
    rest = text[place:]
    shown = rest if len(rest) <= 24 else rest[:21] + "..."
    where = f"character {place + 1} ({shown!r})" if rest else "its end"
    return InputError(f"the formula, at {where}: {' '.join(cause.splitlines())}")


def parse(text: str) -> Formula:
    """Any formula that can be read, or an InputError that says where it cannot be."""
    if not isinstance(text, str) or "~" not in text:
        raise InputError(f"a formula is text with a '~', such as {EXAMPLE!r}")
    if len(text) > MAX_LENGTH:
        raise InputError(f"the formula is longer than {MAX_LENGTH:,} characters")
    try:
        left, right = sides_of(text)
        measured, errors = _response_and_errors(left)
        added: list[Node] = []
        fixed = terms_of(_without_added(right, added))
        offsets = [measurement(arguments_of(x)["x"]) for x in added if x.is_call("offset")]
        random = [term for x in added if not x.is_call("offset") for term in _random_terms(x)]
    except Misread as error:
        raise _refusal(text, error.place, error.cause) from None
    return _checked(Formula(measured, errors, fixed, tuple(dict.fromkeys(offsets)), tuple(random)))
