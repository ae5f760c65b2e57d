"""The few rows that stand for a design have its cross-products and its dimensions."""

import numpy as np
import pytest
from general_cases import CASES, simulated

from vcgibbs.samplers.general.layout import of_cells, of_strata, strata_of

DESIGNS = {name: design for name, (design, _) in CASES.items()}
DESIGNS["known errors, replicated"] = simulated((4, 3, 2), ["a", "b"], ["a:b:c"], errors=True)
WITH_STRATA = ["nested", "crossed", "interaction", "one factor"]


def dense(design):
    """[X y] and each Z, over the errors."""
    errors = 1 if design.errors is None else design.errors[:, None]
    z = [np.eye(len(each.levels))[each.codes] / errors for each in design.terms]
    return np.column_stack([design.x, design.y]) / errors, z


@pytest.mark.parametrize("name", DESIGNS)
def test_cells_keep_every_cross_product(name):
    design = DESIGNS[name]
    layout, (columns, z) = of_cells(design), dense(design)
    found, whole = (
        np.hstack([layout.columns, *(x.toarray() for x in layout.z)]),
        np.hstack([columns, *z]),
    )
    assert found.T @ found == pytest.approx(whole.T @ whole, abs=1e-9)
    assert layout.level_means(0, layout.columns) == pytest.approx(np.linalg.lstsq(z[0], columns)[0])


@pytest.mark.parametrize("noise_free", [False, True])
@pytest.mark.parametrize("name", WITH_STRATA)
def test_strata_keep_the_likelihood(name, noise_free):
    def products(columns, z):
        covariance = np.eye(len(columns)) + sum((f + 0.3) * x @ x.T for f, x in enumerate(z))
        return columns.T @ np.linalg.solve(covariance, columns)

    design = DESIGNS[name]
    strata = strata_of(design)
    layout = of_strata(strata, [1] * len(design.factors), noise_free)
    found = products(layout.columns, [x.toarray() for x in layout.z])
    assert found == pytest.approx(products(*dense(design)))
    assert sum(each.dimensions for each in strata) == len(design.y)
    for f, factor in enumerate(design.terms):
        more = sum(x.dimensions - x.copies for x in layout.remainders if f in x.first)
        assert layout.z[f].shape[1] + more == len(factor.levels)
