"""The map: every named sampler from three starts, over K, J and the variance ratio."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pandas as pd

from vcgibbs.errors import InputError
from vcgibbs.model.laws import resolve
from vcgibbs.model.one_way.rejection import Posterior
from vcgibbs.model.prior import Priors
from vcgibbs.samplers.closed_form import slowest_rate, time_to_arrive, time_to_spread
from vcgibbs.samplers.named import Sampler
from vcgibbs.samplers.one_way.kernel import GibbsKernel, gibbs_kernel
from vcgibbs.samplers.one_way.names import ONE_WAY_SAMPLERS, short_forms
from vcgibbs.samplers.one_way.origins import posterior_centre
from vcgibbs.samplers.one_way.state import Parameters
from vcgibbs.studies.samplers.timing import EPSILON, cell_columns, timed_closely, typical_posterior

STARTS = "dispersed", "collapsed", "warm"
PAIRS_SHARE = 0.6  # of the config's pairs; the powers of K, which rest on a few cases, get them all
POWER_SHARE = 0.1  # of the longest time, for cases whose power of K growth_times follows further
# An iteration spent spreading needs more pairs than one spent arriving: the distance falls slowly
# there, and the pilot must be able to afford a trial of twins.
SPREAD_WEIGHT = 8


def is_logarithmic(sampler: Sampler, start: str, ratio: float) -> bool:
    """Whether the time is of order log K at most. The report derives this."""
    if "scale" in short_forms(sampler.steps):
        return ratio != 0
    return ratio > 0 and start != "collapsed"


def _near_normal(prior: Priors, ratio: float) -> bool:
    """Not if the posterior piles up at a limit. An inverse gamma's floor holds it clear of 0."""
    between, within = prior.between, prior.within
    return (
        between.scale > 0 or between.low < ratio < between.high
    ) and within.low < 1 < within.high


def _kernels(posterior: Posterior, centre: Parameters, sampler: Sampler) -> dict[str, GibbsKernel]:
    """By start, for those that can run under this prior."""
    kernels = {}
    for start in STARTS:
        with suppress(InputError):
            kernels[start] = gibbs_kernel(posterior, sampler.name, start, centre)
    return kernels


def _cell(
    K: int, J: int, ratio: float, prior: Priors, pairs: int, longest: int, seed: int
) -> Iterator[dict[str, Any]]:
    posterior = typical_posterior(K, J, ratio, prior)
    centre, cell = posterior_centre(posterior), cell_columns(posterior, K, J, ratio)
    for sampler in ONE_WAY_SAMPLERS.values():
        kernels = _kernels(posterior, centre, sampler)
        passes = len(short_forms(sampler.steps)) + 1
        rate = slowest_rate(kernels["warm"], longest)
        spread = time_to_spread(rate, EPSILON)
        for start, kernel in kernels.items():
            path = time_to_arrive(kernel, EPSILON, longest)
            logarithmic = is_logarithmic(sampler, start, ratio)
            predicted, lower, upper, status = None, None, None, "not run"
            if path and spread and spread <= longest:
                predicted, expected = max(path, spread), path + SPREAD_WEIGHT * spread
                if logarithmic or expected <= POWER_SHARE * longest:
                    name = "map", sampler.name, K, J, ratio, start
                    lower, upper = timed_closely(kernel, expected, pairs, seed, *name)
                    status = "measured" if upper else "censored"
            yield (
                {"sampler": sampler.name, **cell, "start": start, "lower": lower, "upper": upper}
                | {"predicted": predicted, "path_alone": path, "rho": rate, "status": status}
                | {"logarithmic": logarithmic}
                | {"near_normal": _near_normal(prior, ratio), "passes": passes}
            )


def cases(
    K: int,
    designs: list[dict[str, Any]],
    prior: dict[str, Any],
    pairs: int,
    longest: int,
    seed: int,
) -> pd.DataFrame:
    """The rows with K groups. A case that is expected to take too long has no bracket."""
    cells = dict.fromkeys((design["J"], ratio) for design in designs for ratio in design["ratios"])
    pairs = round(PAIRS_SHARE * pairs)
    rows = [row for cell in cells for row in _cell(K, *cell, resolve(prior), pairs, longest, seed)]
    counts = dict.fromkeys(["lower", "upper", "predicted", "path_alone"], "Int64")
    return pd.DataFrame(rows).astype(counts).round({"rho": 4})  # later digits are noise
