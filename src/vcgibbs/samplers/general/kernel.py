"""One sampler from one start: all that measuring a distance, or drawing a chain, needs of it."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from vcgibbs.model.data import Array
from vcgibbs.samplers.closed_form import ARRIVED
from vcgibbs.samplers.general.chains import advance, run_chains
from vcgibbs.samplers.general.features import nudge
from vcgibbs.samplers.general.pairs import advance_pairs
from vcgibbs.samplers.general.prepared import PreparedSampler
from vcgibbs.samplers.interface import TWIN
from vcgibbs.samplers.starts import Beginning, Given
from vcgibbs.samplers.work import GENERAL_PRICES
from vcgibbs.streams import stream

FIRST_STRETCH = 32  # iterations of a noise-free path; each later stretch is as long as all before
PATH_NUMBERS = 10**6  # of such a path, held at a time


class GeneralChain(NamedTuple):
    """A `Chain`. States are vectors as in `model`; pairs are indexed (pair, side, component)."""

    sampler: PreparedSampler
    beginning: Beginning | None  # None if stationary
    twins: bool = False

    @property
    def initial(self) -> dict[str, float] | None:
        if self.beginning is None or self.beginning.drawn == "variances":
            return None
        values = self.values(self.sampler.origin(self.beginning).state).tolist()
        names = [each.name for each in self.sampler.posterior.parameters]
        return dict(zip(names, values, strict=True))

    @property
    def partner_error(self) -> float:
        return self.sampler.partner_error

    def values(self, states: Array) -> Array:
        return self.sampler.system.model.values(states)

    def states_at(self, values: Array, rng: Generator) -> Array:
        return self.sampler.with_effects(self.sampler.system.states_of(values), rng)

    def start(self, count: int, rng: Generator) -> Array:
        if self.beginning is None:
            return self.states_at(self.sampler.posterior.draw(count, rng), rng)
        return self.sampler.start(self.sampler.origin(self.beginning), count, rng)

    def advance(self, states: Array, iterations: int, rng: Generator) -> Array:
        return advance(self.sampler.program, states, iterations, rng)

    def draws(self, count: int, length: int, rng: Generator, thin: int = 1) -> Array:
        if thin < 1:
            raise ValueError(f"thin must be at least 1, not {thin}")
        starts, width = self.start(count, rng), self.sampler.system.model.coefficients.stop
        return self.values(run_chains(self.sampler.program, starts, length, thin, width, rng))

    def start_pairs(self, count: int, rng: Generator) -> Array:
        """A chain at the start and a stationary partner; then their twins, if there are any."""
        sampler = self.sampler
        partners = sampler.system.states_of(sampler.posterior.draw(count, rng))
        if self.beginning is None:
            chains = sampler.system.states_of(sampler.posterior.draw(count, rng))
            return sampler.paired_with_effects(chains, partners, rng)
        origin = sampler.origin(self.beginning)
        if sampler.opens_with_effects(origin):
            pairs = sampler.paired_with_effects(np.tile(origin.state, (count, 1)), partners, rng)
        else:
            chains = sampler.start(origin, count, rng)
            pairs = np.stack([chains, sampler.with_effects(partners, rng)], axis=1)
        return sampler.twinned(pairs, origin, rng) if self.twins else pairs

    def advance_pairs(
        self, pairs: Array, iterations: int, rng: Generator
    ) -> tuple[NDArray[np.int64], Array]:
        slow = self.sampler.slow if pairs.shape[1] > TWIN else None
        return advance_pairs(self.sampler.program, pairs, iterations, rng, slow)

    def features(self, states: Array) -> Array:
        return self.sampler.features(states)

    def log_transitions(self, states: Array, successors: Array) -> None:
        """A state has too many components for a mixture of transition densities to be of use."""

    def other_couplings(self) -> list["GeneralChain"]:
        """There are none, since the engine can tell beforehand whether twins will help."""
        return []

    def cost(self) -> float:
        return self.sampler.work * GENERAL_PRICES.twins if self.twins else self.sampler.work

    def nudged(self) -> "GeneralChain":
        values = nudge(
            self.sampler.system.model, self.sampler.centre.values, self.sampler.centre.spreads
        )
        count = len(values) - len(self.sampler.system.model.means)
        return self._replace(beginning=Beginning(Given(values[:count], values[count:]), "effects"))

    def separations(self, iterations: int) -> Array:
        """The other path starts at the posterior's centre, so the small bias of both cancels."""
        if self.beginning is None:
            return np.full(iterations, np.nan)
        sampler = self.sampler.without_noise
        states = [
            GeneralChain(sampler, each).start(1, stream(0, "start"))
            for each in (self.beginning, Beginning("posterior's centre", "effects"))
        ]
        found, done, width = np.zeros(iterations), 0, sampler.system.width
        while done < iterations:
            length = min(iterations - done, done + FIRST_STRETCH, 1 + PATH_NUMBERS // width)
            paths = [  # each from a stream of the same name, and so with the same signs
                run_chains(sampler.program, state, length, 1, width, stream(done, "signs"), True)[0]
                for state in states
            ]
            found[done : done + length] = sampler.separations(*paths)
            states, done = [path[-1:] for path in paths], done + length
            if found[done - 1] <= ARRIVED * min(found[0], 1):
                break
        return found
