"""The audit's verdicts on chains that are right, from posteriors that it was not tuned on."""

from collections import Counter
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from vcgibbs.diagnostics.audit import judge_draws
from vcgibbs.diagnostics.reference import make_reference
from vcgibbs.model.simulate import simulate
from vcgibbs.problem.choosing import engine_of
from vcgibbs.problem.posing import pose, read_problem
from vcgibbs.problem.record import Problem
from vcgibbs.streams import stream
from vcgibbs.studies.diagnostics.cases import TINY_EFFECTS
from vcgibbs.studies.examples import BUGS, PROPER

PRIORS = {"default": None, "BUGS": BUGS, "proper": PROPER, "tiny effects": TINY_EFFECTS}
FACTORS = {
    "one-way": "",
    "covariates": "(1|a)",
    "nested": "(1|a/b)",
    "crossed": "(1|a) + (1|b)",
    "interaction": "(1|a) + (1|b) + (1|a:b)",
}
RATIOS = [0, 0.03, 0.3, 3]
# Chains and their length: from far too short for the slow samplers, to the usual.
SHAPES = [(1, 2000), (4, 250), (4, 2000), (32, 100), (500, 20)]
WELL_MIXED = (4, 2000)
VERDICTS = ("consistent", "inconclusive", "inconsistent")


def _size(least: int, most: int, rng: Generator) -> int:
    return round(np.exp(rng.uniform(np.log(least), np.log(most))))


def _mixed(design: str, K: int, J: int, ratio: float, prior: str, rng: Generator) -> Problem:
    """K levels of a, each with some of b, and J rows a cell. Covariates need not be centred."""
    M = 1 if design == "covariates" else _size(2 if design == "nested" else 4, 10, rng)
    a, b, _ = np.indices((K, M, J)).reshape(3, -1)
    terms = {"covariates": [], "nested": [a * M + b], "crossed": [b]}.get(design, [b, a * M + b])
    y = rng.normal(size=len(a)) + np.sqrt(ratio) * rng.normal(size=K)[a]
    for codes in terms:
        y += np.sqrt(rng.choice(RATIOS)) * rng.normal(size=K * M)[codes]
    count = _size(1, 8, rng) if design == "covariates" else rng.integers(2)
    x = {f"x{i}": rng.normal(rng.choice([0, 5]), size=len(a)) for i in range(count)}
    frame = pd.DataFrame({"y": y, "a": a, "b": b} | x)
    if design == "covariates":  # unequal groups
        frame = frame[(rng.random(len(a)) < 0.7) | (np.arange(len(a)) % J < 2)]
    formula = f"y ~ {' + '.join([*x, FACTORS[design]])}"
    return read_problem(frame, formula=formula, prior=PRIORS[prior])


def fresh_problem(number: int, seed: int) -> tuple[dict[str, Any], Problem]:
    """Simulated data and a prior. Designs and priors come in turn, and the rest is random."""
    rng = stream(seed, "calibration data", number)
    design, prior = list(FACTORS)[number % len(FACTORS)], list(PRIORS)[number % len(PRIORS)]
    ratio = float(rng.choice(RATIOS))
    if design == "one-way":
        K, J = _size(4, 2000, rng), _size(2, 100, rng)
        problem = pose(simulate(K, J, ratio, 1, 0, rng), PRIORS[prior])
    else:
        K, J = _size(6, 60, rng), _size(4, 40, rng)
        problem = _mixed(design, K, J, ratio, prior, rng)
    names = {"case": number + 1, "design": design, "K": K, "J": J, "ratio": ratio, "prior": prior}
    return names | {"parameters": len(problem.posterior.parameters)}, problem


def calibrate_one(number: int, seed: int) -> list[dict[str, Any]]:
    """On one posterior: every sampler once at every shape, and as many sets of exact draws."""
    names, problem = fresh_problem(number, seed)
    rng, engine = stream(seed, "calibration", number), engine_of(problem)
    reference = make_reference(problem.posterior, rng, design=problem.design)
    chains = {name: engine.chain(name) for name in engine.samplers}
    counts: dict[str, Counter[str]] = {name: Counter() for name in [*chains, "exact"]}
    for name, shape in product(counts, SHAPES):
        if name == "exact":
            draws = problem.posterior.draw(int(np.prod(WELL_MIXED)), rng).reshape(*WELL_MIXED, -1)
        else:
            draws = chains[name].draws(*shape, rng)
        counts[name][judge_draws(reference, draws).verdict] += 1
    return [
        names | {"sampler": name, "audits": each.total()} | {x: each[x] for x in VERDICTS}
        for name, each in counts.items()
    ]


def calibrate(posteriors: int, seed: int) -> pd.DataFrame:
    """The table `audit_calibration`."""
    return pd.DataFrame([row for i in range(posteriors) for row in calibrate_one(i, seed)])
