"""Who gets more work, from made-up pilots."""

from types import SimpleNamespace

import pytest

from vcgibbs.analysis.burnin import effort
from vcgibbs.analysis.burnin.effort import CLOSER, CLOSEST, RESCUED, Need, Settings, Task
from vcgibbs.distance.budget import Budget, Findings
from vcgibbs.distance.measure import Plan


def plan(last, apart=0.0, short=False, cost=7.0, time=13.0, capped=False, pairs=1000):
    findings = Findings(cost, 1, time, last, apart, capped)
    return Plan(None, 0, (), [], findings, pairs, last, 400, short)


def split(cases):
    """From each case's group, need and plan."""
    tasks = {name: Task(None, group, need) for name, (group, need, _) in cases.items()}
    return tasks, {name: each[2] for name, each in cases.items()}


def test_only_the_cases_that_may_be_shown_get_a_closer_look():
    cases = {
        "slowest": ("a", Need.ANSWER, plan(50, apart=0.002**0.5)),  # half way through 100
        "near": ("a", Need.ANSWER, plan(61)),
        "quick": ("a", Need.ANSWER, plan(59)),
        "shown": ("b", Need.SHOWN, plan(5)),
        "listed": ("c", Need.LISTED, plan(900)),
        "best": ("d", Need.OPTION, plan(30)),
        "rival": ("e", Need.OPTION, plan(49)),
        "beaten": ("f", Need.OPTION, plan(51, short=True)),
        "beaten with it": ("f", Need.OPTION, plan(1)),
    }
    expected = dict.fromkeys(["slowest", "near"], CLOSEST)
    expected |= dict.fromkeys(["shown", "best", "rival"], CLOSER)
    assert effort.second_budgets(*split(cases)) == expected


@pytest.mark.parametrize(
    ("groups", "starts", "work", "pairs"), [(1, 1, 4, 4), (2, 1, 3, 3), (3, 4, 0.5, 1)]
)
def test_answers_share_what_other_groups_would_have_had(groups, starts, work, pairs):
    cases = {(i, j): (i, Need.ANSWER, plan(9)) for i in range(groups) for j in range(starts)}
    found = effort.second_budgets(*split(cases))[0, 0]
    assert (found.work, found.pairs) == (work * CLOSEST.work, pairs * CLOSEST.pairs)


def test_cases_cut_short_are_rescued_by_their_weight_and_within_the_total():
    cases = {
        "answer": ("a", Need.ANSWER, plan(100, short=True)),
        "quick": ("a", Need.ANSWER, plan(10, short=True)),
        "listed": ("b", Need.LISTED, plan(100, short=True)),
    }
    found = effort.second_budgets(*split(cases))
    assert [found[x].work / effort.RESCUE for x in cases] == [2, 1, 0.25]
    assert found["quick"].pairs == RESCUED.pairs < found["answer"].pairs
    many = {i: (i, Need.ANSWER, plan(9, short=True)) for i in range(20)}
    total = sum(each.work for each in effort.second_budgets(*split(many)).values())
    assert total == pytest.approx(effort.ALL_RESCUES)


def test_the_last_resort_goes_in_order_to_those_within_reach():
    dear = {"short": True, "cost": 7e5}  # at effort 2, each needs 5e8 times (its time + 8)
    cases = {
        "listed": ("a", Need.LISTED, plan(9, **dear)),
        "finished": ("a", Need.ANSWER, plan(9)),
        "stopped": ("a", Need.ANSWER, plan(9, 0.75, time=3, capped=True, **dear)),
        "too dear": ("a", Need.ANSWER, plan(9, time=82, **dear)),
        "shown": ("a", Need.SHOWN, plan(9, 0.75, time=52, **dear)),
    }
    found = effort.last_resorts(*split(cases), effort=2)
    assert {x: each.work for x, each in found.items()} == pytest.approx(
        {"stopped": 3e10, "shown": effort.LAST_RESORT - 2e10}
    )
    assert {each.pairs for each in found.values()} == {RESCUED.pairs}


def test_a_long_count_is_cut_up():
    assert effort._in_parts(plan(9)) == (plan(9), 1)
    cut, parts = effort._in_parts(plan(9, cost=1e6, pairs=1001))
    assert (cut.chunk, cut.pairs, parts) == (251, 1001, 4)
    assert effort._in_parts(plan(9, cost=1e9, pairs=5))[1] == 3  # of 2, 2 and 1


@pytest.mark.parametrize(
    ("epsilon", "cap", "time", "iterations"),
    [(0.01, 50, 13, 1000 * 21), (0.002, 50, None, 5000 * 58), (0.5, 900, None, 100 * 108)],
)
def test_the_least_work_follows_the_closed_form(epsilon, cap, time, iterations, monkeypatch):
    monkeypatch.setattr(effort, "predicted_time", lambda *_: time)
    chain, settings = SimpleNamespace(cost=lambda: 3e6), Settings(epsilon, cap, 1, 0, 1, False)
    assert effort.least_work(chain, settings) == pytest.approx(iterations * 3e6 / 0.7)


def test_the_cheapest_samplers_are_afforded_first_and_one_always():
    least = {x: k * effort.AFFORDABLE for x, k in {"c": 4.4, "a": 1.5, "b": 1.7}.items()}
    assert effort.unaffordable(least, 1) == {"b": 4, "c": 8}
    assert effort.unaffordable(least, 4) == {"c": 8}


@pytest.mark.parametrize(("epsilon", "times"), [(0.002, 15), (0.5, 0.3)])
def test_all_plans_are_made_before_any_count_and_the_parts_are_added(epsilon, times, monkeypatch):
    calls = []

    def make_plan(kernel, wanted, budget, seed, *name):
        calls.append((kernel, budget))
        assert (wanted, seed, name) == (epsilon, 5, (kernel, "warm", budget.pilot_pairs))
        return plan(9, cost=1e6 if kernel == "a" else 1, pairs=1001)._replace(seed=len(calls))

    monkeypatch.setattr(effort, "make_plan", make_plan)
    monkeypatch.setattr(effort, "count", lambda final, _, part, parts: (len(calls), part, parts))
    monkeypatch.setattr(effort, "add_counts", list)
    again = [{("a", "warm"): Budget(100, 7, work=9), ("b", "warm"): Budget(9000, 8, work=20)}]
    monkeypatch.setattr(effort, "second_budgets", lambda *_: again[0])
    monkeypatch.setattr(effort, "last_resorts", lambda *_: {("b", "warm"): Budget(1, 9, work=30)})
    tasks = {
        (x, "warm"): Task(x, x, Need.ANSWER, least) for x, least in {"a": 1e12, "b": 50}.items()
    }
    found = effort.measure_all(tasks, Settings(epsilon, 77, 3, 5, 1, False))
    usual = effort.USUAL
    first = usual._replace(pairs=round(usual.pairs * times), iterations=77, work=3 * usual.work)
    assert [kernel for kernel, _ in calls] == list("abbab")
    assert [x for _, each in calls for x in each[:4]] == pytest.approx(
        [
            *first[:4] * 2,
            9000 * times,
            8,
            77,
            60,
            max(1000, 100 * times),
            7,
            77,
            1e12,
            1000,
            9,
            77,
            90,
        ],
        abs=1,
    )
    assert [(each.plan.seed, each.plan.chunk) for each in found.values()] == [(4, 251), (5, 400)]
    assert [each.counts for each in found.values()] == [[(5, i, 4) for i in range(4)], [(5, 0, 1)]]
