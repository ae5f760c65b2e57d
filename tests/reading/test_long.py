import pandas as pd
import polars as pl
import pyreadstat
import pytest
import rdata
from reading.samples import NESTED, TRIALS, means, refusal, values

from vcgibbs import InputError, read_groups
from vcgibbs.reading.read import read_columns


def test_several_columns_name_a_group(saved):
    for source in saved(NESTED), pd.read_csv(saved(NESTED)):
        groups = read_groups(source, ["lot", "tube"], "y")
        assert means(groups) == {"A:x": 2, "A:y": 7, "B:x": 2, "B:y": 7.5}
        assert groups.ss_within == pytest.approx(10.5)
    alike = read_groups(saved("a,b,y\nx:y,z,1\nx:y,z,3\nx,y:z,8\n,z,9\n"), ["a", "b"], "y")
    assert (means(alike), alike.dropped) == ({'"x:y":z': 2, 'x:"y:z"': 8}, 1)


def test_replicates_in_columns(saved):
    for source in saved(TRIALS), pd.read_csv(saved(TRIALS), dtype={"t2": float}):
        groups = read_groups(source, "part", ["t1", "t2"])
        assert (means(groups), groups.sizes.tolist()) == ({"p1": 4, "p2": 14}, [4, 4])
        assert groups.ss_within == pytest.approx(76)
    gaps = read_groups(saved("part,t1,t2\na,1,3\nb,NA,8\nc,,\n"), "part", ["t1", "t2"])
    assert (means(gaps), gaps.dropped) == ({"a": 2, "b": 8}, 3)
    with pytest.raises(InputError, match=r"--columns.*--group, and --response"):
        read_groups(saved(TRIALS), wide=True)
    with pytest.raises(InputError, match="each named once"):
        read_groups(saved(TRIALS), "part", ["t1", "T1"])


def test_with_no_group_each_row_of_replicates_is_one(saved):
    path = saved("j1,j2,j3\n3,4,2\n5,5,5\n1,,2\n")
    found = read_groups(path, response=["j1", "j2", "j3"])
    assert (means(found), found.dropped, found.ss_within) == ({"1": 3, "2": 5, "3": 1.5}, 1, 2.5)
    with pytest.raises(InputError, match="name the group"):
        read_groups(path, response="j1")


def test_two_columns_for_one_factor_point_to_a_formula(saved):
    (note,) = read_groups(saved(NESTED), ["lot", "tube"], "y").notes
    assert "one factor" in note and '--formula "y ~ (1|lot) + (1|tube)"' in note
    (note,) = read_groups(saved(NESTED.replace("lot", "lot $1")), ["lot $1", "tube"], "y").notes
    assert "--formula 'y ~ (1|`lot $1`) + (1|tube)'" in note


COVARIATES = "g,y,x,kind\n01,5,0.5,u\n1,7,NA,v\n1,8,2,w\n,9,3,z\n01,,4,u\n01,6,1.5,w\n"


def test_columns_are_typed_and_rows_with_a_gap_are_dropped(saved, monkeypatch):
    for block in 2**20, 5:
        monkeypatch.setattr("vcgibbs.reading.text.BLOCK", block)
        found = read_columns(saved(COVARIATES), labels=["g"], numbers=["y"], either=["x", "kind"])
        assert {name: (x.origin + x.offsets).tolist() for name, x in found.numbers.items()} == {
            "y": [5, 8, 6],
            "x": [0.5, 2, 1.5],
        }
        assert {name: (x.levels, x.codes.tolist()) for name, x in found.labels.items()} == {
            "g": (["01", "1"], [0, 1, 0]),
            "kind": (["u", "w"], [0, 1, 1]),
        }
        assert (found.lines.tolist(), found.dropped) == ([2, 4, 7], 3)


@pytest.mark.parametrize("gap", ["NA", "N/A", "NULL", "None", "na", "."])
def test_a_covariate_that_is_mostly_gaps_is_still_numbers(gap, saved):
    content = f"y,x\n1,{gap}\n2,0.5\n3,{gap}\n4,{gap}\n5,2\n"
    found = read_columns(saved(content), numbers=["y"], either=["x"])
    assert (list(found.labels), found.dropped) == ([], 3)
    assert (found.numbers["x"].origin + found.numbers["x"].offsets).tolist() == [0.5, 2]


def test_a_column_can_be_read_both_ways(saved):
    found = read_columns(saved(COVARIATES), labels=["x"], either=["x"], where={"kind": "w"})
    assert (found.labels["x"].levels, values(found.numbers["x"])) == (["2", "1.5"], [2, 1.5])


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (COVARIATES + "1,2,high,u\n", {}, r"line 8, column 'x': 'high' .*factor\(x\)"),
        (COVARIATES + "1,high,2,u\n", {}, "line 8, column 'y': 'high' is not a number$"),
        (COVARIATES + "Total,35,11,u\n", {}, "line 8: 'Total' looks like a summary"),
        ("g,y\na,1\n", {}, "no column 'x'; the columns are 'g', 'y'"),
        ("g,y,x\na,,1\n", {}, "no observations"),
        (COVARIATES, {"wide": True}, "a row an observation"),
    ],
)
def test_bad_columns_name_the_cause(content, options, cause, saved):
    with pytest.raises(InputError, match=cause):
        read_columns(saved(content), labels=["g"], numbers=["y"], either=["x"], **options)


