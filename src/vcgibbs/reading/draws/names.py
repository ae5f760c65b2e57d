"""Which of a program's variables is which parameter, or which effect."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from vcgibbs.errors import InputError
from vcgibbs.model.coding import Coding
from vcgibbs.model.parameters import Parameter
from vcgibbs.reading.draws import codings, matrices
from vcgibbs.reading.draws.effects import effect_role, effect_sets, factor_role, match_effects
from vcgibbs.reading.draws.lookup import Find, finder, listing
from vcgibbs.reading.draws.numbered import parameter_nodes
from vcgibbs.reading.draws.programs import (
    NO_CODING,
    PROGRAMS,
    Naming,
    program_of,
    spread_pattern,
    usual_names,
    variance_names,
)

POWERS = {"variance": 1, "sd": 2, "precision": -1}  # that make a variance of each


class Role(NamedTuple):
    """What a variable can be: a parameter, and the scale on which it is recorded."""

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
        effects: By set, `g` or `x|g`, a variable for each level.
        program: Whose usual names these are, if anyone's.
        notes: What was assumed, in sentences.
        recoded: The parameters that are left out, since the draws have another coding.
        matrices: By role, such as `precision_matrix`, the variables by rows.
        uncorrelated: The correlations that the names show the program to have held at 0.
    """

    parameters: dict[str, str]
    effects: dict[str, list[str]]
    program: str | None
    notes: tuple[str, ...]
    recoded: tuple[str, ...] = ()
    matrices: Mapping[str, list[str]] = {}
    uncorrelated: tuple[str, ...] = ()

    @property
    def variables(self) -> list[str]:
        arrays = [*self.matrices.values(), *self.effects.values()]
        return [*self.parameters.values(), *(x for each in arrays for x in each)]


def roles_of(parameters: Sequence[Parameter]) -> dict[str, Role]:
    """Every name under which a parameter can be given."""
    roles = {}
    for each in parameters:
        if each.is_variance:
            for scale in POWERS:
                roles[each.name.replace("variance", scale, 1)] = Role(each.name, scale)
        else:
            roles[each.name] = Role(each.name)
        if each.kind == "correlation":
            roles[each.name.replace("correlation", "covariance", 1)] = Role(each.name, "covariance")
    return roles


def _given_by(role: str, parameters: Sequence[Parameter]) -> list[str]:
    """The parameters that a role gives; or the role itself, if it is of effects."""
    if matrix := matrices.matrix_roles(parameters).get(role):
        return [each.name for each in matrix.parameters]
    return [roles_of(parameters).get(role, Role(role)).parameter]


def checked_names(
    given: Mapping[str, str], parameters: Sequence[Parameter], sets: Sequence[str]
) -> dict[str, str]:
    """The user's names by their roles. A role that needs no factor may still name its own."""
    if not isinstance(given, Mapping):
        raise InputError("names is a dictionary, such as {'between_sd': 'sigma.b'}")
    variances, squares = effect_sets(parameters), matrices.matrix_roles(parameters)
    factors = list(dict.fromkeys(each.factor for each in variances.values()))
    effects = [factor_role(variances[x].factor, parameters) for x in sets]
    effects += [effect_role(x, parameters) for x in sets]
    roles = {role: role for role in [*roles_of(parameters), *squares, *effects]}
    longer = {f"{role}[{factors[0]}]": role for role in roles if len(factors) == 1}
    longer |= {f"{x}[{y.variances[0].factor}]": x for x, y in squares.items()}
    labels = {each.name: each.label for each in parameters}
    names: dict[str, str] = {}
    for written, variable in given.items():
        if not (role := (longer | roles).get(written)):
            raise InputError(f"{written!r} is not a parameter; choose from {', '.join(roles)}")
        earlier = {name for other in names for name in _given_by(other, parameters)}
        if twice := [name for name in _given_by(role, parameters) if name in earlier]:
            raise InputError(f"the {labels.get(twice[0], twice[0])} is named twice")
        if variable and variable in names.values():
            raise InputError(f"the variable {variable!r} is named for two parameters")
        names[role] = variable
    return names


