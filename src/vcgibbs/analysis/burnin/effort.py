"""Share a budget of work among many chains, and among the cores."""

import math
from collections.abc import Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from enum import Enum, auto
from typing import NamedTuple

from tqdm import tqdm

from vcgibbs.distance.budget import HOPELESS, Budget, work_for
from vcgibbs.distance.kernel import Kernel
from vcgibbs.distance.measure import Counts, Evidence, Plan, add_counts, count, make_plan
from vcgibbs.samplers.closed_form import predicted_time
from vcgibbs.samplers.interface import Chain

Case = tuple[str, str]  # a sampler and a start

# Work is in units of about a nanosecond on one core.
USUAL = Budget(pairs=4000, pilot_pairs=500, work=1e8)  # for each case's first plan
CLOSER = Budget(pairs=30_000, pilot_pairs=1500, work=3e8)
CLOSEST = Budget(pairs=150_000, pilot_pairs=4000, work=1e9)
RESCUED = Budget(pairs=2000, pilot_pairs=200)  # for a case that the usual work cuts short
RESCUE, ALL_RESCUES = 3e9, 4e10  # the most for one such case, and for all of them
LAST_RESORT = 6e10  # in all, for the slowest cases that are shown and still have too few pairs
LONG_COUNT, PARTS = 2e9, 4  # a count with more work than this is cut up, so that cores can share it
NEAR = 0.6  # a case whose pilot ran this share of the longest may prove to be the slowest
# A sampler is run only if the fewest pairs that give an upper end fit within this, for all starts.
FEWEST_FOR_AN_END, AFFORDABLE = 1000, 1.2e11
FORECAST = 3e8  # the most for predicting a sampler's time


class Need(Enum):
    """Why a group of cases is measured."""

    ANSWER = auto()  # its slowest case is the answer for a sampler that was asked for
    SHOWN = auto()  # its slowest case is printed
    OPTION = auto()  # it is the recommendation if it is the quickest of such groups
    LISTED = auto()  # it is only in the tables


RESCUE_WEIGHTS = {Need.ANSWER: 2.0, Need.SHOWN: 1.0, Need.OPTION: 1.0, Need.LISTED: 0.5}


class Task(NamedTuple):
    """One chain to be measured.

    Attributes:
        group: Of the cases in a group, only the slowest matters.
        least: The work that it is expected to need for any upper end, if that is known.
    """

    kernel: Kernel
    group: str
    need: Need
    least: float = 0.0


class Settings(NamedTuple):
    """The arguments of `burnin` that bear on every measurement."""

    epsilon: float
    cap: int
    effort: float
    seed: int
    threads: int
    progress: bool


def least_work(chain: Chain, settings: Settings) -> float:
    """What an upper end should take, by the closed form."""
    horizon = max(2, min(settings.cap, int(FORECAST / chain.cost())))
    time = predicted_time(chain, settings.epsilon, horizon) or horizon
    return work_for(FEWEST_FOR_AN_END * max(0.01 / settings.epsilon, 0.1), chain.cost(), time)


def unaffordable(least: Mapping[str, float], effort: float) -> dict[str, float]:
    """Given each sampler's least work: those to leave out, with the effort that would admit each.

    The cheapest is always run, and gives what bounds it can.
    """
    total, left_out = 0.0, {}
    for i, name in enumerate(sorted(least, key=least.__getitem__)):
        total += least[name]
        if i and total > effort * AFFORDABLE:
            left_out[name] = float(math.ceil(total / AFFORDABLE))
    return left_out


def _slowness(plan: Plan) -> float:
    """Roughly the iterations to the end of a pilot, were the pairs to go on meeting at one rate."""
    last, apart = plan.findings.last, min(plan.findings.apart, 0.99)
    return last * max(1, math.log(0.002) / math.log(max(apart, 1e-9)))


def _needs(tasks: Mapping[Case, Task], plans: Mapping[Case, Plan]) -> dict[Case, Need]:
    """Each case's own need: less than its group's if it cannot be the one that is shown."""
    slowness, longest = {case: _slowness(plan) for case, plan in plans.items()}, {}
    for case in sorted(tasks, key=slowness.__getitem__):
        longest[tasks[case].group] = slowness[case]
    best = min((longest[x.group] for x in tasks.values() if x.need == Need.OPTION), default=0)
    needs: dict[Case, Need] = {}
    for case, (_, group, need, _) in tasks.items():
        if need != Need.OPTION:
            needs[case] = need if slowness[case] > NEAR * longest[group] else Need.LISTED
        elif NEAR * longest[group] < best:
            needs[case] = Need.SHOWN
    return needs


