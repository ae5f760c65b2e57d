"""The criteria on the order tell true from false, and only cases within the theorem count."""

import numpy as np
import pandas as pd
import pytest
from false_tables import change, claims_of, scaling, verdict_of

from vcgibbs.studies.scaling.fits import fit_laws

ENOUGH, NEEDED = "order-enough", "order-needed"


@pytest.fixture(scope="module")
def tables():
    return scaling.tables()


def statements(tables):
    return claims_of("scaling", tables).query("kind == 'statement'").verdict.tolist()


@pytest.mark.parametrize(
    ("time", "enough", "needed"),
    [
        (lambda rows: 2 + rows.paper_scale / 2, "holds", "holds"),
        (lambda rows: 30 + 7 * rows.paper_scale, "holds", "holds"),
        (lambda rows: 5, "holds", "fails"),
        (lambda rows: 20 * np.sqrt(rows.paper_scale), "holds", "fails"),
        (lambda rows: rows.paper_scale**1.5, "fails", "holds"),
        (lambda rows: rows.paper_scale**1.5 / 2, "fails", "holds"),
        (lambda rows: rows.K.astype(float) ** 0.1, "fails", "holds"),
        (lambda rows: np.log(rows.K.astype(float)), "fails", "holds"),
    ],
)
def test_each_remark_fails_on_its_own_side(tables, time, enough, needed):
    changed = scaling.with_times(time)(tables)
    assert verdict_of("scaling", changed, ENOUGH) == enough
    assert verdict_of("scaling", changed, NEEDED) == needed


def test_a_censored_case_refutes_nothing_and_is_not_forgotten(tables):
    capped = change("mixing_times", "K == 1e18 and J == 10", lower=2001, upper=np.nan)(tables)
    capped["fits"] = fit_laws(capped["mixing_times"], 0)
    claims = claims_of("scaling", capped)
    assert "fails" not in claims.verdict.tolist()
    assert verdict_of("scaling", capped, ENOUGH) == "unclear"
    assert verdict_of("scaling", capped, "law-slope") == "unclear"
    assert "censored" in claims.measured[claims.id == ENOUGH].item()


def test_a_censored_case_does_not_excuse_the_others(tables):
    steep = scaling.FALSEHOODS[ENOUGH](tables)
    capped = change("mixing_times", "J == 100", upper=np.nan)(steep)
    assert verdict_of("scaling", capped, ENOUGH) == "fails"


@pytest.mark.parametrize(
    "outside",
    [
        {"sampler": "mu_plus_b"},
        {"replicate": 2, "rho": 0.99},
        {"replicate": 2, "in_theorem": False, "rho": np.nan},
        {"J": "2+5+20", "in_theorem": False},
    ],
)
def test_slow_cases_outside_the_conditions_change_no_statement(tables, outside):
    times, curves = tables["mixing_times"], tables["tv_curves"]
    slow = scaling.timed(times, np.sqrt(times.K.astype(float))).assign(**outside)
    early = curves.assign(lower=0.0, upper=0.1, estimate=0.05, lower_box=0.0)
    early = early.assign(**{name: outside[name] for name in outside if name in curves})
    both = tables | {
        "mixing_times": pd.concat([times, slow], ignore_index=True),
        "tv_curves": pd.concat([curves, early], ignore_index=True),
    }
    assert statements(both) == ["holds"] * 5
    assert statements(tables | {"mixing_times": slow, "tv_curves": early}) == ["unclear"] * 5


def test_the_law_is_judged_for_large_k_and_says_from_which_k_it_serves(tables):
    early = change("mixing_times", "K == 1e6 and J == 5", law=lambda rows: rows.upper + 1.01)
    claim = claims_of("scaling", early(tables)).set_index("id").loc["law-guide"]
    assert claim.verdict == "holds" and "from K = 1e+08" in claim.measured
    missing = change("mixing_times", "K == 1e18 and J == 5", law=np.nan)
    assert verdict_of("scaling", missing(tables), "law-guide") == "fails"


def test_one_cell_shows_no_order(tables):
    cell = tables["mixing_times"].query("K == 1e12 and J == 10")
    one = tables | {"mixing_times": cell, "fits": fit_laws(cell, 0)}
    assert statements(one)[:3] == ["unclear"] * 3


def test_each_j_gets_its_own_slope(tables):
    times = tables["mixing_times"]
    exact = times.assign(lower=3 + times.sharp_scale, upper=5 + times.sharp_scale)
    fits = fit_laws(exact, 0).set_index(["law", "cells"]).sort_index()
    assert "K >= 1e4" not in fits.loc["paper"].index
    assert fits.loc["sharp"].slope.to_numpy() == pytest.approx(1)
    assert fits.loc["sharp"].intercept.to_numpy() == pytest.approx(4)
    for J in 5, 1000:
        slopes = fits.loc["paper", f"K >= 1e4, J = {J}"].slope.to_numpy()
        assert slopes == pytest.approx(np.log(J) / (2 * np.log(J / 2)))


def test_each_variance_ratio_is_judged_apart(tables):
    times = tables["mixing_times"]
    slow = scaling.timed(times, 30 + 7 * times.paper_scale).assign(ratio=0.5)
    for other, verdict in (slow, "holds"), (slow.assign(lower=5, upper=5), "fails"):
        both = tables | {"mixing_times": pd.concat([times, other], ignore_index=True)}
        assert verdict_of("scaling", both, NEEDED) == verdict
        assert verdict_of("scaling", both, ENOUGH) == "holds"
