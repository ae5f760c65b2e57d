"""What the one-way kernel and its engine offer to the commands and to the measuring of distance."""

import numpy as np
import pytest
from one_way_cases import EFFECTS, GROUPS, MODEL, lopsided, posterior_of, state_of
from scipy import stats
from support import has_mean, kernel_of

import vcgibbs
from vcgibbs.errors import InputError
from vcgibbs.model.data import balanced
from vcgibbs.model.model import group_means
from vcgibbs.samplers.named import SAMPLERS
from vcgibbs.samplers.one_way import kernel as kernels
from vcgibbs.samplers.one_way.chains import run_states
from vcgibbs.samplers.one_way.coupling import Coupling
from vcgibbs.samplers.one_way.engine import OneWayEngine
from vcgibbs.samplers.one_way.kernel import gibbs_kernel
from vcgibbs.samplers.one_way.origins import from_parameters
from vcgibbs.samplers.one_way.state import Parameters, pack
from vcgibbs.samplers.one_way.sweep import make_sweep
from vcgibbs.samplers.one_way.work import pair_work
from vcgibbs.samplers.starts import Start
from vcgibbs.samplers.work import BY_CELLS, PLAIN, SCALING, STRATUM, TAPERED

CENTRE = Parameters(0.7, 0.3, -0.2)
SIZES, MEANS = GROUPS.sizes, group_means(MODEL, GROUPS)


def kernel_from(start, sampler="three_block"):
    return gibbs_kernel(lopsided(), sampler, start, CENTRE)


def mu_given(between, within):
    """Its mean and its standard deviation."""
    precisions = np.r_[1 / (between + within / SIZES), 1 / MODEL.prior.mu_variance]
    return np.average([*MEANS, MODEL.prior.mu0], weights=precisions), precisions.sum() ** -0.5


def test_features_measure_mu_against_the_error_of_the_mean_of_the_group_means():
    own, usual = (np.mean(a + b / SIZES) / 11 for a, b in [(1.9, 0.6), CENTRE[:2]])
    z = 0.7 * (1 / own + 1 / MODEL.prior.mu_variance) ** 0.5
    found = kernel_from("data").features(pack(state_of(1.9, 0.6, 0.5))[None])
    assert found[:, 0] == pytest.approx([np.log(1.9), np.log(0.6), z, np.log1p(0.49 / usual)])


def test_values_are_in_the_datas_units(rng):
    kernel = kernel_from("warm")
    values = [4.375, 1.875, MODEL.origin - 0.5]
    assert list(kernel.initial) == ["between_variance", "within_variance", "mu"]
    assert list(kernel.initial.values()) == pytest.approx(values)
    assert kernel_from("data").initial is kernel_from("stationary").initial is None
    states = kernel.states_at(np.tile(values, (2000, 1)), rng)
    assert states[0, :3] == pytest.approx(CENTRE)
    assert has_mean(states[:, 3], np.mean(0.7 / (0.7 + 0.3 / SIZES) * (MEANS + 0.2)))
    assert kernel.partner_error == 0


def test_draws_are_the_states_at_every_thinth_iteration():
    kernel, rng = kernel_from("dispersed", "interweaved"), np.random.default_rng(0)
    state, path = kernel.start(1, rng), []
    for _ in range(6):
        path.append(kernel.values(state := kernel.advance(state, 1, rng))[0])
    assert kernel.draws(1, 6, np.random.default_rng(0))[0] == pytest.approx(np.array(path))
    assert kernel.draws(1, 2, np.random.default_rng(0), 3)[0] == pytest.approx(np.array(path[2::3]))
    whole = run_states(kernel.sweep, kernel.origin.state[None], 6, np.random.default_rng(0))
    assert whole[:, -1] == pytest.approx(state)
    with pytest.raises(ValueError, match="thin must be at least 1, not 0"):
        kernel.draws(1, 2, rng, 0)


