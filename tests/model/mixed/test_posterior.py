"""The general posterior against published figures, the one-way engine, and brute force."""

import math

import numpy as np
import pandas as pd
import pytest
from model.mixed import cases
from model.mixed.cases import VAGUE, WIDE, factor, random_design, random_laws, same_laws
from scipy import stats
from scipy.special import ndtr
from support import ROOT, UNEQUAL, groups_of, observations, same_law

from vcgibbs.model.data import pool
from vcgibbs.model.design import CoefficientLaw, Design
from vcgibbs.model.mixed.balanced import Balanced, Stratum
from vcgibbs.model.mixed.posterior import mixed_posterior
from vcgibbs.model.one_way.posterior import OneWay
from vcgibbs.model.one_way.rejection import exact_posterior
from vcgibbs.model.one_way.scaled import make_model
from vcgibbs.model.parameters import reported
from vcgibbs.model.prior import Priors, half_t

POINTS = np.array([0.025, 0.5, 0.975])


def bundled(name, response, *terms):
    table = pd.read_csv(ROOT / "config" / "data" / f"{name}.csv")
    factors = tuple(factor(term, table[term.split(":")].sum(axis=1)) for term in terms)
    return Design(table[response].to_numpy(float), 0.0, np.ones((len(table), 1)), ("mu",), factors)


# The analysis of variance of nlme's Machines (Milliken and Johnson 1992).
MACHINES = Balanced(
    ("Worker", "Machine", "Worker:Machine"),
    (9.0, 18.0, 3.0),
    (
        Stratum(1.0, (0, 1, 2), math.sqrt(54) * np.array([[1, 59.65]])),
        Stratum(5.0, (0, 2), np.sqrt([[0, 1241.895]])),
        Stratum(2.0, (1, 2), np.sqrt([[0, 1755.26333]])),
        Stratum(10.0, (2,), np.sqrt([[0, 426.53]])),
        Stratum(36.0, (), np.sqrt([[0, 33.28667]])),
    ),
)


def chances(draws, quantiles):
    return (draws[:, None] < np.asarray(quantiles)).mean(0)


@pytest.mark.parametrize(
    ("design", "reml", "sds"),
    [
        (
            bundled("penicillin", "diameter", "plate", "sample"),
            [0.716908, 3.73092, 0.302415, 22.9722],
            [(0.640, 0.857, 1.205), (1.202, 2.066, 4.73), (0.4873, 0.5520, 0.6324)],
        ),
        (
            bundled("pastes", "strength", "batch", "batch:cask"),
            [1.65731, 8.43367, 0.678000, 60.0533],
            [(0.0327, 0.440, 2.665), (2.308, 3.082, 4.180), (0.6586, 0.8334, 1.103)],
        ),
        (
            MACHINES,
            [22.8584, 46.3877, 13.9095, 0.924630, 59.65],
            [(0.064, 4.14, 11.37), (1.27, 7.58, 41.2), (2.661, 4.326, 8.55), (0.782, 0.971, 1.251)],
        ),
    ],
)
def test_known_figures(design, reml, sds):
    """REML is lme4's. The points come from other programs, and are good to 0.002 themselves."""
    posterior = mixed_posterior(design, same_laws(design, VAGUE, WIDE))
    assert list(posterior.reml().values()) == pytest.approx(reml, rel=1e-5)
    assert posterior.error < 0.001
    draws = np.sqrt(posterior.draw(200_000, np.random.default_rng(0))[:, : len(sds)])
    for column, points in zip(draws.T, sds, strict=True):
        assert chances(column, points) == pytest.approx(POINTS, abs=0.002 + 4 * 0.0011)
    if design is MACHINES:  # its two arms
        assert (draws[:, 0] < 1).mean() == pytest.approx(0.1551, abs=4 * 0.0008)
        assert (draws[:, 1] < 1).mean() == pytest.approx(0.0224, abs=4 * 0.00033)


def test_eight_schools():
    """Rubin's (1981) data, under posteriordb's prior, against quadrature."""
    y, errors = np.array([[28, 8, -3, 7, -1, 1, 18, 12], [15, 10, 16, 11, 9, 11, 10, 18]], float)
    design = Design(y, 0.0, np.ones((8, 1)), ("mu",), (factor("school", range(8)),), errors)
    found = mixed_posterior(design, same_laws(design, half_t(1, 25.0), CoefficientLaw(0, 25.0)))
    summaries = found.summaries()
    assert summaries["between_sd"].mean == pytest.approx(3.598, abs=0.003)
    gaps = np.subtract(summaries["between_sd"][2:5], [0.1235, 2.749, 11.93])
    assert (np.abs(gaps) * [0.2, 0.15, 0.009] < 0.002).all()  # times the density at those points
    assert summaries["mu"].mean == pytest.approx(4.397, abs=0.002)
    assert found.reml()["between_variance"] == 0


