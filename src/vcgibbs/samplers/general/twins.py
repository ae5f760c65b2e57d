"""Mirror images, for a start that is central in the directions in which a sampler is slow.

Such a chain has nearly the right law long before a partner that began to one side has crossed over
to it. So the pair carries a twin pair with mirrored noise, and the two swap partners when that
brings them closer; docs/method.md has the argument. Nothing here can change a chain's law.
"""

import math

import numpy as np
from numpy.random import Generator

from vcgibbs.model.data import Array
from vcgibbs.model.mixed.likelihood import triangle_of
from vcgibbs.samplers.general.pairs import advance_pairs
from vcgibbs.samplers.general.program import Program
from vcgibbs.samplers.general.schedule import moves_alone
from vcgibbs.samplers.general.system import System
from vcgibbs.streams import stream

SLOW = 5  # iterations: with a shorter relaxation time, twins do not repay their work
KEPT = 0.3  # of the slowest direction's remaining gap, for another direction to count as slow
NUMBERS = 10**6  # of the states' precision matrices, held at a time


def mirrored_span(system: System, centre: Array, coefficients: bool = True) -> Array:
    """Columns that span the effects that X can imitate, and perhaps the coefficients.

    They are orthonormal in the posterior precision of the locations at the centre.
    """
    model, parts = system.model, []
    for f, patterns in enumerate(system.confounded):
        parts.append(np.zeros((system.width, patterns.shape[1])))
        parts[-1][system.effects[f]] = system.unit_effects[f] @ patterns
    if coefficients:
        parts.append(np.eye(system.width, len(model.means), -model.coefficients.start))
    span = np.hstack(parts)
    triangle = triangle_of(system.standardised(system.rows @ span, centre[None]))
    return span @ np.linalg.inv(triangle)


def mirror_images(system: System, span: Array, states: Array, rng: Generator) -> Array:
    """Each state, mirrored about its mean within the span. That keeps its conditional law."""
    model, states = system.model, states.copy()
    if model.student:
        law = system.mixing_law(states)
        states[:, model.mixing_at] = law.scale / rng.standard_gamma(law.shape, len(states))
    # The span is the D of a move, and these are its A and H, as in `matrices`.
    deviations = system.rows @ span
    a = np.array([deviations[left].T @ deviations[right] for left, right in system.forms])
    h = [system.rows[right].T @ deviations[left] for left, right in system.forms]
    precisions = model.precisions(states)
    gradients = -np.sum([states @ each * precisions[:, [v]] for v, each in enumerate(h)], axis=0)
    for part in np.array_split(range(len(states)), 1 + len(states) * a[0].size // NUMBERS):
        matrices = np.tensordot(precisions[part], a, 1)
        to_mean = np.linalg.solve(matrices, gradients[part, :, None])[..., 0]
        states[part] += 2 * to_mean @ span.T
    return states


def slow_coordinates(system: System, centre: Array, program: Program) -> Array:
    """Rows that give what is left of a gap after a relaxation time; none if that is short."""
    span = mirrored_span(system, centre)
    coordinates = (system.rows.T @ system.weighted(system.rows @ span, centre[None])).T
    coordinates[:, : system.model.coefficients.start] = 0
    # With the variances held and the noise shared, an iteration maps a pair's gap linearly.
    linear = program._replace(schedule=moves_alone(program.schedule))
    pairs = np.stack(np.broadcast_arrays(centre, centre + span.T), axis=1)
    pairs = advance_pairs(linear, pairs, 1, stream(0, "slow"))[1]
    iteration = coordinates @ (pairs[:, 1] - pairs[:, 0]).T
    rate = np.abs(np.linalg.eigvals(iteration)).max(initial=0)
    if not 1 - 1 / SLOW < rate < 1:
        return np.empty((0, system.width))
    _, left, axes = np.linalg.svd(np.linalg.matrix_power(iteration, math.ceil(1 / (1 - rate))))
    return (left[:, None] / left[0] * axes)[left > KEPT * left[0]] @ coordinates
