"""Tables as Markdown and LaTeX, with all text escaped."""

import math
import re
from typing import NamedTuple

import pandas as pd
from pandas.api.types import is_numeric_dtype
from pylatexenc.latexencode import unicode_to_latex

from vcgibbs.pipeline.catalog import all_tables
from vcgibbs.studies.declare import Table
from vcgibbs.wording import listed

LINE, SHORT = 112, 22  # characters across a page, and in a cell that is not wrapped
USERS_NAMES = ("dataset", "prior")
RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
LOWERED = {raised: plain for plain, raised in RAISED.items()}
SUBSCRIPTS = str.maketrans("₀₁₂₃₄₅₆₇₈₉ᵢⱼₖ", "0123456789ijk")


def number(value: float, digits: int = 4) -> str:
    """As 0.0123, 92,230, 1.96 × 10⁻⁵ or 10¹⁸. From 1,000 to a million no whole digit is lost."""
    size, sign = abs(value), "−" if value < 0 else ""
    if math.isinf(size):
        return f"{sign}∞"
    if size == 0 or 1e-4 <= size < 1e6:
        rounded = float(f"{size:.{digits}g}")
        return sign + (f"{size:,.0f}" if size >= 1000 or size % 1 == 0 else f"{rounded:g}")
    return sign + _scientific(f"{size:.{digits - 1}e}")


def escaped(text: object) -> str:
    """Text that stays text in Markdown, and in any HTML within it."""
    # An underscore inside a word means nothing to Markdown, and nor does a < before a space.
    special = r"[\\`*|&\[\]$~\"#]|<(?! )|(?<!\S)>(?![ =])|(?<![^\W_])_|_(?![^\W_])"
    return re.sub(special, lambda found: f"&#{ord(found[0])};", " ".join(str(text).split()))


def typeset(text: str) -> str:
    """The plain mathematics of a claim, such as "c3 <= 1e-12", in its proper signs."""
    for plain, sign in {"<=": "≤", ">=": "≥", "sqrt(": "√("}.items():
        text = text.replace(plain, sign)
    text = re.sub(r"√\((\w)\)", r"√\1", text)
    text = re.sub(r"\brho\b", "ρ", re.sub(r"\beps(?=\d)", "ε", text))
    text = re.sub(r"(?<![\w.])\d(\.\d+)?e[+-]?\d+\b", lambda found: _scientific(found[0]), text)
    text = re.sub(r"\^(-?\d+)(?![.,]?\d)", lambda power: power[1].translate(RAISED), text)
    return re.sub(r"(?<=\b[AJRcvε])\d\b", lambda digit: chr(ord("₀") + int(digit[0])), text)


def _scientific(text: str) -> str:
    mantissa, exponent = text.split("e")
    factor = "" if float(mantissa) == 1 else f"{float(mantissa):g} × "
    return f"{factor}10{str(int(exponent)).translate(RAISED)}"


def _latex(text: str) -> str:
    def plain(part: str) -> str:
        return unicode_to_latex(part, unknown_char_warning=False)

    def set_run(part: str) -> str:
        if part and ord(part[0]) in LOWERED:
            return f"$^{{{part.translate(LOWERED)}}}$"
        if part and ord(part[0]) in SUBSCRIPTS:
            return f"$_{{{part.translate(SUBSCRIPTS)}}}$"
        return plain(part)

    runs = "|".join(f"[{''.join(map(chr, marks))}]+" for marks in (LOWERED, SUBSCRIPTS))
    return "".join(map(set_run, re.split(f"({runs})", text)))


def _cell(value: object, column: str) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return number(value)
    text = " ".join(str(value).split())
    return text if column in USERS_NAMES else typeset(text)


class TextColumn(NamedTuple):
    """A column of a table, as text."""

    heading: str
    cells: list[str]
    numeric: bool

    @property
    def width(self) -> int:
        """In characters, with a gap. Headings and long text wrap."""
        text = [len(cell) if len(cell) <= SHORT else SHORT for cell in self.cells]
        return 2 + max([*map(len, self.heading.split()), *text])


def _shown(rows: pd.DataFrame, table: Table) -> tuple[pd.DataFrame, str]:
    """Less the columns that are blank or, being keys, never change; and a sentence for those."""
    rows = rows.dropna(axis=1, how="all") if len(rows) else rows
    keys = table.having("key", rows) if len(rows) > 1 else []
    fixed = [x for x in keys if x not in table.leading and rows[x].nunique(dropna=False) == 1]
    first = [name for name in table.leading if name in rows]
    values = [f"{table.heading(x)} is {_cell(rows[x].tolist()[0], x)}" for x in fixed]
    sentence = f"In every row, {listed(values)}." if fixed else ""
    return rows[first + [x for x in rows if x not in first + fixed]], sentence


