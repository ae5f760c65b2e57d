"""Made-up exact laws for the audit's rules: each is normal(7, 3), on a fine grid of quantiles."""

from types import SimpleNamespace

import numpy as np
from scipy import stats

from vcgibbs.diagnostics.quantities import LEVELS, Law, Quantity
from vcgibbs.diagnostics.reference import Reference
from vcgibbs.model.parameters import parameters_of

SIZE = 10_000
NORMAL = stats.norm(7, 3)
GRID = NORMAL.ppf((np.arange(SIZE) + 0.5) / SIZE)


def law_of(values=GRID, kind="parameter", is_log=False):
    ordered = np.sort(values)
    return Law(Quantity("", kind, values, is_log), ordered, np.quantile(values, LEVELS), 7.0, 3.0)


def known(**laws):
    return Reference(SimpleNamespace(parameters=parameters_of(["g"])), {}, laws, {})


def spread_over(low, high, count=1000):
    """Draws that cover the law evenly between two probabilities, in no order."""
    levels = low + (high - low) * (np.arange(count) + 0.5) / count
    return np.random.default_rng(0).permutation(NORMAL.ppf(levels))
