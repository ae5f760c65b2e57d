"""What `burnin` and `fit` ask of the Gibbs samplers on a posterior, whichever engine runs them."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from vcgibbs.model.data import Array
from vcgibbs.model.interface import ExactPosterior
from vcgibbs.samplers.named import Sampler, distinct_samplers, sampler_of
from vcgibbs.samplers.spelling import spelled
from vcgibbs.samplers.starts import STATIONARY, Beginning, StartChoice, beginning_of, refusal
from vcgibbs.samplers.steps import Outline

# Along a pair's second axis. The last two are there only if the coupling has twins.
CHAIN, PARTNER, TWIN, TWIN_PARTNER = range(4)


class Chain(Protocol):
    """One sampler from one start. `distance.kernel.Kernel` explains the methods with no text."""

    def start(self, count: int, rng: Generator) -> Array: ...

    def advance(self, states: Array, iterations: int, rng: Generator) -> Array: ...

    def start_pairs(self, count: int, rng: Generator) -> Array: ...

    def advance_pairs(
        self, pairs: Array, iterations: int, rng: Generator
    ) -> tuple[NDArray[np.int64], Array]: ...

    def features(self, states: Array) -> Array: ...

    def log_transitions(self, states: Array, successors: Array) -> Array | None: ...

    def other_couplings(self) -> Sequence["Chain"]: ...

    def cost(self) -> float: ...

    @property
    def partner_error(self) -> float: ...

    @property
    def initial(self) -> dict[str, float] | None:
        """The start's parameters in the data's units, unless it is given by effects."""

    def values(self, states: Array) -> Array:
        """The parameters of these states, along the last axis, in the data's units."""

    def states_at(self, values: Array, rng: Generator) -> Array:
        """A state for each row of parameters, with effects from their law given that row."""

    def draws(self, count: int, length: int, rng: Generator, thin: int = 1) -> Array:
        """`values` at iterations thin, 2·thin, …, indexed (chain, draw, parameter)."""

    def separations(self, iterations: int) -> Array:
        """For k = 1, 2, …: the noise-free path's gap from the centre, in posterior deviations."""

    def nudged(self) -> "Chain":
        """The same sampler from near the posterior's centre, off it in every direction."""


class Engine(ABC):
    """All the samplers on one posterior. A sampler is given by name, or as steps joined by +.

    What names mean is settled here. A subclass only runs the steps, by the last two methods.
    """

    def __init__(
        self, posterior: ExactPosterior, outline: Outline, levels: Sequence[int] | None
    ) -> None:
        """`levels` counts each factor's, unless the design has no data."""
        self.posterior, self.outline, self._levels = posterior, outline, levels

    @property
    def samplers(self) -> Mapping[str, str]:
        """The named samplers that differ on this model, each with the model as it is written."""
        return {name: each.written for name, each in distinct_samplers(self.outline).items()}

    def sampler(self, name: str) -> Sampler:
        """It raises InputError if there is none such."""
        return sampler_of(self.outline, name)

    def steps(self, sampler: str) -> tuple[str, ...]:
        """Every step, spelled in full. Joined by + they are the same sampler."""
        return tuple(spelled(self.outline, step) for step in self.sampler(sampler).steps)

    def obstacle(self, sampler: str, start: StartChoice) -> str | None:
        """Why this sampler cannot run from this start, if it cannot."""
        beginning = beginning_of(self.outline, start, self._levels)
        return self.obstacle_to(self.sampler(sampler), beginning)

    def chain(self, sampler: str, start: StartChoice = STATIONARY) -> Chain:
        """It raises InputError if the sampler cannot run from this start."""
        chosen, beginning = self.sampler(sampler), beginning_of(self.outline, start, self._levels)
        if reason := self.obstacle_to(chosen, beginning):
            raise refusal(chosen.name, start, reason)
        return self.chain_of(chosen, beginning)

    @abstractmethod
    def obstacle_to(self, sampler: Sampler, beginning: Beginning | None) -> str | None:
        """As `obstacle`. With no beginning the chain is stationary."""

    @abstractmethod
    def chain_of(self, sampler: Sampler, beginning: Beginning | None) -> Chain:
        """As `chain`, once it is known that there is no obstacle."""
