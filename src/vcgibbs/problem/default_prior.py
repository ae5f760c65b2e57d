"""The default prior: weak, and free of the units and origins of the response and the covariates."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vcgibbs.formulas.spans import Residual, basis, freedom, residual
from vcgibbs.model.covariance import CovarianceLaw
from vcgibbs.model.data import Array, Data
from vcgibbs.model.design import CoefficientLaw, Design, Law, Laws, Term
from vcgibbs.model.groupings import single_columns
from vcgibbs.model.parameters import INTERCEPT, ONE, Parameter
from vcgibbs.model.prior import VarianceLaw, half_t

WEAK_SHAPE = 0.01  # as much as a fiftieth of an observation
FREEDOM = 3.0  # of the half-t on each standard deviation
FEW_GROUPS = 6
VAGUE = 1e4  # μ's prior variance over the data's


class Spread(NamedTuple):
    """What the fixed terms leave: the variance of a factor's means plus that about them.

    Attributes:
        groups: The term's levels that the fixed terms leave free, and one more.
        mean_square: That of one of the term's columns, and `centred` the same about its mean.
    """

    variance: float
    groups: float
    mean_square: float = 1.0
    centred: float = 1.0


class Scales(NamedTuple):
    """All that the default prior takes from the data.

    Attributes:
        spreads: By column of each term.
        residual: None if the errors are known.
        mean: The response's, and a `variance` that stands for its spread.
    """

    spreads: list[Spread]
    residual: Residual | None
    mean: float
    variance: float


def _within_mean_square(data: Data) -> float:
    return data.ss_within / (data.observations - data.groups)


def between_scale(data: Data) -> float:
    """The variance of the group means: as seen, or as noise alone would make it if that is more."""
    noise = _within_mean_square(data) * float((data.counts / data.sizes).sum()) / data.groups
    return max(data.v2, noise)


def _spreads(term: Term, fixed: Array, values: Array, errors: Array | None) -> list[Spread]:
    means = np.bincount(term.codes, values) / np.bincount(term.codes)
    about = np.square(values - means[term.codes]).sum() / max(len(values) - len(means), 1)
    if errors is not None:
        about = max(about, np.mean(errors**2))
    groups = freedom(single_columns(term)[0], fixed) + 1
    spread = Spread(float(np.square(means - means.mean()).sum() / groups + about), groups)
    if term.values is None:
        return [spread]
    squares, variances = np.square(term.values).mean(0), term.values.var(0)
    return [
        spread._replace(mean_square=float(square), centred=1.0 if name == ONE else float(variance))
        for name, square, variance in zip(term.columns, squares, variances, strict=True)
    ]


def scales_of(source: Design | Data) -> Scales:
    if isinstance(source, Data):
        within = _within_mean_square(source)
        left = Residual(source.ss_within, source.observations - source.groups)
        spread = Spread(source.v2 + within, source.groups)
        return Scales([spread], left, source.ybar, between_scale(source) + within)
    fixed = basis(source.x, source.has_intercept)
    values = source.y - fixed @ (fixed.T @ source.y)
    spreads = [x for term in source.terms for x in _spreads(term, fixed, values, source.errors)]
    return Scales(
        spreads,
        residual(source, fixed) if source.errors is None else None,
        source.origin + float(source.y.mean()),
        max(each.variance for each in spreads),
    )


def _squared_scale(spread: Spread) -> float:
    """Of a half-t on the standard deviation. Any inverse gamma would put a floor under that."""
    # A few means can lie close together by chance, and a prior scaled to them would trust that.
    widening = max(1, FEW_GROUPS / spread.groups) ** 2
    return widening**2 * spread.variance


def _joint_law(spreads: Sequence[Spread], has_intercept: bool) -> CovarianceLaw:
    """Huang and Wand's (2013), whose margins are those half-t laws."""
    sizes = [each.centred if has_intercept else each.mean_square for each in spreads]
    scales = tuple(math.sqrt(_squared_scale(spreads[0]) / size) for size in sizes)
    return CovarianceLaw("huang-wand", FREEDOM, scales, centred=has_intercept)


def default_laws(parameters: Sequence[Parameter], scales: Scales) -> Laws:
    """Each variance has a law, which a term with several columns uses only under LKJ.

    Coefficients are flat, unless there is only a mean. No other independent laws are free of the
    covariates' origins once there is an interaction.
    """
    laws: dict[str, Law] = {}
    for i, (each, spread) in enumerate(zip(parameters, scales.spreads, strict=False)):
        laws[each.name] = half_t(FREEDOM, _squared_scale(spread) / spread.mean_square)
        if each.covariance and each.covariance not in laws:
            own = scales.spreads[i : i + len(each.siblings)]
            laws[each.covariance] = _joint_law(own, ONE in each.siblings)
    if (left := scales.residual) and left.freedom > 0:
        mean_square = left.squares / left.freedom
        laws["within_variance"] = VarianceLaw(WEAK_SHAPE, WEAK_SHAPE * mean_square)
    elif left:  # with as many effects as rows, this variance is like any factor's
        laws["within_variance"] = half_t(FREEDOM, scales.variance)
    coefficients = [each.name for each in parameters if each.kind == "coefficient"]
    if coefficients == [INTERCEPT]:
        return laws | {INTERCEPT: CoefficientLaw(scales.mean, VAGUE * scales.variance)}
    return laws | dict.fromkeys(coefficients, CoefficientLaw(0.0, math.inf))
