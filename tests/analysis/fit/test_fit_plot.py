"""The parts of a fit's figure, on made-up draws and on one small table."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import stats

import vcgibbs
from vcgibbs.analysis.fit import plot as fit_plot
from vcgibbs.analysis.fit.plot import Bins
from vcgibbs.analysis.text import title
from vcgibbs.model.design import CoefficientLaw
from vcgibbs.model.interface import Summary
from vcgibbs.model.parameters import parameters_of
from vcgibbs.model.prior import ON_SD, VarianceLaw

EVEN = np.linspace(0, 1, 40_001)[::-1]
SUMMARY = Summary(0, 0, 0, 3.25, 0, 2.5, 6)


def binned(law, low, high, level=0.95):
    """Of a standard deviation or a coefficient that is uniform between these ends."""
    is_variance = isinstance(law, VarianceLaw)
    parameter = parameters_of(["g"])[0 if is_variance else -1]
    values = (low + (high - low) * EVEN[:, None]) ** (1 + is_variance)
    posterior = SimpleNamespace(parameters=[parameter], draw=lambda *_: values)
    problem = SimpleNamespace(posterior=posterior, laws={parameter.name: law})
    ((shown, bins),) = fit_plot.histograms(problem, level).items()
    assert shown.name == ("between_sd" if is_variance else "mu")
    assert bins.posterior == pytest.approx(np.diff(bins.edges) / (high - low), abs=5e-5)
    return bins


@pytest.mark.parametrize(("level", "tail"), [(0.95, 0.005), (0.996, 0.001)])
@pytest.mark.parametrize(
    ("law", "exact"),
    [
        (CoefficientLaw(4, 9), stats.norm(4, 3)),
        (CoefficientLaw(4, 9, 5), stats.t(5, 4, 3)),
        (CoefficientLaw(0, math.inf), stats.uniform(-50, 100)),
    ],
)
def test_a_coefficient_is_binned_past_its_interval_with_its_prior(law, exact, level, tail):
    edges, _, prior = binned(law, 2, 12, level)
    assert edges == pytest.approx(np.linspace(2 + 10 * tail, 12 - 10 * tail, fit_plot.BINS + 1))
    assert prior == pytest.approx(np.diff(exact.cdf(edges)) / np.ptp(exact.cdf(edges)), rel=2e-3)
    assert binned(law._replace(centred=True), 2, 12).prior is None


@pytest.mark.parametrize(
    ("law", "cdf", "low", "first"),
    [
        (VarianceLaw(3, 70), lambda sd: stats.invgamma.cdf(sd**2, 3, scale=70), 2.6, 2.605),
        (
            VarianceLaw(0.001, 0.001),
            lambda sd: stats.invgamma.cdf(sd**2, 0.001, scale=0.001),
            2.4,
            0,
        ),
        (VarianceLaw(ON_SD, 0, low=2.25, high=400), lambda sd: sd, 2, 1.5),
    ],
)
def test_an_sd_that_comes_near_its_least_value_is_shown_from_there(law, cdf, low, first):
    edges, prior = fit_plot._binned((low + 10 * EVEN) ** 2, law, 0.005, False)[::2]
    assert edges[[0, -1]] == pytest.approx([first, low + 9.95], abs=1e-7)
    assert prior == pytest.approx(np.diff(cdf(edges)) / np.ptp(cdf(edges)), rel=2e-3)
    binned(law, 5, 15)


def test_a_panel_has_densities_and_shades_the_interval():
    axes, edges = Figure().subplots(), np.array([1.0, 3, 7])
    fit_plot._density(axes, Bins(edges, np.array([0.6, 0.4]), np.array([0.2, 0.8])), SUMMARY, 0.8)
    whole, shaded = axes.patches
    assert whole.get_data().values == pytest.approx([0.3, 0.1]) == shaded.get_data().values
    assert shaded.get_data().edges.tolist() == [2.5, 3, 6] and shaded.get_fill()
    assert shaded.get_label() == "80% interval" and shaded.get_alpha() < 0.3
    assert axes.lines[0].get_xydata() == pytest.approx(np.array([[2, 0.1], [5, 0.2]]))
    assert axes.get_ylim() == pytest.approx((0, 0.33)) and not len(axes.get_yticks())


@pytest.mark.parametrize(("step", "texts"), [(0.9e-8, ["all at 3.25"]), (1.2e-8, [])])
def test_a_posterior_within_the_last_digits_is_given_as_a_number(step, texts):
    axes, edges = Figure().subplots(), -1e6 + np.array([0, step, 1e6 - 1])
    fit_plot._density(axes, Bins(edges, np.array([0.5, 0.5]), None), SUMMARY, 0.8)
    assert [text.get_text() for text in axes.texts] == texts
    assert len(axes.patches) == 2 * (not texts) and not axes.lines


@pytest.fixture
def small(monkeypatch):
    monkeypatch.setattr(fit_plot, "DRAWS", 500)
    return vcgibbs.fit(sizes=5, means=[57, 51, 64, 55], ss_within=40, level=0.8)


def test_one_factors_effects_stand_beside_the_groups_means_and_mu(small):
    figure = small.plot()
    *panels, effects = figure.axes
    assert figure.get_suptitle() == title(small.as_dict()) and len(figure.legends[0].texts) == 6
    assert [x.get_xlabel() for x in panels] == ["between-group sd", "within-group sd", "mean (mu)"]
    medians, means, mu = (line.get_ydata() for line in effects.lines)
    assert list(medians) == pytest.approx(sorted(small.summary(effects=True)["median"]))
    assert means == pytest.approx([51, 55, 57, 64]) and mu[0] == small.posterior["mu"].median
    assert (effects.get_xlabel(), effects.get_xticklabels()[0].get_rotation()) == ("group", 0)
