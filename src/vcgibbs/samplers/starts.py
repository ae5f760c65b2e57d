"""Where chains begin."""

import math
from typing import Any, NamedTuple

import numpy as np

from vcgibbs.errors import InputError
from vcgibbs.model.data import Array

STARTS = {
    "data": "effects at the group means",
    "dispersed": "effects half as spread as the data, and two standard deviations off",
    "collapsed": "all effects at the overall mean",
    "zeros": "mu and all effects 0, as people often type them",
    "usual": "mu at 0 and every variance at 1, where the usual vague priors put them",
    "prior": "the parameters at the centre of the prior given here",
    "warm": "the parameters at the posterior's centre",
}


class Start(NamedTuple):
    """θᵢ = μ + spread·(Ȳᵢ − Ȳ) and μ = Ȳ + shift·√v2."""

    spread: float
    shift: float


SPREAD_STARTS = {"data": Start(1, 0), "dispersed": Start(0.5, 2), "collapsed": Start(0, 0)}


def initial_numbers(value: Any, name: str) -> Array:
    """One of a user's initial values. Only `effects` may be several numbers."""
    try:
        numbers = np.asarray(value, dtype=float)
    except (TypeError, ValueError):
        numbers = np.array(math.nan)
    if not np.isfinite(numbers).all() or (numbers.ndim and name != "effects"):
        raise InputError(f"the initial value of {name} must be a finite number")
    return numbers
