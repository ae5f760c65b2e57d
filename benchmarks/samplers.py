"""The cost of an iteration: ours, its random draws alone, the literal sampler and JAGS."""

import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import numba
import numpy as np

import vcgibbs
from benchmarks import jags
from vcgibbs.compiled import formula
from vcgibbs.diagnostics.error_bars import standard_error
from vcgibbs.model.data import Array, Data, balanced, pool
from vcgibbs.model.laws import resolve
from vcgibbs.model.one_way.rejection import exact_posterior
from vcgibbs.model.one_way.scaled import group_means, make_model
from vcgibbs.model.one_way.summaries import PARAMETERS
from vcgibbs.model.prior import Prior, Priors
from vcgibbs.samplers.one_way.kernel import gibbs_kernel
from vcgibbs.samplers.one_way.literal import FullState, GroupSummaries, run_literal
from vcgibbs.samplers.one_way.names import ONE_WAY_SAMPLERS, short_forms

PRIOR = Prior(2, 1, 2, 1, 0, 100)
HALF_T = resolve(PRIOR._asdict() | {"between": "sd ~ half-t(3, 1.5)"})
STEPS = 1_000_000
GROUPS = 1e1, 1e3, 1e6, 1e12, 1e18
Rows = list[dict[str, Any]]
rng = np.random.default_rng(0)


def nanoseconds(work: Callable[[], object], units: float) -> float:
    """The best of five, so that compilation is left out."""
    return 1e9 * min(timeit.repeat(work, number=1, repeat=5)) / units


def simulated(sizes: Array) -> tuple[Array, Array]:
    group = np.repeat(np.arange(len(sizes)), sizes)
    return group, rng.normal(size=len(sizes))[group] + rng.normal(size=len(group))


@formula
def _only_draws(K: float, J: float, rng: np.random.Generator) -> float:
    """As a formula it counts no references to the generator, and nor do the samplers."""
    total = 0.0
    for _ in range(STEPS):
        total += rng.standard_gamma(2 + K / 2) + rng.standard_gamma(2 + K * J / 2)
        total += rng.standard_gamma(K / 2 - 1)
        total += rng.standard_normal() + rng.standard_normal() + rng.standard_normal()
    return total


bare_loop = numba.njit(lambda K, J, rng: _only_draws(K, J, rng))


def _chain(data: Data, sampler: str, prior: Prior | Priors = PRIOR) -> Callable[[], object]:
    kernel = gibbs_kernel(exact_posterior(make_model(data, prior)), sampler)
    return partial(kernel.advance, kernel.start(1, rng), STEPS, rng)


def one_chain(data: Data, sampler: str, prior: Prior | Priors = PRIOR) -> float:
    return nanoseconds(_chain(data, sampler, prior), STEPS)


def against_k() -> Rows:
    rows = []
    for K in GROUPS:
        data = balanced(K, 10, 1, 1)
        runs: list[Callable[[], object]] = [partial(bare_loop, K, 10.0, rng)]
        runs += [_chain(data, name) for name in ONE_WAY_SAMPLERS]
        # In turn, so that a slow spell of the machine falls on all alike.
        rounds = [[nanoseconds(run, STEPS) for run in runs] for _ in range(3)]
        floor, paper, *others = np.min(rounds, axis=0).tolist()
        row = {"K": K, "three_block ns": paper, "over the bare loop": paper / floor}
        names = list(ONE_WAY_SAMPLERS)[1:]
        rows.append(row | {f"{x} over it": ns / paper for x, ns in zip(names, others, strict=True)})
    return rows


def by_rejection() -> Rows:
    """Each as a multiple of the paper's sampler under the conjugate prior."""
    cases: dict[str, tuple[Data, Prior | Priors]] = {
        f"half-t, K = {K:g}": (balanced(K, 10, 1, 1), HALF_T) for K in GROUPS[::2]
    }
    cases["inverse gamma (0.001, 0.001), K = 6, J = 5"] = (
        balanced(6, 5, 1, 1),
        Prior(0.001, 0.001, 0.001, 0.001, 0, 1e10),
    )
    rows = []
    for name, (data, prior) in cases.items():
        paper = one_chain(data, "three_block")
        rows.append(
            {"prior": name} | {x: one_chain(data, x, prior) / paper for x in ONE_WAY_SAMPLERS}
        )
    return rows


def _literal(group: Array, y: Array, sampler: str) -> float:
    groups = vcgibbs.read_groups(group=group, response=y)
    model = make_model(pool(groups), PRIOR)
    data = GroupSummaries(groups.sizes, group_means(model, groups), model.ss_within)
    ones = np.ones((100_000 // len(data.sizes), 1))
    start = FullState(ones, ones, 0 * ones, data.means * ones)
    run = partial(
        run_literal, short_forms(ONE_WAY_SAMPLERS[sampler].steps), data, model.prior, start, 20, rng
    )
    return nanoseconds(run, 20 * len(ones))


def against_others() -> Rows:
    designs = {
        f"K = {K}, J = {J}": np.full(K, J) for K, J in [(2, 2), (6, 5), (100, 10), (1000, 10)]
    }
    designs |= {
        "K = 6, sizes 2 to 7": np.arange(2, 8),
        "K = 100, sizes 1 to 20": 1 + np.arange(100) % 20,
    }
    rows = []
    for name, sizes in designs.items():
        group, y = simulated(sizes)
        for sampler in jags.FORMS:
            ours = one_chain(pool(vcgibbs.read_groups(group=group, response=y)), sampler)
            row = {"design": name, "sampler": sampler, "ours ns": ours}
            row["NumPy literal / ours"] = _literal(group, y, sampler) / ours
            for label, nodes in {"summaries": 4 * len(sizes), "observations": len(y)}.items():
                job = jags.Job(group, y, PRIOR, sampler, label == "summaries")
                # A second of iterations, so that noise in JAGS's start-up is small beside them.
                theirs = 1e9 * jags.seconds_per_iteration(job, 6 * 10**7 // (nodes + 20))
                row[f"JAGS on {label} / ours"] = theirs / ours
            rows.append(row)
    return rows


def agreement() -> Rows:
    """JAGS against `fit` on unequal groups: the mean, and the share below each quantile."""
    group, y = simulated(np.array([1, 1, 2, 3, 3, 5, 8, 8, 13, 21]))
    prior, rows = Prior(1.5, 0.5, 1, 2, 1, 4), []
    exact = vcgibbs.fit(group=group, response=y, prior=prior).posterior
    draws = jags.draws(jags.Job(group, y, prior, summaries=True), 1, [range(5001, 405_001)])[0]
    for name, x in zip(PARAMETERS, draws.T, strict=True):
        summary = exact[name]
        seen = np.array([x, x < summary.q025, x < summary.median, x < summary.q975])
        gaps = seen.mean(axis=1) - np.array([summary.mean, 0.025, 0.5, 0.975])
        row = {"parameter": name, "fit mean": summary.mean, "JAGS mean": x.mean()}
        rows.append(row | {"largest gap in s.e.": abs(gaps / standard_error(seen[:, None])).max()})
    return rows
