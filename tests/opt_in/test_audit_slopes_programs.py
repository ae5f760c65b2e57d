"""The audit on real MCMCglmm and JAGS with random slopes, and its false alarms. -s shows them."""

import subprocess
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from diagnostics.slope_sampler import growth
from support import ROOT

import vcgibbs
from vcgibbs.diagnostics.audit import judge_draws
from vcgibbs.diagnostics.reference import make_reference
from vcgibbs.problem.choosing import engine_of

MCMCGLMM = """
set.seed(1); d <- read.csv("data.csv"); d$g <- factor(d$g)
prior <- list(G = list(G1 = list(V = diag(c({0}, {1})) / 3, nu = 3)), R = list(V = 1, nu = 0.002))
m <- MCMCglmm::MCMCglmm(y ~ x, ~ {2}(1 + x):g, data = d, prior = prior, pr = TRUE, verbose = FALSE,
    nitt = 11000, thin = 2)
saveRDS(cbind(m$Sol, m$VCV), "draws.rds")
"""
JAGS = """model {{
  for (i in 1:length(y)) {{ y[i] ~ dnorm(b[g[i], 1] + b[g[i], 2] * x[i], tau) }}
  for (j in 1:2) {{ beta[j] ~ dnorm(0, 1.0E-10) }}
  tau ~ dgamma(0.001, 0.001)
  {0}
}}"""
CORRELATED = "for (k in 1:K) { b[k, 1:2] ~ dmnorm(beta, Omega) }\n  Omega ~ dwish(S, 3)"
INDEPENDENT = """for (j in 1:2) { Omega[j] ~ dgamma(1, S[j, j] / 2)
  for (k in 1:K) { b[k, j] ~ dnorm(beta[j], Omega[j]) } }"""


def data_of(name):
    """The table, and the diagonal of the inverse Wishart's scale."""
    if name == "growth":
        return growth(np.random.default_rng(7)), (1, 1)
    table = pd.read_csv(ROOT / "config/data/sleepstudy.csv")
    return table.rename(columns={"Reaction": "y", "Days": "x", "Subject": "g"}), (600, 35)


def audited(table, scales, samples, names=None):
    result = vcgibbs.audit(
        table,
        formula="y ~ x + (x|g)",
        covariance=f"g ~ inverse-wishart(3, {scales[0]}, {scales[1]})",
        within="precision ~ gamma(0.001, 0.001)",
        samples=samples,
        names=names,
    )
    print(result)
    assert list(result.draws.effects) == ["g", "x|g"]
    return result.verdict, result.cause


PASSES, CAUGHT = ("consistent", None), ("inconsistent", "no_correlation")
RUNS = [("sleepstudy", True, PASSES), ("growth", True, PASSES), ("growth", False, CAUGHT)]


@pytest.mark.parametrize(("data", "correlated", "expected"), RUNS)
def test_mcmcglmm(data, correlated, expected, tmp_path):
    table, scales = data_of(data)
    table.to_csv(tmp_path / "data.csv")
    (tmp_path / "run.R").write_text(MCMCGLMM.format(*scales, "us" if correlated else "idh"))
    subprocess.run(["Rscript", "run.R"], cwd=tmp_path, check=True)
    assert audited(table, scales, tmp_path / "draws.rds") == expected


@pytest.mark.parametrize(("data", "correlated", "expected"), RUNS)
def test_jags(data, correlated, expected, tmp_path):
    table, scales = data_of(data)
    g = pd.factorize(table.g)[0] + 1
    vectors = {"y": table.y, "x": table.x, "g": g, "K": [g.max()]}
    lines = [f"{name} <- c({', '.join(map(str, each))})" for name, each in vectors.items()]
    lines += [f"S <- structure(c({scales[0]}, 0, 0, {scales[1]}), .Dim = c(2, 2))"]
    (tmp_path / "data.R").write_text("\n".join(lines) + "\n")
    (tmp_path / "model.bug").write_text(JAGS.format(CORRELATED if correlated else INDEPENDENT))
    script = ["model in model.bug", "data in data.R", "compile, nchains(4)"]
    for chain in range(1, 5):
        seed = f'".RNG.name" <- "base::Mersenne-Twister"\n".RNG.seed" <- {chain}\n'
        (tmp_path / f"inits{chain}.R").write_text(seed)
        script += [f"parameters in inits{chain}.R, chain({chain})"]
    script += [
        "initialize",
        "update 1000",
        *(f"monitor {x}" for x in ("Omega", "tau", "beta", "b")),
    ]
    (tmp_path / "run.jags").write_text("\n".join([*script, "update 3000", "coda *", "exit", ""]))
    subprocess.run(["jags", "run.jags"], cwd=tmp_path, check=True, capture_output=True)
    names = {"within_precision": "tau", "mu": "beta[1]", "beta[x]": "beta[2]", "effect": "b"}
    apart = {"between_precision": "Omega[1]", "slope_precision[x|g]": "Omega[2]"}
    names |= {"precision_matrix": "Omega"} if correlated else apart
    assert audited(table, scales, tmp_path / "CODAindex.txt", names) == expected


def test_stationary_runs_on_fresh_designs_are_seldom_blamed():
    """Each of the four tests has the level 0.002, so over 3 alarms in 108 would be 1 in 90."""
    rng, independent, chains = np.random.default_rng(2031), Counter(), Counter()
    for random in ["(x|g)", "(x||g)", "(x|g) + (1|h)", "(x|g)", "(x + w|g)", "(x|g)"] * 2:
        truth = {"correlation": rng.choice([0, -0.9, 1]), "slope_sd": rng.choice([0, 0.3, 2])}
        table = growth(rng, groups=rng.choice([6, 15, 60]), **truth)
        table = table.assign(w=rng.normal(size=len(table)), h=table.index % 5)
        table["x"] += rng.choice([0, 5])
        problem = vcgibbs.fit(table, formula=f"y ~ x + {random}").problem
        known = make_reference(problem.posterior, rng, design=problem.design)
        exact = problem.posterior.draw(8000, rng).reshape(4, 2000, -1)
        independent[judge_draws(known, exact).verdict] += 1
        for sampler in "three_block", "mu_plus_b", "two_block":
            runs = engine_of(problem).chain(sampler).draws(4, 2000, rng)
            chains.update(judge_draws(known, x).verdict for x in (runs, runs[:1], runs[:, :200]))
        print(random, truth, dict(independent), dict(chains), flush=True)
    assert not independent["inconsistent"] and chains["inconsistent"] <= 3
