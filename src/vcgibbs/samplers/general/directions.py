"""A move takes the locations x to x + Dz. Here are each move's D, and how moves let a pair meet."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from vcgibbs.model.data import Array
from vcgibbs.model.mixed.likelihood import triangle_of
from vcgibbs.samplers.general.system import System
from vcgibbs.samplers.steps import Step

ROUNDING = 1e-9  # a relative size below which two directions count as one


class Directions(NamedTuple):
    """The columns of one move's D by which it draws one column's effects, or its coefficients."""

    step: int  # the position of the move in the iteration
    factor: int | None  # None for the coefficients
    first: int  # where those effects, or the coefficients, begin in a state
    columns: sparse.csc_array  # with a row for each component of a state
    deviations: sparse.csc_array  # what they add to each of the system's rows

    @property
    def size(self) -> int:
        return self.columns.shape[1]


class MeetingPlan(NamedTuple):
    """How the moves of one iteration can take two chains to the same locations.

    Go back from the end of the iteration, and keep each direction that the later ones do not span.
    These are the *last basis* of the locations. The gap between two chains vanishes if each of
    these directions takes away the gap's coordinate along it.

    Attributes:
        coordinates: A row for each direction, which gives that coordinate; 0 outside the basis.
        forced: The directions in which the gap must move by just minus its coordinate. In the
            others it may do as it likes, since later moves can undo that.
        steps: The position of each direction's move.
        settled: For each component of a state, the step after which its gap is 0; −1 if none.
    """

    coordinates: sparse.csr_array
    forced: Array
    steps: Array
    settled: Array


def _of_coefficients(system: System, step: Step) -> Array:
    """How the coefficients change, a column for each direction."""
    means = system.model.means
    change = np.eye(len(means))[:, step.coefficients]
    # A block is made orthonormal, so that an uncentred covariate costs no digits.
    if len(step.coefficients) == len(means) > 1:
        return np.linalg.inv(system.triangle)
    if len(step.coefficients) > 1:
        return change @ np.linalg.inv(triangle_of(system.triangle @ change))
    if step.kind == "centred":
        change[0] = -means[step.coefficients[0]]
    return change


def _slid(system: System, columns: sparse.sparray, against: int) -> sparse.sparray:
    """Less the child's effects that fit the change in the fitted values, which they do exactly.

    A level with too few rows leaves a choice. A coefficient that is the mean of a slope moves every
    level's all the same.
    """
    model, layout = system.model, system.layout
    child = sparse.eye_array(system.width, format="csc")[:, system.effects[against]]
    if model.terms[against].has_slopes:
        common, is_exact = layout.common_fit(against, layout.columns[:, : len(model.means)])
        columns = (
            columns - child @ sparse.csc_array(common * is_exact) @ columns[model.coefficients]
        )
    child = child @ system.unit_effects[against]
    return columns - child @ (system.data @ child).T @ (system.data @ columns)


def directions_of(system: System, position: int, step: Step) -> list[Directions]:
    """The largest factor comes first and the coefficients last, which keeps a block sparse."""
    model, identity = system.model, sparse.eye_array(system.width, format="csc")
    plain: list[tuple[int | None, int, sparse.sparray]] = []
    for f in sorted(step.factors, key=lambda f: -model.counts[f]):
        plain += [(f, own.start, identity[:, own]) for own in system.columns_of(f)]
    if step.coefficients:
        change = sparse.csc_array(_of_coefficients(system, step))
        plain.append((None, model.coefficients.start, identity[:, model.coefficients] @ change))
    found = []
    for factor, first, held in plain:
        columns = held if step.against is None else _slid(system, held, step.against)
        deviations = (system.rows @ columns).tocsc()
        if step.against is not None:
            of_data = system.row_variances[deviations.indices] == model.within_at
            deviations.data[of_data] = 0  # these are rounding errors
            deviations.eliminate_zeros()
        found.append(Directions(position, factor, first, columns.tocsc(), deviations))
    return found


def _in_last_basis(system: System, parts: Sequence[Directions]) -> Array:
    """For each direction, whether the later ones fail to span it."""
    chosen: list[Array] = []
    seen: set[int] = set()
    basis = np.empty((0, len(system.triangle)))  # of the coefficients' changes, orthonormal
    for part in reversed(parts):
        if part.factor is not None:
            chosen.append(np.full(part.size, part.first not in seen))
            seen.add(part.first)
            continue
        chosen.append(np.zeros(part.size, dtype=bool))
        changes = system.triangle @ part.columns[system.model.coefficients].toarray()
        for j, change in enumerate(changes.T):
            left = change / np.linalg.norm(change)
            for _ in range(2):  # Gram-Schmidt, twice so as to be orthogonal to rounding
                left = left - (basis @ left) @ basis
            if np.linalg.norm(left) > ROUNDING:
                chosen[-1][j] = True
                basis = np.vstack([basis, left / np.linalg.norm(left)])
    return np.concatenate(chosen[::-1])


def _inverse(system: System, basis: sparse.csc_array) -> sparse.coo_array:
    """Of the last basis, with its directions in the order of a state's locations.

    It is B + S. B is the identity but for a corner of coefficients, and S is what slides take from
    children. Nesting is no deeper than there are factors, so the series Σ (−B⁻¹S)ⁿ B⁻¹ ends.
    """
    count = len(system.model.means)
    corner, identity = basis[:count, :count].toarray(), sparse.eye_array(basis.shape[0] - count)
    slides = basis - sparse.block_diag([corner, identity])
    term = inverse = sparse.block_diag([np.linalg.inv(corner), identity], format="csr")
    for _ in system.effects:
        term = -slides @ term
        inverse = inverse + term
    return inverse.tocoo()


def meeting_plan(system: System, parts: Sequence[Directions]) -> MeetingPlan:
    """For moves that draw every coefficient and every factor's effects."""
    directions = sparse.hstack([part.columns for part in parts], format="csc")
    sizes, last = [part.size for part in parts], _in_last_basis(system, parts)
    steps = np.repeat([part.step for part in parts], sizes)
    firsts = np.repeat([part.first for part in parts], sizes)

    in_order = np.flatnonzero(last)[np.argsort(firsts[last], kind="stable")]
    first = system.model.coefficients.start
    inverse = _inverse(system, directions[first:, in_order])
    places = in_order[inverse.row], first + inverse.col
    coordinates = sparse.csr_array((inverse.data, places), shape=(len(last), system.width))

    # A direction outside the basis is forced too, if it changes a coordinate whose move is past.
    lengths = np.sqrt(np.concatenate([part.deviations.power(2).sum(axis=0) for part in parts]))
    changes = (coordinates @ directions).tocoo()
    changed, by = changes.row, changes.col
    matters = np.abs(changes.data) * lengths[changed] > ROUNDING * lengths[by]
    forced = last.copy()
    forced[by[matters & (steps[changed] <= steps[by])]] = True

    touched, settled = directions[:, last].tocoo(), np.full(system.width, -1)
    np.maximum.at(settled, touched.row, steps[last][touched.col])
    return MeetingPlan(coordinates, forced, steps, settled)


def no_meeting(system: System, parts: Sequence[Directions]) -> MeetingPlan:
    """For moves in which a pair only shares its noise."""
    steps = np.array([part.step for part in parts for _ in range(part.size)], dtype=int)
    coordinates = sparse.csr_array((len(steps), system.width))
    return MeetingPlan(coordinates, np.zeros(len(steps), bool), steps, np.full(system.width, -1))
