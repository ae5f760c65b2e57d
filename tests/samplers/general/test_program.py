"""The tables of a program, against those worked by hand, and what it is said to cost."""

import numpy as np
import pytest
from dense_case import DESIGN, LAWS, VALUES, W, dense_engine, locations, some_state
from general_cases import CASES, laws_for, simulated, system_for
from scipy import sparse

from vcgibbs.errors import InputError
from vcgibbs.model.design import CoefficientLaw
from vcgibbs.model.mixed.balanced import nested
from vcgibbs.model.prior import VarianceLaw, half_t, log_density
from vcgibbs.samplers.general import program as programs
from vcgibbs.samplers.general.program import (
    MOVES,
    NORMAL,
    SCALE,
    make_program,
    moves_alone,
    variances_read_first,
)
from vcgibbs.samplers.general.run import _law, _squares
from vcgibbs.samplers.general.work import DRAW, ENTRY, ROW, pair_work
from vcgibbs.samplers.steps import Step, Terms, steps_of
from vcgibbs.samplers.work import BY_CELLS, PLAIN, SCALING, TAPERED

NESTED = CASES["nested, unbalanced"][0]
SLIDES = *(Step("slide", (0,), against=f) for f in (0, 1)), Step("slide", factors=(0,), against=1)
TERMS = Terms(("a", "b"), ("mu",), False, SLIDES)  # b is nested in a
STUDENT = CoefficientLaw(1.0, 9.0, 3.0)


def program_of(sampler, design=NESTED, terms=TERMS, complete=True, **laws):
    steps = steps_of(terms, sampler)
    system = system_for(design, laws_for(design, **laws), steps)
    return system, make_program(system, steps, complete)


def in_words(program):
    """The variances are a, b, e, a Student-t's t, and 1. A star marks a step that tries to meet."""
    words = []
    for kind, v, first, last, note, meets in program.steps.tolist():
        if kind == MOVES:
            word = f"{first}:{last}({''.join(x for i, x in enumerate('abet1') if note >> i & 1)})"
        else:
            word = ["", "aux_", "free_" if note else "scale_"][kind] + "abet"[v]
        words.append(word + "*" * meets)
    return " ".join(words)


@pytest.mark.parametrize(
    ("sampler", "table", "settled", "read_first"),
    [
        ("mu_plus_b", "a* b* e* 0:3(abe1)*", [3, 3, 3], ""),
        ("non_centred", "e* 0:1(e1)* free_a* free_b* 1:3(abe)*", [1, 4, 4], "a b"),
        ("interweaved", "a b e* 0:3(ab1) 3:4(e1)* free_a* free_b* 4:6(abe)*", [4, 7, 7], ""),
        ("block[all]+within+between[b]+scale[a]", "0:1(abe1)* e* b* scale_a*", [0, 0, 0], "a b e"),
        ("block[all]+within+between[b]+between[a]", "0:1(abe1)* e* b* a*", [0, 0, 0], "a b e"),
        (
            "between[b]+within+between[a]+effects[b]+between[b]+slide[mu>a]+slide[a>b]",
            "b* e* a* 0:1(be)* b* 1:3(ab1)*",
            [5, 5, 5],
            "",
        ),
        (
            "within+within_auxiliary+between_auxiliary[b]+block[all]+between[a]+scale[a]",
            "e aux_e* aux_b* 0:1(abe1)* a* scale_a*",
            [3, 3, 3],
            "a b",
        ),
        (
            "between[a]+scale[a]+within+between[b]+effects[a]+effects[b]+shift",
            "a free_a* e* b* 0:3(abe1)*",
            [4, 4, 4],
            "e",
        ),
    ],
)
def test_a_pair_tries_to_meet_only_in_the_steps_where_it_must(sampler, table, settled, read_first):
    system, program = program_of(sampler)
    assert in_words(program) == table
    sizes = [5, 1, *(len(each.levels) for each in NESTED.factors)]
    assert program.settled.tolist() == np.repeat([-1, *settled], sizes).tolist()
    for _, v, first, last, *_ in program.steps[program.steps[:, 0] == SCALE]:
        assert slice(first, last) == system.effects[v]
    first, alone = variances_read_first(program), moves_alone(program)
    assert in_words(first) == read_first
    assert in_words(alone).split() == [x.strip("*") for x in table.split() if ":" in x]
    assert {*first.settled, *alone.settled} == {-1}
    assert in_words(program) == table and not program.noise_free


