"""R's data frames, a column at a time.

Only what gives a column its meaning is converted. A frame may carry much else, such as the formula
and functions of nlme's grouped data, or a column of lists that no one has asked for.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from vcgibbs.errors import InputError
from vcgibbs.reading.cells import ColumnType, Sheet, label_text
from vcgibbs.reading.frames import FrameColumn, column_of, columns_sheet
from vcgibbs.reading.packages import extra, parsed_r

RObject = Any  # of rdata's parser
Convert = Callable[[RObject], Any]
_VECTORS = ("LGL", "INT", "REAL", "STR")
_UNITS = {"secs": "seconds", "mins": "minutes"}
_PLAIN = "saveRDS(data.frame(d, check.names = FALSE), file)"


def _pairs(pairlist: RObject | None, convert: Convert) -> Iterator[tuple[str, RObject]]:
    """The names and objects of a workspace, or of an object's attributes."""
    while pairlist is not None and pairlist.info.type.name == "LIST":
        value, rest = pairlist.value
        yield str(convert(pairlist.tag)), value
        pairlist = rest


def _attribute(found: RObject, name: str, convert: Convert) -> list[Any]:
    """The values of an attribute that is a vector; none if there is no such."""
    value = dict(_pairs(found.attributes, convert)).get(name)
    is_vector = value is not None and value.info.type.name in _VECTORS
    return convert(value).tolist() if is_vector else []


def _factor(codes: pl.Series, levels: list[str | None], contrasts: str | None) -> FrameColumn:
    texts = ["<NA>" if level is None else level for level in levels]  # as after addNA()
    kind = ColumnType("categories", tuple(map(label_text, texts)), contrasts)
    return FrameColumn(pl.Series(texts, dtype=pl.String).gather(codes - 1), kind)


def _contrasts(found: RObject, convert: Convert) -> str | None:
    """The coding that R's models give a factor, unless it is the usual one."""
    if "contrasts" not in dict(_pairs(found.attributes, convert)):
        return "polynomial" if "ordered" in _attribute(found, "class", convert) else None
    given, count = (_attribute(found, name, convert) for name in ("contrasts", "levels"))
    usual = ["contr.treatment"], np.eye(len(count))[1:].ravel().tolist()
    return None if given in usual else "custom"


def _column(name: str, found: RObject, convert: Convert) -> FrameColumn:
    attribute = partial(_attribute, found, convert=convert)
    classes, shape = attribute("class"), attribute("dim")
    if found.info.type.name not in _VECTORS or np.prod(shape[1:]) != 1:  # scale() gives a matrix
        raise InputError(f"the column {name!r} does not hold one number or label for each row")
    vector = convert(found)
    if "integer64" in classes:  # whose bits are kept in doubles
        vector = np.ma.masked_equal(vector.view(np.int64), np.iinfo(np.int64).min)
    gaps = np.flatnonzero(np.ma.getmaskarray(vector))
    if found.info.type.name == "STR":
        return column_of(pl.Series(vector.tolist(), dtype=pl.String))
    values = pl.Series(np.ma.getdata(vector), nan_to_null=True).scatter(gaps, None)
    if "factor" in classes:
        return _factor(values, attribute("levels"), _contrasts(found, convert))
    if "Date" in classes:
        return column_of((values * 86_400_000.0).round().cast(pl.Datetime("ms"), strict=False))
    # Other times keep the unit in which R would fit them.
    units = [_UNITS.get(x, x) for x in attribute("units")] if "difftime" in classes else []
    units += ["seconds since 1970-01-01"] if "POSIXct" in classes else []
    return FrameColumn(values, ColumnType("numbers", unit=units[0])) if units else column_of(values)


def _sheet(frame: RObject, convert: Convert) -> Sheet:
    names, columns = _attribute(frame, "names", convert), frame.value
    row_names = dict(_pairs(frame.attributes, convert)).get("row.names")
    if row_names is not None and row_names.info.type.name == "STR":  # such as 'mean'
        names, columns = ["", *names], [row_names, *columns]
    return columns_sheet(names, lambda i: _column(names[i], columns[i], convert))


def r_sheets(content: bytes, suffix: str, encoding: str | None) -> list[Sheet]:
    """Each data frame in the file."""
    try:
        top = parsed_r(content, suffix).object
    except (ValueError, NotImplementedError) as error:
        if "RObjectType" not in str(error):
            raise
        raise InputError(
            "the file holds something besides data that cannot be read here, such as a formula's "
            f"environment; in R, save the data frame d alone, with {_PLAIN}"
        ) from None
    converter = extra("rdata").conversion.SimpleConverter({}, default_encoding=encoding or "utf-8")

    def convert(found: RObject) -> Any:
        return converter.convert(replace(found, attributes=None))

    objects = [(None, top)] if suffix == ".rds" else _pairs(top, convert)
    frames = {name: x for name, x in objects if "data.frame" in _attribute(x, "class", convert)}
    if not frames:
        raise InputError("the file holds no data frame")
    return [_sheet(frame, convert)._replace(name=name) for name, frame in frames.items()]
