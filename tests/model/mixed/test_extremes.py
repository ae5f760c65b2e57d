"""Posteriors that are very narrow, split in two, in odd units or of odd designs."""

import math
import pickle

import numpy as np
import pytest
from model.mixed import cases
from model.mixed.cases import FLAT, VAGUE, WIDE, factor, random_design, same_laws
from scipy import stats
from support import LEVEL, groups_of, observations

from vcgibbs.model.data import pool
from vcgibbs.model.design import CoefficientLaw, Design
from vcgibbs.model.mixed.balanced import crossed, nested
from vcgibbs.model.mixed.posterior import mixed_posterior
from vcgibbs.model.one_way.posterior import OneWay
from vcgibbs.model.one_way.rejection import exact_posterior
from vcgibbs.model.one_way.scaled import make_model
from vcgibbs.model.prior import ON_SD, Priors, VarianceLaw, half_t


@pytest.mark.parametrize(
    "design",
    [
        nested([10**18, 1000], 1000, [1, 2, 3], "uncentred", mean=1),
        crossed([10**9, 10**10], 10, [1, 2, 3, 4], "between", interaction=True),
    ],
)
def test_draws_are_exact_when_the_posterior_is_very_narrow(design):
    """Each stratum's variance is then normal about its mean square, and so is the slope."""
    posterior = mixed_posterior(design, same_laws(design, VarianceLaw(2.0, 1.0), WIDE))
    draws, count = posterior.draw(20_000, np.random.default_rng(0)), len(design.factors)
    truth = np.arange(1.0, count + 2)
    loadings = np.column_stack([design.loadings, np.ones(len(design.strata))])[1:]
    dimensions = np.array([each.dimensions for each in design.strata[1:]])
    z = (draws[:, : count + 1] - truth) @ loadings.T / (loadings @ truth) * np.sqrt(dimensions / 2)
    information = sum(
        (each.rows[:, 1] ** 2).sum() / variance
        for each, variance in zip(design.strata[1:], loadings @ truth, strict=True)
    )
    z = np.column_stack([z, (draws[:, -1] - 1) * math.sqrt(information)])
    assert stats.kstest(z, "norm").pvalue.min() > LEVEL / z.shape[1]
    assert stats.kstest(z + 0.05, "norm").pvalue.max() < LEVEL
    assert posterior.error < 0.001


def test_both_modes_of_a_conflict_are_found():
    """A prior far from the data: either it moves the mean, or the variance explains the gap."""
    design = nested([12], 5, [1, 1], mean=0)
    laws = same_laws(design, VarianceLaw(2.0, 1.0), CoefficientLaw(200.0, 16.0**2))
    draws = mixed_posterior(design, laws).draw(40_000, np.random.default_rng(0))
    between, within = np.exp(np.meshgrid(np.linspace(-4, 16, 800), np.linspace(-2, 2, 100)))
    spread = within + 5 * between
    log_density = (
        sum(-2 * np.log(v) - 1 / v for v in (between, within))
        - (48 * np.log(within) + 48 / within + 11 * np.log(spread) + 66 / spread) / 2
        + stats.norm.logpdf(200, scale=np.sqrt(16.0**2 + spread / 60))
    )
    mass = np.exp(log_density - log_density.max())
    far = mass[between > 100].sum() / mass.sum()
    assert 0.02 < far < 0.98
    assert (draws[:, 0] > 100).mean() == pytest.approx(
        far, abs=4 * math.sqrt(far * (1 - far) / 4e4)
    )


@pytest.fixture(scope="module")
def in_plain_units():
    design = random_design(np.random.default_rng(0), "cc")
    return design, mixed_posterior(design, same_laws(design, half_t(3, 1.0))).summaries()


@pytest.mark.parametrize("unit", [1e-30, 1e30])
def test_is_free_of_units_and_origins(unit, in_plain_units):
    design, first = in_plain_units
    moved = design._replace(y=design.y * unit, x=design.x * [1, 1e5] + [0, 1e11], origin=1e9 * unit)
    second = mixed_posterior(moved, same_laws(moved, half_t(3, unit**2))).summaries()
    for name, factor_ in ("between_sd[a]", unit), ("beta[x0]", unit / 1e5):
        assert np.divide(second[name], factor_) == pytest.approx(first[name], rel=0.01)


