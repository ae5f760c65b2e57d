"""`fit` with random slopes: lme4's first example, its priors, its outputs and its refusals."""

import json
from functools import cache

import numpy as np
import pandas as pd
import pytest
import xarray
from click.testing import CliRunner
from support import ROOT

import vcgibbs
from vcgibbs.cli.main import main

FILE, FORMULA = ROOT / "config/data/sleepstudy.csv", "Reaction ~ Days + (Days|Subject)"
NAMES = ["between_sd", "slope_sd[Days|Subject]", "correlation[1,Days|Subject]", "within_sd"]
TABLE = pd.read_csv(FILE)
LKJ = ["sd(Subject) ~ half-t(3, 50)", "sd(Days|Subject) ~ half-t(3, 15)"]


@cache
def default():
    return vcgibbs.fit(FILE, formula=FORMULA)


@pytest.mark.parametrize(
    ("prior", "points"),
    [
        (
            {"covariance": "Subject ~ huang-wand(3, 50, 15)"},
            [(15.7, 26.0, 41.7), (4.15, 6.30, 9.84), (-0.444, 0.068, 0.587), (23.0, 25.7, 29.1)],
        ),
        (
            {"covariance": "Subject ~ lkj(1)", "between": LKJ},
            [(15.5, 26.0, 42.1), (4.13, 6.31, 9.90), (-0.470, 0.088, 0.672), (23.0, 25.8, 29.1)],
        ),
        (
            {"covariance": "Subject ~ inverse-wishart(3, 600, 35)"},
            [(14.0, 22.5, 35.7), (3.77, 5.59, 8.50), (-0.400, 0.212, 0.738), (23.2, 26.0, 29.4)],
        ),
    ],
)
def test_sleepstudy_has_the_known_quantiles_and_lme4s_estimates(prior, points):
    """The points are from another program, were checked against JAGS, and are rounded."""
    result = vcgibbs.fit(FILE, formula=FORMULA, within="precision ~ gamma(0.001, 0.001)", **prior)
    for name, expected, rounding in zip(NAMES, points, [0.05, 0.005, 0.0005, 0.05], strict=True):
        found = result.posterior[name]
        allowed = rounding + 0.003 * found.sd / np.array([0.058, 0.4, 0.058])  # normal densities
        assert (np.abs(np.subtract(found[2:5], expected)) < allowed).all(), name
    reml = [24.7404**2, 5.92213**2, 25.5918**2, 0.06555, 251.405, 10.4673]
    assert list(result.reml.values()) == pytest.approx(reml, rel=3e-5)


def test_the_default_is_free_of_the_covariates_unit_and_origin():
    moved = vcgibbs.fit(TABLE.assign(Days=24 * (TABLE.Days + 100)), formula=FORMULA).posterior
    for name, unit in ("slope_sd[Days|Subject]", 24), ("beta[Days]", 24), ("within_sd", 1):
        assert np.multiply(moved[name], unit) == pytest.approx(default().posterior[name], rel=0.01)


def test_the_prior_in_the_json_is_read_back_as_the_same_prior():
    again = vcgibbs.fit(FILE, formula=FORMULA, prior=default().as_dict()["prior"])
    assert not again.as_dict()["default_parts"]
    for name in NAMES:
        assert again.posterior[name] == pytest.approx(
            default().posterior[name], abs=0.01 * again.posterior[name].sd
        )


def test_a_double_bar_is_two_terms_and_has_lme4s_estimates():
    bars, terms = (
        vcgibbs.fit(FILE, formula=f"Reaction ~ Days + {random}")
        for random in ("(Days||Subject)", "(1|Subject) + (0 + Days|Subject)")
    )
    assert bars.posterior == terms.posterior
    assert not any(name.startswith(("icc", "correlation")) for name in bars.posterior)
    assert np.sqrt(list(bars.reml.values())[:3]) == pytest.approx([25.051, 5.988, 25.565], rel=1e-4)


