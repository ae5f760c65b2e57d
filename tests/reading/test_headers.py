import pytest
from reading.samples import NO_HEADER, means, refusal

from vcgibbs import InputError, read_groups


def test_no_header(saved):
    for columns in (1, 2), (3, 2):
        with pytest.raises(InputError, match="--no-header"):
            read_groups(saved(NO_HEADER), *columns)
    for content in (
        NO_HEADER,
        NO_HEADER.replace("\t", "  ").replace(".", ","),
        "Title\n" + NO_HEADER,
    ):
        groups = read_groups(saved(content), 3, 2, no_header=True)
        assert (means(groups), groups.dropped) == ({"1": 6, "2": 2, "3": 8.5}, 0)
    assert means(read_groups(saved("5,3\n1,2\n3,7\n"), wide=True, no_header=True)) == {
        "1": 3,
        "2": 4,
    }
    with pytest.raises(InputError, match="--no-header"):
        read_groups(saved("5.5,3\n1,2\n3,7\n4,4\n"), columns=[1, 2])


BODY = " 10.2    1\n 10.8    1\n 14.0    2\n 13.6    2\n"


@pytest.mark.parametrize(
    "content",
    [
        f"WIDTH   LOT\n-----------\n{BODY}",
        f"===========\nWIDTH   LOT\n=====   ===\n{BODY}-----------\n",
        f"Widths\nThe columns are WIDTH and LOT in that order\nThere are 4 rows\nWIDTH LOT\n{BODY}",
        f"LOT WIDTH\nis how they were first listed\nWIDTH LOT\n{BODY}",
        "| WIDTH | LOT |\n|---|---|\n| 10.2 | 1 |\n| 10.8 | 1 |\n| 14 | 2 |\n| 13.6 | 2 |\n",
    ],
)
def test_rules_and_sentences_around_the_header(content, saved):
    found = read_groups(saved(content), "LOT", "WIDTH")
    assert (means(found), found.dropped) == ({"1": 10.5, "2": 13.8}, 0)


def test_an_exact_name_comes_before_a_loose_one():
    table = {"Lab  Name": list("aab"), "y": [1, 2, 4], "Y": [5, 7, 9], "Ab": [0] * 3, "AB": [0] * 3}
    assert means(read_groups(table, "lab_name", " Y")) == {"a": 6, "b": 9}
    assert "2 columns are called 'ab'" in refusal(read_groups, table, "lab_name", "ab")


LONG, WIDE = {"group": "g", "response": "y"}, {"wide": True}
BY_NUMBER = {"group": 1, "response": 2}


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        ("y,g/notes,only/g,y/a,1/a,3/b,7", LONG),
        ("y g/3 rows follow/g y/a 1/a 3/b 7", LONG),
        ("Trial/ a ,b/1,7/3,", WIDE),
        ("Trial,one,,/a,b,c/1,7,/3,,", WIDE),
        ("---,---/a,b/1,7/3,", WIDE),
        ("Title/more/a,1/a,3/b,7", BY_NUMBER | {"no_header": True}),
    ],
)
def test_the_header_among_other_rows(rows, options, saved):
    """Rows are parted by slashes."""
    assert means(read_groups(saved(rows.replace("/", "\n")), **options)) == {"a": 2, "b": 7}


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        ("Title/lab,w,x/a,1,2", LONG, "'g' or 'y'.*'lab', 'w', 'x'"),
        ("lab,w/g,1", LONG, "'g' or 'y'.*'lab', 'w'"),
        ("Title/g,2020/a,1", LONG, "'y'.*'g', '2020'"),
        ("g w/a 1", LONG, "'y'.*'g', 'w'"),
        ("g:y/a:1", LONG, "'g:y'.*--delimiter"),
        ("g,y/a,1/a,2/g,y/b,2", LONG, "line 4"),
        ("a,5/b,7", BY_NUMBER, "--no-header"),
        ("1,2/5,7", BY_NUMBER, "line 1 .*--no-header"),
        ("a,7/1,2", {"columns": [1]}, "line 2 .*--no-header"),
        ("A/1/2", WIDE, "no header"),
        ("1/2", BY_NUMBER | {"no_header": True}, "--delimiter"),
    ],
)
def test_with_no_table_the_likeliest_header_is_shown(rows, options, cause, saved):
    with pytest.raises(InputError, match=cause):
        read_groups(saved(rows.replace("/", "\n")), **options)
