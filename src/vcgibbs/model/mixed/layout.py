"""Any design's rows, reduced once to what the likelihood and the effects need.

A *chain* of factors, each nested in the next, can be eliminated level by level, at a cost linear in
the levels. The *rest* join X as columns Z, and leave a dense block. Within each level of the
chain's finest factor the rows are rotated, so that the chain's columns are 0 in all but a few.
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from vcgibbs.model.data import Array
from vcgibbs.model.design import Design, is_nested
from vcgibbs.model.groupings import (
    Grouping,
    Matrix,
    by_level,
    columns_of,
    groupings_of,
    level_bases,
)


class Layout(NamedTuple):
    """Those few rows, and the cross-products of all the others.

    Attributes:
        chain: Its factors, the finest first.
        parents: For each of them but the last, each level's level of the next.
        rest: The other factors. Z has each one's columns in turn, and for each column its levels.
        local: The chain's columns in the few rows, indexed (row, column, finest level).
        rows: [Z X y] in the same rows, in the order (row, finest level).
        within: The cross-products of [Z X y] in all the other rows.
    """

    chain: tuple[Grouping, ...]
    parents: tuple[Array, ...]
    rest: tuple[Grouping, ...]
    local: Array
    rows: Matrix
    within: Array

    @property
    def crossed_effects(self) -> int:
        """The number of columns of Z."""
        return sum(each.effects for each in self.rest)

    @property
    def widths(self) -> list[int]:
        """The number of columns of each factor of the chain."""
        return [len(each.term.columns) for each in self.chain]

    @property
    def ascents(self) -> list[Matrix]:
        """For each factor of the chain but the last, the matrix that sums over siblings."""
        return [by_level(parent, np.ones((1, len(parent)))) for parent in self.parents]


def longest_chain(groupings: Sequence[Grouping]) -> tuple[Grouping, ...]:
    """The chain with the most effects in all."""
    ordered = sorted(groupings, key=lambda each: -len(each.term.levels))
    places = range(len(ordered))
    pairs = itertools.combinations(places, 2)
    links = {(a, b) for a, b in pairs if is_nested(ordered[a].term, ordered[b].term)}
    subsets = (each for n in places for each in itertools.combinations(places, n + 1))
    chains = (each for each in subsets if links.issuperset(itertools.pairwise(each)))
    best = max(chains, key=lambda chain: sum(ordered[i].effects for i in chain))
    return tuple(ordered[i] for i in best)


def row_weights(design: Design) -> tuple[Array, float]:
    """Each row's precision times a typical variance, and that variance; 1 if errors are unknown."""
    if design.errors is None:
        return np.ones(len(design.y)), 1.0
    typical = float(np.median(design.errors))
    return (typical / design.errors) ** 2, typical**2


def dense(matrix: Matrix) -> Array:
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def layout_of(design: Design, chain: Sequence[Grouping] = ()) -> Layout:
    """With the longest chain, unless one is given."""
    groupings, roots = groupings_of(design.terms), np.sqrt(row_weights(design)[0])
    chain = chain or longest_chain(groupings)
    parents = []
    for child, parent in itertools.pairwise(each.term for each in chain):
        parents.append(np.empty(len(child.levels), int))
        parents[-1][child.codes] = parent.codes
    own = np.vstack([columns_of(each.term) for each in chain]) * roots
    bases, local = level_bases(chain[0].term.codes, own)
    columns = np.column_stack([design.x, design.y]) * roots[:, None]
    rows = bases @ columns
    columns -= bases.T @ rows
    within = columns.T @ columns
    rest = tuple(x for x in groupings if x.members not in [each.members for each in chain])
    if rest:
        z = sparse.vstack(
            [by_level(x.term.codes, columns_of(x.term) * roots) for x in rest]
        ).tocsr()
        along, side = bases.tocsr() @ z.T, z @ columns
        within = np.block([[dense(z @ z.T) - dense(along.T @ along), side], [side.T, within]])
        rows = sparse.hstack([along, sparse.csr_array(rows)], format="csr")
        if rows.nnz > 0.1 * np.prod(rows.shape):
            rows = rows.toarray()
    return Layout(tuple(chain), tuple(parents), rest, local, rows, within)


def joined_root(grouping: Grouping, roots: Sequence[Array]) -> Array:
    """The Cholesky factors of a factor's terms, as one block diagonal matrix."""
    own = [roots[i] for i in grouping.members]
    if len(own) == 1:
        return own[0]
    width, first = len(grouping.term.columns), 0
    joined = np.zeros((width, width, own[0].shape[2]))
    for root in own:
        joined[first : first + len(root), first : first + len(root)] = root
        first += len(root)
    return joined


def scale_rest(layout: Layout, roots: Sequence[Array], array: Array, transposed: bool) -> None:
    """Multiply Z's part of the first axis, in place, by the rest's Cholesky factors Λ or by Λ′."""
    first = 0
    for grouping in layout.rest:
        root, levels = joined_root(grouping, roots), len(grouping.term.levels)
        parts = [array[first + j * levels : first + (j + 1) * levels] for j in range(len(root))]
        first += grouping.effects
        # In this order, each part is replaced only after the others have read it.
        order = list(range(len(root))) if transposed else list(reversed(range(len(root))))
        for done, j in enumerate(order, 1):
            parts[j] *= root[j, j]
            for k in order[done:]:
                parts[j] += (root[k, j] if transposed else root[j, k]) * parts[k]
