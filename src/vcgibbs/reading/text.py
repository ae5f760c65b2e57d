"""Delimited text. Polars reads regular blocks, and the csv module those that it would misread."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import TextIO

import clevercsv
import polars as pl

from vcgibbs.errors import InputError
from vcgibbs.reading.cells import (
    NA_WORDS,
    RULED,
    SEARCHED_ROWS,
    STORED,
    Row,
    Sheet,
    chunk_of,
    filled,
    is_rule,
)
from vcgibbs.reading.encoding import encoding_of
from vcgibbs.reading.numbers import is_number

BLOCK = 2**23  # characters
SPACE = " "  # as a delimiter: any run of spaces and tabs
_END = "\0"  # a last line, which is inside a cell if a quotation was left open
_QUOTED_NA = f'"({"|".join(map(re.escape, NA_WORDS))})"'
_UNWRITTEN = rf"^[{RULED}\s]*$"


def _stray(line: int) -> InputError:
    return InputError(f"line {line} has a stray quotation mark, which would swallow later rows")


def _records(lines: Iterable[str], delimiter: str, before: int = 0) -> Iterator[tuple[Row, int]]:
    """Each row, and the number of its last line."""
    if delimiter == SPACE:
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(chain(lines, [_END]), delimiter=delimiter, skipinitialspace=True)
    last = before
    try:
        for cells in reader:
            if cells == [_END]:
                return
            if cells and cells[-1].endswith(_END):
                raise _stray(last + 1)
            yield (last + 1, cells), before + reader.line_num
            last = before + reader.line_num
    except csv.Error:
        raise _stray(last + 1) from None


def _holds_rows(cell: str, delimiter: str, width: int) -> bool:
    """Whether a cell of several lines is really what lies between two ditto or inch marks."""
    if "\n" not in cell or delimiter not in cell:
        return False
    pieces = cell.replace("\n", delimiter).split(delimiter)
    return not pieces[0] or (cell.count(delimiter) >= width - 1 and any(map(is_number, pieces)))


def _checked_rows(
    records: Iterator[tuple[Row, int]], until: int, delimiter: str, width: int
) -> tuple[list[Row], int]:
    """The rows that start by line `until`, and the line on which they end."""
    rows: list[Row] = []
    last = until
    for (line, cells), last in records:
        if last > line and any(_holds_rows(cell, delimiter, width) for cell in cells):
            raise _stray(line)
        if "".join(cells).strip() and not is_rule(cells):
            if len(cells) != width and (delimiter == SPACE or filled(cells[width:])):
                spaced = "between spaces, quote such labels as have one, and write NA for a gap"
                other = "is there an unquoted delimiter or decimal comma?"
                raise InputError(
                    f"line {line} has {len(cells)} cells and the header has {width}; "
                    + (spaced if delimiter == SPACE else other)
                )
            rows.append((line, tuple(cells)))  # which the garbage collector need not search
        if last >= until:
            break
    return rows, last


def _regular(block: str, delimiter: str, width: int) -> pl.DataFrame | None:
    """The block's cells, if each line is one row and quotation marks only enclose whole cells."""
    if not delimiter.isascii():
        return None
    if delimiter == SPACE and '"' not in block:
        spaced = pl.Series([block]).str.replace_all(r"[ \t]{2,}|\t", " ")
        block = spaced.str.replace_all("(?m)^ | $", "").item()
    elif '"' in block:
        mark = pl.escape_regex(delimiter)
        bare = r'[^"\s]+' if delimiter == SPACE else rf'[^"\n{mark}]*'
        whole = rf'\A(?:(?:"(?:[^"\n]|"")*"|{bare})[\n{mark}])*\z'
        if not pl.Series([block]).str.contains(whole).item():
            return None
    header = delimiter.join(f'"{i}"' for i in range(width + 1))  # rows may end with a delimiter
    try:
        cells = pl.read_csv(f"{header}\n{block}".encode(), separator=delimiter, infer_schema=False)
    except pl.exceptions.ComputeError:  # a row is longer still
        return None
    short = delimiter == SPACE and cells[:, width - 1].count() < cells[:, 0].count()
    return None if short or cells[:, width].count() else cells


