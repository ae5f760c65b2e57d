"""Read measurements as people write them, exactly, and without guessing what 1.545 means."""

import math
import re
from array import array
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from vcgibbs.errors import InputError
from vcgibbs.model.data import Array

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "<na>", "."}
LARGEST = 1e100  # so that squares and their sums fit in a double

_POINT = r"[+-]?(?=\.?\d)(?:\d*|[1-9]\d{0,2}(?:[, '’]\d{3})+)(?:\.\d*)?(?:[eE][+-]?\d{1,4})?"
_is_number = re.compile(_POINT, re.ASCII).fullmatch
_IS_PLAIN = {  # the usual cell, by the decimal mark that the column is known to use
    mark: re.compile(rf"-?\d+{fraction}", re.ASCII).fullmatch
    for mark, fraction in {None: "", ".": r"(?:\.\d+)?", ",": r"(?:,\d+)?"}.items()
}
_is_doubtful = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", re.ASCII).fullmatch
_TYPOGRAPHY = str.maketrans("−\xa0\u202f\u2009", "-   ")
_SWAP_MARKS = str.maketrans(".,", ",.")
_NO_GROUPING = str.maketrans("", "", ", '’")


def is_missing(cell: Any) -> bool:
    return str(cell).strip().lower() in MISSING


def parse(text: str) -> tuple[str, str | None] | None:
    """The plain number, and the decimal mark that it proves; None if it is no number.

    A value like 1,545 proves nothing, and is read with its mark as the decimal mark.
    """
    text = text.strip().translate(_TYPOGRAPHY)
    if _is_doubtful(text):
        return text.replace(",", "."), None
    for mark, written in (".", text), (",", text.translate(_SWAP_MARKS)):
        if _is_number(written):
            proves = "." in text or "," in text
            return written.translate(_NO_GROUPING), mark if proves else None
    return None


class Measurements:
    """Collects one column's values as offsets from the first, subtracted before any rounding."""

    def __init__(self, decimal: str | None, delimiter: str | None) -> None:
        if decimal not in (None, ".", ","):
            raise InputError(f"the decimal mark must be '.' or ',', not {decimal!r}")
        self.mark, self.delimiter = decimal, delimiter
        self.origin, self.rounded_origin = Decimal(), 0.0
        self.offsets = array("d")
        # For each mark: where the first value like 1.545 stood, and the positions of all.
        self.doubts: dict[str, tuple[str, array[int]]] = {}

    def add(self, cell: Any, line: int, column: str) -> bool:
        """Keep a cell's value. False if it is missing; an error if it is anything else."""
        if type(cell) is str and _IS_PLAIN[self.mark](cell):
            text = cell.replace(",", ".")
        elif is_missing(cell):
            return False
        else:
            text = self._unusual(cell, line, column)
        if not self.offsets:
            self.origin, self.rounded_origin = Decimal(text), float(text)
        if len(text) < 11:  # so few digits that a double holds them with six to spare
            self.offsets.append(float(text) - self.rounded_origin)
        else:
            self.offsets.append(float(Decimal(text) - self.origin))
        return True

    def _unusual(self, cell: Any, line: int, column: str) -> str:
        if isinstance(cell, Real | Decimal) and not isinstance(cell, bool) and math.isfinite(cell):
            return str(cell)
        where = f"line {line}, column {column!r}: {str(cell)[:60]!r}"
        if not isinstance(cell, str) or not (found := parse(cell)):
            raise InputError(f"{where} is not a number")
        text, mark = found
        if mark and self.mark not in (None, mark):
            raise InputError(f"{where} does not fit the column's decimal mark, {self.mark!r}")
        self.mark = self.mark or mark
        for doubt in ".,":
            if not mark and doubt in cell:
                self.doubts.setdefault(doubt, (where, array("q")))[1].append(len(self.offsets))
        return text

    def finish(self) -> tuple[float, Array]:
        """The origin and the offsets, with doubtful values read as the rest of the column shows."""
        origin, offsets = self.rounded_origin, np.array(self.offsets)
        usual = "," if self.delimiter == ";" else "."
        for doubt, (where, positions) in self.doubts.items():
            if self.mark is None and doubt != usual:
                raise InputError(
                    f"{where} could have a decimal mark or a thousands separator; "
                    "say which the decimal mark is (--decimal)"
                )
            if doubt != (self.mark or usual):
                offsets[positions] = np.rint((offsets[positions] + origin) * 1000) - origin
        return origin, offsets
