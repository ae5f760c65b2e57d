import csv
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reading.samples import (
    CSV,
    HEADER,
    PLAIN_ROWS,
    ROWS,
    assert_clean,
    assert_plain,
    read,
    refusal,
    text,
)

from vcgibbs import InputError, read_groups
from vcgibbs.model.data import pool
from vcgibbs.reading import frames
from vcgibbs.reading.read import read_columns

COMMAS = [(label, value.replace(".", ",")) for label, value in ROWS]


AS_SAVED = {
    "clean": text(),
    "tabs": text(delimiter="\t"),
    "semicolons and decimal commas": text(COMMAS, delimiter=";"),
    "thousands points": text(COMMAS, delimiter=";").replace("1200", "1.200"),
    "quoted decimal commas": text([(label, f'"{value}"') for label, value in COMMAS]),
    "thousands commas": text().replace("1200.5", '"1,200.5"'),
    "byte-order mark": text().encode("utf-8-sig"),
    "Windows": text(end="\r\n").encode("cp1252"),
    "old Mac line ends": text(end="\r"),
    "Excel's Unicode text": text(delimiter="\t", end="\r\n").encode("utf-16"),
    "padding": text(
        [(f"{a}{' ' * i}", f" {b} ") for i, (a, b) in enumerate(ROWS)], (" Batch ", "Größe ")
    ),
    "letter case": text(header=("BATCH", "größe")),
    "blank rows": "\n" + text(end="\n\n,\n"),
    "a title": "Yields, first trial\nexported on Monday\n\n" + text(COMMAS, delimiter=";"),
    "a typographic minus": text().replace("-", "−"),
    "exponents": text().replace("1200.5", "1.2005E+03"),
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_files_as_people_save_them(form, tmp_path):
    assert_clean(read(tmp_path, AS_SAVED[form]))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (text([*ROWS[:2], ("01", "about 3")]), "line 4, column 'Größe': 'about 3' is not a number"),
        ("title\n\n" + text([("a", "inf")]), "line 4, .* not a number"),
        (text([("a", "1_000")]), "not a number"),
        (text([("a", "1e400"), ("b", "1")]), "beyond"),
        (text(COMMAS), "line 2 has 3 cells"),
        (text([("a", "1.5"), ("a", "2,5")], delimiter="\t"), "line 3, .* decimal mark"),
        (text([("a", "1.545"), ("b", "980")], delimiter=";"), "line 2, .* thousands"),
        (text([("a", '"1,545"'), ("b", "980")]), "line 2, .* thousands"),
        (text([*ROWS, ('"open', "3"), *ROWS]), "line 10 .* quotation"),
        (text([*ROWS, ("Total", "1228")]), "'Total' looks like a summary"),
        (text([*ROWS, ("Mean", "153"), ("SD", "423")]), "'Mean' looks like a summary"),
        (text([*ROWS[:2], ("NA Total", "3.75"), *ROWS[2:]]), "'NA Total' looks like a summary"),
        (text(delimiter=" "), "--delimiter"),
        (text(header=("Batch", "Weight")), "'Größe'.*'Batch', 'Weight'"),
        ("Batch,Größe,Größe\na,1,2\n", "2 columns are called"),
        (text(ROWS[:2]), "only one group"),
        (text([("a", "1"), ("b", "2")]), "replication"),
        (text([("a", "0.1")] * 3 + [("b", "0.1")] * 3), "constant"),
        (text([]), "no observations"),
        ("", "empty"),
        (bytes(range(256)), "not text"),
    ],
)
def test_bad_files_name_the_cause(content, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, content)


def lines(header, row):
    return "\n".join([header, *(row.format(i, *cells) for i, cells in enumerate(PLAIN_ROWS, 1))])


@pytest.mark.parametrize(
    "content",
    [
        lines('"lab" "value"', '"{0}" "{1}" {2}'),
        lines('"lab"\t"value"', '"{0}"\t"{1}"\t{2}'),
        lines('"lab","value"', '"r{0}","{1}",{2}'),
        lines("  lab value", "{0}   {1}   {2}"),
        lines('"lab" "value"', '"{1}" {2}'),
        lines("lab value", "{1}\t{2}"),
        lines("Results, final\nlab value", "{1} {2}").replace(".", ","),
        lines('"Round 3" results\nlab,value', "{1},{2}"),
        lines("lab,value", '"{1}" , "{2}" '),
        lines("lab,value", "{1},{2},"),
        lines("lab,pipe,value", '{1},{0}" bore,{2}'),
        lines('lab,"note\n(free)",value', '{1},"wet,\ncold",{2}'),
    ],
)
def test_spaces_row_names_and_quotation_marks(content, saved):
    assert_plain(saved(content))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('lab\tvalue\tnote\na\t1\tok\na\t2\t"\na\t4\t"\nb\t3\tx\nb\t5\t\n', "line 3 .* quotation"),
        ('lab,value,note\na,1,"wet\na,2,dry"\nb,3,\nb,5,\n', "line 2 .* quotation"),
        ('lab,value,note\na,1,\nb,3,\na,2,"wet\nb,5\n', "line 4 .* quotation"),
        ("lab day value\na 1 5\na 7\nb 1 3\n", "line 3 has 2 cells"),
        ("lab value\nNew York 5\nNew York 7\nSan Jose 3\n", "line 2 has 3 cells"),
        ("value,lab\n5,1,a\n6,2,a\n7,3,b\n", "line 2 has 3 cells"),
        ('lab,value,z\n",\nb",1,2\n', "line 2 .* quotation"),
        pytest.param(f'lab,value\na,1\n"b{"x" * 200_000}', "line 3 .* quotation", id="long"),
        ('lab,value,note\na,1,"two\nlines"\n\nb,x,\n', "line 5, column 'value'"),
    ],
)
def test_no_row_is_lost_or_shifted(content, cause, saved):
    with pytest.raises(InputError, match=cause):
        read_groups(saved(content), "lab", "value")