def key(rows: pd.DataFrame, table: Table, *, as_set: bool) -> dict[str, str]:
    """The table's own meanings: by heading for the columns that are set, or by the file's names."""
    named = table.heading if as_set else str
    return {
        "; ".join(dict.fromkeys(map(named, names))): column.meaning
        for names, column in table.entries(_shown(rows, table)[0] if as_set else rows)
        if column.meaning
    }


def _panels(rows: pd.DataFrame, table: Table, line: float = LINE) -> list[list[TextColumn]]:
    """A table too wide for a line is cut into several, which repeat the columns that name a row."""
    columns = {
        name: TextColumn(
            table.heading(name),
            [_cell(x, name) for x in rows[name].tolist()],
            is_numeric_dtype(rows[name]),
        )
        for name in rows
    }
    if sum(column.width for column in columns.values()) <= line:
        return [list(columns.values())]
    keys = [*table.leading, *table.having("key", rows)]
    for name in rows:
        if not keys or rows.duplicated(keys).any():
            keys.append(name)
    names = [column for name, column in columns.items() if name in keys]
    panels = [names.copy()]
    for column in (column for name, column in columns.items() if name not in keys):
        if sum(each.width for each in panels[-1]) + column.width > line and panels[-1] != names:
            panels.append(names.copy())
        panels[-1].append(column)
    return panels


def _markdown_panel(columns: list[TextColumn]) -> str:
    def cell(text: str) -> str:
        return escaped(text).replace(" ", "\N{NO-BREAK SPACE}" if len(text) <= SHORT else " ")

    lines = [
        [escaped(column.heading), "--:" if column.numeric else "---", *map(cell, column.cells)]
        for column in columns
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in zip(*lines, strict=True))


def markdown(rows: pd.DataFrame, table: Table, line: float = LINE) -> str:
    """In several parts if it is wider than the line."""
    rows, fixed = _shown(rows, table)
    parts = [escaped(fixed), *map(_markdown_panel, _panels(rows, table, line))]
    return "\n\n".join(filter(None, parts))


def _latex_panel(columns: list[TextColumn], caption: str) -> str:
    line = max(sum(column.width for column in columns), LINE * 0.85)
    formats = "".join(
        rf">{{\ragged{'left' if column.numeric else 'right'}\arraybackslash}}"
        rf"p{{\dimexpr{0.995 * column.width / line:.3f}\linewidth-2\tabcolsep}}"
        for column in columns
    )
    lines = zip(*([column.heading, *column.cells] for column in columns), strict=True)
    # After a line break, LaTeX would read a leading [ or * as an argument to it.
    headings, *body = ("{}" + " & ".join(map(_latex, row)) + r" \\" for row in lines)
    head = [r"\toprule", headings, r"\midrule"]
    opening = [rf"\begin{{longtable}}{{{formats}}}", caption + r" \\", *head, r"\endfirsthead"]
    repeated = [*head, r"\endhead", r"\bottomrule", r"\endfoot"]
    return "\n".join([*opening, *repeated, *body, r"\end{longtable}"])


def latex(name: str, rows: pd.DataFrame, table: Table) -> str:
    """It needs the array, booktabs and longtable packages, and T1 font encoding."""
    rows, fixed = _shown(rows, table)
    caption, (first, *others) = f"{table.caption} {fixed}".strip(), _panels(rows, table)
    parts = [_latex_panel(first, rf"\caption{{{_latex(caption)}}}\label{{tab:{name}}}")]
    for columns in others:
        parts += [r"\addtocounter{table}{-1}", _latex_panel(columns, r"\caption[]{More columns.}")]
    return "\n".join([r"{\footnotesize\setlength{\tabcolsep}{3pt}", *parts, "}"])


def summaries(**tables: pd.DataFrame) -> dict[str, str]:
    """The text of NAME.md and NAME.tex for each table."""
    files = {}
    for name, rows in tables.items():
        table = all_tables()[name]
        whole = markdown(rows, table, line=math.inf)  # a forge scrolls it sideways
        files[f"{name}_md"] = f"{escaped(table.caption)}\n\n{whole}\n"
        files[f"{name}_tex"] = latex(name, rows, table) + "\n"
    return files
