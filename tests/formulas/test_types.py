"""Every source that has types gives R's model. The right values are lme4's, from R 4.5."""

import json
from datetime import time, timedelta

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyreadstat
import pytest
from described import flat
from formulas.plots import PLOTS
from formulas.tables import coded, design_of
from reading.samples import fit, refusal
from support import ROOT

import vcgibbs
from vcgibbs.formulas.design import read_table
from vcgibbs.formulas.parse import parse
from vcgibbs.problem.posing import read_problem

R_FILES = ROOT / "tests/reading/r"
COLUMNS = R_FILES / "columns.rds"
SOURCES = ["pandas", "dictionary", "polars", "parquet", "feather", "sav", "dta", "xpt", "xlsx"]
ON_X = [5.69629, 1.56703, 26.0457, 0.483474]
TEXT = PLOTS.assign(text=np.resize(["9", "2", "10", None], 48))[["g", "y", "text"]]


def stored(frame, how, folder):
    path, lists = folder / f"a.{how}", frame.astype(object).where(frame.notna(), None)
    columns = lists.to_dict("list")
    if how in ("parquet", "feather"):
        getattr(pl.DataFrame(columns), "write_ipc" if how == "feather" else "write_parquet")(path)
    elif how in ("sav", "dta", "xpt"):
        getattr(pyreadstat, f"write_{how.replace('xpt', 'xport')}")(frame, path)
    elif how == "xlsx":
        book = openpyxl.Workbook()
        for row in [list(frame), *lists.to_numpy().tolist()]:
            book.active.append(row)
        book.save(path)
    elif how == "polars":
        return pl.DataFrame(columns)
    else:
        return frame if how == "pandas" else columns
    return path


def estimates(source, formula):
    reml = read_problem(source, formula=formula).posterior.reml()
    return pytest.approx(list(reml.values()), rel=2e-5)


def test_a_column_is_scaled_before_any_row_is_dropped():
    table = PLOTS.assign(y=PLOTS.y.where(PLOTS.x <= 5.5))
    table.loc[0, "g"], table.loc[2, "x"] = None, None
    assert estimates(table, "y ~ scale(x) + (1|g)") == [5.15159, 1.50032, 27.8847, 0.710582]
    both = "scale(y) ~ scale(log(x)) + (1|g)"
    assert estimates(table, both) == [0.704271, 0.213247, 0.10641, 0.214026]


def test_rows_that_a_filter_leaves_out_are_no_part_of_the_data():
    design = design_of("y ~ scale(x) + (1|g)", PLOTS, where="arm=a")
    assert (design.x[:, 1].mean(), design.x[:, 1].std(ddof=1)) == pytest.approx((0, 1))


def test_a_date_has_one_slope_a_day():
    assert estimates(COLUMNS, "y ~ day + (1|g)") == [6.23226, 2.22552, -541.896, 0.0293207]


@pytest.mark.parametrize("how", SOURCES)
@pytest.mark.parametrize("as_date", [True, False])
def test_dates_are_the_same_days_and_labels_from_every_source(how, as_date, tmp_path):
    frame = PLOTS[["g", "y"]].assign(day=PLOTS.day.dt.date if as_date else PLOTS.day)
    frame.loc[47, "day"] = None
    source, as_in_r = stored(frame, how, tmp_path), design_of("y ~ day + (1|day)", COLUMNS)
    design = design_of("y ~ day + (1|day)", source)
    assert design.x == pytest.approx(as_in_r.x[:47], abs=1e-9)
    assert design.terms[0].levels == as_in_r.terms[0].levels
    assert design.terms[0].levels[:2] == ["2023-03-01", "2023-03-12"]
    days = ["2023-03-01", pd.Timestamp("2023-03-12")]
    assert len(design_of("y ~ (1|day)", source, where={"day": days}).y) == 4


@pytest.mark.parametrize("how", ["pandas", "dictionary", "polars", "parquet", "xlsx"])
def test_durations_and_times_of_day_are_days_too(how, tmp_path):
    hours = np.arange(48) * 5 % 23 + 1
    frame = PLOTS[["g", "y"]].assign(
        wait=[timedelta(hours=3 * int(x) + 24) for x in hours],
        clock=[time(int(x)) for x in hours[::-1]],
        moment=PLOTS.day + pd.Timedelta(hours=6),
    )
    design = design_of("y ~ wait + clock + moment + (1|g)", stored(frame, how, tmp_path))
    days = 19417.25 + np.arange(48) * 11 % 30
    assert design.x[:, 1:] == pytest.approx(np.c_[hours / 8 + 1, hours[::-1] / 24, days], abs=1e-9)


