"""How every result describes its data and its prior, from made-up descriptions."""

import pytest
from described import ONE_FACTOR, factor, flat

from vcgibbs.analysis import text

SEVERAL = ONE_FACTOR | {
    "data": {"groups": 3, "observations": 4500, "dropped": 1234},
    "columns": {"group": ["a", "b", "c"], "response": ["y"], "where": ["site=N", "day=2"]},
    "formula": "y ~ x + z + (1|a) + (1|b) + (1|c)",
    "factors": {
        "a": factor("pqr", 3, crossed_with="c"),
        "b": factor("abcdwxyz", 1500, nested_in="a", crossed_with="c"),
        "c": factor("uv", 2, crossed_with="ab"),
    },
    "laws": {
        "between_variance[a]": "sd ~ half-t(3, 1.23456789012)",
        "between_variance[of_variance_4]": "sd ~ flat",
        "within_variance": "precision ~ gamma(3, 7)",
        "mu": "flat",
        "beta[x]": "normal(0, sd=2)",
        "beta[z]": "normal(0, sd=2)",
    },
    "default_laws": ["between_variance[a]", "mu"],
    "notes": ["A note."],
    "warnings": ["Beware."],
}


@pytest.mark.parametrize(
    ("described", "facts"),
    [
        (ONE_FACTOR, ["34,567 observations", "1,200 groups", "y by lot", "a, b", "sd ~ flat"]),
        (SEVERAL, ["4,500", "1,234", SEVERAL["formula"], "site=N", "day=2", "A note.", "Beware."]),
        (SEVERAL, ["1,500 levels", "nested in a", "crossed with c", "gamma(3, 7)", "sd=2"]),
        (ONE_FACTOR | {"design": {"sizes": [2, 1100], "icc": 0.125}}, ["1,100", "0.125"]),
        (ONE_FACTOR | {"design": {"sizes": range(2, 1101), "icc": 0.5}}, ["2 to 1,100"]),
    ],
)
def test_the_setting_has_every_fact_of_the_data_and_the_prior(described, facts):
    assert [fact for fact in facts if fact not in flat(text.setting(described))] == []


def test_only_the_laws_that_are_defaults_are_called_so():
    marked = [line for line in text.setting(SEVERAL).splitlines() if "default" in line]
    assert len(marked) == 2 and "half-t" in marked[0] and "mu" in marked[1]


@pytest.mark.parametrize(
    ("factors", "advised"),
    [
        ({"a": ("", "b"), "b": ("", "a")}, ["(1|a/b)"]),
        ({"a": ("", ""), "b": ("a", "")}, []),
        ({"a": ("", "b"), "b": ("", "a"), "cell": ("ab", "")}, []),
        ({"a": ("", ["b:c"]), "b:c": ("", "a")}, []),
        ({"a:c": ("", "b"), "b": ("", ["a:c"])}, []),
        ({"a": ("", ""), "b": ("a", "c"), "c": ("a", "b")}, ["(1|b/c)"]),
    ],
)
def test_nesting_is_suggested_unless_the_crossing_is_plainly_meant(factors, advised):
    described = SEVERAL | {"factors": {x: factor("pq", 2, *how) for x, how in factors.items()}}
    assert [word for word in text.setting(described).split() if "/" in word] == advised


def test_coefficients_share_a_row_only_if_nothing_tells_them_apart():
    same = {"beta[x]": "flat", "beta[z]": "flat"}
    for change in {"laws": same | {"beta[z]": "normal(0, sd=2)"}}, {"default_laws": ["beta[z]"]}:
        said = text.setting(ONE_FACTOR | {"laws": same} | change)
        assert "beta[x]" in said and "beta[z]" in said


def test_a_title_has_the_model_and_the_priors_and_stays_short():
    assert all(x in text.title(ONE_FACTOR) for x in ("y by lot", "34,567", "sd ~ flat"))
    many = {f"beta[x{i}]": f"normal({i}, sd=2)" for i in range(500)}
    assert len(text.title(SEVERAL | {"laws": many, "formula": "y ~ " + "x + " * 500})) < 1500


def test_control_characters_are_kept_from_the_terminal():
    escape = "a\x1b[0m"
    for said in (
        text.paragraph(escape),
        text.table([[escape, "1"]], ["", escape]),
        text.title(SEVERAL | {"formula": escape}),
        text.setting(ONE_FACTOR | {"some_labels": [escape]}),
    ):
        assert "[0m" in said and "\x1b" not in said


def test_a_table_keeps_its_cells_as_they_are_written():
    assert text.table([["1.50", "007"]], ["p", "q"]).split()[-2:] == ["1.50", "007"]
