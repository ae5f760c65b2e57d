"""Say where a prior is far from the data, as when a precision is given for a variance."""

import math
from collections.abc import Mapping, Sequence

from scipy.special import gammainccinv, stdtrit

from vcgibbs.model.design import CoefficientLaw, Law, Laws
from vcgibbs.model.interface import Summary
from vcgibbs.model.parameters import Parameter, sd_of
from vcgibbs.model.prior import VarianceLaw, sd_quantile
from vcgibbs.wording import rounded, to_within

DATA_LEVEL = 0.99  # of the interval that stands for the data
NEAR_ZERO = 0.1  # an sd's interval that reaches below this share of its median may as well hold 0
TAIL = 0.0005  # of the prior, beyond each end of its range


def may_be_zero(sd: Summary) -> bool:
    """Does this standard deviation's 95% interval reach nearly to 0?"""
    return sd.q025 < NEAR_ZERO * sd.median


def _sd_range(law: VarianceLaw) -> tuple[float, float]:
    """Where a prior lets a standard deviation be. A vague one is not far from a small value."""
    floor = law.scale / float(gammainccinv(max(law.shape, 1), TAIL))
    high = sd_quantile(law, 1 - TAIL)
    return math.sqrt(floor), math.inf if math.isnan(high) else high


def _of_variance(label: str, law: VarianceLaw, seen: Summary) -> str | None:
    lower = seen.lower if seen.lower > NEAR_ZERO * seen.median else 0.0
    data = f"the data put it at {lower:.3g} to {seen.upper:.3g}"
    subject = f"The prior of the {label}"
    if law.high < math.inf:
        low, high = math.sqrt(law.low), math.sqrt(law.high)
        if not low <= seen.median <= high:
            return (
                f"{subject} cuts off the data: it allows {low:g} to {high:g}, and {data}. "
                "That limit shapes the posterior."
            )
        return None
    low, high = _sd_range(law)
    if low <= seen.upper and high >= lower:
        return None
    side = f"above {low:.3g}" if low > seen.upper else f"below {high:.3g}"
    return (
        f"{subject} is far from the data: it is almost all {side}, and {data}. "
        "Check its units, and that no precision was given for a scale."
    )


def _reach(law: CoefficientLaw) -> float:
    """How far from its centre a prior lets a coefficient be."""
    return -float(stdtrit(min(law.freedom, 1e9), TAIL)) * math.sqrt(law.variance)


def _of_coefficient(name: str, law: CoefficientLaw, seen: Summary) -> str | None:
    if max(seen.lower - law.mean, law.mean - seen.upper) <= _reach(law):
        return None
    sd, spread = math.sqrt(law.variance), "sd" if math.isinf(law.freedom) else "scale"
    place = to_within(seen.median, (seen.upper - seen.lower) / 100)
    return (
        f"The prior of {name} is far from the data: it has mean {law.mean:.15g} and {spread} "
        f"{sd:.3g}, and the data put {name} at {place}, "
        f"{rounded(abs(seen.median - law.mean) / sd)} such {spread} away. "
        "Check its units, and that no precision was given for its variance."
    )


def allows(law: Law, estimate: float) -> bool:
    """Is this estimate so well inside the prior's range that the data cannot conflict with it?"""
    if isinstance(law, CoefficientLaw):
        return abs(estimate - law.mean) <= _reach(law)
    assert isinstance(law, VarianceLaw)
    low, high = _sd_range(law)
    return low**2 <= estimate <= high**2 and 10 * law.low <= estimate <= law.high / 10


def conflicts(
    parameters: Sequence[Parameter], laws: Laws, seen: Mapping[str, Summary]
) -> list[str]:
    """A sentence for each of these parameters whose prior misses the data's interval.

    `seen` is the posterior under the default prior, with intervals at DATA_LEVEL.
    """
    found = []
    for each in parameters:
        if isinstance(law := laws[each.name], VarianceLaw):
            found.append(_of_variance(sd_of(each).label, law, seen[sd_of(each).name]))
        elif isinstance(law, CoefficientLaw):
            found.append(_of_coefficient(each.name, law, seen[each.name]))
    return [sentence for sentence in found if sentence]
