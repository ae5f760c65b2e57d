"""The `Engine` of any design."""

from collections.abc import Sequence

import numpy as np

from vcgibbs.model.design import Design, Laws
from vcgibbs.model.interface import ExactPosterior
from vcgibbs.model.one_way.posterior import OneWay
from vcgibbs.model.parameters import ONE
from vcgibbs.samplers.general.kernel import GeneralChain
from vcgibbs.samplers.general.layout import Reduction, Source, are_fitted
from vcgibbs.samplers.general.model import ScaledModel, scaled_model
from vcgibbs.samplers.general.prepared import PreparedSampler, centre_of
from vcgibbs.samplers.general.system import Systems
from vcgibbs.samplers.interface import Engine
from vcgibbs.samplers.named import Sampler
from vcgibbs.samplers.starts import Beginning, Given
from vcgibbs.samplers.steps import Outline, Step, coefficient, effects, slide


def _slides(layout: Reduction, model: ScaledModel) -> tuple[Step, ...]:
    """A term can slide against a factor whose effects can make up for any change in it."""
    count, sizes = len(model.means), model.counts[: model.within_at] * layout.widths
    # A factor's column has a different value in each level, which only one nested in it can fit.
    of_factors = [z @ np.sqrt(np.arange(2, z.shape[1] + 2)) for z in layout.z]
    columns, found = np.column_stack([layout.columns[:, :count], *of_factors]), []
    for child, z in enumerate(layout.z):
        fits = are_fitted(columns, z @ layout.level_means(child, columns))
        if model.terms[child].has_slopes:
            fits[:count] |= layout.common_fit(child, columns[:, :count])[1]
        moved = [coefficient(j) for j in range(count) if fits[j]]
        moved += [effects(f) for f in model.factors if fits[count + f] and sizes[f] < sizes[child]]
        found += [slide(each, against=child) for each in moved]
    return tuple(found)


def _terms(source: Source) -> list[tuple[str, tuple[str, ...]]]:
    """Each one's grouping factor and columns."""
    variances = (each for each in source.parameters if each.kind == "between")
    return list(dict.fromkeys((each.factor, each.siblings) for each in variances))


def _term_names(terms: Sequence[tuple[str, tuple[str, ...]]]) -> tuple[str, ...]:
    """A term goes by its factor, unless it shares that with others and has no intercept."""
    factors = [factor for factor, _ in terms]
    return tuple(
        factor if ONE in columns or factors.count(factor) == 1 else f"{','.join(columns)}|{factor}"
        for factor, columns in terms
    )


def _levels(source: Source) -> list[int] | None:
    """How many each term has, if there are data."""
    if isinstance(source, Design):
        return [len(factor.levels) for factor in source.terms]
    if isinstance(source, OneWay) and source.groups is not None:
        return [len(source.groups.sizes)]
    return None


class GeneralEngine(Engine):
    """The steps use these `laws`, and partners are drawn from `posterior`.

    An iteration's cost is free of the number of levels if the design is balanced or has a single
    factor whose groups are of a few kinds. Otherwise it is linear in the rows, but for a block of
    several crossed factors.
    """

    def __init__(
        self, source: Source, laws: Laws, posterior: ExactPosterior, alias: str = ""
    ) -> None:
        model = scaled_model(source, laws)
        self._source, self._systems = source, Systems(model, source)
        self._prepared: dict[tuple[Step, ...], PreparedSampler] = {}
        self.centre = centre_of(posterior, model)
        terms = _terms(source)
        outline = Outline(
            factors=_term_names(terms),
            coefficients=tuple(
                each.name for each in source.parameters if each.kind == "coefficient"
            ),
            slides=_slides(self._systems.for_steps(()).layout, model),
            known_errors=model.known_errors,
            alias=alias if len(terms) == 1 else "",
            terms=tuple(terms) if model.has_slopes else (),
        )
        super().__init__(posterior, outline, _levels(source))

    def _prepare(self, steps: tuple[Step, ...], beginning: Beginning | None) -> PreparedSampler:
        given = beginning and beginning.place
        if isinstance(given, Given) and given.effects is not None:
            about_zero = given.effects
            if self.outline.is_one_way:  # they are the groups' means
                about_zero = (given.effects[0] - given.coefficients[0],)
            systems = Systems(self._systems.model, self._source, about_zero)
            return PreparedSampler(self.posterior, self.centre, self.outline, systems, steps)
        fresh = PreparedSampler(self.posterior, self.centre, self.outline, self._systems, steps)
        return self._prepared.setdefault(steps, fresh)

    @np.errstate(all="ignore")  # what overflows is refused as too far out
    def obstacle_to(self, sampler: Sampler, beginning: Beginning | None) -> str | None:
        return self._prepare(sampler.steps, beginning).obstacle(beginning)

    def chain_of(self, sampler: Sampler, beginning: Beginning | None) -> GeneralChain:
        prepared = self._prepare(sampler.steps, beginning)
        twins = beginning is not None and prepared.needs_twins(beginning)
        return GeneralChain(prepared, beginning, twins)
