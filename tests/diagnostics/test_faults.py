"""How wrong draws are described."""

import numpy as np
import pytest
from diagnostics.laws import GRID, NORMAL, known, law_of, spread_over
from scipy import stats

from vcgibbs.diagnostics import faults
from vcgibbs.diagnostics.audit import Judgement

LAWS = known(
    **dict.fromkeys(["between_variance", "within_variance", "mu"], law_of()),
    joint=law_of(kind="joint"),
)
RIGHT = spread_over(0, 1).reshape(2, -1)


def judged(off=(), far=0.0, verdict="inconsistent", **values):
    """Each chain begins with three wild draws, which are not judged."""
    values = {
        x: np.pad(np.atleast_2d(v), ((0, 0), (3, 0)), constant_values=-99)
        for x, v in values.items()
    }
    return Judgement(verdict, 3, values, off or tuple(zip(values)), far=far)


def cause(*arguments, **values):
    return faults.likely_cause(LAWS, judged(*arguments, **values))


def test_the_probability_that_was_not_visited_is_given_on_its_own_side():
    found = faults.findings(LAWS, judged(mu=spread_over(0.3, 0.9)))["mu"]
    assert (found.unvisited_below, found.unvisited_above) == pytest.approx((0.3, 0.1), abs=1e-3)


@pytest.mark.parametrize("ranks", [[0.1, 0.15, 0.6], [0.5, 0.9, 0.95]])
def test_the_kolmogorov_distance_is_scipys(ranks):
    assert faults.kolmogorov(np.array(ranks)) == pytest.approx(stats.kstest(ranks, "uniform")[0])


@pytest.mark.parametrize(
    ("low", "high", "within", "sinks"),
    [
        (-30, 5, 7, True),
        (2, 9, 7, False),
        (-30, -29, 7, False),  # as low, but in other units
        (-30, 5, 30, False),  # the within-group variance is too large, so a factor is missing
    ],
)
def test_a_variance_sinks_if_it_ranges_far_below_the_posterior(low, high, within, sinks):
    values = {"between_variance": np.linspace(low, high, 100), "mu": np.full(100, 7)}
    values["within_variance"] = np.full(100, within)
    assert faults.collapsed(LAWS, judged(**values)) == ["between_variance"] * sinks
    assert faults.collapsed(LAWS, judged(verdict="consistent", **values)) == []


@pytest.mark.parametrize("side", [1, -1])
def test_a_tail_is_not_visited_if_the_draws_lack_it_and_are_otherwise_right(side):
    assert cause(mu=7 + side * (spread_over(0.3, 1) - 7)) == "region_not_visited"
    assert cause(mu=7 + side * (spread_over(0.3, 0.75) - 7)) != "region_not_visited"


@pytest.mark.parametrize(
    ("chains", "said"),
    [
        (7 + 2 * (RIGHT - 7), "other_model"),
        (7 + 0.1 * (RIGHT - 7), "not_arrived"),  # trapped
        (20 + 0.1 * (RIGHT - 7), "other_model"),  # as narrow, but outside the posterior's range
        (RIGHT + np.array([[-6], [6]]), "not_arrived"),  # apart
        (RIGHT + np.linspace(-9, 9, 500), "not_arrived"),  # drifting
    ],
)
def test_only_chains_that_have_settled_are_said_to_be_of_another_model(chains, said):
    assert cause(mu=chains) == said


def test_the_cause_is_read_from_the_parameter_that_is_furthest_off():
    settled, drifting = 7 + 2 * (RIGHT - 7), np.sort(RIGHT)
    assert cause(mu=settled, within_variance=drifting, joint=drifting + 9) == "other_model"
    assert cause(mu=RIGHT, within_variance=np.sort(settled)) == "not_arrived"
    assert cause((("joint",),), mu=np.sort(settled), joint=RIGHT + 0.1) == "other_model"


def test_impossible_draws_are_the_cause_only_if_little_else_is_wrong():
    assert cause((), 0.01, mu=RIGHT) == "impossible_draws"
    assert cause((), 0.3, mu=RIGHT) == cause((), 0.01, mu=7 + 3 * (RIGHT - 7)) == "other_model"
    pair = (("mu", "within_variance"),)
    assert cause(pair, 0.01, mu=RIGHT, within_variance=RIGHT) == "impossible_draws"
    assert cause(pair, 0.01, mu=RIGHT, within_variance=14 - RIGHT) == "other_model"


def test_findings_are_of_the_kept_draws_and_of_the_worst_effect():
    kept = 5.5 + 0.5 * (GRID[50::100] - 7)
    wrong, right = (np.r_[np.full(9, 1e3), x][None] for x in (kept, GRID[50::100]))
    laws = known(x=law_of(), good=law_of(kind="effect"), bad=law_of(kind="effect"))
    judgement = Judgement("", 9, {"x": wrong, "bad": wrong, "good": right}, (("x",),))
    found = faults.findings(laws, judgement)
    error = stats.kstest(kept, NORMAL.cdf).statistic
    assert list(found) == ["x", "bad"] and not found["bad"].off
    x = found["x"]
    assert x.off and (x.shift, x.spread, x.error) == pytest.approx((-0.5, 0.5, error), abs=0.01)


def test_dependences_come_worst_first():
    laws = known(x=law_of(), y=law_of(), z=law_of(GRID[::-1]))
    values = {"x": [0, 8, 8, 8, 6], "y": [0, 8, 8, 6, 6], "z": [9, 8, 8, 6, 8]}
    values = {name: np.array([each]) for name, each in values.items()}
    found = faults.dependences(laws, Judgement("", 1, values, (("x", "y"), ("x",), ("x", "z"))))
    assert [(each.parameters, each.frequency, each.probability) for each in found] == [
        (("x", "z"), 0.5, 0),
        (("x", "y"), 0.75, 1),
    ]
