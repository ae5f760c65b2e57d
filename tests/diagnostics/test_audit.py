import numpy as np
import pytest
from diagnostics.cases import CASES, chain, exact, moved, reference, verdict
from scipy import stats
from support import BUGS, DYESTUFF, LEVEL

from vcgibbs.diagnostics import chance, frequencies
from vcgibbs.diagnostics.audit import judge_draws
from vcgibbs.diagnostics.reference import make_reference
from vcgibbs.problem.posing import pose
from vcgibbs.samplers.one_way.kernel import gibbs_kernel
from vcgibbs.streams import stream

SHAPES = [(1, 8000), (2, 4000), (4, 2000), (11, 800), (40, 400), (500, 40)]
COLUMNS = [0, 1, 2]


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("shape", SHAPES)
def test_exact_draws_are_consistent(case, shape):
    assert verdict(case, exact(case, *shape)) == ("consistent", 0)


@pytest.mark.parametrize("shape", [(4, 30), (1, 1), (1, 3), (500, 2)])
def test_a_short_run_is_inconclusive(shape):
    assert verdict("normal", exact("normal", *shape)) == ("inconclusive", "too_short")


def test_slow_stationary_chains_raise_few_alarms_and_would_without_the_walk(monkeypatch):
    runs = chain("dyestuff").draws(160, 300, stream(0)).reshape(40, 4, 300, 3)

    def alarms():
        return sum(verdict("dyestuff", run)[0] == "inconsistent" for run in runs)

    most = stats.binom.isf(LEVEL, len(runs), 0.01)
    assert alarms() <= most
    monkeypatch.setattr(chance, "MARGIN", 0)
    assert alarms() > most


@pytest.mark.parametrize("chains", [1, 2, 4])
def test_frozen_effects_behind_lively_variances_raise_few_alarms(chains, rng, monkeypatch):
    # Each chain keeps its own value of 60% of a variance's variance, and draws the rest afresh.
    laws, runs = reference("normal").laws["between_variance"], []
    for seed in range(15):
        draws = exact("normal", chains, 2000, seed)
        frozen = np.sqrt(0.6) * laws.spread * rng.normal(size=(chains, 1))
        lively = np.sqrt(0.4) * (np.log(draws[..., 0]) - laws.centre)
        draws[..., 0] = np.exp(laws.centre + frozen + lively)
        runs.append(draws)

    def alarms():
        return sum(verdict("normal", run)[0] == "inconsistent" for run in runs)

    assert alarms() <= 1
    monkeypatch.setattr(frequencies, "_lacking", lambda law, values: np.zeros(chains))
    assert alarms() > 1


@pytest.mark.parametrize("column", COLUMNS)
def test_a_bad_start_is_discarded(column):
    draws = exact("normal", 4, 2000)
    draws[:, :100, column] += 1
    said, discard = verdict("normal", draws)
    assert said == "consistent" and 100 <= discard <= 400


def test_jags_on_dyestuff_as_mu_plus_b_has_not_arrived_after_a_thousand():
    draws = chain("dyestuff", "mu_plus_b", "prior").draws(4, 1000, stream(0))
    assert verdict("dyestuff", draws) == ("inconsistent", "not_arrived")


@pytest.mark.parametrize("chains", [2, 11, 16, 100])
@pytest.mark.parametrize("seed", range(3))
def test_one_late_chain_among_warm_ones_is_not_kept(chains, seed):
    rng = stream(seed)
    late = chain("dyestuff", "mu_plus_b", "prior").draws(1, 4000, rng)
    draws = np.vstack([late, chain("dyestuff", "mu_plus_b", "warm").draws(chains - 1, 4000, rng)])
    said, discard = verdict("dyestuff", draws)
    # The posterior's sd of mu is 22, about 1,527.
    assert said != "consistent" or np.abs(late[0, discard:, 2] - 1527).max() < 400


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("column", COLUMNS)
def test_one_chain_that_is_far_away_has_not_arrived(shape, column):
    draws = exact("normal", *shape)
    draws[0, :, column] = 1e6
    assert verdict("normal", draws) == ("inconsistent", "not_arrived")


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("column", COLUMNS)
def test_a_few_impossible_draws_never_pass(shape, column, rng):
    draws = exact("normal", *shape)
    draws[rng.random(shape) < 0.004, column] = 1e6
    assert verdict("normal", draws) == ("inconsistent", "impossible_draws")


@pytest.mark.parametrize("value", [1e6, 1e300, np.inf, 0])
@pytest.mark.parametrize("column", COLUMNS)
def test_even_one_impossible_draw_is_rejected_or_discarded(value, column):
    for place in 700, 1999:
        draws = exact("dyestuff", 4, 2000)
        draws[2, place, column] = value if column != 0 or value != 1e6 else 1e12
        said, why = verdict("dyestuff", draws)
        assert said == "inconsistent" if place > 1000 else said == "consistent" and why > place


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("pair", [(0, 1), (0, 2), (1, 2)])
def test_right_margins_with_a_wrong_correlation_are_caught(shape, pair, rng):
    draws = exact("dyestuff", *shape).reshape(-1, 3)
    normals = rng.multivariate_normal([0, 0], [[1, 0.9], [0.9, 1]], len(draws))
    for column, scores in zip(pair, normals.T, strict=True):
        draws[:, column] = np.sort(draws[:, column])[scores.argsort().argsort()]
    found = judge_draws(reference("dyestuff"), draws.reshape(*shape, 3))
    names = tuple(reference("dyestuff").posterior.parameters[i].name for i in pair)
    assert found.verdict == "inconsistent" and (names in found.off or found.far)


