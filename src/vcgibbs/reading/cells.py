"""What every format is turned into: sheets of numbered rows, read in chunks of text cells."""

import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date, time, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any, Literal, NamedTuple

import polars as pl

from vcgibbs.reading.times import MIDNIGHT, time_labels

SEARCHED_ROWS = 100  # for the header
CHUNK_CELLS = 2**21
# Starts a text that is beyond doubt: a number or time that was stored as one, or a quoted NA.
STORED = "\0"
NA_WORDS = ["NA", "N/A", "n/a", "NaN", "nan", "<NA>", "NULL", "null", "."]  # gaps, or labels
RULED = "-=_─`+|: \t"  # what a line across a table is drawn with

Row = tuple[int, Sequence[str]]  # the line's number, and its cells


class ColumnType(NamedTuple):
    """What a table says of a whole column. A text file or a workbook says nothing.

    Attributes:
        kind: Times are numbers. Truth values are categories, unless they were read as 0 and 1.
        levels: The categories in the table's own order, if it has one.
        contrasts: "polynomial" or "custom", if R would not compare each level with the first.
        has_lost_order: Whether the levels may have an order that could not be read.
        unit: What the numbers count, if they are times that R stores as numbers.
    """

    kind: Literal["numbers", "text", "categories", "truths"] | None = None
    levels: Sequence[str] = ()
    contrasts: str | None = None
    has_lost_order: bool = False
    unit: str = ""


class Sheet(NamedTuple):
    """One table of cells, whatever its format.

    Attributes:
        name: None unless the file can hold several.
        top: The first rows that are not blank. Of a frame, just its column names.
        chunks: `chunks(after, width, positions)` gives the rows below line `after`, but not blank
            ones. A chunk has the column "line", and one for each position, named by its number.
            Each is of text, floats or times.
        opening: The first lines of a text file, with their quotation marks.
        is_frame: Whether the columns have names and types of their own.
        value_labels: By position, what a column's codes stand for.
        types: Gives the type of the column at a position.
        hidden: Gives the lines that a spreadsheet does not show.
    """

    name: str | None
    top: list[Row]
    chunks: Callable[[int, int, Sequence[int]], Iterator[pl.DataFrame]]
    delimiter: str | None = None
    opening: str = ""
    is_frame: bool = False
    value_labels: Mapping[int, Mapping[str, str]] = {}
    types: Callable[[int], ColumnType] = lambda position: ColumnType()
    hidden: Callable[[], list[int]] = list


def cell_text(cell: Any) -> str:
    """Any Python value as a cell."""
    if isinstance(cell, str):
        return str(cell)
    if isinstance(cell, timedelta):
        cell = cell / timedelta(days=1)
    if isinstance(cell, date | time):
        return STORED + str(cell).removesuffix(MIDNIGHT)
    if isinstance(cell, Real | Decimal) and not isinstance(cell, bool):
        return STORED + str(cell).removesuffix(".0")
    return str(cell)


def label_text(cell: Any) -> str:
    """A cell as a label: unpadded text, with a spreadsheet's 1.0 as 1."""
    return unicodedata.normalize("NFC", cell_text(cell)).lstrip(STORED).strip()


def texts_of(cells: pl.Series) -> pl.Series:
    """`cell_text` of a whole column."""
    return cells if cells.dtype == pl.String else STORED + labels_of(cells)


def labels_of(cells: pl.Series) -> pl.Series:
    """`label_text` of a whole column."""
    if cells.dtype.is_temporal():
        return time_labels(cells).fill_null("")
    text = cells.cast(pl.String).fill_null("")
    text = text.str.strip_suffix(".0") if cells.dtype.is_float() else text.str.strip_prefix(STORED)
    text = text.str.strip_chars()
    is_ascii = text.str.len_bytes().sum() == text.str.len_chars().sum()
    return text if is_ascii else text.str.normalize("NFC")


def is_rule(cells: Sequence[str]) -> bool:
    """Whether a row is a line of dashes, such as is drawn under a header."""
    text = "".join(cells)
    return not text.strip(RULED) and len(text.strip("+|: \t")) > 2 and "-" not in cells


def filled(cells: Sequence[str]) -> int:
    """The number of cells that are not blank."""
    return sum(bool(cell.strip()) for cell in cells)


def chunk_of(rows: Sequence[Row], positions: Sequence[int]) -> pl.DataFrame:
    """Rows, which may be short, as a chunk."""
    columns = [
        pl.Series(str(i), [cells[i] if i < len(cells) else "" for _, cells in rows], pl.String)
        for i in positions
    ]
    return pl.DataFrame([pl.Series("line", [line for line, _ in rows], pl.Int64), *columns])
