"""A variance's conditional law: its prior, times the likelihood that a step sees."""

import math

import numpy as np

from vcgibbs.compiled import formula
from vcgibbs.model import prior
from vcgibbs.model.one_way.conditionals import Real
from vcgibbs.model.prior import VarianceLaw

# Marked here, since reading a config imports the priors and must not import Numba.
is_inverse_gamma = formula(prior.is_inverse_gamma)


@formula
def given_squares(law: VarianceLaw, count: Real, squares: Real) -> VarianceLaw:
    """Given this many normal deviations that have the variance, with this sum of squares."""
    shape, scale, linear, quadratic, power, knee, low, high = law
    shape, scale = shape + count / 2, scale + squares / 2
    return VarianceLaw(shape, scale, linear, quadratic, power, knee, low, high)


@formula
def given_regression(
    law: VarianceLaw, squares: Real, products: Real, variance: Real, within: Real
) -> VarianceLaw:
    """For a `scale` step, in which σ is the slope of a regression on the effects over σ.

    The sums are Σ x² and Σ xy, where x is what the effects add to the fit at their present
    `variance`, and y is what the other terms leave unfitted.
    """
    shape, scale, linear, quadratic, power, knee, low, high = law
    linear = linear - products / (np.sqrt(variance) * within)
    quadratic = quadratic + squares / (2 * variance * within)
    return VarianceLaw(shape, scale, linear, quadratic, power, knee, low, high)


@formula
def given_auxiliary(law: VarianceLaw, v: float, gamma: float) -> VarianceLaw:
    """A law with a half-t's factor as an inverse gamma, given a fresh auxiliary variable.

    The factor (1 + v/knee)^(−power) is a mixture of inverse gamma factors (Huang and Wand 2013).
    `v` is the variance now, and `gamma` a gamma variate of shape `law.power`.
    """
    scale = law.scale + gamma / (1 / v + 1 / law.knee)
    return VarianceLaw(law.shape + law.power, scale, 0.0, 0.0, 0.0, 1.0, 0.0, math.inf)