def test_a_slope_that_does_not_vary_is_said_to_be_near_0_with_its_correlation_undetermined():
    rng, days = np.random.default_rng(0), TABLE.Days - 4.5
    noise = pd.Series(rng.normal(size=180))
    own = (noise * days).groupby(TABLE.Subject).transform("sum") / 82.5
    table = TABLE.assign(Reaction=TABLE.Subject % 7 + noise - own * days)  # each slope is 0
    result = vcgibbs.fit(table, formula=FORMULA)
    assert result.may_be_zero == ["slope_variance[Days|Subject]"]
    assert result.undetermined == ["correlation[1,Days|Subject]"] and "undetermined" in str(result)
    assert result.reml["slope_variance[Days|Subject]"] == 0
    assert json.loads(json.dumps(result.as_dict(), allow_nan=False))["reml"][NAMES[2]] is None
    assert not default().may_be_zero and not default().undetermined


@pytest.mark.parametrize("sign", [1, -1])
def test_a_perfect_correlation_is_said_to_lie_beyond_its_interval(sign):
    rng = np.random.default_rng(1)
    effects = 3 * rng.normal(size=18)[pd.factorize(TABLE.Subject)[0]]
    table = TABLE.assign(Reaction=effects * (1 + sign * TABLE.Days / 3) + rng.normal(size=180))
    result = vcgibbs.fit(table, formula=FORMULA)
    assert result.may_be_extreme == [NAMES[2]] and "nearer to 1 or -1" in str(result)
    assert not default().may_be_extreme


def test_effects_and_draws_name_each_slope(tmp_path):
    words = ["fit", str(FILE), "--formula", FORMULA, "--effects", "--json", "--draws"]
    for name in "draws.csv", "draws.nc":
        output = (
            CliRunner().invoke(main, [*words, str(tmp_path / name)], catch_exceptions=False).stdout
        )
    table = pd.read_csv(tmp_path / "draws.csv")
    saved = xarray.open_dataset(tmp_path / "draws.nc", group="posterior", engine="h5netcdf")
    slopes = table["slope[Days|Subject=308]"]
    assert saved.slope.sel(slope_group="Days|Subject=308").values.ravel() == pytest.approx(slopes)
    # lme4's conditional modes for this subject are 2.26 and 9.20.
    effects = json.loads(output)["effects"]
    assert effects["Days|Subject=308"]["mean"] == pytest.approx(slopes.mean(), abs=4 * slopes.sem())
    assert effects["Days|Subject=308"]["mean"] == pytest.approx(9.2, abs=1)
    assert effects["308"]["mean"] == pytest.approx(table["effect[308]"].mean(), abs=1)
    assert default().summary(effects=True).loc["Days|Subject"].shape[0] == 18
    default().plot().savefig(tmp_path / "plot.png")


@pytest.mark.parametrize(
    ("random", "options", "cause"),
    [
        ("(factor(Days)|Subject)", {}, "variances and correlations, and the limit is"),
        ("(Days|pair)", {}, "180 effects for 180 rows"),
        ("(1|Subject) + (Days|Subject)", {}, "both have an intercept"),
        ("(Days + I(2 * Days)|Subject)", {}, "follows from the others"),
        ("Days:factor(Subject) + (0 + Days|Subject)", {}, "a slope of 'Days' of its own"),
        (
            "(Days|Subject)",
            {"covariance": "Subject ~ huang-wand(3, 50)"},
            "1 scale, but .* 2 columns",
        ),
        ("(Days|Subject)", {"covariance": "Subject ~ inverse-wishart(1, 5, 5)"}, "first number"),
        ("(Days|Subject)", {"covariance": "Subject ~ lkj(1, 2)"}, r"lkj\(eta\)"),
        ("(Days|Subject)", {"covariance": "Subject ~ wishart(3, 1, 1)"}, "choose from"),
        ("(Days|Subject)", {"covariance": "Subjekt ~ lkj(1)"}, "names 'Subjekt'"),
        ("(Days||Subject)", {"covariance": "Subject ~ lkj(1)"}, "nothing to apply to"),
        ("(Days|Subject)", {"covariance": "huang-wand(3, 1, 1)", "between": LKJ}, "already sets"),
    ],
)
def test_bad_input_is_refused_with_its_cause(random, options, cause):
    with pytest.raises(vcgibbs.InputError, match=cause):
        vcgibbs.fit(
            TABLE.assign(pair=np.arange(180) // 2), formula=f"Reaction ~ {random}", **options
        )
