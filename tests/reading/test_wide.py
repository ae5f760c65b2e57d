import pytest
from reading.samples import assert_clean, means, read, refusal, values

from vcgibbs import InputError, read_groups


def test_one_column_a_group(tmp_path):
    wide = "NA,01,1,Zoë\n1.5,-3,1200.5,7\n2.25,4.75,,\n,6,,9\n"
    assert_clean(read(tmp_path, wide, wide=True), dropped=1)
    numbered = "".join(f"{i or 'run'},{line}\n" for i, line in enumerate(wide.splitlines()))
    assert_clean(read(tmp_path, numbered, columns=["NA", "01", "1", "Zoë"]), dropped=1)
    assert_clean(read(tmp_path, numbered.removeprefix("run"), wide=True), dropped=1)
    for content, cause in {
        numbered: "row numbers",
        "Year,A\n2019,1\n2020,5\n2021,2\n": "row numbers",
        "5,3\n1,2\n4,7\n": "all numbers",
        ",,A,B\n,1,5,4\n,2,2,6\n,Total,7,10\n": "line 4: 'Total'",
        "A,B\n5,4\n2,6\n\n7,10\n": "sum of the others",
    }.items():
        with pytest.raises(InputError, match=cause):
            read(tmp_path, content, wide=True)


@pytest.mark.parametrize("block", [2**20, 5])
def test_a_wide_table_whole(block, saved, monkeypatch):
    """A lacks 2 values above its last, B has 1 gap written out, and a row of blanks is no row."""
    monkeypatch.setattr("vcgibbs.reading.text.BLOCK", block)
    rows = "4.5,7,,u", ",2,,u", "50,60,70,v", ",,,u", ",NA,,u", "9.5,,,u", "1,,,u"
    found = read_groups(saved("\n".join(["A,B,Empty,k", *rows])), wide=True, where="k=u")
    assert (found.labels, found.sizes.tolist(), values(found)) == (["A", "B"], [3, 2], [5, 4.5])
    assert (found.ss_within, found.dropped, found.notes) == (pytest.approx(49), 3, ())
    assert found.columns == ((), ("A", "B"), ("k=u",))


@pytest.mark.parametrize(
    ("content", "columns", "cause"),
    [
        ("A,B,A,A\n5,2,7,1\n", None, "called 'A'"),
        ("A,B\n5,2\n", ["B", "A", "a"], "called 'A'"),
        ("A,,B\n5,,7\n3,2,8\n", None, "line 3 .* no name"),
        ("1,3\n5,2\n4,7\n", None, "--no-header"),
        ("1.5,2.5\n5,2\n4,7\n", None, "--no-header"),
        ("A,B\n5,u\n4,v\n", None, "line 2, column 'B': 'u'.*--columns.*--group"),
        ("A,B\n5,u\n4,v\n", ["A", "B"], "line 2, column 'B': 'u'"),
        ("A,B,C\n5,3,\n4,v,\n", None, "line 3, column 'B': 'v'"),
        ("A,B\n5,4\n2,6\n7,10\n", ["A", "B"], "sum of the others"),
    ],
)
def test_a_wide_table_is_refused_with_its_cause(content, columns, cause, saved):
    with pytest.raises(InputError, match=cause):
        read_groups(saved(content), wide=True, columns=columns)


@pytest.mark.parametrize(
    ("content", "columns", "expected"),
    [
        ("7,8\n5,2\n4,7\n", None, {"7": 4.5, "8": 4.5}),
        ("10,50\n5,2\n4,9\n", ["50", "10"], {"50": 5.5, "10": 4.5}),
        ("A,,B\n5,,7\n3,2,8\n", ["A", "B"], {"A": 4, "B": 7.5}),
        ("A,B,Total\n5,2,7\n3,8,11\n", ["A", "B", "Total"], {"A": 4, "B": 5, "Total": 9}),
    ],
)
def test_groups_that_are_numbered_in_turn_or_named_are_data(content, columns, expected, saved):
    assert means(read_groups(saved(content), wide=True, columns=columns)) == expected


def test_a_dictionary_holds_no_strays():
    assert means(read_groups({10: [1, 2, 3], 50: [4, 8, 12]}, wide=True)) == {"10": 2, "50": 8}
    assert "no observations" in refusal(read_groups, {}, wide=True)


def test_a_total_that_is_none_gets_a_note_in_a_row_or_a_column(saved):
    for content in "A,B,Total\n5,2,70\n3,8,1\n", ",A,B\na,5,2\nb,3,8\nTotal,4,30\n":
        assert "'Total'" in read_groups(saved(content), wide=True).notes[0]
