import numpy as np
import pytest
from support import QUICK, dyestuff_groups, two_mode_fit

import vcgibbs
from vcgibbs.diagnostics.error_bars import effective_size
from vcgibbs.diagnostics.precision import draws_needed
from vcgibbs.problem.choosing import engine_of

DYESTUFF = dyestuff_groups()


def needs_of(result, ess, se, rng):
    problem = result.problem
    chain = engine_of(problem).chain("three_block")
    return draws_needed(problem.posterior, problem.laws, chain, ess, se, rng)


@pytest.mark.parametrize("sampler", ["three_block", "mu_plus_b"])
def test_the_draws_advised_give_the_precision_asked(sampler):
    options = QUICK | {"sampler": sampler, "starts": "data", "epsilon": 0.5}
    need = vcgibbs.burnin(DYESTUFF, ess=2000, se={"mu": 1}, **options).precision["mu"]
    result = vcgibbs.fit(DYESTUFF)
    means = result.draws(need.for_se, 400, sampler=sampler).mu.mean("draw")
    assert means.std() == pytest.approx(1, rel=3.3 / np.sqrt(2 * 400) + 0.04)
    draws = result.draws(need.for_ess, 100, sampler=sampler).mu.to_numpy()
    assert effective_size(draws) / 100 == pytest.approx(2000, rel=0.12)
    assert effective_size(result.draws(need.for_ess, 100).mu.to_numpy()) / 100 > 2600


def test_no_number_of_draws_is_given_if_a_rare_mode_is_never_left(rng):
    for need in needs_of(
        two_mode_fit(40, 14.5), 400, {"mu": 0.01, "between_variance": 0.05}, rng
    ).values():
        assert (need.for_ess, need.for_se) == (None, None)
        assert "too slow" in need.note


def test_the_draws_advised_allow_for_the_time_between_two_modes(rng):
    result = two_mode_fit(14, 8.5)
    need = needs_of(result, None, {"mu": 0.2}, rng)["mu"]
    means = result.draws(need.for_se, 1000, "gibbs").mu.mean("draw")
    assert need.autocorrelation_time > 20
    assert means.std() == pytest.approx(0.2, rel=3.3 / np.sqrt(2 * 1000) + 0.04)


def test_no_number_of_draws_is_given_for_an_infinite_variance():
    data = {"sizes": 5, "means": [1, 2, 4], "ss_within": 9, "prior": (0.01, 0.01, 2, 1, 0, 1e6)}
    needs = vcgibbs.burnin(**data, starts="data", ess=400, **QUICK).precision
    assert needs["between_variance"].for_ess is None
    assert "infinite" in needs["between_variance"].note
    assert needs["within_variance"].for_ess >= 400
