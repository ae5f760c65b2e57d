import pandas as pd
import pyreadstat
import pytest
from reading.samples import TRIALS, means, refusal

from vcgibbs import InputError, read_groups


def test_a_filter_keeps_rows(saved):
    path = saved(TRIALS + "p2,C,broken,0\n")
    for where in {"operator": "A"}, ["operator=A"], "Operator = A":
        groups = read_groups(path, "part", ["t1", "t2"], where=where)
        assert (means(groups), groups.dropped) == ({"p1": 2, "p2": 11}, 0)
    either = read_groups(path, "part", "t1", where={"operator": ["A", "B"]})
    assert means(either) == {"p1": 3, "p2": 12}
    both = read_groups(path, wide=True, where=["part=p1", "operator=A", "operator=B"])
    assert means(both) == {"t1": 3, "t2": 5}
    with pytest.raises(InputError, match=r"no row has 'a' .* 'A', 'B', 'C'"):
        read_groups(path, "part", "t1", where={"operator": ["a", "B"]})
    with pytest.raises(InputError, match="COLUMN=VALUE"):
        read_groups(path, "part", "t1", where="A")


def test_a_number_matches_its_other_spellings_unless_a_cell_is_exactly_it(saved):
    content = "run lot y\n1. A 1\n1. A 3\n1.0 B 4\n1.0 B 8\n2. A 50\n"
    assert means(read_groups(saved(content), "lot", "y", where="run=1")) == {"A": 2, "B": 6}
    exact = saved(content + "1 C 5\n1 C 7\n1 D 9\n")
    assert means(read_groups(exact, "lot", "y", where={"run": 1})) == {"C": 6, "D": 9}
    with pytest.raises(InputError, match="no row has"):
        read_groups(saved(f"run lot y\n{10**17} A 1\n"), "lot", "y", where={"run": 10**17 + 1})


def test_conditions_are_reported_by_column_under_the_tables_names(saved):
    found = read_groups(
        saved(TRIALS), "part", "t1", where=["OPERATOR=B", "t2=7", "operator=A", "t2=3.0", "t2=20"]
    )
    assert found.columns.where == ("operator=B", "operator=A", "t2=7", "t2=3.0", "t2=20")
    assert means(found) == {"p1": 3, "p2": 14}


def test_none_keeps_the_rows_that_are_blank():
    table = {"g": list("aabb"), "y": [1, 2, 4, 9], "flag": [None, None, None, "bad"]}
    assert means(read_groups(table, "g", "y", where={"flag": None})) == {"a": 1.5, "b": 4}


def test_every_block_is_searched_for_a_value_and_the_first_gives_examples(saved, monkeypatch):
    monkeypatch.setattr("vcgibbs.reading.text.BLOCK", 5)
    path = saved("g,y,k\na,1,2.0\nc,9,nan\na,2,2.\nb,4,02\n")
    assert means(read_groups(path, "g", "y", where="k=2")) == {"a": 1.5, "b": 4}
    for value in "3", "NaN":
        with pytest.raises(InputError, match=f"{value!r}.*'k'.*'2.0'"):
            read_groups(path, "g", "y", where={"k": value})


def test_a_filter_names_a_code_by_its_label(tmp_path):
    frame = pd.DataFrame({"g": list("aabb"), "y": [1, 2, 4, 9], "sex": [2, 2, 2, 1]})
    meanings = {"sex": {1: "m", 2: "f"}}
    pyreadstat.write_sav(frame, tmp_path / "a.sav", variable_value_labels=meanings)
    assert means(read_groups(tmp_path / "a.sav", "g", "y", where="sex=f")) == {"a": 1.5, "b": 4}


def test_a_word_on_the_left_marks_a_summary_in_a_file_or_where_rows_are_groups(saved):
    frame = pd.DataFrame(
        {"note": ["", "", "Total"], "g": list("aab"), "y": [1, 2, 3], "z": [4, 5, 9]}
    )
    assert means(read_groups(frame, "g", "y")) == {"a": 1.5, "b": 3}
    assert "line 3: 'Total'" in refusal(read_groups, frame, response=["y", "z"])
    assert "line 4: 'Total'" in refusal(read_groups, saved(frame.to_csv(index=False)), "g", "y")
    on_the_right = saved(frame[["g", "y", "note"]].to_csv(index=False))
    assert means(read_groups(on_the_right, "g", "y")) == {"a": 1.5, "b": 3}
