import re
import zipfile

import openpyxl
import pytest
from reading.samples import (
    HEADER,
    PLAIN_ROWS,
    ROWS,
    assert_clean,
    assert_plain,
    means,
    read,
    refusal,
    text,
)

from vcgibbs import InputError, read_groups
from vcgibbs.reading.read import read_columns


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
    assert_clean(
        read_groups(workbook(tmp_path / "a.xlsx", {"data": cells}), *HEADER, na_label="keep")
    )
    both = workbook(tmp_path / "b.xlsx", {"data": cells, "broken": [("a", "#DIV/0!")]})
    assert_clean(read_groups(both, *HEADER, sheet="Data", na_label="keep"))
    for sheet, cause in {
        None: "'data', 'broken'.*--sheet",
        "broken": "line 4, .*#DIV/0!",
        "x": "no sheet",
    }.items():
        with pytest.raises(InputError, match=cause):
            read_groups(both, *HEADER, sheet=sheet)
    assert "sheet 'data' has 'Batch'" in refusal(read_groups, both, "g", "y")
    with pytest.raises(InputError, match="not a readable workbook"):
        read(tmp_path, text(), "c.xlsx")


def book(path, **sheets):
    workbook = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "hidden" else "visible"
        for row in [("lab", "value", "extra"), *rows]:
            sheet.append(row)
    workbook.save(path)
    return path


def test_error_cells_hidden_sheets_and_formulas(tmp_path):
    path = tmp_path / "a.xlsx"
    assert_plain(book(path, data=[*PLAIN_ROWS, ("#N/A", 1), ("#N/A", 2), ("#REF!", 3)]), dropped=3)
    assert_plain(book(path, hidden=PLAIN_ROWS[:4], data=PLAIN_ROWS))
    assert read_groups(path, "lab", "value", sheet="hidden").labels == ["A", "B"]
    assert_plain(book(path, data=[(*row, "=B2*2") for row in PLAIN_ROWS]))
    assert_plain(book(path, data=[("A", "5,1"), *PLAIN_ROWS[1:]]))
    with pytest.raises(InputError, match=r"line 8, column 2 .* never computed"):
        read_groups(book(path, data=[*PLAIN_ROWS, (None, "=B2*2")]), "lab", "value")


def rewritten(path, changes):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            for pattern, replacement in changes.items():
                content = re.sub(pattern, replacement, content)
            archive.writestr(name, content)
    return path


def test_a_stored_zero_is_believed_only_if_it_was_computed(tmp_path):
    path = book(tmp_path / "a.xlsx", data=[*PLAIN_ROWS, ("D", "=1-1")])
    with pytest.raises(InputError, match=r"line 8, column 2 .* never computed"):
        read_groups(rewritten(path, {rb"<v ?/>|<v></v>": b"<v>0</v>"}), "lab", "value")
    computed = rewritten(path, {rb'fullCalcOnLoad="1"': b""})
    assert means(read_groups(computed, "lab", "value"))["D"] == 0


def test_hidden_rows_that_were_read_are_counted(tmp_path):
    path = book(tmp_path / "a.xlsx", data=[*PLAIN_ROWS, ("C", None)])
    assert read_groups(path, "lab", "value").notes == ()
    opened = openpyxl.load_workbook(path)
    for line in 2, 5, 8, 20:
        opened["data"].row_dimensions[line].hidden = True
    opened.save(path)
    for found in read_groups(path, "lab", "value"), read_columns(path, numbers=["value"]):
        assert "2 hidden rows" in found.notes[0]


def test_a_table_far_from_the_corner_keeps_its_lines_and_columns(tmp_path, monkeypatch):
    monkeypatch.setattr("vcgibbs.reading.workbooks.CHUNK_CELLS", 10)
    opened, path = openpyxl.Workbook(), tmp_path / "a.xlsx"
    rows = [("=1", "=2"), ("lab", "value"), *PLAIN_ROWS[:3], (" ", None), *PLAIN_ROWS[3:]]
    for line, row in enumerate(rows, 3):
        opened.active[f"BB{line}"], opened.active[f"BC{line}"] = row
    opened.save(path)
    assert_plain(path)
    for cell, start in {"x": "line 5, column 'value'", "=1": "line 5, column 55 has a"}.items():
        opened.active["BC5"] = cell
        opened.save(path)
        assert refusal(read_groups, path, "lab", "value").startswith(start)


def test_hidden_rows_of_a_wide_sheet_are_counted_once(tmp_path):
    opened = openpyxl.load_workbook(book(tmp_path / "a.xlsx", data=[(5, 2), (3, 9), ("NA",)]))
    for line in 2, 4:
        opened["data"].row_dimensions[line].hidden = True
    opened.save(tmp_path / "a.xlsx")
    # As openpyxl links a sheet, and as Excel does.
    for change in {}, {rb'Target="/xl/': b'Target="'}:
        found = read_groups(rewritten(tmp_path / "a.xlsx", change), wide=True)
        assert ["1 hidden row" in note for note in found.notes] == [True]


def test_a_mistyped_sheet_gets_the_list_of_all(tmp_path):
    path = book(tmp_path / "a.xlsx", hidden=[], data=[])
    message = refusal(read_groups, path, "lab", "value", sheet="date")
    assert "'date'" in message and "'hidden', 'data'" in message


def test_a_workbook_of_another_kind_has_no_hidden_rows_to_report(tmp_path):
    """OpenDocument is a zip too."""
    cells = (
        "".join(
            f'<table:table-cell office:value-type="string" office:string-value="{x}"/>' for x in row
        )
        for row in [("lab", "value"), *PLAIN_ROWS]
    )
    rows = "".join(f"<table:table-row>{row}</table:table-row>" for row in cells)
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "")
        archive.writestr("content.xml", f'<table:table table:name="S">{rows}</table:table>')
    assert_plain(tmp_path / "a.ods")


def test_a_line_across_a_sheet_is_no_row(tmp_path):
    path = workbook(tmp_path / "a.xlsx", {"data": [*PLAIN_ROWS, ["-----"]]})
    assert read_groups(path, *HEADER).dropped == 0
