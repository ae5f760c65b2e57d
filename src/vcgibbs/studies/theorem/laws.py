"""Theorem D of docs/proof.md: its constants on the grid, and its limit on fresh cases."""

import math
from collections.abc import Iterator, Mapping
from decimal import ROUND_CEILING, ROUND_FLOOR
from typing import Any

import numpy as np
import pandas as pd

from vcgibbs.distance.bracket import bracket
from vcgibbs.distance.measure import Budget, measure
from vcgibbs.model.one_way.rejection import exact_posterior
from vcgibbs.model.one_way.scaled import Model, make_model
from vcgibbs.model.prior import Prior
from vcgibbs.model.simulate import simulate
from vcgibbs.papers.rosenthal import recursion, sharp
from vcgibbs.papers.rosenthal.chain import kernel_from, start_state
from vcgibbs.papers.rosenthal.proof import law
from vcgibbs.papers.rosenthal.proof.interval import TooWideError
from vcgibbs.papers.rosenthal.proof.iteration import require_prior
from vcgibbs.samplers.starts import SPREAD_STARTS
from vcgibbs.streams import stream
from vcgibbs.studies.theorem.proved import EPSILON, rounded

Row = dict[str, Any]
STARTS, EPSILONS = ("dispersed", "data"), (0.25, EPSILON)
BUDGET = Budget(10_000, 1000, 500, whole_curve=True)
COLUMNS = ["J", "ratio", "start", "rho", "amplitude_low", "amplitude_high", "window", "status"]
FRESH_COLUMNS = [
    "case",
    "K",
    "J",
    "ratio",
    "rho",
    "start",
    "epsilon",
    "lower",
    "upper",
    "path",
    "law",
]


def _law(J: int, data: Mapping[str, Any], between: float, start: str, prior: Prior) -> Row:
    try:
        require_prior(prior)
        if data["source"] == "model":
            fixed = law.for_model(J, between, data["within_variance"])
        else:
            fixed = law.for_data(J, data["v1"], data["v2"])
        found = law.amplitude(fixed, law.first_gap(fixed, *SPREAD_STARTS[start]))
    except ValueError as error:
        return {"status": f"no law: {error}"}
    except TooWideError:
        return {"status": "not enclosed: the path is too slow to follow"}
    rho = float(law.rate(fixed).high)
    row = {
        "rho": rho,
        "amplitude_low": rounded(found.low, ROUND_FLOOR),
        "amplitude_high": rounded(found.high, ROUND_CEILING),
    }
    if found.low <= 0 <= found.high:
        return row | {"status": "not shown generic: the amplitude may be 0"}
    return row | {"window": sharp.window(rho, EPSILON), "status": "proved"}


def proved_laws(sizes: list[int], data: Mapping[str, Any], prior: Prior) -> pd.DataFrame:
    """For the limit of the grid's data. Fixed summaries have no variance ratio."""
    variances = data["between_variance"] if data["source"] == "model" else [math.nan]
    rows = [
        {"J": J, "ratio": between / data["within_variance"], "start": start}
        | _law(J, data, between, start, prior)
        for between in variances
        for J in sizes
        for start in STARTS
    ]
    return pd.DataFrame(rows, columns=COLUMNS).astype({"window": "Int64"})


def _fresh_model(rng: np.random.Generator) -> tuple[Row, Model]:
    """Data from the model, and a prior, drawn until ρ is one for which the limit is claimed."""
    while True:
        K, J = 10 ** int(rng.integers(10, 19)), round(10 ** rng.uniform(0.3, 3))
        ratio, within = 10 ** rng.uniform(-1.5, 1.5), 10 ** rng.uniform(-1, 1)
        a1, b1, a2, b2 = 10 ** rng.uniform(-2, 1, 4)
        prior = Prior(a1, b1, a2, b2, rng.normal(0, 3), 10 ** rng.uniform(-1, 4))
        model = make_model(simulate(K, J, ratio * within, within, 0, rng), prior)
        rho = recursion.rate(recursion.design_of(model))
        if rho <= sharp.SLOWEST_RATE:
            return {"K": K, "J": J, "ratio": ratio, "rho": rho}, model


def _fresh_rows(case: int, seed: int) -> Iterator[Row]:
    row, model = _fresh_model(stream(seed, "fresh law", case))
    posterior, design = exact_posterior(model), recursion.design_of(model)
    for name in STARTS:
        kernel, start = kernel_from(posterior, start_state(model, name)), SPREAD_STARTS[name]
        evidence = measure(kernel, EPSILON, BUDGET, seed, "fresh law", case, name)
        amplitude = sharp.amplitude(design, start)
        for epsilon in EPSILONS:
            yield row | {
                **{"case": case, "start": name, "epsilon": epsilon},
                **bracket(evidence, epsilon)._asdict(),
                "path": sharp.path_time(design, start, epsilon),
                "law": sharp.explicit_time(design, amplitude, epsilon),
            }


def tables(
    sizes: list[int], data: dict[str, Any], fresh: int, prior: dict[str, float], seed: int
) -> dict[str, pd.DataFrame]:
    rows = [row for case in range(1, fresh + 1) for row in _fresh_rows(case, seed)]
    return {
        "proved_laws": proved_laws(sizes, data, Prior(**prior)),
        "fresh_laws": pd.DataFrame(rows, columns=FRESH_COLUMNS).astype({"upper": "Int64"}),
    }
