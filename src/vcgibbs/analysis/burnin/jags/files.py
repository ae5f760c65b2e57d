"""Write a run of JAGS whose chains start at exact draws, and that is long enough to audit."""

import math
import re
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from vcgibbs.analysis.burnin.jags.form import States, draw_states, form_of
from vcgibbs.analysis.burnin.jags.mixing import autocorrelation_time
from vcgibbs.analysis.burnin.jags.model_file import dump, model_file, saved_effects
from vcgibbs.analysis.burnin.jags.priors import is_conjugate
from vcgibbs.errors import InputError
from vcgibbs.problem.record import Problem
from vcgibbs.reading.draws.numbered import parameter_nodes

CHAINS, MOST_CHAINS = 4, 10_000
DRAWS, EFFECTIVE = 2500, 1000  # that a chain saves, and the independent draws that they are worth
MOST_THINNING = 1000  # so that a run ends; the audit then says what it is worth
SLICE_STEPS = 2  # that do as much as one exact draw
TYPICAL_DRAWS, FEWEST_TYPICAL, MOST_EFFECTS = 1000, 50, 10**7  # the last is in all those draws
DIGITS = 6  # that JAGS writes
INDEX = "CODAindex.txt"
OF_A_RUN = r"model\.bug|data\.R|initial\d+\.R|run\.jags|samplers\.txt|CODA(index|chain\d+)\.txt"


class JagsRun(NamedTuple):
    """Files for `jags run.jags`, to be run in `folder`.

    Attributes:
        samples: The draws that it will write, for `audit`.
        names: Each parameter's node. `audit` knows them without being told.
        thin: Each of the chains saves one iteration in this many.
        too_fine: The parameters whose posterior is too narrow for the digits that JAGS writes.
    """

    folder: Path
    samples: Path
    names: dict[str, str]
    thin: int
    too_fine: list[str]


def check_folder(folder: Path) -> None:
    """Neither we nor JAGS may replace a file."""
    if not folder.exists():
        return
    if not folder.is_dir():
        raise InputError(f"{folder} is a file; name a folder for the JAGS files")
    for path in sorted(folder.iterdir()):
        if re.fullmatch(OF_A_RUN, path.name, re.IGNORECASE):
            raise InputError(f"{path} exists and would be replaced; name another folder")


def _too_fine(typical: States) -> list[str]:
    found = []
    for name, draws in typical.parameters.items():
        low, middle, high = np.quantile(draws, [0.25, 0.5, 0.75])
        last_digit = 10 ** (np.floor(np.log10(abs(middle))) + 1 - DIGITS)
        if last_digit > (high - low) / 10:
            found.append(name)
    return found


def _script(chains: int, saved: list[str], thin: int) -> list[str]:
    return [
        'model in "model.bug"',
        'data in "data.R"',
        f"compile, nchains({chains})",
        *(f'parameters in "initial{i}.R", chain({i})' for i in range(1, chains + 1)),
        "initialize",
        'samplers to "samplers.txt"',
        "/* No burn-in. A monitor before any update also stops JAGS from adapting. */",
        *(f"monitor {node}, thin({thin})" for node in saved),
        f"update {thin * DRAWS}",
        "coda *",
        "exit",
    ]


def write_files(
    folder: Path, problem: Problem, sampler: str, chains: int, rng: Generator
) -> JagsRun:
    """`sampler` is one of the FORMS."""
    if not (isinstance(chains, int | np.integer) and 1 <= chains <= MOST_CHAINS):
        raise InputError(f"chains must be a whole number from 1 to {MOST_CHAINS:,}")
    check_folder(folder)
    form, nodes = form_of(problem, sampler), parameter_nodes(problem.posterior.parameters)
    effects = sum(len(term.levels) * len(term.columns) for term in form.design.terms)
    count = min(TYPICAL_DRAWS, max(FEWEST_TYPICAL, MOST_EFFECTS // effects))
    typical = draw_states(problem, form, count, rng)
    model = model_file(problem.laws, form, draw_states(problem, form, chains, rng), typical, rng)
    time = autocorrelation_time(form, typical)
    if not all(map(is_conjugate, problem.laws.values())):
        time *= SLICE_STEPS
    thin = min(math.ceil(time * EFFECTIVE / DRAWS), MOST_THINNING)
    script = _script(chains, list(chain(nodes.values(), *saved_effects(form).values())), thin)

    def write(name: str, text: str) -> None:
        with (folder / name).open("x", encoding="ascii", newline="\n") as file:
            file.write(text)

    folder.mkdir(parents=True, exist_ok=True)
    write("model.bug", "\n".join(model.text) + "\n")
    write("data.R", dump(model.data))
    for i, seed in enumerate(1 + rng.choice(2**31 - 1, chains, replace=False)):
        initial = dump({node: values[i] for node, values in model.initial.items()})
        generator = f'".RNG.name" <- "base::Mersenne-Twister"\n".RNG.seed" <- {seed}\n'
        write(f"initial{i + 1}.R", initial + generator)
    write("run.jags", "\n".join(script) + "\n")
    return JagsRun(folder, folder / INDEX, nodes, thin, _too_fine(typical))
