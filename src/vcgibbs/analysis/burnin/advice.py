"""One recommendation: how to write the model, where to start, and what to discard."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from vcgibbs.analysis.burnin.cases import Cases
from vcgibbs.analysis.burnin.jags.form import FORMS
from vcgibbs.analysis.burnin.measuring import Case, Needed, slowest
from vcgibbs.distance.bracket import estimated_time
from vcgibbs.distance.measure import Evidence
from vcgibbs.samplers.starts import STATIONARY

TIE = 1.25  # times within this factor differ by noise alone
WORTH_SAYING = 2  # a sampler that was passed over is named if it is this many times as quick
ROUGHLY = 0.1  # a distance whose time even a few pairs show


class Advice(NamedTuple):
    """What to run.

    Attributes:
        written: The model as a user of BUGS would write it.
        start: `stationary`, unless the user chose other starts.
        initial: The start in the data's units, if it is given by parameters.
        discard: Iterations that are enough, with 99% confidence.
        exact_in_jags: Whether `discard` holds in JAGS: for the files of `write_jags`, or from the
            user's own start in any order of the model's lines.
        passed_over: A quicker sampler, which JAGS cannot run, with its iterations from that start.
    """

    sampler: str
    written: str
    start: str
    initial: dict[str, float] | None
    discard: int
    exact_in_jags: bool
    passed_over: dict[str, int]


def _quickest(times: Mapping[Case, float]) -> Case:
    """Of the forms that JAGS can run, if there are any.

    The time from `warm` shows best how well a sampler mixes afterwards.
    """
    times = {case: k for case, k in times.items() if case[0] in FORMS} or times
    times = {case: k for case, k in times.items() if case[1] == "warm"} or times
    return next(case for case, k in times.items() if k <= TIE * min(times.values()))


def best_sampler(table: Cases, evidence: Mapping[Case, Evidence]) -> str:
    """The one to run from exact starts, which is the one that mixes best."""
    times = {case: estimated_time(evidence[case], ROUGHLY) or math.inf for case in table.tasks}
    return _quickest(times or {(sampler, STATIONARY): 0 for sampler in table.written})[0]


def advise(
    table: Cases,
    sampler: str,
    needs: Mapping[Case, Needed],
    in_jags: Mapping[Case, Mapping[Case, Needed]],
) -> Advice | None:
    """That sampler from exact starts; or of the starts that the user chose, the quickest case."""
    if not table.named_starts or len(table.tasks) < len(table.chains):
        return Advice(sampler, table.written[sampler], STATIONARY, None, 0, sampler in FORMS, {})
    uppers = {case: each.bracket.upper for case, each in needs.items() if each.bracket.upper}
    if not uppers:
        return None
    sampler, start = case = _quickest(uppers)
    orders = in_jags.get(case, {})
    in_any_order = slowest(orders.values()).bracket.upper if orders else None
    discard = max(uppers[case], in_any_order or 0)
    rivals = {x: k for (x, other), k in uppers.items() if other == start and x not in FORMS}
    best = sorted(rivals, key=rivals.__getitem__)[:1]
    passed_over = {x: rivals[x] for x in best if WORTH_SAYING * rivals[x] <= uppers[case]}
    written, initial = table.written[sampler], table.chains[case].initial
    return Advice(sampler, written, start, initial, discard, bool(in_any_order), passed_over)
