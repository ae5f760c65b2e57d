"""`fit --formula`, as a command and in a notebook."""

import json
import re
import subprocess
import sys

import pandas as pd
import pytest
import xarray
from click.testing import CliRunner
from support import ROOT, has_mean

import vcgibbs
from vcgibbs.cli.main import main

PASTES, PENICILLIN = (ROOT / f"config/data/{name}.csv" for name in ("pastes", "penicillin"))
NESTED = "strength ~ (1|batch/cask)"
GAMMA = "precision ~ gamma(0.001, 0.001)"
VAGUE = {"between": GAMMA, "within": GAMMA, "mu": "normal(0, sd=1e5)", "beta": "normal(0, sd=1e5)"}


def run(*arguments):
    return CliRunner().invoke(main, ["fit", *map(str, arguments)], catch_exceptions=False).stdout


@pytest.fixture(scope="module")
def result():
    return vcgibbs.fit(PASTES, formula=NESTED, effects=True, **VAGUE)


def test_pastes_has_lme4s_estimates_and_the_reference_quantiles(result):
    names = ["between_variance[batch]", "between_variance[batch:cask]", "within_variance", "mu"]
    lme4 = dict(zip(names, [1.65731, 8.43367, 0.678, 60.0533], strict=True))
    assert result.reml == pytest.approx(lme4, rel=1e-5)
    sd = result.posterior["between_sd[batch:cask]"]
    assert (sd.q025, sd.median, sd.q975) == pytest.approx((2.308, 3.082, 4.180), rel=0.005)
    assert result.may_be_zero == ["between_variance[batch]"]


def test_the_command_prints_the_librarys_result(result):
    options = [word for part, law in VAGUE.items() for word in (f"--{part}", law)]
    options = [PASTES, "--formula", NESTED, "--effects", *options]
    assert json.loads(run(*options, "--json")) == result.as_dict()
    text = " ".join(repr(result).split())
    assert "nested in batch" in text and "between-batch variance may be 0" in text
    assert 0 < float(re.search(r"an estimated (\S+) from the posterior", text)[1]) < 0.001


def test_reused_labels_are_said_to_be_crossed_and_the_advice_nests_them():
    text = " ".join(run(PASTES, "--formula", "strength ~ (1|batch) + (1|cask)").split())
    assert "crossed with batch" in text
    assert re.search(r"nest the factors: (\S+)", text)[1] in NESTED


def test_one_factor_alone_gives_just_what_the_two_columns_give():
    by_columns = run(PASTES, "--group", "batch", "--response", "strength", "--json")
    assert run(PASTES, "--formula", "strength ~ 1 + (1|batch)", "--json") == by_columns


def test_a_floor_is_no_evidence_that_a_factor_matters():
    floor = vcgibbs.fit(PASTES, formula=NESTED, between="variance ~ inverse-gamma(2, 4)")
    assert floor.may_be_zero == ["between_variance[batch]"]
    crossed = vcgibbs.fit(PENICILLIN, formula="diameter ~ (1|plate) + (1|sample)", **VAGUE)
    assert not crossed.between_may_be_zero


def test_eight_schools():
    # Rubin (1981); the reference values are by quadrature.
    table = {"y": [28, 8, -3, 7, -1, 1, 18, 12], "s": [15, 10, 16, 11, 9, 11, 10, 18]}
    laws = {"between": "half-cauchy(5)", "mu": "normal(0, sd=5)"}
    found = vcgibbs.fit(table | {"id": list("ABCDEFGH")}, formula="y | se(s) ~ (1|id)", **laws)
    assert list(found.posterior) == ["between_variance", "between_sd", "mu"]
    assert found.summary()["mean"].tolist()[1:] == pytest.approx([3.598, 4.397], abs=0.01)
    assert set(found.draws(5, effects=True)) == {"between_variance", "mu", "effect"}
    assert "between-group sd" in repr(found)


def test_draws_have_the_names_and_the_laws_of_the_summaries(result):
    draws = result.draws(20_000, 1).squeeze()
    for name in "between_variance[batch:cask]", "icc[batch]", "mu":
        summary = result.posterior[name]
        assert has_mean(1.0 * (draws[name].values[:, None] < summary[2:5]), [0.025, 0.5, 0.975])
    for label in "batch=E", "batch:cask=E:b":
        assert has_mean(draws.effect.sel(group=label).values, result.effects[label]["mean"])
    assert not has_mean(draws.effect.sel(group="batch=E").values, result.effects["batch=A"]["mean"])
    table = result.summary(effects=True)
    assert table.loc[("batch:cask", "E:b"), "mean"] == result.effects["batch:cask=E:b"]["mean"]


def test_files_of_draws_agree_and_keep_awkward_names(tmp_path):
    table = pd.read_csv(PASTES).assign(unit=["g", "mg/$l^$"] * 30)
    table.to_csv(tmp_path / "a.csv")
    model = [tmp_path / "a.csv", "--formula", "strength ~ unit + (1|batch:cask)", "--effects"]
    run(*model, "--length", 5, "--draws", tmp_path / "draws.csv", "--plot", tmp_path / "a.svg")
    run(*model, "--length", 5, "--draws", tmp_path / "draws.nc")
    rows = pd.read_csv(tmp_path / "draws.csv").set_index(["chain", "draw"]).loc[3]
    with xarray.open_dataset(tmp_path / "draws.nc", group="posterior") as draws:
        effect = draws.effect.sel(chain=3, group="A:b").values
        assert rows["effect[A:b]"].values == pytest.approx(effect)
        assert rows["beta[unit=mg/$l^$]"].values == pytest.approx(draws["beta[unit=mg∕$l^$]"][3])
    assert "coefficient of unit=mg/$l^$" in (tmp_path / "a.svg").read_text("utf-8")


@pytest.mark.parametrize("formula", ["strength ~ (1|batch)", "strength ~ cask + (1|batch)"])
def test_effects_join_back_to_a_frame_with_padded_labels(formula):
    frame = pd.read_csv(PASTES).assign(batch=lambda rows: rows.batch.str.ljust(6))
    found = vcgibbs.fit(frame, formula=formula)
    assert frame.join(found.summary(effects=True), on="batch")["mean"].notna().all()
    assert set(found.draws(1, effects=True).group.values) == set(frame.batch)


def test_the_command_loads_no_library_that_it_does_not_need(tmp_path):
    words = ["fit", str(PASTES), "--formula", NESTED, "--draws", str(tmp_path / "a.csv")]
    code = (
        f"import sys; from vcgibbs.cli.main import main; main({words}, standalone_mode=False); "
        "sys.exit(' '.join({'pandas', 'matplotlib', 'numba'} & set(sys.modules)) or 0)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_chains_of_a_formula_keep_the_posterior_or_start_where_they_are_told(result):
    last = result.draws(3, 2000, sampler="three_block", effects=False).isel(draw=-1)
    for name in "between_variance[batch:cask]", "mu":
        summary = result.posterior[name]
        assert has_mean(1.0 * (last[name].values[:, None] < summary[2:5]), [0.025, 0.5, 0.975])
    far = result.draws(1, 20, sampler="mu_plus_b", initial=[100, 100, 1, 0])
    assert (far.mu < 30).all() and far.attrs["start"] == "initial"
