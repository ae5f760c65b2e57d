"""The study's sums and criteria, on made-up tables."""

import math

import numpy as np
import pandas as pd
import pytest
from false_tables import change, verdict_of
from false_tables import designs as made_up

from vcgibbs.studies.designs import claims
from vcgibbs.studies.designs.cells import DesignCell, cells_of, data_of, order_of
from vcgibbs.studies.designs.growth import growth
from vcgibbs.studies.designs.work import passes


def rows(**columns):
    usual = {"start": "dispersed", "sampler": "three_block", "design": "a", "seeded": False}
    usual |= {"variances": "1 1 1", "J": 1, "d": 1, "correlation": 0, "order": 2}
    return pd.DataFrame(usual | columns)


def test_sweeps_are_spelled_out_once_and_fresh_cells_follow():
    square = {"design": "s", "layout": "crossed", "K": [4, 6], "effort": {"x": 2}}
    nested = {"design": "n", "layout": "nested", "K": [9], "J": [2, 3], "variances": [5, 7]}
    efforts = cells_of([square, nested, square], 2, 1)
    *listed, first, second = efforts
    assert [each[2:5] for each in listed] == [(4, 4, 1), (6, 6, 1), (9, 1, 2), (9, 1, 3)]
    assert [efforts[cell] for cell in listed] == [{"x": 2}, {"x": 2}, {}, {}]
    assert listed[2].variances == (5, 7)
    assert (first.design, second.design, second.J) == ("fresh_nested", "fresh_crossed", 1)
    assert first.K >= 1e4 and 10 <= second.K <= 30


@pytest.mark.parametrize(
    ("cell", "most", "fewest"),
    [
        (DesignCell("", "nested", 2, 7, 5, third=3), 42, 3),
        (DesignCell("", "crossed", 5, 11, 3), 11, 15),
        (DesignCell("", "nested", 50, 1, 12, d=4), 50, 3),
        (DesignCell("", "nested", 50, 1, 100, d=2, correlation=-0.9), 50, 5),
        (DesignCell("", "nested", 50, 1, 100, (9, 0.5, 2), d=2), 50, 12.5),
        (DesignCell("", "crossed", 5, 11, 3, interaction=True), 55, 3),
        (DesignCell("", "crossed", 11, 5, 7, interaction=True), 55, 5),
    ],
)
def test_the_order_of_each_layout(cell, most, fewest):
    assert order_of(cell) == pytest.approx(1 + math.log(most, fewest))


def test_a_thinned_design_has_each_variance_in_its_place():
    design = data_of(DesignCell("", "crossed", 400, 400, 2, (9, 0, 0.25), per_level=3), 1)
    means = np.bincount(design.terms[0].codes, design.y) / 6
    assert means.var() == pytest.approx(9 + 0.25 / 6, rel=3.3 * math.sqrt(2 / 400))
    within = np.square(design.y - means[design.terms[0].codes]).sum() / 2000
    assert within == pytest.approx(0.25, rel=3.3 * math.sqrt(2 / 2000))


def test_passes_count_each_factors_own_levels():
    crossed = data_of(DesignCell("", "crossed", 20, 6, 2), 0)
    assert passes(crossed, ["between[a]", "slide[mu>b]"]) == pytest.approx(26 / 240)
    assert passes(crossed, ["block[all]"]) == pytest.approx(3 + (20 * 36 + 36) / 240)
    assert passes(data_of(DesignCell("", "nested", 20, 6, 2), 0), ["block[all]", "within"]) == 4
    thin = data_of(DesignCell("", "crossed", 12, 12, 1, per_level=2), 0)
    assert passes(thin, ["block[all]"]) == pytest.approx(3 + (12 * 4 + 288) / 24)


def test_growth_reads_only_large_dispersed_cases_and_allows_for_whole_iterations():
    K, order = [1e4, 1e5, 1e6, 1e7, 10], np.array([4, 5, 6, 7, 1])
    line = rows(K=K, M=3, J=5, order=order, lower=[8, 10, 12, 14, 99], upper=[8, 10, 12, 14, 99])
    J = np.array([1, 2, 4, 8])
    sizes = rows(K=50, M=1, J=J, lower=J**2, upper=2 * J**2, design="b")
    found = growth(pd.concat([line, line.assign(start="warm", upper=500), sizes]))
    assert found.line.tolist() == ["M = 3, J = 5", "K = 50"]
    numbers = found[["points", "first", "last", "slope", "low", "high"]].to_numpy(float)
    assert numbers == pytest.approx(np.array([[4, 1e4, 1e7, 2, 1.6, 2.4], [4, 1, 8, 2, 1.6, 2.4]]))


def test_singular_slopes_have_no_order_and_so_get_a_power():
    K = np.array([10, 20, 40, 80])
    order = order_of(DesignCell("", "nested", 50, 1, 100, d=2, correlation=1))
    found = growth(rows(K=K, M=1, d=2, correlation=1, order=order, lower=K, upper=K))
    assert found[["fit", "slope"]].to_numpy().tolist() == [["power of K", pytest.approx(1)]]


def test_a_fit_needs_four_sizes_that_were_run_with_the_same_variances():
    K = np.array([64, 2, 16, 4])
    line = rows(K=K, M=K, lower=3 * K, upper=3 * K)
    assert growth(line).slope.tolist() == pytest.approx([1])
    assert growth(line.assign(lower=[None, 6, 48, 12])).empty
    assert growth(line.assign(variances=["1 1 1", "1 2 1"] * 2)).empty


@pytest.mark.parametrize(
    ("lower", "upper", "flat", "lawful"),
    [(7, 8, True, True), (7, 9, None, None), (8, 9, False, None), (9, 9, False, False)],
)
def test_a_bracket_confirms_by_its_upper_end_and_refutes_by_its_lower(lower, upper, flat, lawful):
    cells = rows(K=[1e4, 10], lower=[lower, 5], upper=[upper, 7], order=2)
    assert claims._no_growth(cells)[1] is flat
    assert claims._lawful(cells)[1] is lawful
    assert claims._no_growth(cells.assign(K=[9999, 10])) == claims.NO_CASE


@pytest.mark.parametrize(
    ("lower", "upper", "verdict"),
    [(5, 10, "holds"), (5, 11, "unclear"), (10, 99, "unclear"), (11, 12, "fails"), (3, 4, "fails")],
)
def test_the_closed_form_is_held_to_the_whole_bracket(lower, upper, verdict):
    tables = change("designs", predicted=7, lower=lower, upper=upper)(made_up.tables())
    assert verdict_of("designs", tables, "closed-form-designs") == verdict


@pytest.mark.parametrize("name", sorted(set(made_up.FALSEHOODS) - {"closed-form-designs"}))
def test_a_sweep_with_other_variances_refutes_nothing_whatever_its_name(name):
    true, false = made_up.tables(), made_up.FALSEHOODS[name](made_up.tables())
    both = {x: pd.concat([true[x], false[x].assign(variances="1 0.1 1")]) for x in true}
    assert verdict_of("designs", both, name) == "holds"
