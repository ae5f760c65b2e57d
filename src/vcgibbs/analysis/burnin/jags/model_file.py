"""A model, its data and its initial values, as JAGS reads them.

Nodes are numbered, so that no name or label of the user's is ever code. Names stand in comments.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.random import Generator

from vcgibbs.analysis.burnin.jags.covariances import covariance_prior
from vcgibbs.analysis.burnin.jags.form import Form, States, Summand, column_means, parents
from vcgibbs.analysis.burnin.jags.priors import (
    NOTHING,
    Lines,
    coefficient_prior,
    joined,
    number,
    variance_prior,
)
from vcgibbs.model.covariance import CovarianceLaw, pairs
from vcgibbs.model.data import Array
from vcgibbs.model.design import CoefficientLaw, Laws
from vcgibbs.model.parameters import INTERCEPT
from vcgibbs.model.prior import VarianceLaw
from vcgibbs.reading.draws.numbered import effects_node, parameter_nodes

FEW_LEVELS = 100  # a factor's effects are saved if it has no more


def _numbered(form: Form, term: int) -> str:
    return str(term + 1) if len(form.design.terms) > 1 else ""


def _node(form: Form, summand: Summand, level: str = "") -> str:
    """For effects, `level` is the index of a level."""
    if summand.term is not None:
        column = f", {summand.position + 1}" * (len(form.term_centres[summand.term]) > 1)
        return f"effect{_numbered(form, summand.term)}[{level}{column}]"
    if not form.design.has_intercept:
        return f"coefficient{summand.position + 1}"
    if summand.position:
        return f"coefficient{summand.position}"
    return "mu_centred" if form.centres.any() else "mu"


def _combination(nodes: Sequence[str], weights: Array) -> str:
    return " + ".join(f"{x} * {number(c)}" for x, c in zip(nodes, weights, strict=True) if c)


def _likelihood(form: Form) -> Lines:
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
    elif form.ss_within is not None:
        precision, data["size"] = "size[n] * within_precision", form.sizes
        data["ss_within"] = np.array([max(form.ss_within, NOTHING)])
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


def saved_effects(form: Form) -> dict[int, list[str]]:
    """By term, if its levels are few: the node that holds each column's effects as deviations."""
    terms = form.design.terms
    count = sum(len(term.columns) for term in terms)
    nodes = (effects_node(i, count) for i in range(count))
    every = {t: [next(nodes) for _ in term.columns] for t, term in enumerate(terms)}
    return {t: own for t, own in every.items() if len(terms[t].levels) <= FEW_LEVELS}


def _stem(form: Form, t: int) -> str:
    """Of the nodes of a term's prior."""
    first, *others = form.own_parameters(t)[0]
    if others:
        return f"term{_numbered(form, t)}"
    return parameter_nodes(form.design.parameters)[first.name].removesuffix("_variance")


def _effects(form: Form, t: int, starts: States) -> Lines:
    term, node, own = form.design.terms[t], f"effect{_numbered(form, t)}", form.of_term(t)
    means, indices = zip(*(_prior_mean(form, i) for i in own), strict=True)
    precision, values = f"{_stem(form, t)}_precision", [starts.summands[i] for i in own]
    if len(own) == 1:
        body, initial = [f"{node}[i] ~ dnorm({means[0]}, {precision})"], values[0]
    else:
        body = [f"{node}_mean[i, {j}] <- {mean}" for j, mean in enumerate(means, 1)]
        body.append(f"{node}[i, 1:{len(own)}] ~ dmnorm({node}_mean[i, ], {precision})")
        initial = np.stack(values, axis=-1)
    if saved := saved_effects(form).get(t):
        deviations = [
            _node(form, form.summands[i], "i") + ("" if mean == "0" else f" - ({mean})")
            for i, mean in zip(own, means, strict=True)
        ]
        if rise := _combination([f"{x}[i]" for x in saved], form.term_centres[t]):
            deviations[0] += f" - ({rise})"
        body += [f"{x}[i] <- {value}" for x, value in zip(saved, deviations, strict=True)]
    name = f"{', '.join(term.columns)} | {term.name}"
    text = [f"for (i in 1:{len(term.levels)}) {{  # {name!a}", *(f"  {x}" for x in body), "}"]
    return Lines(text, {node: initial}, {x: y for each in indices for x, y in each.items()})


