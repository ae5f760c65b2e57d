"""Random slopes on hundreds of fresh data sets. It takes about half an hour."""

import numpy as np
import pandas as pd
import pytest
from model.mixed import slopes
from scipy import stats
from support import LEVEL

import vcgibbs
from vcgibbs.model.design import CoefficientLaw
from vcgibbs.model.mixed.mixture import Mixture
from vcgibbs.model.mixed.posterior import mixed_posterior
from vcgibbs.model.mixed.proposal import weighed


@pytest.mark.parametrize(
    ("written", "family", "data_sets"),
    [
        ("1x|a", "huang-wand", 150),
        ("1x|a", "inverse-wishart", 100),
        ("1xw|a", "huang-wand", 100),
        ("1xw|a", "lkj", 100),
    ],
)
def test_true_values_have_uniform_ranks(written, family, data_sets):
    rng = np.random.default_rng(list((written + family).encode()))
    design, ranks = slopes.with_slopes(rng, written, 48, (7, 2, 2)), []
    laws, (term,) = slopes.laws_for(design, family, CoefficientLaw(0.0, 4.0)), design.terms
    for _ in range(data_sets):
        matrix = slopes.from_prior(slopes.law_of(term, laws), len(term.columns), rng)
        within, beta = slopes.WITHIN.scale / rng.gamma(slopes.WITHIN.shape), rng.normal(0, 2, 2)
        posterior = mixed_posterior(slopes.simulated(design, [matrix], within, beta, rng), laws)
        truth = np.append(slopes.parameters_from([matrix[None]], [within]), beta)
        draws = posterior.draw(300, rng)
        densities = posterior.log_density(draws) < posterior.log_density(truth)
        ranks.append(np.column_stack([draws < truth, densities, draws[:, 0] < truth[1]]).sum(0))
    uniforms = (np.array(ranks) + rng.random(np.shape(ranks))) / 301
    *right, wrong = stats.kstest(
        uniforms, "uniform"
    ).pvalue  # the last takes one variance for another
    print(written, family, "least p:", min(right), "of", len(right), "control:", wrong)
    assert min(right) * len(right) > LEVEL > wrong


@pytest.mark.parametrize(
    ("groups", "rows", "correlation"), [(5, 8, 0.3), (30, 5, 0.0), (8, 8, -0.95), (30, 6, 0.95)]
)
def test_the_default_priors_intervals_cover(groups, rows, correlation):
    """Too few misses cannot be ruled out, as a prior must widen what few groups leave open.

    The prior has under 1% of its mass beyond 0.95, so there a correlation's own central interval
    cannot cover. A miss must then be one that `fit` warned of.
    """
    rng, data_sets, hits, warned = np.random.default_rng([groups, rows]), 80, [], []
    truth = {"between_sd": 2.0, "slope_sd[x|g]": 1.0, "within_sd": 1.0, "mu": 3.0, "beta[x]": -1.0}
    truth["correlation[1,x|g]"] = correlation
    for _ in range(data_sets):
        g, x = np.arange(groups * rows) % groups, rng.normal(size=groups * rows)
        b = rng.multivariate_normal([3, -1], [[4, 2 * correlation], [2 * correlation, 1]], groups)
        table = pd.DataFrame({"g": g, "x": x, "y": b[g, 0] + b[g, 1] * x + rng.normal(size=len(x))})
        fit = vcgibbs.fit(table, formula="y ~ x + (x|g)")
        hits.append([fit.posterior[x].lower < truth[x] < fit.posterior[x].upper for x in truth])
        warned.append(bool(fit.may_be_extreme or fit.undetermined))
    hits = np.array(hits)
    print(groups, rows, correlation, "held:", hits.sum(0), "warned:", sum(warned))
    if abs(correlation) > 0.9:
        hits[:, -1] |= warned
        print("held or warned:", hits[:, -1].sum())
    elif groups >= 30:
        assert sum(warned) < data_sets / 10
    assert stats.binom.cdf(hits.sum(0), data_sets, 0.95).min() > LEVEL / len(truth)


def test_fifty_designs_agree_with_a_dense_method():
    rng, worst = np.random.default_rng(0), []
    for seed in range(100, 150):
        design, laws = slopes.seeded_case(seed)
        posterior = mixed_posterior(design, laws)
        gaps = slopes.against_dense(posterior, design, laws, 100_000, rng)

        # The mass above the height of rejection, on fresh points from a law half as wide again.
        warped, mixture, wide, log_height, *_ = posterior.proposal
        wider = Mixture(wide.shares, wide.centres, 1.5 * wide.roots)
        scores = wider.draw(300_000, rng)
        with np.errstate(all="ignore"):
            weights = np.exp(weighed(warped, wider, scores)[1] - log_height)
        lost = (
            np.maximum(weights - mixture.density(scores) / wider.density(scores), 0) / weights.sum()
        )
        worst.append([*gaps, lost.sum() / posterior.error])
    print(
        "worst gaps beyond four standard errors, and loss over the stated error:", np.max(worst, 0)
    )
    assert (np.max(worst, 0) < [0.002, 0.001, 1]).all()
