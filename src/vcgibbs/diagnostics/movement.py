"""Whether chains move: one that is held in is stuck, and one that only creeps has had no time."""

import math

import numpy as np

from vcgibbs.diagnostics.arrival import MANY_CHAINS
from vcgibbs.diagnostics.frequencies import REJECT
from vcgibbs.diagnostics.quantities import Law
from vcgibbs.model.data import Array

NARROWEST = 0.05  # the least of the posterior's probability that a chain should cover
SHORT = 200  # draws, for which a right chain may well be held in by a slower part of its state


def never_moves(chains: Array) -> bool:
    """Does every chain keep its first value?"""
    return bool((chains == chains[:, :1]).all())


def _stands_still(chains: Array) -> bool:
    """Is one value repeated for a tenth of the run, and for longer than rejections explain?"""
    moved = np.pad(np.diff(chains) != 0, ((0, 0), (1, 0)), constant_values=True)
    stays = np.diff(np.flatnonzero(moved), append=moved.size)
    # Under Metropolis steps a stay is about geometric. Some places are stickier, hence the 3.
    rejection = ((stays > 1).sum() + 1) / (len(stays) + 2)
    by_chance = 3 * math.log(REJECT / len(stays)) / math.log(rejection)
    draws = chains.shape[1]
    return bool(stays.max() > max(by_chance, draws / 10, min(20, draws / 2)))


def _held_in(law: Law, chains: Array) -> bool:
    """Does a chain's second half cross a small part of the posterior again and again?"""
    late = chains[:, chains.shape[1] // 2 :]
    low, high = np.quantile(late, [0.05, 0.95], axis=1)
    small = (law.below(high) - law.below(low) < 0.3) & (high - low < 2 * law.spread)
    # A walk with these steps would have gone much further. The chance that it stays in falls
    # exponentially with the crossings, and each chain has that chance.
    reach = np.median(np.square(np.diff(late)), axis=1) * late.shape[1]
    crossings = math.log(len(chains) / REJECT)
    return bool((small & (reach > crossings * (high - low) ** 2)).any())


def is_stuck(law: Law, chains: Array) -> bool:
    """Does any chain stand still, or keep to a small part of a parameter's range, for long?"""
    if never_moves(chains) or _stands_still(chains):
        return True
    return chains.shape[1] >= SHORT and _held_in(law, chains)


def covers_little(law: Law, chains: Array) -> bool:
    """Have the chains' second halves seen too little of a parameter's range to be judged?"""
    late = chains[:, chains.shape[1] // 2 :]
    narrow = law.below(late.max(axis=1)) - law.below(late.min(axis=1)) < NARROWEST
    # Of many right chains a few are in a tail, or where a small variance pins a coefficient.
    excused = NARROWEST if len(chains) >= MANY_CHAINS else 0
    return bool(narrow.mean() > excused) or _held_in(law, chains)
