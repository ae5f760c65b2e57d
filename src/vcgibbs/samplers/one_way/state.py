"""What a chain remembers between steps, in place of its K effects.

Write g = θ − μ and e = Ȳᵢ − θᵢ. A step reads θ only through six sums over the groups. They are kept
as means and as squares about those means, so that moving μ cancels no digits. In arrays a state is
nine numbers along the last axis: the parameters, then the sums, each in the order of its record.
"""

from typing import NamedTuple

import numpy as np

from vcgibbs.compiled import formula
from vcgibbs.model.data import Array
from vcgibbs.model.one_way.conditionals import Real, effect_conditional, mu_given_variances

WIDTH = 9
# Marked here, so that `fit`, which needs no compiler, does not import one.
formula(effect_conditional)
formula(mu_given_variances)


class Parameters(NamedTuple):
    """σθ², σe² and μ."""

    between: Real
    within: Real
    mu: Real


class Sums(NamedTuple):
    """`weighted` counts each group as often as it has observations."""

    mean: Real  # of g
    squares: Real  # of g about that mean
    weighted_mean: Real
    weighted_squares: Real
    weighted_products: Real  # of g and the group means, each about its weighted mean
    weighted_misfit: Real  # squares of e about its weighted mean


class State(NamedTuple):
    parameters: Parameters
    sums: Sums


@formula
def load_parameters(rows: Array, i: int) -> Parameters:
    return Parameters(rows[i, 0], rows[i, 1], rows[i, 2])


@formula
def load_sums(rows: Array, i: int) -> Sums:
    return Sums(rows[i, 3], rows[i, 4], rows[i, 5], rows[i, 6], rows[i, 7], rows[i, 8])


@formula
def load(rows: Array, i: int) -> State:
    return State(load_parameters(rows, i), load_sums(rows, i))


@formula
def store_parameters(rows: Array, i: int, parameters: Parameters) -> None:
    rows[i, 0], rows[i, 1], rows[i, 2] = parameters


@formula
def store_sums(rows: Array, i: int, sums: Sums) -> None:
    rows[i, 3], rows[i, 4], rows[i, 5], rows[i, 6], rows[i, 7], rows[i, 8] = sums


@formula
def store(rows: Array, i: int, state: State) -> None:
    store_parameters(rows, i, state.parameters)
    store_sums(rows, i, state.sums)


def unpack(states: Array) -> State:
    """Name the parts of an array of states."""
    parts = np.moveaxis(states, -1, 0)
    return State(Parameters(*parts[:3]), Sums(*parts[3:]))


def pack(state: State) -> Array:
    """The array of a state whose parts are numbers, or arrays that broadcast together."""
    return np.stack(np.broadcast_arrays(*state.parameters, *state.sums), axis=-1).astype(float)
