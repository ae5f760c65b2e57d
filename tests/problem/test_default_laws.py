"""The default prior, against the manual's rule worked out from the rows."""

import math

import numpy as np
import pandas as pd
import pytest
from model.mixed.cases import factor, indicators
from support import groups_of

from vcgibbs.model.data import pool
from vcgibbs.model.design import CoefficientLaw, Design
from vcgibbs.model.laws import as_one_way
from vcgibbs.model.prior import VarianceLaw, half_t
from vcgibbs.problem.default_prior import default_laws, scales_of


def uneven(covariates, error=None):
    """Four levels crossed with nine. The second covariate is constant within the nine."""
    rng = np.random.default_rng(0)
    a, b = rng.choice(4, 50, p=[0.1, 0.4, 0.2, 0.3]), rng.integers(9, size=50)
    x = np.column_stack([np.ones(50), rng.normal(5, 2, 50), b**2])[:, : 1 + covariates]
    y = 7 * (rng.normal(size=50) + np.sin(a) + np.cos(b)) + 3
    errors = error and error * rng.uniform(0.5, 2, 50)
    names = ("mu", "beta[u]", "beta[v]")[: 1 + covariates]
    return Design(y, 400.0, x, names, (factor("a", a), factor("b", b)), errors)


def laws_of(design):
    return default_laws(design.parameters, scales_of(design))


def unfitted(columns, y):
    return y - columns @ np.linalg.lstsq(columns, y)[0]


@pytest.mark.parametrize(("covariates", "error"), [(0, None), (2, None), (0, 40), (2, 0.1)])
def test_every_law_of_a_design(covariates, error):
    design, expected, spreads = uneven(covariates, error), {}, []
    left = pd.Series(unfitted(design.x, design.y))
    for term, free in zip(design.terms, (4, 9 - covariates // 2), strict=True):
        name, levels, by_level = term.name, term.levels, left.groupby(term.codes)
        about = ((left - by_level.transform("mean")) ** 2).sum() / (50 - len(levels))
        about = np.mean(design.errors**2) if error == 40 else about
        spreads.append(len(levels) * by_level.mean().var(ddof=0) / free + about)
        expected[f"between_variance[{name}]"] = half_t(3, max(1, 6 / free) ** 4 * spreads[-1])
    if error is None:
        columns = np.hstack([design.x, *indicators(design)])
        square = (unfitted(columns, design.y) ** 2).sum() / (50 - np.linalg.matrix_rank(columns))
        expected["within_variance"] = VarianceLaw(0.01, 0.01 * square)
    usual = (0, math.inf) if covariates else (400 + design.y.mean(), 1e4 * max(spreads))
    expected |= dict.fromkeys(design.coefficients, CoefficientLaw(*usual))
    found = laws_of(design)
    assert list(found) == list(expected)
    for name, law in expected.items():
        assert tuple(found[name]) == pytest.approx(tuple(law)), name


def test_with_as_many_effects_as_rows_the_residual_variance_is_like_a_factors():
    factors = factor("a", [0, 0, 1, 1, 2]), factor("b", [0, 1, 1, 2, 2])
    design = Design(np.array([1.0, 3, 8, 4, 0]), 0.0, np.ones((5, 1)), ("mu",), factors)
    spreads = np.var([2, 6, 0]) + 10 / 2, np.var([1, 5.5, 2]) + 20.5 / 2
    assert tuple(laws_of(design)["within_variance"]) == pytest.approx(half_t(3, max(spreads)))


@pytest.mark.parametrize("apart", [0.1, 20])
def test_every_law_of_one_factor(apart):
    """If the means are closer than noise would leave them, noise sets the scale for mu."""
    means, within = 50 + apart * np.array([1, -3, 2]), (2 + 8 + 0) / (6 - 3)
    samples = [m + np.array(y) for m, y in zip(means, ([-1, 1], [-2, 0, 2], [0]), strict=True)]
    prior = as_one_way(*laws_of(pool(groups_of(samples))).values())
    assert tuple(prior.between) == pytest.approx(half_t(3, 2**4 * (means.var() + within)))
    assert tuple(prior.within) == pytest.approx(VarianceLaw(0.01, 0.01 * within))
    scale = means.var() if apart > 1 else within * (1 / 2 + 1 / 3 + 1) / 3
    assert (prior.mu0, prior.mu_variance) == pytest.approx((50, 1e4 * (scale + within)))
