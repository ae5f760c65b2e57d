"""The rules that choose a cause or a remedy, on made-up draws, designs and brackets."""

from types import SimpleNamespace

import numpy as np
import pytest
from support import BUGS, DYESTUFF

from vcgibbs.analysis.burnin import causes, remedies
from vcgibbs.analysis.burnin.effort import Need, Settings
from vcgibbs.distance.bracket import Bracket
from vcgibbs.model.design import Design, Term
from vcgibbs.problem.posing import pose

PROBLEM = pose(DYESTUFF, BUGS)
EVEN = np.linspace(-1, 1, 101) / 0.68  # its 16% and 84% points are at -1 and 1
DRAWS = np.column_stack([50 * np.exp(0.1 * EVEN), 7 * np.exp(2 * EVEN), 300 + 4 * EVEN])
ROWS = np.arange(48)
CODES = {"a": ROWS // 12, "ab": ROWS // 6, "c": ROWS % 3}
COLUMNS = {"far": 1.5 + 4 * (ROWS % 2 - 0.5), "near": 1.3 + 4 * (ROWS % 2 - 0.5)}
COLUMNS |= {"of_a": CODES["a"] - 1.5}


def design(factors, covariates=()):
    x = np.column_stack([np.ones(48), *(COLUMNS[name] for name in covariates)])
    levels = [Term(f, list(map(str, np.unique(CODES[f]))), CODES[f]) for f in factors]
    return Design(ROWS / 7, 0.0, x, ("mu", *(f"beta[{x}]" for x in covariates)), tuple(levels))


@pytest.mark.parametrize(
    ("start", "said"),
    [
        ((50 * np.e**0.9, 7 * 90, 339), None),
        ((50, 7, 252), "mu 12 posterior standard deviations from its centre"),
        ((50, 7 / 250, 300), "the within-group variance at 0.004 times the posterior's"),
        ((50 * np.e**1.3, 7e30, 300), "the between-group variance 13 posterior standard"),
        ((50e3, 7, 380), "20 posterior standard deviations from its centre, and the between"),
    ],
)
def test_a_start_is_placed_in_the_posteriors_own_units(start, said):
    parameters = PROBLEM.posterior.parameters
    chain = SimpleNamespace(initial={x.name: v for x, v in zip(parameters, start, strict=True)})
    found = causes._from_start("mine", chain, parameters, DRAWS)
    assert said in found[0] if said else not found


@pytest.mark.parametrize(
    ("ends", "blamed"),
    [
        ({"a": (25, 30)}, []),
        ({"a": (25, 31)}, ["a"]),
        ({"a": (5, None)}, ["a"]),
        ({"a": (80, 100), "b": (70, 90)}, []),
        ({"a": (5, 9), "b": (40, 51), "c": (80, 100), "d": (45, 50)}, ["c", "b"]),
    ],
)
def test_a_start_is_blamed_if_it_is_among_the_slowest_and_another_is_quicker(
    ends, blamed, monkeypatch
):
    monkeypatch.setattr(causes, "_from_start", lambda name, *_: [name])
    table = SimpleNamespace(written={"x": ""}, chains={("x", name): None for name in ends})
    engine = SimpleNamespace(steps=lambda _: ["scale", "mu"])
    brackets = {name: Bracket(*each) for name, each in ends.items()}
    assert causes.slow_causes(PROBLEM, engine, table, brackets, None) == blamed


def test_covariates_are_cured_only_of_the_trouble_that_they_have():
    data, steps = design(["a"], COLUMNS), [f"beta[{x}]" for x in COLUMNS]
    centring, sliding = remedies._of_covariates(data, steps)
    assert remedies._with(steps, [centring, sliding]) == (
        "centred[far]+beta[near]+beta[of_a]+slide[beta[of_a]>a]"
    )
    assert not list(remedies._of_covariates(data, ["beta[of_a]", *sliding.added]))
    below = data._replace(x=data.x * [1, -1, -1, -1])
    assert list(remedies._of_covariates(below, steps)) == [centring, sliding]


@pytest.mark.parametrize(
    ("factors", "steps", "added"),
    [
        (["ab", "a"], [], [["slide[mu>a]", "slide[a>ab]"]]),
        (["a", "ab"], ["slide[mu>a]", "slide[a>ab]"], []),
        (["a", "ab", "c"], ["block[beta,a]"], [["slide[mu>c]"], ["slide[a>ab]"]]),
        (["a", "ab", "c"], ["block[all]"], []),
    ],
)
def test_factors_get_the_slides_that_they_lack(factors, steps, added):
    assert [each.added for each in remedies._of_factors(design(factors), steps)] == added


def test_a_variance_is_faint_against_the_noise_in_its_own_levels_mean():
    def added(variances, steps=()):
        found = remedies._of_variances(design(["a", "ab"]), steps, np.tile(variances, (9, 1)))
        return [step for each in found for step in each.added]

    # The levels have 12 and 6 rows.
    assert added([2.1, 4.1, 24]) == []
    assert added([2.1, 3.9, 24]) == ["shift", "scale[ab]"]
    assert added([1.9, 3.9, 24], ["shift", "scale[ab]"]) == ["scale[a]"]


def test_only_clear_gains_are_told_and_the_greatest_first(monkeypatch):
    cures = [remedies.Remedy(x.upper(), x, {}, [x]) for x in "pqrs"]
    ends = {"p+q+r+s": (3, 10), "q+r+s": (6, 20), "p+r+s": (5, 40), "p+q+s": (11, 12)}
    ends |= {"p+q+r": (500, None)}
    monkeypatch.setattr(remedies, "_of_factors", lambda *_: cures)
    monkeypatch.setattr(remedies, "least_work", lambda *_: 0)
    monkeypatch.setattr(remedies, "measure_all", lambda tasks, _: {x: x[0] for x in tasks})
    monkeypatch.setattr(remedies, "bracket", lambda steps, _: Bracket(*ends[steps]))
    engine = SimpleNamespace(steps=lambda _: [], chain=lambda *_: None)
    settings = Settings(0.01, 99, 1, 0, 1, False)
    assert remedies.measured_remedies(design(["a"]), engine, "", np.ones((9, 2)), settings) == [
        f"{x.upper()}: {x}, once the rest are mended, takes the iterations from {span} to 3-10."
        for x, span in [("s", "500 or more"), ("r", "11-12"), ("p", "6-20")]
    ]
    ends |= dict.fromkeys(ends, (3, 10)) | {"": (90, 99)}
    (together,) = remedies.measured_remedies(design(["a"]), engine, "", np.ones((9, 2)), settings)
    assert together.startswith("P. Q. R. S: p along with q") and "from 90-99 to 3-10" in together


def test_known_errors_give_the_noise_in_a_levels_mean():
    known = design(["a", "ab"])._replace(
        errors=np.tile([2, 44**0.5], 24)
    )  # their squares average 24
    (remedy,) = remedies._of_variances(known, [], np.tile([2.1, 3.9, 1e6], (9, 1)))
    assert remedy.trouble == "The variance of ab may be near zero"


def test_three_names_are_spelled_out():
    assert [remedies._names(x) for x in ("abac", "abcd")] == ["a, b and c", "a, b, c and others"]


@pytest.mark.parametrize(
    ("slow", "fast", "alone", "together"),
    [
        ((11, 12), (9, 10), True, True),
        ((10, 19), (3, 10), False, False),
        ((6, 20), (3, 10), True, True),
        ((5, 20), (3, 10), False, True),
        ((9, None), (3, 10), False, False),
        ((900, 9000), (3, None), False, False),
    ],
)
def test_overlapping_brackets_show_a_gain_only_if_their_ends_halve(slow, fast, alone, together):
    found = [remedies._gains(Bracket(*slow), Bracket(*fast), both) for both in (True, False)]
    assert found == [alone, together]


@pytest.mark.parametrize("cures", [0, 1])
def test_only_a_remedy_is_measured_and_quietly(cures, monkeypatch):
    def measure_all(tasks, settings):
        seen.append(({x: each[1:] for x, each in tasks.items()}, settings.progress))
        return {case: Bracket(3, 4) if "p" in case[0] else Bracket(9, 9) for case in tasks}

    seen, remedy = [], remedies.Remedy("T", "c", {}, ["p"])
    monkeypatch.setattr(remedies, "_of_factors", lambda *_: [remedy] * cures)
    monkeypatch.setattr(remedies, "least_work", lambda chain, _: 1e99 if "p" in chain else 7)
    monkeypatch.setattr(remedies, "measure_all", measure_all)
    monkeypatch.setattr(remedies, "bracket", lambda ends, _: ends)
    engine = SimpleNamespace(steps=lambda _: ["s"], chain=lambda steps, _: steps)
    settings = Settings(0.01, 99, 3, 0, 1, True)
    said = remedies.measured_remedies(design(["a"]), engine, "", np.ones((9, 2)), settings)
    assert said == ["T: c takes the iterations from 9 to 3-4."] * cures
    tasks = {("s+p", "dispersed"): ("s+p", Need.SHOWN, 3 * remedies.MOST_WORK)}
    assert seen == [(tasks | {("s", "dispersed"): ("s", Need.LISTED, 7)}, False)] * cures


NEAR_ZERO, WEAK, PRECISE = "so it may be near zero", "say little about each", "moves mu in small"
