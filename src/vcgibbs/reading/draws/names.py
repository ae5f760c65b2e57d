"""Which of a program's variables is which parameter, or which effect."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from vcgibbs.errors import InputError
from vcgibbs.model.coding import Coding, Part
from vcgibbs.model.parameters import Parameter
from vcgibbs.reading.draws import codings
from vcgibbs.reading.draws.numbered import effects_node, parameter_nodes
from vcgibbs.reading.draws.programs import PROGRAMS, Naming, effect_names, program_of, usual_names

POWERS = {"variance": 1, "sd": 2, "precision": -1}  # that make a variance of each
LISTED = 30  # variables, in an error


class Role(NamedTuple):
    """What a variable can be: a parameter, and for a variance the scale it is recorded on."""

    parameter: str
    scale: str = ""


class Candidate(NamedTuple):
    """A name under which a role is sought, and whether its letters and digits alone may match."""

    role: str
    name: str
    letters_only: bool


class Match(NamedTuple):
    """The variables to read.

    Attributes:
        parameters: By role, such as `between_sd[a]`, the variable.
        effects: By factor, a variable for each level.
        program: Whose usual names these are, if anyone's.
        notes: What was assumed, in sentences.
        recoded: The coefficients that are left out, since the draws have another coding.
    """

    parameters: dict[str, str]
    effects: dict[str, list[str]]
    program: str | None
    notes: tuple[str, ...]
    recoded: tuple[str, ...] = ()

    @property
    def variables(self) -> list[str]:
        return [*self.parameters.values(), *(x for each in self.effects.values() for x in each)]


def roles_of(parameters: Sequence[Parameter]) -> dict[str, Role]:
    """Every name under which a parameter can be given."""
    roles = {}
    for each in parameters:
        if each.is_variance:
            for scale in POWERS:
                roles[each.name.replace("variance", scale, 1)] = Role(each.name, scale)
        else:
            roles[each.name] = Role(each.name)
    return roles


def effect_role(factor: str, factors: Sequence[str]) -> str:
    """The name under which a factor's vector of effects is given."""
    return "effect" if len(factors) == 1 else f"effect[{factor}]"


def _finder(present: Iterable[str], letters_only: bool = False) -> Callable[[str], str | None]:
    """Look a name up exactly, or else as R and Stan respell it, if just one variable fits."""

    def key(name: str) -> str:
        name = re.sub(r"^X(?=[.\d])", "", name)  # as in R's X.Intercept.
        return re.sub(r"[\W_]+", "" if letters_only else " ", name.casefold()).strip()

    exact = {name: key(name) for name in present}
    times = Counter(exact.values())
    loose = {spelled: name for name, spelled in exact.items() if times[spelled] == 1}
    return lambda name: name if name in exact else loose.get(key(name))


def listing(present: Sequence[str]) -> str:
    """The variables for a message, with elements of vectors and samplers' statistics last."""
    ranked = sorted(present, key=lambda name: "[" in name or name.endswith("__"))
    return ", ".join(map(repr, ranked[:LISTED])) + (", ..." if len(ranked) > LISTED else "")


def checked_names(
    given: Mapping[str, str], parameters: Sequence[Parameter], factors: Sequence[str]
) -> dict[str, str]:
    """The user's names by their roles. With one factor, a role may name it or not."""
    if not isinstance(given, Mapping):
        raise InputError("names is a dictionary, such as {'between_sd': 'sigma.b'}")
    roles = roles_of(parameters)
    roles |= {name: Role(name) for name in (effect_role(x, factors) for x in factors)}
    labels = {each.name: each.label for each in parameters}
    names: dict[str, str] = {}
    for role, variable in given.items():
        if role not in roles and len(factors) == 1:
            role = role.removesuffix(f"[{factors[0]}]")
        if role not in roles:
            raise InputError(f"{role!r} is not a parameter; choose from {', '.join(roles)}")
        parameter = roles[role].parameter
        if parameter in (roles[other].parameter for other in names):
            raise InputError(f"the {labels.get(parameter, parameter)} is named twice")
        if variable and variable in names.values():
            raise InputError(f"the variable {variable!r} is named for two parameters")
        names[role] = variable
    return names


def _named(
    given: Mapping[str, str], roles: Iterable[str], present: Sequence[str]
) -> dict[str, str]:
    """By role, the variables that the user names."""
    find = _finder(present)
    matched: dict[str, str] = {}
    for role in filter(given.get, roles):
        if (variable := find(given[role])) is None:
            raise InputError(
                f"there is no variable {given[role]!r}; those present are {listing(present)}"
            )
        if variable in matched.values():
            raise InputError(f"the variable {variable!r} is named for two parameters")
        matched[role] = variable
    return matched


def _candidates(
    each: Parameter, node: str, naming: Naming | None, coding: Coding
) -> list[Candidate]:
    """The program's names for a parameter, then ours, and then its `node` in our JAGS files."""
    by_scale = {role.scale: name for name, role in roles_of([each]).items()}
    parts = coding.columns.get(each.name, (Part(each.term, each.term),))
    usual = usual_names(each, parts, naming) if naming else []
    return [
        *(Candidate(by_scale[scale], name, True) for name, scale in usual),
        *(Candidate(role, role, False) for role in by_scale.values()),
        Candidate(each.name, node, False),
    ]


