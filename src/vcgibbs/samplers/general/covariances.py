"""The draw of a covariance matrix, compiled. `terms` says how a state holds one.

Given the effects, and any auxiliary variables, its law is inverse Wishart. Let CC′ be the scale.
Each row of M is then a regression of one effect on those before it, and the rows are independent:
the pivot is inverse gamma, and the links are normal one after another, from the diagonal leftwards.
So a draw is a sequence of scalar ones, and a pair couples each.
"""

import math

import numpy as np
from numpy.random import Generator

from vcgibbs.compiled import routine, stack_array
from vcgibbs.model.data import Array
from vcgibbs.samplers.general.compact import formula
from vcgibbs.samplers.general.moves import SMALLEST_PIVOT
from vcgibbs.samplers.general.program import Covariances
from vcgibbs.samplers.variances.coupling import (
    Normal,
    UniformPoint,
    couple_inverse_gamma,
    couple_unlike_normals,
)


@formula
def draw_gammas(covariances: Covariances, f: int, gammas: Array, rng: Generator) -> None:
    """The variates from which Huang and Wand's auxiliary variables are made, if there are any."""
    term = covariances.terms[f]
    if term.nu > 0:
        for k in range(term.width):
            gammas[k] = rng.standard_gamma((term.nu + term.width) / 2)


@formula
def find_scale(covariances: Covariances, f: int, state: Array, gammas: Array, root: Array) -> None:
    """Put C in the lower triangle of `root`, for one chain or one in each of the `lanes`."""
    term, places, axes = covariances.terms[f], covariances.places[f], covariances.axes[f]
    width, first, copies = term.width, term.first_effect, term.copies
    for i in range(width):
        for j in range(i + 1):
            total = 0.0
            for copy in range(copies):
                total += state[first + i * copies + copy] * state[first + j * copies + copy]
            root[i, j] = total
    for k in range(width):
        weight = covariances.scales[f, k]
        if term.nu > 0:
            rate = 1.0 / (weight * weight)
            for i in range(width):  # add ν times the precision along the prior's axis
                along = axes[i, k]
                for j in range(i):
                    along += state[places[i, j]] * axes[j, k]
                rate += term.nu * along * along / state[places[i, i]]
            weight = 2.0 * term.nu * gammas[k] / rate
        for i in range(width):
            for j in range(i + 1):
                root[i, j] += weight * axes[i, k] * axes[j, k]
    for i in range(width):
        for j in range(i + 1):
            left = root[i, j]
            for k in range(j):
                left -= root[i, k] * root[j, k]
            if j < i:
                root[i, j] = left / root[j, j]
            else:
                root[i, i] = np.sqrt(np.maximum(left, SMALLEST_PIVOT * root[i, i]))


@formula
def _pivot_shape(covariances: Covariances, f: int, k: int) -> float:
    return (covariances.terms[f].freedom - (covariances.terms[f].width - 1 - k)) / 2


@formula
def _link_law(places: Array, k: int, j: int, state: Array, root: Array) -> Normal:
    """That of M's entry (k, j), given the pivot and the links to its right."""
    total = root[k, j]
    for i in range(j + 1, k):
        total += state[places[k, i]] * root[i, j]
    return Normal(-total / root[j, j], state[places[k, k]] / root[j, j] ** 2)


@routine
def draw_covariance(
    covariances: Covariances, f: int, state: Array, noise_free: bool, rng: Generator
) -> None:
    """On the noise-free path, the precision and the auxiliary variables take their means."""
    term, places = covariances.terms[f], covariances.places[f]
    room = stack_array(term.width + 1, term.width)
    gammas = room[term.width]
    if noise_free:
        for k in range(term.width):
            gammas[k] = (term.nu + term.width) / 2
    else:
        draw_gammas(covariances, f, gammas, rng)
    find_scale(covariances, f, state, gammas, room)
    for k in range(term.width):
        shape = _pivot_shape(covariances, f, k)
        gamma = term.freedom / 2 if noise_free else rng.standard_gamma(shape)
        state[places[k, k]] = room[k, k] ** 2 / (2 * gamma)
        for j in range(k - 1, -1, -1):
            mean, variance = _link_law(places, k, j, state, room)
            noise = 0.0 if noise_free else rng.standard_normal()
            state[places[k, j]] = mean + math.sqrt(variance) * noise


@formula
def _reach_after(places: Array, pivots: int, reach: float, states: Array, side: int) -> float:
    """A pair that has missed in one of the first pivots cannot meet, and shares its other noise."""
    for k in range(pivots):
        if states[side, places[k, k]] != states[side + 1, places[k, k]]:
            return 0.0
    return reach


@routine
def couple_covariance(
    covariances: Covariances,
    f: int,
    reach: float,
    states: Array,
    roots: Array,
    sides: int,
    rng: Generator,
) -> None:
    """For one pair, and its twins if any, which share its variates. Both arrays are by side."""
    places = covariances.places[f]
    for k in range(covariances.terms[f].width):
        shape, at = _pivot_shape(covariances, f, k), places[k, k]
        point = UniformPoint(rng.standard_gamma(shape), rng.standard_exponential())
        for side in range(0, sides, 2):
            x, y = roots[side, k, k] ** 2 / 2, roots[side + 1, k, k] ** 2 / 2
            own = _reach_after(places, k, reach, states, side)
            states[side, at], states[side + 1, at] = couple_inverse_gamma(shape, x, y, own, point)
        for j in range(k - 1, -1, -1):
            point = UniformPoint(rng.standard_normal(), rng.standard_exponential())
            depth, at = rng.standard_exponential(), places[k, j]
            for side in range(0, sides, 2):
                law = _link_law(places, k, j, states[side], roots[side])
                other = _link_law(places, k, j, states[side + 1], roots[side + 1])
                own = _reach_after(places, k + 1, reach, states, side)
                draws = couple_unlike_normals(law, other, own, point, depth)
                states[side, at], states[side + 1, at] = draws
