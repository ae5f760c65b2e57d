"""The study's cells against a literal sampler on simulated rows, and its bookkeeping."""

import numpy as np
import pandas as pd
import pytest
from general_literal import run_literal, spread_start
from support import PRIOR, same_law

from vcgibbs.errors import InputError
from vcgibbs.model.design import Design, Term
from vcgibbs.model.mixed.balanced import balanced_of, level_means
from vcgibbs.problem.given_prior import given_laws
from vcgibbs.samplers.closed_form import slowest_rate
from vcgibbs.studies.designs.cells import DesignCell, cells_of, data_of, order_of
from vcgibbs.studies.designs.runs import cases, engine_on, tables
from vcgibbs.studies.designs.work import passes

CELLS = [DesignCell("nested", "nested", 10, 10, 10), DesignCell("crossed", "crossed", 10, 10, 1)]


def settings(*sweeps, jobs=1):
    return {"sweeps": sweeps, "fresh": 0, "prior": {}, "pairs": 1500, "work": 5e8, "jobs": jobs}


def rows_of(cell, rng):
    """Simulated rows, with each line of their analysis of variance scaled to the cell's."""
    first, second = np.divmod(np.arange(100 * cell.J) // cell.J, 10)
    second = second + 10 * first * (cell.layout == "nested")
    left, y = rng.normal(size=(len(first), 1)), 0
    left -= left.mean()
    for codes, stratum in zip(
        [first, second, np.arange(len(first))], data_of(cell, 0).strata[1:], strict=True
    ):
        part = level_means(codes, left)[codes]
        left, y = (
            left - part,
            y + part[:, 0] * np.sqrt(stratum.sum_of_squares / np.square(part).sum()),
        )
    factors = [
        Term(name, list(map(str, range(codes.max() + 1))), codes)
        for name, codes in zip(data_of(cell, 0).factors, [first, second], strict=True)
    ]
    return Design(y, 0.0, np.ones((len(y), 1)), ("mu",), tuple(factors))


@pytest.mark.parametrize("cell", CELLS, ids=lambda cell: cell.layout)
def test_a_literal_sampler_on_rows_confirms_the_bracket(cell, rng, monkeypatch):
    monkeypatch.setattr("vcgibbs.studies.designs.runs.SAMPLERS", ["three_block"])
    sweep = {"design": cell.design, "layout": cell.layout, "K": [10], "M": [10], "J": [cell.J]}
    measured = tables([cases(settings(sweep), PRIOR._asdict(), 0, 1)])["designs"].iloc[0]
    design, engine = rows_of(cell, rng), engine_on(data_of(cell, 1), PRIOR._asdict())
    squares = [
        [x.sum_of_squares for x in data.strata] for data in (balanced_of(design), data_of(cell, 1))
    ]
    assert squares[0] == pytest.approx(squares[1], abs=1e-9)

    laws, steps = given_laws(design.parameters, PRIOR._asdict()), engine.steps("three_block")
    path = run_literal(design, laws, steps, spread_start(design, 1000, 0.5, 2), measured.upper, rng)
    literal = np.stack([np.hstack([x.variances, x.beta]) for x in path], axis=1)
    reduced = engine.chain("three_block", "dispersed").draws(4000, measured.upper, rng)
    assert same_law(literal, reduced)
    exact = engine.posterior.draw(8000, rng)
    assert same_law(literal[:, -1], exact)
    assert not same_law(literal[:, measured.lower // 3], exact)


def test_shards_change_nothing_and_a_slow_case_keeps_its_row(monkeypatch):
    monkeypatch.setattr("vcgibbs.studies.designs.runs.SAMPLERS", ["mu_plus_b", "by_factor"])
    sweep = {"design": "crossed", "layout": "crossed", "K": [10**5, 10**6]}
    whole, shared = (
        tables(cases(settings(sweep, jobs=n), PRIOR._asdict(), i, 1) for i in reversed(range(n)))
        for n in (1, 2)
    )
    pd.testing.assert_frame_equal(whole["designs"], shared["designs"])
    assert whole["designs"].status.tolist() == (["not run"] * 2 + ["measured"] * 2) * 2


def test_a_row_names_the_sizes_of_its_cell(monkeypatch):
    monkeypatch.setattr("vcgibbs.studies.designs.runs.SAMPLERS", ["two_block"])
    sweep = {"design": "nested", "layout": "nested", "K": [1000], "M": [20], "J": [5]}
    sweep["variances"] = [1, 0.25, 2]
    found = tables([cases(settings(sweep) | {"work": 0}, PRIOR._asdict(), 0, 1)])["designs"]
    named = found[["K", "M", "J", "variances"]].drop_duplicates()
    assert named.to_numpy().tolist() == [[1000, 20, 5, "1 0.25 2"]]


def test_a_cell_is_seeded_just_if_another_seed_changes_it():
    sweeps = [
        {"design": "full", "layout": "crossed", "K": [10]},
        {"design": "sparse", "layout": "crossed", "K": [10], "per_level": 2},
    ]
    for cell, other in zip(cells_of(sweeps, 2, 1), cells_of(sweeps, 2, 2), strict=True):
        assert cell.seeded == (repr(data_of(cell, 1)) != repr(data_of(other, 2)))


def test_a_thinned_design_keeps_the_observations_of_each_level():
    design = data_of(DesignCell("thin", "crossed", 30, 30, 1, per_level=5), 1)
    a, b = (factor.codes for factor in design.terms)
    assert set(np.bincount(a)) == set(np.bincount(b)) == {5}
    assert len(set(zip(a, b, strict=True))) == 150


def test_the_order_and_the_work_are_those_of_the_manual():
    assert order_of(DesignCell("n", "nested", 10**6, 100, 10)) == pytest.approx(9)
    assert order_of(DesignCell("n", "nested", 10**6, 1, 100)) == pytest.approx(4)
    crossed = data_of(DesignCell("c", "crossed", 600, 600, 1), 0)
    assert passes(crossed, ["within", "slide[mu>a]", "block[beta,a]"]) == pytest.approx(3 + 1 / 600)
    assert passes(crossed, ["block[all]"]) == pytest.approx(3 + 700)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [({"interaction": True}, "layout crossed"), ({"variances": [1, 1]}, "give 3 variances")],
)
def test_a_sweep_that_cannot_be_built_is_refused(changes, cause):
    sweep = {"design": "a", "layout": "nested", "K": [9], "M": [9], "J": [9]} | changes
    with pytest.raises(InputError, match=cause):
        data_of(*cells_of([sweep], 0, 0), 0)


def test_the_order_of_a_thinned_crossing_counts_the_cells_that_a_level_keeps():
    assert order_of(DesignCell("thinned", "crossed", 1000, 1000, 2, per_level=5)) == pytest.approx(
        4
    )


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"third": 3}, "third needs the layout nested"),
        ({"layout": "nested", "M": 1, "third": 3}, "third needs the layout nested, and M"),
        ({"d": 2}, "d needs the layout nested"),
        ({"layout": "nested", "M": 1, "J": 5, "d": 2, "variances": (1, 1)}, "give 3 variances"),
        ({"correlation": 0.5}, "correlation needs"),
        ({"per_level": 2, "M": 8}, "per_level does not go with"),
        ({"per_level": 2, "interaction": True}, "per_level does not go with"),
        ({"per_level": 6}, "from twice that to 5,000"),
        ({"per_level": 2, "K": 5001, "M": 5001}, "from twice that to 5,000"),
        ({"per_level": 5, "variances": (1, 1)}, "give 3 variances"),
    ],
)
def test_settings_that_do_not_go_together_are_refused(changes, cause):
    with pytest.raises(InputError, match=cause):
        data_of(DesignCell("a", "crossed", 10, 10, 2)._replace(**changes), 0)


