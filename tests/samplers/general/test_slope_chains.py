"""Chains with random slopes: rates and brackets, large and awkward designs, and refusals."""

import numpy as np
import pandas as pd
import pytest
from general_cases import SLOPES, case, engine_for, laws_for, of_states, simulated, sloped
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, same_law

import vcgibbs
from vcgibbs.distance.bracket import bracket
from vcgibbs.distance.budget import Budget
from vcgibbs.distance.measure import measure
from vcgibbs.errors import InputError
from vcgibbs.model.mixed.balanced import balanced_of, with_slopes
from vcgibbs.problem.choosing import engine_of
from vcgibbs.problem.posing import read_problem
from vcgibbs.samplers.closed_form import predicted_time, slowest_rate
from vcgibbs.samplers.general.model import scaled_model
from vcgibbs.samplers.starts import STARTS

TABLE = pd.read_csv(ROOT / "config/data/sleepstudy.csv")
FORMULA = "Reaction ~ Days + (Days|Subject)"


def sleepstudy(table=TABLE, formula=FORMULA, **prior):
    return engine_of(read_problem(table, formula=formula, **prior))


@pytest.mark.parametrize(
    ("size", "width", "correlation"), [(10, 2, 0.0), (10, 3, 0.0), (100, 2, 0.0), (10, 2, 0.9)]
)
def test_the_rate_is_that_of_the_linearised_iteration(size, width, correlation):
    """u is the share of noise along each axis of the signal-to-noise matrix."""
    u = 1 / (1 + size * np.linalg.eigvalsh(np.where(np.eye(width), 1, correlation)))
    w = 1 - u
    matrix = np.block(
        [[np.diag(1 - w**2), -(w**2)[:, None]], [-(u**2) / size, (width - u @ u) / size]]
    )
    engine = engine_for(with_slopes(1e12, size, [1] * (width + 1), correlation))
    rate = np.linalg.eigvals(matrix).real.max()
    # A fast chain arrives before the power iteration can part modes that are near each other.
    assert slowest_rate(engine.chain("three_block"), 500) == pytest.approx(rate, 0.05, 0.002)
    assert slowest_rate(engine.chain("mu_plus_b"), 5000) == pytest.approx(w.max(), rel=0.01)


@pytest.mark.parametrize("covariance", ["huang-wand", "inverse-wishart"])
def test_with_1e18_groups_the_posterior_is_stationary_and_the_bracket_narrow(covariance, rng):
    design = with_slopes(1e18, 10, [1, 2, 0.5, 1], 0.5)
    engine = engine_for(design, laws_for(design, covariance=covariance))
    chain, exact = engine.chain("three_block"), engine.posterior.draw(4000, rng)
    pairs = chain.start_pairs(4000, rng)
    for _ in range(5):
        pairs = chain.advance_pairs(pairs, 1, rng)[1]
    assert same_law(chain.values(pairs), np.stack([exact, exact], 1))
    assert not same_law(chain.values(pairs[:, 1]), exact * (1 + 1e-9))
    chain = engine.chain("three_block", "dispersed")
    lower, upper = bracket(measure(chain, 0.01, Budget(4000, 600), 0), 0.01)
    assert upper <= 1.2 * lower + 2
    assert lower - 2 <= predicted_time(chain, 0.01, 1000) <= upper + 2


@pytest.mark.parametrize("start", ["dispersed", "zeros", "usual"])
def test_a_balanced_design_has_the_law_of_its_rows(start, rng):
    design, laws, engine = case("two slopes")
    chains = [x.chain("mu_plus_b", start) for x in (engine, engine_for(balanced_of(design), laws))]
    found = [of_states(x, x.advance(x.start(3000, rng), 2, rng)) for x in chains]
    assert same_law(*found)
    assert not same_law(found[0], of_states(chains[1], chains[1].start(3000, rng)))


def test_the_cost_is_free_of_the_number_of_groups_that_are_alike():
    designs = (sloped(simulated((K, 4), ["a"], ["b"]), (0, [0, 1])) for K in (20, 2000))
    few, many = (engine_for(each).chain("three_block").cost() for each in designs)
    assert many == pytest.approx(few, rel=0.02)


def test_the_origin_and_unit_of_a_covariate_change_nothing_under_the_default_prior(rng):
    found = []
    for origin, unit in (0, 1), (1e4, 1e-6):
        engine = sleepstudy(TABLE.assign(Days=(TABLE.Days + origin) * unit))
        draws = engine.chain("three_block", "dispersed").draws(3000, 3, rng)
        found.append(draws[..., [1, 2, 5]] * [unit**2, 1, unit])  # the slope's, and the residual
    assert same_law(*found)
    assert not same_law(found[0], found[1][:, ::-1])


