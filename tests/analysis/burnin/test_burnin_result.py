"""From made-up brackets to the recommendation, the JSON and the words."""

import importlib
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
from support import BUGS, DYESTUFF

from vcgibbs.analysis.burnin import cases
from vcgibbs.analysis.burnin import result as burnin_result
from vcgibbs.analysis.burnin.advice import Advice, advise
from vcgibbs.analysis.burnin.cases import Cases, in_jags, table_of
from vcgibbs.analysis.burnin.effort import Need, Settings
from vcgibbs.analysis.burnin.jags.chains import AfterFirstSweep
from vcgibbs.analysis.burnin.result import Burnin
from vcgibbs.diagnostics.precision import Precision
from vcgibbs.distance.bracket import Bracket
from vcgibbs.errors import InputError
from vcgibbs.problem.choosing import engine_of
from vcgibbs.problem.posing import pose

SETTINGS = Settings(0.02, 5000, 1, 0, 1, False)
CENTRED, SUM, OTHER = "three_block", "mu_plus_b", "interweaved"


def advice(exact, files):
    """Given upper ends."""
    chains = {case: SimpleNamespace(initial={"of": case}) for case in exact}
    ends = ({case: Bracket(1, k) for case, k in each.items()} for each in (exact, files))
    return advise(chains, {sampler: sampler.upper() for sampler, _ in exact}, *ends)


def test_the_advice_prefers_files_then_a_warm_start_and_the_first_of_a_tie():
    centred, summed, other = ((x, "warm") for x in (CENTRED, SUM, OTHER))
    exact = {centred: 50, summed: 40, other: 22, (CENTRED, "data"): 3}
    assert advice(exact, {}) == (
        CENTRED,
        "THREE_BLOCK",
        "warm",
        {"of": centred},
        50,
        False,
        {OTHER: 22},
    )
    assert advice(exact | {centred: 51}, {})[-3:] == (40, False, {})
    found = advice(exact, {centred: 90, summed: 44})
    assert (found.sampler, *found[-3:]) == (SUM, 44, True, {OTHER: 22})
    assert advice(exact, {summed: 43}).passed_over == {}  # it is not twice as quick
    # A rival is named only if it also beats the exact sampler, and from the same start.
    assert advice(exact | {summed: 22}, {summed: 44}).passed_over == {}
    assert advice({(SUM, "data"): 40, (OTHER, "zeros"): 2}, {}).passed_over == {}
    assert advice({centred: None, other: 22}, {centred: None})[::4] == (OTHER, 22)
    assert advice({centred: None}, {}) is None


def test_rival_brackets_share_the_risk_and_a_first_sweep_is_counted(monkeypatch):
    module, risks = importlib.import_module("vcgibbs.analysis.burnin.command"), []

    def bracket(evidence, epsilon, alpha):
        risks.append(alpha)
        return Bracket(4, evidence.upper)

    monkeypatch.setattr(module, "bracket", bracket)
    swept = AfterFirstSweep(None, None)
    evidence = [
        SimpleNamespace(plan=SimpleNamespace(kernel=kernel), upper=upper)
        for kernel, upper in [(None, 9), (swept, 9), (swept, None)]
    ]
    found = module._together(evidence, range(3), 0.1, rivals=2)
    assert list(found.values()) == [(4, 9), (4, 10), (4, None)]
    assert risks == pytest.approx([0.01 / 6] * 3)


def test_each_case_is_measured_for_its_own_purpose():
    problem = pose(DYESTUFF, BUGS)
    engine = engine_of(problem)
    table = table_of(problem, engine, [], ["prior", "warm"], None, SETTINGS)
    needs = [table.tasks[x, "warm"].need for x in (CENTRED, SUM, OTHER)]
    assert (needs, table.asked) == ([Need.ANSWER, Need.SHOWN, Need.LISTED], [])
    jags = in_jags(problem, engine, table)
    assert list(jags.recipes) == list(jags.ours) == [(CENTRED, "warm"), (SUM, "warm")]
    assert jags.own[CENTRED] == [(CENTRED, "prior"), ("mu+between+within", "JAGS's own")]
    assert {jags.tasks[x].need for each in jags.ours.values() for x in each} == {Need.OPTION}
    asked = table_of(problem, engine, [OTHER, SUM], "data", None, SETTINGS)
    assert [each.need for each in asked.tasks.values()] == [Need.ANSWER] * 2
    assert asked.asked == [OTHER, SUM] and not any(in_jags(problem, engine, asked))


