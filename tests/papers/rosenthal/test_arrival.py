import math

import numpy as np
import pytest
from support import PRIOR

from vcgibbs.model.data import balanced
from vcgibbs.model.one_way.rejection import exact_posterior
from vcgibbs.model.one_way.scaled import make_model
from vcgibbs.papers.rosenthal import arrival
from vcgibbs.papers.rosenthal.assembly import assemble
from vcgibbs.papers.rosenthal.chain import paths
from vcgibbs.papers.rosenthal.recursion import design_of, fixed_point
from vcgibbs.papers.rosenthal.sets import inside, small_set

K, J = 10**4, 10


@pytest.fixture(scope="module")
def assembled():
    posterior = exact_posterior(make_model(balanced(K, J, 1, 1), PRIOR))
    return posterior, assemble(posterior, np.random.default_rng(1))


def test_eps1_is_a_close_lower_limit_for_the_slowest_start(assembled, rng):
    posterior, assembly = assembled
    model, eps1, k0 = posterior.model, assembly.eps1, assembly.k_star
    arrived = np.min(
        [
            inside(small_set(design_of(model)), paths(model, x, 20_000, k0 + 3, rng)).mean(0)
            for x in assembly.slowest
        ],
        axis=0,
    )
    error = math.sqrt(0.25 / 20_000 + 0.25 / arrival.CONFIRMING)
    assert -3.3 * error < arrived[k0 - 1] - eps1 < 6 * error
    per_iteration = arrived / np.arange(2, k0 + 5)
    assert per_iteration[k0 - 1] > 0.97 * per_iteration.max()


def test_a_quick_start_does_not_shorten_k_star(assembled, rng):
    posterior, assembly = assembled
    design = design_of(posterior.model)
    starts = np.array([fixed_point(design), assembly.slowest[0]])
    assert arrival.best_steps(posterior.model, starts, rng) == pytest.approx(assembly.k_star, abs=1)
    assert assembly.k_star < arrival.horizon(design)
