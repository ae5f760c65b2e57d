"""From made-up comparisons to the verdict and the draws to discard."""

import numpy as np
import pytest
from audit_cases import exact, reference
from audit_laws import known, law_of, spread_over

from vcgibbs.diagnostics import audit
from vcgibbs.diagnostics.frequencies import Frequencies
from vcgibbs.diagnostics.quantities import DENSITY

RIGHT = spread_over(0, 1, 800)
LAWS = known(x=law_of(), y=law_of(), joint=law_of(kind="joint"))
SUBJECTS = [("x",), ("joint",), ("x", "y"), ("y",)]


def comparison(hidden=0.05, rejected=(), doubted=(), errors=(0.02, -0.04, 0.03, 0.3)):
    marks = (np.isin(range(4), each) for each in (rejected, [*rejected, *doubted]))
    return Frequencies(SUBJECTS, np.array(errors), *marks, hidden)


@pytest.fixture
def judge(monkeypatch):
    def judged(comparisons, away=0, far=None, ordered=True, x=RIGHT):
        """Of 800 draws. `comparisons` is by first draw, and `far` by level."""

        def compare(_, values, slack, in_order):
            assert (slack, in_order) == (0.003, ordered)
            return comparisons[len(x) - values["x"].shape[1]]

        monkeypatch.setattr(audit, "compare", compare)
        monkeypatch.setattr(audit, "_last_seen_away", lambda *_: away)
        monkeypatch.setattr(audit, "far_out", lambda _, values, level: (far or {}).get(level, {}))
        found = audit._judge(LAWS, {"x": x[None], "joint": 0 * x[None]}, 0.003, ordered)
        assert found.values["x"].size == len(x)
        return found.verdict, found.first, found.off, found.obstacle, found.hidden, found.far

    return judged


@pytest.mark.parametrize(
    ("hidden", "away", "first"),
    [
        ({0: 0.09, 400: 0.3}, 0, 0),
        ({0: 0.11, 100: 0.09, 400: 0.19}, 0, 100),
        ({0: 0.11, 100: 0.11, 200: 0.09, 400: 0.19}, 0, 200),
        ({0: 0.11, 400: 0.09, 100: 0.11, 200: 0.11}, 0, 400),
        ({60: 0.09, 400: 0.19}, 30, 60),
        ({140: 0.11, 200: 0.09, 400: 0.19}, 70, 200),
        ({400: 0.09}, 400, 400),
    ],
)
def test_the_least_is_discarded_that_leaves_little_to_hide(hidden, away, first, judge):
    found = judge({n: comparison(x) for n, x in hidden.items()}, away)
    assert found == ("consistent", first, (), None, 0.09, 0)


def test_each_obstacle_is_named_with_the_quantities_at_fault(judge):
    def obstacle(kept, **options):
        verdict, first, *rest, _ = judge(dict.fromkeys(range(401), kept), **options)
        assert verdict == "inconclusive"
        return first, *rest

    assert judge({0: comparison(0.15), 400: comparison(0.21)})[1:5] == (400, (), "too_short", 0.21)
    assert obstacle(comparison(), away=401) == (400, ((DENSITY,),), "unexplained", 0.05)
    assert obstacle(comparison(0.3), away=401)[2] == "too_short"
    assert obstacle(comparison(), far={0.05: {"y": None}}) == (400, (("y",),), "unexplained", 0.05)
    doubt = comparison(doubted=[1, 2])
    assert obstacle(doubt) == (0, (("joint",), ("x", "y")), "unexplained", 0.05)
    assert obstacle(doubt, ordered=False)[2] == "unordered"
    assert obstacle(doubt, x=RIGHT / 999) == (0, (("x",),), "stuck", 0.05)
    assert obstacle(doubt, x=RIGHT / 999, ordered=False)[2] == "unordered"
    assert obstacle(comparison(), x=RIGHT[:9])[1:3] == ((), "too_short")
    assert judge(dict.fromkeys([0, 5], comparison()), x=RIGHT[:10])[:2] == ("consistent", 0)


@pytest.mark.parametrize(
    ("late", "verdict"),
    [(-0.025, ("inconsistent", 0, (("joint",),))), (-0.023, None), (0.04, None)],
)
def test_an_error_that_does_not_fade_is_not_put_down_to_the_start(late, verdict, judge):
    comparisons = {0: comparison(rejected=[1], doubted=[0]), 100: comparison()}
    comparisons[400] = comparison(errors=(0.02, late, 0.03, 0.3))
    assert judge(comparisons)[:3] == (verdict or ("consistent", 100, ()))


@pytest.mark.parametrize(
    ("rejected", "off"), [([0], [0]), ([2], [2]), ([0, 1], [0, 1]), ([1], [1, 3])]
)
def test_a_rejection_names_doubted_parameters_if_it_names_none_itself(rejected, off, judge):
    found = judge({400: comparison(rejected=rejected, doubted=[3])})
    assert found == ("inconsistent", 400, tuple(SUBJECTS[i] for i in off), None, None, 0)


def test_impossible_draws_are_counted_once_each(judge):
    far = {"x": np.arange(8) < 2, "y": np.isin(range(8), [1, 5])}
    found = judge({400: comparison(doubted=[0])}, far={0.002: far})
    assert found == ("inconsistent", 400, (("x",), ("y",)), None, None, 3 / 8)


@pytest.mark.parametrize(
    ("bound", "far", "late", "last"), [(3, 1, 2, 4), (1, 4, 2, 5), (1, 2, 7, 7), (5, 9, 0, 0)]
)
def test_a_chain_is_last_seen_away_by_any_sign_in_its_first_half(
    bound, far, late, last, monkeypatch
):
    marks = np.array([np.arange(10) == far, np.zeros(10, bool)])
    monkeypatch.setattr(audit, "distance_bounds", lambda *_: 0.01 * (np.arange(10) == bound))
    monkeypatch.setattr(audit, "far_out", lambda *_: {"x": marks})
    monkeypatch.setattr(audit, "late_start", lambda *_: late)
    assert audit._last_seen_away(None, None, 0) == last


@pytest.mark.parametrize(
    ("covered", "judged", "expected"),
    [
        ((0.02, 0.04, 0.01), "consistent", ("consistent", (), None, 0.04)),
        (
            (0.02, 0.06, None),
            "consistent",
            ("inconclusive", (("within_variance",),), "rounded", 0.02),
        ),
        ((0.02, 0.06, 0.01), "inconsistent", ("inconsistent", (), None, 0.02)),
        ((0, None, 0), "consistent", ("inconclusive", (), "incomplete", 0)),
        ((0, None, 0), "inconclusive", ("inconclusive", (), None, 0)),
        ((None, None, 0.06), None, ("inconclusive", (("mu",),), "rounded", 0)),
        ((None, None, None), None, ("inconclusive", (), "incomplete", 0)),
    ],
)
def test_rounded_or_missing_parameters_keep_draws_from_passing(
    covered, judged, expected, monkeypatch
):
    shares, draws = iter(x for x in covered if x is not None), exact("normal", 1, 5)
    draws[..., [x is None for x in covered]] = np.nan
    monkeypatch.setattr(audit, "rounding", lambda law, values: (values, next(shares)))
    monkeypatch.setattr(
        audit, "_judge", lambda _, values, *__: audit.Judgement(judged, 0, values, hidden=1)
    )
    found = audit.judge_draws(reference("normal"), draws)
    assert (found.verdict, found.off, found.obstacle, found.slack) == expected
    assert (found.first, found.hidden) == (0, 1)
