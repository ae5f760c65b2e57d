"""Write a run of JAGS that follows the recommendation, and is long enough to audit."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from vcgibbs.analysis.burnin.jags.chains import Recipe
from vcgibbs.analysis.burnin.jags.model_file import dump, model_file
from vcgibbs.errors import InputError
from vcgibbs.problem.record import Problem
from vcgibbs.samplers.interface import Chain

CHAINS, DRAWS = 4, 2500  # that are saved
EFFECTIVE = 4000  # draws in all, for the slowest parameter
TRIAL_CHAINS, TRIAL_LENGTH, TRIAL_DRAWS = 64, 10, 200  # the length is in burn-ins
# Where JAGS takes slice steps, which are slower than exact draws by an amount that we do not know.
ADAPTATION, SLICE_ALLOWANCE = 2000, 10
DIGITS = 6  # that JAGS writes
INDEX = "CODAindex.txt"
WRITTEN = ("model.bug", "data.R", *(f"initial{i + 1}.R" for i in range(CHAINS)), "run.jags")
MADE_BY_JAGS = (INDEX, *(f"CODAchain{i + 1}.txt" for i in range(CHAINS)), "samplers.txt")


class JagsRun(NamedTuple):
    """Files for `jags run.jags`, to be run in `folder`.

    Attributes:
        samples: The draws that it will write, for `audit`.
        names: Which node is which parameter, for `audit`.
        thin: Each of the chains saves one iteration in this many, after its burn-in.
        too_fine: The parameters whose posterior is too narrow for the digits that JAGS writes.
    """

    folder: Path
    samples: Path
    names: dict[str, str]
    thin: int
    too_fine: list[str]


def check_folder(folder: Path) -> None:
    """Neither we nor JAGS may replace a file."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; name a folder for the JAGS files")
    for name in *WRITTEN, *MADE_BY_JAGS:
        if (folder / name).exists() or (folder / name).is_symlink():
            raise InputError(f"{folder / name} exists and would be replaced; name another folder")


def _thinning(stationary: Chain, burnin: int, rng: Generator) -> int:
    """From the autocorrelation time of ranks, which the spread of many chains' averages shows."""
    thin = math.ceil(TRIAL_LENGTH * burnin / TRIAL_DRAWS)
    draws = stationary.draws(TRIAL_CHAINS, TRIAL_DRAWS, rng, thin)
    ranks = draws.reshape(-1, draws.shape[2]).argsort(axis=0).argsort(axis=0).reshape(draws.shape)
    time = TRIAL_DRAWS * thin * (ranks.mean(axis=1).var(axis=0) / ranks.var(axis=(0, 1))).max()
    # A chain should also pass many times through its slowest region, which ranks can hide.
    return math.ceil(max(EFFECTIVE * time / CHAINS, 100 * burnin) / DRAWS)


def _too_fine(problem: Problem, rng: Generator) -> list[str]:
    low, middle, high = np.quantile(problem.posterior.draw(400, rng), [0.25, 0.5, 0.75], axis=0)
    spacing = 10 ** (np.floor(np.log10(np.abs(middle))) + 1 - DIGITS)
    coarse = spacing > (high - low) / 10
    return [each.name for each, x in zip(problem.posterior.parameters, coarse, strict=True) if x]


def write_files(
    folder: Path,
    problem: Problem,
    recipe: Recipe,
    stationary: Chain,
    burnin: int,
    exact: bool,
    rng: Generator,
) -> JagsRun:
    """`burnin` is that of the files' chain if it is `exact`, and otherwise only a guide."""
    check_folder(folder)
    model, allowance = model_file(problem, recipe), 1 if exact else SLICE_ALLOWANCE
    thin = allowance * _thinning(stationary, burnin, rng)
    script = [
        'model in "model.bug"',
        'data in "data.R"',
        f"compile, nchains({CHAINS})",
        *(f'parameters in "initial{i + 1}.R", chain({i + 1})' for i in range(CHAINS)),
        "initialize",
        'samplers to "samplers.txt"',
        *([] if exact else [f"adapt {ADAPTATION}"]),
        f"update {allowance * burnin}",
        *(f"monitor {node}, thin({thin})" for node in model.nodes.values()),
        f"update {thin * DRAWS}",
        "coda *",
        "exit\n",
    ]
    initial = dump(model.initial) + '".RNG.name" <- "base::Mersenne-Twister"\n'
    seeded = (f'{initial}".RNG.seed" <- {seed}\n' for seed in rng.integers(1, 2**31, CHAINS))
    texts = [model.text, dump(model.data), *seeded, "\n".join(script)]
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in zip(WRITTEN, texts, strict=True):
        with (folder / name).open("x", encoding="ascii", newline="\n") as file:
            file.write(text)
    return JagsRun(folder, folder / INDEX, model.nodes, thin, _too_fine(problem, rng))
