"""Formulas that people write give lme4's REML estimates: the variances, then the coefficients."""

import json

import pytest
from described import flat
from formulas.plots import PLOTS
from reading.samples import fit, refusal

import vcgibbs
from vcgibbs.problem.posing import read_problem

BY_ARM = [5.28521, 0.591643, 23.561, 2.44316, 4.64462, 0.870901, 0.471773, 0.185525]
PAIRS = [5.20672, 0.647079, 23.6944, 0.8452, 2.42356, 4.74183, -0.281546, -0.39917, -0.675181]
CELLS = [6.42629, 1.62516, 28.7561, -1.48914, -0.986986, 0.253132, -2.15279, -1.28056]


@pytest.mark.parametrize(
    ("formula", "estimates"),
    [
        ("log10(y) ~ x + (1|g)", [0.0014256, 0.000441841, 1.41283, 0.00797007]),
        ("log(y + 1) ~ x + (1|g)", [0.00703253, 0.00216784, 3.29135, 0.0176718]),
        ("y - base ~ 1 + (1|g)", [6.07363, 2.94878, 24.2385]),
        ("y ~ offset(base) + (1|g)", [6.07363, 2.94878, 24.2385]),
        ("y ~ x + offset(base) + (1|g)", [5.50422, 2.52581, 22.724, 0.408413]),
        ("y ~ as.factor(w) + (1|g)", [6.30189, 2.40963, 27.6804, 0.21875, 0.149532, 0.264116]),
        ("y ~ poly(x, 2) + (1|g)", [5.67644, 1.60743, 27.8385, 5.61316, 0.244052]),
        ("y ~ arm/x + (1|g)", BY_ARM),
        ("y ~ x*arm - x + (1|g)", BY_ARM),
        ("y ~ (x + arm + flag)^2 + (1|g)", [*PAIRS, 0.057961, 0.0371593, -0.330582]),
        ("y ~ arm:flag + (1|g)", CELLS),
        ("y ~ 1|g", [6.33605, 2.24023, 27.8385]),
        # This one is from maximising the restricted likelihood directly, in R.
        ("y | se(sqrt(base/10)) ~ (1|g/x)", [6.44928, 1.95743, 27.83035]),
    ],
)
def test_the_estimates_are_lme4s(formula, estimates):
    reml = read_problem(PLOTS, formula=formula).posterior.reml()
    assert list(reml.values()) == pytest.approx(estimates, rel=2e-5)


def test_an_empty_cell_is_dropped_and_named():
    rows = PLOTS[~((PLOTS.arm == "c") & PLOTS.flag)]
    found = vcgibbs.fit(rows, formula="y ~ arm*flag + (1|g)")
    lme4 = [6.31979, 1.79143, 27.2596, 0.500544, 1.75135, -0.646837, 0.373757]
    assert list(found.reml.values()) == pytest.approx(lme4, rel=2e-5)
    assert json.loads(json.dumps(found.as_dict()))["dropped_coefficients"] == [
        "beta[arm=c:flag=True]"
    ]
    assert "beta[arm=c:flag=True]" in flat(repr(found))


@pytest.mark.parametrize("name", ["draws.csv", "draws.nc"])
def test_names_that_differ_only_in_their_arithmetic_come_back_from_a_file(name, tmp_path):
    formula = 'y ~ I(x/base) + I(x*base) + poly(w, 2) + I(arm == "b") + (1|g)'
    PLOTS.to_csv(tmp_path / "a.csv")
    fit(tmp_path / "a.csv", "--formula", formula, "--draws", tmp_path / name)
    found = vcgibbs.audit(PLOTS, formula=formula, samples=tmp_path / name)
    assert found.verdict == "consistent"


def test_a_family_that_is_not_normal_is_named_as_the_cause(tmp_path):
    messages = [
        refusal(vcgibbs.fit, PLOTS, formula=formula)
        for formula in (
            "cbind(w, 4 - w) ~ x + (1|g)",
            "w | trials(4) ~ x + (1|g)",
            "flag ~ x + (1|g)",
            "I(y > 25) ~ x + (1|g)",
            "w ~ x + (1|g), family = poisson",
        )
    ]
    messages.append(refusal(vcgibbs.fit, PLOTS, formula="w ~ (1|g)", family="poisson"))
    messages.append(fit("a.csv", "--formula", "w ~ (1|g)", "--family", "poisson").stderr)
    assert all("only normal models" in message for message in messages)
