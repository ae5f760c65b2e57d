"""The one way in for a user's data.

A file or a frame becomes sheets of cells (`files`, `frames`), one of which has the table
(`headers`). `rows` types its columns a block at a time. `long` and `wide` reduce the blocks to
groups, or join them into whole columns.
"""

import os
from collections.abc import Iterable, Mapping, Sequence, Sized
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from vcgibbs.errors import InputError
from vcgibbs.model.data import Columns, Groups
from vcgibbs.reading.cells import Sheet, filled, label_text
from vcgibbs.reading.columns import TypedColumns
from vcgibbs.reading.files import open_file, sheets_of
from vcgibbs.reading.frames import array_sheet, frame_sheet
from vcgibbs.reading.groups import from_summaries
from vcgibbs.reading.headers import among, find_any, find_table, position
from vcgibbs.reading.long import read_long, typed_columns
from vcgibbs.reading.options import ReadingOptions, with_reading_arguments
from vcgibbs.reading.rows import Rows, select
from vcgibbs.reading.wide import read_wide

SUMMARIES = ("sizes", "means", "ss_within")


def _texts(given: Any) -> list[str]:
    """None, one name or value, or several."""
    if isinstance(given, Iterable) and not isinstance(given, str):
        return list(map(label_text, given))
    return [] if given is None else [label_text(given)]


def _conditions(where: Mapping[str, Any] | Sequence[str] | None) -> list[tuple[str, str]]:
    if isinstance(where, Mapping):
        return [(label_text(name), x) for name in where for x in _texts(where[name]) or [""]]
    parts = [condition.partition("=") for condition in _texts(where)]
    if not all(name and equals for name, equals, _ in parts):
        raise InputError("write a filter as COLUMN=VALUE")
    return [(name.strip(), value.strip()) for name, _, value in parts]


def _rows(
    source: Any, names: Sequence[str], wide: bool, options: ReadingOptions, may_lack: bool = False
) -> Rows:
    """The rows to read, of the table that has these columns, or with `may_lack` most of them."""
    decimal, na_label = options.get("decimal"), options.get("na_label")
    if decimal not in (None, ".", ","):
        raise InputError(f"the decimal mark must be '.' or ',', not {decimal!r}")
    if na_label not in (None, "keep", "drop"):
        raise InputError(f"the choice for a label NA is keep or drop, not {na_label!r}")
    conditions = _conditions(options.get("where"))
    if isinstance(source, str | os.PathLike):
        how = options.get("sheet"), options.get("delimiter"), options.get("encoding")
        sheets = sheets_of(open_file(Path(source)), *how)
    else:
        sheets = [source if isinstance(source, Sheet) else frame_sheet(source)]
    numbered = bool(options.get("no_header"))
    if may_lack and not numbered:
        table = find_any(sheets, names)
    else:
        table = find_table(sheets, names, wide, numbered)
    return select(table, conditions, decimal, na_label)


@with_reading_arguments
def read_groups(
    source: Any = None, group: Any = None, response: Any = None, **options: Unpack[ReadingOptions]
) -> Groups:
    """Read data in any of the forms of docs/input.md, and reduce them to one size and mean a group.

    Raises:
        InputError: With one line that names the cause.
    """
    columns, filtered = _texts(options.get("columns")), bool(_conditions(options.get("where")))
    wide = bool(options.get("wide") or columns)
    long = [part is not None for part in (group, response)]
    summaries: list[Any] = [options.get(name) for name in SUMMARIES]
    if any(given := [part is not None for part in summaries]):
        if not all(given) or source is not None or wide or any(long) or filtered:
            raise InputError("summaries need sizes, means and ss_within, and no other data")
        return from_summaries(*summaries)
    if isinstance(source, Groups):
        if filtered:
            raise InputError("these data are already read, so their rows cannot be filtered")
        return source
    if source is None and (not all(long) or isinstance(group, str)):
        raise InputError("no data: give a file, or the sizes, means and within sum of squares")
    if source is None and not wide:
        rows = _rows(array_sheet(group, response), [], wide, options)
        return read_long(rows, ["group"], ["response"])._replace(columns=Columns())

    group, response = _texts(group), _texts(response)
    if any(long) if wide else not (len(response) > 1 or (group and response)):
        raise InputError(
            "name the group and response columns (--response again for each replicate on a row), "
            "or else choose wide for a column a group"
        )
    if wide and isinstance(source, list | tuple):
        raise InputError("a list could hold rows or groups; give a dictionary, with a key a group")
    rows = _rows(source, [*columns, *group, *response], wide, options)
    if wide:
        is_table = isinstance(source, str | os.PathLike) or hasattr(source, "columns")
        return read_wide(rows, columns, may_stray=is_table)
    return read_long(rows, group, response)


