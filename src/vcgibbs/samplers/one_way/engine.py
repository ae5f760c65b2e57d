"""The one-way model's `Engine`: nine numbers of state, however many groups there are."""

from functools import cached_property

from vcgibbs.model.design import Laws
from vcgibbs.model.laws import as_one_way
from vcgibbs.model.one_way.posterior import OneWay
from vcgibbs.model.one_way.scaled import make_model
from vcgibbs.samplers.interface import Chain, Engine
from vcgibbs.samplers.named import Sampler
from vcgibbs.samplers.one_way.kernel import make_kernel
from vcgibbs.samplers.one_way.names import ends_with_effects
from vcgibbs.samplers.one_way.origins import obstacle, origin_of, posterior_centre
from vcgibbs.samplers.starts import Beginning, Origin
from vcgibbs.samplers.steps import ONE_WAY_OUTLINE


class OneWayEngine(Engine):
    """The steps use these `laws`, and partners are drawn from `posterior`.

    A sampler that draws the effects anywhere but last has them in its state, so it is passed on
    to the general engine.
    """

    posterior: OneWay

    def __init__(self, posterior: OneWay, laws: Laws, alias: str = "") -> None:
        levels = None if posterior.groups is None else [len(posterior.groups.sizes)]
        super().__init__(posterior, ONE_WAY_OUTLINE._replace(alias=alias), levels)
        model = posterior.exact.model
        prior = as_one_way(*(laws[each.name] for each in posterior.parameters))
        self._model = model._replace(prior=make_model(posterior.data, prior, model.unit).prior)
        self._laws, self._centre = laws, posterior_centre(posterior.exact)

    @cached_property
    def _general(self) -> Engine:
        from vcgibbs.samplers.general.engine import GeneralEngine  # slow to import

        return GeneralEngine(self.posterior, self._laws, self.posterior)

    def _origin(self, beginning: Beginning | None) -> Origin | None:
        if beginning is None:
            return None
        return origin_of(self._model, self._centre, beginning, self.posterior.groups)

    def obstacle_to(self, sampler: Sampler, beginning: Beginning | None) -> str | None:
        if not ends_with_effects(sampler.steps):
            return self._general.obstacle_to(sampler, beginning)
        return obstacle(self._model, sampler.steps, self._origin(beginning))

    def chain_of(self, sampler: Sampler, beginning: Beginning | None) -> Chain:
        if not ends_with_effects(sampler.steps):
            return self._general.chain_of(sampler, beginning)
        origin = self._origin(beginning)
        return make_kernel(self.posterior.exact, self._model, self._centre, sampler, origin)
