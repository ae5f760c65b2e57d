"""The exact posterior of a linear mixed model."""

import functools
from collections.abc import Mapping

import numpy as np
from numpy.random import Generator

from vcgibbs.errors import InputError
from vcgibbs.model.data import Array
from vcgibbs.model.design import Design, Laws
from vcgibbs.model.interface import MomentErrors, Summary, evenly_by_rank
from vcgibbs.model.mixed.balanced import Balanced
from vcgibbs.model.mixed.density import FARTHEST, pieces, variances_at
from vcgibbs.model.mixed.effects import CELLS, Effects
from vcgibbs.model.mixed.fitting import fit
from vcgibbs.model.mixed.layout import layout_of
from vcgibbs.model.mixed.proposal import draw_points, weighted_draws
from vcgibbs.model.mixed.reduced import reduced_from
from vcgibbs.model.mixed.reml import reml
from vcgibbs.model.mixed.sample import Sample, even_sample, representatives
from vcgibbs.model.mixed.summaries import (
    Summarised,
    coefficient_moments,
    normal_quantiles,
    of_coefficients,
    of_variances,
)
from vcgibbs.model.mixed.warp import weighted_quantiles
from vcgibbs.model.one_way.summaries import quantile_levels
from vcgibbs.model.parameters import Parameter, are_group_means, reported
from vcgibbs.model.prior import VarianceLaw

SEED = 0  # of all that is random in the set-up and the summaries, which so never vary
EFFECTS_WORK = 1e8  # levels × columns × points; a large design needs few points, being narrow


def mixed_posterior(design: Design | Balanced, laws: Laws) -> "MixedPosterior":
    """The posterior of a design under a law for each of its parameters.

    A Balanced design has no levels to name, and so its posterior has no effects.

    Raises:
        InputError: If the posterior does not exist, or the design is past the limits of
            docs/method.md, or draws could not be made exact to within 0.001.
    """
    return MixedPosterior(design, laws)