@with_reading_arguments
def read_columns(
    source: Any,
    *,
    labels: Sequence[str] = (),
    numbers: Sequence[str] = (),
    either: Sequence[str] = (),
    if_present: Sequence[str] = (),
    shifted: str | None = None,
    **options: Unpack[ReadingOptions],
) -> TypedColumns:
    """Read the columns that a formula names. Rows with a gap in any are dropped and counted.

    Args:
        source: A path, a DataFrame or a dictionary of columns.
        labels: Columns of text, even if they look like numbers.
        numbers: Columns of numbers, the response first. True is 1 and false is 0.
        either: Covariates, which are numbers or labels as `covariates.is_numeric` finds.
        if_present: Columns of numbers that the table need not have.
        shifted: The column of numbers that is measured from one of its values, to keep many
            leading digits. The others have the origin 0, so that each value is as it was written.

    Raises:
        InputError: With one line that names the cause.
    """
    given = [name for name in SUMMARIES if options.get(name) is not None]
    if given or options.get("wide") or _texts(options.get("columns")):
        what = "summaries" if given else "a column a group"
        raise InputError(f"a formula needs a table with a row an observation, not {what}")
    if source is None or isinstance(source, Groups):
        raise InputError("a formula needs a file or a table that has its columns")
    rows = _rows(source, [*numbers, *either, *labels], False, options)
    numbers = [*numbers, *(name for name in if_present if name in rows.table.header)]
    return typed_columns(rows, labels, numbers, either, shifted)


def _as_table(source: Any) -> Any:
    """In a dictionary or a Series, a single value stands for every row."""
    if not hasattr(source, "items"):
        return source
    given = dict(source.items())
    if hasattr(source, "columns"):
        return source if given else {"": range(len(source))}
    single = [x for x in given if isinstance(given[x], str) or not isinstance(given[x], Sized)]
    count = max((len(given[x]) for x in given if x not in single), default=1)
    return given | {name: [given[name]] * count for name in single} or {"": [0]}


def read_every_row(
    source: Any,
    labels: Sequence[str],
    numbers: Sequence[str],
    needed: Sequence[str],
    **options: Unpack[ReadingOptions],
) -> TypedColumns:
    """Those of these columns that the table has, the `needed` among them. A gap is an error."""
    rows = _rows(_as_table(source), list({*labels, *numbers}), False, options, may_lack=True)
    header = rows.table.header
    for name in needed:
        position(header, name)
    if not (lines := [chunk["line"].to_numpy() for chunk in rows.chunks([0])]):
        raise InputError("there are none below the header")
    if filled(header) == 1 and not rows.where:  # an empty cell is then a blank line
        steps = np.diff(np.concatenate([[rows.table.line], *lines]))
        if (steps > 1).any():
            line = rows.table.line + 1 + int((steps > 1).argmax())
            raise InputError(f"line {line} has no value for {max(header)!r}")
    labels, numbers = among(header, labels), among(header, numbers)
    if not (labels or numbers):
        return TypedColumns({}, {}, np.concatenate(lines), 0)
    return typed_columns(rows._replace(refuses_gaps=True), labels, numbers, (), None)
