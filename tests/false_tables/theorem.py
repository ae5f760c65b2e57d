import numpy as np
import pandas as pd

from false_tables import change, grid


def _constants():
    cells = grid(K=[10**power for power in (1, 2, 4, 6, 9, 12, 18)], J=[161, 200, 1000, 10**6])
    K = cells.K.astype(float)
    return cells.assign(
        v1=1,
        v2=1,
        paper_scale=1 + np.log(K) / np.log(cells.J),
        k_star=lambda rows: 2 * rows.paper_scale,
        eps1=0.8,
        eps2=0.004,
        B=0.002,
        log10_a=-K,
        log10_b=-K / 10,
    )


def tables():
    spreads, lengths = np.array([1e10, 1e30, 1e60]), 100.0 ** np.arange(1, 8)
    examples = [
        grid(J=[10**3, 10**18]).assign(statement="Theorem 1(b)", low=0.0, printed=[1, 1e-17]),
        grid(value=spreads).assign(statement="Lemma 7", J=1000, low=5, high=6),
        grid(value=[1e4, 1e6]).assign(statement="Theorem 1, far prior", J=1000, low=0.0),
    ]
    ends = {"proved_lower": 5, "lower": 6, "upper": 7, "proved_upper": 8}
    flips = grid(coupling=["coin flip", "maximal"], k=[1, 10]).assign(chain="Gibbs", apart=0.5)
    return {
        "proved_bounds": grid(K=[10**4, 10**6], J=[10, 100], start=["dispersed", "R*"]).assign(
            v1=1, v2=1, **ends
        ),
        "proved_laws": grid(J=[2, 10], start=["dispersed", "data"]).assign(
            amplitude_low=[-2, 1, 1, 1], amplitude_high=[-1, 2, 2, 2], window=4, status="proved"
        ),
        "fresh_laws": grid(case=[1, 2], path=[5, 8]).assign(lower=6, upper=7),
        "proved_rates": grid(K=[10**4, 10**6], J=[10, 100]).assign(block=1e12, factor=0.03),
        "proved_constants": grid(J0=[30, 100]).assign(K0=10**6, k0=8, C=0.1, c=3.0),
        "theorem_constants": _constants(),
        "coin_flip": flips.assign(low=0.4, high=0.6),
        "two_steps": grid(K=[10**4, 10**6]).assign(eps1=0.9),
        "other_priors": grid(
            K=[10**4], J=[10, 1000], prior=["inverse gamma", "other"], lower=[7], upper=[7]
        ),
        "return_times": grid(K=[100, 10**4, 10**6], J=[10], t=[0, 30]).assign(
            median=lambda rows: np.sqrt(rows.K)
        ),
        "counterexamples": pd.concat(examples, ignore_index=True),
        "escapes": grid(k=lengths).assign(K=10, J=1000, log10_a=-np.sqrt(lengths), power_of_k=-5),
    }


def falling(column, along):
    """A constant that is not uniform: it falls, though only like 1 / log K or 1 / log J."""
    fallen = {column: lambda rows: rows[column] / np.log(rows[along].astype(float))}
    return change("theorem_constants", **fallen)


FALSEHOODS = {
    "sharp-law": change("proved_laws", "J == 2", amplitude_low=-2, amplitude_high=0),
    "cutoff": change("proved_laws", "J == 10", amplitude_low=-1),
    "geometric-rate": change("proved_rates", "K == 1e6 and J == 10", factor=np.nan),
    "path-guide": change("fresh_laws", "case == 2 and path == 8", path=9),
    "proof-agrees": change("proved_bounds", "K == 1e4 and J == 10", proved_upper=5),
    "proof-sharp": change("proved_bounds", "K == 1e6 and J == 10", proved_upper=11),
    "theorem-1a": falling("B", "K"),
    "theorem-1a-wording": change("counterexamples", low=0.9),
    "theorem-1b": change("counterexamples", low=0.9),
    "other-priors": change("other_priors", "prior == 'other' and J == 10", upper=9),
    "remark-5": change("theorem_constants", "J == 200", log10_b=-9),
    "remark-7": change("theorem_constants", "J == 200 and K == 100", log10_a=-2),
    "bounded-sets": change("return_times", "t == 30", median=lambda rows: rows.K**1.2),
    "two-steps": change("two_steps", "K == 1e6", eps1=0.1),
    "lemma-4": falling("eps2", "J"),
    "lemma-5": change("theorem_constants", k_star=lambda rows: rows.paper_scale**3),
    "lemma-6": change("theorem_constants", "J == 200", log10_b=lambda rows: -(rows.K**0.9)),
    "lemma-7": change("counterexamples", low=lambda rows: np.log10(rows.value) / 1.5),
    "lemma-8": change("escapes", log10_a=lambda rows: -5 * np.log10(rows.k)),
}
