"""Burn-in on the config's data sets, beside the paper's theorem and the published bounds."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from vcgibbs.analysis.burnin.command import burnin
from vcgibbs.analysis.burnin.result import Burnin
from vcgibbs.distance.bracket import worst
from vcgibbs.errors import InputError
from vcgibbs.model.laws import PARTS
from vcgibbs.model.one_way.posterior import OneWay
from vcgibbs.model.prior import Prior, is_conjugate
from vcgibbs.papers.rosenthal.assembly import assemble
from vcgibbs.papers.rosenthal.overlap import lemma4_factors
from vcgibbs.papers.rosenthal.recursion import design_of
from vcgibbs.problem.description import describe
from vcgibbs.problem.record import Problem
from vcgibbs.samplers.starts import STATIONARY
from vcgibbs.streams import stream
from vcgibbs.studies.datasets import published
from vcgibbs.studies.datasets.tables import OTHERS, PAPERS

EFFORT = 1.0  # times the command's usual work
COUNTS = ["lower", "upper", *OTHERS, "published", "theorem", "upper_from_published_start"]


def _theorem(problem: Problem, rng: np.random.Generator) -> dict[str, Any]:
    posterior = problem.posterior
    if not isinstance(posterior, OneWay):  # the paper's bound is worked out on its mesh
        return {"theorem_status": "another model"}
    model = posterior.exact.model  # in units in which v2 is near 1
    if len(posterior.data.sizes) > 1:
        return {"theorem_status": "unequal groups"}
    if not is_conjugate(model.prior):
        return {"theorem_status": "prior not inverse gamma"}
    if posterior.data.v1 == 0 or design_of(model).u >= 1:
        return {"theorem_status": "r* <= 0" if posterior.data.v1 else "v1 = 0"}
    if not lemma4_factors(model).prod():
        return {"theorem_status": "no overlap"}
    asked = assemble(posterior.exact, rng).bound.iterations(published.EPSILON)
    return {"theorem": asked, "theorem_status": "reaches 0.01" if asked else "never reaches 0.01"}


def _cell(law: Any) -> Any:
    """A part of a prior, which may be several laws. Its numbers get a table's six digits."""
    text = "; ".join(law) if isinstance(law, list) else law
    if not isinstance(text, str):
        return text
    return re.sub(r"\d+\.\d{7,}(e[+-]?\d+)?", lambda number: f"{float(number[0]):.6g}", text)


def _row(result: Burnin, rng: np.random.Generator) -> dict[str, Any]:
    """A sampler that was too slow to run has no ends."""
    described = describe(result.problem)
    slowest = {name: worst(starts.values()) for name, starts in result.samplers.items()}
    prior = {part: _cell(law) for part, law in described["prior"].items()}
    return {
        **described["data"],
        **prior,
        **(slowest[PAPERS]._asdict() if PAPERS in slowest else {}),
        **{name: ends.upper for name, ends in slowest.items()},
        **_theorem(result.problem, rng),
        "formula": described["formula"],
        "starts": result.samplers.get(PAPERS, {}),
    }


def _measure(arguments: dict[str, Any], seed: int, threads: int) -> Burnin:
    """Every sampler is named, which buys it both ends."""
    unmeasured: dict[str, Any] = arguments | {"starts": STATIONARY, "initial": None}
    named: dict[str, Any] = {"sampler": list(burnin(**unmeasured).samplers)} | arguments
    return burnin(**named, effort=EFFORT, seed=seed, threads=threads)


def analyse(
    name: str, dataset: dict[str, Any], seed: int, threads: int = 1
) -> list[dict[str, Any]]:
    """One row for the default prior and one for each that the config lists."""
    reading = dict(dataset)  # its other keys are arguments of `burnin`
    file, priors = reading.pop("file", None), {"default": None} | reading.pop("priors", {})
    bound_prior, rows = reading.pop("cowles_rosenthal_prior", None), []
    try:
        for label, prior in priors.items():
            result = _measure({"source": file, "prior": prior, **reading}, seed, threads)
            row = _row(result, stream(seed, name, label)) | {"dataset": name, "prior": label}
            row["only_starts"] = " and ".join(dataset.get("starts", [])) or None
            groups = result.problem.groups
            if label == bound_prior and groups and published.applies(groups, prior):
                row["bounds"] = bounds = published.compare(groups, seed)
                row["published"] = bounds[0]["iterations"]
                row["upper_from_published_start"] = bounds[0]["upper"]
            rows.append(row)
    except InputError as error:
        raise InputError(f"dataset {name}: {error}") from None
    return rows


def tables(datasets: Iterable[list[dict[str, Any]]]) -> dict[str, pd.DataFrame]:
    """The worst start beside the other answers, and then every start with the prior in full."""
    rows = [row for dataset in datasets for row in dataset]
    names, prior = ["dataset", "prior"], list(Prior._fields)
    columns = [*names, "groups", "observations", "dropped", *COUNTS, "theorem_status"]
    columns += ["formula", "only_starts"]
    start_columns = [*names, *prior, *PARTS, "beta", "covariance", "start", "lower", "upper"]
    starts = [
        row | {"start": start, **ends._asdict()}
        for row in rows
        for start, ends in row["starts"].items()
    ]
    bounds = [
        {"dataset": row["dataset"]} | bound for row in rows for bound in row.get("bounds", [])
    ]
    bound_columns = ["dataset", "source", "method", *prior, "iterations", "lower", "upper"]
    return {
        "published_bounds": pd.DataFrame(bounds, columns=bound_columns).astype({"upper": "Int64"}),
        "datasets": pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(COUNTS, "Int64")),
        "dataset_starts": pd.DataFrame(starts, columns=start_columns).astype({"upper": "Int64"}),
    }
