"""Each cell of the grid, with v1 and v2 held fixed as Theorem 1 holds them.

A cell gets the constants of the paper's proof, our proved ends, and measured brackets.
"""

import math
from collections.abc import Iterable
from typing import Any

import pandas as pd

from vcgibbs.distance.bracket import ALPHA, bracket, upper_time
from vcgibbs.distance.measure import Budget, measure
from vcgibbs.model.data import Array, balanced
from vcgibbs.model.one_way.rejection import Posterior, exact_posterior
from vcgibbs.model.one_way.scaled import make_model
from vcgibbs.model.prior import Prior
from vcgibbs.papers.rosenthal import recursion
from vcgibbs.papers.rosenthal.assembly import Assembly, assemble
from vcgibbs.papers.rosenthal.chain import kernel_from, start_state
from vcgibbs.papers.rosenthal.minorization import lemma3
from vcgibbs.papers.rosenthal.overlap import lemma4_factors
from vcgibbs.streams import stream
from vcgibbs.studies.theorem import proved
from vcgibbs.studies.theorem.proved import EPSILON
from vcgibbs.studies.theorem.uniform import summarise

Row = dict[str, Any]
BUDGET, CAP = Budget(10_000, 1000, 2000), 2000
COUNTS = ["k_star", "iterations_paper", "iterations_measured", "measured_lower"]
COUNTS += ["time_to_0_1", "time_to_0_001"]
COLUMNS = [
    *("K", "J", "v1", "v2", "k_star", "eps1", "eps2", "a", "b"),
    *("iterations_paper", "iterations_measured", "measured_lower", "status"),
    *("paper_scale", "B", "eps_between", "eps_within", "eps_mu", "log10_a", "log10_b"),
    *("floor_paper", "worst_r", "worst_s", "worst_t", "time_to_0_1", "time_to_0_001"),
]


def _digits(value: float, count: int = 3) -> float:
    """Later digits are sampling error, or at K J = 1e24 rounding that differs by processor."""
    return float(f"{value:.{count}g}")


def _paper(assembly: Assembly, factors: Array, scale: float) -> Row:
    """The bound is taken from the constants as they are printed."""
    eps1, eps2 = assembly.eps1, _digits(assembly.eps2)
    log10_a, log10_b = (_digits(x / math.log(10), 4) for x in (assembly.log_a, assembly.log_b))
    a, b = _digits(10**log10_a, 2), _digits(10**log10_b, 2)
    bound = lemma3(eps1, eps2, assembly.k_star, a, b)
    asked = bound.iterations(EPSILON)
    status = "reaches epsilon" if asked else "never reaches epsilon"
    return {
        "iterations_paper": asked,
        "status": status if eps2 else "no overlap: Q reaches to a variance of 0",
        **{"k_star": assembly.k_star, "eps1": eps1, "eps2": eps2, "a": a, "b": b},
        **{"log10_a": log10_a, "log10_b": log10_b},
        "B": _digits(-math.log1p(-bound.overlap) * scale / bound.block),
        "floor_paper": round(min(1.0, bound.floor()), 4),
        **dict(zip(("eps_between", "eps_within", "eps_mu"), map(_digits, factors), strict=True)),
        **dict(zip(("worst_r", "worst_s", "worst_t"), assembly.slowest[0], strict=True)),
    }


def _measured(posterior: Posterior, state: Array, seed: int, *name: object) -> Row:
    evidence = measure(kernel_from(posterior, state), EPSILON, BUDGET, seed, "theorem", *name)
    return dict(zip(("lower", "upper"), bracket(evidence, EPSILON), strict=True)) | {
        "time_to_0_1": upper_time(evidence.counts.meetings, CAP, 0.1, ALPHA),
        "time_to_0_001": upper_time(evidence.counts.meetings, CAP, 0.001, ALPHA),
    }


def _cell(K: int, J: int, v1: float, v2: float, prior: Prior, seed: int) -> tuple[Row, list[Row]]:
    design, scale = (
        recursion.BalancedSummary(float(K), float(J), v1, v2),
        recursion.paper_scale(K, J),
    )
    cell, ends = {"K": K, "J": J, "v1": v1, "v2": v2}, proved.proved_ends(design, prior)
    row: Row = {"paper_scale": scale, "status": "r* <= 0: the sets are not about any state"}
    if design.u < 1:
        posterior = exact_posterior(make_model(balanced(K, J, v1, v2), prior))
        assembly = assemble(posterior, stream(seed, "theorem", K, J))
        states = {
            "dispersed": start_state(posterior.model, "dispersed"),
            "R*": recursion.as_states(design, assembly.slowest[0]),
        }
        for start, state in states.items():
            ends[start] |= _measured(posterior, state, seed, K, J, start)
        slowest = ends["R*"]
        row |= slowest | _paper(assembly, lemma4_factors(posterior.model), scale)
        row |= {"measured_lower": slowest["lower"], "iterations_measured": slowest["upper"]}
    return cell | row, [cell | {"start": start} | found for start, found in ends.items()]


def cells(
    groups: list[int], sizes: list[int], v1: float, v2: float, prior: dict[str, float], seed: int
) -> list[tuple[Row, list[Row]]]:
    """For each K and J, a row of `theorem_constants` and the rows of `proved_bounds`."""
    return [_cell(K, J, v1, v2, Prior(**prior), seed) for K in groups for J in sizes]


def tables(
    batches: Iterable[list[tuple[Row, list[Row]]]], prior: dict[str, float]
) -> dict[str, pd.DataFrame]:
    """The cells' tables, and the constants that serve all cells: the paper's, and ours."""
    found = sorted((cell for batch in batches for cell in batch), key=lambda cell: cell[0]["K"])
    paper = pd.DataFrame([row for row, _ in found], columns=COLUMNS)
    ends = pd.DataFrame([row for _, rows in found for row in rows], columns=proved.COLUMNS)
    return {
        "theorem_constants": paper.astype(dict.fromkeys(COUNTS, "Int64")),
        "theorem_summary": summarise(paper),
        "proved_bounds": ends.astype(dict.fromkeys(proved.ENDS, "Int64")),
        "proved_constants": proved.uniform_constants(paper.v1[0], paper.v2[0], prior),
        "proved_rates": proved.proved_rates(ends, prior),
    }
