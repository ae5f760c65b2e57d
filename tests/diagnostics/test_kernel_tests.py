"""The tests from exact starts: their level, their power, and what they cannot see."""

import math
from functools import cache

import numpy as np
import pytest
from diagnostics.buggy_samplers import DESIGNS, from_exact_starts, simulated
from diagnostics.cases import chain, exact, moved, reference
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from vcgibbs.diagnostics.exact_starts import evidence, judge_kernel
from vcgibbs.diagnostics.reference import make_reference
from vcgibbs.streams import stream


@cache
def case(design):
    _, problem, rows, prior = simulated(design, stream(0, design))
    return make_reference(problem.posterior, stream(1)), problem, rows, prior


def judged(design, **options):
    known, *given = case(design)
    draws, _ = from_exact_starts(*given, 2000, 8, stream(2), **options)
    return judge_kernel(known, draws, {}, stream(3))


def outcome(name, draws):
    found = judge_kernel(reference(name), draws, {}, stream(3))
    return found.verdict, found.obstacle


@given(st.integers(1, 60), st.floats(0.01, 0.99), st.floats(0, 0.2))
def test_wealth_is_fair_under_any_law_of_two_points(count, chance, slack):
    # The mean is `slack`. The sum over every outcome is exact, so no tolerance is needed.
    size = (1 - slack) / max(chance, 1 - chance)
    high, low = slack + size * (1 - chance), slack - size * chance
    wealth = [
        math.exp(evidence(np.r_[[high] * k, [low] * (count - k)], slack)) for k in range(count + 1)
    ]
    assert stats.binom.pmf(range(count + 1), count, chance) @ wealth <= 1


@pytest.mark.parametrize("sign", [1, -1])
def test_a_mean_of_eight_standard_errors_is_strong_evidence_unless_it_is_slack(sign, rng):
    differences = rng.uniform(-0.5, 0.5, 5000)
    differences += sign * 8 * stats.sem(differences) - differences.mean()
    assert evidence(differences) > math.log(1e9)
    assert evidence(differences, abs(differences.mean())) < 0


@pytest.mark.parametrize("design", DESIGNS)
def test_a_right_sampler_passes_and_a_wrong_shape_is_named(design):
    assert judged(design).verdict == "consistent"
    found = judged(design, bug="wrong shape")
    variance = case(design)[0].posterior.parameters[0].name
    assert found.verdict == "inconsistent" and (variance,) in found.off


@pytest.mark.parametrize("design", ["one-way", "nested"])
def test_a_stale_variance_shows_in_the_spread_of_the_intercept(design):
    found = judged(design, bug="stale variance")
    variance = case(design)[0].posterior.parameters[0].name
    assert (variance, "mu_given_variances") in found.off_in_spread


def test_saved_effects_are_judged_and_one_that_is_never_drawn_is_named():
    _, problem, rows, prior = case("covariates")
    known = make_reference(problem.posterior, stream(1), problem.levels)

    def found(lag=0, **options):
        draws, effects = from_exact_starts(problem, rows, prior, 1000, 5, stream(2), **options)
        return judge_kernel(known, draws, {"a": np.roll(effects["a"], lag, axis=1)}, stream(3))

    assert found().verdict == "consistent"
    assert ("effect_size",) in found(lag=1).off
    assert found(frozen=["effect", "coefficients"]).off[-1] == ("effect[0]",)


def test_a_step_that_is_missing_keeps_the_law_but_does_not_pass():
    found = judged("one-way", frozen=["within"])
    assert (found.verdict, found.obstacle) == ("inconclusive", "stuck")
    assert found.off == (("within_variance",),)


def test_a_slow_sampler_is_not_passed_before_it_moves_and_its_drift_is_found():
    draws = chain("no effect").draws(2000, 5, stream(0))
    assert outcome("no effect", draws) == ("inconclusive", "too_short")
    # Too small a shift to show against exact draws.
    draws[:, -1, 0] = moved(draws, 0, 0.06)[:, -1]
    assert outcome("no effect", draws)[0] == "inconsistent"
    assert outcome("no effect", draws[:, -1:])[0] == "inconclusive"


def test_a_fault_at_one_iteration_or_in_one_draw_is_found():
    draws = exact("normal", 500, 100)
    once, wild = draws.copy(), draws.copy()
    once[:, 3, 2], wild[7, 3, 2] = moved(draws, 2, 0.6)[:, 3], 1e6
    assert outcome("normal", draws) == ("consistent", None)
    assert outcome("normal", once)[0] == outcome("normal", wild)[0] == "inconsistent"


def test_an_error_that_few_chains_cannot_prove_does_not_pass():
    draws = exact("normal", 100, 400)
    draws[..., 2] = moved(draws, 2, 0.1)
    assert outcome("normal", draws) == ("inconclusive", "unexplained")


def test_rounding_is_not_blamed_on_the_kernel():
    draws = exact("dyestuff", 5000, 20)
    draws[..., 2] = draws[..., 2].round()
    assert outcome("dyestuff", draws) == ("consistent", None)
