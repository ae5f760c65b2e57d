"""Balanced data simulated through their sufficient statistics, at a cost free of K and J."""

import math

import numpy as np

from vcgibbs.model.data import Data, balanced


def simulate(
    K: int, J: int, between: float, within: float, mu: float, rng: np.random.Generator
) -> Data:
    """Draw the summaries of K groups of J observations from the model."""
    spread = between + within / J  # the variance of one group's mean
    ybar = rng.normal(mu, math.sqrt(spread / K))
    v2 = spread * rng.chisquare(float(K - 1)) / K
    v1 = within * rng.chisquare(float(K * (J - 1))) / (K * J)
    return balanced(K, J, v1, v2, ybar)
