"""A plain message for a model that cannot be fitted, and none for one that just can."""

import numpy as np
import pandas as pd
import pytest
from formulas.tables import TABLE, design_of
from reading.samples import refusal

from vcgibbs.errors import InputError

SAME = "have the same groups, so their variances cannot be told apart; leave one out"
SIZE = "the size of 'v' must be from 1e-100 to 1e100; change its unit"


@pytest.mark.parametrize(
    ("text", "v", "message"),
    [
        (
            "y ~ 0 + v + (1|g)",
            0,
            "the formula has no intercept, and its fixed terms are 0 in every row",
        ),
        ("y ~ v + (1|g)", TABLE.x * -4e-101, SIZE),
        ("y ~ x:v + (1|g)", TABLE.x * 4e99, SIZE.replace("'v'", "'x:v'")),
        ("y ~ factor(one) + (1|g)", 0, "the fixed term 'one' has only one level, '1'"),
        ("y ~ scale(v) + (1|g)", 3, "'scale(v)' cannot be scaled, since it is constant"),
        (
            "y ~ log(v) + (1|g)",
            4 - TABLE.row,
            "'log(v)' is not a finite number on line 5, where 'v' is 0",
        ),
        (
            "y ~ sqrt(v) + (1|g)",
            2 - TABLE.row / 2,
            "'sqrt(v)' is not a finite number on line 6, where 'v' is -0.5",
        ),
        (
            "y ~ I(v^3) + (1|g)",
            TABLE.row * -1.1e33,
            "'I(v^3)' is beyond 1e100 on line 3, where 'v' is -2.2e+33",
        ),
        (
            "y | se(v) ~ (1|row)",
            3 - TABLE.row,
            "the standard errors in 'v' must be above 0, but line 4 has 0",
        ),
        (
            "y ~ 0 + z*x + (1|g)",
            None,
            "no column 'z'; the columns are " + ", ".join(map(repr, [*TABLE, "v", "a=b"])),
        ),
        ("y ~ log(a) + (1|g)", 0, "line 1, column 'a': 'C' is not a number"),
        (
            "y ~ a + `a=b` + (1|g)",
            0,
            "two coefficients would have the same name; "
            "write each variable in one way, or rename a column",
        ),
        ("y ~ (1|g) + (1|a) + (1|same)", 0, f"the factors 'g' and 'same' {SAME}"),
        ("y ~ (1|g/same)", 0, f"the factors 'g' and 'g:same' {SAME}"),
        ("y ~ (1|g) + (1|one)", 0, "the factor 'one' has only one level, '1'; it needs two"),
        (
            "y ~ x + (1|row)",
            0,
            "the factor 'row' has a level for each row, so its variance cannot be told from the "
            "within-group variance; leave it out, or give known standard errors, as in y | se(s)",
        ),
        (
            "y ~ same + (1|a) + (1|g)",
            0,
            "the fixed terms already give each level of 'g' a mean of its own, so the data say "
            "nothing of its variance; make it fixed or random, not both",
        ),
        (
            "y ~ x + factor(v) + (1|g)",
            TABLE.row % 35,
            "36 rows are too few for a variance and 36 coefficients; 'v' has 34 of them",
        ),
        (
            "twice ~ x + (1|g)",
            0,
            "the fixed terms fit the response exactly, so no variance is left",
        ),
        ("one ~ x + (1|g)", 0, "the data are constant, so there is no variance to estimate"),
        (
            "v ~ (1|g)",
            TABLE.x * 9e-101,
            "the values differ by less than 1e-100; use a smaller unit",
        ),
        ("y ~ v + (1|g)", np.nan, "there are no observations (36 rows lacked 'v')"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_model_that_cannot_be_fitted_is_refused_by_name(text, v, message):
    assert refusal(design_of, text, TABLE.assign(v=v, **{"a=b": TABLE.x})) == message


@pytest.mark.parametrize(
    ("text", "v"),
    [
        ("y ~ v + (1|g)", TABLE.x * -6e-101),
        ("y ~ v + (1|g)", TABLE.row * 2.8e98),
        ("y ~ I(v^2) + (1|g)", TABLE.row * 2.8e48),
        ("v ~ (1|g)", TABLE.x * 1.5e-100),
        ("y | se(v) ~ (1|g)", 1.5e-100),
        ("y ~ 0 + v + (1|g)", 3),
        ("v ~ x + (1|g)", 1e6 * TABLE.x + 1e-6 * TABLE.y),
        ("y ~ (1|v) + (1|g)", TABLE.row // 2),
        ("y ~ (1|g) + (1|v)", TABLE.row % 6),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_model_just_short_of_a_refusal_is_kept(text, v):
    assert len(design_of(text, TABLE.assign(v=v)).y) == 36


def test_too_many_coefficients_are_refused_before_they_are_built():
    table = pd.DataFrame({"y": np.arange(4e4) % 7, "g": np.arange(40_000) % 3, "id": range(40_000)})
    assert refusal(design_of, "y ~ factor(id) + (1|g)", table) == (
        "40,000 coefficients are past the limit of 100; 'id' has 39,999 of them. "
        "A factor with so many levels can be random, as in (1|g)"
    )


@pytest.mark.parametrize(
    ("limit", "size", "cause"),
    [
        ("design.MAX_ROWS", 36, "limited to 35 rows"),
        ("fixed.MAX_COEFFICIENTS", 3, "3 coefficients are past the limit"),
        ("predictors.MAX_ENTRIES", 36 * 3, "36 rows times 3 coefficients"),
    ],
)
def test_a_design_can_reach_a_limit_on_size_but_not_pass_it(limit, size, cause, monkeypatch):
    monkeypatch.setattr(f"vcgibbs.formulas.{limit}", size)
    assert design_of("y ~ a + (1|g)").x.shape == (36, 3)
    monkeypatch.setattr(f"vcgibbs.formulas.{limit}", size - 1)
    with pytest.raises(InputError, match=cause):
        design_of("y ~ a + (1|g)")
