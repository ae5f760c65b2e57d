"""Step 2: a box that holds nearly all of the posterior."""

from vcgibbs.papers.rosenthal.proof.interval import Interval, above_log, stack
from vcgibbs.papers.rosenthal.proof.iteration import LEVEL, Setting, gamma_limits, normal_limits

CORE_LEVEL = Interval(2.0, 2.0)  # under q the core has mass at least (1 − 2 exp(−2))² > 1/2


def reference_box(setting: Setting, level: Interval) -> tuple[Interval, Interval, Interval]:
    """Limits for σθ², σe² and T = σθ² + σe²/J under the reference law q."""
    K, J = setting.K, setting.J
    within_shape = setting.a2 / K / J + 0.5 - 0.5 / J  # over N, as are its scale and level
    within = (setting.b2 / K / J + 0.5 * setting.v1) / gamma_limits(within_shape, level / K / J)
    total = 0.5 * setting.v2 / gamma_limits(0.5 - 1.5 / K, level / K)
    between = total - within / J
    between.require_positive()
    return between, within, total


def log_prior_ratio(setting: Setting) -> float:
    """At least log(1/f) anywhere in the core, where the posterior is q times f, and f ≤ 1."""
    between, _, total = reference_box(setting, CORE_LEVEL)
    power = setting.a1 + 1
    over_mode = between * power / setting.b1
    of_between = power * (above_log(over_mode) + 1 / over_mode - 1)
    of_mu = 0.5 * (total / setting.K + setting.mu0.square()) / setting.mu_variance
    return float((of_between + of_mu).high)


def posterior_box(setting: Setting) -> Interval:
    """Holds (σθ², σe², μ) except with posterior probability 3δ."""
    ratio = log_prior_ratio(setting)
    between, within, total = reference_box(setting, LEVEL + 1 + ratio)
    variance = 1 / (setting.K / total + 1 / setting.mu_variance)
    mu = variance * setting.mu0 / setting.mu_variance + variance.sqrt() * normal_limits(LEVEL)
    return stack([between, within, mu])
