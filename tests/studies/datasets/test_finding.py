"""The report's opening sentences follow their tables."""

from math import nan

import pandas as pd
import pytest

from vcgibbs.studies.datasets import finding as real_data


def on_real_data(zeros, data, interweaved=9):
    names = {"dataset": "d", "prior": "p"}
    starts = pd.DataFrame([zeros, data], columns=["lower", "upper"])
    worst = pd.DataFrame([starts.max(skipna=False)]).assign(interweaved=interweaved, **names)
    bounds = pd.DataFrame(columns=["source", "iterations"])
    return real_data.finding(worst, starts.assign(start=["zeros", "data"], **names), bounds)


@pytest.mark.parametrize("zeros", [(400, 500), (400, nan)])
def test_a_start_that_is_surely_the_slowest_is_named(zeros):
    words = on_real_data(zeros, data=(10, 20))
    assert "zeros start" in words and "10 to 20" in words
    assert "at most 9 " in words


@pytest.mark.parametrize("data", [(10, 450), (10, nan)])
def test_what_the_brackets_leave_open_is_not_said(data):
    words = on_real_data((400, 500), data, interweaved=nan)
    assert "zeros start" not in words and "Interweaving" not in words
