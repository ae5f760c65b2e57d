import pandas as pd
import pytest
from reading.samples import read, refusal, text, values

from vcgibbs import InputError, read_groups
from vcgibbs.model.data import pool


def test_summaries_give_the_same_data(tmp_path):
    groups = read(tmp_path, text())
    means = groups.origin + groups.offsets
    given = pool(read_groups(sizes=groups.sizes, means=means, ss_within=groups.ss_within))
    assert (given.ss_between, given.ybar) == pytest.approx((pool(groups).ss_between, means.mean()))
    with pytest.raises(InputError, match="whole number"):
        read_groups(sizes=2.5, means=means, ss_within=1)


@pytest.mark.parametrize(
    ("kept", "refused", "cause"),
    [
        ({"sizes": [1, 2]}, {"sizes": [0, 2]}, "each size"),
        ({"sizes": 1e14}, {"sizes": 1e17}, "each size"),
        ({"sizes": [3]}, {"sizes": [3, 4, 5]}, "3 sizes"),
        ({}, {"means": [[1, 2], [3, 4]], "sizes": 3}, "4 means"),
        ({}, {"means": ["a", 2]}, "numbers"),
        ({"means": [0, -1e99]}, {"means": [0, -1e101]}, "each mean"),
        ({"ss_within": 0}, {"ss_within": -0.1}, "sum of squares"),
        ({"ss_within": 1e199}, {"ss_within": 1e201}, "sum of squares"),
        ({}, {"ss_within": "5"}, "sum of squares"),
        ({}, {"means": [4], "sizes": 3}, "one group"),
        ({"means": [4, 4]}, {"means": [4, 4], "ss_within": 0}, "constant"),
        ({"means": [0, 1e-99], "ss_within": 0}, {"means": [0, 1e-101], "ss_within": 0}, "unit"),
        ({"means": [0, 0], "ss_within": 1e-199}, {"means": [0, 0], "ss_within": 1e-201}, "unit"),
        ({}, {"sizes": range(1, 20_001), "means": range(20_000)}, "different sizes"),
        ({}, {"sizes": pd.Series([2, 3], [1, 0])}, "different indexes"),
    ],
)
def test_each_side_of_what_summaries_may_be(kept, refused, cause):
    usual = {"sizes": [2, 3], "means": pd.Series([4, 7]), "ss_within": 5}
    assert read_groups(**usual | kept).labels == ["1", "2"]
    assert cause in refusal(read_groups, **usual | refused)


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        ([None] * 3, "no observations.*3 rows.*'y'"),
        ([1, 2, None], "one group, 'a'.*1 row.*'y'"),
        ([None, 2, 5], "replication.*1 row.*'y'"),
    ],
)
def test_too_few_data_are_refused_with_the_count_of_gaps(y, cause):
    with pytest.raises(InputError, match=cause):
        read_groups({"g": list("aab"), "y": y}, "g", "y")


def test_gaps_are_counted_by_column_or_with_replicates_by_cell():
    table = {"g": [None, "a", "a", "a"], "y": [1, None, None, 2], "z": [3, None, 4, 5]}
    with pytest.raises(InputError, match=r"2 rows.*'y'.*1 row.*'g'"):
        read_groups(table, "g", "y")
    assert "5 cells" in refusal(read_groups, table, "g", ["y", "z"])


def test_groups_far_apart_lose_no_digits_across_blocks(saved, monkeypatch):
    monkeypatch.setattr("vcgibbs.reading.text.BLOCK", 20)
    rows = "a,4", f"c,{10**12 + 1}", "c,NA", f"c,{10**12 + 2}", "a,4.5", f"c,{10**12 + 6}"
    found = read_groups(saved("\n".join(["g,y", *rows])), "g", "y")
    assert (values(found), found.ss_within) == ([4.25, 1e12 + 3], pytest.approx(0.125 + 14))
