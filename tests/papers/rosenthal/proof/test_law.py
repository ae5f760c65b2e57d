"""The path and its amplitude against the paper's recursion, run in Arb with 2,200 bits."""

import math
from itertools import islice

import numpy as np
import pytest
from flint import arb, ctx
from hypothesis import given
from hypothesis import strategies as st
from papers.rosenthal.proof.proof_support import plant

from vcgibbs.papers.rosenthal import recursion
from vcgibbs.papers.rosenthal.proof import law
from vcgibbs.papers.rosenthal.proof.interval import TooWideError
from vcgibbs.samplers.starts import SPREAD_STARTS

ctx.prec = 2200
DATA, DISPERSED = SPREAD_STARTS["data"], SPREAD_STARTS["dispersed"]
CASES = [
    (J, v1, v2, start)
    for J, v1, v2 in [(2, 0.3, 0.7), (3, 1, 1), (10, 0.4, 2), (10**6, 5, 3)]
    for start in (DATA, DISPERSED, (-3.0, 0.25))
]


def papers_path(J, v1, v2, start):
    """Each point's gap, and its distance from the fixed point in the metric of Theorem C."""
    v1, v2, (spread, shift) = arb(v1), arb(v2), map(arb, start)
    r, t, s_star = spread**2 * v2, shift * v2.sqrt(), J * v1 / (J - 1)
    s = v1 + (1 - spread) ** 2 * v2 + t * t
    while True:
        gap = r / (v2 - s_star / J) - 1, s / s_star - 1, t * t / v2
        total = (r + s / J) / v2 - 1
        yield gap, (total * total / 2 + (J - 1) * gap[1] * gap[1] / 2 + gap[2]).sqrt()
        u, v, squares = s / (J * r + s), r * s / (J * r + s), v2 + t * t
        r, s, t = (1 - u) ** 2 * squares + v, v1 + u**2 * squares + v, u * t
        r, s, t = r.mid(), s.mid(), t.mid()


def inside(found, value):
    return arb(float(found.low)) <= value <= arb(float(found.high))


def amplitude_of(fixed, start):
    return law.amplitude(fixed, law.first_gap(fixed, *start))


def the_gaps_are_the_papers():
    for J, v1, v2, start in CASES:
        fixed = law.for_data(J, v1, v2)
        ours = law.path(fixed, law.first_gap(fixed, *start))
        for gap, (exact, far) in zip(islice(ours, 12), papers_path(J, v1, v2, start), strict=False):
            separation = law.separation(fixed, gap)
            if not (all(map(inside, gap, exact)) and inside(separation, far)):
                return False
            if separation.high > (1 + 1e-6) * separation.low:  # even where it is below 1e-60
                return False
    return True


def the_amplitude_is_the_limit():
    for J, v1, v2, start in CASES:
        *_, (_, before), (gap, last) = islice(papers_path(J, v1, v2, start), 101)
        fixed, rho = law.for_data(J, v1, v2), last / before
        if float(rho) != pytest.approx(law.rate(fixed).high, rel=1e-8):
            return False
        found, limit = amplitude_of(fixed, start), math.copysign(last / rho**100, gap[0])
        if not found.low - 1e-9 * abs(limit) <= limit <= found.high + 1e-9 * abs(limit):
            return False
    return True


PLANTED = [
    (the_gaps_are_the_papers, law.first_gap, " + y3) / u", ") / u"),
    (the_gaps_are_the_papers, law.path, "w.square() / w_star", "w"),
    (the_gaps_are_the_papers, law.separation, "(J - 1)", "J"),
    (the_amplitude_is_the_limit, law.rate, "4 * ", "2 * "),
    (the_amplitude_is_the_limit, law.amplitude, " + rest)", ")"),
    (the_amplitude_is_the_limit, law.amplitude, "psi1, -psi2 / J", "psi1, psi2 / J"),
]


@pytest.mark.parametrize("check", dict.fromkeys(check for check, *_ in PLANTED))
def test_each_step_holds(check):
    assert check()


@pytest.mark.parametrize(("check", "function", "right", "wrong"), PLANTED)
def test_a_planted_error_is_caught(check, function, right, wrong, monkeypatch):
    plant(monkeypatch, function, right, wrong)
    assert not check()


def test_the_rest_of_the_path_is_bounded_from_as_early_as_the_lemma_allows(monkeypatch):
    monkeypatch.setattr(law, "TOLERANCE", 0.5)
    assert the_amplitude_is_the_limit()


@given(st.integers(2, 10**6), st.floats(1e-6, 0.7))
def test_the_rate_is_the_largest_eigenvalue_and_the_data_start_is_generic(J, u):
    design = recursion.BalancedSummary(1, J, u * (J - 1), 1)
    fixed = law.for_data(*design[1:])
    assert law.rate(fixed).low == pytest.approx(recursion.rate(design))
    assert u < law.rate(fixed).low < 1
    assert amplitude_of(fixed, DATA).low > 0


@pytest.mark.parametrize("v1", [0.1, 0.5, 3])
def test_for_large_groups_the_rate_is_a_constant_over_j(v1):
    assert 1e9 * law.rate(law.for_data(1e9, v1, 1)).low == pytest.approx(max(1, 2 * v1), rel=1e-3)


def test_the_models_limit_has_the_expected_summaries():
    J, between, within = 7, 0.3, 2.5
    expected = law.for_data(J, within * (1 - 1 / J), between + within / J)
    assert law.for_model(J, between, within).u.low == pytest.approx(expected.u.low)


def test_the_dispersed_start_is_not_generic_at_one_ratio_between_1_70_and_1_71():
    below, above = (amplitude_of(law.for_model(10, ratio, 1), DISPERSED) for ratio in (1.7, 1.71))
    assert below.low > 0 > above.high


def test_what_the_theorem_leaves_out_is_refused(monkeypatch):
    for J, v1 in (3, 2.0), (3, 2.1), (1.5, 0.1):
        with pytest.raises(ValueError, match="the law needs"):
            law.for_data(J, v1, 1)
    with pytest.raises(TooWideError):
        law.first_gap(law.for_data(10, 1, 1), *SPREAD_STARTS["collapsed"])
    with pytest.raises(TooWideError), np.errstate(all="raise"):
        amplitude_of(law.for_model(2, 1e-4, 1), DISPERSED)
