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
from vcgibbs.model.mixed.density import Density, pieces
from vcgibbs.model.mixed.mixture import Mixture, blend, improved
from vcgibbs.model.mixed.survey import Survey, tilted_masses, upper_tails
from vcgibbs.model.mixed.warp import Warped, normal_scores

MOST_PEAKS, MOST_TAILS = 60, 300  # components
RESERVE = 0.08  # the share that stays on the survey's peaks, whatever the fit says of them
TAIL_SHARE = 0.15  # of the wide mixture, for where the moments lie
AIM = 4e-4  # for the mass lost, with its margin
MANY_TRIALS = 200_000  # after so many, twice that will do
ROWS_AT_ONCE = 2**15


class Proposal(NamedTuple):
    """The law of the trials, and what rejection makes of them.

    Attributes:
        warped: The density, in the coordinates of the two mixtures.
        mixture: For draws.
        wide: The same with the upper tails added. Summaries are weighted points from it, and the
            error is measured on it, so that whatever they see and the draws miss is counted.
        log_height: The log weight from which all trials are accepted.
        acceptance: The share of trials that are.
        error: The mass lost, with a margin.
    """

    warped: Warped
    mixture: Mixture
    wide: Mixture
    log_height: float
    acceptance: float
    error: float


class Weighted(NamedTuple):
    """Points, their scores, their weights scaled to a mean of 1, and the log of that scale."""

    points: Array
    scores: Array
    weights: Array
    log_scale: float


def weighed(warped: Warped, mixture: Mixture, scores: Array) -> tuple[Array, Array]:
    """The points, and the log of the posterior density over the mixture's, up to a constant."""
    points, logs = warped(scores)
    return points, logs - np.log(mixture.density(scores))


def weighted_draws(warped: Warped, mixture: Mixture, count: int, rng: Generator) -> Weighted:
    scores = mixture.draw(count, rng)
    points, logs = weighed(warped, mixture, scores)
    weights = np.exp(logs - logs.max())
    return Weighted(points, scores, weights / weights.mean(), logs.max() + math.log(weights.mean()))


def _tail_shares(tails: Peaks, powers: Array) -> Array:
    """Each place's share grows with its part in the moment to which it matters most."""
    tilted = tilted_masses(tails, powers)
    parts = np.exp(tilted - tilted.max(0))
    shares = np.sqrt((parts / parts.sum(0)).max(1))
    return shares / shares.sum()


def _heaviest(mixture: Mixture, most: int) -> Mixture:
    kept = np.sort(np.argsort(-mixture.shares, kind="stable")[:most])
    shares, centres, roots = (each[kept] for each in mixture)
    return Mixture(shares / shares.sum(), centres, roots)


def _piloted(
    warped: Warped, fitted: Mixture, reserve: Mixture, count: int, rounds: range, rng: Generator
) -> tuple[Mixture, int]:
    """Improve the mixture until its weights are even. Also returns the evaluations spent."""
    for spent, step in enumerate(rounds, 1):
        pilot = weighted_draws(warped, blend(fitted, reserve, RESERVE), count, rng)
        if pilot.weights.max() < 2 + step / 3:
            return fitted, spent * count
        fitted = improved(fitted, pilot.scores, pilot.weights)
    return fitted, len(rounds) * count


def _in_normal_scores(
    density: Density, mixture: Mixture, count: int, rng: Generator
) -> tuple[Warped, Mixture]:
    """The new coordinates, and one component that fits there."""
    points, _, weights, _ = weighted_draws(Warped(density), mixture, count, rng)
    weights = np.minimum(weights, math.sqrt(count))
    warped, size = normal_scores(density, points, weights), points.shape[1]
    chosen = np.searchsorted(np.cumsum(weights), np.linspace(0, weights.sum(), 2002)[1:-1])
    scores = warped.as_scores(points[chosen], np.ones((1, size, 1)))[0].clip(-4, 4)
    spread = scores.T @ scores / len(scores) + 0.02 * np.eye(size)
    return warped, Mixture(np.ones(1), np.zeros((1, size)), np.linalg.cholesky(0.8 * spread)[None])


