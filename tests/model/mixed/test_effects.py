"""The effects against their normal law from dense matrices."""

from functools import cache

import numpy as np
import pytest
from model.mixed import cases
from scipy import stats
from support import LEVEL

from vcgibbs.model.mixed.posterior import mixed_posterior
from vcgibbs.model.prior import half_t

SHAPES = [("c", True), ("cnn", False), ("cc", False), ("cncc", True)]


@cache
def posterior_of(shape, known):
    design = cases.random_design(np.random.default_rng(1), shape, 60, (5, 2, 3, 4), known=known)
    return design, mixed_posterior(design, cases.same_laws(design, half_t(3, 4.0)))


@pytest.mark.parametrize(("shape", "known"), SHAPES)
def test_draws_have_the_law_given_the_parameters(shape, known):
    (design, posterior), rng = posterior_of(shape, known), np.random.default_rng(0)
    draws = posterior.draw(3000, rng)
    draws[::2, 0] *= 1e-6  # far from where the solver was prepared
    effects = np.hstack(list(posterior.draw_effects(draws, rng).values()))
    z, count = np.hstack(cases.indicators(design)), len(design.factors)
    weights = design.errors[None] ** -2.0 if known else np.ones(60) / draws[:, [count]]
    priors = np.repeat(draws[:, :count], [len(each.levels) for each in design.terms], axis=1)
    precision = z.T * weights[:, None] @ z + np.eye(z.shape[1]) / priors[:, None]
    side = (weights * (design.y + design.origin - draws[:, -2:] @ design.x.T)) @ z
    gaps = effects - np.linalg.solve(precision, side[..., None])[..., 0]
    whitened = np.einsum("nij,ni->nj", np.linalg.cholesky(precision), gaps)
    assert stats.kstest(whitened, "norm").pvalue.min() > LEVEL / z.shape[1]
    lengths, law = (whitened**2).sum(1), stats.chi2(z.shape[1])
    assert (
        stats.kstest(lengths, law.cdf).pvalue > LEVEL > stats.kstest(1.1 * lengths, law.cdf).pvalue
    )


@pytest.mark.parametrize(("shape", "known"), SHAPES[:3])
def test_summaries_are_those_of_the_draws(shape, known):
    (_, posterior), rng = posterior_of(shape, known), np.random.default_rng(0)
    effects = posterior.draw_effects(posterior.draw(60_000, rng), rng)
    levels = np.array([0.025, 0.5, 0.975, 0.1, 0.9])
    for name, table in posterior.effect_summaries(0.8).items():
        below = (effects[name][..., None] < table[:, 1:]).mean(0)
        assert (np.abs(below - levels) < 0.002 + 4 * np.sqrt(levels * (1 - levels) / 6e4)).all()
        assert (np.abs(effects[name].mean(0) - table[:, 0]) < 5 * stats.sem(effects[name])).all()
