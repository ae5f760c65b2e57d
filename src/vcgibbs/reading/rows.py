"""The rows that a filter keeps, and their cells as typed columns, a block at a time."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from typing import NamedTuple, TypeVar

import numpy as np
import polars as pl

from vcgibbs.errors import InputError
from vcgibbs.model.data import Array
from vcgibbs.reading.cells import labels_of
from vcgibbs.reading.headers import Headed, position
from vcgibbs.reading.labels import GAP, Levels
from vcgibbs.reading.numbers import Cells, Measurements, decimal_mark
from vcgibbs.reading.summary_rows import SummaryRows
from vcgibbs.wording import several

Item = TypeVar("Item")


def _labels(table: Headed, chunk: pl.DataFrame, at: int) -> pl.Series:
    labels, meanings = labels_of(chunk[str(at)]), table.sheet.value_labels.get(at)
    return labels.replace(meanings) if meanings else labels


def _cells_meant(table: Headed, at: int, value: str) -> list[str]:
    """The value itself if a cell has it; or else the cells, such as 1.0, that are that number."""
    number = pl.Series([value]).cast(pl.Float64, strict=False).fill_nan(None)[0]
    equal: set[str] = set()
    examples: list[str] = []
    for chunk in table.chunks([at]):
        labels = _labels(table, chunk, at).unique(maintain_order=True)
        if value in labels:
            return [value]
        examples = examples or labels.head(10).to_list()
        if number is not None:
            near = labels.filter(labels.cast(pl.Float64, strict=False) == number)
            equal |= {x for x in near if Decimal(x) == Decimal(value)}
    if not equal:
        raise InputError(
            f"no row has {value!r} in the column {table.header[at]!r}, "
            f"whose first values are {', '.join(map(repr, examples))}"
        )
    return list(equal)


class Rows(NamedTuple):
    """A table, and how to read it.

    Attributes:
        where: By position, the cells to keep.
        conditions: The same as the user gave it, as COLUMN=VALUE.
        refuses_gaps: Whether a gap is an error. Otherwise its row is left out.
    """

    table: Headed
    where: Mapping[int, Sequence[str]]
    conditions: tuple[str, ...]
    decimal: str | None
    na_label: str | None
    refuses_gaps: bool = False

    def chunks(self, positions: Sequence[int]) -> Iterator[pl.DataFrame]:
        """These columns of the rows that pass the filter, and "line"."""
        for chunk in self.table.chunks([*positions, *self.where]):
            passes = [_labels(self.table, chunk, at).is_in(x) for at, x in self.where.items()]
            if len(chunk := chunk.filter(*passes) if passes else chunk):
                yield chunk

    def measurements(self, positions: Sequence[int], **how: bool) -> Measurements:
        """Unless it is given, the decimal mark takes a first look, seldom past the first chunk."""
        cells = (Cells.of(x, positions, self.table.header) for x in self.chunks(positions))
        mark = self.decimal or decimal_mark(cells, self.table.sheet.delimiter)
        unit = self.table.sheet.types(positions[0]).unit
        return Measurements(positions, self.table.header, mark, unit, **how)

    def hidden_note(self, count: int) -> list[str]:
        """The sentence that says how many hidden rows were read, if any were."""
        return [f"The data include {several(count, 'hidden row')} of the sheet."] * (count > 0)


def select(
    table: Headed, where: Sequence[tuple[str, str]], decimal: str | None, na_label: str | None
) -> Rows:
    """`where` has (column, value) pairs. A value that no row has is probably mistyped."""
    placed = [(position(table.header, name), value) for name, value in where]
    kept: dict[int, list[str]] = {}
    for at, value in placed:
        kept.setdefault(at, []).extend(_cells_meant(table, at, value))
    conditions = tuple(f"{table.header[at]}={x}" for at in kept for i, x in placed if i == at)
    return Rows(table, kept, conditions, decimal, na_label)


def _ahead(items: Iterator[Item]) -> Iterator[Item]:
    """The items, each made on another thread while the last is used."""
    with ThreadPoolExecutor(1) as worker:
        coming = worker.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = worker.submit(next, items, None)
            yield item


class Block(NamedTuple):
    """Some consecutive rows, typed. Each array's last axis is the row.

    Attributes:
        codes: For each column of labels, the levels.
        offsets: For each set of replicate columns, the values, with NaN for a gap.
    """

    lines: Array
    codes: list[Array]
    offsets: list[Array]


class Reader:
    """Types some columns. A row is kept if it has every label, and a value in each set of numbers.

    A set of numbers is one column, or several that hold replicates. The first is the response.

    Attributes:
        levels: The labels met in each column.
        numbers: Each set's origin.
        gaps: The rows left out so far, by the first column that they lacked.
        left_out: For each set of numbers, its values in those rows, if they were asked for.
    """

    def __init__(
        self,
        rows: Rows,
        labels: Sequence[int],
        numbers: Sequence[Measurements],
        keeps_left_out: bool = False,
    ) -> None:
        sheet, header = rows.table.sheet, rows.table.header
        self.levels = [Levels(sheet, at, header[at], rows.na_label) for at in labels]
        self.numbers = numbers
        self.gaps: Counter[str] = Counter()
        self.left_out: list[list[Array]] = [[] for _ in numbers]
        self._rows, self._labels, self._hidden = rows, labels, 0
        self._keeps_left_out = keeps_left_out
        self._summaries = SummaryRows()
        self._chosen = [*labels, *(at for each in numbers for at in each.positions)]
        # Columns on the left may number the replicates, or name the rows.
        reach = 0 if sheet.is_frame and labels else max(self._chosen)
        self._beside = [at for at in range(reach) if at not in self._chosen]

    @property
    def dropped(self) -> int:
        return self.gaps.total()

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences for the user, once the blocks have been read."""
        alike = [note for levels in self.levels for note in levels.lookalikes()]
        units = [f"{x.name!r} is counted in {x.unit}." for x in self.numbers if x.unit]
        return (*self._rows.hidden_note(self._hidden), *self._summaries.notes, *alike, *units)

    def _with_response(self) -> Iterator[tuple[pl.DataFrame, list[Array], list[Array]]]:
        """Each chunk's rows that have a response, their numbers, and those of the other rows."""
        for chunk in self._rows.chunks([*self._chosen, *self._beside]):
            offsets = [each.offsets(chunk) for each in self.numbers]
            if offsets and (empty := np.asarray(np.isnan(offsets[0]).all(axis=0))).any():
                self._check_gaps(self.numbers[0].name, chunk, empty)
                kept, others = ([x[:, rows] for x in offsets] for rows in (~empty, empty))
                yield chunk.filter(~empty), kept, others
            else:
                yield chunk, offsets, []

    def _check_gaps(self, name: str, chunk: pl.DataFrame, gaps: Array) -> None:
        if self._rows.refuses_gaps:
            raise InputError(f"line {chunk['line'][int(gaps.argmax())]} has no value for {name!r}")

    def _leave_out(self, name: str, count: int, offsets: Sequence[Array]) -> None:
        self.gaps[name] += count
        if self._keeps_left_out:
            for kept, values in zip(self.left_out, offsets, strict=True):
                kept.append(values)

    def blocks(self) -> Iterator[Block]:
        """Read the table, once."""
        hidden, header = self._rows.table.sheet.hidden(), self._rows.table.header
        columns = list(zip(self.levels, self._labels, strict=True))
        names = [*(x.name for x in self.numbers[1:]), *(header[at] for at in self._labels)]
        for chunk, offsets, others in _ahead(self._with_response()):
            if others:
                self._leave_out(self.numbers[0].name, others[0].shape[1], others)
            codes = [levels.codes(chunk[str(at)], chunk["line"]) for levels, at in columns]
            if offsets:
                suspects = [at for levels, at in columns if levels.has_summary_word]
                values = self.numbers[0].origin + offsets[0]
                self._summaries.check(chunk, values, suspects, self._beside)
            gaps = [*(np.isnan(x).all(axis=0) for x in offsets[1:]), *(x == GAP for x in codes)]
            block, kept = Block(chunk["line"].to_numpy(), codes, offsets), np.ones(len(chunk), bool)
            for name, gap in zip(names, gaps, strict=True):
                if (lost := gap & kept).any():
                    self._check_gaps(name, chunk, lost)
                    self._leave_out(name, int(lost.sum()), [x[:, lost] for x in offsets])
                    kept &= ~lost
            if not kept.all():
                block = Block(
                    block.lines[kept], [x[kept] for x in codes], [x[:, kept] for x in offsets]
                )
            self._hidden += int(np.isin(hidden, block.lines).sum()) if hidden else 0
            yield block
