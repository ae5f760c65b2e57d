"""Real JAGS, from its own initial values, in every order of the lines. `make test-jags`."""

from functools import cache
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from support import BUGS, ROOT, same_law

import vcgibbs
from benchmarks import jags
from vcgibbs.problem.choosing import engine_of

CHAINS, ITERATIONS = 500, [1, 2, 5, 20, 100]


def dyestuff():
    table = pd.read_csv(ROOT / "config/data/dyestuff.csv")
    return pd.factorize(table.batch)[0], table["yield"].to_numpy(float), BUGS


def unequal():
    rng = np.random.default_rng(2027)
    group = np.repeat(np.arange(9), rng.integers(1, 12, 9))
    y = 60 + 2 * rng.normal(size=9)[group] + 1.5 * rng.normal(size=len(group))
    return group, y, vcgibbs.Prior(0.1, 0.3, 0.5, 0.1, 5, 1e6)


@cache
def measured(data):
    group, y, prior = data()
    return vcgibbs.burnin(None, group, y, prior=prior, sampler=list(jags.FORMS), starts="prior")


@pytest.mark.parametrize("lines", list(permutations(jags.PRIORS)), ids="-".join)
@pytest.mark.parametrize("form", jags.FORMS)
@pytest.mark.parametrize("data", [dyestuff, unequal])
def test_jags_has_our_chains_law_and_has_arrived_by_our_upper_end(data, form, lines, rng):
    result = measured(data)
    upper = result.as_dict()["jags"][form]["upper"]
    looks = sorted({*ITERATIONS, upper})
    job = jags.Job(*data(), form, summaries=True, lines=lines)
    theirs = jags.draws(job, CHAINS, [range(k, k + 1) for k in looks])

    def ours(mean):
        steps = "+".join(mean if line == "mu" else line for line in lines)
        chain = engine_of(result.problem).chain(steps, "prior")
        return np.stack([chain.draws(2 * CHAINS, 1, rng, thin=k)[:, 0] for k in looks], axis=1)

    own, other = ("mu", "shift") if form == "three_block" else ("shift", "mu")
    assert same_law(theirs, ours(own))
    assert not same_law(theirs[:, :3], ours(other)[:, :3])
    exact = result.problem.posterior.draw(20 * CHAINS, rng)
    assert same_law(theirs[:, looks.index(upper)], exact)
    assert not same_law(theirs[:, 0], exact)
