"""Shared data and statistical comparisons. Each comparison errs with probability 0.001 or less."""

from pathlib import Path

import numpy as np
from scipy import stats

import vcgibbs
from vcgibbs.model.data import Groups, balanced, pool
from vcgibbs.model.one_way.rejection import exact_posterior
from vcgibbs.model.one_way.scaled import make_model
from vcgibbs.model.prior import Prior
from vcgibbs.samplers.one_way.kernel import gibbs_kernel

ROOT = Path(__file__).parent.parent
LEVEL = 0.001
PRIOR = Prior(2, 1, 2, 1, 0, 100)
BUGS = Prior(0.001, 0.001, 0.001, 0.001, 0, 1e10)
DYESTUFF = balanced(6, 5, 58830 / 30, 56357.5 / 30, 1527.5)
QUICK = {"sampler": "three_block", "effort": 0.25, "threads": 1}  # for burnin
UNEQUAL = [1, 2, 2, 3, 3, 3, 7, 7, 7, 7, 7]  # strata of one, two, three and five groups


def same_law(first, second):
    """Do two samples, indexed by draw first, pass a two-sample test in every other position?"""
    columns = zip(first.reshape(len(first), -1).T, second.reshape(len(second), -1).T, strict=True)
    p_values = [stats.ks_2samp(a, b, method="asymp").pvalue for a, b in columns]
    return min(p_values) > LEVEL / len(p_values)


def has_mean(draws, mean):
    """Is each column's average within its sampling error of the given mean?"""
    z = (draws.mean(axis=0) - mean) / stats.sem(draws, axis=0)
    return bool(np.all(np.abs(z) < stats.norm.isf(LEVEL / 2 / np.size(z))))


def observations(sizes, seed=0):
    """One array of simulated observations a group."""
    rng = np.random.default_rng(seed)
    return [3 + rng.normal() + rng.normal(size=size) for size in sizes]


def groups_of(samples):
    return Groups(
        [str(i) for i in range(len(samples))],
        np.array([len(y) for y in samples]),
        np.array([y.mean() for y in samples]),
        0.0,
        sum(len(y) * y.var() for y in samples),
    )


def unequal_data():
    return pool(groups_of(observations(UNEQUAL)))


def kernel_of(data, start, prior=PRIOR, sampler="three_block"):
    return gibbs_kernel(exact_posterior(make_model(data, prior)), sampler, start)


def dyestuff_groups():
    return vcgibbs.read_groups(ROOT / "config/data/dyestuff.csv", "batch", "yield")


def two_mode_fit(groups, mu0):
    """A prior on mu far from the data: either mu gives way, or the between-group variance does."""
    data = {"sizes": 5, "means": np.linspace(-1.7, 1.7, groups), "ss_within": 4 * groups}
    return vcgibbs.fit(**data, prior=(2, 1, 2, 1, mu0, 1))
