"""What starts mean, and those that are refused, under either engine."""

import numpy as np
import pytest
from general_cases import engine_for, laws_for, simulated
from one_way_cases import dyestuff_engine
from samplers.dense_case import LAWS, VALUES, dense_engine
from support import dyestuff_groups, same_law

from vcgibbs.errors import InputError
from vcgibbs.model.mixed.balanced import nested
from vcgibbs.model.prior import VarianceLaw, half_t
from vcgibbs.samplers.starts import Start

# The first has nine numbers of state, and the second takes the general engine.
both_engines = pytest.mark.parametrize("mu", ["normal(1500, sd=40)", "student-t(3, 1500, 40)"])
GIVEN = {"between_variance": 900, "within_variance": 2500, "mu": 1480}
EFFECTS = [1300, 1500, 1450, 1700, 1520, 1400]
VAGUE = "variance ~ inverse-gamma(0.001, 0.001)"


def draws(engine, sampler, start):
    return engine.chain(sampler, start).draws(2000, 2, np.random.default_rng(0))


@both_engines
@pytest.mark.parametrize("name", ["data", "dispersed", "collapsed", "zeros"])
def test_a_named_start_has_the_effects_that_the_manual_gives(mu, name):
    engine, groups = dyestuff_engine(mu=mu, between=VAGUE), dyestuff_groups()
    y = groups.origin + groups.offsets
    far = y.mean() + 2 * y.std()
    centre, effects = {
        "data": (y.mean(), y),
        "dispersed": (far, far + (y - y.mean()) / 2),
        "collapsed": (y.mean(), y.mean()),
        "zeros": (0, 0),
    }[name]
    named = draws(engine, "mu_plus_b", name)
    assert same_law(named, draws(engine, "mu_plus_b", {"mu": centre, "effects": effects}))
    assert not same_law(named, draws(engine, "mu_plus_b", {"mu": centre + 30, "effects": effects}))


@both_engines
def test_a_whole_state_is_where_the_first_iteration_begins(mu, rng):
    """Given the effects, and nearly free of its prior, μ is normal about their mean."""
    engine = dyestuff_engine(mu=mu)
    for effects in EFFECTS, {"batch": EFFECTS}, {"group": EFFECTS}:
        start = GIVEN | {"between_variance": 0.06, "effects": effects}
        chain = engine.chain("mu+between+within", start)
        assert chain.initial == pytest.approx({name: start[name] for name in GIVEN})
        first = chain.draws(2000, 1, rng)[:, 0, 2]
        assert same_law(first, rng.normal(np.mean(EFFECTS), 0.1, 2000))


@both_engines
def test_a_variance_that_is_read_first_is_drawn_given_the_effects(mu, rng):
    engine = dyestuff_engine(mu=mu, between="variance ~ inverse-gamma(2, 1000)")
    chain = engine.chain("mu+between+within", {"mu": 1480, "effects": EFFECTS})
    between = chain.values(chain.start(2000, rng))[:, 0]
    scale = 1000 + np.square(np.subtract(EFFECTS, 1480)).sum() / 2
    assert chain.initial is None
    assert same_law(between, scale / rng.standard_gamma(2 + 6 / 2, 2000))
    assert not same_law(between, scale / rng.standard_gamma(2 + 7 / 2, 2000))


@both_engines
@pytest.mark.parametrize(
    ("start", "message"),
    [
        ("cold", "unknown start"),
        (3, "unknown start"),
        ({"mu": 0}, "initial values are between_variance"),
        ({"mu": 2, "effects": 0, "within_variance": 3}, "all the variances may be left out"),
        (GIVEN | {"mu": "high"}, "mu must be a finite number"),
        (GIVEN | {"mu": [1, 2]}, "mu must be a finite number"),
        (GIVEN | {"mu": np.inf}, "mu must be a finite number"),
        ({"mu": 0, "effects": [1, np.nan]}, "effects must be a finite number"),
        ({"mu": 0, "effects": [1, 2]}, "2 initial effects for the 6 levels"),
        ({"mu": 0, "effects": {"cask": 0}}, "by factor"),
        (GIVEN | {"mu": -1e60}, "times the data's scale away"),
        (GIVEN | {"between_variance": 1e60}, "times the data's scale away"),
        ({"mu": 0, "effects": [0] * 5 + [1e60]}, "times the data's scale away"),
        ({"mu": 0, "effects": [0] * 5 + [1e300]}, "times the data's scale away"),
        (GIVEN | {"within_variance": 1e-60}, "a variance is less than"),
        (GIVEN | {"between_variance": -3}, "a variance is less than"),
        ("zeros", "never moves"),
        (Start(0, 3), "never moves"),
        ({"mu": 7, "effects": 7}, "never moves"),
    ],
)
def test_a_start_that_cannot_run_is_refused_with_the_cause(mu, start, message):
    with pytest.raises(InputError, match=message):
        dyestuff_engine(mu=mu).chain("three_block", start)


