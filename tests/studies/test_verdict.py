"""Every claim of every study can fail. The false tables are in tests/false_tables/."""

import re
from importlib import import_module
from pkgutil import iter_modules

import numpy as np
import pandas as pd
import pytest
from false_tables import claim_functions, claims_of, verdict_of
from scipy import stats
from support import ROOT

import vcgibbs.studies
from vcgibbs.studies.verdict import (
    FALSE_ALARM,
    all_of,
    at_least,
    at_most,
    first_form,
    judge,
    none_rejects,
    uncensored,
    within_errors,
)

STUDIES = [
    found.name
    for found in iter_modules(vcgibbs.studies.__path__)
    if found.ispkg and claim_functions(found.name)
]


@pytest.fixture(params=STUDIES)
def study(request):
    return request.param


@pytest.fixture
def made_up(study):
    return import_module(f"false_tables.{study}")


def test_every_claim_has_a_false_table(study, made_up):
    assert sorted(claims_of(study, made_up.tables()).id) == sorted(made_up.FALSEHOODS)


def test_ids_are_short_and_unique():
    ids = pd.concat(claims_of(x, import_module(f"false_tables.{x}").tables()).id for x in STUDIES)
    assert ids.is_unique
    assert ids.str.fullmatch(r"[a-z0-9]+(-[a-z0-9]+){0,2}").all()


def test_a_false_table_turns_each_claim_to_fails(study, made_up):
    tables = made_up.tables()
    assert claims_of(study, tables).query("verdict == 'fails'").claim.tolist() == []
    survivors = [
        name
        for name, falsehood in made_up.FALSEHOODS.items()
        if verdict_of(study, falsehood(tables), name) != "fails"
    ]
    assert survivors == []


def test_empty_tables_decide_nothing(study, made_up):
    empty = {name: table.iloc[:0] for name, table in made_up.tables().items()}
    assert set(claims_of(study, empty).verdict) == {"unclear"}


def test_evidence_exists(study, made_up):
    folder = ROOT / "src/vcgibbs/studies"
    headings = re.findall(r"^## (.*)", (ROOT / "docs/errata.md").read_text("utf-8"), re.MULTILINE)
    known = {f"errata:{re.sub(r'[()]', '', text).lower().replace(' ', '-')}" for text in headings}
    known |= {f"figure:{path.stem}" for path in folder.glob("*/figures/*.py")}
    known |= {f"table:{name}" for name in import_module(f"vcgibbs.studies.{study}.tables").TABLES}
    evidence = claims_of(study, made_up.tables()).evidence.str.split()
    assert evidence.map(len).min() > 0
    assert set(evidence.explode()) - known == set()


def test_a_right_program_fails_a_run_in_under_one_seed_in_1000():
    tables = {study: import_module(f"false_tables.{study}").tables() for study in STUDIES}
    checks = [claims_of(study, tables[study]).query("kind == 'check'") for study in STUDIES]
    assert sum(map(len, checks)) * FALSE_ALARM < 0.001


def test_the_limits_of_a_check_are_at_its_level():
    limit, ones = stats.norm.isf(FALSE_ALARM / 20), pd.Series(np.ones(10))
    assert within_errors(-0.999 * limit * ones, ones)[1]
    assert not within_errors(-1.001 * limit * ones, ones)[1]
    assert none_rejects(1.001 * FALSE_ALARM / 10 * ones)[1]
    assert not none_rejects(0.999 * FALSE_ALARM / 10 * ones)[1]


def test_a_claim_with_no_id_is_named_by_its_words():
    parts = "Here", "v1 has mean 1 - 1/J", "always", "exact", pd.DataFrame(), None
    assert judge(*parts, kind="check", evidence="").id == "v1-has-mean-1-1-j"


def test_every_row_must_meet_a_limit_and_a_missing_value_does_not():
    values = pd.Series([2, 5, 3])
    assert at_least(values, 2, "x")[1] and at_most(values, 5, "x")[1]
    assert not at_least(values, 2.1, "x")[1] and not at_most(values, 4.9, "x")[1]
    assert not at_most(values.where(values < 5), 9, "x")[1] and not all_of(values > 2, "rows")[1]


@pytest.mark.parametrize(
    ("upper", "met"), [([1, 2], True), ([1, None], None), ([9, None], False), ([None, None], None)]
)
def test_a_censored_case_leaves_doubt_but_undoes_no_refutation(upper, met):
    measure = uncensored("upper", lambda rows: all_of(rows.upper < 5, "rows"))
    text, found = measure(pd.DataFrame({"upper": upper}))
    assert found is met and ("censored" in text) == (None in upper)


def test_a_first_form_is_reported_and_does_not_move_the_verdict():
    rows, forms = pd.DataFrame({"x": [1]}), (lambda _: ("new", True), lambda _: ("old", None))
    both, alone = (first_form(forms[0], "A", x, forms[1])(rows) for x in (rows, rows[:0]))
    assert both[1] and "unclear: old" in both[0] and alone == ("new", True)
