"""What measuring a distance asks of a Markov chain. It need know nothing of the model."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from vcgibbs.model.data import Array


class Kernel(Protocol):
    """A chain with a start. States lie along an array's last axis.

    Pairs are indexed (pair, chain, …): chain 0 is the one measured, chain 1 its partner, and any
    others are the coupling's own.
    """

    def start(self, count: int, rng: Generator) -> Array:
        """States at iteration 0."""

    def advance(self, states: Array, iterations: int, rng: Generator) -> Array:
        """The states after this many more iterations."""

    def start_pairs(self, count: int, rng: Generator) -> Array:
        """Pairs at iteration 0, whose partners have the stationary law."""

    def advance_pairs(
        self, pairs: Array, iterations: int, rng: Generator
    ) -> tuple[NDArray[np.int64], Array]:
        """When each pair met (`iterations` + 1 if it did not), and the pairs then."""

    def features(self, states: Array) -> Array:
        """Coordinates, along a new first axis, in which to tell two laws apart."""

    def log_transitions(self, states: Array, successors: Array) -> Array | None:
        """log p(successor j | state i) up to a term in j, or None if it is not known."""

    def other_couplings(self) -> Sequence["Kernel"]:
        """The same chain under couplings that may meet sooner."""

    def cost(self) -> float:
        """The work of one iteration of a pair."""

    @property
    def partner_error(self) -> float:
        """The most that the partners' law can be from the stationary one, in total variation."""


def still_apart(kernel: Kernel, pairs: Array, iterations: int, rng: Generator) -> Array:
    """Run on, and return the pairs that have not met."""
    times, pairs = kernel.advance_pairs(pairs, iterations, rng)
    return pairs[times > iterations]


def pair_features(kernel: Kernel, pairs: Array) -> Array:
    """Of chains and partners, indexed (side, feature, pair)."""
    both = kernel.features(np.concatenate([pairs[:, 0], pairs[:, 1]]))
    return np.stack([both[:, : len(pairs)], both[:, len(pairs) :]])
