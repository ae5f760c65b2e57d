"""Compare a run's tables with those of another, which an older version may have written."""

from enum import IntEnum
from pathlib import Path
from textwrap import shorten
from typing import NamedTuple

import numpy as np
import pandas as pd

from vcgibbs.errors import InputError
from vcgibbs.pipeline import catalog
from vcgibbs.pipeline.differences import Differences, equal, judge_table, rounded_alike, shown
from vcgibbs.pipeline.migrations import RETIRED_COLUMNS, RETIRED_TABLES, current_table, old_seed
from vcgibbs.pipeline.outputs import apply
from vcgibbs.sources import arguments
from vcgibbs.store import load
from vcgibbs.studies.declare import Table
from vcgibbs.wording import listed, several

QUOTED = 40  # characters of a cell
RETIRED = "which this version does not write"
UNREQUESTED = "of a study that only one of the runs asked for"


class Agreement(IntEnum):
    """How closely two tables agree, from best to worst."""

    IDENTICAL = 0
    ROUNDING = 1
    MONTE_CARLO = 2  # in all that was judged
    NONE = 3


class Comparison(NamedTuple):
    """How closely two runs agree, with a line for whatever is not identical, or not judged."""

    agreement: Agreement
    notes: list[str]
    unjudged: tuple[str, ...] = ()


def _read(path: Path) -> pd.DataFrame:
    try:
        return current_table(path.stem, load(path))
    except (AttributeError, OSError, ValueError) as error:
        raise InputError(f"{path} is not a table: {' '.join(str(error).split())}") from None


def _seed(folder: Path) -> int | None:
    """None if the folder does not say."""
    if not (path := folder / "run.csv").exists():
        return old_seed(folder)
    run = _read(path)
    if len(run) != 1 or "seed" not in run or not str(run.seed[0]).isdigit():
        raise InputError(f"{path} must have one row, with the run's seed")
    return int(run.seed[0])


def _first_change(a: pd.DataFrame, b: pd.DataFrame, same: np.ndarray) -> str:
    """`same` is indexed (column, row)."""
    changed = ~same.all(axis=0)
    row = changed.argmax()
    column = same[:, row].argmin()
    first, second = (shorten(shown(rows.iat[row, column]), QUOTED) for rows in (a, b))
    return (
        f"{changed.sum()} of {len(a)} rows differ, first line {row + 2}, where {a.columns[column]} "
        f"is {first} against {second}"
    )


def _line_by_line(a: pd.DataFrame, b: pd.DataFrame) -> Comparison:
    """MONTE_CARLO is for the table's declaration to confirm."""
    if len(a) != len(b):
        return Comparison(Agreement.MONTE_CARLO, [f"{len(a)} rows against {len(b)}"])
    same = np.array([equal(a[name], b[name]) for name in a])
    if same.all():
        return Comparison(Agreement.IDENTICAL, [])
    alike = same.copy()
    for i in np.flatnonzero(~same.all(axis=1)):
        alike[i] = rounded_alike(a.iloc[:, i], b.iloc[:, i])
    if alike.all():
        return Comparison(Agreement.ROUNDING, [_first_change(a, b, same)])
    return Comparison(Agreement.MONTE_CARLO, [_first_change(a, b, alike)])


def _claims_from_tables(folder: Path) -> dict[tuple[str, str], bool]:
    """By id and verdict: whether each claim is open, as it follows from the folder's own tables."""
    found: dict[tuple[str, str], bool] = {}
    for module in catalog.modules("*claims"):
        try:
            tables = {x: _read(folder / f"{x}.csv") for x in arguments(f"{module}:claims")}
            claims = apply(module, "claims", tables)
        except Exception:  # tables that are missing, old or spoilt can excuse no verdict
            continue
        found |= {(claim.id, claim.verdict): claim.open for claim in claims.itertuples()}
    return found


def _open_verdicts(
    a: pd.DataFrame, b: pd.DataFrame, folders: tuple[Path, Path]
) -> list[tuple[str, str, str]]:
    """Each id with its two verdicts, if they differ, follow from their tables, and one is open."""
    if not {"id", "verdict"} <= set(a):
        return []
    reference = dict(zip(b.id, b.verdict, strict=True))
    pairs = [(id, x, reference.get(id, x)) for id, x in zip(a.id, a.verdict, strict=True)]
    if not (changed := [(id, x, y) for id, x, y in pairs if x != y]):
        return []
    first, second = map(_claims_from_tables, folders)
    return [
        (id, x, y)
        for id, x, y in changed
        if (id, x) in first and (id, y) in second and (first[id, x] or second[id, y])
    ]


def _judged(
    a: pd.DataFrame, b: pd.DataFrame, pair: tuple[Path, Path], table: Table, same_seed: bool
) -> Differences:
    left_open = []
    if pair[0].stem == "claims":
        for id, x, y in _open_verdicts(a, b, (pair[0].parent, pair[1].parent)):
            left_open.append(f"the verdict on {id}, which is open: {x} against {y}")
            a = a.assign(verdict=a.verdict.mask(a.id == id, y))
    differences, unjudged = judge_table(a, b, table, same_seed=same_seed)
    return Differences(differences, left_open + unjudged)


