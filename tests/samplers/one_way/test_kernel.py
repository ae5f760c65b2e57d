"""What the one-way kernel and its engine offer to the commands and to the measuring of distance."""

import numpy as np
import pytest
from one_way_cases import GROUPS, MODEL, lopsided
from scipy import stats
from support import has_mean

from vcgibbs.model.one_way.scaled import group_means
from vcgibbs.samplers.one_way.chains import run_states
from vcgibbs.samplers.one_way.coupling import Coupling
from vcgibbs.samplers.one_way.kernel import gibbs_kernel
from vcgibbs.samplers.one_way.origins import from_parameters
from vcgibbs.samplers.one_way.state import Parameters
from vcgibbs.samplers.starts import Start

CENTRE = Parameters(0.7, 0.3, -0.2)
SIZES, MEANS = GROUPS.sizes, group_means(MODEL, GROUPS)


def kernel_from(start, sampler="three_block"):
    return gibbs_kernel(lopsided(), sampler, start, CENTRE)


def mu_given(between, within):
    """Its mean and its standard deviation."""
    precisions = np.r_[1 / (between + within / SIZES), 1 / MODEL.prior.mu_variance]
    return np.average([*MEANS, MODEL.prior.mu0], weights=precisions), precisions.sum() ** -0.5


def test_values_are_in_the_datas_units(rng):
    kernel = kernel_from("warm")
    values = [4.375, 1.875, MODEL.origin - 0.5]
    assert list(kernel.initial) == ["between_variance", "within_variance", "mu"]
    assert list(kernel.initial.values()) == pytest.approx(values)
    assert kernel_from("data").initial is kernel_from("stationary").initial is None
    states = kernel.states_at(np.tile(values, (2000, 1)), rng)
    assert states[0, :3] == pytest.approx(CENTRE)
    assert has_mean(states[:, 3], np.mean(0.7 / (0.7 + 0.3 / SIZES) * (MEANS + 0.2)))
    assert kernel.partner_error == 0


def test_draws_are_the_states_at_every_thinth_iteration():
    kernel, rng = kernel_from("dispersed", "interweaved"), np.random.default_rng(0)
    state, path = kernel.start(1, rng), []
    for _ in range(6):
        path.append(kernel.values(state := kernel.advance(state, 1, rng))[0])
    assert kernel.draws(1, 6, np.random.default_rng(0))[0] == pytest.approx(np.array(path))
    assert kernel.draws(1, 2, np.random.default_rng(0), 3)[0] == pytest.approx(np.array(path[2::3]))
    whole = run_states(kernel.sweep, kernel.origin.state[None], 6, np.random.default_rng(0))
    assert whole[:, -1] == pytest.approx(state)
    with pytest.raises(ValueError, match="thin must be at least 1, not 0"):
        kernel.draws(1, 2, rng, 0)


@pytest.mark.parametrize("mirror_variances", [False, True])
def test_a_twins_partner_lies_across_the_centre(mirror_variances, rng):
    kernel = gibbs_kernel(lopsided(), start="warm")
    kernel = kernel._replace(coupling=Coupling(True, mirror_variances))
    first, second = kernel.start_pairs(60, rng)[:, 1::2, :3].swapaxes(0, 1)
    for one, other in zip(first, second, strict=True):
        levels = (stats.norm.cdf(x[2], *mu_given(*x[:2])) for x in (one, other))
        assert sum(levels) == pytest.approx(1)
    moved = (first != second)[:, 0]
    assert moved.mean() > 0.7 if mirror_variances else not moved.any()
    assert np.allclose((first * second)[moved, :2], np.square(kernel.centre[:2]))


def noise_free_path(between, within, mu, iterations, effects=None):
    """Of three_block, with every sum of squares at its expectation."""
    prior, noise = MODEL.prior, 0 * SIZES
    for _ in range(iterations):
        if effects is None:
            noise = 1 / (SIZES / within + 1 / between)
            effects = noise * (SIZES * MEANS / within + mu / between)
        squares = np.sum((effects - mu) ** 2 + noise)
        misfit = MODEL.ss_within + SIZES @ ((MEANS - effects) ** 2 + noise)
        between = (prior.between.scale + squares / 2) / (prior.between.shape + 11 / 2)
        within = (prior.within.scale + misfit / 2) / (prior.within.shape + SIZES.sum() / 2)
        weights = [1 / between] * 11 + [1 / prior.mu_variance]
        mu, effects = np.average([*effects, prior.mu0], weights=weights), None
        yield np.array([between, within, mu])


def information(between, within, _):
    """Fisher's, of all the observations, and the prior's curvature in the log variances."""
    same = np.repeat(np.repeat(np.eye(11), SIZES, 0), SIZES, 1)
    inverse, prior = np.linalg.inv(between * same + within * np.eye(len(same))), MODEL.prior
    own = prior.between.scale / between**3, prior.within.scale / within**3
    found, slopes = (
        np.diag([*own, inverse.sum() + 1 / prior.mu_variance]),
        [inverse @ same, inverse],
    )
    found[:2, :2] += np.einsum("aij,bji->ab", slopes, slopes) / 2
    return found


@pytest.mark.parametrize("has_effects", [False, True])
def test_separations_are_gaps_between_noise_free_paths_in_the_fisher_metric(has_effects):
    start = Start(1, 0) if has_effects else from_parameters(Parameters(2.5, 0.1, 0.9))
    path = noise_free_path(1, 1, 0, 4, MEANS) if has_effects else noise_free_path(2.5, 0.1, 0.9, 4)
    pairs = zip(path, noise_free_path(*CENTRE, 4), strict=True)
    expected = [np.sqrt((x - y) @ information(*y) @ (x - y)) for x, y in pairs]
    found = kernel_from(start).separations(200)
    assert found[:4] == pytest.approx(expected)
    assert found[-1] < 1e-4
    assert np.isnan(kernel_from("stationary").separations(3)).tolist() == [True] * 3
