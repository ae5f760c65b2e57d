"""The proved ends against measured brackets, on data and priors that nothing was tuned on."""

import numpy as np
import pytest
from support import PRIOR, ROOT

from vcgibbs.distance.bracket import bracket
from vcgibbs.distance.measure import Budget, measure
from vcgibbs.model.data import balanced
from vcgibbs.model.one_way.rejection import exact_posterior
from vcgibbs.model.one_way.scaled import make_model
from vcgibbs.model.prior import Prior
from vcgibbs.papers.rosenthal.chain import kernel_from, start_state
from vcgibbs.papers.rosenthal.proof.iteration import make_setting
from vcgibbs.papers.rosenthal.proof.starts import corner_of_large_set
from vcgibbs.papers.rosenthal.recursion import BalancedSummary, as_states
from vcgibbs.studies.theorem import proved

PAGE = " ".join((ROOT / "docs/proof-bounds.md").read_text("utf-8").split())


def fresh_case(seed):
    rng = np.random.default_rng([20, seed])
    K, J = 10.0 ** rng.integers(6, 17), float(round(10 ** rng.uniform(1.5, 4)))
    a1, b1, a2, b2, mu_variance = 10 ** rng.uniform(-2, 2, 5)
    return BalancedSummary(K, J, *10 ** rng.uniform(-0.4, 0.4, 2)), Prior(
        a1, b1, a2, b2, rng.normal(0, 3), mu_variance
    )


@pytest.mark.parametrize("seed", range(12))
def test_no_proved_end_contradicts_a_measured_bracket(seed):
    design, prior = fresh_case(seed)
    posterior = exact_posterior(make_model(balanced(*design), prior))
    states = {
        "dispersed": start_state(posterior.model, "dispersed"),
        "R*": as_states(design, corner_of_large_set(make_setting(*design, prior)).low),
    }
    for start, ends in proved.proved_ends(design, prior).items():
        kernel = kernel_from(posterior, states[start])
        lower, upper = bracket(measure(kernel, 0.01, Budget(4000, 500, 500), seed), 0.01)
        assert ends["proved_lower"] <= upper and lower <= ends["proved_upper"] <= upper + 3
    for row in proved.uniform_constants(design.v1, design.v2, prior._asdict()).itertuples():
        if design.J >= row.J0:
            assert lower <= proved.uniform_time(row.k0, row.C, row.c, design.K, design.J)


@pytest.mark.parametrize(
    ("K", "J", "prior", "reason"),
    [
        (10, 100, PRIOR, "no bound: the posterior's box"),
        (1e6, 100, PRIOR._replace(mu_variance=np.inf), "no bound: the proof needs"),
        (1e6, 2, PRIOR, "no bound: v2 <="),
        (1000, 10, PRIOR, "no upper end"),
    ],
)
def test_a_row_without_an_upper_end_says_why(K, J, prior, reason):
    for ends in proved.proved_ends(BalancedSummary(K, J, 1, 1), prior).values():
        assert "proved_upper" not in ends and ends["status"].startswith(reason)


@pytest.mark.parametrize("J", [10, 100, 10**6])
def test_the_manual_quotes_what_the_code_proves(J):
    cells = [proved.proved_ends(BalancedSummary(K, J, 1, 1), PRIOR) for K in (1e4, 1e6, 1e12, 1e18)]
    for start in proved.STARTS:
        ends = ["{proved_lower}, {proved_upper}".format(**cell[start]) for cell in cells]
        assert f"| {J:,} | {' | '.join(ends)} |" in PAGE


def test_the_manual_quotes_the_constants_for_all_large_designs():
    rows = proved.uniform_constants(1, 1, PRIOR._asdict())
    assert rows.J0.tolist() == [30, 100]
    for row in rows.itertuples():
        assert f"| $10^6$ | {row.J0} | {row.k0} | {row.C} | {row.c} |" in PAGE
    assert proved.uniform_constants(1, 1, PRIOR._replace(b1=0)._asdict()).empty


@pytest.mark.parametrize(("K", "J", "rate"), [(10**8, 100, 5 / 100), (10**6, 10**6, 5 / 1000)])
def test_the_uniform_time_is_set_by_the_slower_of_the_two_rates(K, J, rate):
    steps = proved.uniform_time(4, 20.0, 5.0, K, J) - 4
    assert 20 * K**0.5 * rate**steps <= 0.009 < 20 * K**0.5 * rate ** (steps - 1)