class MixedPosterior:
    """An `interface.ExactPosterior`, which explains the methods. `errors` has `error`'s parts."""

    def __init__(self, design: Design | Balanced, laws: Laws) -> None:
        fitted = fit(reduced_from(design, laws), np.random.default_rng(SEED))
        self.reduced, self.density, self.proposal, self.errors = fitted
        self.error, self._given = fitted.error, (design, dict(laws))
        self.parameters: tuple[Parameter, ...] = design.parameters
        self.names = [each.name for each in self.parameters]
        own = (laws.get(name) for name in self.names)
        self._limits = np.transpose(
            [(x.low, x.high) if isinstance(x, VarianceLaw) else (-np.inf, np.inf) for x in own]
        )
        self._summaries: dict[float, Summarised] = {}

    def __reduce__(self) -> tuple[type, tuple[Design | Balanced, Laws]]:
        """A copy is made afresh, and comes out the same."""
        return MixedPosterior, self._given

    @np.errstate(all="ignore")
    def _split(self, draws: Array) -> tuple[Array, Array, Array]:
        """Draws as rows of points and of the whitened design's coefficients, and a log Jacobian.

        The last is NaN where the correlations are impossible.
        """
        reduced, anchor, structure = (
            self.reduced,
            self.density.anchor,
            self.density.target.structure,
        )
        rows, gaps = np.hsplit(
            draws.reshape(-1, draws.shape[-1]), [len(self.names) - len(reduced.fitted)]
        )
        variances, within, correlations = np.vsplit(rows.T, [structure.columns, reduced.variances])
        written = np.vstack([variances, correlations])
        coordinates = structure.from_written(written)
        values, points = np.vstack([coordinates, within]).T, np.zeros((len(rows), len(anchor)))
        logs = np.nan_to_num(np.log(values / anchor[: values.shape[1]]))
        points[:, : values.shape[1]] = np.clip(logs, -FARTHEST, FARTHEST)
        gaps = gaps - reduced.origin - reduced.fitted
        jacobian = np.zeros(len(rows)) + structure.log_jacobian(coordinates, written)
        return points, gaps @ np.linalg.inv(reduced.to_coefficients).T, jacobian

    def _parameters_at(self, points: Array, rng: Generator) -> Array:
        density, reduced = self.density, self.reduced
        noise = rng.standard_normal((len(points), density.size))
        coefficients = reduced.as_given(density.in_blocks(density.coefficients, points, noise))
        written = reduced.as_written(variances_at(density, points))
        return np.clip(
            np.hstack([written, coefficients]), *self._limits
        )  # which rounding could pass

    def draw(self, count: int, rng: Generator) -> Array:
        return self._parameters_at(draw_points(self.proposal, count, rng), rng)

    def weighted_draws(self, count: int, rng: Generator) -> tuple[Array, Array]:
        points, _, weights, _ = weighted_draws(
            self.proposal.warped, self.proposal.mixture, count, rng
        )
        points = np.where(weights[:, None] > 0, points, 0)
        return self._parameters_at(points, rng), weights / count

    @np.errstate(all="ignore")  # far out a density is 0
    def log_density(self, draws: Array) -> Array:
        density, (points, coefficients, jacobian) = self.density, self._split(draws)
        # Beyond the box lies next to no mass. There the density is carried on, falling.
        nearest = density.into_box(points)
        values = density.in_blocks(density.joint, nearest, coefficients) + jacobian
        values -= (np.abs(points - nearest) / self._widths).sum(1)
        low, high = self._limits
        allowed = ((low <= draws) & (draws <= high)).all(-1)
        allowed &= (draws[..., : self.reduced.variances] > 0).all(-1)
        values = values.reshape(allowed.shape)
        return np.where(allowed & np.isfinite(values), values, -np.inf)

    @functools.cached_property
    def _widths(self) -> Array:
        """About each coordinate's posterior standard deviation."""
        return draw_points(self.proposal, 100, np.random.default_rng(SEED)).std(0)

    @np.errstate(all="ignore")
    def coefficients_given(self, draws: Array) -> tuple[Array, Array]:
        points = self.density.into_box(self._split(draws)[0])
        moments = coefficient_moments(self.reduced, self.density, points)
        means, sds = moments.reshape(2, *draws.shape[:-1], self.density.size)
        return self.reduced.origin + means, sds

    def moment_orders(self) -> dict[str, float]:
        return dict(zip(self.names, self.reduced.orders.tolist(), strict=True))

    @functools.cached_property
    def _reml(self) -> Array:
        return reml(self.reduced, self.density, np.random.default_rng(SEED))

    def reml(self) -> dict[str, float]:
        return dict(zip(self.names, self._reml.tolist(), strict=True))

    @functools.cached_property
    def _sample(self) -> Sample:
        return even_sample(self.proposal, np.random.default_rng(SEED + 1))

    def _summarised(self, level: float) -> Summarised:
        if level not in self._summaries:
            reduced, density, levels = self.reduced, self.density, quantile_levels(level)
            found = of_variances(reduced, density, self._sample, levels)
            rng = np.random.default_rng(SEED + 2)
            found |= of_coefficients(reduced, self.proposal, levels, rng)
            self._summaries[level] = {x.name: found[x.name] for x in reported(self.parameters)}
        return self._summaries[level]

    def summaries(self, level: float = 0.95) -> dict[str, Summary]:
        return {name: summary for name, (summary, _) in self._summarised(level).items()}

    def moment_errors(self) -> dict[str, MomentErrors]:
        found = self._summarised(next(iter(self._summaries), 0.95))  # any level will do
        return {name: errors for name, (_, errors) in found.items()}

    def log_ratio_laws(self) -> dict[str, tuple[Array, Array]]:
        (points, weights, _), found = self._sample, {}
        for name, logs in zip(self._effect_names, self.density.shifts(points).T, strict=False):
            low, high = weighted_quantiles(logs, weights, (1e-4, 1 - 1e-4))
            edges = np.linspace(low, high, 61)
            masses = np.histogram(logs, edges, weights=weights)[0]
            found[name] = masses / masses.sum(), np.diff(edges)
        return found

    @property
    def _effect_names(self) -> list[str]:
        return [each.term for each in self.parameters if each.kind == "between"]

    @functools.cached_property
    def _effects(self) -> Effects:
        design = self.reduced.design
        if isinstance(design, Balanced):
            raise InputError("a design without data has no group effects")
        layout = self.reduced.layout or layout_of(design)
        return Effects(layout, self.density.target.structure, self.density.ratios)

    def draw_effects(
        self, draws: Array, rng: Generator, which: Mapping[str, Array] | None = None
    ) -> dict[str, Array]:
        effects, (points, coefficients, _) = self._effects, self._split(draws)
        ratios, sds = self.density.ratios_at(points)
        weights = np.vstack([-coefficients.T, np.ones(len(points))]) / sds
        parts = pieces(len(points), max(1, CELLS // 2 // effects.data.shape[0]))
        wanted = [which[name] if which else slice(None) for name in self._effect_names]
        whole = (effects.draw(ratios[part].T, weights[:, part], rng) for part in parts)
        drawn = [[x[own] for x, own in zip(each, wanted, strict=True)] for each in whole]
        found = {}
        for name, by_part in zip(self._effect_names, zip(*drawn, strict=True), strict=True):
            values = np.vstack([each.T for each in by_part]) * sds[:, None]
            values = values.reshape(*draws.shape[:-1], values.shape[1])
            found[name] = values + draws[..., -1:] if are_group_means(self.parameters) else values
        return found

    def _effects_given(self, point: Array) -> list[Array]:
        """By column: the effects' means and standard deviations, with β integrated out."""
        ratios, sd = self.density.ratios_at(point)
        law = self.density.coefficient_law(point[None])[0]
        columns, variances = self._effects.law(ratios, np.vstack([-law, np.eye(1, law.shape[1])]))
        if are_group_means(self.parameters):
            columns[0] += self.reduced.to_coefficients @ law
            columns[0][:, 0] += self.reduced.fitted
        return [
            np.array([each[:, 0], np.sqrt(sd**2 * own + (each[:, 1:] ** 2).sum(1))])
            for each, own in zip(columns, variances, strict=True)
        ]

    def effect_summaries(self, level: float = 0.95) -> dict[str, Array]:
        effects, found = self._effects, {}
        cost = (effects.data.shape[0] + effects.count) * (effects.count + 30)
        count = int(np.clip(EFFECTS_WORK / cost, 64, 2048))
        points, weights, _ = representatives(self._sample, count)
        given = map(self._effects_given, points)
        origin = self.reduced.design.origin if are_group_means(self.parameters) else 0
        for name, laws in zip(self._effect_names, zip(*given, strict=True), strict=True):
            means, sds = np.stack(laws, -1)
            quantiles = normal_quantiles(weights, means, sds, quantile_levels(level))
            found[name] = origin + np.column_stack([means @ weights, quantiles])
        return found

    def ranked_effects(self, most: int, level: float = 0.95) -> dict[str, tuple[Array, Array]]:
        tables = self.effect_summaries(level)
        shown = {name: evenly_by_rank(rows[:, 2], most) for name, rows in tables.items()}
        return {name: (places, tables[name][places]) for name, places in shown.items()}
