"""The files of --write-jags in real JAGS. `make test-jags`.

Set VCGIBBS_DATA to a folder with Oats.csv, mn_radon.csv and Machines.csv to try those too.
"""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import stats
from support import LEVEL, ROOT, same_law

import vcgibbs
from vcgibbs.cli.main import main
from vcgibbs.model.parameters import are_group_means
from vcgibbs.problem.record import Problem

BUNDLED, OTHERS = ROOT / "config/data", Path(os.environ.get("VCGIBBS_DATA", ROOT))
MODELS = {
    "dyestuff": (BUNDLED / "dyestuff.csv", "yield ~ (1|batch)"),
    "pastes": (BUNDLED / "pastes.csv", "strength ~ (1|batch/cask)"),
    "penicillin": (BUNDLED / "penicillin.csv", "diameter ~ (1|plate) + (1|sample)"),
    "oats": (OTHERS / "Oats.csv", "yield ~ nitro + (1|Block/Variety)"),
    "radon": (OTHERS / "mn_radon.csv", "log_radon ~ floor + (1|county)"),
    "sleepstudy": (BUNDLED / "sleepstudy.csv", "Reaction ~ Days + (Days|Subject)"),
}
OTHER_MODELS = {
    "uncorrelated": (BUNDLED / "sleepstudy.csv", "Reaction ~ Days + (Days||Subject)"),
    "slope alone": (BUNDLED / "sleepstudy.csv", "Reaction ~ Days + (0 + Days|Subject)"),
    "nested slopes": (OTHERS / "Oats.csv", "yield ~ nitro + (nitro|Block/Variety)"),
    "machines": (OTHERS / "Machines.csv", "score ~ 0 + Machine + (0 + Machine|Worker)"),
}
# For a response with this mean and standard deviation.
PRIORS = {
    "default": lambda mean, sd: {},
    "slices": lambda mean, sd: {
        "between": f"sd ~ half-normal({sd})",
        "within": f"sd ~ exponential(rate={1 / sd})",
        "mu": f"student-t(3, {mean}, {sd})",
    },
    "lkj": lambda mean, sd: {"covariance": "lkj(2)", "between": f"sd ~ half-t(3, {sd / 4})"},
    "lkj and gamma": lambda mean, sd: {
        "covariance": "lkj(0.7)",
        "between": f"precision ~ gamma(2, {sd**2 / 10})",
    },
    "wishart": lambda mean, sd: {"covariance": f"inverse-wishart(3, {sd**2 / 5}, {sd**2 / 100})"},
    "huang-wand": lambda mean, sd: {
        "covariance": f"huang-wand(2, {sd / 4}, {sd / 20})",
        "mu": f"centred ~ normal({mean + sd / 4}, sd={sd / 6})",
    },
}
OTHER_PRIORS = {
    "BUGS": {"prior": (0.001, 0.001, 0.001, 0.001, 0, 1e10)},
    "flat": {"between": "sd ~ flat", "within": "variance ~ flat", "mu": "flat"},
    "limits": {"between": "sd ~ uniform(30, 60)", "within": "sd ~ half-cauchy(5)"},
    "negative shape": {"prior": (-0.25, 900, 0, 0, 1400, 900)},
}
CHAINS, ITERATIONS = 1000, 50


def model_of(name, prior, scale=1.0):
    path, formula = (MODELS | OTHER_MODELS)[name]
    if not path.exists():
        pytest.skip(f"{path.name} is not bundled")
    table, response = pd.read_csv(path), formula.split()[0]
    table[response] *= scale
    laws = OTHER_PRIORS.get(prior) or PRIORS[prior](table[response].mean(), table[response].std())
    if (name, prior) == ("sleepstudy", "slices"):  # only LKJ lets each sd have a law of its own
        laws = laws | {"covariance": "lkj(1)"}
    return {"source": table, "formula": formula, **laws}


class Run(NamedTuple):
    """`draws` are indexed (chain, iteration, node): the parameters, and each set's first effect."""

    problem: Problem
    draws: np.ndarray
    samplers: str


def many_chains(folder, model, form="three_block", change=lambda text: text):
    """Our files, but with many short chains that are not thinned."""
    result = vcgibbs.burnin(**model, sampler=form, starts="stationary")
    result.write_jags(folder, CHAINS)
    script = re.sub(r", thin\(\d+\)", "", (folder / "run.jags").read_text())
    script = re.sub(r"update \d+", f"update {ITERATIONS}", script.replace("_effect", "_effect[1]"))
    (folder / "run.jags").write_text(script)
    for path in folder / "model.bug", *folder.glob("initial*.R"):
        path.write_text(change(path.read_text()))
    subprocess.run(["jags", "run.jags"], cwd=folder, check=True, capture_output=True)
    saved = [np.loadtxt(folder / f"CODAchain{i + 1}.txt")[:, 1] for i in range(CHAINS)]
    draws = np.reshape(saved, (CHAINS, -1, ITERATIONS)).swapaxes(1, 2)
    return Run(result.problem, draws, (folder / "samplers.txt").read_text())


def is_stationary(run, rng):
    """At the first iteration and the last."""
    posterior = run.problem.posterior
    exact = posterior.draw(20 * CHAINS, rng)
    mean = exact[:, -1] * are_group_means(posterior.parameters)
    effects = [each[:, 0] - mean for each in posterior.draw_effects(exact, rng).values()]
    exact = np.column_stack([exact, *effects])
    return same_law(run.draws[:, [0, -1]], np.stack([exact, exact], axis=1))


