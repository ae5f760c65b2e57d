"""The default prior: weak, and free of the units and origins of the response and the covariates."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vcgibbs.formulas.spans import Residual, basis, freedom, residual
from vcgibbs.model.data import Array, Data
from vcgibbs.model.design import CoefficientLaw, Design, Laws, Term
from vcgibbs.model.parameters import INTERCEPT, Parameter
from vcgibbs.model.prior import VarianceLaw, half_t

WEAK_SHAPE = 0.01  # as much as a fiftieth of an observation
FEW_GROUPS = 6
VAGUE = 1e4  # μ's prior variance over the data's


class Spread(NamedTuple):
    """What the fixed terms leave: the variance of a factor's means plus that about them.

    `groups` counts the means that the fixed terms leave free, and one more.
    """

    variance: float
    groups: float


class Scales(NamedTuple):
    """All that the default prior takes from the data.

    Attributes:
        spreads: By term.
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


def _spread(term: Term, fixed: Array, values: Array, errors: Array | None) -> Spread:
    means = np.bincount(term.codes, values) / np.bincount(term.codes)
    about = np.square(values - means[term.codes]).sum() / max(len(values) - len(means), 1)
    if errors is not None:
        about = max(about, np.mean(errors**2))
    groups = freedom(term, fixed) + 1
    return Spread(float(np.square(means - means.mean()).sum() / groups + about), groups)


def scales_of(source: Design | Data) -> Scales:
    if isinstance(source, Data):
        within = _within_mean_square(source)
        left = Residual(source.ss_within, source.observations - source.groups)
        spread = Spread(source.v2 + within, source.groups)
        return Scales([spread], left, source.ybar, between_scale(source) + within)
    fixed = basis(source.x, source.has_intercept)
    values = source.y - fixed @ (fixed.T @ source.y)
    spreads = [_spread(term, fixed, values, source.errors) for term in source.terms]
    return Scales(
        spreads,
        residual(source, fixed) if source.errors is None else None,
        source.origin + float(source.y.mean()),
        max(each.variance for each in spreads),
    )


def _between_law(spread: Spread) -> VarianceLaw:
    """A half-t, since any inverse gamma would put a floor under the variance."""
    # A few means can lie close together by chance, and a prior scaled to them would trust that.
    widening = max(1, FEW_GROUPS / spread.groups) ** 2
    return half_t(3, widening**2 * spread.variance)


def default_laws(parameters: Sequence[Parameter], scales: Scales) -> Laws:
    """Coefficients are flat, unless there is only a mean.

    No other independent laws are free of the covariates' origins once there is an interaction.
    """
    laws: dict[str, VarianceLaw | CoefficientLaw] = {
        each.name: _between_law(spread)
        for each, spread in zip(parameters, scales.spreads, strict=False)
    }
    if (left := scales.residual) and left.freedom > 0:
        mean_square = left.squares / left.freedom
        laws["within_variance"] = VarianceLaw(WEAK_SHAPE, WEAK_SHAPE * mean_square)
    elif left:  # with as many effects as rows, this variance is like any factor's
        laws["within_variance"] = half_t(3, scales.variance)
    coefficients = [each.name for each in parameters if each.kind == "coefficient"]
    if coefficients == [INTERCEPT]:
        return laws | {INTERCEPT: CoefficientLaw(scales.mean, VAGUE * scales.variance)}
    return laws | dict.fromkeys(coefficients, CoefficientLaw(0.0, math.inf))
