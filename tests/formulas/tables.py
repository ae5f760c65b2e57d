"""A table with a column of each kind, and its designs."""

import numpy as np
import pandas as pd

from vcgibbs.formulas.design import make_design, read_table
from vcgibbs.formulas.parse import parse

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "y": RNG.normal(size=36),
        "x": RNG.uniform(1, 2, 36),
        "g": np.repeat(list("uvwxyz"), 6),
        "a": np.tile(["C", "b", "a"], 12),
        "n": np.tile([10, 9], 18),
        "row": range(36),
    }
).assign(twice=lambda t: 3 - 2 * t.x, same=lambda t: t.g + "!", one=1, s=lambda t: t.row / 9)


def coded(text, table=TABLE, **reading):
    formula = parse(text)
    return make_design(formula, read_table(formula, table, **reading))


def design_of(text, table=TABLE, **reading):
    return coded(text, table, **reading)[0]
