"""The sums from which the variances are drawn, compiled.

A state is one chain's, or has a chain in each of its `lanes`.
"""

import numpy as np

from vcgibbs.model.data import Array
from vcgibbs.model.prior import VarianceLaw
from vcgibbs.samplers.general.compact import formula
from vcgibbs.samplers.general.lanes import Number, least
from vcgibbs.samplers.general.moves import dot
from vcgibbs.samplers.general.program import Variances

CANCELLED = 1e-5  # a sum this much smaller than its terms has lost too many digits


@formula
def prior_of(variances: Variances, v: int) -> VarianceLaw:
    shape, scale, linear, quadratic, power, knee, low, high = variances.priors[v]
    return VarianceLaw(shape, scale, linear, quadratic, power, knee, low, high)


@formula
def sum_of_squares(variances: Variances, v: int, state: Array) -> Number:
    """Of the deviations that have this variance."""
    form = variances.residual_form
    if v == variances.within and len(form.values) > 0:
        total = size = 0.0
        for j in range(len(form.starts) - 1):
            term = state[j] * dot(form, j, state)
            total, size = total + term, size + abs(term)
        if least(total - CANCELLED * size) > 0:
            return total
    total = 0.0
    for row in range(variances.own[v].first_row, variances.own[v].stop_row):
        deviation = dot(variances.rows, row, state)
        total += deviation * deviation
    return total


@formula
def regression_sums(variances: Variances, factor: int, state: Array) -> tuple[Number, Number]:
    """Σ x² and Σ xy, for `given_regression`."""
    rows, data, own = variances.rows, variances.own[variances.within], variances.own[factor]
    squares = products = 0.0
    for row in range(data.first_row, data.stop_row):
        x = y = 0.0
        for i in range(rows.starts[row], rows.starts[row + 1]):
            term = rows.values[i] * state[rows.columns[i]]
            if own.first_effect <= rows.columns[i] < own.stop_effect:
                x += term
            else:
                y -= term
        squares, products = squares + x * x, products + x * y
    return squares, products


@formula
def rescale(variances: Variances, factor: int, variance: Number, state: Array) -> None:
    """Give a factor this variance, with its effects held in units of their standard deviation."""
    ratio = np.sqrt(variance / state[factor])
    for j in range(variances.own[factor].first_effect, variances.own[factor].stop_effect):
        state[j] *= ratio
    state[factor] = variance
