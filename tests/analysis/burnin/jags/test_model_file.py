"""The text, data and initial values of the files, against those written by hand."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from support import BUGS, dyestuff_groups

from vcgibbs.analysis.burnin.jags import files
from vcgibbs.analysis.burnin.jags.chains import Recipe, recipe_of
from vcgibbs.analysis.burnin.jags.forms import form_of, orders
from vcgibbs.analysis.burnin.jags.model_file import _variance, dump, model_file
from vcgibbs.problem.posing import read_problem

A, B = np.repeat([0, 1, 2], [4, 6, 2]), np.repeat([0, 1, 2, 3, 4], [2, 2, 3, 3, 2])
X = np.array([3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 4.0])  # its mean is 4
Y = 50 + np.array([2, 7, 1, 8, 2, 8, 1, 8, 3, 9, 4, 5.0])
EFFECTS = {"a": np.array([0.1, 0.2, 0.4]), "b": np.array([1, 2, 4, 8, 16.0])}
PRIORS = """\
mu_centred ~ dnorm(40 + beta1 * x_mean[1], 0.04)
beta1 ~ dnorm(3, 0.25)
mu <- mu_centred - (beta1 * x_mean[1])
between1_precision ~ dgamma(2, 4 * between1_auxiliary)
between1_auxiliary ~ dgamma(0.5, 0.015625)
between1_variance <- 1 / between1_precision
between2_precision ~ dgamma(2, 4 * between2_auxiliary)
between2_auxiliary ~ dgamma(0.5, 0.015625)
between2_variance <- 1 / between2_precision
within_precision ~ dgamma(3, 7)
within_variance <- 1 / within_precision"""


@pytest.fixture(scope="module")
def nested():
    return read_problem(
        pd.DataFrame({"y": Y, "x": X, "a": A, "b": B}),
        formula="y ~ x + (1|a) + (1|b)",
        between="sd ~ half-t(4, 8)",
        within="precision ~ gamma(3, 7)",
        mu="normal(40, sd=5)",
        beta="normal(3, sd=2)",
    )


def written(problem, sampler):
    names = [each.name for each in problem.posterior.parameters]
    initial = dict(zip(names, [2, 5, 10, 30, 1.5], strict=True))
    file = model_file(problem, Recipe(form_of(problem, sampler), initial, EFFECTS))
    lines = [line.partition("#")[0].strip() for line in file.text.splitlines()[1:-1]]
    assert lines[3:] == PRIORS.splitlines()
    nodes = ["between1_variance", "between2_variance", "within_variance", "mu", "beta1"]
    assert file.nodes == dict(zip(names, nodes, strict=True))
    # An auxiliary variable's mean given the variance is (4 + 1) / 2 / (1 / 8² + 4 / variance).
    scalars = {"mu_centred": 36, "beta1": 1.5, "within_precision": 0.1}
    for i, variance in (1, 2), (2, 5):
        scalars[f"between{i}_precision"] = 1 / variance
        scalars[f"between{i}_auxiliary"] = 2.5 / (1 / 64 + 4 / variance)
    assert {x: v for x, v in file.initial.items() if "effect" not in x} == pytest.approx(scalars)
    for name, values in {"y": Y, "x1": X - 4, "x_mean": [4], "level2": B + 1}.items():
        assert file.data[name] == pytest.approx(values)
    return lines[:3], file


def test_a_centred_effect_holds_all_that_stands_above_it(nested):
    lines, file = written(nested, "three_block")
    assert lines == [
        "for (n in 1:length(y)) { y[n] ~ dnorm(effect2[level2[n]] + beta1 * x1[n], "
        "within_precision) }",
        "for (i in 1:5) { effect2[i] ~ dnorm(effect1[parent1[i]], between2_precision) }",
        "for (i in 1:3) { effect1[i] ~ dnorm(mu_centred, between1_precision) }",
    ]
    assert file.data["parent1"].tolist() == [1, 1, 2, 2, 3]
    assert file.initial["effect1"] == pytest.approx([36.1, 36.2, 36.4])
    assert file.initial["effect2"] == pytest.approx([37.1, 38.1, 40.2, 44.2, 52.4])
    assert next(orders(nested, form_of(nested, "three_block"), ours=True)) == (
        "effects[b]+slide[a>b]+slide[mu>a]+centred[x]+between_auxiliary[a]+between_auxiliary[b]"
        "+within"
    )


def test_in_a_sum_of_terms_each_effect_is_a_deviation(nested):
    lines, file = written(nested, "mu_plus_b")
    assert "(mu_centred + effect1[level1[n]] + effect2[level2[n]] + beta1 * x1[n]," in lines[0]
    assert lines[2] == "for (i in 1:3) { effect1[i] ~ dnorm(0, between1_precision) }"
    assert file.data["level1"].tolist() == (A + 1).tolist()
    assert file.initial["effect1"] == pytest.approx(EFFECTS["a"])
    assert file.initial["effect2"] == pytest.approx(EFFECTS["b"])
    # Centred, two pairs of lines can swap. In a sum, the effects can, and three other lines.
    every = [len(set(orders(nested, form_of(nested, x)))) for x in ("three_block", "mu_plus_b")]
    assert every == [2 * 2, 2 * 6]


@pytest.mark.parametrize(
    ("law", "prior"),
    [
        ("sd ~ half-normal(4)", "dnorm(0, 0.0625) T(0,)"),
        ("sd ~ exponential(rate=0.25)", "dexp(0.25)"),
        ("sd ~ uniform(2, 70)", "dunif(2, 70)"),
    ],
)
def test_a_law_on_the_sd_is_written_on_the_sd(law, prior):
    laws = read_problem(dyestuff_groups(), between=law).laws
    lines, initial = _variance("b", laws["between_variance"], 9)
    assert lines[:2] == [f"b_sd ~ {prior}", "b_precision <- pow(b_sd, -2)"]
    assert initial == {"b_sd": 3}


@pytest.mark.parametrize("formula", ["y | se(x) ~ (1|a)", "y ~ x + (1|a)"])
@pytest.mark.parametrize("sampler", ["three_block", "mu_plus_b"])
def test_from_a_cold_start_no_group_deviates_from_the_intercept(formula, sampler):
    problem = read_problem(pd.DataFrame({"y": Y, "x": X, "a": A}), formula=formula)
    initial = {each.name: 2.0 for each in problem.posterior.parameters} | {"mu": 30.0}
    values = model_file(problem, recipe_of(problem, sampler, initial, warm=False)).initial
    (effects,) = (v for node, v in values.items() if node.startswith("effect"))
    centred = 30 + 2 * X.mean() * ("beta[x]" in initial)
    assert effects == pytest.approx([centred if sampler == "three_block" else 0] * 3)


def test_numbers_are_dumped_without_loss():
    text = dump({"x": np.array([0.1, 0.1 + 0.2]), "n": 3})
    assert text == '"x" <- c(0.1, 0.30000000000000004)\n"n" <- c(3)\n'


def test_thinning_follows_the_slowest_parameter(rng):
    def draws(chains, length, rng, thin):
        """The second parameter keeps each value for 50 iterations."""
        slow = rng.normal(size=(chains, length * thin // 50)).repeat(50 // thin, axis=1)
        return np.stack([rng.normal(size=slow.shape), slow], axis=-1)

    chain, error = SimpleNamespace(draws=draws), 3.3 * np.sqrt(2 / files.TRIAL_CHAINS)
    for burnin in 20, 100:  # 4 chains of 2,500 must be worth 4,000
        assert files._thinning(chain, burnin, rng) == pytest.approx(50 * 0.4, rel=error)


@pytest.mark.parametrize(("exact", "times"), [(True, 1), (False, 10)])
def test_the_script_discards_thins_and_seeds_each_chain(exact, times, tmp_path, rng, monkeypatch):
    monkeypatch.setattr(files, "_thinning", lambda *_: 3)
    problem = read_problem(dyestuff_groups(), prior=BUGS)
    initial = {"between_variance": 4, "within_variance": 8, "mu": 1500}
    recipe = recipe_of(problem, "three_block", initial, warm=True)
    run = files.write_files(tmp_path, problem, recipe, None, 17, exact, rng)
    assert (run.thin, run.too_fine) == (3 * times, [])
    assert (tmp_path / "run.jags").read_text().splitlines()[9:-2] == [
        *["adapt 2000"] * (not exact),
        f"update {17 * times}",
        *(f"monitor {name}, thin({3 * times})" for name in initial),
        f"update {7500 * times}",
    ]
    starts = {path.read_text() for path in tmp_path.glob("initial*.R")}
    assert len(starts) == 4 and all('"between_precision" <- c(0.25)' in x for x in starts)


@pytest.mark.parametrize("sampler", ["three_block", "mu_plus_b"])
def test_a_model_with_no_intercept_is_written_with_none(sampler):
    problem = read_problem(pd.DataFrame({"y": Y, "x": X, "a": A}), formula="y ~ 0 + x + (1|a)")
    initial = {each.name: 2.0 for each in problem.posterior.parameters}
    file = model_file(problem, Recipe(form_of(problem, sampler), initial, {"a": EFFECTS["a"]}))
    assert "y[n] ~ dnorm(effect[level[n]] + beta1 * x1[n]," in file.text
    assert "effect[i] ~ dnorm(0, between_precision)" in file.text
    assert file.data["x1"] == pytest.approx(X)
    assert file.initial["effect"] == pytest.approx(EFFECTS["a"])
