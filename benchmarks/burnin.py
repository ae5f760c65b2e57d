"""The default `burnin` beside `fit`, as whole commands."""

import os
import subprocess
import tempfile
import time

from benchmarks.commands import COMMAND, DYESTUFF
from benchmarks.pairs import RADON
from benchmarks.posterior import exported
from benchmarks.samplers import Rows

RUNS = 3  # of which the quickest counts, so that compiling does not


def _timed(*arguments: str) -> tuple[float, float]:
    """Seconds on the clock, and of the processor."""
    before, started = os.times(), time.perf_counter()
    subprocess.run([COMMAND, *arguments], check=True, capture_output=True)
    wall, after = time.perf_counter() - started, os.times()
    user = after.children_user - before.children_user
    return wall, user + after.children_system - before.children_system


def _row(name: str, model: list[str]) -> dict[str, str | float]:
    (fit, fit_work), (burnin, work) = (
        min(_timed(command, *model) for _ in range(RUNS)) for command in ("fit", "burnin")
    )
    return {
        "data": name,
        "fit": fit,
        "burnin": burnin,
        "ratio": burnin / fit,
        "ratio of processor time": work / fit_work,
        "cores busy in burnin": work / burnin,
    }


def against_fit(radon: str | None) -> Rows:
    with tempfile.TemporaryDirectory() as folder:
        models = {"Dyestuff": DYESTUFF}
        for case, path in exported(folder).items():
            if case.name in ("Pastes", "Penicillin", "Oats"):
                models[case.name] = [path, "--formula", case.formula]
        if radon:
            models["radon"] = [radon, "--formula", RADON]
        return [_row(name, model) for name, model in models.items()]
