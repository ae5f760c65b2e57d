"""Designs with random slopes, and their posterior by dense matrices, sharing no code with ours."""

import itertools
import math

import numpy as np
from model.mixed.cases import FLAT, factor
from scipy import linalg, stats
from scipy.special import softmax

from vcgibbs.model.covariance import CovarianceLaw
from vcgibbs.model.design import CoefficientLaw, Design
from vcgibbs.model.prior import VarianceLaw, half_t

WITHIN = VarianceLaw(2.0, 1.5)


def with_slopes(rng, written, rows=48, levels=(5, 2, 4), known=False):
    """`written` is such as "1x|a 1|b z|c". Here b is nested in a, and a in d; c is crossed."""
    a = rng.permutation(rows) % levels[0]
    labels = {"a": a, "b": a * levels[1] + rng.integers(levels[1], size=rows)}
    labels["d"] = a // 2
    labels["c"] = rng.integers(levels[2], size=rows)
    columns = {
        "1": np.ones(rows),
        "x": 1 + rng.normal(size=rows),
        "z": 3.0 * (rng.random(rows) < 0.3),
    }
    columns["w"] = rng.normal(size=rows) / 2
    terms = []
    for names, name in (each.split("|") for each in written.split()):
        values = None if names == "1" else np.column_stack([columns[each] for each in names])
        terms.append(factor(name, labels[name])._replace(columns=tuple(names), values=values))
    x = np.column_stack([columns["1"], columns["x"]])
    errors = rng.uniform(0.5, 2, rows) if known else None
    design = Design(np.zeros(rows), 0.0, x, ("mu", "beta[x]"), tuple(terms), errors)
    roots = [np.tril(rng.normal(size=(len(t.columns),) * 2)) / 1.5 for t in terms]
    return simulated(design, [root @ root.T for root in roots], 1.0, [3, -1], rng)


def values_of(term):
    return np.ones((len(term.codes), 1)) if term.values is None else term.values


def z_of(term):
    """With a column for each of the term's columns and each level, in that order."""
    indicators = np.eye(len(term.levels))[term.codes]
    return np.hstack([column[:, None] * indicators for column in values_of(term).T])


def simulated(design, matrices, within, beta, rng):
    noise = math.sqrt(within) if design.errors is None else design.errors
    y = design.x @ beta + noise * rng.normal(size=len(design.y))
    for term, matrix in zip(design.terms, matrices, strict=True):
        effects = rng.multivariate_normal(0 * matrix[0], matrix, len(term.levels))
        y += (values_of(term) * effects[term.codes]).sum(1)
    return design._replace(y=y)


def laws_for(design, family, coefficient=FLAT, centred=False):
    laws = dict.fromkeys(design.coefficients, coefficient) | {"within_variance": WITHIN}
    for each in design.parameters:
        if each.kind == "between":
            laws[each.name] = half_t(3, 1.5**2)
        if each.covariance:
            width = len(each.siblings)
            freedom = {"huang-wand": 3.0, "inverse-wishart": width + 1.5, "lkj": 1.5}[family]
            scales = () if family == "lkj" else (1.5, 0.7, 1.0, 0.4)[:width]
            laws[each.covariance] = CovarianceLaw(family, freedom, scales, centred)
    return laws


def law_of(term, laws):
    return laws.get(f"covariance[{','.join(term.columns)}|{term.name}]")


def matrices_of(design, draws):
    """Each term's covariance matrices, from rows of parameters."""
    variances = iter(draws.T)
    correlations = iter(draws.T[sum(each.is_variance for each in design.parameters) :])
    found = []
    for term in design.terms:
        sds = np.sqrt([next(variances) for _ in term.columns]).T
        found.append(np.tile(np.eye(len(term.columns)), (len(draws), 1, 1)))
        for i, j in itertools.combinations(range(len(term.columns)), 2):
            found[-1][:, i, j] = found[-1][:, j, i] = next(correlations)
        found[-1] *= sds[:, None] * sds[..., None]
    return found


def parameters_from(matrices, within):
    """The inverse of `matrices_of`, without the coefficients."""
    sds = [np.sqrt(np.einsum("nii->ni", each)) for each in matrices]
    pairs = [
        (each / sd[:, None] / sd[..., None])[:, *np.triu_indices(sd.shape[1], 1)]
        for each, sd in zip(matrices, sds, strict=True)
    ]
    return np.column_stack([*(sd**2 for sd in sds), within, *pairs])


