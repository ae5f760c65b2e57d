import numpy as np
import pytest
from diagnostics.cases import exact, reference
from diagnostics.laws import SIZE, law_of

from vcgibbs.diagnostics import chance
from vcgibbs.diagnostics.quantities import LEVELS

MEDIAN = LEVELS.tolist().index(0.5)


def test_the_walk_has_the_time_of_a_slow_autoregression():
    # The median's indicator has the autocorrelation (2/π) arcsin ρ^k.
    rho = 0.99
    true = 1 + 4 / np.pi * np.arcsin(rho ** np.arange(1, 5000)).sum()
    walk = reference("normal").walks["between_variance"]
    assert walk.times[0, MEDIAN] / (2 * (1 - rho)) == pytest.approx(true, rel=0.05)
    assert walk.explained[0, MEDIAN] == pytest.approx(1) and walk.explained[1:].max() < 0.01


def test_a_chain_is_worth_one_draw_if_it_stands_still_and_all_if_it_is_independent():
    known, draws = reference("normal"), exact("normal", 2, 5000)
    draws[0] = draws[0, 0]
    values = np.log(draws[..., 0]), np.log(draws[..., 1]), draws[..., 2]
    names = [each.name for each in known.posterior.parameters]
    steps = {x: chance.squared_steps(known.laws[x], v) for x, v in zip(names, values, strict=True)}
    worth = chance.worth(known.walks["within_variance"], steps, 2, 5000)[MEDIAN]
    assert worth[0] == pytest.approx(1) and 2500 < worth[1] <= 5000


def test_a_plateau_slows_the_walk_and_drags_the_other_variance():
    flat, normal = (reference(case).walks["within_variance"] for case in ("dyestuff", "normal"))
    assert flat.times[0, MEDIAN] > 10 * normal.times[0, MEDIAN]


def test_a_walk_on_a_uniform_law_has_its_integral():
    even = (np.arange(SIZE) + 0.5) / SIZE * 6
    laws = {"x": law_of(even, is_log=True), "joint": law_of(even[::-1], "joint", True)}
    walks = chance.walks(laws)
    # On a width w, the integral is (w p (1 - p))² / 3. In the law's spreads, w is 2.
    time = 4 * 2**2 * LEVELS * (1 - LEVELS) / 3
    assert walks["x"].times[0, 2:-2] == pytest.approx(time[2:-2], rel=0.005)
    assert walks["joint"].times[:, 2:-2] == pytest.approx(np.tile(time[2:-2], (2, 1)), rel=0.005)
    assert walks["joint"].explained[:, 2:-2] == pytest.approx(1)
