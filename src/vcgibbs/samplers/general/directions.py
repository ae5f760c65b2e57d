"""A move takes the locations x to x + Dz. Here are each move's D, and how a pair's gap is shut."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from vcgibbs.model.data import Array
from vcgibbs.samplers.general.system import System
from vcgibbs.samplers.steps import Step

ROUNDING = 1e-9  # a relative size below which two directions count as one


class Part(NamedTuple):
    """The directions of one move in which it draws one factor's effects, or coefficients."""

    step: int  # the position of the move in the iteration
    factor: int | None
    directions: sparse.csc_array  # a row for each component of a state
    deviations: sparse.csc_array  # what they add to each of the system's rows


class Closing(NamedTuple):
    """How the moves of one iteration can take two chains to the same locations.

    Attributes:
        gaps: A row a direction. The last directions that span all the locations are a basis, and
            their rows give a gap's coordinates in it. The other rows are 0.
        forced: The directions in which a gap must move by just minus that coordinate. In the
            others it may do as it likes, since later moves can undo that.
        steps: The position of each direction's move.
        settled: For each component of a state, the step after which its gap is 0.
    """

    gaps: sparse.csr_array
    forced: Array
    steps: Array
    settled: Array


def parts_of(system: System, position: int, step: Step) -> list[Part]:
    """The largest factor comes first and the coefficients last, which keeps a block sparse."""
    model, identity = system.model, sparse.eye_array(system.width, format="csc")
    factors = sorted(step.factors, key=lambda f: -model.counts[f])
    found: dict[int | None, sparse.csc_array] = {f: identity[:, system.effects[f]] for f in factors}
    if step.coefficients:
        chosen = np.eye(len(model.means))[:, step.coefficients]
        if step.kind == "centred":
            chosen[0] = -model.means[list(step.coefficients)]
        elif len(step.coefficients) > 1:
            chosen = np.linalg.inv(system.triangle)  # so an uncentred covariate costs no digits
        found[None] = identity[:, model.coefficients] @ sparse.csc_array(chosen)
    parts = []
    for factor, directions in found.items():
        if step.against is not None:
            child = identity[:, system.effects[step.against]]
            child.data = 1 / system.lengths[child.indices]
            directions = directions - child @ (system.data @ child).T @ (system.data @ directions)
        deviations = (system.rows @ directions).tocsc()
        if step.against is not None:  # no fitted value changes, not even by rounding
            deviations.data[system.variances[deviations.indices] == model.within] = 0
            deviations.eliminate_zeros()
        parts.append(Part(position, factor, directions.tocsc(), deviations))
    return parts


def _last_basis(system: System, parts: Sequence[Part]) -> list[Array]:
    """For each part, which of its directions the later ones do not span."""
    triangle, coefficients = system.triangle, system.model.coefficients
    chosen, factors, basis = [], set(), np.empty((0, len(triangle)))
    for part in reversed(parts):
        new = np.full(part.directions.shape[1], part.factor not in factors)
        if part.factor is None:
            for j, vector in enumerate((triangle @ part.directions[coefficients].toarray()).T):
                vector = vector / np.linalg.norm(vector)
                for _ in range(2):  # twice, to be orthogonal to rounding
                    vector = vector - (basis @ vector) @ basis
                new[j] = np.linalg.norm(vector) > ROUNDING
                if new[j]:
                    basis = np.vstack([basis, vector / np.linalg.norm(vector)])
        else:
            factors.add(part.factor)
        chosen.append(new)
    return chosen[::-1]


def closing_of(system: System, parts: Sequence[Part]) -> Closing:
    """For moves that draw every coefficient and every factor's effects."""
    model, chosen = system.model, _last_basis(system, parts)
    final = np.concatenate(chosen)
    directions = sparse.hstack([part.directions for part in parts], format="csc")
    steps = np.repeat([part.step for part in parts], list(map(len, chosen)))
    factors = np.repeat(
        [-1 if part.factor is None else part.factor for part in parts], list(map(len, chosen))
    )
    # In the order of a state the basis is triangular by blocks, as a slide lowers only children.
    order = np.flatnonzero(final)[np.argsort(factors[final], kind="stable")]
    first, count = model.coefficients.start, len(model.means)
    basis = directions[first:, order]
    corner, identity = basis[:count, :count].toarray(), sparse.eye_array(len(order) - count)
    below = basis - sparse.block_diag([corner, identity])
    term = inverse = sparse.block_diag([np.linalg.inv(corner), identity], format="csr")
    for _ in system.effects:
        term = -below @ term
        inverse = inverse + term
    entries = inverse.tocoo()
    places = order[entries.row], first + entries.col
    gaps = sparse.csr_array((entries.data, places), shape=(len(final), system.width))

    lengths = np.sqrt(np.concatenate([part.deviations.power(2).sum(axis=0) for part in parts]))
    moved = (gaps @ directions).tocoo()
    matters = np.abs(moved.data) * lengths[moved.row] > ROUNDING * lengths[moved.col]
    forced = final.copy()
    forced[moved.col[matters & (steps[moved.row] <= steps[moved.col])]] = True
    touched, settled = directions[:, final].tocoo(), np.full(system.width, -1)
    np.maximum.at(settled, touched.row, steps[final][touched.col])
    return Closing(gaps, forced, steps, settled)
