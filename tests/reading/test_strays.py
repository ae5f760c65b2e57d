import numpy as np
import pandas as pd
import pytest
from reading.samples import means, refusal

from vcgibbs import InputError, read_groups


def test_a_last_row_of_means_with_no_label_is_not_data(saved):
    path = saved("A,B\n1,5\n4,2\n9,1\n\n4.67,2.67\n")
    with pytest.raises(InputError, match="mean of the others"):
        read_groups(path, wide=True)
    assert read_groups(path, columns=["A", "B"]).sizes.tolist() == [4, 4]


@pytest.mark.parametrize(
    "content",
    [
        "sample_id,A,B\n101,5.1,6.2\n104,5.3,6.1\n109,5.2,6.4\n",
        "A,B,PatientID\n5,6,7\n8,2,3\n",
        "Probe,A,B\n907,5.1,6.2\n104,5.3,6.1\n509,5.2,6.4\n",
        "Day,A,B\n1,5,6\n3,2,9\n7,8,4\n",
    ],
)
def test_an_identifier_is_not_a_group(content, saved):
    with pytest.raises(InputError, match=r"identifiers.*--columns"):
        read_groups(saved(content), wide=True)
    assert list(read_groups(saved(content), columns=["A", "B"]).labels) == ["A", "B"]


def test_data_that_only_resemble_strays_are_kept(saved):
    states = read_groups(saved("g,y\nSC,1\nSC,2\nSD,4\nMax,3\nTN,7\nN,5\n"), "g", "y")
    assert list(states.labels) == ["SC", "SD", "Max", "TN", "N"]
    for content, expected in {
        "Day,Night\n5,6\n2,9\n8,3\n": {"Day": 5, "Night": 6},
        "My first trial\nA B\n1 6\n3 9\n8 3\n": {"A": 4, "B": 6},
        "A,B\n1,6\n3,9\n8,3\n": {"A": 4, "B": 6},
        ",A,B\nSC,1,6\nSD,9,9\nTN,2,3\n": {"A": 4, "B": 6},
        "Trial,2020\nA,B,C\n4,5,1\n2,9,1\n": {"A": 3, "B": 7, "C": 1},
        ",A,B\nrep1,NA,NA\nrep2,4,5\nrep3,2,9\n": {"A": 3, "B": 7},
    }.items():
        assert means(read_groups(saved(content), wide=True)) == expected


@pytest.mark.parametrize(
    ("columns", "refused"),
    [
        ({"A": [7, 8, 9], "B": [8, 7, 9]}, "A"),  # counts the rows
        ({"A": [3, 1, 2], "B": [0, 1, 2]}, "B"),
        ({"A": [3, 1, 2], "B": [3, 1, 2], "Run": [1, 2, 3]}, "Run"),
        ({"A": [0.5, 1.5, 2.5], "B": [3, 1, 2]}, None),
        ({"Wheat index": [5, 2], "Maize index": [3, 6]}, None),
        ({"Day": [5, 2, 4], "B": [3, 6, 4]}, None),  # a name is one sign, and two are needed
        ({"Day": [5, 2, 4], "B": [3, 6, 4.5]}, "Day"),
        ({"Day": [2, 4, 7], "B": [3, 6, 5]}, "Day"),
        ({"Day": [300, 240], "B": [17, 20]}, "Day"),
        ({"A": [50, 30, 40], "B": [3, 6, 4.5]}, "A"),
        ({"A": [50, 30, 40], "B": [3, 6, 4]}, None),
    ],
    ids=str,
)
def test_the_signs_of_an_identifier(columns, refused):
    if refused:
        assert f"{refused!r} looks like" in refusal(read_groups, pd.DataFrame(columns), wide=True)
    else:
        assert read_groups(pd.DataFrame(columns), wide=True).labels == list(columns)


@pytest.mark.parametrize(
    ("a", "b", "summary"),
    [
        ([5, 2, 7], [4, 9, 13], "sum"),
        ([5, 2, 7], [4, 9, 13.0001], None),
        ([5, 2, 7], [4, 4, None], None),
        ([5, -5, 0], [4, 9, 13], None),
        ([10, 40, 70, 40], [50, 20, 80, 50.05], "mean"),
        ([10, 40, 70, 40], [50, 20, 80, 48], None),
        ([10, 70, 40], [20, 80, 50], None),
    ],
)
def test_a_last_row_is_a_summary_only_if_every_column_shows_it(a, b, summary):
    frame = pd.DataFrame({"A": np.multiply(a, 1.01), "B": b})
    if summary:
        assert f"is the {summary} of the others" in refusal(read_groups, frame, wide=True)
    else:
        assert read_groups(frame, wide=True).labels == ["A", "B"]
