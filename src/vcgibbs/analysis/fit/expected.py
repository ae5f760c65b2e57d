"""Rows' expected responses, given draws. Arrays here have the draw as their last axis.

`values` are draws of the parameters, indexed (parameter, draw). A factor's effects are indexed
(column, level, draw), are about 0, and have the levels of its `Membership`.
"""

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.random import Generator

from vcgibbs.analysis.fit.cases import Cases
from vcgibbs.model.data import Array
from vcgibbs.model.parameters import are_group_means
from vcgibbs.problem.record import Problem

CELLS = 2**21  # in an array that is only a step on the way


def parts(count: int, width: int) -> Iterator[slice]:
    """Slices of so many things, each of which takes `width` cells."""
    size = max(1, CELLS // width)
    return (slice(first, first + size) for first in range(0, count, size))


def variances_of(problem: Problem, factor: str) -> dict[str, int]:
    """For each of a factor's columns: the name of its effects, and the place of its variance."""
    parameters = enumerate(problem.posterior.parameters)
    return {x.term: i for i, x in parameters if x.kind == "between" and x.factor == factor}


def covariance_roots(problem: Problem, factor: str, values: Array) -> Array:
    """Square roots of the covariance of a level's effects, indexed (draw, column, ·)."""
    parameters, places = problem.posterior.parameters, [*variances_of(problem, factor).values()]
    columns = [parameters[i].columns[0] for i in places]
    correlations = np.tile(np.eye(len(columns)), (values.shape[1], 1, 1))
    for each, drawn in zip(parameters, values, strict=True):
        if each.kind == "correlation" and each.factor == factor:
            correlations[:, columns.index(each.columns[1]), columns.index(each.columns[0])] = drawn
    sizes, axes = np.linalg.eigh(correlations)  # Cholesky's would fail at a correlation of 1
    return np.sqrt(values[places]).T[..., None] * axes * np.sqrt(sizes.clip(0))[:, None]


def effect_count(cases: Cases) -> int:
    """How many effects the rows depend on."""
    return sum((len(x.old) + len(x.new)) * x.z.shape[1] for x in cases.factors.values())


def effects_of(
    problem: Problem,
    cases: Cases,
    values: Array,
    rng: Generator,
    drawn: Mapping[str, Array] | None = None,
) -> dict[str, Array]:
    """By factor. Old levels have their posterior, or are those already `drawn`; new are fresh."""
    posterior, count = problem.posterior, values.shape[1]
    which = {name: np.zeros(0, np.intp) for name in problem.effect_sets}
    for factor, own in cases.factors.items():
        which |= dict.fromkeys(variances_of(problem, factor), own.old)
    if drawn:
        old = {name: x.reshape(count, -1)[:, which[name]] for name, x in drawn.items()}
    elif any(map(len, which.values())):
        old = posterior.draw_effects(values.T, rng, which)
    else:
        old = dict.fromkeys(which, np.zeros((count, 0)))
    found, centre = {}, values[-1] if are_group_means(posterior.parameters) else 0
    for factor, own in cases.factors.items():
        width, known = own.z.shape[1], len(own.old)
        effects = found[factor] = np.empty((width, known + len(own.new), count))
        for column, name in zip(effects, variances_of(problem, factor), strict=True):
            np.subtract(old.pop(name).T, centre, out=column[:known])
        if own.new:
            noise = rng.standard_normal((count, width, len(own.new)))
            effects[:, known:] = np.moveaxis(
                covariance_roots(problem, factor, values) @ noise, 0, 2
            )
    return found


def expected(cases: Cases, values: Array, effects: Mapping[str, Array], rows: slice) -> Array:
    """Of some rows, indexed (row, draw)."""
    total = cases.x[rows] @ values[-cases.x.shape[1] :] + cases.offset[rows, None]
    for factor, own in cases.factors.items():
        for z, column in zip(own.z[rows].T, effects[factor], strict=True):
            total += z[:, None] * column[own.codes[rows]]
    return total


def residual_sds(problem: Problem, cases: Cases, values: Array, rows: slice) -> Array | None:
    """They broadcast to (row, draw). None if the rows should have their own, and have not."""
    if problem.errors:
        return None if cases.errors is None else cases.errors[rows, None]
    kinds = [each.kind for each in problem.posterior.parameters]
    return np.sqrt(values[[kinds.index("within")]])
