"""Means, standard deviations and quantiles of the exact posterior, in the data's units."""

import math

import numpy as np
from scipy.special import ndtr

from vcgibbs.model.data import Array, Groups
from vcgibbs.model.interface import Summary
from vcgibbs.model.one_way.conditionals import effect_conditional, mu_given_variances
from vcgibbs.model.one_way.marginals import KernelMixture, log_marginals, quantiles
from vcgibbs.model.one_way.quadrature import Nodes, expectation, nodes, weighted_variances
from vcgibbs.model.one_way.rejection import Posterior
from vcgibbs.model.one_way.scaled import Model, group_means
from vcgibbs.model.parameters import ONE_WAY
from vcgibbs.model.prior import tail_orders

PARAMETERS = tuple(each.name for each in ONE_WAY)
KNOTS = 48  # among more groups than this of one size, quantiles are interpolated
TINY = float(np.finfo(float).tiny)


def quantile_levels(level: float = 0.95) -> tuple[float, ...]:
    """The probabilities of a summary's quantiles, in its order."""
    return 0.025, 0.5, 0.975, round((1 - level) / 2, 12), round((1 + level) / 2, 12)


def moment_orders(model: Model) -> dict[str, float]:
    """Each parameter has moments below this order only."""
    between, within = tail_orders(model.prior, model.groups, model.observations)
    mu = 2 * min(between, within) if math.isinf(model.prior.mu_variance) else math.inf
    return dict(zip(PARAMETERS, (between, within, mu), strict=True))


def mu_marginal(posterior: Posterior) -> KernelMixture:
    """Given the variances μ is normal."""
    between, within, mass = weighted_variances(nodes(posterior, moments=0, order=3))
    centres, variances = mu_given_variances(posterior.model, between, within)
    return KernelMixture(mass, centres, np.sqrt(variances), ndtr)


def _summary(
    mean: float, sd: float, points: Array, order: float, unit: float = 1, origin: float = 0
) -> Summary:
    return Summary(
        float(origin + unit * mean) if order > 1 else None,
        float(unit * sd) if order > 2 else None,
        *(origin + unit * points).tolist(),
    )


def _positive(grid: Nodes, logs: Array, points: Array, order: float, unit: float) -> Summary:
    """Of a positive quantity, given its logarithm at the nodes."""
    mean = expectation(grid, logs) if order > 1 else 1.0
    log_squares = 2 * np.log(np.abs(np.exp(logs) - mean) + TINY)
    sd = math.sqrt(expectation(grid, log_squares)) if order > 2 else math.nan
    return _summary(mean, sd, points, order, unit)


def summarise(posterior: Posterior, level: float = 0.95) -> dict[str, Summary]:
    """Both variances, μ, the intraclass correlation σθ² / (σθ² + σe²), and σθ and σe."""
    model, anchor, grid = posterior.model, posterior.mesh.anchor, nodes(posterior)
    levels, orders = quantile_levels(level), moment_orders(model)
    *multiples, ratios = (np.exp(quantiles(each, levels)) for each in log_marginals(posterior))
    logs, summaries, roots = (grid.log_between, grid.log_within), {}, {}
    for i, name in enumerate(("between", "within")):
        law, order = getattr(model.prior, name), orders[f"{name}_variance"]
        points = np.clip(anchor[i] * multiples[i], law.low, law.high)
        summaries[f"{name}_variance"] = _positive(grid, logs[i], points, order, model.unit**2)
        roots[f"{name}_sd"] = _positive(grid, logs[i] / 2, np.sqrt(points), 2 * order, model.unit)

    mixture = mu_marginal(posterior)
    mean, points = (mixture.mass * mixture.centres).sum(), quantiles(mixture, levels)
    centres, variances = mu_given_variances(model, *np.exp(logs))
    sd = math.sqrt(expectation(grid, np.log(variances + (centres - mean) ** 2)))
    summaries["mu"] = _summary(mean, sd, points, orders["mu"], model.unit, model.origin)

    points = ratios / (ratios + anchor.within / anchor.between)
    log_icc = grid.log_between - np.logaddexp(*logs)
    return summaries | {"icc": _positive(grid, log_icc, points, math.inf, 1)} | roots


def summarise_effects(
    posterior: Posterior, groups: Groups, level: float = 0.95, which: Array | slice = slice(None)
) -> Array:
    """For each group's θ, a row of its mean and quantiles. Given the variances θ is normal."""
    model, levels = posterior.model, quantile_levels(level)
    between, within, mass = weighted_variances(nodes(posterior, moments=0, order=2), 1e-9)
    mu, mu_variance = mu_given_variances(model, between, within)
    means, sizes = group_means(model, groups)[which], groups.sizes[which]
    table = np.empty((len(means), 1 + len(levels)))
    for size in np.unique(sizes):
        w, u, v = effect_conditional(size, between, within)
        sd, own = np.sqrt(v + u**2 * mu_variance), means[sizes == size]
        knots = np.unique(own) if len(own) <= KNOTS else np.linspace(own.min(), own.max(), KNOTS)
        at_knots = [quantiles(KernelMixture(mass, w * y + u * mu, sd, ndtr), levels) for y in knots]
        mean = (mass * w).sum() * own + (mass * u * mu).sum()
        columns = [np.interp(own, knots, column) for column in np.transpose(at_knots)]
        table[sizes == size] = np.column_stack([mean, *columns])
    if moment_orders(model)["within_variance"] <= 0.5:  # θ's tails are those of σe
        table[:, 0] = np.nan
    return model.origin + model.unit * table
