"""What a study says of itself and of its tables. The pipeline and the manual are made from this."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any, NamedTuple

from vcgibbs.studies.columns import Column, descriptive, exact, key
from vcgibbs.studies.tolerance import Tolerance

if TYPE_CHECKING:  # Snakemake reads the declarations each time that it starts
    import pandas as pd


class Study(NamedTuple):
    """A study's place and words in the report."""

    title: str
    position: int  # its place in the report, and the order in which rule files are read
    method: str  # opens its figures and tables, so it must be true of every config
    story: tuple[str, ...] = ()  # figures for a section after the paper; the rest go in an appendix
    references: tuple[str, ...] = ()  # works that it cites, besides the two papers
    on_request: bool = False  # run, and put in the claims and the report, only if it is named


class Table(NamedTuple):
    """What a CSV file in results/ holds, and how far another run may differ from it."""

    caption: str  # says what a row is
    # Every column; an entry may have several names, as "a, b_*". With a tolerance, only meanings.
    declared: Mapping[str, Any]
    tolerance: Tolerance | None = None
    seeded: str = ""  # a query for the rows whose data or design come from the seed
    # Given one run's table and the other's: the rows of the first that a run has only by chance.
    by_chance: Callable[[pd.DataFrame, pd.DataFrame], pd.Series] | None = None
    summary: bool = False  # also set as Markdown and LaTeX
    headings: Mapping[str, str] = {}  # for a summary, where the column's name will not do
    leading: tuple[str, ...] = ()  # columns that are set first, and in every part of a wide table

    @property
    def columns(self) -> Mapping[str, Column]:
        if self.tolerance:
            return self.tolerance.columns(dict.fromkeys(SHARED, "") | dict(self.declared))
        return self.declared

    def entries(self, present: Iterable[str]) -> list[tuple[list[str], Column]]:
        """Each entry that has any of these columns, with their names in its own order."""
        present, entries = list(present), []
        for names, column in self.columns.items():
            found = [x for name in names.split(", ") for x in present if fnmatchcase(x, name)]
            if found:
                entries.append((found, column))
        return entries

    def having(self, role: str, present: Iterable[str]) -> list[str]:
        """Those of these columns that have this role."""
        return [x for names, column in self.entries(present) if column.role == role for x in names]

    def heading(self, column: str) -> str:
        """The column's name as a reader sees it."""
        return {**HEADINGS, **self.headings}.get(column, column.replace("_", " "))


# The meanings of columns that are declared without one.
SHARED = {
    "K": "The number of groups",
    "J": "Observations a group; unequal sizes are joined by +",
    "mean_size": "The mean number of observations a group",
    "ratio": "The variance ratio σθ² / σe²; on the grid, that of the simulation",
    "replicate": "Which of the cell's data sets",
    "sampler": "The sampler's name, or its steps",
    "start": "Where the chain starts",
    "k": "The iteration",
    "epsilon": "The total variation distance to be reached",
    "lower, upper": "The ends of a 99% bracket on the mixing time; no upper end means censored",
    "low, high": "Confidence limits",
    "exact": "The value computed without sampling",
    "v1, v2, ybar": "The data's spread within groups, spread between group means, and grand mean",
    "u": "v1 / ((J − 1) v2): the share of the spread between group means that noise explains",
    "rho": "ρ, the rate at which the noise-free recursion closes in",
    "paper_scale": "1 + log K / log J",
    "sharp_scale": "log K / (2 log(1/ρ))",
}
HEADINGS = {
    "epsilon": "ε",
    "rho": "ρ",
    "se": "standard error",
    "lower": "at least",
    "upper": "at most",
}
# The grid's seeded rows. With more groups than this, all seeds simulate all but the same data.
FEW_GROUPS = "K < 1e8 and ratio.notna()"

CLAIMS = Table(
    "Every claim, with the verdict that follows from its criterion.",
    {
        "id": key("The name by which the report and the manual cite the claim"),
        "claim": key("What is claimed"),
        "source": exact("By whom"),
        "criterion": exact("What would make it hold"),
        "measured": descriptive("What was found"),
        "verdict": exact("holds, fails, or unclear if the cases run cannot decide it")._replace(
            rule="Equal, unless it is open"
        ),
        "basis": exact(
            "proof; exact (nothing sampled); confidence (a stated error rate); or estimate"
        ),
        "kind": exact(
            "Our theorem, a paper's statement, our conjecture, or a check of our machinery"
        ),
        "post_hoc": exact("Whether the criterion or its cases were chosen after seeing results"),
        "evidence": exact("The figures, tables and errata that bear on it"),
    },
    summary=True,
    leading=("id", "verdict"),
)
RUN = Table("The run that wrote the tables.", {"seed": descriptive("That of the config")})
