"""Coordinates of a state in which the posterior is roughly normal, and distances in them."""

import itertools
import math
from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from vcgibbs.model.data import Array
from vcgibbs.model.parameters import ONE
from vcgibbs.samplers.general.model import ScaledModel
from vcgibbs.samplers.general.system import System

MOST_COEFFICIENTS = 8  # that are features by themselves: a set learned from more would be noise
TINY = 1e-300


def _row_products(first: Array, second: Array) -> Array:
    return np.einsum("ij,ij->i", first, second)


def feature_map(system: System, centre: Array, slow: Array) -> Callable[[Array], Array]:
    """A function from states, a row each, to their features, a row each feature.

    `centre` is a state at the posterior's centre, and `slow` has the coordinates that twins mirror.
    Logarithms and arcsinh keep a far start from swamping the rest.
    """
    model, data = system.model, system.data
    z = [data[:, effects] for effects in system.effects]
    basis, triangle = np.linalg.qr(system.x)
    by_column = [[data[:, own] for own in system.columns_of(f)] for f in model.factors]
    along_basis = [np.array([each.T @ basis for each in own]) for own in by_column]
    loads = np.vstack(
        [np.einsum("iln,jln->ijn", x, x).reshape(-1, len(triangle)) for x in along_basis]
    )

    def fit_variances(states: Array) -> Array:
        """Those of the least squares coefficients in that basis."""
        roots = [term.root(states) for term in model.terms]
        entries = [(first * second).sum(axis=0) for x in roots for first in x for second in x]
        return np.column_stack(entries) @ loads + states[:, [model.within_at]]

    usual_variances = fit_variances(centre[None])[0]
    # Along X's first column, and one more for each slope.
    slopes = sum(column != ONE for term in model.terms for column in term.columns)
    mean_residual = data.T @ basis[:, : 1 + slopes]

    unfitted = -data[:, [model.one_at]].toarray()
    unfitted -= basis @ (basis.T @ unfitted)
    # By column: the patterns of effects that follow their mean, and the unfitted data.
    patterns = [[z.T @ np.hstack([basis[:, :1], unfitted]) for z in own] for own in by_column]
    for term, ones, own in zip(model.terms, system.layout.ones, patterns, strict=True):
        for each in own:
            if term.has_slopes:
                each[:, 0] = ones
            each /= np.maximum(np.linalg.norm(each, axis=0), TINY)
    coarse_first = sorted(model.factors, key=lambda f: model.counts[f])
    overlaps = {(f, g): z[f].T @ z[g] for f, g in itertools.combinations(coarse_first, 2)}

    def of_parameters(states: Array) -> list[Array]:
        """The covariances, and the coefficients' errors: together, singly, and in the fit."""
        errors = (states - centre)[:, model.coefficients] @ triangle.T
        return [
            np.log(states[:, model.variances]),
            model.scores(states),
            np.log1p(np.square(errors) @ (1 / usual_variances)),
            np.arcsinh(errors / np.sqrt(fit_variances(states)))[:, :MOST_COEFFICIENTS],
            np.arcsinh(states @ mean_residual / np.sqrt(states[:, [model.within_at]])),
        ]

    def of_effects(states: Array) -> list[Array]:
        """Effects can lag far behind the parameters. Here are their products with all else."""
        effects, found = [], []
        for f, term in enumerate(model.terms):
            effects.append(term.standardised(states, states[:, system.effects[f]]))
            own = np.hsplit(effects[f], term.width)
            for column, pattern in zip(own, patterns[f], strict=True):
                found.append(np.log(_row_products(column, column) / model.counts[f] + TINY))
                found.append(np.arcsinh(column @ pattern))
            for first, second in itertools.combinations(own, 2):
                found.append(np.arcsinh(_row_products(first, second) / model.counts[f]))
        for (f, g), overlap in overlaps.items():
            totals = (overlap @ effects[g].T).T  # of g's effects, over each level of f
            found.append(
                np.arcsinh(_row_products(totals, effects[f]) / model.counts[model.within_at])
            )
            found.append(np.log(_row_products(totals, totals) + TINY))
        return found

    def features(states: Array) -> Array:
        found = of_parameters(states) + of_effects(states)
        if len(slow) > 0:
            found.append(np.log1p(np.square((states - centre) @ slow.T).sum(axis=1)))
        return np.column_stack(found).T

    return features


def separation_map(
    system: System, centre: Array, covariance: Array
) -> Callable[[Array, Array], Array]:
    """A function from two noise-free paths to their distance apart, in posterior deviations.

    It adds the gap between the log pivots and the scores, whose posterior has this covariance, to
    that between the locations' errors from their means given those. A remainder holds only noise,
    and adds the gap between the cross-products of its standardised deviations.
    """
    model, remainders = system.model, system.layout.remainders
    has_data = np.arange(system.width) >= model.coefficients.start  # the locations, less remainders
    for remainder in remainders:
        for first in system.firsts_of(remainder):
            has_data[first : first + remainder.copies] = False
    columns = system.rows[:, has_data].T.tocsr()
    precision = columns @ system.row_precision(centre) @ columns.T
    remainder_rows = [system.rows_of(each) for each in remainders]
    scales = precision.diagonal()[:, None] ** -0.5
    # The ridge keeps rounding from making the matrix singular.
    scaled = precision * scales * scales.T + 1e-15 * sparse.eye_array(len(scales))
    solve = splu(scaled.tocsc(), "MMD_AT_PLUS_A", 0.0, options={"SymmetricMode": True}).solve
    whitener = np.linalg.inv(np.linalg.cholesky(covariance))

    def separations(path: Array, other: Array) -> Array:
        logs = np.log(path[:, model.variances] / other[:, model.variances])
        total = np.square(whitener @ np.hstack([logs, model.scores(path) - model.scores(other)]).T)
        both = [(system.rows @ states.T, states) for states in (path, other)]
        # The gradient of the log density in the locations is their precision times their errors.
        gap = np.subtract(*(scales * (columns @ system.weighted(*each)) for each in both))
        total = total.sum(axis=0) + np.abs((gap * solve(gap)).sum(axis=0))
        standardised = [system.standardised(*each) for each in both]
        for remainder, rows in zip(remainders, remainder_rows, strict=True):
            gap = np.subtract(*(np.einsum("rcs,rds->cds", x[rows], x[rows]) for x in standardised))
            total += np.square(gap).sum(axis=(0, 1)) / (2 * remainder.noise_free_dimensions)
        return np.sqrt(total)

    return separations


def nudge(model: ScaledModel, centre: Array, spreads: Array) -> Array:
    """Parameters near the centre, off it by a different amount in each.

    `spreads` are standard deviations: of the log pivots, the scores and the coefficients.
    """
    variances, count = model.variances, len(centre) - len(model.means)
    pattern = np.cos(math.e * np.arange(len(centre)) + 0.5)
    # A tenth of the widest variance's own size, or 1e5 deviations if that is less. With 1e20
    # levels rounding is 1e-5 deviations, which after a smaller nudge would show in the rate.
    changes = pattern * min(1e5, 0.1 / spreads[:count].max()) * spreads
    state = model.states_of(centre, model.coefficients.stop)
    scores = model.scores(state) + changes[len(variances) : count]
    state[variances] += changes[: len(variances)] * state[variances]
    model.set_scores(state, scores)
    return np.r_[model.values(state)[:count], centre[count:] + changes[count:]]
