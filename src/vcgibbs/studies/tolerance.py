"""The short way to declare a table: its keys, its estimates, and all else equal up to rounding."""

from collections.abc import Mapping
from typing import NamedTuple

from vcgibbs.studies.columns import Column, estimate, exact, key


class Tolerance(NamedTuple):
    """How far a table may move under another seed."""

    keys: str  # the columns that name a row, with spaces between them
    sampled: Mapping[str, Column]

    def columns(self, meanings: Mapping[str, str]) -> dict[str, Column]:
        """An entry for each key, each sampled column, and each other column that has a meaning."""
        by_name = {name: text for names, text in meanings.items() for name in names.split(", ")}
        entries = {name: key() for name in self.keys.split()} | dict(self.sampled)
        named = {name for names in entries for name in names.split(", ")}
        entries |= {name: exact() for name in by_name if name not in named}
        return {
            names: column._replace(meaning=column.meaning or by_name.get(names.split(", ")[0], ""))
            for names, column in entries.items()
        }


def errors(column: str, error: str) -> dict[str, Column]:
    """An estimate, and the column that has its standard error."""
    return {f"{column}, {error}": estimate()}
