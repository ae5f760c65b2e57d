"""A model's sizes and priors, and where each of its parameters lies in a chain's state.

A state is one vector, in multiples of `unit`. It holds, in this order:

    each term's variance              or with several columns its first pivot, as in `terms`
    the residual variance             which is 1 if the errors are known
    the mixing variance               of which a Student-t prior is a mixture; otherwise 1
    the number 1                      which multiplies constants, and serves as a known variance
    the other pivots, and the links
    the coefficients
    each term's effects               column by column, as many as `layout` keeps

The coefficients and the effects are the *locations*.
"""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vcgibbs.model.covariance import pairs, variance_laws
from vcgibbs.model.data import Array
from vcgibbs.model.design import CoefficientLaw, Design, Law, Laws
from vcgibbs.model.groupings import columns_of
from vcgibbs.model.mixed.balanced import Balanced
from vcgibbs.model.mixed.layout import row_weights
from vcgibbs.model.mixed.likelihood import triangle_of
from vcgibbs.model.one_way.posterior import OneWay
from vcgibbs.model.prior import VarianceLaw, in_units
from vcgibbs.samplers.general.layout import Source
from vcgibbs.samplers.general.terms import ScaledTerm, scaled_term

UNUSED = VarianceLaw(1.0, 1.0)  # the prior of a variance that is never drawn


