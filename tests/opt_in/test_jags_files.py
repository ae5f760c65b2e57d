"""The files of --write-jags in real JAGS. `make test-jags`.

Set VCGIBBS_DATA to a folder with penguins_raw.csv and mn_radon.csv to try those too.
"""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from support import ROOT, same_law

from benchmarks.jags import run_again
from vcgibbs.cli.main import main
from vcgibbs.problem.posing import read_problem

BUNDLED, OTHERS = ROOT / "config/data", Path(os.environ.get("VCGIBBS_DATA", ROOT))
MODELS = {
    "dyestuff": (BUNDLED / "dyestuff.csv", "yield ~ (1|batch)"),
    "pastes": (BUNDLED / "pastes.csv", "strength ~ (1|batch/cask)"),
    "penicillin": (BUNDLED / "penicillin.csv", "diameter ~ (1|plate) + (1|sample)"),
    "penguins": (OTHERS / "penguins_raw.csv", "`Body Mass (g)` ~ (1|Species)"),
    "radon": (OTHERS / "mn_radon.csv", "log_radon ~ floor + (1|county)"),
}
VAGUE = "precision ~ gamma(0.001, 0.001)"
PRIORS = {"default": {}, "BUGS": {"between": VAGUE, "within": VAGUE, "mu": "normal(0, sd=1e5)"}}


def command(*words):
    return json.loads(CliRunner().invoke(main, [*map(str, words), "--json"]).stdout)


def written(folder, path, formula, laws):
    options = [word for part, law in laws.items() for word in (f"--{part}", law)]
    asked = ["--sampler", "three_block", "--sampler", "mu_plus_b", "--start", "warm"]
    result = command("burnin", path, "--formula", formula, *options, *asked, "--write-jags", folder)
    subprocess.run(result["jags_run"]["run"], shell=True, check=True, capture_output=True)
    return result, command(*shlex.split(result["jags_run"]["audit"])[1:])


@pytest.mark.parametrize("prior", PRIORS)
@pytest.mark.parametrize("model", MODELS)
def test_the_files_run_unedited_and_have_arrived(model, prior, tmp_path, rng):
    (path, formula), folder = MODELS[model], tmp_path / "a folder's name"
    if not path.exists():
        pytest.skip(f"{path.name} is not bundled")
    laws = PRIORS[prior] | (
        {"beta": "normal(0, sd=1e5)"} if prior == "BUGS" and model == "radon" else {}
    )
    result, audit = written(folder, path, formula, laws)
    assert result["recommendation"]["exact_in_jags"]
    samplers = re.findall(r"::(\w+)", (folder / "samplers.txt").read_text())
    assert set(samplers) == {"ConjugateNormal", "ConjugateGamma"}
    assert (audit["verdict"], audit["length"]) == ("consistent", 2500)

    discard = result["recommendation"]["discard"]
    first, kept = np.moveaxis(run_again(folder, 400, [1, discard + 1]), 1, 0)
    exact = read_problem(path, formula=formula, **laws).posterior.draw(10_000, rng)
    assert same_law(kept, exact)
    assert discard < 20 or not same_law(first, exact)


def test_files_that_must_adapt_promise_no_number_and_pass_the_audit(tmp_path):
    laws = {"between": "sd ~ uniform(0, 200)", "within": "sd ~ half-normal(100)"}
    result, audit = written(tmp_path, *MODELS["dyestuff"], laws)
    assert result["jags_must_adapt"] and not result["recommendation"]["exact_in_jags"]
    assert audit["verdict"] == "consistent"
