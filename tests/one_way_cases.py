"""One-way posteriors on which the samplers are tested."""

from functools import cache

import numpy as np
from support import (
    BUGS,
    DYESTUFF,
    PRIOR,
    UNEQUAL,
    dyestuff_groups,
    groups_of,
    observations,
    same_law,
    unequal_data,
)

from vcgibbs.model.data import balanced, pool
from vcgibbs.model.one_way.rejection import exact_posterior
from vcgibbs.model.one_way.scaled import make_model
from vcgibbs.model.prior import Prior, VarianceLaw, as_priors
from vcgibbs.problem.choosing import engine_of
from vcgibbs.problem.posing import pose
from vcgibbs.samplers.one_way.chains import run_parameters, stationary_states
from vcgibbs.samplers.one_way.origins import from_effects
from vcgibbs.samplers.one_way.state import Parameters, State, unpack

CHAINS = 3000
CONJUGATE = as_priors(PRIOR._replace(mu0=2, mu_variance=4))
PRIORS = {
    "conjugate": CONJUGATE,
    "half-t and exponential": CONJUGATE._replace(
        between=VarianceLaw(-0.5, 0.0, power=2.0, knee=1.5), within=VarianceLaw(-0.5, 0.0, 1.0)
    ),
    "uniform and half-normal": CONJUGATE._replace(
        between=VarianceLaw(-0.5, 0.0, low=0.01, high=1.5),
        within=VarianceLaw(-0.5, 0.0, quadratic=0.3),
    ),
}


CASES = {
    "three groups": (balanced(3, 4, 1, 1), PRIOR),
    "1e18 groups": (balanced(1e18, 10, 1, 1), PRIOR),
    "1e24 observations": (balanced(1e18, 1e6, 1, 1), PRIOR),
    "1e18 groups, no effect": (balanced(1e18, 5, 1, 0.15), PRIOR),
    "unequal": (unequal_data(), PRIOR._replace(mu0=5, mu_variance=0.5)),
    "plateau": (DYESTUFF, BUGS),
    "improper limits": (DYESTUFF, PRIOR._make([-0.5, 0, 0, 0, 0, np.inf])),
    "prior at odds with the data": (DYESTUFF, PRIOR),
    "three groups, half-t": (balanced(3, 4, 1, 1), PRIORS["half-t and exponential"]),
    "1e18 groups, half-t": (balanced(1e18, 10, 1, 1), PRIORS["half-t and exponential"]),
    "three groups, uniform": (balanced(3, 4, 1, 1), PRIORS["uniform and half-normal"]),
    "1e18 groups, uniform": (balanced(1e18, 10, 1, 1), PRIORS["uniform and half-normal"]),
    "against the uniform's edge": (balanced(1e6, 10, 1, 2), PRIORS["uniform and half-normal"]),
}


@cache
def posterior_of(case):
    return exact_posterior(make_model(*CASES[case]))


@cache
def dyestuff_engine(**laws):
    """As the commands make it, with these laws in words."""
    return engine_of(pose(dyestuff_groups(), **laws))


def chain_draws(kernel, count, draws, rng):
    """In the model's units, indexed (chain, draw, parameter)."""
    return run_parameters(kernel.sweep, kernel.start(count, rng), draws, rng)


def stays_stationary(kernel, rng):
    after = kernel.advance(kernel.start(3 * CHAINS, rng), 8, rng)
    return same_law(after, stationary_states(kernel.posterior, 3 * CHAINS, rng))


# Unequal groups in odd units, and effects that follow no pattern.
SAMPLES = observations(UNEQUAL)
GROUPS = groups_of(SAMPLES)
MODEL = make_model(pool(GROUPS), Prior(2.5, 1.5, 3.5, 0.7, 4.0, 6.0), unit=2.5)
EFFECTS = 0.3 + 0.4 * np.cos(np.arange(len(UNEQUAL)))


@cache
def lopsided():
    return exact_posterior(MODEL)


def state_of(between, within, mu, effects=EFFECTS):
    """In the model's units."""
    sums = unpack(from_effects(MODEL, GROUPS, effects, mu).state).sums
    return State(Parameters(between, within, mu), sums)
