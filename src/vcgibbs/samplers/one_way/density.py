"""The density of the next parameters, for the samplers whose steps give it in closed form."""

import numpy as np

from vcgibbs.model.data import Array
from vcgibbs.model.one_way.conditionals import log_inverse_gamma
from vcgibbs.model.prior import is_conjugate
from vcgibbs.samplers.one_way.state import unpack
from vcgibbs.samplers.one_way.sweep import (
    BETWEEN,
    KINDS,
    LOCATION,
    SCALE,
    Sweep,
    after_step,
    mu_law,
    variance_law,
)


def has_density(sweep: Sweep) -> bool:
    """Each parameter must be drawn once, from a law whose normalising constant is known."""
    return is_conjugate(sweep.prior) and bool(sweep.final.all()) and SCALE not in sweep.steps


def log_transitions(sweep: Sweep, states: Array, parameters: Array) -> Array:
    """log p(parameters j | state i), less a term that depends on j alone."""
    state, (between, within, mu) = unpack(states[:, None]), parameters.T
    total = np.zeros((len(states), len(parameters)))
    for step in sweep.steps:
        if KINDS[step] == LOCATION:
            value, (mean, variance) = mu, mu_law(sweep, step, state)
            total -= np.square(mu - mean) / (2 * variance) + np.log(variance) / 2
        else:
            value, law = between if step == BETWEEN else within, variance_law(sweep, step, state)
            total += log_inverse_gamma(law.shape, law.scale, value)
        state = after_step(step, state, value)
    return total
