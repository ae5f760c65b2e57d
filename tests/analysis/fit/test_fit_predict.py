"""Predictions: their law, the rows that they are for, and how they are printed."""

import json
from datetime import date
from functools import cache

import numpy as np
import pandas as pd
import polars as pl
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from prediction_cases import check_coverage, coverages, simulated
from scipy import stats
from support import ROOT, has_mean, same_law

import vcgibbs
from vcgibbs.cli.main import main
from vcgibbs.reading.labels import respelt

SLEEP = ROOT / "config/data/sleepstudy.csv"
TABLE = simulated("y ~ x + (x|a) + (1|a/b)", 8, 6, np.random.default_rng(0))
TABLE["kind"] = np.tile(["u", "v", "w"], 16)
# Old levels; a new b in an old a; and twice the same new a.
ROWS = pd.DataFrame(
    {"a": [0, 3, 50, 50], "b": [TABLE.b[0], 9, 1, 2], "x": [0.5, 4, 1.5, 3], "s": [1, 2, 0.5, 3]}
).assign(kind=["w", "u", "w", "u"])


@cache
def fitted(formula):
    return vcgibbs.fit(TABLE, formula=formula)


def dense(formula, columns, draws):
    """By kriging under a flat prior: ROWS' means and covariance, given each draw's variances."""
    both, n = pd.concat([TABLE, ROWS], ignore_index=True), len(TABLE)
    x, a, b = both.x.values, *(np.equal.outer(both[k].values, both[k].values) for k in "ab")
    shapes = {
        "between_variance": a,
        "between_variance[a]": a,
        "between_variance[b]": b,
        "between_variance[a:b]": a & b,
        "slope_variance[x|a]": a * np.outer(x, x),
    }
    fixed = np.column_stack([np.ones(len(x)), *columns(both)]).astype(float)
    offset = 2 * x * ("offset" in formula)
    for draw in draws.to_dict("records"):
        k = sum(draw[name] * shapes[name] for name in shapes if name in draw)
        if "correlation[1,x|a]" in draw:
            sds = np.sqrt(draw["between_variance"] * draw["slope_variance[x|a]"])
            k = k + draw["correlation[1,x|a]"] * sds * a * np.add.outer(x, x)
        noise = draw.get("within_variance", both.s.values**2) * np.ones(len(x))
        corner = np.zeros((fixed.shape[1],) * 2)
        system = np.block([[k[:n, :n] + np.diag(noise[:n]), fixed[:n]], [fixed[:n].T, corner]])
        sides = np.vstack([k[:n, n:], fixed[n:].T])
        weights = np.linalg.solve(system, sides)
        mean = offset[n:] + (TABLE.y.values - offset[:n]) @ weights[:n]
        yield mean, k[n:, n:] - sides.T @ weights, noise[n:]


@pytest.mark.parametrize(
    ("formula", "columns"),
    [
        ("y ~ (1|a)", lambda t: []),
        ("y ~ offset(2*x) + (1|a)", lambda t: []),
        ("y ~ poly(x, 2) + kind + (1|a/b)", lambda t: [t.x, t.x**2, t.kind == "v", t.kind == "w"]),
        ("y ~ scale(x) + I(3*x + 1) + (1|a) + (1|b)", lambda t: [t.x]),
        ("y ~ x + (x|a)", lambda t: [t.x]),
        ("y ~ x + (1|a) + (1|b) + (0 + x|a)", lambda t: [t.x]),
        ("y | se(s) ~ x + (1|a)", lambda t: [t.x]),
    ],
)
def test_predictions_agree_with_a_dense_computation(formula, columns, rng):
    result = fitted(formula)
    found, draws = result.predict(ROWS), result.draws(2000, 1, seed=1).to_dataframe()
    means, covariances, noise = map(np.array, zip(*dense(formula, columns, draws), strict=True))
    variances = np.einsum("dii->di", covariances)
    # One draw from each law adds noise, beside which that of the predictions is small.
    sample = (
        means
        + (np.linalg.cholesky(covariances + 1e-9 * np.eye(4)) @ rng.normal(size=(2000, 4, 1)))[
            ..., 0
        ]
    )
    assert has_mean(sample, found["mean"].values)
    assert has_mean((sample - found["mean"].values) ** 2, found.sd.values**2)
    for key, chance in {"lower": 0.025, "median": 0.5, "upper": 0.975}.items():
        for name, spread in (key, variances), (f"new_{key}", variances + noise):
            if name in found:
                below = stats.norm.cdf(found[name].values, means, np.sqrt(spread))
                error = np.hypot(
                    stats.sem(below), np.sqrt(chance * (1 - chance) / found.attrs["draws"])
                )
                assert (abs(below.mean(0) - chance) < 4.5 * error).all(), name
    contrasts = np.vstack([np.eye(4), [1, -1, 0, 0], [0, 0, 1, -1]]).T
    expected = result.draws(predict=ROWS).expected.values.reshape(-1, 4)
    varies = (expected @ contrasts).std(0) > 1e-6
    assert same_law(expected @ contrasts[:, varies], sample @ contrasts[:, varies])
    assert (sample @ contrasts[:, ~varies]).std(0).max(initial=0) < 1e-3
    apart = result.draws(predict=ROWS.assign(a=[0, 3, 50, 51])).expected.values.reshape(-1, 4)
    assert not same_law(apart @ contrasts, sample @ contrasts)


