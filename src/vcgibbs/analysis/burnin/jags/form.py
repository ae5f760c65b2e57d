"""The two ways of writing a model in JAGS, and exact draws of the nodes as they are written.

A fitted value is a sum of *summands*: each coefficient, and each column of each term's effects. As
`mu_plus_b` they all stand in the mean of the rows. As `three_block` a summand stands, if it can, in
the prior mean of a finer one that multiplies the same column, whose node then includes it.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from vcgibbs.errors import InputError
from vcgibbs.model.covariance import CovarianceLaw, pairs
from vcgibbs.model.data import Array
from vcgibbs.model.design import Design, Laws, Term, is_constant_within, is_nested
from vcgibbs.model.parameters import INTERCEPT, Parameter, are_group_means, covariance_name
from vcgibbs.problem.record import Problem

FORMS = ("three_block", "mu_plus_b")


class Summand(NamedTuple):
    """One summand of the fitted values.

    Attributes:
        term: Its position in the formula; None for a coefficient.
        position: Among the term's columns, or among the coefficients.
        codes: Each row's level. A coefficient has just one.
        column: What it multiplies in each row.
        home: The position of the summand in whose prior mean it stands; None for the rows.
    """

    term: int | None
    position: int
    codes: Array
    column: Array
    home: int | None = None


class Form(NamedTuple):
    """A model as a file has it.

    Attributes:
        design: Its rows, or the means of its groups.
        sizes: How many observations each row stands for.
        ss_within: What the means leave out; None for rows.
        centres: What is taken from each column of X. The intercept's node is the fit there.
        term_centres: The same for each term's columns, and its effects' nodes.
        summands: The coefficients, and then the terms, each before those that are nested in it.
    """

    design: Design
    sizes: Array
    ss_within: float | None
    centres: Array
    term_centres: list[Array]
    summands: list[Summand]

    def of_term(self, term: int) -> list[int]:
        """The positions of its summands."""
        return [i for i, summand in enumerate(self.summands) if summand.term == term]

    def own_parameters(self, term: int) -> tuple[Sequence[Parameter], Sequence[Parameter]]:
        """A term's variances, and its correlations."""
        own = self.design.terms[term]
        found = [
            x for x in self.design.parameters if (x.factor, x.siblings) == (own.name, own.columns)
        ]
        return found[: len(own.columns)], found[len(own.columns) :]


class States(NamedTuple):
    """Exact draws of all that a chain holds. Each array has a row a draw.

    Attributes:
        parameters: By name.
        summands: Each summand's node, with a column a level.
        covariances: That of each term's nodes, as a matrix.
    """

    parameters: dict[str, Array]
    summands: list[Array]
    covariances: list[Array]


def _rows(problem: Problem) -> tuple[Design, Array, float | None]:
    if problem.design:
        return problem.design, np.ones(problem.design.observations), None
    if not (groups := problem.groups):
        raise InputError("a design without data has no files to write")
    count, name = len(groups.sizes), problem.posterior.parameters[0].term
    factor = Term(name, groups.labels, np.arange(count))
    means = Design(groups.offsets, groups.origin, np.ones((count, 1)), (INTERCEPT,), (factor,))
    return means, groups.sizes, groups.ss_within


def column_means(columns: Array) -> Array:
    """Of all but the first, which is an intercept. Equal columns get the very same mean."""
    return np.array([0, *(column.copy().mean() for column in columns.T[1:])])


def _centres_of(term: Term, laws: Laws) -> Array:
    """A term is written for the columns that its prior is about, which keeps that conjugate."""
    law = laws.get(covariance_name(term.name, term.columns))
    if isinstance(law, CovarianceLaw) and law.centred and term.values is not None:
        return column_means(term.values)
    return np.zeros(len(term.columns))


def _centres_of_x(design: Design, of_terms: Sequence[Summand]) -> Array:
    """Centred covariates mix faster, but one that a term has uncentred must match that."""
    if not design.has_intercept:
        return np.zeros(len(design.coefficients))
    free = [not any(np.array_equal(x, each.column) for each in of_terms) for x in design.x.T]
    return column_means(design.x) * free


def _homes(design: Design, summands: list[Summand], summand: int) -> Iterator[int]:
    own = summands[summand]
    for i, other in enumerate(summands[summand + 1 :], summand + 1):
        if other.term is None or not np.array_equal(own.column, other.column):
            continue
        if is_constant_within(own.codes, design.terms[other.term]):
            yield i


def form_of(problem: Problem, sampler: str) -> Form:
    design, sizes, ss_within = _rows(problem)
    term_centres, of_terms = [_centres_of(term, problem.laws) for term in design.terms], []
    depths = [sum(is_nested(term, other) for other in design.terms) for term in design.terms]
    for t in np.argsort(depths, kind="stable").tolist():
        term = design.terms[t]
        values = np.ones((len(sizes), 1)) if term.values is None else term.values - term_centres[t]
        of_terms += [Summand(t, j, term.codes, column) for j, column in enumerate(values.T)]
    centres, one_level = _centres_of_x(design, of_terms), np.zeros(len(sizes), int)
    summands = [Summand(None, j, one_level, x) for j, x in enumerate((design.x - centres).T)]
    summands += of_terms
    if sampler == "three_block":
        summands = [
            x._replace(home=next(_homes(design, summands, i), None)) for i, x in enumerate(summands)
        ]
    return Form(design, sizes, ss_within, centres, term_centres, summands)


def parents(summand: Summand, home: Summand) -> Array:
    """For each level of a summand's home, the summand's own level in which it lies."""
    found = np.empty(home.codes.max() + 1, int)
    found[home.codes] = summand.codes
    return found


def _covariances(form: Form, term: int, parameters: dict[str, Array]) -> Array:
    variances, correlations = form.own_parameters(term)
    sds, width = np.sqrt([parameters[each.name] for each in variances]).T, len(variances)
    found = sds[:, :, None] * sds[:, None, :]
    for (i, j), each in zip(pairs(width), correlations, strict=True):
        found[:, i, j] = found[:, j, i] = found[:, i, j] * parameters[each.name]
    to_nodes = np.eye(width)
    to_nodes[0] += form.term_centres[term]
    return to_nodes @ found @ to_nodes.T


def draw_states(problem: Problem, form: Form, count: int, rng: Generator) -> States:
    """Independent draws from the posterior."""
    posterior, design = problem.posterior, form.design
    draws = posterior.draw(count, rng)
    effects = list(posterior.draw_effects(draws, rng).values())
    parameters = {each.name: x for each, x in zip(posterior.parameters, draws.T, strict=True)}
    if are_group_means(posterior.parameters):
        effects = [effects[0] - parameters[INTERCEPT][:, None]]
    # By term, and under None for the coefficients: a node for each column.
    columns: dict[int | None, list[Array]] = {
        t: [effects.pop(0) for _ in term.columns] for t, term in enumerate(design.terms)
    }
    columns[None] = [parameters[name][:, None] for name in design.coefficients]
    for nodes, centres in zip(columns.values(), [*form.term_centres, form.centres], strict=True):
        if centres.any():
            nodes[0] = nodes[0] + np.tensordot(centres, np.array(nodes), 1)
    values = [columns[summand.term][summand.position] for summand in form.summands]
    for i, summand in enumerate(form.summands):
        if summand.home is not None:
            inherited = values[i][:, parents(summand, form.summands[summand.home])]
            values[summand.home] = values[summand.home] + inherited
    covariances = [_covariances(form, t, parameters) for t in range(len(design.terms))]
    return States(parameters, values, covariances)
