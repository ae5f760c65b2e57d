"""Coordinates of a state in which the posterior is roughly normal, and distances in them."""

import itertools
import math
from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from vcgibbs.model.data import Array
from vcgibbs.samplers.general.layout import Remainder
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
    # The variance of the least squares coefficients in that basis, for each unit of each variance.
    loads = np.array(
        [*(np.square(each.T @ basis).sum(axis=0) for each in z), np.ones(len(triangle))]
    )
    usual_variances = centre[: model.within + 1] @ loads
    mean_residual = data.T @ basis[:, :1]  # along X's first column

    unfitted = -data[:, [model.one]].toarray()
    unfitted -= basis @ (basis.T @ unfitted)
    # By factor: the patterns of effects that follow X's first column, and the unfitted data.
    patterns = [each.T @ np.hstack([basis[:, :1], unfitted]) for each in z]
    patterns = [each / np.maximum(np.linalg.norm(each, axis=0), TINY) for each in patterns]
    coarse_first = sorted(model.factors, key=lambda f: model.counts[f])
    overlaps = {(f, g): z[f].T @ z[g] for f, g in itertools.combinations(coarse_first, 2)}

    def of_parameters(states: Array) -> list[Array]:
        """The log variances, and the coefficients' errors: together, singly, and in the fit."""
        variances = states[:, : model.within + 1]
        errors = (states - centre)[:, model.coefficients] @ triangle.T
        return [
            np.log(states[:, model.variances]),
            np.log1p(np.square(errors) @ (1 / usual_variances)),
            np.arcsinh(errors / np.sqrt(variances @ loads))[:, :MOST_COEFFICIENTS],
            np.arcsinh(states @ mean_residual / np.sqrt(states[:, [model.within]])),
        ]

    def of_effects(states: Array) -> list[Array]:
        """Effects can lag far behind the parameters. Here are their products with all else."""
        effects = [states[:, system.effects[f]] / np.sqrt(states[:, [f]]) for f in model.factors]
        found = []
        for f in model.factors:
            found.append(np.log(_row_products(effects[f], effects[f]) / model.counts[f] + TINY))
            found.append(np.arcsinh(effects[f] @ patterns[f]))
        for (f, g), overlap in overlaps.items():
            totals = (overlap @ effects[g].T).T  # of g's effects, over each level of f
            found.append(np.arcsinh(_row_products(totals, effects[f]) / model.counts[model.within]))
            found.append(np.log(_row_products(totals, totals) + TINY))
        return found

    def features(states: Array) -> Array:
        found = of_parameters(states) + of_effects(states)
        if len(slow) > 0:
            found.append(np.log1p(np.square((states - centre) @ slow.T).sum(axis=1)))
        return np.column_stack(found).T

    return features


def _remainder_products(system: System, remainder: Remainder, states: Array) -> Array:
    """Of its copies' deviations over their standard deviations, at unit posterior variance."""
    firsts = np.array([system.effects[f].start + at for f, at in remainder.first.items()])
    effects = states[:, firsts[:, None] + np.arange(len(firsts))]  # indexed (state, factor, copy)
    residuals = system.lengths[firsts] @ effects
    deviations = np.hstack([effects, residuals[:, None]])
    deviations /= np.sqrt(states[:, [*remainder.first, system.model.within], None])
    return deviations.mT @ deviations / np.sqrt(2 * remainder.noise_free_dimensions)


def separation_map(
    system: System, centre: Array, covariance: Array
) -> Callable[[Array, Array], Array]:
    """A function from two noise-free paths to their distance apart, in posterior deviations.

    It adds the gap between the log variances, whose posterior has this covariance, to that between
    the locations' errors from their means given the variances. A remainder holds only noise, and
    adds the gap between its cross-products.
    """
    model, row_variances = system.model, system.row_variances
    has_data = np.arange(system.width) >= model.coefficients.start  # the locations, less remainders
    for remainder in system.layout.remainders:
        for f, at in remainder.first.items():
            first = system.effects[f].start + at
            has_data[first : first + remainder.copies] = False
    columns = system.rows[:, has_data].T.tocsr()
    precision = columns @ sparse.diags_array(1 / centre[row_variances]) @ columns.T
    scales = precision.diagonal()[:, None] ** -0.5
    # The ridge keeps rounding from making the matrix singular.
    scaled = precision * scales * scales.T + 1e-15 * sparse.eye_array(len(scales))
    solve = splu(scaled.tocsc(), "MMD_AT_PLUS_A", 0.0, options={"SymmetricMode": True}).solve
    whitener = np.linalg.inv(np.linalg.cholesky(covariance))

    def gradient(states: Array) -> Array:
        """Of the log density in the locations: their precision times their errors."""
        return scales * (columns @ (system.rows @ states.T / states.T[row_variances]))

    def separations(path: Array, other: Array) -> Array:
        logs = whitener @ np.log(path[:, model.variances] / other[:, model.variances]).T
        gap = gradient(path) - gradient(other)
        total = np.square(logs).sum(axis=0) + np.abs((gap * solve(gap)).sum(axis=0))
        for each in system.layout.remainders:
            own, others = (_remainder_products(system, each, x) for x in (path, other))
            total += np.square(own - others).sum(axis=(1, 2))
        return np.sqrt(total)

    return separations


def nudge(centre: Array, spreads: Array, variances: int) -> Array:
    """Parameters near the centre, off it by a different amount in each.

    The first few are variances, and their `spreads` are standard deviations of the logarithm.
    """
    pattern = np.cos(math.e * np.arange(len(centre)) + 0.5)
    # A tenth of the widest variance's own size, or 1e5 deviations if that is less. With 1e20
    # levels rounding is 1e-5 deviations, which after a smaller nudge would show in the rate.
    changes = pattern * min(1e5, 0.1 / spreads[:variances].max()) * spreads
    changes[:variances] *= centre[:variances]
    return centre + changes
