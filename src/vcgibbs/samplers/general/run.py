"""Run a program on single chains, or on pairs that try to meet. Each keeps its own law.

Variances are coupled as in the one-way engine. Given them, a run of moves is one step of a normal
autoregression, and is coupled as a whole: the partner's noise is shifted so as to meet, as often
as can be, and is otherwise mirrored along that shift (Bou-Rabee, Eberle and Zimmer 2020).
"""

import math

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from vcgibbs.compiled import formula, jit
from vcgibbs.model.data import Array
from vcgibbs.model.prior import VarianceLaw
from vcgibbs.samplers.general.moves import (
    Work,
    dot,
    draw_noise,
    factorise,
    move,
    take_noise,
    turn_back,
)
from vcgibbs.samplers.general.program import AUXILIARY, MOVES, SCALE, Program
from vcgibbs.samplers.one_way.coupling import CHAIN, PARTNER, REACH, TWIN, TWIN_PARTNER
from vcgibbs.samplers.variances.coupling import (
    Dart,
    couple_inverse_gamma,
    couple_scale,
    couple_tapered,
)
from vcgibbs.samplers.variances.proposals import (
    draw_scale,
    draw_tapered,
    given_auxiliary,
    is_inverse_gamma,
)
from vcgibbs.samplers.variances.staircase import find_peak

# Standard deviations. From farther apart a pair shares its noise, as mirroring would gain nothing.
LOCATIONS_REACH = 1e6
CANCELLED = 1e-5  # a sum this much smaller than its terms has lost too many digits


@formula
def _squares(program: Program, v: int, state: Array) -> float:
    """Of the deviations that have this variance. The quadratic form serves unless it cancels."""
    total = size = 0.0
    if v == len(program.counts) - 2:
        for j in range(len(program.products.starts) - 1):
            term = state[j] * dot(program.products, j, state)
            total, size = total + term, size + abs(term)
    if total > CANCELLED * size:
        return total
    total = 0.0
    for row in range(program.edges[v], program.edges[v + 1]):
        total += dot(program.rows, row, state) ** 2
    return total


@formula
def _law(program: Program, step: Array, state: Array, gamma: float) -> VarianceLaw:
    """The law of the variance that a step draws. `gamma` is for an auxiliary variable."""
    kind, v = step[0], step[1]
    shape, scale, linear, quadratic, power, knee, low, high = program.laws[v]
    if kind == SCALE:
        # Given the effects over σ, σ is the slope of a regression on them of what else is unfitted.
        within, rows = len(program.counts) - 2, program.rows
        products = squares = 0.0
        for row in range(program.edges[within], program.edges[within + 1]):
            own = others = 0.0
            for i in range(rows.starts[row], rows.starts[row + 1]):
                term = rows.values[i] * state[rows.columns[i]]
                is_own = step[2] <= rows.columns[i] < step[3]
                own, others = (own + term, others) if is_own else (own, others + term)
            products, squares = products + own * others, squares + own * own
        linear += products / (math.sqrt(state[v]) * state[within])
        quadratic += squares / (2 * state[v] * state[within])
    else:
        shape, scale = shape + program.counts[v] / 2, scale + _squares(program, v, state) / 2
    law = VarianceLaw(shape, scale, linear, quadratic, power, knee, low, high)
    return given_auxiliary(law, state[v], gamma) if kind == AUXILIARY else law


@formula
def _draw(law: VarianceLaw, kind: int, noise_free: bool, rng: Generator) -> float:
    plain = kind != SCALE and is_inverse_gamma(law)
    if noise_free:
        return law.scale / law.shape if plain else find_peak(law, 1e-9).variance
    if plain:
        return law.scale / rng.standard_gamma(law.shape)
    return draw_scale(law, rng) if kind == SCALE else draw_tapered(law, rng)


@formula
def _variance(program: Program, step: Array, chains: Array, rng: Generator) -> None:
    """All the chains share the auxiliary variate, and both pairs the first dart."""
    kind, v, reach = step[0], step[1], REACH * step[5]
    gamma, dart = program.laws[v, 4], Dart(math.nan, math.nan)
    if kind == AUXILIARY and not program.noise_free:
        gamma = rng.standard_gamma(gamma)
    for i in range(0, len(chains), 2):
        law = _law(program, step, chains[i], gamma)
        if len(chains) == 1:
            draws = _draw(law, kind, program.noise_free, rng), math.nan
        else:
            other = _law(program, step, chains[i + 1], gamma)
            if i == CHAIN:
                variate = rng.standard_normal() if kind == SCALE else rng.standard_gamma(law.shape)
                dart = Dart(variate, rng.standard_exponential())
            if kind == SCALE:
                draws = couple_scale(law, other, reach, dart, rng)
            elif is_inverse_gamma(law):
                draws = couple_inverse_gamma(law.shape, law.scale, other.scale, reach, dart)
            else:
                draws = couple_tapered(law, other, reach, dart, rng)
        for side in range(min(len(chains), 2)):
            state = chains[i + side]
            if kind == SCALE:
                ratio = math.sqrt(draws[side] / state[v])
                for j in range(step[2], step[3]):
                    state[j] *= ratio
            state[v] = draws[side]


@formula
def _agree(chains: Array, i: int, first: int, last: int) -> bool:
    """Has the pair in rows i and i + 1 the same components first:last?"""
    while first < last and chains[i, first] == chains[i + 1, first]:
        first += 1
    return first == last