def test_a_time_in_any_zone_is_counted_from_the_same_instant():
    frame = PLOTS.assign(day=PLOTS.day.dt.tz_localize("UTC").dt.tz_convert("Europe/Oslo"))
    assert design_of("y ~ day + (1|g)", frame).x[:2, 1].tolist() == [19417, 19428]
    assert len(design_of("y ~ (1|g)", frame, where={"day": frame.day[:12]}).y) == 24


def test_a_duration_that_spss_shows_as_a_time_of_day_keeps_its_days(tmp_path):
    frame = PLOTS[["g", "y"]].assign(wait=PLOTS.x * 86_400)
    pyreadstat.write_sav(frame, tmp_path / "a.sav", variable_format={"wait": "DTIME14"})
    design = design_of("y ~ wait + (1|g)", tmp_path / "a.sav")
    assert design.x[:, 1] == pytest.approx(PLOTS.x.to_numpy())


def test_the_unit_of_a_time_is_said_and_rs_own_is_kept():
    for name, unit, slope in ("moment", "seconds", 2.05917e-05), ("hours", "hours", 0.0741292):
        found = vcgibbs.fit(COLUMNS, formula=f"y ~ {name} + (1|g)")
        assert found.reml[f"beta[{name}]"] == pytest.approx(slope, rel=1e-4)
        assert unit in found.as_dict()["notes"][0]
    assert "days since 1970" in flat(repr(vcgibbs.fit(PLOTS, formula="y ~ day + (1|g)")))


def test_a_date_among_numbers_or_a_word_among_dates_is_refused(tmp_path):
    frame = PLOTS[["g", "y", "x", "day"]].astype(object)
    frame.loc[3, ["x", "day"]] = PLOTS.day[0], "12 March"
    path = stored(frame, "xlsx", tmp_path)
    for name in "x", "day":
        assert f"line 5, column {name!r}" in refusal(design_of, f"y ~ {name} + (1|g)", path)
    assert "'day'" in refusal(vcgibbs.read_groups, PLOTS[["x", "y", "day"]], wide=True)


def test_numbers_stored_as_text_are_categories_in_rs_order():
    found = vcgibbs.fit(COLUMNS, formula="y ~ text + (1|g)")
    lme4 = {"mu": 27.8841, "beta[text=2]": -0.039036, "beta[text=9]": -0.257786}
    assert {name: found.reml[name] for name in lme4} == pytest.approx(lme4, rel=1e-4)
    assert "as.numeric(text)" in flat(repr(found))


@pytest.mark.parametrize("how", SOURCES)
def test_text_is_the_same_categories_from_every_source(how, tmp_path):
    source = stored(TEXT, how, tmp_path)
    if how == "xlsx":  # where it is as likely to be an accident
        message = refusal(design_of, "y ~ text + (1|g)", source)
        assert "as.numeric(text)" in message and "factor(text)" in message
    else:
        assert (
            design_of("y ~ text + (1|g)", source).x == design_of("y ~ text + (1|g)", COLUMNS).x
        ).all()
    assert design_of("y ~ as.numeric(text) + (1|g)", source).x[:3, 1].tolist() == [9, 2, 10]


@pytest.mark.parametrize("how", ["pandas", "parquet", "xlsx"])
def test_a_table_that_is_all_text_is_read_as_a_text_file_is(how, tmp_path):
    source = stored(PLOTS[["g", "x", "y"]].astype(str), how, tmp_path)
    assert design_of("y ~ x + (1|g)", source).x[:, 1] == pytest.approx(PLOTS.x.to_numpy())


def test_a_few_cells_of_text_leave_a_workbooks_column_numbers(tmp_path):
    frame = PLOTS[["g", "y"]].assign(x=[str(x) if i % 5 else x for i, x in enumerate(PLOTS.x)])
    design = design_of("y ~ x + (1|g)", stored(frame, "xlsx", tmp_path))
    assert design.x[:, 1] == pytest.approx(PLOTS.x.to_numpy())


