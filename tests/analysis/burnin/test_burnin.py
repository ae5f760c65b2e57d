import json
import re
import sys

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from support import BUGS, QUICK, ROOT
from tqdm import tqdm

import vcgibbs
from vcgibbs.analysis.burnin import effort
from vcgibbs.analysis.burnin.text import burnin_text
from vcgibbs.cli.main import main
from vcgibbs.distance.bracket import Bracket, unmet
from vcgibbs.samplers.one_way.names import ONE_WAY_SAMPLERS

TABLE = pd.read_csv(ROOT / "config/data/dyestuff.csv")
DYESTUFF = vcgibbs.read_groups(TABLE, "batch", "yield")


@pytest.fixture(scope="module")
def bugs():
    return vcgibbs.burnin(DYESTUFF, prior=BUGS, effort=0.25, threads=1)


def words(result):
    return " ".join(result.text(all_tables=True).split())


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
    assert bugs.samplers["mu_plus_b"]["prior"].lower > 3000  # its distance is 0.12 there


def test_a_samplers_starts_share_the_chance_of_error(bugs):
    for start, (_, upper) in bugs.starts.items():
        meetings = bugs.evidence["three_block", start].counts.meetings
        chances = stats.binom.cdf(unmet(meetings, [upper - 1, upper]), meetings.total(), 0.01)
        assert chances[0] > 0.005 / 7 >= chances[1]


def test_every_sampler_has_its_row_and_every_start_left_out_its_reason(bugs):
    result, text = bugs.as_dict(), words(bugs)
    assert result["samplers"] == list(ONE_WAY_SAMPLERS)
    for name, sampler in ONE_WAY_SAMPLERS.items():
        assert f"{name} {sampler.written} {result[name]['lower']:,}" in text
    assert (
        result["two_block"]["starts"]["data"]["upper"] == bugs.samplers["two_block"]["data"].upper
    )
    assert set(result["non_centred"]["left_out"]) == {"collapsed", "zeros"}
    assert "Left out for non_centred: collapsed and zeros" in text
    assert (
        bugs.summary().loc[("mu_plus_b", "warm"), "upper"] == bugs.samplers["mu_plus_b"]["warm"][1]
    )
    assert f"three_block {bugs.lower:,} to {bugs.burnin:,} (from zeros)" in text
    panels = bugs.plot().axes
    assert f"three_block: {bugs.burnin:,}" in [axes.get_title() for axes in panels]
    assert panels[2].get_xlim()[1] > result["mu_plus_b"]["burnin"] > 2 * bugs.burnin


def test_following_the_recommendation_gives_its_burn_in(bugs):
    advice = bugs.recommendation
    assert advice.exact_in_jags
    printed = re.search(r"variance = (\S+), within_variance = (\S+) and mu = (\S+),", words(bugs))
    initial = dict(zip(advice.initial, map(float, printed.groups()), strict=True))
    assert initial == pytest.approx(advice.initial, rel=1e-2)
    options = QUICK | {"sampler": advice.sampler, "seed": 1}
    again = vcgibbs.burnin(DYESTUFF, prior=BUGS, initial=initial, **options)
    assert again.lower <= advice.discard < bugs.lower


def test_the_estimate_lies_between_the_bounds():
    result = vcgibbs.burnin(groups=1000, sizes=5, icc=0.5, prior=(2, 1, 2, 1, 0, 9), **QUICK)
    curves = result.curves().dropna()
    assert curves.estimate.between(0.05, 0.95).sum() >= 5
    margin = 5 * curves.estimate_se + 0.02
    assert curves.estimate.between(curves.lower - margin, curves.upper + margin).all()


def test_units_origin_and_threads_change_nothing():
    def answers(scale, shift, threads=1):
        y = TABLE["yield"] * scale + shift
        between = vcgibbs.fit(group=TABLE.batch, response=y).posterior["between_variance"]
        options = QUICK | {"starts": ["data", "dispersed"], "threads": threads, "epsilon": 0.1}
        result = vcgibbs.burnin(group=TABLE.batch, response=y, **options)
        return result.lower, result.burnin, round(between.median / scale**2, 3)

    assert answers(1, 0) == answers(1e9, 0, 2) == answers(1e-9, 0) == answers(1, 1e9)


