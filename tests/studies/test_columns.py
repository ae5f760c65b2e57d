"""Each kind of column passes what chance does, and fails what it does not."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vcgibbs.distance.bracket import Bracket
from vcgibbs.studies import columns

NONE = np.nan


def agree(column, first, second, names=None):
    first = pd.DataFrame(first)
    second = pd.DataFrame(second, index=first.index)
    found = column.check(first, second, names or list(first))
    assert (found == column.check(second, first, names or list(first))).all(), "the order matters"
    return found.tolist()


def test_near_allows_a_share_of_the_smaller_value_and_an_amount():
    fresh, reference = [224.9, 225.1, 177, NONE, NONE], [200] * 4 + [NONE]
    found = agree(columns.near(relative=0.1, absolute=5), {"x": fresh}, {"x": reference})
    assert found == [True, False, False, False, True]


BRACKETS = [
    ((22, 31), (20, 30), True),
    ((31, 40), (20, 30), True),  # a whole iteration apart
    ((33, 40), (20, 30), False),
    ((20, None), (20, 30), False),  # a lost end
    ((20, 9999), (20, 30), False),  # they overlap, but one says nothing
    ((1, 310), (300, 310), False),
    ((6, 7), (7, 7), True),
    ((500, None), (400, None), True),
    ((1, None), (400, None), False),
]


@pytest.mark.parametrize(("first", "second", "agreed"), BRACKETS)
def test_brackets_must_meet_and_have_the_same_ends_and_like_widths(first, second, agreed):
    numbers = [{"a": [low], "b": [high]} for low, high in (first, second)]
    assert agree(columns.bracket(), *numbers) == [agreed]
    words = [{"a": [Bracket(*ends).text()]} for ends in (first, second)]
    assert agree(columns.bracket_in_words(), *words) == [agreed]


def test_a_case_that_was_not_run_matches_only_another():
    found = agree(columns.bracket(), {"a": [NONE, NONE], "b": NONE}, {"a": [NONE, 3], "b": NONE})
    assert found == [True, False]


def test_an_estimate_must_lie_in_its_own_interval():
    fresh = {"x": [1.05, 2, NONE], "low": 0.9, "high": 1.1}
    found = agree(columns.interval(slack=0.01), fresh, {"x": 1, "low": 0.9, "high": 1.1})
    assert found == [True, False, False]


def test_two_means_of_one_law_agree_and_a_shift_or_a_swollen_error_does_not(rng):
    first, second = (
        pd.DataFrame({"x": draws.mean(axis=1), "se": draws.std(axis=1) / 10})
        for draws in rng.normal(size=(2, 2000, 100))
    )
    assert all(agree(columns.estimate(), first, second))
    assert not any(agree(columns.estimate(), first.assign(x=first.x + 1.5), second))
    assert not any(agree(columns.estimate(), first.assign(se=1), second))


@given(st.integers(1, 2000), st.integers(1, 2000), st.integers(0, 2**32))
def test_counts_with_the_same_chances_agree(m, n, seed):
    rng = np.random.default_rng(seed)
    chances = rng.beta(0.5, 0.5, 50)
    first, second = ({"x": rng.binomial(size, chances), "n": size} for size in (m, n))
    assert all(agree(columns.count(of="n"), first, second, ["x"]))
    first, second = (each | {"x": each["x"] / each["n"]} for each in (first, second))
    assert all(agree(columns.share(of="n"), first, second, ["x"]))


def test_counts_fail_in_one_row_or_by_a_little_in_all():
    count, reference = columns.count(of="n"), {"x": 950, "n": 1000}
    assert agree(count, {"x": [940, 800, 1001], "n": 1000}, reference, ["x"]) == [1, 0, 0]
    assert not any(agree(count, {"x": [930] * 50, "n": 1000}, reference, ["x"]))
    assert not any(agree(count, {"x": [4] * 20, "n": 4}, {"x": 0, "n": 4}, ["x"]))


def test_a_p_value_may_be_any_but_a_tiny_one():
    found = agree(columns.p_value(), {"p": [0.001, 1, 1e-12, 2, NONE]}, {"p": 0.5})
    assert found == [True, True, False, False, False]


def test_rows_of_another_kind_have_their_own_rule():
    column = columns.except_in(columns.near(relative=0.1), {"kind == 'proved'": columns.exact()})
    kinds = {"kind": ["sampled", "proved"]}
    assert agree(column, kinds | {"x": 101}, kinds | {"x": 100}, ["x"]) == [True, False]
