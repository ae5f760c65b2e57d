"""What the claims report, worked out by hand from the made-up tables, and when they withhold."""

import re

import numpy as np
import pytest
from false_tables import change, claims_of, theorem, verdict_of

TABLES = theorem.tables()


def test_the_measured_values():
    halved = {name: lambda rows, name=name: rows[name] / 2 for name in ("B", "eps1", "eps2")}
    tables = change("theorem_constants", "K == 100 and J == 200", **halved)(TABLES)
    measured = claims_of("theorem", tables).set_index("id").measured
    expected = {
        "theorem-1a": [0.001, 21, 4700],
        "remark-5": [-1e17, 3],
        "lemma-4": [0.002, 0.004],
        "lemma-5": [0.4, 2],
        "lemma-6": [0.23, 21],
        "bounded-sets": [0.5, 2],
        "cutoff": [4],
        "geometric-rate": [4],
        "proof-agrees": [18],
        "proof-sharp": [1, 4],
    }
    for name, numbers in expected.items():
        found = re.findall(r"(?<!\w)-?\d+(?:\.\d+)?(?:e[+-]\d+)?", measured[name].replace(",", ""))
        assert set(numbers) <= set(map(float, found)), name


@pytest.mark.parametrize(
    ("claim", "edit", "verdict"),
    [
        ("proof-agrees", change("proved_bounds", "J == 10", proved_lower=8), "fails"),
        ("proof-agrees", change("proved_constants", k0=1, C=1e-3), "fails"),
        ("proof-sharp", change("proved_bounds", "J == 10", proved_upper=np.nan), "fails"),
        ("proof-sharp", change("proved_bounds", "J == 10", upper=np.nan), "unclear"),
        ("sharp-law", change("proved_laws", "J == 2", amplitude_low=np.nan), "unclear"),
        ("sharp-law", change("proved_laws", "J == 2", amplitude_low=0, status="no law"), "holds"),
        ("path-guide", change("fresh_laws", "path == 5", path=4), "fails"),
        ("path-guide", change("fresh_laws", "case == 1", upper=np.nan), "unclear"),
        ("theorem-1b", change("counterexamples", "J == 1000", low=0.9), "unclear"),
        ("bounded-sets", change("return_times", "K == 1e6", median=np.inf), "unclear"),
    ],
)
def test_other_ways_to_fail_or_to_withhold(claim, edit, verdict):
    assert verdict_of("theorem", edit(TABLES), claim) == verdict


def test_a_group_size_below_the_papers_j0_refutes_no_lemma():
    stuck = change("theorem_constants", "J == 161", B=0.0, eps1=0.0, log10_a=0.0, log10_b=0.0)
    assert "fails" not in claims_of("theorem", stuck(TABLES)).verdict.tolist()