def test_a_slope_has_the_intercepts_spread_about_0_unless_it_has_its_own_prior(monkeypatch):
    def last_law(data, prior):
        return list(engine_on(data, prior).values())[-1][:2]

    monkeypatch.setattr("vcgibbs.studies.designs.runs.GeneralEngine", lambda _, laws, __: laws)
    prior, plain = PRIOR._asdict() | {"mu0": 7}, DesignCell("a", "nested", 50, 1, 4)
    sloped, own = data_of(plain._replace(covariate="within"), 0), {"beta": "normal(3, sd=2)"}
    assert last_law(sloped, prior) == (0, 100)
    assert last_law(sloped, prior | own) == (3, 4)
    assert last_law(data_of(plain, 0), prior | own) == (7, 100)


def test_effort_admits_a_slow_case_from_the_dispersed_start_alone(monkeypatch):
    monkeypatch.setattr("vcgibbs.studies.designs.runs.SAMPLERS", ["by_factor", "two_block"])
    sweep = {"design": "a", "layout": "crossed", "K": [10**5], "effort": {"by_factor": 1e9}}
    found = tables([cases(settings(sweep) | {"work": 1}, PRIOR._asdict(), 0, 1)])["designs"]
    assert found.status.tolist() == ["measured"] + ["not run"] * 3
    assert found.work[0] == found.upper[0] * found.passes[0] > found.upper[0]


@pytest.mark.parametrize(("d", "J", "r"), [(2, 10, 0), (3, 10, 0), (2, 10, 0.9)])
def test_slopes_have_the_rate_of_their_linearised_recursion(d, J, r):
    """Each eigenvalue of Σ falls short by a share w², and trades with the residual variance."""
    w = 1 - (u := 1 / (1 + J * np.array([1 + (d - 1) * r, *[1 - r] * (d - 1)])))
    jacobian = np.block([[np.diag(1 - w**2), -(w[:, None] ** 2)], [-(u**2) / J, (d - u @ u) / J]])
    cell = DesignCell("", "nested", 10**12, 1, J, d=d, correlation=r)
    chain = engine_on(data_of(cell, 1), PRIOR._asdict()).chain("three_block", "dispersed")
    assert slowest_rate(chain, 500) == pytest.approx(max(np.linalg.eigvals(jacobian)), abs=0.01)


def test_rounding_does_not_show_in_the_rate_of_the_largest_designs():
    """The rate has long reached its limit in K, so what is left between these two is rounding."""
    cells = (DesignCell("nested", "nested", K, 10, 100) for K in (10**16, 10**18))
    engines = (engine_on(data_of(cell, 1), PRIOR._asdict()) for cell in cells)
    first, second = (slowest_rate(each.chain("two_block", "warm"), 100) for each in engines)
    assert second == pytest.approx(first, abs=5e-5)
