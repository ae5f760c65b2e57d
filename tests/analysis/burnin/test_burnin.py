"""The brackets of `burnin`, and what it says when it has only one end."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from described import flat
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from support import BUGS, QUICK, ROOT, dyestuff_groups

import vcgibbs
from vcgibbs.cli.main import main
from vcgibbs.distance.bracket import unmet
from vcgibbs.samplers.one_way.names import ONE_WAY_SAMPLERS

TABLE = pd.read_csv(ROOT / "config/data/dyestuff.csv")
DYESTUFF = dyestuff_groups()


@pytest.fixture(scope="module")
def bugs():
    return vcgibbs.burnin(DYESTUFF, prior=BUGS, effort=0.25, threads=1)


def words(result):
    return flat(result.text(all_tables=True))


def test_dyestuff_agrees_with_reference_ranges(bugs):
    # Rough ends from independent implementations, with no confidence margins.
    ranges = {"data": (300, 350), "collapsed": (550, 640), "zeros": (1188, 1422)}
    for name, (low, high) in ranges.items():
        lower, upper = bugs.starts[name]
        assert lower <= high
        assert low <= upper
    assert bugs.burnin == max(ends.upper for ends in bugs.starts.values())
    assert bugs.lower == max(ends.lower for ends in bugs.starts.values())
    assert bugs.burnin <= 2 * bugs.lower + 2


def test_a_samplers_starts_share_the_chance_of_error(bugs):
    for start, (_, upper) in bugs.starts.items():
        meetings = bugs.evidence["three_block", start].counts.meetings
        chance = stats.binom.cdf(unmet(meetings, [upper]), meetings.total(), 0.01)
        assert chance <= 0.005 / len(bugs.starts)


def test_every_sampler_has_its_row_and_every_start_left_out_its_reason(bugs):
    result, text = bugs.as_dict(), words(bugs)
    assert result["samplers"] == list(ONE_WAY_SAMPLERS)
    for name, sampler in ONE_WAY_SAMPLERS.items():
        assert sampler.written in text and f"{result[name]['lower']:,}" in text
        for start, ends in bugs.samplers[name].items():
            assert result[name]["starts"][start]["upper"] == ends.upper
            assert bugs.summary().loc[(name, start), "lower"] == ends.lower
    assert set(result["non_centred"]["left_out"]) == {"collapsed", "zeros"}
    assert all(reason in text for reason in result["non_centred"]["left_out"].values())


def test_the_text_gives_the_worst_start_and_then_the_advice_on_one_screen(bugs):
    text = flat(repr(bugs))
    answer = text.index(f"{bugs.lower:,} to {bugs.burnin:,} (from zeros)")
    assert answer < text.index("stationary") < text.index("fit --draws")
    assert len(repr(bugs).splitlines()) <= 25 < len(bugs.text(all_tables=True).splitlines())


def test_a_hopeless_sampler_gets_an_estimate_and_naming_it_buys_both_ends(bugs):
    rough = bugs.as_dict()["mu_plus_b"]
    assert rough["burnin"] is None and rough["starts"]["prior"]["out_of_work"]
    assert f"at least {rough['lower']:,}, and about {rough['about']:,}" in words(bugs)
    assert "--sampler" in repr(bugs)
    named = vcgibbs.burnin(DYESTUFF, prior=BUGS, **QUICK | {"sampler": "mu_plus_b"}, starts="prior")
    assert named.lower > 3000  # its distance is 0.12 there
    rough = rough["starts"]["prior"]
    assert rough["lower"] <= named.burnin and named.about is None
    assert named.lower / 2 < rough["about"] < 2 * named.burnin


def test_the_curves_fall_to_epsilon_by_the_upper_end(bugs):
    curves = bugs.curves(estimate=False).query("sampler == 'three_block'")
    for start, curve in curves.groupby("start"):
        lower, upper = bugs.starts[start]
        assert curve.k.is_monotonic_increasing and (curve.lower <= curve.upper).all()
        assert ((curve.upper <= 0.01) == (curve.k >= upper)).all() and curve.k.max() >= upper
        assert curve.k[curve.lower > 0.01].max() == lower - 1
    assert len(bugs.plot().axes) == len(bugs.samplers)


def test_the_estimate_lies_between_the_bounds():
    design = {"groups": 1000, "sizes": 5, "icc": 0.5, "prior": (2, 1, 2, 1, 0, 9)}
    curves = vcgibbs.burnin(**design, starts=["data", "dispersed"], **QUICK).curves().dropna()
    assert curves.estimate.between(0.05, 0.95).sum() >= 5
    margin = 5 * curves.estimate_se + 0.02
    assert curves.estimate.between(curves.lower - margin, curves.upper + margin).all()


def test_units_origin_and_threads_change_nothing():
    def answers(scale, shift, threads=1):
        y = TABLE["yield"] * scale + shift
        options = QUICK | {"starts": ["data", "dispersed"], "threads": threads, "epsilon": 0.1}
        return vcgibbs.burnin(group=TABLE.batch, response=y, **options).starts

    assert answers(1, 0) == answers(1e9, 0, 2) == answers(1e-9, 0) == answers(1, 1e9)


def test_no_burn_in_is_given_if_chains_have_not_met():
    result = vcgibbs.burnin(DYESTUFF, prior=BUGS, starts="collapsed", max_iterations=20, **QUICK)
    assert (result.lower, result.burnin, result.about) == (21, None, None)
    assert result.recommendation is None
    assert "--max-iterations" in words(result) and "--effort" not in words(result)


def test_a_sampler_past_the_budget_is_left_out_with_the_effort_that_admits_it(rng):
    """A block of two crossed factors needs a dense Cholesky factor in every iteration."""
    a, b = rng.integers(330, size=(2, 1500))
    y = rng.normal(size=330)[a] + rng.normal(size=330)[b] + rng.normal(size=1500)
    model = {"source": {"a": a, "b": b, "y": y}, "formula": "y ~ (1|a) + (1|b)"}
    result = vcgibbs.burnin(**model, starts="data", max_iterations=1, effort=0.25, epsilon=0.5)
    effort = result.as_dict()["unaffordable"]["two_block"]
    assert "two_block" not in result.samplers and "three_block" in result.samplers
    assert f"two_block (--effort {effort:,.0f})" in words(result)


def test_initial_values():
    def ends(**start):
        result = vcgibbs.burnin(DYESTUFF, prior=BUGS, epsilon=0.1, **QUICK, **start)
        return next(iter(result.starts.values()))

    named, given = ends(starts="collapsed"), ends(initial={"effects": [1527.5] * 6, "mu": 1527.5})
    assert max(named.lower, given.lower) <= min(named.upper, given.upper)
    typical = {"between_variance": 2000, "within_variance": 2500, "mu": 1530}
    assert ends(initial=typical).upper < named.lower
    assert ends(initial=typical | {"between_variance": 0.01, "mu": 0}).lower > named.upper


def test_starts_that_cannot_run_are_left_out():
    result = vcgibbs.burnin(DYESTUFF, prior=(-0.5, 0, 0, 0, 0, np.inf), epsilon=0.1, **QUICK)
    assert list(result.starts) == ["data", "dispersed", "usual", "warm"]
    assert "improper" in result.as_dict()["left_out"]["prior"]


def test_a_design_is_named_as_it_was_given():
    result = vcgibbs.burnin(groups=1e18, sizes=1e6, icc=0.5, starts="warm", epsilon=0.1, **QUICK)
    named = f"{10**24:,} observations in {10**18:,} groups of 1,000,000"
    assert named in words(result) and named in flat(result.plot().get_suptitle())
    assert result.burnin <= 3


def test_a_design_has_its_prediction_beside_the_bracket():
    line = "burnin --groups 1e12 --sizes 4 --icc 0.1 --sampler non_centred --start data"
    result = json.loads(CliRunner().invoke(main, f"{line} --effort 0.25 --json").stdout)
    ends = result["starts"]["data"]
    assert result["data"]["groups"] == 10**12
    assert result["data"]["ss_within"] == pytest.approx(0.9 * 3e12)
    assert ends["lower"] <= ends["predicted"] <= ends["upper"] <= 1.25 * ends["lower"] + 2


LAWS = ["sd ~ half-cauchy(0.01)", "sd ~ half-normal(3)", "sd ~ uniform(0, 0.5)", None]


@settings(max_examples=8)
@given(
    st.lists(st.tuples(st.integers(2, 30), st.floats(-3, 3)), min_size=2, max_size=6),
    st.sampled_from([0, 1e6]),
    st.sampled_from([*LAWS, "precision ~ gamma(0.001, 0.001)"]),
    st.sampled_from(LAWS),
    st.sampled_from(list(ONE_WAY_SAMPLERS)),
)
def test_any_small_problem_gets_ordered_brackets(groups, origin, between, within, sampler):
    sizes, means = np.transpose(groups)
    data = {"sizes": sizes.astype(int), "means": origin + means + sizes / 100, "ss_within": 9}
    options = QUICK | {"sampler": sampler, "epsilon": 0.25, "max_iterations": 20}
    try:
        result = vcgibbs.burnin(**data, between=between, within=within, **options)
    except vcgibbs.InputError as error:
        assert "dispersed" not in str(error)
        return
    json.dumps(result.as_dict(), allow_nan=False)
    assert "stationary" in words(result)
    assert all(1 <= lower <= (upper or 21) for lower, upper in result.starts.values())
