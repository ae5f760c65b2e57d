"""Independent draws by rejection from a fitted mixture, and the mass that this loses.

With weights w = posterior / mixture of mean 1, rejection at a height M draws from a law within
E(w − M)₊ of the posterior in total variation.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from vcgibbs.model.data import Array
from vcgibbs.model.mixed.climbing import Peaks
from vcgibbs.model.mixed.density import Density, blocks
from vcgibbs.model.mixed.mixture import Mixture, blend, improved
from vcgibbs.model.mixed.survey import Survey, tilted_masses, upper_tails

RESERVE = 0.08  # the share that stays on the survey's peaks, whatever the fit says of them
TAIL_SHARE = 0.15  # of the wide mixture, for where the moments lie
AIM = 4e-4  # for the mass lost, with its margin
ROWS_AT_ONCE = 2**15


class Proposal(NamedTuple):
    """The law of the trials, and what rejection makes of them.

    Attributes:
        mixture: For draws.
        wide: The same with the upper tails added. Summaries are weighted points from it, and the
            error is measured on it, so that whatever they see and the draws miss is counted.
        log_height: The log weight from which all trials are accepted.
        acceptance: The share of trials that are.
        error: The mass lost, with a margin.
    """

    mixture: Mixture
    wide: Mixture
    log_height: float
    acceptance: float
    error: float


class Weighted(NamedTuple):
    """Points, their weights scaled to a mean of 1, and the log of that scale."""

    points: Array
    weights: Array
    log_scale: float


def log_weights(density: Density, mixture: Mixture, points: Array) -> Array:
    """The log of the posterior density over the mixture's, up to a constant."""
    return density(points) - np.log(mixture.density(points))


def weighted_draws(density: Density, mixture: Mixture, count: int, rng: Generator) -> Weighted:
    points = mixture.draw(count, rng)
    logs = log_weights(density, mixture, points)
    weights = np.exp(logs - logs.max())
    return Weighted(points, weights / weights.mean(), logs.max() + math.log(weights.mean()))


def _on_tails(tails: Peaks, powers: Array) -> Mixture:
    """Each place's share grows with its part in the moment to which it matters most."""
    tilted = tilted_masses(tails, powers)
    parts = np.exp(tilted - tilted.max(0))
    shares = np.sqrt((parts / parts.sum(0)).max(1))
    return Mixture(shares / shares.sum(), tails.points, tails.roots)


def _tested(
    density: Density, mixture: Mixture, far: Mixture, log_height: float, count: int, rng: Generator
) -> tuple[Proposal, Weighted]:
    """Measure the mass lost, on fresh points of the wide mixture."""
    wide = blend(mixture, far, TAIL_SHARE)
    points = wide.draw(count, rng)
    own, logs = mixture.density(points), density(points)
    both = (1 - TAIL_SHARE) * own + TAIL_SHARE * far.density(points)
    weights = np.exp(logs - log_height) / both
    mass, lost = weights.mean(), np.maximum(weights - own / both, 0)
    # Two standard errors, and room for one more draw, unseen, of twice the height.
    error = (lost.sum() + 2 * math.sqrt(lost @ lost) + 1) / count / mass
    proposal = Proposal(mixture, wide, log_height, float(mass - lost.mean()), float(error))
    return proposal, Weighted(points, weights / mass, log_height + math.log(mass))


def fit_proposal(
    survey: Survey, powers: Array, rng: Generator, budget: float = math.inf
) -> Proposal:
    """Fit until the weights are even, choose a height on fresh draws, and measure it on others.

    `powers` are those of the moments that are wanted. After about `budget` evaluations of the
    density it stops, whatever the error.
    """
    density, peaks = survey.density, survey.peaks()
    far = _on_tails(upper_tails(survey, powers), powers)
    masses = np.exp(peaks.log_masses - peaks.log_masses.max()) + 0.02
    fitted = Mixture(masses / masses.sum(), peaks.points, peaks.roots)
    reserve = fitted._replace(shares=np.sqrt(fitted.shares))
    count = 1000 * peaks.points.shape[1]
    for attempt in range(5):
        for step in range(12):
            pilot = weighted_draws(density, blend(fitted, reserve, RESERVE), count, rng)
            if pilot.weights.max() < 2 + step / 3 and (step or not attempt):
                break
            fitted = improved(fitted, pilot.points, pilot.weights)
        mixture = blend(fitted, reserve, RESERVE)
        pilot = weighted_draws(density, mixture, 3 * count, rng)
        height = 1.1 * pilot.weights.max()
        budget -= (step + 4) * count
        trials = int(min(8000 * height, 100 * count, max(budget, 3 * count)))
        budget -= trials
        log_height = pilot.log_scale + math.log(height)
        proposal, fresh = _tested(density, mixture, far, log_height, trials, rng)
        if proposal.error < AIM or budget < 15 * count:
            break
        fitted, count = improved(fitted, fresh.points, fresh.weights), count * 3 // 2
    return proposal


def draw_points(density: Density, proposal: Proposal, count: int, rng: Generator) -> Array:
    """Independent points, a row each.

    Each row has its own uniforms in every round, and `rng` gives only a seed. So if another
    processor's rounding turns one acceptance into a rejection, nothing but that row changes.
    """
    mixture, own = proposal.mixture, np.random.default_rng(rng.integers(2**63))
    points = np.empty((count, len(density.anchor)))
    for block in blocks(count, ROWS_AT_ONCE):
        rows, uniforms = points[block], own.spawn(1)[0]
        waiting = np.arange(len(rows))
        while len(waiting):
            chances = uniforms.random((len(rows), 1 + mixture.uniforms))[waiting].T
            trials = mixture.transform(chances[1:])
            logs = log_weights(density, mixture, trials)
            accepted = np.log1p(-chances[0]) < logs - proposal.log_height
            rows[waiting[accepted]] = trials[accepted]
            waiting = waiting[~accepted]
    return points
