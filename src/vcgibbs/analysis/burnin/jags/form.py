"""The two ways of writing a model in JAGS, and exact draws of the nodes as they are written.

A fitted value is a sum of *summands*: each coefficient, and each column of each term's effects. As
`mu_plus_b` they all stand in the mean of the rows. As `three_block` a summand stands, if it can, in
the prior mean of a finer one that multiplies the same column, whose node then includes it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from vcgibbs.errors import InputError
from vcgibbs.model.data import Array
from vcgibbs.model.design import Design, Term, is_constant_within, is_nested
from vcgibbs.model.parameters import INTERCEPT, are_group_means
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
        centres: What is taken from each column of X. The intercept's node is the fit there.
        summands: The coefficients, and then the terms, each before those that are nested in it.
    """

    design: Design
    sizes: Array
    centres: Array
    summands: list[Summand]


class States(NamedTuple):
    """Exact draws of all that a chain holds. Each array has a row a draw.

    Attributes:
        parameters: By name.
        summands: Each summand's node, with a column a level.
        precisions: Each term's, as a matrix.
    """

    parameters: dict[str, Array]
    summands: list[Array]
    precisions: list[Array]


def _rows(problem: Problem) -> tuple[Design, Array]:
    if problem.design:
        return problem.design, np.ones(problem.design.observations)
    if not (groups := problem.groups):
        raise InputError("a design without data has no files to write")
    count, name = len(groups.sizes), problem.posterior.parameters[0].term
    factor = Term(name, groups.labels, np.arange(count))
    means = Design(groups.offsets, groups.origin, np.ones((count, 1)), (INTERCEPT,), (factor,))
    return means, groups.sizes


def _homes(design: Design, summands: list[Summand], summand: int) -> Iterator[int]:
    own = summands[summand]
    for i, other in enumerate(summands[summand + 1 :], summand + 1):
        if other.term is None or not np.array_equal(own.column, other.column):
            continue
        if is_constant_within(own.codes, design.terms[other.term]):
            yield i


def form_of(problem: Problem, sampler: str) -> Form:
    """Covariates are taken about their means, since that mixes faster."""
    design, sizes = _rows(problem)
    centres = np.zeros(len(design.coefficients))
    if design.has_intercept:
        centres[1:] = design.x[:, 1:].mean(axis=0)
    one_level = np.zeros(len(sizes), int)
    summands = [Summand(None, j, one_level, x) for j, x in enumerate((design.x - centres).T)]
    depths = [sum(is_nested(term, other) for other in design.terms) for term in design.terms]
    for t in np.argsort(depths, kind="stable").tolist():
        summands.append(Summand(t, 0, design.terms[t].codes, np.ones(len(sizes))))
    if sampler == "three_block":
        summands = [
            x._replace(home=next(_homes(design, summands, i), None)) for i, x in enumerate(summands)
        ]
    return Form(design, sizes, centres, summands)


def parents(summand: Summand, home: Summand) -> Array:
    """For each level of a summand's home, the summand's own level in which it lies."""
    found = np.empty(home.codes.max() + 1, int)
    found[home.codes] = summand.codes
    return found


def draw_states(problem: Problem, form: Form, count: int, rng: Generator) -> States:
    """Independent draws from the posterior."""
    posterior, design = problem.posterior, form.design
    draws = posterior.draw(count, rng)
    effects = list(posterior.draw_effects(draws, rng).values())
    parameters = {each.name: x for each, x in zip(posterior.parameters, draws.T, strict=True)}
    if are_group_means(posterior.parameters):
        effects = [effects[0] - parameters[INTERCEPT][:, None]]
    coefficients = draws[:, draws.shape[1] - len(design.coefficients) :].copy()
    if design.has_intercept:
        coefficients[:, 0] += coefficients @ form.centres
    values = [
        coefficients[:, [summand.position]] if summand.term is None else effects[summand.term]
        for summand in form.summands
    ]
    for i, summand in enumerate(form.summands):
        if summand.home is not None:
            inherited = values[i][:, parents(summand, form.summands[summand.home])]
            values[summand.home] = values[summand.home] + inherited
    precisions = [1 / draws[:, t, None, None] for t in range(len(design.terms))]
    return States(parameters, values, precisions)
