"""What the report holds: numbered figures, tables and claims, and the links between them."""

import re
from collections.abc import Container
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from vcgibbs.pipeline import catalog
from vcgibbs.pipeline.outputs import apply
from vcgibbs.pipeline.report.included import Part, parts_of
from vcgibbs.pipeline.tables import typeset
from vcgibbs.sources import arguments
from vcgibbs.store import load
from vcgibbs.studies.declare import Study, Table

PAPER = Path(__file__).with_name("paper.md")


class Exhibit(NamedTuple):
    """A figure or a table."""

    kind: str
    name: str
    label: str
    title: str
    text: str = ""  # the rest of a caption

    @property
    def anchor(self) -> str:
        return f"{self.kind}-{self.name}"

    @property
    def target(self) -> str:
        return f"#{self.anchor}"


class Section(NamedTuple):
    """A study's part of the report, beside what the paper says and shows of it."""

    name: str
    study: Study
    finding: str
    story: list[Exhibit]
    other_figures: list[Exhibit]
    tables: list[Exhibit]


class Contents(NamedTuple):
    """All that the templates read."""

    abstract: str  # what users' own studies add to the paper's
    figures: dict[str, Exhibit]
    sections: list[Section]
    claims: dict[str, dict[str, Any]]  # by id; each has a label, a target, and its evidence
    declared: dict[str, Table]
    rows: dict[str, pd.DataFrame]

    def resting_on(self, evidence: Exhibit | Part) -> list[dict[str, Any]]:
        """The claims that cite it."""
        return [claim for claim in self.claims.values() if evidence in claim["evidence"]]


def _figure(folder: Path, name: str, label: str) -> Exhibit:
    caption = (folder / f"{name}.txt").read_text("utf-8").strip()
    title, *rest = re.split(r"(?<=\.) ", caption, maxsplit=1)
    return Exhibit("figure", name, label, title, "".join(rest))


def _claims(table: pd.DataFrame, evidence: list[Exhibit | Part]) -> dict[str, dict[str, Any]]:
    known = {each.anchor.replace("-", ":", 1): each for each in evidence}
    claims = table.assign(label=table.id, target="#claim-" + table.id).fillna("").to_dict("records")
    for claim in claims:
        claim |= {part: typeset(claim[part]) for part in ("claim", "criterion", "measured")}
        if unknown := set(claim["evidence"].split()) - set(known):
            raise LookupError(f"no {', '.join(unknown)}, which {claim['claim']!r} cites")
        claim["evidence"] = [known[name] for name in claim["evidence"].split()]
    return {claim["id"]: claim for claim in claims}


def _words(function: str, sources: dict[str, Any], studies: Container[str]) -> dict[str, str]:
    """By study: what this function of its module `finding` says, if it has one."""
    return {
        module.split(".")[2]: apply(module, function, sources)
        for module in catalog.modules("finding")
        if module.split(".")[2] in studies and arguments(f"{module}:{function}")
    }


def _supporting(study: str, rows: dict[str, pd.DataFrame]) -> list[str]:
    """A study's tables that have rows, or that a claim cites."""
    cited = " ".join(rows["claims"].evidence).split()
    return [x for x in catalog.tables_of(study) if len(rows[x]) or f"table:{x}" in cited]


def gather(outdir: Path, config: dict[str, Any], studies: dict[str, Study]) -> Contents:
    """Read a finished run of these studies."""
    declared = catalog.tables_in(studies)
    rows = {name: load(outdir / f"results/{name}.csv") for name in declared}
    sources = rows | {"config": config}
    findings, abstracts = (_words(x, sources, studies) for x in ("finding", "abstract"))
    in_paper = re.findall(r'call figure\("(\w+)"', PAPER.read_text("utf-8"))
    body = dict.fromkeys(in_paper + [name for study in studies.values() for name in study.story])
    drawn = [figure for name in studies for figure in catalog.figures_of(name)]
    labels = {name: f"Figure {i}" for i, name in enumerate(body, 1)}
    labels |= {x: f"Figure E{i}" for i, x in enumerate((x for x in drawn if x not in body), 1)}
    figures = {name: _figure(outdir / "figures", name, labels[name]) for name in drawn}
    tables = count(1)
    sections = [
        Section(
            name,
            study,
            findings.get(name, ""),
            [figures[x] for x in study.story if x not in in_paper],
            [figures[x] for x in catalog.figures_of(name) if x not in body],
            [
                Exhibit("table", table, f"Table E{next(tables)}", declared[table].caption)
                for table in _supporting(name, rows)
            ],
        )
        for name, study in studies.items()
    ]
    shown = [*figures.values(), *(table for section in sections for table in section.tables)]
    claims = _claims(rows["claims"], [*shown, *parts_of("errata")])
    return Contents(" ".join(abstracts.values()), figures, sections, claims, declared, rows)
