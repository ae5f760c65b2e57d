"""The largest models that are taken."""

from collections.abc import Sequence

from vcgibbs.errors import InputError
from vcgibbs.model.parameters import Parameter

MAX_FACTORS = 4
MAX_COEFFICIENTS = 100
MAX_CROSSED_EFFECTS = 5000  # outside the longest chain of nested factors, unless balanced
# The terms' variances and correlations: exact draws are promised for so many, and tried for more.
PROMISED_COVARIANCES, MAX_COVARIANCES = 10, 16


def check_size(parameters: Sequence[Parameter]) -> None:
    factors = len({each.factor for each in parameters if each.kind == "between"})
    if not 1 <= factors <= MAX_FACTORS:
        raise InputError(f"a model needs from 1 to {MAX_FACTORS} random factors, not {factors}")
    if (count := sum(each.kind == "coefficient" for each in parameters)) > MAX_COEFFICIENTS:
        raise InputError(f"{count} coefficients are more than the limit of {MAX_COEFFICIENTS}")
    check_covariances(sum(each.kind in ("between", "correlation") for each in parameters))


def check_covariances(count: int) -> None:
    if count > MAX_COVARIANCES:
        raise InputError(
            f"the random terms have {count:,} variances and correlations, and the limit is "
            f"{MAX_COVARIANCES}; drop a slope, or its correlations with a double bar, as in (x||g)"
        )
