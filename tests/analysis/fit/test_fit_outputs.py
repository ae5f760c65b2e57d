"""Each field of a fit's JSON, text, draws and plot, on one unbalanced table."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import vcgibbs
from vcgibbs.analysis.fit import plot as fit_plot
from vcgibbs.analysis.fit.text import fit_text

RNG = np.random.default_rng(5)
A, B = np.append(np.arange(10), RNG.integers(10, size=50)), np.arange(60) % 7 % 3
TABLE = pd.DataFrame(
    {"a": np.array(list("qdxbmzckfw"))[A], "b": np.array(list("vtu"))[B], "x": RNG.normal(9, 1, 60)}
).assign(y=lambda t: 200 + 5 * t.x + 8 * np.sin(A) + 6 * B + RNG.normal(0, 3, 60))
TABLE.loc[59, "x"] = np.nan
FORMULA = "y ~ x + (1|a) + (1|b)"
LABELS = [*(f"a={x}" for x in "qdxbmzckfw"), "b=v", "b=t", "b=u"]


@pytest.fixture(scope="module")
def result():
    laws = {"between": "sd(b) ~ half-normal(10)", "beta": "normal(4, sd=2)"}
    laws["mu"] = "student-t(4, 190, 25)"
    return vcgibbs.fit(TABLE, formula=f" {FORMULA} ", level=0.8, effects=True, **laws)


def test_the_json_describes_the_data_and_the_prior(result):
    found, some = result.as_dict(), list("qdxbckfw")
    unknown = {"ss_between": None, "ss_within": None}
    expected = {
        "data": {"groups": 10, "observations": 59, "dropped": 1, **unknown},
        "some_labels": some,
        "formula": FORMULA,
        "factors": {
            "a": {"levels": 10, "some_labels": some, "nested_in": [], "crossed_with": ["b"]},
            "b": {"levels": 3, "some_labels": list("vtu"), "nested_in": [], "crossed_with": ["a"]},
        },
        "default_prior": False,
        "default_parts": ["between", "within"],
        "default_laws": ["between_variance[a]", "within_variance"],
        "warnings": [],
        "level": 0.8,
        "may_be_zero": [],
        "between_may_be_zero": False,
        "draw_error": sum(result.problem.posterior.errors.values()),
    }
    assert {key: found[key] for key in expected} == expected
    assert (found["columns"]["group"], found["columns"]["response"]) == (["a", "b"], ["y"])
    assert found["laws"]["between_variance[b]"] == "sd ~ half-normal(10)"
    assert list(found["effects"]) == LABELS


def test_the_json_of_one_factor_has_its_analysis_of_variance():
    rows = TABLE[:48].assign(a=np.arange(48) % 6)
    found, means = vcgibbs.fit(rows, "a", "y").as_dict(), rows.groupby("a").y.transform("mean")
    squares = {"ss_between": 48 * means.var(ddof=0), "ss_within": ((rows.y - means) ** 2).sum()}
    assert found["data"] == pytest.approx({"groups": 6, "observations": 48, "dropped": 0} | squares)
    assert found["default_prior"] and found["draw_error"] == 0


def printed(text, label):
    (line,) = (line.strip() for line in text.splitlines() if line.strip().startswith(f"{label}  "))
    return [float(word) for word in line.removeprefix(label).split()]


def test_each_printed_figure_is_in_its_row_and_column(result):
    text, labels = repr(result), result.as_dict()["parameters"]
    a, b, within, mu, slope = result.reml.values()
    reml = [a, b, within, a**0.5, b**0.5, within**0.5, mu, slope]
    reml += [a / (a + b + within), b / (a + b + within)]
    for (name, x), estimate in zip(result.posterior.items(), reml, strict=True):
        *cells, last = printed(text, labels[name])
        assert cells == pytest.approx([x.mean, x.sd, x.lower, x.median, x.upper], abs=x.sd / 20)
        assert last == pytest.approx(estimate, rel=5e-4)
    for label, x in result.effects.items():
        expected = [x["mean"], x["lower"], x["median"], x["upper"]]
        assert printed(text, label) == pytest.approx(expected, abs=0.06)
        assert x["q025"] < x["lower"] < x["median"] < x["upper"] < x["q975"]


def test_the_text_says_what_is_missing(result):
    found = result.as_dict()
    found["posterior"]["between_variance[a]"] |= {"mean": None, "sd": None}
    found["posterior"]["within_variance"] |= {"sd": None}
    text = " ".join(fit_text(found).split())
    assert "between-a variance has no posterior mean" in text
    assert "within-group variance has a very heavy tail" in text


def test_draws_follow_the_seed_and_have_their_shares(result):
    draws = result.draws(3, 2, seed=1)
    assert dict(draws.sizes) == {"chain": 2, "draw": 3, "group": 13}
    assert list(draws.group.values) == LABELS and draws.attrs["method"] == "exact"
    total = draws["between_variance[a]"] + draws["between_variance[b]"] + draws.within_variance
    assert draws["icc[b]"].values == pytest.approx((draws["between_variance[b]"] / total).values)
    assert draws.equals(result.draws(3, 2, seed=1))
    assert not draws.equals(result.draws(3, 2, seed=2))


def test_the_plot_shows_the_priors_the_intervals_and_the_effects(result, monkeypatch):
    monkeypatch.setattr(fit_plot, "DRAWS", 5000)
    panels = result.plot().axes
    priors = {
        "between_sd[b]": (1, stats.halfnorm(0, 10)),
        "mu": (3, stats.t(4, 190, 25)),
        "beta[x]": (4, stats.norm(4, 2)),
    }
    for name, (place, law) in priors.items():
        whole, shaded = (patch.get_data() for patch in panels[place].patches)
        x, heights = panels[place].lines[0].get_data()
        assert heights == pytest.approx(law.pdf(x) / np.ptp(law.cdf(whole.edges)), rel=0.01)
        assert 0.95 < whole.values @ np.diff(whole.edges) <= 1
        assert tuple(shaded.edges[[0, -1]]) == result.posterior[name][-2:]
    for factor, axes in zip("ab", panels[5:], strict=True):
        rows = result.summary(effects=True).loc[factor].sort_values("median")
        assert [label.get_text() for label in axes.get_xticklabels()] == list(rows.index)
        points, _, (bars,) = axes.containers[0]
        assert list(points.get_ydata()) == pytest.approx(list(rows["median"]))
        assert np.array(bars.get_segments())[..., 1] == pytest.approx(rows[["10%", "90%"]].values)
