"""Starts, mirror images and distances between states, against dense algebra on the rows."""

import numpy as np
import pytest
from general_cases import (
    CASES,
    case,
    engine_for,
    laws_for,
    of_point,
    of_states,
    simulated,
    system_for,
)
from general_literal import Point, spread_start
from samplers.dense_case import (
    DESIGN,
    LAWS,
    SIZES,
    VALUES,
    dense_engine,
    law_given,
    locations,
    some_state,
)
from scipy import stats
from support import has_mean

from vcgibbs.model.design import CoefficientLaw
from vcgibbs.model.prior import log_density
from vcgibbs.samplers.general.features import feature_map, separation_map
from vcgibbs.samplers.general.twins import mirror_images, mirrored_span


@pytest.fixture
def engine():
    return dense_engine()


def state_at(chain):
    return chain.sampler.origin(chain.beginning).state


@pytest.mark.parametrize("name", [name for name in CASES if name != "no intercept"])
def test_the_starts_from_the_data_are_the_literal_samplers(name):
    design, _, engine = case(name)
    for start, spread, shift in ("data", 1, 0), ("dispersed", 0.5, 2):
        chain = engine.chain("mu_plus_b", start)
        found = of_states(chain, state_at(chain)[None])[0]
        expected = of_point(design, spread_start(design, 1, spread, shift))[0]
        count = len(design.parameters) - len(design.coefficients)
        assert found[count:] == pytest.approx(expected[count:], abs=1e-8)
        assert chain.initial is None


@pytest.mark.parametrize(
    "design",
    [
        CASES["no intercept"][0],
        simulated((40, 3), ["a"], ["a:b"], intercept=False),  # a few copies stand for its groups
        simulated((5, 3), ["a"], ["a:b"], errors=True, intercept=False),
    ],
)
def test_with_no_intercept_a_dispersed_slope_moves_the_fit_by_twice_the_effects_size(design):
    weights = np.ones(len(design.y)) if design.errors is None else design.errors**-2
    x, effects, count = design.x[:, 0], [], len(design.parameters) - 1
    slope = np.average(design.y / x, weights=weights * x**2)
    left = design.y - slope * x
    for codes in (term.codes for term in design.terms):
        effects.append(np.bincount(codes, weights * left) / np.bincount(codes, weights))
        left = left - effects[-1][codes]
    slope += 2 * np.sqrt(sum(np.mean(b**2) for b in effects) / np.average(x**2, weights=weights))
    point = Point(
        np.ones((1, len(effects) + 1)), np.array([[slope]]), tuple(b[None] / 2 for b in effects)
    )
    chain = engine_for(design).chain("mu_plus_b", "dispersed")
    found = of_states(chain, state_at(chain)[None])
    assert found[:, count:] == pytest.approx(of_point(design, point)[:, count:])


def test_the_other_starts_are_in_the_datas_units(engine, rng):
    def initial(start):
        return list(engine.chain("two_block", start).initial.values())

    assert initial("usual") == pytest.approx([1, 1, 1, 1, 0, 0], abs=1e-9)
    assert initial("prior") == pytest.approx(
        [300] * 3 + [200, 550 - 15 * DESIGN.x[:, 1].mean(), 15]
    )
    zeros = engine.chain("two_block", "zeros")
    assert locations(zeros.sampler.system, state_at(zeros)) == pytest.approx(0, abs=1e-9)
    warm, logs = np.array(initial("warm")), np.log(engine.posterior.draw(4000, rng)[:, :4])
    assert (abs(np.log(warm[:4]) - logs.mean(0)) < 4 * logs.std(0) / 2000**0.5).all()
    precision, mean = law_given(warm[:4])
    assert warm[4:] == pytest.approx(mean[:2])
    sds = np.diag(np.linalg.inv(precision))[:2] ** 0.5
    assert engine.centre.spreads == pytest.approx(np.r_[logs.std(0), sds], rel=0.08)
    assert engine.centre.covariance == pytest.approx(np.cov(logs.T), abs=0.03)


