"""The matrix X of the fixed terms, with categories coded as R codes them by default."""

import math
from collections.abc import Sequence
from contextlib import suppress
from itertools import product

import numpy as np
from scipy.linalg import solve_triangular

from vcgibbs.errors import InputError
from vcgibbs.formulas.parse import Formula, Term, Variable
from vcgibbs.model.coding import Categories, Coding, Part
from vcgibbs.model.data import Array
from vcgibbs.model.mixed.problem import MAX_COEFFICIENTS
from vcgibbs.model.parameters import INTERCEPT, coefficient_name
from vcgibbs.reading.columns import Labels, TypedColumns
from vcgibbs.reading.groups import LARGEST
from vcgibbs.wording import listed

MAX_ENTRIES = 10**8
COLLINEAR = 1e-9  # the least share of a column's length that the columns before it must leave


def refuse_rows(bad: Array, table: TypedColumns, values: Array, rule: str) -> None:
    """Name the first row that breaks a rule."""
    if bad.any():
        first = int(bad.argmax())
        raise InputError(f"{rule}, but line {table.lines[first]} has {values[first]:g}")


@np.errstate(all="ignore")
def values_of(variable: Variable, table: TypedColumns) -> Array:
    """A numeric variable's value in each row."""
    offsets, origin, left_out = table.numbers[variable.column]
    name, rows = repr(variable.name), len(offsets)
    offsets = np.append(offsets, left_out)  # R scales a column before it drops any row
    for step in variable.steps:
        values = origin + offsets
        if step == "scale":
            known = offsets[np.isfinite(offsets)]
            if np.ptp(known) == 0:
                raise InputError(f"{name} cannot be scaled, since it is constant")
            offsets = (offsets - known.mean()) / known.std(ddof=1)
        elif step == "log":
            refuse_rows(values[:rows] <= 0, table, values, f"{name} needs values above 0")
            offsets = np.log(values)
        elif step == "sqrt":
            refuse_rows(values[:rows] < 0, table, values, f"{name} needs values of 0 or more")
            offsets = np.sqrt(values)
        elif step == "as.numeric":
            offsets = values
        else:
            offsets = values ** int(step)
        origin = 0.0
        refuse_rows(
            ~(abs(offsets[:rows]) < LARGEST), table, offsets, f"{name} must be within 1e100"
        )
    return origin + offsets[:rows]


def _sorted_codes(labels: Labels) -> list[int]:
    """The file's own order, or else numbers by size and words as in a dictionary."""
    keys: Sequence[float | tuple[str, str]]
    if labels.order:
        place = {level: i for i, level in enumerate(labels.order)}
        keys = [place.get(level, math.inf) for level in labels.levels]
    else:
        keys = [(level.casefold(), level.swapcase()) for level in labels.levels]
        if labels.type.kind != "text":
            with suppress(ValueError):
                keys = [float(level.replace(",", ".")) for level in labels.levels]
    return sorted(range(len(keys)), key=keys.__getitem__)


def _is_categorical(variable: Variable, table: TypedColumns) -> bool:
    return variable.is_factor or variable.column not in table.numbers


def _coding(formula: Formula, table: TypedColumns) -> list[tuple[Term, list[Sequence[int | None]]]]:
    """For each variable of each term, the levels that get a column; [None] for a number.

    The first level is left out if the term without that variable is already in the model
    (Chambers and Hastie, 1992). With no intercept, the first categorical variable keeps it.
    """
    found, has_constant = [], formula.intercept
    for i, term in enumerate(formula.terms):
        choices: list[Sequence[int | None]] = []
        for variable in term:
            if not _is_categorical(variable, table):
                choices.append([None])
                continue
            labels, rest = table.labels[variable.column], set(term) - {variable}
            if len(labels.levels) == 1:
                only = labels.levels[0]
                raise InputError(f"the fixed term {variable.name!r} has only one level, {only!r}")
            covered = not rest or any(rest <= set(earlier) for earlier in formula.terms[:i])
            choices.append(_sorted_codes(labels)[covered and has_constant :])
            has_constant = True
        found.append((term, choices))
    return found