@given(st.lists(st.floats(-3, 3), min_size=9, max_size=9))
def test_a_state_holds_any_covariance_and_its_inverse(entries):
    design = SLOPES["two slopes"][0]
    model, root = scaled_model(design, laws_for(design)), np.reshape(entries, (3, 3))
    matrix, term = root @ root.T + 0.01 * np.eye(3), model.terms[0]
    sds = np.sqrt(np.diag(matrix))
    values = np.r_[sds**2, 2, (matrix / np.outer(sds, sds))[np.triu_indices(3, 1)], 4, 5, 6]
    state = model.states_of(values, model.coefficients.stop)
    assert model.values(state) == pytest.approx(values, abs=1e-9)
    inside = np.linalg.inv(model.precisions(state)[term.places]) * model.unit**2
    assert term.to_user @ inside @ term.to_user.T == pytest.approx(matrix, abs=1e-6)


@pytest.mark.parametrize(
    "formula", [FORMULA, "Reaction ~ Days + (Days||Subject)", "Reaction ~ (0 + Days|Subject)"]
)
def test_chains_from_every_start_reach_the_posterior(formula, rng):
    prior = {"between": "variance ~ inverse-gamma(2, 100)"}
    if formula == FORMULA:
        prior = {"covariance": "inverse-wishart(3, 600, 35)"}
    engine = sleepstudy(formula=formula, mu="normal(250, sd=100)", **prior)
    ends = np.hstack([engine.chain("two_block", x).draws(1000, 1, rng, 200)[:, 0] for x in STARTS])
    exact = engine.posterior.draw(4000, rng)
    assert same_law(ends, np.tile(exact, len(STARTS)))
    assert not same_law(engine.chain("two_block", "usual").draws(1000, 1, rng)[:, 0], exact)


def test_the_starts_by_parameters_are_in_the_users_terms():
    engine = sleepstudy(covariance="inverse-wishart(3, 600, 36)")
    usual, prior = (list(engine.chain("two_block", x).initial.values()) for x in ("usual", "prior"))
    assert usual == pytest.approx([1, 1, 1, 0, 0, 0], abs=1e-9)
    assert np.take(prior, [0, 1, 3]) == pytest.approx([200, 12, 0], abs=1e-9)


def test_the_steps_of_each_sampler_read_back():
    for name in SLOPES:
        engine = case(name)[2]
        for sampler in engine.samplers:
            assert engine.steps("+".join(engine.steps(sampler))) == engine.steps(sampler)


def test_fit_and_burnin_take_slopes():
    result = vcgibbs.fit(TABLE, formula=FORMULA)
    chains = result.draws(chains=2000, length=30, method="gibbs", start="dispersed")
    found, exact = (
        np.column_stack([each[name].values[:, -1] for name in each.data_vars])
        for each in (chains, result.draws(chains=2000, length=1))
    )
    assert "correlation[1,Days|Subject]" in chains and same_law(found, exact)
    found = vcgibbs.burnin(
        TABLE, formula=FORMULA, sampler="three_block", starts="data", effort=0.25
    )
    assert 5 <= found.recommendation.discard <= 40


def test_what_has_no_exact_step_or_no_law_is_refused_with_its_reason():
    engine = sleepstudy()
    assert "scale[Subject] has no exact draw" in engine.obstacle("interweaved", "data")
    assert "all the effects of Subject are 0" in engine.obstacle("three_block", "zeros")
    with pytest.raises(InputError, match=r"LKJ.*no exact Gibbs step"):
        sleepstudy(covariance="lkj(1)")
    in_seconds = sleepstudy(TABLE.assign(Days=TABLE.Days + 1.7e9))
    assert "far from 0, centre it" in in_seconds.obstacle("three_block", "stationary")
    start = engine.chain("three_block", "warm").initial
    with pytest.raises(InputError, match="positive definite"):
        engine.chain("three_block", start | {"correlation[1,Days|Subject]": 1.0})
    for value in 0.0, -1.0:
        assert engine.obstacle("three_block", start | {"between_variance": value})
        assert engine.obstacle("three_block", start | {"slope_variance[Days|Subject]": value})
    assert "the data's scale away" in engine.obstacle("three_block", start | {"mu": 1e10})
