"""A plain message for a model that cannot be fitted, and none for one that just can."""

import numpy as np
import pandas as pd
import pytest
from formulas.tables import TABLE, design_of

from vcgibbs.errors import InputError


@pytest.mark.parametrize(
    ("text", "v", "cause"),
    [
        ("y ~ 0 + v + (1|g)", 0, "no intercept"),
        ("y ~ v + (1|g)", TABLE.x * -1e-102, "'v'.*unit"),
        ("y ~ x:v + (1|g)", 7e99, "'x:v'.*unit"),
        ("y ~ factor(one) + (1|g)", 0, "'one'.*one level"),
        ("y ~ scale(v) + (1|g)", 3, r"'scale\(v\)'.*constant"),
        ("y ~ log(v) + (1|g)", 4 - TABLE.row, "line 5.*'v' is 0"),
        ("y ~ sqrt(v) + (1|g)", 2 - TABLE.row / 2, "line 6.*'v' is -0.5"),
        ("y ~ I(v^3) + (1|g)", TABLE.row * -1e34, "beyond.*line 2"),
        ("y | se(v) ~ (1|row)", 3 - TABLE.row, "standard errors.*line 4"),
        ("y ~ 0 + z*x + (1|g)", None, "'z'.*'y', 'x', 'g'"),
        ("y ~ log(a) + (1|g)", 0, "line 1, column 'a': 'C'"),
        ("y ~ a + `a=b` + (1|g)", 0, "same name"),
        ("y ~ (1|g) + (1|a) + (1|same)", 0, "'g' and 'same'.*same groups"),
        ("y ~ (1|g/same)", 0, "'g' and 'g:same'.*same groups"),
        ("y ~ (1|g) + (1|one)", 0, "'one'.*one level"),
        ("y ~ x + (1|row)", 0, "'row'.*each row"),
        ("y ~ same + (1|a) + (1|g)", 0, "'g'.*fixed or random"),
        ("y ~ x + factor(v) + (1|g)", TABLE.row % 35, "too few.*'v'"),
        ("twice ~ x + (1|g)", 0, "exactly"),
        ("one ~ x + (1|g)", 0, "constant"),
        ("v ~ (1|g)", TABLE.x * 1e-102, "smaller unit"),
        ("y ~ v + (1|g)", np.nan, "36 rows.*'v'"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_model_that_cannot_be_fitted_is_refused_by_name(text, v, cause):
    with pytest.raises(InputError, match=cause):
        design_of(text, TABLE.assign(v=v, **{"a=b": TABLE.x}))


@pytest.mark.parametrize(
    ("text", "v"),
    [
        ("y ~ v + (1|g)", TABLE.x * -1e-99),
        ("y ~ v + (1|g)", TABLE.row * 1e97),
        ("y ~ I(v^2) + (1|g)", TABLE.row * 1e48),
        ("v ~ (1|g)", TABLE.x * 1e-99),
        ("y | se(v) ~ (1|g)", 1e-99),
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
    with pytest.raises(InputError, match=r"40,000 coefficients.*limit.*'id'"):
        design_of("y ~ factor(id) + (1|g)", table)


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
