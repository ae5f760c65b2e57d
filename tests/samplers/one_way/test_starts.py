"""Where one-way chains begin, and which starts are refused."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from one_way_cases import EFFECTS, GROUPS, MODEL, lopsided, posterior_of
from support import BUGS, DYESTUFF, PRIOR, UNEQUAL, groups_of, has_mean, observations

from vcgibbs.errors import InputError
from vcgibbs.model.data import pool
from vcgibbs.model.model import group_means, make_model
from vcgibbs.model.posterior import draw_posterior, exact_posterior
from vcgibbs.model.prior import VarianceLaw, half_t
from vcgibbs.samplers.named import SAMPLERS, sampler_named
from vcgibbs.samplers.one_way.kernel import gibbs_kernel
from vcgibbs.samplers.one_way.origins import (
    from_effects,
    from_initial,
    from_parameters,
    from_spread,
    obstacle,
    origin_of,
    posterior_centre,
)
from vcgibbs.samplers.one_way.state import Parameters
from vcgibbs.samplers.starts import Start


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


@pytest.mark.parametrize(
    ("sampler", "start", "case", "cause"),
    [
        ("three_block", "collapsed", "three groups, half-t", "never moves"),
        ("interweaved", Start(0, 3), "improper limits", "never moves"),
        ("non_centred", "zeros", "plateau", "drawn from its prior"),
        ("three_block", "prior", "improper limits", "no centre"),
        ("three_block", "cold", "plateau", "unknown start"),
        ("between+within", "data", "plateau", "needs mu or mu_marginal or shift"),
        ("mu_marginal+between+within", "data", "plateau", "must come last"),
        ("gibbs", "data", "plateau", "unknown sampler"),
    ],
)
def test_what_cannot_run_is_refused_with_the_cause(sampler, start, case, cause):
    with pytest.raises(InputError, match=cause):
        gibbs_kernel(posterior_of(case), sampler, start)


def test_the_sums_are_those_of_the_effects():
    g, n, y = EFFECTS + 0.6, np.array(UNEQUAL), group_means(MODEL, GROUPS)
    products = n.sum() * np.cov([g, y, y - EFFECTS], fweights=n, bias=True)
    sums = g.mean(), len(g) * g.var(), n @ g / n.sum(), *products[[0, 0, 2], [0, 1, 2]]
    state, has_effects, own_steps = from_effects(MODEL, GROUPS, EFFECTS, -0.6)
    assert state == pytest.approx([1, 1, -0.6, *sums])
    assert (has_effects, own_steps) == (True, False)


@pytest.mark.parametrize("name", ["data", "dispersed", "collapsed", "zeros"])
def test_a_named_start_has_these_effects_in_the_datas_units(name):
    y = GROUPS.offsets
    far = y.mean() + 2 * y.std()
    mu, effects = {
        "data": (y.mean(), y),
        "dispersed": (far, far + (y - y.mean()) / 2),
        "collapsed": (y.mean(), np.full(len(y), y.mean())),
        "zeros": (0, 0 * y),
    }[name]
    given = from_initial(MODEL, GROUPS, {"mu": mu, "effects": list(effects)})
    assert origin_of(MODEL, None, name).state == pytest.approx(given.state, abs=1e-9)
    assert origin_of(MODEL, None, given) is given


def test_the_centre_is_the_posteriors_on_the_log_scale(rng):
    centre, draws = posterior_centre(lopsided()), draw_posterior(lopsided(), 20_000, rng)
    assert has_mean(np.log(draws[:, :2]), np.log(centre[:2]))
    assert not has_mean(draws[:, :2], centre[:2])
    means = [*group_means(MODEL, GROUPS), MODEL.prior.mu0]
    variances = np.r_[centre.between + centre.within / GROUPS.sizes, MODEL.prior.mu_variance]
    assert centre.mu == pytest.approx(np.average(means, weights=1 / variances))


VALUES = {"between_variance": 25, "within_variance": 12.5, "mu": MODEL.origin - 7.5}
KEYS = "initial values are between_variance, within_variance and mu; or effects and mu"
TOO_FAR = "the initial values must be within 1e50 times the data's scale"
TOO_SMALL = "the initial variances must be at least 1e-50 times the data's"


def test_a_users_values_are_put_in_the_models_units():
    state, has_effects, own_steps = from_initial(MODEL, None, VALUES)
    assert (*state, has_effects, own_steps) == pytest.approx([4, 2, -3] + [0] * 8)
    from_initial(MODEL, None, VALUES | {"mu": -2.4e50, "within_variance": 6.3e-50})


@pytest.mark.parametrize(
    ("initial", "groups", "message"),
    [
        ({"mu": 0}, None, KEYS),
        (VALUES | {"effects": EFFECTS}, GROUPS, KEYS),
        (VALUES | {"mu": "high"}, None, "the initial value of mu must be a finite number"),
        (VALUES | {"mu": [1, 2]}, None, "the initial value of mu must be a finite number"),
        (VALUES | {"mu": np.inf}, None, "the initial value of mu must be a finite number"),
        (
            {"mu": 0, "effects": [1, np.nan]},
            GROUPS,
            "the initial value of effects must be a finite number",
        ),
        (VALUES | {"mu": -2.6e50}, None, TOO_FAR),
        ({"mu": 0, "effects": [0] * 10 + [2.6e50]}, GROUPS, TOO_FAR),
        (VALUES | {"within_variance": 6.2e-50}, None, TOO_SMALL),
        (VALUES | {"between_variance": -3}, None, TOO_SMALL),
        ({"mu": 0, "effects": [1, 2]}, GROUPS, "2 initial effects for 11 groups"),
        (
            {"mu": 0, "effects": [1, 2]},
            None,
            "initial effects need data; a design has no groups to give them to",
        ),
    ],
)
def test_values_that_are_no_start_are_refused(initial, groups, message):
    with pytest.raises(InputError) as error:
        from_initial(MODEL, groups, initial)
    assert str(error.value) == message


@pytest.mark.parametrize(("place", "power"), [(0, 1), (0, -1), (1, 1), (1, -1), (2, 1)])
def test_each_parameter_must_be_within_reach_of_the_data(place, power):
    def reason(size):
        values = [2.0, 3.0, -4.0]
        values[place] = np.sign(values[place]) * size**power
        return obstacle(MODEL, SAMPLERS["three_block"], from_parameters(Parameters(*values)))

    assert reason(0.9e50) is None
    assert reason(1.1e50) == "it is more than 1e50 times the data's scale away"


STUCK = (
    "all effects equal mu, and under a prior that allows a between-group variance of 0 the chain "
    "never moves from there"
)
BLIND = (
    "all effects equal mu, so the between-group variance is drawn from its prior, which is too "
    "wide for double precision"
)
FLAT = from_effects(MODEL, GROUPS, 0 * EFFECTS, 0.0)


@pytest.mark.parametrize(
    ("between", "sampler", "origin", "reason"),
    [
        (half_t(3, 2), "three_block", FLAT, STUCK),
        (half_t(3, 2), "three_block", from_spread(MODEL, 0.01, 0), None),
        (half_t(3, 2), "three_block", from_effects(MODEL, GROUPS, 0 * EFFECTS, 0.2), None),
        (half_t(3, 2), "three_block", from_parameters(Parameters(2, 3, 0)), None),
        (VarianceLaw(0.09, 2), "non_centred", FLAT, BLIND),
        (VarianceLaw(0.11, 2), "non_centred", FLAT, None),
        (VarianceLaw(0.09, 2), "mu_plus_b", FLAT, None),
        (VarianceLaw(0.09, 2), "interweaved", FLAT, None),
        (VarianceLaw(0.09, 2), "within+scale+mu", FLAT, BLIND),
    ],
)
def test_effects_that_all_equal_mu_stop_some_chains(between, sampler, origin, reason):
    model = MODEL._replace(prior=MODEL.prior._replace(between=between))
    assert obstacle(model, sampler_named(sampler), origin) == reason


@pytest.mark.parametrize("start", ["stationary", "data"])
def test_an_auxiliary_step_needs_a_half_t_from_every_start(start):
    gibbs_kernel(posterior_of("three groups, half-t"), "between_auxiliary+within+mu", start)
    with pytest.raises(InputError) as error:
        gibbs_kernel(posterior_of("three groups, half-t"), "between+within_auxiliary+mu", start)
    assert str(error.value) == (
        f"between+within_auxiliary+mu cannot run from the start {start}: "
        "within_auxiliary is for a half-t or half-Cauchy prior"
    )
