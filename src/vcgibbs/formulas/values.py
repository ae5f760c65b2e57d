"""A variable's value in each row, from an expression that `variables` has vetted.

Some functions depend on all the rows: `scale`, `poly` and summaries such as `mean`. `learnt`
replaces each by arithmetic with constants, so that new rows get the same transformation.
"""

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, logit

from vcgibbs.errors import InputError
from vcgibbs.formulas.syntax import number_text
from vcgibbs.model.data import Array
from vcgibbs.reading.columns import Labels, TypedColumns
from vcgibbs.reading.covariates import in_formula
from vcgibbs.reading.groups import LARGEST

# The functions that give a column, from its name. The last is for pi, which a column may hide.
READINGS = ("numbers", "labels", "either", "numbers or constant")


class Expression(NamedTuple):
    """One of this module's functions, of other expressions and of constants."""

    function: str
    arguments: tuple[Any, ...]


def _truth(test: Callable[..., Any]) -> Callable[..., Array]:
    """True is 1 and false is 0, and what is unknown stays so."""
    return lambda *values: np.where(np.isnan(sum(values)), np.nan, test(*values))


OF_ONE: dict[str, Callable[..., Any]] = {
    **{x: getattr(np, x) for x in ("log2", "log10", "log1p", "exp", "expm1", "sqrt", "abs")},
    **{x: getattr(np, x) for x in ("sin", "cos", "tan", "asin", "acos", "atan", "tanh", "atanh")},
    **{x: getattr(np, x) for x in ("sign", "floor", "round", "trunc")},
    "ceiling": np.ceil,
    "qlogis": logit,
    "plogis": expit,
}
ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "%%": np.mod,
    "%/%": np.floor_divide,
}
TESTS: dict[str, Callable[..., Any]] = {
    "<": _truth(np.less),
    ">": _truth(np.greater),
    "<=": _truth(np.less_equal),
    ">=": _truth(np.greater_equal),
    "==": _truth(np.equal),
    "!=": _truth(np.not_equal),
    "&": _truth(np.logical_and),
    "|": _truth(np.logical_or),
}
SUMMARIES: dict[str, Callable[..., Any]] = {
    "mean": np.mean,
    "median": np.median,
    "min": np.min,
    "max": np.max,
    "sd": lambda values: values.std(ddof=1) if len(values) > 1 else np.nan,
    "root mean square": lambda values: np.sqrt(values @ values / max(len(values) - 1, 1)),
}


def _orthogonal(x: Array, centres: Sequence[float], norms: Sequence[float]) -> Array:
    """The last polynomial of a three-term recurrence, which has a step for each centre."""
    before, last = 0 * x, 0 * x + 1 / norms[0]
    for centre, norm, next_norm in zip(centres, norms, norms[1:], strict=False):
        before, last = last, ((x - centre) * last - norm * before) / next_norm
    return last


_ON_NUMBERS: dict[str, Callable[..., Any]] = {
    **OF_ONE,
    **ARITHMETIC,
    **TESTS,
    "log": np.log,
    "pmin": np.minimum,
    "pmax": np.maximum,
    "ifelse": lambda test, yes, no: np.where(np.isnan(test), np.nan, np.where(test, yes, no)),
    "is one of": np.isin,
    "as.numeric": np.positive,
    "orthogonal": _orthogonal,
}


def days_of(text: str) -> float:
    """A date as R counts it; NaN if the text does not begin with one."""
    try:
        day = date(*map(int, text.partition(" ")[0].partition("T")[0].split("-")))
    except (TypeError, ValueError):
        return np.nan
    return (day - date(1970, 1, 1)).days if text[:4].isdecimal() else np.nan


_ON_LABELS: dict[str, Callable[..., Any]] = {
    "has a label of": lambda label, among: label in among,
    "as.Date": days_of,
}


def columns_in(expression: Any) -> Iterator[tuple[str, str]]:
    """Each column that it needs: one of READINGS, and its name."""
    if not isinstance(expression, Expression):
        return
    if expression.function in READINGS:
        yield expression.function, expression.arguments[0]
    for argument in expression.arguments:
        yield from columns_in(argument)


def _column(columns: dict[str, Any], name: str) -> Any:
    if name not in columns:
        raise InputError(f"the rows have no column {name!r}, which the formula needs")
    return columns[name]


@np.errstate(all="ignore")
def _evaluated(expression: Any, table: TypedColumns, with_left_out: bool = False) -> Any:
    """A constant, or a value for each row. What is not defined is NaN."""
    if not isinstance(expression, Expression):
        return expression
    function, arguments = expression
    if function == "numbers":
        column = _column(table.numbers, *arguments)
        return column.origin + np.append(column.offsets, column.left_out if with_left_out else [])
    if function in _ON_LABELS:
        (_, (name,)), *others = arguments
        if with_left_out and table.dropped:
            raise InputError(
                f"a summary of the text in {name!r} needs rows that are left out for a gap; "
                "remove those rows, or save the numbers as a column"
            )
        labels = _column(table.labels, name)
        by_level = [_ON_LABELS[function](level, *others) for level in labels.levels]
        return np.array(by_level, float)[labels.codes]
    return _ON_NUMBERS[function](*[_evaluated(x, table, with_left_out) for x in arguments])