def test_intervals_cover_on_fresh_data(rng):
    check_coverage(coverages("y ~ (1|a)", 15, 0.8, rng), 0.8)


@pytest.mark.parametrize("method", ["exact", "gibbs"])
def test_drawn_rows_are_sums_of_the_drawn_effects_and_an_absent_factor_adds_none(method):
    result = fitted("y ~ poly(x, 2) + kind + (1|a/b)")
    drawn = result.draws(20, 2, method, effects=True, predict={"x": 1, "kind": "u", "a": [2, 5]})
    difference = drawn.effect.sel(group="a=2") - drawn.effect.sel(group="a=5")
    assert (drawn.expected[..., 0] - drawn.expected[..., 1]).values == pytest.approx(
        difference.values
    )


@pytest.mark.parametrize("rows", [{}, {"other": [1]}, pd.DataFrame(index=[7])])
def test_a_row_with_no_group_has_the_mean(rows):
    drawn = fitted("y ~ (1|a)").draws(5, predict=rows)
    assert drawn.expected.values[..., 0] == pytest.approx(drawn.mu.values)


@pytest.mark.parametrize("mu", [None, "student-t(3, 0, 10)"])
@pytest.mark.parametrize(
    ("data", "rows", "label"),
    [
        ({"sizes": 3, "means": [3.3, 4.6, 9.1], "ss_within": 2.9}, {"group": 3}, "3"),
        ({"source": {"A": [1, 2], "B": [5, 6, 8]}, "wide": True}, {"group": "B"}, "B"),
        (
            {
                "source": TABLE.assign(a=TABLE.a.astype(str) + ':"'),
                "group": ["a", "kind"],
                "response": "y",
            },
            {"kind": "v", "a": '2:"'},
            '"2:""":v',
        ),
    ],
)
def test_an_old_group_has_its_effect(data, rows, label, mu):
    result = vcgibbs.fit(**data, mu=mu, effects=True)
    found = result.predict(rows).iloc[0]
    for key in "lower", "median", "upper":
        assert found[key] == pytest.approx(result.effects[label][key], abs=0.08 * found.sd)


@pytest.mark.parametrize(
    ("stored", "asked"),
    [
        ([1, 2], ["2", "2.0", 2.0, " 2 ", "02", "2,0"]),
        (["1.0", "2.0"], [2, "2"]),
        (["0.25", "0.50"], [0.5, ".5", "0,5"]),
        (["a ", "b "], ["b"]),
        ([1, 100_000], ["1e+05"]),
        ([False, True], ["TRUE", "true", True]),
        (["2024-01-04", "2024-01-05"], [date(2024, 1, 5), pd.Timestamp("2024-01-05")]),
        (pd.to_datetime(["2024-01-04", "2024-01-05"]), ["2024-01-05", "2024-01-05T00:00:00"]),
    ],
)
def test_a_label_matches_however_it_is_stored(stored, asked):
    table = TABLE.assign(g=[stored[i % 2] for i in TABLE.a])
    for formula in "y ~ (1|g)", "y ~ factor(g) + (1|b)":
        result = vcgibbs.fit(table, formula=formula)
        own = result.draws(2, predict={"g": [stored[1]]}).expected.values
        for label in asked:
            assert (result.draws(2, predict={"g": [label]}).expected.values == own).all(), label


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.integers(-(10**20), 10**20), min_size=2, max_size=6, unique=True))
def test_different_numbers_stay_different_labels(numbers):
    numbers = list(dict.fromkeys([*numbers, numbers[0] + 1]))
    found = respelt("g", [f"{x}.0" for x in numbers], pl.Series(list(map(str, numbers[1:]))))
    assert found == [f"{numbers[0]}.0", *map(str, numbers[1:])]


def test_labels_that_the_data_tell_apart_are_not_guessed_between():
    known = pl.Series(["1", "01"])
    assert respelt("g", ["01", "1", "2"], known) == ["01", "1", "2"]
    with pytest.raises(vcgibbs.InputError, match="'01'"):
        respelt("g", ["1.0"], known)


@pytest.mark.parametrize("label", ["05/01/2024", "5 Jan 2024", "45296", "2024/01/05"])
def test_a_date_in_another_form_does_not_pass_for_a_new_level(label):
    known = pl.Series(["2024-01-05", "2024-05-01"])
    assert respelt("g", ["2025-01-01", "new"], known) == ["2025-01-01", "new"]
    with pytest.raises(vcgibbs.InputError, match=label):
        respelt("g", [label], known)


