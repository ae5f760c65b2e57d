"""A model, its data and its initial values, as JAGS reads them.

Nodes are numbered, so that no name or label of the user's is ever code. Names stand in comments.
"""

import math
from typing import NamedTuple

import numpy as np

from vcgibbs.analysis.burnin.jags.chains import Recipe, first_law
from vcgibbs.analysis.burnin.jags.forms import ROWS, Form
from vcgibbs.errors import InputError
from vcgibbs.model.data import Array
from vcgibbs.model.design import CoefficientLaw, Design, Term
from vcgibbs.model.parameters import INTERCEPT, Parameter, are_group_means
from vcgibbs.model.prior import ON_SD, VarianceLaw, is_inverse_gamma
from vcgibbs.problem.record import Problem

NOTHING = 1e-300  # JAGS has no improper laws, and this is 0 to the last digit of any sum
WIDE = 1e6  # times its initial value: the limit that stands for none on a flat variance
Values = dict[str, Array | float]


class ModelFile(NamedTuple):
    """The text of the model, what it reads, and by parameter the node to monitor."""

    text: str
    data: Values
    initial: Values
    nodes: dict[str, str]


class _Part(NamedTuple):
    lines: list[str]
    initial: Values


def _number(value: float) -> str:
    return f"{value:.17g}" if float(f"{value:.15g}") != value else f"{value:.15g}"


def _design(problem: Problem) -> Design:
    """The one-way model is written on its group means, which give the same chain as its rows."""
    if problem.design:
        return problem.design
    if not (groups := problem.groups):
        raise InputError("a design without data has no files to write")
    count, name = len(groups.sizes), problem.posterior.parameters[0].term
    factor = Term(name, groups.labels, np.arange(count))
    return Design(groups.offsets, groups.origin, np.ones((count, 1)), (INTERCEPT,), (factor,))


def _suffixes(design: Design) -> dict[str, str]:
    several = len(design.factors) > 1
    return {factor.name: str(i) * several for i, factor in enumerate(design.terms, 1)}


def _variance(name: str, law: VarianceLaw, initial: float) -> _Part:
    """`name` is such as between1. It gets a precision and a variance."""
    precision, derived = f"{name}_precision", f"{name}_variance <- 1 / {name}_precision"
    if law.power:
        freedom, auxiliary = 2 * law.power - 1, f"{name}_auxiliary"
        lines = [
            f"{precision} ~ dgamma({_number(freedom / 2)}, {_number(freedom)} * {auxiliary})",
            f"{auxiliary} ~ dgamma(0.5, {_number(freedom / law.knee)})  # a half-t on the sd",
        ]
        start = first_law(law, initial).scale / freedom
        return _Part([*lines, derived], {precision: 1 / initial, auxiliary: start})
    if is_inverse_gamma(law) and law.shape >= 0:
        shape, rate = (_number(max(x, NOTHING)) for x in (law.shape, law.scale))
        return _Part([f"{precision} ~ dgamma({shape}, {rate})", derived], {precision: 1 / initial})
    if law.scale > 0:
        raise InputError(f"JAGS has no inverse gamma law with a shape of {law.shape:g}")
    # The rest are drawn as a power of the variance: its sd, or the power in which it is flat.
    power = -law.shape
    node = f"{name}_sd" if law.shape == ON_SD else f"{name}_flat"
    if law.quadratic:
        prior = f"dnorm(0, {_number(2 * law.quadratic)}) T(0,)"
    elif law.linear:
        prior = f"dexp({_number(law.linear)})"
    else:
        high = law.high**power if math.isfinite(law.high) else WIDE * initial**power
        prior = f"dunif({_number(law.low**power)}, {_number(high)})"
    lines = [f"{node} ~ {prior}", f"{precision} <- pow({node}, {_number(-1 / power)})", derived]
    return _Part(lines, {node: initial**power})


def _coefficient(node: str, law: CoefficientLaw, offset: str = "") -> str:
    centre = _number(law.mean) + offset
    precision = _number(max(1 / law.variance, NOTHING))
    if math.isfinite(law.freedom):
        return f"{node} ~ dt({centre}, {precision}, {_number(law.freedom)})"
    return f"{node} ~ dnorm({centre}, {precision})"


def _coefficients(problem: Problem, design: Design, recipe: Recipe, means: Array) -> _Part:
    """The intercept is drawn where the covariates have their means, since that mixes faster."""
    names = [name for name in design.coefficients if name != INTERCEPT]
    slopes = {f"beta{i}": recipe.initial[name] for i, name in enumerate(names, 1)}
    laws = {name: x for name, x in problem.laws.items() if isinstance(x, CoefficientLaw)}
    lines = [
        f"{_coefficient(node, laws[name])}  # {name!a}"
        for node, name in zip(slopes, names, strict=True)
    ]
    if not design.has_intercept:
        return _Part(lines, dict(slopes))
    law, mu = laws[INTERCEPT], recipe.initial[INTERCEPT]
    if not slopes:
        return _Part([_coefficient("mu", law)], {"mu": mu})
    rise = " + ".join(f"{node} * x_mean[{i}]" for i, node in enumerate(slopes, 1))
    intercept = _coefficient("mu_centred", law, "" if law.centred else f" + {rise}")
    initial = {"mu_centred": mu + means @ list(slopes.values()), **slopes}
    return _Part([intercept, *lines, f"mu <- mu_centred - ({rise})"], initial)