def test_every_number_is_printed_in_its_place():
    samplers = {
        CENTRED: {"warm": Bracket(3, 1900), "data": Bracket(1200, 1300)},
        SUM: {"warm": Bracket(70, None)},
    }
    left_out, initial = {(SUM, "data"): "it is so"}, {"between_variance": 1234.5678}
    initial |= {"within_variance": 0.012345678, "mu": 1527.54321}
    result = Burnin(
        problem=pose(DYESTUFF, BUGS),
        icc=None,
        settings=SETTINGS,
        samplers=samplers,
        table=Cases({}, {}, {CENTRED: "A", SUM: "B"}, [], left_out, {"two_block": 12.0}),
        predicted={(CENTRED, "warm"): 5, (CENTRED, "data"): 1250, (SUM, "warm"): None},
        causes=["One.", "Two."],
        precision={"mu": Precision(2.5, 1000, None, 7000, "take care")},
        recommendation=Advice(CENTRED, "A", "warm", initial, 1901, True, {OTHER: 8}),
        jags={CENTRED: {("x", ""): Bracket(20, 31), ("y", ""): Bracket(25, 29)}, SUM: {}},
        recipes={},
        evidence={(SUM, "warm"): SimpleNamespace(plan=SimpleNamespace(cut_short=True))},
    )
    found = result.as_dict()
    keys = "lower", "burnin", "epsilon", "confidence", "max_iterations", "jags_must_adapt"
    assert [found[key] for key in keys] == [1200, 1900, 0.02, 0.99, 5000, False]
    assert found["jags"][CENTRED]["orders"]["y"] == {"lower": 25, "upper": 29}
    bare = result._replace(precision={}, jags={}).as_dict()
    assert bare["precision"] is bare["jags"] is None
    text = " ".join(result.text(all_tables=True).split())
    for part in [
        "within_variance = 0.01235 and mu = 1527.5, and discard 1,901 iterations. With 99% "
        "confidence the chain is then within 0.02 of",
        "do not load its glm module",
        "need: three_block 1,200 to 1,900 (from data); mu_plus_b 70 or more (from warm; for an "
        "upper end raise --effort). JAGS with no initial values, in any order of lines: "
        "three_block 20 to 31. From our start interweaved needs at most 8, but JAGS cannot run "
        "it. Left out as too slow for the budget: two_block (--effort 12).",
        "Why three_block is slow: One. Two.",
        "1,000 - 7,000",
        ", take care.",
        "three_block A 1,200 to 1,900 mu_plus_b B 70 or more",
        "warm 3 to 1,900 [5] 70 or more data 1,200 to 1,300 [1,250] -",
        "because the work ran out",
        "Left out for mu_plus_b: data, as it is so.",
    ]:
        assert part in text


def made_up(**fields):
    empty = dict.fromkeys(Burnin._fields) | {"problem": pose(DYESTUFF, BUGS), "settings": SETTINGS}
    return Burnin(**empty | fields)


def test_files_are_written_only_for_a_chain_that_jags_runs_and_that_was_measured(tmp_path):
    chosen = Advice(CENTRED, "A", "warm", None, 19, False, {})
    for fields, said in [
        ({"recommendation": None}, "no JAGS files can be written"),
        ({"recommendation": chosen, "recipes": {(SUM, "warm"): 0}}, "no JAGS files can be written"),
        ({"recommendation": chosen, "recipes": {(CENTRED, "warm"): 0}}, "raise --effort"),
    ]:
        with pytest.raises(InputError, match=said):
            made_up(**fields).write_jags(tmp_path)


def test_the_curves_scale_the_estimate_by_the_pairs_still_apart(monkeypatch):
    def bounds(evidence, alpha):
        return np.array([[0.5, 9], [0.125, 9]]), np.array([0.75, alpha])

    monkeypatch.setattr(burnin_result, "distance_bounds", bounds)
    given_unmet = np.array([[0.5, 0.1], [0.25, 0.05]])
    monkeypatch.setattr(
        burnin_result, "estimate_separation", lambda _, pairs: given_unmet * pairs / 10
    )
    counts = SimpleNamespace(meetings=Counter({1: 2, 2: 4, 5: 3, 9: 1}))
    result = made_up(
        table=SimpleNamespace(chains=[(SUM, "warm")]),
        samplers={SUM: dict.fromkeys(["warm", "data"])},
        evidence={(SUM, "warm"): SimpleNamespace(iterations=[2, 5], counts=counts, plan=None)},
    )
    columns = {"k": [2, 5], "lower": [0.5, 0.125], "upper": [0.75, 0.005]}
    columns |= {"sampler": [SUM] * 2, "start": ["warm"] * 2}
    assert result.curves(estimate=False).to_dict("list") == columns
    found = result.curves()[["estimate", "estimate_se"]].to_numpy()
    assert found == pytest.approx(given_unmet * [[0.8], [0.4]])


def test_dear_samplers_are_left_out_and_the_rest_promised_their_least_work(monkeypatch):
    work = {CENTRED: 0.2, SUM: 0.5, OTHER: 3}
    monkeypatch.setattr(cases, "least_work", lambda chain, _: work[chain] * cases.AFFORDABLE)
    engine = SimpleNamespace(
        samplers={name: name.upper() for name in work},
        sampler=lambda name: SimpleNamespace(name=name, written=name.upper()),
        obstacle=lambda name, start: "it is so" if (name, start) == (SUM, "data") else None,
        chain=lambda name, start: name,
    )

    def table(asked, effort, error=0.0039):
        problem = SimpleNamespace(design=True, posterior=SimpleNamespace(error=error))
        starts, settings = {"warm": "warm", "data": "data"}, SETTINGS._replace(effort=effort)
        return table_of(problem, engine, asked, starts, None, settings)

    found = table([], 1.5)
    assert (found.too_dear, found.left_out) == ({OTHER: 8}, {(SUM, "data"): "it is so"})
    assert found.written == {CENTRED: "THREE_BLOCK", SUM: "MU_PLUS_B"}
    assert [x.least / cases.AFFORDABLE for x in found.tasks.values()] == pytest.approx(
        [0.2, 0.2, 0.5]
    )
    assert table([OTHER], 1.5).tasks[OTHER, "warm"].least == 0.75 * cases.AFFORDABLE
    with pytest.raises(InputError, match="mu_plus_b cannot run from the start data: it is so"):
        table([SUM], 1)
    with pytest.raises(InputError, match=r"within 0\.0041, so epsilon must be at least 0\.023"):
        table([], 1, error=0.0041)