def test_a_mean_that_ignores_the_variances_is_caught():
    draws = exact("dyestuff", 4, 5000)
    draws[..., 2] = np.roll(draws[..., 2], 1)
    assert ("mu_given_variances",) in judge_draws(reference("dyestuff"), draws).off


@pytest.mark.parametrize("shape", ["a1", "a2"])
def test_a_shape_that_is_off_by_one_is_another_prior(shape):
    other = pose(DYESTUFF, BUGS._replace(**{shape: 1.001})).posterior.exact
    draws = gibbs_kernel(other).draws(4, 20_000, stream(0))
    assert verdict("dyestuff", draws) == ("inconsistent", "other_model")


def test_a_missing_tail_is_a_region_not_visited():
    draws = exact("dyestuff", 1, 10_000)[0]
    kept = draws[draws[:, 0] > np.quantile(draws[:, 0], 0.1)][:8000].reshape(4, -1, 3)
    assert verdict("dyestuff", kept) == ("inconsistent", "region_not_visited")


@pytest.mark.parametrize("shape", [(2, 1000), (4, 1000), (4, 20_000), (16, 1000), (500, 300)])
@pytest.mark.parametrize("column", COLUMNS)
def test_one_chain_that_is_off_by_two_deviations_disagrees(shape, column):
    draws = exact("normal", *shape)
    draws[0, :, column] = moved(draws, column, 2.3)[0]
    short = [("inconclusive", "unexplained")] * (shape[1] <= 1000)
    assert verdict("normal", draws) in [("inconsistent", "not_arrived"), *short]


def test_a_chain_that_is_a_little_off_is_not_called_short():
    draws = exact("normal", 4, 5000)
    draws[0, :, 2] = moved(draws, 2, 1)[0]
    assert verdict("normal", draws) == ("inconclusive", "unexplained")


@pytest.mark.parametrize("row", range(4))
@pytest.mark.parametrize("column", COLUMNS)
def test_a_chain_with_too_little_spread_is_stuck(row, column):
    """Each parameter meets each shape and each spread."""
    shape = [(1, 4000), (4, 2000), (40, 1000), (100, 600)][row]
    spread = [0, 1e-6, 1 / 7][(row + column) % 3]
    draws = exact("normal", *shape)
    centre = np.median(draws[..., column])
    draws[0, :, column] = centre + spread * (draws[0, :, column] - centre)
    assert verdict("normal", draws) in [("inconclusive", "stuck"), ("inconsistent", "not_arrived")]


def test_of_many_right_chains_those_in_a_tail_are_not_called_stuck():
    posterior = pose(DYESTUFF).posterior
    draws = gibbs_kernel(posterior.exact).draws(500, 40, stream(1))
    known = make_reference(posterior, stream(0, "reference"))
    below = known.laws["between_variance"].below(np.log(draws[:, 20:, 0]))
    assert (np.ptp(below, axis=1) < 0.05).any()
    assert judge_draws(known, draws).verdict == "consistent"


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("sampler", ["three_block", "mu_plus_b"])
@pytest.mark.parametrize("shape", [(2000, 10), (1000, 20), (4, 20), (4, 150), (30, 60)])
def test_right_short_chains_are_not_stuck(case, sampler, shape):
    assert verdict(case, chain(case, sampler).draws(*shape, stream(2)))[1] != "stuck"


@pytest.mark.parametrize("shape", [(1000, 20), (200, 100)])
def test_rejected_proposals_are_not_stuck_but_a_chain_that_stops_is(shape, rng):
    draws = exact("normal", *shape)
    latest = np.maximum.accumulate(np.arange(shape[1]) * (rng.random(shape) < 0.2), axis=1)
    assert verdict("normal", np.take_along_axis(draws, latest[..., None], axis=1))[1] != "stuck"
    draws[0] = np.median(draws, axis=(0, 1))
    assert verdict("normal", draws) == ("inconclusive", "stuck")
    assert verdict("normal", draws[:, [0] * shape[1]]) == ("inconclusive", "stuck")


@pytest.mark.parametrize("column", COLUMNS)
def test_a_part_of_the_parameters_can_be_wrong_but_not_consistent(column):
    draws = np.full((4, 2000, 3), np.nan)
    draws[..., column] = exact("normal", 4, 2000)[..., column]
    assert verdict("normal", draws) == ("inconclusive", "incomplete")
    wild = np.where(np.arange(2000)[:, None] == 1500, 1e6 * draws, draws)
    assert verdict("normal", wild) == ("inconsistent", "impossible_draws")
    draws[..., column] = moved(draws, column, 0.5)
    assert verdict("normal", draws) == ("inconsistent", "other_model")


def test_draws_of_no_parameter_are_incomplete():
    assert verdict("normal", np.full((4, 100, 3), np.nan)) == ("inconclusive", "incomplete")


def test_a_slight_error_that_does_not_fade_is_not_put_down_to_the_start():
    draws = exact("normal", 4, 4000)
    shifted = moved(draws, 2, 0.09)
    draws[:, :1000, 2] = shifted[:, :1000]
    assert verdict("normal", draws)[0] == "consistent"
    draws[..., 2] = shifted
    assert verdict("normal", draws)[0] != "consistent"


def test_many_chains_that_stand_still_are_rejected_only_if_their_law_is_wrong():
    draws = exact("normal", 2000, 1)[:, [0] * 20]
    assert verdict("normal", draws)[0] == "inconclusive"
    draws[..., 2] = moved(draws, 2, 0.4)
    assert verdict("normal", draws)[0] == "inconsistent"
