"""Print docs/tables.md from the studies' declarations."""

from collections.abc import Iterable

from vcgibbs.pipeline import catalog
from vcgibbs.studies.declare import CLAIMS, RUN, SHARED, Table

OPENING = """# Tables

Each table is a CSV file in `results/`. An empty cell is a value that does not exist or was not
reached. Summary tables also come as Markdown, and as LaTeX that needs `booktabs`, `longtable`,
`array`, T1 font encoding and a text width of 16 cm or more. A *cell* is a K and a J; a
*case* is a cell's data set, a sampler and a start. Each entry also says how `vcgibbs compare`
judges its columns, by the rules in [Reviewing](reviewing.md#how-a-table-is-judged).

`make docs` writes this page from each study's `tables.py`.

## Columns that tables share

A column whose entry gives no meaning has this one."""


def _grid(headings: list[str], rows: Iterable[tuple[str, ...]]) -> str:
    lines = [headings, ["---"] * len(headings)]
    for names, *words in rows:
        lines.append([f"`{names.replace(', ', '`, `')}`", *(x.replace("|", r"\|") for x in words)])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _entry(name: str, table: Table) -> list[str]:
    caption = table.caption + " A summary table." * table.summary
    if table.seeded:
        caption += f" Across seeds, the rows with `{table.seeded}` are not judged."
    rows = [(names, column.meaning, column.rule) for names, column in table.columns.items()]
    return [f"### `{name}`", caption, _grid(["Column", "Meaning", "Compared"], rows)]


def page() -> str:
    """The reference to every table and column, as Markdown."""
    parts = [OPENING, _grid(["Column", "Meaning"], SHARED.items()), "## All studies"]
    parts += [*_entry("claims", CLAIMS), *_entry("run", RUN)]
    for name, study in catalog.studies().items():
        parts.append(f"## {study.title} (`{name}`)")
        if study.on_request:
            parts.append(f"These are written only by `snakemake {name}`.")
        for table in catalog.tables_of(name).items():
            parts += _entry(*table)
    return "\n\n".join(parts)


if __name__ == "__main__":
    print(page())
