"""A design and its laws as a Target, with the cheapest likelihood that is accurate enough."""

import math
from typing import NamedTuple

import numpy as np

from vcgibbs.errors import InputError
from vcgibbs.model.covariance import CovarianceLaw, for_columns_over, variance_laws
from vcgibbs.model.data import Array
from vcgibbs.model.design import CoefficientLaw, Design, Laws
from vcgibbs.model.groupings import columns_of, groupings_of
from vcgibbs.model.limits import MAX_CROSSED_EFFECTS, check_size
from vcgibbs.model.mixed.balanced import Balanced, balanced_of
from vcgibbs.model.mixed.box import ODDS_SIZE, RatioBox
from vcgibbs.model.mixed.density import Target
from vcgibbs.model.mixed.elimination import cost_of, in_bulk, patterns_of, point_by_point
from vcgibbs.model.mixed.layout import Layout, layout_of, longest_chain, row_weights
from vcgibbs.model.mixed.likelihood import Likelihood, by_copies, by_strata, triangle_of
from vcgibbs.model.mixed.structure import Structure, standardised, standardised_root
from vcgibbs.model.mixed.tails import tail_orders
from vcgibbs.model.parameters import INTERCEPT
from vcgibbs.model.prior import VarianceLaw, in_units

MAX_RATIO = 1e14  # of λ if balanced, and otherwise of N · λ: past it rounding swallows σe²
MANY_COEFFICIENTS = 16  # with more, integrating them out at every point takes too long
# By the number of ratios: the nanoseconds a point past which a polynomial is worth making.
SLOW = (2e3, 5e3, 10e3, 20e3, 50e3, 100e3)
SLOW_WITH_CORRELATIONS = 150  # the same for each term of a cubic
FEW_SPARE_ROWS = 100  # with fewer, and 3 ratios, the posterior is too wide to interpolate well
FLAT_IN_LOG = VarianceLaw(0.0, 0.0)


class Reduced(NamedTuple):
    """All that is fixed before any search.

    Attributes:
        design: With X made orthonormal, y its residual, and the terms as `structure` has them.
        fitted: The user's coefficients are origin + fitted + to_coefficients · this design's.
        to_coefficients: See `fitted`.
        target: The likelihood and the prior.
        exact_cost: About the nanoseconds that its likelihood takes for a point.
        many_levels: Must log det V and the cross-products be interpolated?
        many_coefficients: Must the likelihood of the variances alone be?
        layout: The design's rows, if they have been reduced for the likelihood.
        orders: Each parameter has moments below this order only.
    """

    design: Design | Balanced
    fitted: Array
    to_coefficients: Array
    target: Target
    exact_cost: float
    many_levels: bool
    many_coefficients: bool
    layout: Layout | None
    orders: Array

    @property
    def variances(self) -> int:
        """How many of the parameters are variances."""
        return int(self.target.is_variance.sum())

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
        """About the nanoseconds that a trial takes with no polynomial."""
        return 40 * len(self.target.laws) ** 2 + self.exact_cost + len(self.fitted) ** 3 / 4

    def without_polynomials(self) -> "Reduced":
        return self._replace(many_levels=False, many_coefficients=False)

    @property
    def origin(self) -> Array:
        return self.design.origin * (np.array(self.design.coefficients, str) == INTERCEPT)

    @property
    def powers(self) -> Array:
        """For each coordinate, the highest power of its variance whose mean is in a summary."""
        orders, powers = self.orders[: self.variances], np.zeros(len(self.target.laws))
        chosen = np.select([orders > 2, orders > 1, orders > 0.5], [2, 1, 0.5], 0)
        powers[self.target.is_variance] = chosen
        return powers

    def as_given(self, coefficients: Array) -> Array:
        """The user's coefficients, from this design's."""
        return self.origin + (self.fitted + coefficients @ self.to_coefficients.T)

    def in_order(self, of_terms: Array, within: Array) -> Array:
        """Variances and then correlations, from the terms' and any residual variance."""
        columns = self.target.structure.columns
        return np.concatenate([of_terms[:columns], within, of_terms[columns:]])

    def as_written(self, values: Array) -> Array:
        """The user's variances and correlations, from rows of coordinates."""
        axes, structure = len(self.target.box.sizes), self.target.structure
        within = values.T[axes : axes + self.variances - structure.columns]
        return self.in_order(structure.to_written(values.T[:axes]), within).T


