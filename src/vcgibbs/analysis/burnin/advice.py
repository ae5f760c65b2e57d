"""One recommendation: how to write the model, where to start, and what to discard."""

from collections.abc import Mapping
from typing import NamedTuple

from vcgibbs.analysis.burnin.effort import Case
from vcgibbs.analysis.burnin.jags.forms import FORMS
from vcgibbs.distance.bracket import Bracket
from vcgibbs.samplers.interface import Chain

TIE = 1.25  # upper ends within this factor differ by noise alone
WORTH_SAYING = 2  # a sampler that was passed over is named if it is this many times as quick


class Advice(NamedTuple):
    """What to run.

    Attributes:
        written: The model as a user of BUGS would write it.
        initial: The start in the data's units, if it is given by parameters.
        discard: Iterations that are enough, with 99% confidence.
        exact_in_jags: If so, `discard` was measured for the chain that `write_jags` makes JAGS
            run. If not, it is for an exact Gibbs sampler, and JAGS would run another chain.
        passed_over: A quicker sampler, which JAGS cannot run, with its iterations from that start.
    """

    sampler: str
    written: str
    start: str
    initial: dict[str, float] | None
    discard: int
    exact_in_jags: bool
    passed_over: dict[str, int]


def _quickest(uppers: Mapping[Case, int]) -> Case:
    return next(case for case, k in uppers.items() if k <= TIE * min(uppers.values()))


def _uppers(brackets: Mapping[Case, Bracket]) -> dict[Case, int]:
    """The time from `warm` also shows how well a sampler mixes afterwards; luck would not."""
    uppers = {case: ends.upper for case, ends in brackets.items() if ends.upper is not None}
    return {case: k for case, k in uppers.items() if case[1] == "warm"} or uppers


def advise(
    chains: Mapping[Case, Chain],
    written: Mapping[str, str],
    exact: Mapping[Case, Bracket],
    in_jags: Mapping[Case, Bracket],
) -> Advice | None:
    """The quickest case that JAGS can run; failing that, the quickest that is easy to write.

    `exact` has the brackets of the exact samplers, and `in_jags` those of our JAGS files.
    """
    by_hand, runnable = _uppers(exact), _uppers(in_jags)
    writable = {case: k for case, k in by_hand.items() if case[0] in FORMS}
    if not (candidates := runnable or writable or by_hand):
        return None
    sampler, start = case = _quickest(candidates)
    rivals = {x: k for x, k in by_hand.items() if x[1] == start and x[0] not in FORMS}
    rivals = {x: k for x, k in rivals.items() if k < by_hand.get(case, k + 1)}
    rival = _quickest(rivals) if rivals else None
    quicker = rival and WORTH_SAYING * rivals[rival] <= candidates[case]
    passed_over = {rival[0]: rivals[rival]} if rival and quicker else {}
    initial, discard = chains[case].initial, candidates[case]
    return Advice(sampler, written[sampler], start, initial, discard, bool(runnable), passed_over)
