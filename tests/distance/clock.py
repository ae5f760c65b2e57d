"""A kernel with no randomness, so that all that is measured of it can be counted by hand."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Clock:
    """Pairs meet at `times`, and their two sides lie at `places`; each list is taken in turn."""

    times: tuple
    places: tuple = ((3.0, -2.0),)
    others: tuple = ()
    partner_error: float = 0.0

    def start_pairs(self, count, rng):
        """A state is the time that is left, its place, and a spare number."""
        pairs = np.zeros((count, 2, 3))
        pairs[..., 0] = np.resize(self.times, count)[:, None]
        pairs[..., 1] = np.resize(self.places, (count, 2))
        return pairs

    def start(self, count, rng):
        return self.start_pairs(count, rng)[:, 0]

    def advance(self, states, iterations, rng):
        return states - [iterations, 0, 0]

    def advance_pairs(self, pairs, iterations, rng):
        times = np.minimum(pairs[:, 0, 0], iterations + 1).astype(int)
        return times, self.advance(pairs, iterations, rng)

    def features(self, states):
        return states[:, 1:2].T

    def log_transitions(self, states, successors):
        """As if a step were normal, with a large term in the successor alone."""
        return 900 * successors[:, 1] - np.square(states[:, 1:2] - successors[:, 1]) / 2

    def other_couplings(self):
        return self.others

    def cost(self):
        return 1.0
