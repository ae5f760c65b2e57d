"""Variable-at-a-time Metropolis, with and without the hypothesis of Theorem 1."""

from functools import partial
from itertools import islice

import numpy as np
import pytest
from papers.chan_geyer.metropolis import (
    joint_log_posterior,
    normal_steps,
    sweeps,
    thin_spike,
)
from support import PRIOR, UNEQUAL, groups_of, has_mean, observations, same_law

from vcgibbs.model.data import pool
from vcgibbs.model.one_way.posterior import draw_effects
from vcgibbs.model.one_way.quadrature import nodes, weighted_variances
from vcgibbs.model.one_way.rejection import draw_posterior, exact_posterior
from vcgibbs.model.one_way.scaled import group_means, log_scale, make_model


def after(chains, count):
    return next(islice(chains, count - 1, None))


def test_metropolis_hastings_needs_its_correction(rng):
    def run(corrected):
        def propose(i, points, rng):
            step = rng.standard_normal(len(points))
            return points[:, i] * np.exp(step), corrected * step

        return after(
            sweeps(lambda x: (2 * np.log(x) - x).sum(axis=1), propose, np.ones((5000, 2)), rng), 60
        )

    assert same_law(run(True), rng.gamma(3, size=(5000, 2)))
    assert not same_law(run(False), rng.gamma(3, size=(5000, 2)))


def test_metropolis_keeps_the_variance_component_posterior(rng):
    groups = groups_of(observations(UNEQUAL))
    posterior = exact_posterior(model := make_model(pool(groups), PRIOR))

    def exact():
        draws = draw_posterior(posterior, 5000, rng)
        return np.hstack([log_scale(draws), draw_effects(model, groups, draws, rng)])

    def run(target):
        density = partial(joint_log_posterior, target, groups)
        return after(sweeps(density, normal_steps([0.8] * 14), exact(), rng), 20)

    assert same_law(run(model), exact())
    assert not same_law(run(model._replace(groups=model.groups + 2)), exact())


def test_the_counterexample_stays_on_its_line(rng):
    points = after(sweeps(thin_spike, normal_steps([1, 1]), np.tile([1.5, 0], (4000, 1)), rng), 300)
    assert np.mean(points[:, 1] == 0) == pytest.approx(0.85, abs=0.005 + 3.3 * 0.0057)


@pytest.mark.parametrize(("log_between", "spread", "shift"), [(0, 1, 0), (-7, 0, 0), (3, 1, 8)])
def test_from_every_start_each_coordinate_moves_and_the_chain_converges(
    log_between, spread, shift, rng
):
    """Theorem 1, and Tierney's Theorem 1*."""
    groups = groups_of(observations([5] * 6))
    posterior = exact_posterior(model := make_model(pool(groups), PRIOR))
    between, _, mass = weighted_variances(nodes(posterior, moments=0))
    first = np.tile([log_between, 0, shift, *spread * group_means(model, groups) + shift], (300, 1))
    steps = normal_steps([1.5, 0.6, 0.9, *[1.0] * 6])
    chains = sweeps(partial(joint_log_posterior, model, groups), steps, first, rng)
    assert not has_mean(next(chains)[:, 0], mass @ np.log(between))
    last = after(chains, 400)
    assert (last != first).all()
    assert has_mean(last[:, 0], mass @ np.log(between))
