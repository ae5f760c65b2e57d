"""The chains on which diagnostics are scored: ordinary ones, and some built to fool them."""

from collections.abc import Callable, Sequence
from itertools import cycle
from typing import NamedTuple, cast

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from vcgibbs.errors import InputError
from vcgibbs.model.data import Array, Data, balanced
from vcgibbs.model.interface import ExactPosterior
from vcgibbs.model.mixed.balanced import Balanced, crossed, nested
from vcgibbs.model.mixed.posterior import mixed_posterior
from vcgibbs.model.one_way.posterior import OneWay
from vcgibbs.model.prior import Prior
from vcgibbs.model.simulate import typical
from vcgibbs.problem.given_prior import given_laws
from vcgibbs.problem.posing import pose
from vcgibbs.samplers.general.engine import GeneralEngine
from vcgibbs.samplers.general.kernel import GeneralChain
from vcgibbs.samplers.interface import Chain
from vcgibbs.samplers.one_way.kernel import gibbs_kernel
from vcgibbs.samplers.starts import Start
from vcgibbs.streams import stream
from vcgibbs.studies.examples import BUGS, DYESTUFF, PROPER

TINY_EFFECTS = PROPER._replace(b1=0.004)  # which data with large ones contradict
DYESTUFF2 = balanced(6, 5, 358.70135 / 30, 41.681629 / 30, 5.6656)
# Effects from a tenth of the group means' spread to three times it, on both sides of their mean.
SCATTERED = (Start(0.1, 1), Start(0.5, -2), Start(1, 2), Start(3, -1))
SCATTERED_MIXED = ("data", "dispersed", "warm", "usual")


class Case(NamedTuple):
    data: Data | Balanced
    prior: Prior | None  # None for the default
    sampler: str
    start: str = "scattered"  # or the name of the one start of every chain
    trap: str = "none"
    few_chains: bool = False  # too slow for the methods that run hundreds


CASES = {
    "many_groups": Case(typical(10**12, 10, 1, 1), PROPER, "three_block"),
    "weak_effects": Case(typical(10**4, 10, 0.05, 1), PROPER, "three_block"),
    "unequal_groups": Case(typical(60, [2, 5, 20], 0.5, 1), None, "two_block"),
    "large_groups": Case(typical(100, 30, 1, 1), PROPER, "mu_plus_b"),
    "strong_effects": Case(typical(30, 10, 2, 1), None, "non_centred"),
    "no_effects": Case(typical(1000, 5, 0, 1), None, "interweaved"),
    "collapsed": Case(typical(10**6, 10, 1, 1), PROPER, "three_block", "collapsed", "one start"),
    "dyestuff_jags": Case(DYESTUFF, BUGS, "mu_plus_b", "prior", "one start"),
    "dyestuff": Case(DYESTUFF, BUGS, "three_block", "data", "plateau"),
    "dyestuff2": Case(DYESTUFF2, BUGS, "three_block", trap="plateau"),
    "rare_mode": Case(typical(30, 4, 0.8, 1), TINY_EFFECTS, "three_block", "data", "second mode"),
    "second_mode": Case(
        typical(60, 4, 0.44, 1), PROPER._replace(b1=0.001), "two_block", "data", "second mode"
    ),
    "crossed": Case(crossed([30, 30], 1, [1, 1, 1]), PROPER, "three_block"),
    "slow_effects": Case(
        nested([100, 1000], 1000, [1, 1, 1]),
        PROPER,
        "by_factor",
        trap="slow effects",
        few_chains=True,
    ),
}


class SeveralStarts(NamedTuple):
    """Chains take these starts in turn. The kernel's law is that of a chain picked at random."""

    posterior: ExactPosterior
    kernels: Sequence[Chain]

    def _in_turn(self, count: int, make: Callable[[Chain, int], Array]) -> Array:
        each = -(-count // len(self.kernels))
        made = np.stack([make(kernel, each) for kernel in self.kernels], axis=1)
        return made.reshape(-1, *made.shape[2:])[:count]

    def draws(self, count: int, length: int, rng: Generator, thin: int = 1) -> Array:
        """Each chain has its own stream, so from one seed a longer run extends a shorter."""
        chains = zip(cycle(self.kernels), rng.integers(2**63, size=count))
        return np.vstack([x.draws(1, length, stream(int(seed)), thin) for x, seed in chains])

    def start(self, count: int, rng: Generator) -> Array:
        return self._in_turn(count, lambda kernel, each: kernel.start(each, rng))

    def start_pairs(self, count: int, rng: Generator) -> Array:
        return self._in_turn(count, lambda kernel, each: kernel.start_pairs(each, rng))

    def advance(self, states: Array, iterations: int, rng: Generator) -> Array:
        return self.kernels[0].advance(states, iterations, rng)

    def advance_pairs(
        self, pairs: Array, iterations: int, rng: Generator
    ) -> tuple[NDArray[np.int64], Array]:
        return self.kernels[0].advance_pairs(pairs, iterations, rng)

    def features(self, states: Array) -> Array:
        return self.kernels[0].features(states)

    def log_transitions(self, states: Array, successors: Array) -> Array | None:
        return self.kernels[0].log_transitions(states, successors)

    def other_couplings(self) -> list["SeveralStarts"]:
        others = zip(*(kernel.other_couplings() for kernel in self.kernels), strict=True)
        return [self._replace(kernels=kernels) for kernels in others]

    def cost(self) -> float:
        return self.kernels[0].cost()

    @property
    def partner_error(self) -> float:
        return self.kernels[0].partner_error


def kernel_of(name: str) -> SeveralStarts:
    """The chains of a case, with their posterior."""
    if name not in CASES:
        raise InputError(f"no case {name!r}; choose from {', '.join(CASES)}")
    data, prior, sampler, start, *_ = CASES[name]
    if isinstance(data, Balanced):
        assert prior is not None
        laws = given_laws(data.parameters, prior._asdict())
        engine = GeneralEngine(data, laws, mixed_posterior(data, laws))
        named = SCATTERED_MIXED if start == "scattered" else (start,)
        chains = [cast(GeneralChain, engine.chain(sampler, each)) for each in named]
        # All the starts must have one coupling.
        return SeveralStarts(engine.posterior, [each._replace(twins=False) for each in chains])
    posterior = cast(OneWay, pose(data, prior).posterior)
    starts: tuple[Start | str, ...] = SCATTERED if start == "scattered" else (start,)
    return SeveralStarts(posterior, [gibbs_kernel(posterior.exact, sampler, x) for x in starts])
