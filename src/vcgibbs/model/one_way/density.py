"""The posterior density of the two variances, with μ and θ integrated out.

Given the ratio λ = σθ²/σe², σe² is nearly inverse gamma with a scale β(λ). So x = log λ and
z = log(σe²/β) are nearly independent, even where the variances lie on a thin curved ridge. Both are
measured from an anchor near the mode, and each large term as a difference from its value there.
A uniform prior's limits are curves in (x, z); z is then squeezed smoothly between them, so that the
density has no jump.

Each variance v has a prior v^(−a−1) exp(−b/v) h(v), with the subscript 1 for σθ² and 2 for σe². For
m groups of size n, whose means average ȳ with sum of squares S, put A = λ + 1/n. With
W = Σm/A, M = Σ(mȳ/A)/W and V = σe²/W, the density of (log λ, log σe²) is proportional to

    λ^(−a₁) · ΠA^(−m/2) · (σe²)^(−α) exp(−β/σe²) · h₁(λσe²) h₂(σe²)
        · √(V / (V + σ₀²)) · exp(−(M − μ₀)² / (2(V + σ₀²)))

where α = a₁ + a₂ + N/2, and β = b₁/λ + b₂ + ½[the squares within groups + Σ(S + m(ȳ − M)²)/A].
"""

import math
from typing import NamedTuple

import numpy as np

from vcgibbs.model.data import Array
from vcgibbs.model.one_way.scaled import Model
from vcgibbs.model.prior import VarianceLaw

NOTHING = -1e300  # the log density outside the support: finite, so that differences are too


class Anchor(NamedTuple):
    """The variances at x = z = 0."""

    between: float
    within: float


class Ratio(NamedTuple):
    """What depends on x alone: the only part whose cost grows with the number of strata."""

    x: Array
    anchor: Anchor
    pull: float  # β/σe² at the anchor
    log_weight: Array
    log_scale: Array  # of β, from its value at the anchor
    mu: Array  # the weighted mean of the group means
    information: Array  # σe² over the variance of that mean
    limits: tuple[Array, Array] | None  # of z, if a prior has any
    softness: float  # how near to a limit z begins to be squeezed


def gamma_shape(model: Model) -> float:
    """The shape of σe² given the ratio."""
    return model.prior.between.shape + model.prior.within.shape + model.observations / 2


def z_spread(model: Model) -> float:
    """About the standard deviation of z."""
    return max(gamma_shape(model), 1) ** -0.5


def log_limits(law: VarianceLaw, variance: float) -> tuple[float, float]:
    """The logarithms of a law's limits, in multiples of this variance."""
    low = math.log(law.low / variance) if law.low else -math.inf
    return low, math.log(law.high / variance)


def _log_ratio(new: Array, old: Array, difference: Array) -> Array:
    small = np.abs(difference) < old / 2
    return np.where(small, np.log1p(np.where(small, difference / old, 0)), np.log(new / old))


def _z_limits(
    model: Model, x: Array, log_scale: Array, anchor: Anchor
) -> tuple[Array, Array] | None:
    between = log_limits(model.prior.between, anchor.between)
    within = log_limits(model.prior.within, anchor.within)
    if all(map(math.isinf, between + within)):
        return None
    low, high = np.maximum(between[0] - x, within[0]), np.minimum(between[1] - x, within[1])
    return low - log_scale, high - log_scale


