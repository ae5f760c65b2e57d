"""Measure many chains on all the cores, and read what each needs."""

import math
from collections.abc import Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from tqdm import tqdm

from vcgibbs.analysis.burnin import budget
from vcgibbs.analysis.burnin.budget import Settings, Task, budget_for, pair_work
from vcgibbs.distance.bracket import ALPHA, Bracket, bracket, estimated_time, worst
from vcgibbs.distance.measure import Evidence, Plan, add_counts, count, make_plan
from vcgibbs.streams import stream

Case = tuple[str, str]  # a sampler and a start


class Needed(NamedTuple):
    """The iterations that a chain needs.

    Attributes:
        about: If there is no upper end, an estimate of the time.
        out_of_work: There is no upper end for want of work, and not of iterations.
    """

    bracket: Bracket
    about: int | None = None
    out_of_work: bool = False

    def text(self) -> str:
        if self.bracket.upper is not None:
            return self.bracket.text()
        lower = f"at least {self.bracket.lower:,}"
        return f"{lower}, and about {self.about:,}" if self.about else lower


def _mean_time(case: Case, task: Task, settings: Settings) -> float:
    kernel, rng = task.kernel, stream(settings.seed, *case, "first pairs")
    pairs = kernel.start_pairs(budget.FIRST_PAIRS, rng)
    return float(kernel.advance_pairs(pairs, budget.horizon(task, settings), rng)[0].mean())


def _plan(case: Case, task: Task, time: float, others: float, settings: Settings) -> Plan:
    first = budget_for(task, time, others, settings)
    plan = make_plan(task.kernel, settings.epsilon, first, settings.seed, *case)
    time = max(time, plan.findings.mean_time)  # the first pairs may have missed a slow tail
    chunk = min(plan.chunk, max(budget.FEW_PAIRS, int(budget.ONE_JOB / pair_work(task, time))))
    return plan._replace(pairs=budget_for(task, time, others, settings).pairs, chunk=chunk)


def measure_all(tasks: Mapping[Case, Task], settings: Settings) -> dict[Case, Evidence]:
    """Look at a few pairs of each chain, plan it, and then count it.

    The compiled loops release the interpreter's lock, so threads share the work.
    """
    style = {"bar_format": "running chains: {percentage:3.0f}%|{bar}| {elapsed}", "leave": False}
    hidden = None if settings.progress else True  # None hides it unless there is a terminal
    bar = tqdm(total=3 * len(tasks), delay=3, mininterval=1, disable=hidden, **style)
    pool, times, plans, counts, found = ThreadPoolExecutor(settings.threads), {}, {}, {}, {}
    try:
        looks = {case: pool.submit(_mean_time, case, x, settings) for case, x in tasks.items()}
        for case, look in looks.items():
            times[case] = look.result()
            bar.update()
        work = {case: pair_work(task, times[case]) for case, task in tasks.items()}
        for case, task in sorted(tasks.items(), key=lambda item: -work[item[0]]):
            others = sum(work[x] for x in tasks if x != case and tasks[x].sampler == task.sampler)
            plans[case] = pool.submit(_plan, case, task, times[case], others, settings)
        for case, job in plans.items():
            plan = job.result()
            chunks = math.ceil(plan.pairs / plan.chunk)
            counts[case] = [pool.submit(count, plan, None, i, chunks) for i in range(chunks)]
            bar.update()
        for case, jobs in counts.items():
            found[case] = Evidence(plans[case].result(), add_counts(x.result() for x in jobs))
            bar.update()
        return found
    finally:  # after Ctrl-C, wait only for the jobs that are running
        pool.shutdown(cancel_futures=True)
        bar.close()


def needed(evidence: Evidence, settings: Settings, cases: int = 1) -> Needed:
    """The brackets of so many cases all hold together, 99% of the time."""
    ends = bracket(evidence, settings.epsilon, ALPHA / cases)
    if ends.upper is not None:
        return Needed(ends)
    about = estimated_time(evidence, settings.epsilon)
    if about is None:
        return Needed(ends, out_of_work=evidence.plan.cap < settings.cap)
    about = max(ends.lower, int(float(f"{about:.2g}")))
    return Needed(ends, about, out_of_work=about < settings.cap)


def slowest(every: Collection[Needed]) -> Needed:
    """What the slowest of several cases needs."""
    ends = worst([each.bracket for each in every])
    if ends.upper is not None:
        return Needed(ends)
    guesses = [each.about or each.bracket.upper for each in every]
    about = max(filter(None, guesses)) if all(guesses) else None
    return Needed(ends, about, all(x.out_of_work for x in every if x.bracket.upper is None))