def _categories(
    coding: list[tuple[Term, list[Sequence[int | None]]]], table: TypedColumns
) -> dict[str, Categories]:
    found: dict[str, Categories] = {}
    for term, choices in coding:
        for variable, chosen in zip(term, choices, strict=True):
            if _is_categorical(variable, table):
                labels = table.labels[variable.column]
                levels = tuple(labels.levels[code] for code in _sorted_codes(labels))
                found.setdefault(variable.name, Categories(levels, None))
                if len(chosen) < len(levels):
                    kind = labels.type
                    found[variable.name] = Categories(
                        levels, levels[0], kind.contrasts, kind.has_lost_order
                    )
    return found


def _check_size(widths: dict[str, int], count: int, rows: int) -> None:
    widest = max(widths, key=widths.__getitem__, default="")
    most = f"; {widest!r} has {widths[widest]:,} of them" if widest else ""
    if count > MAX_COEFFICIENTS:
        raise InputError(
            f"{count:,} coefficients are past the limit of {MAX_COEFFICIENTS}{most}. "
            "A factor with so many levels can be random, as in (1|g)"
        )
    if count * rows > MAX_ENTRIES:
        raise InputError(f"{rows:,} rows times {count} coefficients is past the limit of 1e8{most}")
    if count >= rows:
        raise InputError(f"{rows} rows are too few for a variance and {count} coefficients{most}")


def _check_rank(x: Array, names: list[str], intercept: bool) -> None:
    """Centring first keeps a covariate with many leading digits apart from the intercept."""
    columns = x[:, intercept:]
    for name, column in zip(names, columns.T, strict=True):
        low, high = column.min(), column.max()
        if low == high == 0:
            raise InputError(f"{name!r} is 0 in every row, so its coefficient cannot be estimated")
        if intercept and high - low <= 1e-15 * abs(high):
            raise InputError(f"{name!r} is constant, so it is collinear with the intercept")
        if not 1 / LARGEST < max(-low, high) < LARGEST:
            raise InputError(f"the size of {name!r} must be from 1e-100 to 1e100; change its unit")
    if len(names) < 2:
        return
    means = intercept * columns.mean(axis=0)
    lengths = np.linalg.norm(columns - means, axis=0)
    root = np.asarray(np.linalg.qr((columns - means) / lengths, mode="r"))
    means = means / lengths
    for j in np.flatnonzero(abs(np.diag(root)) < COLLINEAR):
        weights = solve_triangular(root[:j, :j], root[:j, j])
        others = [repr(names[i]) for i in np.flatnonzero(abs(weights) > 1e-6 * abs(weights).max())]
        others = others if len(others) <= 6 else [*others[:5], f"{len(others) - 5} more"]
        if abs(means[j] - weights @ means[:j]) > 1e-6 / math.sqrt(len(x)):
            others.append("the intercept")
        raise InputError(
            f"the coefficients are collinear: {names[j]!r} follows from {listed(others)}; "
            "leave a term out"
        )


def fixed_effects(formula: Formula, table: TypedColumns) -> tuple[Array, Coding]:
    """X, of full rank and indexed (row, coefficient), and what its columns stand for."""
    coding, rows = _coding(formula, table), len(table.lines)
    widths = {
        ":".join(variable.name for variable in term): math.prod(map(len, choices))
        for term, choices in coding
    }
    count = formula.intercept + sum(math.prod(map(len, choices)) for _, choices in coding)
    _check_size(widths, count, rows)
    x, names = np.ones((rows, count), order="F"), list[str]()
    columns: dict[str, tuple[Part, ...]] = {INTERCEPT: ()} if formula.intercept else {}
    for term, choices in coding:
        for levels in product(*reversed(choices)):  # the first variable changes fastest
            column, parts = x[:, formula.intercept + len(names)], []
            for variable, level in zip(term, reversed(levels), strict=True):
                if level is None:
                    with np.errstate(over="ignore"):
                        column *= values_of(variable, table)
                    parts.append(Part(variable.name, variable.written))
                else:
                    labels = table.labels[variable.column]
                    column *= labels.codes == level
                    parts.append(Part(variable.name, variable.written, labels.levels[level]))
            names.append(":".join(part.name for part in parts))
            columns[coefficient_name(names[-1])] = tuple(parts)
    _check_rank(x, names, formula.intercept)
    if len(set(names)) < len(names):
        raise InputError("two coefficients would have the same name; rename a column")
    return x, Coding(columns, _categories(coding, table))
