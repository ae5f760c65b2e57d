"""Run a sampler's steps with no noise, and measure how far the path is from the posterior.

As K grows the chain is a normal cloud about this path, which is what `closed_form` builds on.
"""

import math

import numpy as np

from vcgibbs.compiled import formula, jit
from vcgibbs.model.data import Array
from vcgibbs.model.prior import VarianceLaw
from vcgibbs.samplers.closed_form import ARRIVED
from vcgibbs.samplers.one_way.effects import add_stratum, load_stratum, no_noise
from vcgibbs.samplers.one_way.state import Parameters, State, load, store
from vcgibbs.samplers.one_way.sweep import (
    AUXILIARY,
    KINDS,
    LOCATION,
    Sweep,
    after_step,
    mu_law,
    plain_step,
    variance_law,
)
from vcgibbs.samplers.variances.laws import is_inverse_gamma
from vcgibbs.samplers.variances.staircase import find_peak


@formula
def _iterate(sweep: Sweep, state: State) -> State:
    """Each step takes the mode of its law."""
    for code in sweep.steps:
        step = plain_step(code) if KINDS[code] == AUXILIARY else code  # alike when K is large
        if KINDS[step] == LOCATION:
            mode = mu_law(sweep, step, state).mean
        else:
            law = variance_law(sweep, step, state)
            mode = law.scale / law.shape if is_inverse_gamma(law) else find_peak(law, 1e-4).variance
        state = after_step(step, state, mode)
    parameters, sums = state
    if sweep.effects:
        for i in range(len(sweep.strata)):
            stratum = load_stratum(sweep.strata, i)
            sums = add_stratum(stratum, parameters, no_noise(stratum), sums)
    return State(parameters, sums)


@formula
def _prior_curvature(law: VarianceLaw, v: float) -> float:
    """In log v. It matters where the data say that the variance is near 0."""
    return law.scale / v + law.linear * math.sqrt(v) / 4 + law.quadratic * v


@formula
def _separation(sweep: Sweep, chain: Parameters, centre: Parameters) -> float:
    """In the metric of the Fisher information at the centre, with the prior's added."""
    between, within = chain.between - centre.between, chain.within - centre.within
    mu, prior = chain.mu - centre.mu, sweep.prior
    for_within = (sweep.observations - sweep.groups) / 2
    for_within += _prior_curvature(prior.within, centre.within)
    total = mu**2 / prior.mu_variance + for_within * (within / centre.within) ** 2
    total += _prior_curvature(prior.between, centre.between) * (between / centre.between) ** 2
    for i in range(len(sweep.strata)):
        stratum = load_stratum(sweep.strata, i)
        spread = centre.between + centre.within / stratum.size  # the variance of a group's mean
        gap = (between + within / stratum.size) / spread
        total += stratum.groups * (gap**2 / 2 + mu**2 / spread)
    return math.sqrt(total)


@jit
def separations(sweep: Sweep, pair: Array, iterations: int) -> Array:
    """Advance two states in place. For k = 1, 2, …: how far the first is from the second.

    The second starts at the posterior's centre, so the small bias of the recursion cancels.
    """
    found = np.zeros(iterations)
    for k in range(iterations):
        for chain in range(2):
            store(pair, chain, _iterate(sweep, load(pair, chain)))
        found[k] = _separation(sweep, load(pair, 0).parameters, load(pair, 1).parameters)
        if found[k] < ARRIVED:
            break
    return found
