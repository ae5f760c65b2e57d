"""Random designs and priors, and the posterior by dense matrices, sharing no code with ours."""

import math
from types import SimpleNamespace

import numpy as np
from scipy import stats

from vcgibbs.model.design import CoefficientLaw, Design, Term
from vcgibbs.model.mixed.posterior import mixed_posterior
from vcgibbs.model.mixed.structure import Structure
from vcgibbs.model.prior import ON_SD, VarianceLaw, half_t

# Each law of a variance, with the same law of the standard deviation from SciPy.
LAWS = [
    (half_t(3, 4.0), lambda sd: stats.t.logpdf(sd, 3, scale=2)),
    (half_t(1, 1.0), stats.halfcauchy.logpdf),
    (VarianceLaw(ON_SD, 0.0, quadratic=0.5), stats.halfnorm.logpdf),
    (VarianceLaw(ON_SD, 0.0, linear=1.0), stats.expon.logpdf),
    (VarianceLaw(ON_SD, 0.0, low=0.25, high=2.25), stats.uniform(0.5, 1).logpdf),
    (VarianceLaw(ON_SD, 0.0, high=1e4), stats.uniform(0, 100).logpdf),
    (VarianceLaw(2.0, 1.0), lambda sd: stats.invgamma.logpdf(sd**2, 2) + np.log(sd)),
    (
        VarianceLaw(0.001, 0.001),
        lambda sd: stats.invgamma.logpdf(sd**2, 0.001, scale=0.001) + np.log(sd),
    ),
]
FLAT, WIDE = CoefficientLaw(0.0, math.inf), CoefficientLaw(0.0, 1e10)
VAGUE = VarianceLaw(0.001, 0.001)


def of_intercepts(count):
    return Structure((1,) * count, (None,) * count, (np.ones((1, 1)),) * count)


def factor(name, labels):
    levels, codes = np.unique(labels, return_inverse=True)
    return Term(name, [str(level) for level in levels], codes)


def random_design(rng, shape, rows=40, levels=(5, 4, 3, 3), covariates=1, known=False):
    """`shape` has a letter a factor: c for crossed, n for nested in the one before."""
    factors = []
    for name, letter, count in zip("abcd", shape, levels, strict=False):
        labels = (
            rng.permutation(rows) % count if rows < 4 * count else rng.integers(count, size=rows)
        )
        factors.append(factor(name, labels + (count * factors[-1].codes if letter == "n" else 0)))
    x = np.column_stack([np.ones(rows), 2 + rng.normal(size=(rows, covariates))])
    if covariates > 1:
        x[:, 2] = rng.normal(size=rows)[factors[0].codes]  # constant within groups
    errors = rng.uniform(0.5, 2, rows) if known else None
    y = x.sum(1) + rng.normal(size=rows) * (errors if known else 1)
    for each in factors:
        y += rng.choice([0, 0.5, 1, 2]) * rng.normal(size=len(each.levels))[each.codes]
    names = ("mu", *(f"beta[x{j}]" for j in range(covariates)))
    return Design(y - 3, 3.0, x, names, tuple(factors), errors)


def same_laws(design, variance, coefficient=FLAT):
    return {p.name: variance if p.is_variance else coefficient for p in design.parameters}


def random_laws(rng, design):
    laws = {}
    for each in design.parameters:
        if each.is_variance:
            laws[each.name] = LAWS[rng.integers(len(LAWS))][0]
        else:
            variance = rng.choice([0.25, 100, math.inf])
            laws[each.name] = CoefficientLaw(0.5, variance, centred=bool(rng.integers(2)))
    return laws


def indicators(design):
    return [np.eye(len(each.levels))[each.codes] for each in design.terms]


def covariance(design, variances):
    """Of the response given the coefficients, for each row of variances."""
    parts = [z @ z.T for z in indicators(design)]
    if design.errors is None:
        return np.tensordot(variances, [*parts, np.eye(len(design.y))], 1)
    return np.tensordot(variances, parts, 1) + np.diag(design.errors**2)


def products(design, ratios):
    """log det V and [X y]′ V⁻¹ [X y], where a row of the median known error has variance 1."""
    if design.errors is None:
        v = covariance(design, np.append(ratios, 1))
    else:
        v = covariance(design._replace(errors=design.errors / np.median(design.errors)), ratios)
    columns = np.column_stack([design.x, design.y])
    return np.linalg.slogdet(v)[1], columns.T @ np.linalg.solve(v, columns)


