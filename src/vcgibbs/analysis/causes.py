"""Say why a chain is slow."""

import math

import numpy as np

from vcgibbs.analysis.problem import Problem, between_scale
from vcgibbs.model.quadrature import nodes, weighted_variances

SLOW = 30  # iterations


def slow_causes(problem: Problem, needed: dict[str, float]) -> list[str]:
    """One sentence a cause, given the iterations that each start needs. Empty if none is slow."""
    if max(needed.values()) <= SLOW:
        return []
    data, prior, causes = problem.data, problem.prior, []
    if abs(prior.mu0 - data.ybar) > 3 * np.sqrt(prior.mu_variance + between_scale(data)):
        causes.append(
            f"The prior puts mu near {prior.mu0:g} with standard deviation "
            f"{math.sqrt(prior.mu_variance):g}, far from the data's {data.ybar:g}. The posterior "
            "may have two modes, one on each side of the conflict, and the chain seldom crosses."
        )
    between, within, mass = weighted_variances(nodes(problem.posterior, moments=0, order=2))
    near_zero = mass[between * data.observations / data.groups < within].sum()
    if near_zero > 0.01:
        causes.append(
            f"The between-group variance may be near zero: with posterior probability "
            f"{near_zero:.2f} it is less than the noise in a group's mean. There the effects "
            "cling to mu, and the chain takes small steps."
        )
    others = [k for name, k in needed.items() if name != "collapsed"]
    stuck = needed.get("collapsed", 0) > 1.5 * max(others, default=SLOW / 1.5)
    if prior.b1 < 1e-3 * between_scale(data) and (near_zero > 0.01 or stuck):
        causes.append(
            f"The prior scale b1 = {prior.b1:g} is very small beside the variance of the group "
            f"means, {data.v2:.4g}. It lets the between-group variance sink to where it sticks."
        )
    if stuck:
        causes.append(
            "The collapsed start, with all effects equal, puts the between-group variance near "
            "zero, and the way out is longer the more groups there are. Start at the group means."
        )
    return causes or ["The start is far from the posterior, or the groups are many and small."]
