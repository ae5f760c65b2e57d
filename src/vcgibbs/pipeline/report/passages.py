"""Whether a passage of the paper is true of a run, and the numbers that it quotes."""

import hashlib
import json
import math
from collections.abc import Callable, Container, Mapping
from typing import Any, NamedTuple

import pandas as pd

from vcgibbs.pipeline.tables import number
from vcgibbs.studies import phrases
from vcgibbs.studies.verdict import misses
from vcgibbs.style import power
from vcgibbs.wording import listed, rounded

# The config that the paper describes, as `digests` gives it. config.yaml cannot serve, since it is
# the file that people edit. The seed is free: a passage rests on verdicts and filled numbers alone.
WRITTEN_FOR = {
    "grid": "d3e0cebe",
    "data": "f41a0b6d",
    "prior": "0319b891",
    "sampler": "9d0691c7",
    "starts": "502dc9c0",
    "epsilons": "989e24ac",
    "chains": "fafca924",
    "theorem": "0abb6a7a",
    "map": "0b917a14",
    "designs": "7a794e3e",
    "datasets": "218f6ba9",
    "clt": "214567d0",
}
READS = {
    "scaling": ("grid", "data", "prior", "sampler", "starts", "epsilons", "chains"),
    "theorem": ("grid", "data", "prior", "theorem"),
    "samplers": ("map", "prior"),
    "designs": ("designs", "prior"),
    "datasets": ("datasets",),
    "clt": ("clt",),
}


class Unsupported(Exception):
    """A passage says something that this run's tables do not."""


class Outcome(NamedTuple):
    """A passage's text, or else why it is left out."""

    text: str = ""
    reason: str = ""


def digests(config: Mapping[str, Any]) -> dict[str, str]:
    """A short hash of each part of the config that the paper describes."""
    parts = {key: config[key] for keys in READS.values() for key in keys}
    parts["chains"] = parts["chains"] | {"pairs_per_job": None}  # it changes no result
    return {
        key: hashlib.sha256(json.dumps(part, sort_keys=True).encode()).hexdigest()[:8]
        for key, part in parts.items()
    }


def attempt(
    config: Mapping[str, Any],
    verdicts: Mapping[str, str],
    write: Callable[[], str],
    studies: list[str],
    expected: Mapping[str, Container[str]],
) -> Outcome:
    """Write a passage about these studies, if its claims have the verdicts that it expects."""
    now, read = digests(config), {key for study in studies for key in READS[study]}
    if changed := [key for key in now if key in read and now[key] != WRITTEN_FOR[key]]:
        return Outcome(reason=f"this run changes {listed(changed)} in the default config")
    overturned = [
        f"{name} ({verdicts.get(name, 'not judged')})"
        for name, allowed in expected.items()
        if verdicts.get(name, "") not in allowed
    ]
    if overturned:
        return Outcome(reason=f"it was written for another verdict on {listed(overturned)}")
    try:
        return Outcome(text=write())
    except Unsupported as error:
        return Outcome(reason=str(error))


def provided(condition: object) -> str:
    """For a comparison in the prose that no claim makes."""
    if not condition:
        raise Unsupported("a comparison that it makes does not hold in this run")
    return ""


def where(rows: pd.DataFrame, **values: object) -> pd.DataFrame:
    """The rows with these values, of which there must be some."""
    for column, value in values.items():
        rows = rows[rows[column] == value]
    if rows.empty:
        raise Unsupported("this run lacks a case that it quotes")
    return rows


def _known(value: float) -> float:
    if pd.isna(value) or math.isinf(value):
        raise Unsupported("this run did not find a number that it quotes")
    return value


def bracket(rows: pd.DataFrame) -> str:
    """That of the slowest of these cases. If one is censored, so is it."""
    ends = _known(rows.lower.max(skipna=False)), rows.upper.max(skipna=False)
    return phrases.bracket(*ends).replace(" to ", "–")


def limits(rows: pd.DataFrame) -> str:
    """The range that holds all these rows' limits."""
    ends = rows.low.min(skipna=False), rows.high.max(skipna=False)
    return " to ".join(f"{_known(end):.2f}".replace("-", "−") for end in ends)


def largest_miss(rows: pd.DataFrame, column: str) -> float:
    """How far this column, rounded up, is ever outside its row's bracket."""
    rows = rows.dropna(subset=column)
    return misses(rows[column].map(math.ceil), rows).max()


FILTERS: dict[str, Callable[..., Any]] = {
    "where": where,
    "bracket": bracket,
    "limits": limits,
    "largest_miss": largest_miss,
    "most": lambda values: _known(values.max(skipna=False)),
    "least": lambda values: _known(values.min(skipna=False)),
    "number": lambda value: number(_known(value)),
    "about": lambda value: rounded(_known(value)),
    "ceiling": lambda value: phrases.rounded_up(_known(value)),
    "power": lambda value: power(_known(value)),
    "percent": lambda value: f"{_known(value):.1%}",
    "several": phrases.several,
}
