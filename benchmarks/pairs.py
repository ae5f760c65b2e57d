"""An iteration of a pair of the general samplers, beside a bare loop of its random draws."""

import tempfile
from collections.abc import Iterator
from functools import partial

import numba
import numpy as np

from benchmarks import posterior
from benchmarks.kernel import engine_on, rng, seconds_of
from benchmarks.samplers import Rows
from vcgibbs.compiled import formula
from vcgibbs.model.data import Array
from vcgibbs.model.mixed.balanced import crossed, nested
from vcgibbs.model.prior import VarianceLaw, is_inverse_gamma
from vcgibbs.problem.choosing import engine_of
from vcgibbs.problem.posing import read_problem
from vcgibbs.samplers.general.kernel import GeneralChain
from vcgibbs.samplers.general.program import Program
from vcgibbs.samplers.general.schedule import MOVES, SCALE
from vcgibbs.samplers.interface import Engine

SAMPLERS = "three_block", "by_factor", "interweaved"
RADON = "log_radon ~ floor + (1|county)"
WORK, ITERATIONS = 1e8, 20  # of each timing; a pair is followed until it meets or for this long


@formula
def _only_draws(
    normals: int, exponentials: int, shapes: Array, iterations: int, rng: np.random.Generator
) -> float:
    total = 0.0
    for _ in range(iterations):
        for _ in range(normals):
            total += rng.standard_normal()
        for _ in range(exponentials):
            total += rng.standard_exponential()
        for i in range(len(shapes)):
            total += rng.standard_gamma(shapes[i])
    return total


bare_loop = numba.njit(lambda *arguments: _only_draws(*arguments))


def _draws_of(program: Program) -> tuple[int, int, Array]:
    """An iteration's normals, exponentials and gammas' shapes, if no proposal is rejected."""
    noise, variances = program.noise, program.variances
    normals, exponentials = sum(int(each.is_normal) for each in noise), 0
    shapes = [each.freedom / 2 for each in noise if each.freedom > 0]
    for each in program.schedule.instructions:
        if each.action == MOVES:
            exponentials += int(each.meets)
        elif each.action == SCALE:
            normals, exponentials = normals + 1, exponentials + 2
        else:
            prior = VarianceLaw(*variances.priors[each.variance])
            shapes.append(prior.shape + variances.own[each.variance].deviations / 2)
            exponentials += 1 if is_inverse_gamma(prior) else 2
    return normals, exponentials, np.array(shapes)


def _row(engine: Engine, sampler: str) -> dict[str, float]:
    chain = engine.chain(sampler, "dispersed")
    assert isinstance(chain, GeneralChain)
    chain = chain._replace(twins=False)
    pairs = chain.start_pairs(max(32, int(WORK / chain.cost() / ITERATIONS)), rng)

    def run() -> int:
        times, _ = chain.advance_pairs(pairs, ITERATIONS, np.random.default_rng(0))
        return int(np.minimum(times, ITERATIONS).sum())

    taken = run()
    ours = seconds_of(run)
    floor = seconds_of(partial(bare_loop, *_draws_of(chain.sampler.program), taken, rng))
    return {
        "pair ns": 1e9 * ours / taken,
        "over the bare loop": ours / floor,
        "ns for a unit of work": 1e9 * ours / taken / chain.cost(),
    }


def _engines(insteval: str | None, radon: str | None) -> Iterator[tuple[str, Engine]]:
    yield "nested, K = 1e6", engine_on(nested([1e6, 10], 10, [1, 1, 1]))
    yield "crossed, K = 100", engine_on(crossed([100, 100], 1, [1, 1, 1]))
    with tempfile.TemporaryDirectory() as folder:
        for case, path in posterior.exported(folder).items():
            if case.name in ("Pastes", "Penicillin", "Oats"):
                yield case.name, engine_of(read_problem(path, formula=case.formula))
    if radon:
        yield "radon", engine_of(read_problem(radon, formula=RADON))
    if insteval:
        yield "InstEval", engine_of(read_problem(insteval, formula=posterior.INSTEVAL.formula))


def against_draws(insteval: str | None, radon: str | None) -> Rows:
    """The balanced designs have conjugate priors, and the data sets the default ones."""
    return [
        {"design": name, "sampler": sampler} | _row(engine, sampler)
        for name, engine in _engines(insteval, radon)
        for sampler in SAMPLERS
    ]
