"""A balanced term with several columns, against its rows and against the normal limit."""

import itertools
import math

import numpy as np
import pytest
from model.mixed import slopes
from model.mixed.cases import FLAT, factor
from scipy import stats
from support import LEVEL

from vcgibbs.errors import InputError
from vcgibbs.model.design import CoefficientLaw, Design
from vcgibbs.model.mixed.balanced import balanced_of, with_slopes
from vcgibbs.model.mixed.posterior import mixed_posterior


def alike(rng, width, groups=7, size=5):
    """Shuffled rows. Every group has the same uncentred columns, and X has one that varies."""
    own = np.column_stack([np.ones(size), 2 + 3 * rng.normal(size=(size, width - 1))])
    codes, places = np.divmod(rng.permutation(groups * size), size)
    term = factor("a", codes)._replace(columns=tuple("1xzw"[:width]), values=own[places])
    x = np.column_stack([np.ones(len(codes)), rng.normal(size=len(codes))])
    design = Design(np.zeros(len(codes)), 0.0, x, ("mu", "beta[u]"), (term,))
    return slopes.simulated(design, [np.eye(width) / 2], 1.0, [3, -1], rng)


@pytest.mark.parametrize(
    ("width", "size", "family", "centred"),
    [(2, 5, "huang-wand", True), (2, 2, "lkj", False), (3, 5, "inverse-wishart", False)],
)
def test_the_strata_have_the_density_of_their_rows(width, size, family, centred, rng):
    design = alike(rng, width, size=size)
    laws = slopes.laws_for(design, family, CoefficientLaw(1.0, 9.0), centred)
    posterior = mixed_posterior(balanced_of(design), laws)
    assert posterior.parameters == design.parameters
    draws = posterior.draw(200, rng)
    assert np.ptp(posterior.log_density(draws) - slopes.log_joint(design, laws, draws)) < 1e-6
    other = design._replace(y=design.y[::-1])
    assert np.ptp(posterior.log_density(draws) - slopes.log_joint(other, laws, draws)) > 1


def test_they_have_the_moments_and_the_estimates_of_their_rows(rng):
    design = alike(rng, 2, groups=5)
    design = design._replace(x=design.terms[0].values)
    laws = slopes.laws_for(design, "huang-wand")
    ours, theirs = mixed_posterior(balanced_of(design), laws), mixed_posterior(design, laws)
    assert ours.moment_orders() == theirs.moment_orders()
    assert ours.reml() == pytest.approx(theirs.reml(), rel=1e-3)


def test_groups_whose_columns_differ_are_not_balanced(rng):
    design = alike(rng, 2)
    design.terms[0].values[0, 1] += 1e-6
    assert balanced_of(design) is None


def test_a_typical_design_has_the_mean_cross_products_of_simulated_ones(rng):
    typical, matrix = with_slopes(7, 5, [1, 4, 2], 0.6, mean=3), [[1, 1.2], [1.2, 4]]
    design = alike(rng, 2)
    values = design.terms[0].values
    values[:, 1] = stats.zscore(values[:, 1])
    design = design._replace(x=values)

    def summaries(balanced):
        first, between, within = balanced.strata
        copies = between.rows[:, -1].reshape(-1, 2)
        return [*first.rows[:, -1], *(copies.T @ copies).flat, within.sum_of_squares]

    real = [
        balanced_of(slopes.simulated(design, [np.array(matrix)], 2, [3, 1], rng))
        for _ in range(600)
    ]
    assert [each[:2] for each in typical.strata] == [each[:2] for each in real[0].strata]
    assert typical.root == pytest.approx(real[0].root)
    found = list(map(summaries, real))
    assert stats.ttest_1samp(found, [summaries(typical)]).pvalue.min() > LEVEL
    assert (
        stats.ttest_1samp(found, [summaries(with_slopes(7, 5, [1, 4, 2], mean=3))]).pvalue.min()
        < LEVEL
    )


@pytest.mark.parametrize(("width", "correlation"), [(2, 0.0), (2, 0.99), (4, 0.5)])
def test_a_huge_design_has_its_normal_limit(width, correlation, rng):
    """There Ψ = J Σ + σe² I is Wishart about its value, apart from σe², which is χ²."""
    K, J = 1e18, 10
    design = with_slopes(K, J, [1] * (width + 1), correlation)
    draws = mixed_posterior(design, slopes.laws_for(design, "huang-wand", FLAT)).draw(4000, rng)
    within, pairs = draws[:, width], list(itertools.combinations(range(width), 2))
    matrices = np.eye(width) * draws[:, :width, None]
    for (i, j), each in zip(pairs, draws.T[width + 1 :], strict=False):
        matrices[:, i, j] = matrices[:, j, i] = each * np.sqrt(draws[:, i] * draws[:, j])
    true = J * np.where(np.eye(width), 1, correlation) + np.eye(width)
    inverse = np.linalg.inv(np.linalg.cholesky(true))
    gaps = inverse @ (J * matrices + within[:, None, None] * np.eye(width) - true) @ inverse.T
    scores = math.sqrt(K) * np.column_stack(
        [
            (gaps / np.sqrt(1 + np.eye(width)))[:, *np.triu_indices(width)],
            (within - 1) * math.sqrt((J - width) / 2),
            (draws[:, -width:] - [0, *[1] * (width - 1)]) @ inverse.T * math.sqrt(J),
        ]
    )
    assert stats.kstest(scores, "norm").pvalue.min() > LEVEL / scores.shape[1]
    lengths, law = np.square(scores).sum(1), stats.chi2(scores.shape[1])
    assert (
        stats.kstest(lengths, law.cdf).pvalue > LEVEL > stats.kstest(1.1 * lengths, law.cdf).pvalue
    )


def test_a_huge_singular_design_has_its_limit(rng):
    """The likelihood of 1 − r is half-normal, and Huang and Wand's prior is its power ν / 2."""
    K, J = 1e18, 10
    design = with_slopes(K, J, [1, 1, 1], 1.0)
    draws = mixed_posterior(design, slopes.laws_for(design, "huang-wand")).draw(4000, rng)
    squares = ((1 - draws[:, 3]) * J) ** 2 / (2 / K + 2 / (K * (J - 2)))
    assert stats.kstest(squares, stats.chi2(2.5).cdf).pvalue > LEVEL
    assert stats.kstest(squares, stats.chi2(2).cdf).pvalue < LEVEL


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ((2, 5, [1, 1, 1]), "more than 2 groups"),
        ((9, 3, [1, 1, 1, 1]), "replicates"),
        ((9, 9, [1] * 6), "up to 3 slopes"),
        ((9, 9, [1] * 4, -0.6), "correlation of -0.6"),
        ((1e18, 1e7, [1] * 3), "limit"),
    ],
)
def test_an_impossible_design_is_refused(arguments, said):
    with pytest.raises(InputError, match=said):
        with_slopes(*arguments)
