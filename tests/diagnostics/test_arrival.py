import math

import numpy as np
import pytest
from diagnostics.cases import CASES, exact, reference
from diagnostics.laws import known, law_of
from scipy import stats

from vcgibbs.diagnostics import arrival
from vcgibbs.diagnostics.arrival import density_tail, distance_bounds
from vcgibbs.diagnostics.audit import judge_draws
from vcgibbs.diagnostics.faults import findings
from vcgibbs.diagnostics.quantities import DENSITY, quantities


def values_of(case, draws):
    found = quantities(reference(case).posterior, draws, {}, {})
    return {name: each.values for name, each in found.items()}


@pytest.mark.parametrize("case", CASES)
def test_the_densitys_tail_is_not_understated_past_the_exact_draws(case):
    densities = values_of(case, exact(case, 1, 400_000, seed=1))[DENSITY]
    tails = density_tail(reference(case).laws[DENSITY], densities, 3)
    for level in 1e-4, 1e-5, 1e-6:
        assert (tails <= level).sum() <= stats.poisson.isf(1e-4, 1.5 * level * tails.size)


def test_nor_is_it_much_overstated_for_a_normal_posterior():
    law = reference("normal").laws[DENSITY]
    ratio = density_tail(law, law.ordered[-1:] - 30, 3) / stats.chi2.sf(60, 3)
    assert 1 < ratio < 100


def test_a_known_shift_is_measured_bounded_and_within_what_could_hide():
    normal, shifts = reference("normal"), np.array([3, 1, 0.5, 0])
    draws = exact("normal", 5000, 4)
    sd = draws[..., 2].std()
    draws[..., 2] += sd * shifts
    distances = 2 * stats.norm.cdf(shifts / 2) - 1
    bounds = distance_bounds(normal, values_of("normal", draws))
    assert (bounds <= distances).all() and (bounds >= distances - 0.1).all()
    found = findings(normal, judge_draws(normal, draws[:, 1:2]))["mu"]
    assert (found.shift, found.spread) == pytest.approx((1, 1), abs=0.07)

    slight = exact("normal", 4, 500) + np.array([0, 0, 0.08 * sd])
    assert 2 * stats.norm.cdf(0.04) - 1 < judge_draws(normal, slight).hidden < 0.15


def test_far_draws_are_marked_by_benjamini_and_yekutielis_steps(monkeypatch):
    monkeypatch.setattr(arrival, "own_tail", lambda law, values: values)
    step, tails = 0.05 / (2 * 20 * (1 + math.log(20))), np.ones((2, 2, 10))
    tails[0, 1, :4] = step * np.array([2.9, 1.5, 4.1, 2.5])
    tails[1, 0, 0] = 1.1 * step
    values = {"x": tails[0], "y": tails[1], "z": 0 * tails[0]}
    found = arrival.far_out(known(x=law_of(), y=law_of(), z=law_of(kind="joint")), values, 0.05)
    assert list(found) == ["x"] and np.flatnonzero(found["x"]).tolist() == [10, 11, 13]
