"""When a prior is said to be far from the data, against SciPy's quantiles."""

import math

import pytest
from scipy import stats

from vcgibbs.model.design import CoefficientLaw
from vcgibbs.model.interface import Summary
from vcgibbs.model.parameters import ONE_WAY
from vcgibbs.model.prior import ON_SD, VarianceLaw
from vcgibbs.problem.conflicts import allows, conflicts, may_be_zero

BETWEEN, _, MU = ONE_WAY
GAMMA, BOX = VarianceLaw(3, 700), VarianceLaw(ON_SD, 0, low=9, high=4900)
LOW, HIGH = stats.invgamma(3, scale=700).ppf([0.0005, 0.9995]) ** 0.5  # 7.62 and 68.4


def said(parameter, law, lower, median, upper):
    seen = Summary(None, None, math.nan, median, math.nan, lower, upper)
    return " ".join(conflicts([parameter], {parameter.name: law}, {"between_sd": seen, "mu": seen}))


def test_an_sd_may_be_zero_if_its_interval_reaches_a_tenth_of_its_median():
    found = [may_be_zero(Summary(9, 9, low, 30, 80, 20, 40)) for low in (2.9, 3.1)]
    assert found == [True, False]


@pytest.mark.parametrize(
    ("seen", "words"),
    [
        ((2, 4, 1.01 * LOW), None),
        ((2, 4, 7.5), "above 7.62, and the data put it at 2 to 7.5"),
        ((0.39, 4, 7.5), "above 7.62, and the data put it at 0 to 7.5"),
        ((0.99 * HIGH, 90, 123), None),
        ((69, 680, 789), "below 68.4, and the data put it at 69 to 789"),
        ((69, 700, 789), None),  # an interval that may as well reach 0
    ],
)
def test_a_variances_prior_must_reach_the_datas_interval(seen, words):
    sentence = (
        f"The prior of the between-group sd is far from the data: it is almost all {words}. "
        "Check its units, and that no precision was given for a scale."
    )
    assert said(BETWEEN, GAMMA, *seen) == (sentence if words else "")


def test_a_vague_prior_is_far_only_from_what_lies_under_its_scale():
    floor = stats.invgamma(1, scale=0.2).ppf(0.0005) ** 0.5
    for law in VarianceLaw(0.001, 0.2), VarianceLaw(0, 0.2):
        assert f"above {floor:.3g}," in said(BETWEEN, law, 0.05, 0.1, 0.99 * floor)
        assert not said(BETWEEN, law, 0.05, 0.1, 1.01 * floor) + said(BETWEEN, law, 1e9, 2e9, 3e9)


@pytest.mark.parametrize(("median", "cut"), [(2.9, True), (3.1, False), (69, False), (71, True)])
def test_limits_cut_off_the_data_if_they_leave_out_its_median(median, cut):
    assert said(BETWEEN, BOX, median - 2, median, 88) == cut * (
        "The prior of the between-group sd cuts off the data: it allows 3 to 70, and the data put "
        f"it at {median - 2:g} to 88. That limit shapes the posterior."
    )


@pytest.mark.parametrize("side", [-1, 1])
@pytest.mark.parametrize(
    ("freedom", "law"), [(math.inf, stats.norm(50, 3)), (4, stats.t(4, 50, 3))]
)
def test_a_coefficients_prior_must_reach_the_nearer_end_of_the_interval(freedom, law, side):
    prior, reach = CoefficientLaw(50, 9, freedom), law.isf(0.0005) - 50
    for share, far in (0.99, False), (1.01, True):
        end = 50 + side * share * reach
        assert bool(said(MU, prior, *sorted(end + side * x for x in (0, 2, 5)))) == far
        assert allows(prior, end) != far


@pytest.mark.parametrize(("freedom", "word"), [(math.inf, "sd"), (4, "scale")])
def test_a_far_coefficient_is_placed_in_the_priors_own_units(freedom, word):
    assert said(MU, CoefficientLaw(50.125, 9, freedom), -60, -40.2468, -20) == (
        f"The prior of mu is far from the data: it has mean 50.125 and {word} 3, and the data put "
        f"mu at -40.2, 30 such {word} away. Check its units, and that no precision was given for "
        "its variance."
    )


@pytest.mark.parametrize(("law", "low", "high"), [(GAMMA, LOW**2, HIGH**2), (BOX, 90, 490)])
def test_an_estimate_needs_no_second_look_if_it_is_well_inside_the_prior(law, low, high):
    estimates = 0.99 * low, 1.01 * low, 0.99 * high, 1.01 * high
    assert [allows(law, x) for x in estimates] == [False, True, True, False]
