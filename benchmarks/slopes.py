"""Random slopes, and many coefficients, beside lmer, MCMCglmm and JAGS."""

import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import kernel
from benchmarks.commands import COMMAND, measure
from benchmarks.posterior import DRAWS, VAGUE, WIDE, beside_lmer, rscript
from benchmarks.samplers import Rows, rng
from vcgibbs.problem.choosing import engine_of
from vcgibbs.problem.posing import read_problem

SLEEPSTUDY = "config/data/sleepstudy.csv", "Reaction ~ Days + (Days|Subject)"
ONE_TERM, TWO_TERMS = "y ~ x + (x|a)", "y ~ x + (x|a/b)"
# Prints the least effective sample size, and the seconds. No iteration is dropped as burn-in.
MCMCGLMM = """
a <- commandArgs(TRUE); suppressMessages(library(MCMCglmm)); set.seed(0)
rows <- setNames(read.csv(a[1])[a[2:4]], c("y", "x", "a")); rows$a <- factor(rows$a)
term <- list(V = diag(as.numeric(a[5:6])) / 3, nu = 3)
prior <- list(R = list(V = 1, nu = 0.002), G = list(G1 = term))
took <- system.time(chain <- MCMCglmm(y ~ x, ~ us(1 + x):a, data = rows, prior = prior,
  nitt = 20000, burnin = 0, thin = 1, verbose = FALSE))
cat(min(effectiveSize(cbind(chain$Sol, chain$VCV))), took[["elapsed"]])
"""
# Every node gets one of JAGS's conjugate samplers. By our sampler: a row's mean, and b's.
JAGS_FORMS = {
    "three_block": ("", "beta", "beta ~ dmnorm(zero, 1.0E-10 * unit)"),
    "mu_plus_b": (
        "beta[1] + beta[2] * x[n] +",
        "zero",
        "for (j in 1:2) { beta[j] ~ dnorm(0, 1.0E-10) }",
    ),
}
JAGS_MODEL = """data {{
  for (j in 1:2) {{
    for (k in 1:2) {{ unit[j, k] <- j == k; scale[j, k] <- scales[j] * (j == k) }}
  }}
}}
model {{
  for (n in 1:length(y)) {{ y[n] ~ dnorm({} b[g[n], 1] + b[g[n], 2] * x[n], t) }}
  for (i in 1:max(g)) {{ b[i, 1:2] ~ dmnorm({}, precision) }}
  {}
  precision ~ dwish(scale, 3)
  t ~ dgamma(0.001, 0.001)
}}
"""


def _written(folder: str, groups: int, rows: int, subgroups: int = 1, covariates: int = 1) -> str:
    """Unequal groups, with an intercept and a slope of x for each, and for each subgroup."""
    a, b = rng.integers(groups, size=rows), rng.integers(subgroups, size=rows)
    x = rng.normal(size=(covariates, rows))
    y = x.sum(0) + rng.normal(size=rows)
    for codes in [a, a * subgroups + b][: 1 + (subgroups > 1)]:
        effects = rng.multivariate_normal([0, 0], [[1, 0.2], [0.2, 0.25]], codes.max() + 1)
        y += effects[codes, 0] + effects[codes, 1] * x[0]
    columns = {"a": a, "b": b, "y": y} | {f"x{i or ''}": each for i, each in enumerate(x)}
    path = Path(folder, f"{groups}_{rows}_{subgroups}_{covariates}.csv")
    pd.DataFrame(columns).round(4).to_csv(path, index=False)
    return str(path)


def against_lmer() -> Rows:
    many = "y ~ x + " + " + ".join(f"x{i}" for i in range(1, 99)) + " + (1|a)"
    with tempfile.TemporaryDirectory() as folder:
        cases = {
            "sleepstudy": SLEEPSTUDY,
            "one term, 60 levels": (_written(folder, 60, 900), ONE_TERM),
            "one term, 2,000 levels": (_written(folder, 2000, 20_000), ONE_TERM),
            "two nested terms, 7,000 rows": (_written(folder, 70, 7000, subgroups=8), TWO_TERMS),
            "no slope, 100 coefficients": (_written(folder, 150, 3000, covariates=99), many),
        }
        return [beside_lmer(name, *case) for name, case in cases.items()]


def against_levels() -> Rows:
    """`vcgibbs fit` with one term of two columns, and ten rows a level."""
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for levels in 10**3, 10**4, 10**5:
            arguments = _written(folder, levels, 10 * levels), "--formula", ONE_TERM
            rows.append(measure(f"{levels:,} levels", COMMAND, "fit", *arguments))
    return rows


def against_mcmcglmm() -> Rows:
    """Effective draws a second of the worst parameter, under an inverse Wishart prior."""
    rows = []
    read_problem(SLEEPSTUDY[0], formula=SLEEPSTUDY[1])  # neither side's imports count
    with tempfile.TemporaryDirectory() as folder:
        cases = {
            "sleepstudy": (SLEEPSTUDY[0], ("Reaction", "Days", "Subject"), ("600", "35")),
            "one term, 60 levels": (_written(folder, 60, 900), ("y", "x", "a"), ("1", "0.25")),
        }
        for name, (path, (y, x, a), scales) in cases.items():
            started = time.perf_counter()
            problem = read_problem(
                path,
                formula=f"{y} ~ {x} + ({x}|{a})",
                covariance=f"inverse-wishart(3, {', '.join(scales)})",
                within=VAGUE,
                mu=WIDE,
                beta=WIDE,
            )
            problem.posterior.draw(DRAWS, rng)
            ours = DRAWS / (time.perf_counter() - started)
            size, seconds = map(float, rscript(MCMCGLMM, path, y, x, a, *scales).split())
            theirs = size / seconds
            rows.append({"data": name, "ours": ours, "MCMCglmm": theirs, "ratio": ours / theirs})
    return rows


def against_jags() -> Rows:
    """An iteration on sleepstudy, under the inverse Wishart prior for which JAGS runs our steps."""
    table = pd.read_csv(SLEEPSTUDY[0])
    law = "inverse-wishart(3, 600, 35)"
    engine = engine_of(
        read_problem(table, formula=SLEEPSTUDY[1], covariance=law, within=VAGUE, mu=WIDE, beta=WIDE)
    )
    values = {
        "y": table.Reaction.to_numpy(),
        "x": table.Days.to_numpy(),
        "g": 1 + pd.factorize(table.Subject)[0],
        "scales": np.array([600, 35]),
        "zero": np.zeros(2),
    }
    rows = []
    for sampler, form in JAGS_FORMS.items():
        ours = kernel.ours(engine, sampler)
        theirs = kernel.seconds_in_jags(JAGS_MODEL.format(*form), values, 20_000)
        rows.append({"sampler": sampler, "ours ns": 1e9 * ours, "JAGS / ours": theirs / ours})
    return rows