@both_engines
def test_an_improper_prior_has_no_centre(mu):
    engine = dyestuff_engine(mu=mu, within="variance ~ inverse-gamma(0, 0)")
    assert "no centre" in engine.obstacle("three_block", "prior")


@both_engines
def test_a_very_wide_prior_stops_a_scale_step_only_while_the_effects_are_zero(mu):
    engine = dyestuff_engine(mu=mu, between=VAGUE)
    for sampler in "non_centred", "within+scale+mu":
        assert "too wide for double precision" in engine.obstacle(sampler, "zeros")
    for sampler, start in ("non_centred", "data"), ("mu_plus_b", "zeros"), ("interweaved", "zeros"):
        assert np.isfinite(draws(engine, sampler, start)).all()


@pytest.mark.parametrize(
    ("prior", "opening", "reason"),
    [
        (half_t(3.0, 2.0), "between[b]", "never moves"),
        (half_t(3.0, 2.0), "scale[b]+between[b]", "never moves"),
        (half_t(3.0, 2.0), "effects[a]+between[b]", "never moves"),
        (half_t(3.0, 2.0), "between_auxiliary[b]", None),  # whose draw is never 0
        (half_t(3.0, 2.0), "scale[b]", None),
        (half_t(3.0, 2.0), "effects[b]", None),
        (half_t(3.0, 2.0), "slide[mu>b]+between[b]", None),
        (VarianceLaw(0.01, 2.0), "between[b]+scale[b]", "too wide"),
        (VarianceLaw(0.01, 2.0), "slide[mu>b]+scale[b]", None),
    ],
)
def test_effects_of_zero_stop_only_a_chain_that_reads_them_before_it_moves_them(
    prior, opening, reason
):
    design = simulated((3, 4), ["a", "b"])
    laws = laws_for(design, prior)
    engine, sampler = engine_for(design, laws), opening + "+block[all]+between[a]+between[b]+within"
    start = dict.fromkeys(laws, 1.0) | {"effects": {"a": [1, 0, 0], "b": 0}}
    if reason:
        assert reason in engine.obstacle(sampler, start)
    else:
        assert (draws(engine, sampler, start)[..., 1] > 0).all()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"effects": [1, 2, 3]}, "by factor, for each of a, a:b, c"),
        ({"effects": {"a": 0, "c": 0}}, "by factor, for each of a, a:b, c"),
        (
            {"effects": {"a": 0, "a:b": 0, "c": [1, 2, 3]}},
            "3 initial effects for the 4 levels of c",
        ),
        ({"beta[x0]": 1e17}, "times the data's scale away"),
        ({"mu": 1e17, "effects": {"a": -1e17, "a:b": 0, "c": 0}}, "times the data's scale away"),
    ],
)
def test_values_that_do_not_fit_several_factors_are_refused(changes, message):
    with pytest.raises(InputError, match=message):
        dense_engine().chain("mu_plus_b", dict(zip(LAWS, VALUES, strict=True)) | changes)


def test_a_design_without_data_takes_no_effects_but_zeros():
    engine = engine_for(nested([3, 2], 2, [1, 1, 1]))
    assert engine.obstacle("mu_plus_b", {"mu": 2, "effects": 0}) is None
    with pytest.raises(InputError, match="initial effects need data"):
        engine.chain("mu_plus_b", {"mu": 2, "effects": {"a": 0, "a:b": [0, 4]}})
