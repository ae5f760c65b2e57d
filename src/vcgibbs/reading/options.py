"""The reading options, listed once for the library's signatures and for the commands."""

import inspect
import textwrap
from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches
from functools import wraps
from typing import Annotated, Any, NamedTuple, TypedDict, TypeVar, cast, get_args

from vcgibbs.errors import NO_FAMILY, InputError

F = TypeVar("F", bound=Callable[..., Any])


class Option(NamedTuple):
    """An option's help; and for a command, its value's name and type. A flag has no value."""

    help: str
    metavar: str | None = None
    type: Callable[[str], Any] = str


def numbers(text: str) -> list[float]:
    """A list written with commas."""
    return [float(part) for part in text.split(",")]


def names(text: str) -> list[str]:
    """A list written with commas."""
    return text.split(",")


class ReadingOptions(TypedDict, total=False):
    """How to read the data. Annotate as `**reading: Unpack[ReadingOptions]`."""

    wide: Annotated[bool, Option("Each column is a group.")]
    columns: Annotated[
        Sequence[str] | None, Option("Each of these columns is a group.", "A,B,...", names)
    ]
    where: Annotated[
        Mapping[str, Any] | Sequence[str] | None,
        Option("Keep only the rows with this value; there may be several.", "COLUMN=VALUE"),
    ]
    no_header: Annotated[bool, Option("The columns have no names: number them from 1.")]
    sheet: Annotated[
        str | None, Option("The sheet, or R's data frame, if several could be the data.", "NAME")
    ]
    decimal: Annotated[str | None, Option("'.' or ',', if the file does not show which.", "MARK")]
    na_label: Annotated[
        str | None, Option("keep if NA is a real label, or drop if it is a missing one.", "CHOICE")
    ]
    delimiter: Annotated[str | None, Option("What separates cells, such as tab or space.", "CHAR")]
    encoding: Annotated[str | None, Option("If not Unicode or Windows-1252.", "NAME")]
    sizes: Annotated[Any, Option("With no file: the groups' sizes, or just one.", "N,...", numbers)]
    means: Annotated[Any, Option("With sizes: the groups' means.", "Y,...", numbers)]
    ss_within: Annotated[
        float | None, Option("With sizes: the within-group sum of squares.", "FLOAT", float)
    ]


OPTIONS: dict[str, Option] = {
    name: get_args(hint)[1] for name, hint in ReadingOptions.__annotations__.items()
}
_DATA = """\
source: A path, a DataFrame, a dictionary of columns, or what `read_groups` returned.
group: The column of labels, or several that name a group together. With no source, the
    labels themselves.
response: The column of measurements, or several that hold replicates; then, with no group,
    each row is one. With no source, the measurements themselves.
"""
_FILTER = 'A filter is like {"site": "A", "year": [2020, 2021]} or ["site=A", "year=2020"].'


def with_reading_arguments(function: F) -> F:
    """Spell out `**reading` in the signature and the docstring, for `help` and notebooks."""
    signature = inspect.signature(function)
    own = {name: x for name, x in signature.parameters.items() if x.kind != x.VAR_KEYWORD}
    passed_on = [
        inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, default=None if x.metavar else False
        )
        for name, x in OPTIONS.items()
        if name not in own
    ]
    spelled = signature.replace(parameters=[*own.values(), *passed_on])

    @wraps(function)
    def checked(*arguments: Any, **options: Any) -> Any:
        if "family" in options:
            raise InputError(NO_FAMILY)
        for name in options.keys() - spelled.parameters.keys():
            near = "".join(
                f"; did you mean {x}?" for x in get_close_matches(name, spelled.parameters, 1)
            )
            raise TypeError(f"{function.__name__}() has no argument {name!r}{near}")
        return function(*arguments, **options)

    checked.__signature__ = spelled  # type: ignore[attr-defined]
    listed = "".join(f"{name}: {option.help}\n" for name, option in OPTIONS.items())
    explained = textwrap.indent((_DATA if "group" in own else "") + listed, "    ")
    checked.__doc__ = f"{inspect.getdoc(function)}\n\nData:\n{explained}\n{_FILTER}"
    return cast(F, checked)