def log_prior(design, laws, variances):
    """Of the log variances."""
    total = 0
    for each, sd in zip(design.parameters, np.sqrt(variances.T), strict=False):
        total = total + dict(LAWS)[laws[each.name]](sd) + np.log(sd)
    return total


def combinations(design, laws):
    """The rows that take the coefficients to what their laws are of."""
    rows = np.eye(len(design.coefficients))
    if design.has_intercept and laws["mu"].centred:
        rows[0] = design.x.mean(0)
    return rows


def log_joint(design, laws, draws):
    """Of the log variances and the coefficients."""
    variances, beta = np.hsplit(draws, [draws.shape[1] - len(design.coefficients)])
    total, y = log_prior(design, laws, variances), design.y + design.origin
    for name, value in zip(design.coefficients, combinations(design, laws) @ beta.T, strict=True):
        mean, variance, freedom, _ = laws[name]
        if math.isfinite(variance):
            total = total + stats.t.logpdf(value, freedom, mean, math.sqrt(variance))
    v, residual = covariance(design, variances), y - beta @ design.x.T
    squares = (residual * np.linalg.solve(v, residual[..., None])[..., 0]).sum(1)
    return total - (np.linalg.slogdet(v)[1] + squares) / 2


def given_variances(design, laws, variances):
    """The log density of the log variances, and the mean and covariance of the coefficients."""
    means, spreads = np.array([laws[name][:2] for name in design.coefficients]).T
    rows, v = combinations(design, laws), covariance(design, variances)
    columns = np.column_stack([design.x, design.y + design.origin])
    cross = columns.T @ np.linalg.solve(v, columns)
    precision = cross[:, :-1, :-1] + rows.T / spreads @ rows
    side, spread = cross[:, :-1, -1] + rows.T @ (means / spreads), np.linalg.inv(precision)
    mean = np.einsum("nij,nj->ni", spread, side)
    log_dets = np.linalg.slogdet(v)[1] + np.linalg.slogdet(precision)[1]
    squares = cross[:, -1, -1] - (mean * side).sum(1)
    return log_prior(design, laws, variances) - (log_dets + squares) / 2, mean, spread


class Landscape:
    """Stands for a Density, with any function of the points as its log density."""

    def __init__(self, function, size, low=-200.0, high=200.0):
        self.target = SimpleNamespace(is_ratio=np.ones(size, bool), structure=of_intercepts(size))
        self.function, self.anchor, self.evaluations = function, np.ones(size), 0
        self.low, self.high = np.zeros(size) + low, np.zeros(size) + high

    def __call__(self, points):
        self.evaluations += points[..., 0].size
        inside = ((self.low <= points) & (points <= self.high)).all(-1)
        return np.where(inside, self.function(points), -np.inf)


def bell(centre, covariance):
    """The log density of a normal law, 0 at its centre."""
    precision = np.linalg.inv(covariance)
    return lambda x: -((x - centre) @ precision * (x - centre)).sum(-1) / 2


def calibration(shape, data_sets):
    """Draw parameters from the prior, and data from them. Are their ranks uniform in the posterior?

    Returns the least p-value, times their number, over the parameters, an effect and the log
    density; and the p-value of a control, which takes the residual variance for the first.
    """
    rng = np.random.default_rng(list(shape.encode()))
    design, count, ranks = random_design(rng, shape, 45, (5, 3, 3)), len(shape), []
    laws = same_laws(design, LAWS[0][0], CoefficientLaw(0.0, 4.0))
    laws["within_variance"] = VarianceLaw(2.0, 1.0)
    for _ in range(data_sets):
        variances = np.append((2 * rng.standard_t(3, count)) ** 2, 1 / rng.gamma(2))
        beta, zs = 2 * rng.normal(size=2), indicators(design)
        effects = [rng.normal(0, v**0.5, z.shape[1]) for v, z in zip(variances, zs, strict=False)]
        y = design.x @ beta + sum(map(np.matmul, zs, effects))
        y += rng.normal(0, variances[-1] ** 0.5, len(y))
        posterior = mixed_posterior(design._replace(y=y - design.origin), laws)
        draws, truth = posterior.draw(500, rng), np.append(variances, beta)
        below = [
            draws < truth,
            posterior.draw_effects(draws, rng)["b"][:, 0] < effects[1][0],
            posterior.log_density(draws) < posterior.log_density(truth),
            draws[:, 0] < variances[-1],
        ]
        ranks.append(np.column_stack(below).sum(0))
    uniforms = (np.array(ranks) + rng.random(np.shape(ranks))) / 501
    *right, wrong = stats.kstest(uniforms, "uniform").pvalue
    return min(right) * len(right), wrong