def _likelihood(problem: Problem, design: Design, mean: str) -> tuple[list[str], Values]:
    data: Values = {"y": design.origin + design.y}
    if design.errors is not None:
        precision, data["se"] = "pow(se[n], -2)", design.errors
    elif problem.design or not problem.groups:
        precision = "within_precision"
    else:
        precision, data["size"] = "size[n] * within_precision", problem.groups.sizes
    lines = [f"for (n in 1:length(y)) {{ y[n] ~ dnorm({mean}, {precision}) }}"]
    if problem.groups and not problem.design:
        data["ss_within"] = max(problem.groups.ss_within, NOTHING)
        lines += ["ss_within ~ dgamma((sum(size) - length(size)) / 2, within_precision / 2)"]
        lines.insert(0, "# y holds the group means: with ss_within, all that the rows can say.")
    return lines, data


def _terms(design: Design, form: Form, place: Term | None, intercept: str) -> tuple[str, Values]:
    """The intercept and effects that stand in one mean, and the indices that they need."""
    suffix, name = _suffixes(design), place.name if place else ROWS
    terms = [intercept] * (design.has_intercept and form.intercept_place == name)
    data: Values = {}
    for factor in design.terms:
        if form.places[factor.name] != name:
            continue
        own = suffix[factor.name]
        if place:
            parents = np.empty(len(place.levels), int)
            parents[place.codes] = factor.codes
            data[f"parent{own}"] = 1 + parents
            terms.append(f"effect{own}[parent{own}[i]]")
        else:
            data[f"level{own}"] = 1 + factor.codes
            terms.append(f"effect{own}[level{own}[n]]")
    return " + ".join(terms) or "0", data


def _initial_effects(problem: Problem, design: Design, recipe: Recipe, intercept: float) -> Values:
    """A centred effect includes all that stands in its mean."""
    form, suffix = recipe.form, _suffixes(design)
    values: dict[str, Array] = {}
    factors = {factor.name: factor for factor in design.terms}
    for name in reversed(form.factors if recipe.effects else ()):
        by_row = recipe.effects[name][factors[name].codes]
        by_row = by_row - intercept * are_group_means(problem.posterior.parameters)
        by_row += intercept * (form.intercept_place == name)
        for parent in (x for x in form.factors if form.places[x] == name):
            by_row += values[parent][factors[parent].codes]
        values[name] = np.empty(len(factors[name].levels))
        values[name][factors[name].codes] = by_row
    return {f"effect{suffix[name]}": effects for name, effects in values.items()}


def _node(design: Design, parameter: Parameter) -> str:
    if parameter.is_variance:
        return parameter.kind + _suffixes(design).get(parameter.term, "") + "_variance"
    slopes = [name for name in design.coefficients if name != INTERCEPT]
    return "mu" if parameter.name == INTERCEPT else f"beta{1 + slopes.index(parameter.name)}"


def model_file(problem: Problem, recipe: Recipe) -> ModelFile:
    """Its lines are in the order that `forms.orders` gives first."""
    design, form = _design(problem), recipe.form
    nodes = {each.name: _node(design, each) for each in problem.posterior.parameters}
    x = design.x[:, int(design.has_intercept) :]
    means = x.mean(axis=0) * design.has_intercept
    intercept = "mu_centred" if x.size else "mu"
    mean, data = _terms(design, form, None, intercept)
    for i, column in enumerate(x.T, 1):
        data[f"x{i}"] = column - means[i - 1]
        mean += f" + beta{i} * x{i}[n]"
    if x.size and design.has_intercept:
        data["x_mean"] = means
    lines, observed = _likelihood(problem, design, mean)
    factors = {factor.name: factor for factor in design.terms}
    for name in form.factors:
        mean, indices = _terms(design, form, factors[name], intercept)
        own, count = _suffixes(design)[name], len(factors[name].levels)
        line = f"effect{own}[i] ~ dnorm({mean}, between{own}_precision)"
        lines.append(f"for (i in 1:{count}) {{ {line} }}  # {name!a}")
        data |= indices
    parts = [
        _variance(nodes[name].removesuffix("_variance"), law, recipe.initial[name])
        for name in nodes
        if isinstance(law := problem.laws[name], VarianceLaw)
    ]
    parts.insert(0 if problem.design else len(parts), _coefficients(problem, design, recipe, means))
    initial = {node: value for part in parts for node, value in part.initial.items()}
    initial |= _initial_effects(problem, design, recipe, float(initial.get(intercept, 0.0)))
    lines += [line for part in parts for line in part.lines]
    text = "model {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"
    return ModelFile(text, observed | data, initial, nodes)


def dump(values: Values) -> str:
    """In the format of R's dump."""
    columns = {name: ", ".join(map(_number, np.ravel(x).tolist())) for name, x in values.items()}
    return "".join(f'"{name}" <- c({numbers})\n' for name, numbers in columns.items())
