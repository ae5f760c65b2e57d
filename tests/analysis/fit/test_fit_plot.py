"""What a fit's figure shows, on one small table."""

import numpy as np
import pytest
from scipy import stats

import vcgibbs
from vcgibbs.analysis.fit.plot import histograms

DATA = {"sizes": 5, "means": [57, 51, 64, 55], "ss_within": 40}


@pytest.mark.parametrize(
    ("law", "cdf"),
    [
        ("variance ~ inverse-gamma(3, 70)", lambda sd: stats.invgamma.cdf(sd**2, 3, scale=70)),
        ("precision ~ gamma(0.001, 0.001)", lambda sd: stats.gamma.sf(0.001 / sd**2, 0.001)),
        ("sd ~ uniform(1.5, 20)", lambda sd: sd),
    ],
)
def test_the_bins_hold_the_interval_and_the_priors_probabilities(law, cdf):
    result = vcgibbs.fit(**DATA, between=law, mu="flat", level=0.996)
    between, _, mu = histograms(result.problem, result.level).values()
    for bins, name in (between, "between_sd"), (mu, "mu"):
        assert bins.edges[0] < result.posterior[name].lower
        assert bins.edges[-1] > result.posterior[name].upper
    expected = np.diff(cdf(between.edges))
    assert between.prior == pytest.approx(expected / expected.sum(), rel=0.01, abs=1e-6)
    assert np.ptp(mu.prior) == 0


def test_a_law_at_the_covariates_means_is_not_drawn_as_the_intercepts():
    table = {"g": list("aabbccdd"), "x": range(8), "y": [3, 1, 4, 1, 5, 9, 2, 6]}
    result = vcgibbs.fit(table, formula="y ~ x + (1|g)", mu="centred ~ normal(4, sd=9)")
    drawn = {each.name: x.prior is not None for each, x in histograms(result.problem, 0.9).items()}
    assert drawn["beta[x]"] and not drawn["mu"]


def test_a_posterior_within_the_last_digits_is_given_as_a_number():
    panel = vcgibbs.fit(**DATA, mu="normal(56.25, sd=1e-20)").plot().axes[2]
    assert "56.25" in panel.texts[0].get_text()


def test_one_factors_effects_stand_beside_the_groups_means_and_mu():
    result = vcgibbs.fit(**DATA)
    medians, means, mu = (line.get_ydata() for line in result.plot().axes[-1].lines)
    assert list(medians) == pytest.approx(sorted(result.summary(effects=True)["median"]))
    assert means == pytest.approx([51, 55, 57, 64]) and mu[0] == result.posterior["mu"].median