def _named(
    given: Mapping[str, str], parameters: Sequence[Parameter], present: Sequence[str], find: Find
) -> dict[str, str]:
    """By role, the variables that the user names."""
    roles, correlated = roles_of(parameters), {x.name for x in parameters if x.covariance}
    matched: dict[str, str] = {}
    for role in filter(given.get, roles):
        if (variable := find(given[role])) is None:
            raise InputError(
                f"there is no variable {given[role]!r}; those present are {listing(present)}"
            )
        if variable in matched.values():
            raise InputError(f"the variable {variable!r} is named for two parameters")
        name, scale = roles[role]
        entry = re.fullmatch(r"(.+?)[\[.](\d+)[,.] ?\2[\].]?", variable)
        if entry and scale == "precision" and name in correlated:
            whole = [
                x
                for x, y in matrices.matrix_roles(parameters).items()
                if y.kind == "precision_matrix" and name in _given_by(x, parameters)
            ]
            raise InputError(
                f"{variable!r} is on the diagonal of a precision matrix, and so is not 1/variance; "
                f"name the whole matrix, as in --name '{whole[0]}={entry[1]}'"
            )
        matched[role] = variable
    return matched


def _candidates(
    each: Parameter, node: str, naming: Naming | None, coding: Coding
) -> list[Candidate]:
    """The program's names for a parameter, then ours, and then its `node` in our JAGS files."""
    by_scale = {role.scale: name for name, role in roles_of([each]).items()}
    usual = usual_names(each, naming, coding) if naming else []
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
    free, loosely = set(present) - set(taken), {x: finder(present, x) for x in (False, True)}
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


def _strangers(
    factor: str, seekers: Iterable[Sequence[Candidate]], spare: Sequence[str], naming: Naming | None
) -> list[str]:
    """The factor's variances and correlations that the draws have and the model has not."""
    pattern = re.compile(spread_pattern(factor, naming))
    found = list(filter(pattern.fullmatch, spare))
    find = finder(found, letters_only=True)
    ours = {find(each.name) for candidates in seekers for each in candidates} if found else set()
    return [name for name in found if name not in ours]


def _held_at_zero(
    parameters: Sequence[Parameter],
    found: Mapping[str, str],
    naming: Naming,
    varying: Mapping[str, Coding],
) -> tuple[str, ...]:
    """The correlations that are not `found`, of a column whose variance's name says it has none."""
    alone = set()
    for each in parameters:
        if each.kind == "between" and each.covariance and each.name in found:
            names = variance_names(
                each, naming.independent, naming, varying.get(each.factor, NO_CODING)
            )
            if any(map(finder([found[each.name]], letters_only=True), names)):
                alone.add((each.factor, each.columns[0]))
    absent = (x for x in parameters if x.kind == "correlation" and x.name not in found)
    return tuple(x.name for x in absent if any((x.factor, column) in alone for column in x.columns))


