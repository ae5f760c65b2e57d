"""The error rates of `audit --exact-starts` that docs/audit.md gives. Run with -s to see them."""

from collections import Counter

import pytest
from diagnostics.buggy_samplers import BUGS, DESIGNS, from_exact_starts, simulated
from scipy import stats
from support import LEVEL

from vcgibbs.diagnostics.exact_starts import judge_kernel
from vcgibbs.diagnostics.reference import make_reference
from vcgibbs.problem.choosing import engine_of
from vcgibbs.streams import stream
from vcgibbs.studies.diagnostics.calibration import fresh_problem

SHAPES = [(5000, 20), (1000, 5), (200, 50)]


def test_right_samplers_are_seldom_blamed():
    counts = Counter()
    for number in range(40):
        _, problem = fresh_problem(number, 2030)
        rng, engine = stream(2030, "right", number), engine_of(problem)
        reference = make_reference(problem.posterior, rng)
        for sampler in engine.samplers:
            for shape in SHAPES:
                found = judge_kernel(reference, engine.chain(sampler).draws(*shape, rng), {}, rng)
                counts[found.verdict, found.obstacle] += 1
    print(counts)
    assert counts["inconsistent", None] <= stats.binom.isf(LEVEL, counts.total(), 0.01)
    assert counts["inconclusive", "stuck"] == 0


@pytest.mark.parametrize(
    ("bugs", "with_effects"),
    [(BUGS, False), (("stale effects", "shared noise", "last row lost"), True)],
    ids=["parameters", "effects"],
)
def test_bugs_are_mostly_found(bugs, with_effects):
    found = {bug: Counter() for bug in (None, *bugs)}
    for number, design in enumerate([*DESIGNS] * 5):
        rng = stream(2029, "bugs", number)
        _, problem, rows, prior = simulated(design, rng)
        levels = problem.levels if with_effects else {}
        reference = make_reference(problem.posterior, rng, levels)
        for bug, counts in found.items():
            draws, effects = from_exact_starts(problem, rows, prior, 5000, 20, rng, bug=bug)
            judged = judge_kernel(reference, draws, {x: effects[x] for x in levels}, rng)
            counts[design] += judged.verdict == "inconsistent"
    for bug, counts in found.items():
        print(bug, counts.total(), dict(counts))
    assert found[None].total() <= stats.binom.isf(LEVEL, 20, 0.01)
    assert sum(found[bug].total() for bug in bugs) > 20 * len(bugs) / 2
