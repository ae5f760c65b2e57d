"""How other programs name a model's parameters and effects. A new program is a row of PROGRAMS."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import permutations, product
from typing import NamedTuple

from vcgibbs.model.coding import Coding, Part
from vcgibbs.model.parameters import INTERCEPT, ONE, Parameter, coefficient_name

AS_CATEGORIES = ("factor({})", "as.factor({})", "C({})")
NO_CODING = Coding({}, {})  # under which each column is a number
MOST_REORDERED = 3  # variables in an interaction that are sought in any order
# What brms 2.23 does to the name of a column of the design.
BRMS_LETTERS = str.maketrans(
    {"+": "P", "-": "M", "*": "MU", "/": "D", "^": "E", "=": "EQ", "$": "USD"}
    | dict.fromkeys(" ()[],\"'?", "")
)


def _as_r(parts: Sequence[Part]) -> str:
    return ":".join(part.written + (part.level or "") for part in parts)


def _as_brms(parts: Sequence[Part]) -> str:
    return _as_r(parts).translate(BRMS_LETTERS)


def _as_bambi(parts: Sequence[Part]) -> str:
    levels = ", ".join(part.level for part in parts if part.level)
    return ":".join(part.written for part in parts) + (f"[{levels}]" if levels else "")


class Naming(NamedTuple):
    """A program's usual names.

    In a template {g} is a factor, {level} one of its levels, and {x} and {y} are columns of a
    random term. Bambi parts {x} into its {variables} and its {category}. A template without a
    column is an intercept's.

    Attributes:
        sign: A pattern that one of the variables matches if they are this program's.
        spreads: A pattern for any variance or correlation of the factor {g}.
        between: The templates of a column's variance, and the scale on which it is recorded.
        within: The same for the residual variance.
        pair: The same for two columns; None if the program has no correlations.
        independent: Those of `between` that show a column to have no correlations.
        column: The name of a column of a design. A coefficient has it after `prefix`.
        ones: That of a random term's intercept.
        blank, colon: What stands for a space in an effect's level, and between its parts.
        categories: The type of column whose first level it takes as the reference.
    """

    sign: str
    spreads: str
    between: tuple[tuple[str, ...], str]
    within: tuple[str, str]
    pair: tuple[str, str] | None
    intercept: str
    column: Callable[[Sequence[Part]], str]
    effects: tuple[str, ...]
    ones: str = "(Intercept)"
    prefix: str = ""
    independent: tuple[str, ...] = ()
    blank: str = " "
    colon: str = ":"
    categories: str = "an unordered factor with the default contrasts,"


PROGRAMS = {
    "brms": Naming(
        sign=r"b_Intercept|sd_.+__.+",
        spreads=r"(sd|cor)_{g}__.+",
        between=(("sd_{g}__{x}",), "sd"),
        within=("sigma", "sd"),
        pair=("cor_{g}__{x}__{y}", ""),
        intercept="b_Intercept",
        column=_as_brms,
        effects=("r_{g}[{level},{x}]",),
        ones="Intercept",
        prefix="b_",
        blank=".",
        colon="_",
    ),
    "rstanarm": Naming(
        # R may put dots for \W.
        sign=r"Sigma\W.+\W([^\W\d].*)\W+\1\W+|b\W\WIntercept\W\W.+",
        spreads=r"Sigma\W{g}\W.+",
        between=(("Sigma[{g}:{x},{x}]",), "variance"),
        within=("sigma", "sd"),
        pair=("Sigma[{g}:{y},{x}]", "covariance"),
        intercept="(Intercept)",
        column=_as_r,
        effects=("b[{x} {g}:{level}]",),
        blank="_",
    ),
    "Bambi": Naming(
        sign=r".+\|.+_sigma(\[.+\])?",
        spreads=r".+\|{g}_sigma(\[.+\])?",
        between=(("{variables}|{g}_sigma[{category}]",), "sd"),
        within=("sigma", "sd"),
        pair=None,
        intercept="Intercept",
        column=_as_bambi,
        effects=("{variables}|{g}[{level},{category}]", "{variables}|{g}[{category},{level}]"),
        ones="1",
        independent=("{variables}|{g}_sigma[{category}]",),
        categories="an ordered pandas Categorical",
    ),
    "MCMCglmm": Naming(
        sign=r"units",
        spreads=r".+\.{g}",
        between=(("{x}:{x}.{g}", "{x}.{g}", "{g}"), "variance"),  # from us(), idh(), and neither
        within=("units", "variance"),
        pair=("{y}:{x}.{g}", "covariance"),
        intercept="(Intercept)",
        column=_as_r,
        effects=("{g}.{level}", "{x}.{g}.{level}"),
        independent=("{x}.{g}", "{g}"),
        colon=".",
    ),
}


def program_of(present: Sequence[str]) -> str | None:
    """Whose usual names these variables have, if anyone's."""
    for program, naming in PROGRAMS.items():
        if any(re.fullmatch(naming.sign, name) for name in present):
            return program
    return None


