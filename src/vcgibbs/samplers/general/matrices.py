"""The moves of one iteration, as the sparse matrices that compiled code reads.

Each direction of each move is one *draw*. Let τ be the precisions: 1/v for each variance v in the
state, and the entries of each covariance's inverse. Given them, a move's draws z are normal, with a
log density of

    − z′(Σ τ_v A_v)z / 2  −  z′(Σ τ_v H_v) state.

A and H do not depend on the state, and are found here, once.
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from vcgibbs.compiled import records
from vcgibbs.errors import InputError
from vcgibbs.model.data import Array
from vcgibbs.samplers.general.directions import Directions, MeetingPlan
from vcgibbs.samplers.general.system import System

MOST_DENSE = 3000  # draws of one block that all depend on each other


class Sparse(NamedTuple):
    """A matrix by rows. Unsigned indices spare compiled code a test of their sign."""

    starts: Array
    columns: Array
    values: Array


class CholeskyPattern(NamedTuple):
    """The entries of L, where LL′ = Σ τ_v A_v, that are not 0. They are numbered column by column.

    Attributes:
        starts: Each column's first entry, which is that on the diagonal.
        rows: Each entry's row.
        a: A, with a row for each entry and a column for each precision.
        left: The entries to the left of the diagonal, row by row. Row j has those from
            `left_starts[j]` on, and `left_stops` has the end of the column of each.
    """

    starts: Array
    rows: Array
    a: Sparse
    left: Array
    left_starts: Array
    left_stops: Array


class Moves(NamedTuple):
    """What a chain needs to make them.

    Attributes:
        edges: Move m has the draws `edges[m]:edges[m + 1]`.
        directions, h: D′ and H, each with a row a draw.
        h_precisions: For each entry of H, the precision that multiplies it.
        variances: The first so many components of a state have their reciprocals as precisions.
        products: The rest of the precisions, as in a ScaledModel.
    """

    edges: Array
    directions: Sparse
    h: Sparse
    h_precisions: Array
    cholesky: CholeskyPattern
    variances: int
    products: Array


class MoveCoupling(NamedTuple):
    """What a pair needs besides.

    Attributes:
        coordinates, forced: As in a MeetingPlan.
        mirrors: Orthonormal rows, with a column a draw, along which a twin's noise is reversed.
            Move m has the rows `mirror_edges[m]:mirror_edges[m + 1]`.
    """

    coordinates: Sparse
    forced: Array
    mirrors: Sparse
    mirror_edges: Array


class DrawNoise(NamedTuple):
    """The law of one draw's noise: standard normal, or else χ, which with no freedom is 0."""

    is_normal: bool
    freedom: float


def unsigned(values: Sequence[int] | Array) -> Array:
    return np.asarray(values, dtype=np.uint32)


def by_rows(matrix: sparse.sparray) -> Sparse:
    rows = sparse.csr_array(matrix)
    return Sparse(unsigned(rows.indptr), unsigned(rows.indices), rows.data.astype(float))


def _by_move(parts: Sequence[Directions]) -> list[list[Directions]]:
    return [list(move) for _, move in itertools.groupby(parts, key=lambda part: part.step)]


def _fill(system: System, move: Sequence[Directions]) -> sparse.sparray:
    """Where one move's L is not 0. Its parts are eliminated in turn, until one is dense."""
    if len(move) == 1 and move[0].factor is None:
        return sparse.coo_array(np.tri(move[0].size))
    if len(move) == 1:
        return sparse.eye_array(move[0].size)
    touched = abs(sparse.hstack([part.deviations for part in move], format="csc")).sign()
    rest = (touched.T @ system.link_pattern @ touched).tocsc()  # of what is still to be eliminated
    size, columns = rest.shape[0], []
    for part in move:
        count, left = part.size, rest.shape[0]
        if rest[:count, :count].nnz > count:
            if left > MOST_DENSE:
                raise InputError(
                    f"its block needs a dense matrix of {left:,} rows, and the limit is "
                    f"{MOST_DENSE:,}; use by_factor"
                )
            columns.append(sparse.csc_array(np.tri(size, left, left - size, dtype=bool)))
            break
        columns.append(sparse.vstack([sparse.csc_array((size - left, count)), rest[:, :count]]))
        rest = (rest[count:, count:] + rest[count:, :count] @ rest[:count, count:]).sign().tocsc()
    return sparse.hstack(columns, format="csc", dtype=float)


