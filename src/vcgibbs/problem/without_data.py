"""A design with no data: the paper's answer depends on little more than K, J and a ratio."""

from collections.abc import Mapping
from decimal import Decimal, InvalidOperation
from typing import Any

import numpy as np

from vcgibbs.errors import InputError
from vcgibbs.model.data import MAX_OBSERVATIONS, Data
from vcgibbs.model.simulate import typical

MOST_SIZES = 5000


def _whole(value: Any, what: str) -> int:
    try:
        number = Decimal(str(value))
        if 1 <= number <= MAX_OBSERVATIONS and number == number.to_integral_value():
            return int(number)
    except InvalidOperation:
        pass
    raise InputError(f"{what} must be a whole number from 1 to 1e24, not {value}")


def design_data(groups: Any, sizes: Any, icc: float | None, others: Mapping[str, Any]) -> Data:
    """Typical data: a total variance of 1, a mean of 0, and sums of squares as expected.

    The groups are shared evenly among the sizes. `others` are the arguments that name real data.
    """
    if groups is None or sizes is None or icc is None:
        raise InputError("a design without data needs all of groups, sizes and icc")
    for name, value in others.items():
        empty = isinstance(value, tuple | list | dict) and not value
        if not (value is None or value is False or empty):
            given = "data" if name == "source" else name
            raise InputError(f"groups and icc describe a design, and do not go with {given}")
    if not 0 <= icc < 1:
        raise InputError(f"icc must be at least 0 and below 1, not {icc:g}")
    listed = [_whole(size, "a group's size") for size in np.ravel(sizes)]
    if not 1 <= len(listed) <= MOST_SIZES:
        raise InputError(f"a design must list from 1 to {MOST_SIZES:,} sizes")
    return typical(_whole(groups, "the number of groups"), listed, icc, 1 - icc)
