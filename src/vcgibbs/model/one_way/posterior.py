"""The posterior of one factor and an intercept, as `fit`, `burnin` and `audit` see it.

The engine behind it needs only the groups' sizes and means, works in units of its own, and holds
to 10^24 observations. Here everything is in the data's units.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.optimize import brentq

from vcgibbs.errors import InputError
from vcgibbs.model.data import Array, Data, Groups
from vcgibbs.model.interface import MomentErrors, Summary, evenly_by_rank
from vcgibbs.model.one_way.conditionals import effect_conditional, mu_given_variances
from vcgibbs.model.one_way.marginals import log_marginals
from vcgibbs.model.one_way.quadrature import nodes, weighted_variances
from vcgibbs.model.one_way.rejection import BLOCK, Posterior, draw_posterior, log_density_at
from vcgibbs.model.one_way.scaled import Model, group_means, in_data_units, in_model_units
from vcgibbs.model.one_way.summaries import moment_orders, summarise, summarise_effects
from vcgibbs.model.parameters import ONE_WAY, Parameter

FACTOR = ONE_WAY[0].term


class OneWay(NamedTuple):
    """An `interface.ExactPosterior`, which explains the methods.

    Attributes:
        exact: The engine's own record, for the one-way samplers.
        groups: Each group's label, size and mean. Without them there are no effects.
    """

    exact: Posterior
    groups: Groups | None = None

    @property
    def data(self) -> Data:
        """The groups pooled by size."""
        model, square = self.exact.model, self.exact.model.unit**2
        counts, sizes, means, roots = model.strata.T
        squares, ss_within = square * roots**2, square * model.ss_within
        return Data(counts, sizes, model.unit * means, squares, ss_within, model.origin)

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return ONE_WAY

    @property
    def error(self) -> float:
        return 0.0

    def draw(self, count: int, rng: Generator) -> Array:
        return in_data_units(self.exact.model, draw_posterior(self.exact, count, rng))

    def weighted_draws(self, count: int, rng: Generator) -> tuple[Array, Array]:
        between, within, mass = weighted_variances(nodes(self.exact, order=3), 1e-20)
        mu, variance = mu_given_variances(self.exact.model, between, within)
        chances = np.sqrt(mass) / np.sqrt(mass).sum()
        # Each node is taken in turn, about as often as its chance, with a fresh μ each time.
        chosen = np.searchsorted(np.cumsum(chances), (np.arange(count) + 0.5) / count)
        mu = mu[chosen] + np.sqrt(variance[chosen]) * rng.standard_normal(count)
        points = np.column_stack([between[chosen], within[chosen], mu])
        weights = mass[chosen] / chances[chosen]
        return in_data_units(self.exact.model, points), weights / weights.sum()

    @np.errstate(all="ignore")  # what overflows is so far out that its density is 0
    def log_density(self, draws: Array) -> Array:
        model = self.exact.model
        rows, found = in_model_units(model, draws).reshape(-1, 3), []
        for block in np.array_split(rows, 1 + len(rows) * len(model.strata) // BLOCK):
            between, within, mu = block.T
            mean, variance = mu_given_variances(model, between, within)
            given = -((mu - mean) ** 2 / variance + np.log(variance)) / 2
            found.append(log_density_at(self.exact, between, within) + given)
        total = np.concatenate(found).reshape(np.shape(draws)[:-1])
        return np.where(np.isfinite(total), total, -np.inf)

    def coefficients_given(self, draws: Array) -> tuple[Array, Array]:
        model = self.exact.model
        between, within, _ = np.split(in_model_units(model, draws), 3, axis=-1)
        mean, variance = mu_given_variances(model, between, within)
        return model.origin + model.unit * mean, model.unit * np.sqrt(variance)

    def draw_effects(
        self, draws: Array, rng: Generator, which: Mapping[str, Array] | None = None
    ) -> dict[str, Array]:
        model, wanted = self.exact.model, which[FACTOR] if which else slice(None)
        effects = draw_effects(model, self._groups(), in_model_units(model, draws), rng, wanted)
        return {FACTOR: model.origin + model.unit * effects}

    def moment_orders(self) -> dict[str, float]:
        return moment_orders(self.exact.model)

    def summaries(self, level: float = 0.95) -> dict[str, Summary]:
        return summarise(self.exact, level)

    def moment_errors(self) -> dict[str, MomentErrors]:
        return {}

    def effect_summaries(self, level: float = 0.95) -> dict[str, Array]:
        return {FACTOR: summarise_effects(self.exact, self._groups(), level)}

    def ranked_effects(self, most: int, level: float = 0.95) -> dict[str, tuple[Array, Array]]:
        # There may be millions, so only these are summarised.
        shown = evenly_by_rank(self._groups().offsets, most)
        return {FACTOR: (shown, summarise_effects(self.exact, self._groups(), level, shown))}

    def log_ratio_laws(self) -> dict[str, tuple[Array, Array]]:
        ratio = log_marginals(self.exact)[2]
        return {FACTOR: (ratio.mass, ratio.widths)}

    def reml(self) -> dict[str, float]:
        estimates = in_data_units(self.exact.model, _reml(self.exact.model)).tolist()
        return {each.name: value for each, value in zip(ONE_WAY, estimates, strict=True)}

    def _groups(self) -> Groups:
        if self.groups is None:
            raise InputError("a design without data has no group effects")
        return self.groups


def draw_effects(
    model: Model,
    groups: Groups,
    parameters: Array,
    rng: Generator,
    which: Array | slice = slice(None),
) -> Array:
    """Each group's true mean, drawn given each set of parameters. All are in the model's units."""
    between, within, mu = np.split(parameters, 3, axis=-1)
    w, u, v = effect_conditional(groups.sizes[which], between, within)
    means = group_means(model, groups)[which]
    return w * means + u * mu + np.sqrt(v) * rng.standard_normal(v.shape)


class _Profile(NamedTuple):
    """The restricted likelihood at a ratio σθ²/σe², with σe² and μ at their best."""

    deviance: float
    slope: float  # of the deviance in the ratio
    estimates: Array


def _profile(model: Model, ratio: float) -> _Profile:
    count, size, mean, root_ss = model.strata.T
    weight, freedom = 1 / (ratio + 1 / size), model.observations - 1
    information = count @ weight
    mu = count @ (weight * mean) / information
    squares = root_ss**2 + count * (mean - mu) ** 2
    within = (model.ss_within + weight @ squares) / freedom
    deviance = count @ np.log1p(size * ratio) + np.log(information) + freedom * np.log(within)
    slope = information - count @ weight**2 / information - weight**2 @ squares / within
    return _Profile(deviance, slope, np.array([ratio * within, within, mu]))


def _reml(model: Model) -> Array:
    """Patterson and Thompson's (1971) estimates. Unequal groups can give several maxima."""
    of_means = model.v2 * model.groups / (model.groups - 1)
    if model.ss_within == 0:
        return np.array([of_means, 0.0, 0.0])

    def slope(ratio: float) -> float:
        return _profile(model, ratio).slope

    highest = 100 * (1 + of_means * model.observations / model.ss_within)
    grid = np.append(0, np.geomspace(0.01 / model.strata[:, 1].max(), highest, 100))
    falling = np.array([slope(ratio) < 0 for ratio in grid])
    turns = np.flatnonzero(falling[:-1] & ~falling[1:])
    ratios = [brentq(slope, grid[i], grid[i + 1], xtol=1e-14 * grid[i + 1]) for i in turns]
    found = [_profile(model, ratio) for ratio in ratios + [0.0] * (not falling[0])]
    return min(found, key=lambda each: each.deviance).estimates
