"""Means, standard deviations and quantiles of the exact posterior, in the data's units."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, ndtr

from vcgibbs.model.conditionals import effect_conditional, mu_given_variances
from vcgibbs.model.data import Array, Groups
from vcgibbs.model.density import at_ratio, log_density, log_variances
from vcgibbs.model.mesh import subdivide
from vcgibbs.model.model import Model, group_means
from vcgibbs.model.posterior import Posterior
from vcgibbs.model.prior import tail_orders
from vcgibbs.model.quadrature import expectation, nodes, weighted_variances

LEVELS = (0.025, 0.5, 0.975)
PARAMETERS = ("between_variance", "within_variance", "mu")
KNOTS = 48  # among more groups than this of one size, quantiles are interpolated


class Summary(NamedTuple):
    """The mean and the standard deviation are None where they do not exist."""

    mean: float | None
    sd: float | None
    q025: float
    median: float
    q975: float


def moment_orders(model: Model) -> dict[str, float]:
    """Each parameter has moments below this order only."""
    between, within = tail_orders(model.prior, model.groups, model.observations)
    mu = 2 * min(between, within) if math.isinf(model.prior.mu_variance) else math.inf
    return dict(zip(PARAMETERS, (between, within, mu), strict=True))


def _quantiles(
    mass: Array, centres: Array, widths: Array, kernel: Callable[[Array], Array]
) -> Array:
    """Quantiles of a mixture whose parts have the distribution function `kernel`."""
    heaviest = mass.argmax()
    offsets, scale = centres - centres[heaviest], widths[heaviest]

    def excess(y: float, level: float) -> float:
        return float((mass * kernel((scale * math.sinh(y) - offsets) / widths)).sum()) - level

    # Solving for an inverse hyperbolic sine keeps the bracket short however heavy the tails are.
    reach = math.asinh((np.abs(offsets) + 3 * widths).max() / scale)
    roots = [brentq(excess, -reach, reach, args=(level,), xtol=1e-9) for level in LEVELS]
    return centres[heaviest] + scale * np.sinh(roots)


def _log_quantiles(posterior: Posterior) -> list[Array]:
    """Quantiles of log σθ², log σe² and their difference, from small cells taken as uniform."""
    model, mesh = posterior.model, posterior.mesh
    x, z = subdivide(mesh.x, 16), subdivide(mesh.z, 16)  # edges and midpoints alternate
    ratio = at_ratio(model, x[:, None], mesh.anchor)
    log_mass = log_density(model, ratio, z[1::2])[1::2]
    dz = np.diff(z[::2])
    mass = np.exp(log_mass - log_mass.max()) * np.outer(np.diff(x[::2]), dz)
    kept = mass > 1e-11 * mass.sum()
    quantiles = []
    for along_x, slope in zip((*log_variances(ratio, 0.0), ratio.x), (1, 1, 0), strict=True):
        centres = along_x[1::2] + slope * z[1::2]
        widths = np.hypot(np.diff(along_x[::2], axis=0), slope * dz)
        parts = mass[kept] / mass[kept].sum(), centres[kept], widths[kept]
        quantiles.append(_quantiles(*parts, lambda y: np.clip(y + 0.5, 0, 1)))
    return quantiles


def _summary(
    mean: float, sd: float, quantiles: Array, order: float, unit: float = 1, origin: float = 0
) -> Summary:
    return Summary(
        float(origin + unit * mean) if order > 1 else None,
        float(unit * sd) if order > 2 else None,
        *(origin + unit * quantiles).tolist(),
    )


def summarise(posterior: Posterior) -> dict[str, Summary]:
    """Both variances, μ, and the intraclass correlation σθ² / (σθ² + σe²)."""
    model, grid, orders = posterior.model, nodes(posterior), moment_orders(posterior.model)
    *log_quantiles, log_ratio = _log_quantiles(posterior)
    summaries = {}
    logs = grid.log_between, grid.log_within
    for name, values, quantiles in zip(PARAMETERS, logs, log_quantiles, strict=False):
        mean = expectation(grid, values) if orders[name] > 1 else 1.0
        log_squares = 2 * np.log(np.abs(np.exp(values) - mean) + np.finfo(float).tiny)
        sd = math.sqrt(expectation(grid, log_squares)) if orders[name] > 2 else math.nan
        summaries[name] = _summary(mean, sd, np.exp(quantiles), orders[name], model.unit**2)

    between, within, mass = weighted_variances(nodes(posterior, moments=0, order=3))
    centres, variances = mu_given_variances(model, between, within)
    mean, quantiles = (mass * centres).sum(), _quantiles(mass, centres, np.sqrt(variances), ndtr)
    everywhere = mu_given_variances(model, *np.exp(logs))
    sd = math.sqrt(expectation(grid, np.log(everywhere[1] + (everywhere[0] - mean) ** 2)))
    summaries["mu"] = _summary(mean, sd, quantiles, orders["mu"], model.unit, model.origin)

    icc = between / (between + within)
    mean = (mass * icc).sum()
    sd = math.sqrt((mass * (icc - mean) ** 2).sum())
    return summaries | {"icc": _summary(mean, sd, expit(log_ratio), math.inf)}


def summarise_effects(posterior: Posterior, groups: Groups) -> Array:
    """For each group's θ, a row of its mean and quantiles. Given the variances θ is normal."""
    model = posterior.model
    between, within, mass = weighted_variances(nodes(posterior, moments=0, order=2), 1e-9)
    mu, mu_variance = mu_given_variances(model, between, within)
    means = group_means(model, groups)
    table = np.empty((len(means), 1 + len(LEVELS)))
    for size in np.unique(groups.sizes):
        w, u, v = effect_conditional(size, between, within)
        sd, own = np.sqrt(v + u**2 * mu_variance), means[groups.sizes == size]
        knots = np.unique(own) if len(own) <= KNOTS else np.linspace(own.min(), own.max(), KNOTS)
        quantiles = np.array([_quantiles(mass, w * y + u * mu, sd, ndtr) for y in knots])
        mean = (mass * w).sum() * own + (mass * u * mu).sum()
        columns = [np.interp(own, knots, column) for column in quantiles.T]
        table[groups.sizes == size] = np.column_stack([mean, *columns])
    if moment_orders(model)["within_variance"] <= 0.5:  # θ's tails are those of σe
        table[:, 0] = np.nan
    return model.origin + model.unit * table