def at_ratio(model: Model, x: Array, anchor: Anchor) -> Ratio:
    """Sum over the strata, for a variance ratio of exp(x) times the anchor's."""
    count, size, mean, root_ss = model.strata.T
    a1, b1, b2 = model.prior.between.shape, model.prior.between.scale, model.prior.within.scale
    ratio0 = np.float64(anchor.between / anchor.within)
    ratio, step = ratio0 * np.exp(x), ratio0 * np.expm1(x)
    spread, spread0 = ratio[..., None] + 1 / size, ratio0 + 1 / size

    def fit(ratio: Array | np.float64, spread: Array) -> tuple[Array, Array, Array]:
        information = (count / spread).sum(-1)
        mu = (count * mean / spread).sum(-1) / information
        squares = ((root_ss**2 + count * (mean - mu[..., None]) ** 2) / spread).sum(-1)
        return information, mu, b1 / ratio + b2 + (model.ss_within + squares) / 2

    information, mu, scale = fit(ratio, spread)
    _, mu0, scale0 = fit(ratio0, spread0)
    squares0 = root_ss**2 + count * (mean - mu0) ** 2
    slope = b1 / ratio / ratio0 + (squares0 / spread0 / spread).sum(-1) / 2
    log_scale = _log_ratio(scale, scale0, -step * slope - information * (mu - mu0) ** 2 / 2)
    log_weight = (
        -a1 * x
        - (count * _log_ratio(spread, spread0, step[..., None])).sum(-1) / 2
        - gamma_shape(model) * log_scale
    )
    pull, limits = float(scale0 / anchor.within), _z_limits(model, x, log_scale, anchor)
    return Ratio(x, anchor, pull, log_weight, log_scale, mu, information, limits, z_spread(model))


def squeezed(ratio: Ratio, z: Array) -> Array:
    """z itself far inside the limits, and exponentially close to a limit beyond it."""
    if ratio.limits is None:
        return z
    up, down = (np.log1p(np.exp(-np.abs(z - limit) / ratio.softness)) for limit in ratio.limits)
    return np.clip(z, *ratio.limits) + ratio.softness * (up - down)


def _log_squeeze(ratio: Ratio, z: Array) -> Array | float:
    """The log derivative of `squeezed`."""
    if ratio.limits is None:
        return 0.0
    (low, high), softness = ratio.limits, ratio.softness
    with np.errstate(divide="ignore"):
        room = np.log(-np.expm1(np.minimum(low - high, 0) / softness))
    return room - np.logaddexp(0, (low - z) / softness) - np.logaddexp(0, (z - high) / softness)


def log_offsets(ratio: Ratio, z: Array) -> tuple[Array, Array]:
    """log σθ² and log σe² at (x, z), from their values at the anchor."""
    within = ratio.log_scale + squeezed(ratio, z)
    return ratio.x + within, within


def log_variances(ratio: Ratio, z: Array) -> tuple[Array, Array]:
    """log σθ² and log σe² at (x, z)."""
    between, within = log_offsets(ratio, z)
    return between + math.log(ratio.anchor.between), within + math.log(ratio.anchor.within)


def _log_damping(law: VarianceLaw, variance: float, offset: Array) -> Array:
    """The part of `prior.log_density` beyond the inverse gamma, at variance × exp(offset).

    It is measured from its value at `variance`, in a form that cancels no digits.
    """
    if law.linear:
        return -law.linear * math.sqrt(variance) * np.expm1(offset / 2)
    if law.quadratic:
        return -law.quadratic * variance * np.expm1(offset)
    share = variance / law.knee
    return law.power * (math.log1p(share) - np.log1p(share * np.exp(offset)))


@np.errstate(over="ignore")  # far out a density is 0
def log_free_density(model: Model, ratio: Ratio, z: Array) -> Array:
    """The unnormalised log density of (x, z), were there no limits and so no squeezing."""
    prior, anchor = model.prior, ratio.anchor
    # The variance of μ from the data alone.
    mu_variance = anchor.within * np.exp(ratio.log_scale) / ratio.information * np.exp(z)
    widening = 1 + mu_variance / prior.mu_variance
    conflict = (ratio.mu - prior.mu0) ** 2 / (prior.mu_variance + mu_variance)
    given_ratio = gamma_shape(model) * z + ratio.pull * np.expm1(-z)
    total = ratio.log_weight - given_ratio + (np.log(mu_variance / widening) - conflict) / 2
    for law, variance, shift in zip(prior[:2], anchor, (ratio.x, 0), strict=True):
        if law.linear or law.quadratic or law.power:
            total = total + _log_damping(law, variance, shift + ratio.log_scale + z)
    return total


def log_density(model: Model, ratio: Ratio, z: Array) -> Array:
    """The unnormalised log posterior density of (x, z)."""
    free = log_free_density(model, ratio, squeezed(ratio, z))
    return np.maximum(free + _log_squeeze(ratio, z), NOTHING)
