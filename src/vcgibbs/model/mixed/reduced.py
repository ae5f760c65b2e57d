"""A design and its laws as a Target, with the cheapest likelihood that is accurate enough."""

import math
from typing import NamedTuple

import numpy as np

from vcgibbs.errors import InputError
from vcgibbs.model.data import Array
from vcgibbs.model.design import CoefficientLaw, Design, Laws
from vcgibbs.model.mixed import elimination
from vcgibbs.model.mixed.balanced import Balanced, balanced_of
from vcgibbs.model.mixed.box import RatioBox
from vcgibbs.model.mixed.density import Target
from vcgibbs.model.mixed.likelihood import Likelihood, by_strata, triangle_of
from vcgibbs.model.mixed.tails import tail_orders
from vcgibbs.model.parameters import INTERCEPT
from vcgibbs.model.prior import VarianceLaw

MAX_FACTORS = 4
MAX_COEFFICIENTS = 100
MAX_CROSSED_LEVELS = 5000  # outside the longest chain of nested factors, unless balanced
MAX_RATIO = 1e14  # of λ if balanced, and otherwise of N · λ: past it rounding swallows σe²
MANY_COEFFICIENTS = 16  # with more, integrating them out at every point takes too long
# By the number of factors: the nanoseconds a point past which a polynomial is worth making.
SLOW = (2e3, 5e3, 10e3, 20e3)
IN_BULK = 5e5  # nanoseconds: past this, one point at a time is as quick as many
FEW_SPARE_ROWS = 100  # with fewer, and 3 factors, the posterior is too wide to interpolate well


class Reduced(NamedTuple):
    """All that is fixed before any search.

    Attributes:
        design: With X made orthonormal, and y its residual.
        fitted: The user's coefficients are origin + fitted + to_coefficients · this design's.
        to_coefficients: See `fitted`.
        target: The likelihood and the prior.
        many_levels: Must log det V and the cross-products be interpolated?
        many_coefficients: Must the likelihood of the variances alone be?
        layout: The design's rows, if they have been reduced for the likelihood.
        orders: Each parameter has moments below this order only.
    """

    design: Design | Balanced
    fitted: Array
    to_coefficients: Array
    target: Target
    many_levels: bool
    many_coefficients: bool
    layout: elimination.Layout | None
    orders: Array

    @property
    def variances(self) -> int:
        """How many of the parameters are variances."""
        return len(self.orders) - len(self.fitted)

    @property
    def interpolated(self) -> bool:
        return self.many_levels or self.many_coefficients

    @property
    def fewest_levels(self) -> float:
        """Of any factor."""
        if isinstance(self.design, Balanced):
            return min(self.design.levels)
        return min(len(term.levels) for term in self.design.terms)

    @property
    def cost(self) -> float:
        """About the nanoseconds that a point takes, many at once and with no polynomial."""
        of_levels = elimination.cost_in_bulk(self.layout) if self.layout else 0
        return 300 + of_levels + len(self.fitted) ** 3 / 4

    def without_polynomials(self) -> "Reduced":
        target = self.target
        if self.many_levels and self.layout and self.cost < IN_BULK:
            likelihood = elimination.in_bulk(self.layout)
            target = target._replace(likelihood=likelihood, width=len(self.layout.within))
        return self._replace(target=target, many_levels=False, many_coefficients=False)

    @property
    def origin(self) -> Array:
        return self.design.origin * (np.array(self.design.coefficients, str) == INTERCEPT)

    @property
    def powers(self) -> Array:
        """For each coordinate, the highest power of its variance whose mean is in a summary."""
        orders = self.orders[: self.variances]
        powers = np.select([orders > 2, orders > 1, orders > 0.5], [2, 1, 0.5], 0)
        return np.pad(powers, (0, len(self.target.laws) - self.variances))

    def as_given(self, coefficients: Array) -> Array:
        """The user's coefficients, from this design's."""
        return self.origin + (self.fitted + coefficients @ self.to_coefficients.T)


def _whitened(design: Design | Balanced) -> tuple[Design | Balanced, Array, Array, Array, float]:
    """By least squares: the new design, the fit, R⁻¹, X's means, and the residual mean square."""
    if isinstance(design, Balanced):
        rows, count = np.vstack([each.rows for each in design.strata]), design.observations
        means = design.strata[0].rows[0, :-1] / math.sqrt(count)
    else:
        rows, count = np.column_stack([design.x, design.y]), len(design.y)
        rows = rows * np.sqrt(elimination.row_weights(design)[0])[:, None]
        means = design.x.mean(0)
    size = len(means)
    upper = triangle_of(np.pad(rows, ((0, 1), (0, 0))))
    inverse = np.linalg.inv(upper[:size, :size])
    fitted, square = inverse @ upper[:size, size], upper[size, size] ** 2 / count
    if isinstance(design, Design):
        white = design._replace(x=design.x @ inverse, y=design.y - design.x @ fitted)
        return white, fitted, inverse, means, square
    basis = np.block([[inverse, -fitted[:, None]], [np.zeros(size), np.ones(1)]])
    strata = tuple(each._replace(rows=each.rows @ basis) for each in design.strata)
    return design._replace(strata=strata), fitted, inverse, means, square


