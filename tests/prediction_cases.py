"""Simulated data for the tests of predictions, and checks that are run both small and in full."""

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import logsumexp

import vcgibbs

# Fixed, so that a refit has the same prior.
PRIOR = {"within": "sd ~ half-t(4, 1)", "mu": "normal(0, sd=10)"}
BETWEEN = {"between": "sd ~ half-t(4, 2)"}
MODELS = {
    "y ~ (1|a)": PRIOR | BETWEEN,
    "y ~ x + (1|a/b)": PRIOR | BETWEEN,
    "y ~ offset(x) + (1|a) + (1|b)": PRIOR | BETWEEN,
    "y ~ x + (x|a)": PRIOR | {"covariance": "a ~ huang-wand(4, 2, 1)"},
    "y | se(s) ~ x + (1|a)": BETWEEN,
}


def simulated(formula, groups, size, rng):
    """Rows from one of MODELS, with their true means as `truth`."""
    a, count = np.repeat(np.arange(groups), size), groups * size
    b, x, s = rng.integers(4, size=count), rng.normal(1, 1, count), rng.uniform(0.5, 2, count)
    effects = rng.multivariate_normal([0, 0], [[4, 1.4], [1.4, 1]], groups)
    truth = 3 + effects[a, 0] + x * ("x" in formula) + effects[a, 1] * x * ("x|a" in formula)
    truth += rng.normal(size=(groups, 4))[a, b] * ("a/b" in formula)
    truth += rng.normal(size=4)[b] * ("1|b" in formula)
    y = truth + rng.normal(size=count) * (s if "se(s)" in formula else 1)
    return pd.DataFrame({"a": a, "b": b, "x": x, "s": s, "y": y, "truth": truth})


def coverages(formula, repeats, level, rng):
    """By data set, the shares of intervals that hold what they are for; and two that must not."""
    found = []
    for _ in range(repeats):
        table = simulated(formula, 40, 6, rng)
        is_first, is_old = table.index % 6 == 0, table.a < 25
        result = vcgibbs.fit(table[is_old & ~is_first], formula=formula, level=level)
        rows = table[is_first & (table.a >= 10)]
        rows = rows.join(result.predict(rows))
        shares = {}
        for name, own in ("old", rows[rows.a < 25]), ("new", rows[rows.a >= 25]):
            shares[f"{name} mean"] = own.truth.between(own.lower, own.upper).mean()
            shares[f"{name} observation"] = own.y.between(own.new_lower, own.new_upper).mean()
        blind = result.predict(own.drop(columns="a"))
        shares["false: no effect"] = own.y.between(blind.new_lower, blind.new_upper).mean()
        shares["false: no noise"] = rows.y.between(rows.lower, rows.upper)[rows.a < 25].mean()
        found.append(shares)
    return pd.DataFrame(found)


def check_coverage(shares, level):
    z = (shares.mean() - level) / shares.sem()
    limit, is_false = stats.t.isf(0.001 / 8, len(shares) - 1), z.index.str.startswith("false")
    assert (z[~is_false].abs() < limit).all(), z
    assert (z[is_false] < -limit).all(), z


def refitted(table, formula, row, draws=20_000):
    """The log density of a row's response, given only the other rows; and its standard error."""
    result = vcgibbs.fit(table.drop(index=row), formula=formula, **MODELS[formula])
    drawn = result.draws(draws, 1, predict=table.loc[[row]])
    sd = np.sqrt(drawn.within_variance.values[0]) if "within_variance" in drawn else table.s[row]
    logs = stats.norm.logpdf(table.y[row], drawn.expected.values[0, :, 0], sd)
    return logsumexp(logs) - np.log(draws), stats.sem(np.exp(logs)) / np.exp(logs).mean()


def loo_scores(formula, rows, **options):
    """ArviZ's estimates less the refits', in standard errors; and the same of the fit to all."""
    import arviz_stats

    table = simulated(formula, 7, 4, np.random.default_rng(1))[3:].reset_index(drop=True)
    tree = vcgibbs.fit(table, formula=formula, **MODELS[formula]).to_arviz(**options)
    found = arviz_stats.loo(tree, pointwise=True).elpd_i.values[rows]
    likelihoods = np.exp(tree.log_likelihood.y.values.reshape(4000, -1)[:, rows])
    exact, errors = np.transpose([refitted(table, formula, row) for row in rows])
    errors = np.hypot(errors, stats.sem(1 / likelihoods) / (1 / likelihoods).mean(0))
    return (found - exact) / errors, (np.log(likelihoods.mean(0)) - exact) / errors
