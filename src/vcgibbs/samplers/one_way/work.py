"""What an iteration of a pair costs, so that a budget can be kept without reading a clock."""

import math

from vcgibbs.samplers.named import AUXILIARY, KINDS, LOCATION, MU_MARGINAL, SCALE
from vcgibbs.samplers.one_way.state import Parameters, State, Sums
from vcgibbs.samplers.one_way.sweep import Sweep, variance_law
from vcgibbs.samplers.variances.proposals import gamma_proposal, is_inverse_gamma, normal_proposal
from vcgibbs.samplers.work import BY_CELLS, PLAIN, SCALING, STRATUM, TAPERED


def _step_work(sweep: Sweep, step: int, state: State) -> float:
    if KINDS[step] == AUXILIARY:
        return 2 * PLAIN
    if KINDS[step] == LOCATION:
        return PLAIN + (4 * len(sweep.strata) if step == MU_MARGINAL else 0)
    law = variance_law(sweep, step, state)
    if step == SCALE:
        return BY_CELLS if math.isnan(normal_proposal(law).precision) else SCALING
    if is_inverse_gamma(law):
        return PLAIN
    return BY_CELLS if math.isnan(gamma_proposal(law).scale) else TAPERED


def pair_work(sweep: Sweep, centre: Parameters) -> float:
    """By how each variance would be drawn in a state whose sums agree with the centre."""
    squares = sweep.observations * centre.between
    misfit = max(sweep.observations * centre.within - sweep.ss_within, 0.0)
    sums = Sums(0.0, sweep.groups * centre.between, 0.0, squares, squares, misfit)
    state = State(centre._replace(mu=sweep.grand_mean), sums)
    return STRATUM * len(sweep.strata) + sum(_step_work(sweep, x, state) for x in sweep.steps)
