"""What is learnt from the fitted rows makes the same columns for any others."""

import numpy as np
import pytest
from formulas.plots import PLOTS
from formulas.tables import coded, design_of
from reading.samples import refusal

from vcgibbs.formulas.design import read_for, read_table
from vcgibbs.formulas.parse import parse
from vcgibbs.formulas.predictors import learn, matrix, offset

X, W, ARM = PLOTS.x, PLOTS.w, PLOTS.arm
AS_TEXT = PLOTS.assign(day=PLOTS.day.astype(str))


def rows_for(predictors, frame):
    return read_for([*predictors.values.values(), *predictors.offsets.values()], [], frame)


@pytest.mark.parametrize(
    ("term", "name", "values"),
    [
        ("I(-x**2/w*1e5+.5)", "I(-x^2/w * 1e+05 + 0.5)", -(X**2) / W * 1e5 + 0.5),
        ("I(2^-x^2-w-1)", "I(2^-x^2 - w - 1)", 2 ** -(X**2) - W - 1),
        ("I(-w%%3+w%/%2)", "I(-w%%3 + w%/%2)", -W % 3 + W // 2),
        ("log(x,base=3)", "log(x, base = 3)", np.log(X) / np.log(3)),
        ("I(x-mean(x))", "I(x - mean(x))", X - X.mean()),
        ("scale(x,scale=F)", "scale(x, scale = F)", X - X.mean()),
        ("scale(x,FALSE)", "scale(x, FALSE)", X / np.sqrt(X @ X / 47)),
        ("sin(2*pi*x)", "sin(2 * pi * x)", np.sin(2 * np.pi * X)),
        ("pmax(x-3,0)", "pmax(x - 3, 0)", np.maximum(X - 3, 0)),
        ("ifelse(x>1,log(x-1),0)", "ifelse(x > 1, log(x - 1), 0)", np.log((X - 1).replace(0, 1))),
        ("I(flag-0.5)", "I(flag - 0.5)", PLOTS.flag - 0.5),
        ("I(x>=3&!flag)", "I(x >= 3 & !flag)=TRUE", (X >= 3) & ~PLOTS.flag),
        ("(arm!='b')", 'arm != "b"=TRUE', ARM != "b"),
        ("I(w%in%c(1,4))", "I(w %in% c(1, 4))=TRUE", W.isin([1, 4])),
        ("factor(floor(x/4))", "floor(x/4)=1", X >= 4),
        ("relevel(arm,'c')", "arm=b", ARM == "b"),
        ("factor(w,levels=c(4,9,3,2,1))", "w=1", W == 1),
        ("poly(x,3,raw=TRUE)", "poly(x, 3, raw = TRUE)3", X**3),
        ("I(as.Date(day)-as.Date('2023-03-01'))", None, np.arange(48) * 11 % 30),
    ],
)
def test_a_variable_has_rs_name_and_values(term, name, values):
    design = design_of(f"y ~ {term} + (1|g)", AS_TEXT)
    assert design.x[:, -1] == pytest.approx(np.asarray(values, float))
    assert name is None or design.coefficients[-1] == f"beta[{name}]"


def test_values_are_compared_and_transformed_as_they_were_written():
    table = PLOTS.assign(v=np.resize([1e6, 0.3, 1e-20], 48))
    design = design_of("y ~ I(v == 0.3) + log10(v) + (1|g)", table)
    assert design.x[:3, 1:] == pytest.approx(np.array([[0, 6], [1, np.log10(0.3)], [0, -20]]))


def test_a_column_called_pi_hides_the_constant_and_a_logical_one_stays_categories():
    assert design_of("y ~ I(pi*x) + (1|g)", PLOTS.assign(pi=W)).x[:, 1].tolist() == (W * X).tolist()
    assert design_of("y ~ flag + I(flag*x) + (1|g)", PLOTS).coefficients[1] == "beta[flag=TRUE]"


def test_polynomials_are_orthonormal_over_rows_that_are_later_dropped_too():
    table = PLOTS.assign(x=X + 2000)
    whole = design_of("y ~ poly(x, 9) + (1|g)", table).x / np.r_[48**0.5, np.ones(9)]
    assert whole.T @ whole == pytest.approx(np.eye(10), abs=1e-10)
    some = design_of("y ~ poly(x, 9) + (1|g)", table.assign(y=PLOTS.y.where(X < 6)))
    assert some.x[:, 1:] == pytest.approx(whole[X < 6, 1:])


def test_new_rows_get_the_transformations_as_they_were_fitted():
    terms = "scale(log(x)) + poly(base, 2) + arm:flag + I(w > mean(w)) + day + offset(scale(w))"
    design, predictors = coded(f"y ~ {terms} + (1|g)", PLOTS)
    assert predictors.dropped
    for chosen in [7], [40, 2, 5]:
        rows = rows_for(predictors, PLOTS.drop(columns=["y", "g"]).iloc[chosen])
        assert matrix(predictors, rows) == pytest.approx(design.x[chosen])
        assert offset(predictors, rows) == pytest.approx(((W - W.mean()) / W.std()).values[chosen])


def test_a_new_category_or_a_missing_covariate_is_named():
    _, predictors = coded("y ~ arm + x + (1|g)", PLOTS)
    rows = rows_for(predictors, {"arm": ["a", "z"], "x": [1, 2]})
    assert "new category 'z'" in refusal(matrix, predictors, rows)
    assert "no column 'x'" in refusal(rows_for, predictors, {"arm": ["a"]})
    assert "no column 'x'" in refusal(
        matrix, predictors, rows_for(predictors, PLOTS)._replace(numbers={})
    )


def test_a_random_terms_columns_are_made_as_the_fixed_ones_are():
    formula = parse("y ~ (0 + arm + scale(x) | g)")
    table = read_table(formula, PLOTS)
    z = matrix(learn(formula.random[0].columns, table), table)
    assert z == pytest.approx(design_of("y ~ 0 + arm + scale(x) + (1|g)", PLOTS).x)


@pytest.mark.parametrize(
    ("fixed", "v", "dropped"),
    [
        ("x + w + v", 3 - 2 * X, ["v"]),
        ("v + x + w", X / 100 - 7 * W, ["w"]),
        ("0 + arm + v + x", 2 + (ARM == "b"), ["v"]),
        ("v + x", -0.1, ["v"]),
        ("0 + v + x", 0, ["v"]),
        ("x + v", X + 1e-9 * PLOTS.y, ["v"]),
        ("x + v", X + 1e-6 * PLOTS.y, []),
        ("0 + v", 3, []),
        ("w + factor(w) + v", 5 * W, ["w=4", "v"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_column_that_follows_from_earlier_ones_is_dropped(fixed, v, dropped):
    design, predictors = coded(f"y ~ {fixed} + (1|g)", PLOTS.assign(v=v))
    assert tuple(predictors.dropped) == tuple(f"beta[{name}]" for name in dropped)
    assert np.linalg.matrix_rank(design.x) == design.x.shape[1] == len(design.coefficients)


def test_a_row_needs_a_variable_whose_term_is_subtracted():
    assert len(design_of("y ~ x + w - w + (1|g)", PLOTS.assign(w=W.where(W > 1))).y) == 36


@pytest.mark.parametrize(
    ("term", "cause"),
    [
        ("relevel(arm, 'z')", "no row that is used has 'z'"),
        ("factor(arm, levels = c('b', 'a'))", "does not list 'c'"),
        ("poly(w, 4)", "needs 5 different values, and has 4"),
        ("I(1/(x - 1))", "on line 1, where 'x' is 1"),
        ("scale(log(x - 1))", "on line 1, where 'x' is 1"),
        ("I(log(x - 2) > 0)", "on line 1, where 'x' is 1"),
        ("as.Date(arm)", "on line 1, where 'arm' is 'a'"),
        ("mean(x)", "is the same in every row"),
        ("as.numeric(dose)", "as.numeric(as.character(dose))"),
        ("scale(arm == 'a')", "rows that are left out"),
    ],
)
def test_a_variable_that_cannot_be_made_names_the_cause(term, cause):
    table = PLOTS.assign(dose=(10 * W).astype("category"), y=PLOTS.y[:47])
    assert cause in refusal(design_of, f"y ~ {term} + (1|g)", table)


def test_the_advice_on_a_factor_of_numbers_works():
    table = PLOTS.assign(dose=(10 * W).astype("category"))
    design = design_of("y ~ as.numeric(as.character(dose)) + (1|g)", table)
    assert design.x[:, 1].tolist() == (10 * W).tolist()
