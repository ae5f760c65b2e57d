import numpy as np
import pandas as pd

from false_tables import change, grid
from vcgibbs.studies.scaling.fits import fit_laws

GROUPS = [10**power for power in (2, 4, 6, 8, 10, 12, 15, 18)]


def timed(times, time):
    """Tight brackets about these times, one iteration sooner at the larger epsilon."""
    whole = np.ceil(time) - (times.epsilon > 0.1)
    return times.assign(lower=whole, upper=whole)


def with_times(time):
    """The falsehood that the mixing time is this function of the table."""

    def changed(tables):
        times = timed(tables["mixing_times"], time(tables["mixing_times"]))
        return tables | {"mixing_times": times, "fits": fit_laws(times, 0)}

    return changed


def tables():
    cases = grid(K=GROUPS, J=[5, 10, 100, 1000], start=["dispersed", "data"]).assign(
        ratio=1.0, replicate=1, sampler="three_block"
    )
    log_k = np.log(cases.K.astype(float))
    times = cases.assign(
        rho=2 / cases.J,
        paper_scale=1 + log_k / np.log(cases.J),
        sharp_scale=log_k / (2 * np.log(cases.J / 2)),
        in_theorem=True,
        pairs=50_000,
    ).merge(grid(epsilon=[0.25, 0.01]), how="cross")
    times["law"] = 4 + times.sharp_scale - (times.epsilon > 0.1)
    curves = cases.assign(v1=1.0, v2=1.0, k=1, lower=0.999, estimate=1.0, estimate_se=0.0)
    others = {
        "mixing_times": times,
        "tv_curves": curves.assign(upper=1.0, predicted=1.0, lower_box=0.9, lower_wide_box=0.999),
        "witness_laws": pd.DataFrame({"p_value": np.linspace(0.001, 1, 96)}),
    }
    return with_times(lambda rows: 4 + rows.sharp_scale)(others)


FALSEHOODS = {
    "order-enough": with_times(lambda rows: rows.paper_scale**1.5),
    "order-uniform": with_times(lambda rows: np.log(rows.K.astype(float))),
    "order-needed": with_times(lambda rows: 5),
    "early-distance": change("tv_curves", "K == 1e18", lower=0.2, upper=0.3),
    "posterior-box": change("tv_curves", "K == 1e18", lower_box=0.3),
    "data-start": with_times(lambda rows: 4 + rows.sharp_scale * (rows.start != "data")),
    "law-guide": change("mixing_times", "K == 1e10 and J == 5", law=lambda rows: rows.lower - 2),
    "law-slope": with_times(lambda rows: 4 + 2 * rows.sharp_scale),
    "cutoff-window": with_times(lambda rows: rows.sharp_scale * -np.log10(rows.epsilon)),
    "closed-form-curve": change("tv_curves", "K == 1e8 and J == 10", predicted=0.95),
    "literal-sampler": change("witness_laws", "p_value == 1", p_value=1e-8),
    "estimate-in-bounds": change("tv_curves", "K == 100 and J == 5", estimate=0.9),
}
