"""Whether a covariate is numbers or categories: by its type, as in R, or else by its cells."""

from collections.abc import Sequence

import polars as pl

from vcgibbs.errors import InputError
from vcgibbs.reading.cells import STORED, ColumnType, labels_of, texts_of
from vcgibbs.reading.labels import NO_LABEL
from vcgibbs.reading.numbers import MISSING, are_numbers
from vcgibbs.reading.rows import Rows


def _first_values(rows: Rows, at: int) -> pl.DataFrame:
    """The first chunk that has any values, without its gaps."""
    for chunk in rows.chunks([at]):
        labels = labels_of(chunk[str(at)])
        chunk = chunk.filter(~labels.str.to_lowercase().is_in(MISSING) & ~labels.is_in(NO_LABEL))
        if len(chunk):
            return chunk
    return pl.DataFrame(schema={"line": pl.Int64, str(at): pl.String})


def _stored(cells: pl.Series) -> pl.Series:
    """Which cells were stored as numbers or times, where each cell has a type of its own."""
    return texts_of(cells).str.starts_with(STORED)


def has_types(rows: Rows, response: int | None) -> bool:
    """A table that holds even its response as text was saved without regard to types."""
    sheet = rows.table.sheet
    if sheet.delimiter or response is None:
        return not sheet.delimiter
    if kind := sheet.types(response).kind:
        return kind != "text"
    return bool(_stored(_first_values(rows, response)[str(response)]).any())


def column_type(rows: Rows, at: int, response: int | None) -> ColumnType:
    """What the table says of a column, as far as that can be trusted."""
    found = rows.table.sheet.types(at)
    return ColumnType() if found.kind == "text" and not has_types(rows, response) else found


def is_numeric(rows: Rows, at: int, response: int | None) -> bool:
    """Whether a covariate gets one slope. `response` is the position of that column."""
    kind, name = column_type(rows, at, response).kind, rows.table.header[at]
    meanings = rows.table.sheet.value_labels.get(at, ())
    if kind and not (kind == "numbers" and meanings):
        return kind == "numbers"
    first = _first_values(rows, at)
    cells = first[str(at)]
    if cells.dtype.is_temporal() or not len(cells):
        return True
    labels, stored = labels_of(cells), _stored(cells)
    if meanings:
        return not labels.is_in(list(meanings)).all()
    numbers = are_numbers(labels)
    if 2 * (times := stored & ~numbers).sum() > len(cells) and not times.all():
        raise InputError(
            f"line {first['line'].filter(~times)[0]}, column {name!r}: "
            f"{labels.filter(~times)[0][:60]!r} is not stored as a date or time, as most are; "
            f"if the column holds categories, write factor({in_formula(name)})"
        )
    if 2 * numbers.sum() <= len(cells):
        return False
    # In a spreadsheet this is as often an accident as a choice, and R would make categories.
    if not stored.any() and has_types(rows, response):
        raise InputError(
            f"the numbers in {name!r} are stored as text; write as.numeric({in_formula(name)}) "
            f"for one slope, or factor({in_formula(name)}) for categories"
        )
    return True


def in_formula(name: str) -> str:
    """A column's name as a formula must have it."""
    return name if name.replace(".", "_").isidentifier() else f"`{name}`"


def text_note(name: str, levels: Sequence[str], is_typed: bool) -> list[str]:
    """The sentence for a covariate that is categories only because it is stored as text."""
    labels = pl.Series(levels, dtype=pl.String)
    if labels.str.contains(r"^\d{4}-\d\d-\d\d$").all():
        what, function = "dates", "as.Date"
    elif is_typed and 2 * are_numbers(labels).sum() > len(labels):
        what, function = "numbers", "as.numeric"
    else:
        return []
    return [
        f"The {what} in {name!r} are stored as text, so they are categories, as in R. "
        f"For one slope, write {function}({in_formula(name)})."
    ]
