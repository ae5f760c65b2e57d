"""The report's sentences, where a run has what the committed one lacks."""

import numpy as np
import pandas as pd
import pytest
from configs import config_with
from support import ROOT

from vcgibbs.store import load
from vcgibbs.studies import phrases
from vcgibbs.studies.datasets import finding as datasets
from vcgibbs.studies.designs import finding as designs
from vcgibbs.studies.samplers import finding as samplers
from vcgibbs.studies.scaling import finding as scaling


def table(name):
    return load(ROOT / f"results/{name}.csv")


def test_phrases():
    brackets = [phrases.bracket(1200, upper) for upper in (1200, 1300, np.nan)]
    assert brackets == ["1,200", "1,200 to 1,300", "1,200 or more"]
    assert [phrases.span(pd.Series(x)) for x in ([7, 3], [3.01, 3])] == ["3 to 7", "3"]
    assert [phrases.rounded_up(x) for x in (2.31, 2.3, 1201)] == ["2.4", "2.3", "1,300"]
    keys = {"a1": 2, "b1": 3, "a2": 4, "b2": 5, "mu0": 6, "mu_variance": 7, "within": "a law"}
    assert all(law in phrases.prior(keys) for law in ("σθ² ~ IG(2, 3)", "a law", "N(6, 7)"))
    assert "σe² ~ IG(4, 5)" in phrases.prior(keys, conjugate=True)


@pytest.mark.parametrize(
    ("enough", "needed", "words"),
    [
        ("holds", "unclear", "order held"),
        ("holds", "fails", "did not hold"),
        ("fails", "holds", "did not hold"),
        ("unclear", "holds", "cannot decide"),
    ],
)
def test_the_abstract_follows_the_verdicts(enough, needed, words):
    claims = pd.DataFrame({"id": ["order-enough", "order-needed"], "verdict": [enough, needed]})
    assert words in scaling.abstract(table("mixing_times"), claims, config_with())


def test_the_abstract_names_a_lone_start_another_sampler_and_the_ratio():
    times = table("mixing_times").query("start == 'data'").assign(sampler="two_block")
    config = config_with(data={"between_variance": 3, "within_variance": 4})
    text = scaling.abstract(times, table("claims").iloc[:0], config)
    assert all(fact in text for fact in ("ratio of 0.75", "data start", "two-block"))


def test_the_law_says_what_was_censored_or_outside_the_theorem():
    times = table("mixing_times").query("K == 100 and J == 10")
    times = times.assign(upper=times.upper.mask(times.start == "data"))
    text = scaling.finding(times.assign(in_theorem=times.replicate == 1), config_with())
    assert "4 of 6 cases" in text and "3 cases" in text


def test_a_line_with_no_upper_end_gives_no_power():
    exponents = table("exponents").assign(exponent=np.nan)
    assert (
        samplers.abstract(exponents) == samplers.finding(table("sampler_map")[:0], exponents) == ""
    )


def test_one_start_is_blamed_only_if_all_the_others_are_surely_quicker():
    rows, starts, bounds = table("datasets"), table("dataset_starts"), table("published_bounds")
    slow = starts.assign(upper=starts.upper.mask(starts.start == "warm", 4500))
    assert "zeros start" in datasets.finding(rows, starts, bounds)
    unmet = rows.assign(interweaved=rows.interweaved.mask(rows.index == 0))
    text = datasets.finding(unmet, slow, bounds)
    assert "zeros start" not in text and "Interweaving" not in text


def test_the_abstract_does_not_credit_nesting_with_a_steep_slope():
    growth = table("design_growth")
    assert "Nesting" in designs.abstract(growth.assign(high=1.0))
    assert "Nesting" not in designs.abstract(growth.assign(high=5.0))
