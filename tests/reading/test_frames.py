import numpy as np
import pandas as pd
import polars as pl
import pytest
from reading.samples import HEADER, PLAIN, POLARS, ROWS, assert_clean, assert_plain, refusal

from vcgibbs import InputError, read_groups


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
        (
            {"source": pd.DataFrame({"A": [1, 5], "B": [2, 2], "Total": [3, 7]}), "wide": True},
            "summary",
        ),
        ({"source": [[1, 2], [4, 6, 7]], "wide": True}, "dictionary"),
    ]:
        with pytest.raises(InputError, match=cause):
            read_groups(**arguments)
    assert read_groups(group=["Low", "Average", "Average"], response=[1, 2, 4]).sizes[1] == 2


class ArrowTable:
    """A table of some other library."""

    def __arrow_c_stream__(self, requested_schema=None):
        return POLARS.__arrow_c_stream__(requested_schema)


def test_any_data_frame():
    categories = POLARS.cast({"lab": pl.Categorical, "value": pl.Decimal(9, 3)})
    for frame in POLARS, POLARS.lazy(), categories, ArrowTable(), PLAIN.to_records():
        assert_plain(frame)
    assert_plain({name: iter(column) for name, column in PLAIN.items()})
    far = read_groups(group=pl.Series([1.0, 1.0, 2.0]), response=np.array([1, 3, 8]) + 10**18)
    assert (far.labels, far.offsets.tolist(), far.ss_within) == (["1", "2"], [1, 7], 2)


@pytest.mark.parametrize(
    ("column", "labels"),
    [
        (pl.Series([True, True, False, None]), ["True", "False"]),
        (pl.Series([2, 2, 0.5, np.nan], strict=False), ["2", "0.5"]),
        (pd.Series([7, 7, 2**60 + 1, None], dtype="Int64"), ["7", str(2**60 + 1)]),
        (pd.Series([2.0, 2, "x", None]), ["2", "x"]),
        (pd.Categorical([2.0, 2.0, 0.5, None]), ["2", "0.5"]),
    ],
)
def test_labels_of_any_type_and_their_gaps(column, labels):
    found = read_groups({"g": column, "y": [1, 2, 4, 8]}, "g", "y")
    assert (found.labels, found.sizes.tolist(), found.dropped) == (labels, [2, 1], 1)


def test_a_stored_decimal_has_a_point_whatever_the_mark():
    assert_plain(POLARS.cast({"value": pl.Decimal(9, 3)}), decimal=",")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (POLARS.with_columns(lab=[1, 2]), "type List"),
        (POLARS.cast({"lab": pl.Binary}), "type Binary"),
        ({"lab": 3, "value": [1]}, "not a list"),
        (3, "not a file"),
        (PLAIN.assign(value=[1, 2, "x", 4, 5, 6]), "line 3, column 'value': 'x'"),
    ],
)
def test_what_is_no_table_is_refused(source, cause):
    assert cause in refusal(read_groups, source, "lab", "value")


def test_arrays_have_one_dimension():
    assert "one-dimensional" in refusal(read_groups, group=np.eye(2), response=np.eye(2))


def test_only_an_index_of_words_names_the_rows():
    frame = pd.DataFrame({"A": [5, 2, 9], "B": [3, 8, 4]})
    for index in [[4, 2, 7]], [list("ppq"), [1, 2, 1]]:
        assert read_groups(frame.set_index(index), wide=True).labels == ["A", "B"]
    assert "line 3: 'Total'" in refusal(
        read_groups,
        frame.set_index([["p", "q", "Total"]]).assign(A=[5, 2, 7], B=[3, 8, 11]),
        wide=True,
    )
