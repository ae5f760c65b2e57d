"""Give each parameter of a model the law that the user wrote for it, or for all of its kind."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from vcgibbs.errors import InputError
from vcgibbs.model.design import Laws
from vcgibbs.model.laws import ALL, Law, given_parts, law_text
from vcgibbs.model.parameters import INTERCEPT, Parameter
from vcgibbs.wording import listed

PARTS = ("between", "within", "mu", "beta")
_ABSENT = {
    "within": "the standard errors are known, so there is no within-group variance",
    "mu": "the formula has no intercept",
    "beta": "the model has no coefficient but the intercept, whose prior is mu",
}


def part_of(parameter: Parameter) -> str:
    """The option that sets this parameter's prior."""
    if parameter.is_variance:
        return parameter.kind
    return "mu" if parameter.name == INTERCEPT else "beta"


def _named(term: str, parameters: Sequence[Parameter]) -> list[Parameter]:
    """Those that a term names: one exactly, or b:a for a:b, or `Machine` for each `Machine=…`."""
    # A variable's columns add a level to its name, or for a polynomial a degree.
    patterns = [re.escape(x) + r"(=.*|(?<=\))\d+)?" for x in set(term.replace(" ", "").split(":"))]

    def fits(name: str) -> bool:
        parts = set(name.replace(" ", "").split(":"))
        found = (any(re.fullmatch(pattern, part) for part in parts) for pattern in patterns)
        return len(parts) == len(patterns) and all(found)

    exact = [each for each in parameters if each.term == term]
    return exact or [each for each in parameters if fits(each.term)]


def given_laws(parameters: Sequence[Parameter], prior: Mapping[str, Any]) -> dict[str, Law]:
    """The laws that `prior` sets, by parameter. One for a term comes before one for all."""
    laws: dict[str, Law] = {}
    for part, by_term in given_parts(prior).items():
        own = [each for each in parameters if part_of(each) == part]
        if not own and (part, list(by_term)) != ("beta", [ALL]):
            raise InputError(f"the {part} prior has nothing to apply to: {_ABSENT[part]}")
        chosen = {term: own if term == ALL else _named(term, own) for term in by_term}
        seen: set[Parameter] = set()
        for term in sorted(by_term, key=lambda term: (term != ALL, -len(chosen[term]))):
            if term != ALL and not chosen[term]:
                terms = [repr(each.term) for each in own[:12]] + ["others"] * (len(own) > 12)
                raise InputError(f"the {part} prior names {term!r}; the model has {listed(terms)}")
            if term != ALL and len(chosen[term]) == 1:
                if chosen[term][0] in seen:
                    raise InputError(f"the {part} prior is given twice for {term!r}")
                seen.add(chosen[term][0])
            laws |= {each.name: by_term[term] for each in chosen[term]}
    return laws


def as_words(parameters: Sequence[Parameter], laws: Laws) -> dict[str, Any]:
    """The mapping that `given_laws` reads back as these laws."""
    words: dict[str, Any] = {"between": [], "within": None, "mu": None, "beta": []}
    for each in parameters:
        if each.term:
            words[part_of(each)].append(law_text(laws[each.name], each.term))
        else:
            words[part_of(each)] = law_text(laws[each.name])
    return words
