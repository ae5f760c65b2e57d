"""Run the same model in JAGS, written in either of the two usual ways."""

import re
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vcgibbs.model.data import Array
from vcgibbs.model.prior import Prior

# By the sampler that JAGS then runs: a group's mean, and the law of its effect.
FORMS = {
    "three_block": ("theta[GROUP]", "theta[i] ~ dnorm(mu, between_precision)"),
    "mu_plus_b": ("mu + b[GROUP]", "b[i] ~ dnorm(0, between_precision)"),
}
OBSERVATIONS = "for (n in 1:length(y)) { y[n] ~ dnorm(MEAN, within_precision) }"
SUMMARIES = """for (n in 1:K) { means[n] ~ dnorm(MEAN, sizes[n] * within_precision) }
  ss_within ~ dgamma((sum(sizes) - K) / 2, within_precision / 2)"""
MODEL = """model {
  LIKELIHOOD
  for (i in 1:K) { EFFECT }
  PRIORS
}"""
PRIORS = {
    "between": "between_precision ~ dgamma(prior[1], prior[2])",
    "within": "within_precision ~ dgamma(prior[3], prior[4])",
    "mu": "mu ~ dnorm(prior[5], 1 / prior[6])",
}
WATCHED = ("between_precision", "within_precision", "mu")


class Job(NamedTuple):
    group: Array  # from 0
    y: Array
    prior: Prior
    form: str = "three_block"
    summaries: bool = False  # give JAGS the group means and sum of squares, not the observations
    lines: Sequence[str] = tuple(PRIORS)  # their order is that of JAGS's updates


def _model_and_data(job: Job) -> tuple[str, str]:
    (mean, effect), sizes = FORMS[job.form], np.bincount(job.group)
    values: dict[str, list] = {"K": [len(sizes)], "prior": list(job.prior)}
    if job.summaries:
        means = np.bincount(job.group, job.y) / sizes
        squares = float(np.square(job.y - means[job.group]).sum())
        values |= {"means": means.tolist(), "sizes": sizes.tolist(), "ss_within": [squares]}
        likelihood = SUMMARIES.replace("MEAN", mean.replace("GROUP", "n"))
    else:
        values |= {"group": (job.group + 1).tolist(), "y": job.y.tolist()}
        likelihood = OBSERVATIONS.replace("MEAN", mean.replace("GROUP", "group[n]"))
    dump = [f'"{name}" <- c({", ".join(map(repr, column))})\n' for name, column in values.items()]
    model = MODEL.replace("PRIORS", "\n  ".join(PRIORS[name] for name in job.lines))
    return model.replace("LIKELIHOOD", likelihood).replace("EFFECT", effect), "".join(dump)


def _write(job: Job, folder: Path) -> None:
    """With no initial values, but for a seed."""
    for name, text in zip(("model.bug", "data.R"), _model_and_data(job), strict=True):
        (folder / name).write_text(text)
    (folder / "initial1.R").write_text(
        '".RNG.name" <- "base::Mersenne-Twister"\n".RNG.seed" <- 1\n'
    )


def run_script(folder: Path, chains: int, commands: Sequence[str]) -> float:
    """Every chain starts as the folder's first does, with its own seed. Returns the seconds."""
    script = ['model in "model.bug"', 'data in "data.R"', f"compile, nchains({chains})"]
    initial = (folder / "initial1.R").read_text().partition('".RNG.seed"')[0]
    for chain in range(1, chains + 1):
        (folder / f"again{chain}.R").write_text(f'{initial}".RNG.seed" <- {chain}\n')
        script.append(f'parameters in "again{chain}.R", chain({chain})')
    (folder / "script").write_text("\n".join([*script, "initialize", *commands, "exit\n"]))
    started = time.perf_counter()
    subprocess.run(["jags", "script"], cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - started


def _monitored(folder: Path, chains: int, nodes: Sequence[str], windows: Sequence[range]) -> Array:
    commands, done = [], 0
    for i, window in enumerate(windows):
        commands += [f"update {window[0] - 1 - done}"] if window[0] - 1 > done else []
        commands += [*(f"monitor {x}" for x in nodes), f"update {len(window)}"]
        commands += [f'coda *, stem("w{i}")', *(f"monitor clear {x}" for x in nodes)]
        done = window[-1]

    def chain_of(chain: int) -> Array:
        paths = (folder / f"w{i}chain{chain}.txt" for i in range(len(windows)))
        return np.hstack([np.loadtxt(x, usecols=1).reshape(len(nodes), -1) for x in paths]).T

    run_script(folder, chains, commands)
    return np.array([chain_of(chain) for chain in range(1, chains + 1)])


def seconds_per_iteration(job: Job, iterations: int) -> float:
    """Start-up and compilation are subtracted, and nothing is stored."""
    with tempfile.TemporaryDirectory() as folder:
        _write(job, Path(folder))
        short, long = (
            min(run_script(Path(folder), 1, [f"update {n}"]) for _ in range(2))
            for n in (1, iterations + 1)
        )
    return (long - short) / iterations


def draws(job: Job, chains: int, windows: Sequence[range]) -> Array:
    """(σθ², σe², μ) at these runs of iterations, from 1, indexed (chain, draw, parameter)."""
    with tempfile.TemporaryDirectory() as folder:
        _write(job, Path(folder))
        values = _monitored(Path(folder), chains, WATCHED, windows)
    return np.dstack([1 / values[..., :2], values[..., 2]])


def run_again(folder: Path, chains: int, iterations: Sequence[int]) -> Array:
    """Many chains from a folder's first start: its monitored nodes at these iterations."""
    nodes = re.findall(r"^monitor (\w+),", (folder / "run.jags").read_text(), re.MULTILINE)
    return _monitored(folder, chains, nodes, [range(k, k + 1) for k in iterations])
