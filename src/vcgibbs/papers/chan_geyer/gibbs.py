"""The Gibbs sampler's transition operator, estimated from draws."""

import copy
import itertools

import numpy as np

from vcgibbs.model.one_way.conditionals import mu_given_variances
from vcgibbs.model.one_way.rejection import draw_posterior
from vcgibbs.model.one_way.scaled import log_scale
from vcgibbs.papers.chan_geyer.operators import Operator, estimated_operator
from vcgibbs.samplers.one_way.chains import draw_states
from vcgibbs.samplers.one_way.kernel import GibbsKernel


def gibbs_operator(
    kernel: GibbsKernel, pairs: int, degree: int, rng: np.random.Generator
) -> Operator:
    """T on polynomials in (log σθ², log σe², μ), whose coordinates come first.

    The two-block sampler's variances are a reversible chain of their own, so there μ is left out.
    """
    posterior, model = kernel.posterior, kernel.posterior.model
    reversible = kernel.sampler.name == "two_block"
    draws = draw_posterior(posterior, 2 * pairs, rng).reshape(2, pairs, 3)
    # Run each pair again with its two standardised μ's exchanged. That cancels the noise that μ²
    # puts into σθ², which would swamp an eigenvalue as small as 1/J.
    mean, variance = mu_given_variances(model, draws[..., 0], draws[..., 1])
    exchanged = draws.copy()
    exchanged[..., 2] = (
        mean + np.sqrt(variance) * ((draws[..., 2] - mean) / np.sqrt(variance))[::-1]
    )
    before, after, noise = np.concatenate([draws, exchanged]), [], rng.spawn(1)[0]
    for side in before:
        replay = copy.deepcopy(noise)
        after.append(kernel.advance(draw_states(model, side, replay), 1, replay)[:, :3])
    x = log_scale(np.array([before, after]))[..., : 2 if reversible else 3]
    x -= np.median(x[0, 0], axis=0)
    terms = [
        x[..., list(powers)].prod(axis=-1)
        for order in range(1, degree + 1)
        for powers in itertools.combinations_with_replacement(range(x.shape[-1]), order)
    ]
    features = np.stack(terms, axis=-1)
    first, second = (features[:, ::2] - features[:, 1::2]).reshape(2, -1, len(terms)) / np.sqrt(2)
    return estimated_operator(first, second, reversible)
