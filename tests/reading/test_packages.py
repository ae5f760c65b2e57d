import sys

import pyreadstat
import pytest
import rdata
from reading.samples import PLAIN, assert_plain, refusal

from vcgibbs import InputError, read_groups
from vcgibbs.reading.packages import r_objects


def test_codes_are_labels_in_a_group_and_numbers_in_a_response(tmp_path):
    coded = PLAIN.assign(lab=[1, 1, 2, 2, 3, 3])
    meanings = {"lab": {1: "A", 2: "B", 3: "C"}, "value": {5.1: "fair", 99: "refused"}}
    coded.loc[6] = [1, 99]
    path = tmp_path / "a.sav"
    pyreadstat.write_sav(
        coded, path, variable_value_labels=meanings, missing_ranges={"value": [99]}
    )
    assert_plain(path, dropped=1)


def test_a_missing_reader_is_named(saved, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(InputError, match=r"vcgibbs\[formats\]"):
        read_groups(saved("x", "a.sav"), "lab", "value")


def test_codes_with_one_label_stay_apart_and_an_encoding_is_passed_on(tmp_path):
    path, frame = tmp_path / "a.sav", PLAIN.assign(lab=[1, 1, 2, 2, 3, 3], town=list("ééaabb"))
    pyreadstat.write_sav(frame, path, variable_value_labels={"lab": {1: "A", 2: "A", 3: "C"}})
    assert read_groups(path, "lab", "value").labels == ["1", "2", "3"]
    assert read_groups(path, "town", "value", encoding="latin1").labels[0] == "Ã©"


def test_a_workspace_needs_one_data_frame_or_the_name_of_one(tmp_path):
    path, frame = tmp_path / "a.rda", PLAIN.astype({"lab": object})
    rdata.write_rda(path, {"old": frame[:4], "New": frame})
    assert_plain(path, sheet="new")
    rdata.write_rda(path, {"n": 3})
    assert "no data frame" in refusal(read_groups, path, "lab", "value")


def test_text_of_no_stated_encoding_in_an_r_file():
    """In R's ASCII format, version 2: one string."""
    content = "A 2 262912 131840 16 1 9 2 \\303\\251 ".replace(" ", "\n").encode()
    for encoding, text in {None: "é", "latin1": "Ã©"}.items():
        assert r_objects(content, ".rds", encoding)[None].tolist() == [text]
