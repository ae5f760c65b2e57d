"""The conjugate prior, and when it gives a proper posterior."""

import math
from typing import NamedTuple

from vcgibbs.errors import InputError


class Prior(NamedTuple):
    """σθ² ~ IG(a1, b1), σe² ~ IG(a2, b2), μ ~ N(mu0, mu_variance): variances, not precisions.

    Improper limits are allowed: a scale of 0, a shape of 0 or less, an infinite mu_variance.
    """

    a1: float
    b1: float
    a2: float
    b2: float
    mu0: float
    mu_variance: float


def tail_orders(prior: Prior, groups: float, observations: float) -> tuple[float, float]:
    """The posterior moments of σθ² and of σe² exist below these orders, and no others do."""
    lost = 1 if math.isinf(prior.mu_variance) else 0  # a flat μ uses up a degree of freedom
    jointly = prior.a1 + prior.a2 + (observations - lost) / 2
    between = prior.a1 + (groups - lost) / 2
    within = prior.a2 + (observations - lost) / 2
    return min(between, jointly), min(within, jointly)


def check_proper(prior: Prior, groups: float, observations: float, ss_within: float) -> None:
    """Refuse a prior under which the posterior of such data does not integrate."""
    for name, value in prior._asdict().items():
        if not math.isfinite(value) and (name, value) != ("mu_variance", math.inf):
            raise InputError(f"prior: {name} must be a finite number, not {value}")
        if name in ("b1", "b2") and value < 0:
            raise InputError(f"prior: the scale {name} cannot be negative, and is {value:g}")
    if prior.mu_variance <= 0:
        raise InputError("prior: mu_variance must be positive (inf gives a flat prior on the mean)")
    improper = "prior: the posterior is improper, because"
    if prior.b1 == 0 and prior.a1 >= 0:
        raise InputError(
            f"{improper} b1 = 0 with a1 >= 0 puts infinite mass near a between-group variance "
            "of 0; give b1 > 0, or a1 < 0"
        )
    if prior.b2 == 0 and ss_within == 0:
        raise InputError("prior: b2 = 0 cannot be used when nothing varies within any group")
    if min(tail_orders(prior, groups, observations)) <= 0:
        raise InputError(
            f"{improper} a1 = {prior.a1:g} and a2 = {prior.a2:g} put too much mass on large "
            f"variances for {groups:g} groups and {observations:g} observations; raise them"
        )