def _likelihood(
    design: Design | Balanced,
) -> tuple[Likelihood, RatioBox, bool, elimination.Layout | None]:
    """The likelihood, where it holds, whether it is slow, and any layout made for it."""
    balanced = design if isinstance(design, Balanced) else balanced_of(design)
    if balanced:
        dimensions, _, rows = zip(*balanced.strata, strict=True)
        sizes = np.array(balanced.sizes)
        box = RatioBox(sizes, 0 * sizes, np.log(sizes * MAX_RATIO))
        return by_strata(np.array(dimensions), balanced.loadings, rows), box, False, None
    assert isinstance(design, Design)
    chain = elimination.longest_chain(design)
    rest = [factor for f, factor in enumerate(design.terms) if f not in chain]
    if (crossed := sum(len(factor.levels) for factor in rest)) > MAX_CROSSED_LEVELS:
        raise InputError(
            f"the {crossed:,} levels of {' and '.join(factor.name for factor in rest)} are crossed "
            f"with a larger factor; the limit for an unbalanced design is {MAX_CROSSED_LEVELS:,}"
        )
    weights, layout = elimination.row_weights(design)[0], elimination.layout_of(design, chain)
    sizes = np.array([np.bincount(factor.codes, weights).max() for factor in design.terms])
    box = RatioBox(sizes, 0 * sizes, np.log(sizes * MAX_RATIO / weights.sum()))
    spare = len(design.y) - sum(len(factor.levels) for factor in design.terms)
    limit = SLOW[len(sizes) - 1] * (10 if spare < FEW_SPARE_ROWS and len(sizes) > 2 else 1)
    # A polynomial too must multiply out the coefficients' cross-products.
    slow = elimination.cost_in_bulk(layout) > limit + design.x.shape[1] ** 3 / 2
    likelihood = elimination.point_by_point(layout) if slow else elimination.in_bulk(layout)
    return likelihood, box, slow, layout


def reduced_from(design: Design | Balanced, laws: Laws) -> Reduced:
    """Check the limits and that the posterior exists, and reduce the data."""
    factors, size = len(design.factors), len(design.coefficients)
    if not 1 <= factors <= MAX_FACTORS:
        raise InputError(f"a model needs from 1 to {MAX_FACTORS} random factors, not {factors}")
    if size > MAX_COEFFICIENTS:
        raise InputError(f"{size} coefficients are more than the limit of {MAX_COEFFICIENTS}")
    given = [laws[each.name] for each in design.parameters]
    of_variances = [law for law in given if isinstance(law, VarianceLaw)]
    of_coefficients = [law for law in given if isinstance(law, CoefficientLaw)]
    if any(math.isfinite(law.freedom) for law in of_coefficients[design.has_intercept :]):
        raise InputError("prior: only the intercept can have a Student-t prior")
    white, fitted, inverse, means, square = _whitened(design)

    combinations, freedom = np.eye(size), math.inf
    centres = np.array([law.mean for law in of_coefficients], float)
    spreads = np.sqrt(np.array([law.variance for law in of_coefficients], float))
    proper = np.isfinite(spreads)
    if design.has_intercept:
        centres[0] -= design.origin
        combinations[0] = means if of_coefficients[0].centred else combinations[0]
        freedom = of_coefficients[0].freedom if proper[0] else math.inf
    rows = np.column_stack([combinations @ inverse, centres - combinations @ fitted])
    flat = np.linalg.qr(np.linalg.inv(rows[:, :-1])[:, ~proper])[0]
    of_spreads, orders = tail_orders(white, of_variances, flat, inverse)
    if math.isfinite(freedom):
        orders[0] = min(orders[0], freedom + 2 * of_spreads.min())
        of_variances.append(VarianceLaw(freedom / 2, freedom / 2))

    known = None
    if isinstance(design, Design) and design.errors is not None:
        known = elimination.row_weights(design)[1]
    # If X fits every row, only the residual variance's prior can give a scale.
    last = of_variances[len(of_spreads) - 1]
    usual = max(square, known or 0) or last.scale or last.low
    if not usual:
        raise InputError("the fixed terms fit every row exactly, so there is no variance to split")
    start = np.full(len(of_variances), usual / (factors + 1))
    start[len(of_spreads) :] = 1
    likelihood, box, slow, layout = _likelihood(white)
    target = Target(
        likelihood,
        box,
        design.observations if isinstance(design, Balanced) else float(len(design.y)),
        known,
        tuple(of_variances),
        rows[proper] / spreads[proper, None],
        freedom,
        np.clip(start, *np.transpose([(law.low, law.high) for law in of_variances])),
        len(layout.within) if layout and not slow else size,
    )
    orders = np.append(of_spreads, orders)
    return Reduced(white, fitted, inverse, target, slow, size > MANY_COEFFICIENTS, layout, orders)
