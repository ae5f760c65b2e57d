"""Compare how often each event happens in some chains with its exact probability.

There are nine events for each quantity, and one for each pair of parameters: that both lie on the
same side of their medians. Every level is shared among all the events (Bonferroni).
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, rel_entr, stdtr, stdtrit

from vcgibbs.diagnostics import chance
from vcgibbs.diagnostics.quantities import LEVELS, Law
from vcgibbs.diagnostics.reference import Reference
from vcgibbs.model.data import Array

BATCHES = 32
REJECT, DOUBT = 0.002, 0.01  # levels over all events: of each test that rejects, and of a doubt
NEGLIGIBLE = 0.01  # an error in a probability that raises no doubt by itself
CONFIDENCE = 0.99
NARROW = 0.4  # chains that lack this share of some quantity's variance may have a frozen part
FEW_CHAINS = 4  # with fewer, a frozen part cannot be told from a slightly different prior
UNSEEN = 0.05  # the share of a quantity's variance that one chain may lack without showing it


class Events(NamedTuple):
    """Arrays have an event along their first axis."""

    subjects: list[tuple[str, ...]]  # the quantity that each is about, or the pair
    probabilities: Array
    frequencies: Array  # by (event, chain, batch)
    worth: Array  # by (event, chain): independent draws, by the random walk
    lacking: Array  # by (event, chain): the share of the quantity's variance that the chain lacks


class Frequencies(NamedTuple):
    """Arrays are by event."""

    subjects: list[tuple[str, ...]]
    errors: Array  # frequency less probability
    rejected: Array  # beyond what even slow stationary chains would do
    doubted: Array  # beyond the chains' own error bars, or in one chain beyond the walk
    hidden: float  # an upper confidence limit on the largest error in the chains' law

    def among(self, marks: Array) -> tuple[tuple[str, ...], ...]:
        """The subjects of the marked events, each once."""
        return tuple(dict.fromkeys(self.subjects[i] for i in np.flatnonzero(marks)))


def _same_side(sides: Array) -> Array:
    """From signs by (…, parameter, draw), how often each pair of parameters agrees."""
    first, second = np.triu_indices(sides.shape[-2], 1)
    return (1 + (sides @ sides.swapaxes(-1, -2))[..., first, second] / sides.shape[-1]) / 2


def _lacking(law: Law, chains: Array) -> Array:
    """The share of the variance that each chain lacks, on the scale on which the law is normal."""
    below = law.below(chains[:, :: 1 + chains.shape[1] // 1000])
    return np.maximum(0, 1 - ndtri(below.clip(1e-5, 1 - 1e-5)).var(axis=1))


def _events(reference: Reference, values: Mapping[str, Array]) -> Events:
    laws, (chains, draws) = reference.laws, next(iter(values.values())).shape
    batches = min(math.ceil(BATCHES / chains), draws)
    batched = {x: v[:, draws % batches :].reshape(chains, batches, -1) for x, v in values.items()}
    steps = {name: chance.squared_steps(laws[name], each) for name, each in values.items()}
    worth = {name: chance.worth(reference.walks[name], steps, chains, draws) for name in values}
    frequencies = [(batched[x] <= laws[x].cuts[:, None, None, None]).mean(axis=-1) for x in values]
    lacking = {name: _lacking(laws[name], each) for name, each in values.items()}

    named = [name for name in values if laws[name].quantity.kind == "parameter"]
    pairs = [(named[i], named[j]) for i, j in zip(*np.triu_indices(len(named), 1), strict=True)]
    exact_sides = np.stack([laws[x].quantity.values > laws[x].centre for x in named]) * 2.0 - 1
    sides = np.stack([batched[x] > laws[x].centre for x in named], axis=2) * 2.0 - 1
    subjects: list[tuple[str, ...]] = [*((name,) for name in values for _ in LEVELS), *pairs]
    slowest = {name: worth[name].min(axis=0) for name in named}
    return Events(
        subjects,
        np.concatenate([np.tile(LEVELS, len(values)), _same_side(exact_sides).clip(1e-3, 0.999)]),
        np.concatenate([*frequencies, np.moveaxis(_same_side(sides), -1, 0)]),
        np.vstack([*worth.values(), *(np.minimum(slowest[a], slowest[b]) for a, b in pairs)]),
        np.array([np.max([lacking[name] for name in each], axis=0) for each in subjects]),
    )


def _gap(frequency: Array, probability: Array, slack: float) -> Array:
    """An error in units of one draw's standard deviation, less what rounding could explain.

    It is measured on the scale of a two-state chain's large deviations, on which the time that a
    slow chain spends in a rare event has tails no heavier than a normal law's.
    """
    f = frequency - np.clip(frequency - probability, -slack, slack)
    return 2 * np.abs(np.sqrt(f * (1 - probability)) - np.sqrt(probability * (1 - f)))


def _batch_means(events: Events, draws: int) -> tuple[Array, Array]:
    """The effective draws by batch means; and the correlation of neighbouring batches.

    One event's estimate is too hopeful if it happened too seldom, so none gets more than twice the
    effective draws of all its quantity's events together.
    """
    _, chains, batches = events.frequencies.shape
    _, subject = np.unique([" ".join(each) for each in events.subjects], return_inverse=True)
    frequencies = events.frequencies.mean(axis=(1, 2))
    gaps = events.frequencies - frequencies[:, None, None]
    single, squares = frequencies * (1 - frequencies), np.square(gaps).mean(axis=(1, 2)) + 1e-300
    products = (gaps[..., 1:] * gaps[..., :-1]).sum(axis=(1, 2)) / max(1, chains * (batches - 1))
    ratio, alike = (
        np.bincount(subject, x) / np.bincount(subject, squares) for x in (single, products)
    )
    ratios = np.fmin(np.where(single > 0, single / squares, np.nan), 2 * ratio[subject])
    sizes = np.where(ratios > 0, ratios * max(1, chains * batches - 1), np.inf)
    bias = 2 / (chains * batches)
    return np.minimum(sizes, chains * draws), np.clip(alike[subject] + bias, 0, 1)


def _beyond_own_error(
    events: Events, gap: Array, own: Array, alike: Array, exact: int, may_freeze: bool
) -> Array:
    """The two-sided p-value by batch means, wary of a part of the state that hardly moves.

    Effects that are not recorded can be such a part. It makes neighbouring batches alike, or if it
    is frozen makes each chain too narrow; and then only the chains count as independent. A small
    frozen part shows neither sign, so the same holds if the design says that some `may_freeze`.
    """
    _, chains, batches = events.frequencies.shape
    independent = np.maximum(chains * batches * (1 - alike) / (1 + alike), chains)
    if may_freeze or np.median(events.lacking, axis=1).max() > NARROW:
        freedom = np.full_like(gap, chains - 1)
    else:
        freedom = independent - 1
    z = gap / np.sqrt(chains * batches / independent / own + 1 / exact)
    return np.where(freedom >= 1, 2 * stdtr(np.maximum(freedom, 1), -z), 1)


def compare(
    reference: Reference,
    values: Mapping[str, Array],
    slack: float = 0.0,
    ordered: bool = True,
    singly: bool = True,
) -> Frequencies:
    """Of quantities indexed (chain, draw), which rounding may move by `slack` in probability.

    If the draws may not be `ordered`, their steps and batches mean nothing, and reject nothing.
    Unless they are also judged `singly`, only all the chains together can raise a doubt.
    """
    events, (chains, draws) = _events(reference, values), next(iter(values.values())).shape
    exact = len(next(iter(reference.laws.values())).ordered)
    p, by_chain = events.probabilities, events.frequencies.mean(axis=2)
    f, level = by_chain.mean(axis=1), REJECT / len(p)
    errors, gap, gaps = f - p, _gap(f, p, slack), _gap(by_chain, p[:, None], slack)
    own, alike = _batch_means(events, draws)

    # Hoeffding's (1963) bound counts each chain as one draw, so it holds however slow they are.
    near = f - np.clip(errors, -slack, slack)
    divergence = rel_entr(near, p) + rel_entr(1 - near, 1 - p)
    rejected = divergence / (1 / chains + 1 / exact) > math.log(2 / level)

    walked = np.sqrt((1 / events.worth).mean(axis=1) / chains + 1 / exact)
    together = gap > -ndtri(level / 2) * walked
    may_freeze = chains < FEW_CHAINS and draws < BATCHES * reference.frozen_for
    together &= _beyond_own_error(events, gap, own, alike, exact, may_freeze) < level
    # The variance that a stationary chain lacks is the variance of its own mean.
    limit = -ndtri(level / 2 / chains)
    alone = (gaps > limit * np.sqrt(1 / events.worth + events.lacking + UNSEEN)).any(axis=1)
    if ordered:
        rejected |= together | alone

    freedom, noise = max(1, events.frequencies[0].size - 1), np.sqrt(1 / own + 1 / exact)
    doubted = (gap > -stdtrit(freedom, DOUBT / len(p) / 2) * noise) & (np.abs(errors) > NEGLIGIBLE)
    if singly:
        doubted |= rejected | (gaps > limit * np.sqrt(1 / events.worth + UNSEEN**2)).any(axis=1)
    # Only the limit of the event that is truly worst has to hold, so none is widened for the rest.
    reach = stdtrit(freedom, (1 + CONFIDENCE) / 2) * np.sqrt(p * (1 - p)) * noise
    hidden = min(1.0, float((np.abs(errors) + reach).max()) + slack)
    return Frequencies(events.subjects, errors, rejected, doubted, hidden)
