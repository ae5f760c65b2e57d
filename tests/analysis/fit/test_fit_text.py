"""What a fit prints: every digit is right, and what is missing is explained."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import vcgibbs
from vcgibbs.analysis.fit.text import figures, fit_text, headings


def printed(centre, sd, by_quadrature, errors=None):
    ends = {"lower": centre - 1.96 * sd, "upper": centre + 1.96 * sd}
    summary = {"mean": centre, "sd": sd, "median": centre, **ends}
    summary |= {"q025": ends["lower"], "q975": ends["upper"]}
    texts = figures(summary, 0.95, by_quadrature, errors)
    return summary, dict(zip(headings(0.95), map(Decimal, texts), strict=True))


def last_digit(number):
    return 10.0 ** number.normalize().as_tuple().exponent


@given(st.floats(-1e9, 1e9), st.floats(-3, 9), st.booleans())
def test_printed_figures_are_close_and_tell_the_quantiles_apart(centre, log_sd, by_quadrature):
    summary, shown = printed(centre, 10**log_sd, by_quadrature)
    assert shown["lower"] < shown["median"] < shown["upper"]
    for key, number in shown.items():
        assert float(number) == pytest.approx(summary[key], abs=summary["sd"] / 10)


@pytest.mark.parametrize("error", [0.004, 0.03, 0.26, 2.0])
def test_no_digit_of_a_moment_is_finer_than_its_error(error):
    _, shown = printed(31.41592, 14.54812, False, {"mean": error, "sd": error})
    assert min(last_digit(shown["mean"]), last_digit(shown["sd"])) > error


def small_fit(groups, **options):
    rng, labels = np.random.default_rng(0), np.arange(20) % groups
    table = pd.DataFrame({"g": labels, "x": rng.normal(size=20), "y": rng.normal(size=20)})
    return vcgibbs.fit(table, formula="y ~ x + (1|g)", **options)


def test_a_moment_that_is_missing_is_explained():
    none = small_fit(2, between="half-cauchy(1)")
    assert "has no posterior mean" in " ".join(str(none).split())
    unknown = small_fit(2, between="half-t(0.9, 1)", mu="normal(0, sd=1e12)")
    assert unknown.posterior["between_variance"].mean is None
    assert "between_variance" in unknown.as_dict()["unknown_moments"]
    assert "to be computed" in " ".join(str(unknown).split())


def test_effects_that_are_not_shown_are_counted():
    result = small_fit(7, effects=True).as_dict()
    assert "all 7 effects" in fit_text(result, most_effects=2)
    assert "all 7 effects" not in fit_text(result)


def test_an_estimated_median_is_not_printed_to_more_digits_than_it_has():
    assert last_digit(printed(52.35561, 2.94123, False)[1]["median"]) >= 0.001