def _match_parameters(
    given: Mapping[str, str],
    parameters: Sequence[Parameter],
    present: Sequence[str],
    coding: Coding,
    varying: Mapping[str, Coding],
    so_far: Match,
) -> Match:
    """The user's names come first, then the program's, then ours. A name of "" leaves one out."""
    roles, naming = roles_of(parameters), PROGRAMS.get(so_far.program or "")
    spoken_for = {name for role in given for name in _given_by(role, parameters)}
    nodes, sought = parameter_nodes(parameters), [x for x in parameters if x.name not in spoken_for]
    own = {x.name: varying.get(x.factor, NO_CODING) if x.factor else coding for x in parameters}
    options = {x.name: _candidates(x, nodes[x.name], naming, own[x.name]) for x in parameters}
    seekers = [options[each.name] for each in sought]
    # Columns that we lack compete for the variables too: to find one is to find another coding.
    for variable, names in codings.reference_names(coding, naming):
        seekers.append([Candidate(variable, name, True) for name in names])
    claims = _claim(seekers, present, so_far.parameters.values())
    found, others = (dict(filter(None, x)) for x in (claims[: len(sought)], claims[len(sought) :]))
    lacking = [each for each, claim in zip(sought, claims, strict=False) if not claim]
    used = {*found.values(), *so_far.variables}
    spare = [name for name in present if name not in used]
    if naming:
        others = codings.contrast_names(coding, naming, [x.name for x in lacking], spare) | others
    signs = {variable: f"they have {name!r}" for variable, name in others.items()}
    if naming and so_far.program != "Bambi":
        signs |= dict.fromkeys(codings.numbered_contrasts(coding), "R takes the file's contrasts")
    changed = codings.changed_by(signs, coding)
    advice = {x: codings.advice(x, sign, coding, naming) for x, sign in signs.items()}
    notes = []
    for factor in dict.fromkeys(each.factor for each in parameters if each.factor):
        slopes, strangers = (
            varying.get(factor, NO_CODING),
            _strangers(factor, options.values(), spare, naming),
        )
        absent = [x for x in lacking if (x.factor, x.kind) == (factor, "between")]
        variables = codings.unmatched(absent, slopes) if strangers else []
        for x in variables:
            advice.setdefault(x, codings.advice(x, f"they have {strangers[0]!r}", slopes, naming))
        if strangers and not variables:
            notes.append(
                f"The draws also have {strangers[0]!r}, which this model has not: is the formula "
                "the one that the program ran?"
            )
        variables += [x for x, y in slopes.categories.items() if x in signs and y.reference]
        changed += codings.changed_spreads(
            variables, [x for x in parameters if x.factor == factor], slopes
        )
    recoded = tuple(x for x in changed if x not in spoken_for)
    matched, sets = so_far.parameters | found, effect_sets(parameters)
    by_parameter = {roles[role].parameter: variable for role, variable in matched.items()}
    at_zero = _held_at_zero(parameters, by_parameter, naming, varying) if naming else ()
    return so_far._replace(
        parameters={x: matched[x] for x in roles if x in matched and roles[x][0] not in recoded},
        effects={x: each for x, each in so_far.effects.items() if sets[x].name not in recoded},
        notes=(*so_far.notes, *notes, *(advice.values() if recoded else ())),
        recoded=recoded,
        uncorrelated=tuple(x for x in at_zero if x not in {*recoded, *spoken_for}),
    )


def _with_matrices(
    given: Mapping[str, str],
    parameters: Sequence[Parameter],
    present: Sequence[str],
    find: Find,
    so_far: Match,
) -> Match:
    """Those that the user names, and those that can be nothing else."""
    roles, used, notes = matrices.matrix_roles(parameters), set(so_far.variables), []
    if not roles:
        return so_far
    stems, found = {role: given[role] for role in filter(given.get, roles)}, {}
    have = {name for role in [*given, *so_far.parameters] for name in _given_by(role, parameters)}
    lacking, spare = {x.name for x in parameters} - have, [x for x in present if x not in used]
    for role, stem, note in matrices.unasked(roles, lacking, find, spare):
        if stem and stem not in stems.values():
            stems[role] = stem
        elif note:
            notes.append(note)
    for role, stem in stems.items():
        found[role], note = matrices.entries(roles[role], stem, find, present)
        notes.append(note)
    return so_far._replace(matrices=found, notes=(*so_far.notes, *notes))


def match(
    given: Mapping[str, str],
    parameters: Sequence[Parameter],
    levels: Mapping[str, Sequence[str]],
    present: Sequence[str],
    has_labels: bool = True,
    coding: Coding | None = None,
    varying: Mapping[str, Coding] | None = None,
) -> Match:
    """Match the variables `present`. `given` is from `checked_names`.

    JAGS and Stan know no labels, so `has_labels` is False and their b[3] is the third level.
    """
    program, find, varying = program_of(present), finder(present), varying or {}
    effects, notes = match_effects(
        given, parameters, levels, present, find, has_labels, PROGRAMS.get(program or ""), varying
    )
    so_far = Match(_named(given, parameters, present, find), effects, program, tuple(notes))
    so_far = _match_parameters(given, parameters, present, coding or NO_CODING, varying, so_far)
    return _with_matrices(given, parameters, present, find, so_far)
