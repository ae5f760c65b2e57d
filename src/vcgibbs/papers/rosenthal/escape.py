"""Lemmas 6 and 8: the chance of lying outside a set, however small, as a natural logarithm.

Given the parameters, r and s are noncentral chi-square and t is normal. Their tails are averaged
over the parameters by importance sampling, one face of the set at a time, and the faces are added.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import log_ndtr, logsumexp

from vcgibbs.model.data import Array
from vcgibbs.model.one_way.conditionals import effect_conditional, mu_given_variances
from vcgibbs.model.one_way.density import at_ratio, log_density, log_variances
from vcgibbs.model.one_way.quadrature import log_normaliser, nodes
from vcgibbs.model.one_way.rejection import Posterior
from vcgibbs.model.one_way.scaled import Model
from vcgibbs.papers.rosenthal.chain import paths
from vcgibbs.papers.rosenthal.overlap import log_factors
from vcgibbs.papers.rosenthal.rare import find_peak, log_integral
from vcgibbs.papers.rosenthal.recursion import BalancedSummary, as_states, design_of
from vcgibbs.papers.rosenthal.search import point_in_large_set
from vcgibbs.papers.rosenthal.sets import inside, large_set

Face = Callable[[Array, Array, Array], Array]  # log P(beyond it | σθ², σe², μ)
MOVES = [(-20, 20)] * 3  # how far to search, in log σθ², log σe² and μ's standard deviations


def mean_square_score(K: float, square: Array, variance: Array, level: float) -> Array:
    """z with P(mean of K squared normals ≤ level) ≈ Φ(z): the saddlepoint approximation.

    The normals have this variance, and `square` is the average of their squared means.
    """
    tilt = 2 * level / (variance + np.sqrt(variance**2 + 4 * square * level))
    rate = np.maximum(tilt - 1 - np.log(tilt), 0) + square / variance * (tilt - 1) ** 2
    root = np.sqrt(K * rate)
    score = np.abs(tilt - 1) * np.sqrt(K * (0.5 + square / variance * tilt))
    central = root < 1e-4
    root, score = np.where(central, 1, root), np.where(central, 1, score)
    return np.where(central, 0, np.sign(tilt - 1) * (root + np.log(score / root) / root))


def distant_mean(design: BalancedSummary, limit: float) -> Face:
    """|t| > limit."""

    def face(between: Array, within: Array, mu: Array) -> Array:
        _, u, v = effect_conditional(design.J, between, within)
        sides = [(sign * u * mu - limit) / np.sqrt(v / design.K) for sign in (-1, 1)]
        return np.logaddexp(*log_ndtr(sides))

    return face


def large_set_faces(design: BalancedSummary) -> list[Face]:
    """The ways out of R*: r too small, s too large, and t too far where s does not rule it out."""
    (K, J, v1, v2), (low, high) = design, large_set(design)

    def small_r(between: Array, within: Array, mu: Array) -> Array:
        w, _, v = effect_conditional(J, between, within)
        return log_ndtr(mean_square_score(K, w**2 * (v2 + mu**2), v, low[0]))

    def large_s(between: Array, within: Array, mu: Array) -> Array:
        _, u, v = effect_conditional(J, between, within)
        return log_ndtr(-mean_square_score(K, u**2 * (v2 + mu**2), v, high[1] - v1))

    far = [distant_mean(design, high[2])] if v1 + high[2] ** 2 < high[1] else []
    return [small_r, large_s, *far]


def _folded(log_function: Callable[[Array], Array], points: Array) -> Array:
    """Fold the last coordinate, μ, about 0: a peak and its mirror image become one."""
    both = np.logaddexp(log_function(points), log_function(points * [1, 1, -1]))
    return np.where(points[:, 2] >= 0, both, -np.inf)


def log_posterior_outside(
    posterior: Posterior, faces: list[Face], rng: np.random.Generator
) -> float:
    """log a: the posterior probability of lying beyond any of these faces."""
    model, anchor = posterior.model, posterior.mesh.anchor

    def integrand(face: Face, points: Array) -> Array:
        x, z, mu = points[:, 0], points[:, 1], np.sinh(points[:, 2])
        ratio = at_ratio(model, x, anchor)
        between, within = np.exp(log_variances(ratio, z))
        mean, variance = mu_given_variances(model, between, within)
        log_mu = (np.log((1 + mu**2) / (math.tau * variance)) - (mu - mean) ** 2 / variance) / 2
        return log_density(model, ratio, z) + log_mu + face(between, within, mu)

    parts = []
    for face in faces:
        folded = partial(_folded, partial(integrand, face))
        parts.append(
            log_integral(folded, find_peak(folded, [(-30, 30), (-5, 30), (0, 12)], rng), rng)
        )
    return min(0.0, float(logsumexp(parts)) - log_normaliser(nodes(posterior, moments=0, order=2)))


def _one_step(model: Model, face: Face, starts: Array, moves: Array) -> Array:
    """The integrand of leaving from these points. Moves are relative to the conditional laws."""
    (K, J, _, _), prior = design_of(model), model.prior
    r, s, t = np.moveaxis(starts, -1, 0)
    between = (r + 2 * prior.between.scale / K) * np.exp(moves[:, 0])
    within = (s + 2 * prior.within.scale / (K * J)) * np.exp(moves[:, 1])
    reach = np.sqrt(1 / (1 / r + 1 / (K * prior.mu_variance)))
    parameters = np.stack([between, within, t + reach * moves[:, 2]], axis=-1)
    density = sum(log_factors(model, as_states(design_of(model), starts), parameters))
    return density + np.log(reach) + face(*parameters.T)


def log_escape_from(model: Model, face: Face, start: Array, rng: np.random.Generator) -> float:
    """The log chance of crossing a face in one step from one point."""
    integrand = partial(_one_step, model, face, start)
    return log_integral(integrand, find_peak(integrand, MOVES, rng), rng)


def log_escape(model: Model, rng: np.random.Generator) -> float:
    """log b: for each face of R*, the chance of crossing it from the worst start found; added."""
    design, parts = design_of(model), []

    def joint(face: Face, points: Array) -> Array:
        return _one_step(model, face, point_in_large_set(design, points[:, :3]), points[:, 3:])

    corners = point_in_large_set(design, np.array([[0, 0, 1], [0, 1, 1], [0, 0, 0.5]]))
    tried = list(corners)
    for face in large_set_faces(design):
        cube, move = np.split(find_peak(partial(joint, face), [(0, 1)] * 3 + MOVES, rng), 2)
        tried.append(point_in_large_set(design, cube))
        found = [log_integral(partial(_one_step, model, face, tried[-1]), move, rng)]
        if found[0] > -30:  # with few groups the highest peak need not have the most mass
            found += [log_escape_from(model, face, corner, rng) for corner in corners]
        parts.append(max(found))
    # The search fixes log b only to about 1e-11·K, which is no use if b is in fact near 1. Count.
    left = max(np.mean(~inside(large_set(design), paths(model, x, 2000, 1, rng))) for x in tried)
    return min(0.0, max(float(logsumexp(parts)), math.log(left) if left > 0.25 else -math.inf))