def _tested(
    warped: Warped, mixture: Mixture, far: Mixture, log_height: float, count: int, rng: Generator
) -> tuple[Proposal, Array, Array]:
    """Measure the mass lost on fresh points of the wide mixture. Their scores and weights too."""
    wide = blend(mixture, far, TAIL_SHARE)
    scores = wide.draw(count, rng)
    own = mixture.density(scores)
    both = (1 - TAIL_SHARE) * own + TAIL_SHARE * far.density(scores)
    weights = np.exp(np.minimum(warped(scores)[1] - log_height, 100)) / both
    mass, lost = weights.mean(), np.maximum(weights - own / both, 0)
    # Two standard errors, and room for one more draw, unseen, of twice the height.
    error = (lost.sum() + 2 * math.sqrt(lost @ lost) + 1) / count / mass
    acceptance = float(mass - lost.mean())
    return (
        Proposal(warped, mixture, wide, log_height, acceptance, float(error)),
        scores,
        weights / mass,
    )


def fit_proposal(
    survey: Survey, powers: Array, rng: Generator, budget: float = math.inf
) -> Proposal:
    """Fit until the weights are even, choose a height on fresh draws, and measure it on others.

    `powers` are those of the moments that are wanted. After about `budget` evaluations of the
    density it stops, whatever the error.
    """
    warped, peaks, tails = Warped(survey.density), survey.peaks(), upper_tails(survey, powers)
    masses = np.exp(peaks.log_masses - peaks.log_masses.max()) + 0.02
    fitted = _heaviest(Mixture(masses, peaks.points, peaks.roots), MOST_PEAKS)
    reserve = fitted._replace(shares=np.sqrt(fitted.shares))
    far = _heaviest(Mixture(_tail_shares(tails, powers), tails.points, tails.roots), MOST_TAILS)
    count = 1000 * peaks.points.shape[1]
    if survey.density.target.structure.correlations:
        fitted, _ = _piloted(warped, fitted, reserve, count, range(4), rng)
        mixture = blend(fitted, reserve, RESERVE)
        warped, fitted = _in_normal_scores(survey.density, mixture, 4 * count, rng)
        reserve, far = (
            Mixture(x.shares, *warped.as_scores(x.centres, x.roots)) for x in (reserve, far)
        )
    tried = []
    for _ in range(5):
        fitted, spent = _piloted(warped, fitted, reserve, count, range(12), rng)
        mixture = blend(fitted, reserve, RESERVE)
        pilot = weighted_draws(warped, mixture, 3 * count, rng)
        height, budget = 1.1 * pilot.weights.max(), budget - spent - 3 * count
        trials = int(min(8000 * height, 100 * count, budget))
        if trials < 1500 * height:  # too few to show a small error, so only enough to refit
            trials = 3 * count
        log_height, budget = pilot.log_scale + math.log(height), budget - trials
        proposal, scores, weights = _tested(warped, mixture, far, log_height, trials, rng)
        tried.append(proposal)
        if proposal.error < (AIM if trials < MANY_TRIALS else 2 * AIM) or budget < 30 * count:
            break
        fitted, count = improved(fitted, scores, weights), count * 3 // 2
    return min(tried, key=lambda each: each.error)


def draw_points(proposal: Proposal, count: int, rng: Generator) -> Array:
    """Independent points, a row each.

    Each row has its own uniforms in every round, and `rng` gives only a seed. So if another
    processor's rounding turns one acceptance into a rejection, nothing but that row changes.
    """
    mixture, own = proposal.mixture, np.random.default_rng(rng.integers(2**63))
    points = np.empty((count, mixture.centres.shape[1]))
    for block in pieces(count, ROWS_AT_ONCE):
        rows, uniforms = points[block], own.spawn(1)[0]
        waiting = np.arange(len(rows))
        while len(waiting):
            chances = uniforms.random((len(rows), 1 + mixture.uniforms))[waiting].T
            trials, logs = weighed(proposal.warped, mixture, mixture.transform(chances[1:]))
            accepted = np.log1p(-chances[0]) < logs - proposal.log_height
            rows[waiting[accepted]] = trials[accepted]
            waiting = waiting[~accepted]
    return points
