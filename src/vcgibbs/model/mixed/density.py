"""The posterior density of the variances and correlations, with all the locations integrated out.

A *point* holds the log of each coordinate over its value at an anchor. First come the terms'
coordinates, as `structure` defines them; then the residual variance, unless errors are known; and
last, under a Student-t intercept, the multiplier of that prior's variance, given which it is
normal. The likelihood takes *ratios*: the terms' coordinates, with each variance over the residual
one. Coefficients are β = centre + root · γ, with γ standard normal at the anchor. So every large
term is a difference, and a posterior 1e-12 wide loses nothing.
"""

import itertools
import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from vcgibbs.model.data import Array
from vcgibbs.model.mixed.box import RatioBox
from vcgibbs.model.mixed.likelihood import (
    Expansion,
    Likelihood,
    Products,
    diagonals,
    eliminate,
    triangle_of,
)
from vcgibbs.model.mixed.structure import Structure
from vcgibbs.model.prior import VarianceLaw, log_density

FARTHEST = 200.0  # from the anchor, in a log variance
# The log likelihood with the coefficients integrated out, from λ, σe² and a Student-t's multiplier.
Marginal = Callable[[Array, Array, Array | float], Array]


class Target(NamedTuple):
    """A likelihood and a prior, for an X with orthonormal columns and a y orthogonal to them.

    Attributes:
        likelihood: What the design supplies.
        box: The ratios at which that can be trusted.
        observations: Their number.
        known: The variance of a row of weight 1 if errors are known, and otherwise None.
        structure: The terms, and the priors of those with several columns.
        laws: The prior of each coordinate by itself; flat in the log for odds.
        independent: The coordinates whose laws are factors of the whole prior.
        rows: The coefficients' prior, as rows [g h] for which g·β − h is standard normal.
        freedom: If finite, the first row is a Student-t with these degrees of freedom instead.
        start: Variances from which to search.
        numbers: About the size of the largest array that a point needs.
        marginal: A quicker way to the density of the variances alone, if there is one.
    """

    likelihood: Likelihood
    box: RatioBox
    observations: float
    known: float | None
    structure: Structure
    laws: tuple[VarianceLaw, ...]
    independent: tuple[int, ...]
    rows: Array
    freedom: float
    start: Array
    numbers: int
    marginal: Marginal | None = None

    @property
    def limits(self) -> Array:
        """The least and the greatest value of each variance."""
        return np.array([(law.low, law.high) for law in self.laws]).T

    def within_of(self, variances: Array) -> float:
        return variances[len(self.box.sizes)] if self.known is None else self.known

    @property
    def is_ratio(self) -> Array:
        """Which axes of the box are variances, and not odds."""
        return np.arange(len(self.box.sizes)) < self.structure.columns

    @property
    def is_variance(self) -> Array:
        """Which coordinates of a point are, of a term or the residual."""
        student = [False] * math.isfinite(self.freedom)
        return np.array([*self.is_ratio, *[True] * (self.known is None), *student])

    def ratios_of(self, values: Array) -> Array:
        """From the values of all a point's coordinates."""
        return values[: len(self.box.sizes)] / np.where(self.is_ratio, self.within_of(values), 1)


def sets_of(members: Array, most: int) -> Array:
    """Sets of the coordinates that are members, a row each; if there are too many, the smallest."""
    places = np.flatnonzero(members)
    sets = (x for size in range(len(places)) for x in itertools.combinations(places, size + 1))
    return np.array([np.isin(range(len(members)), x) for x in itertools.islice(sets, most)])


def pieces(count: int, size: int) -> Iterator[slice]:
    """Slices of at most `size` items, to keep the arrays of one step small."""
    return (slice(first, first + size) for first in range(0, max(count, 1), size))


