"""A table in which each column is a group."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from vcgibbs.errors import InputError
from vcgibbs.model.data import Columns, Groups
from vcgibbs.reading import strays
from vcgibbs.reading.cells import labels_of
from vcgibbs.reading.groups import Tally, cells_remark
from vcgibbs.reading.headers import position
from vcgibbs.reading.numbers import Cells, NotANumber, is_number
from vcgibbs.reading.rows import Rows
from vcgibbs.reading.summary_rows import SummaryRows


def _group_columns(rows: Rows, columns: Sequence[str], may_stray: bool) -> list[int]:
    header = rows.table.header
    named = [position(header, name) for name in columns]
    chosen = named or [i for i, name in enumerate(header) if name and i not in rows.where]
    names = [header[i] for i in chosen]
    if not names:
        raise InputError("there are no observations")
    if may_stray and not columns:
        counting = all(map(str.isdecimal, names)) and set(np.diff(list(map(int, names)))) <= {1}
        if all(map(is_number, names)) and not counting:
            raise InputError(
                "the header is all numbers; say that there is none (--no-header), "
                "or name the groups (--columns)"
            )
    name, times = Counter(names).most_common(1)[0]
    if times > 1:
        raise InputError(f"{times} of the columns are called {name!r}")
    return chosen


def read_wide(rows: Rows, columns: Sequence[str], may_stray: bool) -> Groups:
    """Blanks at the foot of a column are no data; other gaps count as dropped.

    `may_stray` is False for a dictionary, which holds no identifiers or summaries by accident.
    """
    header, chosen = rows.table.header, _group_columns(rows, columns, may_stray)
    names, first = [header[i] for i in chosen], min(chosen)
    # Columns on the left hold row names; values under a later blank header are in doubt.
    unnamed = [i for i, name in enumerate(header) if not (name or columns) and i > first]
    numbers, tally, summaries = rows.measurements(chosen), Tally(), SummaryRows()
    height, depths, last = 0, np.zeros(len(chosen), int), np.zeros(len(chosen))
    hidden, hidden_read = rows.table.sheet.hidden(), 0
    for chunk in rows.chunks([*chosen, *range(first), *unnamed]):
        for i in unnamed:
            for line in chunk["line"].filter(labels_of(chunk[str(i)]) != ""):
                raise InputError(f"line {line} has a value in a column with no name")
        try:
            offsets = numbers.offsets(chunk)
        except NotANumber as error:
            tops = (labels_of(chunk[str(i)].drop_nulls()[:5]) for i in chosen)
            has_text = not columns and any(len(x) and not any(map(is_number, x)) for x in tops)
            raise InputError(f"{error}; {strays.BOTH_READINGS}" if has_text else error) from None
        summaries.check(chunk, numbers.origin + offsets, [], range(first))
        if may_stray and not columns and not height:
            summaries.check_columns(names, numbers.origin + offsets)
            strays.refuse_identifiers(names, numbers.origin + offsets)
        written = labels_of(Cells.of(chunk, chosen, header).values) != ""
        filled = written.to_numpy().reshape(offsets.shape)
        reached = height + filled.any(axis=0).cumsum()
        depths, height = np.maximum(depths, (filled * reached).max(axis=1)), reached[-1]
        codes, at = np.nonzero(~np.isnan(offsets))
        tally.add(codes, offsets[codes, at])
        last[codes] = offsets[codes, at]
        hidden_read += int(np.isin(hidden, chunk["line"].to_numpy()[at]).sum()) if hidden else 0
    seen = np.flatnonzero(tally.sizes)
    dropped = int(depths.sum() - tally.sizes.sum())
    groups = tally.groups([names[i] for i in seen], numbers.origin, dropped, cells_remark(dropped))
    if may_stray:
        strays.refuse_last_summary(groups, last[seen], bool(columns))
    return groups._replace(
        columns=Columns((), tuple(groups.labels), rows.conditions),
        notes=(*rows.hidden_note(hidden_read), *summaries.notes),
    )