def test_an_empty_cell_of_a_lone_column_does_not_vanish(tmp_path):
    (rows := tmp_path / "rows.csv").write_text("a\n1\n\n2\n")
    with pytest.raises(vcgibbs.InputError, match="line 3"):
        fitted("y ~ (1|a)").predict(rows)


@pytest.mark.parametrize(
    ("rows", "named"),
    [
        (ROWS.drop(columns="x"), "no column 'x'"),
        (ROWS.assign(x=[1, None, 2, 3]), "line 2 .* 'x'"),
        (ROWS.assign(a=[1, 2, None, 3]), "line 3 .* 'a'"),
        (ROWS.assign(kind="z"), "'kind' .* 'z'"),
        (ROWS.assign(x="high"), "'x'.*'high'"),
        (ROWS[:0], "none"),
        ({"x": [1, 2, 3], "kind": ["u", "v"]}, "line 3 .* 'kind'"),
        ({"x": np.zeros(100_001), "kind": "u"}, "limit"),
        ({"x": 0, "kind": "u", "a": range(20_000)}, "limit"),
    ],
)
def test_a_row_that_cannot_be_predicted_is_named(rows, named):
    with pytest.raises(vcgibbs.InputError, match=named):
        fitted("y ~ poly(x, 2) + kind + (1|a/b)").predict(rows)


def test_a_cell_with_no_data_is_not_predicted_as_if_its_interaction_were_0():
    table = TABLE.assign(late=TABLE.a > 3, t=TABLE.x + 1e9)
    table = table[~(table.late & (table.kind == "w"))]
    result = vcgibbs.fit(table, formula="y ~ t + late * kind + (1|b)")
    assert result.draws(2, predict=table).sizes["row"] == len(table)
    with pytest.raises(vcgibbs.InputError, match=r"line 2 .*kind=w"):
        result.predict({"t": 1e9, "late": True, "kind": ["v", "w"]})


def test_what_is_not_known_is_nan_and_rows_keep_their_index():
    found = fitted("y | se(s) ~ x + (1|a)").predict(ROWS.drop(columns="s").set_axis([*"wxyz"]))
    assert list(found.index) == [*"wxyz"]
    assert list(found.columns[found.isna().any()]) == ["new_lower", "new_upper"]
    vague = {"between": "precision ~ gamma(0.001, 0.001)", "mu": "flat"}
    two = vcgibbs.fit(sizes=9, means=[1, 5], ss_within=16, **vague).predict({"group": [1, 3]})
    assert two.sd.isna().tolist() == [False, True]


def run(*arguments):
    found = CliRunner().invoke(main, ["fit", str(SLEEP), *map(str, arguments)])
    assert found.exit_code == 0, found.output
    return found.stdout


@pytest.mark.parametrize(
    "content",
    ["Subject\n308\n309.0\nnew\n", "Wanted\n\nnote;subject\na;308\n;309\nb;new\n;\n"],
)
def test_the_command_gives_what_the_library_does(content, tmp_path):
    (rows := tmp_path / "rows.csv").write_text(content)
    options = ["--group", "Subject", "--response", "Reaction", "--predict", rows]
    found = json.loads(run(*options, "--json", "--draws", tmp_path / "draws.csv"))["predictions"]
    own = vcgibbs.fit(SLEEP, "Subject", "Reaction").predict({"Subject": [308, 309, "new"]})
    assert pd.DataFrame(found)[own.columns].equals(own)
    assert [row["new_levels"] for row in found] == [[], [], ["group"]]
    assert has_mean(pd.read_csv(tmp_path / "draws.csv").filter(like="expected"), own["mean"].values)


def test_the_stated_errors_and_the_printed_digits_hold_from_seed_to_seed(tmp_path):
    (rows := tmp_path / "rows.csv").write_text("Subject\n308\nnew\n")
    options = ["--group", "Subject", "--response", "Reaction", "--predict", rows]
    runs = [json.loads(run(*options, "--json", "--seed", i))["predictions"] for i in range(12)]
    keys = ["mean", "sd", "lower", "median", "upper", "new_lower", "new_upper"]
    values = np.array([[[row[key] for key in keys] for row in each] for each in runs])
    errors = np.array([[row["errors"][key] for key in keys] for row in runs[0]])
    assert 0.6 < np.sqrt(np.mean(values.var(0, ddof=1) / (errors / 4) ** 2)) < 1.4
    printed = [line.split()[2:] for line in run(*options).splitlines() if line[:2] in ("0 ", "1 ")]
    for text, truth in zip(np.ravel(printed), values.mean(0).ravel(), strict=True):
        unit = 10.0 ** -len(text.partition(".")[2]) if "." in text else 10 ** text.endswith("0")
        assert abs(float(text) - truth) < 2 * unit