@pytest.mark.parametrize(
    ("sampler", "start", "drawn"),
    [
        ("three_block", "data", ""),
        ("non_centred", "data", "between"),
        ("shift+between+within", "data", "within"),
        ("non_centred", "warm", "sums"),
        ("two_block", "warm", "sums"),
        ("three_block", "usual", "sums"),
        ("two_block", "usual", "mu sums"),
    ],
)
def test_what_is_drawn_before_the_first_iteration(sampler, start, drawn, rng):
    kernel = kernel_from(start, sampler)
    for states in kernel.start(2, rng), kernel.start_pairs(2, rng)[:, 0]:
        moved = (states != kernel.origin.state).all(axis=0)
        assert moved[:4].tolist() == [x in drawn for x in ("between", "within", "mu", "sums")]


def test_a_chain_and_its_partner_share_the_noise_of_their_first_effects(rng, monkeypatch):
    monkeypatch.setattr(kernels, "draw_posterior", lambda *_: np.tile(CENTRE, (3, 1)))
    pairs = kernel_from("warm").start_pairs(3, rng)
    assert np.array_equal(pairs[:, 0], pairs[:, 1])


def test_twins_are_offered_for_a_fixed_start_and_cost_more():
    found = {x: kernel_from(x).other_couplings() for x in ("stationary", "data", "warm")}
    assert [[each.coupling for each in x] for x in found.values()] == [
        [],
        [(True, False)],
        [(True, False), (True, True)],
    ]
    alone = kernel_from("data")
    assert alone.coupling == (False, False)
    assert alone.cost() == alone.work < found["data"][0].cost() < 2 * alone.work


@pytest.mark.parametrize("mirror_variances", [False, True])
def test_a_twins_partner_lies_across_the_centre(mirror_variances, rng):
    kernel = gibbs_kernel(lopsided(), start="warm")
    kernel = kernel._replace(coupling=Coupling(True, mirror_variances))
    first, second = kernel.start_pairs(60, rng)[:, 1::2, :3].swapaxes(0, 1)
    for one, other in zip(first, second, strict=True):
        levels = (stats.norm.cdf(x[2], *mu_given(*x[:2])) for x in (one, other))
        assert sum(levels) == pytest.approx(1)
    moved = (first != second)[:, 0]
    assert moved.mean() > 0.7 if mirror_variances else not moved.any()
    assert np.allclose((first * second)[moved, :2], np.square(kernel.centre[:2]))


@pytest.mark.parametrize(("K", "share"), [(50, 0.1), (4e10, 0.005)])
def test_a_nudge_is_a_tenth_or_a_thousand_deviations_if_that_is_less(K, share):
    kernel = kernel_of(balanced(K, 4, 1, 3), "data")._replace(centre=Parameters(7, 8, -5))
    state, has_effects, _ = kernel.nudged().origin
    assert (state[:3] - kernel.centre) / [7, 8, 3] == pytest.approx([share, -share, share])
    assert not has_effects


def noise_free_path(between, within, mu, iterations, effects=None):
    """Of three_block, with every sum of squares at its expectation."""
    prior, noise = MODEL.prior, 0 * SIZES
    for _ in range(iterations):
        if effects is None:
            noise = 1 / (SIZES / within + 1 / between)
            effects = noise * (SIZES * MEANS / within + mu / between)
        squares = np.sum((effects - mu) ** 2 + noise)
        misfit = MODEL.ss_within + SIZES @ ((MEANS - effects) ** 2 + noise)
        between = (prior.between.scale + squares / 2) / (prior.between.shape + 11 / 2)
        within = (prior.within.scale + misfit / 2) / (prior.within.shape + SIZES.sum() / 2)
        weights = [1 / between] * 11 + [1 / prior.mu_variance]
        mu, effects = np.average([*effects, prior.mu0], weights=weights), None
        yield np.array([between, within, mu])


def information(between, within, _):
    """Fisher's, of all the observations, and the prior's curvature in the log variances."""
    same = np.repeat(np.repeat(np.eye(11), SIZES, 0), SIZES, 1)
    inverse, prior = np.linalg.inv(between * same + within * np.eye(len(same))), MODEL.prior
    own = prior.between.scale / between**3, prior.within.scale / within**3
    found, slopes = (
        np.diag([*own, inverse.sum() + 1 / prior.mu_variance]),
        [inverse @ same, inverse],
    )
    found[:2, :2] += np.einsum("aij,bji->ab", slopes, slopes) / 2
    return found


