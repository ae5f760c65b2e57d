"""Spreadsheets, read by Calamine."""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any
from xml.etree import ElementTree

import polars as pl
from python_calamine import CalamineWorkbook, CellError, SheetVisibleEnum

from vcgibbs.errors import InputError
from vcgibbs.reading.cells import CHUNK_CELLS, SEARCHED_ROWS, Row, Sheet, cell_text, is_rule
from vcgibbs.reading.numbers import MISSING
from vcgibbs.reading.times import as_times

# A formula with no value beside it. Type "str" with an empty value is a computed empty text.
_FORMULA = rb'<c (?![^>]*t="str")[^>]*?r="([A-Z]+)(\d+)"[^>]*>\s*<f[^>]*?(?:/>|>[^<]*</f>)\s*'
_UNCOMPUTED = _FORMULA + rb"(?:<v ?/>|<v></v>)?\s*</c>"
# Some programs store 0 instead, and ask whoever opens the workbook to compute it.
_UNCOMPUTED_OR_ZERO = _FORMULA + rb"(?:<v ?/>|<v>0?</v>)?\s*</c>"
_HIDDEN = rb'<row (?=[^>]*\bhidden="(?:1|true)")[^>]*?\br="(\d+)"'


def _xml(content: bytes, name: str) -> tuple[bytes, bytes]:
    """The XML of an .xlsx workbook and of one sheet, for what Calamine does not report."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return b"", b""
    archive = zipfile.ZipFile(io.BytesIO(content))
    if "xl/workbook.xml" not in archive.namelist():
        return b"", b""
    book = archive.read("xl/workbook.xml")
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    sheets = ElementTree.fromstring(book).iterfind(".//{*}sheet")
    own = next(sheet for sheet in sheets if sheet.get("name") == name)
    key = next(value for attribute, value in own.items() if attribute.endswith("}id"))
    part = next(link.attrib["Target"] for link in links if link.get("Id") == key)
    return book, archive.read(part[1:] if part.startswith("/") else f"xl/{part}")


def _uncomputed(content: bytes, name: str) -> Iterator[tuple[int, int]]:
    """Line and position of each formula that was saved with no value."""
    book, sheet = _xml(content, name)
    stale = re.search(rb'fullCalcOnLoad="(1|true)"', book)
    for found in re.finditer(
        _UNCOMPUTED_OR_ZERO if stale else _UNCOMPUTED, sheet if b"<f" in sheet else b""
    ):
        column = sum((letter - 64) * 26**i for i, letter in enumerate(reversed(found[1])))
        yield int(found[2]), column - 1


def _hidden(content: bytes, name: str) -> list[int]:
    return list(map(int, re.findall(_HIDDEN, _xml(content, name)[1])))


def _rows(book: CalamineWorkbook, name: str) -> Iterator[tuple[int, list[Any]]]:
    """Those that are neither blank nor a line of dashes. Each cell has a type of its own."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    margin = [""] * (sheet.start[1] if sheet.start else 0)
    rows: Iterator[Any] = sheet.iter_rows(preserve_errors=True)
    for line, row in enumerate(rows, 1):
        cells = [cell.value if isinstance(cell, CellError) else cell for cell in row]
        is_text = all(isinstance(cell, str) for cell in cells)
        if not is_text or ("".join(cells).strip() and not is_rule(cells)):
            yield line, margin + cells


def _top(book: CalamineWorkbook, name: str) -> list[Row]:
    rows = islice(_rows(book, name), SEARCHED_ROWS)
    return [(line, list(map(cell_text, cells))) for line, cells in rows]


def _column(cells: list[Any]) -> pl.Series:
    """Times, if all its values are; and otherwise text."""
    values = [None if isinstance(x, str) and x.strip().lower() in MISSING else x for x in cells]
    times = as_times(values)
    return pl.Series(list(map(cell_text, cells)), dtype=pl.String) if times is None else times


def _chunks(
    book: CalamineWorkbook,
    content: bytes,
    name: str,
    after: int,
    width: int,
    positions: Sequence[int],
) -> Iterator[pl.DataFrame]:
    for line, position in _uncomputed(content, name):
        if line > after and position in positions:
            raise InputError(
                f"line {line}, column {position + 1} has a formula that was never computed; "
                "open the workbook in a spreadsheet program, recalculate it and save it"
            )
    rows = (row for row in _rows(book, name) if row[0] > after)
    while batch := list(islice(rows, CHUNK_CELLS // width + 1)):
        columns = {
            str(i): _column([cells[i] if i < len(cells) else "" for _, cells in batch])
            for i in positions
        }
        yield pl.DataFrame({"line": [line for line, _ in batch], **columns})


def workbook_sheets(content: bytes, wanted: str | None) -> list[Sheet]:
    """The visible sheets, and a hidden one if it is asked for."""
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    names = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.visible == SheetVisibleEnum.Visible or wanted is not None
    ]
    named = [name for name in names if wanted and name.casefold() == wanted.casefold()]
    return [
        Sheet(
            name,
            _top(book, name),
            partial(_chunks, book, content, name),
            hidden=partial(_hidden, content, name),
        )
        for name in named or names
    ]
