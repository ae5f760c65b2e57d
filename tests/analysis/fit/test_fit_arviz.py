"""`to_arviz`, through ArviZ itself."""

from functools import cache

import arviz_stats
import numpy as np
import pandas as pd
import pytest
from prediction_cases import MODELS, loo_scores, simulated
from scipy import stats
from support import ROOT, has_mean

import vcgibbs

PASTES = ROOT / "config/data/pastes.csv"


@cache
def pastes(formula="strength ~ (1|batch/cask)"):
    return vcgibbs.fit(PASTES, formula=formula)


@pytest.mark.parametrize("formula", MODELS)
def test_loo_agrees_with_refitting(formula):
    scores, _ = loo_scores(formula, [0, 9])  # the first is alone in its group
    assert np.abs(scores).max() < 4


def test_the_fit_to_all_rows_does_not_pass_for_a_refit():
    scores, in_sample = loo_scores("y ~ (1|a)", list(range(1, 25, 2)), integrated=False)
    assert np.abs(scores).max() < 4 < np.abs(in_sample).max()


def test_compare_prefers_the_casks_and_trusts_its_weights():
    trees = {"casks": pastes().to_arviz(), "batches": pastes("strength ~ (1|batch)").to_arviz()}
    table = arviz_stats.compare(trees)
    assert table.index[0] == "casks"
    assert abs(table.elpd_diff["batches"]) > 4 * table.dse["batches"]
    assert arviz_stats.loo(trees["casks"], pointwise=True).pareto_k.max() < 0.7


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_arviz_plots_the_replicates(monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    import arviz
    from matplotlib import pyplot

    if arviz.__version__.startswith("0."):
        arviz.plot_ppc(arviz.from_datatree(pastes().to_arviz(100)), num_pp_samples=5)
    else:
        arviz.plot_ppc_dist(pastes().to_arviz(100), num_samples=5, backend="matplotlib")
    assert len(pyplot.gcf().axes[0].lines) > 5
    pyplot.close("all")


@pytest.mark.parametrize(
    "model",
    [
        {"group": "a", "response": "y"},
        {"group": "a", "response": "y", "mu": "student-t(3, 0, 10)"},
        {"formula": "y ~ offset(x) + (1|a)"},
        {"formula": "y ~ I(x/2) + (x||a)"},
    ],
)
def test_the_groups_are_of_the_rows_as_they_were_read(model, rng):
    table = simulated("y ~ x + (x|a)", 6, 5, rng).sample(frac=1, random_state=0)
    table.iloc[4, table.columns.get_loc("y")] = np.nan
    result, kept = vcgibbs.fit(table, **model), table.dropna()
    tree = result.to_arviz(500, integrated=False)
    assert tree.observed_data.y.values == pytest.approx(kept.y.values)
    drawn = result.draws(500, effects=True, predict=kept)  # the same seed, and so the same draws
    sd = np.sqrt(drawn.within_variance.values)[..., None]
    logs = stats.norm.logpdf(kept.y.values, drawn.expected.values, sd)
    assert tree.log_likelihood.y.values == pytest.approx(logs)
    noise = ((tree.posterior_predictive.y.values - drawn.expected.values) / sd).reshape(2000, -1)
    assert has_mean(noise, 0)
    assert has_mean(noise**2, 1)


def test_a_column_a_group_and_chains_serve_too():
    result = vcgibbs.fit({"A": [1.2, 1.9], "B": [], "C": [3.1, 2.4, 2.8]}, wide=True)
    tree = result.to_arviz(50, 2, "gibbs")
    assert tree.observed_data.y.values == pytest.approx([1.2, 1.9, 3.1, 2.4, 2.8])
    assert tree.log_likelihood.y.shape == (2, 50, 5)


def test_summaries_give_a_posterior_and_say_why_no_more():
    for mu in None, "student-t(3, 0, 10)":
        with pytest.warns(UserWarning, match="summaries"):
            tree = vcgibbs.fit(sizes=3, means=[3.3, 4.6, 5.1], ss_within=2.9, mu=mu).to_arviz(10)
        assert list(tree.children) == ["posterior"]


def test_too_many_values_are_refused():
    table = pd.DataFrame({"g": np.arange(20_000) % 7, "y": np.arange(20_000) % 11})
    with pytest.raises(vcgibbs.InputError, match="length"):
        vcgibbs.fit(table, "g", "y").to_arviz()
