"""What an iteration of a pair costs, so that a budget can be kept without reading a clock."""

import math

import numpy as np

from vcgibbs.model.data import Array
from vcgibbs.model.prior import VarianceLaw
from vcgibbs.samplers.general.program import AUXILIARY, MOVES, SCALE, Program
from vcgibbs.samplers.variances.proposals import gamma_proposal, is_inverse_gamma, normal_proposal
from vcgibbs.samplers.work import BY_CELLS, PLAIN, SCALING, TAPERED

# In nanoseconds, roughly, on one core: for a product in a sum, for a sum, and for a move's draw.
ENTRY, ROW, DRAW = 0.6, 2.0, 28.0


def _variance_work(program: Program, kind: int, v: int, centre: Array) -> float:
    """By how the variance would be drawn in a state whose sums of squares agree with the centre."""
    law, within = VarianceLaw(*program.laws[v]), len(program.counts) - 2
    read = within if kind == SCALE else v
    first, last = program.edges[read : read + 2].tolist()
    entries = int(program.rows.starts[last] - program.rows.starts[first])
    rows = last - first
    if kind != SCALE and v == within and len(program.products.values):
        entries, rows = len(program.products.values), len(program.products.starts)
    sums, half = 2 * (ENTRY * entries + ROW * rows), program.counts[read] / 2
    if kind == SCALE:
        precision = half / centre[within]
        linear = law.linear - 2 * precision * math.sqrt(centre[v])
        law = law._replace(linear=linear, quadratic=law.quadratic + precision)
        return sums + (BY_CELLS if math.isnan(normal_proposal(law).precision) else 2 * SCALING)
    if kind == AUXILIARY or is_inverse_gamma(law):
        return sums + 2 * PLAIN
    law = law._replace(shape=law.shape + half, scale=law.scale + half * centre[v])
    return sums + (BY_CELLS if math.isnan(gamma_proposal(law).scale) else TAPERED)


def pair_work(program: Program, centre: Array) -> float:
    """Each move is made three times: for the two chains, and for the gap between them."""
    moves, (factors, copies) = program.moves, program.remainders[:, :2].T
    entries = len(moves.gradients.values) + len(moves.directions.values) + 2 * len(moves.rows)
    products = len(moves.precisions.values) + int(np.sum(moves.left_ends - moves.left, dtype=int))
    turns = int(np.sum(2 * factors**2 * copies + 30 * factors))
    variances = (
        _variance_work(program, kind, v, centre)
        for kind, v in program.steps[:, :2].tolist()
        if kind != MOVES
    )
    return ENTRY * (3 * entries + 2 * products + turns) + DRAW * len(moves.forced) + sum(variances)
