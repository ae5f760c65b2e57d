"""Random slopes against dense matrices and published figures."""

from functools import cache

import numpy as np
import pytest
from model.mixed import slopes
from model.mixed.cases import FLAT
from model.mixed.slopes import laws_for, with_slopes
from scipy import stats
from support import LEVEL, same_law

from vcgibbs.model import covariance
from vcgibbs.model.design import CoefficientLaw
from vcgibbs.model.mixed import reduced
from vcgibbs.model.mixed.posterior import mixed_posterior

CASES = {
    "nested": ("1x|a 1|b", "huang-wand", False),
    "crossed, with known errors": ("1|a 1z|c", "inverse-wishart", True),
    "three columns": ("1xw|a", "lkj", False),
    "no correlations": ("1|a x|a z|c", "lkj", False),
}


@cache
def solved(name):
    written, family, known = CASES[name]
    design = with_slopes(np.random.default_rng(1), written, levels=(8, 2, 6), known=known)
    laws = laws_for(design, family, CoefficientLaw(1.0, 9.0), centred=name == "nested")
    return design, laws, mixed_posterior(design, laws)


@pytest.mark.parametrize("name", CASES)
def test_the_density_is_that_of_dense_matrices(name, rng):
    design, laws, posterior = solved(name)
    draws = posterior.draw(40, rng)
    assert np.ptp(posterior.log_density(draws) - slopes.log_joint(design, laws, draws)) < 0.003
    other = design._replace(y=design.y[::-1])
    assert np.ptp(posterior.log_density(draws) - slopes.log_joint(other, laws, draws)) > 1


def test_impossible_correlations_have_no_density(rng):
    draws = solved("three columns")[2].draw(3, rng)
    draws[0, 4:7], draws[1, 4] = [0.9, 0.9, -0.9], 1.2
    assert np.isfinite(solved("three columns")[2].log_density(draws)).tolist() == [0, 0, 1]


@pytest.mark.parametrize("name", CASES)
def test_effects_have_their_law_given_the_parameters(name, rng):
    design, _, posterior = solved(name)
    draws, whitened = posterior.draw(600, rng), []
    effects = np.hstack(list(posterior.draw_effects(draws, rng).values()))
    for draw, effect in zip(draws, effects, strict=True):
        precision, weighted = slopes.effects_precision(design, draw)
        mean = np.linalg.solve(precision, weighted @ (design.y - design.x @ draw[-2:]))
        whitened.append((effect - mean) @ np.linalg.cholesky(precision))
    assert stats.kstest(whitened, "norm").pvalue.min() > LEVEL / effects.shape[1]
    lengths, law = np.square(whitened).sum(1), stats.chi2(effects.shape[1])
    assert (
        stats.kstest(lengths, law.cdf).pvalue > LEVEL > stats.kstest(1.2 * lengths, law.cdf).pvalue
    )


@pytest.mark.parametrize("name", list(CASES)[:2])
def test_the_effects_summaries_are_those_of_their_draws(name, rng):
    posterior, levels = solved(name)[2], np.array([0.025, 0.5, 0.975])
    effects = posterior.draw_effects(posterior.draw(20_000, rng), rng)
    for term, table in posterior.effect_summaries().items():
        below = (effects[term][..., None] < table[:, 1:4]).mean(0)
        assert (np.abs(below - levels) < 0.002 + 4 * np.sqrt(levels * (1 - levels) / 2e4)).all()


