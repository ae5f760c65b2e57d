"""Each side of a coupled pair keeps its own law."""

import numpy as np
import pytest
from one_way_cases import CHAINS, posterior_of, stays_stationary
from support import same_law

from vcgibbs.samplers.one_way.chains import run_states, stationary_states
from vcgibbs.samplers.one_way.coupling import Coupling
from vcgibbs.samplers.one_way.kernel import gibbs_kernel
from vcgibbs.samplers.one_way.names import ONE_WAY_SAMPLERS
from vcgibbs.samplers.one_way.origins import from_parameters
from vcgibbs.samplers.one_way.state import Parameters

COUPLED = ["unequal", "1e18 groups", "plateau", "three groups, half-t", "three groups, uniform"]


@pytest.mark.parametrize("case", COUPLED)
@pytest.mark.parametrize("sampler", ONE_WAY_SAMPLERS)
def test_each_side_of_the_coupling_has_its_own_law(case, sampler, rng):
    kernel = gibbs_kernel(posterior_of(case), sampler)._replace(coupling=Coupling())
    starts = kernel.start(2, rng)
    pairs, coupled = np.tile(starts, (2 * CHAINS, 1, 1)), []
    for _ in range(3):
        times, pairs = kernel.advance_pairs(pairs, 1, rng)
        coupled.append(pairs)
    alone = [run_states(kernel.sweep, np.tile(x, (2 * CHAINS, 1)), 3, rng) for x in starts]
    coupled, alone = np.stack(coupled, axis=2), np.stack(alone, axis=1)
    assert same_law(coupled, alone)
    assert not same_law(coupled, alone[:, ::-1])  # a side that only copied the other would fail
    times, pairs = kernel.advance_pairs(pairs, 100, rng)
    assert (times <= 100).any()
    assert np.array_equal(pairs[times <= 100, 0], pairs[times <= 100, 1])


@pytest.mark.parametrize("case", ["unequal", "1e18 groups", "three groups, half-t"])
@pytest.mark.parametrize("sampler", ["three_block", "non_centred"])
@pytest.mark.parametrize("mirror_variances", [False, True])
@pytest.mark.parametrize("start", ["warm", "data"])
def test_swapping_partners_with_twins_keeps_every_law(case, sampler, mirror_variances, start, rng):
    kernel, n = gibbs_kernel(posterior_of(case), sampler, start), 3 * CHAINS
    kernel = kernel._replace(coupling=Coupling(twins=True, mirror_variances=mirror_variances))
    first = pairs = kernel.start_pairs(n, rng)
    for _ in range(3):
        pairs = kernel.advance_pairs(pairs, 1, rng)[1]
    exact = stationary_states(kernel.posterior, n, rng)
    alone = kernel.advance(kernel.start(n, rng), 3, rng)
    assert same_law(np.hstack([pairs[:, 0], pairs[:, 1]]), np.hstack([alone, exact]))
    assert same_law(first[:, 3], exact)
    # Always taking the partner with the larger mu, a rule that is not even-handed, would show.
    assert not same_law(np.maximum(first[:, 1, 2], first[:, 3, 2]), exact[:, 2])


@pytest.mark.parametrize("steps", ["between_auxiliary+within+mu", "shift+within+between_auxiliary"])
def test_a_half_t_through_its_auxiliary_variable_keeps_every_law(steps, rng):
    kernel = gibbs_kernel(posterior_of("three groups, half-t"), steps)
    assert stays_stationary(kernel, rng)
    far = gibbs_kernel(kernel.posterior, steps, from_parameters(Parameters(1e-4, 1, 0)))
    pairs = far.start_pairs(3 * CHAINS, rng)
    for _ in range(2):
        pairs = far.advance_pairs(pairs, 1, rng)[1]
    assert same_law(pairs[:, 0], far.advance(far.start(3 * CHAINS, rng), 2, rng))
    assert same_law(pairs[:, 1], kernel.start(3 * CHAINS, rng))
    exact = gibbs_kernel(kernel.posterior, steps.replace("_auxiliary", ""), far.origin)
    assert not same_law(pairs[:, 0], exact.advance(exact.start(3 * CHAINS, rng), 2, rng))


def test_chains_meet_as_soon_when_mu_is_drawn_first(rng):
    def mean_time(steps):
        kernel = gibbs_kernel(posterior_of("three groups"), steps, "data")
        return kernel.advance_pairs(kernel.start_pairs(CHAINS, rng), 1000, rng)[0].mean()

    assert mean_time("mu+between+within") < mean_time("three_block") + 2
