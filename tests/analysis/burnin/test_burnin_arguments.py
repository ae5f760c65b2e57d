"""What `burnin` accepts, and the cause that it names for each thing that it refuses."""

import math

import numpy as np
import pytest
from support import ROOT, dyestuff_groups

import vcgibbs

DESIGN = {"groups": 10, "sizes": 4, "icc": 0.2}
FLAT = {"prior": (-0.5, 0, 0, 0, 0, np.inf)}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        *(({"epsilon": x}, "epsilon") for x in (9e-5, 1)),
        *(({"max_iterations": x}, "iterations") for x in (0, 10**6 + 1, math.inf, math.nan)),
        *(({"effort": x}, "effort") for x in (0.24, 1001)),
        ({"threads": 0}, "threads"),
        *(({name: None}, "needs all of") for name in DESIGN),
        *(({"icc": x}, "icc must") for x in (-0.1, 1)),
        *(({"groups": x}, "number of groups") for x in (0, 2e24, 10.5, "nan")),
        ({"groups": 1e20, "sizes": 1e6}, "limit of 1e24"),
        ({"groups": 3, "sizes": [2, 5]}, "too few"),
        ({"sizes": 1}, "at least 2 observations"),
        ({"sizes": [4, 2.5]}, "size must be a whole number"),
        *(({"sizes": x}, "5,000 sizes") for x in ([], [2] * 5001)),
        ({"source": "data.csv"}, "do not go with data"),
        *(
            ({name: "x"}, f"do not go with {name}")
            for name in ("formula", "beta", "group", "response", "where")
        ),
        ({"ess": 0}, "effective sample size"),
        *(({"se": x}, "standard error") for x in ({"mu": 1, "icc": 1e150}, {"mu": 1e-150})),
        ({"se": 0.5}, "dictionary"),
        ({"se": {"tau": 1}}, "'tau'.*between_variance"),
        ({"initial": [1, 2]}, "3 numbers"),
        ({"starts": "cold"}, "'cold'.*warm, stationary"),
        ({"starts": "collapsed"} | FLAT, "three_block cannot run.*never moves"),
        ({"sampler": "between_auxiliary+within+mu"} | FLAT, "cannot run.*half-t"),
        ({"sampler": [f"between+within{'+mu' * i}" for i in range(11)]}, "at most 10"),
        ({"sampler": lambda state: state}, "testing-a-sampler-of-your-own"),
    ],
)
def test_each_bad_argument_is_refused_with_its_cause(options, cause):
    with pytest.raises(vcgibbs.InputError, match=cause):
        vcgibbs.burnin(**DESIGN | options)


def test_initial_effects_must_be_one_for_each_group():
    with pytest.raises(vcgibbs.InputError, match="2 initial effects for the 6"):
        vcgibbs.burnin(dyestuff_groups(), initial={"effects": [1, 2], "mu": 0})


def test_an_epsilon_too_small_for_the_partners_is_refused():
    pastes = {"source": ROOT / "config/data/pastes.csv", "formula": "strength ~ (1|batch/cask)"}
    with pytest.raises(vcgibbs.InputError, match=r"exact only to within .* at least"):
        vcgibbs.burnin(**pastes, epsilon=1e-4)


@pytest.mark.parametrize(
    "limits",
    [
        {"epsilon": 1e-4, "max_iterations": 1, "effort": 0.25, "threads": 1},
        {"epsilon": 0.999, "max_iterations": 10**6, "effort": 1000, "threads": 64},
        {"groups": 10_000, "sizes": np.arange(5000) + 1, "icc": 0},
    ],
)
def test_the_limits_themselves_are_accepted(limits):
    result = vcgibbs.burnin(**DESIGN | limits, sampler="three_block", starts="stationary")
    assert result.burnin == 0
    with pytest.raises(vcgibbs.InputError, match="no chain was measured"):
        result.plot()


def test_a_designs_data_have_the_expected_sums_of_squares():
    data = vcgibbs.burnin(groups="1e3", sizes=[4], icc=0.2, starts="stationary").as_dict()["data"]
    assert (data["groups"], data["observations"]) == (1000, 4000)
    expected = 3000 * 0.8, 999 * (0.8 + 4 * 0.2)
    assert (data["ss_within"], data["ss_between"]) == pytest.approx(expected)
