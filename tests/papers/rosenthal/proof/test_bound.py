"""Each of the six steps against something independent, and with an error planted in its source."""

import math
from functools import cache
from itertools import islice

import numpy as np
import pytest
from flint import arb
from papers.rosenthal.proof.proof_support import case, extreme_noise, holds, plain_step, plant, thin
from scipy import stats
from support import PRIOR

from vcgibbs.model.one_way.rejection import draw_posterior, exact_posterior
from vcgibbs.model.prior import Prior
from vcgibbs.papers.rosenthal import chain, search
from vcgibbs.papers.rosenthal.proof import bound, cover, iteration, posterior, starts
from vcgibbs.papers.rosenthal.proof.interval import TooWideError, hull, stack
from vcgibbs.papers.rosenthal.proof.iteration import DELTA, Noise, cut_noise
from vcgibbs.papers.rosenthal.recursion import as_points, as_states, design_of

ODD = Prior(3, 0.5, 1, 4, -2, 9)
PULLING = Prior(2000, 8000, 3000, 4500, 1, 0.003)  # moves the posterior by many standard deviations


@cache
def exact(*arguments):
    return exact_posterior(case(*arguments)[1])


def noise_keeps_to_its_limits(rng):
    for K, J in (100, 3), (10**4, 10), (10**8, 100):
        noise = cut_noise(case(K, J, prior=ODD)[0])
        laws = [
            stats.gamma(ODD.a1 + K / 2, scale=1 / K),
            stats.gamma(ODD.a2 + K * J / 2, scale=1 / (K * J)),
            stats.norm(),
            *[stats.norm(scale=K**-0.5)] * 2,
            stats.chi2(K - 2, scale=1 / K),
        ]
        for law, limits in zip(laws, noise, strict=True):
            if max(law.cdf(limits.low), law.sf(limits.high)) > math.exp(-15):
                return False
    return True


def exact_draws_stay_in_their_boxes(rng):
    for arguments in (1e4, 10, 2, 0.7, ODD), (1e5, 10, 1, 1, PULLING), (1e18, 1e6):
        setting, model = case(*arguments)
        draws = draw_posterior(exact(*arguments), 5000, rng)
        points = as_points(design_of(model), chain.stationary_states(exact(*arguments), 5000, rng))
        boxes = posterior.posterior_box(setting), bound.partner_box(setting)
        if not (holds(boxes[0], draws).all() and holds(boxes[1], points).all()):
            return False
    return True


def chains_stay_in_their_boxes(rng):
    """Real chains from all over R*, and chains whose noise is always at its limits."""
    setting, model = case(1e6, 20, 2, 0.7, ODD)
    design = design_of(model)
    pushed = np.repeat(search.lattice(design, 6, 4, 5), 20, axis=0)
    real = as_points(design, chain.run_chains(model, as_states(design, pushed), 6, rng)[1])
    for k, stage in enumerate(islice(bound.stages(setting, starts.all_of_large_set(setting)), 6)):
        pushed = plain_step(model, extreme_noise(cut_noise(setting), len(pushed), rng), pushed)
        if not (holds(stage.box, real[:, k]).all() and holds(stage.box, pushed).all()):
            return False
    return True


def gaps_stay_below_their_bounds(rng):
    for K, J in (1e4, 30), (1e8, 10):
        setting, model = case(K, J, 2, 0.7, ODD)
        start = starts.spread_start(setting, 0.5, 2)
        states = chain.stationary_states(exact(K, J, 2, 0.7, ODD), 2000, rng)
        pair = np.tile(start.low, (2000, 1)), as_points(design_of(model), states)
        for stage in islice(bound.stages(setting, start), 16):
            noise = 0.5 * extreme_noise(cut_noise(setting), 2000, rng)
            noise += 0.5 * np.array([[(x.low + x.high) / 2] for x in cut_noise(setting)])
            pair = [plain_step(model, noise, points) for points in pair]
            if np.any(np.abs(pair[0] - pair[1]) > stage.gap + 1e-14):
                return False
    return True


def one_shot_is_just_above_the_distance(rng):
    """The distance is the mean of (1 − the ratio of the two densities)₊, here from SciPy."""
    K, J, first = 1e4, 50, np.array([0.3, 2.0, 0.5])
    setting, _ = case(K, J, prior=ODD)

    def laws(point, between):
        total = between + K * ODD.mu_variance
        mean = (between * ODD.mu0 + ODD.mu_variance * K * point[2]) / total
        return [
            stats.invgamma(ODD.a1 + K / 2, scale=ODD.b1 + K * point[0] / 2),
            stats.invgamma(ODD.a2 + K * J / 2, scale=ODD.b2 + K * J * point[1] / 2),
            stats.norm(mean, np.sqrt(between * ODD.mu_variance / total)),
        ]

    between = laws(first, 1)[0].rvs(20_000, rng)
    draws = [between, *(law.rvs(20_000, rng) for law in laws(first, between)[1:])]
    for change in np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, -1, 1]]) * 5e-4:
        second = first + change
        pairs = zip(laws(first, between), laws(second, between), draws, strict=True)
        log_ratio = sum(new.logpdf(x) - old.logpdf(x) for old, new, x in pairs)
        distance = np.maximum(-np.expm1(log_ratio), 0).mean()
        both = hull(thin(first), thin(second))
        found = K**0.5 * bound.one_shot(setting, both, thin(change * [1, J**0.5, 1])).high
        if not 1.15 * distance < found < 1.4 * distance:  # Pinsker's loss is √(π/2) = 1.25
            return False
    return True


