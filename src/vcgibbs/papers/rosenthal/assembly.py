"""The proof of Theorem 1(a), with numbers for one posterior.

It is for a balanced design with u < 1, in units in which v1 and v2 are near 1.
"""

import math
from typing import NamedTuple

import numpy as np

from vcgibbs.model.data import Array
from vcgibbs.model.one_way.rejection import Posterior
from vcgibbs.papers.rosenthal.arrival import best_steps, least_arrival, slowest_starts
from vcgibbs.papers.rosenthal.escape import large_set_faces, log_escape, log_posterior_outside
from vcgibbs.papers.rosenthal.minorization import Bound, lemma3
from vcgibbs.papers.rosenthal.overlap import lemma4_factors
from vcgibbs.papers.rosenthal.recursion import design_of


class Assembly(NamedTuple):
    """What Lemmas 4 to 6 give. Each supremum over R* is taken over the starts of a search."""

    k_star: int  # the steps allowed for going from R* to R2
    eps1: float  # the chance of doing so
    eps2: float  # the overlap of the steps from R2
    log_a: float  # of the posterior's mass outside R*
    log_b: float  # of the chance of leaving R* in one step
    slowest: Array  # the worst points found in R*, slowest first

    @property
    def bound(self) -> Bound:
        """Lemma 3 with these constants."""
        return lemma3(self.eps1, self.eps2, self.k_star, math.exp(self.log_a), math.exp(self.log_b))


def assemble(posterior: Posterior, rng: np.random.Generator) -> Assembly:
    """Estimate the constants of Rosenthal's (1995) Lemmas 4 to 6."""
    model, starts = posterior.model, slowest_starts(posterior, rng)
    k_star = best_steps(model, starts, rng)
    return Assembly(
        k_star,
        least_arrival(model, starts, k_star, rng),
        float(lemma4_factors(model).prod()),
        log_posterior_outside(posterior, large_set_faces(design_of(model)), rng),
        log_escape(model, rng),
        starts,
    )
