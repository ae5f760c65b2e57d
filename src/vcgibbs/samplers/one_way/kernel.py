"""A sampler on a posterior from a start: all that measuring a distance needs of it."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from vcgibbs.model.data import Array
from vcgibbs.model.one_way.conditionals import mu_given_variances
from vcgibbs.model.one_way.rejection import Posterior, draw_posterior, log_density_at
from vcgibbs.model.one_way.scaled import Model, in_data_units, in_model_units
from vcgibbs.model.parameters import ONE_WAY
from vcgibbs.samplers import work
from vcgibbs.samplers.named import Sampler
from vcgibbs.samplers.one_way import chains, coupling, density, noise_free
from vcgibbs.samplers.one_way.coupling import Coupling
from vcgibbs.samplers.one_way.names import one_way_sampler, short_forms
from vcgibbs.samplers.one_way.origins import from_parameters, obstacle, origin_of, posterior_centre
from vcgibbs.samplers.one_way.state import Parameters
from vcgibbs.samplers.one_way.sweep import Sweep, make_sweep
from vcgibbs.samplers.starts import STATIONARY, Origin, Start, beginning_of, opening_steps, refusal
from vcgibbs.samplers.steps import ONE_WAY_OUTLINE, moves_of_effects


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
        if self.origin is None:
            return []
        options = [Coupling(twins=True)]
        if not self.origin.has_effects:
            options.append(Coupling(twins=True, mirror_variances=True))
        return [self._replace(coupling=option) for option in options]

    def cost(self) -> float:
        """The work of one iteration of a pair, in units of about a nanosecond."""
        return self.work * work.ONE_WAY_PRICES.twins if self.coupling.twins else self.work

    @property
    def partner_error(self) -> float:
        return 0.0  # the mesh's draws are exact

    @property
    def initial(self) -> dict[str, float] | None:
        if self.origin is None or self.origin.drawn == "variances":
            return None
        values = self.values(self.origin.state).tolist()
        return {each.name: x for each, x in zip(ONE_WAY, values, strict=True)}

    def values(self, states: Array) -> Array:
        return in_data_units(self.posterior.model, states[..., :3])

    def states_at(self, values: Array, rng: Generator) -> Array:
        model = self.posterior.model
        return chains.draw_states(model, in_model_units(model, values), rng)

    def draws(self, count: int, length: int, rng: Generator, thin: int = 1) -> Array:
        starts = self.start(count, rng)
        return self.values(chains.run_parameters(self.sweep, starts, length, rng, thin))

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
    """What is drawn before the first iteration."""
    steps = opening_steps(ONE_WAY_OUTLINE, kernel.sampler.steps, origin.drawn)
    sweep = make_sweep(kernel.posterior.model, short_forms(steps), bool(moves_of_effects(steps)))
    return sweep._replace(prior=kernel.sweep.prior)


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


def _pair_work(model: Model, centre: Parameters, sampler: Sampler) -> float:
    between = work.Typical(model.prior.between, model.groups, centre.between)
    within = work.Typical(model.prior.within, model.observations, centre.within)
    total: float = work.STRATUM * len(model.strata)
    for step, name in zip(sampler.steps, short_forms(sampler.steps), strict=False):
        if step.is_move:
            total += work.MU
        else:
            own = between if step.factors else within
            total += work.variance_work(work.ONE_WAY_PRICES, step.kind, own, within)
        if name == "mu_marginal":
            total += work.MARGINAL_STRATUM * len(model.strata)
    return total


def make_kernel(
    posterior: Posterior, model: Model, centre: Parameters, sampler: Sampler, origin: Origin | None
) -> GibbsKernel:
    """The steps use the prior of `model`. The sampler must end with the effects."""
    sweep, cost = make_sweep(model, short_forms(sampler.steps)), _pair_work(model, centre, sampler)
    return GibbsKernel(posterior, centre, sampler, sweep, origin, Coupling(), cost)


def gibbs_kernel(
    posterior: Posterior,
    sampler: str = "three_block",
    start: str | Start | Origin = STATIONARY,
    centre: Parameters | None = None,
) -> GibbsKernel:
    """Give `centre`, from another kernel on this posterior, to save computing it again."""
    model, chosen = posterior.model, one_way_sampler(sampler)
    centre = centre or posterior_centre(posterior)
    origin = None
    if isinstance(start, Origin):
        origin = start
    elif beginning := beginning_of(ONE_WAY_OUTLINE, start):
        origin = origin_of(model, centre, beginning)
    if reason := obstacle(model, chosen.steps, origin):
        raise refusal(chosen.name, start, reason)
    return make_kernel(posterior, model, centre, chosen, origin)
