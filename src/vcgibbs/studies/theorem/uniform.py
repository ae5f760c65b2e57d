"""The constants of the paper's Theorem 1(a), which must serve every K and every J ≥ J0 at once."""

import math

import numpy as np
import pandas as pd

from vcgibbs.papers.rosenthal.recursion import BalancedSummary
from vcgibbs.papers.rosenthal.search import contraction_constant, maps_inward
from vcgibbs.studies.theorem.uniformity import covered, printed_j0

LARGEST_J = 500  # the search for the smallest J that works goes down from this or from J0
MANY_GROUPS = 1000
ASKED = "iterations / (1 + log K / log J)"


def asked(rate: float) -> float:
    """The multiple of 1 + log K / log J at which Theorem 1(a)'s first term is 0.01, for this B."""
    return math.log(1.1 / 0.01) / rate if rate else math.inf


def envelope(cells: pd.DataFrame) -> tuple[float, float]:
    """(log c1, c2) with a and b ≤ c1·exp(−c2·K) in these cells; NaN if they do not decay."""
    K = cells.K.to_numpy(dtype=float)
    logs = math.log(10) * np.maximum(cells.log10_a, cells.log10_b).to_numpy()
    # The rate is read at the largest K, less a margin that the slower factors can use.
    if not len(K) or logs[K.max() == K].max() > math.log(0.5):
        return math.nan, math.nan
    c2 = 0.99 * -logs[K.max() == K].max() / K.max()
    return float((logs + c2 * K).max()), float(c2)


def summarise(theorem_constants: pd.DataFrame) -> pd.DataFrame:
    """One list of the constants, with what each rests on."""
    v1, v2 = theorem_constants.v1.iloc[0], theorem_constants.v2.iloc[0]
    cells, J0 = covered(theorem_constants).query("eps2 > 0"), printed_j0(v1, v2)
    downward = range(min(J0, LARGEST_J), 1, -1)
    failing = (J for J in downward if not maps_inward(BalancedSummary(1, J, v1, v2)))
    (log_c1, c2), rate = envelope(cells), cells.B.min()
    c1, grid = math.exp(min(log_c1, 700)), f"the grid's cells with J >= {J0}"
    rows = [
        ("J0 for Lemma 6, as printed", J0, "exact", "solves the proof's inequality"),
        (
            "J0 for Lemma 5, as printed",
            round(4 * contraction_constant(v1, v2)),
            "estimate",
            "4 times the recursion's constant of contraction",
        ),
        (
            "smallest J that works",
            next(failing, 1) + 1,
            "estimate",
            "the recursion maps R* into R*",
        ),
        ("eps1", cells.eps1.min(), "estimate", f"least over {grid}"),
        ("eps2", cells.eps2.min(), "exact", f"least over {grid}"),
        ("c*", (cells.k_star / cells.paper_scale).max(), "estimate", f"most over {grid}"),
        ("B", rate, "estimate", f"least over {grid}"),
        (ASKED, asked(rate), "estimate", "the first term at 0.01"),
        (
            f"the same for K >= {MANY_GROUPS}",
            asked(cells.B[cells.K >= MANY_GROUPS].min()),
            "estimate",
            "with the least B of those cells",
        ),
        ("c1", c1, "estimate", f"covers a and b in {grid}"),
        ("A1", 2 * c1 + 1, "estimate", "2 c1 + 1"),
        ("A2", c2, "estimate", "c2"),
    ]
    return pd.DataFrame(rows, columns=["constant", "value", "basis", "method"])
