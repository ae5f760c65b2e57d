"""A model's sizes and priors, and where each of its parameters lies in a chain's state.

A state is one vector, in multiples of `unit`. It holds, in this order:

    each factor's variance
    the residual variance             which is 1 if the errors are known
    the mixing variance               of which a Student-t prior is a mixture; otherwise 1
    the number 1                      which multiplies constants, and serves as a known variance
    the coefficients
    each factor's effects             as many as `layout` keeps

The coefficients and the effects are the *locations*.
"""

import math
from typing import NamedTuple

import numpy as np

from vcgibbs.model.data import Array
from vcgibbs.model.design import CoefficientLaw, Laws
from vcgibbs.model.mixed.balanced import Balanced
from vcgibbs.model.one_way.posterior import OneWay
from vcgibbs.model.prior import VarianceLaw, in_units
from vcgibbs.samplers.general.layout import Source

UNUSED = VarianceLaw(1.0, 1.0)  # the prior of a variance that is never drawn


class ScaledModel(NamedTuple):
    """What all the layouts of one design share.

    Attributes:
        origin, unit: The response is measured from the one, in multiples of the other.
        priors: That of each variance in a state.
        counts: How many normal deviations have each of those variances.
        means: Of the columns of X.
        prior_rows: For each coefficient whose prior is not flat, a row that gives its deviation
            from the prior's centre, over the prior's scale: a number a coefficient, and a constant.
        prior_means: The coefficients at the prior's centre.
        student: Whether the first of those rows has a Student-t law.
    """

    origin: float
    unit: float
    priors: tuple[VarianceLaw, ...]
    counts: Array
    means: Array
    prior_rows: Array
    prior_means: Array
    student: bool
    known_errors: bool

    @property
    def factors(self) -> range:
        """The positions of their variances."""
        return range(len(self.counts) - 2)

    @property
    def within(self) -> int:
        return len(self.factors)

    @property
    def mixing(self) -> int:
        return self.within + 1

    @property
    def one(self) -> int:
        return self.within + 2

    @property
    def variances(self) -> slice:
        """Those that are parameters of the model."""
        return slice(0, self.within if self.known_errors else self.within + 1)

    @property
    def coefficients(self) -> slice:
        return slice(self.one + 1, self.one + 1 + len(self.means))

    def values(self, states: Array) -> Array:
        """The parameters of these states, in the data's units."""
        variances = self.unit**2 * states[..., self.variances]
        coefficients = self.unit * states[..., self.coefficients]
        coefficients[..., 0] += self.origin  # which is 0 unless the first is an intercept
        return np.concatenate([variances, coefficients], axis=-1)

    def states_of(self, values: Array, width: int) -> Array:
        """States with these parameters, in the data's units, and with all effects 0."""
        states, count = np.zeros((*values.shape[:-1], width)), self.variances.stop
        states[..., : self.one + 1] = 1
        states[..., self.variances] = values[..., :count] / self.unit**2
        states[..., self.coefficients] = values[..., count:]
        states[..., self.coefficients.start] -= self.origin
        states[..., self.coefficients] /= self.unit
        return states


class _Sizes(NamedTuple):
    levels: list[float]
    observations: float
    means: Array  # of the columns of X
    origin: float
    squares: float  # of the response about its origin
    known_errors: bool = False


def _sizes_of(source: Source) -> _Sizes:
    if isinstance(source, OneWay):
        data = source.data
        squares = data.ss_between + data.ss_within
        return _Sizes([data.groups], data.observations, np.ones(1), data.ybar, squares)
    if isinstance(source, Balanced):
        means = source.strata[0].rows[0, :-1] / math.sqrt(source.observations)
        squares = sum(each.sum_of_squares for each in source.strata)
        return _Sizes(list(source.levels), source.observations, means, source.origin, squares)
    return _Sizes(
        [len(each.levels) for each in source.terms],
        len(source.y),
        source.x.mean(axis=0),
        source.origin,
        float(source.y @ source.y),
        known_errors=source.errors is not None,
    )


def scaled_model(source: Source, laws: Laws) -> ScaledModel:
    """The unit is a power of two near the response's spread, so that scaling rounds nothing."""
    sizes = _sizes_of(source)
    unit = 2.0 ** round(math.log2(sizes.squares / sizes.observations or 1) / 2)
    given = [laws[each.name] for each in source.parameters]
    priors = [in_units(law, unit) for law in given if isinstance(law, VarianceLaw)]
    of_coefficients = [law for law in given if isinstance(law, CoefficientLaw)]
    first = of_coefficients[0]

    # Each prior is on one coefficient, or for an intercept perhaps on the fit at X's means.
    combinations = np.eye(len(of_coefficients))
    if first.centred:
        combinations[0] = sizes.means
    centres = np.array([law.mean for law in of_coefficients], dtype=float)
    centres[0] -= sizes.origin
    centres /= unit
    scales = np.sqrt([law.variance for law in of_coefficients]) / unit
    prior_rows = np.column_stack([combinations, -centres]) / scales[:, None]

    student = math.isfinite(first.freedom) and math.isfinite(first.variance)
    if sizes.known_errors:
        priors.append(UNUSED)
    priors.append(VarianceLaw(first.freedom / 2, first.freedom / 2) if student else UNUSED)
    return ScaledModel(
        origin=sizes.origin,
        unit=unit,
        priors=tuple(priors),
        counts=np.array([*sizes.levels, sizes.observations, 1.0]),
        means=sizes.means,
        prior_rows=prior_rows[np.isfinite(scales)],
        prior_means=np.linalg.solve(combinations, centres),
        student=student,
        known_errors=sizes.known_errors,
    )
