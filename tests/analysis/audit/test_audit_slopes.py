"""The audit with random slopes: right draws pass in any form, and wrong ones are named."""

import json
from functools import cache

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from diagnostics import slope_sampler
from diagnostics.slope_sampler import FORMULA, PRIOR, growth
from support import ROOT

import vcgibbs
from vcgibbs.cli.main import main
from vcgibbs.diagnostics.audit import judge_draws

CORRELATION = "correlation[1,x|g]"
JAGS = {
    "precision_matrix": "Omega",
    "within_precision": "tau",
    "mu": "beta[0]",
    "beta[x]": "beta[1]",
}


@cache
def model(correlation=0.85, origin=0):
    table = growth(np.random.default_rng(31), correlation=correlation)
    source = table.assign(x=table.x + origin)
    return {"source": source, "formula": FORMULA} | ({} if origin else PRIOR)


@cache
def exact(chains=4, length=1000, **options):
    return vcgibbs.fit(**model(**options)).draws(length=length, chains=chains, effects=True, seed=1)


def as_state(draws):
    """As the literal sampler has it."""
    sds = np.sqrt(np.stack([draws["between_variance"], draws["slope_variance[x|g]"]], -1))
    unit = np.where(np.eye(2), 1, draws[CORRELATION].values[..., None, None])
    return {
        "Omega": np.linalg.inv(unit * sds[..., None] * sds[..., None, :]),
        "tau": 1 / draws["within_variance"].values,
        "beta": np.stack([draws["mu"], draws["beta[x]"]], -1),
        "b": np.stack([draws["effect"], draws["slope"]], -1),
    }


def gibbs(chains, length, correlation=0.85, **bug):
    start = {
        x: each[:, 0] for x, each in as_state(exact(chains, 1, correlation=correlation)).items()
    }
    table = model(correlation)["source"]
    return slope_sampler.run(table, start, length, np.random.default_rng(2), **bug)


def said(result):
    return " ".join(repr(result).split())


@pytest.mark.parametrize("suffix", ["csv", "nc"])
def test_our_own_files_pass_with_their_effects(suffix, tmp_path):
    data = [
        str(ROOT / "config/data/sleepstudy.csv"),
        "--formula",
        "Reaction ~ Days + (Days|Subject)",
    ]
    path, plot = str(tmp_path / f"draws.{suffix}"), tmp_path / "audit.png"
    CliRunner().invoke(main, ["fit", *data, "--effects", "--draws", path], catch_exceptions=False)
    words = ["audit", *data, "--samples", path, "--json", "--plot", str(plot)]
    found = json.loads(CliRunner().invoke(main, words, catch_exceptions=False).stdout)
    assert (found["verdict"], found["missing"], found["matching"]) == ("consistent", [], [])
    assert {"effect", "slope[Days|Subject]", "correlation[1,Days|Subject]"} <= set(found["names"])
    assert "effect_correlation[1,Days|Subject]" in found["findings"] and plot.exists()


@pytest.mark.parametrize("centred", [False, True])
def test_a_literal_sampler_passes_with_its_precision_matrix_and_its_effects(centred):
    samples = gibbs(4, 2000)
    samples["b"] = samples["b"] + centred * samples["beta"][:, :, None]
    result = vcgibbs.audit(**model(), samples=samples, names=JAGS | {"effect": "b"})
    assert (result.verdict, list(result.draws.effects)) == ("consistent", ["g", "x|g"])
    assert ("to include mu" in said(result)) == centred


@pytest.mark.parametrize("form", ["zeros", "Bambi", "unsaved"])
def test_a_run_that_left_out_the_correlation_is_caught_and_named(form):
    samples, names = {x: v[:, 10:] for x, v in gibbs(4, 1000, independent=True).items()}, JAGS
    sds = samples["Omega"].diagonal(0, -2, -1) ** -0.5
    samples["Omega"] = np.char.mod("%.6g", samples["Omega"]).astype(float)
    if form != "zeros":
        columns = [*sds.T, samples["tau"].T ** -0.5, *samples["beta"].T]
        usual = ["1|g_sigma", "x|g_sigma", "sigma", "Intercept", "x"]
        if form == "unsaved":
            usual = ["sd_g__Intercept", "sd_g__x", "sigma", "b_Intercept", "b_x"]
        samples, names = {x: each.T for x, each in zip(usual, columns, strict=True)}, {}
    result = vcgibbs.audit(**model(), samples=samples, names=names)
    assert (result.verdict, result.cause) == ("inconsistent", "no_correlation")
    assert result.as_dict()["uncorrelated"] == [CORRELATION] and "(x||g)" in said(result)
    # The advice, followed.
    own = model() | {"formula": "y ~ x + (x||g)", "covariance": None}
    own["between"] = "precision ~ gamma(1, 0.5)"
    if form == "Bambi":
        assert vcgibbs.audit(**own, samples=samples).verdict == "consistent"


