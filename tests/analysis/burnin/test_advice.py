"""The recommendation: exact starts, unless the user names others."""

import json
import re

import pytest
from click.testing import CliRunner
from described import flat
from support import BUGS, QUICK, ROOT, dyestuff_groups

import vcgibbs
from vcgibbs.cli.main import main

DYESTUFF = dyestuff_groups()
SLEEP = {
    "source": ROOT / "config/data/sleepstudy.csv",
    "formula": "Reaction ~ Days + (Days|Subject)",
}
ROUGH = {"effort": 0.25, "epsilon": 0.1, "threads": 1}


@pytest.mark.parametrize(("icc", "form"), [(0.7, "three_block"), (0.01, "mu_plus_b")])
def test_exact_starts_are_recommended_for_the_form_that_mixes_better(icc, form):
    """Centring is the better of the two just if a group's data say more than its prior."""
    known = f"variance ~ inverse-gamma(1e6, {1e6 * icc})"
    result = vcgibbs.burnin(groups=100, sizes=10, icc=icc, between=known, **ROUGH)
    advice = result.recommendation
    assert (advice.sampler, advice.start, advice.discard) == (form, "stationary", 0)
    assert result.lower > 1 and "stationary" not in result.starts


@pytest.mark.parametrize("between", ["sd ~ half-t(3, 50)", "sd ~ half-normal(50)"])
def test_the_start_stationary_needs_no_burn_in_under_any_prior(between):
    line = ["burnin", str(ROOT / "config/data/dyestuff.csv"), "--formula", "yield ~ (1|batch)"]
    line += ["--between", between, "--start", "stationary"]
    result = json.loads(CliRunner().invoke(main, [*line, "--json"]).stdout)
    assert (result["lower"], result["burnin"], result["recommendation"]["discard"]) == (0, 0, 0)
    assert result["recommendation"]["exact_in_jags"] and not result["jags_must_adapt"]
    assert "--write-jags" in CliRunner().invoke(main, [*line, "--all"]).stdout


def test_beside_another_start_it_is_the_one_recommended():
    result = vcgibbs.burnin(DYESTUFF, starts=["data", "stationary"], epsilon=0.1, **QUICK)
    assert result.starts["stationary"] == (0, 0) and result.burnin == result.starts["data"].upper
    assert result.recommendation.start == "stationary"
    assert set(result.curves(estimate=False).start) == {"data"}


def test_a_named_start_gets_its_measured_number_and_following_that_works():
    result = vcgibbs.burnin(DYESTUFF, prior=BUGS, starts="warm", **ROUGH)
    advice, text = result.recommendation, flat(repr(result))
    assert advice.start == "warm" and not advice.exact_in_jags
    assert advice.discard == result.samplers[advice.sampler]["warm"].upper
    assert f"discard {advice.discard:,} " in text and "stationary" in text
    for rival, iterations in advice.passed_over.items():
        assert iterations == result.samplers[rival]["warm"].upper < advice.discard
    assert advice.passed_over
    printed = {x: float(re.search(rf"\b{x} = ([\d.]*\d)", text)[1]) for x in advice.initial}
    assert printed == pytest.approx(advice.initial, rel=1e-2)
    options = ROUGH | {"sampler": advice.sampler, "seed": 1}
    assert vcgibbs.burnin(DYESTUFF, prior=BUGS, initial=printed, **options).lower <= advice.discard


def test_where_no_chain_can_be_run_the_reason_is_given_and_the_files_are_written(tmp_path):
    model = SLEEP | {"covariance": "lkj(1)"}
    result = vcgibbs.burnin(**model)
    assert "LKJ" in result.as_dict()["unmeasured"]
    assert result.as_dict()["unmeasured"] in flat(result.text(all_tables=True))
    assert result.recommendation.start == "stationary" and list(result.starts) == ["stationary"]
    assert (result.write_jags(tmp_path).folder / "run.jags").exists()
    for asked in {"starts": "data"}, {"sampler": "two_block"}, {"ess": 9}:
        with pytest.raises(vcgibbs.InputError, match="LKJ"):
            vcgibbs.burnin(**model, **asked)


def test_slopes_are_measured_and_a_sum_of_terms_is_told_to_centre_them():
    result = vcgibbs.burnin(**SLEEP, sampler=["mu_plus_b", "three_block"], starts="usual", **ROUGH)
    assert result.samplers["three_block"]["usual"].upper < result.lower / 10
    assert result.recommendation.sampler == "three_block" and result.as_dict()["jags"] is None
    assert any("Days has a slope" in cause for cause in result.causes)


def test_no_number_from_a_named_start_is_promised_for_slice_steps():
    options = QUICK | {"epsilon": 0.1, "between": "sd ~ half-normal(50)"}
    result = vcgibbs.burnin(DYESTUFF, initial=[2000, 2500, 1500], **options)
    assert result.as_dict()["jags_must_adapt"] and not result.recommendation.exact_in_jags
    assert result.as_dict()["jags"] is None