def second_budgets(tasks: Mapping[Case, Task], plans: Mapping[Case, Plan]) -> dict[Case, Budget]:
    """For the cases that deserve more than the usual, as their first plans show."""
    needs, groups = _needs(tasks, plans), {task.group for task in tasks.values()}
    answers = sum(need == Need.ANSWER for need in needs.values())
    # With few groups to run, the answer gets what the others would have had.
    spare = min(4, max(1, 6 / len(groups))) * min(1, 3 / max(answers, 1))
    closest = CLOSEST._replace(work=CLOSEST.work * spare, pairs=int(CLOSEST.pairs * max(spare, 1)))
    better = {Need.ANSWER: closest, Need.SHOWN: CLOSER}
    budgets = {case: better[need] for case, need in needs.items() if need in better}
    short = {
        case: RESCUE_WEIGHTS[tasks[case].need] / (2 if need == Need.LISTED else 1)
        for case, need in needs.items()
        if plans[case].cut_short
    }
    for case, weight in short.items():
        work = weight * min(RESCUE, ALL_RESCUES / sum(short.values()))
        budgets[case] = budgets.get(case, RESCUED)._replace(work=work)
    return budgets


def last_resorts(
    tasks: Mapping[Case, Task], plans: Mapping[Case, Plan], effort: float
) -> dict[Case, Budget]:
    """For cases that the second budget cut short, in the order given, while an end is in reach."""
    budgets, left = {}, LAST_RESORT
    for case, task in tasks.items():
        cost, _, time, _, apart, capped = plans[case].findings
        # A pilot that was stopped has seen only the beginning of most pairs' times.
        time /= 1 - min(apart, HOPELESS) if capped else 1
        needed = work_for(FEWEST_FOR_AN_END, cost, time) / effort
        if plans[case].cut_short and task.need in (Need.ANSWER, Need.SHOWN) and needed < left:
            budgets[case] = RESCUED._replace(work=min(3 * needed, left))
            left -= min(2 * needed, left)
    return budgets


def _in_parts(plan: Plan) -> tuple[Plan, int]:
    if work_for(plan.pairs, plan.findings.cost, plan.findings.mean_time) < LONG_COUNT:
        return plan, 1
    chunk = min(plan.chunk, math.ceil(plan.pairs / PARTS))
    return plan._replace(chunk=chunk), min(PARTS, math.ceil(plan.pairs / chunk))


def measure_all(tasks: Mapping[Case, Task], settings: Settings) -> dict[Case, Evidence]:
    """Plan every case, plan again those that need more, and count each once its plan is final.

    No budget depends on a count, so the brackets keep their confidence. The compiled loops release
    the interpreter's lock, so threads share the work, and count while a slow case is planned.
    """
    epsilon, cap, effort, seed, threads, progress = settings
    plans: dict[Case, Plan] = {}
    counting: dict[Case, list[Future[Counts]]] = {}

    def plan(case: Case, budget: Budget, least: float) -> Plan:
        # A small distance is made of rare pairs, so it takes more of them to see it.
        pairs = max(FEWEST_FOR_AN_END, int(budget.pairs * effort * max(0.01 / epsilon, 0.1)))
        budget = budget._replace(pairs=pairs, iterations=cap, work=max(budget.work * effort, least))
        return make_plan(tasks[case].kernel, epsilon, budget, seed, *case, budget.pilot_pairs)

    def start_counts(cases: Iterable[Case]) -> None:
        cut = {case: _in_parts(plans[case]) for case in cases if case not in counting}
        for case, (final, parts) in sorted(cut.items(), key=lambda item: -item[1][1]):
            plans[case] = final
            counting[case] = [pool.submit(count, final, None, i, parts) for i in range(parts)]

    def make_plans(budgets: Mapping[Case, Budget], again: bool = True) -> None:
        dearest = sorted(budgets, key=lambda case: -budgets[case].work)
        planning = {x: pool.submit(plan, x, budgets[x], again * tasks[x].least) for x in dearest}
        start_counts(x for x in plans if x not in budgets and not plans[x].cut_short)
        for case, future in planning.items():
            plans[case] = future.result()
            bar.update(1 / len(planning))

    def evidence(case: Case) -> Evidence:
        counts = add_counts(part.result() for part in counting[case])
        bar.update(1 / len(tasks))
        return Evidence(plans[case], counts)

    look = {"bar_format": "running chains: {percentage:3.0f}%|{bar}| {elapsed}", "leave": False}
    hidden = None if progress else True  # None hides it unless standard error is a terminal
    bar = tqdm(total=4.001, delay=3, mininterval=1, disable=hidden, **look)  # a unit a stage
    pool = ThreadPoolExecutor(threads)
    try:
        make_plans(dict.fromkeys(tasks, USUAL), again=False)
        make_plans(second_budgets(tasks, plans))
        make_plans(last_resorts(tasks, plans, effort))
        start_counts(tasks)
        return {case: evidence(case) for case in tasks}
    finally:  # after Ctrl-C, wait only for the jobs that are running
        pool.shutdown(cancel_futures=True)
        bar.close()
