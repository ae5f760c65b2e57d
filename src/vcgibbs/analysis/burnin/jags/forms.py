"""The two ways of writing a model in JAGS, and the steps that JAGS 4.3 then takes.

Without its glm module JAGS draws each node from its conditional law, if that is conjugate. It takes
the effects first, each factor before those in its prior mean, and otherwise follows the order of
the model file's lines.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, permutations
from typing import NamedTuple

from vcgibbs.model.design import CoefficientLaw, Law, Laws, is_nested
from vcgibbs.model.parameters import INTERCEPT, Parameter
from vcgibbs.model.prior import VarianceLaw, is_inverse_gamma
from vcgibbs.problem.record import Problem

FORMS = ("three_block", "mu_plus_b")  # centred, and as a sum of terms
ROWS = None  # a term's place if it is in the mean of the observations


class Form(NamedTuple):
    """Where each term stands in a model file.

    Attributes:
        factors: With children before their parents, which is the order of their updates.
        places: For each factor, the factor in whose prior mean it stands, or ROWS.
        intercept_place: The same for the intercept.
    """

    sampler: str
    factors: tuple[str, ...]
    places: dict[str, str | None]
    intercept_place: str | None


def form_of(problem: Problem, sampler: str) -> Form:
    """Centred, a factor stands in the mean of the first later factor that is nested in it."""
    centred = sampler == "three_block"
    places: dict[str, str | None] = {problem.posterior.parameters[0].term: ROWS}
    if problem.design:
        every = problem.design.terms
        ordered = sorted(every, key=lambda child: sum(is_nested(child, x) for x in every))
        places = {
            parent.name: next(
                (child.name for child in ordered[i + 1 :] if centred and is_nested(child, parent)),
                ROWS,
            )
            for i, parent in enumerate(ordered)
        }
    return Form(sampler, tuple(places)[::-1], places, next(iter(places)) if centred else ROWS)


def is_half_t(law: Law) -> bool:
    return isinstance(law, VarianceLaw) and law.power > 0


def can_be_conjugate(laws: Laws) -> bool:
    """Can every step be made conjugate, with an auxiliary variable for each half-t?"""
    return all(
        is_half_t(law) or (is_inverse_gamma(law) and law.shape >= 0)
        if isinstance(law, VarianceLaw)
        else math.isinf(law.freedom)
        for law in laws.values()
    )


def is_textbook(laws: Laws) -> bool:
    """Proper gamma and normal priors: those that people write, and JAGS finds conjugate."""
    return all(
        is_inverse_gamma(law) and min(law.shape, law.scale) > 0
        if isinstance(law, VarianceLaw)
        else isinstance(law, CoefficientLaw)
        and law.freedom == math.inf > law.variance
        and not law.centred
        for law in laws.values()
    )


def _place(form: Form, parameter: Parameter) -> str | None:
    """The one term of the likelihood that reads this parameter."""
    if parameter.name == INTERCEPT:
        return form.intercept_place
    return parameter.term if parameter.kind == "between" else ROWS


def _step(problem: Problem, form: Form, parameter: Parameter, centred: bool, plain: bool) -> str:
    if parameter.is_variance:
        auxiliary = "_auxiliary" * (is_half_t(problem.laws[parameter.name]) and not plain)
        term = f"[{parameter.term}]" if problem.design and parameter.term else ""
        return f"{parameter.kind}{auxiliary}{term}"
    if parameter.name != INTERCEPT:
        return f"{'centred' if centred else 'beta'}[{parameter.term}]"
    if form.intercept_place is ROWS:
        return "shift"
    return f"slide[mu>{form.intercept_place}]" if problem.design else "mu"


def _orders_of_effects(problem: Problem, form: Form) -> Iterator[list[str]]:
    if not problem.design:  # the one-way engine draws them itself
        yield []
        return
    for order in permutations(form.factors):
        places = [form.places[name] for name in order]
        if all(place is ROWS or place in order[:i] for i, place in enumerate(places)):
            yield [
                f"effects[{name}]" if place is ROWS else f"slide[{name}>{place}]"
                for name, place in zip(order, places, strict=True)
            ]


def orders(
    problem: Problem, form: Form, *, ours: bool = False, plain: bool = False
) -> Iterator[str]:
    """Each different chain that the order of the lines can give, that of our own files first.

    Steps that read different terms of the likelihood commute, so only the order within a term
    matters. `ours` has the covariates about their means, as our files do, and `plain` has no
    auxiliary steps.
    """
    centred = ours and INTERCEPT in problem.laws
    parameters, by_term = list(problem.posterior.parameters), defaultdict(list)
    if problem.design:  # its chains meet sooner if the coefficients follow the effects
        parameters.sort(key=lambda each: each.is_variance)
    for parameter in parameters:
        by_term[_place(form, parameter)].append(parameter)

    def within_terms(terms: list[list[Parameter]]) -> Iterator[tuple[Parameter, ...]]:
        # Lazily, as itertools.product would first list the orders of many coefficients.
        if not terms:
            yield ()
            return
        for first in permutations(terms[0]):
            yield from ((*first, *rest) for rest in within_terms(terms[1:]))

    rearranged = within_terms(list(by_term.values()))
    next(rearranged)  # which is the files' order, but for steps that commute
    for lines in chain([tuple(parameters)], rearranged):
        steps = [_step(problem, form, parameter, centred, plain) for parameter in lines]
        for effects in _orders_of_effects(problem, form):
            yield "+".join([*effects, *steps])
