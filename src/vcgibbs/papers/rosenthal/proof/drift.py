"""Theorem E: a drift towards R* from every state, and the geometric rate that it gives.

A *cell* is a box of (r, σ, |t|), where σ = s − v1 − t² is the variance of the θᵢ − Ȳᵢ. Its sides
may reach to infinity. Cells are indexed (coordinate, cell).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vcgibbs.papers.rosenthal.proof.interval import (
    Interval,
    TooWideError,
    above_log,
    around,
    either_side,
    exactly,
    positive_part,
    share,
)
from vcgibbs.papers.rosenthal.proof.iteration import (
    Setting,
    cut_noise,
    draw_parameters,
    scales,
    shapes,
)
from vcgibbs.papers.rosenthal.proof.starts import large_set_limits

UNIT = Interval(0.0, 1.0)
# These say how hard to try. They affect whether a drift is proved, not its truth.
MOST_CELLS, ROUNDS, FAR = 50_000, 100, 1e100


class Drift(NamedTuple):
    """PV ≤ (1 − γ)V outside R*, and PV ≤ (1 − γ)V + b inside it."""

    gamma: float
    b: float


class DriftScales(NamedTuple):
    """Those in V = 1 + v2/(r + c) + t²/τ + (σ − (1 + κ)v2)₊/v2."""

    c: Interval
    tau: Interval
    kappa: Interval


def drift_scales(setting: Setting) -> DriftScales:
    K, J, v1, v2 = setting[:4]
    tau = Interval(min(v2.low, 1.0), min(v2.high, 1.0)) / 10
    return DriftScales(2 * setting.b1 / K, tau, 0.25 * (1 - v1 / (J - 1) / v2))


def _points(setting: Setting, cells: Interval) -> list[Interval]:
    return [cells[0], setting.v1 + cells[1] + cells[2].square(), cells[2]]


def reciprocal_excess(setting: Setting, cells: Interval, level: Interval) -> Interval:
    """ℓ: at least 1/r̄ − 1/σθ² throughout each cell, if the noise keeps to this level's limits."""
    # A cell stands for both signs of t, and changing that sign is changing the sign of μ0.
    mirrored = setting._replace(mu0=either_side(setting.mu0.magnitude()))
    between, within, mu = draw_parameters(
        mirrored, cut_noise(setting, level), _points(setting, cells)
    )
    spread = exactly((setting.v2 + mu.square()).low)  # X at its least, where 1/r̄ is greatest
    error = within / setting.J
    excess = (1 - spread / (between + error)) / (share(between, error) * spread + error)
    return exactly(excess.high)


def fall_of_reciprocal(setting: Setting, cells: Interval) -> Interval:
    """Lemma E2: 1/(r + c), less its mean after an iteration, is above the lower end of this."""
    K, c = setting.K, drift_scales(setting).c
    odds = K * (1 + setting.v2 / c)
    missed = 6 / odds  # η: the chance that one of three variates passes its limits
    excess = reciprocal_excess(setting, cells, above_log(odds)) * (1 - missed * UNIT)
    excess, reciprocal = exactly(excess.high), 1 / (cells[0] + c)
    y = positive_part((1 + 2 * setting.a1 / K) * reciprocal + excess)
    # This is 1/R − y/(cy + 1 − 2/K), written so that the terms of order 1 have already cancelled.
    fall = ((c * y - (2 + 2 * setting.a1) / K) * reciprocal - excess) / (c * y + 1 - 2 / K)
    return fall - missed / c


def pull(setting: Setting, cells: Interval) -> tuple[Interval, Interval]:
    """Q and e of Lemma E1: the next t² is short by a share Q, and E v ≤ Q e (s + 2 b2/N)."""
    K, J = setting.K, setting.J
    (shape1, shape2), (scale1, scale2) = shapes(setting), scales(setting, _points(setting, cells))
    e = 0.5 / (J * shape2 - 1 / K)
    precision = 0.5 / e / scale2 + 1 / K / setting.mu_variance  # h
    reciprocal = (shape1 - UNIT / K) / scale1  # from 1/(E σθ²) to E(1/σθ²)
    return 1 / (1 + reciprocal / precision), e


