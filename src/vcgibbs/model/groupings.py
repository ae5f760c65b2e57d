"""The terms of each factor together, and what their columns span within each level."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from vcgibbs.model.data import Array
from vcgibbs.model.design import Term

Matrix = Any  # dense or sparse
COLLINEAR = 1e-9  # the least share of a column's length in a level that those before it must leave


class Grouping(NamedTuple):
    """A factor, with the columns of all its terms.

    Attributes:
        members: The positions of those terms.
        term: One term with all their columns.
    """

    members: tuple[int, ...]
    term: Term

    @property
    def effects(self) -> int:
        return len(self.term.levels) * len(self.term.columns)


def columns_of(term: Term) -> Array:
    """Indexed (column, row)."""
    return np.ones((1, len(term.codes))) if term.values is None else term.values.T


def groupings_of(terms: Sequence[Term]) -> list[Grouping]:
    found = []
    for name in dict.fromkeys(term.name for term in terms):
        members = tuple(i for i, term in enumerate(terms) if term.name == name)
        joined = terms[members[0]]
        if len(members) > 1:
            columns = tuple(column for i in members for column in terms[i].columns)
            values = np.vstack([columns_of(terms[i]) for i in members]).T
            joined = joined._replace(columns=columns, values=values)
        found.append(Grouping(members, joined))
    return found


def single_columns(term: Term) -> list[Term]:
    """A term for each of its columns."""
    if term.values is None:
        return [term]
    return [
        term._replace(columns=(name,), values=term.values[:, [j]])
        for j, name in enumerate(term.columns)
    ]


def by_level(codes: Array, columns: Array) -> Matrix:
    """Z′: a row for each column and level, in that order, with the column's values there."""
    count, levels = len(columns), codes.max() + 1
    places = codes[:, None] + levels * np.arange(count)
    starts = count * np.arange(len(codes) + 1)
    return sparse.csc_array(
        (columns.T.ravel(), places.ravel(), starts), (count * levels, len(codes))
    )


def level_bases(codes: Array, columns: Array) -> tuple[Matrix, Array]:
    """Each level's QR factorisation of these columns, which are indexed (column, row).

    Returns Q′ in the layout of `by_level`, and R indexed (row, column, level). A level in which the
    columns span fewer dimensions than in others has rows of 0 in both.
    """
    bases: list[Array] = []
    triangle = np.zeros((len(columns), len(columns), codes.max() + 1))
    for j, column in enumerate(columns):
        left, floor = column, COLLINEAR * np.sqrt(np.bincount(codes, column**2))
        for _ in range(2):  # the second pass removes what rounding left
            for i, basis in enumerate(bases):
                along = np.bincount(codes, basis * left)
                left = left - basis * along[codes]
                triangle[i, j] += along
        triangle[:, j][np.abs(triangle[:, j]) < 1e-4 * floor] = 0
        length = np.sqrt(np.bincount(codes, left**2))
        if (is_new := length > floor).any():
            triangle[len(bases), j] = np.where(is_new, length, 0)
            bases.append(left * np.divide(1, length, np.zeros(len(length)), where=is_new)[codes])
    return by_level(codes, np.array(bases)), triangle[: len(bases)]
