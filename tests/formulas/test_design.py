"""From a table to a design, with R's coding."""

import numpy as np
import pandas as pd
import pytest
from formulas.tables import TABLE, coded, design_of
from reading.samples import refusal

from vcgibbs.formulas.design import as_design, as_groups, make_design, read_table
from vcgibbs.formulas.parse import parse


# The names are those of R's model.matrix, in an English locale.
@pytest.mark.parametrize(
    ("fixed", "columns"),
    [
        ("a", "mu a=b a=C"),
        ("factor(n)", "mu n=10"),
        ("n", "mu n"),
        ("0 + x + a + factor(n)", "x a=a a=b a=C n=10"),
        ("x*a", "mu x a=b a=C x:a=b x:a=C"),
        ("a + a:x", "mu a=b a=C a=a:x a=b:x a=C:x"),
        ("0 + a:factor(n)", "a=a:n=9 a=b:n=9 a=C:n=9 a=a:n=10 a=b:n=10 a=C:n=10"),
        ("x:a + x:a:factor(n)", "mu x:a=a x:a=b x:a=C x:a=a:n=10 x:a=b:n=10 x:a=C:n=10"),
        ("a*factor(n)", "mu a=b a=C n=10 a=b:n=10 a=C:n=10"),
    ],
)
def test_each_column_is_what_its_name_says(fixed, columns):
    design = design_of(f"y ~ {fixed} + (1|g)")
    assert design.coefficients == tuple(x if x == "mu" else f"beta[{x}]" for x in columns.split())
    for name, column in zip(columns.split(), design.x.T, strict=True):
        parts = [part.partition("=") for part in name.split(":") if part != "mu"]
        values = [TABLE[x].astype(str) == level if level else TABLE[x] for x, _, level in parts]
        assert column == pytest.approx(np.prod([np.ones(36), *values], axis=0))
    assert design.y + design.origin == pytest.approx(TABLE.y)
    assert design.has_intercept or design.origin == 0


def test_each_coefficient_says_which_variables_and_levels_it_codes():
    coding = coded("y ~ factor(n) + a:log(x) + (1|g)")[1].coding
    assert coding.columns["mu"] == ()
    assert [part.level for part in coding.columns["beta[n=10]"]] == ["10"]
    assert [part.level for part in coding.columns["beta[a=C:log(x)]"]] == ["C", None]
    assert {name: x.reference for name, x in coding.categories.items()} == {"n": "9", "a": None}
    assert coding.categories["a"].levels == ("a", "b", "C")


def test_functions_of_columns():
    design, x = design_of("sqrt(s) ~ scale(log(x)) + I(x^3) + (1|g)"), np.log(TABLE.x)
    assert design.x[:, 1:] == pytest.approx(np.column_stack([(x - x.mean()) / x.std(), TABLE.x**3]))
    assert design.y + design.origin == pytest.approx(np.sqrt(TABLE.s))


def test_the_reference_level_follows_the_tables_own_order():
    table = TABLE.assign(a=pd.Categorical(TABLE.a, ["none", "b", "C", "a"]))
    assert design_of("y ~ a + (1|g)", table).coefficients == ("mu", "beta[a=C]", "beta[a=a]")


def test_in_shuffled_rows_each_combination_keeps_its_own_label():
    table = TABLE.sample(frac=1, random_state=1)
    (factor,) = design_of("y ~ (1|g:a)", table).terms
    joined = table.g + ":" + table.a
    assert factor.levels == joined.unique().tolist()
    assert [factor.levels[code] for code in factor.codes] == joined.tolist()


def test_labels_that_look_like_numbers_or_hold_colons_stay_apart(tmp_path):
    rows = ["1,x:y,z", "01,x,y:z", "1.0,x,z"] * 2 + ["1,x:y,z", ",x,z"]
    lines = [f"{i * i},{row}" for i, row in enumerate(rows)]
    (tmp_path / "a.csv").write_text("\n".join(["y,g,p,q", *lines, "NA,1,x,z"]))
    table = read_table(parse("y ~ (1|g) + (1|p:q)"), tmp_path / "a.csv")
    assert (table.dropped, list(table.labels["g"].levels)) == (2, ["1", "01", "1.0"])
    (factor,) = make_design(parse("y ~ (1|p:q)"), table)[0].terms
    assert factor.levels == ['"x:y":z', 'x:"y:z"', "x:z"]
    assert factor.codes.tolist() == [0, 1, 2, 0, 1, 2, 0]


