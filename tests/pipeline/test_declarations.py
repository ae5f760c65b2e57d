"""Every table's declaration, held to the committed table: what is spoilt must not pass."""

from functools import cache
from importlib import import_module

import numpy as np
import pandas as pd
import pytest
from false_tables import claim_functions, claims_of
from pandas.api.types import is_bool_dtype, is_numeric_dtype
from support import ROOT

from vcgibbs.pipeline import catalog
from vcgibbs.pipeline.compare import Agreement, compare_folders
from vcgibbs.pipeline.differences import judge_table
from vcgibbs.store import load
from vcgibbs.studies.declare import SHARED, Table
from vcgibbs.studies.scaling.fits import fit_laws
from vcgibbs.studies.theorem.remarks import other_priors
from vcgibbs.studies.tolerance import Tolerance, errors

TABLES = {name: table for name, table in catalog.all_tables().items() if name != "run"}
STUDIES = [study for study in catalog.studies() if claim_functions(study)]
MOST_ROWS = 100


@cache
def committed(name):
    """For a study that is run only on request, the table that was last committed."""
    is_usual = name in catalog.tables_in(catalog.reported())
    return load(ROOT / ("." if is_usual else "tests/version_0_3") / f"results/{name}.csv")


def some_rows(name):
    rows = committed(name)
    return rows.iloc[:: 1 + len(rows) // MOST_ROWS]


def spoilt(values):
    """Wrong values of the right type, and lost ones."""
    if values.isna().all():
        return [values.fillna(1)]
    if is_bool_dtype(values):
        return [~values]
    if not is_numeric_dtype(values):
        return [values.mask(values.notna(), "9999"), values.mask(values.notna())]
    larger = 10 * values.astype(float) + (100 if (values.dropna() % 1 == 0).all() else 1)
    return [larger, values * np.nan]


def differences(fresh, name, reference, same_seed=True):
    return judge_table(fresh, reference, TABLES[name], same_seed=same_seed).differences


def test_every_committed_table_and_column_is_declared():
    assert compare_folders(ROOT / "results", ROOT / "results") == (Agreement.IDENTICAL, [], ())


@pytest.mark.parametrize("name", TABLES)
def test_each_column_is_declared_once_and_has_a_meaning(name):
    entries = TABLES[name].entries(committed(name))
    assert sorted(x for names, _ in entries for x in names) == sorted(committed(name))
    assert len(entries) == len(TABLES[name].columns)
    shared = {x for names in SHARED for x in names.split(", ")}
    assert {x for names, column in entries if not column.meaning for x in names} <= shared


@pytest.mark.parametrize("name", TABLES)
def test_each_rule_can_be_applied_and_passes_a_table_against_itself(name):
    """Or the next test would pass for a rule that fails everything."""
    rows = some_rows(name)
    for names, column in TABLES[name].entries(rows):
        assert column.check is None or column.check(rows, rows, names).all(), names
    assert differences(rows, name, rows, same_seed=False) == []


@pytest.mark.parametrize("name", TABLES)
def test_each_key_and_judged_column_fails_when_it_is_spoilt(name):
    rows, table = some_rows(name), TABLES[name]
    assert differences(rows, name, rows) == []
    passed = [
        column
        for column in table.having("key", rows) + table.having("judged", rows)
        for values in spoilt(rows[column])
        if not differences(rows.assign(**{column: values}), name, rows)
    ]
    assert passed == []


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("same_seed", [True, False])
def test_a_table_that_has_lost_rows_fails(name, same_seed):
    rows = some_rows(name)
    for kept in rows.head(0), rows.head(len(rows) // 2):
        assert differences(kept, name, rows, same_seed)


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("coverage", {"coverage": 0.01}),
        ("coverage", {"coverage": lambda rows: rows.coverage - 0.02}),
        ("designs", {"lower": 9999, "upper": 9999}),
        ("designs", {"lower": lambda rows: rows.lower.clip(upper=1)}),
        ("mixing_times", {"upper": lambda rows: 2 * rows.upper}),
        ("mixing_times", {"lower": lambda x: x.lower + 1, "upper": lambda x: x.upper + 1}),
        ("datasets", {"two_block": lambda rows: 2 * rows.two_block}),
        ("proved_bounds", {"proved_upper": lambda rows: rows.proved_upper - 1}),
        ("diagnostics", {"missed": 1}),
        ("audit_calibration", {"inconsistent": 2}),
        ("witness_laws", {"p_value": 1e-9}),
    ],
)
def test_a_wreck_that_looks_like_a_result_fails(name, changes):
    assert differences(committed(name).assign(**changes), name, committed(name))


def test_tables_made_from_another_seed_pass():
    """These are the quickest to make. docs/reviewing.md says how to try them all."""
    made = {
        "fits": fit_laws(committed("mixing_times"), 7),
        "other_priors": other_priors(7),
    }
    for name, rows in made.items():
        assert differences(rows, name, committed(name), same_seed=False) == []


def reads_none_of(role, study, tables):
    """Whether the study's claims are just what they were, once such columns are taken away."""
    less = {x: rows.drop(columns=TABLES[x].having(role, rows)) for x, rows in tables.items()}
    try:
        return claims_of(study, less).equals(claims_of(study, tables))
    except (AttributeError, KeyError, pd.errors.UndefinedVariableError):
        return False


@pytest.mark.parametrize("study", STUDIES)
def test_no_claim_reads_a_descriptive_column(study):
    """The made-up tables take the claims down other branches than the committed ones do."""
    real = {name: committed(name) for name in catalog.tables_of(study)}
    for tables in real, import_module(f"false_tables.{study}").tables():
        assert reads_none_of("descriptive", study, tables)
    assert not reads_none_of("judged", study, real)


def test_a_table_in_the_short_form_has_every_column_judged():
    table = Table("", {"average": "A mean"}, Tolerance("J", errors("average", "se")), summary=True)
    rows = pd.DataFrame({"J": [2, 5], "average": [0.5, 0.8], "se": 0.01, "exact": [0.5, 0.8]})

    def faults(**changed):
        return judge_table(rows.assign(**changed), rows, table, same_seed=False)[0]

    assert table.having("key", rows) == ["J"]
    assert not faults(average=[0.51, 0.79])
    assert faults(average=[0.7, 0.8]) and faults(exact=[0.5, 0.81]) and faults(J=[2, 6])
