"""A test of a sampler's kernel, from chains that each begin at an exact draw of their own.

If the kernel keeps the posterior, the chains are independent exact draws at every iteration. So
each test here reads one number from each chain, and its level owes nothing to how they mix.
"""

import math
from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from vcgibbs.diagnostics.arrival import bounds_by_quantity, far_out
from vcgibbs.diagnostics.audit import LARGEST_HIDDEN, Judgement, Values, judge_recorded
from vcgibbs.diagnostics.frequencies import REJECT, compare
from vcgibbs.diagnostics.movement import never_moves
from vcgibbs.diagnostics.quantities import LEVELS, MOST_EFFECTS, Law, exact_quantities
from vcgibbs.diagnostics.reference import Reference
from vcgibbs.model.data import Array

FEWEST_CHAINS = 100  # with fewer, these tests find only gross faults
MOST_PARTNERS = 200_000  # fresh exact draws, shared out among the chains
LONGEST_MEMORY = 0.9  # past this correlation with the first draw, a fault has had no time to show
STAKES = 0.95 / 2.0 ** np.arange(7)


class Aspect(NamedTuple):
    """What a score measures: a quantity's law, or how the second of two depends on the first."""

    names: tuple[str, ...]
    of_spread: bool = False  # is it the second's spread that depends, and not its location?


def _scores(laws: Mapping[str, Law], values: Values) -> Iterator[tuple[Aspect, Array]]:
    """Functions of a draw, each from 0 to 1, by (chain, draw). Together they show its joint law."""
    sides, widths = {}, {}
    for name, each in values.items():
        rank = laws[name].below(each)
        width = np.abs(2 * rank - 1)
        for score in rank, width, *(rank < level for level in LEVELS):
            yield Aspect((name,)), score
        if laws[name].quantity.kind != "effect":
            sides[name], widths[name] = 2 * rank - 1, 2 * width - 1
    for first, second in combinations(sides, 2):
        leader, other = laws[first].quantity, laws[second].quantity
        # A covariance sets the scale of everything else, so a stale one shows in their spreads.
        is_variance = leader.kind == "parameter" and leader.is_of_spread
        if is_variance or leader.kind == other.kind == "parameter":
            yield Aspect((first, second)), (1 + sides[first] * sides[second]) / 2
        if is_variance:
            yield Aspect((first, second), True), (1 + sides[first] * widths[second]) / 2


def evidence(differences: Array, slack: float = 0.0) -> float:
    """Against a mean within `slack` of 0, for independent numbers from −1 to 1: −log p.

    Stake a fixed share of one's wealth on each number in turn. If the mean is 0 the game is fair,
    so by Markov's inequality wealth grows w-fold with probability at most 1/w, whatever their law.
    Each stake, on each sign, gets an equal part of the first unit. Those on the wrong sign lose,
    and are not counted.
    """
    gains = (np.sign(differences.sum()) * differences - slack) / (1 + slack)
    log_wealth = np.log1p(STAKES[:, None] * gains).sum(axis=1)
    return float(np.logaddexp.reduce(log_wealth) - math.log(2 * len(STAKES)))


def _partners(reference: Reference, chains: int, draws: int, rng: Generator) -> Values:
    """Exact draws for each chain, apart from those that define the scores."""
    effects = sum(map(len, reference.levels.values()))
    each = np.clip(min(MOST_PARTNERS, MOST_EFFECTS // max(1, effects)) // chains, 1, 2 * draws)
    found = exact_quantities(reference.posterior, int(chains * each), rng, reference.levels)
    return {name: quantity.values.reshape(chains, -1) for name, quantity in found.items()}


def _wrong_scores(
    reference: Reference, values: Values, slack: float, rng: Generator
) -> list[Aspect]:
    """Two tests: each chain's average against its partners', and its last draw against its first.

    The first gains from chains that mix, and the second from chains that do not.
    """
    chains, draws = next(iter(values.values())).shape
    partners = _partners(reference, chains, draws, rng)
    exact = _scores(reference.laws, {name: partners[name] for name in values})
    found = []
    for (aspect, own), (_, right) in zip(_scores(reference.laws, values), exact, strict=True):
        error = own.mean(axis=1) - right.mean(axis=1)
        drift = own[:, -1].astype(float) - own[:, 0]
        found.append((max(evidence(error, slack), evidence(drift, slack)), aspect))
    enough = math.log(len(found) / REJECT)
    return [aspect for weight, aspect in found if weight > enough]


def _memory(law: Law, chains: Array) -> float:
    """The rank correlation of the chains' first and last draws, if both have this law."""
    return float(1 - 6 * np.mean(np.square(law.below(chains[:, -1]) - law.below(chains[:, 0]))))


def _judge(reference: Reference, values: Values, slack: float, rng: Generator) -> Judgement:
    laws, (chains, draws) = reference.laws, next(iter(values.values())).shape
    memory = {name: _memory(laws[name], each) for name, each in values.items()}
    judgement = Judgement("inconsistent", 0, values, memory=memory)
    # Both the starts and their partners are exact only to within the posterior's own error.
    allowed = 2 * (slack + reference.posterior.error)
    wrong = _wrong_scores(reference, values, allowed, rng)
    bounds = bounds_by_quantity(reference, values, allowed, REJECT)
    far = far_out(reference, values, REJECT)
    singles = [*(name for name in bounds if bounds[name].any()), *far]
    if wrong or singles:
        off = [*(each.names for each in wrong if not each.of_spread), *zip(singles)]
        return judgement._replace(
            off=tuple(dict.fromkeys(off)),
            off_in_spread=tuple(each.names for each in wrong if each.of_spread),
            far=float(np.any(list(far.values()), axis=0).mean()) if far else 0.0,
            off_at_first=any(each[0] for each in bounds.values()),
        )

    # A sampler that does nothing keeps the law too, so passing counts only if the chains moved.
    counts = compare(reference, values, slack, singly=False)
    judgement = judgement._replace(verdict="inconclusive", hidden=counts.hidden)
    saved = [name for name in values if laws[name].quantity.kind in ("parameter", "effect")]
    if chains < FEWEST_CHAINS or draws == 1:
        return judgement._replace(obstacle="too_short")
    if still := [name for name in saved if never_moves(values[name])]:
        return judgement._replace(obstacle="stuck", off=tuple(zip(still)))
    if counts.doubted.any():
        return judgement._replace(obstacle="unexplained", off=counts.among(counts.doubted))
    slow = [name for name in values if memory[name] > LONGEST_MEMORY]
    if slow or counts.hidden > LARGEST_HIDDEN:
        return judgement._replace(obstacle="too_short", off=tuple(zip(slow)))
    return judgement._replace(verdict="consistent")


def judge_kernel(
    reference: Reference,
    draws: Array,
    effects: Mapping[str, Array],
    rng: Generator,
    blur: Values | None = None,
) -> Judgement:
    """Judge every draw of chains from exact starts. They are given as to `judge_draws`."""
    return judge_recorded(
        reference,
        draws,
        effects,
        blur or {},
        lambda values, slack: _judge(reference, values, slack, rng),
    )
