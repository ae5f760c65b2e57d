"""The studies, found by their folders. Figures and claims are listed without being imported."""

from collections.abc import Container, Iterable
from functools import cache
from importlib import import_module
from pathlib import Path

from vcgibbs.studies.declare import CLAIMS, RUN, Study, Table

FOLDER = Path(__file__).parent.parent / "studies"


def _modules(pattern: str) -> list[str]:
    paths = [path for path in sorted(FOLDER.glob(f"{pattern}.py")) if path.name[0] not in "_."]
    names = [".".join(path.relative_to(FOLDER).with_suffix("").parts) for path in paths]
    return [f"vcgibbs.studies.{name}" for name in names]


@cache
def studies() -> dict[str, Study]:
    """By name, in the order of the report."""
    found = {module.split(".")[2]: import_module(module).STUDY for module in _modules("*/study")}
    return dict(sorted(found.items(), key=lambda item: item[1].position))


def reported(requested: Container[str] = ()) -> dict[str, Study]:
    """Those of the default run, and those of the others that are requested."""
    return {name: x for name, x in studies().items() if not x.on_request or name in requested}


def modules(*names: str) -> list[str]:
    """The module of each of these names in every study that has one."""
    return [
        module for study in studies() for name in names for module in _modules(f"{study}/{name}")
    ]


def figures_of(study: str) -> dict[str, str]:
    """Each figure's module, by the figure's name."""
    return {module.rpartition(".")[2]: module for module in _modules(f"{study}/figures/*")}


def claims_of(study: str) -> list[str]:
    """The modules that give its verdicts."""
    return _modules(f"{study}/*claims")


def tables_of(study: str) -> dict[str, Table]:
    """Its declared tables, by name."""
    return import_module(f"vcgibbs.studies.{study}.tables").TABLES


def summaries_of(study: str) -> list[str]:
    """The names of its tables that are also set as Markdown and LaTeX."""
    return [name for name, table in tables_of(study).items() if table.summary]


def tables_in(names: Iterable[str]) -> dict[str, Table]:
    """Those of a run of these studies: their own, the claims, and the record of the run."""
    declared = {name: table for study in names for name, table in tables_of(study).items()}
    return {"claims": CLAIMS, "run": RUN} | declared


def all_tables() -> dict[str, Table]:
    """Every table that any run can write."""
    return tables_in(studies())
