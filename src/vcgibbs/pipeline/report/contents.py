"""What the report holds: numbered figures, tables and claims, and the links between them."""

import re
from collections.abc import Container
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from vcgibbs.pipeline import catalog
from vcgibbs.pipeline.installed import ERRATA
from vcgibbs.pipeline.outputs import apply
from vcgibbs.pipeline.tables import typeset
from vcgibbs.sources import arguments
from vcgibbs.store import load
from vcgibbs.studies.declare import Study, Table
from vcgibbs.wording import listed


class Exhibit(NamedTuple):
    """A figure, a table or an erratum."""

    kind: str
    name: str
    label: str
    title: str
    text: str = ""  # the rest of a caption, or an erratum's Markdown

    @property
    def anchor(self) -> str:
        return f"{self.kind}-{self.name}"


class Section(NamedTuple):
    """A study's part of the report."""

    name: str
    study: Study
    finding: str
    story: list[Exhibit]
    other_figures: list[Exhibit]
    tables: list[Exhibit]


class Contents(NamedTuple):
    """All that the template reads."""

    abstract: str
    sections: list[Section]
    errata_opening: str
    errata: list[Exhibit]
    claims: list[dict[str, Any]]  # each with a label, an anchor, and its evidence looked up
    declared: dict[str, Table]
    rows: dict[str, pd.DataFrame]

    def resting_on(self, evidence: Exhibit) -> list[dict[str, Any]]:
        """The claims that cite it."""
        return [claim for claim in self.claims if evidence in claim["evidence"]]


def _inward(anchors: set[str], link: re.Match[str]) -> str:
    """A link of the manual, turned to the report's own copy of its target if there is one."""
    text, (page, _, anchor) = link[1], link[2].partition("#")
    name, folder = Path(page).stem, Path(page).parent.name
    if "://" in page:
        return link[0]
    if not page:
        return f"[{text}](#errata-{anchor})"
    if name == "claims":
        return f"[{text}](#claims)"
    kind = {"figures": "figure", "results": "table"}.get(folder)
    return f"[{text}](#{kind}-{name})" if f"{kind}-{name}" in anchors else text


def _errata(shown: list[Exhibit]) -> tuple[str, list[Exhibit]]:
    inward = partial(_inward, {each.anchor for each in shown})
    text = re.sub(r"!?\[([^\[\]]*)\]\(([^)\s]+)\)", inward, ERRATA.read_text("utf-8"))
    opening, *parts = text.split("\n## ")
    errata = []
    for part in parts:
        title, _, body = part.partition("\n")
        name = re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")  # as a forge names it
        body = re.sub(r"^#", "##", body.strip(), flags=re.MULTILINE)
        errata.append(Exhibit("errata", name, f"Errata: {title}", title, body))
    return opening.partition("\n")[2].strip(), errata


def _figure(folder: Path, name: str, label: str) -> Exhibit:
    caption = (folder / f"{name}.txt").read_text("utf-8").strip()
    title, *rest = re.split(r"(?<=\.) ", caption, maxsplit=1)
    return Exhibit("figure", name, label, title, "".join(rest))


def _claims(table: pd.DataFrame, evidence: list[Exhibit]) -> list[dict[str, Any]]:
    known = {f"{each.kind}:{each.name}": each for each in evidence}
    claims = table.assign(label=table.id, anchor="claim-" + table.id).fillna("").to_dict("records")
    for claim in claims:
        claim |= {part: typeset(claim[part]) for part in ("claim", "criterion", "measured")}
        if unknown := set(claim["evidence"].split()) - set(known):
            raise LookupError(f"no {', '.join(unknown)}, which {claim['claim']!r} cites")
        claim["evidence"] = [known[name] for name in claim["evidence"].split()]
    return claims


def _false_as_printed(claims: pd.DataFrame) -> str:
    """The papers' statements that have a counterexample."""
    false = claims.query("kind == 'statement' and verdict == 'fails' and basis == 'proof'")
    papers: dict[str, list[str]] = {}
    for source in false.source.unique():
        paper, _, statement = source.partition(", ")
        papers.setdefault(paper, []).append(re.sub(r"^on ", "remark on ", statement))
    if not papers:
        return ""
    parts = [f"{paper}'s {listed(statements)}" for paper, statements in papers.items()]
    verb = "are" if false.source.nunique() > 1 else "is"
    subject = ", and ".join(parts) + "," * (len(parts) > 1)
    replaced = "; our Theorem E replaces his 1(b)" * bool({"lemma-7", "lemma-8"} & {*false.id})
    return f"In our copies, {subject} {verb} false as printed{replaced}."


def _words(function: str, sources: dict[str, Any], studies: Container[str]) -> dict[str, str]:
    """By study: what this function of its module `finding` says, if it has one."""
    return {
        module.split(".")[2]: apply(module, function, sources)
        for module in catalog.modules("finding")
        if module.split(".")[2] in studies and arguments(f"{module}:{function}")
    }


def _supporting(study: str, rows: dict[str, pd.DataFrame]) -> list[str]:
    """A study's tables that a claim cites, a figure or finding reads, or that are summaries."""
    cited = " ".join(rows["claims"].evidence).split()
    readers = [f"{module}:draw" for module in catalog.figures_of(study).values()]
    readers += [f"{module}:finding" for module in catalog.modules("finding")]
    read = {name for reader in readers for name in arguments(reader)}
    return [
        name
        for name, table in catalog.tables_of(study).items()
        if f"table:{name}" in cited or (len(rows[name]) and (name in read or table.summary))
    ]


def gather(outdir: Path, config: dict[str, Any], studies: dict[str, Study]) -> Contents:
    """Read a finished run of these studies."""
    declared = catalog.tables_in(studies)
    rows = {name: load(outdir / f"results/{name}.csv") for name in declared}
    sources = rows | {"config": config}
    findings, abstracts = (_words(x, sources, studies) for x in ("finding", "abstract"))
    abstract = " ".join(filter(None, [*abstracts.values(), _false_as_printed(rows["claims"])]))
    body, appendix, tables = count(1), count(1), count(1)
    sections, figures = [], outdir / "figures"
    for name, study in studies.items():
        others = [figure for figure in catalog.figures_of(name) if figure not in study.story]
        section = Section(
            name,
            study,
            findings.get(name, ""),
            [_figure(figures, figure, f"Figure {next(body)}") for figure in study.story],
            [_figure(figures, figure, f"Figure A{next(appendix)}") for figure in others],
            [
                Exhibit("table", table, f"Table {next(tables)}", declared[table].caption)
                for table in _supporting(name, rows)
            ],
        )
        sections.append(section)
    shown = [each for part in sections for each in part.story + part.other_figures + part.tables]
    opening, errata = _errata(shown)
    claims = _claims(rows["claims"], shown + errata)
    return Contents(abstract, sections, opening, errata, claims, declared, rows)