def test_leading_digits_are_not_collinearity():
    assert design_of("y ~ x + (1|g)", TABLE.assign(x=1e12 + TABLE.row)).x.shape == (36, 2)
    year = TABLE.assign(x=2000 + TABLE.row % 11)
    assert design_of("y ~ x + I(x^2) + I(x^3) + (1|g)", year).x.shape == (36, 4)


@pytest.mark.parametrize(
    ("labels", "order"),
    [
        (["10", "9,5", "-2"], ["-2", "9,5", "10"]),
        (["B", "b", "a10", "a9"], ["a10", "a9", "b", "B"]),
        (["10", "9", "x"], ["10", "9", "x"]),
    ],
)
def test_levels_are_sorted_by_size_or_as_in_a_dictionary(labels, order, tmp_path):
    TABLE.assign(k=np.resize(labels, 36)).to_csv(tmp_path / "a.csv")
    design = design_of("y ~ 0 + factor(k) + (1|g)", tmp_path / "a.csv")
    assert design.coefficients == tuple(f"beta[k={level}]" for level in order)


def test_a_column_may_be_both_a_slope_and_a_factor():
    design = design_of("y ~ m + (1|m)", TABLE.assign(m=TABLE.row % 4 + 2))
    assert (design.x[:5, 1].tolist(), design.terms[0].levels) == ([2, 3, 4, 5, 2], list("2345"))
    assert design_of("y ~ factor(n) + x:n + (1|g)").coefficients[1:] == ("beta[n=10]", "beta[x:n]")


def test_a_lone_factor_keeps_its_padding_and_three_columns_are_joined():
    table = TABLE[::-1].assign(g=lambda t: t.g + " ", q=lambda t: np.where(t.row < 3, 'i"', "j"))
    one, three = design_of("y ~ (1|g) + (1|n:q:a)", table).terms
    assert (one.name, one.levels, three.name) == ("g", [f"{x} " for x in "zyxwvu"], "n:q:a")
    joined = table.n.astype(str) + ":" + table.q.replace('i"', '"i"""') + ":" + table.a
    assert three.levels == joined.unique().tolist()
    assert [three.levels[code] for code in three.codes] == joined.tolist()


def test_the_response_is_centred_and_keeps_its_last_digits():
    design = design_of("y ~ (1|g)", TABLE.assign(y=10**17 + TABLE.row**2))
    assert design.y == pytest.approx((TABLE.row**2 - (TABLE.row**2).mean()).to_numpy())
    assert (design.origin, design.errors) == (pytest.approx(1e17, abs=500), None)


def test_with_known_errors_a_row_may_be_a_level_and_the_response_constant():
    design = design_of("one | se(x) ~ (1|row)")
    assert design.errors == pytest.approx(TABLE.x.to_numpy())
    assert (design.origin, design.y.tolist()) == (1, [0] * 36)


def test_made_up_rows_are_limited_and_keep_the_labels_as_written(monkeypatch):
    groups = as_groups(design_of("y ~ (1|g)"))._replace(written=list("UVWXYZ"))
    monkeypatch.setattr("vcgibbs.formulas.design.MAX_ROWS", 36)
    design = as_design(groups, "lot")
    assert (design.x.tolist(), design.coefficients) == ([[1]] * 36, ("mu",))
    assert design.terms[0].levels == list("UVWXYZ")
    monkeypatch.setattr("vcgibbs.formulas.design.MAX_ROWS", 35)
    assert "35 observations" in refusal(as_design, groups, "lot")


def test_made_up_rows_have_the_groups_summaries():
    groups = as_groups(design_of("y ~ (1|g)", TABLE[:31]))
    means = TABLE[:31].groupby("g").y.transform("mean")
    assert groups.ss_within == pytest.approx(((TABLE.y[:31] - means) ** 2).sum())
    again = as_groups(as_design(groups, "g"))
    assert again.sizes.tolist() == [6, 6, 6, 6, 6, 1]
    assert again.origin + again.offsets == pytest.approx(means.unique())
    assert again.ss_within == pytest.approx(groups.ss_within)