@pytest.mark.parametrize("seed", range(6))
def test_agrees_with_the_one_way_engine(seed):
    rng, samples = np.random.default_rng(seed), observations(UNEQUAL[seed:], seed)
    groups, labels = groups_of(samples), np.repeat(range(len(samples)), UNEQUAL[seed:])
    design = Design(
        np.concatenate(samples), 0.0, np.ones((len(labels), 1)), ("mu",), (factor("g", labels),)
    )
    laws = random_laws(rng, design)
    priors = Priors(laws["between_variance"], laws["within_variance"], *laws["mu"][:2])
    theirs = OneWay(exact_posterior(make_model(pool(groups), priors)), groups)
    ours, draws = mixed_posterior(design, laws), theirs.draw(20_000, rng)
    assert same_law(ours.draw(20_000, rng), draws)
    assert not same_law(ours.draw(20_000, rng) * [1, 1.1, 1], draws)
    assert np.ptp(ours.log_density(draws) - theirs.log_density(draws)) < 1e-6
    assert np.allclose(ours.coefficients_given(draws), theirs.coefficients_given(draws))
    assert ours.moment_orders() == pytest.approx(theirs.moment_orders())
    assert ours.reml() == pytest.approx(theirs.reml(), rel=1e-5, abs=1e-9)
    mine = ours.summaries()
    assert list(mine) == [each.name for each in reported(ours.parameters)]
    for name, summary in theirs.summaries().items():
        assert mine[name].mean == pytest.approx(summary.mean, abs=0.005 * summary.sd), name
        assert mine[name].sd == pytest.approx(summary.sd, rel=0.02), name
        assert mine[name][2:] == pytest.approx(summary[2:], abs=0.02 * summary.sd), name
    table = theirs.effect_summaries()["group"]
    assert ours.effect_summaries()["g"] == pytest.approx(table, abs=0.01)
    assert same_law(ours.draw_effects(draws, rng)["g"], theirs.draw_effects(draws, rng)["group"])


def on_a_grid(design, laws, count):
    """By variance, the edges of a grid's cells; and the midpoint rule's points and masses."""
    edges = []
    for each in design.parameters[: -len(design.coefficients)]:
        low, high = np.log(np.clip(laws[each.name][-2:], 1e-9, 1e7))
        edges.append(np.exp(2 * np.sinh(np.linspace(*np.arcsinh([low / 2, high / 2]), count + 1))))
    logs = [np.log(each) for each in edges]
    middles = np.meshgrid(*((each[1:] + each[:-1]) / 2 for each in logs), indexing="ij")
    points = np.exp(np.reshape(middles, (len(edges), -1)).T)
    log_density, means, covariances = cases.given_variances(design, laws, points)
    mass = np.exp(log_density - log_density.max()) * math.prod(np.ix_(*map(np.diff, logs))).ravel()
    return edges, (mass / mass.sum()).reshape([count] * len(edges)), means, covariances


@pytest.mark.parametrize(
    ("seed", "shape", "known"),
    [(0, "c", False), (1, "c", False), (2, "cc", True), (3, "cn", True), (4, "cc", True)],
)
def test_summaries_agree_with_brute_force(seed, shape, known):
    rng = np.random.default_rng(seed)
    design = random_design(rng, shape, 16, (4, 2), seed % 3, known)
    laws = random_laws(rng, design)
    edges, mass, means, covariances = on_a_grid(design, laws, 150)
    summaries = list(mixed_posterior(design, laws).summaries().values())
    for axis, summary in enumerate(summaries[:2]):
        below = np.append(0, mass.sum(1 - axis).cumsum())
        found = np.interp(np.log(summary[2:5]), np.log(edges[axis]), below)
        assert found == pytest.approx(POINTS, abs=0.002)
    for j, summary in enumerate(summaries[4 : 4 + means.shape[1]]):
        z = (np.array(summary[2:5])[:, None] - means[:, j]) / np.sqrt(covariances[:, j, j])
        assert ndtr(z) @ mass.ravel() == pytest.approx(POINTS, abs=0.002)


@pytest.mark.parametrize("shape", ["cc", "cnn", "cnc", "cccc"])
def test_density_agrees_with_dense_matrices(shape):
    rng = np.random.default_rng(list(shape.encode()))
    design = random_design(rng, shape, 50, (4, 2, 3, 3), covariates=2, known=shape == "cnc")
    laws = random_laws(rng, design) | {"mu": CoefficientLaw(1.0, 4.0, 3.0, centred=True)}
    posterior = mixed_posterior(design, laws)
    draws = posterior.draw(50, rng)
    assert np.ptp(posterior.log_density(draws) - cases.log_joint(design, laws, draws)) < 1e-6
    other = laws | {"mu": CoefficientLaw(1.0, 4.0, 3.0)}
    assert np.ptp(posterior.log_density(draws) - cases.log_joint(design, other, draws)) > 0.01


def test_student_t_intercept_is_a_reweighted_flat_one():
    rng = np.random.default_rng(0)
    design = random_design(rng, "cn", levels=(5, 2))
    laws = same_laws(design, half_t(3, 4.0))
    flat = mixed_posterior(design, laws).draw(60_000, rng)
    fitted = flat[:, -2:] @ design.x.mean(0)
    kept = rng.random(len(flat)) < stats.t.pdf(fitted, 3, 2.5, 0.5) / stats.t.pdf(0, 3, 0, 0.5)
    student = mixed_posterior(design, laws | {"mu": CoefficientLaw(2.5, 0.25, 3.0, True)})
    assert same_law(student.draw(20_000, rng), flat[kept])
    assert not same_law(student.draw(20_000, rng), flat)