def test_no_burn_in_is_given_if_chains_have_not_met():
    result = vcgibbs.burnin(DYESTUFF, prior=BUGS, starts="collapsed", max_iterations=20, **QUICK)
    assert (result.lower, result.burnin, result.recommendation) == (21, None, None)
    assert "raise --max-iterations" in words(result)


def test_past_its_budget_it_reports_the_bounds_that_it_has(monkeypatch, rng):
    monkeypatch.setattr(effort, "RESCUE", 4e8)
    monkeypatch.setattr(effort, "LAST_RESORT", 4e8)
    sizes = np.arange(1, 301)
    data = {"sizes": sizes, "means": rng.normal(size=300) / sizes**0.5, "ss_within": 44_850}
    result = vcgibbs.burnin(**data, starts="data", **QUICK)
    assert result.burnin is None
    assert 10 < result.lower < 1000
    assert "raise --effort" in words(result)


def test_initial_values(request):
    def ends(**start):
        result = vcgibbs.burnin(DYESTUFF, prior=BUGS, epsilon=0.1, **QUICK, **start)
        return next(iter(result.starts.values()))

    named, given = ends(starts="collapsed"), ends(initial={"effects": [1527.5] * 6, "mu": 1527.5})
    assert max(named.lower, given.lower) <= min(named.upper, given.upper)
    request.getfixturevalue("wide_brackets")  # which only make the rest harder to pass
    typical = {"between_variance": 2000, "within_variance": 2500, "mu": 1530}
    assert ends(initial=typical).upper < named.lower
    assert ends(initial=typical | {"between_variance": 0.01, "mu": 0}).lower > named.upper
    with pytest.raises(vcgibbs.InputError, match="2 initial effects for the 6"):
        ends(initial={"effects": [1, 2], "mu": 0})


@pytest.mark.usefixtures("wide_brackets")
def test_starts_that_cannot_run_are_left_out_unless_they_are_asked_for():
    flat = (-0.5, 0, 0, 0, 0, np.inf)
    result = vcgibbs.burnin(DYESTUFF, prior=flat, epsilon=0.1, **QUICK)
    assert list(result.starts) == ["data", "dispersed", "usual", "warm"]
    assert "Left out: prior, as an improper prior has no centre" in words(result)
    assert not result.recommendation.exact_in_jags  # which has no improper priors
    with pytest.raises(vcgibbs.InputError, match="never moves"):
        vcgibbs.burnin(DYESTUFF, prior=flat, starts=["collapsed"])


def test_the_worst_start_is_the_one_shown_to_be_slow(bugs):
    starts = {"data": Bracket(12, 15), "warm": Bracket(2, 18)}
    loose = bugs._replace(samplers={"three_block": starts})
    assert "12 to 18 (from data)" in words(loose)


def test_more_work_is_not_advised_for_a_chain_known_to_need_more_than_the_cap(bugs):
    found = bugs.evidence["three_block", "data"]
    evidence = {("three_block", "data"): found._replace(plan=found.plan._replace(cut_short=True))}
    for lower, remedy in (50_000, "raise --effort"), (50_001, "raise --max-iterations"):
        samplers = {"three_block": {"data": Bracket(lower, None)}}
        assert remedy in words(bugs._replace(samplers=samplers, evidence=evidence))


def test_a_recommendation_says_when_it_had_no_choice(bugs):
    initial = {"between_variance": 1e6, "within_variance": 1, "mu": 0}
    text = words(vcgibbs.burnin(DYESTUFF, initial=initial, epsilon=0.25, **QUICK))
    assert "Start at the values given" in text
    assert "best of those asked for" in text
    assert "those asked for" not in words(bugs)


def test_a_design_is_named_as_it_was_given():
    result = vcgibbs.burnin(groups=1e18, sizes=1e6, icc=0.5, starts="warm", **QUICK)
    named = f"{10**24:,} observations in {10**18:,} groups of 1,000,000, with an icc of 0.5"
    assert named in words(result)
    assert named in " ".join(result.plot().get_suptitle().split())
    assert re.search(r"mu = 0, and discard [23] iterations", words(result))


