"""Turn the grid's counts into distance curves and brackets on the mixing time."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from vcgibbs.distance.bracket import Bracket, bracket, distance_bounds, unmet
from vcgibbs.distance.measure import Counts, Evidence, add_counts
from vcgibbs.model.prior import is_conjugate
from vcgibbs.papers.rosenthal import recursion, sharp
from vcgibbs.papers.rosenthal.chain import SAMPLER, reduced
from vcgibbs.papers.rosenthal.sets import outside_theorem
from vcgibbs.samplers.closed_form import predicted_distances, predicted_time
from vcgibbs.samplers.starts import SPREAD_STARTS
from vcgibbs.studies.scaling.sampling import PilotedCase
from vcgibbs.studies.scaling.scope import slowest


def _names(case: PilotedCase) -> dict[str, Any]:
    K, J, replicate, data, ratio = case.cell
    return {
        "K": K,
        "J": J,
        "mean_size": data.observations / data.groups,
        "ratio": ratio,
        "replicate": replicate,
        "sampler": case.kernel.sampler.name,
        "start": case.start,
    }


def _horizon(evidence: Evidence) -> int:
    """How far to follow the closed form: well past where the chains were followed."""
    return 2 * evidence.iterations[-1] + 10


def _curve(case: PilotedCase, evidence: Evidence) -> pd.DataFrame:
    k, meetings, data = np.array(evidence.iterations), evidence.counts.meetings, case.cell.data
    bounds, upper = distance_bounds(evidence)
    estimate, error = case.separation.T * unmet(meetings, k - 1) / meetings.total()
    box, wide_box = bounds.T[1:] if bounds.shape[1] > 1 else (math.nan, math.nan)
    columns = {
        "v1": data.v1,
        "v2": data.v2,
        "ybar": data.ybar,
        "k": k,
        "lower": bounds.max(axis=1),
        "estimate": estimate,
        "upper": upper,
        "predicted": predicted_distances(case.kernel, _horizon(evidence))[k - 1],
        "estimate_se": error,
        "separation": case.kernel.separations(k[-1])[k - 1],
        "lower_learned": bounds[:, 0],
        "lower_box": box,
        "lower_wide_box": wide_box,
    }
    # With very many groups, the noise-free path's later digits are rounding error.
    return pd.DataFrame(_names(case) | columns).round({"predicted": 4, "separation": 4})


def _outside(case: PilotedCase) -> str:
    """Which of the theorem's conditions the case breaks; empty if none."""
    model, origin = case.kernel.posterior.model, case.kernel.origin
    if len(model.strata) > 1:
        return "unequal groups"
    if case.kernel.sampler.name != SAMPLER:
        return "another sampler"
    if not is_conjugate(model.prior):
        return "prior not inverse gamma"
    if origin is None or not origin.has_effects:
        return "start is not a state"
    design = recursion.design_of(model)
    return outside_theorem(design, recursion.as_points(design, reduced(model, origin.state)))


def _theory(case: PilotedCase) -> dict[str, Any]:
    """The paper's quantities are for equal groups, and its rate is that of its own sampler."""
    model, outside = case.kernel.posterior.model, _outside(case)
    found: dict[str, Any] = dict.fromkeys(["paper_scale", "sharp_scale", "rho", "u"], math.nan)
    if len(model.strata) == 1:
        design = recursion.design_of(model)
        found |= {"paper_scale": recursion.paper_scale(design.K, design.J), "u": design.u}
        if case.kernel.sampler.name == SAMPLER:
            found |= {"sharp_scale": recursion.sharp_scale(design), "rho": recursion.rate(design)}
    return found | {"in_theorem": not outside, "outside_because": outside}


def _laws(case: PilotedCase, epsilons: list[float]) -> list[float]:
    """The sharp law's explicit form at each ε."""
    if _outside(case) or case.start not in SPREAD_STARTS:
        return [math.nan] * len(epsilons)
    design = recursion.design_of(case.kernel.posterior.model)
    amplitude = sharp.amplitude(design, SPREAD_STARTS[case.start])
    return [sharp.explicit_time(design, amplitude, epsilon) for epsilon in epsilons]


def _mixing(case: PilotedCase, evidence: Evidence, epsilon: float, law: float) -> dict[str, Any]:
    meetings = evidence.counts.meetings
    return _names(case) | {
        "epsilon": epsilon,
        **bracket(evidence, epsilon)._asdict(),
        "predicted": predicted_time(case.kernel, epsilon, _horizon(evidence)),
        "law": law,
        **_theory(case),
        "pairs": meetings.total(),
        "censored": meetings[evidence.plan.cap + 1],
    }


def _meetings(case: PilotedCase, evidence: Evidence) -> pd.DataFrame:
    times = np.array(sorted(evidence.counts.meetings))
    columns = {
        "time": np.minimum(times, evidence.plan.cap),
        "censored": times > evidence.plan.cap,
        "pairs": [evidence.counts.meetings[time] for time in times],
    }
    return pd.DataFrame(_names(case) | columns).drop(columns="mean_size")


def _span(cell: Any) -> str:
    return Bracket(int(cell.lower), None if pd.isna(cell.upper) else int(cell.upper)).text()


def summary(mixing: pd.DataFrame) -> pd.DataFrame:
    """The bracket of each cell's slowest data set at the smallest ε, with a column for each J."""
    keys = ["sampler", "start", "ratio", "epsilon", "K"]
    return pd.DataFrame(
        dict(zip(keys, names, strict=True))
        | {f"J = {cell.J}": _span(cell) for cell in line.itertuples()}
        for names, line in slowest(mixing).groupby(keys, dropna=False)
    )


def tables(
    cases: Iterable[list[PilotedCase]],
    counts: Iterable[dict[str, Counts]],
    epsilons: list[float],
) -> dict[str, pd.DataFrame]:
    """The distance curves, the mixing times and the meeting times of every case."""
    shards = defaultdict(list)
    for shard in counts:
        for name, part in shard.items():
            shards[name].append(part)
    curves, mixing, times = [], [], []
    for case in (case for batch in cases for case in batch):
        evidence = Evidence(case.plan, add_counts(shards[case.key]))
        curves.append(_curve(case, evidence))
        for epsilon, law in zip(epsilons, _laws(case, epsilons), strict=True):
            mixing.append(_mixing(case, evidence, epsilon, law))
        times.append(_meetings(case, evidence))
    brackets = pd.DataFrame(mixing).astype({"upper": "Int64", "predicted": "Int64"})
    return {
        "tv_curves": pd.concat(curves),
        "mixing_times": brackets,
        "mixing_summary": summary(brackets),
        "meeting_times": pd.concat(times),
    }