def test_a_student_ts_variance_is_drawn_once_before_the_first_moves_that_read_it():
    sampler = "block[a,b]+between[a]+shift+within+between[b]+shift"
    program = program_of(sampler, mu=STUDENT)[1]
    assert in_words(program) == "0:1(abe)* a* t* 1:2(et)* e* b* 2:3(et)*"
    assert program.settled[5:7].tolist() == [6, 0]
    assert in_words(variances_read_first(program)) == "a b e"
    assert program.laws[3, :2].tolist() == [1.5, 1.5]


def test_steps_that_only_prepare_a_start_share_their_noise():
    program = program_of("mu_plus_b", complete=False)[1]
    assert in_words(program) == "a b e 0:3(abe1)"
    assert {*program.settled} == {-1} and not program.moves.forced.any()


def test_noise_on_a_remainder_is_normal_on_the_copies_in_use_and_chi_on_the_next():
    """The 49 dimensions of a and the 400 of b each have one row of data."""
    sampler = "within+between[a]+between[b]+effects[b]+shift+effects[a]+effects[b]"
    program, n = program_of(sampler, nested([50, 9], 3, [1, 1, 1]))[1], NORMAL
    first, later = [n, n, n, n, 46, 0, 0, n, n, 398, 0], [n, n, n, n, n, n, 44, n, n, n, 397]
    assert program.moves.freedom[0].tolist() == [*first, n, n, n, n, n, n, 45, 0, *later]
    fixed = {int(j): x for j, x in enumerate(program.moves.freedom[1]) if x}
    assert fixed == {4: 50, 9: 400, 17: 50, 25: 50, 29: 400}
    assert program.remainders.tolist() == [[2, 5, 8, 15], [1, 3, 21, 0]]


def test_with_no_remainder_only_the_coefficients_lose_their_noise():
    noisy, fixed = program_of("mu_plus_b")[1].moves.freedom.tolist()
    assert {*noisy} == {NORMAL} and fixed == [0, *noisy[1:]]


def test_a_block_keeps_only_the_entries_that_its_cholesky_factor_needs():
    def pattern(system, step):
        moves = make_program(system, [step], False).moves
        return sparse.csc_array((np.ones(len(moves.rows)), moves.rows, moves.starts)).toarray()

    parent = np.zeros((len(NESTED.factors[1].levels), 4))
    parent[NESTED.factors[1].codes, NESTED.factors[0].codes] = 1
    expected = np.eye(len(parent) + 5)
    expected[-5:-1, :-5], expected[-1] = parent.T, 1
    assert np.array_equal(pattern(system_for(NESTED), Step("plain", (0,), (0, 1))), expected)
    crossed = pattern(system_for(DESIGN), Step("plain", (0, 1), (1, 2)))
    assert np.array_equal(crossed[:6, :6], np.eye(6))
    assert np.array_equal(crossed[:, 6:], np.tri(12)[:, 6:])


def test_a_block_that_is_too_dense_is_refused(monkeypatch):
    system, block = system_for(DESIGN), [Step("plain", (0, 1), (1, 2))]
    monkeypatch.setattr(programs, "MOST_DENSE", 6)
    make_program(system, block, False)
    monkeypatch.setattr(programs, "MOST_DENSE", 5)
    with pytest.raises(InputError) as error:
        make_program(system, block, False)
    message = "its block needs a dense matrix of 6 rows, and the limit is 5; use by_factor"
    assert str(error.value) == message


@pytest.mark.parametrize(("shape", "as_products"), [((6, 7), True), ((4, 3), False)])
def test_many_rows_are_summed_by_their_cross_products(shape, as_products, rng):
    design = simulated(shape, ["a", "b"], errors=True)
    system = system_for(design._replace(errors=design.errors / 3))
    program = make_program(system, [Step("plain", (0,))], False)
    assert bool(len(program.products.values)) == as_products
    state = some_state(system, rng, [2.0, 3.0, 4.0])
    assert _squares(program, 2, state) == pytest.approx(np.sum(np.square(system.data @ state)))


