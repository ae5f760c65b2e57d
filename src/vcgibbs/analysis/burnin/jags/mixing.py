"""Roughly how slowly the files' chain mixes, from exact draws alone.

A Gibbs step moves a node by its spread given all else. If its posterior variance is r times that
conditional variance, it is a random walk whose autocorrelation time is about 2r.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np

from vcgibbs.analysis.burnin.jags.form import Form, States, Summand, parents
from vcgibbs.diagnostics.quantities import centre_and_spread
from vcgibbs.model.data import Array


def _typical_precision(covariances: Array) -> Array:
    by_size = np.argsort(np.linalg.slogdet(covariances)[1])
    return np.linalg.inv(covariances[by_size[len(by_size) // 2]])


def _conditional_variances(form: Form, block: list[Summand], states: States) -> Array:
    """Of nodes that are drawn together, at typical variances: indexed (summand, level)."""
    errors, term = form.design.errors, block[0].term
    noise = np.median(states.parameters["within_variance"]) if errors is None else errors**2
    precisions = np.zeros((block[0].codes.max() + 1, len(block), len(block)))
    if term is not None:  # a coefficient's prior is taken to be vague
        precisions += _typical_precision(states.covariances[term])
    for (i, one), (j, other) in product(enumerate(block), repeat=2):
        if one.home is None and other.home is None:
            weights = form.sizes * one.column * other.column / noise
            precisions[:, i, j] += np.bincount(one.codes, weights)
        elif one.home is not None and other.home is not None:
            home, second = form.summands[one.home], form.summands[other.home]
            if home.term is not None and home.term == second.term:
                below = _typical_precision(states.covariances[home.term])
                children = np.bincount(parents(one, home))
                precisions[:, i, j] += children * below[home.position, second.position]
    return np.linalg.inv(precisions).diagonal(axis1=1, axis2=2).T


def _variance_ratios(form: Form, states: States) -> Iterator[float]:
    terms = [form.of_term(t) for t in range(len(form.design.terms))]
    for block in *([j] for j in range(len(form.centres))), *terms:
        conditional = _conditional_variances(form, [form.summands[i] for i in block], states)
        for values, own in zip((states.summands[i] for i in block), conditional, strict=True):
            yield np.mean(centre_and_spread(values, axis=0)[1] ** 2 / own)
            # The levels together can be far slower than any one of them.
            yield centre_and_spread(values.mean(axis=1))[1] ** 2 * np.sum(1 / own)
    for term, covariances in zip(form.design.terms, states.covariances, strict=True):
        # Given n deviations, the log of each variance, or of each precision, has the variance 2/n.
        both = np.concatenate([covariances, np.linalg.inv(covariances)]).diagonal(axis1=1, axis2=2)
        yield np.log(np.split(both, 2)).var(axis=1).max() * len(term.levels) / 2
    if form.design.errors is None:
        yield np.log(states.parameters["within_variance"]).var() * form.sizes.sum() / 2


def autocorrelation_time(form: Form, states: States) -> float:
    """Of the slowest node. A passage between two modes can take far longer."""
    return 2 * float(max(_variance_ratios(form, states)))
