"""What is said when a prior is far from the data, as when a precision is given for a variance."""

import numpy as np
import pandas as pd
import pytest
from support import BUGS, ROOT

from vcgibbs.errors import InputError
from vcgibbs.model.data import balanced
from vcgibbs.problem.posing import pose, read_problem

# Their mean is 1527.5, and their sds are about 42 between groups and 50 within.
DYESTUFF = pd.read_csv(ROOT / "config/data/dyestuff.csv"), "batch", "yield"
PASTES = pd.read_csv(ROOT / "config/data/pastes.csv")
PASTES["x"] = np.random.default_rng(3).normal(100, 1, size=60)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ({"within": "variance ~ inverse-gamma(3, 5000)", "mu": "normal(1500, sd=100)"}, []),
        ({"within": "variance ~ inverse-gamma(3, 1e6)"}, ["within", "far", "above"]),
        ({"within": "variance ~ inverse-gamma(3, 1)"}, ["within", "far", "below"]),
        ({"within": "variance ~ inverse-gamma(0.001, 0.001)"}, []),
        ({"between": "variance ~ inverse-gamma(0.001, 1e8)"}, ["between", "far", "above"]),
        ({"between": "sd ~ uniform(0, 10)"}, ["between", "cuts off"]),
        ({"between": "sd ~ uniform(200, 1000)"}, ["between", "cuts off"]),
        ({"between": "sd ~ uniform(0, 100)"}, []),
        ({"mu": "normal(0, sd=100)"}, ["mu", "far"]),
        ({"mu": "normal(3000, sd=100)"}, ["mu", "far"]),
    ],
    ids=str,
)
def test_a_prior_that_misses_the_data_is_named_and_no_other(words, said):
    warnings = read_problem(*DYESTUFF, **words).warnings
    assert len(warnings) == bool(said)
    assert all(word in warnings[0] for word in said)


def test_a_small_prior_is_not_far_from_a_variance_that_may_be_zero():
    no_effect = ROOT / "config/data/dyestuff2.csv", "batch", "yield"
    assert read_problem(*no_effect, between="sd ~ half-normal(0.0001)").warnings == []


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ({"beta": "x ~ normal(50, sd=1)"}, "beta[x]"),
        ({"between": "variance(batch) ~ inverse-gamma(2, 1e5)"}, "between-batch"),
        ({"within": "sd ~ uniform(0, 0.5)"}, "within-group"),
        ({"mu": "centred ~ normal(0, sd=1)"}, "mu"),
        ({"mu": "centred ~ normal(60, sd=1)"}, None),  # though the line is far from 60 at x = 0
        ({"mu": "centred ~ student-t(1, 0, 1)"}, None),  # a heavy tail reaches the data
    ],
    ids=str,
)
def test_with_a_formula_it_is_named_by_its_term(words, said):
    warnings = read_problem(PASTES, formula="strength ~ x + (1|batch/cask)", **words).warnings
    assert [said in each for each in warnings] == [True] * bool(said)


def test_a_posterior_that_cannot_be_found_is_explained_by_the_conflict():
    with pytest.raises(InputError, match=r"double precision.*between-group sd is far"):
        read_problem(*DYESTUFF, between="variance ~ inverse-gamma(2, 1e305)")


def test_vague_priors_get_no_warning_unless_their_floor_is_above_the_data():
    for law in "sd ~ uniform(0, 1e9)", "half-cauchy(1e6)", "half-cauchy(1)", "sd ~ flat":
        assert read_problem(*DYESTUFF, prior=BUGS, between=law, within=law).warnings == []
    assert len(pose(balanced(6, 5, 1e-8, 1e-8), BUGS).warnings) == 2


@pytest.mark.parametrize(("origin", "printed"), [(0, " 0,"), (1e9 + 0.25, " 1000000000.25,")])
def test_a_warning_has_the_digits_that_the_data_give(origin, printed):
    data = {"sizes": 5, "means": origin + np.linspace(-1.7, 1.7, 40), "ss_within": 160}
    (warning,) = read_problem(**data, mu=f"normal({origin + 20}, sd=1)").warnings
    assert printed in warning
