"""Measure several experiments at once, with as many pairs as a few seconds allow."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
from tqdm import tqdm

from vcgibbs.distance.bracket import Evidence, pilot_floor
from vcgibbs.distance.experiment import Experiment
from vcgibbs.distance.lower import tally_sets
from vcgibbs.distance.pilot import run_pilot
from vcgibbs.distance.upper import meeting_times
from vcgibbs.model.model import Model

PILOT_PAIRS, FAINT = 1000, 0.3
# Work is counted in updates of one stratum, never in seconds, so that results do not depend on
# the machine. A pair's iteration costs as much again as eight more strata.
OVERHEAD, USUAL_WORK, MOST_WORK = 8, 3e7, 1e8


def pairs_for(model: Model, mean_time: float, epsilon: float, boost: int) -> int:
    """Enough that 20 to 600 × boost pairs are still apart when the distance is epsilon."""
    cost, unit = (len(model.strata) + OVERHEAD) * (mean_time + 3), 1 / min(epsilon, 0.01)
    wanted = min(boost * min(max(USUAL_WORK / cost, 100 * unit), 600 * unit), MOST_WORK / cost)
    share = 1 / 3 if model.two_block else 1  # that sampler is only there for comparison
    return int(max(share * wanted, 20 * unit))


def _measure(
    experiment: Experiment, epsilon: float, cap: int, advance: Callable[[float], None]
) -> Evidence:
    model, floor = experiment.posterior.model, pilot_floor(epsilon)
    pilot = run_pilot(experiment, PILOT_PAIRS, cap, floor, lambda k: advance(0.2 * k / cap))
    # If the sets hardly tell the unmet chains from their partners, a lower bound takes more care.
    faint = len(pilot.sets) > 1 and np.median([each.lead for each in pilot.sets]) < FAINT
    boost = 1
    if (
        faint
        and pilot.iterations[-1] * (len(model.strata) + OVERHEAD) * PILOT_PAIRS < USUAL_WORK / 5
    ):
        boost, pilot = 5, run_pilot(experiment, 8 * PILOT_PAIRS, cap, floor)
    advance(0.2 * (1 - pilot.iterations[-1] / cap))
    # If hardly any met by the cap there will be no burn-in, and a few pairs can show that.
    hopeless = pilot.apart > max(0.9, epsilon)
    pairs = 200 if hopeless else pairs_for(model, pilot.mean_time, epsilon, boost)

    def tick(done: int) -> None:
        advance(0.4 * done / pairs)

    meetings = meeting_times(experiment, pairs, cap, tick=tick)
    return Evidence(pilot, meetings, tally_sets(experiment, pilot, pairs, tick=tick), cap)


def measure_all(
    experiments: Sequence[Experiment], epsilon: float, cap: int, progress: bool
) -> list[Evidence]:
    """The compiled loops release the interpreter's lock, so threads share the work."""
    layout = "running chains: {percentage:3.0f}%|{bar}| {elapsed}"
    bar = tqdm(
        total=len(experiments) + 1e-6,
        bar_format=layout,
        delay=3,
        mininterval=1,
        leave=False,
        disable=not progress,
    )
    stopped = Event()

    def advance(share: float) -> None:
        if stopped.is_set():  # after Ctrl-C, or an error in another thread
            raise KeyboardInterrupt
        bar.update(share)

    with bar, ThreadPoolExecutor(os.cpu_count()) as pool:
        try:
            return list(pool.map(lambda each: _measure(each, epsilon, cap, advance), experiments))
        finally:
            stopped.set()
