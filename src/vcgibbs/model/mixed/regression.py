"""A regression that stands in for a slow likelihood whose terms have correlations.

Their coordinates are too many for a grid on a box, and the posterior lies across it diagonally. But
suppose that all of a factor's levels had the same information S. The restricted likelihood would
then be linear in the entries of the *precision* (ΛΛ′ + S⁻¹)⁻¹ of a level's estimated effects and in
its log determinant, and the coefficients' covariance linear in ΛΛ′, even where that is singular. So
we regress on those for a typical level, and on a polynomial in the precision. It is fitted at
points like the posterior's, and used only among them: elsewhere the likelihood itself is evaluated.
"""

import functools
import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy import linalg

from vcgibbs.model.data import Array
from vcgibbs.model.groupings import Grouping
from vcgibbs.model.mixed.chain import Tier, tier_of
from vcgibbs.model.mixed.density import Density, Marginal, pieces
from vcgibbs.model.mixed.elimination import without_chain
from vcgibbs.model.mixed.layout import Layout, joined_root
from vcgibbs.model.mixed.likelihood import Expansion, Products, diagonals, eliminate
from vcgibbs.model.mixed.mixture import Mixture
from vcgibbs.model.mixed.polynomial import Polynomial
from vcgibbs.model.mixed.proposal import weighted_draws
from vcgibbs.model.mixed.stacks import exchange, times, transposed
from vcgibbs.model.mixed.structure import Structure
from vcgibbs.model.mixed.warp import Warped

DEGREES, MOST_TERMS = range(3, 11), 1100
POINTS_A_TERM = 3
TRUSTED = 50.0  # it is used among the points whose log density has fallen no further than this,
FOLD = 50.0  # and whose coefficients' variances are within this factor of the mode's
BULK = 8.0  # a fall in log density, past which a point's error counts for less and less
PROBES, ASTRAY = 5, 0.05  # rounds of testing, until no error in the log density is larger


class _Typical:
    """The design as it would be if each factor's levels were all like their mean."""

    def __init__(self, layout: Layout, structure: Structure, ratios: Array) -> None:
        self.layout, self.structure = layout, structure
        self.finest = np.einsum("ail,ajl->ij", layout.local, layout.local) / layout.local.shape[2]
        # A crossed factor's information is what the chain leaves it at these ratios.
        cross, first = without_chain(layout, structure.roots(ratios[:, None]))[1], 0
        self.crossed = []
        for grouping in layout.rest:
            own, levels = slice(first, first + grouping.effects), len(grouping.term.levels)
            blocks = cross[own, own].reshape(-1, levels, len(grouping.term.columns), levels)
            self.crossed.append(np.einsum("iljl->ij", blocks) / levels)
            first = own.stop

    def _levels(self, roots: list[Array]) -> Iterator[tuple[Grouping, Tier]]:
        sums, chain = self.finest[..., None, None], self.layout.chain
        for grouping, parent in itertools.zip_longest(chain, chain[1:]):
            tier, width = tier_of(sums, joined_root(grouping, roots)), len(grouping.term.columns)
            yield grouping, tier
            if parent:
                children = len(grouping.term.levels) / len(parent.term.levels)
                sums = children * (sums[width:, width:] - times(sums[width:, :width], tier.pull))
        for grouping, sums in zip(self.layout.rest, self.crossed, strict=True):
            yield grouping, tier_of(sums[..., None, None], joined_root(grouping, roots))

    def regressors(self, ratios: Array) -> tuple[Array, Array]:
        """The precisions' entries, and what enters only linearly, each with a row a point."""
        roots, entries = self.structure.roots(ratios), []
        linear = [times(root, transposed(root))[np.tril_indices(len(root))] for root in roots]
        for grouping, (information, covariance, _, log_det) in self._levels(roots):
            precision = information - times(times(information, covariance), information)
            within_terms = (np.tri(self.structure.widths[i]) for i in grouping.members)
            entries.append(precision[np.nonzero(linalg.block_diag(*within_terms))][:, 0])
            linear.append(log_det[None])
        return np.vstack(entries).T, np.vstack(linear).T


def _degrees(axes: int, degree: int) -> Array:
    chosen = itertools.combinations_with_replacement(range(axes + 1), degree)
    return np.array([np.bincount(each, minlength=axes + 1)[:axes] for each in chosen])


