"""The linear algebra of moves, compiled. `matrices` explains the notation.

A move's draws are z = L′⁻¹(L⁻¹g + noise), where g = −(Σ τ_v H_v) state is the gradient of their log
density at 0. A state is one chain's, or has a chain in each of its `lanes`.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from vcgibbs import compiled
from vcgibbs.model.data import Array
from vcgibbs.samplers.general.compact import formula
from vcgibbs.samplers.general.lanes import Number
from vcgibbs.samplers.general.matrices import CholeskyPattern, MoveCoupling, Moves, Sparse
from vcgibbs.samplers.general.program import Program, Remainders

SMALLEST_PIVOT = 1e-15  # of a diagonal entry: what is left below this is rounding error
TINY = 1e-300


class Scratch(NamedTuple):
    """Room for the arithmetic."""

    precisions: Array
    factor: Array  # the entries of L, with the reciprocals of those on the diagonal
    draws: Array
    spare: Array  # as long as a state


def scratch_for(program: Program, width: int, zeros: Callable[[int], Array]) -> Scratch:
    return Scratch(
        precisions=zeros(program.schedule.reads.shape[1]),
        factor=zeros(len(program.moves.cholesky.rows)),
        draws=zeros(len(program.noise)),
        spare=zeros(width),
    )


@formula
def dot(matrix: Sparse, row: int, vector: Array) -> Number:
    total = 0.0
    for i in range(matrix.starts[row], matrix.starts[row + 1]):
        total += matrix.values[i] * vector[matrix.columns[i]]
    return total


@formula
def add_row(matrix: Sparse, row: int, amount: Number, vector: Array) -> None:
    for i in range(matrix.starts[row], matrix.starts[row + 1]):
        vector[matrix.columns[i]] += matrix.values[i] * amount


@formula
def draw_noise(laws: Array, low: int, high: int, noise: Array, rng: Generator) -> None:
    """For the draws low:high of one chain."""
    for j in range(low, high):
        if laws[j].is_normal:
            noise[j] = rng.standard_normal()
        elif laws[j].freedom > 0:
            noise[j] = math.sqrt(2 * rng.standard_gamma(laws[j].freedom / 2))
        else:
            noise[j] = 0.0


@formula
def _are_independent(pattern: CholeskyPattern, low: int, high: int) -> bool:
    """Is L diagonal for these draws? For most moves it is, and those need no solving."""
    return pattern.starts[high] - pattern.starts[low] == high - low


@compiled.formula  # with crossed factors this loop is long, and is worth unrolling
def _eliminate(factor: Array, rows: Array, first: int, stop: int, column: Array) -> None:
    """Take from a column the entries first:stop of an earlier one, times the first of them."""
    entry = factor[first]
    for i in range(first, stop):
        column[rows[i]] -= factor[i] * entry


@formula
def factorise(moves: Moves, first: int, stop: int, state: Array, scratch: Scratch) -> None:
    """Find the precisions of this state, and with them L for the moves first:stop."""
    pattern, precisions, factor = moves.cholesky, scratch.precisions, scratch.factor
    column, products = scratch.draws, moves.products
    for v in range(len(precisions)):
        precisions[v] = 1.0 / state[v] if v < moves.variances else 0.0
    for i in range(len(products)):
        product = state[products[i, 1]] * state[products[i, 2]]
        precisions[products[i, 0]] += product / state[products[i, 3]]
    for m in range(first, stop):
        low, high = moves.edges[m], moves.edges[m + 1]
        if _are_independent(pattern, low, high):
            for i in range(pattern.starts[low], pattern.starts[high]):
                factor[i] = 1.0 / np.sqrt(dot(pattern.a, i, precisions))
            continue
        for j in range(low, high):  # Cholesky's method, a column at a time
            diagonal, end = pattern.starts[j], pattern.starts[j + 1]
            for i in range(diagonal, end):
                column[pattern.rows[i]] = dot(pattern.a, i, precisions)
            floor = SMALLEST_PIVOT * column[j]
            for k in range(pattern.left_starts[j], pattern.left_starts[j + 1]):
                _eliminate(factor, pattern.rows, pattern.left[k], pattern.left_stops[k], column)
            inverse = 1.0 / np.sqrt(np.maximum(column[j], floor))
            for i in range(diagonal, end):
                factor[i] = column[pattern.rows[i]] * inverse
            factor[diagonal] = inverse


@formula
def _gradient(moves: Moves, j: int, state: Array, precisions: Array) -> Number:
    h, total = moves.h, 0.0
    for i in range(h.starts[j], h.starts[j + 1]):
        total -= h.values[i] * precisions[moves.h_precisions[i]] * state[h.columns[i]]
    return total


@formula
def _solve_forward(moves: Moves, low: int, high: int, state: Array, scratch: Scratch) -> None:
    """Put L⁻¹g in the scratch's draws."""
    pattern, factor, draws = moves.cholesky, scratch.factor, scratch.draws
    for j in range(low, high):
        draws[j] = _gradient(moves, j, state, scratch.precisions)
    for j in range(low, high):
        solved = draws[j] * factor[pattern.starts[j]]
        draws[j] = solved
        for i in range(pattern.starts[j] + 1, pattern.starts[j + 1]):
            draws[pattern.rows[i]] -= factor[i] * solved