@pytest.mark.parametrize("name", CASES)
def test_reml_is_the_top_of_the_restricted_likelihood(name, rng):
    """No covariance matrix near it does better, singular or not."""
    design, _, posterior = solved(name)
    found = np.nan_to_num([list(posterior.reml().values())])
    within = found[:, sum(len(term.columns) for term in design.terms)]
    matrices = slopes.matrices_of(design, found)

    def restricted(matrices, within):
        v = slopes.covariance(design, matrices, within)
        columns = np.column_stack([design.x, design.y])
        cross = columns.T @ np.linalg.solve(v, columns)
        log_det = np.linalg.slogdet(cross[:, :-1, :-1])[1]
        beta = np.linalg.solve(cross[:, :-1, :-1], cross[:, :-1, -1:])[..., 0]
        squares = np.exp(np.linalg.slogdet(cross)[1] - log_det)
        return -(np.linalg.slogdet(v)[1] + log_det + squares) / 2, beta

    nearby = []
    for matrix in matrices:
        values, axes = np.linalg.eigh(matrix)
        roots = axes * np.sqrt(values.clip(0))[:, None] + rng.normal(
            0, 0.003, (200, *axes.shape[1:])
        )
        nearby.append(roots @ roots.mT)
    top, beta = restricted(matrices, within)
    assert restricted(nearby, within * rng.normal(1, 0.002, 200))[0].max() < top + 1e-7
    assert found[:, -2:] == pytest.approx(beta)


@pytest.mark.parametrize("seed", [1, 3])
def test_a_singular_fit_agrees_with_an_independent_sampler(seed, rng):
    design, laws = slopes.seeded_case(seed)
    assert (
        slopes.against_dense(mixed_posterior(design, laws), design, laws, 15_000, rng).max() < 0.002
    )


@pytest.mark.parametrize("family", ["huang-wand", "inverse-wishart", "lkj"])
def test_the_priors_margins_are_as_stated(family, rng):
    design = with_slopes(rng, "1xw|a")
    law = slopes.law_of(design.terms[0], laws_for(design, family))
    matrices = np.array([slopes.from_prior(law, 3, rng) for _ in range(1000)])
    correlations = (1 + slopes.parameters_from([matrices], np.ones(1000))[:, 4:]) / 2
    shape = covariance.correlation_shape(law, 3)
    assert stats.kstest(correlations, stats.beta(shape, shape).cdf).pvalue.min() > LEVEL / 3
    assert stats.kstest(correlations, stats.beta(3 * shape, 3 * shape).cdf).pvalue.max() < LEVEL


@pytest.mark.parametrize("written", ["1x|a 1x|b", "1x|a 1|c"])
def test_a_regression_serves_as_the_likelihood_does(written, monkeypatch, rng):
    design = with_slopes(rng, written, 300, (14, 3, 9))
    laws = laws_for(design, "huang-wand", FLAT, centred=True)
    monkeypatch.setattr(reduced, "SLOW_WITH_CORRELATIONS", 0)
    posterior = mixed_posterior(design, laws)
    draws = posterior.draw(60, rng)
    gaps = posterior.log_density(draws) - slopes.log_joint(design, laws, draws)
    assert 0 < np.abs(gaps - np.median(gaps)).mean() / 2 < posterior.error < 0.001


def test_a_conflict_that_one_direction_of_the_covariance_explains_is_found(rng):
    """Both coefficients are far from their priors, so the effects all lie along that gap."""
    design = with_slopes(rng, "1x|a", 60, (6, 2, 2))
    design = design._replace(y=design.y + design.x @ [40, -30])
    laws = laws_for(design, "huang-wand", CoefficientLaw(0.0, 4.0))
    summaries = mixed_posterior(design, laws).summaries()
    assert summaries["correlation[1,x|a]"].q975 < -0.95
    assert summaries["mu"].q975 < 10 and summaries["within_variance"].q975 < 3


def test_a_lone_column_of_ones_is_an_intercept(rng):
    design = with_slopes(rng, "1|a")
    term = design.terms[0]._replace(columns=("u",), values=np.full((48, 1), 4.0))
    laws, scaled = laws_for(design, "lkj"), design._replace(terms=(term,))
    quartered = laws | {
        "slope_variance[u|a]": laws["between_variance"]._replace(knee=3 * 1.5**2 / 16)
    }
    first = mixed_posterior(design, laws).draw(10_000, rng)
    assert same_law(mixed_posterior(scaled, quartered).draw(10_000, rng) * [16, 1, 1, 1], first)
