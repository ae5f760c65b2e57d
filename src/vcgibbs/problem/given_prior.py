"""Give each parameter of a model the law that the user wrote for it, or for all of its kind."""

import itertools
import re
from collections.abc import Mapping, Sequence
from typing import Any

from vcgibbs.errors import InputError
from vcgibbs.model.covariance import CovarianceLaw, variance_laws
from vcgibbs.model.design import Law, Laws
from vcgibbs.model.laws import ALL, given_parts, law_text
from vcgibbs.model.parameters import INTERCEPT, ONE, Parameter
from vcgibbs.wording import listed, several

PARTS = ("between", "within", "mu", "beta", "covariance")
_ABSENT = {
    "within": "the standard errors are known, so there is no within-group variance",
    "mu": "the formula has no intercept",
    "beta": "the model has no coefficient but the intercept, whose prior is mu",
}


def part_of(parameter: Parameter) -> str:
    """The option that sets this parameter's prior."""
    if parameter.kind == "correlation":
        return "covariance"
    if parameter.is_variance:
        return parameter.kind
    return "mu" if parameter.name == INTERCEPT else "beta"


def _named(term: str, parameters: Sequence[Parameter]) -> list[Parameter]:
    """Those that a term names: one exactly, or b:a for a:b, or `Machine` for each `Machine=…`."""

    def parts_of(name: str) -> set[str]:
        """A slope's factor is told from its variables by its bar."""
        name = name.replace(" ", "").removeprefix("1|")
        left, bar, right = name.rpartition("|")
        return (
            {*left.split(":"), *(f"|{x}" for x in right.split(":"))} if bar else {*name.split(":")}
        )

    # A variable's columns add a level to its name, or for a polynomial a degree.
    patterns = [re.escape(x) + r"(=.*|(?<=\))\d+)?" for x in parts_of(term)]

    def fits(name: str) -> bool:
        parts = parts_of(name)
        found = (any(re.fullmatch(pattern, part) for part in parts) for pattern in patterns)
        return len(parts) == len(patterns) and all(found)

    exact = [each for each in parameters if each.term == term]
    return exact or [each for each in parameters if fits(each.term)]


def _terms_named(term: str, parameters: Sequence[Parameter]) -> list[Parameter]:
    """The first variance of each term of the factor `g`, or of the one term `1,x|g`."""
    firsts = [x for x in parameters if x.kind == "between" and x.columns == x.siblings[:1]]

    def names(each: Parameter) -> set[str]:
        factors = map(":".join, itertools.permutations(each.factor.split(":")))
        return {y.replace(" ", "") for x in factors for y in (x, f"{','.join(each.siblings)}|{x}")}

    found = [each for each in firsts if term == ALL or term.replace(" ", "") in names(each)]
    if not found:
        factors = listed(dict.fromkeys(repr(each.factor) for each in firsts))
        raise InputError(f"the covariance prior names {term!r}; the model's factors are {factors}")
    correlated = [each for each in found if each.covariance]
    return correlated if correlated or term == ALL else found


def _given_covariances(
    parameters: Sequence[Parameter], by_term: Mapping[str, Law]
) -> dict[str, Law]:
    """A law of one column is that of its variance."""
    laws: dict[str, Law] = {}
    for term, law in sorted(by_term.items(), key=lambda item: (item[0] != ALL, "|" in item[0])):
        assert isinstance(law, CovarianceLaw)
        firsts = _terms_named(term, parameters)
        if not any(each.covariance for each in firsts) and (len(firsts) != 1 or not law.scales):
            raise InputError(
                f"the covariance prior {law_text(law, term)!r} has nothing to apply to, as no such "
                "term has correlations; give each standard deviation's law as a between prior"
            )
        for each in firsts:
            if law.scales and len(law.scales) != len(each.siblings):
                raise InputError(
                    f"the covariance prior {law_text(law, term)!r} has "
                    f"{several(len(law.scales), 'scale')}, but the term of {each.factor!r} has "
                    f"{several(len(each.siblings), 'column')}: {listed(each.siblings)}"
                )
            if each.covariance:
                laws[each.covariance] = law._replace(centred=law.centred and ONE in each.siblings)
            else:
                laws[each.name] = variance_laws(law)[0]
    return laws


def in_use(parameters: Sequence[Parameter], laws: Laws) -> Laws:
    """Those of these laws that make up the prior, in the order of the parameters."""
    found: dict[str, Law] = {}
    for each in parameters:
        joint = laws[each.covariance] if each.covariance else None
        if each.covariance and isinstance(joint, CovarianceLaw):
            found[each.covariance] = joint
            if joint.family != "lkj" or each.kind == "correlation":
                continue
        found[each.name] = laws[each.name]
    return found


def own_laws(parameters: Sequence[Parameter], laws: Laws) -> dict[str, Law]:
    """The law of each variance and coefficient by itself, where it has a known one."""
    found = {each.name: laws[each.name] for each in parameters if each.name in laws}
    for each in parameters:
        joint = laws.get(each.covariance or "")
        if each.is_variance and isinstance(joint, CovarianceLaw) and joint.scales:
            if joint.centred and each.columns == (ONE,):
                continue  # its law is that of the intercept at the columns' means
            found[each.name] = variance_laws(joint)[each.siblings.index(each.columns[0])]
    return found


def given_laws(parameters: Sequence[Parameter], prior: Mapping[str, Any]) -> dict[str, Law]:
    """The laws that `prior` sets, by parameter. One for a term comes before one for all."""
    laws: dict[str, Law] = {}
    parts = given_parts(prior)
    covariances = parts.pop("covariance", {})
    for part, by_term in parts.items():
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
    laws |= _given_covariances(parameters, covariances)
    singled_out = (term for term in parts.get("between", {}) if term != ALL)
    named = {each for term in singled_out for each in _named(term, parameters)}
    for each in parameters:
        if each.kind != "between" or each.name not in laws or not each.covariance:
            continue
        # Laws for the standard deviations leave the correlations to LKJ, as in brms.
        joint = laws.setdefault(each.covariance, CovarianceLaw("lkj", 1.0))
        if isinstance(joint, CovarianceLaw) and joint.family != "lkj":
            if each in named:
                raise InputError(
                    f"the between prior names {each.term!r}, whose law {joint.family} already "
                    f"sets; give '{each.factor} ~ lkj(1)' as its covariance prior, or drop one"
                )
            del laws[each.name]
    return laws


def as_words(parameters: Sequence[Parameter], laws: Laws) -> dict[str, Any]:
    """The mapping that `given_laws` reads back as these laws."""
    words: dict[str, Any] = {"between": [], "within": None, "mu": None, "beta": []}
    for each in (x for x in parameters if x.name in laws):
        if each.term:
            words[part_of(each)].append(law_text(laws[each.name], each.term))
        else:
            words[part_of(each)] = law_text(laws[each.name])
    joint = [(name, law) for name, law in laws.items() if isinstance(law, CovarianceLaw)]
    if joint:
        words["covariance"] = [law_text(law, name[len("covariance[") : -1]) for name, law in joint]
    return words
