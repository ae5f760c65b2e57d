"""Find the sheet, the header row and the columns that the user means."""

from collections.abc import Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from vcgibbs.errors import InputError
from vcgibbs.reading.files import Row, Sheet
from vcgibbs.reading.groups import label_text

SEARCHED_ROWS = 100


class Table(NamedTuple):
    """A sheet whose remaining rows are those below the header."""

    sheet: Sheet
    header: list[str]
    from_sheet: bool = True  # and so may hold totals and row numbers besides the data


def filled(cells: Sequence[Any]) -> int:
    return sum(bool(str(cell).strip()) for cell in cells)


def _loose(name: str) -> str:
    return " ".join(name.casefold().replace("_", " ").split())


def _matches(header: list[str], name: str) -> list[int]:
    name = label_text(name)
    exact = [i for i, cell in enumerate(header) if cell == name]
    return exact or [i for i, cell in enumerate(header) if cell and _loose(cell) == _loose(name)]


def position(header: list[str], name: str) -> int:
    """The column with this name; failing that, with this name but for letter case and spacing."""
    found = _matches(header, name)
    if not found:
        raise InputError(f"no column {name!r}; the columns are {_listed(header)}")
    if len(found) > 1:
        raise InputError(f"{len(found)} columns are called {name!r}; rename all but one")
    return found[0]


def _listed(header: list[str]) -> str:
    names = [repr(name[:40]) for name in header if name]
    return ", ".join(names[:40]) + (f" and {len(names) - 40} more" if len(names) > 40 else "")


def _header_index(top: list[Row], names: Sequence[str]) -> int | None:
    """The first row that has all the names or, with none to go by, two cells."""
    for i, (_, cells) in enumerate(top):
        header = list(map(label_text, cells))
        if filled(header) > 1 and all(_matches(header, name) for name in names):
            return i
    return None


def _likely_header(top: list[Row], names: Sequence[str]) -> list[str]:
    headers = [list(map(label_text, cells)) for _, cells in top]
    return max(
        headers,
        key=lambda row: (sum(bool(_matches(row, x)) for x in names), len(row), filled(row) > 1),
    )


def find_table(sheets: list[Sheet], names: Sequence[str]) -> Table:
    """The one sheet that has these columns. Titles and blank rows above the header are skipped."""
    tables, others = [], {}
    for sheet in sheets:
        top = list(islice((row for row in sheet.rows if filled(row[1])), SEARCHED_ROWS))
        if (index := _header_index(top, names)) is not None:
            below = sheet._replace(rows=chain(top[index + 1 :], sheet.rows))
            tables.append(Table(below, list(map(label_text, top[index][1]))))
        elif top:
            others[sheet.name] = _likely_header(top, names)
    if len(tables) == 1:
        return tables[0]
    if tables:
        which = ", ".join(repr(table.sheet.name) for table in tables)
        raise InputError(f"the sheets {which} could each be the data; choose one (--sheet)")
    if not others:
        raise InputError("the file is empty")
    absent = [x for x in names if not any(_matches(header, x) for header in others.values())]
    wanted = (
        "no column " + " or ".join(map(repr, absent)) if absent else "no header with the columns"
    )
    there = [
        ("the columns are " if name is None else f"sheet {name!r} has ") + _listed(header)
        for name, header in others.items()
    ]
    if len(others.get(None, ())) == 1:
        there.append("if that is several, say what separates them (--delimiter)")
    raise InputError("; ".join([wanted, *there]))
