"""Tables whose columns have names and types: DataFrames, dictionaries and arrays."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from vcgibbs.errors import InputError
from vcgibbs.reading.cells import (
    CHUNK_CELLS,
    STORED,
    ColumnType,
    Row,
    Sheet,
    cell_text,
    label_text,
    labels_of,
)
from vcgibbs.reading.groups import check_same_order
from vcgibbs.reading.times import as_times

FOOTER = 2**24  # the bytes at the end of a file that may describe its columns


class FrameColumn(NamedTuple):
    """A column's values, and what its source says of them."""

    values: pl.Series
    type: ColumnType


def _cells(name: str, dtype: pl.DataType) -> pl.Expr:
    if dtype.is_nested() or dtype in (pl.Binary, pl.Object):
        raise InputError(f"a column of type {dtype} can hold neither labels nor measurements")
    if dtype.is_temporal():
        return pl.col(name)
    if dtype.is_float():
        return pl.col(name).cast(pl.Float64).fill_nan(None)
    text = pl.col(name).cast(pl.String)
    if dtype.is_decimal():
        return (STORED + text).alias(name)
    return text.str.to_titlecase() if dtype == pl.Boolean else text


def _type_of(dtype: pl.DataType) -> ColumnType:
    if isinstance(dtype, pl.Enum):
        return ColumnType("categories", labels_of(dtype.categories).to_list())
    if dtype in (pl.Categorical, pl.Boolean):
        return ColumnType("categories")
    return ColumnType("text" if dtype == pl.String else "numbers")


def _sheet(
    names: Sequence[Any],
    select: Callable[[Sequence[int]], pl.LazyFrame],
    types: Callable[[int], ColumnType],
) -> Sheet:
    def chunks(after: int, width: int, positions: Sequence[int]) -> Iterator[pl.DataFrame]:
        table = select(positions)
        table = table.select(_cells(name, dtype) for name, dtype in table.collect_schema().items())
        table, size = table.with_row_index("line", 1), CHUNK_CELLS // len(positions) + 1
        yield from table.collect_batches(chunk_size=size)

    top: list[Row] = [(0, list(map(label_text, names)))]
    return Sheet(None, top, chunks, is_frame=True, types=types)


def column_of(values: Any) -> FrameColumn:
    """Any one-dimensional thing. None and NaN are missing."""
    if isinstance(values, pl.Series):
        return FrameColumn(values, _type_of(values.dtype))
    import pandas as pd  # files do without it

    column = pd.Series(values if hasattr(values, "dtype") else list(values))
    kind = column.dtype.kind
    if kind == "f":
        return column_of(pl.Series(column.to_numpy(float, na_value=np.nan)))
    if kind in "iu" and not column.hasnans:
        return column_of(pl.Series(column.to_numpy()))
    if kind in "mM" and isinstance(column.dtype, np.dtype):
        return column_of(pl.Series(column.dt.as_unit("us").to_numpy()))
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, texts = column.cat.codes.to_numpy(int), list(map(cell_text, column.cat.categories))
        contrasts = "polynomial" if column.cat.ordered else None
        own = ColumnType("categories", tuple(map(label_text, texts)), contrasts)
        return FrameColumn(pl.Series([*texts, None], dtype=pl.String).gather(codes), own)
    codes, distinct = pd.factorize(column)
    cells = list(distinct)
    if (times := as_times([*cells, None])) is not None:
        return column_of(times.gather(codes))
    # Objects of several types are like a spreadsheet's cells, and their column has none.
    is_text = all(isinstance(cell, str) for cell in cells)
    labels = pl.Series([*map(cell_text, cells), None], dtype=pl.String).gather(codes)
    return FrameColumn(labels, ColumnType("text" if is_text else None))


def columns_sheet(names: Sequence[Any], made: Callable[[int], FrameColumn]) -> Sheet:
    """Only the columns that are used are made, from their positions."""

    @cache  # a column may be an iterator, which can be read only once
    def column(i: int) -> FrameColumn:
        try:
            return made(i)
        except InputError:
            raise
        except (TypeError, ValueError) as error:
            raise InputError(f"a column is not a list of values: {error}") from None

    def select(positions: Sequence[int]) -> pl.LazyFrame:
        taken = {str(i): column(i).values for i in positions}
        height = max(map(len, taken.values()))  # a dictionary's columns may differ in length
        return pl.LazyFrame({i: x.extend_constant(None, height - len(x)) for i, x in taken.items()})

    return _sheet(names, select, lambda i: column(i).type)


def _from_columns(names: Sequence[Any], columns: Sequence[Any]) -> Sheet:
    return columns_sheet(names, lambda i: column_of(columns[i]))


def array_sheet(labels: Any, values: Any) -> Sheet:
    """One label and one value an observation, as the columns `group` and `response`."""
    if np.ndim(labels) != 1 or np.shape(labels) != np.shape(values):
        raise InputError("the group and the response must be one-dimensional and equally long")
    check_same_order(labels, values)
    return _from_columns(["group", "response"], [labels, values])


def _polars_sheet(table: pl.LazyFrame, own: Mapping[str, ColumnType]) -> Sheet:
    schema = table.collect_schema()
    types = [own.get(name) or _type_of(dtype) for name, dtype in schema.items()]
    return _sheet(
        schema.names(),
        lambda positions: table.select(pl.nth(i).alias(str(i)) for i in positions),
        types.__getitem__,
    )


def arrow_sheet(table: pl.LazyFrame, content: bytes = b"") -> Sheet:
    """A table in one of Arrow's formats, whose bytes are `content` if it is a file.

    Polars drops the order of another program's categories, and makes numbers of those that look
    like numbers. The description that pandas leaves in a file still says which they were.
    """
    unordered = ColumnType("categories", has_lost_order=True)
    own = {name: unordered for name, x in table.collect_schema().items() if x == pl.Categorical}
    if (start := content.rfind(b'{"index_columns": [', -FOOTER)) >= 0:
        described, _ = json.JSONDecoder().raw_decode(content[start:].decode("latin-1"))
        for each in described["columns"]:
            if each["pandas_type"] == "categorical":
                contrasts = "polynomial" if each["metadata"]["ordered"] else None
                own[each["name"]] = unordered._replace(contrasts=contrasts)
    return _polars_sheet(table, own)


def frame_sheet(source: Any) -> Sheet:
    """A dictionary of columns, a table that speaks Arrow, or whatever pandas makes a table of."""
    if isinstance(source, Mapping):
        return _from_columns(list(source), list(source.values()))
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return _polars_sheet(source.lazy(), {})
    if hasattr(source, "__arrow_c_stream__") and not hasattr(source, "iloc"):
        return arrow_sheet(pl.DataFrame(source).lazy())
    import pandas as pd

    try:
        frame = pd.DataFrame(source)
    except (TypeError, ValueError) as error:
        raise InputError(f"the data are not a file, a table or arrays: {error}") from None
    names, columns = list(frame.columns), [column for _, column in frame.items()]
    if frame.index.nlevels == 1 and frame.index.dtype.kind == "O":  # row names, such as 'mean'
        names, columns = ["", *names], [frame.index, *columns]
    return _from_columns(names, columns)