class _Evaluated(NamedTuple):
    """A row for each point.

    Attributes:
        entries: As `_Typical.regressors` gives them, and `linear` too.
        values: The restricted log determinant, and the upper triangle of the exchanged products.
        heights: The log density.
        folds: The coefficients' largest variance, over its value at the mode; 1 at the least.
    """

    points: Array
    entries: Array
    linear: Array
    values: Array
    heights: Array
    folds: Array


class _Solution(NamedTuple):
    """The polynomial is in `places`. In those, the points that were fitted fill the cube's ball."""

    centre: Array
    turn: Array
    polynomial: Polynomial
    slopes: Array

    def places(self, entries: Array) -> Array:
        return 0.5 + (entries - self.centre) @ self.turn


class Regression:
    """It keeps the points at which the likelihood has been evaluated, so that more can be added."""

    def __init__(self, exact: Density, layout: Layout, powers: Array) -> None:
        self.exact, self.structure, self.powers = exact, exact.target.structure, powers
        self.typical = _Typical(layout, self.structure, exact.ratios)
        self.upper, self.parts = np.triu_indices(exact.size + 1), list[_Evaluated]()
        # In this basis the coefficients' estimates are standard normal at the mode.
        cross = exact.expansion(np.zeros((exact.axes, 1))).cross[:-1, :-1, 0]
        self.change = linalg.block_diag(np.linalg.inv(np.linalg.cholesky(cross)).T, 1)

    @np.errstate(all="ignore")  # far out a density is 0
    def _add(self, points: Array) -> Array:
        """Returns their log densities."""
        exact, found = self.exact, []
        for block in (points[part] for part in pieces(len(points), exact.block)):
            products = exact.expansion(exact.shifts(block).T)
            found.append(exact.factorised(block, products)[0])
            cross = _in_basis(products.cross, self.change)
            log_det = products.log_det + np.log(exchange(cross, exact.size)).sum(0)
            values = np.column_stack([log_det, cross[self.upper].T])
            regressors = self.typical.regressors(exact.ratios_at(block)[0].T)
            folds = diagonals(cross)[:-1].max(0, initial=1)
            kept = np.isfinite(found[-1]) & exact.holds(block) & (folds < 2 * FOLD)
            evaluated = block, *regressors, values, found[-1], folds
            self.parts.append(_Evaluated(*(each[kept] for each in evaluated)))
        return np.concatenate(found)

    def fitted(
        self, mixture: Mixture, warped: Warped, tolerance: float, rng: Generator
    ) -> tuple[Density, float]:
        """The lowest degree's fit whose error in the log density is tolerable, and that error.

        The mixture is spread over the posterior, in the coordinates of `warped`.
        """
        axes = self.exact.axes
        degrees = [x for x in DEGREES if math.comb(axes + x, x) <= MOST_TERMS] or DEGREES[:1]
        used = 0
        for degree in degrees:
            wanted = POINTS_A_TERM * math.comb(axes + degree, degree) + 60
            self._add(warped.points(mixture.draw(wanted - used, rng)))
            (density, error), used = self._of_degree(degree), wanted
            if error < tolerance:
                break
        # A polynomial can rise where it had no point, so test it where it stands highest.
        for _ in range(PROBES):
            points, _, weights, _ = weighted_draws(
                warped._replace(density=density), mixture, 8000, rng
            )
            heaviest = points[np.argsort(-weights)[:40]]
            if np.abs(density(heaviest) - self._add(heaviest)).max() < ASTRAY:
                break
            density, error = self._of_degree(degree)
        return density, error

    def _of_degree(self, degree: int) -> tuple[Density, float]:
        every = _Evaluated(*map(np.concatenate, zip(*self.parts, strict=True)))
        tilts = np.maximum((every.points * self.powers).max(1), 0)
        falls = np.maximum(every.heights.max() - every.heights - tilts, 0)
        _, entries, linear, values, _, folds = (each[falls < TRUSTED] for each in every)
        weights = (1 / (1 + (falls[falls < TRUSTED] / BULK) ** 4) / np.sqrt(folds))[:, None]

        centre, degrees = entries.mean(0), _degrees(entries.shape[1], degree)
        sizes = entries.std(0)
        whitened, lengths, axes = np.linalg.svd((entries - centre) / sizes, full_matrices=False)
        turn = axes.T / sizes[:, None] / lengths / (2.1 * np.linalg.norm(whitened, axis=1).max())
        terms = Polynomial(degrees, np.eye(len(degrees)), 0)(0.5 + (entries - centre) @ turn)
        design, values = np.hstack([terms.T, linear]) * weights, values * weights
        lengths = np.linalg.norm(design, axis=0)
        solved = linalg.lstsq(design / lengths, values, 1e-11, lapack_driver="gelsy")[0]
        solved /= lengths[:, None]
        freedom = max(np.square(weights).sum() - len(degrees) / 2, 1)
        error = math.sqrt(np.square(values - design @ solved).sum() / freedom) / 2

        polynomial, exact = Polynomial(degrees, solved[: len(degrees)], error), self.exact
        solution = _Solution(centre, turn, polynomial, solved[len(degrees) :])
        likelihood = functools.partial(self._about, solution)
        target = exact.target._replace(likelihood=likelihood, numbers=(exact.size + 5) ** 2)
        if not len(target.rows):
            target = target._replace(marginal=self._restricted(solution))
        return Density(target, exact.anchor, exact.centre, exact.root), error

    def _restricted(self, solution: _Solution) -> Marginal:
        """Under flat priors the variances' density needs no matrix of the coefficients."""
        exact, (i, j) = self.exact, self.upper
        # The log determinant, the coefficients' variances, and the residual sum of squares.
        wanted = np.r_[0, 1 + np.flatnonzero(i == j)]
        whole = solution.polynomial
        polynomial = Polynomial(whole.degrees, whole.coefficients[:, wanted], whole.error)
        slopes, freedom = solution.slopes[:, wanted], exact.target.observations - exact.size
        offset = np.linalg.slogdet(self.change)[1]

        def itself(ratios: Array) -> Array:
            log_det, cross, _ = exact.expansion(np.log(ratios / exact.ratios).T)
            lower, left = eliminate(cross, exact.size)
            return np.column_stack([log_det + 2 * np.log(diagonals(lower)).sum(0), left[0, 0]])

        def log_likelihood(ratios: Array, within: Array, _: Array | float) -> Array:
            entries, linear = self.typical.regressors(ratios.T)
            places = solution.places(entries)
            values = polynomial(places) + slopes.T @ linear.T
            found = np.column_stack([values[0] - 2 * offset, values[-1]])
            others = np.flatnonzero(~_trusted(places, values[1:-1]))
            if len(others):
                found[others] = exact.in_blocks(itself, ratios[others])
            scale = within / exact.within
            return -(found[:, 0] + freedom * np.log(scale) + found[:, 1] / scale) / 2

        return log_likelihood

    def _about(self, solution: _Solution, ratios: Array, basis: Array) -> Expansion:
        exact, (i, j) = self.exact, self.upper
        itself = exact.target.likelihood(ratios, basis)
        change = np.linalg.solve(exact.basis @ self.change, basis)

        @np.errstate(all="ignore")  # where it is not trusted
        def at(shifts: Array) -> Products:
            moved = ratios[:, None] * np.exp(shifts)
            entries, linear = self.typical.regressors(moved)
            places = solution.places(entries)
            values = solution.polynomial(places) + solution.slopes.T @ linear.T
            cross = np.empty((len(basis), len(basis), len(places)))
            cross[j, i] = cross[i, j] = values[1:]
            cross[-1, :-1] *= -1
            pivots = exchange(cross, exact.size)
            log_det, cross = values[0] + np.log(pivots).sum(0), _in_basis(cross, change)
            others = np.flatnonzero(~_trusted(places, pivots))
            for part in (others[x] for x in pieces(len(others), exact.block) if len(others)):
                log_det[part], cross[..., part], _ = itself(shifts[:, part])
            return Products(log_det, cross)

        return at


def _trusted(places: Array, variances: Array) -> Array:
    """Which points are among those that were fitted. `variances` are the coefficients' there."""
    inside = np.square(places - 0.5).sum(1) < 0.25
    return inside & ((variances > 1 / FOLD) & (variances < FOLD)).all(0)


def _in_basis(cross: Array, basis: Array) -> Array:
    return np.tensordot(basis, np.tensordot(basis, cross, (0, 1)), (0, 1))
