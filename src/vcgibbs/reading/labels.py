"""Number a column's labels. Each distinct cell is examined once, however many rows have it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import polars as pl

from vcgibbs.errors import InputError
from vcgibbs.model.data import Array
from vcgibbs.reading.cells import NA_WORDS, STORED, Sheet, labels_of, texts_of
from vcgibbs.reading.numbers import is_number
from vcgibbs.reading.summary_rows import says_summary

_ERRORS = "#N/A #REF! #NAME? #VALUE! #DIV/0! #NUM! #NULL! #SPILL! #CALC! #GETTING_DATA"
NO_LABEL = ["", *_ERRORS.split()]
GAP, _UNSEEN = -1, -2
COMPARED = 10_000  # labels, in looking for mistyped ones


def _longer(codes: Array, keys: Array) -> Array:
    more = int(keys.max(initial=0)) + 1 - len(codes)
    return np.append(codes, np.full(more, _UNSEEN, np.int32)) if more > 0 else codes


class Levels:
    """The labels of one column, numbered in the order in which they first appear, across chunks.

    Attributes:
        labels: Those met so far, without padding.
        padded: By number, the first cell of each label that was written differently.
        has_summary_word: Whether any is a word such as Total.
    """

    def __init__(self, sheet: Sheet, position: int, name: str, na_label: str | None) -> None:
        # Polars gives each text a key, in no fixed order, for as long as a Series has the type.
        self.labels = pl.Series([], dtype=pl.Categorical(pl.Categories.random()))
        self.padded: dict[int, str] = {}
        self.has_summary_word = False
        self._sheet, self._name, self._na_label = sheet, name, na_label
        self._meanings = sheet.value_labels.get(position)
        self._of_cell, self._of_label = np.zeros(0, np.int32), np.zeros(0, np.int32)  # by key

    def _keys(self, texts: pl.Series) -> Array:
        return texts.cast(self.labels.dtype).to_physical().to_numpy()

    def codes(self, cells: pl.Series, lines: pl.Series) -> Array:
        """Each row's level, or GAP."""
        cells = texts_of(cells).fill_null("")
        keys = self._keys(cells)
        self._of_cell = _longer(self._of_cell, keys)
        codes = self._of_cell[keys]
        if len(unseen := np.flatnonzero(codes == _UNSEEN)):
            first = unseen[pl.Series(keys[unseen]).arg_unique().to_numpy()]
            self._of_cell[keys[first]] = self._learn(cells[first], keys[first], lines[first])
            codes[unseen] = self._of_cell[keys[unseen]]
        return codes

    def _learn(self, cells: pl.Series, keys: Array, lines: pl.Series) -> Array:
        unpadded = labels_of(cells)
        labels = unpadded.replace(self._meanings) if self._meanings else unpadded
        real = ~labels.is_in(NO_LABEL)
        doubtful = labels.is_in(NA_WORDS)
        if self._na_label != "drop":  # quotation marks, or a format with its own gaps, settle it
            doubtful &= ~cells.str.starts_with(STORED) & (not self._sheet.is_frame)
        if doubtful.any() and self._na_label != "keep":
            if self._na_label is None:
                others = [*self.labels[:100], *labels.filter(real & ~doubtful)[:100]]
                self._check_is_gap(labels.filter(doubtful)[0], lines.filter(doubtful)[0], others)
            real &= ~doubtful
        keys = keys if labels.equals(cells) else self._keys(labels)
        self._of_label = _longer(self._of_label, keys)
        new = np.flatnonzero(real.to_numpy() & (self._of_label[keys] == _UNSEEN))
        new = new[pl.Series(keys[new]).arg_unique().to_numpy()]
        self._of_label[keys[new]] = numbers = len(self.labels) + np.arange(len(new))
        self.labels.append(labels[new].cast(self.labels.dtype))
        self.has_summary_word |= bool(says_summary(labels).any())
        written = cells[new].str.strip_prefix(STORED)
        differs = (written != unpadded[new]).to_numpy()
        self.padded.update(zip(numbers[differs].tolist(), written.filter(differs), strict=True))
        return np.where(real.to_numpy(), self._of_label[keys], GAP)

    def _check_is_gap(self, word: str, line: int, others: list[str]) -> None:
        """A bare NA is a gap among labels that are numbers, or that are quoted as R quotes them."""
        # A label with a comma or a space might have been quoted because it had to be.
        opening = self._sheet.opening
        plain = [x for x in others if opening.startswith('"') or not re.search(r'[\s,;|"]', x)]
        quoted = plain and f'"{plain[0]}"' in opening
        if not (quoted or (others and all(map(is_number, others)))):
            raise InputError(
                f"line {line}, column {self._name!r}: {word!r} could be a label or a missing one; "
                "say which (--na-label keep, or --na-label drop)"
            )

    def lookalikes(self) -> list[str]:
        """A sentence on labels that may be one label mistyped. Single letters often differ so."""
        first: dict[str, str] = {}
        for label in self.labels.head(COMPARED):
            key = unicodedata.normalize("NFKC", label).casefold().rstrip(".")
            if len(key) > 1 and first.setdefault(key, label) != label:
                return [f"In {self._name!r}, {first[key]!r} and {label!r} are different labels."]
        return []

    def listed(self, kept: Array) -> tuple[list[str], list[str] | None]:
        """At the end, the labels of the levels `kept`; and as written, if any was padded."""
        # The table of keys is as large as the list, so it goes first.
        self.labels = self.labels.cast(pl.String)
        del self._of_cell, self._of_label
        labels = self.labels.filter(kept).to_list()
        if not self.padded:
            return labels, None
        numbers = np.flatnonzero(kept).tolist()
        return labels, [self.padded.get(i, x) for i, x in zip(numbers, labels, strict=True)]


