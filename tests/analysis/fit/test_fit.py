"""`fit`, as a command and in a notebook."""

import inspect
import json
import pydoc

import numpy as np
import pandas as pd
import pytest
import xarray
from click.testing import CliRunner
from scipy import stats
from support import BUGS, ROOT, has_mean

import vcgibbs
from vcgibbs.analysis.fit.plot import histograms
from vcgibbs.cli.main import main

FILE = ROOT / "config/data/dyestuff.csv"
DYESTUFF = vcgibbs.read_groups(FILE, "batch", "yield")


def run(*arguments):
    words = ["fit", FILE, "--group", "batch", "--response", "yield", *arguments]
    return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


@pytest.fixture(scope="module")
def result():
    return vcgibbs.fit(DYESTUFF, between="half-cauchy(25)", level=0.8, effects=True)


def test_any_level_leaves_the_old_keys_their_meaning(result):
    draws = result.draws(50_000, 1).squeeze()
    between, effect = result.posterior["between_sd"], result.effects["E"]
    ends = [between.q025, between.lower, between.upper]
    assert has_mean(1.0 * (draws.between_variance.values[:, None] ** 0.5 < ends), [0.025, 0.1, 0.9])
    ends = [effect["lower"], effect["upper"], effect["q975"]]
    assert has_mean(1.0 * (draws.effect.sel(group="E").values[:, None] < ends), [0.1, 0.9, 0.975])


def test_the_command_prints_the_librarys_result(result, tmp_path):
    options = ["--between", "sd ~ half-cauchy(25)", "--level", 0.8, "--effects"]
    assert json.loads(run(*options, "--json").stdout) == result.as_dict()
    text = run(*options, "--plot", tmp_path / "fit.svg").stdout
    assert text == f"{result!r}\n"
    for words in "yield by batch", "sd ~ half-cauchy(25)\n", "10%", "between-group sd":
        assert words in text
    assert "Warning" not in text
    assert "may be 0" not in text
    assert "within-group sd" in (tmp_path / "fit.svg").read_text()


def test_the_command_warns():
    assert "Warning: The prior of mu is far" in run("--prior", "1,1,1,1,0,1e-10").stdout
    assert "may be 0" in run("--prior", ",".join(map(str, BUGS))).stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--level", 95], "probability"),
        (["--start", "data"], "--start needs --draws"),
        (["--draws", "a.csv", "--method", "exact", "--sampler", "two_block"], "method gibbs"),
        (["--draws", "a.csv", "--start", "data", "--initial", "1,1,0"], "not both"),
        (["--draws", "a.csv", "--start", "collapsed"], "never moves"),
        (["--mu", "normal(0, 100)"], "precision="),
        (["--plot", "a.txt"], ".png"),
    ],
)
def test_errors_are_one_line(arguments, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed = run(*arguments)
    assert (failed.exit_code, failed.stdout, failed.stderr.count("\n")) == (1, "", 1)
    assert cause in failed.stderr
    assert not list(tmp_path.iterdir())


def test_draw_0_is_iteration_1_in_the_datas_units(tmp_path):
    # From the group means, the first σθ² is inverse gamma with their sum of squares.
    law = stats.invgamma(BUGS.a1 + 3, scale=BUGS.b1 + 56357.5 / 10)
    shape = ["--chains", 4000, "--length", 2, "--draws", tmp_path / "draws.nc"]
    run("--prior", ",".join(map(str, BUGS)), "--method", "gibbs", "--start", "data", *shape)
    with xarray.open_dataset(tmp_path / "draws.nc", group="posterior") as draws:
        first, second = (stats.kstest(x, law.cdf).pvalue for x in draws.between_variance.values.T)
        assert (draws.attrs["sampler"], draws.attrs["start"]) == ("three_block", "data")
    assert second < 0.001 < first


def test_chains_follow_the_sampler_and_the_initial_values():
    result = vcgibbs.fit(DYESTUFF, prior=BUGS)

    def median_mu(**chain):
        return float(result.draws(100, 500, **chain).mu[:, -1].median())

    # JAGS, on the model written as mu + b[g], is at 313 after 100 iterations from this start.
    jags = {"between_variance": 1, "within_variance": 1, "mu": 0}
    assert median_mu(sampler="mu_plus_b", start="prior") == pytest.approx(313, abs=15)
    assert median_mu(sampler="mu_plus_b", initial=jags) == pytest.approx(313, abs=15)
    assert median_mu(start="prior") == pytest.approx(1527.5, abs=5)


def test_the_summary_is_a_labelled_table(result):
    table = result.summary()
    assert list(table.columns) == ["mean", "sd", "10%", "median", "90%"]
    assert table.loc["within_sd", "90%"] == result.posterior["within_sd"].upper
    without = vcgibbs.fit(DYESTUFF, between="half-cauchy(25)", level=0.8)
    pd.testing.assert_frame_equal(without.summary(effects=True), result.summary(effects=True))
    assert result.summary(effects=True).loc["E", "mean"] == result.effects["E"]["mean"]
    assert max(map(len, repr(result).splitlines())) < 100


def test_the_plots_curves_are_the_posterior_and_the_prior(result):
    edges, posterior, prior = next(iter(histograms(result.problem, result.level).values()))
    draws = result.draws(10_000, 1).between_variance.values.ravel() ** 0.5
    assert has_mean(1.0 * (draws[:, None] < edges[10::10]), np.cumsum(posterior)[9::10])
    expected = np.diff(stats.halfcauchy(scale=25).cdf(edges))
    assert prior == pytest.approx(expected / expected.sum(), rel=0.01)


def test_labels_stay_text_in_the_plot(tmp_path):
    table = pd.DataFrame({"$g": ["$a^$", "$a^$", "b", "b"] * 2, "y$_": np.arange(8.0) ** 2})
    figure = vcgibbs.fit(table, "$g", "y$_").plot()
    figure.savefig(tmp_path / "fit.png", dpi=30)
    assert [label.get_text() for label in figure.axes[-1].get_xticklabels()] == ["$a^$", "b"]


def test_a_notebook_can_find_every_function_and_argument():
    assert {"burnin", "fit", "read_groups", "__version__"} <= set(dir(vcgibbs))
    assert vcgibbs.__version__ in CliRunner().invoke(main, ["--version"]).stdout
    reading = set(inspect.signature(vcgibbs.read_groups).parameters)
    for function in vcgibbs.fit, vcgibbs.burnin:
        assert reading | {"between", "within", "mu"} <= set(inspect.signature(function).parameters)
        assert "no_header: " in pydoc.render_doc(function)


@pytest.mark.parametrize("K", [12, 5000])
def test_the_intraclass_correlation_has_the_quantiles_of_its_draws(K):
    result = vcgibbs.fit(sizes=4, means=np.linspace(-4, 4, K), ss_within=2.5 * K)
    summary, icc = result.posterior["icc"], result.draws(20_000, 1).icc.to_numpy().ravel()
    below = np.column_stack([icc < summary.q025, icc < summary.median, icc < summary.q975])
    assert has_mean(np.column_stack([below, icc]), [0.025, 0.5, 0.975, summary.mean])
    assert not has_mean(icc < summary.median + 0.1 * summary.sd, 0.5)
