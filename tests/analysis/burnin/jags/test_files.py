"""The files for JAGS. tests/opt_in runs them in the real program."""

import json
import re
import shlex
import subprocess

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from support import QUICK, ROOT, dyestuff_groups, same_law

import vcgibbs
from vcgibbs.analysis.burnin.jags.chains import in_our_files, recipe_of
from vcgibbs.analysis.burnin.jags.model_file import model_file
from vcgibbs.cli.main import main
from vcgibbs.problem.choosing import engine_of
from vcgibbs.problem.posing import read_problem

FAST = ["--sampler", "three_block", "--start", "warm", "--effort", "0.25", "--json"]


def run(*words):
    return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


def by_hand(text, data, initial, chains, iterations, rng):
    """The one-way file's nodes in JAGS's order, with the priors' numbers read from its text."""
    numbers = dict(re.findall(r"(\w+) ~ d\w+\(([-\d][^)]*)\)", text))
    shape, freedom = map(float, re.match(r"(\S+), (\S+) \*", numbers["between_precision"]).groups())
    (half, rate), (a2, b2), (mu0, tau0) = (
        map(float, numbers[node].split(","))
        for node in ("between_auxiliary", "within_precision", "mu")
    )
    y, n = data["y"], data["size"]
    nodes = "between_precision", "between_auxiliary", "within_precision", "mu"
    between, auxiliary, within, mu = (np.full((chains, 1), initial[node]) for node in nodes)
    for _ in range(iterations):
        precision = between + n * within
        theta = rng.normal((between * mu + n * within * y) / precision, precision**-0.5)
        squares = np.square(theta - mu).sum(axis=1, keepdims=True)
        between = rng.gamma(shape + len(y) / 2, 1 / (freedom * auxiliary + squares / 2))
        auxiliary = rng.gamma(half + shape, 1 / (rate + freedom * between))
        squares = data["ss_within"] + (n * (y - theta) ** 2).sum(axis=1, keepdims=True)
        within = rng.gamma(a2 + n.sum() / 2, 1 / (b2 + squares / 2))
        precision = tau0 + len(y) * between
        centre = (tau0 * mu0 + between * theta.sum(axis=1, keepdims=True)) / precision
        mu = rng.normal(centre, precision**-0.5)
    return np.hstack([1 / between, 1 / within, mu])


def test_the_chain_measured_is_the_one_that_the_files_describe(rng):
    problem = read_problem(dyestuff_groups())
    engine, initial = (
        engine_of(problem),
        {"between_variance": 9, "within_variance": 900, "mu": 1500},
    )
    recipe = recipe_of(problem, "three_block", initial, warm=False)
    text, data, values, _ = model_file(problem, recipe)
    steps, kernel = next(iter(in_our_files(problem, engine, recipe).items()))
    chain, pairs = engine.chain(steps, initial), kernel.start_pairs(20_000, rng)
    first = by_hand(text, data, values, 20_000, 1, rng)
    assert same_law(first, chain.values(pairs[:, 0]))
    theirs = by_hand(text, data, values, 20_000, 2, rng)
    assert same_law(theirs, chain.values(kernel.advance_pairs(pairs, 1, rng)[1][:, 0]))
    # With a fresh auxiliary variable in the first sweep too, it would be another chain.
    assert not same_law(first, chain.draws(20_000, 1, rng)[:, 0])


def test_the_printed_audit_has_the_same_data_and_prior_and_no_file_is_replaced(tmp_path):
    source, folder = tmp_path / "it's $HOME.csv", tmp_path / "a b"
    source.write_text((ROOT / "config/data/dyestuff.csv").read_text())
    data = [source, "--group", "batch", "--response", "yield", "--within", "sd ~ half-t(4, 90)"]
    result = json.loads(run("burnin", *data, *FAST, "--write-jags", folder).stdout)
    script = (folder / "run.jags").read_text()
    assert f"update {result['recommendation']['discard']}\nmonitor" in script
    assert shlex.split(result["jags_run"]["run"])[1] == str(folder)
    *words, samples = shlex.split(result["jags_run"]["audit"])
    assert samples == str(folder / "CODAindex.txt")
    run("fit", *data, "--draws", tmp_path / "draws.csv")
    audit = json.loads(run(*words[1:], tmp_path / "draws.csv", "--json").stdout)
    assert (audit["prior"], audit["verdict"]) == (result["prior"], "consistent")

    again = run("burnin", *data, *FAST, "--seed", 1, "--write-jags", folder)
    assert "would be replaced" in again.stderr and (folder / "run.jags").read_text() == script
    (tmp_path / "CODAchain2.txt").touch()  # which JAGS would replace
    assert "CODAchain2.txt" in run("burnin", *data, *FAST, "--write-jags", tmp_path).stderr


