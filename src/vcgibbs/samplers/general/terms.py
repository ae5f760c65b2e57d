"""A random term as the engine holds it, and its covariance as components of a state.

Inside, a term's columns are orthonormal over the rows, so that neither the unit nor the origin of a
covariate costs any digits. No step's law depends on that choice.

A covariance is held as its precision M′D⁻¹M, where M is unit lower triangular. So M turns a level's
effects into independent deviations, whose variances D are the *pivots*. The entries of M below its
diagonal are the *links*. A term of one column has only a pivot, which is its variance.

Stacks of matrices have their rows and columns first.
"""

from typing import NamedTuple

import numpy as np

from vcgibbs.errors import InputError
from vcgibbs.model.covariance import CovarianceLaw, correlations_of, pairs
from vcgibbs.model.data import Array
from vcgibbs.model.design import Laws
from vcgibbs.model.mixed.likelihood import triangle_of
from vcgibbs.model.parameters import ONE, Parameter


class ScaledTerm(NamedTuple):
    """One term of a ScaledModel.

    Attributes:
        columns: Their names.
        places: A symmetric matrix of positions in a state: the pivots' on its diagonal, and the
            links' off it. The entries of the precision matrix are numbered in the same way.
        to_user: Takes a level's effects to those of the columns as they were written.
        law: The prior, if there are several columns, in the state's units.
        axes: Takes the effects of which that is the law to those inside.
    """

    columns: tuple[str, ...]
    places: Array
    to_user: Array
    law: CovarianceLaw | None
    axes: Array

    @property
    def width(self) -> int:
        return len(self.columns)

    @property
    def has_slopes(self) -> bool:
        return self.columns != (ONE,)

    @property
    def has_auxiliaries(self) -> bool:
        return self.law is not None and self.law.family == "huang-wand"

    @property
    def pivots(self) -> Array:
        return np.diag(self.places)

    def root(self, states: Array) -> Array:
        """The lower Cholesky factor of the covariance in each state."""
        root = np.zeros((self.width, self.width, *states.shape[:-1]))
        for k, places in enumerate(self.places):
            root[k, k] = np.sqrt(states[..., places[k]])
            for j in range(k):
                root[k] -= states[..., places[j]] * root[j]
        return root

    def set_root(self, states: Array, root: Array) -> None:
        """Give these states the covariance root · root′, for any square root."""
        upper = triangle_of(np.moveaxis(root, (1, 0), (-2, -1)))
        for k, places in enumerate(self.places):
            states[..., places[k]] = upper[..., k, k] ** 2
            left = upper[..., k].copy()
            for j in reversed(range(k)):
                states[..., places[j]] = link = -left[..., j] / upper[..., j, j]
                left += link[..., None] * upper[..., j]

    def standardised(self, states: Array, effects: Array) -> Array:
        """The term's effects in each state, made independent and of variance 1."""
        found, columns = effects.copy(), np.hsplit(effects, self.width)
        for k, own in enumerate(np.hsplit(found, self.width)):
            for j in range(k):
                own += states[:, [self.places[k, j]]] * columns[j]
            own /= np.sqrt(states[:, [self.places[k, k]]])
        return found

    def as_written(self, states: Array) -> tuple[Array, Array]:
        """The variances and the correlations of the user's columns, along the last axis."""
        root = np.tensordot(self.to_user, self.root(states), 1)
        return np.moveaxis(np.square(root).sum(1), 0, -1), np.moveaxis(correlations_of(root), 0, -1)

    def set_written(self, states: Array, variances: Array, correlations: Array) -> None:
        """The inverse of `as_written`."""
        root = np.zeros((self.width, self.width, *states.shape[:-1]))
        given = dict(zip(pairs(self.width), np.moveaxis(correlations, -1, 0), strict=True))
        for k in range(self.width):  # Cholesky's method, with a floor against rounding
            for j in range(k):
                root[k, j] = (given[j, k] - (root[k] * root[j]).sum(0)) / root[j, j]
            root[k, k] = np.sqrt(np.maximum(1 - np.square(root[k]).sum(0), np.finfo(float).eps))
        root *= np.sqrt(np.maximum(np.moveaxis(variances, -1, 0), 0))[:, None]
        self.set_root(states, np.tensordot(np.linalg.inv(self.to_user), root, 1))

    def least_unexplained(self, state: Array) -> float:
        """The least share of an effect's variance that those before it leave: 0 if singular.

        The user's effects count too, since states are made from their parameters.
        """
        roots = np.array([root := self.root(state), self.to_user @ root])
        left = np.diagonal(triangle_of(roots.mT), axis1=1, axis2=2)
        return float((left**2 / np.square(roots).sum(axis=2)).min())


def scaled_term(
    first: Parameter, places: Array, triangle: Array, means: Array, laws: Laws, unit: float
) -> ScaledTerm:
    """From its first variance, and its columns' means and the root of their mean cross-products."""
    to_user, law, axes = np.linalg.inv(triangle), None, triangle
    if first.covariance:
        given = laws[first.covariance]
        assert isinstance(given, CovarianceLaw)
        if given.family == "lkj":
            raise InputError(
                f"an LKJ prior gives the covariance of {first.factor} no exact Gibbs step; use "
                "huang-wand or inverse-wishart, or exact draws, which need no chain"
            )
        power = 1 if given.family == "huang-wand" else 2
        law = given._replace(scales=tuple(each / unit**power for each in given.scales))
        if law.centred:
            axes = triangle - np.outer(triangle[:, 0], np.append(0, means[1:]))
    return ScaledTerm(first.siblings, places, to_user, law, axes)