def margin(setting: Setting, gamma: float, cells: Interval) -> NDArray[np.float64]:
    """At most (1 − γ)V − PV, throughout each cell."""
    K, J, v1, v2 = setting[:4]
    (c, tau, kappa), (Q, e), rate = drift_scales(setting), pull(setting, cells), around(gamma)
    threshold = (1 + kappa) * v2
    of_t = (2 + setting.mu0.square() / setting.mu_variance) / K / tau
    cost = e * ((1 + 1 / kappa / K) / v2 + of_t)  # C
    # Each unbounded coordinate has one coefficient, so that no infinity is taken from another.
    bounded = (
        v2 * fall_of_reciprocal(setting, cells)
        - rate * (1 + v2 / (cells[0] + c))
        - Q * cost * (2 * setting.b2 / K / J + v1 + threshold)
    )
    far_mean = cells[2].square() * (Q * (1 / tau - cost) - rate / tau)
    far_spread = positive_part(cells[1] - threshold) * ((1 - rate) / v2 - Q * cost)
    return (bounded + far_mean + far_spread).low


def in_large_set(setting: Setting, cells: Interval) -> NDArray[np.bool_]:
    """Which cells are surely inside R*."""
    (least, greatest), (r, s, t) = large_set_limits(setting), _points(setting, cells)
    return (r.low >= least.high) & (s.high <= greatest.low) & (t.high <= 10)


def halves(setting: Setting, cells: Interval) -> Interval:
    """Twice as many cells, with the same union. Each is cut across its longest side, in logs."""
    small = np.array([[drift_scales(setting).c.low], [setting.v2.low], [setting.v2.low**0.5]])
    low, high = cells.low + small, np.minimum(cells.high, FAR) + small
    cut = np.clip(np.sqrt(low * high) - small, cells.low, cells.high)
    longest = np.arange(3)[:, None] == np.argmax(high / low, axis=0)
    return Interval(
        np.hstack([cells.low, np.where(longest, cut, cells.low)]),
        np.hstack([np.where(longest, cut, cells.high), cells.high]),
    )


def prove_drift(setting: Setting, drift: Drift) -> None:
    """Returns only if the drift holds at every state. Otherwise it raises TooWideError."""
    if not (0 < drift.gamma < 1 and drift.b > 0):
        raise TooWideError
    cells = Interval(np.zeros((3, 1)), np.full((3, 1), np.inf))
    for _ in range(ROUNDS):
        least = np.where(in_large_set(setting, cells), -around(drift.b).low, 0)
        proved = margin(setting, drift.gamma, cells) >= least
        if proved.all():
            return
        if np.count_nonzero(~proved) > MOST_CELLS:
            break
        cells = halves(setting, cells[:, ~proved])
    raise TooWideError


def likely_drift(setting: Setting) -> Drift:
    """Constants for `prove_drift` to try, weaker than the two hardest states allow.

    V falls most slowly when the effects are equal and far from the data. It rises most when μ is
    far from effects that are near the data.
    """
    threshold = ((1 + drift_scales(setting).kappa) * setting.v2).low
    stuck, unmoored = np.array([[[0], [0], [FAR]], [[FAR], [threshold], [0]]])
    gamma = min(0.5 * pull(setting, exactly(stuck))[0].low.item(), 1e-3)
    return Drift(gamma, -1.5 * margin(setting, gamma, exactly(unmoored)).item())


def block_length(drift: Drift, upper: int, epsilon: float) -> float:
    """The iterations in which Theorem E's bound falls by 3ε, if `upper` reach ε from all of R*."""
    gamma = around(drift.gamma)
    returned = above_log(around(drift.b) / gamma / around(epsilon).square()) / gamma
    return float(np.ceil((returned + upper).high))
