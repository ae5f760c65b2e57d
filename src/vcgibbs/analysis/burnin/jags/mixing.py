"""Roughly how slowly the files' chain mixes, from exact draws alone.

A Gibbs step moves a node by its spread given all else. If its posterior variance is r times that
conditional variance, it is a random walk whose autocorrelation time is about 2r.
"""

from collections.abc import Iterator

import numpy as np

from vcgibbs.analysis.burnin.jags.form import Form, States, Summand, parents
from vcgibbs.diagnostics.quantities import centre_and_spread
from vcgibbs.model.data import Array


def _prior_precision(summand: Summand, states: States) -> float:
    if summand.term is None:  # a coefficient's prior is taken to be vague
        return 0.0
    return float(np.median(states.precisions[summand.term][:, summand.position, summand.position]))


def _conditional_precisions(form: Form, summand: Summand, states: States) -> Array:
    """By level, at typical variances."""
    from_below: Array
    if summand.home is not None:
        home = form.summands[summand.home]
        from_below = np.bincount(parents(summand, home)) * _prior_precision(home, states)
    else:
        errors = form.design.errors
        noise = np.median(states.parameters["within_variance"]) if errors is None else errors**2
        from_below = np.bincount(summand.codes, form.sizes * summand.column**2 / noise)
    return from_below + _prior_precision(summand, states)


def _variance_ratios(form: Form, states: States) -> Iterator[float]:
    for summand, values in zip(form.summands, states.summands, strict=True):
        precisions = _conditional_precisions(form, summand, states)
        yield np.mean(centre_and_spread(values, axis=0)[1] ** 2 * precisions)
        # The levels together can be far slower than any one of them.
        yield centre_and_spread(values.mean(axis=1))[1] ** 2 * precisions.sum()
        if summand.term is not None:  # given n deviations, a log variance has the variance 2/n
            own = states.precisions[summand.term][:, summand.position, summand.position]
            yield np.log(own).var() * len(precisions) / 2
    if form.design.errors is None:
        yield np.log(states.parameters["within_variance"]).var() * form.sizes.sum() / 2


def autocorrelation_time(form: Form, states: States) -> float:
    """Of the slowest node. A passage between two modes can take far longer."""
    return 2 * float(max(_variance_ratios(form, states)))
