import numpy as np
import pandas as pd
import pytest
from reading.samples import read, refusal, text

from vcgibbs import InputError, read_groups
from vcgibbs.model.data import pool
from vcgibbs.reading.groups import Tally


def test_summaries_give_the_same_data(tmp_path):
    groups = read(tmp_path, text())
    means = groups.origin + groups.offsets
    given = pool(read_groups(sizes=groups.sizes, means=means, ss_within=groups.ss_within))
    assert (given.ss_between, given.ybar) == pytest.approx((pool(groups).ss_between, means.mean()))
    with pytest.raises(InputError, match="whole number"):
        read_groups(sizes=2.5, means=means, ss_within=1)


def test_summaries_whole():
    labels, sizes, offsets, *rest = read_groups(sizes=3, means=[4, 9, 2], ss_within=5)
    assert (labels, sizes.tolist(), offsets.tolist()) == (["1", "2", "3"], [3] * 3, [0, 5, -2])
    assert rest == [4, 5, 0, ((), (), ()), (), None]


SIZE = "each size must be a whole number from 1 to 1e15"
SQUARES = "the within-group sum of squares must be a finite number, 0 or more"
SMALL = "the values differ by less than 1e-100; use a smaller unit"


@pytest.mark.parametrize(
    ("kept", "refused", "message"),
    [
        ({"sizes": [1, 2]}, {"sizes": [0, 2]}, SIZE),
        ({"sizes": 1e15}, {"sizes": 1e15 + 1}, SIZE),
        ({"sizes": [3]}, {"sizes": [3, 4, 5]}, "3 sizes do not match 2 means"),
        ({}, {"means": [[1, 2], [3, 4]], "sizes": 3}, "1 sizes do not match 4 means"),
        ({}, {"means": ["a", 2]}, "the sizes and the means must be lists of numbers"),
        ({"means": [0, -9e99]}, {"means": [0, -1e100]}, "each mean must be a number within 1e100"),
        ({"ss_within": 0}, {"ss_within": -0.1}, SQUARES),
        ({"ss_within": 9e199}, {"ss_within": 1.1e200}, SQUARES),
        ({}, {"ss_within": "5"}, SQUARES),
        ({}, {"means": [4], "sizes": 3}, "there is only one group, '1'; two are needed"),
        (
            {"means": [4, 4]},
            {"means": [4, 4], "ss_within": 0},
            "the data are constant, so there is no variance to estimate",
        ),
        ({"means": [0, 1.1e-100], "ss_within": 0}, {"means": [0, 9e-101], "ss_within": 0}, SMALL),
        ({"means": [0, 0], "ss_within": 2e-200}, {"means": [0, 0], "ss_within": 9e-201}, SMALL),
        (
            {"sizes": [1, *range(1, 5001)], "means": range(5001)},
            {"sizes": range(1, 5002), "means": range(5001)},
            "the groups have more than 5000 different sizes",
        ),
        (
            {},
            {"sizes": pd.Series([2, 3], ["a", "b"]), "means": pd.Series([4, 7], ["b", "a"])},
            "the two Series have different indexes; put them in the same order",
        ),
    ],
)
def test_each_side_of_what_summaries_may_be(kept, refused, message):
    usual = {"sizes": [2, 3], "means": pd.Series([4, 7]), "ss_within": 5}
    assert read_groups(**usual | kept).labels[:2] == ["1", "2"]
    assert refusal(read_groups, **usual | refused) == message


@pytest.mark.parametrize(
    ("y", "cause", "lacking"),
    [
        ([None] * 3, "there are no observations", "3 rows"),
        ([1, 2, None], "there is only one group, 'a'; two are needed", "1 row"),
        (
            [None, 2, 5],
            "no group has more than one observation, and without replication the two variances "
            "cannot be told apart",
            "1 row",
        ),
    ],
)
def test_too_few_data_are_refused_with_the_count_of_gaps(y, cause, lacking):
    message = refusal(read_groups, {"g": list("aab"), "y": y}, "g", "y")
    assert message == f"{cause} ({lacking} lacked 'y')"


def test_gaps_are_counted_by_column_or_with_replicates_by_cell():
    table = {"g": [None, "a", "a", "a"], "y": [1, None, None, 2], "z": [3, None, 4, 5]}
    assert refusal(read_groups, table, "g", "y").endswith("2 rows lacked 'y' and 1 row lacked 'g')")
    assert "(5 cells " in refusal(read_groups, table, "g", ["y", "z"])


def test_groups_far_apart_lose_no_digits_and_can_reach_their_limit(monkeypatch):
    monkeypatch.setattr("vcgibbs.reading.groups.MAX_GROUPS", 3)
    tally = Tally()
    tally.add(np.array([2, 0, 2]), np.array([1e12 + 1, 4, np.nan]))
    tally.add(np.array([], int), np.array([]))
    tally.add(np.array([2, 0, 2]), np.array([1e12 + 2, 4.5, 1e12 + 6]))
    labels, sizes, offsets, *rest = tally.groups(["a", "c"], 7, 9)
    assert (labels, sizes.tolist(), offsets.tolist()) == (["a", "c"], [2, 3], [4.25, 1e12 + 3])
    assert rest[:3] == [7, pytest.approx(0.125 + 14), 9]
    assert refusal(tally.counts, 4) == "there are more than 3 groups, which is the limit"
