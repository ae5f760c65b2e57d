"""One case of this study: its data, its closed form, and its bracket on a fitting budget."""

from typing import Any

from vcgibbs.distance.bracket import ALPHA, Bracket, bracket
from vcgibbs.distance.measure import Budget, measure
from vcgibbs.model.one_way.rejection import Posterior, exact_posterior
from vcgibbs.model.one_way.scaled import make_model
from vcgibbs.model.prior import Priors
from vcgibbs.model.simulate import typical
from vcgibbs.papers.rosenthal.recursion import design_of
from vcgibbs.samplers.one_way.kernel import GibbsKernel

EPSILON = 0.01
WORK_A_PAIR = 2500  # what every case may spend, however fast it is expected to be
FEWEST_RUNS = 1300  # whole runs of a pair; with the pilot's taken out, enough for an upper end
AFRESH = 6  # times the pairs, for a second measurement
LONGEST = 10**6  # the work runs out long before


def typical_posterior(K: int, J: int, ratio: float, prior: Priors) -> Posterior:
    """Given data whose ANOVA estimates are `ratio` between groups, and 1 within."""
    return exact_posterior(make_model(typical(K, J, ratio, 1), prior))


def cell_columns(posterior: Posterior, K: int, J: int, ratio: float) -> dict[str, Any]:
    """The columns of a table that describe these data."""
    design = design_of(posterior.model)
    return {"K": K, "J": J, "ratio": ratio, "v1": design.v1, "v2": design.v2, "u": design.u}


def timed(
    kernel: GibbsKernel, expected: float, pairs: int, seed: int, *name: object, alpha: float = ALPHA
) -> Bracket:
    """The expected time sets the work and nothing else: a bad guess can only widen the bracket."""
    runs = max(FEWEST_RUNS, pairs / 12)
    work = max(WORK_A_PAIR * pairs, runs * kernel.cost() * expected)
    budget = Budget(pairs, iterations=LONGEST, work=work)
    return bracket(measure(kernel, EPSILON, budget, seed, *name), EPSILON, alpha)


def timed_closely(
    kernel: GibbsKernel, expected: float, pairs: int, seed: int, *name: object
) -> Bracket:
    """A loose or censored case is measured afresh with more work. Both share the 1% of error."""
    first = timed(kernel, expected, pairs, seed, *name, alpha=0.8 * ALPHA)
    if first.upper and first.upper <= 2 * first.lower + 2:
        return first
    return timed(kernel, expected, AFRESH * pairs, seed, *name, "afresh", alpha=0.2 * ALPHA)