def test_a_design_has_its_prediction_beside_the_bracket():
    arguments = "--groups 1e12 --sizes 4 --icc 0.1 --sampler non_centred --start data --effort 0.25"
    result = json.loads(CliRunner().invoke(main, f"burnin {arguments} --json").stdout)
    ends = result["starts"]["data"]
    assert result["data"]["groups"] == 10**12
    assert result["data"]["ss_within"] == pytest.approx(0.9 * 3e12)
    assert ends["lower"] <= ends["predicted"] <= ends["upper"] <= 1.25 * ends["lower"] + 2
    assert f"[{ends['predicted']}]" in burnin_text(result, all_tables=True)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"groups": 10, "sizes": 4}, "needs all of"),
        ({"groups": 10.5, "sizes": 4, "icc": 0.1}, "whole number"),
        ({"groups": "nan", "sizes": 4, "icc": 0.1}, "whole number"),
        ({"groups": 10, "sizes": 1, "icc": 0.1}, "at least 2 observations"),
        ({"groups": 3, "sizes": [2, 5], "icc": 0.1}, "too few"),
        ({"groups": 10, "sizes": 4, "icc": 1}, "below 1"),
        ({"groups": 1e20, "sizes": 1e6, "icc": 0.1}, "limit of 1e24"),
        ({"groups": 10, "sizes": 4, "icc": 0.1, "source": TABLE}, "do not go with data"),
    ],
)
def test_a_bad_design_is_refused_with_the_cause(options, cause):
    with pytest.raises(vcgibbs.InputError, match=cause):
        vcgibbs.burnin(**options)


LAWS = ["sd ~ half-cauchy(0.01)", "sd ~ half-normal(3)", "sd ~ uniform(0, 0.5)", None]


@pytest.mark.usefixtures("wide_brackets")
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
    options = QUICK | {"sampler": sampler, "epsilon": 0.25, "max_iterations": 20, "effort": 0.25}
    try:
        result = vcgibbs.burnin(**data, between=between, within=within, **options)
    except vcgibbs.InputError as error:
        assert "dispersed" not in str(error)
        return
    json.dumps(result.as_dict(), allow_nan=False)
    assert words(result).startswith(("Write the model", "No recommendation"))
    assert result.problem.warnings or len(result.text().splitlines()) <= 25
    assert all(1 <= lower <= (upper or 21) for lower, upper in result.starts.values())


def test_the_text_opens_with_one_answer_and_keeps_to_25_lines(bugs):
    text = " ".join(repr(bugs).split())
    assert text.startswith(f"Write the model for {bugs.recommendation.sampler}: y ~ N(")
    assert re.findall(r"discard (\d+)", text) == [str(bugs.recommendation.discard)]
    assert "interweaved needs at most" in text  # which was passed over
    assert len(repr(bugs).splitlines()) <= 25 < len(bugs.text(all_tables=True).splitlines())


@pytest.mark.usefixtures("wide_brackets")
def test_the_default_run_shows_what_a_usual_start_does_to_mu_plus_b():
    result = vcgibbs.burnin(DYESTUFF, effort=0.25, epsilon=0.25, sampler="mu_plus_b")
    assert result.starts["usual"].lower > 10 * result.starts["prior"].upper
    assert "(from usual)" in words(result)
    assert result.as_dict()["jags"] is None  # JAGS would take slice steps


def test_no_progress_bar_is_drawn_unless_standard_error_is_a_terminal(monkeypatch, capsys):
    monkeypatch.setattr(effort, "tqdm", lambda **options: tqdm(**options | {"delay": 0}))
    options = QUICK | {"starts": "data", "epsilon": 0.5, "progress": True}
    vcgibbs.burnin(DYESTUFF, **options)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    vcgibbs.burnin(DYESTUFF, **options | {"progress": False})
    assert capsys.readouterr().err == ""
    vcgibbs.burnin(DYESTUFF, **options)
    assert "running chains" in capsys.readouterr().err


def test_a_function_as_sampler_points_to_the_audit():
    with pytest.raises(vcgibbs.InputError, match="testing-a-sampler-of-your-own"):
        vcgibbs.burnin(DYESTUFF, sampler=lambda state: state)