def _shared_columns(
    a: pd.DataFrame, b: pd.DataFrame, pair: tuple[Path, Path], table: Table
) -> tuple[list[str], Differences]:
    """The declared columns that both have, and what is to be said of the others."""
    present = list(dict.fromkeys([*a, *b]))
    declared = {name for names, _ in table.entries(present) for name in names}
    retired = [name for name in present if name in RETIRED_COLUMNS.get(pair[0].stem, ())]
    shared = [name for name in a if name in b and name in declared]
    faults = [
        f"only {path.parent} has the columns {', '.join(extra)}"
        for path, rows in zip(pair, (a, b), strict=True)
        if (extra := [name for name in rows if name in declared and name not in shared])
    ]
    if unknown := [name for name in present if name not in declared and name not in retired]:
        faults.append(f"its study's tables.py does not declare {listed(unknown)}")
    return shared, Differences(faults, [f"{listed(retired)}, {RETIRED}"] if retired else [])


def _unrequested_tables(*folders: Path) -> set[str]:
    """Those of each study that is run on request, and of which some folder has no table."""
    found = set()
    for name, study in catalog.studies().items():
        tables = catalog.tables_of(name)
        were_run = [any((folder / f"{x}.csv").exists() for x in tables) for folder in folders]
        if study.on_request and not all(were_run):
            found |= set(tables)
    return found


def _shared_claims(
    a: pd.DataFrame, b: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """Less those of each study that only one run asked for, and a line on what was left out.

    A run leaves such a study's old tables where they are, so only its claims show the request.
    """
    if "evidence" not in a or "evidence" not in b:
        return a, b, []
    unjudged = []
    for name, study in catalog.studies().items():
        cited = {f"table:{table}" for table in catalog.tables_of(name)}
        in_a, in_b = (
            np.array([not cited.isdisjoint(str(x).split()) for x in rows.evidence], bool)
            for rows in (a, b)
        )
        if study.on_request and in_a.any() != in_b.any():
            unjudged.append(f"{several(in_a.sum() + in_b.sum(), 'claim')} {UNREQUESTED}")
            a, b = a[~in_a].reset_index(drop=True), b[~in_b].reset_index(drop=True)
    return a, b, unjudged


def _table(pair: tuple[Path, Path], table: Table, same_seed: bool) -> Comparison:
    if missing := [path for path in pair if not path.exists()]:
        return Comparison(Agreement.NONE, [f"missing from {missing[0].parent}"])
    a, b = map(_read, pair)
    shared, (differences, unjudged) = _shared_columns(a, b, pair, table)
    if not shared:
        return Comparison(Agreement.NONE, differences or ["has no column of this version"])
    if pair[0].stem == "claims":
        a, b, left_out = _shared_claims(a, b)
        unjudged += left_out
    agreement, notes, _ = _line_by_line(a[shared], b[shared])
    if agreement is Agreement.MONTE_CARLO:
        found = _judged(a[shared], b[shared], pair, table, same_seed)
        differences, unjudged = differences + found.differences, unjudged + found.unjudged
    if differences:
        return Comparison(Agreement.NONE, differences)
    return Comparison(agreement, notes, tuple(unjudged))


def compare_folders(fresh: Path, reference: Path) -> Comparison:
    """The worst agreement among the CSV tables of two folders.

    If some tables do not agree at all, the notes are about those alone.
    """
    names = {path.stem for folder in (fresh, reference) for path in folder.glob("*.csv")} - {"run"}
    if not names - RETIRED_TABLES:
        raise InputError(f"neither {fresh} nor {reference} has any tables")
    unrequested = _unrequested_tables(fresh, reference)
    if not names - RETIRED_TABLES - unrequested:
        raise InputError(f"{fresh} and {reference} have no study in common")
    seeds = _seed(fresh), _seed(reference)
    # Runs that are taken to have one seed are held to the most.
    same_seed, declared, tables = None in seeds or seeds[0] == seeds[1], catalog.all_tables(), {}
    for name in sorted(names):
        pair = fresh / f"{name}.csv", reference / f"{name}.csv"
        if name in unrequested:
            found = Comparison(Agreement.IDENTICAL, [], (f"the whole table, {UNREQUESTED}",))
        elif name in declared:
            found = _table(pair, declared[name], same_seed)
        elif name in RETIRED_TABLES:
            found = Comparison(Agreement.IDENTICAL, [], (f"the whole table, {RETIRED}",))
        else:
            found = Comparison(Agreement.NONE, ["no study's tables.py declares it"])
        tables[pair[0].name] = found
    worst = max(table.agreement for table in tables.values())
    notes = [
        f"{name}: {note}"
        for name, table in tables.items()
        if worst < Agreement.NONE or table.agreement is worst
        for note in table.notes
    ]
    if not same_seed:
        notes.insert(0, "The seeds are {} and {}.".format(*seeds))
    elif None in seeds and worst > Agreement.ROUNDING:
        silent = fresh if seeds[0] is None else reference
        notes.insert(0, f"{silent} does not record its seed, so both are taken to have the same.")
    unjudged = [f"{name}: {'; '.join(x.unjudged)}" for name, x in tables.items() if x.unjudged]
    return Comparison(worst, notes, tuple(unjudged))
