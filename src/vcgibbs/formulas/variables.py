"""What a variable of a formula may be. Each function is looked up in a table, and none is run."""

import math
from typing import Any, NamedTuple

from vcgibbs.errors import NORMAL_ONLY
from vcgibbs.formulas.syntax import Misread, Node, written
from vcgibbs.formulas.values import (
    ARITHMETIC,
    OF_ONE,
    TESTS,
    Expression,
    columns_in,
    days_of,
)

MAX_DEGREE = 20
_SUMMARIES = ("mean", "sd", "median", "min", "max")
_AS_NUMBERS = ("as.numeric", "as.double", "as.integer")
_AS_CATEGORIES = ("factor", "as.factor", "as.character", "C", "ordered", "as.ordered")
# Each function's arguments, in R's order. Those after the bar need not be given.
_ARGUMENTS = {
    **dict.fromkeys([*OF_ONE, *_AS_NUMBERS, *_AS_CATEGORIES, "I", "as.Date", "offset", "se"], "x"),
    **dict.fromkeys(_SUMMARIES, "x | na.rm"),
    **dict.fromkeys(["pmin", "pmax"], "x y"),
    **dict.fromkeys(["factor", "ordered"], "x | levels"),
    "log": "x | base",
    "ifelse": "test yes no",
    "scale": "x | center scale",
    "poly": "x | degree raw",
    "relevel": "x ref",
}


class Variable(NamedTuple):
    """What a term multiplies: numbers, categories, or the several columns of a polynomial.

    Attributes:
        name: As in a coefficient's name, where `factor(w)` is `w`.
        written: As R would print it.
        value: Its function is `labels`, `truths` or `levels of` for categories; `either` for a
            column that is what its table says; and `poly` for a polynomial.
        first: Levels that the formula puts before any others.
        has_others: False if the formula lists all the levels.
        calls: The functions that made categories of it, on which R's coding depends.
    """

    name: str
    written: str
    value: Expression
    first: tuple[str, ...] = ()
    has_others: bool = True
    calls: tuple[str, ...] = ()


def arguments_of(call: Node) -> dict[str, Node]:
    """By name, matched as R matches them."""
    if call.text not in _ARGUMENTS:
        if call.operands[0].is_operator("|", "||"):
            raise Misread(call.place, "expected '+' between this and the random term")
        cause = f"{call.text}() is not covered; the manual's page on formulas lists the functions"
        raise Misread(call.place, cause)
    needed, _, optional = (part.split() for part in _ARGUMENTS[call.text].partition("|"))
    named = [each for each in call.operands if each.keyword]
    unnamed = [each for each in call.operands if not each.keyword]
    free = [name for name in needed + optional if name not in (each.keyword for each in named)]
    given = {each.keyword: each for each in named} | dict(zip(free, unnamed, strict=False))
    if len(given) < len(call.operands) or not set(needed) <= set(given) <= {*needed, *optional}:
        covered = ", ".join(needed + optional)
        raise Misread(call.place, f"only {call.text}({covered}) is covered")
    return given


def _switch(node: Node) -> bool | None:
    """TRUE or FALSE, which an option may shorten to a letter; None if it is neither."""
    words = {"TRUE": True, "T": True, "FALSE": False, "F": False}
    return words.get(node.text) if node.kind in ("truth", "name") else None


def _constants(node: Node) -> list[Node]:
    """One label or number, or several in c()."""
    found = []
    for each in node.operands if node.is_call("c") else [node]:
        if each.is_operator("-") and [x.kind for x in each.operands] == ["number"]:
            each = Node("number", written(each), each.place)
        if each.kind not in ("text", "number", "truth") or (node.is_call("c") and each.keyword):
            raise Misread(each.place, 'expected a label or several, as in "a" or c("a", "b")')
        found.append(each)
    return found


def _labels(node: Node) -> Expression:
    """A column that is compared with text, or read as a date."""
    node = node.bare
    if node.is_call(*_AS_CATEGORIES) and len(node.operands) == 1:
        return _labels(node.operands[0])
    if node.kind != "name":
        raise Misread(node.place, "expected a column of text")
    return Expression("labels", (node.text,))


def _operation(node: Node) -> Any:
    sign, (left, *others) = node.text, node.operands
    if not others:
        inner = numeric(left)
        signed = {"-": Expression("*", (-1.0, inner)), "!": Expression("==", (inner, 0.0))}
        return signed.get(sign, inner)
    (right,) = others
    if sign in ("==", "!=") and "text" in (left.kind, right.kind):
        column, label = (right, left) if left.kind == "text" else (left, right)
        has_it = Expression("has a label of", (_labels(column), (label.text,)))
        return Expression(sign, (has_it, 1.0))
    if sign == "%in%":
        among = _constants(right)
        if any(each.kind == "text" for each in among):
            return Expression("has a label of", (_labels(left), tuple(x.text for x in among)))
        return Expression("is one of", (numeric(left), tuple(map(numeric, among))))
    if sign not in ARITHMETIC | TESTS:
        raise Misread(node.place, f"{sign!r} is not covered in arithmetic")
    return Expression(sign, (numeric(left), numeric(right)))


def _as_numbers(function: str, inner: Node) -> Any:
    if inner.kind == "name":
        value = Expression("as.numeric", (Expression("numbers", (inner.text,)),))
    elif inner.is_call("as.character"):
        value = numeric(arguments_of(inner)["x"])
    else:
        value = numeric(inner)
    return Expression("trunc", (value,)) if function == "as.integer" else value