def test_a_users_start_is_kept_to_the_last_effect(engine, rng):
    values, effects = [3, 40, 500, 6, 70, -8], [rng.normal(0, 30, size) for size in SIZES]
    start = dict(zip(laws_for(DESIGN), values, strict=True))
    by_factor = {each.name: b for each, b in zip(DESIGN.terms, effects, strict=True)}
    chain = engine.chain("mu_plus_b", start | {"effects": dict(reversed(by_factor.items()))})
    state = chain.start(1, rng)[0]
    assert chain.values(state) == pytest.approx(values)
    assert locations(chain.sampler.system, state) == pytest.approx(
        np.concatenate([values[4:], *effects])
    )


def test_a_mirror_image_is_as_likely_and_mirrors_back(engine, rng):
    chain = engine.chain("mu_plus_b")
    system, (state, centre) = chain.sampler.system, chain.start(2, rng)
    span = mirrored_span(system, centre)
    moves = system.model.unit * span[system.model.coefficients.start :]
    products = moves.T @ law_given(chain.values(centre)[:4])[0] @ moves
    assert products == pytest.approx(np.eye(len(products)), abs=1e-9)
    image = mirror_images(system, span, state[None], rng)
    assert mirror_images(system, span, image, rng)[0] == pytest.approx(state)
    precision, mean = law_given(chain.values(state)[:4])
    before, after = (locations(chain.sampler.system, each) - mean for each in (state, image[0]))
    assert after @ precision @ after == pytest.approx(before @ precision @ before)
    assert after @ precision @ moves == pytest.approx(-before @ precision @ moves)


def test_a_separation_is_in_posterior_deviations(engine, rng):
    chain = engine.chain("mu_plus_b")
    states, covariance = chain.start(3, rng), engine.centre.covariance
    variances, slopes = chain.values(states)[:, :4], []
    for state, each in zip(states[:2], variances, strict=False):
        precision, mean = law_given(each)
        slopes.append(precision @ (locations(chain.sampler.system, state) - mean))
    gap, logs = slopes[0] - slopes[1], np.log(variances[0] / variances[1])
    square = gap @ np.linalg.solve(law_given(variances[2])[0], gap)
    square += logs @ np.linalg.solve(covariance, logs)
    found = separation_map(chain.sampler.system, states[2], covariance)(states[:1], states[1:2])
    assert found == pytest.approx([square**0.5])


def test_a_student_t_is_a_mixture_over_its_variance(rng):
    system = system_for(DESIGN, LAWS | {"mu": CoefficientLaw(550.0, 900.0, 5.0)})
    law, v = system.mixing_law(system.states_of(VALUES)[None]), np.array([0.3, 1.1, 4])
    joint = stats.invgamma.logpdf(v, 2.5, scale=2.5) + stats.norm.logpdf(480, 550, 30 * v**0.5)
    assert np.diff(log_density(law, v)) == pytest.approx(np.diff(joint + np.log(v)))


def test_features_are_finite_with_many_covariates_known_errors_and_no_effects():
    system = system_for(simulated((5, 6), ["a"], ["a:b"] * 11, errors=True))
    state = system.states_of(np.ones((1, 13)))
    found = feature_map(system, state[0], np.empty((0, system.width)))(state)
    assert np.isfinite(found).all()


def test_a_mirror_image_under_a_student_t_draws_its_variance_afresh(rng):
    system = system_for(DESIGN, LAWS | {"mu": CoefficientLaw(550.0, 900.0, 5.0)})
    state = some_state(system, rng)
    images = mirror_images(system, mirrored_span(system, state), np.tile(state, (500, 1)), rng)
    assert has_mean(1 / images[:, system.model.mixing_at], 6 / (5 + 70**2 / 900))
    assert not has_mean(1 / images[:, system.model.mixing_at], 5 / (5 + 70**2 / 900))
