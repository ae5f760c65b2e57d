"""All the samplers on the posterior of any design, behind the interface that commands read."""

from collections.abc import Mapping

import numpy as np

from vcgibbs.errors import InputError
from vcgibbs.model.data import Array
from vcgibbs.model.design import Design, Laws
from vcgibbs.model.interface import ExactPosterior
from vcgibbs.model.mixed.balanced import Balanced
from vcgibbs.samplers.general import origins
from vcgibbs.samplers.general.chain import GeneralChain
from vcgibbs.samplers.general.layout import Layout
from vcgibbs.samplers.general.sampler import Centre, Sampler
from vcgibbs.samplers.general.system import Systems, make_model
from vcgibbs.samplers.interface import STATIONARY, StartChoice
from vcgibbs.samplers.steps import SAMPLERS, Step, Terms, named_steps, spelled, steps_of
from vcgibbs.streams import stream

CENTRE_DRAWS = 4000


def _slides(layout: Layout, coefficients: int) -> tuple[Step, ...]:
    """A term can slide against a factor whose effects can make up for any change in it."""
    # A parent's levels get distinct values, which only a factor nested in it can fit.
    parents = [z @ np.sqrt(np.arange(2, z.shape[1] + 2)) for z in layout.z]
    columns, found = np.column_stack([layout.columns[:, :coefficients], *parents]), []
    for child, z in enumerate(layout.z):
        misfit = np.abs(columns - z @ layout.level_means(child, columns)).max(axis=0)
        for j in np.flatnonzero(misfit <= 1e-11 * np.abs(columns).max(axis=0)).tolist():
            if j < coefficients:
                found.append(Step("slide", (j,), against=child))
            elif j - coefficients != child:
                found.append(Step("slide", factors=(j - coefficients,), against=child))
    return tuple(found)


def _centre(posterior: ExactPosterior) -> Centre:
    draws = posterior.draw(CENTRE_DRAWS, stream(0, "centre"))
    count = sum(each.is_variance for each in posterior.parameters)
    # Relative to one draw, or rounding would be wider than a needle.
    logs, values = np.log(draws[:, :count] / draws[0, :count]), draws[:1].copy()
    values[0, :count] *= np.exp(logs.mean(axis=0))
    values[:, count:], spreads = posterior.coefficients_given(values)
    return Centre(values[0], np.r_[logs.std(axis=0), spreads[0]], np.atleast_2d(np.cov(logs.T)))


class GeneralEngine:
    """The samplers of a model with covariates or several factors. See `general_engine`."""

    def __init__(self, design: Design | Balanced, laws: Laws, posterior: ExactPosterior) -> None:
        self.design, self.posterior, self.centre = design, posterior, _centre(posterior)
        self._systems = Systems(make_model(design, laws), design)
        self._samplers: dict[tuple[Step, ...], Sampler] = {}
        self.terms = Terms(
            tuple(each.term for each in design.parameters if each.kind == "between"),
            tuple(design.coefficients),
            self._systems.known_errors,
            _slides(self._systems.for_steps(()).layout, len(design.coefficients)),
        )

    @property
    def samplers(self) -> Mapping[str, str]:
        """The named samplers that differ on this model, each with the model as it is written."""
        names = {named_steps(self.terms, name): name for name in reversed(SAMPLERS)}
        return {name: written for name, written in SAMPLERS.items() if name in names.values()}

    def steps(self, sampler: str) -> tuple[str, ...]:
        """A sampler's steps, spelled out. Joined by + they are the same sampler."""
        return tuple(spelled(self.terms, step) for step in steps_of(self.terms, sampler))

    def _sampler(self, steps: tuple[Step, ...], effects: Array | None) -> Sampler:
        if effects is not None:  # they need copies of their own, as a covariate does
            assert isinstance(self.design, Design)
            wider = self.design._replace(x=np.column_stack([self.design.x, effects]))
            systems = Systems(self._systems.model, wider)
            return Sampler(self.posterior, self.centre, self.terms, systems, steps)
        fresh = Sampler(self.posterior, self.centre, self.terms, self._systems, steps)
        return self._samplers.setdefault(steps, fresh)

    def _unchecked(self, sampler: str, start: StartChoice) -> GeneralChain:
        steps = steps_of(self.terms, sampler)
        if isinstance(start, str):
            return GeneralChain(self._sampler(steps, None), None if start == STATIONARY else start)
        given = origins.Given(origins.given_values(self.design, start), "effects" in start)
        return GeneralChain(self._sampler(steps, origins.given_effects(self.design, start)), given)

    def obstacle(self, sampler: str, start: StartChoice) -> str | None:
        """Why this sampler cannot run from this start, if it cannot."""
        return self._unchecked(sampler, start).obstacle()

    def chain(self, sampler: str, start: StartChoice = STATIONARY) -> GeneralChain:
        """`sampler` is a name, or steps joined by +. It raises InputError if it cannot run."""
        chain = self._unchecked(sampler, start)
        if reason := chain.obstacle():
            name = f"the start {start}" if isinstance(start, str) else "that start"
            raise InputError(f"{sampler} cannot run from {name}: {reason}")
        return chain.best_coupled()


def general_engine(
    design: Design | Balanced, laws: Laws, posterior: ExactPosterior
) -> GeneralEngine:
    """The Gibbs samplers for this design and prior, whose partners are drawn from `posterior`.

    An iteration's cost is free of the number of levels if the design is balanced or has a single
    factor. Otherwise it is linear in the rows, but for a block of several crossed factors.
    """
    return GeneralEngine(design, laws, posterior)
