"""Seeded conflicts between a prior and the data, and how far a posterior is from brute force."""

import math

import numpy as np
from model.mixed.cases import factor

from vcgibbs.model.design import CoefficientLaw, Design
from vcgibbs.model.prior import ON_SD, VarianceLaw, half_t

LEVELS = np.array([0.025, 0.5, 0.975])
# Rows, the levels of each factor, and whether the second is nested in the first.
SHAPES = [
    (12, (3,), False),
    (60, (12,), False),
    (24, (4, 3), False),
    (48, (6, 4), False),
    (36, (3, 3), True),
    (120, (10, 3), True),
    (240, (60, 30), False),
    (900, (70, 6), False),
    (600, (30, 4), True),
    (1500, (150,), False),
    (200, (45, 25), False),
    (300, (30, 40), False),
]


def variance_law(rng, size):
    """Weak, or itself in conflict with a variance of this size."""
    off = size * 10.0 ** rng.choice([0, 0, 0, -4, 4])
    return [
        half_t(3, 4 * off),
        half_t(1, off),
        VarianceLaw(0.001, 0.001),
        VarianceLaw(2.0, off),
        VarianceLaw(ON_SD, 0.0, linear=(100 * size) ** -0.5),
    ][rng.integers(5)]


def conflict(seed):
    """A design, and laws under which some coefficients are 4 to 300 prior sds from the data."""
    rng = np.random.default_rng([1995, seed])
    rows, levels, is_nested = SHAPES[seed % len(SHAPES)]
    labels = [np.arange(rows) // math.prod(levels[:i]) % count for i, count in enumerate(levels)]
    if rng.random() < 0.7 or rows % math.prod(levels):
        labels = [rng.integers(count, size=rows) for count in levels]
    if is_nested:
        labels[1] += levels[1] * labels[0]
    factors = tuple(map(factor, "ab", labels))
    kinds = rng.choice(["within", "a", "last", "both"], rng.integers(3) if rows > 12 else 1)
    constant = [rng.normal(size=rows)[each.codes] for each in (factors[0], factors[-1])]
    columns = {"a": constant[0], "last": constant[1], "both": sum(constant)}
    x = np.column_stack(
        [np.ones(rows)]
        + [columns.pop(kind, rng.normal(size=rows)) + rng.choice([0, 2]) for kind in kinds]
    )
    if np.linalg.matrix_rank(x) < x.shape[1]:
        x = x[:, :2]
    unit = 10.0 ** rng.uniform(-1, 1)
    beta = unit * rng.normal(size=x.shape[1]) * 10.0 ** rng.uniform(1, 4, x.shape[1])
    y = x @ beta + unit * rng.normal(size=rows)
    for each in factors:
        y += unit * rng.choice([0.1, 1, 3]) * rng.normal(size=len(each.levels))[each.codes]
    names = ("mu", *(f"beta[x{j}]" for j in range(1, x.shape[1])))
    design = Design(y - y[0], y[0], x, names, factors)

    laws = {p.name: variance_law(rng, unit**2) for p in design.parameters if p.is_variance}
    # Two modes share the mass only where the conflict costs as much as a larger variance does.
    tie = math.sqrt((rng.choice([*levels, *levels, rows]) + 2) * rng.uniform(5, 25))
    distances = rng.choice([1, 0, 0, tie, tie, 10 ** rng.uniform(0.6, 2.5)], len(names))
    distances[rng.integers(len(names))] = rng.choice([tie, 10 ** rng.uniform(0.6, 2.5)])
    for name, value, distance in zip(names, beta, distances, strict=True):
        laws[name] = CoefficientLaw(0.0, (value / distance) ** 2 if distance else math.inf)
    if len(factors) == 1 and distances[0] and rng.random() < 0.3:
        laws["mu"] = laws["mu"]._replace(freedom=3.0)
    return design, laws


def disagreement(posterior, laws, grid, draws):
    """The largest gap in probability of the table's quantiles, and of the draws'."""
    summaries, parameters = posterior.summaries(), posterior.parameters
    proper = [p for p in parameters if not p.is_variance and math.isfinite(laws[p.name].variance)]
    gaps = []
    for column, each in enumerate(parameters):
        points = np.r_[summaries[each.name][2:5], np.quantile(draws[:, column], LEVELS)]
        if each.is_variance:
            gaps.append(grid.variance_below(column, points))
        elif each in proper:
            gaps.append(grid.coefficient_below(proper.index(each), points))
    return np.abs(np.reshape(gaps, (-1, 2, 3)) - LEVELS).max((0, 2))


def agrees(posterior, laws, grid):
    """The table is promised to 0.002; draws have sampling error too, of which we allow 4.5 sds."""
    draws = posterior.draw(20_000, np.random.default_rng(0))
    of_table, of_draws = disagreement(posterior, laws, grid, draws)
    return of_table < 0.0025 and of_draws < 0.001 + 4.5 * 0.5 / math.sqrt(len(draws))
