import numpy as np
import pytest
from support import PRIOR, has_mean

from vcgibbs.model.data import balanced
from vcgibbs.model.one_way.scaled import make_model
from vcgibbs.papers.rosenthal import recursion
from vcgibbs.papers.rosenthal.chain import paths
from vcgibbs.papers.rosenthal.recursion import BalancedSummary, fixed_point


def unit_model(K, J):
    return make_model(balanced(K, J, 1, 1), PRIOR)


@pytest.mark.parametrize("K", [1e2, 1e4, 1e8, 1e12])
@pytest.mark.parametrize("J", [10, 100, 1e4])
def test_one_step_has_the_mean_and_the_variance_that_lemma_5_states(K, J, rng):
    design = BalancedSummary(K, J, 1, 1)
    for start in fixed_point(design), np.array([0.5, 2.0, 0.5]):
        after = paths(unit_model(K, J), start, 5000, 1, rng)[:, 0]
        scaled = (after - recursion.recurse(design, start)) * np.sqrt([K, K * J, K])
        assert np.abs(scaled.mean(axis=0)).max() < 0.5 and scaled.var(axis=0).max() < 3
    assert 2 < recursion.rate(design) * J < 2.3


def test_one_steps_variance_has_its_closed_form(rng):
    K, J, u = 1e12, 10, 1 / 9
    start = fixed_point(BalancedSummary(K, J, 1, 1))
    after = paths(unit_model(K, J), start, 20_000, 1, rng)[:, 0]
    assert has_mean(after - start, 0) and not has_mean(after - start, 0.1 / K**0.5)
    # t moves by u times μ's noise, of variance r*/K, and by the effects' own, of variance r* u/K.
    assert has_mean(K * after[:, 2] ** 2, (1 - u) * (u**2 + u))
