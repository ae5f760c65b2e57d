"""Data and prior as one list of rows, each a normal deviation whose variance is in the state.

The rows are, in this order: the effects of each factor; the fitted values less the response; and
the coefficients less their priors' centres. `model` says what a state holds.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from scipy import sparse

from vcgibbs.model.data import Array
from vcgibbs.model.design import Design
from vcgibbs.model.mixed.likelihood import triangle_of
from vcgibbs.model.prior import VarianceLaw
from vcgibbs.samplers.general.layout import Reduction, Source, of_cells, of_strata, strata_of
from vcgibbs.samplers.general.model import ScaledModel
from vcgibbs.samplers.steps import Step, moves_of_effects

T = TypeVar("T")
IMITATED = 0.25  # a squared canonical correlation


@dataclass(frozen=True, eq=False)
class System:
    """The posterior's density is that of the deviations `rows @ state`, times the variances' prior.

    Attributes:
        edges: The rows `edges[v]:edges[v + 1]` have the variance `state[v]`.
        effects: Where each factor's lie in a state.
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

    @cached_property
    def by_variance(self) -> list[sparse.csr_array]:
        return [self.rows[rows] for rows in self.row_ranges]

    @property
    def data(self) -> sparse.csr_array:
        """The rows whose deviations are the fitted values less the response."""
        return self.by_variance[self.model.within]

    @cached_property
    def lengths(self) -> Array:
        """Of the columns of `data`."""
        return np.sqrt(self.data.power(2).sum(axis=0))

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
        """By factor, the patterns that X can imitate: orthonormal, as effects times `lengths`."""
        correlations, found = self.data.T @ np.linalg.qr(self.x)[0], []
        for effects in self.effects:
            own = correlations[effects] / self.lengths[effects, None]
            squares, axes = np.linalg.eigh(own.T @ own)
            found.append(own @ axes[:, squares > IMITATED] / np.sqrt(squares[squares > IMITATED]))
        return found

    def mixing_law(self, states: Array) -> VarianceLaw:
        """That of the mixing variance in these states, given their coefficients."""
        law, row = self.model.priors[self.model.mixing], self.by_variance[self.model.mixing]
        return VarianceLaw(law.shape + 0.5, law.scale + np.square(row @ states.T)[0] / 2)

    def states_of(self, values: Array) -> Array:
        """States with these parameters, in the data's units, and with all effects 0."""
        return self.model.states_of(values, self.width)


def _make_system(model: ScaledModel, layout: Reduction) -> System:
    counts = [z.shape[1] for z in layout.z]
    ends = model.coefficients.stop + np.cumsum([0, *counts])
    first_effect, width = ends[0], ends[-1]
    effects = sparse.eye_array(width - first_effect, width, k=first_effect)

    x, y = layout.columns[:, : len(model.means)], layout.columns[:, -1:] / model.unit
    before_effects = np.hstack([np.zeros((len(y), model.one)), -y, x])
    data = sparse.hstack([sparse.csr_array(before_effects), *layout.z])
    if model.known_errors:  # the layout's rows are over the errors, which are in the data's units
        data = model.unit * data

    priors = np.zeros((len(model.prior_rows), width))
    priors[:, model.coefficients] = model.prior_rows[:, :-1]
    priors[:, model.one] = model.prior_rows[:, -1]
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
        """`effects` are those of a start, by factor and about 0, if they are given one by one."""
        self.model, self._source, self._effects = model, source, effects
        self.strata = strata_of(source, effects)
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
        return _make_system(self.model, of_cells(self._source, self._effects))

    def _of_strata(self, draws: tuple[int, ...], noise_free: bool) -> System:
        assert self.strata is not None
        return _make_system(self.model, of_strata(self.strata, draws, noise_free))

    def remember(self, make: Callable[..., T], *arguments: Any) -> T:
        """`make(*arguments)`. Threads that ask at the same time all get one object."""
        if (make, arguments) not in self._made:
            self._made.setdefault((make, arguments), make(*arguments))
        return self._made[make, arguments]
