"""Which variables are the effects of each level: a factor's intercepts, or its slopes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from vcgibbs.errors import InputError
from vcgibbs.model.coding import Coding
from vcgibbs.model.parameters import ONE, Parameter
from vcgibbs.reading.draws.lookup import Axis, Find, by_index, elements, listing
from vcgibbs.reading.draws.numbered import effects_node
from vcgibbs.reading.draws.programs import NO_CODING, Naming, effect_names
from vcgibbs.wording import listed


def effect_sets(parameters: Sequence[Parameter]) -> dict[str, Parameter]:
    """The variance of each set of effects, `g` or `x|g`."""
    return {each.term: each for each in parameters if each.kind == "between"}


def factor_role(factor: str, parameters: Sequence[Parameter]) -> str:
    """The name under which a factor's vector of intercepts, or its whole matrix, is given."""
    alone = all(each.factor in ("", factor) for each in parameters)
    return "effect" if alone else f"effect[{factor}]"


def effect_role(name: str, parameters: Sequence[Parameter]) -> str:
    """The name under which a set of effects is given."""
    is_slope = effect_sets(parameters)[name].is_of_slopes
    return f"slope[{name}]" if is_slope else factor_role(name, parameters)


def _in_order(found: Sequence[str], factor: str, labels: Sequence[str]) -> str:
    return (
        f"{found[0]} to {found[-1]} are taken as the levels of {factor} in the order in which the "
        f"data first have them: {', '.join(labels[:4])}" + (", ..." if len(labels) > 4 else ".")
    )


def _named(
    stem: str, sets: Sequence[Parameter], labels: Sequence[str], find: Find, has_labels: bool
) -> tuple[dict[str, list[str]], list[str]]:
    """A vector for the intercepts or a lone set; or a matrix, by (level, column) or the reverse."""
    factor, width = sets[0].factor, len(sets)
    columns = [each.columns[0] for each in sets]
    named = [["Intercept" if x == ONE else x for x in columns]] * has_labels
    down: list[Axis] = [*[labels] * has_labels, len(labels)]
    along: list[Axis] = [*named, width] if width > 1 else []
    for levels in down:
        if (width == 1 or ONE in columns) and (found := by_index(find, stem, levels)):
            notes = [_in_order(found, factor, labels)] * (levels is not labels)
            return {factor if width > 1 else sets[0].term: found}, notes
        for across in along:
            if found := by_index(find, stem, levels, across):
                parts = [found[i::width] for i in range(width)]
            elif found := by_index(find, stem, across, levels):
                parts = [found[i * len(labels) :][: len(labels)] for i in range(width)]
            else:
                continue
            notes = [_in_order(parts[0], factor, labels)] * (levels is not labels)
            notes += [f"The other index of {stem!r} is taken as {listed(columns)}."] * (
                across == width
            )
            return {each.term: part for each, part in zip(sets, parts, strict=True)}, notes
    return {}, []


def _usual(
    each: Parameter,
    role: str,
    labels: Sequence[str],
    naming: Naming | None,
    coding: Coding,
    ours: bool,
) -> Iterator[Iterable[str]]:
    """The program's names for a set, and then ours."""
    if naming:
        yield from effect_names(each, labels, naming, coding)
    prefix = "" if role == "effect" else f"{each.term}="
    if ours:
        yield [f"{role.partition('[')[0]}[{prefix}{label}]" for label in labels]


def match_effects(
    given: Mapping[str, str],
    parameters: Sequence[Parameter],
    levels: Mapping[str, Sequence[str]],
    present: Sequence[str],
    find: Find,
    has_labels: bool,
    naming: Naming | None,
    varying: Mapping[str, Coding],
) -> tuple[dict[str, list[str]], list[str]]:
    """By set, a variable for each level; and what was assumed."""
    sets = [each for name, each in effect_sets(parameters).items() if name in levels]
    factors = {x.factor: [y for y in sets if y.factor == x.factor] for x in sets}
    wanted = {factor_role(factor, parameters): own for factor, own in factors.items()}
    wanted |= {effect_role(each.term, parameters): [each] for each in sets if each.is_of_slopes}
    effects: dict[str, list[str]] = {}
    notes = []
    for role in filter(given.get, wanted):
        own, labels = wanted[role], levels[wanted[role][0].term]
        by_set, assumed = _named(given[role], own, labels, find, has_labels)
        if not by_set:
            matrix = f", nor a matrix with {len(own)} for each" * (len(own) > 1)
            raise InputError(
                f"there is no vector {given[role]!r} with an element for each of the "
                f"{len(labels):,} levels of {own[0].factor}{matrix}; the variables are "
                f"{listing(present)}"
            )
        effects |= by_set
        notes += assumed
    for i, each in enumerate(sets):
        role, labels = effect_role(each.term, parameters), levels[each.term]
        if (
            each.term in effects
            or role in given
            or given.get(factor_role(each.factor, parameters)) == ""
        ):
            continue
        coding = varying.get(each.factor, NO_CODING)
        found = (elements(find, x) for x in _usual(each, role, labels, naming, coding, has_labels))
        node = effects_node(i, len(sets))
        if variables := next(filter(None, found), None) or by_index(find, node, len(labels)):
            effects[each.term] = variables
    return {each.term: effects[each.term] for each in sets if each.term in effects}, notes
