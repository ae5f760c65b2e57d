"""The options that the commands share, and the checks on where they write."""

import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

import click

from vcgibbs.errors import InputError
from vcgibbs.reading.options import OPTIONS
from vcgibbs.store import refuse_read_only


def named(kind: Callable[[str], Any], usage: str) -> Callable[[str], tuple[str, Any]]:
    """The type of an option PARAMETER=VALUE. A name such as beta[k=v] has an = of its own."""

    def pair(text: str) -> tuple[str, Any]:
        if not (found := re.fullmatch(r"([^=[]*(?:\[.*\]\s*)?)=(.*)", text, re.DOTALL)):
            raise ValueError(f"write a parameter and {usage}")
        return found[1].strip(), kind(found[2].strip())

    return pair


def _repeatable(name: str, metavar: str, meaning: str) -> Callable[..., Any]:
    def none_if_absent(context: click.Context, option: click.Parameter, given: Any) -> Any:
        if given and context.params.get("source") is None and not context.resilient_parsing:
            raise InputError(f"{name} needs a file of data, named right after the command")
        return given or None

    return click.option(name, metavar=metavar, help=meaning, multiple=True, callback=none_if_absent)


def _reading_option(name: str) -> Callable[..., Any]:
    flag, (meaning, metavar, kind) = "--" + name.replace("_", "-"), OPTIONS[name]
    if metavar is None:
        return click.option(flag, is_flag=True, help=meaning)
    if name == "where":
        return _repeatable(flag, metavar, meaning)
    return click.option(flag, type=kind, metavar=metavar, help=meaning)


_SHARED = [
    click.argument("source", metavar="[FILE]", type=Path, required=False, is_eager=True),
    _repeatable("--group", "COLUMN", "The column of labels; repeat if several name a group."),
    _repeatable("--response", "COLUMN", "The column of measurements; repeat for replicates."),
    *map(_reading_option, OPTIONS),
    click.option("--seed", type=int, default=0, show_default=True),
    click.option("--json", "as_json", is_flag=True, help="Print one JSON object."),
]


def shared_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Give a command the data, the reading options, --seed and --json."""
    return reduce(lambda wrapped, option: option(wrapped), reversed(_SHARED), command)


def refuse_repeats(command: click.Command, arguments: list[str]) -> None:
    """Click would keep an option's last value, and drop the others without a word."""
    parser = command.make_parser(click.Context(command, resilient_parsing=True))
    for option, times in Counter(parser.parse_args(list(arguments))[2]).items():
        if (
            times > 1
            and isinstance(option, click.Option)
            and not (option.multiple or option.is_flag)
        ):
            raise InputError(f"{option.opts[0]} is given {times} times, and takes one value")


def without_repeats(pairs: Sequence[tuple[str, Any]], option: str) -> dict[str, Any]:
    """The values of a repeatable NAME=VALUE option, by name."""
    for name, times in Counter(name for name, _ in pairs).items():
        if times > 1:
            raise InputError(f"{option} is given {times} times for {name!r}")
    return dict(pairs)


def check_output(path: Path | None, source: Path | None, endings: Sequence[str]) -> None:
    """Refuse before the work is done, not after."""
    if path is None:
        return
    if source and source.exists() and path.exists() and path.samefile(source):
        raise InputError(f"{path} is the input file, which is never overwritten")
    if path.suffix.lower() not in endings:
        raise InputError(f"the name {path} must end in {' or '.join(endings)}")
    if not path.parent.is_dir() or path.is_dir():
        raise InputError(f"cannot write {path}: it is a folder, or its folder does not exist")
    if not os.access(path.resolve().parent, os.W_OK):
        raise InputError(f"cannot write {path}: its folder is read-only")
    refuse_read_only(path)
