"""A linear mixed model's data and prior, in the data's own units.

    y = Xβ + Z₁b₁ + … + Z_q b_q + e,     b_t[level] ~ N(0, Σ_t),     e ~ N(0, σe² I)

In each row, Z_t has the term's columns in the place of the row's level. A random intercept is the
case of one column of ones. With known standard errors, e has those and there is no σe².
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from vcgibbs.model.covariance import CovarianceLaw
from vcgibbs.model.data import Array
from vcgibbs.model.parameters import INTERCEPT, ONE, Parameter, parameters_of
from vcgibbs.model.prior import VarianceLaw


class Term(NamedTuple):
    """A grouping factor, such as `plate` or `batch:cask`, and the columns that vary with it.

    Attributes:
        name: The factor's.
        levels: Its labels. Every level has a row.
        codes: Each row's level, from 0.
        columns: Their names. A level has an effect for each, and ONE names its intercept.
        values: Indexed (row, column); None for a lone intercept.
    """

    name: str
    levels: Sequence[str]
    codes: Array
    columns: tuple[str, ...] = (ONE,)
    values: Array | None = None


class Design(NamedTuple):
    """The rows that a formula selects.

    Attributes:
        y: The response less `origin`, so that leading digits cost no accuracy.
        origin: A typical response if there is an intercept, and otherwise 0.
        x: X, indexed (row, coefficient), of full rank and not centred. An intercept comes first.
        coefficients: The names of its columns: `mu`, and such as `beta[x]`.
        terms: The random terms, in the formula's order.
        errors: The rows' standard errors, if they are known.
    """

    y: Array
    origin: float
    x: Array
    coefficients: tuple[str, ...]
    terms: tuple[Term, ...]
    errors: Array | None = None

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        columns = [term.columns for term in self.terms]
        return parameters_of(self.factors, self.coefficients, self.errors is None, columns)

    @property
    def factors(self) -> tuple[str, ...]:
        """The name of each term's factor."""
        return tuple(term.name for term in self.terms)

    @property
    def has_slopes(self) -> bool:
        return any(term.columns != (ONE,) for term in self.terms)

    @property
    def observations(self) -> int:
        return len(self.y)

    @property
    def has_intercept(self) -> bool:
        return INTERCEPT in self.coefficients


class CoefficientLaw(NamedTuple):
    """The prior of a coefficient: normal, flat, or for the intercept a Student-t.

    Attributes:
        mean: The centre.
        variance: The variance, or a Student-t's squared scale. It is infinite if the law is flat.
        freedom: A Student-t's degrees of freedom; infinite for a normal law.
        centred: For the intercept: the law is that of the fitted value at the means of the other
            columns of X, as in brms, and not of the value where they are 0.
    """

    mean: float
    variance: float
    freedom: float = math.inf
    centred: bool = False


Law = VarianceLaw | CovarianceLaw | CoefficientLaw
# Independent laws, by parameter. A term with several columns has one under its `covariance_name`,
# and its variances have their own only if that is LKJ.
Laws = Mapping[str, Law]


def is_nested(child: Term, parent: Term) -> bool:
    """Does each level of the child lie within a single level of the parent?"""
    return is_constant_within(parent.codes, child)


def is_constant_within(values: Array, factor: Term) -> bool:
    """Do all the rows of a level have the same value, for every level?"""
    of_level = np.empty(len(factor.levels), values.dtype)
    of_level[factor.codes] = values
    return bool((of_level[factor.codes] == values).all())
