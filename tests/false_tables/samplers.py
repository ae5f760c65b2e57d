import numpy as np
import pandas as pd

from false_tables import change, grid
from vcgibbs.samplers.one_way.names import ONE_WAY_SAMPLERS
from vcgibbs.studies.samplers.growth import CASES, LINES, exponents


def log_K(rows):
    return np.log(rows.K.astype(float))


def _map():
    """Times of log K / (1 − ρ) from far starts, with the rates that the report derives."""
    rows = grid(
        sampler=list(ONE_WAY_SAMPLERS),
        K=[100, 10**8, 10**18],
        J=[10, 100],
        ratio=[-0.005, 0.01, 0.1, 1],
        start=["dispersed", "collapsed", "warm"],
    )
    u = np.minimum(1 / (1 + rows.J * rows.ratio), 0.95)
    centred = 1 - (1 - u) ** 2
    rates = {
        "mu_plus_b": np.maximum(centred, 1 - u),
        "non_centred": np.maximum(1 - u, u**2 + (1 - u) ** 2),
        "interweaved": u**2,
    }
    rate = np.select([rows.sampler == name for name in rates], rates.values(), centred)
    time = (100 * log_K(rows).where(rows.start != "warm", 1) / (1 - rate)).round()
    rows = rows.assign(u=u, lower=time, upper=time + 1, predicted=time, path_alone=time)
    return rows.assign(logarithmic=True, near_normal=True, passes=4)


def _growth_times():
    rows = pd.DataFrame(
        line._asdict() | {"K": K, "lower": 100 * line.expected(K)}
        for line in LINES
        for K in (10**8, 10**12, 10**18)
    )
    start, ratio = zip(*rows.case.map(CASES), strict=True)
    return rows.assign(upper=rows.lower + 1, J=5, start=start, ratio=ratio)


def tables():
    return {
        "sampler_map": _map(),
        "growth_times": _growth_times(),
        "exponents": exponents(_growth_times()),
        "sensitivity": grid(K=[100, 10**8], value=[1, 1000]).assign(
            lower=[6, 90, 11, 11], upper=[7, 99, 11, 12]
        ),
    }


def slower(where, factor, table="sampler_map"):
    def times(end):
        return lambda rows: rows[end] * (factor(rows) if callable(factor) else factor)

    return change(table, where, lower=times("lower"), upper=times("upper"))


def steeper(where, by):
    return change("exponents", where, exponent=lambda rows: rows.exponent + by)


FALSEHOODS = {
    "closed-form-time": slower("sampler == 'two_block' and ratio == 1", 1.12),
    "more-data": slower("sampler == 'mu_plus_b' and J == 10", 100),
    "centring": slower("sampler == 'non_centred' and u > 0.9", 100),
    "interweaving-iterations": slower("sampler == 'interweaved' and K == 100 and u < 0.01", 1.1),
    "interweaving-work": change("sampler_map", "sampler == 'interweaved'", passes=6),
    "data-constant": change("sampler_map", lower=10, upper=19),
    "prior-constant": change("sensitivity", lower=6, upper=11),
    "prior-fades": change("sensitivity", "value == 1000", lower=13, upper=14),
    "warm-start": slower("start == 'warm'", lambda rows: np.log(log_K(rows))),
    "interweaving-log": slower("prior == 'flat'", log_K, "growth_times"),
    "powers": steeper("prior != 'flat' and case == 'u = 2'", 1 / 6),
    "halved-power": steeper("sampler == 'interweaved'", 1 / 6),
}