def _cholesky_pattern(
    fills: Sequence[sparse.sparray], a: Sequence[sparse.sparray]
) -> CholeskyPattern:
    factor = sparse.block_diag(fills, format="csc").sorted_indices()
    size, rows = factor.shape[0], factor.indices
    columns = np.repeat(np.arange(size), np.diff(factor.indptr))
    left = np.flatnonzero(rows > columns)
    left = left[np.argsort(rows[left], kind="stable")]
    return CholeskyPattern(
        starts=unsigned(factor.indptr),
        rows=unsigned(rows),
        a=by_rows(np.column_stack([each.tocsr().sorted_indices()[columns, rows] for each in a])),
        left=unsigned(left),
        left_starts=unsigned(np.searchsorted(rows[left], np.arange(size + 1))),
        left_stops=unsigned(factor.indptr[columns[left] + 1]),
    )


def make_moves(system: System, parts: Sequence[Directions]) -> Moves:
    """If τ_v multiplies the rows R_v by S_v, then A_v = (R_v D)′S_v D and H_v = (R_v D)′S_v."""
    deviations = sparse.hstack([part.deviations for part in parts], format="csr")
    a, h = [], []
    for left, right in system.forms:
        a.append((own := deviations[left].T) @ deviations[right])
        h.append(own @ system.rows[right])
    side_by_side = by_rows(sparse.hstack(h, format="csc"))
    precisions, components = np.divmod(side_by_side.columns, system.width)
    sizes = [sum(part.size for part in move) for move in _by_move(parts)]
    return Moves(
        edges=unsigned(np.cumsum([0, *sizes])),
        directions=by_rows(sparse.hstack([part.columns for part in parts]).T),
        h=side_by_side._replace(columns=unsigned(components)),
        h_precisions=precisions.astype(np.uint8),
        cholesky=_cholesky_pattern([_fill(system, move) for move in _by_move(parts)], a),
        variances=system.model.one_at + 1,
        products=unsigned(system.model.products),
    )


def make_coupling(system: System, parts: Sequence[Directions], plan: MeetingPlan) -> MoveCoupling:
    """A twin reverses the noise of the coefficients, and of the effects that they can imitate."""

    def mirrors(part: Directions) -> Array:
        """Those of a term all go with its first column, and span the draws of the others too."""
        if part.factor is None:
            return np.eye(part.size)
        is_first = part.first == system.effects[part.factor].start
        return system.confounded[part.factor].T if is_first else np.empty((0, 0))

    counts = [sum(len(mirrors(part)) for part in move) for move in _by_move(parts)]
    return MoveCoupling(
        coordinates=by_rows(plan.coordinates),
        forced=plan.forced,
        mirrors=by_rows(sparse.block_diag([sparse.coo_array(mirrors(part)) for part in parts])),
        mirror_edges=unsigned(np.cumsum([0, *counts])),
    )


def noise_laws(system: System, parts: Sequence[Directions], noise_free: bool) -> Array:
    """A DrawNoise for each draw.

    Of a vector of noise on a remainder, the part outside the copies in use has only a length. That
    goes in the next spare copy, as in Bartlett's decomposition of a Wishart matrix.

    The noise-free path keeps only those lengths. If there is no remainder to hold them, it keeps
    the noise of each effect instead.
    """
    remainders, found = system.layout.remainders, []
    in_use = [len(system.firsts_of(remainder)) for remainder in remainders]
    for part in parts:
        laws = records(DrawNoise, [DrawNoise(True, 0.0)]).repeat(part.size)
        if noise_free and (remainders or part.factor is None):
            laws.is_normal = False
        for i, remainder in enumerate(remainders):
            if part.factor not in remainder.first:
                continue
            first = remainder.first[part.factor]
            laws.is_normal[first + in_use[i] : first + remainder.copies] = False
            if noise_free:
                laws.freedom[first + in_use[i]] = remainder.noise_free_dimensions
            else:
                laws.freedom[first + in_use[i]] = remainder.dimensions - in_use[i]
            in_use[i] += 1
        found += laws.tolist()
    return records(DrawNoise, found)