def steps(run):
    """By chain and node: the mean size of a step, in ranks."""
    ranks = stats.rankdata(np.vstack(run.draws), axis=0).reshape(run.draws.shape)
    return np.abs(np.diff(ranks, axis=1)).mean(axis=1)


def mix_alike(first, second):
    p_values = stats.ttest_ind(steps(first), steps(second)).pvalue
    return p_values.min() > LEVEL / len(p_values)


@pytest.mark.parametrize(
    ("name", "prior"),
    [
        *((name, prior) for name in MODELS for prior in ("default", "slices")),
        *(("sleepstudy", prior) for prior in ("wishart", "lkj and gamma")),
    ],
)
def test_chains_are_stationary_and_mix_alike_in_any_units(name, prior, tmp_path, rng):
    usual, large, small = (
        many_chains(tmp_path / str(scale), model_of(name, prior, scale)) for scale in (1, 1e4, 1e-4)
    )
    assert all(is_stationary(each, rng) for each in (usual, large, small))
    assert mix_alike(usual, large) and mix_alike(usual, small)
    conjugate = prior == "wishart" or (prior == "default" and name != "sleepstudy")
    assert ("Slicer" not in usual.samplers) == conjugate


@pytest.mark.parametrize("name", MODELS)
def test_so_are_those_of_a_sum_of_terms(name, tmp_path, rng):
    assert is_stationary(many_chains(tmp_path, model_of(name, "slices"), "mu_plus_b"), rng)


@pytest.mark.parametrize(
    ("name", "prior"),
    [
        *(("dyestuff", prior) for prior in OTHER_PRIORS),
        *((name, "default") for name in OTHER_MODELS),
        ("sleepstudy", "huang-wand"),
        ("machines", "lkj"),
    ],
)
def test_so_are_those_of_other_terms_and_priors(name, prior, tmp_path, rng):
    assert is_stationary(many_chains(tmp_path, model_of(name, prior)), rng)


@pytest.mark.parametrize(
    ("name", "node"),
    [("pastes", "between1_auxiliary"), ("penicillin", "effect2"), ("sleepstudy", "term_precision")],
)
def test_a_start_that_lacks_a_node_is_found_out(name, node, tmp_path, rng):
    def without(text):
        return re.sub(rf'"{node}" <- .*\n', "", text)

    assert not is_stationary(many_chains(tmp_path, model_of(name, "default"), change=without), rng)


def test_a_slice_step_in_the_datas_own_units_is_found_out(tmp_path):
    def unscaled(text):
        """The node becomes 10,000 times as large."""
        text = re.sub(r"(between_scaled ~ dnorm\(0, )", r"\1 1e-8 * ", text)
        text = text.replace("* between_scaled", "* between_scaled / 1e4")
        return re.sub(r'(?<=between_scaled" <- c\()[^)]*', lambda x: str(1e4 * float(x[0])), text)

    model = model_of("dyestuff", "slices")
    frozen = many_chains(tmp_path / "frozen", model, change=unscaled)
    assert not mix_alike(many_chains(tmp_path / "ours", model), frozen)


def command(*words):
    return json.loads(CliRunner().invoke(main, [*map(str, words), "--json"]).stdout)


def fresh_design(rng):
    """Unbalanced, in any units, and with variances from negligible to dominant."""
    rows, formula = rng.integers(60, 240), rng.choice(FORMULAS)
    a, b = rng.integers(rng.integers(4, 25), size=rows), rng.integers(rng.integers(3, 7), size=rows)
    x, sds = rng.normal(rng.choice([0, 5]), size=rows), rng.choice([0.1, 0.5, 1, 2], 3)
    y = 3 + rng.normal(size=rows) + x * ("x" in formula) + sds[0] * rng.normal(size=25)[a]
    y += sds[1] * rng.normal(size=7)[b] * ("|b" in formula)
    y += sds[2] * rng.normal(size=(25, 7))[a, b] * ("a/b" in formula)
    y += sds[2] * rng.normal(size=25)[a] * (x - x.mean()) * ("(x|" in formula)
    columns = {"a": a, "b": b, "x": x, "k": rng.choice(list("pqr"), rows), "s": np.ones(rows)}
    scale = 10.0 ** rng.integers(-3, 4)
    return pd.DataFrame(columns).assign(y=scale * y, s=scale), formula


FORMULAS = [
    "y ~ (1|a)",
    "y ~ x + k + (1|a)",
    "y ~ 0 + k + (1|a)",
    "y | se(s) ~ x + (1|a)",
    "y ~ x + (1|a/b)",
    "y ~ x + (1|a) + (1|b)",
    "y ~ x + (x|a)",
    "y ~ x + (x|a) + (1|b)",
]


def test_the_printed_audit_passes_on_fresh_designs(tmp_path, rng):
    verdicts = []
    for i in range(20):
        (table, formula), folder = fresh_design(rng), tmp_path / f"run's {i}"
        table.to_csv(tmp_path / "data.csv", index=False)
        prior = ["--between", f"sd ~ half-normal({table.y.std()})"] if i % 2 else []
        prior += ["--covariance", "lkj(1)"] if prior and "(x|" in formula else []
        model = [tmp_path / "data.csv", "--formula", formula, *prior]
        run = command("burnin", *model, "--write-jags", folder)["jags_run"]
        subprocess.run(run["run"], shell=True, check=True, capture_output=True)
        assert "--name" not in run["audit"]
        verdicts.append(command(*shlex.split(run["audit"])[1:])["verdict"])
    assert verdicts.count("consistent") >= 19, verdicts
