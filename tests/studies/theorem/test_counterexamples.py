"""The counterexamples, against closed forms and against the numbers that the errata quote."""

import math

import numpy as np
import pytest
from scipy import stats
from support import ROOT

from vcgibbs.model.data import balanced
from vcgibbs.model.one_way.rejection import draw_posterior, exact_posterior
from vcgibbs.model.one_way.scaled import make_model
from vcgibbs.papers.chan_geyer import operators
from vcgibbs.papers.chan_geyer.chains import known_chains
from vcgibbs.papers.rosenthal.recursion import BalancedSummary
from vcgibbs.papers.rosenthal.sets import inside, large_set
from vcgibbs.studies.theorem import counterexamples, errata_claims, returns

PAGE = " ".join((ROOT / "docs/errata.md").read_text("utf-8").split())


@pytest.fixture(scope="module")
def examples():
    return counterexamples.table(1995)


@pytest.fixture(scope="module")
def escapes():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(returns, "LENGTHS", [1, 100, 10**10, 10**12, 10**14])
        return returns.escapes(1995)


def test_four_statements_fail_by_proof(examples, escapes):
    claims = errata_claims.claims(examples, escapes)
    assert claims.id.tolist() == ["lemma-7", "lemma-8", "theorem-1a-wording", "theorem-1b"]
    assert set(zip(claims.verdict, claims.basis, strict=True)) == {("fails", "proof")}


def test_the_distance_against_theorem_1b_has_its_limit_in_j(examples, rng):
    # With the effects observed, the chain is on (σθ², μ) alone; μ's prior is nearly flat.
    first = 2.25 / rng.gamma(7, size=10**5)
    mu = rng.normal(2, np.sqrt(first / 10))
    exact = stats.gamma.cdf((6 + 5 * mu**2) / 2, 7).mean() - stats.gamma.cdf(3, 6.5)
    rows = examples[examples.statement == "Theorem 1(b)"]
    error = math.sqrt(2 * 0.05 / 20_000)
    assert rows.low[rows.J >= 10**6].between(exact - 8 * error, exact).all()
    assert rows.low.min() >= 0.88 and "at least 0.88" in PAGE
    assert rows.printed.iloc[[0, -1]].tolist() == pytest.approx(
        [1 + math.log(2) / 100, math.log(2) * 1e-17], rel=1e-6, abs=0
    )


def test_the_time_against_lemma_7_is_as_quoted(examples):
    rows = examples[examples.statement == "Lemma 7"].set_index("value")
    assert rows.low[[1e10, 1e30, 1e60]].tolist() == pytest.approx([7, 20, 39.5], abs=0.5)
    assert "7 iterations for M = 10¹⁰, 20 for 10³⁰, and 39 or 40 for 10⁶⁰" in PAGE


def test_the_tail_against_lemma_8_is_the_proofs_power(escapes):
    for _, rows in escapes[escapes.k >= 1e10].groupby("K"):
        assert np.diff(rows.log10_a) / 2 == pytest.approx(rows.power_of_k.iloc[1:], rel=0.005)
    quoted = escapes.query("J == 1000 and k >= 1e10").log10_a.tolist()
    assert quoted == pytest.approx([-25_020, -30_024, -35_028], abs=1)
    assert "−25,020, −30,024 and −35,028" in PAGE
    # After 50 steps the small design's chain is stationary, so b is a.
    counted = escapes.iloc[0]
    assert counted.b_low / 1.1 < 10**counted.log10_a < 1.1 * counted.b_high < 2 * counted.b_low


def test_a_far_prior_takes_the_posterior_but_not_the_chain(examples, rng):
    model = make_model(balanced(1e4, 1000, 1, 1, 1e4), returns.PROPER)
    assert draw_posterior(exact_posterior(model), 100, rng)[:, 2].max() < -9000
    assert examples[examples.statement == "Theorem 1, far prior"].low.min() >= 0.99


def test_the_joint_density_is_not_highest_where_the_proof_of_lemma_6_says():
    K, J = 10**4, 10

    def highest(spread):
        """The log density at θᵢ = Ȳ + spread (Ȳᵢ − Ȳ) and μ = Ȳ, with the best two variances."""
        powers = 3 + np.array([[K / 2], [K * J / 2]])
        scales = 1 + np.array([K * spread**2, K * J * (1 + (1 - spread) ** 2)]) / 2
        return (-powers * np.log(scales / powers) - powers).sum(axis=0)

    in_r_star = highest(np.linspace(math.sqrt(8 / 90), 2, 10_000)).max()
    assert highest(np.zeros(1)).item() - in_r_star == pytest.approx(7388, abs=1)
    assert "7,388" in PAGE


def test_two_bits_have_norm_1_and_no_eigenvalue():
    kernel, law, _, _ = known_chains()["two bits"]
    operator = operators.finite_operator(kernel, law)
    assert kernel @ kernel == pytest.approx(np.full((4, 4), 0.25))
    assert (operators.norm(operator), operator.reversible) == (pytest.approx(1), False)
    assert operators.spectral_radius(operator) == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("J", [2, 3, 100])
def test_r_star_always_holds_the_start_at_the_group_means(J):
    assert inside(large_set(BalancedSummary(10, J, 50, 0.1)), np.array([0.1, 50, 0]))


def test_limits_miss_as_seldom_as_they_say(rng):
    medians = [returns.median_limits(rng.normal(size=200)) for _ in range(2000)]
    assert 5 <= sum(x["low"] > 0 or x["high"] < 0 for x in medians) <= 35
    exact = 2 * stats.norm.cdf(0.5) - 1
    for shift in 1, -1:
        low = [
            counterexamples.threshold_distance(
                *rng.normal([[0], [shift]], size=(2, 2000)), shift / 2
            )
            for _ in range(100)
        ]
        assert exact - 0.07 < np.median(low) < max(low) < exact + 0.01