@formula
def _shift_or_mirror(low: int, high: int, depth: float, work: Work) -> bool:
    """Turn the chain's noise into its partner's. Returns whether it was shifted."""
    squares = along = 0.0
    for j in range(low, high):
        squares += work.shift[j] ** 2
        along += work.shift[j] * work.noise[j]
    if not squares < LOCATIONS_REACH**2:
        return False
    shifted = depth >= along + squares / 2
    amount = 1.0 if shifted else -2 * along / squares
    for j in range(low, high):
        work.noise[j] += amount * work.shift[j]
    return shifted


@formula
def _moves(program: Program, step: Array, chains: Array, work: Work, rng: Generator) -> int:
    """A run of moves. Returns bit i set if the pair in row i failed to do its part in meeting."""
    moves, first, last = program.moves, step[2], step[3]
    tries, failed, shifted = len(chains) > 1 and step[5] == 1, 0, False
    draw_noise(moves, first, last, program.noise_free, work, rng)
    depth = rng.standard_exponential() if tries else 0.0
    for i in range(len(chains)):
        state, is_partner = chains[i], i % 2 == 1
        alike = i > 0
        for v in range(len(work.inverses) if i else 0):
            alike &= state[v] == chains[i - 1, v] or not step[4] & (1 << v)
        if not alike:
            factorise(moves, first, last, state, work)
        if not is_partner:
            take_noise(moves, first, last, i == TWIN, work)
            if tries:
                for j in range(len(state)):
                    work.gap[j] = chains[i + 1, j] - state[j]
                move(moves, first, last, work.gap, True, work)
        elif tries:
            shifted = _shift_or_mirror(moves.edges[first], moves.edges[last], depth, work)
            failed |= 0 if shifted and alike else 1 << (i - 1)
        move(moves, first, last, state, False, work)
    return failed


@formula
def _swap_partners(chains: Array, slow: Array) -> None:
    """Put the chain and its partner on the same side of their twins, in the slow directions."""
    agreement = 0.0
    for row in range(len(slow)):
        own = partners = 0.0
        for j in range(slow.shape[1]):
            own += slow[row, j] * (chains[CHAIN, j] - chains[TWIN, j])
            partners += slow[row, j] * (chains[PARTNER, j] - chains[TWIN_PARTNER, j])
        agreement += own * partners
    for j in range(chains.shape[1] if agreement < 0 else 0):
        chains[PARTNER, j], chains[TWIN_PARTNER, j] = chains[TWIN_PARTNER, j], chains[PARTNER, j]


@formula
def _iterate(program: Program, chains: Array, work: Work, rng: Generator) -> None:
    failed = 0
    for position in range(len(program.steps)):
        step = program.steps[position]
        if step[0] == MOVES:
            failed |= _moves(program, step, chains, work, rng)
        else:
            _variance(program, step, chains, rng)
        for i in range(0, len(chains) - 1, 2):
            if step[0] == SCALE and not step[4] and not _agree(chains, i, step[2], step[3]):
                failed |= 1 << i
            if step[0] == MOVES and not failed & (1 << i):
                for j in range(len(program.settled)):
                    if program.settled[j] == position:  # these now differ by rounding alone
                        chains[i + 1, j] = chains[i, j]
    for i in range(len(chains)):
        for j in range(len(program.remainders)):
            turn_back(program.remainders[j], chains[i], work.gap)


@formula
def _run_one(
    program: Program,
    slow: Array,
    chains: Array,
    iterations: int,
    kept: Array,
    work: Work,
    rng: Generator,
) -> int:
    thin, saved, width = iterations // max(len(kept), 1), 0, chains.shape[1]
    for k in range(1, iterations + 1):
        count = min(len(chains), 2)  # once either pair has met there are no more swaps
        if len(chains) > TWIN and not (
            _agree(chains, CHAIN, 0, width) or _agree(chains, TWIN, 0, width)
        ):
            count = len(chains)
            _swap_partners(chains, slow)
        _iterate(program, chains[:count], work, rng)
        if count > 1 and _agree(chains, CHAIN, 0, width):
            return k
        if saved < len(kept) and k == thin * (saved + 1):
            for i in range(kept.shape[1]):
                kept[saved, i] = chains[CHAIN, i]
            saved += 1
    return iterations + 1


@jit
def _run(
    program: Program,
    slow: Array,
    chains: Array,
    iterations: int,
    kept: Array,
    times: Array,
    work: Work,
    rng: Generator,
) -> None:
    for i in range(len(chains)):
        times[i] = _run_one(program, slow, chains[i], iterations, kept[i], work, rng)


def run(
    program: Program,
    chains: Array,
    iterations: int,
    rng: Generator,
    slow: Array | None = None,
    kept: Array | None = None,
) -> tuple[NDArray[np.int64], Array]:
    """When each pair met (`iterations` + 1 if it did not), and the states then.

    Args:
        chains: Indexed (pair, side, component). There is one side, or two, or four with twins.
        slow: The coordinates by which twins swap partners.
        kept: Indexed (pair, draw, component), to be filled with the first side's leading
            components at even intervals.
    """
    chains, draws = np.array(chains, dtype=float, order="C"), len(program.moves.forced)
    slow = np.empty((0, 0)) if slow is None else np.ascontiguousarray(slow)
    kept = np.empty((len(chains), 0, 0)) if kept is None else kept
    sizes = len(program.counts) + 1, len(program.moves.rows), *[draws] * 4, chains.shape[2]
    times, work = np.empty(len(chains), np.int64), Work(*map(np.zeros, sizes))
    _run(program, slow, chains, int(iterations), kept, times, work, rng)
    return times, chains