class Density:
    """Called with points along the last axis, it gives their log density up to a constant."""

    def __init__(self, target: Target, anchor: Array, centre: Array, root: Array) -> None:
        self.target, self.anchor, self.centre, self.root = target, anchor, centre, root
        self.axes, self.size = len(target.box.sizes), len(centre)
        self.student = math.isfinite(target.freedom)
        self.within = target.within_of(anchor)
        self.ratios = target.ratios_of(anchor)
        basis = np.block([[root, -centre[:, None]], [np.zeros(self.size), np.ones(1)]])
        self.basis = basis / math.sqrt(self.within)
        self.expansion: Expansion = target.likelihood(self.ratios, self.basis)
        self.rows = target.rows @ basis
        with np.errstate(divide="ignore"):
            limits = np.log(target.limits / anchor)
            self._least_shifts, self._greatest_shifts = np.log(target.box.limits / self.ratios)
        self.low, self.high = np.clip(limits, -FARTHEST, FARTHEST)
        self.block = max(2**17 // target.numbers, min(64, 2**21 // target.numbers + 1))

    def within_shift(self, points: Array) -> Array:
        """log σe² from its value at the anchor."""
        return points[..., self.axes] if self.target.known is None else 0 * points[..., 0]

    def shifts(self, points: Array) -> Array:
        """The log ratios, from their values at the anchor."""
        shifts = points[..., : self.axes].copy("K")
        shifts[..., : self.target.structure.columns] -= self.within_shift(points)[..., None]
        return shifts

    def ratios_at(self, points: Array) -> tuple[Array, Array]:
        """The ratios, and σe."""
        sds = np.sqrt(self.within * np.exp(self.within_shift(points)))
        return self.ratios * np.exp(self.shifts(points)), sds

    def in_box(self, points: Array) -> Array:
        """The coordinates of the points' ratios in the model's box."""
        return self.target.box.coordinates(self.ratios * np.exp(self.shifts(points)))

    def into_box(self, points: Array) -> Array:
        """The points, with the terms' coordinates moved so that their ratios are in the box."""
        place, moved = self.in_box(points), points.copy()
        ratios = np.maximum(self.target.box.ratios(np.clip(place, 1e-12, 1 - 1e-12)), 1e-300)
        nearest = (
            np.log(ratios / self.ratios) + self.within_shift(points)[:, None] * self.target.is_ratio
        )
        np.copyto(moved[:, : self.axes], nearest, where=(place < 0) | (place > 1))
        return moved

    def given_coefficients(
        self, points: Array, products: Products | None = None
    ) -> tuple[Array, Array]:
        """Up to a Student-t's part, the log density with γ is value − (γ, −1)′ form (γ, −1) / 2."""
        log_det, cross, squares = products or self.expansion(self.shifts(points).T)
        within = self.within_shift(points)
        value = -(log_det + self.target.observations * within + squares * np.expm1(-within)) / 2
        value += self._log_prior(points)
        normal = self.rows[int(self.student) :]
        return value, cross * np.exp(-within) + (normal.T @ normal)[..., None]

    def _log_prior(self, points: Array) -> Array:
        """Without a Student-t's multiplier."""
        target, values = self.target, self.anchor[:, None] * np.exp(points.T)
        total = np.zeros(len(points)) + target.structure.log_prior(values)
        for i in target.independent:
            total += log_density(target.laws[i], values[i])
        return total

    def _multiplier(self, points: Array) -> Array | float:
        return self.anchor[-1] * np.exp(points[:, -1]) if self.student else 1.0

    def joint(self, points: Array, coefficients: Array) -> Array:
        """The log density of the log variances and β, with a Student-t's multiplier left out."""
        value, form = self.given_coefficients(points)
        gamma = np.linalg.inv(self.root) @ (coefficients - self.centre).T
        gamma = np.vstack([gamma, -np.ones(len(points))])
        if self.student:
            freedom = self.target.freedom
            value -= (freedom + 1) / 2 * np.log1p((self.rows[0] @ gamma) ** 2 / freedom)
        return value - np.einsum("in,ijn,jn->n", gamma, form, gamma) / 2

    def factorised(self, points: Array, products: Products | None = None) -> tuple[Array, Array]:
        """The log density, and the Cholesky factor of γ's precision with one more row, L⁻¹ b."""
        value, form = self.given_coefficients(points, products)
        if self.student:
            multiplier = self._multiplier(points)
            form += np.outer(self.rows[0], self.rows[0])[..., None] / multiplier
            value += log_density(self.target.laws[-1], multiplier) - points[:, -1] / 2
        lower, left = eliminate(form, self.size)
        return value - left[0, 0] / 2 - np.log(diagonals(lower)).sum(0), lower

    @np.errstate(all="ignore")  # far out a density is 0
    def __call__(self, points: Array) -> Array:
        flat = np.asfortranarray(points.reshape(-1, points.shape[-1]))  # each coordinate contiguous
        if self.target.marginal:
            values = np.concatenate([self._quickly(flat[part]) for part in pieces(len(flat), 1024)])
        else:
            values = self.in_blocks(lambda block: self.factorised(block)[0], flat)
        inside = self.holds(flat) & np.isfinite(values)
        return np.where(inside, values, -np.inf).reshape(points.shape[:-1])

    def holds(self, points: Array) -> Array:
        """Is each point within the box and the prior's limits?"""
        shifts = self.shifts(points)
        in_box = ((self._least_shifts <= shifts) & (shifts <= self._greatest_shifts)).all(1)
        return in_box & ((self.low <= points) & (points <= self.high)).all(1)

    def _quickly(self, points: Array) -> Array:
        assert self.target.marginal
        ratios, sds = self.ratios_at(points)
        value = self.target.marginal(ratios, sds**2, self._multiplier(points))
        if self.student:
            value += log_density(self.target.laws[-1], self._multiplier(points))
        return value + self._log_prior(points)

    @np.errstate(all="ignore")
    def conflict(self, points: Array) -> Array:
        """The χ² between the coefficients' estimates and their prior means, at each point."""
        flat = points.reshape(-1, points.shape[-1])
        if not len(self.rows):
            return np.zeros(points.shape[:-1])
        return self.in_blocks(self._conflict, flat).reshape(points.shape[:-1])

    def _conflict(self, points: Array) -> Array:
        cross = self.expansion(self.shifts(points).T).cross * np.exp(-self.within_shift(points))
        # Eliminating γ from [[X′V⁻¹X, G′, X′V⁻¹y], [G, −S, h], [·, ·, ·]] leaves minus the
        # covariance of the differences G γ̂ − h, and those differences.
        size, count = self.size, len(self.rows)
        matrix = np.zeros((size + count + 1, size + count + 1, len(points)))
        matrix[:size, :size], matrix[-1, :size] = cross[:size, :size], cross[-1, :size]
        matrix[size:-1, :size] = self.rows[:, :size, None]
        matrix[-1, size:-1] = self.rows[:, -1, None]
        left = -eliminate(matrix, size)[1]
        left[0, 0] += self._multiplier(points)
        left[range(1, count), range(1, count)] += 1
        return np.square(eliminate(left, count)[0][-1]).sum(0)

    def in_blocks(self, function: Callable[..., Array], *arrays: Array) -> Array:
        """Apply a function to a few rows of the arrays at a time."""
        parts = pieces(len(arrays[0]), self.block)
        return np.concatenate([function(*(each[part] for each in arrays)) for part in parts])

    def coefficients(self, points: Array, noise: Array) -> Array:
        """β given each point: its mean plus a root of its covariance times `noise`."""
        lower = self.factorised(points)[1]
        gamma = _solve_transposed(lower, (lower[-1] + noise.T)[:, None])[:, 0]
        return self.centre + gamma.T @ self.root.T

    def coefficient_law(self, points: Array) -> Array:
        """Indexed (point, coefficient, ·): β's mean, and then a root of its covariance."""
        lower = self.factorised(points)[1]
        sides = np.zeros((self.size, 1 + self.size, len(points)))
        sides[:, 0], sides[range(self.size), range(1, self.size + 1)] = lower[-1], 1
        law = np.tensordot(self.root, _solve_transposed(lower, sides), 1).transpose(2, 0, 1)
        law[..., 0] += self.centre
        return law

    def moved_to(self, point: Array) -> "Density":
        """The same density, anchored at this point."""
        law = self.coefficient_law(point[None])[0]
        return Density(self.target, variances_at(self, point), law[:, 0], law[:, 1:])


def _solve_transposed(lower: Array, sides: Array) -> Array:
    solved, size = np.empty_like(sides), len(sides)
    for j in reversed(range(size)):
        known = np.einsum("kn,kcn->cn", lower[j + 1 : size, j], solved[j + 1 :])
        solved[j] = (sides[j] - known) / lower[j, j]
    return solved


def variances_at(density: Density, points: Array) -> Array:
    """The points' coordinates, within their limits even after rounding."""
    return np.clip(density.anchor * np.exp(points), *density.target.limits)


def first_density(target: Target) -> Density:
    """Anchored at the model's start, with the coefficients' law as if there were no factors."""
    size, within = target.rows.shape[1] - 1, target.within_of(target.start)
    stacked = np.vstack([target.rows, np.eye(size, size + 1) / math.sqrt(within)])
    upper = triangle_of(stacked[np.argsort(-np.abs(stacked[:, :size]).sum(1))])[:size]
    root = np.linalg.inv(upper[:, :size])
    return Density(target, target.start, root @ upper[:, size], root)
