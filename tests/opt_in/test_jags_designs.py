"""Real JAGS has the law of our general chains, in its own order of steps. `make test-jags`."""

import numpy as np
import pandas as pd
import pytest
from support import same_law

import vcgibbs
from benchmarks.jags import run_again
from vcgibbs.analysis.burnin.jags.orders import in_every_order
from vcgibbs.problem.choosing import engine_of

CHAINS = 1000
GAMMA = "precision ~ gamma(1, 1)"
TEXTBOOK = {"between": GAMMA, "within": GAMMA, "mu": "normal(0, sd=30)", "beta": "normal(0, sd=9)"}
FORMULAS = {"nested": "y ~ x + (1|a/b)", "crossed": "y ~ x + (1|a) + (1|b)"}


def rows():
    rng = np.random.default_rng(7)
    a, b, x = rng.integers(5, size=70), rng.integers(4, size=70), rng.normal(1, 1, 70)
    y = 6 + x + rng.normal(size=5)[a] + rng.normal(size=4)[b] + rng.normal(size=70)
    return pd.DataFrame({"a": a, "b": b, "x": x, "y": y})


def path_of(kernel, values, iterations, rng):
    states, path = kernel.start(2 * CHAINS, rng), []
    for step in np.diff([0, *iterations]):
        states = kernel.advance(states, step, rng)
        path.append(values(states))
    return np.stack(path, axis=1)


OWN = {
    ("nested", "three_block"): """e2[ab[n]] + beta1 * x[n]
        for (i in 1:max(a)) { e1[i] ~ dnorm(mu, t1) }
        for (i in 1:max(ab)) { e2[i] ~ dnorm(e1[parent[i]], t2) }""",
    ("nested", "mu_plus_b"): """mu + e1[a[n]] + e2[ab[n]] + beta1 * x[n]
        for (i in 1:max(a)) { e1[i] ~ dnorm(0, t1) }
        for (i in 1:max(ab)) { e2[i] ~ dnorm(0, t2) }""",
    ("crossed", "three_block"): """e1[a[n]] + e2[ab[n]] + beta1 * x[n]
        for (i in 1:max(a)) { e1[i] ~ dnorm(mu, t1) }
        for (i in 1:max(ab)) { e2[i] ~ dnorm(0, t2) }""",
    ("crossed", "mu_plus_b"): """mu + e1[a[n]] + e2[ab[n]] + beta1 * x[n]
        for (i in 1:max(a)) { e1[i] ~ dnorm(0, t1) }
        for (i in 1:max(ab)) { e2[i] ~ dnorm(0, t2) }""",
}
PRIOR_LINES = [
    *(f"{node} ~ dgamma(1, 1)" for node in ("t1", "t2", "tw")),
    "mu ~ dnorm(0, 1 / 900)",
    "beta1 ~ dnorm(0, 1 / 81)",
]


def write_by_hand(folder, design, text, rng):
    """As a user would, with the lines in any order and no initial values."""
    mean, *effects = text.split("\n")
    lines = [f"for (n in 1:length(y)) {{ y[n] ~ dnorm({mean}, tw) }}", *effects, *PRIOR_LINES]
    lines += ["v1 <- 1 / t1", "v2 <- 1 / t2", "vw <- 1 / tw"]
    (folder / "model.bug").write_text("\n".join(["model {", *rng.permutation(lines), "}"]))
    a, ab = (factor.codes for factor in design.terms)
    parent = [a[ab == level][0] + 1 for level in range(ab.max() + 1)]
    data = {"y": design.y + design.origin, "x": design.x[:, 1], "a": a + 1, "ab": ab + 1}
    dump = [f"{k} <- c({', '.join(map(str, x))})\n" for k, x in (data | {"parent": parent}).items()]
    (folder / "data.R").write_text("".join(dump))
    (folder / "initial1.R").write_text(
        '".RNG.name" <- "base::Mersenne-Twister"\n".RNG.seed" <- 1\n'
    )
    monitors = [f"monitor {node}, " for node in ("v1", "v2", "vw", "mu", "beta1")]
    (folder / "run.jags").write_text("\n".join(monitors))


@pytest.mark.parametrize(("layout", "form"), OWN)
def test_jags_from_its_own_start_runs_one_of_the_orders_measured(layout, form, tmp_path, rng):
    options = {"formula": FORMULAS[layout], "sampler": form, "starts": "prior", **TEXTBOOK}
    result = vcgibbs.burnin(rows(), **options)
    upper, engine = result.as_dict()["jags"][form]["upper"], engine_of(result.problem)
    kernels = in_every_order(engine, form, engine.chain(form, "prior").initial).values()
    ours = [path_of(x, x.values, [1, 2, 5], rng) for x in kernels]
    for _ in range(4):
        write_by_hand(tmp_path, result.problem.design, OWN[layout, form], rng)
        theirs = run_again(tmp_path, CHAINS, [1, 2, 5, upper + 1])
        matches = [same_law(theirs[:, :-1], each) for each in ours]
        assert any(matches) and not all(matches)
        assert same_law(theirs[:, -1], result.problem.posterior.draw(10 * CHAINS, rng))
