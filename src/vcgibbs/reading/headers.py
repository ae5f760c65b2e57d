"""Find the sheet, the header row and the columns that the user means."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

import polars as pl

from vcgibbs.errors import InputError
from vcgibbs.reading.cells import Sheet, filled, is_rule, label_text
from vcgibbs.reading.numbers import is_number

NO_HEADER = "if the file has no header, say so (--no-header) and give the columns' numbers"


class Headed(NamedTuple):
    """A sheet whose header has been found."""

    sheet: Sheet
    line: int  # the data are below it
    header: list[str]

    def chunks(self, positions: Iterable[int]) -> Iterator[pl.DataFrame]:
        return self.sheet.chunks(self.line, len(self.header), list(dict.fromkeys(positions)))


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


def among(header: list[str], names: Iterable[str]) -> list[str]:
    """Those of the names that the header has."""
    return [name for name in names if _matches(header, name)]


def _listed(header: list[str]) -> str:
    names = [repr(name[:40]) for name in header if name]
    return ", ".join(names[:40]) + (f" and {len(names) - 40} more" if len(names) > 40 else "")


def _numbered(sheet: Sheet) -> Headed | None:
    """A table with no header starts at its first number, or its first row of several cells."""
    if sheet.is_frame:
        raise InputError("these data have their own column names, so no_header does not apply")
    rows = [row for row in sheet.top if filled(row[1]) > 1 or any(map(is_number, row[1]))]
    if not any(filled(cells) > 1 for _, cells in rows):
        return None
    above = [line for line, _ in sheet.top if line < rows[0][0]]
    return Headed(sheet, max(above, default=0), [str(i + 1) for i in range(len(rows[0][1]))])


def _reach(row: Headed) -> int:
    return max(i for i, name in enumerate(row.header) if name)


def _nearest_the_data(rows: list[Headed], found: list[Headed], names: Sequence[str]) -> Headed:
    """A sentence above the header may name the columns too."""
    table = found[0]
    for row in rows[rows.index(table) + 1 :]:
        cells = dict(enumerate(row.header))
        fits = len(row.header) == len(table.header) or table.sheet.delimiter != " "
        if fits and any(is_number(cells.get(_matches(table.header, x)[0], "")) for x in names):
            break
        if row in found:
            table = row
    return table


def _below_rules(table: Headed) -> Headed:
    below = (row for row in table.sheet.top if row[0] > table.line)
    rules = [line for line, _ in takewhile(lambda row: is_rule(row[1]), below)]
    return table._replace(line=max(rules, default=table.line))


def _headed(sheet: Sheet, names: Sequence[str], wide: bool) -> Headed | None:
    """The first row that has all the names; if any column may be data, the widest above them."""
    rows = [Headed(sheet, line, list(map(label_text, cells))) for line, cells in sheet.top]
    rows = [x for x in rows if sheet.is_frame or (filled(x.header) > 1 and not is_rule(x.header))]
    found = [row for row in rows if all(_matches(row.header, name) for name in names)]
    if not found or sheet.is_frame:
        return found[0] if found else None
    table = _nearest_the_data(rows, found, names) if names else found[0]
    if wide and not names:
        titles = list(takewhile(lambda row: sum(map(is_number, row.header)) < 2, rows))
        if sheet.delimiter == " ":  # where a title's every word is a cell
            titles = [row for row in titles if len(row.header) == len(rows[-1].header)]
        table = max(titles, key=_reach, default=table)
        if len(rows) == 1 and len(sheet.top) > 2 and sheet.delimiter:  # a title, with a comma
            return None
    numbers = [str(i + 1) for i in range(len(table.header))]
    if names and set(names) <= set(numbers):
        fractions = any(is_number(cell) and not cell.isdigit() for cell in table.header)
        below_data = any(is_number(x) for row in rows[: rows.index(table)] for x in row.header)
        if fractions or below_data or not wide:
            raise InputError(f"line {table.line} looks like data, not a header; {NO_HEADER}")
    return _below_rules(table)


def _likely_header(sheet: Sheet, names: Sequence[str]) -> list[str]:
    headers = [list(map(label_text, cells)) for _, cells in sheet.top]
    words = [row for row in headers if not any(map(is_number, row))]
    if words:  # a label in the data below a full row of words may be a column's name by chance
        fullest = max(words, key=filled)
        below = headers[headers.index(fullest) :]
        headers = [
            x for x in headers if x in words or x not in below or filled(x) > filled(fullest)
        ]
    return max(
        headers,
        key=lambda row: (sum(bool(_matches(row, x)) for x in names), len(row), filled(row) > 1),
    )


def find_any(sheets: Iterable[Sheet], names: Sequence[str]) -> Headed:
    """The table that has most of these columns. It may have none, and be one column wide."""
    sheets = list(sheets)
    rows = [Headed(x, line, list(map(label_text, cells))) for x in sheets for line, cells in x.top]
    if not rows:
        raise InputError("the file is empty")
    best = max(rows, key=lambda row: len(among(row.header, names)))
    if not (found := among(best.header, names)):
        return max((x for x in rows if x.sheet is best.sheet), key=lambda x: filled(x.header))
    return find_table(sheets, found, False, False) if filled(best.header) > 1 else best


def find_table(
    sheets: Iterable[Sheet], names: Sequence[str], wide: bool, no_header: bool
) -> Headed:
    """The one sheet that has these columns. Titles and blank rows above the header are skipped."""
    tables: list[Headed] = []
    others: dict[str | None, list[str]] = {}
    for sheet in sheets:
        if table := _numbered(sheet) if no_header else _headed(sheet, names, wide):
            if sheet.name is None:
                return table
            tables.append(table)
        elif sheet.top and len(others.get(sheet.name, ())) < 2:
            others[sheet.name] = _likely_header(sheet, names)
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
    elif names and all(map(str.isdigit, names)):
        there.append(NO_HEADER)
    raise InputError("; ".join([wanted, *there]))
