"""One iteration of the sampler as a function of its noise, and step 1: the noise's limits.

A *point* is (r, s, t), and the *parameters* are (σθ², σe², μ). Both t and μ are measured from Ȳ.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from vcgibbs.papers.rosenthal.proof.interval import Interval, around, either_side

LEVEL = Interval(15.0, 15.0)  # L
DELTA = around(1e-6)  # δ: at least 2 exp(−L), the chance that one variate is outside its limits

Triple = Sequence[Any] | Interval  # of intervals, or of duals


class Setting(NamedTuple):
    """The data's summaries and the prior, each an interval that holds the true number."""

    K: Interval
    J: Interval
    v1: Interval
    v2: Interval
    a1: Interval
    b1: Interval
    a2: Interval
    b2: Interval
    mu0: Interval  # μ0 − Ȳ
    mu_variance: Interval


def require_prior(prior: Sequence[float]) -> None:
    """`prior` is (a1, b1, a2, b2, μ0 − Ȳ, σ0²). Raises ValueError outside the theorems' terms."""
    a1, b1, a2, b2, _, mu_variance = prior
    if not (min(a1, a2, b2) >= 0 and b1 > 0 and 0 < mu_variance < math.inf):
        raise ValueError("the proof needs a1, a2, b2 >= 0, b1 > 0 and a finite mu_variance")


def make_setting(K: float, J: float, v1: float, v2: float, prior: Sequence[float]) -> Setting:
    """Raises ValueError outside the theorems' terms."""
    require_prior(prior)
    if not (K > 3 and J > 1 and v1 > 0 and v2 > 0):
        raise ValueError("the proof needs K > 3, J > 1, v1 > 0 and v2 > 0")
    return Setting(*map(around, (K, J, v1, v2, *prior)))


class Noise(NamedTuple):
    """The six independent variates of an iteration."""

    g1: Interval  # gamma of shape α1 = a1 + K/2, over K
    g2: Interval  # gamma of shape α2 = a2 + N/2, over N = KJ
    z0: Interval  # standard normal
    z1: Interval  # standard normal, over √K
    z2: Interval  # likewise
    chi: Interval  # chi-square on K − 2 degrees of freedom, over K


def gamma_limits(shape: Interval, level: Interval) -> Interval:
    """A gamma variate of scale 1 is outside these with chance at most 2 exp(−level).

    With both arguments divided by n, they are the limits of the variate divided by n.
    """
    shape.require_positive()
    reach = (2 * level * shape).sqrt()
    return Interval((shape - reach).low, (shape + reach + level).high)


def normal_limits(level: Interval) -> Interval:
    """A standard normal variate is outside these with chance at most 2 exp(−level)."""
    return either_side((2 * level).sqrt().high)


def shapes(setting: Setting) -> tuple[Interval, Interval]:
    """α1/K and α2/N, of the conditional laws of the two variances."""
    return setting.a1 / setting.K + 0.5, setting.a2 / setting.K / setting.J + 0.5


def scales(setting: Setting, point: Triple) -> tuple[Any, Any]:
    """β1/K and β2/N, of the same laws."""
    per_group = setting.b2 / setting.K
    return setting.b1 / setting.K + 0.5 * point[0], per_group / setting.J + 0.5 * point[1]


def cut_noise(setting: Setting, level: Interval = LEVEL) -> Noise:
    """Limits for each variate, which it passes with chance at most 2 exp(−level)."""
    (shape1, shape2), per_group = shapes(setting), level / setting.K
    g1, g2 = gamma_limits(shape1, per_group), gamma_limits(shape2, per_group / setting.J)
    z, chi = normal_limits(per_group), 2 * gamma_limits(0.5 - 1 / setting.K, per_group)
    return Noise(g1, g2, normal_limits(level), z, z, chi)


def draw_variances(setting: Setting, noise: Noise, point: Triple) -> tuple[Any, Any]:
    scale1, scale2 = scales(setting, point)
    return scale1 / noise.g1, scale2 / noise.g2


def prior_weight(setting: Setting, between: Any) -> Any:
    """p, the weight of μ0 in the conditional mean of μ. σθ² may reach to infinity."""
    return 1 / (1 + setting.K * setting.mu_variance / between)


def draw_mu(setting: Setting, noise: Noise, weight: Any, t: Any) -> Any:
    return (
        (1 - weight) * t + weight * setting.mu0 + (weight * setting.mu_variance).sqrt() * noise.z0
    )


def draw_parameters(setting: Setting, noise: Noise, point: Triple) -> list[Any]:
    """The first half of an iteration."""
    between, within = draw_variances(setting, noise, point)
    return [between, within, draw_mu(setting, noise, prior_weight(setting, between), point[2])]


def draw_effects(setting: Setting, noise: Noise, parameters: Triple) -> list[Any]:
    """The second half: the point of the new effects."""
    between, within, mu = parameters[0], parameters[1], parameters[2]
    precision = setting.J / within
    u, v = 1 / (1 + precision * between), 1 / (precision + 1 / between)
    w, sd, spread = 1 - u, v.sqrt(), setting.v2.sqrt()
    along_mean, along_data, rest = sd * noise.z1, sd * noise.z2, v * noise.chi
    t = u * mu + along_mean
    r = (along_mean - w * mu).square() + (w * spread + along_data).square() + rest
    s = setting.v1 + t.square() + (u * spread - along_data).square() + rest
    return [r, s, t]


def iterate(setting: Setting, noise: Noise, point: Triple) -> list[Any]:
    """F(x, ξ)."""
    return draw_effects(setting, noise, draw_parameters(setting, noise, point))
