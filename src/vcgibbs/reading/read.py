"""The one way in for a user's data."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from vcgibbs.errors import InputError
from vcgibbs.model.data import Groups
from vcgibbs.reading.files import open_sheets
from vcgibbs.reading.groups import from_summaries
from vcgibbs.reading.headers import find_table
from vcgibbs.reading.layouts import read_long, read_wide


def read_groups(
    source: Any = None,
    group: Any = None,
    response: Any = None,
    *,
    wide: bool = False,
    columns: Sequence[str] | None = None,
    sizes: Any = None,
    means: Any = None,
    ss_within: float | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    watch: Callable[[Iterable[Any]], Any] = iter,
) -> Groups:
    """Read data in any of the forms of docs/your-data.md.

    `source` is a path, a DataFrame or a dictionary of columns, with the names of its `group` and
    `response` columns, or `wide` for a column a group. Without a source, `group` and `response`
    are arrays; or `sizes`, `means` and `ss_within` are summaries. `watch` wraps a file's rows.
    """
    columns = list(() if columns is None else columns)
    wide = wide or bool(columns)
    long = [part is not None for part in (group, response)]
    summaries = [part is not None for part in (sizes, means, ss_within)]
    if any(summaries):
        if ss_within is None or not all(summaries) or source is not None or wide or any(long):
            raise InputError("summaries need sizes, means and ss_within, and no other data")
        return from_summaries(sizes, means, ss_within)
    if isinstance(source, Groups):
        return source
    if source is None and (not all(long) or isinstance(group, str)):
        raise InputError("no data: give a file, or the sizes, means and within sum of squares")
    if any(long) if wide else not all(long):
        raise InputError("name the group and response columns, or choose wide for a column a group")

    if isinstance(source, str | os.PathLike):
        sheets = open_sheets(Path(source), sheet, delimiter, encoding)
        table = find_table(sheets, columns if wide else [group, response])
        table = table._replace(sheet=table.sheet._replace(rows=watch(table.sheet.rows)))
        return (
            read_wide(table, columns, decimal)
            if wide
            else read_long(table, group, response, decimal)
        )

    from vcgibbs.reading import memory  # it imports pandas, which files do without

    if source is None:
        return memory.from_arrays(group, response, decimal)
    if wide:
        return memory.from_wide_table(source, columns, decimal)
    return memory.from_long_table(source, group, response, decimal)