def numbers_of(expression: Expression, table: TypedColumns, name: str) -> Array:
    """The values of a learnt expression, which is called `name` if one of them cannot be used."""
    values = np.broadcast_to(_evaluated(expression, table), len(table.lines)).astype(float)
    if (bad := ~(abs(values) < LARGEST)).any():
        row = int(bad.argmax())
        cells = {
            column: f"{_evaluated(Expression(how, (column,)), table)[row]:g}"
            if how == "numbers"
            else repr(table.labels[column].levels[table.labels[column].codes[row]])
            for how, column in columns_in(expression)
        }
        where = " and ".join(f"{column!r} is {cell}" for column, cell in cells.items())
        fault = "is beyond 1e100" if np.isfinite(values[row]) else "is not a finite number"
        raise InputError(f"{name!r} {fault} on line {table.lines[row]}, where {where}")
    return values


def labels_of(expression: Expression, table: TypedColumns, name: str) -> Labels:
    """The categories that a learnt expression makes: of a column, of truths or of numbers."""
    function, (inner,) = expression
    if function == "labels":
        return _column(table.labels, inner)
    values, codes = np.unique(numbers_of(inner, table, name), return_inverse=True)
    texts = [str(bool(x)).upper() if function == "truths" else number_text(x) for x in values]
    # Numbers that are written alike are one level, as in R.
    places = {text: i for i, text in enumerate(dict.fromkeys(texts))}
    return Labels(np.array([places[text] for text in texts])[codes], list(places), list(places))


def _all_values(expression: Any, table: TypedColumns) -> Array:
    """R transforms a column before it drops any row, so those that were dropped count too."""
    values = np.atleast_1d(_evaluated(expression, table, with_left_out=True)).astype(float)
    values = values[abs(values) < LARGEST]
    return values if len(values) else np.zeros(1)  # the rows at fault are named later


def _check_as_numeric(name: str, table: TypedColumns) -> None:
    kind, levels, *_ = table.numbers[name].type
    are_positions = levels and list(levels) == [str(i + 1) for i in range(len(levels))]
    if kind == "categories" and not are_positions:
        raise InputError(
            f"{name!r} is a factor, of which as.numeric() in R gives the levels' positions; for "
            f"the numbers in its labels, write as.numeric(as.character({in_formula(name)}))"
        )


def learnt(expression: Any, table: TypedColumns) -> Any:
    """An expression whose value in a row depends on that row alone."""
    if not isinstance(expression, Expression):
        return expression
    function, arguments = expression.function, [learnt(x, table) for x in expression.arguments]
    if function == "numbers or constant":
        return Expression("numbers", ("pi",)) if "pi" in table.numbers else np.pi
    if function == "as.numeric":
        _check_as_numeric(arguments[0].arguments[0], table)
    if function in SUMMARIES:
        return float(SUMMARIES[function](_all_values(arguments[0], table)))
    if function != "scale":
        return Expression(function, tuple(arguments))
    inner, centre, spread, name = arguments  # True for one that is to be found
    if centre is True:
        centre = learnt(Expression("mean", (inner,)), table)
    centred = Expression("-", (inner, centre))
    if spread is True:
        if np.ptp(_all_values(inner, table)) == 0:
            numbers_of(inner, table, name)
            raise InputError(f"{name!r} cannot be scaled, since it is constant")
        spread = learnt(Expression("root mean square", (centred,)), table)
    return Expression("/", (centred, spread))


def polynomials(inner: Expression, degree: int, table: TypedColumns, name: str) -> list[Expression]:
    """The columns of R's `poly`: orthonormal in the table's rows, by Stieltjes's recurrence."""
    numbers_of(inner, table, name)
    x = _all_values(inner, table)
    if degree >= (distinct := len(np.unique(x))):
        raise InputError(f"{name!r} needs {degree + 1} different values, and has {distinct}")
    middle = float(x.mean())
    inner, x = Expression("-", (inner, middle)), x - middle
    centres: tuple[float, ...] = ()
    norms: tuple[float, ...] = (len(x) ** 0.5,)
    for _ in range(degree):
        centres += (float(x @ _orthogonal(x, centres, norms) ** 2),)
        norms += (float(np.linalg.norm(_orthogonal(x, centres, (*norms, 1.0)))),)
    return [Expression("orthogonal", (inner, centres[: k + 1], norms)) for k in range(degree)]