def _whitened(design: Design | Balanced) -> tuple[Design | Balanced, Array, Array, Array, float]:
    """By least squares: the new design, the fit, R⁻¹, X's means, and the residual mean square."""
    if isinstance(design, Balanced):
        rows, count = np.vstack([each.rows for each in design.strata]), design.observations
        means = design.strata[0].rows[0, :-1] / math.sqrt(count)
    else:
        rows, count = np.column_stack([design.x, design.y]), len(design.y)
        rows = rows * np.sqrt(row_weights(design)[0])[:, None]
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


def _structured(
    design: Design | Balanced, laws: Laws
) -> tuple[Design | Balanced, Structure, list[VarianceLaw]]:
    """The design with its terms as they are inside, and each variance's own law there."""
    variances = [each for each in design.parameters if each.is_variance]
    own = [
        law if isinstance(law := laws.get(x.name), VarianceLaw) else FLAT_IN_LOG for x in variances
    ]
    firsts = [each for each in variances if each.columns and each.columns[0] == each.siblings[0]]
    given = [laws[each.covariance] if each.covariance else None for each in firsts]
    centred = [isinstance(law, CovarianceLaw) and law.centred for law in given]
    if isinstance(design, Balanced):
        root, to_user = standardised_root(design.root, centred[0])
        design, turns = design._replace(root=root), (to_user,) * len(given)
    else:
        terms, turns = zip(*map(standardised, design.terms, centred), strict=True)
        design = design._replace(terms=terms)
    joint, first = [], 0
    for law, to_user in zip(given, turns, strict=True):
        assert law is None or isinstance(law, CovarianceLaw)
        units, columns = np.diag(to_user), slice(first, first + len(to_user))
        law = law and for_columns_over(law, 1 / units)
        own[columns] = (law and variance_laws(law)) or map(in_units, own[columns], units)
        joint.append(law)
        first = columns.stop
    return design, Structure(tuple(map(len, turns)), tuple(joint), turns), own


class _Way(NamedTuple):
    """How the likelihood is found. `numbers` is as in a Target, and `cost` as in a Reduced."""

    likelihood: Likelihood
    box: RatioBox
    numbers: int
    cost: float = 0.0
    is_slow: bool = False
    layout: Layout | None = None


def _by_strata(design: Balanced) -> _Way:
    dimensions, _, rows = zip(*design.strata, strict=True)
    sizes, likelihood = (
        np.array(design.sizes),
        by_strata(np.array(dimensions), design.loadings, rows),
    )
    box = RatioBox(sizes, 0 * sizes, np.log(sizes * MAX_RATIO))
    return _Way(likelihood, box, (len(design.coefficients) + 4) ** 2)


def _by_copies(design: Balanced, root: Array, structure: Structure) -> _Way:
    size, width = len(design.coefficients) + 1, len(root)
    copies = np.vstack([each.rows for each in design.strata if each.factors])
    within = np.vstack([np.zeros(size), *(each.rows for each in design.strata if not each.factors)])
    likelihood = by_copies(design.levels[0], root, copies.reshape(-1, width, size), within)
    box = _box(np.square(root).sum(0), MAX_RATIO / design.sizes[0], structure)
    return _Way(likelihood, box, (size + 3) ** 2, 50.0 * width**2)


def _box(sizes: Array, most: float, structure: Structure) -> RatioBox:
    odds = np.full(structure.correlations, ODDS_SIZE)
    high = np.append(np.log(sizes * most), 2 * odds)
    return RatioBox(np.append(sizes, np.exp(odds)), 0 * high, high)


def _box_of(design: Design, structure: Structure) -> RatioBox:
    weights = row_weights(design)[0]
    sizes = [
        np.bincount(x.codes, weights * z**2).max() for x in design.terms for z in columns_of(x)
    ]
    return _box(np.array(sizes), MAX_RATIO / weights.sum(), structure)


def _by_elimination(design: Design, structure: Structure) -> _Way:
    groupings = groupings_of(design.terms)
    chain = longest_chain(groupings)
    rest = [x for x in groupings if x.members not in [each.members for each in chain]]
    if (crossed := sum(each.effects for each in rest)) > MAX_CROSSED_EFFECTS:
        raise InputError(
            f"the {crossed:,} effects of {' and '.join(each.term.name for each in rest)} are "
            "crossed with a larger factor; the limit for an unbalanced design is "
            f"{MAX_CROSSED_EFFECTS:,}"
        )
    layout, box = layout_of(design, chain), _box_of(design, structure)
    patterns, axes = patterns_of(layout), len(box.sizes)
    cost, spare = cost_of(layout, patterns), len(design.y) - sum(x.effects for x in groupings)
    limit = SLOW[min(axes, len(SLOW)) - 1] * (10 if spare < FEW_SPARE_ROWS and axes > 2 else 1)
    if structure.correlations:
        limit = SLOW_WITH_CORRELATIONS * math.comb(axes + 3, 3)
    # A polynomial too must multiply out the coefficients' cross-products.
    is_slow = cost.in_bulk > limit + design.x.shape[1] ** 3 / 2
    if cost.in_bulk < cost.alone:
        likelihood = in_bulk(layout, patterns, structure)
        return _Way(likelihood, box, cost.numbers, cost.in_bulk, is_slow, layout)
    numbers = (len(design.coefficients) + 4) ** 2
    return _Way(point_by_point(layout, structure), box, numbers, cost.alone, is_slow, layout)


