"""Data and prior as one list of rows, each a normal deviation with a variance in the state.

A state is one vector, in multiples of `unit`: each factor's variance; the residual variance; the
variance of which a Student-t prior is a mixture; the number 1; the coefficients; and each factor's
effects. The 1 multiplies the rows' constants, and is the variance of a row with a known one.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np
from scipy import sparse

from vcgibbs.model.data import Array
from vcgibbs.model.design import CoefficientLaw, Design, Laws
from vcgibbs.model.mixed.balanced import Balanced
from vcgibbs.model.mixed.likelihood import triangle_of
from vcgibbs.model.prior import VarianceLaw, in_units
from vcgibbs.samplers.general.layout import Layout, of_cells, of_strata, strata_of
from vcgibbs.samplers.steps import Step

T = TypeVar("T")
IMITATED = 0.25  # a squared canonical correlation


class Model(NamedTuple):
    """What all the layouts of one design share.

    Attributes:
        variance_laws: The prior of each variance in a state. One that is not drawn has any.
        counts: The normal deviations that have each of those variances.
        means: Of the columns of X.
        prior: A row of coefficients and a constant for each prior that is not flat.
        student: Whether the first of those is a Student-t.
        prior_means: The coefficients at the prior's centre.
        places, powers, offsets: Each parameter is offset + unit^power × state[place].
    """

    unit: float
    variance_laws: tuple[VarianceLaw, ...]
    counts: Array
    means: Array
    prior: Array
    student: bool
    prior_means: Array
    places: Array
    powers: Array
    offsets: Array

    @property
    def within(self) -> int:
        """The position of the residual variance, and so the number of factors."""
        return len(self.counts) - 2

    @property
    def mixing(self) -> int:
        """The position of the Student-t's variance."""
        return self.within + 1

    @property
    def one(self) -> int:
        return self.within + 2

    @property
    def coefficients(self) -> slice:
        return slice(self.one + 1, self.one + 1 + len(self.means))

    def values(self, states: Array) -> Array:
        """The parameters of these states, in the data's units."""
        return self.offsets + self.unit**self.powers * states[..., self.places]


@dataclass(frozen=True, eq=False)
class System:
    """The posterior's density is that of the deviations `rows @ state`, times the variances' prior.

    The rows `edges[v]:edges[v + 1]` have the variance `state[v]`.
    """

    model: Model
    layout: Layout
    rows: sparse.csr_array
    edges: Array
    effects: tuple[slice, ...]  # of a state, by factor

    @property
    def width(self) -> int:
        return self.rows.shape[1]

    @property
    def all_rows(self) -> list[slice]:
        return list(map(slice, self.edges[:-1], self.edges[1:]))

    @property
    def variances(self) -> Array:
        """For each row, the position of its variance in a state."""
        return np.repeat(np.arange(len(self.edges) - 1), np.diff(self.edges))

    @property
    def data(self) -> sparse.csr_array:
        """The rows whose deviations are the fitted values less the response."""
        return self.by_variance[self.model.within]

    @cached_property
    def by_variance(self) -> list[sparse.csr_array]:
        return [self.rows[rows] for rows in self.all_rows]

    @cached_property
    def lengths(self) -> Array:
        """Of the data's columns."""
        return np.sqrt(self.data.power(2).sum(axis=0))

    @cached_property
    def x(self) -> Array:
        return self.data[:, self.model.coefficients].toarray()

    @cached_property
    def triangle(self) -> Array:
        """R, such that the coefficients' columns are orthonormal columns times R."""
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
        """That of the Student-t's variance in these states, given their coefficients."""
        law, row = self.model.variance_laws[self.model.mixing], self.by_variance[self.model.mixing]
        return VarianceLaw(law.shape + 0.5, law.scale + np.square(row @ states.T)[0] / 2)

    def states_of(self, values: Array) -> Array:
        """States with these parameters, in the data's units, and with all effects 0."""
        model, states = self.model, np.zeros((*values.shape[:-1], self.width))
        states[..., : model.one + 1] = 1
        states[..., model.places] = (values - model.offsets) / model.unit**model.powers
        return states


