"""Seeing from their names that draws code a categorical variable in another way than we do.

The intercept keeps its name under any coding, as does `armb` under any other reference level, but
each then stands for something else. Such coefficients cannot be compared with ours.
"""

import re
from collections.abc import Collection, Iterator, Sequence

from vcgibbs.model.coding import Coding, Part
from vcgibbs.model.parameters import INTERCEPT, Parameter, coefficient_name
from vcgibbs.reading.draws.programs import (
    BRMS_LETTERS,
    Naming,
    coefficient_names,
    column_key,
    forms_of,
)


def reference_names(coding: Coding, naming: Naming | None) -> Iterator[tuple[str, list[str]]]:
    """By variable, the names of each column that another coding may have and ours has not."""
    ours = set(coding.columns.values())
    for parts in dict.fromkeys(coding.columns.values()):
        for i, part in enumerate(parts):
            if part.level is None:
                continue
            first = coding.categories[part.variable].levels[0]
            other = (*parts[:i], part._replace(level=first), *parts[i + 1 :])
            if other not in ours:
                own = coefficient_name(":".join(each.name for each in other))
                yield part.variable, [own, *(coefficient_names(other, naming) if naming else ())]
            elif naming and len(parts) == 1 and INTERCEPT not in coding.columns:
                yield part.variable, [naming.intercept]


def _contrast_pattern(part: Part, naming: Naming) -> str:
    """Of the variable's name with any ending, as in `arm.L` and `arm1`; or of a call on it."""
    names = [form.written for form in forms_of(part)] + [f"ordered({part.variable})"]
    prefix = naming.prefix
    if prefix:  # brms's
        names = [name.translate(BRMS_LETTERS) for name in names]
    call = rf"\w+\({re.escape(part.variable)}[,)]"
    return rf"{prefix}(.*:)?({'|'.join(map(re.escape, names))}|{call}).+(?<!__)"


def contrast_names(
    coding: Coding, naming: Naming, lacking: Collection[str], spare: Collection[str]
) -> dict[str, str]:
    """By variable, one of the `spare` names that stands in place of its `lacking` coefficients."""
    found = {}
    for name in lacking:
        parts = [part for part in coding.columns.get(name, ()) if part.level is not None]
        # If its own coefficients are there, another variable is what an interaction lacks.
        for part in parts:
            alone = [x for x, each in coding.columns.items() if _variables(each) == {part.variable}]
            if part.variable in found or (alone and not set(alone) & set(lacking)):
                continue
            pattern = _contrast_pattern(part, naming)
            if sign := next((x for x in spare if re.fullmatch(pattern, x)), None):
                found[part.variable] = sign
    return found


def numbered_contrasts(coding: Coding) -> list[str]:
    """The variables whose file has contrasts that R would number just as our levels are named."""
    return [
        variable
        for variable, each in coding.categories.items()
        if each.file_contrasts == "custom"
        and each.levels[1:] == tuple(map(str, range(1, len(each.levels))))
    ]


def _variables(parts: tuple[Part, ...]) -> set[str]:
    return {part.variable for part in parts}


def changed_by(variables: Collection[str], coding: Coding) -> list[str]:
    """The coefficients whose meaning may turn on how these variables are coded."""
    if not variables:
        return []
    terms = list(map(_variables, coding.columns.values()))
    tied = set().union(*(term for term in terms if term & set(variables)))
    changed = []
    for name, parts in coding.columns.items():
        # With no intercept, another categorical variable's coefficients take its place.
        holds_constant = INTERCEPT not in coding.columns and all(x.level for x in parts)
        if name == INTERCEPT or holds_constant or _variables(parts) & tied:
            changed.append(name)
    return changed


def unmatched(lacking: Sequence[Parameter], coding: Coding) -> list[str]:
    """The categorical variables of these variances' columns. `coding` is their factor's."""
    columns = (coding.columns.get(column_key(each.columns[0]), ()) for each in lacking)
    return [part.variable for parts in columns for part in parts if part.level is not None]


def changed_spreads(
    variables: Collection[str], own: Sequence[Parameter], coding: Coding
) -> list[str]:
    """The same, among one factor's variances and correlations."""
    changed = set(changed_by([x for x in variables if x in coding.categories], coding))
    return [each.name for each in own if changed.intersection(map(column_key, each.columns))]


def advice(variable: str, sign: str, coding: Coding, naming: Naming | None) -> str:
    """What was seen, and how to get draws in our coding."""
    remedy = "the same formula"
    if (reference := coding.categories[variable].reference) is not None:
        kind = naming.categories if naming else "categories"
        remedy += f", and {variable} as {kind} whose first level is {reference!r}"
    return (
        f"The draws code {variable} in another way: {sign}. To have every coefficient judged, give "
        f"the program {remedy}."
    )
