"""What `burnin` accepts, and the message for each thing that it refuses."""

import math

import numpy as np
import pytest
from support import BUGS, DYESTUFF

import vcgibbs
from vcgibbs.analysis.burnin.command import _check
from vcgibbs.diagnostics.precision import check_request
from vcgibbs.problem.posing import pose
from vcgibbs.problem.record import named_initial
from vcgibbs.problem.without_data import design_data

DESIGN = {"groups": 10, "sizes": 4, "icc": 0.2}
CAP = "the cap on iterations must be from 1 to 1,000,000"
RANGE = "an effective sample size or standard error must be from 1e-150 to 1e150"
ALL = "a design without data needs all of groups, sizes and icc"
NAMES = "between_variance, within_variance, between_sd, within_sd, mu, icc"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"epsilon": 9e-5}, "epsilon must be at least 0.0001 and below 1, not 9e-05"),
        ({"epsilon": 1}, "epsilon must be at least 0.0001 and below 1, not 1"),
        *(({"max_iterations": x}, CAP) for x in (0, 10**6 + 1, math.inf, math.nan)),
        ({"effort": 0.24}, "effort must be from 0.25 to 1000, not 0.24"),
        ({"effort": 1001}, "effort must be from 0.25 to 1000, not 1001"),
        ({"threads": 0}, "threads must be at least 1, not 0"),
        *(({name: None}, ALL) for name in DESIGN),
        ({"icc": -0.1}, "icc must be at least 0 and below 1, not -0.1"),
        ({"icc": 1}, "icc must be at least 0 and below 1, not 1"),
        ({"groups": 0}, "the number of groups must be a whole number from 1 to 1e24, not 0"),
        ({"groups": 2e24}, "the number of groups must be a whole number from 1 to 1e24, not 2e+24"),
        ({"sizes": [4, 2.5]}, "a group's size must be a whole number from 1 to 1e24, not 2.5"),
        ({"sizes": []}, "a design must list from 1 to 5,000 sizes"),
        ({"sizes": [2] * 5001}, "a design must list from 1 to 5,000 sizes"),
        *(
            ({name: "x"}, f"groups and icc describe a design, and do not go with {name}")
            for name in ("formula", "beta", "group", "response", "where")
        ),
        ({"ess": 0}, RANGE),
        ({"se": {"mu": 1, "icc": 1e150}}, RANGE),
        ({"se": {"mu": 1e-150}}, RANGE),
        ({"se": 0.5}, "se is a dictionary by parameter, such as {'mu': 0.5}"),
        ({"se": {"tau": 1}}, f"no parameter 'tau'; choose from {NAMES}"),
        (
            {"initial": [1, 2]},
            "the initial values are 3 numbers: between_variance, within_variance, mu",
        ),
        (
            {"sampler": [f"between+within{'+mu' * i}" for i in range(11)]},
            "at most 10 samplers can be measured at once",
        ),
    ],
)
def test_each_bad_argument_has_its_message(options, message):
    with pytest.raises(vcgibbs.InputError) as caught:
        vcgibbs.burnin(**DESIGN | options)
    assert str(caught.value) == message


def test_the_limits_themselves_are_accepted():
    _check(1e-4, 1, 0.25, 1)
    _check(0.999, 10**6, 1000, 64)
    problem = pose(DYESTUFF, BUGS)
    check_request(problem.posterior, 1.1e-150, {"icc": 0.9e150})
    assert named_initial(problem, [3, 5, 7]) == {
        "between_variance": 3,
        "within_variance": 5,
        "mu": 7,
    }
    assert design_data(10_000, np.arange(5000) + 1, 0, {}).observations == 5000 * 5001


def test_a_designs_data_have_the_expected_sums_of_squares():
    unused = {"source": None, "no_header": False, "where": (), "other": []}
    data = design_data("1e3", [4], 0.2, unused)
    assert (data.groups, data.observations, data.ybar) == (1000, 4000, 0)
    assert (data.ss_within, data.ss_between) == pytest.approx((3000 * 0.8, 999 * (0.8 + 4 * 0.2)))
