"""Priors as lines of a model file, each with the exact initial values of its nodes.

Where it can be, a law is written so that JAGS finds every step conjugate. Elsewhere JAGS takes
slice steps of width 1, which we do not let it adapt. So such a node is in units of its posterior
spread, and the chain is the same whatever the units of the data.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from vcgibbs.diagnostics.quantities import centre_and_spread
from vcgibbs.model.covariance import CovarianceLaw
from vcgibbs.model.data import Array
from vcgibbs.model.design import CoefficientLaw, Law
from vcgibbs.model.prior import VarianceLaw, is_inverse_gamma

NOTHING = 1e-300  # JAGS has no improper laws, and this is 0 to the last digit of any sum
NO_LIMIT = 1e50  # posterior spreads: the end of a flat law that has none


class Lines(NamedTuple):
    """Part of a model file. Initial values have a row a chain."""

    text: list[str]
    initial: dict[str, Array]
    data: dict[str, Array]


def joined(pieces: Sequence[Lines]) -> Lines:
    return Lines(
        [line for each in pieces for line in each.text],
        {node: values for each in pieces for node, values in each.initial.items()},
        {name: values for each in pieces for name, values in each.data.items()},
    )


def number(value: float) -> str:
    """In the fewest digits that lose nothing."""
    return repr(float(value)).removesuffix(".0")


def is_conjugate(law: Law) -> bool:
    """As we write it, perhaps with an auxiliary variable."""
    if isinstance(law, CoefficientLaw):
        return True
    if isinstance(law, CovarianceLaw):
        return law.family == "inverse-wishart"
    return law.power > 0 or (is_inverse_gamma(law) and law.shape >= 0)


def spread(draws: Array) -> float:
    return float(f"{centre_and_spread(draws)[1]:.2g}")


def _gamma(shape: float, rate: float) -> str:
    return f"dgamma({number(max(shape, NOTHING))}, {number(max(rate, NOTHING))})"


def _half_t(name: str, law: VarianceLaw, starts: Array, rng: Generator) -> Lines:
    """With the auxiliary variable of Huang and Wand (2013)."""
    precision, auxiliary, freedom = f"{name}_precision", f"{name}_auxiliary", 2 * law.power - 1
    text = [
        f"{precision} ~ dgamma({number(freedom / 2)}, {number(freedom)} * {auxiliary})",
        f"{auxiliary} ~ dgamma(0.5, {number(freedom / law.knee)})  # a half-t on the sd",
    ]
    drawn = rng.gamma(law.power, 1 / (freedom / starts + freedom / law.knee))
    return Lines(text, {precision: 1 / starts, auxiliary: drawn}, {})


def by_slices(name: str, law: VarianceLaw, starts: Array, typical: Array) -> Lines:
    """As `variance_prior`, for a variance that JAGS cannot draw from its conditional law.

    The node is the sd, a gamma precision, or the power of the variance in which the law is flat.
    """
    power, node = -1 if law.shape >= 0 else -law.shape, f"{name}_scaled"
    unit = spread(typical**power)
    if law.shape >= 0:
        prior = _gamma(law.shape, law.scale * unit)
    elif law.power:
        freedom = 2 * law.power - 1
        prior = f"dt(0, {number(freedom * unit**2 / law.knee)}, {number(freedom)}) T(0,)"
    elif law.quadratic:
        prior = f"dnorm(0, {number(2 * law.quadratic * unit**2)}) T(0,)"
    elif law.linear:
        prior = f"dexp({number(law.linear * unit)})"
    else:
        high = law.high**power / unit if math.isfinite(law.high) else NO_LIMIT
        prior = f"dunif({number(law.low**power / unit)}, {number(high)})"
    text = [
        f"{node} ~ {prior}  # in units of {number(unit)}, its posterior spread",
        f"{name}_precision <- pow({number(unit)} * {node}, {number(-1 / power)})",
    ]
    data = {}
    if law.scale and law.shape < 0:
        text.append(
            f"{name}_zero ~ dpois({number(law.scale)} * {name}_precision)"
            "  # the prior's factor exp(-scale / variance)"
        )
        data[f"{name}_zero"] = np.zeros(1)
    return Lines(text, {node: starts**power / unit}, data)


def variance_prior(
    name: str, law: VarianceLaw, starts: Array, typical: Array, rng: Generator
) -> Lines:
    """It defines the node `name`_precision. `starts` and `typical` are draws of the variance."""
    if not is_conjugate(law):
        return by_slices(name, law, starts, typical)
    if law.power:
        return _half_t(name, law, starts, rng)
    node = f"{name}_precision"
    return Lines([f"{node} ~ {_gamma(law.shape, law.scale)}"], {node: 1 / starts}, {})


def coefficient_prior(
    node: str, law: CoefficientLaw, starts: Array, rng: Generator, offset: str = ""
) -> Lines:
    """The law is that of the node less the `offset`, and `starts` are draws of that."""
    centre = f"{number(law.mean)} + {offset}" if offset else number(law.mean)
    if math.isinf(law.freedom):
        precision = number(max(1 / law.variance, NOTHING))
        return Lines([f"{node} ~ dnorm({centre}, {precision})"], {}, {})
    auxiliary, shape, rate = f"{node}_auxiliary", law.freedom / 2, law.freedom * law.variance / 2
    text = [
        f"{node} ~ dnorm({centre}, {auxiliary})",
        f"{auxiliary} ~ dgamma({number(shape)}, {number(rate)})  # a Student-t",
    ]
    drawn = rng.gamma(shape + 1 / 2, 1 / (rate + np.square(starts - law.mean) / 2))
    return Lines(text, {auxiliary: drawn}, {})