def _written_rows(chunk: pl.DataFrame) -> pl.DataFrame:
    """Those that are neither blank nor a line of dashes."""
    cells = pl.exclude("line")
    chunk = chunk.filter(pl.any_horizontal(cells.str.strip_chars() != ""))
    doubtful = chunk.filter(pl.all_horizontal(cells.fill_null("").str.contains(_UNWRITTEN)))
    rules = [line for line, *row in doubtful.fill_null("").iter_rows() if is_rule(row)]
    return chunk.filter(~pl.col("line").is_in(rules))


def _chunks(
    opened: Callable[[], TextIO], delimiter: str, after: int, width: int, positions: Sequence[int]
) -> Iterator[pl.DataFrame]:
    text, last = opened(), 0
    if after:
        last = next(end for (line, _), end in _records(text, delimiter) if line >= after)
    while block := text.read(BLOCK) + text.readline():
        block = block if block.endswith("\n") else block + "\n"
        if '"' in block and pl.Series([block]).str.contains(_QUOTED_NA).item():
            block = re.sub(f'(?<!"){_QUOTED_NA}', f'"{STORED}\\1"', block)
        cells = _regular(block, delimiter, width)
        if cells is None:
            records = _records(chain(io.StringIO(block), text), delimiter, last)
            rows, last = _checked_rows(records, last + block.count("\n"), delimiter, width)
            yield chunk_of(rows, positions)
            continue
        chunk = cells.with_row_index("line", last + 1)
        last += len(cells)
        if cells[:, positions[0]].fill_null("").str.contains(_UNWRITTEN).any():
            chunk = _written_rows(chunk)
        yield chunk.select("line", *map(str, positions))


def _with_row_names(top: list[Row], quoted: bool, delimiter: str) -> list[Row]:
    """R's write.table starts each row with its name, and gives that column no header."""
    if len(top) < 3:
        return top
    (line, header), rows = top[0], [cells for _, cells in top[1:]]
    names = {cells[0] for cells in rows}
    longer = all(len(cells) == len(header) + 1 and cells[-1] for cells in rows)
    numbered = delimiter != "," and all(map(str.isdigit, names))  # "5,1" may be one number
    if longer and len(header) > 1 and len(names) == len(rows) and (quoted or numbered):
        return [(line, ["", *header]), *top[1:]]
    return top


def text_sheets(
    content: bytes, delimiter: str | None, encoding: str | None, may_be_spaced: bool
) -> Iterator[Sheet]:
    """The file as a sheet; then, if that left lines whole, as one separated by white space."""
    encoding = encoding_of(content, encoding)

    def opened() -> TextIO:
        return io.TextIOWrapper(io.BytesIO(content), encoding)

    sample = [line[:2000] for line in islice(filter(str.strip, opened()), 60)]

    def sheet(delimiter: str) -> Sheet:
        rows = (row for row, _ in _records(opened(), delimiter) if filled(row[1]))
        quoted = all(line.startswith('"') for line in sample)
        top = _with_row_names(list(islice(rows, SEARCHED_ROWS)), quoted, delimiter)
        return Sheet(None, top, partial(_chunks, opened, delimiter), delimiter, "".join(sample))

    if delimiter:
        yield sheet(delimiter)
        return
    text = "".join(sample)
    only_decimal_commas = not re.search(r"\D,|,\D|,\d+\.", text) and all(
        line.split()[1:] for line in sample
    )
    candidates = ";\t|" if may_be_spaced and only_decimal_commas else ",;\t|"
    dialect = clevercsv.Detector().detect(text, delimiters=candidates, method="consistency")
    first = sheet((dialect and dialect.delimiter) or candidates[0])
    yield first
    if may_be_spaced and any(len(cells) == 1 for _, cells in first.top):
        yield sheet(SPACE)
