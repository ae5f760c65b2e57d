"""Error bars for the average of a run, from ArviZ's effective sample size."""

import numpy as np
from arviz_stats.base import array_stats

from vcgibbs.model.data import Array

# Below this many effective draws a run cannot estimate its own autocorrelation.
FEWEST_EFFECTIVE = 50


def effective_size(draws: Array) -> Array:
    """Of draws indexed (…, chain, draw). NaN if they are constant, not finite, or too few."""
    *batch, chains, length = draws.shape
    runs, sizes = draws.reshape(-1, chains, length), np.full(int(np.prod(batch)), np.nan)
    if chains * length >= FEWEST_EFFECTIVE and length >= 4:
        for i, run in enumerate(runs):
            if np.isfinite(run).all() and np.all(run.max(axis=1) > run.min(axis=1)):
                # ArviZ takes a range below 1e-15 for a constant, whatever the units.
                sizes[i] = array_stats.ess((run - run.mean()) / np.ptp(run), method="mean")
    return np.where(sizes >= FEWEST_EFFECTIVE, sizes, np.nan).reshape(batch)


def standard_error(draws: Array) -> Array:
    """Of the average of draws indexed (…, chain, draw); NaN where no error bar can be given."""
    size = effective_size(draws)
    known = np.isfinite(size)
    errors = np.full(size.shape, np.nan)
    errors[known] = (
        draws[known].std(axis=(-2, -1), ddof=1) / np.sqrt(size[known]) if known.any() else []
    )
    return errors
