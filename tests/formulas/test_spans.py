"""Degrees of freedom and residuals, against dense least squares."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vcgibbs.formulas.spans import basis, freedom, residual
from vcgibbs.model.design import Design, Term


def factor(name, labels):
    levels, codes = np.unique(labels, return_inverse=True)
    return Term(name, list(map(str, levels)), codes)


@given(st.integers(0, 10**6), st.lists(st.integers(2, 9), min_size=1, max_size=3), st.booleans())
def test_against_dense_least_squares(seed, counts, nest):
    rng = np.random.default_rng(seed)
    labels = [rng.integers(count, size=80) for count in counts]
    labels += [2 * labels[0] + rng.integers(2, size=80)] * nest
    factors = tuple(factor(str(i), each) for i, each in enumerate(labels))
    x = np.column_stack([np.ones(80), rng.normal(size=80), rng.normal(size=9)[labels[0]]])
    design, fixed = Design(rng.normal(size=80), 0, x, ("mu", "a", "b"), factors), basis(x, True)
    z = [np.eye(len(each.levels))[each.codes] for each in factors]
    for each, own in zip(factors, z, strict=True):
        assert freedom(each, fixed) == np.linalg.matrix_rank(np.hstack([x, own])) - 3
    whole = np.hstack([x, *z])
    fitted, _, rank, _ = np.linalg.lstsq(whole, design.y, rcond=1e-10)
    squares, left = residual(design, fixed)
    assert squares == pytest.approx(np.square(design.y - whole @ fitted).sum())
    assert 80 - rank - 1 <= left <= 80 - rank
    assert residual(design._replace(y=whole @ fitted), fixed).squares == 0


@pytest.mark.parametrize(
    ("labels", "rank"),
    [
        (["aaaabbbbcccc"], 3),
        (["aaaaaabbbbbb", "ppqqqqrrrsss"], 4),  # nested
        (["aaabbbcccddd", "pqqpqprssrsr"], 4 + 4 - 2),  # crossed, in two pieces
        (["aaabbbcccddd", "pqqpqprssrsr", "uvwuuvwwuvvw"], 4 + 4 + 3 - 2 - 1),
        (["aaabbbcccddd", "pqrspqrspqrs", "uvuvuvwwwwww"], 4 + 4 + 3 - 1 - 2),
    ],
)
@pytest.mark.parametrize("unit", [1e-30, 1e30])
def test_the_freedom_is_exact_and_a_small_residual_is_not_rounding(labels, rank, unit, rng):
    factors = tuple(factor(str(i), list(each)) for i, each in enumerate(labels))
    z = np.hstack([np.eye(len(each.levels))[each.codes] for each in factors])
    noise, x = 1e-7 * rng.normal(size=12), np.ones((12, 1))
    design = Design(unit * (z @ rng.normal(size=z.shape[1]) + noise), 0, x, ("mu",), factors)
    squares, left = residual(design, basis(x, True))
    expected = np.square(noise - z @ np.linalg.lstsq(z, noise)[0]).sum()
    assert (squares / unit**2 / expected, left) == (pytest.approx(1, rel=1e-4), 12 - rank)


@pytest.mark.parametrize("intercept", [True, False])
def test_a_basis_spans_the_columns_even_far_from_zero(intercept):
    t = np.array([0.0, 1, 3, 7, 12])
    x = np.column_stack([np.ones(5) if intercept else t**2, t])
    found = basis(x + np.array([0, 1e15 * intercept]), intercept)
    assert found @ found.T == pytest.approx(x @ np.linalg.pinv(x))