@given(
    st.lists(
        st.text("ab,;'\"é 0", min_size=1, max_size=5).map(str.strip).filter(bool),
        min_size=2,
        max_size=5,
        unique=True,
    ),
    st.sampled_from(",;\t"),
    st.integers(0, 99),
)
def test_any_labels_give_the_analysis_of_variance(tmp_path_factory, labels, delimiter, seed):
    y = np.random.default_rng(seed).normal(size=(len(labels), 3))
    path = tmp_path_factory.mktemp("labels") / "data.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = [
            (label, value) for label, row in zip(labels, y.tolist(), strict=True) for value in row
        ]
        csv.writer(file, delimiter=delimiter).writerows([HEADER, *rows])
    groups = read_groups(path, *HEADER)
    assert groups.labels == labels
    assert groups.ss_within == pytest.approx(3 * y.var(axis=1).sum())
    assert pool(groups).ss_between == pytest.approx(y.size * y.mean(axis=1).var())


@given(
    st.lists(st.text('ab ,"\n', min_size=1, max_size=4), min_size=40, max_size=40),
    st.sampled_from(",;\t "),
    st.integers(1, 200),
)
def test_any_chunks_give_the_analysis_of_variance(tmp_path_factory, notes, delimiter, size):
    rng = np.random.default_rng(size)
    table = pd.DataFrame({"g": rng.choice(list("pqrst"), 40), "note": ["x" + x for x in notes]})
    table["y"] = rng.normal(1e6, 1, 40)
    path = tmp_path_factory.mktemp("chunks") / "data.txt"
    quoting = csv.QUOTE_NONNUMERIC if size % 2 else csv.QUOTE_MINIMAL
    table.to_csv(path, sep=delimiter, index=False, quoting=quoting)
    by_group = table.groupby("g", sort=False).y
    with patch("vcgibbs.reading.text.BLOCK", size), patch.object(frames, "CHUNK_CELLS", size // 4):
        both = read_groups(path, "g", "y", delimiter=delimiter), read_groups(table, "g", "y")
    for found in both:
        assert dict(zip(found.labels, found.sizes, strict=True)) == by_group.size().to_dict()
        assert found.origin + found.offsets == pytest.approx(by_group.mean().to_numpy(), abs=1e-8)
        assert found.ss_within == pytest.approx(((table.y - by_group.transform("mean")) ** 2).sum())


@pytest.mark.parametrize("block", [2**20, 1])
@pytest.mark.parametrize(
    ("content", "delimiter", "rows"),
    [
        ("g,y\n\na,1\n , \n,2\nb,3", ",", {3: "a", 6: "b"}),
        ('g,y\n"a\nb",1\n \nc,2,, \nd\n', ",", {2: "a\nb", 5: "c"}),
        ('g,y\n"a,b\nc",1\n', ",", {2: "a,b\nc"}),
        ('g,y,z\n"7,8\n9",1,2\n', ",", {2: "7,8\n9"}),
        ('g,y\n"a""NA""",1\n', ",", {2: 'a"NA"'}),
        ("g§y\na§1\n---\nb§2\n", "§", {2: "a", 4: "b"}),
        ('g y\n\t"a  b"  1 \n\n c\t2\n', " ", {2: "a  b", 4: "c"}),
        ("Title\ng|y\na|1\nb|2\n", None, {3: "a", 4: "b"}),
    ],
)
def test_labels_and_lines_whatever_the_blocks(content, delimiter, rows, block, saved, monkeypatch):
    monkeypatch.setattr("vcgibbs.reading.text.BLOCK", block)
    found = read_columns(saved(content), labels=["g"], numbers=["y"], delimiter=delimiter)
    assert dict(zip(found.lines.tolist(), found.labels["g"].levels, strict=True)) == rows


@pytest.mark.parametrize("rows", ["1;a;5/1;b;6", "1;a;5/r;b;6", '"p";a;5/"q";b;6'])
def test_a_first_cell_with_no_header_names_its_row_only_as_r_would(rows, saved):
    assert "3 cells" in refusal(read_groups, saved("g;y\n" + rows.replace("/", "\n")), "g", "y")


@pytest.mark.parametrize("rule", ["-----", "---,---", "=====,", ",_____", "```", "──────"])
def test_a_line_across_the_table_is_no_row(rule, saved):
    rows = CSV.splitlines()
    assert_plain(saved("\n".join([*rows[:3], rule, *rows[3:], rule]), "a.csv"))
