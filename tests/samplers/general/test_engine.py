"""The engine against the one-way one, against known rates and distances, and at its limits."""

import numpy as np
import pytest
from general_cases import case, engine_for, held_at, laws_for, of_states, simulated
from scipy import stats
from support import ROOT, same_law

from vcgibbs.distance.bracket import bracket
from vcgibbs.distance.budget import Budget
from vcgibbs.distance.measure import measure
from vcgibbs.formulas.design import as_groups
from vcgibbs.model.data import pool
from vcgibbs.model.design import CoefficientLaw
from vcgibbs.model.mixed.balanced import crossed, nested
from vcgibbs.model.one_way.rejection import exact_posterior
from vcgibbs.model.one_way.scaled import make_model
from vcgibbs.model.prior import Prior, half_t
from vcgibbs.problem.posing import read_problem
from vcgibbs.samplers.closed_form import predicted_time, slowest_rate
from vcgibbs.samplers.general.prepared import MANY_LEVELS
from vcgibbs.samplers.one_way.kernel import gibbs_kernel

FLAT = CoefficientLaw(0.0, np.inf)


def measured(chain, pairs=4000, epsilon=0.01):
    return bracket(measure(chain, epsilon, Budget(pairs, 600), 0), epsilon)


@pytest.mark.parametrize("start", ["data", "dispersed", "collapsed", "zeros", "usual", "prior"])
def test_one_factor_has_the_one_way_engines_law(start, rng):
    design = simulated((40, 3), ["a"], keep=0.8)
    engine = engine_for(design)
    posterior = exact_posterior(make_model(pool(as_groups(design)), Prior(2, 1, 2, 1, 1, 9)))
    ours, theirs = [], []
    for name in engine.samplers:
        ours.append(engine.chain(name, start).draws(2000, 2, rng))
        theirs.append(gibbs_kernel(posterior, name, start).draws(2000, 2, rng))
    assert same_law(np.hstack(ours), np.hstack(theirs))
    assert not same_law(np.hstack(ours), np.hstack(theirs[::-1]))


def gaussian_distances(design, start, iterations, rng):
    """Of mu_plus_b on two factors, with all variances 1 and a flat prior, by dense algebra."""
    blocks = [design.x, *(np.eye(len(each.levels))[each.codes] for each in design.terms)]
    x, ends = np.hstack(blocks), np.cumsum([each.shape[1] for each in blocks])
    precision = x.T @ x + np.diag(np.arange(ends[-1]) > 0)
    covariance = np.linalg.inv(precision)
    gap = start - covariance @ x.T @ (design.y + design.origin)
    sweep = np.eye(ends[-1]) - np.linalg.solve(np.tril(precision), precision)  # Gauss-Seidel
    posterior = stats.multivariate_normal(cov=covariance)
    points = posterior.rvs(100_000, rng)
    for k in iterations:
        power = np.linalg.matrix_power(sweep, k)
        law = stats.multivariate_normal(power @ gap, covariance - power @ covariance @ power.T)
        yield np.maximum(1 - np.exp(law.logpdf(points) - posterior.logpdf(points)), 0).mean()


@pytest.mark.parametrize(("keep", "offset"), [(1.0, 4.0), (0.7, 4.0), (1.0, 0.0)])
def test_a_bracket_holds_the_known_distance_of_a_gaussian_chain(keep, offset, rng):
    """The start is far out in the slow direction, or else central and so with twins."""
    design = simulated((10, 4), ["a", "b"], keep=keep)
    engine = engine_for(design, laws_for(design, held_at(1.0), held_at(1.0), mu=FLAT))
    mu = design.origin + design.y.mean() + offset
    start = dict.fromkeys(laws_for(design), 1.0) | {"mu": mu, "effects": {"a": 0, "b": -offset}}
    chain = engine.chain("mu_plus_b", start)
    lower, upper = measured(chain, 8000, 0.05)
    point = np.repeat([mu, 0, -offset], [1, 10, 4])
    before, after = gaussian_distances(design, point, [lower - 1, upper], rng)
    assert before > 0.05 > after
    assert upper <= 2 * lower + 2


def test_with_twins_the_partner_stays_stationary_and_the_chain_keeps_its_law(rng):
    chain = case("crossed")[2].chain("mu_plus_b", "warm")._replace(twins=True)
    pairs = chain.start_pairs(6000, rng)
    for _ in range(6):
        pairs = chain.advance_pairs(pairs, 1, rng)[1]
    alone = of_states(chain, chain.advance(chain.start(6000, rng), 6, rng))
    exact = of_states(chain, chain.states_at(chain.sampler.posterior.draw(6000, rng), rng))
    assert same_law(of_states(chain, pairs[:, 0]), alone)
    assert same_law(of_states(chain, pairs[:, 1]), exact)
    assert not same_law(alone, exact)


@pytest.mark.parametrize(
    ("name", "formula", "rates"),
    [
        ("penicillin", "diameter ~ (1|plate) + (1|sample)", (0.99663, 0.99686)),
        ("pastes", "strength ~ (1|batch/cask)", (0.96136, 0.64345, 0.89999)),
    ],
)
def test_rates_with_the_variances_at_reml(name, formula, rates):
    """The figures are spectral radii from dense algebra on the rows."""
    problem = read_problem(ROOT / "config" / "data" / f"{name}.csv", formula=formula)
    laws = {name: held_at(value) for name, value in problem.posterior.reml().items()}
    engine = engine_for(problem.design, laws | {"mu": FLAT})
    for sampler, rate in zip(("mu_plus_b", "three_block", "by_factor"), rates, strict=False):
        assert 1 - slowest_rate(engine.chain(sampler), 10_000) == pytest.approx(1 - rate, rel=0.02)


