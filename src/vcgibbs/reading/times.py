"""Dates, times of day and durations: as numbers they are days, and as labels ISO 8601 text."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from typing import Any

import polars as pl

MIDNIGHT = " 00:00:00"
_DAY = 86_400 * 10**6  # microseconds


def days(times: pl.Series) -> pl.Series:
    """Since 1970 began in Greenwich, as R counts a date; since midnight; or a duration's length."""
    if times.dtype in (pl.Date, pl.Datetime):
        return times.dt.timestamp("us") / _DAY
    return times.cast(pl.Duration("us")).dt.total_microseconds() / _DAY


def unit_of(dtype: pl.DataType) -> str:
    """What `days` counts, in words; empty if this is no type of time."""
    if dtype in (pl.Date, pl.Datetime):
        return "days since 1970-01-01"
    return "days" if dtype.is_temporal() else ""


def time_labels(times: pl.Series) -> pl.Series:
    """As Python writes them, but that a date needs no midnight and a duration is its days."""
    if times.dtype == pl.Duration:
        return days(times).cast(pl.String).str.strip_suffix(".0")
    if isinstance(times.dtype, pl.Datetime):
        zone = "%:z" if times.dtype.time_zone else ""
        return times.dt.to_string(f"%F %T%.f{zone}").str.strip_suffix(MIDNIGHT)
    return times.dt.to_string("%F" if times.dtype == pl.Date else "%T%.f")


def as_times(cells: Sequence[Any]) -> pl.Series | None:
    """Python's values as a column, if all but None are one kind of time."""
    kinds = set(map(type, cells)) - {type(None)}
    if not any(kinds and all(issubclass(x, of) for x in kinds) for of in (date, time, timedelta)):
        return None
    # A spreadsheet gives a date where the time is midnight.
    return pl.Series([datetime.combine(x, time()) if type(x) is date else x for x in cells])
