"""Observations that are already in memory: a DataFrame, a dictionary or arrays."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from vcgibbs.errors import InputError
from vcgibbs.model.data import Groups
from vcgibbs.reading.files import Sheet
from vcgibbs.reading.groups import check_same_order, from_observations, label_text, without_totals
from vcgibbs.reading.headers import Table, position
from vcgibbs.reading.layouts import read_long, read_wide


def _frame(source: Any) -> pd.DataFrame:
    try:
        if isinstance(source, Mapping):  # its columns may differ in length
            return pd.DataFrame({name: pd.Series(list(column)) for name, column in source.items()})
        return pd.DataFrame(source)
    except (TypeError, ValueError) as error:
        raise InputError(f"the data are not a file, a table or arrays: {error}") from None


def _table(frame: pd.DataFrame) -> Table:
    cells = frame.astype(object).where(frame.notna(), "").itertuples(index=False, name=None)
    return Table(Sheet(None, enumerate(cells, 1)), list(map(label_text, frame.columns)))


def from_arrays(labels: Any, values: Any, decimal: str | None) -> Groups:
    """One label and one value an observation. None and NaN are missing."""
    if np.ndim(labels) != 1 or np.shape(labels) != np.shape(values):
        raise InputError("the group and the response must be one-dimensional and equally long")
    check_same_order(labels, values)
    frame = pd.DataFrame({"group": pd.Series(labels).array, "response": pd.Series(values).array})
    if frame.response.dtype.kind not in "iuf" or np.isinf(frame.response).any():
        return read_long(_table(frame), "group", "response", decimal)  # which names the bad value
    codes, names = pd.factorize(frame.group)
    blank = [-1, *(i for i, name in enumerate(names.tolist()) if not str(name).strip())]
    kept = frame.response.notna().to_numpy() & ~np.isin(codes, blank)
    # Whole numbers are subtracted as such, so that they keep all their digits.
    numbers = frame.response[kept].to_numpy(float if frame.response.dtype.kind == "f" else np.int64)
    origin = numbers[:1].sum()
    offsets = (numbers - origin).astype(float)
    dropped = int((~kept).sum())
    return without_totals(
        from_observations(names.tolist(), codes[kept], float(origin), offsets, dropped)
    )


def from_long_table(source: Any, group: str, response: str, decimal: str | None) -> Groups:
    frame = _frame(source)
    header = list(map(label_text, frame.columns))
    labels, values = (frame.iloc[:, position(header, name)] for name in (group, response))
    return from_arrays(labels, values, decimal)


def from_wide_table(source: Any, columns: Sequence[str], decimal: str | None) -> Groups:
    if isinstance(source, list | tuple):
        raise InputError("a list could hold rows or groups; give a dictionary, with a key a group")
    table = _table(_frame(source))._replace(from_sheet=isinstance(source, pd.DataFrame))
    return read_wide(table, columns, decimal)