def test_a_categorical_type_wins_and_keeps_its_order(tmp_path):
    order = ["10", "2", "3"]
    frame = pd.DataFrame({"dose": pd.Categorical(["3", "10", "3"], order)})
    rdata.write_rds(tmp_path / "a.rds", frame)
    polars = pl.DataFrame({"dose": pl.Series(["3", "10", "3"], dtype=pl.Enum(order))})
    polars.write_parquet(tmp_path / "a.parquet")
    coded, meanings = pd.DataFrame({"dose": [2, 1, 2]}), {"dose": {2: "3", 1: "10"}}
    pyreadstat.write_sav(coded, tmp_path / "a.sav", variable_value_labels=meanings)
    for source in frame, polars, *tmp_path.iterdir():
        found = read_columns(source, either=["dose"]).labels["dose"]
        assert (found.levels, found.order) == (["3", "10"], ["10", "3"])
    assert read_columns(polars.cast(pl.Categorical), either=["dose"]).labels["dose"].order is None


@pytest.fixture(params=[2**20, 5], ids=["one block", "a block a row"])
def blocks(request, monkeypatch):
    monkeypatch.setattr("vcgibbs.reading.text.BLOCK", request.param)


GAPPY = "Site,Lot,k,t1,t2\nA ,x,u,3,8\nB,x,u,,\nC,,u,5,6\nA,y,v,50,70\nD,x,u,NA,2\nA,y,u,7,13\n"


@pytest.mark.parametrize(
    ("group", "labels", "sizes", "averages", "squares", "dropped", "written"),
    [
        (["site"], ["A", "C", "D"], [4, 2, 1], [7.75, 5.5, 2], 51.25, 3, ["A ", "C", "D"]),
        (["site", "lot"], ["A:x", "D:x", "A:y"], [2, 1, 2], [5.5, 2, 10], 30.5, 5, None),
        ([], ["1", "2", "3", "4"], [2, 2, 1, 2], [5.5, 5.5, 2, 10], 31, 3, None),
    ],
)
def test_a_long_table_whole(
    group, labels, sizes, averages, squares, dropped, written, saved, blocks
):
    found = read_groups(saved(GAPPY), group, ["T1", "t2"], where="K=u")
    assert (found.labels, found.sizes.tolist(), values(found)) == (labels, sizes, averages)
    assert (found.ss_within, found.dropped, found.written) == (squares, dropped, written)
    assert found.columns == (tuple(map(str.title, group)) or ("row",), ("t1", "t2"), ("k=u",))
    assert ["--formula" in note for note in found.notes] == [True] * (len(group) == 2)


def test_a_level_with_no_row_left_is_forgotten(saved, blocks):
    content = "g,y,x\ngone ,1,\nred,2,5\nRED ,3,7\nred,4,9\n"
    found = read_columns(saved(content), labels=["g"], numbers=["y", "x"], where={"y": [1, 2, 3]})
    column = found.labels["g"]
    assert (column.codes.tolist(), column.written) == ([0, 1], ["red", "RED "])
    assert (found.lines.tolist(), found.dropped, found.where) == ([3, 4], 1, ("y=1", "y=2", "y=3"))
    assert "'red' and 'RED'" in found.notes[0]


def test_cells_can_reach_their_limit_but_not_pass_it(saved, monkeypatch, blocks):
    path, columns = saved(NESTED), {"labels": ["lot", "tube"], "numbers": ["y"]}
    monkeypatch.setattr("vcgibbs.reading.long.MAX_CELLS", 24)
    assert len(read_columns(path, **columns).lines) == 8
    monkeypatch.setattr("vcgibbs.reading.long.MAX_CELLS", 23)
    assert "limit of 23" in refusal(read_columns, path, **columns)


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["2", "3", "low", "high"], "labels"),
        (["2", "3", "low"], "refused"),
        (["2", "#REF!", "#REF!", "3"], "refused"),
        (["low", "NA", "NA"], "labels"),
        ([2.5, None], "numbers"),
    ],
)
def test_a_covariate_is_numbers_if_more_than_half_of_it_is(cells, kind, saved):
    path = saved("y,x\n" + "".join(f"1,{cell}\n" for cell in cells))
    if kind == "refused":
        assert "factor(x)" in refusal(read_columns, path, either=["x"])
    else:
        assert list(getattr(read_columns(path, either=["x"], na_label="drop"), kind)) == ["x"]


def test_a_covariate_is_judged_by_its_first_values_however_late(saved, blocks):
    path = saved("y,x,z\n1,NA,\n2,NA,\n3,low,\n")
    assert read_columns(path, either=["x"], na_label="drop").labels["x"].levels == ["low"]
    assert "3 rows" in refusal(read_columns, path, either=["z"])


def test_only_the_covariate_at_fault_is_named_as_perhaps_categories(saved):
    table = saved("w,X\n1,4\n2,5\n3,low\n")
    assert "factor(x)" in refusal(read_columns, table, either=["w", "x"])
    assert "factor" not in refusal(read_columns, table, numbers=["x"], either=["x"])


def test_a_scale_with_labels_for_only_some_codes_is_numbers(tmp_path):
    coded = pd.DataFrame({"pain": [5.0, 3, 1, 2]})
    ends = {"pain": {5: "worst", 1: "least"}}
    pyreadstat.write_sav(coded, tmp_path / "a.sav", variable_value_labels=ends)
    found = read_columns(tmp_path / "a.sav", labels=["pain"], either=["pain"])
    assert values(found.numbers["pain"]) == [5, 3, 1, 2]
    assert found.labels["pain"].order == ["least", "worst", "3", "2"]


def test_numbers_do_not_name_columns_unless_there_is_said_to_be_no_header(saved):
    path = saved("1,2\n5,7\n")
    assert "looks like data" in refusal(read_columns, path, numbers=["2"])
    assert values(read_columns(path, numbers=["2"], no_header=True).numbers["2"]) == [2, 7]
    assert "no observations" in refusal(read_columns, saved("g,y\n"), numbers=["y"])
