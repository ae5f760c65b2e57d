"""Open a text file or a workbook as sheets of numbered rows."""

import codecs
import csv
import io
import logging
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import clevercsv
import python_calamine
from bs4 import UnicodeDammit

from vcgibbs.errors import InputError

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # we report what it would warn of

MAX_BYTES = 2**30
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

Row = tuple[int, Sequence[Any]]  # the line's number, and its cells


class Sheet(NamedTuple):
    name: str | None  # None for a text file
    rows: Iterator[Row]
    delimiter: str | None = None


def _numbered(text: io.TextIOWrapper, delimiter: str) -> Iterator[Row]:
    # Strict, or an unclosed quotation mark would swallow the rows after it as one long cell.
    reader, last = csv.reader(text, delimiter=delimiter, skipinitialspace=True, strict=True), 0
    try:
        for cells in reader:
            yield last + 1, cells
            last = reader.line_num
    except csv.Error as error:
        raise InputError(f"line {last + 1} has a stray quotation mark: {error}") from None


def _text_sheet(content: bytes, delimiter: str | None, encoding: str | None) -> Sheet:
    if not content.strip(codecs.BOM_UTF8 + codecs.BOM_UTF16):
        raise InputError("the file is empty")
    # A byte-order mark decides; failing that the first of these that fits, as no guess is safe.
    decoded = UnicodeDammit(content, user_encodings=[encoding] if encoding else ["utf-8", "cp1252"])
    if decoded.contains_replacement_characters or "\0" in (decoded.unicode_markup or ""):
        raise InputError("the file is not text in Unicode or Windows-1252; give its encoding")
    text = io.TextIOWrapper(io.BytesIO(decoded.markup), decoded.original_encoding)
    if delimiter is None:
        sample = "".join(line[:2000] for line in islice(filter(str.strip, text), 60))
        dialect = clevercsv.Detector().detect(sample, delimiters=",;\t|", method="consistency")
        delimiter = (dialect and dialect.delimiter) or ","
        text.seek(0)
    return Sheet(None, _numbered(text, delimiter), delimiter)


def _workbook_rows(book: python_calamine.CalamineWorkbook, name: str) -> Iterator[Row]:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    except python_calamine.CalamineError as error:
        raise InputError(f"the sheet {name!r} cannot be read: {error}") from None
    rows: Any = sheet.to_python(False, preserve_errors=True)
    for line, cells in enumerate(rows, 1):
        yield line, [x.value if isinstance(x, python_calamine.CellError) else x for x in cells]


def open_sheets(
    path: Path, sheet: str | None, delimiter: str | None, encoding: str | None
) -> list[Sheet]:
    """The one sheet of a text file; or a workbook's sheets, or only the one named."""
    delimiter = "\t" if delimiter in ("tab", "\\t") else delimiter
    if delimiter is not None and len(delimiter) != 1:
        raise InputError(f"the delimiter must be one character, or 'tab', not {delimiter!r}")
    try:
        codecs.lookup(encoding or "utf-8")
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is larger than the limit of 1 GiB; give its summaries")
        if path.suffix.lower() not in WORKBOOKS:
            if sheet is not None:
                raise InputError(f"{path} is not a workbook, so it has no sheet {sheet!r}")
            return [_text_sheet(path.read_bytes(), delimiter, encoding)]
        book = python_calamine.CalamineWorkbook.from_path(path)
    except LookupError as error:
        raise InputError(str(error)) from None
    except OSError as error:
        raise InputError(f"cannot open {path}: {error.strerror or error}") from None
    except python_calamine.CalamineError as error:
        raise InputError(f"{path} is not a readable workbook: {error}") from None
    names = book.sheet_names
    chosen = [name for name in names if sheet is None or name.casefold() == sheet.casefold()]
    if not chosen:
        raise InputError(f"no sheet {sheet!r}; the sheets are {', '.join(map(repr, names))}")
    return [Sheet(name, _workbook_rows(book, name)) for name in chosen]