def from_prior(law, width, rng):
    """One matrix, by each law's own recipe."""
    if law.family == "inverse-wishart":
        return stats.invwishart.rvs(law.freedom, np.diag(law.scales), random_state=rng)
    if law.family == "huang-wand":
        rates = rng.gamma(0.5, np.square(law.scales))
        scale = np.diag(2 * law.freedom * rates)
        return stats.invwishart.rvs(law.freedom + width - 1, scale, random_state=rng)
    matrix = stats.wishart.rvs(2 * law.freedom + width - 1, np.eye(width), random_state=rng)
    sds = 1.5 * np.abs(rng.standard_t(3, width)) / np.sqrt(np.diag(matrix))
    return matrix * np.outer(sds, sds)


def log_prior(term, law, matrices):
    """Of the matrices' entries. A lone variance, and each under LKJ, is half-t(3, 1.5)."""
    width, variances = len(term.columns), np.einsum("nii->ni", matrices)
    of_variances = (stats.t.logpdf(np.sqrt(variances), 3, scale=1.5) - np.log(variances) / 2).sum(1)
    if law is None:
        return of_variances
    if law.centred:
        turn = np.eye(width)
        turn[0] = term.values.mean(0)
        matrices = turn @ matrices @ turn.T
    log_det, logs = np.linalg.slogdet(matrices)[1], np.log(variances).sum(1)
    if law.family == "lkj":
        return of_variances + (law.freedom - 1) * (log_det - logs) - (width - 1) / 2 * logs
    diagonal, scales = np.einsum("nii->ni", np.linalg.inv(matrices)), np.array(law.scales)
    if law.family == "inverse-wishart":
        return -((law.freedom + width + 1) * log_det + diagonal @ scales) / 2
    each = np.log(law.freedom * diagonal + scales**-2).sum(1)
    return -((law.freedom + 2 * width) * log_det + (law.freedom + width) * each) / 2


def covariance(design, matrices, within):
    """Of the response given the coefficients."""
    total = within[:, None, None] * np.eye(len(design.y))
    if design.errors is not None:
        total = 0 * total + np.diag(design.errors**2)
    for term, matrix in zip(design.terms, matrices, strict=True):
        values = values_of(term)
        total += values @ matrix @ values.T * (term.codes[:, None] == term.codes)
    return total


def given_matrices(design, laws, matrices, within):
    """The log density of the entries and log σe², and the coefficients' mean and precision."""
    lower = np.linalg.cholesky(covariance(design, matrices, within))
    white = np.linalg.solve(lower, np.column_stack([design.x, design.y + design.origin]))
    cross = white.mT @ white
    means, variances = np.array([laws[name][:2] for name in design.coefficients]).T
    precision, side = (
        cross[:, :-1, :-1] + np.diag(1 / variances),
        cross[:, :-1, -1] + means / variances,
    )
    mean = np.linalg.solve(precision, side[..., None])[..., 0]
    total = -(np.linalg.slogdet(precision)[1] + cross[:, -1, -1] - (mean * side).sum(1)) / 2
    total -= np.log(np.einsum("nii->ni", lower)).sum(1)
    total += sum(map(log_prior, design.terms, (law_of(t, laws) for t in design.terms), matrices))
    if design.errors is None:
        total += stats.invgamma.logpdf(within, WITHIN.shape, scale=WITHIN.scale) + np.log(within)
    return total, mean, precision


def log_joint(design, laws, draws):
    """Of the log variances, Fisher's z and the coefficients."""
    matrices, beta = matrices_of(design, draws), draws[:, -2:]
    within = draws[:, sum(len(term.columns) for term in design.terms)]
    total, mean, precision = given_matrices(design, laws, matrices, within)
    squares = np.einsum("ni,nij,nj->n", beta - mean, precision, beta - mean)
    for each, column in zip(design.parameters, draws.T, strict=True):
        if each.kind == "between":
            total += (len(each.siblings) + 1) / 2 * np.log(column)
        elif each.kind == "correlation":
            total += np.log1p(-(column**2))
    return total + (np.linalg.slogdet(precision)[1] - squares) / 2


