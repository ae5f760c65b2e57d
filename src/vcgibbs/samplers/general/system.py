"""Data and prior as one list of rows, each a normal deviation whose variance is in the state.

The rows are, in this order: the effects of each factor; the fitted values less the response; and
the coefficients less their priors' centres. `model` says what a state holds. The rows are
independent, but for the effects of one level of a term with several columns.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from scipy import sparse

from vcgibbs.model.covariance import pairs
from vcgibbs.model.data import Array
from vcgibbs.model.design import Design
from vcgibbs.model.mixed.likelihood import triangle_of
from vcgibbs.model.prior import VarianceLaw
from vcgibbs.samplers.general.layout import (
    Reduction,
    Remainder,
    Source,
    of_cells,
    of_strata,
    orthonormal_effects,
    strata_of,
    with_columns_times,
)
from vcgibbs.samplers.general.model import ScaledModel
from vcgibbs.samplers.steps import Step, moves_of_effects

T = TypeVar("T")
IMITATED = 0.25  # a squared canonical correlation


@dataclass(frozen=True, eq=False)
class System:
    """The posterior's density is that of the deviations `rows @ state`, times the variances' prior.

    Attributes:
        edges: The rows `edges[v]:edges[v + 1]` have the variance `state[v]`, or the covariance of
            the term v.
        effects: Where each term's lie in a state.
    """

    model: ScaledModel
    layout: Reduction
    rows: sparse.csr_array
    edges: Array
    effects: tuple[slice, ...]

    @property
    def width(self) -> int:
        """Of a state."""
        return self.rows.shape[1]

    @property
    def row_ranges(self) -> list[slice]:
        """For each variance, the rows that have it."""
        return list(map(slice, self.edges[:-1], self.edges[1:]))

    @property
    def row_variances(self) -> Array:
        """For each row, the position of its variance in a state."""
        return np.repeat(np.arange(len(self.edges) - 1), np.diff(self.edges))

    def columns_of(self, factor: int) -> list[slice]:
        """Where the effects of each of a term's columns lie in a state."""
        return _split(self.effects[factor], self.model.terms[factor].width)

    def firsts_of(self, remainder: Remainder) -> list[int]:
        """Where its first copy lies in a state, for each column that reaches it."""
        return [x.start + at for f, at in remainder.first.items() for x in self.columns_of(f)]

    def rows_of(self, remainder: Remainder) -> Array:
        """The rows of its copies that are in use between iterations, indexed (row, copy)."""
        firsts = np.array(self.firsts_of(remainder))
        copies = np.arange(len(firsts))
        of_data = self.edges[self.model.within_at] + np.array(remainder.rows)
        of_effects = firsts[:, None] - self.effects[0].start + copies
        return np.vstack([of_effects, of_data[:, None] + len(of_data) * copies])

    @cached_property
    def row_pivots(self) -> Array:
        """For each row, the position in a state of its variance given the rows before it."""
        pivots = self.row_variances
        for term, rows in zip(self.model.terms, self.row_ranges, strict=False):
            pivots[rows] = np.repeat(term.pivots, (rows.stop - rows.start) // term.width)
        return pivots

    @cached_property
    def _linked(self) -> list[tuple[int, slice, slice]]:
        """Each link's position in a state, and the later and the earlier rows that it joins."""
        found = []
        for term, own in zip(self.model.terms, self.row_ranges, strict=False):
            rows = _split(own, term.width)
            found += [(term.places[k, j], rows[k], rows[j]) for j, k in pairs(term.width)]
        return found

    @cached_property
    def forms(self) -> list[tuple[Array, Array]]:
        """For each of `model.precisions`, the rows whose products it multiplies, one by one."""
        count = self.model.coefficients.start
        found = [(rows := np.flatnonzero(self.row_pivots == p), rows) for p in range(count)]
        for place, later, earlier in self._linked:
            found[place] = np.r_[later, earlier], np.r_[earlier, later]
        return found

    def _row_matrix(self, precisions: Array) -> sparse.csr_array:
        left, right = map(np.concatenate, zip(*self.forms, strict=True))
        values = np.repeat(precisions, [len(rows) for rows, _ in self.forms])
        return sparse.csr_array((values, (left, right)))

    def row_precision(self, state: Array) -> sparse.csr_array:
        """The precision matrix of the rows, in this state."""
        return self._row_matrix(self.model.precisions(state))

    @cached_property
    def link_pattern(self) -> sparse.csr_array:
        """Where that need not be 0."""
        return self._row_matrix(np.ones(len(self.forms)))

    def _unlinked(self, deviations: Array, states: Array, transposed: bool = False) -> Array:
        found = deviations.copy()
        for place, later, earlier in self._linked:
            changed, read = (earlier, later) if transposed else (later, earlier)
            found[changed] += states[:, place] * deviations[read]
        return found

    def standardised(self, deviations: Array, states: Array) -> Array:
        """Deviations, a column each, independent and of variance 1 by one state or one each."""
        return self._unlinked(deviations, states) / np.sqrt(states.T[self.row_pivots])

    def weighted(self, deviations: Array, states: Array) -> Array:
        """The same, times their precision matrix."""
        divided = self._unlinked(deviations, states) / states.T[self.row_pivots]
        return self._unlinked(divided, states, transposed=True)

    @cached_property
    def by_variance(self) -> list[sparse.csr_array]:
        return [self.rows[rows] for rows in self.row_ranges]

    @property
    def data(self) -> sparse.csr_array:
        """The rows whose deviations are the fitted values less the response."""
        return self.by_variance[self.model.within_at]

    @cached_property
    def lengths(self) -> Array:
        """Of the columns of `data`."""
        return np.sqrt(self.data.power(2).sum(axis=0))

    @cached_property
    def unit_effects(self) -> list[sparse.csc_array]:
        """By term, effects whose fitted values are orthonormal, as in `orthonormal_effects`."""
        by_term = zip(self.effects, self.layout.widths, strict=True)
        return [orthonormal_effects(self.data[:, own], width) for own, width in by_term]

    @cached_property
    def x(self) -> Array:
        """The coefficients' columns of `data`."""
        return self.data[:, self.model.coefficients].toarray()

    @cached_property
    def triangle(self) -> Array:
        """R, such that the coefficients' columns of `rows` are orthonormal columns times R."""
        return triangle_of(self.rows[:, self.model.coefficients].toarray())

    @cached_property
    def confounded(self) -> list[Array]:
        """By term, the patterns that X can imitate: orthonormal, in terms of `unit_effects`."""
        correlations, found = self.data.T @ np.linalg.qr(self.x)[0], []
        for effects, units in zip(self.effects, self.unit_effects, strict=True):
            own = units.T @ correlations[effects]
            squares, axes = np.linalg.eigh(own.T @ own)
            found.append(own @ axes[:, squares > IMITATED] / np.sqrt(squares[squares > IMITATED]))
        return found

    def mixing_law(self, states: Array) -> VarianceLaw:
        """That of the mixing variance in these states, given their coefficients."""
        law, row = self.model.priors[self.model.mixing_at], self.by_variance[self.model.mixing_at]
        return VarianceLaw(law.shape + 0.5, law.scale + np.square(row @ states.T)[0] / 2)

    def states_of(self, values: Array) -> Array:
        """States with these parameters, in the data's units, and with all effects 0."""
        return self.model.states_of(values, self.width)


def _split(whole: slice, count: int) -> list[slice]:
    size = (whole.stop - whole.start) // count
    return [slice(first, first + size) for first in range(whole.start, whole.stop, size)]


def _make_system(model: ScaledModel, layout: Reduction) -> System:
    counts = [z.shape[1] for z in layout.z]
    ends = model.coefficients.stop + np.cumsum([0, *counts])
    first_effect, width = ends[0], ends[-1]
    effects = sparse.eye_array(width - first_effect, width, k=first_effect)

    x, y = layout.columns[:, : len(model.means)], layout.columns[:, -1:] / model.unit
    before_effects = np.zeros((len(y), first_effect))
    before_effects[:, [model.one_at]], before_effects[:, model.coefficients] = -y, x
    data = sparse.hstack([sparse.csr_array(before_effects), *layout.z])
    if model.known_errors:  # the layout's rows are over the errors, which are in the data's units
        data = model.unit * data

    priors = np.zeros((len(model.prior_rows), width))
    priors[:, model.coefficients] = model.prior_rows[:, :-1]
    priors[:, model.one_at] = model.prior_rows[:, -1]
    student_rows = 1 if model.student else 0
    return System(
        model,
        layout,
        rows=sparse.vstack([effects, data, sparse.csr_array(priors)], format="csr"),
        edges=np.cumsum([0, *counts, len(y), student_rows, len(priors) - student_rows]),
        effects=tuple(map(slice, ends[:-1], ends[1:])),
    )


class Systems:
    """A design's systems, and what is made from them, kept so that each is made only once."""

    def __init__(self, model: ScaledModel, source: Source, effects: Sequence[Array] = ()) -> None:
        """`effects` are those of a start, by column and about 0, if they are given one by one."""
        self.model = model
        self._source = with_columns_times(source, [term.to_user for term in model.terms])
        self.strata = strata_of(self._source, effects)
        self._made: dict[Any, Any] = {}

    def for_steps(self, steps: Sequence[Step], noise_free: bool = False) -> System:
        """Strata need a spare copy for each time that an iteration draws a factor's effects."""
        if self.strata is None:
            return self.remember(self._of_cells)
        moved = [f for step in moves_of_effects(steps) for f in step.factors]
        draws = tuple(max(moved.count(f), 1) for f in self.model.factors)
        usual = self.remember(self._of_strata, draws, False)
        if not noise_free:
            return usual
        other = self.remember(self._of_strata, draws, True)
        # If the two are alike, what was made from the usual one serves the noise-free path too.
        return usual if len(other.layout.remainders) == len(usual.layout.remainders) else other

    def _of_cells(self) -> System:
        assert isinstance(self._source, Design)
        return _make_system(self.model, of_cells(self._source))

    def _of_strata(self, draws: tuple[int, ...], noise_free: bool) -> System:
        assert self.strata is not None
        return _make_system(self.model, of_strata(self.strata, draws, noise_free))

    def remember(self, make: Callable[..., T], *arguments: Any) -> T:
        """`make(*arguments)`. Threads that ask at the same time all get one object."""
        if (make, arguments) not in self._made:
            self._made.setdefault((make, arguments), make(*arguments))
        return self._made[make, arguments]
