"""Each formula behind a verdict or a number of draws, on inputs whose answer is known."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
from audit_cases import exact, reference
from audit_laws import GRID, NORMAL, SIZE, known, law_of
from scipy import stats

from vcgibbs.diagnostics import arrival, chance, faults, frequencies
from vcgibbs.diagnostics import quantities as quantities_module
from vcgibbs.diagnostics.audit import Judgement
from vcgibbs.diagnostics.quantities import DENSITY, LEVELS, quantities
from vcgibbs.model.parameters import parameters_of


def test_every_quantity_of_a_draw_with_two_factors():
    posterior = SimpleNamespace(
        parameters=parameters_of(["a", "b"]),
        coefficients_given=lambda draws: (np.array([[4.0]]), np.array([[3.0]])),
        log_density=lambda draws: np.array([-5.0]),
    )
    effects = {"a": np.array([[3.0, -4]]), "b": np.array([[5.0, 12]])}
    found = quantities(posterior, np.array([[4.0, 25, 2, 10]]), effects, {"a": "pq", "b": "rs"})
    logs = {"between_variance[a]": 4, "between_variance[b]": 25, "within_variance": 2}
    logs |= {"variance_ratio[a]": 2, "variance_ratio[b]": 12.5}
    expected = {name: math.log(x) for name, x in logs.items()}
    expected |= {"mu": 10, "mu_given_variances": 2, DENSITY: math.log(3) - 5}
    expected |= {"effect[a=p]": 3, "effect[a=q]": -4, "effect[b=r]": 5, "effect[b=s]": 12}
    expected |= {"mean_effect[a]": 9.5, "mean_effect[b]": 18.5}
    expected |= {"effect_size[a]": 2.5, "effect_size[b]": 2.6}
    assert {name: each.values.item() for name, each in found.items()} == pytest.approx(expected)
    assert {name for name, each in found.items() if each.is_log} == set(logs)


def test_group_means_are_measured_from_mu():
    draw, means = np.array([[4.0, 2, 10]]), {"group": np.array([[13.0, 6]])}
    found = quantities(reference("dyestuff").posterior, draw, means, {"group": "pq"})
    names = "effect[q]", "mean_effect", "effect_size"
    assert [found[x].values.item() for x in names] == pytest.approx([6, 9.5, 2.5])


def test_tails_are_continued_past_the_exact_draws():
    law = law_of(np.linspace(-10, 0, 1001) + 7)  # the 41st is 9.6 below the peak
    tails = arrival.density_tail(law, 7 - np.array([19.2, 4.995]), 3)
    assert tails == pytest.approx([40 / 1001 * 2**3 * math.exp(-9.6), 501 / 1001])
    values = np.linspace(4, 13, 1000)  # from one spread below the centre to two above
    logs = arrival.own_tail(law_of(values, is_log=True), np.array([-50, 12, 16, 19]))
    assert logs == pytest.approx([1, 1, 1e-3, 1e-4])
    twice = 7 - 6 * np.sinh(2 * np.arcsinh(0.5))
    assert arrival.own_tail(law_of(values), np.array([twice, 5])) == pytest.approx([1e-4, 1])


def test_far_draws_are_marked_by_benjamini_and_yekutielis_steps(monkeypatch):
    monkeypatch.setattr(arrival, "own_tail", lambda law, values: values)
    step, tails = 0.05 / (2 * 20 * (1 + math.log(20))), np.ones((2, 2, 10))
    tails[0, 1, :4] = step * np.array([2.9, 1.5, 4.1, 2.5])
    tails[1, 0, 0] = 1.1 * step
    values = {"x": tails[0], "y": tails[1], "z": 0 * tails[0]}
    found = arrival.far_out(known(x=law_of(), y=law_of(), z=law_of(kind="joint")), values, 0.05)
    assert list(found) == ["x"] and np.flatnonzero(found["x"]).tolist() == [10, 11, 13]


def test_a_late_start_lasts_until_the_first_ordinary_density():
    levels = [[1e-9, 0.01, 0.09, 0.11, 1e-9], [1e-9, 0.5, 0, 0, 0], [0.005, 0, 0, 0, 0]]
    values = {DENSITY: NORMAL.ppf(np.clip(levels, 1e-9, 1))}
    values[DENSITY][:2, 0] = -100
    assert arrival.late_start(known(**{DENSITY: law_of()}), values) == 3


def test_the_distance_bound_pays_for_every_event_and_for_the_reference():
    values = np.tile([-100.0, 100, 7], (50, 1))
    values[:, 2] = GRID[100::200]
    sure = (0.005 / (2 * 9 * 3)) ** (1 / 50)  # Clopper and Pearson's limit from 50 of 50
    bound = sure - 0.01 - math.sqrt(math.log(2 / 0.005) / (2 * SIZE)) - 0.03
    laws = known(x=law_of(), b=law_of(kind="effect"))
    found = arrival.distance_bounds(laws, {"x": values, "b": values[:, ::-1]}, slack=0.03)
    assert found == pytest.approx([bound, bound, 0])


def test_steps_are_the_smaller_halfs_and_set_what_a_chain_is_worth():
    chain = 7 + 3 * np.array([[0, 1, 3, 7, 15.0]])
    assert chance.squared_steps(law_of(is_log=True), chain) == pytest.approx([2.5])
    walk = chance.Walks(["x", "unseen"], np.array([[6.0], [9]]), np.array([[1], [0.004]]))
    found = chance.worth(walk, {"x": np.array([0.5, 0.001])}, 2, 1000)
    assert found[0] == pytest.approx([1000 / (2 * (12 + 4 - 1)), 1])


def test_errors_are_measured_in_one_draws_deviations_less_rounding():
    angle = 2 * np.sin(np.arcsin(0.3**0.5) - np.arcsin(0.1**0.5))
    found = frequencies._gap(np.array([0.32, 0.11, 0.08]), np.array([0.1, 0.1, 0.3]), 0.02)
    assert found == pytest.approx([angle, 0, angle])
    narrow = 7 + np.outer([0.5, 1.2], GRID[5::11] - 7)
    assert frequencies._lacking(law_of(), narrow) == pytest.approx([0.75, 0], abs=0.01)


def test_batch_means_and_their_p_value():
    batches = np.array([[[0.1, 0.1, 0.3, 0.3], [0.3, 0.3, 0.1, 0.1]]])
    events = frequencies.Events([("x",)], None, batches, None, np.zeros((1, 2)))
    own, alike = frequencies._batch_means(events, 1000)
    assert (own.item(), alike.item()) == pytest.approx((0.16 / 0.01 * 7, 1 / 3 + 2 / 8))
    assert frequencies._batch_means(events, 40)[0] == 80
    given = np.array([0.4]), np.array([100]), np.array([1 / 3]), 200  # 4 independent batches
    z = 0.4 / math.sqrt(2 / 100 + 1 / 200)
    for lacking, may_freeze, freedom in (0.39, False, 3), (0.41, False, 1), (0, True, 1):
        narrow = events._replace(lacking=np.array([[lacking] * 2, [0, 0]]))
        found = frequencies._beyond_own_error(narrow, *given, may_freeze)
        assert found == pytest.approx(2 * stats.t.sf(z, freedom))
    # Batches that are all alike still leave each chain as one draw, and one chain says nothing.
    given = np.array([0.4]), np.array([100]), np.array([0.9]), 200, False
    z = 0.4 / math.sqrt(4 / 100 + 1 / 200)
    assert frequencies._beyond_own_error(events, *given) == pytest.approx(2 * stats.t.sf(z, 1))
    assert frequencies._beyond_own_error(events._replace(frequencies=batches[:, :1]), *given) == 1


def test_what_could_hide_is_the_worst_error_and_its_margin(monkeypatch):
    monkeypatch.setattr(frequencies, "_batch_means", lambda e, _: (400 + 0 * e.probabilities, 0))
    normal, mu = reference("normal"), exact("normal", 4, 400)[..., 2]
    errors = (mu[..., None] <= normal.laws["mu"].cuts).mean(axis=(0, 1)) - LEVELS
    margins = stats.t.isf(0.005, 31) * np.sqrt(LEVELS * (1 - LEVELS) * (1 / 400 + 1 / 40_000))
    found = frequencies.compare(normal, {"mu": mu}, slack=0.02)
    assert found.errors == pytest.approx(errors)
    assert found.hidden == pytest.approx((np.abs(errors) + margins).max() + 0.02)


def test_findings_are_of_the_kept_draws_and_of_the_worst_effect():
    kept = 5.5 + 0.5 * (GRID[50::100] - 7)
    wrong, right = (np.r_[np.full(9, 1e3), x][None] for x in (kept, GRID[50::100]))
    laws = known(x=law_of(), good=law_of(kind="effect"), bad=law_of(kind="effect"))
    judgement = Judgement("", 9, {"x": wrong, "bad": wrong, "good": right}, (("x",),))
    found = faults.findings(laws, judgement)
    error = stats.kstest(kept, NORMAL.cdf).statistic
    assert list(found) == ["x", "bad"] and not found["bad"].off
    assert found["x"][:3] == pytest.approx((True, -0.5, 0.5), abs=0.01)
    ends = NORMAL.cdf(kept[0]), NORMAL.sf(kept[-1])
    assert found["x"][3:] == pytest.approx((error, *ends), abs=1e-4)


def test_dependences_come_worst_first():
    laws = known(x=law_of(), y=law_of(), z=law_of(GRID[::-1]))
    values = {"x": [0, 8, 8, 8, 6], "y": [0, 8, 8, 6, 6], "z": [9, 8, 8, 6, 8]}
    values = {name: np.array([each]) for name, each in values.items()}
    found = faults.dependences(laws, Judgement("", 1, values, (("x", "y"), ("x",), ("x", "z"))))
    assert found == [(("x", "z"), 0.5, 0, False), (("x", "y"), 0.75, 1, False)]


def test_the_exact_laws_have_fewer_draws_for_many_effects(monkeypatch):
    monkeypatch.setattr(quantities_module, "MOST_EFFECTS", 12_000)
    posterior = SimpleNamespace(
        parameters=parameters_of(["a", "b"], within=False),
        draw=lambda count, rng: np.arange(count, 0.0, -1)[:, None] * [1, 2, 3],
        draw_effects=lambda draws, rng: {"a": draws[:, [0, 2, 1, 1]], "b": None},
        coefficients_given=lambda draws: (0, np.ones((len(draws), 1))),
        log_density=lambda draws: -draws[:, 0],
    )
    laws = quantities_module.exact_laws(posterior, None, {"a": "pqrs"})
    law = laws["effect[a=q]"]
    assert law.ordered.tolist() == list(range(3, 9001, 3)) and law.cuts == pytest.approx(
        9000 * LEVELS
    )
    assert (law.centre, law.spread) == pytest.approx((4501.5, 8997 * (NORMAL.cdf(10) - 0.5)))
    assert "effect_size[b]" not in laws
    assert len(quantities_module.exact_laws(posterior, None, {})["mu"].ordered) == 12_000


def test_a_walk_on_a_uniform_law_has_its_integral_and_is_led_by_each_parameter():
    even = (np.arange(SIZE) + 0.5) / SIZE * 6
    laws = {"x": law_of(even, is_log=True), "joint": law_of(even[::-1], "joint", True)}
    walks = chance.walks(laws)
    assert [each.names for each in walks.values()] == [["x"], ["x", "joint"]]
    # On a width w, the integral is (w p (1 - p))² / 3. In the law's spreads, w is 2.
    time = 4 * 2**2 * LEVELS * (1 - LEVELS) / 3
    assert walks["x"].times[0, 2:-2] == pytest.approx(time[2:-2], rel=0.005)
    assert walks["joint"].times[:, 2:-2] == pytest.approx(np.tile(time[2:-2], (2, 1)), rel=0.005)
    assert walks["joint"].explained[:, 2:-2] == pytest.approx(1)


def test_steps_are_parted_by_where_they_are_taken():
    chains = 7 + 3 * np.array([[0, 1, 0, 9, 12, 9, 6.0], [5, 5, 5, 5, 5, 5, 5]])
    assert chance.squared_steps(law_of(is_log=True), chains) == pytest.approx([9, 0])
    assert chance.squared_steps(law_of(), chains[:, :2]).tolist() == [0, 0]