def effects_precision(design, draw):
    """Their precision given one row of parameters, and Z′ over the errors' variances."""
    matrices, z = matrices_of(design, draw[None]), np.hstack(list(map(z_of, design.terms)))
    noise = (
        draw[sum(len(t.columns) for t in design.terms)]
        if design.errors is None
        else design.errors**2
    )
    priors = [
        np.kron(np.linalg.inv(matrix[0]), np.eye(len(term.levels)))
        for term, matrix in zip(design.terms, matrices, strict=True)
    ]
    return z.T / noise @ z + linalg.block_diag(*priors), z.T / noise


def importance_sample(design, laws, count, rng):
    """Rows of variances and correlations, and their weights, for one term and unknown errors.

    Its own Student-t laws in the entries of the Cholesky factor are tempered towards the posterior.
    Those entries have either sign, so that a singular matrix is an ordinary point.
    """
    width = len(design.terms[0].columns)
    places, size = np.tril_indices(width), width * (width + 1) // 2 + 1
    diagonal = np.flatnonzero(places[0] == places[1])

    def evaluated(points):
        roots = np.zeros((len(points), width, width))
        roots[:, *places] = np.sinh(points[:, :-1]) / 3
        matrices, within = roots @ roots.mT + 1e-13 * np.eye(width), np.exp(points[:, -1])
        logs = np.concatenate(
            [
                given_matrices(design, laws, [matrices[i : i + 2000]], within[i : i + 2000])[0]
                for i in range(0, len(points), 2000)
            ]
        )
        logs += np.log(np.abs(np.einsum("nii->ni", roots))) @ np.arange(width, 0, -1)
        return parameters_from([matrices], within), logs + np.log(np.cosh(points[:, :-1])).sum(1)

    centre, spread = np.zeros(size), np.eye(size)
    for power in 0.1, 0.25, 0.5, 0.75, 1, 1, None:
        law = stats.multivariate_t(centre, spread, df=4, seed=rng)
        points = law.rvs(4000 if power else count)
        inside = (np.abs(points[:, :-1]) < 9).all(1) & (np.abs(points[:, -1]) < 6)
        points = points[inside]
        points[:, diagonal] = np.abs(points[:, diagonal])
        mirrors = (np.array(x) for x in itertools.product([1, -1], repeat=width))
        flipped = (np.put_along_axis(s := np.ones(size), diagonal, x, 0) or s for x in mirrors)
        parameters, logs = evaluated(points)
        logs -= np.log(sum(law.pdf(points * signs) for signs in flipped))
        weights = softmax(logs * (power or 1))
        centre, spread = weights @ points, np.cov(points.T, aweights=weights) + 1e-3 * np.eye(size)
    return parameters, weights


def seeded_case(seed):
    """One term of two or three columns. In half the cases its true covariance is singular."""
    rng = np.random.default_rng([31, seed])
    written = ("1x|a", "1z|a", "xz|a", "1x|a", "1xw|a")[seed % 5]
    design = with_slopes(rng, written, int(rng.integers(24, 44)), (int(rng.integers(4, 8)), 2, 2))
    width = len(design.terms[0].columns)
    root = np.tril(rng.normal(size=(width, width)))
    if seed % 4 == 1:
        root[-1] = 0  # a variance of 0
    elif seed % 4 == 3:
        root[:, 1:] = 0  # correlations of 1 or −1
    design = simulated(design, [root @ root.T], 0.6, [3, -1], rng)
    family = ("huang-wand", "lkj", "inverse-wishart")[seed % 3]
    centred = family == "huang-wand" and written[0] == "1"
    return design, laws_for(
        design, family, (FLAT, CoefficientLaw(0.0, 9.0))[seed // 2 % 2], centred
    )


def against_dense(posterior, design, laws, count, rng):
    """The table's largest gap in probability beyond four standard errors, and the draws'."""
    parameters, weights = importance_sample(design, laws, count, rng)
    summaries, draws, levels = (
        posterior.summaries(),
        posterior.draw(20_000, rng),
        [0.025, 0.5, 0.975],
    )
    gaps = []
    for i, each in enumerate(design.parameters[: parameters.shape[1]]):
        for ends, spread in (
            (summaries[each.name][2:5], 0),
            (np.quantile(draws[:, i], levels), 1 / 2e4),
        ):
            misses = (parameters[:, [i]] < ends) - np.array(levels)
            errors = np.sqrt(weights**2 @ misses**2 + spread * np.multiply(levels, levels[::-1]))
            gaps.append((np.abs(weights @ misses) - 4 * errors).max())
    return np.reshape(gaps, (-1, 2)).max(0)
