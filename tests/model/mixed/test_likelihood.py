"""Stacked Cholesky factors, and the likelihood of strata, against NumPy and mpmath."""

import mpmath
import numpy as np
import pytest

from vcgibbs.model.mixed.likelihood import by_strata, diagonals, eliminate

DIMENSIONS, LOADINGS = np.array([1.0, 4, 7, 30]), np.array([[6.0, 2], [6, 2], [0, 2], [0, 0]])


@pytest.mark.parametrize("count", [0, 1, 3, 5])
def test_elimination_gives_cholesky_columns_and_the_schur_complement(count, rng):
    roots = rng.normal(size=(4, 5, 7))
    matrices = roots @ roots.mT
    lower, left = eliminate(matrices.transpose(1, 2, 0), count)
    factors = np.linalg.cholesky(matrices)
    assert lower.transpose(2, 0, 1) == pytest.approx(factors[..., :count])
    assert diagonals(lower) == pytest.approx(np.einsum("nii->in", factors)[:count])
    rest = np.linalg.inv(np.linalg.inv(matrices)[:, count:, count:])
    assert left.transpose(2, 0, 1) == pytest.approx(rest)


def test_strata_give_the_determinant_and_cross_products_near_and_far(rng):
    rows, basis = list(rng.normal(size=(4, 2, 3))), rng.normal(size=(3, 3))
    anchor, shifts = np.array([0.7, 30]), np.array([[0.3, -9, 5, -0.8], [-0.2, -12, 1, -0.9]])
    log_det, cross, squares = by_strata(DIMENSIONS, LOADINGS, rows)(anchor, basis)(shifts)
    cross[-1, -1] += squares
    for n, shift in enumerate(shifts.T):
        spreads = 1 + LOADINGS @ (anchor * np.exp(shift))
        assert log_det[n] == pytest.approx(DIMENSIONS @ np.log(spreads / (1 + LOADINGS @ anchor)))
        stacked = np.vstack(rows) @ basis / np.sqrt(np.repeat(spreads, 2))[:, None]
        assert cross[..., n] == pytest.approx(stacked.T @ stacked)


@pytest.mark.parametrize("shift", [3e-13, -3e-13, -50])
def test_strata_lose_no_digits_to_a_tiny_step_or_a_vast_fall(shift):
    likelihood = by_strata(np.array([1e20]), np.array([[5.0]]), [np.array([[3e10]])])
    found = likelihood(np.array([2e20]), np.eye(1))(np.array([[shift]]))
    with mpmath.workdps(60):
        old, new = (1 + 10**21 * mpmath.exp(x) for x in (0, shift))
        expected = float(1e20 * mpmath.log(new / old)), float(9e20 / new - 9e20 / old)
    assert (found.log_det.item(), found.cross.item()) == pytest.approx(expected, rel=1e-11, abs=0)
