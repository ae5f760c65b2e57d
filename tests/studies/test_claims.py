"""What the claims report, worked out by hand from the made-up tables, and when they withhold."""

import re
from functools import cache
from importlib import import_module

import pytest
from false_tables import change, claims_of, verdict_of

from vcgibbs.pipeline.outputs import verdicts


@cache
def tables(study):
    return import_module(f"false_tables.{study}").tables()


MEASURED = {
    # At J = 10 the time goes from 7 to 17 while log K / log J goes from 4 to 18.
    "scaling": (lambda same: same, {"order-enough": f"{9 / 14:.2f} to {11 / 14:.2f}"}),
    "samplers": (
        change("sampler_map", "sampler == 'mu_plus_b' and J == 10", path_alone=3),
        {"closed-form-time": "144 of 160.* 16 of 32"},
    ),
    "clt": (
        change("coverage", "fresh and parameter == 'mu'", coverage=0.942, runs=6000),
        {"coverage": "94.2% to 95.0%.* 94.4%.* 8,000", "eigenvalue": f"{0.001 / 0.201:.3g}"},
    ),
}


@pytest.mark.parametrize("study", MEASURED)
def test_the_measured_values(study):
    edit, expected = MEASURED[study]
    measured = claims_of(study, edit(tables(study))).set_index("id").measured
    for name, text in expected.items():
        assert re.search(text, measured[name])


@pytest.mark.parametrize(
    ("study", "name", "edit"),
    [
        ("datasets", "published-bounds", change("published_bounds", upper=500)),
        ("clt", "coverage", change("coverage", runs=200)),
        ("clt", "coverage", change("coverage", coverage=0.935)),
        ("clt", "heavy-tails", change("coverage", high=0.94)),
        ("scaling", "early-distance", change("tv_curves", "K == 1e18", lower=0.5)),
        ("scaling", "law-slope", change("fits", "cells == 'K >= 1e4, J = 5'", slope_high=1.2)),
        ("scaling", "law-slope", change("fits", slope_low=1.2, slope_high=1.3, span=5)),
        ("scaling", "closed-form-curve", change("tv_curves", predicted=0.95, estimate_se=0.01)),
    ],
)
def test_evidence_that_cannot_decide_is_unclear(study, name, edit):
    assert verdict_of(study, edit(tables(study)), name) == "unclear"


def test_a_wide_bracket_is_no_evidence_for_the_closed_form():
    wide = change("sampler_map", lower=1, upper=lambda rows: 2 * rows.predicted)
    assert verdict_of("samplers", wide(tables("samplers")), "closed-form-time") == "unclear"


def test_a_config_lists_only_the_claims_that_it_has_cases_for():
    made_up = tables("clt")
    few_groups = made_up | {"eigenvalues": made_up["eigenvalues"].assign(K=10)}
    listed = [set(verdicts("clt", **each).id) for each in (made_up, few_groups)]
    assert listed[0] - listed[1] == {"eigenvalue"}