def chains_are_apart_before_the_lower_end(rng):
    for K, J in (1e6, 10), (1e8, 100), (1e12, 1000), (1e18, 30):
        setting, model = case(K, J)
        lower = bound.proved_lower(setting, starts.spread_start(setting, 0.5, 2))
        states = chain.start_states(model, "dispersed", 500)
        last = chain.run_chains(model, states, lower - 1, rng)[0][:, -1]
        draws = draw_posterior(exact(K, J), 500, rng)
        if not np.any((last.min(0) > draws.max(0)) | (last.max(0) < draws.min(0))):
            return False
    return True


PLANTED = [
    (noise_keeps_to_its_limits, iteration.gamma_limits, "reach + level", "reach"),
    (noise_keeps_to_its_limits, iteration.normal_limits, "2 * level", "level"),
    (exact_draws_stay_in_their_boxes, posterior.posterior_box, " + ratio", ""),
    (exact_draws_stay_in_their_boxes, posterior.reference_box, " - 0.5 / J", ""),
    (chains_stay_in_their_boxes, cover.refine, ").low > cells[1].high", ").high > cells[1].low"),
    (chains_stay_in_their_boxes, starts.all_of_large_set, "math.inf", "100.0"),
    (gaps_stay_below_their_bounds, bound.contract, " + terms[:, 1]", ""),
    (gaps_stay_below_their_bounds, bound.stages, "noise, hull(box, partner)", "noise, partner"),
    (one_shot_is_just_above_the_distance, bound.one_shot, "shape1 / scale1", "shape1"),
    (chains_are_apart_before_the_lower_end, bound.proved_lower, "k + 1", "k + 2"),
]


@pytest.mark.parametrize("check", dict.fromkeys(check for check, *_ in PLANTED))
def test_each_step_holds(check, rng):
    assert check(rng)


@pytest.mark.parametrize(("check", "function", "right", "wrong"), PLANTED)
def test_a_planted_error_is_caught(check, function, right, wrong, monkeypatch, rng):
    plant(monkeypatch, function, right, wrong)
    assert not check(rng)


def test_delta_covers_the_level():
    assert 2 * (-arb(iteration.LEVEL.low)).exp() < float(DELTA.low)
    assert (1 - 2 * (-arb(posterior.CORE_LEVEL.low)).exp()) ** 2 > 0.5
    assert (6 * bound.LONGEST + 3) * DELTA.high < 0.01


def test_f_is_the_sampler_that_stores_every_effect(rng):
    K, J = 7, 3
    y = rng.normal(size=(K, 1)) + rng.normal(size=(K, J))
    y -= y.mean()
    means, theta, mu = y.mean(axis=1), rng.normal(size=K), 0.4
    setting, model = case(K, J, y.var(axis=1).mean(), means.var(), ODD)

    def point():
        return np.array([np.mean((theta - mu) ** 2), np.mean((y.T - theta) ** 2), theta.mean()])

    before, z0, z = point(), rng.normal(), rng.normal(size=K)
    g1, g2 = rng.gamma([ODD.a1 + K / 2, ODD.a2 + K * J / 2])
    between = (ODD.b1 + np.sum((theta - mu) ** 2) / 2) / g1
    within = (ODD.b2 + np.sum((y.T - theta) ** 2) / 2) / g2
    precision = K / between + 1 / ODD.mu_variance
    mu = (theta.sum() / between + ODD.mu0 / ODD.mu_variance) / precision + z0 / precision**0.5
    precision = J / within + 1 / between
    theta = (J * means / within + mu / between) / precision + z / precision**0.5
    z1, z2 = z.mean(), (z * means).mean() / means.std()
    noise = [g1 / K, g2 / (K * J), z0, z1, z2, np.mean(z**2) - z1**2 - z2**2]
    after = stack(iteration.iterate(setting, Noise(*map(thin, noise)), thin(before)))
    assert [after.low, after.high, plain_step(model, noise, before)] == [pytest.approx(point())] * 3


def test_the_starts_are_the_samplers():
    setting, model = case(1e4, 10, 2, 0.7)
    dispersed = as_points(design_of(model), chain.start_state(model, "dispersed"))
    assert starts.spread_start(setting, 0.5, 2).low == pytest.approx(dispersed)
    r, s, t = starts.corner_of_large_set(setting).low
    assert (r, s) == pytest.approx(((0.7 - 2 / 9) / 10, 27), rel=0.003)
    assert abs(math.sqrt(s - 2 - t**2) - 0.7**0.5) == pytest.approx(r**0.5)


def test_the_bound_charges_for_the_noise_and_the_partner():
    setting, _ = case(1e8, 1000)
    *_, last = islice(bound.stages(setting, starts.spread_start(setting, 0.5, 2)), 20)
    assert last.distance == pytest.approx(20 * 6e-6 + 21 * 6e-6)


def test_few_groups_and_improper_priors_give_no_bound():
    setting, _ = case(1000, 10)
    with pytest.raises(TooWideError):
        bound.proved_upper(setting, starts.spread_start(setting, 0.5, 2), 0.01)
    with pytest.raises(ValueError, match="b1 > 0"):
        iteration.make_setting(1e6, 10, 1, 1, PRIOR._replace(b1=0))
