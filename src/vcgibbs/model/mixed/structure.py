"""The coordinates in which the posterior is found, and the user's parameters from them.

Inside, each term's columns have a mean square of 1, so that every variance is in the response's
units, and they are centred if their prior is. The terms' *coordinates* are every column's variance,
and then the odds of each term's partial correlations, as `covariance` defines them.
"""

import itertools
from typing import NamedTuple

import numpy as np
from scipy import linalg

from vcgibbs.model import covariance
from vcgibbs.model.covariance import CovarianceLaw, pairs
from vcgibbs.model.data import Array
from vcgibbs.model.design import Term
from vcgibbs.model.mixed.likelihood import eliminate
from vcgibbs.model.mixed.stacks import times, transposed


class Structure(NamedTuple):
    """By term: its number of columns; its law, if it has several; and the matrix that takes a
    level's effects to those of the columns as the user wrote them."""

    widths: tuple[int, ...]
    laws: tuple[CovarianceLaw | None, ...]
    to_user: tuple[Array, ...]

    @property
    def columns(self) -> int:
        return sum(self.widths)

    @property
    def correlations(self) -> int:
        return sum(len(pairs(width)) for width in self.widths)

    @property
    def places(self) -> list[tuple[slice, slice]]:
        """Of each term's variances and odds, among the coordinates."""
        counts = (len(pairs(width)) for width in self.widths)
        variances = itertools.pairwise(itertools.accumulate(self.widths, initial=0))
        odds = itertools.pairwise(itertools.accumulate(counts, initial=self.columns))
        return [(slice(*a), slice(*b)) for a, b in zip(variances, odds, strict=True)]

    def roots(self, coordinates: Array) -> list[Array]:
        """Each term's Cholesky factors, from coordinates along the first axis."""
        return [covariance.root_of(coordinates[v], coordinates[o]) for v, o in self.places]

    def coordinates_of(self, roots: list[Array]) -> Array:
        """The inverse of `roots`."""
        variances, odds = zip(*map(covariance.coordinates_of, roots), strict=True)
        return np.concatenate([*variances, *odds])

    def log_prior(self, coordinates: Array) -> Array | float:
        """The part that the terms with several columns add."""
        return sum(
            covariance.log_prior(law, coordinates[v], coordinates[o])
            for law, (v, o) in zip(self.laws, self.places, strict=True)
            if law
        )

    def as_written(self, roots: list[Array]) -> Array:
        """The user's variances and then correlations, along the first axis."""
        turned = [np.tensordot(*each, 1) for each in zip(self.to_user, roots, strict=True)]
        variances = [np.square(root).sum(1) for root in turned]
        return np.concatenate([*variances, *map(covariance.correlations_of, turned)])

    def to_written(self, coordinates: Array) -> Array:
        """The same, from coordinates."""
        if self.correlations:
            return self.as_written(self.roots(coordinates))
        return coordinates * np.square(self.to_user).reshape(-1, 1)

    def from_written(self, written: Array) -> Array:
        """The inverse of `to_written`; NaN where the correlations are impossible."""
        if not self.correlations:
            return written / np.square(self.to_user).reshape(-1, 1)
        roots = []
        for (v, o), to_user in zip(self.places, self.to_user, strict=True):
            matrix = np.repeat(np.eye(len(to_user))[..., None], written.shape[1], 2)
            for (i, j), correlation in zip(pairs(len(to_user)), written[o], strict=True):
                matrix[i, j] = matrix[j, i] = correlation
            root = np.sqrt(written[v])[:, None] * eliminate(matrix, len(matrix))[0]
            root = np.tensordot(np.linalg.inv(to_user), root, 1)
            roots.append(eliminate(times(root, transposed(root)), len(root))[0])
        return self.coordinates_of(roots)

    def log_jacobian(self, coordinates: Array, written: Array) -> Array | float:
        """Of the log coordinates, with respect to the user's log variances and Fisher's z."""
        total: Array | float = 0.0
        for width, (v, o) in zip(self.widths, self.places, strict=True):
            if width > 1:
                total += (width + 1) / 2 * np.log(written[v]).sum(0)
                total += np.log1p(-(written[o] ** 2)).sum(0)
                total -= covariance.log_jacobian(coordinates[v], coordinates[o])
        return total

    def effects_to_user(self, members: tuple[int, ...]) -> Array:
        return linalg.block_diag(*(self.to_user[i] for i in members))


def standardised(term: Term, centred: bool) -> tuple[Term, Array]:
    """The term as it is inside, and the matrix that takes its effects to the user's."""
    if term.values is None:
        return term, np.ones((1, 1))
    means = np.append(0, term.values[:, 1:].mean(0)) * centred
    sizes = np.sqrt(np.square(term.values - means).mean(0))
    return term._replace(values=(term.values - means) / sizes), _to_user(means, sizes)


def standardised_root(root: Array | None, centred: bool) -> tuple[Array | None, Array]:
    """The same, for columns that are known by their triangular root. The first is of ones."""
    if root is None:
        return None, np.ones((1, 1))
    means = np.append(0, root[0, 1:] / root[0, 0]) * centred
    to_user = _to_user(means, np.linalg.norm(root - root[:, :1] * means, axis=0) / root[0, 0])
    return root @ to_user, to_user


def _to_user(means: Array, sizes: Array) -> Array:
    to_user = np.diag(1 / sizes)
    to_user[0] -= means / sizes
    return to_user
