"""A list of steps on one posterior, with all that its chains share whatever their start."""

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from vcgibbs.errors import InputError
from vcgibbs.model.data import Array
from vcgibbs.model.interface import ExactPosterior
from vcgibbs.model.mixed.effects import TOLERANCE
from vcgibbs.samplers.general.features import feature_map, separation_map
from vcgibbs.samplers.general.origins import Given, Origin, given_origin, named_origin
from vcgibbs.samplers.general.program import (
    Program,
    make_program,
    moves_alone,
    variance_of,
    variances_read_first,
)
from vcgibbs.samplers.general.run import run
from vcgibbs.samplers.general.system import System, Systems
from vcgibbs.samplers.general.twins import mirror_images, mirrored_span, slow_coordinates
from vcgibbs.samplers.general.work import pair_work
from vcgibbs.samplers.steps import Step, Terms, moving_effects, spelled
from vcgibbs.streams import stream

MANY_LEVELS = 100  # outside the largest factor: the posterior then draws effects more cheaply
CENTRAL, CENTRAL_DRAWS = 0.5, 64  # posterior deviations, for the mean of so many starts
STEEPEST = 1e13  # a level's precision from its data over that from its prior, within a block


class Centre(NamedTuple):
    """The geometric means of the variances, and the coefficients' means given those."""

    values: Array
    spreads: Array  # standard deviations; for a variance, of its logarithm
    covariance: Array  # of the log variances


@dataclass(frozen=True)
class Sampler:
    """Its parts are made when they are first needed."""

    posterior: ExactPosterior
    centre: Centre
    terms: Terms
    systems: Systems
    steps: tuple[Step, ...]
    noise_free: bool = False

    @cached_property
    def system(self) -> System:
        return self.systems.for_steps(self.steps, self.noise_free)

    def _program(self, steps: tuple[Step, ...], complete: bool = False) -> Program:
        program = self.systems.remember(make_program, self.system, steps, complete)
        return program._replace(noise_free=self.noise_free)

    @cached_property
    def program(self) -> Program:
        return self._program(self.steps, complete=True)

    @cached_property
    def without_noise(self) -> "Sampler":
        return replace(self, noise_free=True)

    @cached_property
    def slow(self) -> Array:
        """Coordinates of the slow directions that twins mirror, in posterior deviations."""
        return slow_coordinates(self.system, self._centre_state, moves_alone(self.program))

    def is_central(self, origin: Origin) -> bool:
        """Is this start near the posterior's centre in those directions?"""
        mean = self.start(origin, CENTRAL_DRAWS, stream(0, "central")).mean(axis=0)
        return bool(np.linalg.norm(self.slow @ (mean - self._middle)) < CENTRAL)

    def twinned(self, pairs: Array, origin: Origin, rng: Generator) -> Array:
        """These pairs and their mirror images, in random order so that the two are exchangeable."""
        twins = pairs.copy()
        for side in (0, 1) if self.opens_with_effects(origin) else (1,):
            span = mirrored_span(self.system, self._centre_state, coefficients=side == 1)
            twins[:, side] = mirror_images(self.system, span, pairs[:, side], rng)
        first = rng.random((len(pairs), 1, 1)) < 0.5
        return np.hstack([np.where(first, pairs, twins), np.where(first, twins, pairs)])

    @cached_property
    def _centre_state(self) -> Array:
        state, model = self.system.states_of(self.centre.values), self.system.model
        if model.student:
            law = self.system.mixing_law(state)
            state[model.mixing] = law.scale / law.shape
        return state

    @cached_property
    def _middle(self) -> Array:
        """The centre, with effects that are at their mean in the directions that twins mirror."""
        rng, span = stream(0, "middle"), mirrored_span(self.system, self._centre_state, False)
        state = self.with_effects(self._centre_state[None, None], rng)[0]
        return (state + mirror_images(self.system, span, state, rng))[0] / 2

    @cached_property
    def features(self) -> Callable[[Array], Array]:
        return feature_map(self.system, self._middle, self.slow)

    @cached_property
    def separations(self) -> Callable[[Array, Array], Array]:
        return separation_map(self.system, self._centre_state, self.centre.covariance)

    @cached_property
    def work(self) -> float:
        return pair_work(self.program, self._centre_state)

    @property
    def _all_effects(self) -> Step:
        return Step("plain", factors=tuple(range(len(self.terms.factors))))

    @property
    def _posterior_draws_effects(self) -> bool:
        levels = self.system.model.counts[: len(self.terms.factors)]
        return self.systems.strata is None and levels.sum() - levels.max() > MANY_LEVELS

    @property
    def partner_error(self) -> float:
        return self.posterior.error + TOLERANCE * self._posterior_draws_effects

    def with_effects(self, chains: Array, rng: Generator) -> Array:
        """Draw the effects given the parameters. A pair's two sides share their noise."""
        if not self._posterior_draws_effects:
            return run(self._program((self._all_effects,)), chains, 1, rng)[1]
        chains, model = chains.copy(), self.system.model
        generators = [copy.deepcopy(rng)] * (chains.shape[1] - 1) + [rng]
        for side, generator in enumerate(generators):
            drawn = self.posterior.draw_effects(model.values(chains[:, side]), generator)
            for name, effects in zip(self.terms.factors, self.system.effects, strict=True):
                chains[:, side, effects] = drawn[name] / model.unit
        return chains

    def origin(self, start: str | Given) -> Origin:
        if isinstance(start, Given):
            return given_origin(self.system, start)
        centre = tuple(self.centre.values)
        return self.systems.remember(named_origin, self.system, self.terms, centre, start)

    def opens_with_effects(self, origin: Origin) -> bool:
        """Does a chain from here first draw its effects as a partner does?"""
        own_are_those = moving_effects(self.steps) == (self._all_effects,)
        return origin.drawn == "effects" or (origin.drawn == "own steps" and own_are_those)

    def start(self, origin: Origin, count: int, rng: Generator) -> Array:
        """States at iteration 0."""
        chains = np.tile(origin.state, (count, 1, 1))
        if self.opens_with_effects(origin):
            chains = self.with_effects(chains, rng)
        elif origin.drawn == "own steps":
            chains = run(self._program(moving_effects(self.steps)), chains, 1, rng)[1]
        elif origin.drawn == "variances":
            chains = run(variances_read_first(self.program), chains, 1, rng)[1]
        return chains[:, 0]

    @cached_property
    def obstacle(self) -> str | None:
        """Why these steps cannot run from any start, if they cannot."""
        model, centre = self.system.model, self._centre_state
        for step in self.steps:
            law = model.variance_laws[variance_of(self.system, step)]
            if step.kind == "auxiliary" and not law.power:
                return f"{spelled(self.terms, step)} is for a half-t or half-Cauchy prior"
        errors = centre[model.within] / model.counts[model.within]
        for step in (*self.steps, self._all_effects):
            # In a block, a factor that has a child there is fitted only to the child's effects.
            parents = {s.factors for s in self.terms.slides if s.against in step.factors}
            for f in step.factors if len(step.factors + step.coefficients) > 1 else ():
                steep = centre[f] / model.counts[f] > STEEPEST * errors
                if steep and (f,) not in parents and not self.terms.known_errors:
                    return (
                        f"each level of {self.terms.factors[f]} has its mean to more than "
                        f"{math.log10(STEEPEST) // 2:.0f} digits, too many for a block of effects "
                        "to be drawn in double precision"
                    )
        try:
            _ = self.program
        except InputError as error:
            return str(error)
        return None