def _meanings(labels: pl.Series) -> pl.Series:
    """Each label in one spelling, if it is a number, a truth value or a date."""
    label = pl.first().str.replace(r"^(-?\d+),(\d\d?|\d{4,})$", "$1.$2")  # 1,000 is in doubt
    whole = label.str.replace(r"^\+?(-?)0*(\d+)(\.0*)?$", "$1$2")  # it may have too many digits
    number = label.cast(pl.Float64, strict=False).cast(pl.String).str.strip_suffix(".0")
    time = whole.str.replace(r"^(\d{4}-\d\d-\d\d)T", "$1 ")
    meaning = (
        pl.when(label.str.contains(r"^[+-]?(\d*\.\d*[1-9]0*|\d[\d.]*[eE][+-]\d+)$"))
        .then(number.fill_null(label))
        .when(label.str.contains("(?i)^(true|false)$"))
        .then(label.str.to_uppercase())
        .otherwise(time.str.replace(r"^(\d{4}-\d\d-\d\d) 00:00(:00(\.0+)?)?$", "$1"))
    )
    return labels.to_frame().select(meaning).to_series()


def _check_dates(name: str, new: pl.Series, known: pl.Series) -> None:
    """A date in another form would pass for a new label, and 01/02/2024 could be either of two."""
    forms = [r"^\d{4}-\d\d-\d\d", r"^\d{4}/\d\d?/\d\d?", r"^\d\d?[-/. ]\w+[-/. ]\d{4}"]
    for form in (form for form in forms if known.str.contains(form).all()):
        for label in new.filter(new.str.contains(r"^\d") & ~new.str.contains(form)):
            raise InputError(f"in {name!r}, write {label!r} as the data's dates are: {known[0]!r}")


def respelt(name: str, labels: Sequence[str], theirs: pl.Series) -> list[str]:
    """A column's labels as another table has them: 1.0 as 1, or a midnight as its date.

    Labels that it lacks come out alike too, if they mean the same.
    """
    own = pl.Series(labels, dtype=pl.String)
    is_known, meanings = own.is_in(theirs.implode()), _meanings(own)
    if is_known.all():
        return list(labels)
    keys, spellings = _meanings(theirs), defaultdict(list)
    wanted = keys.is_in(meanings.implode())
    for key, label in zip(keys.filter(wanted), theirs.filter(wanted), strict=True):
        spellings[key].append(label)
    _check_dates(name, own.filter(~meanings.is_in(list(spellings))), theirs)
    found = []
    for label, key, is_exact in zip(labels, meanings, is_known, strict=True):
        first, *others = [label] if is_exact else spellings.setdefault(key, [label])
        if others:
            raise InputError(f"in {name!r}, {label!r} could be {first!r} or {others[0]!r}")
        found.append(first)
    return found


def joined(parts: Sequence[pl.Series]) -> pl.Series:
    """Labels such as A:x. A part with a colon is quoted, so that different groups stay apart."""
    parts = [part.cast(pl.String) for part in parts]
    quoted = ['"' + part.str.replace_all('"', '""') + '"' for part in parts]
    safe = [q.zip_with(x.str.contains('[:"]'), x) for q, x in zip(quoted, parts, strict=True)]
    return pl.select(pl.concat_str(safe, separator=":")).to_series()
