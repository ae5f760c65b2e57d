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
from vcgibbs.samplers.general import origins
from vcgibbs.samplers.general.chains import advance
from vcgibbs.samplers.general.features import feature_map, separation_map
from vcgibbs.samplers.general.model import ScaledModel
from vcgibbs.samplers.general.pairs import advance_pairs
from vcgibbs.samplers.general.program import Program, make_program, pair_work
from vcgibbs.samplers.general.schedule import variances_alone
from vcgibbs.samplers.general.system import System, Systems
from vcgibbs.samplers.general.twins import mirror_images, mirrored_span, slow_coordinates
from vcgibbs.samplers.starts import Beginning, Given, Origin, Start, opening_steps, unsuited_prior
from vcgibbs.samplers.steps import Outline, Step, block, moves_of_effects
from vcgibbs.streams import stream

CENTRE_DRAWS = 4000
MANY_LEVELS = 100  # outside the largest factor: the posterior then draws effects more cheaply
CENTRAL, CENTRAL_DRAWS = 0.5, 64  # posterior deviations, for the mean of so many starts
STEEPEST = 1e13  # a level's precision from its data over that from its prior, within a block


class Centre(NamedTuple):
    """The means of the log pivots and the links' scores, and the coefficients' given those."""

    values: Array
    spreads: Array  # standard deviations: of those logs, scores and coefficients
    covariance: Array  # of the logs and scores


def centre_of(posterior: ExactPosterior, model: ScaledModel) -> Centre:
    states = model.states_of(
        posterior.draw(CENTRE_DRAWS, stream(0, "centre")), model.coefficients.stop
    )
    centre, variances, scores = states[:1].copy(), model.variances, model.scores(states)
    # Relative to one draw, or rounding would be wider than a needle.
    logs = np.log(states.take(variances, axis=1) / centre[0, variances])
    centre[0, variances] *= np.exp(logs.mean(axis=0))
    model.set_scores(centre, scores[0] + (scores - scores[0]).mean(axis=0))
    values, both = model.values(centre), np.hstack([logs, scores - scores[0]])
    values[:, both.shape[1] :], spreads = posterior.coefficients_given(values)
    return Centre(values[0], np.r_[both.std(axis=0), spreads[0]], np.atleast_2d(np.cov(both.T)))


