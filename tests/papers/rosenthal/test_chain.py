"""The paper's terms, on data where no summary is 0 or 1."""

import numpy as np
import pytest
from support import PRIOR

from vcgibbs.model.data import balanced
from vcgibbs.model.one_way.scaled import make_model
from vcgibbs.papers.rosenthal import chain, recursion, search, sets

DESIGN = recursion.BalancedSummary(K=10_000, J=10, v1=2.7, v2=1.9)
MODEL = make_model(balanced(*DESIGN, 3.5), PRIOR)


def test_the_fixed_point_is_fixed_and_the_rate_is_how_a_path_closes_in():
    fixed = recursion.fixed_point(DESIGN)
    assert recursion.recurse(DESIGN, fixed) == pytest.approx(fixed)
    point, gaps = 1.01 * fixed, []
    for _ in range(12):
        gaps.append(np.linalg.norm((point := recursion.recurse(DESIGN, point)) - fixed))
    rate = gaps[-1] / gaps[-2]
    assert recursion.rate(DESIGN) == pytest.approx(rate, rel=1e-3)
    assert rate ** recursion.sharp_scale(DESIGN) == pytest.approx(DESIGN.K**-0.5, rel=0.01)
    assert recursion.paper_scale(DESIGN.K, DESIGN.J) == pytest.approx(5)
    assert np.isnan(recursion.rate(DESIGN._replace(v1=9, v2=1)))


def test_the_dispersed_start_has_the_sums_of_its_effects():
    design = recursion.design_of(MODEL)
    r, s, t = recursion.as_points(design, chain.start_state(MODEL, "dispersed"))
    assert t == pytest.approx(2 * design.v2**0.5) and design.v2 != 1
    assert (r, s) == pytest.approx((design.v2 / 4, design.v1 + design.v2 / 4 + t**2))


def test_a_state_survives_the_samplers_own_form():
    state = recursion.as_states(recursion.design_of(MODEL), [0.7, 9, -1.3])
    assert chain.reduced(MODEL, chain.in_full(MODEL, state)) == pytest.approx(state)


@pytest.mark.parametrize(
    ("v1", "start", "broken"),
    [
        (2.7, [0.161, 45.9, -9.9], ""),
        (2.7, [0.159, 45.9, 0], "start not in R*"),
        (2.7, [0.161, 46.1, 0], "start not in R*"),
        (2.7, [0.161, 45.9, 10.1], "start not in R*"),
        (17.2, [1, 1, 0], "v2 <= v1/(J-1)"),
    ],
)
def test_the_theorems_conditions(v1, start, broken):
    assert sets.outside_theorem(DESIGN._replace(v1=v1), np.array(start)) == broken


def test_the_search_reaches_the_faces_of_the_large_set_and_no_further():
    points, box = search.lattice(DESIGN, 7, 5, 5), sets.large_set(DESIGN)
    assert sets.inside(box, points).all()
    assert (points[:, 0].min(), points[:, 1].max()) == pytest.approx((0.16, 46))
    # Effects at a distance from the group means cannot have less spread than that allows.
    r, s, t = points.T
    misfit = np.sqrt(np.maximum(s - DESIGN.v1 - t**2, 0))
    assert (np.sqrt(r) + misfit >= DESIGN.v2**0.5 - 1e-6).all()