def test_right_draws_without_their_correlation_are_only_incomplete():
    result = vcgibbs.audit(**model(), samples=exact().drop_vars(CORRELATION))
    assert (result.verdict, result.cause) == ("inconclusive", "incomplete")
    assert (result.as_dict()["missing"], result.as_dict()["uncorrelated"]) == ([CORRELATION], [])


def test_a_correlation_of_0_that_the_data_allow_never_passes():
    draws = exact(correlation=0).drop_vars(["effect", "slope"])
    result = vcgibbs.audit(**model(0), samples=draws.assign({CORRELATION: 0 * draws["mu"]}))
    assert (result.verdict, result.cause) == ("inconsistent", "no_correlation")


def test_another_prior_for_the_matrix_is_another_model():
    other = model() | {"covariance": "g ~ inverse-wishart(3, 8, 8)"}
    result = vcgibbs.audit(**other, samples=exact())
    assert (result.verdict, result.cause) == ("inconsistent", "other_model")
    assert result.findings[CORRELATION].off and result.findings[CORRELATION].shift > 0


@pytest.mark.parametrize(
    ("bug", "verdict"),
    [({}, "consistent"), ({"extra_freedom": 1}, "inconsistent"), ({"stale": True}, "inconsistent")],
)
def test_a_kernel_is_tested_from_exact_starts(bug, verdict):
    samples, names = gibbs(1500, 6, **bug), JAGS | {"effect": "b"}
    result = vcgibbs.audit(**model(), samples=samples, names=names, exact_starts=True)
    assert (result.verdict, result.cause) == (verdict, "wrong_kernel" if bug else None)


@pytest.mark.parametrize("kind", ["covariance_matrix", "precision_matrix"])
@pytest.mark.parametrize(("origin", "cause"), [(5, None), (2000, "rounded")])
def test_six_digits_of_a_nearly_singular_matrix_are_not_blamed(kind, origin, cause):
    samples = as_state(exact(origin=origin))
    if kind == "covariance_matrix":
        samples["Omega"] = np.linalg.inv(samples["Omega"])
    samples["Omega"] = np.char.mod("%.6g", samples["Omega"]).astype(float)
    names = {role.replace("precision_matrix", kind): name for role, name in JAGS.items()}
    assert vcgibbs.audit(**model(origin=origin), samples=samples, names=names).cause == cause


@pytest.mark.parametrize("random", ["(x|g)", "(x||g) + (1|h)", "(0 + x|g)", "(0 + arm|g)"])
def test_exact_draws_pass_on_singular_designs_and_moved_ones_do_not(random):
    rng = np.random.default_rng(list(random.encode()))
    table = growth(rng, groups=12, correlation=1, slope_sd=rng.choice([0, 1]))
    rows = np.arange(len(table))
    table = table.assign(arm=[*"abc"] * (len(rows) // 3), h=rows % 5)
    given = {"source": table, "formula": f"y ~ x + {random}"}
    draws = vcgibbs.fit(**given).draws(length=600, chains=4, effects=True, seed=1)
    written = draws.map(lambda each: each.copy(data=np.char.mod("%.5g", each).astype(float)))
    result = vcgibbs.audit(**given, samples=written)
    assert result.verdict == "consistent"
    wrong = result.draws.parameters.copy()
    wrong[..., 0] *= 9
    assert judge_draws(result.reference, wrong).verdict == "inconsistent"


def test_another_reference_level_of_a_slope_is_not_blamed():
    table = growth(np.random.default_rng(5), groups=12)
    table["arm"] = pd.Series(["control", "Drug"] * (len(table) // 2))
    theirs = table.assign(arm=table.arm.map({"control": "b", "Drug": "a"}))
    draws = vcgibbs.fit(theirs, formula="y ~ x + (arm|g)").draws(length=500, chains=4)
    names = {"between_variance": "sd_g__Intercept", "slope_variance[arm=b|g]": "sd_g__armcontrol"}
    samples = {new: np.sqrt(draws[old].values) for old, new in names.items()}
    samples |= {
        "sigma": np.sqrt(draws["within_variance"].values),
        "b_Intercept": draws["mu"].values,
    }
    result = vcgibbs.audit(table, formula="y ~ x + (arm|g)", samples=samples)
    assert result.cause == "incomplete" and "between_variance" in result.draws.recoded
    assert "first level is 'control'" in said(result)