def test_odd_designs():
    """No coefficient at all; and known errors with a response that the intercept fits exactly."""
    rng = np.random.default_rng(0)
    bare = random_design(rng, "cc")._replace(x=np.empty((40, 0)), coefficients=(), origin=0.0)
    level = Design(
        np.zeros(400),
        1.0,
        np.ones((400, 1)),
        ("mu",),
        (factor("a", range(400)),),
        1 + rng.random(400),
    )
    for design in bare, level:
        laws = same_laws(design, half_t(3, 4.0), FLAT)
        posterior = mixed_posterior(design, laws)
        draws = posterior.draw(5, rng)
        assert np.ptp(posterior.log_density(draws) - cases.log_joint(design, laws, draws)) < 0.002
        assert np.isfinite(posterior.effect_summaries()["a"]).all()
        assert posterior.summaries().keys() >= posterior.reml().keys()


def test_far_out_draws_and_copies():
    design = random_design(np.random.default_rng(0), "cc")
    posterior = mixed_posterior(design, same_laws(design, VarianceLaw(ON_SD, 0.0, high=1e4)))
    usual = posterior.draw(6, np.random.default_rng(1))
    far = np.tile(usual, (5, 1, 1))
    far[0, :, 0], far[1, :, 1], far[2, :, 2], far[3, :, 3], far[4, :, 2] = (
        2e4,
        -1,
        1e-300,
        1e300,
        1e-9,
    )
    values = posterior.log_density(far)
    assert (values[:2] == -np.inf).all()
    assert (values < posterior.log_density(usual) - 100).all()
    copy = pickle.loads(pickle.dumps(posterior))
    assert np.array_equal(copy.draw(6, np.random.default_rng(1)), usual)


@pytest.mark.parametrize(("groups", "variance"), [(2, 1e10), (3, math.inf)])
def test_a_mean_whose_sd_lies_far_up_the_tail(groups, variance):
    samples, labels = observations([5] * groups), np.repeat(range(groups), 5)
    x = np.ones((len(labels), 1))
    design = Design(np.concatenate(samples), 0.0, x, ("mu",), (factor("g", labels),))
    model = make_model(pool(groups_of(samples)), Priors(VAGUE, VAGUE, 0.0, variance))
    ours = mixed_posterior(design, same_laws(design, VAGUE, CoefficientLaw(0.0, variance)))
    expected = OneWay(exact_posterior(model)).summaries()["mu"].sd
    assert ours.summaries()["mu"].sd == pytest.approx(expected, rel=0.05)


@pytest.mark.parametrize("seed", range(12))
def test_any_huge_balanced_design_is_found(seed):
    rng = np.random.default_rng(seed)
    levels = [10 ** int(power) for power in rng.integers(1, 12, 2)]
    design = (nested, crossed)[seed % 2](levels, 10, rng.choice([0.01, 1, 100], 3), "uncentred")
    if not seed:
        design = crossed([10**12] * 2, 1, [1, 1, 1], "uncentred")
    posterior = mixed_posterior(design, same_laws(design, half_t(3, 1.0), WIDE))
    slopes = posterior.draw(1000, rng)[:, -1] - 1
    assert abs(slopes.mean()) < 4 * stats.sem(slopes)


def test_no_draws_are_an_empty_table_with_no_densities(rng):
    design = nested([8], 5, [1, 1])
    posterior = mixed_posterior(design, same_laws(design, VarianceLaw(2.0, 1.0)))
    none = posterior.draw(1, rng)[:0]
    assert posterior.log_density(none).shape == (0,)
    assert posterior.draw(0, rng).shape == (0, 3)


def test_the_density_ends_just_past_each_limit():
    design = nested([8], 5, [3, 2])
    laws = same_laws(design, VarianceLaw(ON_SD, 0.0, low=0.5, high=7.0))
    draws = np.array([[0.49, 2, 0], [0.5, 7, 0], [3, 7.01, 0], [3, 0.49, 0]])
    assert np.isfinite(mixed_posterior(design, laws).log_density(draws)).tolist() == [0, 1, 0, 0]