def _coefficients(laws: Laws, form: Form, starts: States, rng: Generator) -> Iterator[Lines]:
    names = form.design.coefficients
    nodes = [_node(form, summand) for summand in form.summands[: len(names)]]
    values = np.array([each[:, 0] for each in starts.summands[: len(names)]])
    for name, node, own in zip(names, nodes, values, strict=True):
        law, excess = laws[name], np.zeros(len(names))  # of the node over what its law is about
        assert isinstance(law, CoefficientLaw)
        if name == INTERCEPT:
            excess = form.centres - column_means(form.design.x) * law.centred
        prior = coefficient_prior(
            node, law, own - excess @ values, rng, _combination(nodes, excess)
        )
        prior.text[0] += f"  # {name!a}"
        prior.initial[node] = own
        yield prior
    if rise := _combination(nodes, form.centres):
        yield Lines([f"mu <- mu_centred - ({rise})"], {}, {})


def _reported(form: Form, t: int) -> Lines:
    """The variances and correlations of a term's columns as the user has them."""
    nodes, (variances, correlations) = (
        parameter_nodes(form.design.parameters),
        form.own_parameters(t),
    )
    stem, text, data = _stem(form, t), [], {}
    matrix, names = f"{stem}_covariance", [nodes[each.name] for each in variances]
    if form.term_centres[t].any():
        back = data[f"{stem}_back"] = np.eye(len(names))
        back[0] -= form.term_centres[t]
        text.append(f"{stem}_uncentred <- {stem}_back %*% {matrix} %*% t({stem}_back)")
        matrix = f"{stem}_uncentred"
    text += [f"{name} <- {matrix}[{j}, {j}]" for j, name in enumerate(names, 1)]
    for (i, j), each in zip(pairs(len(names)), correlations, strict=True):
        entry = f"{matrix}[{i + 1}, {j + 1}]"
        text.append(f"{nodes[each.name]} <- {entry} / sqrt({names[i]} * {names[j]})")
    return Lines(text, {}, data)


def _variances(
    laws: Laws, form: Form, starts: States, typical: States, rng: Generator
) -> Iterator[Lines]:
    parameters = form.design.parameters
    for t, draws in enumerate(zip(starts.covariances, typical.covariances, strict=True)):
        own = form.own_parameters(t)[0]
        if isinstance(joint := laws.get(own[0].covariance or ""), CovarianceLaw):
            singly = [law for x in own if isinstance(law := laws.get(x.name), VarianceLaw)]
            yield covariance_prior(_stem(form, t), joint, singly, *draws, rng)
            yield _reported(form, t)
    for each, (name, node) in zip(parameters, parameter_nodes(parameters).items(), strict=True):
        if not each.covariance and isinstance(law := laws[name], VarianceLaw):
            stem = node.removesuffix("_variance")
            yield variance_prior(stem, law, starts.parameters[name], typical.parameters[name], rng)
            yield Lines([f"{node} <- 1 / {stem}_precision"], {}, {})


def model_file(laws: Laws, form: Form, starts: States, typical: States, rng: Generator) -> Lines:
    """Chains begin at `starts`. Other draws, the `typical` ones, set the units of slice steps."""
    pieces = [
        _likelihood(form),
        *(_effects(form, t, starts) for t in range(len(form.design.terms))),
        *_coefficients(laws, form, starts, rng),
        *_variances(laws, form, starts, typical, rng),
    ]
    whole = joined(pieces)
    return whole._replace(text=["model {", *(f"  {line}" for line in whole.text), "}"])


def dump(values: Mapping[str, Array]) -> str:
    """In the format of R's dump."""
    lines = []
    for name, array in values.items():
        text = f"c({', '.join(map(number, np.ravel(array, order='F').tolist()))})"
        if np.ndim(array) > 1:
            text = f"structure({text}, .Dim = c({', '.join(map(str, array.shape))}))"
        lines.append(f'"{name}" <- {text}\n')
    return "".join(lines)
