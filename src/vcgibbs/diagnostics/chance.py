"""How far by chance a stationary chain's frequencies can stray from the exact probabilities.

A chain's own autocorrelation cannot say: it knows nothing of a plateau or a second mode that the
chain has not seen. But we know the posterior, and even a short run shows the size of its steps.
A random walk on a density π, with a small mean squared step h², gives the indicator of an event A
the integrated autocorrelation time (Roberts and Rosenthal 2001 treat this diffusion limit)

    4 / (h² P(A) (1 − P(A))) · ∫ G(x)² / π(x) dx,     G(x) = P(A, X ≤ x) − P(A) P(X ≤ x).

A valley or a long plateau makes the integral large, whether or not the chain has been there.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from vcgibbs.diagnostics.quantities import LEVELS, Law
from vcgibbs.model.data import Array

MARGIN = 2.0  # a sampler may be this much slower than the walk that stands for it
CELL = 100  # exact draws in each cell of the integral
MOST_LEADERS = 20  # the parameters, variances first, whose slowness can pass to other quantities


class Walks(NamedTuple):
    """What walks in several quantities do to one quantity's events. Arrays are by (walk, level).

    Attributes:
        names: The quantities that walk: this one, and the parameters that drag it with them.
        times: The autocorrelation time, if the walk's mean squared step is 1.
        explained: The share of the event's variance that the walking quantity explains. However
            slow its walk, it adds no more than this.
    """

    names: list[str]
    times: Array
    explained: Array


def position(law: Law, values: Array) -> Array:
    """A scale on which a sampler's steps are about even. It draws in a coefficient's tails."""
    standard = (values - law.centre) / law.spread
    return standard if law.quantity.is_of_spread else 2 * np.arcsinh(standard / 2)


def _cells(law: Law) -> tuple[Array, Array]:
    """Each exact draw's cell, among cells of equal probability; and each cell's ∫ dx / π."""
    size = len(law.ordered)
    count = size // CELL
    cells = np.empty(size, int)
    cells[np.argsort(law.quantity.values)] = np.arange(size) * count // size
    edges = position(law, law.ordered[np.linspace(0, size - 1, count + 1).astype(int)])
    return cells, np.diff(edges) ** 2 * count


def _walk(cells: Array, resistances: Array, bins: Array) -> tuple[Array, Array]:
    count, width, variances = len(resistances), len(LEVELS) + 1, LEVELS * (1 - LEVELS)
    joint = np.bincount(cells * width + bins, minlength=count * width).reshape(count, width)
    excess = joint.cumsum(axis=1)[:, :-1] / len(cells) - LEVELS / count
    g = excess.cumsum(axis=0) - excess / 2
    explained = count * np.square(excess).sum(axis=0) / variances
    # By chance alone, the cells would explain one part in CELL.
    return 4 * resistances @ g**2 / variances, np.maximum(0, (CELL * explained - 1) / (CELL - 1))


def walks(laws: Mapping[str, Law]) -> dict[str, Walks]:
    """For each quantity. They depend on the posterior alone."""
    parameters = [name for name, law in laws.items() if law.quantity.kind == "parameter"]
    least = [name for name, law in laws.items() if law.quantity.kind == "least"]
    leaders = {name: _cells(laws[name]) for name in parameters[:MOST_LEADERS] + least}
    found = {}
    for name, law in laws.items():
        bins = np.searchsorted(law.cuts, law.quantity.values)
        walkers = leaders if name in leaders else leaders | {name: _cells(law)}
        times, explained = zip(*(_walk(*each, bins) for each in walkers.values()), strict=True)
        found[name] = Walks(list(walkers), np.array(times), np.array(explained))
    return found


def squared_steps(law: Law, chains: Array) -> Array:
    """Each chain's mean squared step, in whichever half of its range that is the smaller."""
    places = position(law, chains)
    squares = np.diff(places) ** 2
    if squares.shape[1] < 2:
        return np.zeros(len(chains))
    middles = places[:, 1:] + places[:, :-1]
    high = middles > np.median(middles, axis=1, keepdims=True)
    halves = [(squares * side).sum(axis=1) / side.sum(axis=1).clip(1) for side in (high, ~high)]
    return np.minimum(*halves)


def worth(walk: Walks, steps: Mapping[str, Array], chains: int, draws: int) -> Array:
    """By (level, chain): the independent draws that a chain is worth, from 1 to all of its own.

    A parameter that was not recorded has no steps, and is taken not to move.
    """
    squares = np.array([steps.get(name, np.zeros(chains)) for name in walk.names]) + 1e-100
    added = np.minimum(walk.times[..., None] / squares[:, None], draws * walk.explained[..., None])
    # Independent draws have h² = 2, and for them the limit of small steps overstates by about 1.
    return draws / np.clip(MARGIN * (added.sum(axis=0) - 1), 1, draws)
