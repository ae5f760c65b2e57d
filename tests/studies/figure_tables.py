"""Made-up tables for the figures: an ordinary run, and those of unusual configs."""

from itertools import product
from math import log, nan

import numpy as np
import pandas as pd

from vcgibbs.style import magnitude

EQUAL_GROUPS_ONLY = {
    "mixing_times": ["u", "paper_scale", "rho", "law"],
    "tv_curves": ["lower_box", "lower_wide_box"],
}


def table(**columns):
    """Every combination of the columns that are lists; the others are constants."""
    lists = {name: x if isinstance(x, list) else [x] for name, x in columns.items()}
    return pd.DataFrame(product(*lists.values()), columns=list(lists))


def _scale(rows):
    return [1 + log(K) / log(magnitude(J)) for K, J in zip(rows.K, rows.J, strict=True)]


def _scaling(sampler, start, K, J, replicate, ratio):
    case = {
        "sampler": sampler,
        "start": start,
        "K": K,
        "J": J,
        "replicate": replicate,
        "ratio": ratio,
    }
    times = table(**case, epsilon=[0.25, 0.01], in_theorem=True, rho=0.2)
    times["u"] = 1 / (1 + times.J.map(magnitude).astype(float))  # a variance ratio of 1
    times["paper_scale"] = _scale(times)
    middle = (times.paper_scale - np.log(times.epsilon)).round()
    curves = table(**case, k=list(range(1, 7)), v1=1.0, v2=1.5, estimate_se=0.001)
    distance = np.minimum(1, np.exp(2.0 - curves.k))
    ratios = table(sampler=sampler, start=start[0], K=[10**4, 10**18], J=10, ratio=[0.01, 1, 10])
    return {
        "mixing_times": times.assign(lower=middle, upper=middle + 1, predicted=middle, law=middle),
        "tv_curves": curves.assign(
            **dict.fromkeys(["lower", "lower_box", "lower_wide_box"], 0.9 * distance),
            **dict.fromkeys(["estimate", "predicted", "separation", "upper"], distance),
        ),
        "variance_ratios": ratios.assign(lower=20, upper=22, predicted=21),
    }


def _others():
    runs = table(
        case=["fresh_1", "K2_J10"], parameter=["between_variance", "within_variance", "mu"]
    )
    runs = runs.merge(table(draws=[300, 3000], K=20, J=3, runs=200, nominal=0.95), "cross")
    fresh = runs.case == "fresh_1"
    real = table(dataset="dyestuff", prior=["default", "BUGS"], lower=40, upper=50, two_block=45)
    return {
        "coverage": runs.assign(
            fresh=fresh, clt_applies=fresh, recommended=fresh & (runs.draws == 3000)
        ).assign(coverage=0.94, low=0.92, high=0.96, no_error_bar=0),
        "datasets": real.assign(mu_plus_b=nan, non_centred=20, interweaved=9, by_factor=nan).assign(
            only_starts=nan, theorem=nan, theorem_status="never reaches 0.01"
        ),
        "published_bounds": table(
            dataset="dyestuff",
            source="A paper",
            method="drift",
            iterations=461,
            lower=190,
            upper=230,
        ),
    }


def ordinary(
    sampler="three_block",
    start=("dispersed", "data"),
    K=(100, 10**18),
    J=(3, 10),
    replicate=(1, 2),
    ratio=1,
):
    equal = [size for size in J if isinstance(size, int)]
    grid = _scaling(sampler, list(start), list(K), list(J), list(replicate), ratio)
    for name, columns in EQUAL_GROUPS_ONLY.items():
        grid[name].loc[~grid[name].J.isin(equal), columns] = nan
    return grid | _others()


def one_cell():
    return ordinary("two_block", ["collapsed"], [2], [2], [1])


def several_samplers():
    """With unequal sizes, a list of steps for a sampler, and a K past 64-bit integers."""
    return ordinary(["mu_plus_b", "mu+between+within"], ["warm"], [30, 10**24], ["2+5+20", 10])


def unequal_sizes():
    return ordinary(start=["data"], J=["2+5+20"])


def several_ratios():
    return ordinary(start=["data"], ratio=[1, 0.1])


def crowded():
    return ordinary(start=["data"], K=range(10, 200, 10), J=range(2, 14), replicate=[1])


def no_group_effect():
    """Every bracket is censored, nothing is predicted, no set exists and no data set is listed."""
    tables = ordinary(ratio=0)
    blank = {
        "mixing_times": ["upper", "predicted", "law"],
        "tv_curves": ["estimate", "predicted", "separation", "lower_box", "lower_wide_box"],
    }
    for name, columns in blank.items():
        tables[name][columns] = nan
    tables["mixing_times"] = tables["mixing_times"].assign(lower=2001, u=1.0, in_theorem=False)
    tables["tv_curves"]["v2"] = 1 / (tables["tv_curves"].J - 1)
    for name in "variance_ratios", "datasets", "published_bounds":
        tables[name] = tables[name].iloc[:0]
    return tables
