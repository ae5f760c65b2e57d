"""An iteration of the general samplers, beside JAGS's, MCMCglmm's and its sparse products."""

import resource
import tempfile
import time
import timeit
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from benchmarks import jags, mcmcglmm
from benchmarks.samplers import Rows
from vcgibbs.formulas.design import make_design, read_table
from vcgibbs.formulas.parse import parse
from vcgibbs.model.data import Array
from vcgibbs.model.design import Design
from vcgibbs.model.mixed.balanced import Balanced, crossed, nested
from vcgibbs.model.mixed.posterior import mixed_posterior
from vcgibbs.samplers.general.engine import GeneralEngine
from vcgibbs.samplers.interface import Engine

DATA = Path(__file__).parent.parent / "config" / "data"
rng = np.random.default_rng(0)


def _design(source: object, formula: str) -> Design:
    model = parse(formula)
    return make_design(model, read_table(model, source))[0]


def _simulated(rows: int, formula: str, **levels: int) -> Design:
    """Levels of very unequal sizes, and a covariate x of 0 and 1."""
    table = pd.DataFrame({"x": rng.integers(2, size=rows), "y": rng.normal(size=rows)})
    for name, count in levels.items():
        table[name] = rng.choice(count, rows, p=rng.dirichlet(np.ones(count)))
        table["y"] += rng.normal(0, 0.4, count)[table[name]]
    return _design(table, formula)


def small_designs() -> dict[str, Design]:
    return {
        "Penicillin": _design(DATA / "penicillin.csv", "diameter ~ (1|plate) + (1|sample)"),
        "Pastes": _design(DATA / "pastes.csv", "strength ~ (1|batch/cask)"),
        "919 rows in 85 groups": _simulated(919, "y ~ x + (1|a)", a=85),
        "200 rows, 25 by 8 levels": _simulated(200, "y ~ x + (1|a) + (1|b)", a=25, b=8),
    }


def engine_on(design: Design | Balanced) -> GeneralEngine:
    laws = mcmcglmm.laws_of(design)
    return GeneralEngine(design, laws, mixed_posterior(design, laws))


def seconds_of(work: Callable[[], object]) -> float:
    """The best of three, to leave out compiling; of this thread, as idle BLAS threads spin."""
    return min(timeit.repeat(work, timer=time.thread_time, number=1, repeat=3))


def ours(engine: Engine, sampler: str) -> float:
    """The seconds of one chain's iteration."""
    chain = engine.chain(sampler)
    iterations = 1 + int(1e8 / chain.cost())
    return seconds_of(partial(chain.draws, 1, 1, rng, iterations)) / iterations


def _in_jags(design: Design, iterations: int) -> float:
    """The seconds of an iteration of the form mu + b[g]."""
    count, variance, coefficient = (
        design.x.shape[1],
        mcmcglmm.VARIANCE_LAW,
        mcmcglmm.COEFFICIENT_LAW,
    )
    precision = f"dgamma({variance.shape}, {variance.scale})"
    values, terms = {"y": design.y + design.origin}, ["beta[1]"]
    lines = [f"for (j in 1:{count}) {{ beta[j] ~ dnorm(0, {1 / coefficient.variance}) }}"]
    for j in range(1, count):
        values[f"x{j}"] = design.x[:, j]
        terms.append(f"beta[{j + 1}] * x{j}[n]")
    for f, (_, levels, codes, *_) in enumerate(design.terms):
        values[f"g{f}"] = codes + 1
        terms.append(f"b{f}[g{f}[n]]")
        lines += [
            f"for (i in 1:{len(levels)}) {{ b{f}[i] ~ dnorm(0, t{f}) }}",
            f"t{f} ~ {precision}",
        ]
    lines += [
        f"for (n in 1:length(y)) {{ y[n] ~ dnorm({' + '.join(terms)}, t) }}",
        f"t ~ {precision}",
    ]
    return seconds_in_jags("\n".join(["model {", *lines, "}\n"]), values, iterations)


def seconds_in_jags(model: str, values: Mapping[str, Array], iterations: int) -> float:
    """The processor seconds of an iteration, less those of setting up."""
    dump = [f'"{name}" <- c({", ".join(map(repr, x.tolist()))})\n' for name, x in values.items()]

    def seconds(folder: Path, updates: int) -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        jags.run_script(folder, 1, [f"update {updates}"])
        return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before

    with tempfile.TemporaryDirectory() as name:
        Path(name, "model.bug").write_text(model)
        Path(name, "data.R").write_text("".join(dump))
        Path(name, "initial1.R").write_text('".RNG.name" <- "base::Mersenne-Twister"\n')
        return (seconds(Path(name), iterations + 1) - seconds(Path(name), 1)) / iterations


def against_programs() -> Rows:
    """Each program beside the sampler that it runs, under inverse gamma and normal priors."""
    rows = []
    for name, design in small_designs().items():
        engine, iterations = engine_on(design), 5_000_000 // len(design.y)
        plain, block = ours(engine, "mu_plus_b"), ours(engine, "two_block")
        rows.append(
            {
                "design": name,
                "mu_plus_b ns": 1e9 * plain,
                "JAGS / ours": _in_jags(design, iterations) / plain,
                "two_block ns": 1e9 * block,
                "MCMCglmm / ours": mcmcglmm.seconds_per_iteration(design, iterations // 2) / block,
            }
        )
    return rows


def against_levels() -> Rows:
    """Nanoseconds an iteration, on balanced designs."""
    designs = {f"nested, K = {K:g}": nested([K, 10], 10, [1, 1, 1]) for K in (1e2, 1e6, 1e18)}
    designs |= {f"crossed, K = {K:g}": crossed([K, K], 1, [1, 1, 1]) for K in (1e2, 1e6)}
    return [
        {"design": name} | {sampler: 1e9 * ours(engine, sampler) for sampler in engine.samplers}
        for name, engine in zip(designs, map(engine_on, designs.values()), strict=True)
    ]


def against_products(insteval: str | None) -> Rows:
    """On InstEval, or on simulated rows of its shape.

    The least that an iteration can do is one product with Z₁′Z₂ for each factor, and a normal draw
    for each level. A sampler that keeps its residuals makes two products with each Z instead.
    """
    formula = "y ~ service + (1|s) + (1|d)"
    if insteval:
        design = _design(insteval, formula)
    else:
        design = _simulated(73_421, formula.replace("service", "x"), s=2972, d=1128)
    ones, places = np.ones(len(design.y)), np.arange(len(design.y))
    z = [sparse.csr_array((ones, (places, factor.codes))) for factor in design.terms]
    by_levels = [(z[0].T @ z[1]).tocsr(), (z[1].T @ z[0]).tocsr()]

    def floor(matrices: list[sparse.csr_array]) -> float:
        vectors, draws = [np.ones(each.shape[1]) for each in matrices], sum(x.shape[1] for x in z)

        def work() -> None:
            for _ in range(200):
                rng.standard_normal(draws)
                for matrix, vector in zip(matrices, vectors, strict=True):
                    matrix @ vector

        return seconds_of(work) / 200

    seconds = ours(engine_on(design), "by_factor")
    return [
        {
            "data": "InstEval" if insteval else "simulated",
            "by_factor ms": 1e3 * seconds,
            "over products by levels": seconds / floor(by_levels),
            "over products by rows": seconds / floor([*z, *(each.T.tocsr() for each in z)]),
        }
    ]
