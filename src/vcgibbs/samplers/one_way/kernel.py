"""A sampler on a posterior from a start: all that measuring a distance needs of it."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from vcgibbs.errors import InputError
from vcgibbs.model.conditionals import mu_given_variances
from vcgibbs.model.data import Array
from vcgibbs.model.model import in_data_units, in_model_units
from vcgibbs.model.parameters import ONE_WAY
from vcgibbs.model.posterior import Posterior, draw_posterior, log_density_at
from vcgibbs.samplers.interface import STATIONARY
from vcgibbs.samplers.named import Sampler, read_before_drawn, sampler_named
from vcgibbs.samplers.one_way import chains, coupling, density, noise_free
from vcgibbs.samplers.one_way.coupling import Coupling
from vcgibbs.samplers.one_way.origins import (
    Origin,
    from_parameters,
    obstacle,
    origin_of,
    posterior_centre,
)
from vcgibbs.samplers.one_way.state import Parameters
from vcgibbs.samplers.one_way.sweep import Sweep, make_sweep
from vcgibbs.samplers.one_way.work import pair_work
from vcgibbs.samplers.starts import Start


class GibbsKernel(NamedTuple):
    """The one-way model's `Chain`. States are as in `state`, and in the model's units."""

    posterior: Posterior
    centre: Parameters
    sampler: Sampler
    sweep: Sweep
    origin: Origin | None  # None if stationary
    coupling: Coupling
    work: float

    def start(self, count: int, rng: Generator) -> Array:
        """States at iteration 0."""
        if self.origin is None:
            return chains.stationary_states(self.posterior, count, rng)
        states = np.tile(self.origin.state, (count, 1))
        return chains.advance(_opening(self, self.origin), states, 1, rng)

    def advance(self, states: Array, iterations: int, rng: Generator) -> Array:
        return chains.advance(self.sweep, states, iterations, rng)

    def start_pairs(self, count: int, rng: Generator) -> Array:
        """A chain at the start and a stationary partner; then their twins, if there are any."""
        partners = [draw_posterior(self.posterior, count, rng)]
        if self.coupling.twins:
            partners.append(_mirror_images(self, partners[0], rng))
        first = self.start(count, rng)
        rows = [row for each in partners for row in (first, chains.without_effects(each))]
        pairs = np.stack(rows, axis=1)
        effects = make_sweep(self.posterior.model, ())
        coupling.advance_pairs(effects, self.coupling, pairs, 1, rng)
        if self.origin is not None and self.origin.has_effects:
            pairs[:, ::2] = first[:, None]
        return pairs

    def advance_pairs(
        self, pairs: Array, iterations: int, rng: Generator
    ) -> tuple[NDArray[np.int64], Array]:
        """When each pair met (`iterations` + 1 if it did not), and the pairs then."""
        pairs = np.array(pairs, dtype=float, order="C")
        return coupling.advance_pairs(self.sweep, self.coupling, pairs, int(iterations), rng), pairs

    def features(self, states: Array) -> Array:
        """Along a new first axis: three coordinates in which the posterior is roughly normal, and
        how far out μ is, which is the slow direction of some samplers when groups are few."""
        between, within, mu = np.moveaxis(states[..., :3], -1, 0)
        model, centre = self.posterior.model, self.centre
        noise = (model.strata[:, 0] / model.strata[:, 1]).sum() / model.groups
        precision = model.groups / (between + noise * within) + 1 / model.prior.mu_variance
        usual = model.groups / (centre.between + noise * centre.within)
        gap = mu - centre.mu
        return np.stack(
            [np.log(between), np.log(within), gap * np.sqrt(precision), np.log(1 + usual * gap**2)]
        )

    def log_transitions(self, states: Array, successors: Array) -> Array | None:
        """log p(successor j | state i) up to a term in j, or None if it has no closed form."""
        if not density.has_density(self.sweep):
            return None
        return density.log_transitions(self.sweep, states, successors[:, :3])

    def other_couplings(self) -> list["GibbsKernel"]:
        """Those that may meet sooner. Twins help if the start is central in a slow direction."""
        options = [] if self.origin is None else [Coupling(twins=True)]
        if self.origin is not None and not self.origin.has_effects:
            options.append(Coupling(twins=True, mirror_variances=True))
        return [self._replace(coupling=option) for option in options]

    def cost(self) -> float:
        """The work of one iteration of a pair, in units of about a nanosecond."""
        return self.work * (1.6 if self.coupling.twins else 1)

    @property
    def partner_error(self) -> float:
        return 0.0  # the mesh's draws are exact

    @property
    def initial(self) -> dict[str, float] | None:
        if self.origin is None or self.origin.has_effects:
            return None
        values = self.values(self.origin.state).tolist()
        return {each.name: x for each, x in zip(ONE_WAY, values, strict=True)}

    def values(self, states: Array) -> Array:
        return in_data_units(self.posterior.model, states[..., :3])

    def states_at(self, values: Array, rng: Generator) -> Array:
        model = self.posterior.model
        return chains.draw_states(model, in_model_units(model, values), rng)

    def draws(self, count: int, length: int, rng: Generator, thin: int = 1) -> Array:
        return self.values(chain_draws(self, count, length, rng, thin))

    def nudged(self) -> "GibbsKernel":
        model, (between, within, mu) = self.posterior.model, self.centre
        nudge = min(0.1, 1e3 / math.sqrt(model.groups))
        spread = math.sqrt(between + within * model.groups / model.observations)
        nudged = Parameters(between * (1 + nudge), within * (1 - nudge), mu + nudge * spread)
        return self._replace(origin=from_parameters(nudged))

    def separations(self, iterations: int) -> Array:
        """The closed form's d at k = 1, 2, …. NaN if there is no one start."""
        centre = from_parameters(self.centre)
        if self.origin is None:
            return np.full(iterations, np.nan)
        pair = np.stack([self.origin.state, centre.state])
        for i, origin in enumerate((self.origin, centre)):
            both = pair[[i, i]]
            noise_free.separations(_opening(self, origin), both, 1)
            pair[i] = both[0]
        return noise_free.separations(self.sweep, pair, int(iterations))


