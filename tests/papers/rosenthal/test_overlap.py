import numpy as np
import pytest
from support import PRIOR, has_mean, same_law

from vcgibbs.model.data import balanced
from vcgibbs.model.one_way.scaled import make_model
from vcgibbs.papers.rosenthal import overlap
from vcgibbs.papers.rosenthal.chain import run_chains
from vcgibbs.papers.rosenthal.coin_flip import step_on_tails
from vcgibbs.papers.rosenthal.recursion import as_states, design_of, fixed_point
from vcgibbs.papers.rosenthal.sets import small_set


def unit_model(K, J):
    return make_model(balanced(K, J, 1, 1), PRIOR)


def test_lemma_4_factors():
    # From an independent implementation with SciPy's densities.
    assert overlap.lemma4_factors(unit_model(1e4, 10)) == pytest.approx(
        [0.17523, 0.22418, 0.08744], abs=1e-5
    )
    assert overlap.lemma4_factors(unit_model(1e18, 1e6)).prod() == pytest.approx(0.00465, abs=1e-5)
    assert not overlap.lemma4_factors(unit_model(2, 3)).any()


@pytest.mark.parametrize(("K", "J"), [(100, 5), (1e4, 10), (1e12, 1000)])
def test_the_minorization_holds_and_is_tight(K, J, rng):
    model = unit_model(K, J)
    low, high = small_set(design_of(model))
    points, parameters = low + (high - low) * rng.beta(0.1, 0.1, (2, 20_000, 3))
    eps2 = overlap.lemma4_factors(model).prod()
    shares = overlap.lemma4_shares(model, as_states(design_of(model), points), parameters, eps2)
    assert (0.9 if K > 100 else 0.7) < shares.max() <= 1


def test_coin_flips_keep_the_gibbs_samplers_law(rng):
    model, n = unit_model(1e4, 10), 400_000
    chain, design = overlap.gibbs_split(model), design_of(model)
    states = np.tile(as_states(design, fixed_point(design)), (n, 1))
    # Heads must make up exactly the share that tails reject.
    assert has_mean(chain.step(states, rng)[1], chain.overlap)
    after = step_on_tails(chain, states[:5000], np.zeros(5000, bool), rng)
    assert same_law(after, run_chains(model, states[:5000], 1, rng)[1][:, 0])
