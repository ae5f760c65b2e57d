"""The default prior: weak, and free of the units and origins of the response and the covariates."""

import math

import numpy as np

from vcgibbs.formulas.spans import Residual, freedom
from vcgibbs.model.data import Array, Data
from vcgibbs.model.design import CoefficientLaw, Design, Factor
from vcgibbs.model.parameters import INTERCEPT
from vcgibbs.model.prior import Priors, VarianceLaw, half_t

WEAK_SHAPE = 0.01  # as much as a fiftieth of an observation
FEW_GROUPS = 6
VAGUE = 1e4  # μ's prior variance over the data's


def _between_law(spread: float, groups: float) -> VarianceLaw:
    """A half-t, since any inverse gamma would put a floor under the variance."""
    # A few means can lie close together by chance, and a prior scaled to them would trust that.
    widening = max(1, FEW_GROUPS / groups) ** 2
    return half_t(3, widening**2 * spread)


def _within_law(mean_square: float) -> VarianceLaw:
    return VarianceLaw(WEAK_SHAPE, WEAK_SHAPE * mean_square)


def within_mean_square(data: Data) -> float:
    """The analysis of variance's estimate of σe²."""
    return data.ss_within / (data.observations - data.groups)


def between_scale(data: Data) -> float:
    """The variance of the group means: as seen, or as noise alone would make it if that is more."""
    noise = within_mean_square(data) * float((data.counts / data.sizes).sum()) / data.groups
    return max(data.v2, noise)


def default_prior(data: Data) -> Priors:
    """For one factor and an intercept."""
    within = within_mean_square(data)
    return Priors(
        between=_between_law(data.v2 + within, data.groups),
        within=_within_law(within),
        mu0=data.ybar,
        mu_variance=VAGUE * (between_scale(data) + within),
    )


def _spread(factor: Factor, groups: int, values: Array, errors: Array | None) -> float:
    """The variance of the levels' means, plus that about them. `groups` of them are free."""
    means = np.bincount(factor.codes, values) / np.bincount(factor.codes)
    about = np.square(values - means[factor.codes]).sum() / max(len(values) - len(means), 1)
    if errors is not None:
        about = max(about, np.mean(errors**2))
    return float(np.square(means - means.mean()).sum() / groups + about)


def default_laws(
    design: Design, fixed: Array, left: Residual | None
) -> dict[str, VarianceLaw | CoefficientLaw]:
    """For any design: each factor gets the one-way default, of what the fixed terms leave.

    Coefficients are flat. No other independent laws are free of the covariates' origins once
    there is an interaction. `fixed` is a basis of X, and `left` is None if the errors are known.
    """
    values = design.y - fixed @ (fixed.T @ design.y)
    laws: dict[str, VarianceLaw | CoefficientLaw] = {}
    spreads = []
    for parameter, factor in zip(design.parameters, design.factors, strict=False):
        groups = freedom(factor, fixed) + 1
        spreads.append(_spread(factor, groups, values, design.errors))
        laws[parameter.name] = _between_law(spreads[-1], groups)
    if left and left.freedom > 0:
        laws["within_variance"] = _within_law(left.squares / left.freedom)
    elif left:  # with as many effects as rows, this variance is like any factor's
        laws["within_variance"] = half_t(3, max(spreads))
    if design.coefficients == (INTERCEPT,):
        mean = design.origin + float(design.y.mean())
        return laws | {INTERCEPT: CoefficientLaw(mean, VAGUE * max(spreads))}
    return laws | dict.fromkeys(design.coefficients, CoefficientLaw(0.0, math.inf))
