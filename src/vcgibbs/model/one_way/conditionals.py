"""The conditional laws that belong to the model, whichever sampler is run.

The parameters (σθ², σe², μ) are named between, within and mu, and arrays keep that order along
their last axis. Each function takes numbers in compiled code, and arrays too from Python.
"""

from typing import Any

import numpy as np

Real = Any  # a float or an array of them


def mu_given_variances(model: Any, between: Real, within: Real) -> tuple[Real, Real]:
    """Mean and variance of μ with θ integrated out. It reads a model's strata and prior only."""
    precision = 1 / model.prior.mu_variance
    total = precision * model.prior.mu0
    for i in range(len(model.strata)):
        weight = model.strata[i, 0] / (between + within / model.strata[i, 1])
        precision = precision + weight
        total = total + weight * model.strata[i, 2]
    return total / precision, 1 / precision


def effect_conditional(size: Real, between: Real, within: Real) -> tuple[Real, Real, Real]:
    """(w, u, v) with θᵢ ~ N(w Ȳᵢ + u μ, v). u = 1 − w, but the difference would lose digits."""
    share = 1 / (size * between + within)
    return size * between * share, within * share, between * (within * share)


def log_inverse_gamma(shape: float, scale: Real, x: Real) -> Real:
    """Log density of log x under IG(shape, scale), less its maximum.

    The textbook form subtracts terms of the size of the shape, which reaches 10^24.
    """
    ratio = scale / (shape * x)
    return shape * (np.log(ratio) - (ratio - 1))