def _claim(
    seekers: Sequence[Sequence[Candidate]], present: Sequence[str], taken: Iterable[str]
) -> list[tuple[str, str] | None]:
    """For each list of candidates, the role and the variable that it finds, if any.

    Exact names are served first, lest `dose-1` take the variable `dose1` for want of its own.
    """
    free, loosely = set(present) - set(taken), {x: _finder(present, x) for x in (False, True)}
    claims: list[tuple[str, str] | None] = [None] * len(seekers)
    for exact in True, False:
        for i, candidates in enumerate(seekers):
            for role, name, letters_only in () if claims[i] else candidates:
                variable = name if exact else loosely[letters_only](name)
                if variable in free:
                    claims[i] = role, variable
                    free.remove(variable)
                    break
    return claims


def _match_parameters(
    given: Mapping[str, str],
    parameters: Sequence[Parameter],
    present: Sequence[str],
    coding: Coding,
    so_far: Match,
) -> Match:
    """The user's names come first, then the program's, then ours. A name of "" leaves one out."""
    roles, naming = roles_of(parameters), PROGRAMS.get(so_far.program or "")
    named = _named(given, roles, present)
    spoken_for = {roles[role].parameter for role in roles if role in given}
    sought = [each for each in parameters if each.name not in spoken_for]
    nodes = parameter_nodes(parameters)
    seekers = [_candidates(each, nodes[each.name], naming, coding) for each in sought]
    # Columns that we lack compete for the variables too: to find one is to find another coding.
    for variable, names in codings.reference_names(coding, naming):
        seekers.append([Candidate(variable, name, True) for name in names])
    claims = _claim(seekers, present, named.values())
    found, others = (dict(filter(None, x)) for x in (claims[: len(sought)], claims[len(sought) :]))
    if naming:
        lacking = [each.name for each, claim in zip(sought, claims, strict=False) if not claim]
        used = {*named.values(), *found.values(), *so_far.variables}
        spare = [name for name in present if name not in used]
        others = codings.contrast_names(coding, naming, lacking, spare) | others
    signs = {variable: f"they have {name!r}" for variable, name in others.items()}
    if naming and so_far.program != "Bambi":
        signs |= dict.fromkeys(codings.numbered_contrasts(coding), "R takes the file's contrasts")
    recoded = tuple(x for x in codings.changed_by(signs, coding) if x not in spoken_for)
    notes = [codings.advice(x, sign, coding, naming) for x, sign in signs.items() if recoded]
    matched = named | found
    return so_far._replace(
        parameters={x: matched[x] for x in roles if x in matched and x not in recoded},
        notes=(*so_far.notes, *notes),
        recoded=recoded,
    )


def _elements(find: Callable[[str], str | None], names: Iterable[str]) -> list[str] | None:
    """A variable for each name, or None unless each has its own."""
    found = []
    for name in names:
        if (variable := find(name)) is None:
            return None
        found.append(variable)
    return found if len(set(found)) == len(found) else None


def _by_position(find: Callable[[str], str | None], stem: str, count: int) -> list[str] | None:
    first = 0 if find(f"{stem}[0]") else 1
    if find(f"{stem}[{first + count}]"):
        return None
    return _elements(find, (f"{stem}[{first + i}]" for i in range(count)))


def match(
    given: Mapping[str, str],
    parameters: Sequence[Parameter],
    levels: Mapping[str, Sequence[str]],
    present: Sequence[str],
    has_labels: bool = True,
    coding: Coding | None = None,
) -> Match:
    """Match the variables `present`. `given` is from `checked_names`.

    JAGS and Stan know no labels, so `has_labels` is False and their b[3] is the third level.
    """
    program = program_of(present)
    naming, find = PROGRAMS.get(program or ""), _finder(present)
    effects, notes = {}, []
    for i, (factor, labels) in enumerate(levels.items()):
        stem = given.get(effect_role(factor, list(levels)))
        if stem is None:
            options = list(effect_names(factor, labels, naming)) if naming else []
            if has_labels:
                prefix = "" if len(levels) == 1 else f"{factor}="
                options.append([f"effect[{prefix}{label}]" for label in labels])
            found = next(filter(None, (_elements(find, names) for names in options)), None)
            found = found or _by_position(find, effects_node(i, len(levels)), len(labels))
        elif stem:
            found = _elements(find, (f"{stem}[{x}]" for x in labels)) if has_labels else None
            if not found and (found := _by_position(find, stem, len(labels))):
                notes.append(
                    f"{found[0]} to {found[-1]} are taken as the levels of {factor} in the order "
                    f"in which the data first have them: {', '.join(labels[:4])}"
                    + (", ..." if len(labels) > 4 else ".")
                )
            if not found:
                raise InputError(
                    f"there is no vector {stem!r} with an element for each of the {len(labels):,} "
                    f"levels of {factor}; the variables are {listing(present)}"
                )
        if stem != "" and found:
            effects[factor] = found
    so_far = Match({}, effects, program, tuple(notes))
    return _match_parameters(given, parameters, present, coding or Coding({}, {}), so_far)