def test_the_printed_audit_works_in_a_shell_whatever_the_labels_hold(tmp_path, rng):
    labels = ["a", "b\nc", "d's \x1b[31m!x", 'e]=f "$(x)" `y` \\n 5%s é\tz']
    table = pd.DataFrame({"g": np.arange(48) // 8, "arm": labels * 12, "y": rng.normal(size=48)})
    source, folder = tmp_path / "da\rta.csv", tmp_path / "run\n"
    table.to_csv(source, index=False)
    data = [source, "--formula", "y ~ arm +\n (1|g)\n"]
    printed = run("burnin", *data, *FAST[:-1], "--write-jags", folder).stdout
    commands = printed.partition("audit its draws:\n")[2].partition("\n\n")[0]
    assert commands.replace("\n", "").isprintable()
    # In place of the two programs: JAGS leaves a mark, and the audit's arguments are handed back.
    script = f"jags() {{ : > ran; }}; vcgibbs() {{ printf '%s\\0' \"$@\"; }}\n{commands}"
    words = subprocess.check_output(["sh", "-c", script]).decode().split("\0")[:-1]
    assert (folder / "ran").exists() and words[-1] == str(folder / "CODAindex.txt")
    problem = read_problem(source, formula=data[-1])
    nodes = re.findall(r"monitor (\S+),", (folder / "run.jags").read_text())
    pd.DataFrame(problem.posterior.draw(2000, rng), columns=nodes).to_csv(tmp_path / "draws.csv")
    audit = json.loads(run(*words[:-1], tmp_path / "draws.csv", "--json").stdout)
    assert audit["verdict"] == "consistent"
    assert {f"beta[arm={label}]" for label in labels[1:]} < set(audit["names"])


def test_names_stand_only_in_comments(rng):
    evil = 'x\n} system("rm") é'
    table = pd.DataFrame({"g": [evil + str(i % 4) for i in range(40)], "y": rng.normal(size=40)})
    problem = read_problem(table.assign(h=[evil, "b"] * 10 + ["b"] * 20), formula="y ~ h + (1|g)")
    initial = {each.name: 1.0 for each in problem.posterior.parameters}
    text = model_file(problem, recipe_of(problem, "mu_plus_b", initial, warm=False)).text
    assert text.isascii() and "system" in text
    assert "system" not in re.sub("#.*", "", text)


def test_where_jags_takes_slice_steps_it_adapts_and_no_number_is_promised(tmp_path):
    options = QUICK | {"starts": "warm", "between": "sd ~ half-normal(50)"}
    result = vcgibbs.burnin(dyestuff_groups(), **options)
    assert "promise no number" in " ".join(repr(result).split())
    assert not re.search(r"discard \d", repr(result))
    result.write_jags(tmp_path)
    assert "adapt" in (tmp_path / "run.jags").read_text()
    assert "between_sd ~ dnorm(0, 0.0004) T(0,)" in (tmp_path / "model.bug").read_text()


@pytest.mark.parametrize("options", [{"starts": "data"}, {"sampler": "interweaved"}])
def test_what_jags_cannot_run_gets_no_files(options, tmp_path):
    result = vcgibbs.burnin(dyestuff_groups(), **QUICK | {"starts": "warm"} | options)
    assert not result.recommendation.exact_in_jags
    with pytest.raises(vcgibbs.InputError, match="no JAGS files"):
        result.write_jags(tmp_path)


def test_a_posterior_too_narrow_for_six_digits_is_named(tmp_path):
    data = {"sizes": 9, "means": 1e5 + np.arange(9) / 9, "ss_within": 9, "starts": "warm"}
    assert vcgibbs.burnin(**data, **QUICK).write_jags(tmp_path).too_fine == ["mu"]
