"""Lemma 5: how soon, and how surely, a chain from R* is in the small set R2.

k* is chosen on one batch of chains. ε1 is then a confidence limit from another, at the slowest
starts that a search finds.
"""

import math

import numpy as np

from vcgibbs.distance.bracket import ALPHA
from vcgibbs.distance.confidence import lower_limit
from vcgibbs.model.data import Array
from vcgibbs.model.one_way.rejection import Posterior
from vcgibbs.model.one_way.scaled import Model, log_scale
from vcgibbs.papers.rosenthal import recursion
from vcgibbs.papers.rosenthal.chain import paths, stationary_states
from vcgibbs.papers.rosenthal.recursion import as_points, design_of
from vcgibbs.papers.rosenthal.search import lattice
from vcgibbs.papers.rosenthal.sets import inside, small_set

SLOWEST, LONGEST_HORIZON = 4, 400
ROUNDING = 1e-12  # at K J = 1e24 the spread of s is lost in its last digit
SEARCHING, CHOOSING, CONFIRMING = 40, 1000, 10_000  # chains a start


def horizon(design: recursion.BalancedSummary) -> int:
    """The iterations by which chains from R* have settled."""
    settling = recursion.sharp_scale(design) - 6 / math.log(recursion.rate(design))
    return min(LONGEST_HORIZON, math.ceil(settling) + 12)


def slowest_starts(posterior: Posterior, rng: np.random.Generator) -> Array:
    """The points of a lattice on R* whose chains, on common noise, stay away longest."""
    model, design = posterior.model, design_of(posterior.model)
    logs = log_scale(as_points(design, stationary_states(posterior, CHOOSING, rng)))
    centre = np.median(logs, axis=0)
    spread, seed = np.maximum((logs - centre).std(axis=0), ROUNDING), rng.integers(2**63)

    def lag(start: Array) -> float:
        run = paths(model, start, SEARCHING, horizon(design), np.random.default_rng(seed))
        return np.log1p(np.square((log_scale(run) - centre) / spread).sum(axis=-1)).sum()

    starts = np.unique(lattice(design, 5, 3, 5), axis=0)
    return np.array(sorted(starts, key=lag, reverse=True)[:SLOWEST])


def best_steps(model: Model, starts: Array, rng: np.random.Generator) -> int:
    """The k* that gives the most chance of being in R2 for each iteration of Lemma 3's blocks."""
    box, steps = small_set(design_of(model)), horizon(design_of(model))
    shares = [inside(box, paths(model, x, CHOOSING, steps, rng)).mean(axis=0) for x in starts]
    return 1 + int(np.argmax(np.min(shares, axis=0) / np.arange(2, steps + 2)))


def least_arrival(model: Model, starts: Array, k: int, rng: np.random.Generator) -> float:
    """ε1: a 99% lower limit on the chance of being in R2 at iteration k, from the worst start."""
    box = small_set(design_of(model))
    hits = [inside(box, paths(model, start, CONFIRMING, 1, rng, k)).sum() for start in starts]
    return math.floor(1000 * lower_limit(min(hits), CONFIRMING, ALPHA)) / 1000
