"""Which posteriors and moments exist."""

import itertools
import math
from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest
from formulas.tables import design_of
from model.mixed import cases
from model.mixed.cases import WIDE, random_design, same_laws

from vcgibbs.errors import InputError
from vcgibbs.model.design import CoefficientLaw
from vcgibbs.model.mixed import reduced
from vcgibbs.model.mixed.balanced import nested
from vcgibbs.model.mixed.posterior import mixed_posterior
from vcgibbs.model.prior import ON_SD, VarianceLaw, half_t


def test_tail_orders():
    design = random_design(np.random.default_rng(0), "cc", levels=(5, 3), covariates=2)
    posterior = mixed_posterior(design, same_laws(design, half_t(1, 1.0)))
    orders, summaries = posterior.moment_orders(), posterior.summaries()
    # The intercept takes one of each factor's levels, and x1, constant within a, another of a's.
    assert orders["between_variance[a]"] == 0.5 + 3 / 2
    assert orders["between_variance[b]"] == 0.5 + 2 / 2
    assert (orders["mu"], orders["beta[x1]"], orders["beta[x0]"]) == (3, 4, 38)
    assert summaries["between_variance[b]"].sd is None
    assert summaries["between_variance[b]"].mean > summaries["between_sd[b]"].mean ** 2


@pytest.mark.parametrize(
    ("levels", "law", "words"),
    [
        ((5, 4), VarianceLaw(0.0, 0.0), "infinite mass near a between-a variance of 0"),
        ((5, 2), VarianceLaw(ON_SD, 0.0), "large between-b variance for the data's 1 degree"),
        ((5, 2), VarianceLaw(-0.499, 0.001), "too close to improper"),
    ],
)
def test_refuses_what_is_improper(levels, law, words):
    design = random_design(np.random.default_rng(0), "cc", levels=levels)
    with pytest.raises(InputError, match=words):
        mixed_posterior(design, same_laws(design, law))


def orders_of(design, laws):
    return reduced.reduced_from(design, laws).orders.tolist()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("shape", ["cc", "cnc"])
def test_orders_follow_the_ranks_of_dense_matrices(shape, seed):
    rng = np.random.default_rng(seed)
    design = random_design(rng, shape, 30, (4, 2, 3), covariates=2, known=seed == 3)
    laws, names = same_laws(design, None), [each.name for each in design.parameters]
    shapes = [0.3, -0.2, 1.6, 0.9][: len(names) - 3]
    laws |= {name: VarianceLaw(a, 1.0) for name, a in zip(names, shapes, strict=False)}
    flat = np.array([[1, 1, 1], [0, 1, 1], [1, 1, 0], [1, 0, 1]][seed], bool)
    laws |= dict.fromkeys(np.array(design.coefficients)[~flat], WIDE)
    spans, rank = [*cases.indicators(design), np.eye(30)], np.linalg.matrix_rank
    expected = np.full(len(names), math.inf)
    for chosen in list(itertools.product([False, True], repeat=len(shapes)))[1:]:
        z = np.hstack(list(itertools.compress(spans, chosen)))
        order = np.dot(shapes, chosen) + (rank(np.hstack([z, design.x[:, flat]])) - flat.sum()) / 2
        mimicked = [flat[j] and rank(np.hstack([z, design.x[:, [j]]])) == rank(z) for j in range(3)]
        here = np.where([*chosen, *mimicked], order * np.repeat([1, 2], [len(shapes), 3]), math.inf)
        expected = np.minimum(expected, here)
    assert orders_of(design, laws) == pytest.approx(expected)


def test_a_balanced_design_has_the_orders_of_its_degrees_of_freedom():
    design = nested([5, 3], 2, [1, 1, 1], "between")
    # Two flat coefficients, both constant within a, leave 3, 13 and 28 degrees of freedom.
    assert orders_of(design, same_laws(design, VarianceLaw(0.2, 1.0))) == pytest.approx(
        [1.7, 6.7, 14.2, 3.4, 3.4]
    )


@pytest.mark.parametrize(("freedom", "order"), [(3.0, 3 + 2 * 2.7), (math.inf, math.inf)])
def test_a_student_t_intercept_has_its_priors_tail_and_the_likelihoods(freedom, order):
    design = nested([5], 4, [1, 1])
    laws = same_laws(design, VarianceLaw(0.2, 1.0), CoefficientLaw(0.0, 4.0, freedom))
    assert orders_of(design, laws) == pytest.approx([2.7, 10.2, order])


def test_a_factor_of_many_levels_has_an_order_of_half_their_number(rng):
    design = random_design(rng, "c", 200, (90,))
    laws = same_laws(design, VarianceLaw(0.2, 1.0), WIDE)
    assert orders_of(design, laws)[:2] == pytest.approx([45.2, 100.2])


@pytest.mark.parametrize(("rows", "is_proper"), [(5, False), (6, True)])
def test_seven_flat_priors_that_are_improper_only_all_together(rng, rows, is_proper):
    """All seven need more than 14 degrees of freedom, and 20 rows less 6 coefficients leave 14."""
    names = [f"x{i}" for i in range(5)]
    table = pd.DataFrame(rng.normal(size=(4 * rows, 6)), columns=["y", *names])
    table["g"] = table.index % 4
    formula = "y ~ {0} + ({0}||g)".format(" + ".join(names))
    design = design_of(formula, table)
    laws = same_laws(design, VarianceLaw(-1.0, 1.0))
    with nullcontext() if is_proper else pytest.raises(InputError, match="improper"):
        reduced.reduced_from(design, laws)


def test_variances_that_are_improper_only_together_are_named_together():
    design = nested([3, 2], 9, [1, 1, 1])
    laws = same_laws(design, VarianceLaw(-0.9, 1.0)) | {
        "between_variance[a:b]": VarianceLaw(-1.7, 1.0)
    }
    with pytest.raises(InputError) as raised:
        reduced.reduced_from(design, laws)
    assert str(raised.value) == (
        "prior: the posterior is improper (it does not exist), because the prior has too much mass "
        "on a large between-a variance and between-a:b variance for the data's 5 degrees of "
        "freedom; give a proper prior, such as a half-t on the sd"
    )