def make_model(design: Design | Balanced, laws: Laws) -> Model:
    """Scale the prior by a power of two near the response's spread, which rounds nothing."""
    if isinstance(design, Balanced):
        levels, observations = list(design.levels), design.observations
        means = design.strata[0].rows[0, :-1] / math.sqrt(observations)
        squares = sum(each.sum_of_squares for each in design.strata)
    else:
        levels, observations = [len(each.levels) for each in design.factors], len(design.y)
        means, squares = design.x.mean(axis=0), float(design.y @ design.y)
    unit = 2.0 ** round(math.log2(squares / observations or 1) / 2)
    given = [laws[each.name] for each in design.parameters]
    variances = [in_units(law, unit) for law in given if isinstance(law, VarianceLaw)]
    normals = [law for law in given if isinstance(law, CoefficientLaw)]

    origins = np.zeros(len(means))
    origins[0] = design.origin
    centres = (np.array([law.mean for law in normals]) - origins) / unit
    sums, unused = np.eye(len(means)), VarianceLaw(1.0, 1.0)
    if normals[0].centred:
        sums[0] = means
    spreads = np.sqrt([law.variance for law in normals]) / unit
    student = math.isfinite(normals[0].freedom * spreads[0])
    mixing = VarianceLaw(normals[0].freedom / 2, normals[0].freedom / 2) if student else unused
    factors = len(levels)
    return Model(
        unit,
        (*variances, *[unused] * (factors + 1 - len(variances)), mixing),
        np.array([*levels, observations, 1.0]),
        means,
        (np.column_stack([sums, -centres]) / spreads[:, None])[np.isfinite(spreads)],
        student,
        np.linalg.solve(sums, centres),
        np.r_[: len(variances), factors + 3 : factors + 3 + len(means)],
        np.array([each.power for each in design.parameters]),
        np.r_[np.zeros(len(variances)), origins],
    )


def _make_system(model: Model, layout: Layout, known_errors: bool) -> System:
    """With known errors the layout's rows are already in multiples of those."""
    count, scale = len(model.means), model.unit if known_errors else 1.0
    ends = model.coefficients.stop + np.cumsum([0, *(z.shape[1] for z in layout.z)])
    x, y = layout.columns[:, :count], layout.columns[:, -1:] / model.unit
    leading = np.hstack([np.zeros((len(y), model.one)), -y, x])
    data = scale * sparse.hstack([sparse.csr_array(leading), *layout.z])
    prior = np.zeros((len(model.prior), ends[-1]))
    prior[:, model.coefficients], prior[:, model.one] = model.prior[:, :-1], model.prior[:, -1]
    effects = sparse.eye_array(ends[-1] - ends[0], ends[-1], k=ends[0])
    heights = [0, *np.diff(ends), len(y), model.student, len(prior) - model.student]
    return System(
        model,
        layout,
        sparse.vstack([effects, data, sparse.csr_array(prior)], format="csr"),
        np.cumsum(heights),
        tuple(map(slice, ends[:-1], ends[1:])),
    )


class Systems:
    """A design's systems, and what is made from them, kept so that each is made only once."""

    def __init__(self, model: Model, design: Design | Balanced) -> None:
        self.model, self.design, self.strata = model, design, strata_of(design)
        self.known_errors = isinstance(design, Design) and design.errors is not None
        self._made: dict[Any, Any] = {}

    def for_steps(self, steps: Sequence[Step], noise_free: bool = False) -> System:
        """Strata need a spare copy for each time that an iteration draws a factor's effects."""
        moved = [f for step in steps if step.is_move for f in step.factors]
        draws = tuple(max(moved.count(f), 1) for f in range(self.model.within))
        usual = self._system(draws if self.strata else (), False)
        if not (noise_free and self.strata):
            return usual
        other = self._system(draws, True)
        return usual if len(other.layout.remainders) == len(usual.layout.remainders) else other

    def _system(self, draws: tuple[int, ...], noise_free: bool) -> System:
        if (draws, noise_free) not in self._made:
            if self.strata:
                layout = of_strata(self.strata, draws, noise_free)
            else:
                assert isinstance(self.design, Design)
                layout = of_cells(self.design)
            system = _make_system(self.model, layout, self.known_errors)
            self._made.setdefault((draws, noise_free), system)
        return self._made[draws, noise_free]

    def remember(self, make: Callable[..., T], system: System, *arguments: Any) -> T:
        """`make(system, *arguments)`, for one of these systems."""
        key = make, system, arguments
        if key not in self._made:
            self._made[key] = make(system, *arguments)
        return self._made[key]
