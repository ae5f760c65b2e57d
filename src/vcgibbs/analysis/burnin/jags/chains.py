"""The chains that JAGS runs: from its own initial values, and from those in our files."""

from collections.abc import Mapping
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from vcgibbs.analysis.burnin.jags.forms import Form, form_of, is_half_t, orders
from vcgibbs.distance.kernel import Kernel
from vcgibbs.model.data import Array
from vcgibbs.model.design import Laws
from vcgibbs.model.parameters import INTERCEPT, are_group_means
from vcgibbs.model.prior import VarianceLaw
from vcgibbs.problem.choosing import engine_of
from vcgibbs.problem.record import Problem
from vcgibbs.samplers.interface import Engine
from vcgibbs.samplers.variances.laws import given_auxiliary
from vcgibbs.streams import stream

MOST_ORDERS = 12  # of a form's lines that are measured; with more, no answer holds for them all
EFFECT_DRAWS = 16  # whose mean is the initial effects


class Recipe(NamedTuple):
    """All that fixes the chain of a set of files.

    Attributes:
        initial: Each parameter's initial value.
        effects: Each factor's, as `ExactPosterior` defines them. Empty if JAGS never reads them.
    """

    form: Form
    initial: dict[str, float]
    effects: dict[str, Array]

    @property
    def start(self) -> dict[str, Any]:
        return self.initial | ({"effects": self.effects} if self.effects else {})


class AfterFirstSweep(NamedTuple):
    """A chain whose iteration 0 is the end of one sweep of another. It is a `Kernel`.

    JAGS draws an auxiliary variable just after its variance, and our steps draw it just before
    the next. Those are the same chain, but for the first sweep, which reads its initial value.
    """

    first: Kernel
    rest: Kernel

    def start(self, count: int, rng: Generator) -> Array:
        return self.first.advance(self.first.start(count, rng), 1, rng)

    def start_pairs(self, count: int, rng: Generator) -> Array:
        pairs = self.rest.start_pairs(count, rng)
        if pairs.shape[1] == 2:
            pairs[:, 0] = self.start(count, rng)
        else:  # a twin's first sweep mirrors the chain's
            swept = self.first.advance_pairs(self.first.start_pairs(count, rng), 1, rng)[1]
            pairs[:, ::2] = swept[:, ::2]
        return pairs

    def advance(self, states: Array, iterations: int, rng: Generator) -> Array:
        return self.rest.advance(states, iterations, rng)

    def advance_pairs(
        self, pairs: Array, iterations: int, rng: Generator
    ) -> tuple[NDArray[np.int64], Array]:
        return self.rest.advance_pairs(pairs, iterations, rng)

    def features(self, states: Array) -> Array:
        return self.rest.features(states)

    def log_transitions(self, states: Array, successors: Array) -> None:
        return None

    def other_couplings(self) -> list["AfterFirstSweep"]:
        both = zip(self.first.other_couplings(), self.rest.other_couplings(), strict=True)
        return [AfterFirstSweep(*each) for each in both]

    def cost(self) -> float:
        return self.rest.cost()

    @property
    def partner_error(self) -> float:
        return self.rest.partner_error


def first_law(law: VarianceLaw, variance: float) -> VarianceLaw:
    """A half-t in the first sweep: its auxiliary variable starts at its mean given the variance."""
    return given_auxiliary(law, variance, law.power)


def _first_laws(laws: Laws, initial: Mapping[str, float]) -> Laws:
    return {
        name: first_law(law, initial[name]) if isinstance(law, VarianceLaw) and law.power else law
        for name, law in laws.items()
    }


def recipe_of(problem: Problem, sampler: str, initial: Mapping[str, float], warm: bool) -> Recipe:
    """From a warm start the effects begin near their mean given the parameters, and else at 0."""
    posterior, effects = problem.posterior, {}
    if problem.design and warm:
        point = [initial[each.name] for each in posterior.parameters]
        drawn = posterior.draw_effects(np.tile(point, (EFFECT_DRAWS, 1)), stream(0, "effects"))
        effects = {name: values.mean(axis=0) for name, values in drawn.items()}
    elif problem.design:
        level = initial[INTERCEPT] if are_group_means(posterior.parameters) else 0.0
        effects = {name: np.full(len(labels), level) for name, labels in problem.levels.items()}
    return Recipe(form_of(problem, sampler), dict(initial), effects)


def in_our_files(problem: Problem, engine: Engine, recipe: Recipe) -> dict[str, Kernel]:
    """By steps. The one-way model's other order is there too, as its users write their own."""
    spelled = zip(
        *(orders(problem, recipe.form, ours=True, plain=plain) for plain in (False, True)),
        strict=True,
    )
    chosen = dict(islice(spelled, 1 if problem.design else MOST_ORDERS))
    if not any(map(is_half_t, problem.laws.values())):
        return {steps: engine.chain(steps, recipe.start) for steps in chosen}
    first = engine_of(problem, _first_laws(problem.laws, recipe.initial))
    return {
        steps: AfterFirstSweep(first.chain(plain, recipe.start), engine.chain(steps, recipe.start))
        for steps, plain in chosen.items()
    }


def from_own_start(problem: Problem, engine: Engine, sampler: str) -> dict[str, Kernel]:
    """By steps, for every order of the lines; empty if there are too many.

    With no initial values JAGS starts each node at the mean of its prior.
    """
    centre = engine.chain(sampler, "prior").initial
    assert centre is not None
    recipe = recipe_of(problem, sampler, centre, warm=False)
    every = list(islice(orders(problem, recipe.form), MOST_ORDERS + 1))
    if len(every) > MOST_ORDERS:
        return {}
    return {steps: engine.chain(steps, recipe.start) for steps in every}
