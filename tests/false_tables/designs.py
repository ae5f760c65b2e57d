import pandas as pd

from false_tables import change, grid


def tables():
    designs = grid(
        design=["nested", "crossed", "fresh_nested"],
        sampler=["by_factor", "interweaved"],
        K=[10, 10**3, 10**6],
    ).assign(start="dispersed", lower=6, upper=7, predicted=7, order=3.0, J=1, variances="1 1 1")
    growth = pd.DataFrame(
        [
            ("nested", "slope on the order"),
            ("crossed", "power of K"),
            ("covariate_between", "power of J"),
            ("crossed", "power of J"),
            ("crossed_interaction", "power of J"),
            ("slopes", "slope on the order"),
            ("slopes_singular", "power of K"),
        ],
        columns=["design", "fit"],
    ).assign(sampler="three_block", line="J = 10", slope=1.0, low=0.9, high=1.1, variances="1 1 1")
    growth.loc[growth.design == "crossed_interaction", list(FLAT)] = list(FLAT.values())
    growth["d"] = 1 + growth.design.str.startswith("slopes")
    growth["correlation"] = 1.0 * (growth.design == "slopes_singular")
    growth.loc[growth.design == "slopes", list(FLAT)] = [0.5, 0.4, 0.6]
    return {"designs": designs, "design_growth": growth}


FLAT = {"slope": 0.1, "low": 0.0, "high": 0.2}
FALSEHOODS = {
    "nesting-keeps-law": change(
        "design_growth", "design == 'nested'", slope=3.0, low=2.5, high=3.5
    ),
    "crossing-breaks-law": change("design_growth", "design == 'crossed'", **FLAT),
    "interaction-counts-cells": change("design_growth", slope=1.0, low=0.9, high=1.1),
    # It falls at first, and then grows without passing the time of the smallest design.
    "by-factor-constant": change("designs", "K == 1000", lower=3, upper=4),
    "covariate-breaks-law": change("design_growth", "design == 'covariate_between'", **FLAT),
    "sliding-restores-law": change("designs", "design == 'nested'", lower=60, upper=70),
    # Such is the slope if J itself, and not the smaller number, were in the law.
    "slopes-keep-law": change(
        "design_growth", "design == 'slopes'", slope=0.2, low=0.16, high=0.24
    ),
    "singular-breaks-law": change("design_growth", "correlation == 1", **FLAT),
    "closed-form-designs": change("designs", "K > 10", predicted=3),
}