@pytest.mark.parametrize("has_effects", [False, True])
def test_separations_are_gaps_between_noise_free_paths_in_the_fisher_metric(has_effects):
    start = Start(1, 0) if has_effects else from_parameters(Parameters(2.5, 0.1, 0.9))
    path = noise_free_path(1, 1, 0, 4, MEANS) if has_effects else noise_free_path(2.5, 0.1, 0.9, 4)
    pairs = zip(path, noise_free_path(*CENTRE, 4), strict=True)
    expected = [np.sqrt((x - y) @ information(*y) @ (x - y)) for x, y in pairs]
    found = kernel_from(start).separations(200)
    assert found[:4] == pytest.approx(expected)
    assert found[-1] == 0 < found[found > 0][-1] < 1e-5
    assert np.isnan(kernel_from("stationary").separations(3)).tolist() == [True] * 3


@pytest.mark.parametrize(
    ("case", "step", "work"),
    [
        ("three groups", "between", PLAIN),
        ("three groups", "shift", PLAIN),
        ("three groups", "mu_marginal", PLAIN + 4),
        ("three groups, half-t", "between_auxiliary", 2 * PLAIN),
        ("1e18 groups, half-t", "between", TAPERED),
        ("1e18 groups, uniform", "within", TAPERED),
        ("1e18 groups, uniform", "between", TAPERED),
        ("1e18 groups, uniform", "scale", SCALING),
        ("plateau", "scale", BY_CELLS),
    ],
)
def test_a_step_costs_what_its_way_of_drawing_does(case, step, work):
    kernel = gibbs_kernel(posterior_of(case))
    sweep = make_sweep(kernel.posterior.model, [step, step])
    assert pair_work(sweep, kernel.centre) == STRATUM + 2 * work


@pytest.mark.parametrize("step", ["between", "within", "scale"])
def test_the_cost_is_that_of_a_draw_at_the_centre(step):
    """A narrow uniform prior leaves a quick proposal only for a law that is centred inside it."""
    model = posterior_of("1e18 groups, uniform").model
    narrow = [model.prior.between._replace(low=x - 0.01, high=x + 0.01) for x in (0.7, 1.3)]
    model = model._replace(prior=model.prior._replace(between=narrow[0], within=narrow[1]))
    sweep = make_sweep(model, [step])._replace(grand_mean=0.4)
    quick = SCALING if step == "scale" else TAPERED
    assert pair_work(sweep, Parameters(0.7, 1.3, 5)) == STRATUM + quick
    assert pair_work(sweep, Parameters(0.75, 1.35, 5)) == STRATUM + BY_CELLS


def test_each_size_of_group_costs_more():
    assert pair_work(make_sweep(MODEL, ["mu_marginal"]), CENTRE) == 4 * (STRATUM + 4) + PLAIN


def test_the_engine_runs_any_start_under_the_prior_that_it_is_given():
    fit = vcgibbs.fit(sizes=SIZES, means=GROUPS.offsets, ss_within=30, prior=(2, 1, 2, 1, 0, 9))
    engine = OneWayEngine(fit.problem.one_way, CENTRE, MODEL.prior)
    assert engine.samplers == {name: each.written for name, each in SAMPLERS.items()}
    assert engine.steps("non_centred") == ("within", "shift", "scale")
    values = {"between_variance": 3, "within_variance": 4, "mu": -5}
    chain = engine.chain("mu_plus_b", values)
    assert chain.initial == pytest.approx(values)
    assert (chain.sampler.name, chain.centre, chain.sweep.prior) == (
        "mu_plus_b",
        CENTRE,
        MODEL.prior,
    )
    assert engine.chain("mu_plus_b").origin is None
    auxiliary, whole = "between_auxiliary+within+mu", {"mu": 1, "effects": EFFECTS}
    for start in "stationary", "warm", whole:
        assert engine.obstacle("mu_plus_b", start) is None
        assert "is for a half-t" in engine.obstacle(auxiliary, start)
    with pytest.raises(InputError, match="cannot run from that start: between_auxiliary is"):
        engine.chain(auxiliary, whole)
