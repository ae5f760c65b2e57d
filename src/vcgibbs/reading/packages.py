"""The data files of SPSS, Stata, SAS and R, whose readers are the extra `formats`."""

import io
import warnings
from dataclasses import replace
from importlib import import_module
from types import ModuleType
from typing import Any

import polars as pl

from vcgibbs.errors import InputError
from vcgibbs.reading.cells import Sheet, label_text
from vcgibbs.reading.frames import frame_sheet

READSTAT = {
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".por": "read_por",
    ".dta": "read_dta",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}
R_FILES = (".rds", ".rda", ".rdata")


def extra(name: str) -> ModuleType:
    """One of the readers that may not be installed."""
    try:
        return import_module(name)
    except ImportError:
        raise InputError(
            f"this format needs {name}, which is in the extra vcgibbs[formats]"
        ) from None


def _numbers_first(code: float | str) -> tuple[bool, float | str]:
    return isinstance(code, str), code  # Stata's missing codes are letters


def readstat_sheet(content: bytes, suffix: str, encoding: str | None) -> Sheet:
    """Codes stay numbers, so that a labelled scale can be the response."""
    read = getattr(extra("pyreadstat"), READSTAT[suffix])
    options: dict[str, Any] = {"encoding": encoding} if encoding else {}
    table, about = read(io.BytesIO(content), output_format="polars", **options)
    # A duration may have the format of a time of day, which would drop its whole days.
    if clocks := [name for name, dtype in table.schema.items() if dtype == pl.Time]:
        options |= {"usecols": clocks, "disable_datetime_conversion": True}
        counts, _ = read(io.BytesIO(content), output_format="polars", **options)
        for count in counts:
            seconds = count / 1000 if suffix == ".dta" else count
            if not seconds.is_between(0, 86_400, closed="left").all():
                table = table.with_columns((seconds * 1e6).round().cast(pl.Duration("us")))
    value_labels = {
        table.columns.index(name): {
            label_text(code): label_text(labels[code])
            for code in sorted(labels, key=_numbers_first)
        }
        for name, labels in about.variable_value_labels.items()
        if len(set(labels.values())) == len(labels)  # or two groups would become one
    }
    return frame_sheet(table)._replace(value_labels=value_labels)


def parsed_r(content: bytes, suffix: str) -> Any:
    """An R file as rdata's tree of objects."""
    parser = extra("rdata").parser

    def deferred_text(state: Any) -> Any:
        """R stores what as.character() makes as the numbers, whose NA rdata would call 'nan'."""
        info, texts = parser.DEFAULT_ALTREP_MAP[b"deferred_string"](state)
        return info, [replace(x, value=None) if x.value == b"nan" else x for x in texts]

    compact = {**parser.DEFAULT_ALTREP_MAP, b"deferred_string": deferred_text}
    with warnings.catch_warnings(action="ignore"):
        return parser.parse_data(content, extension=suffix, altrep_constructor_dict=compact)


def r_objects(content: bytes, suffix: str, encoding: str | None) -> dict[str | None, Any]:
    """The objects of a workspace by name, or the one of an .rds file."""
    parsed = parsed_r(content, suffix)
    with warnings.catch_warnings(action="ignore"):  # about classes such as tibble, read as frames
        found = extra("rdata").conversion.convert(parsed, default_encoding=encoding or "utf-8")
    return {None: found} if suffix == ".rds" else found
