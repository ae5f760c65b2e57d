"""A model, its data and its initial values, as JAGS reads them.

Nodes are numbered, so that no name or label of the user's is ever code. Names stand in comments.
"""

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.random import Generator

from vcgibbs.analysis.burnin.jags.form import Form, States, Summand, parents
from vcgibbs.analysis.burnin.jags.priors import (
    NOTHING,
    Lines,
    coefficient_prior,
    number,
    variance_prior,
)
from vcgibbs.model.data import Array
from vcgibbs.model.design import CoefficientLaw
from vcgibbs.model.prior import VarianceLaw
from vcgibbs.problem.record import Problem
from vcgibbs.reading.draws.numbered import effects_node, parameter_nodes

FEW_LEVELS = 100  # a factor's effects are saved if it has no more


def _numbered(form: Form, term: int) -> str:
    return str(term + 1) if len(form.design.terms) > 1 else ""


def _node(form: Form, summand: Summand, level: str = "") -> str:
    """For effects, `level` is the index of a level."""
    if summand.term is not None:
        return f"effect{_numbered(form, summand.term)}[{level}]"
    if not form.design.has_intercept:
        return f"coefficient{summand.position + 1}"
    if summand.position:
        return f"coefficient{summand.position}"
    return "mu_centred" if form.centres.any() else "mu"


def _likelihood(problem: Problem, form: Form) -> Lines:
    design, added, covariates = form.design, [], 0
    data = {"y": design.origin + design.y}
    for summand in form.summands:
        if summand.home is not None:
            continue
        level = ""
        if summand.term is not None:
            level = f"level{_numbered(form, summand.term)}"
            data[level] = 1 + summand.codes
        added.append(_node(form, summand, f"{level}[n]"))
        if (summand.column != 1).any():
            covariates += 1
            data[f"x{covariates}"] = summand.column
            added[-1] += f" * x{covariates}[n]"
    text, precision = [], "within_precision"
    if design.errors is not None:
        precision, data["se"] = "pow(se[n], -2)", design.errors
    elif groups := problem.groups:
        precision, data["size"] = "size[n] * within_precision", form.sizes
        data["ss_within"] = np.array([max(groups.ss_within, NOTHING)])
        text = [
            "# y holds the group means: with ss_within, all that the rows can say.",
            "ss_within ~ dgamma((sum(size) - length(size)) / 2, within_precision / 2)",
        ]
    text.append(f"for (n in 1:length(y)) {{ y[n] ~ dnorm({' + '.join(added)}, {precision}) }}")
    return Lines(text, {}, data)


def _prior_mean(form: Form, home: int) -> tuple[str, dict[str, Array]]:
    """Of a summand's effect in level i, with the indices that it needs."""
    own, added, data = form.summands[home], [], {}
    for summand in form.summands:
        if summand.home != home:
            continue
        index = ""
        if summand.term is not None and own.term is not None:
            index = f"level{summand.term + 1}_of_{own.term + 1}"
            data[index] = 1 + parents(summand, own)
        added.append(_node(form, summand, f"{index}[i]"))
    return " + ".join(added) or "0", data


def saved_effects(form: Form) -> dict[int, str]:
    """By term, the node that holds its effects as deviations, if they are few."""
    terms = form.design.terms
    few = [t for t, term in enumerate(terms) if len(term.levels) <= FEW_LEVELS]
    return {t: effects_node(t, len(terms)) for t in few}


def _effects(form: Form, t: int, starts: States) -> Lines:
    term, own = form.design.terms[t], _numbered(form, t)
    (position,) = (i for i, summand in enumerate(form.summands) if summand.term == t)
    mean, data = _prior_mean(form, position)
    body = [f"effect{own}[i] ~ dnorm({mean}, between{own}_precision)"]
    if saved := saved_effects(form).get(t):
        body.append(f"{saved}[i] <- effect{own}[i]" + ("" if mean == "0" else f" - ({mean})"))
    text = [f"for (i in 1:{len(term.levels)}) {{  # {term.name!a}", *(f"  {x}" for x in body), "}"]
    return Lines(text, {f"effect{own}": starts.summands[position]}, data)


def _coefficients(problem: Problem, form: Form, starts: States, rng: Generator) -> Iterator[Lines]:
    names = form.design.coefficients
    nodes = [_node(form, summand) for summand in form.summands[: len(names)]]
    rise = " + ".join(f"{x} * {number(c)}" for x, c in zip(nodes, form.centres, strict=True) if c)
    for name, node, values in zip(names, nodes, starts.summands, strict=False):
        law = problem.laws[name]
        assert isinstance(law, CoefficientLaw)
        if node == "mu_centred" and not law.centred:
            prior = coefficient_prior(node, law, starts.parameters[name], rng, rise)
        else:
            prior = coefficient_prior(node, law, values[:, 0], rng)
        prior.text[0] += f"  # {name!a}"
        prior.initial[node] = values[:, 0]
        yield prior
    if rise:
        yield Lines([f"mu <- mu_centred - ({rise})"], {}, {})


def _variances(
    problem: Problem, starts: States, typical: States, rng: Generator
) -> Iterator[Lines]:
    for name, node in parameter_nodes(problem.posterior.parameters).items():
        if isinstance(law := problem.laws[name], VarianceLaw):
            stem = node.removesuffix("_variance")
            yield variance_prior(stem, law, starts.parameters[name], typical.parameters[name], rng)
            yield Lines([f"{node} <- 1 / {stem}_precision"], {}, {})


def model_file(
    problem: Problem, form: Form, starts: States, typical: States, rng: Generator
) -> Lines:
    """Chains begin at `starts`. Other draws, the `typical` ones, set the units of slice steps."""
    pieces = [
        _likelihood(problem, form),
        *(_effects(form, t, starts) for t in range(len(form.design.terms))),
        *_coefficients(problem, form, starts, rng),
        *_variances(problem, starts, typical, rng),
    ]
    return Lines(
        ["model {", *(f"  {line}" for each in pieces for line in each.text), "}"],
        {node: values for each in pieces for node, values in each.initial.items()},
        {name: values for each in pieces for name, values in each.data.items()},
    )


def dump(values: Mapping[str, Array]) -> str:
    """In the format of R's dump."""
    lines = []
    for name, array in values.items():
        text = f"c({', '.join(map(number, np.ravel(array, order='F').tolist()))})"
        if np.ndim(array) > 1:
            text = f"structure({text}, .Dim = c({', '.join(map(str, array.shape))}))"
        lines.append(f'"{name}" <- {text}\n')
    return "".join(lines)