def _reversed(name: str) -> str:
    """lme4, and so rstanarm, calls the inner factor of a/b `b:a`, and its levels likewise."""
    return ":".join(reversed(name.split(":")))


def forms_of(part: Part) -> list[Part]:
    """The ways to write one variable in a formula: categories with a call or without."""
    if part.level is None:
        return [part]
    calls = [part.written, part.variable, *(x.format(part.variable) for x in AS_CATEGORIES)]
    forms = [part._replace(written=call) for call in dict.fromkeys(calls)]
    if part.level.casefold() == "true":  # to Bambi a logical column is a number
        forms.append(Part(part.variable, part.variable))
    return forms


def _spellings(parts: Sequence[Part]) -> Iterator[Sequence[Part]]:
    """Of one column of a design, the likeliest first."""
    for order in permutations(parts) if len(parts) <= MOST_REORDERED else [parts]:
        yield from product(*map(forms_of, order))


def coefficient_names(parts: Sequence[Part], naming: Naming) -> list[str]:
    return [naming.prefix + naming.column(each) for each in _spellings(parts)]


def column_key(column: str) -> str:
    """Where a Coding has this column of a random term."""
    return INTERCEPT if column == ONE else coefficient_name(column)


def _fields(column: str, naming: Naming, coding: Coding) -> Iterator[dict[str, str]]:
    """Each way to put a random term's column in a template."""
    if column == ONE:
        yield {"x": naming.ones, "variables": naming.ones, "category": ""}
        return
    for parts in _spellings(coding.columns.get(column_key(column), (Part(column, column),))):
        variables = ":".join(part.written for part in parts)
        category = ", ".join(part.level for part in parts if part.level)
        yield {"x": naming.column(parts), "variables": variables, "category": category}


def _filled(
    templates: Sequence[str], column: str, naming: Naming, coding: Coding
) -> Iterator[tuple[str, dict[str, str]]]:
    """The templates that can name this column, each with its fields."""
    for template, fields in product(templates, _fields(column, naming, coding)):
        if column == ONE or re.search("{x}|{variables}", template):
            bare = re.sub(r"\[{category}\]|,{category}|{category},", "", template)
            yield template if fields["category"] else bare, fields


def variance_names(
    each: Parameter, templates: Sequence[str], naming: Naming, coding: Coding
) -> list[str]:
    """Of a random term's column, by these templates."""
    filled = _filled(templates, each.columns[0], naming, coding)
    factors = each.factor, _reversed(each.factor)
    return [template.format(g=g, **fields) for template, fields in filled for g in factors]


def usual_names(each: Parameter, naming: Naming, coding: Coding) -> list[tuple[str, str]]:
    """A parameter's names, each with its scale. `coding` is that of its own columns."""
    if each.kind == "within":
        return [naming.within]
    if each.kind == "between":
        templates, scale = naming.between
        return [(name, scale) for name in variance_names(each, templates, naming, coding)]
    if each.kind == "correlation":
        if not naming.pair:
            return []
        (template, scale), factors = naming.pair, (each.factor, _reversed(each.factor))
        ways = product(*([x["x"] for x in _fields(c, naming, coding)] for c in each.columns))
        pairs = [order for pair in ways for order in permutations(pair)]
        return [(template.format(g=g, x=x, y=y), scale) for x, y in pairs for g in factors]
    if each.name == INTERCEPT:
        return [(naming.intercept, "")]
    parts = coding.columns.get(each.name, (Part(each.term, each.term),))
    return [(name, "") for name in coefficient_names(parts, naming)]


def spread_pattern(factor: str, naming: Naming | None) -> str:
    """Of any variance or correlation of this factor, in the program's names or else in ours."""
    either = f"({re.escape(factor)}|{re.escape(_reversed(factor))})"
    return (naming.spreads if naming else r"(slope_variance|correlation)\[.+\|{g}\]").format(
        g=either
    )


def effect_names(
    each: Parameter, labels: Sequence[str], naming: Naming, coding: Coding
) -> Iterator[Iterator[str]]:
    """Each way in which the program may name the effects of a variance, a name a level."""
    factor = each.factor
    if ":" in factor:
        orders = [(factor, labels), (_reversed(factor), list(map(_reversed, labels)))]
        orders = [(name, [x.replace(":", naming.colon) for x in own]) for name, own in orders]
    else:
        orders = [(factor, labels)]
    for template, fields in _filled(naming.effects, each.columns[0], naming, coding):
        for name, own in orders:
            yield (
                template.format(g=name, level=x.replace(" ", naming.blank), **fields) for x in own
            )
