from decimal import Decimal

import numpy as np
import pytest
from reading.samples import ROWS, assert_clean, means, read, refusal, text, values

from vcgibbs import InputError, read_groups
from vcgibbs.model.data import pool
from vcgibbs.reading.read import read_columns


def test_missing_values_are_counted(tmp_path):
    assert_clean(
        read(tmp_path, text([*ROWS, ("1", "NA"), ("Zoë", ""), ("", "5"), ("new", "#N/A")])), 4
    )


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


def test_a_late_chunk_settles_the_decimal_mark_and_keeps_its_lines(saved, monkeypatch):
    monkeypatch.setattr("vcgibbs.reading.text.BLOCK", 8)
    content = 'g\ty\tnote\na\t1.000\na\t3.000\t"x\ny"\n\nb\t7\nb\t9\nb\t0,5\n'
    read = read_groups(saved(content), "g", "y")
    assert read.origin + read.offsets == pytest.approx([2000, 5.5])
    with pytest.raises(InputError, match=r"line 9, .* decimal mark"):
        read_groups(saved(content + "b\t0.5\n"), "g", "y")
    wide = read_groups(saved("A,B\n4,5\n2,\n9,\n3,\n1,8\n7,\n"), wide=True)
    assert (wide.sizes.tolist(), wide.dropped) == ([6, 2], 3)


@pytest.mark.parametrize(("delimiter", "mark", "other"), [(";", ",", "."), ("\t", ".", ",")])
def test_a_mark_beside_whole_hundreds_may_part_thousands(delimiter, mark, other, saved):
    def path(*cells):
        rows = [f"{g}{delimiter}{y}".replace("_", mark) for g, y in zip("aabb", cells, strict=True)]
        return saved("\n".join([f"g{delimiter}y", *rows]))

    doubtful = path("987", "1_013", "1_500", "1_400")
    with pytest.raises(InputError, match=r"line 3, .*--decimal"):
        read_groups(doubtful, "g", "y")
    assert means(read_groups(doubtful, "g", "y", decimal=other)) == {"a": 1000, "b": 1450}
    assert means(read_groups(path("2", "1_012", "1_500", "0"), "g", "y"))["a"] == 1.506
    assert means(read_groups(path("100", "99_124", "98_500", "97"), "g", "y"))["a"] == 99.562


def column(cells, saved, **options):
    path = saved("g\ty\n" + "".join(f"a\t{cell}\n" for cell in cells))
    return read_columns(path, numbers=["y"], **options).numbers["y"]


@pytest.mark.parametrize("mark", ".,")
def test_numbers_as_people_write_them(mark, saved):
    written = {"1,234,567.5": 1234567.5, "−1\u202f200": -1200, "2'500.": 2500, "3’000": 3000}
    written |= {" +.25 ": 0.25, "4.5E-1": 0.45}
    cells = [x.translate(str.maketrans(".,", ",.")) if mark == "," else x for x in written]
    found = column(["NA", *cells, "None"], saved, decimal=mark)
    assert values(found) == pytest.approx(list(written.values()))


@pytest.mark.parametrize("power", [-19, -3, 0, 17, 35])
@pytest.mark.parametrize("sign", [1, -1])
def test_shared_digits_are_subtracted_exactly_at_any_size(power, sign, saved):
    cells = [f"{sign * Decimal(x).scaleb(power)}" for x in ("7.1", "7.1000000000000003", "7.10001")]
    found = column(cells, saved, shifted="y")
    differences = (found.offsets - found.offsets[0]) / (sign * 10.0**power)
    assert found.origin == pytest.approx(float(cells[0]), rel=1e-5, abs=0)
    assert differences == pytest.approx([0, 3e-16, 1e-5], rel=1e-13, abs=0)


@pytest.mark.parametrize("power", [-60, 60])
def test_sizes_past_exact_subtraction_are_still_read(power, saved):
    found = column([f"7e{power}", f"7.00001e{power}"], saved, shifted="y")
    assert np.ptp(found.offsets) / 10.0**power == pytest.approx(1e-5)


@pytest.mark.parametrize(
    ("a", "b", "place"),
    [
        (["1", "2", "x"], ["3", "z", "4"], "line 2, column 'b': 'z'"),
        ([1.0, 2, 3], [4, 5, -np.inf], "line 3, column 'b': '-inf'"),
        (["1", "inf", "3"], [4.0, 5, 6], "line 2, column 'a': 'inf'"),
        (["1e99", "2", "3"], ["4", "-1e101", "6"], "line 2, column 'b': '-1e101'"),
    ],
)
def test_the_bad_cell_on_the_earliest_line_is_named(a, b, place):
    assert place in refusal(read_groups, {"g": list("ppq"), "a": a, "b": b}, "g", ["a", "b"])


@pytest.mark.parametrize(
    ("cells", "last"),
    [
        (["1,500"] * 500 + ["2,5"], 2.5),
        (["0.015", "0.020"], 0.02),
        (["2", "3", "900", "1.500"], 1.5),
        (["900", "1.500", "800.125"], 800.125),
        (["-980", "0", "0", "NaN", "-1.500"], None),
        (["1.500", "2,500", "3,500"], None),
    ],
)
def test_the_rest_of_a_column_settles_its_decimal_mark_or_it_is_asked_for(cells, last, saved):
    if last:
        assert values(column(cells, saved))[-1] == last
    else:
        assert "decimal" in refusal(column, cells, saved)