def _way_of(design: Design | Balanced, structure: Structure) -> _Way:
    if isinstance(design, Balanced):
        root = design.root
        return _by_strata(design) if root is None else _by_copies(design, root, structure)
    # Elimination pools equal levels, so with slopes it is as quick as the strata.
    balanced = None if design.has_slopes else balanced_of(design)
    return _by_strata(balanced) if balanced else _by_elimination(design, structure)


def _coefficients_prior(
    design: Design | Balanced, laws: Laws, fitted: Array, inverse: Array, means: Array
) -> tuple[Array, Array, float]:
    """A Target's `rows`, a basis of the directions whose prior is flat, and its `freedom`."""
    own = [law for name in design.coefficients if isinstance(law := laws[name], CoefficientLaw)]
    if any(math.isfinite(law.freedom) for law in own[design.has_intercept :]):
        raise InputError("prior: only the intercept can have a Student-t prior")
    combinations, freedom = np.eye(len(own)), math.inf
    centres = np.array([law.mean for law in own], float)
    spreads = np.sqrt(np.array([law.variance for law in own], float))
    proper = np.isfinite(spreads)
    if design.has_intercept:
        centres[0] -= design.origin
        combinations[0] = means if own[0].centred else combinations[0]
        freedom = own[0].freedom if proper[0] else math.inf
    rows = np.column_stack([combinations @ inverse, centres - combinations @ fitted])
    flat = np.linalg.qr(np.linalg.inv(rows[:, :-1])[:, ~proper])[0]
    return rows[proper] / spreads[proper, None], flat, freedom


def reduced_from(design: Design | Balanced, laws: Laws) -> Reduced:
    """Check the limits and that the posterior exists, and reduce the data."""
    check_size(design.parameters)
    design, structure, own = _structured(design, laws)
    white, fitted, inverse, means, square = _whitened(design)
    rows, flat, freedom = _coefficients_prior(design, laws, fitted, inverse, means)
    of_variances, of_coefficients = tail_orders(white, own, flat, inverse)
    for places, _ in structure.places:  # a covariance matrix mostly grows along one direction
        of_variances[places] = of_variances[places].min()
    multiplier = [VarianceLaw(freedom / 2, freedom / 2)] if math.isfinite(freedom) else []
    if multiplier:
        of_coefficients[0] = min(of_coefficients[0], freedom + 2 * of_variances.min())

    has_errors = isinstance(design, Design) and design.errors is not None
    known = row_weights(design)[1] if isinstance(design, Design) and has_errors else None
    # If X fits every row, only the residual variance's prior can give a scale.
    usual = max(square, known or 0) or own[-1].scale or own[-1].low
    if not usual:
        raise InputError("the fixed terms fit every row exactly, so there is no variance to split")
    columns, odds = structure.columns, [FLAT_IN_LOG] * structure.correlations
    by_coordinate = (*own[:columns], *odds, *own[columns:], *multiplier)
    joint = [law is not None and law.family != "lkj" for law in structure.laws]
    independent = [i for i, x in enumerate(np.repeat(joint, structure.widths)) if not x]
    independent += [] if has_errors else [columns + len(odds)]
    way = _way_of(white, structure)
    target = Target(
        likelihood=way.likelihood,
        box=way.box,
        observations=float(design.observations),
        known=known,
        structure=structure,
        laws=by_coordinate,
        independent=tuple(independent),
        rows=rows,
        freedom=freedom,
        start=np.ones(len(by_coordinate)),
        numbers=way.numbers,
    )
    start = np.clip(np.where(target.is_variance, usual / (columns + 1), 1), *target.limits)
    orders = np.concatenate([of_variances, np.full(len(odds), math.inf), of_coefficients])
    slow = way.cost, way.is_slow, len(fitted) > MANY_COEFFICIENTS and not odds
    return Reduced(white, fitted, inverse, target._replace(start=start), *slow, way.layout, orders)