def _as_date(inner: Node) -> Any:
    if inner.kind != "text":
        return Expression("as.Date", (_labels(inner),))
    if math.isnan(days := days_of(inner.text)):
        raise Misread(inner.place, 'expected a date such as "2023-03-04"')
    return float(days)


def _scale_option(node: Node | None, when_off: float) -> Any:
    """True if the centre or the spread is to be found."""
    switch = True if node is None else _switch(node)
    return numeric(node) if node and switch is None else switch or when_off


def _call(node: Node) -> Any:
    function, given = node.text, arguments_of(node)
    if function in (*_AS_CATEGORIES, "relevel"):
        raise Misread(node.place, f"numbers are needed here, and {function}() gives categories")
    if function in ("poly", "offset", "se"):
        raise Misread(node.place, f"{function}() cannot stand here")
    if function in _AS_NUMBERS:
        return _as_numbers(function, given["x"].bare)
    if function == "as.Date":
        return _as_date(given["x"])
    if function in ("ifelse", "pmin", "pmax"):
        return Expression(function, tuple(numeric(given[x]) for x in _ARGUMENTS[function].split()))
    inner = numeric(given["x"])
    if function == "scale":
        options = _scale_option(given.get("center"), 0.0), _scale_option(given.get("scale"), 1.0)
        return Expression("scale", (inner, *options, written(node)))
    if "na.rm" in given and _switch(given["na.rm"]) is None:
        raise Misread(node.place, f"{function}() sums up one column; pmin() and pmax() compare two")
    if "base" in given and written(given["base"]) in ("2", "10"):
        return Expression(f"log{given['base'].text}", (inner,))  # exact at the base's powers
    if "base" in given:
        logs = (Expression("log", (each,)) for each in (inner, numeric(given["base"])))
        return Expression("/", tuple(logs))
    return inner if function == "I" else Expression(function, (inner,))


def numeric(node: Node) -> Any:
    """A number, or an expression that gives one for each row."""
    if node.kind == "number":
        return float(node.text)
    if node.kind == "truth":
        return float(node.text == "TRUE")
    if node.kind == "text":
        cause = "text can only be compared with a column; a column's name goes in `backticks`"
        raise Misread(node.place, cause)
    if node.kind == "name":
        return Expression("numbers or constant" if node.text == "pi" else "numbers", (node.text,))
    return _call(node) if node.kind == "call" else _operation(node)


def _of_columns(node: Node) -> Expression:
    """As `numeric`, for what must differ between rows."""
    value = numeric(node)
    if not any(columns_in(value)):
        cause = "expected a column; arithmetic goes in I(), and a name like a number in `backticks`"
        raise Misread(node.place, cause)
    return Expression("numbers", (node.text,)) if node.kind == "name" else value


def _is_test(node: Node) -> bool:
    if node.is_call("I") or node.is_operator("("):
        return _is_test(node.operands[0])
    return node.is_operator(*TESTS, "!", "%in%")


def _categorical(node: Node) -> Variable:
    """What a call such as `factor` makes of this node."""
    node = node.bare
    if node.kind == "name":
        return Variable(node.text, node.text, Expression("labels", (node.text,)))
    if not node.is_call(*_AS_CATEGORIES, "relevel"):
        value = Expression("truths" if _is_test(node) else "levels of", (_of_columns(node),))
        return Variable(written(node), written(node), value)
    given = arguments_of(node)
    inner = _categorical(given["x"])._replace(written=written(node))
    if chosen := given.get("levels") or given.get("ref"):
        labels = _constants(chosen)
        if "ref" in given and [each.kind for each in labels] != ["text"]:
            raise Misread(chosen.place, 'expected one level, in quotation marks, as in "a"')
        first = [each.text for each in labels] + list(inner.first if "ref" in given else ())
        has_others = inner.has_others and "ref" in given
        inner = inner._replace(first=tuple(dict.fromkeys(first)), has_others=has_others)
    return inner._replace(calls=(*inner.calls, node.text))


def _polynomial(node: Node) -> Expression:
    given = arguments_of(node)
    degree = given.get("degree", Node("number", "1", node.place))
    if degree.kind != "number" or float(degree.text) not in range(1, MAX_DEGREE + 1):
        raise Misread(degree.place, f"the degree must be a whole number from 1 to {MAX_DEGREE}")
    is_raw = _switch(given["raw"]) if "raw" in given else False
    if is_raw is None:
        raise Misread(given["raw"].place, "expected TRUE or FALSE")
    return Expression("poly", (_of_columns(given["x"]), int(degree.text), is_raw))


def covariate(node: Node) -> Variable:
    """A variable on the right of the tilde."""
    text = written(node)
    if node.kind == "name":
        return Variable(text, text, Expression("either", (text,)))
    if node.is_call(*_AS_CATEGORIES, "relevel") or _is_test(node):
        return _categorical(node)
    return Variable(text, text, _polynomial(node) if node.is_call("poly") else _of_columns(node))


def measurement(node: Node) -> Variable:
    """A variable that must be numbers: an offset, or a standard error."""
    return Variable(written(node), written(node), _of_columns(node))


def response(node: Node) -> Variable:
    """The variable on the left of the tilde."""
    if node.is_call("cbind", "Surv", *_AS_CATEGORIES) or _is_test(node):
        raise Misread(node.place, f"the response must be one measurement a row; {NORMAL_ONLY}")
    return measurement(node.bare)