def test_cross_products_make_the_residual_variance_cheaper_but_not_a_scale_step():
    system = system_for(simulated((9, 9), ["a", "b"], keep=0.9))
    shift, centre = Step("plain", (0,)), system.states_of(np.ones(4))

    def cost(*steps):
        return pair_work(make_program(system, [shift, *steps], False), centre)

    triangle = sparse.triu(system.data.T @ system.data).nnz
    sums = 2 * (ENTRY * triangle + ROW * (system.width + 1))
    assert cost(Step("variance")) - cost() == pytest.approx(sums + 2 * PLAIN)
    sums = 2 * (ENTRY * system.data.nnz + ROW * system.data.shape[0])
    assert cost(Step("scale", factors=(1,))) - cost() == pytest.approx(sums + 2 * SCALING)
    sums = 2 * (ENTRY + ROW) * 9
    assert cost(Step("variance", factors=(1,))) - cost() == pytest.approx(sums + 2 * PLAIN)


def test_a_scale_steps_law_is_its_prior_times_the_likelihood_of_the_scaled_effects(rng):
    sampler = dense_engine().chain("non_centred").sampler
    system, program = sampler.system, sampler.program
    state, v = some_state(system, rng), np.array([90.0, 400, 1100])
    law = _law(program, program.steps[3], state, np.nan)
    scaled = np.tile(locations(system, state), (3, 1))
    scaled[:, 5:11] *= np.sqrt(v / VALUES[1])[:, None]
    squares = np.square(DESIGN.y + DESIGN.origin - scaled @ W.T).sum(axis=1)
    expected = log_density(LAWS["between_variance[a:b]"], v) - squares / VALUES[3] / 2
    assert np.diff(log_density(law, v / system.model.unit**2)) == pytest.approx(np.diff(expected))


# One factor, whose state has 4 effects: the mean's, the data's, and a remainder's two.
LARGE, ONE = nested([1e6], 5, [1, 1]), Terms(("a",), ("mu",), False, ())
NARROW = VarianceLaw(-0.5, 0.0, low=2.9, high=3.1)


@pytest.mark.parametrize(
    ("step", "prior", "centre", "entries", "rows", "draw"),
    [
        ("between[a]", VarianceLaw(2.0, 1.0), 3, 4, 4, 2 * PLAIN),
        ("between_auxiliary[a]", half_t(3.0, 1.0), 3, 4, 4, 2 * PLAIN),
        ("between[a]", NARROW, 3, 4, 4, TAPERED),
        ("between[a]", NARROW, 3.3, 4, 4, BY_CELLS),
        ("within", VarianceLaw(2.0, 1.0), 3, 7, 5, 2 * PLAIN),
        ("scale[a]", NARROW, 3, 7, 5, 2 * SCALING),
        ("scale[a]", NARROW, 3.3, 7, 5, BY_CELLS),
    ],
)
def test_a_variance_costs_its_sums_and_its_way_of_drawing(step, prior, centre, entries, rows, draw):
    costs = []
    for more in "", f"+{step}":
        system, program = program_of(
            "block[all]+between[a]+within" + more, LARGE, ONE, between=prior
        )
        costs.append(pair_work(program, system.states_of(np.array([centre, 7.0, 0]))))
    assert costs[1] - costs[0] == pytest.approx(2 * (ENTRY * entries + ROW * rows) + draw)


def test_moves_cost_their_entries_and_their_draws():
    """There are 5 draws. Their factor is diagonal but for one entry, between μ and the mean."""
    system, program = program_of("block[all]+between[a]+within", LARGE, ONE)
    moves = program.moves
    assert [len(x.values) for x in (moves.gradients, moves.directions, moves.precisions)] == [
        14,
        5,
        11,
    ]
    each_move, each_factor, turns = 14 + 5 + 2 * 6, 11 + 1, 2 * 2 + 30
    work = ENTRY * (3 * each_move + 2 * each_factor + turns) + 5 * DRAW
    assert pair_work(moves_alone(program), system.states_of(np.ones(3))) == pytest.approx(work)