class ScaledModel(NamedTuple):
    """What all the layouts of one design share.

    Attributes:
        origin, unit: The response is measured from the one, in multiples of the other.
        priors: That of each variance before the number 1; for a covariance, of its first column's.
        counts: How many normal deviations, or vectors of them, have each of those variances.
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
    terms: tuple[ScaledTerm, ...]

    @property
    def factors(self) -> range:
        """The positions of their variances."""
        return range(len(self.counts) - 2)

    @property
    def within_at(self) -> int:
        return len(self.factors)

    @property
    def mixing_at(self) -> int:
        return self.within_at + 1

    @property
    def one_at(self) -> int:
        return self.within_at + 2

    @property
    def has_slopes(self) -> bool:
        return any(term.has_slopes for term in self.terms)

    @property
    def variances(self) -> Array:
        """The positions of the pivots and the residual variance, in the parameters' order."""
        within = np.arange(self.within_at, self.within_at if self.known_errors else self.mixing_at)
        return np.concatenate([*(term.pivots for term in self.terms), within])

    @property
    def links(self) -> Array:
        """A row for each correlation: the positions of a link, and of the pivots that it joins."""
        found = [
            (term.places[k, j], term.places[k, k], term.places[j, j])
            for term in self.terms
            for j, k in pairs(term.width)
        ]
        return np.array(found, dtype=int).reshape(-1, 3)

    @property
    def products(self) -> Array:
        """What makes the precisions, beyond the reciprocals of the variances up to the number 1.

        A row (p, a, b, v) adds state[a] · state[b] / state[v] to the precision p.
        """
        found = []
        for term in self.terms:
            entries = np.where(np.eye(term.width), self.one_at, term.places)  # of M
            for k in range(1, term.width):
                for i, j in itertools.combinations_with_replacement(range(k + 1), 2):
                    found.append((term.places[i, j], entries[k, i], entries[k, j], term.pivots[k]))
        return np.array(found, dtype=int).reshape(-1, 4)

    @property
    def coefficients(self) -> slice:
        first = sum(term.width * (term.width + 1) // 2 for term in self.terms) + 3
        return slice(first, first + len(self.means))

    def precisions(self, states: Array) -> Array:
        """The entries of the precision matrices: one for each component before the coefficients."""
        found = np.zeros_like(states[..., : self.coefficients.start])
        found[..., : self.one_at + 1] = 1 / states[..., : self.one_at + 1]
        for p, a, b, v in self.products:
            found[..., p] += states[..., a] * states[..., b] / states[..., v]
        return found

    def scores(self, states: Array) -> Array:
        """The links, free of scale and with light tails: with two columns, minus Fisher's z."""
        link, later, earlier = self.links.T
        return np.arcsinh(states[..., link] * np.sqrt(states[..., earlier] / states[..., later]))

    def set_scores(self, states: Array, scores: Array) -> None:
        link, later, earlier = self.links.T
        states[..., link] = np.sinh(scores) * np.sqrt(states[..., later] / states[..., earlier])

    def _slopes(self) -> list[tuple[ScaledTerm, slice, slice]]:
        """Each term with slopes, and where its variances and correlations are among the values."""
        found, variance, correlation = [], 0, len(self.variances)
        for term in self.terms:
            variances = slice(variance, variance + term.width)
            correlations = slice(correlation, correlation + len(pairs(term.width)))
            variance, correlation = variances.stop, correlations.stop
            if term.has_slopes:
                found.append((term, variances, correlations))
        return found

    def values(self, states: Array) -> Array:
        """The parameters of these states, in the data's units."""
        coefficients = np.arange(self.coefficients.start, self.coefficients.stop)
        values = states.take(np.r_[self.variances, self.links[:, 0], coefficients], axis=-1)
        for term, variances, correlations in self._slopes():
            values[..., variances], values[..., correlations] = term.as_written(states)
        values[..., : len(self.variances)] *= self.unit**2
        values[..., -len(coefficients) :] *= self.unit
        values[..., -len(coefficients)] += self.origin  # it is 0 unless the first is an intercept
        return values

    def blank(self, *shape: int) -> Array:
        """States in which every variance is 1, and every link and location 0."""
        states = np.zeros(shape)
        states[..., : self.one_at + 1] = states[..., self.variances] = 1
        return states

    def states_of(self, values: Array, width: int) -> Array:
        """States with these parameters, in the data's units, and with all effects 0."""
        states = self.blank(*values.shape[:-1], width)
        scaled = values[..., : len(self.variances)] / self.unit**2
        states[..., self.variances] = scaled
        for term, variances, correlations in self._slopes():
            term.set_written(states, scaled[..., variances], values[..., correlations])
        states[..., self.coefficients] = values[..., -len(self.means) :]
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


def _moments(source: Source, f: int) -> tuple[Array, Array]:
    """Of a term's columns: the triangular root of their mean cross-products, and their means."""
    if isinstance(source, Balanced) and source.root is not None:
        triangle = source.root / math.sqrt(source.sizes[0])
        return triangle, triangle[0]
    if isinstance(source, Design) and source.terms[f].values is not None:
        columns, weights = columns_of(source.terms[f]), row_weights(source)[0]
        return triangle_of((columns * np.sqrt(weights / weights.sum())).T), columns.mean(axis=1)
    return np.ones((1, 1)), np.ones(1)


def _places(widths: Sequence[int]) -> list[Array]:
    found, others = [], itertools.count(len(widths) + 3)
    for f, width in enumerate(widths):
        found.append(np.full((width, width), f))
        for j, k in list(itertools.combinations_with_replacement(range(width), 2))[1:]:
            found[f][j, k] = found[f][k, j] = next(others)
    return found


def _terms(source: Source, laws: Laws, unit: float) -> tuple[list[ScaledTerm], list[VarianceLaw]]:
    """Each term, and the law of its first variance."""
    firsts = [x for x in source.parameters if x.kind == "between" and x.columns == x.siblings[:1]]
    terms, priors = [], []
    for f, places in enumerate(_places([len(each.siblings) for each in firsts])):
        terms.append(term := scaled_term(firsts[f], places, *_moments(source, f), laws, unit))
        if term.law:
            priors.append(variance_laws(term.law)[0])
        else:
            priors.append(_in_units(laws[firsts[f].name], unit * term.to_user.item()))
    return terms, priors


def _in_units(law: Law, unit: float) -> VarianceLaw:
    assert isinstance(law, VarianceLaw)
    return in_units(law, unit)


def scaled_model(source: Source, laws: Laws) -> ScaledModel:
    """The unit is a power of two near the response's spread, so that scaling rounds nothing."""
    sizes = _sizes_of(source)
    unit = 2.0 ** round(math.log2(sizes.squares / sizes.observations or 1) / 2)
    terms, priors = _terms(source, laws, unit)
    given = [laws.get(each.name) for each in source.parameters]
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
    priors.append(UNUSED if sizes.known_errors else _in_units(laws["within_variance"], unit))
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
        terms=tuple(terms),
    )
