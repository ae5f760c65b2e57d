"""The two layouts of a table: a row an observation, or a column a group."""

import math
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from vcgibbs.errors import InputError
from vcgibbs.model.data import Array, Groups
from vcgibbs.reading.files import Row
from vcgibbs.reading.groups import from_observations, refuse_total, without_totals
from vcgibbs.reading.headers import Table, filled, position
from vcgibbs.reading.numbers import Measurements, parse


def _aligned(table: Table) -> Iterator[Row]:
    width = len(table.header)
    for line, cells in table.sheet.rows:
        if len(cells) != width:
            if filled(cells[width:]):
                raise InputError(
                    f"line {line} has {len(cells)} cells and the header has {width}; "
                    "is there an unquoted delimiter or decimal comma?"
                )
            cells = [*cells, *[""] * (width - len(cells))]
        yield line, cells


def read_long(table: Table, group: str, response: str, decimal: str | None) -> Groups:
    """A row an observation. One without a label or a value is counted as dropped."""
    at_label, at_value = position(table.header, group), position(table.header, response)
    if at_label == at_value:
        raise InputError("the group and the response must be different columns")
    values, name = Measurements(decimal, table.sheet.delimiter), table.header[at_value]
    labels: dict[Any, int] = {}
    codes, dropped = array("q"), 0
    for line, cells in _aligned(table):
        label = cells[at_label]
        if str(label).strip() and values.add(cells[at_value], line, name):
            codes.append(labels.setdefault(label, len(labels)))
        elif filled(cells):
            dropped += 1
    return without_totals(from_observations(list(labels), codes, *values.finish(), dropped))


def _group_columns(table: Table, columns: Sequence[str]) -> list[int]:
    header = table.header
    named = [position(header, name) for name in columns]
    chosen = named or [i for i, name in enumerate(header) if name]
    for name, times in Counter(header[i] for i in chosen).most_common(1):
        if times > 1:
            raise InputError(f"{times} of the columns are called {name!r}")
    if table.from_sheet and not columns:
        numbers = [parse(header[i]) for i in chosen]
        if all(numbers) and np.any(np.diff([float(x[0]) for x in numbers if x]) != 1):
            raise InputError("the header is all numbers; add one, or name the groups (--columns)")
        for i in chosen:
            refuse_total(header[i], "the column")
    return chosen


def _refuse_stowaways(names: list[str], columns: list[Array], named: bool) -> None:
    """Row numbers and unlabelled totals are numbers too."""
    for name, own in zip([] if named else names[:2], columns, strict=False):
        counting = len(own) > 2 and own[0] == round(own[0]) and np.allclose(np.diff(own), 1)
        if counting and (name == names[0] or own[0] in (0, 1)):
            raise InputError(f"{name!r} looks like row numbers; name the groups (--columns)")
    if all(len(own) > 2 and own[-1] and math.isclose(own[-1], own[:-1].sum()) for own in columns):
        raise InputError("the last row is the sum of the others; remove it")


def read_wide(table: Table, columns: Sequence[str], decimal: str | None) -> Groups:
    """A column a group. Blanks at the foot of a column are no data; other gaps count as dropped."""
    chosen = _group_columns(table, columns)
    names, values = [table.header[i] for i in chosen], Measurements(decimal, table.sheet.delimiter)
    # Columns on the left hold row names; values under a later blank header are in doubt.
    first = min(chosen, default=0)
    unnamed = [i for i, name in enumerate(table.header) if not (name or columns) and i > first]
    codes, dropped, blanks = array("q"), 0, [0] * len(chosen)
    for line, cells in (row for row in _aligned(table) if filled(row[1])):
        for cell in cells[: first + 1]:
            refuse_total(cell, f"line {line}:")
        if filled([cells[i] for i in unnamed]):
            raise InputError(f"line {line} has a value in a column with no name")
        for code, i in enumerate(chosen):
            if not str(cells[i]).strip():
                blanks[code] += 1
                continue
            dropped, blanks[code] = dropped + blanks[code], 0
            if values.add(cells[i], line, names[code]):
                codes.append(code)
            else:
                dropped += 1
    origin, offsets = values.finish()
    groups = from_observations(names, codes, origin, offsets, dropped)
    if table.from_sheet:
        in_order = origin + offsets[np.argsort(codes, kind="stable")]
        by_group = np.split(in_order, groups.sizes.cumsum()[:-1])
        _refuse_stowaways(list(groups.labels), by_group, bool(columns))
    return groups
