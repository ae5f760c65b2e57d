"""A criterion decides only what the brackets show. None means unclear."""

import numpy as np
import pandas as pd
import pytest

from vcgibbs.studies.samplers import claims as samplers
from vcgibbs.studies.scaling import claims as scaling
from vcgibbs.studies.scaling import order_claims
from vcgibbs.studies.theorem import errata_claims
from vcgibbs.studies.verdict import NO_CASE


def rows(**columns):
    """A table of at least two rows. A single value is given to all of them."""
    length = max([2, *(len(x) for x in columns.values() if isinstance(x, list))])
    return pd.DataFrame(columns, index=range(length))


def met(measure, **columns):
    return measure(rows(**columns))[1]


@pytest.mark.parametrize(
    ("lower", "upper", "faster", "never_slower"),
    [(3, 9, True, True), (3, 10, None, True), (20, 30, False, True), (21, 30, False, False)],
)
def test_one_bracket_against_another(lower, upper, faster, never_slower):
    pairs = {"lower": [2, lower], "upper": [4, upper], "lower_other": 10, "upper_other": 20}
    assert met(samplers._first_is_faster, **pairs) is faster
    assert met(samplers._never_slower, **pairs) is never_slower


@pytest.mark.parametrize(("late", "verdict"), [(39, True), (40, False)])
def test_a_window_widens_only_if_the_brackets_show_it(late, verdict):
    # At most 15 - 9 wide at first, and at least late - 31 in the end.
    times = rows(K=[6, 6, 9, 9], epsilon=[0.25, 0.01] * 2, ratio=1, J=5)
    times = times.assign(lower=[9, 13, 29, late], upper=[10, 15, 31, 50])
    assert scaling._cutoff(times)[1] is verdict
    assert scaling._cutoff(times.head(2)) == scaling._cutoff(times[::2]) == NO_CASE


@pytest.mark.parametrize(("lower", "verdict"), [(9, True), (10, False)])
def test_a_fixed_order_compares_the_largest_J_with_the_smallest(lower, verdict):
    case = {"paper_scale": 3.0, "start": "data", "ratio": np.nan, "J": [10, 100, 1000]}
    ends = {"lower": [6, 50, lower], "upper": [8, 60, 70]}
    assert met(order_claims._fixed_ratio, **case, **ends) is verdict


def test_a_counterexample_refutes_or_decides_nothing():
    example = {"J": 100, "value": [1e10, 1e20], "low": [6, 11]}
    assert met(errata_claims._ever_later, **example, high=[10, 12]) is False
    assert met(errata_claims._ever_later, **example, high=[11, 12]) is None
    assert met(errata_claims._stays_far, low=0.9, printed=[1, 1e-20]) is False
    assert met(errata_claims._stays_far, low=[0.9, 0.1], printed=[1, 1e-20]) is None
