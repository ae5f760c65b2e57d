import re

import numpy as np
import pytest
from support import BUGS, QUICK, dyestuff_groups, two_mode_fit

import vcgibbs
from vcgibbs.analysis.burnin.causes import two_modes

DYESTUFF = dyestuff_groups()


def test_the_causes_named_are_the_true_ones():
    def causes(**options):
        return " ".join(vcgibbs.burnin(**QUICK | {"epsilon": 0.1} | options).causes)

    bugs = causes(source=DYESTUFF, prior=BUGS, starts=["zeros", "data"])
    assert "may be near zero" in bugs
    assert "The start zeros" in bugs
    known = causes(groups=10**6, sizes=4, icc=0.1, starts="data")
    assert "near zero" not in known
    assert "hold each other back" in known
    far = {"between_variance": 1, "within_variance": 0.5, "mu": 1e40}
    merely_far = causes(groups=100, sizes=10, icc=0.5, initial=far)
    assert "initial puts mu" in merely_far and "variance" not in merely_far
    precise = causes(groups=100, sizes=100, icc=0.5, sampler="mu_plus_b", starts="warm")
    assert "moves mu in small steps" in precise
    assert re.search(r"start data puts the between-group variance \d+ posterior", known)
    assert causes(source=DYESTUFF, starts="data", max_iterations=2, between="half-t(3, 1e4)") == ""


def test_two_modes_are_blamed_only_if_there_are_two():
    def causes(result):
        return " ".join(two_modes(result.problem.posterior))

    result = two_mode_fit(40, 14.5)
    share = float(re.search(r"larger between-group variance holds (\S+)%", causes(result))[1]) / 100
    seen = float((result.draws(100_000, 1).mu > 5).mean())
    assert seen == pytest.approx(share, abs=4 * np.sqrt(share / 100_000) + share / 20)
    in_conflict = two_mode_fit(1000, 14.5)
    assert in_conflict.problem.warnings
    assert "modes" not in causes(in_conflict) + causes(vcgibbs.fit(DYESTUFF, prior=BUGS))
