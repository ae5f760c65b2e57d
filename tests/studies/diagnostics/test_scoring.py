import re
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import f_oneway
from support import ROOT

from vcgibbs.distance.bracket import Bracket
from vcgibbs.errors import InputError
from vcgibbs.pipeline.installed import with_defaults
from vcgibbs.studies.diagnostics import methods
from vcgibbs.studies.diagnostics.cases import CASES, kernel_of
from vcgibbs.studies.diagnostics.figures import diagnostics as figure
from vcgibbs.studies.diagnostics.methods import Pass
from vcgibbs.studies.diagnostics.scoring import Aim, Truth, marks, score, score_case, truth_of

PAGE = (ROOT / "docs/audit.md").read_text("utf-8")


def test_a_run_grows_by_doubling_and_is_thinned_evenly():
    seen, run = [], methods.growing_run(kernel_of("many_groups"), 4, 0)
    assert methods.first_pass(seen.append, run) is None
    for shorter, longer in pairwise(seen):
        if longer.shape[1] == 2 * shorter.shape[1]:
            assert np.array_equal(longer[:, : shorter.shape[1]], shorter)
    assert np.array_equal(seen[-1][:, : seen[-1].shape[1] // 2], seen[-2][:, 1::2])


def test_a_rash_diagnostic_is_always_early_and_a_timid_one_is_censored():
    rash, timid = (score(lambda _, x=x: x, ["weak_effects"], runs=1) for x in (True, False))
    assert rash.loc[0, ["iterations", "false_pass", "far_pass", "missed"]].tolist() == [8, 1, 1, 1]
    assert timid.iterations.isna().all() and timid.false_pass.item() == 0
    both = pd.concat([rash.assign(method="l_lag"), timid.assign(method="audit")])
    assert "1 of 1" in figure.caption(both) and "never" in figure.caption(both)
    figure.draw(both.assign(upper=np.nan)).draw_without_rendering()


def test_the_manual_and_the_config_have_every_case():
    assert with_defaults({})["diagnostics"]["cases"] == list(CASES)
    assert all(f"`{case}`" in PAGE for case in CASES)


def test_the_manuals_lines_score_a_diagnostic():
    code, names = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)[-1], {}
    exec(code, names)
    row = names["marks"].set_index("case").loc["weak_effects"]
    assert row.method == "quarters_agree"
    # Scattered chains inflate the spread that it divides by, so it passes them at once.
    assert row.iterations < row.lower <= row.upper and row.false_pass > 0.5


def test_a_pass_within_the_bracket_is_not_called_early():
    truth = Truth("weak_effects", None, None, Bracket(100, 200), 50, 70)
    passes = [*map(Pass, [32, 64, 128, 256]), None]
    row = marks(truth, "mine", Aim("total variation", 0.03), passes)
    assert [row[x] for x in ("false_pass", "far_pass", "missed", "iterations")] == [
        0.4,
        0.2,
        0.4,
        128,
    ]
    assert (row["earliest"], row["lower"], row["upper"]) == (32, 100, 200)
    assert (row["runs"], row["passed"], row["low"], row["high"]) == (5, 4, 0.053, 0.853)


@pytest.mark.parametrize(
    ("aim", "enough"), [(Aim("mean", 0.1), 0.15), (Aim("probability", 0.1), 0.3)]
)
def test_kept_draws_are_marked_by_the_distance_that_is_aimed_at(aim, enough, rng):
    truth = truth_of("many_groups", 0)
    kept = truth.kernel.posterior.draw(20_000, rng)
    passes = [
        Pass(64, kept + np.array([0, 0, x * enough]) * kept.std(axis=0)) for x in (0, 0.5, 1, -1)
    ]
    assert marks(truth, "mine", aim, passes)["missed"] == 0.5


def test_nested_rhat_is_scored_only_from_scattered_starts():
    rows = pd.concat([score_case(case, 1, 0) for case in ("many_groups", "collapsed")])
    assert rows.case[rows.method == "nested_rhat"].tolist() == ["many_groups"]


def test_nested_rhat_of_one_draw_is_an_analysis_of_variance(rng):
    draws = rng.normal(size=(16, 128))
    assert methods.one_draw_rhat(draws) ** 2 == pytest.approx(1 + f_oneway(*draws).statistic / 128)
    assert round(methods.NESTED_RHAT, 4) == 1.0039


def test_rank_rhat_has_its_authors_threshold(rng):
    # So many chains that the sample sizes pass, and R-hat alone decides.
    draws, offsets = rng.normal(size=(400, 400, 3)), rng.normal(size=(400, 1, 1))
    assert methods.rank_rhat(draws + 0.1 * offsets)  # R-hat is about 1.005
    assert not methods.rank_rhat(draws + 0.2 * offsets)  # and 1.02


def test_an_inconclusive_audit_is_not_a_pass(rng):
    truth = truth_of("many_groups", 0)
    draws = truth.kernel.posterior.draw(8000, rng).reshape(4, -1, 3)
    assert 64 <= methods.audit(truth.reference, lambda length: draws[:, :length]).length <= 512


def test_rank_rhat_needs_400_effective_draws(rng):
    draws = rng.normal(size=(1, 2000, 1)).repeat(2, axis=0)  # R-hat is near 1 at any length
    assert methods.rank_rhat(draws) and not methods.rank_rhat(draws[:, :300])


def test_nested_rhat_keeps_each_parameters_draws_from_when_it_first_passes(rng):
    def values(states):
        """The superchains agree from iteration 10 in the first column, and from 40 in the other."""
        iteration, superchain = states.T[:, :, None]
        noise = np.tile([[-1.0], [1.0]], (len(states) // 2, 1))
        return iteration + noise + superchain * (iteration < [10, 40])

    kernel = SimpleNamespace(
        start=lambda count, _: np.column_stack([np.zeros(count), np.arange(count)]),
        advance=lambda states, iterations, _: states + np.array([iterations, 0]),
        posterior=SimpleNamespace(parameters=[SimpleNamespace(is_variance=False)] * 2),
        kernels=[SimpleNamespace(values=values)],
    )
    found = methods.nested_rhat(kernel, rng)
    assert (found.length, found.kept.mean(axis=0).tolist()) == (64, [16, 64])


def test_the_truth_is_far_only_while_a_lower_bound_says_so():
    truth = truth_of("weak_effects", 0)
    assert truth.far_until < truth.above_aim_until < truth.ends.lower <= truth.ends.upper


@pytest.mark.parametrize("none", ["runs", "chains"])
def test_a_score_needs_a_run_and_a_chain(none):
    with pytest.raises(InputError, match="at least one run"):
        score(bool, **{none: 0})