@formula
def _given_later(pattern: CholeskyPattern, j: int, scratch: Scratch) -> tuple[Number, Number]:
    """Draw j's mean over its sd, and that sd, given the later draws of its move."""
    factor, draws = scratch.factor, scratch.draws
    mean = draws[j]
    for i in range(pattern.starts[j] + 1, pattern.starts[j + 1]):
        mean = mean - factor[i] * draws[pattern.rows[i]]
    return mean, factor[pattern.starts[j]]


@formula
def move(moves: Moves, first: int, stop: int, state: Array, noise: Array, scratch: Scratch) -> None:
    """Make the moves first:stop, once they are factorised."""
    pattern, draws = moves.cholesky, scratch.draws
    for m in range(first, stop):
        low, high = moves.edges[m], moves.edges[m + 1]
        if _are_independent(pattern, low, high):
            for j in range(low, high):
                sd = scratch.factor[pattern.starts[j]]
                mean = _gradient(moves, j, state, scratch.precisions) * sd
                add_row(moves.directions, j, (mean + noise[j]) * sd, state)
            continue
        _solve_forward(moves, low, high, state, scratch)
        for j in range(int(high) - 1, int(low) - 1, -1):
            mean, sd = _given_later(pattern, j, scratch)
            draws[j] = (mean + noise[j]) * sd
        for j in range(low, high):
            add_row(moves.directions, j, draws[j], state)


@formula
def find_shift(
    moves: Moves,
    coupling: MoveCoupling,
    first: int,
    stop: int,
    gap: Array,
    shift: Array,
    scratch: Scratch,
) -> None:
    """What a partner must add to the chain's noise, for these moves to do their part in meeting.

    If the two have the same variances, the gap between them moves as a state does, with the
    difference of their noise for its own. `gap` is taken through the moves.
    """
    draws = scratch.draws
    for m in range(first, stop):
        low, high = moves.edges[m], moves.edges[m + 1]
        _solve_forward(moves, low, high, gap, scratch)
        for j in range(int(high) - 1, int(low) - 1, -1):
            mean, sd = _given_later(moves.cholesky, j, scratch)
            if coupling.forced[j]:
                needed = -dot(coupling.coordinates, j, gap)
                draws[j], shift[j] = needed, needed / sd - mean
            else:
                draws[j], shift[j] = mean * sd, 0.0
        for j in range(low, high):
            add_row(moves.directions, j, draws[j], gap)


@formula
def turn_back(remainders: Remainders, state: Array, normal: Array) -> None:
    """Turn each remainder's axes until its effects are the Cholesky factor of their cross-products.

    That clears the spare copies. Householder reflections do it without squaring the effects: one
    for each column in turn, which takes its effects onto one more axis. `normal` is scratch.
    """
    for r in range(len(remainders.copies)):
        columns, copies, firsts = remainders.columns[r], remainders.copies[r], remainders.firsts[r]
        for axis in range(columns):
            own, squares = firsts[axis], 0.0
            for i in range(axis, copies):
                normal[i] = state[own + i]
                squares += normal[i] * normal[i]
                state[own + i] = 0.0
            length, sign = np.sqrt(squares), np.copysign(1.0, normal[axis])
            state[own + axis] = length
            normal[axis] += sign * length
            for f in range(axis + 1, columns):
                other, along = firsts[f], 0.0
                for i in range(axis, copies):
                    along += normal[i] * state[other + i]
                along /= np.maximum(length * abs(normal[axis]), TINY)
                for i in range(axis, copies):
                    state[other + i] -= along * normal[i]
                state[other + axis] *= -sign
