"""Posteriors for the audit's tests, each with its reference, and draws from them."""

from functools import cache

import numpy as np
from support import BUGS, DYESTUFF, PRIOR

from vcgibbs.diagnostics.audit import judge_draws
from vcgibbs.diagnostics.faults import likely_cause
from vcgibbs.diagnostics.reference import make_reference
from vcgibbs.model.simulate import typical
from vcgibbs.problem.posing import pose
from vcgibbs.samplers.one_way.kernel import gibbs_kernel
from vcgibbs.streams import stream

CASES = {
    "dyestuff": (DYESTUFF, BUGS),
    "normal": (typical(10_000, 10, 1, 1), PRIOR),
    "no effect": (typical(3000, 4, 0, 1), None),
}


@cache
def reference(case):
    return make_reference(pose(*CASES[case]).posterior, stream(0, "reference"))


def exact(case, chains, draws, seed=0):
    return reference(case).posterior.draw(chains * draws, stream(seed)).reshape(chains, draws, -1)


def chain(case, *choices):
    return gibbs_kernel(reference(case).posterior.exact, *choices)


def moved(draws, column, sds):
    """That parameter, shifted by so many of its standard deviations on the audit's scale."""
    values = draws[..., column]
    is_variance = column < 2
    values = np.log(values) if is_variance else values
    values = values + sds * np.subtract(*np.quantile(values, [0.84, 0.16])) / 2
    return np.exp(values) if is_variance else values


def verdict(case, draws, **options):
    """With its cause, or with the draws to discard."""
    found = judge_draws(reference(case), draws, **options)
    return found.verdict, likely_cause(reference(case), found) or found.first
