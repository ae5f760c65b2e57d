"""Read measurements as people write them, exactly, and without guessing what 1.545 means."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple, cast

import numpy as np
import polars as pl

from vcgibbs.errors import InputError
from vcgibbs.model.data import Array
from vcgibbs.reading.cells import STORED, labels_of, texts_of
from vcgibbs.reading.groups import LARGEST
from vcgibbs.reading.times import days, unit_of

MISSING = ["", "na", "n/a", "#n/a", "nan", "null", "none", "<na>", "."]
_OTHER = {".": ",", ",": "."}
_NUMBER = {  # by decimal mark
    mark: rf"^[+-]?(?:(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{other} '’][0-9]{{3}})+)(?:[{mark}][0-9]*)?"
    rf"|[{mark}][0-9]+)(?:[eE][+-]?[0-9]{{1,4}})?$"
    for mark, other in _OTHER.items()
}
_TRUTHS = {"true": 1.0, "false": 0.0}
_TYPOGRAPHY = {"−": "-", "\xa0": " ", "\u202f": " ", "\u2009": " "}


class NotANumber(InputError):
    """A cell that is neither a measurement nor missing."""

    column = ""


class Cells(NamedTuple):
    """The measurements of a chunk, one column after another."""

    values: pl.Series
    lines: pl.Series
    names: Sequence[str]

    @classmethod
    def of(cls, chunk: pl.DataFrame, positions: Sequence[int], header: Sequence[str]) -> "Cells":
        columns = [chunk[str(i)] for i in positions]
        dtypes = {column.dtype for column in columns}
        has_times = any(dtype.is_temporal() for dtype in dtypes)
        if has_times and len(columns) == 1:
            columns = [days(columns[0])]
        elif has_times or len(dtypes) > 1:  # a date among replicates or groups is a stray
            columns = list(map(texts_of, columns))
        values = pl.concat(columns, rechunk=len(columns) > 1)
        return cls(values, chunk["line"], [header[i] for i in positions])

    def _earliest(self, flagged: pl.Series) -> int:
        indexes = flagged.arg_true().to_numpy()
        return int(indexes[np.argmin(indexes % len(self.lines))])

    def first(self, flagged: pl.Series) -> str:
        """The place and the text of the flagged cell on the earliest line."""
        index = self._earliest(flagged)
        column, row = divmod(index, len(self.lines))
        text = str(self.values[index] or "").lstrip(STORED)[:60]
        return f"line {self.lines[row]}, column {self.names[column]!r}: {text!r}"

    def not_a_number(self, flagged: pl.Series) -> NotANumber:
        error = NotANumber(f"{self.first(flagged)} is not a number")
        error.column = self.names[self._earliest(flagged) // len(self.lines)]
        return error


def is_number(cell: str) -> bool:
    """Whether a cell is a number, with either decimal mark."""
    text = cell.lstrip(STORED).strip().replace("−", "-")
    return any(re.match(pattern, text) for pattern in _NUMBER.values())


def are_numbers(labels: pl.Series) -> pl.Series:
    """`is_number` of a whole column."""
    return _tidy(labels).str.contains("|".join(_NUMBER.values()))


def _tidy(values: pl.Series) -> pl.Series:
    return values.str.strip_chars().str.replace_many(_TYPOGRAPHY)


def proven_mark(values: pl.Series) -> str | None:
    """The decimal mark of the first value that can be read in only one way, unlike 1,545."""
    for text in map(_tidy, (values[:100], values[100:])):  # the first few nearly always do
        point, comma = (text.str.contains(pattern) for pattern in _NUMBER.values())
        if len(proofs := point.filter(point != comma)):
            return "." if proofs[0] else ","
    return None


def decimal_mark(chunks: Iterable[Cells], delimiter: str | None) -> str:
    """The mark that a value proves; or else the usual one, unless something speaks against it."""
    usual = "," if delimiter == ";" else "."
    doubt = first_marked = None
    marked, whole = [], []  # the typical size of each kind of value, by chunk
    for cells in chunks:
        if cells.values.dtype.is_float():
            break
        has_mark = cells.values.str.contains("[.,]")
        if mark := proven_mark(cells.values.filter(has_mark)):
            return mark
        whole.append(_typical(cells.values.filter(~has_mark).head(1000)))
        if has_mark.any() and (unsettled := has_mark & are_numbers(cells.values)).any():
            first_marked = first_marked or cells.first(unsettled)
            marked.append(_typical(cells.values.filter(unsettled).str.replace(",", ".")))
            if (
                unusual := unsettled & cells.values.str.contains(_OTHER[usual], literal=True)
            ).any():
                doubt = doubt or cells.first(unusual)
    # Beside 987, the value 1,012 is more like a thousand than like 1.
    if marked and max(whole) > 1000**0.5 * max(marked):
        doubt = doubt or first_marked
    if doubt:
        raise InputError(
            f"{doubt} could have a decimal mark or a thousands separator; "
            "say which the decimal mark is (--decimal)"
        )
    return usual


def _typical(text: pl.Series) -> float:
    sizes = _tidy(text).str.strip_prefix(STORED).cast(pl.Float64, strict=False).abs().fill_nan(None)
    return cast(float, sizes.filter(sizes > 0).median() or 0.0)


def plain_numbers(cells: Cells, mark: str) -> pl.Series:
    """Each number with a point and no separators; null if it is missing."""
    text = cells.values
    if text.str.contains(rf"^-?[0-9]+(?:[{mark}][0-9]+)?(?:[eE][+-]?[0-9]+)?$").all():
        return text if mark == "." else text.str.replace(",", ".", literal=True)
    text = _tidy(text)
    stored, written = text.str.starts_with(STORED), text.str.contains(_NUMBER[mark])
    text = text.str.strip_prefix(STORED)
    known = written | (stored & text.str.contains(_NUMBER["."]))
    unknown = ~known & ~text.str.to_lowercase().is_in(MISSING)
    if (misfits := unknown & text.str.contains(_NUMBER[_OTHER[mark]])).any():
        raise InputError(f"{cells.first(misfits)} does not fit the column's decimal mark, {mark!r}")
    if unknown.any():
        raise cells.not_a_number(unknown)
    bare = text.str.replace_many({_OTHER[mark]: "", mark: ".", " ": "", "'": "", "’": ""})
    return pl.select(pl.when(known).then(text.zip_with(stored, bare))).to_series()


def _truths(cells: pl.Series) -> pl.Series | None:
    """1 for true and 0 for false, if the column has those and nothing else."""
    words = labels_of(cells).str.to_lowercase()
    if not words.is_in([*_TRUTHS, *MISSING]).all() or not words.is_in(list(_TRUTHS)).any():
        return None
    return words.replace_strict(_TRUTHS, default=None, return_dtype=pl.Float64)


class Measurements:
    """Turns some columns into offsets from their first value, subtracted before any rounding.

    Attributes:
        unit: What the values count, if they are times.
        has_truths: Whether they were true and false, which are 1 and 0 if `reads_truths`.
    """

    def __init__(
        self,
        positions: Sequence[int],
        header: Sequence[str],
        mark: str,
        unit: str = "",
        is_shifted: bool = True,
        reads_truths: bool = False,
    ) -> None:
        self.name, self.unit = header[positions[0]], unit
        self.positions, self._header, self._mark = positions, header, mark
        self._origin: Decimal | None = None if is_shifted else Decimal()
        self._reads_truths, self.has_truths = reads_truths, False

    @property
    def origin(self) -> float:
        return float(self._origin or 0)

    def offsets(self, chunk: pl.DataFrame) -> Array:
        """Indexed (column, row); NaN where a value is missing."""
        cells = Cells.of(chunk, self.positions, self._header)
        self.unit = self.unit or unit_of(chunk[str(self.positions[0])].dtype)
        exact, values = cells.values, cells.values.cast(pl.Float64, strict=False)
        if self._reads_truths and not values.count() and (truths := _truths(exact)) is not None:
            exact, values, self.has_truths = truths, truths, True
        if exact.dtype.is_float():
            if (infinite := exact.is_infinite()).any():
                raise cells.not_a_number(infinite)
        elif self._mark != "." or values.count() < exact.count() or not values.is_finite().all():
            exact = plain_numbers(cells, self._mark)
            values = exact.cast(pl.Float64)
        if (huge := values.abs() >= LARGEST).any():
            raise InputError(f"{cells.first(huge)} is beyond 1e100; use a larger unit")
        if self._origin is None and values.count():
            self._origin = Decimal(exact.drop_nulls()[0])
        origin = self._origin or Decimal()
        offsets = values.to_numpy() - float(origin)
        # Only values that share the origin's leading digits lose more than four by subtracting.
        close = np.flatnonzero(np.abs(offsets) < 1e-4 * abs(float(origin)))
        if exact.dtype == pl.String and len(close) and -20 < origin.adjusted() < 36:
            fixed = pl.Decimal(38, min(36 - origin.adjusted(), 37))
            shifted = exact.gather(close).cast(fixed) - pl.Series([str(origin)]).cast(fixed)
            offsets[close] = shifted.cast(pl.Float64).to_numpy()
        return offsets.reshape(len(self.positions), -1)
