"""A sampler's steps on a system, as the arrays that compiled code reads."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from vcgibbs.compiled import records
from vcgibbs.model.data import Array
from vcgibbs.model.prior import VarianceLaw
from vcgibbs.samplers import work
from vcgibbs.samplers.general.directions import directions_of, meeting_plan, no_meeting
from vcgibbs.samplers.general.matrices import (
    MoveCoupling,
    Moves,
    Sparse,
    by_rows,
    make_coupling,
    make_moves,
    noise_laws,
)
from vcgibbs.samplers.general.schedule import (
    COVARIANCE,
    KINDS,
    MOVES,
    SCALE,
    Instruction,
    Schedule,
    make_schedule,
)
from vcgibbs.samplers.general.system import System
from vcgibbs.samplers.steps import Outline, Step

MANY_ROWS = 2  # for each component of a state: their squares are then summed by cross-products


class VarianceRows(NamedTuple):
    """The normal deviations that have one variance."""

    deviations: float  # how many there are in the whole design
    first_row: np.uint32
    stop_row: np.uint32
    first_effect: int  # for a factor, the range of its effects in a state
    stop_effect: int


class Variances(NamedTuple):
    """What the variances' conditional laws are made from.

    Attributes:
        priors: A row for each variance, with the fields of a VarianceLaw.
        own: An array with the VarianceRows of each.
        within: The position of the residual variance.
        rows: The system's.
        residual_form: The upper triangle of the residual sum of squares, as a quadratic form in the
            state. It has no rows unless it is quicker than `rows`.
    """

    priors: Array
    own: Array
    within: int
    rows: Sparse
    residual_form: Sparse


class WishartTerm(NamedTuple):
    """The numbers in a covariance's conditional law."""

    width: int
    freedom: float
    nu: float  # Huang and Wand's; 0 under an inverse Wishart prior
    first_effect: int
    copies: int  # the effects of one column


class Covariances(NamedTuple):
    """By term, with 0 for those of one column. All but `terms` are padded from a ScaledTerm."""

    terms: Array  # of WishartTerms
    places: Array
    axes: Array
    scales: Array


class Remainders(NamedTuple):
    """The layout's, a row each."""

    columns: Array  # how many reach it
    copies: Array
    firsts: Array  # where the first copy of each of those columns is in a state


class Program(NamedTuple):
    """One iteration. `noise` and `path_noise` have a DrawNoise for each draw of the moves."""

    schedule: Schedule
    variances: Variances
    covariances: Covariances
    moves: Moves
    noise: Array
    path_noise: Array  # on the noise-free path
    coupling: MoveCoupling
    remainders: Remainders


def _variances(system: System) -> Variances:
    model, data, own = system.model, system.data, []
    for v, rows in enumerate(system.row_ranges[: model.one_at]):
        effects = system.effects[v] if v in model.factors else slice(0, 0)
        own.append((model.counts[v], rows.start, rows.stop, effects.start, effects.stop))
    form = sparse.csr_array((0, system.width))
    if data.shape[0] > MANY_ROWS * system.width:
        products = data.T @ data
        form = sparse.triu(products) + sparse.triu(products, 1)
    return Variances(
        priors=np.array(model.priors, dtype=float),
        own=records(VarianceRows, own),
        within=model.within_at,
        rows=by_rows(system.rows),
        residual_form=by_rows(form),
    )


def _covariances(system: System) -> Covariances:
    model = system.model
    shape = len(model.terms), max(system.layout.widths), max(system.layout.widths)
    places, axes, scales = np.zeros(shape, np.int64), np.zeros(shape), np.zeros(shape[:2])
    terms = [WishartTerm(0, 0.0, 0.0, 0, 0)] * len(model.terms)
    for f, term in enumerate(model.terms):
        if term.law is None:
            continue
        width, nu, first = term.width, term.law.freedom, system.columns_of(f)[0]
        places[f, :width, :width], axes[f, :width, :width] = term.places, term.axes
        scales[f, :width] = term.law.scales
        freedom, nu = (nu + width - 1, nu) if term.has_auxiliaries else (nu, 0.0)
        terms[f] = WishartTerm(
            width, freedom + model.counts[f], nu, first.start, first.stop - first.start
        )
    return Covariances(records(WishartTerm, terms), places, axes, scales)


def _remainders(system: System) -> Remainders:
    remainders = system.layout.remainders
    places = list(map(system.firsts_of, remainders))
    firsts = np.zeros((len(remainders), sum(system.layout.widths)), dtype=np.int64)
    for row, own in zip(firsts, places, strict=True):
        row[: len(own)] = own
    return Remainders(
        columns=np.array(list(map(len, places)), dtype=np.int64),
        copies=np.array([each.copies for each in remainders], dtype=np.int64),
        firsts=firsts,
    )


def make_program(system: System, outline: Outline, steps: Sequence[Step], meets: bool) -> Program:
    """Pairs meet only under a whole sampler. In steps that prepare a start they share noise."""
    parts = []
    for position, step in enumerate(steps):
        if step.is_move:
            parts += directions_of(system, position, step)
    plan = meeting_plan(system, parts) if meets else no_meeting(system, parts)
    return Program(
        schedule=make_schedule(system, outline, steps, parts, plan),
        variances=_variances(system),
        covariances=_covariances(system),
        moves=make_moves(system, parts),
        noise=noise_laws(system, parts, noise_free=False),
        path_noise=noise_laws(system, parts, noise_free=True),
        coupling=make_coupling(system, parts, plan),
        remainders=_remainders(system),
    )


def _variance_work(program: Program, instruction: Instruction, centre: Array) -> float:
    variances = program.variances
    if instruction.action == COVARIANCE:
        term = program.covariances.terms[instruction.variance]
        return work.covariance_work(term.width, term.copies)

    def typical(v: int) -> work.Typical:
        prior = VarianceLaw(*variances.priors[v])
        return work.Typical(prior, variances.own[v].deviations, centre[v])

    v, form = instruction.variance, variances.residual_form
    read = variances.own[variances.within if instruction.action == SCALE else v]
    entries = int(variances.rows.starts[read.stop_row] - variances.rows.starts[read.first_row])
    if v == variances.within and len(form.values) > 0:
        entries = len(form.values)
    kind = KINDS[instruction.action]
    draw = work.variance_work(work.GENERAL_PRICES, kind, typical(v), typical(variances.within))
    return 2 * work.ENTRY * entries + draw


def pair_work(program: Program, centre: Array) -> float:
    """Of an iteration. Each move is made three times: for the two chains, and for their gap."""
    moves, pattern, remainders = program.moves, program.moves.cholesky, program.remainders
    in_moves = len(moves.h.values) + len(moves.directions.values) + 2 * len(pattern.rows)
    in_factors = len(pattern.a.values) + int(np.sum(pattern.left_stops - pattern.left, dtype=int))
    in_turns = int(np.sum(2 * remainders.columns**2 * remainders.copies))
    total = work.ENTRY * (3 * in_moves + 2 * in_factors + in_turns) + work.DRAW * len(program.noise)
    instructions = [each for each in program.schedule.instructions if each.action != MOVES]
    return total + sum(_variance_work(program, each, centre) for each in instructions)
