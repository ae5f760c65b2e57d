"""The general posterior beside lme4's point estimate and MCMCglmm's chain, both through Rscript."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from benchmarks.commands import COMMAND, DYESTUFF, measure
from benchmarks.samplers import Rows, rng
from vcgibbs.problem.posing import read_problem

DRAWS = 100_000
# The prior of the BUGS examples, which MCMCglmm can state too.
VAGUE = "precision ~ gamma(0.001, 0.001)"
WIDE = "normal(0, variance=1e10)"


class Case(NamedTuple):
    """A data set of an R package, and its model."""

    name: str
    package: str
    fixed: str
    factors: tuple[str, ...]

    @property
    def formula(self) -> str:
        return " + ".join([self.fixed, *(f"(1|{factor})" for factor in self.factors)])


SMALL = (
    Case("Penicillin", "lme4", "diameter ~ 1", ("plate", "sample")),
    Case("Pastes", "lme4", "strength ~ 1", ("batch", "batch:cask")),
    Case("sleepstudy", "lme4", "Reaction ~ Days", ("Subject",)),
    Case("cake", "lme4", "angle ~ recipe + temp", ("recipe:replicate",)),
    Case("Machines", "nlme", "score ~ Machine", ("Worker", "Worker:Machine")),
    Case("Oats", "nlme", "yield ~ nitro", ("Block", "Block:Variety")),
)
INSTEVAL = Case("InstEval", "lme4", "y ~ service", ("s", "d"))
WITH_DEPT = INSTEVAL._replace(name="InstEval with dept", factors=("s", "d", "dept"))

LMER = "a <- commandArgs(TRUE); library(lme4); print(lmer(as.formula(a[2]), read.csv(a[1])))"
LIBRARY = "import sys, vcgibbs; print(vcgibbs.fit(sys.argv[1], formula=sys.argv[2]))"
# Prints the least effective sample size, and the seconds. No iteration is dropped as burn-in.
MCMCGLMM = """
a <- commandArgs(TRUE); suppressMessages(library(MCMCglmm)); set.seed(0)
rows <- read.csv(a[1]); terms <- a[-(1:3)]
for (name in unique(unlist(strsplit(terms, ":")))) rows[[name]] <- factor(rows[[name]])
law <- list(V = 1, nu = 0.002)
prior <- list(R = law, G = setNames(rep(list(law), length(terms)), paste0("G", seq_along(terms))))
took <- system.time(chain <- MCMCglmm(as.formula(a[3]), reformulate(terms), data = rows,
  prior = prior, nitt = as.numeric(a[2]), burnin = 0, thin = 1, verbose = FALSE))
cat(min(effectiveSize(cbind(chain$Sol, log(chain$VCV)))), took[["elapsed"]])
"""


def rscript(script: str, *arguments: str) -> str:
    return subprocess.check_output(["Rscript", "-e", script, *arguments], text=True)


def exported(folder: str) -> dict[Case, str]:
    paths = {case: str(Path(folder, f"{case.name}.csv")) for case in SMALL}
    writes = (
        f"write.csv({x.package}::{x.name}, commandArgs(TRUE)[{i + 1}])" for i, x in enumerate(SMALL)
    )
    rscript("; ".join(writes), *paths.values())
    return paths


def against_mcmcglmm(insteval: str | None) -> Rows:
    """Effective draws a second of the worst parameter. Ours include reading and the set-up."""
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        paths = exported(folder) | ({INSTEVAL: insteval} if insteval else {})
        read_problem(paths[SMALL[0]], formula=SMALL[0].formula)  # neither side's imports count
        for case, path in paths.items():
            started = time.perf_counter()
            laws: dict[str, Any] = {"between": VAGUE, "within": VAGUE, "mu": WIDE}
            laws |= {} if case.fixed.endswith("~ 1") else {"beta": WIDE}
            read_problem(path, formula=case.formula, **laws).posterior.draw(DRAWS, rng)
            ours = DRAWS / (time.perf_counter() - started)
            iterations = "100" if case == INSTEVAL else "20000"
            effective, seconds = rscript(
                MCMCGLMM, path, iterations, case.fixed, *case.factors
            ).split()
            theirs = float(effective) / float(seconds)
            rows.append(
                {"data": case.name, "ours": ours, "MCMCglmm": theirs, "ratio": ours / theirs}
            )
    return rows


def beside_lmer(name: str, path: str, formula: str) -> dict[str, Any]:
    """Whole processes, from a CSV file: the posterior's summaries, against REML alone."""
    command = measure("", COMMAND, "fit", path, "--formula", formula)["seconds"]
    library = measure("", sys.executable, "-c", LIBRARY, path, formula)["seconds"]
    lmer = measure("", "Rscript", "-e", LMER, path, formula)["seconds"]
    seconds = {"command": command, "library": library, "lmer": lmer}
    return {"data": name, **seconds, "ratio": command / lmer}


def against_lmer(insteval: str | None) -> Rows:
    cases = (INSTEVAL, WITH_DEPT) if insteval else ()
    return [beside_lmer(case.name, str(insteval), case.formula) for case in cases]


def _nested(path: Path, subgroups: int) -> list[str]:
    """About 10 rows a subgroup and 10 subgroups a group, unequally, with a covariate."""
    group = rng.integers(subgroups // 10, size=subgroups)
    sub, x = rng.integers(subgroups, size=10 * subgroups), rng.normal(size=10 * subgroups)
    means = rng.normal(size=subgroups)[group] + rng.normal(size=subgroups)
    y = x + means[sub] + rng.normal(size=len(x))
    pd.DataFrame({"a": group[sub], "b": sub, "x": x, "y": y}).round(4).to_csv(path, index=False)
    return [str(path), "--formula", "y ~ x + (1|a/b)"]


def whole_fits() -> Rows:
    """`vcgibbs fit`, as multiples of the time that it takes on Dyestuff."""
    with tempfile.TemporaryDirectory() as folder:
        commands = {"Dyestuff": DYESTUFF}
        for case, path in exported(folder).items():
            commands[case.name] = [path, "--formula", case.formula]
        for size in 10**4, 10**5:
            name = f"{10 * size:,} rows in {size:,} nested subgroups"
            commands[name] = _nested(Path(folder, f"{size}.csv"), size)
        measure("to fill the file cache", COMMAND, "fit", *DYESTUFF)
        rows = [measure(name, COMMAND, "fit", *arguments) for name, arguments in commands.items()]
    return [row | {"ratio": row["seconds"] / rows[0]["seconds"]} for row in rows]
