"""The study of samplers: its closed form, its cases, its config, and its figures."""

import math
import re

import false_tables.samplers
import numpy as np
import pandas as pd
import pytest
from configs import config_with
from scipy import stats

from vcgibbs.distance.bracket import Bracket
from vcgibbs.model.laws import resolve
from vcgibbs.papers.rosenthal import recursion
from vcgibbs.pipeline import catalog
from vcgibbs.pipeline.outputs import apply, joined
from vcgibbs.samplers.closed_form import slowest_rate, time_to_spread
from vcgibbs.samplers.one_way.kernel import gibbs_kernel
from vcgibbs.store import load, save
from vcgibbs.studies.samplers import growth, runs, timing
from vcgibbs.studies.samplers.timing import typical_posterior
from vcgibbs.studies.samplers.views import against_halves, agrees

PRIOR = {"a1": 2, "b1": 1, "a2": 2, "b2": 1, "mu0": 0, "mu_variance": 100}
RATES = {  # as the report derives them, for large J
    "three_block": lambda u, w: 1 - w**2,
    "two_block": lambda u, w: 1 - w**2,
    "mu_plus_b": lambda u, w: max(w, 1 - w**2),
    "non_centred": lambda u, w: max(w, u**2 + w**2),
    "interweaved": lambda u, w: u**2,
}


def rate_of(sampler, K, J, u):
    posterior = typical_posterior(K, J, (1 / u - 1) / J, resolve(PRIOR))
    return slowest_rate(gibbs_kernel(posterior, sampler), 20_000), posterior.model


@pytest.mark.parametrize("u", [0.1, 0.3, 0.6, 0.9])
@pytest.mark.parametrize("sampler", RATES)
def test_rates_are_those_derived(sampler, u):
    rate, _ = rate_of(sampler, 10**18, 10**4, u)
    assert math.log(rate) == pytest.approx(math.log(RATES[sampler](u, 1 - u)), rel=0.03)


@pytest.mark.parametrize("seed", range(6))
def test_the_papers_rate_is_its_jacobians(seed):
    rng = np.random.default_rng(seed)
    K, J, u = 10 ** int(rng.integers(12, 23)), int(rng.integers(2, 30)), rng.uniform(0.05, 0.9)
    rate, model = rate_of("three_block", K, J, u)
    exact = recursion.rate(recursion.design_of(model))
    assert math.log(rate) == pytest.approx(math.log(exact), rel=0.03)


@pytest.mark.parametrize("rate", [0.3, 0.8, 0.99])
def test_the_time_to_spread_is_an_autoregressions(rate):
    k, x = np.arange(1, 300), np.linspace(-8, 8, 4001)[:, None]
    gap = stats.norm.pdf(x, scale=np.sqrt(1 - rate ** (2 * k))) - stats.norm.pdf(x)
    exact = k[np.argmax(np.abs(gap).sum(axis=0) * 0.004 / 2 <= 0.01)]
    assert time_to_spread(rate, 0.01) == pytest.approx(exact, rel=0.01)
    assert (time_to_spread(0, 0.01), time_to_spread(1, 0.01)) == (1, None)


def map_of(groups, ratios, prior=PRIOR, longest=300):
    designs = [{"J": 10, "ratios": ratios}]
    return joined(runs.cases(K, designs, prior, 2000, longest, 1) for K in groups)


@pytest.fixture(scope="module")
def small_map():
    return map_of([10**12], [0, 2])


def test_the_closed_form_needs_its_spread_where_a_start_is_central(small_map):
    rows = small_map[small_map.status == "measured"]
    assert agrees(rows).all()
    missed = rows[(rows.start == "dispersed") & ~agrees(rows, "path_alone")]
    assert missed.sampler.tolist() == ["mu_plus_b"]


def test_interweaving_is_charged_for_its_further_steps(small_map):
    iterations, work = (against_halves(small_map, work=counted) for counted in (False, True))
    assert (work.lower / iterations.lower > work.upper_other / iterations.upper_other).all()


def test_only_powers_of_K_are_too_slow_and_they_keep_their_rows(small_map):
    assert len(small_map) == 2 * 5 * 3
    assert small_map.status.eq("not run").tolist() == (~small_map.logarithmic).tolist()
    assert small_map.lower.isna().tolist() == (~small_map.logarithmic).tolist()


def test_a_prior_on_the_sd_leaves_out_the_collapsed_start():
    rows = map_of([10**8], [0.3], PRIOR | {"between": "sd ~ half-cauchy(25)"})
    assert set(rows.start) == {"dispersed", "warm"}
    assert rows.status.tolist() == ["measured"] * 10
    assert agrees(rows).all()


def test_an_exponents_interval_spans_the_brackets():
    rows = pd.DataFrame({"K": [100, 10_000], "lower": [10, 100], "upper": [20, 200]})
    ends = np.array([0.5, np.log10(5) / 2, np.log10(20) / 2])
    assert list(growth.exponent(rows, False).values()) == pytest.approx(ends)
    assert list(growth.exponent(rows, True).values()) == pytest.approx(ends - np.log10(2) / 2)
    assert math.isnan(growth.exponent(rows.assign(upper=[20, math.nan]), False)["high"])


@pytest.fixture(scope="module")
def unusual(small_map, tmp_path_factory):
    made_up = false_tables.samplers.tables()
    lone = growth.tables([10**6], 1000, 100, 1)
    path = tmp_path_factory.mktemp("map") / "table.csv"

    def reread(table):
        save(table, path)
        return load(path)

    runs = {
        "ordinary": made_up,
        "one K": lone | {"sampler_map": small_map},
        "nothing run": lone | {"sampler_map": small_map[small_map.ratio == 0]},
        "censored": {name: table.assign(upper=math.nan) for name, table in made_up.items()},
    }
    return {run: {name: reread(table) for name, table in runs[run].items()} for run in runs}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("run", ["ordinary", "one K", "nothing run", "censored"])
def test_figures_and_words_cope_with_any_run(unusual, run):
    tables = unusual[run] | {"config": config_with()}
    words = []
    for module in catalog.figures_of("samplers").values():
        figure = apply(module, "draw", tables)
        figure.draw_without_rendering()
        assert all(axes.has_data() or axes.texts for axes in figure.axes)
        words.append(apply(module, "caption", tables))
    assert not re.search(r"\b(nan|inf|None|NA)\b|  ", "\n".join(words))


def test_the_two_stages_of_a_bracket_share_its_chance_of_error(monkeypatch):
    spent = []

    def loose(*case, alpha):
        spent.append(alpha)
        return Bracket(1, 9)

    monkeypatch.setattr(timing, "timed", loose)
    timing.timed_closely(None, 10, 100, 0)
    assert 0 < sum(spent) <= 0.01


@pytest.mark.parametrize(
    ("laws", "ratio", "normal"),
    [
        ({}, 0, True),
        ({"between": "sd ~ half-normal(1)"}, 0.1, True),
        ({"between": "sd ~ half-normal(1)"}, 0, False),
        ({"between": "sd ~ uniform(0, 2)"}, 5, False),
        ({"within": "sd ~ uniform(0, 1.2)"}, 1, True),
        ({"within": "sd ~ uniform(0, 0.9)"}, 1, False),
        ({"within": "sd ~ uniform(1.1, 9)"}, 1, False),
    ],
)
def test_a_posterior_that_piles_up_at_a_limit_is_not_near_normal(laws, ratio, normal):
    assert runs._near_normal(resolve(PRIOR | laws), ratio) is normal
