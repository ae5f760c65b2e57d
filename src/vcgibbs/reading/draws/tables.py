"""Draws in a table: a column a variable, or one column of names and one of values."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from vcgibbs.errors import InputError
from vcgibbs.model.data import Array
from vcgibbs.reading.cells import Sheet, filled, label_text, labels_of
from vcgibbs.reading.numbers import Cells, is_number, plain_numbers, proven_mark

CHAIN_COLUMNS = ("chain", "chains", "chain_id")  # in any case; also as .chain and chain__
DRAW_COLUMNS = ("iteration", "iter", "draw")
NAME_COLUMNS = ("parameter", "variable", "term", "name", "key")
_CHAIN_IN_NAME = (
    r"(?i)(?:chain[:._ ]?|(?-i:X)?)(?P<chain>\d+)[._:](?P<name>.+)",
    r"(?i)(?P<name>.+)[._:]chain[:._ ]?(?P<chain>\d+)",
)


class Source(NamedTuple):
    """Some variables' draws, not yet read.

    Attributes:
        names: The variables.
        read: Gives those asked for, each indexed (chain, draw).
        ordered: Whether anything numbers the chains or the draws.
        has_labels: Whether a vector's elements can be known by their labels.
    """

    names: Sequence[str]
    read: Callable[[Sequence[str]], list[Array]]
    ordered: bool = True
    has_labels: bool = True


def numbering(names: Iterable[object], known: Sequence[str]) -> int | None:
    """The position of the column that has one of the known names."""
    bare = [str(name).strip("._").casefold() for name in names]
    return next((bare.index(name) for name in known if name in bare), None)


def same_lengths(lengths: Sequence[int], labels: Sequence[object]) -> None:
    """Refuse chains of different lengths, and name the shortest and the longest."""
    short, long = int(np.argmin(lengths)), int(np.argmax(lengths))
    if lengths[short] < lengths[long]:
        raise InputError(
            f"the chains differ in length: {labels[short]} has {lengths[short]:,} draws and "
            f"{labels[long]} has {lengths[long]:,}; is a file truncated?"
        )


class _Table(NamedTuple):
    sheet: Sheet
    line: int  # of the header
    header: list[str]
    decimal: str | None
    chain: int | None  # the positions of the columns that number them
    draw: int | None

    def load(self, positions: Iterable[int]) -> pl.DataFrame:
        # A row that is cut short shows in the last column.
        last = max(i for i, name in enumerate(self.header) if name)
        wanted = sorted({i for i in (*positions, self.chain, self.draw, last) if i is not None})
        chunks = [x for x in self.sheet.chunks(self.line, len(self.header), wanted) if len(x)]
        if not chunks:
            raise InputError("it has no draws")
        rows = pl.concat(chunks, how="vertical_relaxed")
        ends = labels_of(rows[str(last)].tail(2)).to_list()
        if self.sheet.delimiter and ends[0] and not ends[-1]:
            raise InputError(f"line {rows['line'][-1]} ends early; is the file truncated?")
        return rows

    def numbers(self, rows: pl.DataFrame, positions: Sequence[int]) -> Array:
        """Indexed (column, row)."""
        cells = Cells.of(rows, positions, self.header)
        values = cells.values
        if not values.dtype.is_float():
            # Programs write no thousands separators, so 9.838 is what it seems.
            seen = "," if values.str.contains(",", literal=True).any() else "."
            given = self.decimal if self.sheet.delimiter != "," else None
            values = plain_numbers(cells, proven_mark(values) or given or seen).cast(pl.Float64)
        if values.has_nulls():
            place = cells.first(values.is_null())
            raise InputError(f"{place} is not a value; is the file truncated or ragged?")
        return values.to_numpy().reshape(len(positions), -1)

    def chains(self, rows: pl.DataFrame, positions: Sequence[int]) -> Array:
        """Indexed (column, chain, draw). A draw may be repeated, as on a row for each group."""
        values, lines = self.numbers(rows, positions), rows["line"].to_numpy()
        labels = labels_of(rows[str(self.chain)]) if self.chain is not None else None
        if labels is None:
            labels = pl.repeat("1", len(rows), eager=True)
        elif (labels == "").any():
            line = lines[(labels == "").arg_true()[0]]
            raise InputError(f"line {line} names no chain; is the file truncated or ragged?")
        # Sorted, so that every variable of a long table has its chains in one order.
        names = sorted(labels.unique(), key=lambda name: (len(name), name))
        codes = labels.cast(pl.Enum(names)).to_physical().to_numpy()
        draws = lines if self.draw is None else self.numbers(rows, [self.draw])[0]
        order = np.lexsort([draws, codes])
        repeats = np.flatnonzero((np.diff(draws[order]) == 0) & (np.diff(codes[order]) == 0)) + 1
        differs = (values[:, order[repeats]] != values[:, order[repeats - 1]]).any(axis=0)
        if differs.any():
            line = lines[order[repeats[differs][0]]]
            hint = "" if self.chain is not None else "; name the column of chains 'chain'"
            raise InputError(f"line {line} repeats the number of an earlier draw{hint}")
        order = np.delete(order, repeats)
        same_lengths(np.bincount(codes[order]).tolist(), [f"chain {name!r}" for name in names])
        return values[:, order.reshape(len(names), -1)]


def _header(sheet: Sheet) -> tuple[int, list[str]]:
    """The first of the fullest rows before the numbers: a title may come before it."""
    if not sheet.top:
        raise InputError("it is empty")
    numeric = (
        i for i, (_, row) in enumerate(sheet.top) if 2 * sum(map(is_number, row)) >= filled(row)
    )
    first = 1 if sheet.is_frame else next(numeric, 1)
    if first == 0:
        raise InputError("its first row must name the variables, and has numbers")
    line, cells = max(sheet.top[:first], key=lambda row: filled(row[1]))
    return line, [label_text(cell) for cell in cells]


def _columns_by_variable(header: list[str]) -> dict[str, dict[str, list[int]]]:
    """By variable and chain, the positions. Names such as chain2.mu hold their chain."""
    columns: dict[str, dict[str, list[int]]] = {}
    plain = set(header)  # beside X2, the name X1:X2 is an interaction
    for i, cell in enumerate(header):
        matches = (re.fullmatch(x, cell) for x in _CHAIN_IN_NAME)
        found = next((x for x in matches if x and x["name"] not in plain), None)
        name, chain = found.group("name", "chain") if found else (cell, "")
        if name:
            columns.setdefault(name, {}).setdefault(chain, []).append(i)
    return columns


def _read_wide(
    table: _Table, columns: dict[str, dict[str, list[int]]], wanted: Sequence[str]
) -> list[Array]:
    if repeated := [x for x in wanted if any(len(at) > 1 for at in columns[x].values())]:
        raise InputError(f"several columns are named {repeated[0]!r}")
    positions = [at for name in wanted for _, (at,) in sorted(columns[name].items())]
    chains = iter(table.chains(table.load(positions), positions))
    return [np.concatenate([next(chains) for _ in columns[name]]) for name in wanted]


def _long_source(table: _Table, name: int, value: int, ordered: bool) -> Source:
    rows = table.load([name, value])
    parts = rows.with_columns(name=labels_of(rows[str(name)])).partition_by("name", as_dict=True)
    return Source(
        [str(key) for (key,) in parts],
        lambda wanted: [table.chains(parts[x,], [value])[0] for x in wanted],
        ordered,
    )


def table_source(sheet: Sheet, decimal: str | None = None) -> Source:
    """The variables of a table in any of its layouts."""
    line, header = _header(sheet)
    chain, draw = numbering(header, CHAIN_COLUMNS), numbering(header, DRAW_COLUMNS)
    table = _Table(sheet, line, header, decimal, chain, draw)
    ordered = chain is not None or draw is not None
    name, value = numbering(header, NAME_COLUMNS), numbering(header, ["value"])
    if name is not None and value is not None:
        return _long_source(table, name, value, ordered)
    columns = _columns_by_variable(header)
    ordered = ordered or any(len(chains) > 1 for chains in columns.values())
    return Source(list(columns), partial(_read_wide, table, columns), ordered)