@pytest.mark.parametrize(
    ("column", "reference", "contrasts"),
    [
        ("ordered", "c", "polynomial"),
        ("summed", "a", "custom"),
        ("rebased", "a", "custom"),
        ("usual", "a", None),
        ("named", "a", None),
        ("with_na", "a", None),
        ("flag", "False", None),
    ],
)
def test_the_output_names_the_reference_and_any_other_coding(column, reference, contrasts):
    words = [COLUMNS, "--formula", f"y ~ {column} + (1|g)"]
    found = json.loads(fit(*words, "--json").stdout)["categories"][column]
    assert (found["reference"], found["file_contrasts"]) == (reference, contrasts)
    text = flat(fit(*words).stdout)
    assert f"{column}={reference}" in text
    assert f"{contrasts} contrasts" in text if contrasts else "contrasts" not in text


def test_the_reference_is_named_where_programs_sort_labels_differently(tmp_path):
    PLOTS.assign(arm=np.resize(["<5", "5-9", ">9"], 48)).to_csv(tmp_path / "a.csv")
    text = fit(tmp_path / "a.csv", "--formula", "y ~ arm + factor(w) + (1|g)").stdout
    assert "arm=5-9, w=1" in text and "coefficient of arm=<5" in text


def test_pandas_ordered_categories_are_said_to_be_so_in_its_files_too(tmp_path):
    frame = PLOTS.assign(w=pd.Categorical(PLOTS.w, [4, 3, 2, 1], ordered=True))
    found = coded("y ~ w + (1|g)", frame)[1].coding.categories["w"]
    assert (found.reference, found.file_contrasts) == ("4", "polynomial")
    column = {"name": "w", "pandas_type": "categorical", "metadata": {"ordered": True}}
    about = {"pandas": json.dumps({"index_columns": [], "columns": [column]})}
    table = pl.DataFrame(PLOTS[["g", "y", "w"]].to_dict("list"))
    table.write_parquet(tmp_path / "a.parquet", metadata=about)
    found = coded("y ~ w + (1|g)", tmp_path / "a.parquet")[1].coding.categories["w"]
    assert (found.file_contrasts, found.has_lost_order) == ("polynomial", True)


def test_a_column_that_r_has_scaled_is_numbers():
    assert estimates(COLUMNS, "y ~ scaled + (1|g)") == [5.69629, 1.56703, 27.8385, 0.817999]


def test_grouped_data_are_read_without_their_formula_and_functions():
    assert estimates(R_FILES / "grouped.rds", "y ~ x + (1|g)") == ON_X


def test_what_to_save_is_said_if_an_r_file_cannot_be_read():
    assert "saveRDS(data.frame(d" in refusal(design_of, "y ~ x + (1|g)", R_FILES / "promise.rds")


def test_rs_other_columns_are_read_for_what_they_mean_or_refused_by_name():
    assert design_of("y ~ long + (1|g)", COLUMNS).x[:, 1].tolist() == list(range(48))
    assert len(design_of("y ~ with_na + (1|g)", COLUMNS).y) == 48
    for name in "curve", "lists":
        assert repr(name) in refusal(design_of, f"y ~ {name} + (1|g)", COLUMNS)


def test_a_column_that_is_all_gaps_is_named(tmp_path):
    PLOTS.assign(x=None).to_csv(tmp_path / "a.csv", na_rep="NA")
    assert "48 rows lacked 'x'" in refusal(design_of, "y ~ arm + x + (1|g)", tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("term", "reference", "contrasts"),
    [
        ("factor(ordered)", "c", "polynomial"),
        ("as.character(ordered)", "a", None),
        ("factor(summed)", "a", None),
        ("as.factor(summed)", "a", "custom"),
        ("ordered(usual)", "a", "polynomial"),
    ],
)
def test_a_call_keeps_or_loses_a_factors_coding_as_in_r(term, reference, contrasts):
    (found,) = coded(f"y ~ {term} + (1|g)", COLUMNS)[1].coding.categories.values()
    assert (found.reference, found.file_contrasts) == (reference, contrasts)


def test_dates_that_are_text_are_categories_and_the_advice_gives_a_slope(tmp_path):
    PLOTS.to_csv(tmp_path / "a.csv")
    (note,) = read_table(parse("y ~ day + (1|g)"), tmp_path / "a.csv").notes
    design = design_of(f"y ~ {note.split()[-1].rstrip('.')} + (1|g)", tmp_path / "a.csv")
    assert (design.x == design_of("y ~ day + (1|g)", COLUMNS).x).all()
