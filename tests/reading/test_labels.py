import pandas as pd
import pytest
from reading.samples import PLAIN, fit, means, refusal

from vcgibbs import InputError, read_groups
from vcgibbs.reading.read import read_columns

LOTS = [("a", 1), ("a", 3), ("b", 4), ("b", 8)]


def table(quote, gap, rows=LOTS, delimiter=","):
    cells = [
        (f"{quote}g{quote}", f"{quote}y{quote}"),
        *((f"{quote}{g}{quote}", y) for g, y in rows),
    ]
    return "".join(f"{g}{delimiter}{y}\n" for g, y in [*cells, (gap, 20), (gap, 40)])


@pytest.mark.parametrize("delimiter", [",", ";", " "])
@pytest.mark.parametrize("gap", ["NA", "NaN", "NULL", "."])
def test_a_bare_na_among_quoted_labels_is_a_gap(gap, delimiter, saved):
    found = read_groups(saved(table('"', gap, delimiter=delimiter)), "g", "y")
    assert (means(found), found.dropped) == ({"a": 2, "b": 6}, 2)
    quoted = read_groups(saved(table('"', f'"{gap}"', delimiter=delimiter)), "g", "y")
    assert (means(quoted), quoted.dropped) == ({"a": 2, "b": 6, gap: 30}, 0)


def test_namibia_and_a_gap_in_one_file_from_r(saved):
    found = read_groups(saved(table('"', "NA", [*LOTS, ("NA", 7), ("NA", 9)])), "g", "y")
    assert (means(found), found.dropped) == ({"a": 2, "b": 6, "NA": 8}, 2)


def test_where_nothing_tells_the_choice_is_named(saved):
    for rows in LOTS, [('"a, b"', 1), *LOTS]:
        with pytest.raises(InputError, match=r"column 'g': 'NA'.*--na-label keep.*--na-label drop"):
            read_groups(saved(table("", "NA", rows)), "g", "y")
    path = saved(table("", "NA"))
    assert means(read_groups(path, "g", "y", na_label="keep"))["NA"] == 30
    assert read_groups(path, "g", "y", na_label="drop").dropped == 2
    printed = fit(path, "--group", "g", "--response", "y", "--na-label", "keep").stdout
    assert "6 observations in 3 groups" in printed
    with pytest.raises(InputError, match="keep or drop"):
        read_groups(path, "g", "y", na_label="yes")


def test_no_choice_is_needed_among_numbers_or_without_a_value(saved):
    assert read_groups(saved("g,y\n1,1\n1,2\nNA,9\n2,5\n"), "g", "y").dropped == 1
    assert read_groups(saved("g,y\na,1\na,2\nNA,NA\nb,5\n"), "g", "y").dropped == 1
    assert "None" in read_groups(saved(table("", "None")), "g", "y").labels


def test_labels_join_back_to_the_frame_with_their_padding():
    frame = pd.DataFrame({"g": ["A  ", "A  ", " B", " B", "C", "Zoe\u0308"], "y": range(6)})
    found = read_groups(frame, "g", "y")
    assert found.labels == ["A", "B", "C", "Zoë"]
    assert (
        frame.g.map(dict(zip(found.written, found.sizes, strict=True))).tolist()
        == [2] * 4 + [1] * 2
    )
    assert read_columns(frame, labels=["g"]).labels["g"].written == found.written
    assert read_groups(PLAIN, "lab", "value").written is None


@pytest.mark.parametrize("other", ["RED", "red.", "ｒｅｄ"])
def test_labels_that_look_alike_stay_apart_with_a_note(other):
    found = read_groups({"g": ["red", "red", other, "a", "A"], "y": range(5)}, "g", "y")
    assert len(found.labels) == 4
    assert f"'red' and {other!r}" in found.notes[0]


@pytest.mark.parametrize("block", [2**20, 1])
def test_labels_keep_their_numbers_and_first_spelling_across_blocks(block, saved, monkeypatch):
    monkeypatch.setattr("vcgibbs.reading.text.BLOCK", block)
    cells = ["7", "#REF!", "5 ", "7  ", "NA", "5", "3", "", "5 ", "9\t"]
    path = saved("g,y\n" + "".join(f"{cell},2\n" for cell in cells))
    found = read_columns(path, labels=["g"], numbers=["y"])
    column = found.labels["g"]
    assert ([column.levels[code] for code in column.codes], found.dropped) == (list("7575359"), 3)
    assert column.written == ["7", "5 ", "3", "9\t"]


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ("g,y\n1,1\nb,2\nN/A,5\nNA,6\n", 4),
        ("g,y\nN/A,5\n", 2),
        ('g,y\n"a b",1\n"a b",2\nN/A,5\n', 4),
        ('"g","y"\na,1\n"b",2\nN/A,5\n', 4),
    ],
)
def test_a_doubtful_label_is_named_with_its_line(content, line, saved):
    assert f"line {line}, column 'g': 'N/A'" in refusal(read_groups, saved(content), "g", "y")


def test_labels_with_spaces_count_as_quoted_if_the_header_is(saved):
    found = read_groups(saved(table('"', "NA", [("a b", 1), ("a b", 3), ("c d", 7)])), "g", "y")
    assert (means(found), found.dropped) == ({"a b": 2, "c d": 7}, 2)


def test_labels_that_needed_no_quotation_marks_show_a_gap_under_a_bare_header(saved):
    assert read_groups(saved('g,y\n"a",1\n"a",2\n"b",4\nNA,5\n'), "g", "y").dropped == 1


def test_drop_also_drops_an_na_that_is_quoted_or_in_a_frame(saved):
    frame = pd.DataFrame([*LOTS, ("NA", 20), ("NA", 40)], columns=["g", "y"])
    for source in saved(table('"', '"NA"')), frame:
        assert means(read_groups(source, "g", "y", na_label="drop")) == {"a": 2, "b": 6}


def test_a_quotation_mark_in_a_joined_label_is_doubled():
    table = {"a": ['2"', '2"', "3"], "b": list("xxy"), "y": [1, 2, 4]}
    assert read_groups(table, ["a", "b"], "y").labels == ['"2""":x', "3:y"]
