"""The data and the prior, as the JSON output of every command gives them."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from vcgibbs.model.design import Design, is_nested
from vcgibbs.model.laws import as_mapping, as_one_way, law_text
from vcgibbs.model.parameters import ONE_WAY, Parameter, reported
from vcgibbs.problem.given_prior import as_words
from vcgibbs.problem.record import Problem


def _count(number: float) -> int:
    """1e24 as it was written, and not as its nearest double."""
    return round(Decimal(str(number)))


def _some(labels: Sequence[str]) -> list[str]:
    return [label.strip() for label in (*labels[:4], *labels[4:][-4:])]


def _factors(design: Design) -> dict[str, dict[str, Any]]:
    """Each factor's levels, and how it lies against each of the others."""
    nested = {(a.name, b.name): is_nested(a, b) for a in design.terms for b in design.terms}
    names = list(dict.fromkeys(design.factors))
    return {
        name: {
            "levels": len(levels),
            "some_labels": _some(levels),
            "nested_in": [x for x in names if x != name and nested[name, x]],
            "crossed_with": [x for x in names if not (nested[name, x] or nested[x, name])],
        }
        for name, levels, *_ in design.terms
    }


def _prior(problem: Problem) -> dict[str, Any]:
    """In a form that `prior=` reads back: with the six numbers, if the model has them."""
    if problem.design:
        return as_words(problem.posterior.parameters, problem.laws)
    return as_mapping(as_one_way(*(problem.laws[each.name] for each in ONE_WAY)))


def describe(problem: Problem) -> dict[str, Any]:
    """What the JSON output of every command says of the data and the prior."""
    design, data = problem.design, problem.data
    parameters: Sequence[Parameter] = problem.posterior.parameters
    varying = problem.predictors.random if problem.predictors else ()
    categories = {k: x for each in varying for k, x in each.predictors.coding.categories.items()}
    categories |= problem.coding.categories if problem.coding else {}
    labels = next(iter(problem.levels.values()), [])
    return {
        "data": {
            "groups": _count(problem.first_levels),
            "observations": _count(problem.observations),
            "dropped": problem.dropped,
            "ss_between": data.ss_between if data else None,
            "ss_within": data.ss_within if data else None,
        },
        "columns": {role: list(names) for role, names in problem.columns._asdict().items()},
        "some_labels": _some(labels),
        "formula": problem.formula,
        "factors": _factors(design) if design else None,
        "categories": {
            name: each._asdict() | {"levels": list(each.levels)}
            for name, each in categories.items()
        },
        "dropped_coefficients": list(problem.predictors.dropped if problem.predictors else ()),
        "parameters": {each.name: each.label for each in reported(parameters)},
        "prior": _prior(problem),
        "laws": {name: law_text(law) for name, law in problem.laws.items()},
        "default_prior": len(problem.defaults) == len(problem.laws),
        "default_parts": list(problem.default_parts),
        "default_laws": list(problem.defaults),
        "notes": list(problem.notes),
        "warnings": problem.warnings,
    }
