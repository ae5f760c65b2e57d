"""Where one-way chains begin."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from one_way_cases import EFFECTS, GROUPS, MODEL, lopsided
from support import BUGS, DYESTUFF, PRIOR, UNEQUAL, groups_of, has_mean, observations

from vcgibbs.model.data import pool
from vcgibbs.model.one_way.rejection import draw_posterior, exact_posterior
from vcgibbs.model.one_way.scaled import group_means, make_model
from vcgibbs.samplers.one_way.kernel import gibbs_kernel
from vcgibbs.samplers.one_way.origins import (
    from_effects,
    from_spread,
    posterior_centre,
)
from vcgibbs.samplers.one_way.state import unpack


@given(st.lists(st.integers(1, 6), min_size=2, max_size=9), st.floats(-2, 2), st.floats(-3, 3))
def test_a_spread_start_is_the_sum_over_its_effects(sizes, spread, mu):
    groups = groups_of(observations(sizes))
    model = make_model(pool(groups), PRIOR, unit=2.5)
    expected = from_effects(model, groups, mu + spread * group_means(model, groups), mu)
    assert from_spread(model, spread, mu).state == pytest.approx(expected.state, abs=1e-9)


def test_named_starts_are_where_the_manual_says():
    posterior = exact_posterior(make_model(DYESTUFF, BUGS._replace(b2=0.004, mu0=7), unit=10))

    def parameters(start):
        between, within, mu = gibbs_kernel(posterior, start=start).origin.state[:3]
        return 100 * between, 100 * within, 1527.5 + 10 * mu

    assert parameters("prior") == pytest.approx((1, 4, 7))
    assert parameters("usual") == pytest.approx((1, 1, 0), abs=1e-9)
    assert parameters("zeros")[2] == pytest.approx(0, abs=1e-9)
    assert parameters("dispersed")[2] == pytest.approx(1527.5 + 2 * (56357.5 / 30) ** 0.5)
    assert parameters("warm")[1:] == pytest.approx((2840, 1527.5), rel=0.01)


def test_the_sums_are_those_of_the_effects():
    g, n, y = EFFECTS + 0.6, np.array(UNEQUAL), group_means(MODEL, GROUPS)
    products = n.sum() * np.cov([g, y, y - EFFECTS], fweights=n, bias=True)
    sums = g.mean(), len(g) * g.var(), n @ g / n.sum(), *products[[0, 0, 2], [0, 1, 2]]
    assert unpack(from_effects(MODEL, GROUPS, EFFECTS, -0.6).state).sums == pytest.approx(sums)


def test_the_centre_is_the_posteriors_on_the_log_scale(rng):
    centre, draws = posterior_centre(lopsided()), draw_posterior(lopsided(), 20_000, rng)
    assert has_mean(np.log(draws[:, :2]), np.log(centre[:2]))
    assert not has_mean(draws[:, :2], centre[:2])
    means = [*group_means(MODEL, GROUPS), MODEL.prior.mu0]
    variances = np.r_[centre.between + centre.within / GROUPS.sizes, MODEL.prior.mu_variance]
    assert centre.mu == pytest.approx(np.average(means, weights=1 / variances))