def _opening(kernel: GibbsKernel, origin: Origin) -> Sweep:
    """What must be drawn before the first iteration: θ, or the variances that it would read."""
    steps = read_before_drawn(kernel.sampler) if origin.has_effects else []
    if origin.own_steps and "mu_marginal" in kernel.sampler.steps:
        steps = ["mu_marginal"]
    return make_sweep(kernel.posterior.model, steps, effects=not origin.has_effects)


def _mirror_images(kernel: GibbsKernel, draws: Array, rng: Generator) -> Array:
    """Exact draws that lie across the centre from these, and are exchangeable with them."""
    posterior, variances = kernel.posterior, draws[:, :2]
    mean, variance = mu_given_variances(posterior.model, *variances.T)
    z = (draws[:, 2] - mean) / np.sqrt(variance)
    if kernel.coupling.mirror_variances:
        # A Metropolis move: the posterior is not quite symmetric.
        images = np.square(kernel.centre[:2]) / variances
        with np.errstate(all="ignore"):  # an image too far out to evaluate is refused
            gain = log_density_at(posterior, *images.T) - log_density_at(posterior, *variances.T)
        accepted = gain > -rng.standard_exponential(len(draws))
        variances = np.where(accepted[:, None], images, variances)
        mean, variance = mu_given_variances(posterior.model, *variances.T)
    return np.column_stack([variances, mean - np.sqrt(variance) * z])


def gibbs_kernel(
    posterior: Posterior,
    sampler: str = "three_block",
    start: str | Start | Origin = STATIONARY,
    centre: Parameters | None = None,
) -> GibbsKernel:
    """Give `centre`, from another kernel on this posterior, to save computing it again."""
    model, chosen = posterior.model, sampler_named(sampler)
    centre = centre or posterior_centre(posterior)
    origin = origin_of(model, centre, start)
    if reason := obstacle(model, chosen, origin):
        name = f"the start {start}" if isinstance(start, str) else "that start"
        raise InputError(f"{chosen.name} cannot run from {name}: {reason}")
    sweep = make_sweep(model, chosen.steps)
    return GibbsKernel(
        posterior, centre, chosen, sweep, origin, Coupling(), pair_work(sweep, centre)
    )


def chain_draws(
    kernel: GibbsKernel, count: int, draws: int, rng: Generator, thin: int = 1
) -> Array:
    """In the model's units, indexed (chain, draw, parameter). Draw 0 is iteration `thin`."""
    return chains.run_parameters(kernel.sweep, kernel.start(count, rng), draws, rng, thin)
