"""One sampler from one start: all that measuring a distance, or drawing a chain, needs of it."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from vcgibbs.model.data import Array
from vcgibbs.samplers.general import origins
from vcgibbs.samplers.general.features import nudge
from vcgibbs.samplers.general.run import run
from vcgibbs.samplers.general.sampler import Sampler
from vcgibbs.samplers.one_way.noise_free import ARRIVED
from vcgibbs.streams import stream

PATH_NUMBERS = 10**6  # of a noise-free path, held at a time


class GeneralChain(NamedTuple):
    """A `Chain`. States are vectors as in `system`; pairs are indexed (pair, side, component)."""

    sampler: Sampler
    choice: str | origins.Given | None  # None if stationary
    twins: bool = False

    def _origin(self) -> origins.Origin:
        assert self.choice is not None
        return self.sampler.origin(self.choice)

    def obstacle(self) -> str | None:
        """Why it cannot run, if it cannot."""
        sampler = self.sampler
        if sampler.obstacle or self.choice is None:
            return sampler.obstacle
        return origins.obstacle(sampler.system, sampler.terms, sampler.steps, self._origin())

    @property
    def initial(self) -> dict[str, float] | None:
        if self.choice is None or (origin := self._origin()).drawn == "variances":
            return None
        names = [each.name for each in self.sampler.posterior.parameters]
        return dict(zip(names, self.values(origin.state).tolist(), strict=True))

    @property
    def partner_error(self) -> float:
        return self.sampler.partner_error

    def values(self, states: Array) -> Array:
        return self.sampler.system.model.values(states)

    def states_at(self, values: Array, rng: Generator) -> Array:
        return self.sampler.with_effects(self.sampler.system.states_of(values)[:, None], rng)[:, 0]

    def start(self, count: int, rng: Generator) -> Array:
        if self.choice is None:
            return self.states_at(self.sampler.posterior.draw(count, rng), rng)
        return self.sampler.start(self._origin(), count, rng)

    def advance(self, states: Array, iterations: int, rng: Generator) -> Array:
        return run(self.sampler.program, states[:, None], iterations, rng)[1][:, 0]

    def draws(self, count: int, length: int, rng: Generator, thin: int = 1) -> Array:
        if thin < 1:
            raise ValueError(f"thin must be at least 1, not {thin}")
        kept = np.empty((count, length, self.sampler.system.model.coefficients.stop))
        run(self.sampler.program, self.start(count, rng)[:, None], length * thin, rng, kept=kept)
        return self.values(kept)

    def start_pairs(self, count: int, rng: Generator) -> Array:
        """A chain at the start and a stationary partner; then their twins, if there are any."""
        sampler = self.sampler
        partners = sampler.system.states_of(sampler.posterior.draw(count, rng))[:, None]
        if self.choice is None:
            first = sampler.system.states_of(sampler.posterior.draw(count, rng))
            return sampler.with_effects(np.hstack([first[:, None], partners]), rng)
        if sampler.opens_with_effects(origin := self._origin()):
            first = np.tile(origin.state, (count, 1))
            pairs = sampler.with_effects(np.hstack([first[:, None], partners]), rng)
        else:
            first = sampler.start(origin, count, rng)
            pairs = np.hstack([first[:, None], sampler.with_effects(partners, rng)])
        return sampler.twinned(pairs, origin, rng) if self.twins else pairs

    def advance_pairs(
        self, pairs: Array, iterations: int, rng: Generator
    ) -> tuple[NDArray[np.int64], Array]:
        slow = self.sampler.slow if pairs.shape[1] == 4 else None
        return run(self.sampler.program, pairs, iterations, rng, slow)

    def features(self, states: Array) -> Array:
        return self.sampler.features(states)

    def log_transitions(self, states: Array, successors: Array) -> None:
        """A state has too many components for a mixture of transition densities to be of use."""

    def other_couplings(self) -> list["GeneralChain"]:
        """There are none, since `best_coupled` can tell beforehand whether twins will help."""
        return []

    def best_coupled(self) -> "GeneralChain":
        """With twins, if the sampler has slow directions and the start is central in them."""
        sampler = self.sampler
        if self.choice is not None and len(sampler.slow) and sampler.is_central(self._origin()):
            return self._replace(twins=True)
        return self

    def cost(self) -> float:
        return self.sampler.work * (2 if self.twins else 1)

    def nudged(self) -> "GeneralChain":
        values, spreads, _ = self.sampler.centre
        nudged = nudge(values, spreads, self.sampler.system.model.powers == 2)
        return self._replace(choice=origins.Given(nudged, False))

    def separations(self, iterations: int) -> Array:
        """Its partner starts at the posterior's centre, so the small bias of the path cancels."""
        if self.choice is None:
            return np.full(iterations, np.nan)
        sampler = self.sampler.without_noise
        paths = [GeneralChain(sampler, choice) for choice in (self.choice, "warm")]
        states = [path.start(1, stream(0, "start")) for path in paths]
        found, done, width = np.zeros(iterations), 0, sampler.system.width
        while done < iterations:
            length = min(iterations - done, done + 32, 1 + PATH_NUMBERS // width)
            kept = np.empty((2, 1, length, width))
            for i in range(2):
                signs = stream(done, "signs")
                states[i] = run(sampler.program, states[i][None], length, signs, kept=kept[i])[1][0]
            found[done : done + length] = sampler.separations(*kept[:, 0])
            done += length
            if found[done - 1] <= ARRIVED * min(found[0], 1):
                break
        return found
