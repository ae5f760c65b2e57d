"""A sampler's steps on a system, as the arrays that compiled code reads.

Each direction of each move is one *draw*. Given the variances v, a move's draws are normal with
precision Σ A_v / v and linear term −Σ H_v state / v. A and H are found here, once.
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from vcgibbs.errors import InputError
from vcgibbs.model.data import Array
from vcgibbs.samplers.general.directions import Closing, Part, closing_of, parts_of
from vcgibbs.samplers.general.system import System
from vcgibbs.samplers.steps import Step

VARIANCE, AUXILIARY, SCALE, MOVES = range(4)
NORMAL = -1.0  # in place of degrees of freedom
MOST_DENSE = 3000  # draws of one block that all depend on each other


class Sparse(NamedTuple):
    """A matrix by rows. Unsigned indices spare compiled code a test of their sign."""

    starts: Array
    columns: Array
    values: Array


class Moves(NamedTuple):
    """The moves of one iteration. Draws `edges[m]:edges[m + 1]` are those of move m.

    Attributes:
        directions, gradients, gaps: D′, H and `Closing.gaps`, each with a row a draw.
        variances: The v of each entry of `gradients`.
        mirrors: Orthonormal rows, along which a twin's noise is reversed. Move m has the rows
            `mirror_edges[m]:mirror_edges[m + 1]`.
        freedom: Each draw's noise is NORMAL, or a χ variate with this many degrees of freedom. A
            second row is for the noise-free path.
        starts, rows: The entries of each column of the Cholesky factor, the diagonal first.
        precisions: A, with a row for each of those entries and a column for each variance.
        left_starts, left, left_ends: The entries in each row of the factor, left of the diagonal,
            and where the column of each ends.
    """

    edges: Array
    directions: Sparse
    gradients: Sparse
    variances: Array
    gaps: Sparse
    forced: Array
    mirrors: Sparse
    mirror_edges: Array
    freedom: Array
    starts: Array
    rows: Array
    precisions: Sparse
    left_starts: Array
    left: Array
    left_ends: Array


class Program(NamedTuple):
    """One iteration.

    Attributes:
        steps: A row (kind, variance, first, last, note, meets) a step. MOVES is a run of the moves
            first:last, and notes the variances that it reads as bits. SCALE multiplies components
            first:last of a state, and notes whether later moves can shut any gap in those. A pair
            tries to meet in the steps where it must, and shares its noise in the others.
        laws, counts: Each variance's prior, and how many deviations have it.
        rows, edges: The system's.
        products: The upper triangle of the residual sum of squares as a quadratic form in the
            state, if the rows far outnumber the effects; and otherwise empty.
        settled: For each component of a state, the step after which a pair can have it equal.
        remainders: A row (factors, copies, each factor's first copy in a state) for each.
        noise_free: Variances take their modes, and noise has a fixed length.
    """

    steps: Array
    laws: Array
    counts: Array
    rows: Sparse
    edges: Array
    products: Sparse
    moves: Moves
    settled: Array
    remainders: Array
    noise_free: bool = False


def _unsigned(values: Array) -> Array:
    return np.asarray(values, dtype=np.uint32)


def _by_rows(matrix: sparse.sparray) -> Sparse:
    rows = sparse.csr_array(matrix)
    return Sparse(_unsigned(rows.indptr), _unsigned(rows.indices), rows.data.astype(float))


def _products(system: System) -> Sparse:
    data = system.data
    if data.shape[0] > 2 * system.width:
        full = data.T @ data
        return _by_rows(sparse.triu(full) + sparse.triu(full, 1))
    return Sparse(_unsigned(np.zeros(1)), _unsigned(np.empty(0)), np.empty(0))


def _freedom(system: System, parts: Sequence[Part], noise_free: bool) -> Array:
    """Of a vector of noise on a remainder, the part outside the copies in use has only a length.

    That goes in the next spare copy, as in Bartlett's decomposition of a Wishart matrix.
    """
    remainders, found = system.layout.remainders, []
    used = [len(each.first) for each in remainders]
    for part in parts:
        silent = noise_free and (part.factor is None or bool(remainders))
        found.append(np.full(part.directions.shape[1], 0.0 if silent else NORMAL))
        for i, (first, copies, dimensions, whole) in enumerate(remainders):
            if part.factor in first:
                spare = found[-1][first[part.factor] + used[i] : first[part.factor] + copies]
                spare[:] = 0
                spare[0] = whole if noise_free else dimensions - used[i]
                used[i] += 1
    return np.concatenate(found)


def _with_fill(block: Sequence[Part]) -> sparse.sparray:
    """Where the Cholesky factor of one move's precision is not 0."""
    if len(block) == 1:
        count = block[0].directions.shape[1]
        return (
            sparse.coo_array(np.tri(count)) if block[0].factor is None else sparse.eye_array(count)
        )
    reach = abs(sparse.hstack([part.deviations for part in block], format="csc")).sign()
    rest = (reach.T @ reach).tocsc()
    size, columns = rest.shape[0], []
    for part in block:
        count, left = part.directions.shape[1], rest.shape[0]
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


def _mirrors(system: System, part: Part) -> Array:
    if part.factor is None:
        return np.eye(part.directions.shape[1])
    return system.confounded[part.factor].T


def _moves(system: System, parts: Sequence[Part], closing: Closing) -> Moves:
    blocks = [list(each) for _, each in itertools.groupby(parts, key=lambda part: part.step)]
    patterns = [_with_fill(block) for block in blocks]
    factor = sparse.block_diag(patterns, format="csc").sorted_indices()
    size = factor.shape[0]
    column = np.repeat(np.arange(size), np.diff(factor.indptr))
    deviations = sparse.hstack([part.deviations for part in parts], format="csr")
    own = [deviations[rows] for rows in system.all_rows]
    slopes = [each.T @ rows for each, rows in zip(own, system.by_variance, strict=True)]
    gradients = sparse.hstack(slopes, format="csc").tocsr()
    variances, components = np.divmod(gradients.indices, system.width)
    products = [(each.T @ each).tocsr() for each in own]
    precisions = np.column_stack(
        [each.sorted_indices()[column, factor.indices] for each in products]
    )
    mirrors = [[_mirrors(system, part) for part in block] for block in blocks]
    left = np.flatnonzero(factor.indices > column)
    left = left[np.argsort(factor.indices[left], kind="stable")]
    return Moves(
        _unsigned(np.cumsum([0, *(each.shape[0] for each in patterns)])),
        _by_rows(sparse.hstack([part.directions for part in parts]).T),
        _by_rows(gradients)._replace(columns=_unsigned(components)),
        variances.astype(np.uint8),
        _by_rows(closing.gaps),
        closing.forced,
        _by_rows(sparse.block_diag([sparse.coo_array(x) for each in mirrors for x in each])),
        _unsigned(np.cumsum([0, *(sum(map(len, each)) for each in mirrors)])),
        np.stack([_freedom(system, parts, noise_free) for noise_free in (False, True)]),
        _unsigned(factor.indptr),
        _unsigned(factor.indices),
        _by_rows(precisions),
        _unsigned(np.searchsorted(factor.indices[left], np.arange(size + 1))),
        _unsigned(left),
        _unsigned(factor.indptr[column[left] + 1]),
    )


def _reads(system: System, parts: Sequence[Part]) -> set[int]:
    """The variances on which the law of these moves depends."""
    rows = np.concatenate([part.deviations.indices for part in parts])
    return set(np.flatnonzero(np.histogram(rows, system.edges - 0.5)[0]).tolist())


def variance_of(system: System, step: Step) -> int:
    """The position in a state of the variance that a step draws."""
    return step.factors[0] if step.factors else system.model.within


def _table(system: System, steps: Sequence[Step], parts: Sequence[Part], closing: Closing) -> Array:
    """`Program.steps`, with one more column: the position of each row's last step."""
    model, table, moves = system.model, [], 0
    first_forced = closing.steps[closing.forced].min(initial=len(steps))
    mixing = model.student  # its variance is drawn once, before the first moves that read it
    runs = itertools.groupby(range(len(steps)), lambda i: (steps[i].is_move, i >= first_forced))
    for (is_move, meets), run in runs:
        positions = list(run)
        if is_move:
            read = _reads(system, [part for part in parts if part.step in positions])
            if mixing and model.mixing in read:
                table.append([VARIANCE, model.mixing, 0, 0, 0, 0, -1])
                mixing = False
            bits = sum(1 << v for v in read)
            table.append([MOVES, 0, moves, moves + len(positions), bits, meets, positions[-1]])
            moves += len(positions)
        for i in () if is_move else positions:
            v = variance_of(system, steps[i])
            if steps[i].kind == "scale":
                effects = system.effects[v]
                free = not closing.gaps[closing.steps < i][:, effects].nnz
                table.append([SCALE, v, effects.start, effects.stop, free, 0, i])
            else:
                kind = AUXILIARY if steps[i].kind == "auxiliary" else VARIANCE
                table.append([kind, v, 0, 0, 0, 0, i])
    needed = -1 * closing.forced.any().item()  # as bits, the variances that must be equal
    for row in reversed(table):
        kind, v, _, _, note, meets, _ = row
        if kind == MOVES:
            needed |= note * int(meets)
        else:
            row[5] = needed >> v & 1
            needed = needed | 1 << v if kind == SCALE and not note else needed & ~(1 << v)
    return np.array(table, dtype=np.int64)


def make_program(system: System, steps: Sequence[Step], complete: bool) -> Program:
    """Steps that are not `complete` only prepare a start, so that pairs cannot meet under them."""
    model = system.model
    parts = [x for i, step in enumerate(steps) if step.is_move for x in parts_of(system, i, step)]
    none = np.zeros(sum(part.directions.shape[1] for part in parts), dtype=bool)
    closing = Closing(
        sparse.csr_array((len(none), system.width)),
        none,
        none.astype(int),
        np.full(system.width, -1),
    )
    closing = closing_of(system, parts) if complete else closing
    table = _table(system, steps, parts, closing)
    settled = np.searchsorted(np.maximum.accumulate(table[:, -1]), closing.settled)
    remainders = np.zeros((len(system.layout.remainders), 2 + model.within), dtype=np.int64)
    for row, (first, copies, *_) in zip(remainders, system.layout.remainders, strict=True):
        places = [system.effects[f].start + at for f, at in first.items()]
        row[: 2 + len(places)] = len(places), copies, *places
    return Program(
        np.ascontiguousarray(table[:, :-1]),
        np.array(model.variance_laws, dtype=float),
        model.counts,
        _by_rows(system.rows),
        _unsigned(system.edges),
        _products(system),
        _moves(system, parts, closing),
        np.where(closing.settled < 0, -1, settled),
        remainders,
    )


def _only(program: Program, steps: Array) -> Program:
    return program._replace(steps=steps, settled=np.full_like(program.settled, -1))


def moves_alone(program: Program) -> Program:
    """With the variances held, and a pair's noise shared."""
    steps = program.steps[program.steps[:, 0] == MOVES]
    steps[:, -1] = 0
    return _only(program, steps)


def variances_read_first(program: Program) -> Program:
    """Draws of the variances that an iteration reads before it has drawn them."""
    within, needed, drawn = len(program.counts) - 2, 0, 0
    for kind, v, _, _, note, _ in program.steps.tolist():
        read = {VARIANCE: 0, AUXILIARY: 1 << v, SCALE: 1 << v | 1 << within, MOVES: note}[kind]
        needed |= read & ~drawn
        drawn |= (kind != MOVES) << v
    steps = [[VARIANCE, v, 0, 0, 0, 0] for v in range(within + 1) if (needed & drawn) >> v & 1]
    return _only(program, np.array(steps, dtype=np.int64).reshape(-1, program.steps.shape[1]))
