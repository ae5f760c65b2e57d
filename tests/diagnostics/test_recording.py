from types import SimpleNamespace

import numpy as np
import pytest
from diagnostics.cases import chain, exact, moved, reference, verdict
from diagnostics.laws import GRID, NORMAL, law_of
from scipy import signal, stats
from support import groups_of

from vcgibbs.diagnostics.audit import judge_draws
from vcgibbs.diagnostics.recording import rounding, shows_order
from vcgibbs.diagnostics.reference import make_reference
from vcgibbs.model.data import balanced
from vcgibbs.problem.posing import pose
from vcgibbs.streams import stream


def written(values, form):
    return np.char.mod(form, values).astype(float)


@pytest.mark.parametrize(
    ("shape", "centre"), [((1, 4000), 1e5), ((4, 1000), 100_000.3), ((100, 100), 123_456.7)]
)
@pytest.mark.parametrize("variance", [1e-3, 1, 50, 1e5])
def test_six_digits_of_a_large_mean_are_never_blamed_on_the_sampler(shape, centre, variance):
    posterior = pose(balanced(20, 5, variance, variance, centre)).posterior
    draws = written(posterior.draw(np.prod(shape), stream(0)), "%.6g").reshape(*shape, 3)
    found = judge_draws(make_reference(posterior, stream(1)), draws)
    enough = variance == 1e5  # then mu's sd is 75
    assert (found.verdict, found.obstacle) == (
        ("consistent", None) if enough else ("inconclusive", "rounded")
    )


@pytest.mark.parametrize("power", [1, 0.5, -1])
def test_a_variance_may_be_rounded_in_any_of_its_forms(power):
    draws = exact("normal", 4, 1000)
    draws[..., 1] = written(draws[..., 1] ** power, "%.2f") ** (1 / power)
    assert verdict("normal", draws) == ("inconclusive", "rounded")
    draws[..., 2] = moved(draws, 2, 1)  # which does not excuse another parameter
    assert verdict("normal", draws)[0] == "inconsistent"


def test_a_few_variances_rounded_to_zero_are_not_impossible():
    draws = written(exact("dyestuff", 4, 2000), "%.2f")
    assert (draws[:, 1000:, 0] == 0).any()
    assert verdict("dyestuff", draws)[0] == "consistent"


def test_few_digits_do_not_excuse_draws_that_are_far_away():
    draws = exact("normal", 4, 1000)
    draws[..., 2] = written(moved(draws, 2, 10), "%.2f")
    assert verdict("normal", draws)[0] == "inconsistent"


@pytest.mark.parametrize("chains", [1, 2, 4, 50])
def test_shuffled_or_interleaved_rows_are_not_blamed_on_the_model(chains, rng):
    runs = chain("no effect").draws(chains, 4000 // chains, rng)
    shuffled, in_turn = rng.permutation(runs.reshape(-1, 3)), runs.swapaxes(0, 1).reshape(-1, 3)
    for rows in shuffled, in_turn:
        assert verdict("no effect", rows[None], ordered=False)[0] != "inconsistent"
    if chains < 4:
        assert verdict("no effect", shuffled[None], ordered=False) == ("inconclusive", "unordered")
    if chains == 1:  # told that they are chains in order, it would blame the model
        assert verdict("no effect", shuffled.reshape(8, -1, 3)) == ("inconsistent", "other_model")


def test_unnumbered_rows_are_judged_in_full_if_they_show_their_order(rng):
    draws = chain("normal").draws(1, 20_000, rng)
    assert verdict("normal", draws, ordered=False) == ("consistent", 0)
    draws[..., 1] = moved(draws, 1, 0.4)
    assert verdict("normal", draws, ordered=False) == ("inconsistent", "other_model")


def test_rounded_group_means_are_left_out_and_not_blamed(rng):
    groups = groups_of([1e5 + 300 * rng.normal() + rng.normal(size=9) for _ in range(8)])
    posterior = pose(groups).posterior
    draws = posterior.draw(4000, rng).reshape(4, -1, 3)
    means = posterior.draw_effects(draws, rng)["group"]
    known = make_reference(posterior, rng, {"group": groups.labels})
    for form, judged in ("%.10g", True), ("%.6g", False):
        found = judge_draws(known, written(draws, form), {"group": written(means, form)})
        assert (found.verdict, "effect[0]" in found.values) == ("consistent", judged)


def test_the_judge_leaves_its_input_alone():
    draws = written(exact("normal", 2, 100), "%.2f")
    before = draws.copy()
    judge_draws(reference("normal"), draws)
    assert np.array_equal(draws, before)


def test_a_chain_shows_its_order_however_heavy_its_tails(rng):
    law = SimpleNamespace(below=stats.cauchy.cdf)
    for _ in range(5):
        scores = signal.lfilter([0.8], [1, -0.6], rng.normal(size=4000))  # AR(1), of variance 1
        rows = stats.cauchy.ppf(stats.norm.cdf(scores))
        assert shows_order(law, rows)
        assert not shows_order(law, rng.permutation(rows))


@pytest.mark.parametrize("centre", [1e7 / 3, 1e9 / 3])
def test_single_precision_is_rounding_too(centre):
    posterior = pose(balanced(20, 5, 1, 1, centre)).posterior
    draws = posterior.draw(4000, stream(0)).astype(np.float32).astype(float).reshape(4, -1, 3)
    assert judge_draws(make_reference(posterior, stream(1)), draws).obstacle == "rounded"


def test_rounded_draws_move_inwards_by_half_a_digit():
    inward, covered = rounding(law_of(), np.array([[2.0, 4, 9, 13]]))
    assert inward[0] == pytest.approx([2.5, 4.5, 8.5, 12.5])
    assert covered == pytest.approx(NORMAL.cdf(7.5) - NORMAL.cdf(6.5), abs=0.01)
    assert rounding(law_of(), GRID[None, :99])[1] == 0
