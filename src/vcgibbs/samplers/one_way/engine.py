"""The one-way model's `Engine`: nine numbers of state, however many groups there are."""

from collections.abc import Mapping
from typing import NamedTuple

from vcgibbs.model.one_way import OneWay
from vcgibbs.model.prior import Priors
from vcgibbs.samplers.interface import STATIONARY, StartChoice
from vcgibbs.samplers.named import SAMPLERS, sampler_named
from vcgibbs.samplers.one_way.kernel import GibbsKernel, gibbs_kernel
from vcgibbs.samplers.one_way.origins import Origin, from_initial, obstacle, origin_of
from vcgibbs.samplers.one_way.state import Parameters
from vcgibbs.samplers.starts import Start


class OneWayEngine(NamedTuple):
    """`interface.Engine` explains the methods.

    Attributes:
        centre: Of the posterior, in the model's units.
        prior: That which the steps use, in the model's units.
    """

    posterior: OneWay
    centre: Parameters
    prior: Priors

    @property
    def samplers(self) -> Mapping[str, str]:
        return {name: sampler.written for name, sampler in SAMPLERS.items()}

    def steps(self, sampler: str) -> tuple[str, ...]:
        return sampler_named(sampler).steps

    def obstacle(self, sampler: str, start: StartChoice) -> str | None:
        model = self.posterior.exact.model
        origin = origin_of(model, self.centre, self._read(start))
        return obstacle(model, sampler_named(sampler), origin)

    def chain(self, sampler: str, start: StartChoice | Start = STATIONARY) -> GibbsKernel:
        kernel = gibbs_kernel(self.posterior.exact, sampler, self._read(start), self.centre)
        return kernel._replace(sweep=kernel.sweep._replace(prior=self.prior))

    def _read(self, start: StartChoice | Start) -> str | Start | Origin:
        if isinstance(start, Mapping):
            return from_initial(self.posterior.exact.model, self.posterior.groups, start)
        return start
