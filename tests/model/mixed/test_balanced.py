"""The analysis of variance of balanced designs."""

import itertools

import numpy as np
import pytest
from model.mixed import cases

from vcgibbs.errors import InputError
from vcgibbs.model.design import Design
from vcgibbs.model.mixed.balanced import balanced_of, crossed, nested


def complete(terms, levels=(3, 4, 2, 2)):
    """Every combination of a, b, c and a replicate, shuffled, with these terms as factors."""
    rng = np.random.default_rng(0)
    cells = rng.permutation(list(itertools.product(*map(range, levels))))
    factors = tuple(
        cases.factor(term, sum(cells[:, "abc".index(x)] * 10**i for i, x in enumerate(term)))
        for term in terms.split()
    )
    x = np.column_stack([np.ones(len(cells)), rng.normal(size=len(cells)), cells[:, 0]])
    return Design(rng.normal(size=len(cells)), 0.0, x, ("mu", "beta[u]", "beta[v]"), factors)


@pytest.mark.parametrize("terms", ["a", "ab a abc", "a b", "a b ab", "ab ac", "ab bc ac", "ab c"])
def test_strata_give_the_determinant_and_the_cross_products(terms):
    design = complete(terms)
    balanced, variances = balanced_of(design), np.linspace(0.3, 2, len(design.factors) + 1)
    v, columns = cases.covariance(design, variances), np.column_stack([design.x, design.y])
    spreads = balanced.loadings @ variances[:-1] + variances[-1]
    dimensions, _, rows = zip(*balanced.strata, strict=True)
    assert np.log(spreads) @ dimensions == pytest.approx(np.linalg.slogdet(v)[1])
    cross = sum(each.T @ each / spread for each, spread in zip(rows, spreads, strict=True))
    assert cross == pytest.approx(columns.T @ np.linalg.solve(v, columns))
    assert all(len(each.rows) <= each.dimensions for each in balanced.strata)


def test_equal_counts_are_not_enough():
    ring = (cases.factor("a", np.arange(12) // 2), cases.factor("b", (np.arange(12) + 1) % 12 // 2))
    assert balanced_of(Design(np.arange(12.0), 0.0, np.ones((12, 1)), ("mu",), ring)) is None
    assert balanced_of(cases.random_design(np.random.default_rng(0), "cn")) is None


@pytest.mark.parametrize(
    ("typical", "terms"),
    [
        (nested([3, 4, 2], 2, [1, 2, 3, 4]), "a ab abc"),
        (crossed([3, 4], 4, [1, 2, 3]), "a b"),
        (crossed([3, 4], 4, [1, 2, 3, 4], interaction=True), "a b ab"),
    ],
)
def test_typical_designs_have_the_strata_of_real_ones(typical, terms):
    real = balanced_of(complete(terms))
    assert [each[:2] for each in typical.strata] == [each[:2] for each in real.strata]
    assert typical.sizes == real.sizes
    assert typical.is_nested(1, 0) == (terms == "a ab abc")
    variances = np.arange(1, len(typical.factors) + 2)
    squares = [each.sum_of_squares / each.dimensions for each in typical.strata[1:]]
    assert squares == pytest.approx((typical.loadings @ variances[:-1] + variances[-1])[1:])


def test_least_squares_on_an_uncentred_covariate_gives_the_intercept_and_a_slope_of_one():
    design = nested([5], 4, [1, 1], "uncentred", mean=3.0)
    rows = np.vstack([stratum.rows for stratum in design.strata])
    assert np.linalg.lstsq(rows[:, :-1], rows[:, -1])[0] == pytest.approx([3, 1])


def test_a_crossing_with_equal_margins_but_unequal_cells_is_not_balanced():
    both = (cases.factor("a", [0, 0, 0, 1, 1, 1]), cases.factor("b", [0, 0, 1, 0, 1, 1]))
    assert balanced_of(Design(np.arange(6.0), 0.0, np.ones((6, 1)), ("mu",), both)) is None


def test_the_names_and_lines_of_a_crossing_with_an_interaction():
    design = crossed([3, 5], 4, [1, 2, 3, 4], interaction=True)
    assert (design.factors, design.sizes) == (("a", "b", "a:b"), (20, 12, 4))
    assert [each.dimensions for each in design.strata] == [1, 2, 4, 8, 45]
    assert nested([3, 5, 2], 4, [1, 2, 3, 4]).factors == ("a", "a:b", "a:b:c")


@pytest.mark.parametrize(
    ("levels", "replicates", "variances", "said"),
    [
        ([3, 5], 4, [1, 2], "give 3 variances: of a, a:b and the residual"),
        ([3, 1], 4, [1, 2, 3], "every factor needs 2 levels or more, and the smallest groups .*"),
        ([3], 1, [1, 2], "every factor needs 2 levels or more, and the smallest groups .*"),
        ([10**18, 10**5], 11, [1, 2, 3], r"1.1e\+24 observations are more than the limit of 1e24"),
    ],
)
def test_an_impossible_typical_design_is_refused(levels, replicates, variances, said):
    assert nested([2], 2, [1, 1]).observations == 4
    with pytest.raises(InputError, match=f"^{said}$"):
        nested(levels, replicates, variances)
