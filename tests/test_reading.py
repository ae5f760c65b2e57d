import csv
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vcgibbs import InputError, read_groups
from vcgibbs.model.data import pool

ROWS = [("NA", "1.5"), ("NA", "2.25"), ("01", "-3"), ("01", "4.75"), ("01", "6"), ("1", "1200.5")]
ROWS += [("Zoë", "7"), ("Zoë", "9")]
HEADER = ("Batch", "Größe")


def text(rows=ROWS, header=HEADER, delimiter=",", end="\n"):
    return "".join(delimiter.join(row) + end for row in [header, *rows])


def read(tmp_path, content, name="data.csv", **options):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    if not (options.get("wide") or options.get("columns")):
        options = {"group": HEADER[0], "response": HEADER[1]} | options
    return read_groups(tmp_path / name, **options)


def assert_clean(groups, dropped=0):
    assert list(groups.labels) == ["NA", "01", "1", "Zoë"]
    assert groups.sizes.tolist() == [2, 3, 1, 2]
    assert groups.origin + groups.offsets == pytest.approx([1.875, 7.75 / 3, 1200.5, 8])
    assert groups.ss_within == pytest.approx(0.28125 + 3 * np.var([-3, 4.75, 6]) + 2)
    assert groups.dropped == dropped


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


def test_missing_values_are_counted(tmp_path):
    assert_clean(
        read(tmp_path, text([*ROWS, ("1", "NA"), ("Zoë", ""), ("", "5"), ("new", "#N/A")])), 4
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (text([*ROWS[:2], ("01", "about 3")]), "line 4, column 'Größe': 'about 3' is not a number"),
        ("title\n\n" + text([("a", "inf")]), "line 4, .* not a number"),
        (text([("a", "1_000")]), "not a number"),
        (text([("a", "1e400"), ("b", "1")]), "beyond 1e100"),
        (text(COMMAS), "line 2 has 3 cells"),
        (text([("a", "1.5"), ("a", "2,5")], delimiter="\t"), "line 3, .* decimal mark"),
        (text([("a", "1.545"), ("b", "980")], delimiter=";"), "line 2, .* thousands"),
        (text([("a", '"1,545"'), ("b", "980")]), "line 2, .* thousands"),
        (text([*ROWS, ('"open', "3"), *ROWS]), "line 10 .* quotation"),
        (text([*ROWS, ("Total", "1228")]), "'Total' looks like a summary"),
        (text([*ROWS, ("Mean", "153"), ("SD", "423")]), "'Mean' looks like a summary"),
        (text([*ROWS[:2], ("NA Total", "3.75"), *ROWS[2:]]), "'NA Total' looks like a summary"),
        (text(delimiter=" "), "--delimiter"),
        (text(header=("Batch", "Weight")), "no column 'Größe'; the columns are 'Batch', 'Weight'"),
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


@pytest.mark.parametrize(("mark", "mean"), [(".", 1.5), (",", 1500)])
def test_the_decimal_option_settles_a_doubt(mark, mean, tmp_path):
    rows = [("a", "1.250"), ("a", "1.750"), ("b", "3")]
    groups = read(tmp_path, text(rows, delimiter=";"), decimal=mark)
    assert groups.origin + groups.offsets == pytest.approx([mean, 3])


def test_leading_digits_cost_no_accuracy(tmp_path):
    shifted = [(label, str(Decimal(value) + 10**15)) for label, value in ROWS]
    far, near = read(tmp_path, text(shifted)), read(tmp_path, text())
    assert far.ss_within == pytest.approx(near.ss_within, rel=1e-14)
    assert pool(far).ss_between == pytest.approx(pool(near).ss_between, rel=1e-14)


def workbook(path, sheets):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the trial"])
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in [["A title"], [], HEADER, *rows]:
            sheet.append(row)
    book.save(path)
    return path


def test_workbooks(tmp_path):
    cells = [(1 if label == "1" else label, float(value)) for label, value in ROWS]
    assert_clean(read_groups(workbook(tmp_path / "a.xlsx", {"data": cells}), *HEADER))
    both = workbook(tmp_path / "b.xlsx", {"data": cells, "broken": [("a", "#DIV/0!")]})
    assert_clean(read_groups(both, *HEADER, sheet="Data"))
    for sheet, cause in {
        None: "choose one",
        "broken": "line 4, .*#DIV/0!",
        "x": "no sheet",
    }.items():
        with pytest.raises(InputError, match=cause):
            read_groups(both, *HEADER, sheet=sheet)
    with pytest.raises(InputError, match="not a readable workbook"):
        read(tmp_path, text(), "c.xlsx")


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


def test_data_in_memory():
    frame = pd.DataFrame([*ROWS, (None, "1"), ("1", None)], columns=HEADER)
    numeric = frame.astype({"Größe": float})
    assert_clean(read_groups(frame, *HEADER), 2)
    assert_clean(read_groups(numeric, "batch", "Größe"), 2)
    assert_clean(read_groups(numeric.convert_dtypes().astype({"Batch": "category"}), *HEADER), 2)
    assert_clean(read_groups(group=frame.Batch.tolist(), response=numeric.Größe.to_numpy()), 2)
    columns = {"NA": [1.5, 2.25], "01": [-3, 4.75, 6], 1: [1200.5], "Zoë": np.array([7, 9])}
    assert_clean(read_groups(columns, wide=True))
    for arguments, cause in [
        ({"group": ["a", "b"], "response": [1.0]}, "equally long"),
        ({"group": numeric.Batch, "response": numeric.Größe.sort_values()}, "different indexes"),
        ({"group": ["a", "a", "Total"], "response": [1, 2, 3]}, "summary"),
        ({"source": pd.DataFrame({"A": [1, 5], "Total": [3, 2]}), "wide": True}, "summary"),
        ({"source": [[1, 2], [4, 6, 7]], "wide": True}, "dictionary"),
    ]:
        with pytest.raises(InputError, match=cause):
            read_groups(**arguments)
    assert read_groups(group=["Low", "Average", "Average"], response=[1, 2, 4]).sizes[1] == 2


def test_summaries_give_the_same_data(tmp_path):
    groups = read(tmp_path, text())
    means = groups.origin + groups.offsets
    given = pool(read_groups(sizes=groups.sizes, means=means, ss_within=groups.ss_within))
    assert (given.ss_between, given.ybar) == pytest.approx((pool(groups).ss_between, means.mean()))
    with pytest.raises(InputError, match="whole number"):
        read_groups(sizes=2.5, means=means, ss_within=1)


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
