"""The exact posterior of a linear mixed model with random intercepts."""

import functools

import numpy as np
from numpy.random import Generator

from vcgibbs.errors import InputError
from vcgibbs.model.data import Array
from vcgibbs.model.design import Design, Laws
from vcgibbs.model.interface import MomentErrors, Summary, evenly_by_rank
from vcgibbs.model.mixed.balanced import Balanced
from vcgibbs.model.mixed.density import FARTHEST, blocks, variances_at
from vcgibbs.model.mixed.effects import CELLS, Effects
from vcgibbs.model.mixed.elimination import layout_of, longest_chain
from vcgibbs.model.mixed.fitting import fit
from vcgibbs.model.mixed.proposal import draw_points
from vcgibbs.model.mixed.reduced import reduced_from
from vcgibbs.model.mixed.reml import reml
from vcgibbs.model.mixed.sample import Sample, even_sample, representatives, weighted_quantiles
from vcgibbs.model.mixed.summaries import (
    Summarised,
    coefficient_moments,
    normal_quantiles,
    of_coefficients,
    of_variances,
)
from vcgibbs.model.one_way.summaries import quantile_levels
from vcgibbs.model.parameters import INTERCEPT, Parameter

SEED = 0  # of all that is random in the set-up and the summaries, which so never vary
EFFECTS_WORK = 1e8  # levels × columns × points; a large design needs few points, being narrow


