"""How other programs name a model's parameters and effects. A new program is a row of PROGRAMS."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import permutations, product
from typing import NamedTuple

from vcgibbs.model.coding import Part
from vcgibbs.model.parameters import INTERCEPT, Parameter

AS_CATEGORIES = ("factor({})", "as.factor({})", "C({})")
MOST_REORDERED = 3  # variables in an interaction that are sought in any order
# What brms 2.23 does to the name of a column of the design.
BRMS_LETTERS = str.maketrans(
    {"+": "P", "-": "M", "*": "MU", "/": "D", "^": "E", "=": "EQ", "$": "USD"}
    | dict.fromkeys(" ()[],\"'?", "")
)


def _as_r(parts: Sequence[Part]) -> str:
    return ":".join(part.written + (part.level or "") for part in parts)


def _as_brms(parts: Sequence[Part]) -> str:
    return "b_" + _as_r(parts).translate(BRMS_LETTERS)


def _as_bambi(parts: Sequence[Part]) -> str:
    levels = ", ".join(part.level for part in parts if part.level)
    return ":".join(part.written for part in parts) + (f"[{levels}]" if levels else "")


class Naming(NamedTuple):
    """A program's usual names. In a template, {0} is a factor and {1} a level.

    Attributes:
        sign: A pattern that one of the variables matches if they are this program's.
        variances: By a parameter's kind, the template, and the scale on which it is recorded.
        coefficient: The name of a column of the design.
        blank, colon: What stands for a space in an effect's level, and between its parts.
        categories: The type of column whose first level it takes as the reference.
    """

    sign: str
    variances: dict[str, tuple[str, str]]
    intercept: str
    coefficient: Callable[[Sequence[Part]], str]
    effect: str
    blank: str = " "
    colon: str = ":"
    categories: str = "an unordered factor with the default contrasts,"


PROGRAMS = {
    "brms": Naming(
        sign=r"b_Intercept|sd_.+__Intercept",
        variances={"between": ("sd_{0}__Intercept", "sd"), "within": ("sigma", "sd")},
        intercept="b_Intercept",
        coefficient=_as_brms,
        effect="r_{0}[{1},Intercept]",
        blank=".",
        colon="_",
    ),
    "rstanarm": Naming(
        sign=r"Sigma\W.+\WIntercept\W+Intercept\W+|b\W\WIntercept\W\W.+",  # R may put dots for \W
        variances={
            "between": ("Sigma[{0}:(Intercept),(Intercept)]", "variance"),
            "within": ("sigma", "sd"),
        },
        intercept="(Intercept)",
        coefficient=_as_r,
        effect="b[(Intercept) {0}:{1}]",
        blank="_",
    ),
    "Bambi": Naming(
        sign=r"1\|.+_sigma",
        variances={"between": ("1|{0}_sigma", "sd"), "within": ("sigma", "sd")},
        intercept="Intercept",
        coefficient=_as_bambi,
        effect="1|{0}[{1}]",
        categories="an ordered pandas Categorical",
    ),
    "MCMCglmm": Naming(
        sign=r"units",
        variances={"between": ("{0}", "variance"), "within": ("units", "variance")},
        intercept="(Intercept)",
        coefficient=_as_r,
        effect="{0}.{1}",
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


def coefficient_names(parts: Sequence[Part], naming: Naming) -> Iterator[str]:
    """Of one column of the design, the likeliest first."""
    for order in permutations(parts) if len(parts) <= MOST_REORDERED else [parts]:
        yield from map(naming.coefficient, product(*map(forms_of, order)))


def usual_names(each: Parameter, parts: Sequence[Part], naming: Naming) -> list[tuple[str, str]]:
    """A parameter's names, each with its scale if it is a variance. A coefficient has `parts`."""
    if each.is_variance:
        template, scale = naming.variances[each.kind]
        return [(template.format(factor), scale) for factor in (each.term, _reversed(each.term))]
    if each.name == INTERCEPT:
        return [(naming.intercept, "")]
    return [(name, "") for name in coefficient_names(parts, naming)]


def effect_names(factor: str, labels: Sequence[str], naming: Naming) -> Iterator[list[str]]:
    """Each way in which the program may name a factor's effects, a name a level."""
    if ":" in factor:
        orders = [(factor, labels), (_reversed(factor), list(map(_reversed, labels)))]
        orders = [(name, [x.replace(":", naming.colon) for x in each]) for name, each in orders]
    else:
        orders = [(factor, labels)]
    for name, each in orders:
        yield [naming.effect.format(name, label.replace(" ", naming.blank)) for label in each]
