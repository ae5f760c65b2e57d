import bz2
import gzip
import io
import lzma
import zipfile

import pyreadstat
import pytest
import rdata
from reading.samples import CSV, PLAIN, POLARS, assert_plain, refusal

from vcgibbs import InputError, read_groups
from vcgibbs.reading import files, groups


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


WRITERS = {
    "a.csv.gz": lambda path: path.write_bytes(gzip.compress(CSV.encode())),
    "a.csv.bz2": lambda path: path.write_bytes(bz2.compress(CSV.encode())),
    "a.csv.xz": lambda path: path.write_bytes(lzma.compress(CSV.encode())),
    "a.zip": lambda path: path.write_bytes(zipped({"x/a.csv": CSV, "__MACOSX/x/._a.csv": "\0"})),
    "a.parquet": POLARS.write_parquet,
    "a.sav": lambda path: pyreadstat.write_sav(PLAIN, path),
    "a.dta": lambda path: PLAIN.to_stata(path, write_index=False),
    "a.xpt": lambda path: pyreadstat.write_xport(PLAIN, path),
    "a.rds": lambda path: rdata.write_rds(path, PLAIN.astype({"lab": "category"})),
    "a.RData": lambda path: rdata.write_rda(path, {"n": 3, "labs": PLAIN.astype({"lab": object})}),
}


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_is_read_or_called_damaged(name, tmp_path):
    path = tmp_path / name
    WRITERS[name](path)
    assert_plain(path)
    path.write_bytes(path.read_bytes()[:40])
    with pytest.raises(InputError, match=f"{name} is not a readable"):
        read_groups(path, "lab", "value")


def test_limits_hold_after_unpacking(saved, monkeypatch):
    with pytest.raises(InputError, match="holds 2 files"):
        read_groups(saved(zipped({"a.csv": CSV, "b.csv": CSV}), "a.zip"), "lab", "value")
    monkeypatch.setattr(files, "MAX_BYTES", 1000)
    large = CSV.encode() + b"A,5\n" * 1000
    for name, content in {
        "a.csv": large,
        "a.gz": gzip.compress(large),
        "a.zip": zipped({"a": large}),
        "a.xlsx": zipped({"a": large, "b": "1"}),
    }.items():
        with pytest.raises(InputError, match="limit"):
            read_groups(saved(content, name), "lab", "value")
    monkeypatch.setattr(groups, "MAX_GROUPS", 2)
    with pytest.raises(InputError, match="more than 2 groups"):
        read_groups(PLAIN, "lab", "value")


def test_a_format_that_is_held_whole_has_a_lower_limit(saved, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES_HELD", 10)
    assert_plain(saved(CSV, "a.csv"))
    assert "limit" in refusal(read_groups, saved(CSV, "a.sav"), "lab", "value")


def test_a_zip_has_the_format_of_its_one_file(saved):
    POLARS.write_parquet(content := io.BytesIO())
    assert_plain(saved(zipped({"x/": "", "x/a.PARQUET": content.getvalue()}), "a.ZIP"))


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("a.csv.gz", {"delimiter": ";;"}, "delimiter.*';;'"),
        ("a.csv.gz", {"delimiter": '"'}, "delimiter"),
        ("a.rds", {"sheet": "S"}, "not a workbook"),
        ("a.RData", {"sheet": "n"}, "'n'.*'labs'"),
        ("a.parquet", {"encoding": "utf-8"}, "own encoding"),
    ],
)
def test_an_option_that_does_not_fit_the_format(name, options, cause, tmp_path):
    WRITERS[name](path := tmp_path / name)
    with pytest.raises(InputError, match=cause):
        read_groups(path, "lab", "value", **options)


def test_a_file_that_is_not_there_is_named(tmp_path):
    assert "a.csv: No such file" in refusal(read_groups, tmp_path / "a.csv", "lab", "value")


@pytest.mark.parametrize(
    ("given", "used"), [("tab", "\t"), ("\\t", "\t"), ("space", "  "), (":", ":")]
)
def test_a_delimiter_is_named_or_given(given, used, saved):
    assert_plain(saved(CSV.replace(",", used), "a.csv"), delimiter=given)