def mixed_posterior(design: Design | Balanced, laws: Laws) -> "MixedPosterior":
    """The posterior of a design under a law for each of its parameters.

    A Balanced design has no levels to name, and so its posterior has no effects.

    Raises:
        InputError: If the posterior does not exist, or the design is past the limits of
            docs/mixed-posterior.md, or draws could not be made exact to within 0.001.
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
        self._summaries: dict[float, Summarised] = {}

    def __reduce__(self) -> tuple[type, tuple[Design | Balanced, Laws]]:
        """A copy is made afresh, and comes out the same."""
        return MixedPosterior, self._given

    @np.errstate(all="ignore")
    def _split(self, draws: Array) -> tuple[Array, Array]:
        """Draws as rows of points, and of the whitened design's coefficients."""
        reduced, count, anchor = self.reduced, self.reduced.variances, self.density.anchor
        rows = draws.reshape(-1, draws.shape[-1])
        points = np.zeros((len(rows), len(anchor)))
        logs = np.nan_to_num(np.log(rows[:, :count] / anchor[:count]))
        points[:, :count] = np.clip(logs, -FARTHEST, FARTHEST)
        gaps = rows[:, count:] - reduced.origin - reduced.fitted
        return points, gaps @ np.linalg.inv(reduced.to_coefficients).T

    def draw(self, count: int, rng: Generator) -> Array:
        density, reduced = self.density, self.reduced
        points = draw_points(density, self.proposal, count, rng)
        noise = rng.standard_normal((count, density.size))
        coefficients = reduced.as_given(density.in_blocks(density.coefficients, points, noise))
        return np.hstack([variances_at(density, points)[:, : reduced.variances], coefficients])

    def weighted_draws(self, count: int, rng: Generator) -> tuple[Array, Array]:
        return self.draw(count, rng), np.full(count, 1 / count)

    @np.errstate(all="ignore")  # far out a density is 0
    def log_density(self, draws: Array) -> Array:
        density, (points, coefficients) = self.density, self._split(draws)
        # Beyond the box lies next to no mass. There the density is carried on, falling.
        nearest = density.into_box(points)
        values = density.in_blocks(density.joint, nearest, coefficients)
        widths = np.linalg.norm(self.proposal.mixture.roots[0], axis=1)
        values -= (np.abs(points - nearest) / widths).sum(1)
        variances = draws[..., : self.reduced.variances]
        low, high = density.target.limits[:, : self.reduced.variances]
        allowed = ((variances > 0) & (low <= variances) & (variances <= high)).all(-1)
        values = values.reshape(allowed.shape)
        return np.where(allowed & np.isfinite(values), values, -np.inf)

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
        return even_sample(self.density, self.proposal.wide, np.random.default_rng(SEED + 1))

    def _summarised(self, level: float) -> Summarised:
        if level not in self._summaries:
            reduced, density, levels = self.reduced, self.density, quantile_levels(level)
            variances, shares = of_variances(reduced, density, self._sample, levels)
            rng = np.random.default_rng(SEED + 2)
            coefficients = of_coefficients(reduced, density, self.proposal.wide, levels, rng)
            self._summaries[level] = variances | coefficients | shares
        return self._summaries[level]

    def summaries(self, level: float = 0.95) -> dict[str, Summary]:
        return {name: summary for name, (summary, _) in self._summarised(level).items()}

    def moment_errors(self) -> dict[str, MomentErrors]:
        found = self._summarised(next(iter(self._summaries), 0.95))  # any level will do
        return {name: errors for name, (_, errors) in found.items()}

    def log_ratio_laws(self) -> dict[str, tuple[Array, Array]]:
        (points, weights, _), found = self._sample, {}
        for name, logs in zip(
            self.reduced.design.factors, self.density.shifts(points).T, strict=True
        ):
            low, high = weighted_quantiles(logs, weights, (1e-4, 1 - 1e-4))
            edges = np.linspace(low, high, 61)
            masses = np.histogram(logs, edges, weights=weights)[0]
            found[name] = masses / masses.sum(), np.diff(edges)
        return found

    @functools.cached_property
    def _effects(self) -> tuple[Effects, list[str], bool]:
        """Their solver, the factors' names, and whether effects are groups' means, μ + b."""
        design = self.reduced.design
        if isinstance(design, Balanced):
            raise InputError("a design without data has no group effects")
        layout = self.reduced.layout or layout_of(design, longest_chain(design))
        names = list(design.factors)
        one_way = len(names) == 1 and design.coefficients == (INTERCEPT,)
        return Effects(layout, self.density.ratios), names, one_way

    def draw_effects(self, draws: Array, rng: Generator) -> dict[str, Array]:
        (effects, names, one_way), (points, coefficients) = self._effects, self._split(draws)
        ratios, sds = self.density.ratios_at(points)
        weights = np.vstack([-coefficients.T, np.ones(len(points))]) / sds
        parts = blocks(len(points), max(1, CELLS // 2 // len(effects.layout.weights)))
        drawn = [effects.draw(ratios[part].T, weights[:, part], rng) for part in parts]
        found = {}
        for name, pieces in zip(names, zip(*drawn, strict=True), strict=True):
            values = np.vstack([piece.T for piece in pieces]) * sds[:, None]
            values = values.reshape(*draws.shape[:-1], values.shape[1])
            found[name] = values + draws[..., -1:] if one_way else values
        return found

    def _effects_given(self, point: Array) -> list[Array]:
        """By factor: the effects' means and standard deviations, with β integrated out."""
        (effects, _, one_way), (ratios, sd) = self._effects, self.density.ratios_at(point)
        law = self.density.coefficient_law(point[None])[0]
        columns, variances = effects.law(ratios, np.vstack([-law, np.eye(1, law.shape[1])]))
        if one_way:
            columns[0] += self.reduced.to_coefficients @ law
            columns[0][:, 0] += self.reduced.fitted
        return [
            np.array([each[:, 0], np.sqrt(sd**2 * own + (each[:, 1:] ** 2).sum(1))])
            for each, own in zip(columns, variances, strict=True)
        ]

    def effect_summaries(self, level: float = 0.95) -> dict[str, Array]:
        effects, names, one_way = self._effects
        cost = (len(effects.layout.weights) + effects.count) * (effects.count + 30)
        count = int(np.clip(EFFECTS_WORK / cost, 64, 2048))
        points, weights, _ = representatives(self._sample, count)
        given = map(self._effects_given, points)
        found = {}
        for name, laws in zip(names, zip(*given, strict=True), strict=True):
            means, sds = np.stack(laws, -1)
            quantiles = normal_quantiles(weights, means, sds, quantile_levels(level))
            origin = self.reduced.design.origin if one_way else 0
            found[name] = origin + np.column_stack([means @ weights, quantiles])
        return found

    def ranked_effects(self, most: int, level: float = 0.95) -> dict[str, tuple[Array, Array]]:
        tables = self.effect_summaries(level)
        shown = {name: evenly_by_rank(rows[:, 2], most) for name, rows in tables.items()}
        return {name: (places, tables[name][places]) for name, places in shown.items()}
