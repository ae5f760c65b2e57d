"""Each step on the sums, against the joint density of all the effects and observations."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from one_way_cases import EFFECTS, GROUPS, MODEL, SAMPLES, posterior_of, state_of
from scipy import stats
from support import PRIOR, UNEQUAL, groups_of, observations

from vcgibbs.model.data import pool
from vcgibbs.model.one_way.scaled import group_means, make_model
from vcgibbs.model.prior import log_density
from vcgibbs.samplers.one_way.effects import StratumNoise, add_stratum, load_stratum
from vcgibbs.samplers.one_way.kernel import gibbs_kernel
from vcgibbs.samplers.one_way.literal import FullState, GroupSummaries, run_literal
from vcgibbs.samplers.one_way.origins import from_effects
from vcgibbs.samplers.one_way.state import unpack
from vcgibbs.samplers.one_way.sweep import CODED, after_step, make_sweep, mu_law, variance_law


@given(st.lists(st.integers(1, 6), min_size=2, max_size=9), st.floats(0.1, 9), st.floats(-3, 3))
def test_each_step_does_to_the_sums_what_it_does_to_the_effects(sizes, between, mu):
    groups = groups_of(observations(sizes))
    model, effects = make_model(pool(groups), PRIOR), np.cos(np.arange(len(sizes)))
    state = unpack(from_effects(model, groups, effects, 0.5).state)  # with σθ² = 1
    moves = {
        "scale": (between, 0.5 + between**0.5 * (effects - 0.5), 0.5),
        "shift": (mu, effects + mu - 0.5, mu),
        "mu": (mu, effects, mu),
    }
    for step, (value, moved, new_mu) in moves.items():
        expected = unpack(from_effects(model, groups, moved, new_mu).state).sums
        assert after_step(CODED[step].code, state, value).sums == pytest.approx(expected, abs=1e-9)


Y, GROUP = (np.concatenate(SAMPLES) - MODEL.origin) / MODEL.unit, np.repeat(range(11), UNEQUAL)


def log_joint(between, within, mu, effects=None):
    """Of the log variances, μ and the effects; or with the effects integrated out."""
    prior = MODEL.prior
    total = log_density(prior.between, between) + log_density(prior.within, within)
    total += stats.norm.logpdf(mu, prior.mu0, prior.mu_variance**0.5)
    if effects is None:
        covariance = between * (GROUP[:, None] == GROUP) + within * np.eye(len(Y))
        return total + stats.multivariate_normal.logpdf(Y - mu, cov=covariance)
    total += stats.norm.logpdf(effects, mu, between**0.5).sum()
    return total + stats.norm.logpdf(Y, effects[GROUP], within**0.5).sum()


CONDITIONALS = {
    "between": lambda x: log_joint(x, 0.3, -0.2, EFFECTS),
    "within": lambda x: log_joint(0.7, x, -0.2, EFFECTS),
    "scale": lambda x: (
        log_joint(x, 0.3, -0.2, (x / 0.7) ** 0.5 * (EFFECTS + 0.2) - 0.2) + 11 * np.log(x) / 2
    ),
    "mu": lambda x: log_joint(0.7, 0.3, x, EFFECTS),
    "shift": lambda x: log_joint(0.7, 0.3, x, EFFECTS + 0.2 + x),
    "mu_marginal": lambda x: log_joint(0.7, 0.3, x),
}


@pytest.mark.parametrize("step", CONDITIONALS)
def test_each_steps_law_is_a_slice_of_the_joint_density(step):
    at = make_sweep(MODEL, [step]), CODED[step].code, state_of(0.7, 0.3, -0.2)
    x = np.array([0.2, 0.5, 0.9, 1.7])
    if CODED[step].draws == "mu":
        mean, variance = mu_law(*at)
        found = stats.norm.logpdf(x, mean, variance**0.5)
    else:
        found = log_density(variance_law(*at), x)
    assert np.diff(found) == pytest.approx(np.diff(list(map(CONDITIONALS[step], x))))


@pytest.mark.parametrize("step", CONDITIONALS)
def test_the_literal_sampler_takes_the_same_point_of_each_law(step):
    """A normal law gives its mean plus a deviation, a gamma law its mean, and a grid its median."""
    rng = SimpleNamespace(normal=np.add, gamma=np.multiply, random=lambda x: np.full(x, 0.5))
    data = GroupSummaries(GROUPS.sizes, group_means(MODEL, GROUPS), MODEL.ss_within)
    start = FullState(*np.reshape([0.7, 0.3, -0.2], (3, 1, 1)), EFFECTS[None])
    at = make_sweep(MODEL, [step]), CODED[step].code, state_of(0.7, 0.3, -0.2)
    if CODED[step].draws == "mu":
        value = mu_law(*at).mean + mu_law(*at).variance ** 0.5
    elif step == "scale":
        v = np.geomspace(1e-3, 3, 9000)
        mass = np.exp(log_density(variance_law(*at), v)).cumsum()
        value = np.interp(0.5, mass / mass[-1], v)
    else:
        value = variance_law(*at).scale / variance_law(*at).shape
    (found,) = run_literal([step], data, MODEL.prior, start, 1, rng)
    between, within, mu = parameters = np.ravel(found[:3])
    expected = after_step(*at[1:], value).parameters
    assert parameters == pytest.approx(expected, rel=0.01 if step == "scale" else 1e-9)
    weight = between / (between + within / data.sizes)
    effects = mu + weight * (data.means - mu) + np.sqrt(between * (1 - weight))
    assert found.effects[0] == pytest.approx(effects)


def test_three_numbers_of_each_stratums_noise_give_the_sums_of_all_the_effects(rng):
    n, y, z = GROUPS.sizes, group_means(MODEL, GROUPS), rng.standard_normal(11)
    precision = n / 0.3 + 1 / 0.7
    expected = state_of(0.7, 0.3, -0.2, (n * y / 0.3 - 0.2 / 0.7) / precision + z / precision**0.5)
    strata, sums = make_sweep(MODEL, ()).strata, state_of(1, 1, 5).sums
    for i, size in enumerate(np.unique(n)):
        noise, centred = z[n == size], y[n == size] - y[n == size].mean()
        along = noise @ centred / (np.linalg.norm(centred) or 1)
        three = StratumNoise(noise.mean(), along, len(noise) * noise.var() - along**2)
        sums = add_stratum(load_stratum(strata, i), expected.parameters, three, sums)
    assert sums == pytest.approx(expected.sums)


@pytest.mark.parametrize(
    ("case", "sampler"),
    [
        ("three groups", "non_centred"),
        ("three groups", "between+within+mu+shift"),
        ("three groups, half-t", "three_block"),
    ],
)
def test_there_is_no_density_where_it_has_no_closed_form(case, sampler, rng):
    kernel = gibbs_kernel(posterior_of(case), sampler)
    assert kernel.log_transitions(kernel.start(2, rng), kernel.start(2, rng)) is None
