"""Open a file of any format as sheets. The ending of its name says which format it has."""

import bz2
import gzip
import io
import lzma
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from vcgibbs.errors import InputError
from vcgibbs.reading.cells import Sheet
from vcgibbs.reading.frames import arrow_sheet
from vcgibbs.reading.packages import R_FILES, READSTAT, readstat_sheet
from vcgibbs.reading.r_frames import r_sheets
from vcgibbs.reading.text import SPACE, text_sheets
from vcgibbs.reading.workbooks import workbook_sheets

MAX_BYTES = 2**30
MAX_BYTES_HELD = 2**27  # for formats whose every column is loaded at once
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_ARROW: dict[str, Any] = {
    ".parquet": pl.scan_parquet,
    ".pq": pl.scan_parquet,
    ".feather": pl.scan_ipc,
    ".arrow": pl.scan_ipc,
}
_PACKED: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_DELIMITERS = {"tab": "\t", "\\t": "\t", "space": SPACE}


class File(NamedTuple):
    """A file's content once unpacked, and the ending that gives its format."""

    path: Path
    content: bytes
    suffix: str


@contextmanager
def readable(path: Path | str, kind: str, advice: str = "") -> Iterator[None]:
    """Each library has errors of its own for a damaged file."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"cannot open {path}: {error.strerror}") from None
        cause = str(error).partition("\n")[0]
        raise InputError(f"{path} is not a readable {kind}: {cause}{advice}") from None


def _check_size(path: Path, size: int, held: bool = False) -> None:
    limit = MAX_BYTES_HELD if held else MAX_BYTES
    if size > limit:
        raise InputError(f"{path} holds more than the limit of {limit >> 20:,} MiB for its format")


def _unpacked(path: Path) -> tuple[bytes, str]:
    """The content, and the ending of its own name."""
    _check_size(path, path.stat().st_size)
    suffix = path.suffix.lower()
    if suffix == ".zip":
        archive = zipfile.ZipFile(path)
        names = [x for x in archive.namelist() if x[-1] != "/" and not Path(x).name.startswith(".")]
        if len(names) != 1:
            raise InputError(f"{path} holds {len(names)} files; unpack the one with the data")
        _check_size(path, archive.getinfo(names[0]).file_size)
        return archive.read(names[0]), Path(names[0]).suffix.lower()
    with _PACKED.get(suffix, open)(path, "rb") as file:
        content = file.read(MAX_BYTES + 1)
    _check_size(path, len(content))
    return content, Path(path.stem).suffix.lower() if suffix in _PACKED else suffix


def _guarded(path: Path, sheet: Sheet) -> Sheet:
    def chunks(*arguments: Any) -> Iterator[pl.DataFrame]:
        with readable(path, "file"):
            yield from sheet.chunks(*arguments)

    return sheet._replace(chunks=chunks)


def _binary_sheets(
    path: Path, content: bytes, suffix: str, sheet: str | None, encoding: str | None
) -> list[Sheet]:
    if suffix in (*READSTAT, *R_FILES):
        _check_size(path, len(content), held=True)
        if suffix in R_FILES:
            return r_sheets(content, suffix, encoding)
        return [readstat_sheet(content, suffix, encoding)]
    if encoding:
        raise InputError(f"{path} states its own encoding, so none can be given")
    if suffix in _ARROW:
        return [arrow_sheet(_ARROW[suffix](content), content)]
    if zipfile.is_zipfile(io.BytesIO(content)):
        _check_size(path, sum(x.file_size for x in zipfile.ZipFile(io.BytesIO(content)).filelist))
    return workbook_sheets(content, sheet)


def open_file(path: Path) -> File:
    """Read a file whole, and unpack it if it is compressed."""
    with readable(path, "archive"):
        return File(path, *_unpacked(path))


def sheets_of(
    file: File, sheet: str | None = None, delimiter: str | None = None, encoding: str | None = None
) -> Iterable[Sheet]:
    """The sheets that could be the data, or only the one named."""
    delimiter = _DELIMITERS.get(delimiter or "", delimiter)
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n\0'):
        raise InputError(f"the delimiter must be one character, tab or space, not {delimiter!r}")
    path, content, suffix = file
    if sheet is not None and suffix not in (*WORKBOOKS, ".rda", ".rdata"):
        raise InputError(f"{path} is not a workbook, so it has no sheet {sheet!r}")
    if suffix not in (*WORKBOOKS, *READSTAT, *R_FILES, *_ARROW):
        return text_sheets(content, delimiter, encoding, may_be_spaced=suffix != ".csv")
    with readable(path, "workbook" if suffix in WORKBOOKS else f"{suffix} file"):
        sheets = _binary_sheets(path, content, suffix, sheet, encoding)
    chosen = [x for x in sheets if sheet is None or str(x.name).casefold() == sheet.casefold()]
    if sheet is not None and not chosen:
        names = ", ".join(repr(x.name) for x in sheets)
        raise InputError(f"no sheet {sheet!r}; the sheets are {names}")
    return [_guarded(path, x) for x in chosen]
