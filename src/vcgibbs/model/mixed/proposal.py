"""Independent draws by rejection from a mixture of Student-t laws, and the mass that this loses.

The mixture is fitted to weighted draws of its own (Cappé and others 2008), and gains a component
wherever it is too thin (Raftery and Bao 2010). With weights w = posterior / mixture of mean 1,
rejection at a height M draws from a law within E(w − M)₊ of the posterior in total variation.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.special import ndtri

from vcgibbs.model.data import Array
from vcgibbs.model.mixed.density import Density, blocks
from vcgibbs.model.mixed.peaks import Peaks

FREEDOM = 4  # `transform` draws this χ² from two uniforms
RESERVE = 0.08  # the share that stays on the peaks and arms, whatever the fit says of them
INERTIA = 10.0  # a component's old shape counts as this many draws
AIM = 4e-4  # for the mass lost, with its margin
ROWS_AT_ONCE = 2**15


class Mixture(NamedTuple):
    """Each component's probability, centre, and root of its scale matrix."""

    shares: Array
    centres: Array
    roots: Array

    def transform(self, uniforms: Array) -> Array:
        """Points, from uniforms indexed (three more than the coordinates, point)."""
        uniforms = np.clip(uniforms, 1e-300, 1 - 1e-16)
        which = np.searchsorted(np.cumsum(self.shares)[:-1], uniforms[0])
        noise = ndtri(uniforms[3:]) * np.sqrt(-FREEDOM / 2 / np.log(uniforms[1] * uniforms[2]))
        return self.centres[which] + np.einsum("nij,jn->ni", self.roots[which], noise)

    def draw(self, count: int, rng: Generator) -> Array:
        return self.transform(rng.random((self.centres.shape[1] + 3, count)))

    def parts(self, points: Array) -> tuple[Array, Array]:
        """Indexed (component, point): its part of the density, and 1 + distance² / freedom."""
        inverses = np.linalg.inv(self.roots)
        whitened = inverses @ points.T - inverses @ self.centres[..., None]
        stretch = 1 + np.einsum("kin,kin->kn", whitened, whitened) / FREEDOM
        heights = self.shares * np.abs(np.linalg.det(inverses))
        return heights[:, None] * stretch ** (-(FREEDOM + points.shape[1]) / 2), stretch


def blend(first: Mixture, second: Mixture, share: float) -> Mixture:
    """The second with this probability, and otherwise the first."""
    first = first._replace(shares=first.shares * (1 - share))
    second = second._replace(shares=second.shares * share / second.shares.sum())
    return Mixture(*map(np.concatenate, zip(first, second, strict=True)))


def log_weights(density: Density, mixture: Mixture, points: Array) -> Array:
    """The log of the posterior density over the mixture's, up to a constant."""
    below = [mixture.parts(points[part])[0].sum(0) for part in blocks(len(points), 4096)]
    return density(points) - np.log(np.concatenate(below))


class Proposal(NamedTuple):
    """A mixture, the log weight from which all are accepted, the share kept, the mass lost."""

    mixture: Mixture
    log_height: float
    acceptance: float
    error: float


def _refitted(mixture: Mixture, points: Array, weights: Array) -> Mixture:
    """One step of EM. The weights sum to the effective number of draws."""
    parts, stretch = mixture.parts(points)
    owned = parts * (weights / parts.sum(0))
    pulls = owned * (1 + points.shape[1] / FREEDOM) / stretch
    counts = owned.sum(1)
    centres = (pulls @ points + INERTIA * mixture.centres) / (pulls.sum(1) + INERTIA)[:, None]
    gaps = points.T - centres[..., None]
    scatter = (gaps * pulls[:, None]) @ gaps.mT + INERTIA * mixture.roots @ mixture.roots.mT
    roots = np.linalg.cholesky(scatter / (counts + INERTIA)[:, None, None])
    return Mixture((counts + 1) / (counts + 1).sum(), centres, roots)


def _improved(mixture: Mixture, points: Array, weights: Array) -> Mixture:
    """With one more component, at the heaviest point, and then refitted."""
    heaviest = points[[weights.argmax()]]
    nearest = mixture.parts(heaviest)[0].argmax()
    mixture = blend(mixture, Mixture(np.ones(1), heaviest, mixture.roots[[nearest]] / 2), 0.05)
    weights = np.minimum(weights, weights.mean() * math.sqrt(len(weights)))  # Ionides 2008
    for _ in range(3):
        mixture = _refitted(mixture, points, weights * weights.sum() / (weights @ weights))
    return mixture


def weighted_draws(
    density: Density, mixture: Mixture, count: int, rng: Generator
) -> tuple[Array, Array, float]:
    """Points, their weights scaled to a mean of 1, and the log of that scale."""
    points = mixture.draw(count, rng)
    logs = log_weights(density, mixture, points)
    weights = np.exp(logs - logs.max())
    return points, weights / weights.mean(), logs.max() + math.log(weights.mean())


def fit_proposal(
    density: Density, peaks: Peaks, rng: Generator, budget: float = math.inf
) -> Proposal:
    """Fit until the weights are even, choose a height on fresh draws, and measure it on others.

    After about `budget` evaluations of the density it stops, whatever the error.
    """
    masses = np.exp(peaks.log_masses - peaks.log_masses.max())
    fitted = Mixture((masses + 0.02) / (masses + 0.02).sum(), peaks.points, peaks.roots)
    reserve = fitted._replace(shares=np.sqrt(fitted.shares))
    count = 1000 * peaks.points.shape[1]
    for attempt in range(1, 6):
        for step in range(12):
            points, weights, _ = weighted_draws(
                density, blend(fitted, reserve, RESERVE), count, rng
            )
            if weights.max() < 2 + step / 3 and (step or attempt == 1):
                break
            fitted = _improved(fitted, points, weights)
        mixture = blend(fitted, reserve, RESERVE)
        points, weights, scale = weighted_draws(density, mixture, 3 * count, rng)
        height = 1.1 * weights.max()
        log_height, budget = scale + math.log(height), budget - (step + 4) * count
        trials = int(min(8000 * height, 100 * count, max(budget, 3 * count)))
        budget -= trials
        points, weights, scale = weighted_draws(density, mixture, trials, rng)
        height = math.exp(log_height - scale)
        excess = np.maximum(weights - height, 0)
        # Two standard errors, and room for one more draw, unseen, of twice the height.
        error = float(excess.sum() + 2 * math.sqrt(excess @ excess) + height) / trials
        if error < AIM or budget < 15 * count:
            break
        fitted, count = _improved(fitted, points, weights), count * 3 // 2
    return Proposal(mixture, log_height, float(np.minimum(weights / height, 1).mean()), error)


def draw_points(density: Density, proposal: Proposal, count: int, rng: Generator) -> Array:
    """Independent points, a row each.

    Each row has its own uniforms in every round, and `rng` gives only a seed. So if another
    processor's rounding turns one acceptance into a rejection, nothing but that row changes.
    """
    size, own = len(density.anchor), np.random.default_rng(rng.integers(2**63))
    points = np.empty((count, size))
    for block in blocks(count, ROWS_AT_ONCE):
        rows, uniforms = points[block], own.spawn(1)[0]
        waiting = np.arange(len(rows))
        while len(waiting):
            chances = uniforms.random((len(rows), size + 4))[waiting].T
            trials = proposal.mixture.transform(chances[1:])
            logs = log_weights(density, proposal.mixture, trials)
            accepted = np.log1p(-chances[0]) < logs - proposal.log_height
            rows[waiting[accepted]] = trials[accepted]
            waiting = waiting[~accepted]
    return points
