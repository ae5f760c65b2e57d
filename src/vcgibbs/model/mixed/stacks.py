"""Algebra on stacks of small matrices.

Rows and columns are the first two axes, so that each loop over a small matrix is vectorised over
all the levels and points that follow.
"""

import numpy as np
from scipy import sparse

from vcgibbs.model.data import Array
from vcgibbs.model.groupings import Matrix


def transposed(matrices: Array) -> Array:
    return matrices.swapaxes(0, 1)


def times(first: Array, second: Array) -> Array:
    """The matrix products. The axes after the first two broadcast."""
    product = first[:, 0, None] * second[0]
    for k in range(1, len(second)):
        product += first[:, k, None] * second[k]
    return product


def exchange(matrices: Array, count: int) -> Array:
    """Gauss and Jordan's steps on the first pivots, in place. Returns the pivots.

    [[A, b], [b′, c]] becomes [[A⁻¹, A⁻¹b], [−b′A⁻¹, c − b′A⁻¹b]], and the same steps undo that.
    """
    pivots = np.empty((count, *matrices.shape[2:]))
    for k in range(count):
        pivots[k], matrices[k, k] = matrices[k, k], 1
        matrices[k] /= pivots[k]
        for i in (*range(k), *range(k + 1, len(matrices))):
            multiple = matrices[i, k].copy()
            matrices[i, k] = 0
            matrices[i] -= multiple * matrices[k]
    return pivots


def invert_one_plus(matrices: Array) -> Array:
    """Replace each M, symmetric with no negative eigenvalue, by (I + M)⁻¹. Returns det(I + M)."""
    for k in range(len(matrices)):
        matrices[k, k] += 1
    pivots = exchange(matrices, len(matrices))
    return pivots.prod(0) if len(pivots) > 1 else pivots[0]


def summed(ascent: Matrix, matrices: Array) -> Array:
    """Apply a sparse matrix to the levels, which are the third of four axes."""
    return np.array([[ascent @ entry for entry in row] for row in matrices])


def placed(matrices: Array, targets: Array | None = None) -> Matrix:
    """One sparse matrix from a stack indexed (row, column, level), in the layout of `by_level`.

    It is block diagonal; or with `targets`, each level's rows are added to those of its target.
    """
    rows, columns, levels = matrices.shape
    targets = np.arange(levels) if targets is None else targets
    count = targets.max() + 1
    places = np.tile((targets[:, None] + count * np.arange(rows)).ravel(), columns)
    starts = rows * np.arange(columns * levels + 1)
    entries = matrices.transpose(1, 2, 0).ravel()
    return sparse.csc_array((entries, places, starts), (rows * count, columns * levels))