@dataclass(frozen=True)
class PreparedSampler:
    """Its parts are made when they are first needed."""

    posterior: ExactPosterior
    centre: Centre
    outline: Outline
    systems: Systems
    steps: tuple[Step, ...]
    noise_free: bool = False

    @cached_property
    def system(self) -> System:
        return self.systems.for_steps(self.steps, self.noise_free)

    @cached_property
    def program(self) -> Program:
        return self.systems.remember(make_program, self.system, self.outline, self.steps, True)

    @cached_property
    def without_noise(self) -> "PreparedSampler":
        return replace(self, noise_free=True)

    @cached_property
    def work(self) -> float:
        return pair_work(self.program, self._centre_state)

    @cached_property
    def features(self) -> Callable[[Array], Array]:
        return feature_map(self.system, self._middle, self.slow)

    @cached_property
    def separations(self) -> Callable[[Array, Array], Array]:
        return separation_map(self.system, self._centre_state, self.centre.covariance)

    @cached_property
    def _centre_state(self) -> Array:
        """With all effects 0."""
        state, model = self.system.states_of(self.centre.values), self.system.model
        if model.student:
            law = self.system.mixing_law(state)
            state[model.mixing_at] = law.scale / law.shape
        return state

    # Starts

    def origin(self, beginning: Beginning) -> Origin:
        place = beginning.place
        if isinstance(place, Start):
            state = self.systems.remember(origins.spread_state, self.system, self.outline, place)
        elif isinstance(place, Given):
            state = origins.given_state(self.system, place)
        elif place == "prior's centre":
            state = origins.prior_state(self.system)
        else:
            state = self.system.states_of(self.centre.values)
        return Origin(state, beginning.drawn)

    def opens_with_effects(self, origin: Origin) -> bool:
        """Does a chain from here first draw its effects just as a partner does?"""
        return opening_steps(self.outline, self.steps, origin.drawn) == (self._all_effects,)

    def start(self, origin: Origin, count: int, rng: Generator) -> Array:
        """States at iteration 0."""
        states = np.tile(origin.state, (count, 1))
        if self.opens_with_effects(origin):
            return self.with_effects(states, rng)
        if origin.drawn == "nothing":
            return states
        program = self._opening(opening_steps(self.outline, self.steps, origin.drawn))
        return advance(program, states, 1, rng, self.noise_free)

    def _opening(self, steps: tuple[Step, ...]) -> Program:
        if moves_of_effects(steps):
            return self.systems.remember(make_program, self.system, self.outline, steps, False)
        return self.program._replace(schedule=variances_alone(self.system, self.outline, steps))

    # Effects, given the parameters

    @property
    def _all_effects(self) -> Step:
        return block([], self.outline.every_factor)

    @property
    def _posterior_draws_effects(self) -> bool:
        levels = self.system.model.counts[: len(self.outline.factors)]
        return self.systems.strata is None and levels.sum() - levels.max() > MANY_LEVELS

    @property
    def partner_error(self) -> float:
        if self._posterior_draws_effects:
            return self.posterior.error + TOLERANCE
        return self.posterior.error

    def with_effects(self, states: Array, rng: Generator) -> Array:
        """These states, with effects from their law given the parameters."""
        if not self._posterior_draws_effects:
            return advance(self._opening((self._all_effects,)), states, 1, rng, self.noise_free)
        states, model = states.copy(), self.system.model
        drawn = self.posterior.draw_effects(model.values(states), rng)
        names = [each.term for each in self.posterior.parameters if each.kind == "between"]
        origins.set_effects(self.system, states, [drawn[name] for name in names])
        return states

    def paired_with_effects(self, chains: Array, partners: Array, rng: Generator) -> Array:
        """The same for the two sides of pairs, which share their noise."""
        if not self._posterior_draws_effects:
            pairs = np.stack([chains, partners], axis=1)
            return advance_pairs(self._opening((self._all_effects,)), pairs, 1, rng)[1]
        chains = self.with_effects(chains, copy.deepcopy(rng))
        return np.stack([chains, self.with_effects(partners, rng)], axis=1)

    # Twins

    @cached_property
    def slow(self) -> Array:
        """Coordinates of the slow directions that twins mirror, in posterior deviations."""
        return slow_coordinates(self.system, self._centre_state, self.program)

    @cached_property
    def _middle(self) -> Array:
        """The centre, with effects that are at their mean in the directions that twins mirror."""
        rng, span = stream(0, "middle"), mirrored_span(self.system, self._centre_state, False)
        state = self.with_effects(self._centre_state[None], rng)
        return (state + mirror_images(self.system, span, state, rng))[0] / 2

    def needs_twins(self, beginning: Beginning) -> bool:
        """Has the sampler slow directions, and is this start central in them?"""
        if len(self.slow) == 0:
            return False
        starts = self.start(self.origin(beginning), CENTRAL_DRAWS, stream(0, "central"))
        return bool(np.linalg.norm(self.slow @ (starts.mean(axis=0) - self._middle)) < CENTRAL)

    def twinned(self, pairs: Array, origin: Origin, rng: Generator) -> Array:
        """These pairs and their mirror images, in random order so that the two are exchangeable."""
        system, centre, twins = self.system, self._centre_state, pairs.copy()
        if self.opens_with_effects(origin):  # the chain's coefficients were not drawn
            span = mirrored_span(system, centre, coefficients=False)
            twins[:, 0] = mirror_images(system, span, pairs[:, 0], rng)
        twins[:, 1] = mirror_images(system, mirrored_span(system, centre), pairs[:, 1], rng)
        first = rng.random((len(pairs), 1, 1)) < 0.5
        return np.hstack([np.where(first, pairs, twins), np.where(first, twins, pairs)])

    # Obstacles

    def obstacle(self, beginning: Beginning | None) -> str | None:
        """Why the steps cannot run from this start, if they cannot. None is a stationary start."""
        if self._obstacle_from_any_start or beginning is None:
            return self._obstacle_from_any_start
        return origins.obstacle(self.system, self.outline, self.steps, self.origin(beginning))

    @cached_property
    def _obstacle_from_any_start(self) -> str | None:
        if reason := unsuited_prior(self.outline, self.steps, self.system.model.priors):
            return reason
        if reason := origins.near_singular(self.system, self.outline, self._centre_state):
            return reason
        for step in (*self.steps, self._all_effects):  # the last draws a partner's effects
            if too_exact := self._too_exact_for(step):
                return (
                    f"each level of {self.outline.factors[too_exact[0]]} has its mean to more "
                    f"than {math.log10(STEEPEST) // 2:.0f} digits, too many for a block of "
                    "effects to be drawn in double precision"
                )
        try:
            _ = self.program
        except InputError as error:
            return str(error)
        return None

    def _too_exact_for(self, step: Step) -> list[int]:
        """The factors of a block whose prior would be lost in rounding beside their data."""
        model, centre = self.system.model, self._centre_state
        if len(step.factors) + len(step.coefficients) < 2 or model.known_errors:
            return []
        found = []
        for f in step.factors:
            error = centre[model.within_at] * model.counts[f] / model.counts[model.within_at]
            # A factor that has a child in the block is fitted only to the child's effects.
            has_child = any(self.outline.is_nested(child, f) for child in step.factors)
            if centre[model.terms[f].pivots].max() > STEEPEST * error and not has_child:
                found.append(f)
        return found
