"""Run a design in R's MCMCglmm (Hadfield 2010), from its own initial values."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from vcgibbs.model.data import Array
from vcgibbs.model.design import CoefficientLaw, Design, Laws
from vcgibbs.model.mixed.balanced import Balanced
from vcgibbs.model.prior import VarianceLaw

# Its nu and V make the inverse gamma prior of shape nu/2 and scale nu V/2. A variance starts at V.
VARIANCE_LAW, COEFFICIENT_LAW = VarianceLaw(1.0, 1.0), CoefficientLaw(0.0, 1e10)
SCRIPT = """suppressMessages(library(MCMCglmm))
set.seed(1)
d <- read.csv("data.csv")
x <- grep("^x", names(d), value = TRUE)
g <- grep("^g", names(d), value = TRUE)
d[g] <- lapply(d[g], factor)
law <- list(V = 1, nu = 2)
prior <- list(
  B = list(mu = rep(0, length(x)), V = diag(1e10, length(x))), R = law,
  G = setNames(rep(list(law), length(g)), paste0("G", seq_along(g)))
)
run <- function(n, thin = 1) MCMCglmm(
  reformulate(c("0", x), "y"), reformulate(g), data = d, prior = prior,
  nitt = n, burnin = 0, thin = thin, verbose = FALSE, DIC = FALSE
)
"""


def laws_of(design: Design | Balanced) -> Laws:
    """The prior that the runs here have."""
    return {x.name: VARIANCE_LAW if x.is_variance else COEFFICIENT_LAW for x in design.parameters}


def _numbers(design: Design, command: str) -> Array:
    columns = {f"x{j}": column for j, column in enumerate(design.x.T)}
    columns |= {f"g{f}": factor.codes for f, factor in enumerate(design.terms)}
    with tempfile.TemporaryDirectory() as folder:
        table = pd.DataFrame(columns | {"y": design.y + design.origin})
        table.to_csv(Path(folder, "data.csv"), index=False)
        Path(folder, "run.R").write_text(SCRIPT + command)
        done = subprocess.run(["Rscript", "run.R"], cwd=folder, check=True, capture_output=True)
    return np.array(done.stdout.split(), dtype=float)


def seconds_per_iteration(design: Design, iterations: int) -> float:
    """Of processor time. Setting up is subtracted, and one draw is stored."""
    command = f"""seconds <- function(n) min(replicate(2, system.time(run(n, n))[["user.self"]]))
    cat(seconds({iterations + 2}) - seconds(2))"""
    return float(_numbers(design, command)[0]) / iterations


def draws(design: Design, chains: int, iterations: int) -> Array:
    """The parameters at iterations 1, 2, …, indexed (chain, draw, parameter)."""
    command = f'for (i in 1:{chains}) with(run({iterations}), cat(t(cbind(VCV, Sol)), ""))'
    return _numbers(design, "options(digits = 15)\n" + command).reshape(chains, iterations, -1)