@pytest.mark.parametrize(
    ("design", "rates"),
    [
        (nested([1e6, 10], 10, [1, 1, 1]), (0.270, 0.990, 0.920, 0.263)),
        (nested([1e6, 3], 100, [1, 1, 1]), (0.507, 0.9967, 0.993, 0.505)),
        (crossed([100, 100], 10, [1, 1, 1, 1], interaction=True), (0.990, 0.999, 0.910, 0.197)),
    ],
)
def test_rates_with_the_variances_sampled(design, rates):
    engine = engine_for(design, laws_for(design, mu=FLAT))
    for name, rate in zip(
        ("three_block", "mu_plus_b", "by_factor", "two_block"), rates, strict=True
    ):
        rounding = 0.5 * 10.0 ** -max(len(str(rate)) - 2, 3)
        assert abs(slowest_rate(engine.chain(name), 20_000) - rate) < rounding + 0.02 * (1 - rate)


@pytest.mark.parametrize(
    ("design", "sampler"),
    [
        (nested([1e18, 10], 10, [1, 1, 1]), "three_block"),
        (nested([1e6, 10], 10, [1, 1, 1], "between"), "interweaved"),
        (crossed([1e6, 1e6], 1, [1, 1, 1]), "by_factor"),
        (crossed([1e3, 1e3], 1, [1, 1, 1]), "by_factor"),
        (crossed([1e6, 1e6], 10, [1, 1, 1, 1], interaction=True), "by_factor"),
    ],
)
def test_a_huge_design_has_a_narrow_bracket_near_its_closed_form(design, sampler):
    chain = engine_for(design).chain(sampler, "dispersed")
    lower, upper = measured(chain)
    assert upper <= 1.5 * lower + 2
    assert lower - 2 <= predicted_time(chain, 0.01, 1000) <= upper + 2


def test_the_noise_free_path_brings_a_variance_back_from_near_zero():
    problem = read_problem(ROOT / "config/data/pastes.csv", formula="strength ~ (1|batch/cask)")
    chain = engine_for(problem.design, problem.laws).chain("three_block", "usual")
    assert chain.separations(2000)[-1] < 0.01


def test_the_start_of_the_noise_free_path_does_not_depend_on_its_length():
    chain = engine_for(nested([1e6, 10], 10, [1, 1, 1])).chain("mu_plus_b", "dispersed")
    assert chain.separations(5) == pytest.approx(chain.separations(40)[:5], rel=0.01)


def test_an_intercept_that_the_data_leave_open_keeps_its_student_t_prior(rng):
    design = simulated((4, 2), ["a"])
    laws = laws_for(design, held_at(1e4), mu=CoefficientLaw(3.0, 0.25, 3.0))
    mu = engine_for(design, laws).chain("two_block", "data").draws(4000, 20, rng)[:, -1, -1:]
    exact = 3 + 0.5 * rng.standard_t(3, mu.shape)
    assert same_law(mu, exact)
    assert not same_law(mu, 3 + 2**0.5 * (exact - 3))


@pytest.mark.parametrize("offset", [0.0, 1e9])
def test_the_residual_variance_is_right_when_the_effects_cancel_the_intercept(offset, rng):
    """Many rows are summed by their cross-products, which such a state would make cancel."""
    design = simulated((12, 10), ["a", "b"], keep=0.8)
    start = dict.fromkeys(laws_for(design), 1.0) | {"mu": offset, "effects": {"a": -offset, "b": 0}}
    chain = engine_for(design).chain("mu_plus_b", start)
    squares = np.square(design.y + design.origin).sum()
    exact = (1 + squares / 2) / rng.standard_gamma(2 + len(design.y) / 2, 2000)
    assert same_law(chain.draws(2000, 1, rng)[:, 0, 2], exact)


def test_units_and_an_uncentred_covariate_cost_a_block_nothing(rng):
    design = simulated((6, 4), ["a", "b"], ["a:b"], 0.8)
    moved = design._replace(y=design.y * 2.0**70, origin=0.0, x=design.x + np.array([0, 1e7]))
    draws = []
    for each, unit in (design, 1.0), (moved, 2.0**70):
        laws = laws_for(each, *[half_t(3.0, unit**2)] * 2, **dict.fromkeys(each.coefficients, FLAT))
        values = engine_for(each, laws).chain("two_block", "data").draws(3000, 2, rng)
        draws.append(values[..., [0, 1, 2, 4]] / unit ** np.array([2, 2, 2, 1]))
    assert same_law(*draws)


def test_many_crossed_levels_get_their_effects_from_the_posterior(rng):
    engine = engine_for(simulated((MANY_LEVELS + 10,) * 2, ["a", "b"], keep=0.05))
    chain = engine.chain("by_factor", "warm")
    pairs = chain.start_pairs(500, rng)
    later = chain.advance(chain.states_at(engine.posterior.draw(500, rng), rng), 5, rng)
    assert chain.partner_error > engine.posterior.error
    assert same_law(of_states(chain, pairs[:, 1]), of_states(chain, later))
