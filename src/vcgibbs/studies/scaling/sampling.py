"""The two passes of chains over the grid: plan and estimate, then count."""

import itertools
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vcgibbs.distance.estimate import estimate_separation
from vcgibbs.distance.measure import Budget, Counts, Plan, count, make_plan
from vcgibbs.model.data import Array
from vcgibbs.model.laws import resolve
from vcgibbs.model.one_way.rejection import exact_posterior
from vcgibbs.model.one_way.scaled import Model, make_model
from vcgibbs.papers.rosenthal.chain import reduced
from vcgibbs.papers.rosenthal.recursion import as_points, design_of
from vcgibbs.papers.rosenthal.sets import around_fixed_point, inside
from vcgibbs.samplers.one_way.kernel import GibbsKernel, gibbs_kernel
from vcgibbs.studies.grid import Cell

# Half-widths, times 1/√K, of the paper's set for lower bounds: as printed, and wide enough to
# hold nearly all of the posterior, as its argument needs.
BOX_WIDTHS = (1, 5)


class PilotedCase(NamedTuple):
    """One sampler from one start on one data set, after its pilot run."""

    cell: Cell
    start: str
    kernel: GibbsKernel
    plan: Plan
    separation: Array  # the direct estimate at each checkpoint, with its standard error

    @property
    def key(self) -> str:
        """What tells it from every other case."""
        return repr((*self.plan.name, self.cell.ratio))


def _in_detail(cell: Cell) -> bool:
    """The direct estimate and the paper's boxes cost as much as a bracket, which needs neither."""
    return cell.replicate == 1


def sample(
    cells: list[Cell],
    samplers: list[str],
    starts: list[str],
    prior: dict[str, Any],
    pairs: int,
    pilot_pairs: int,
    cap: int,
    epsilon: float,
    seed: int,
    shards: int = 1,
) -> dict[str, Any]:
    """Run pilot chains, and then the first shard of the pairs, which is often the only one."""
    budget, cases = Budget(pairs, pilot_pairs, cap, whole_curve=True), []
    for cell in cells:
        posterior = exact_posterior(make_model(cell.data, resolve(prior)))
        for sampler, start in itertools.product(samplers, starts):
            kernel = gibbs_kernel(posterior, sampler, start)
            name = cell.K, cell.J, cell.replicate, sampler, start
            plan = make_plan(kernel, epsilon, budget, seed, *name)
            separation = np.full((len(plan.checkpoints), 2), np.nan)
            if _in_detail(cell):
                separation = estimate_separation(plan, 3 * pilot_pairs)
            cases.append(PilotedCase(cell, start, kernel, plan, separation))
    return {"cases": cases, "counts": couple(cases, 0, shards)}


def _outside_boxes(model: Model, states: Array) -> NDArray[np.bool_]:
    design = design_of(model)
    points = as_points(design, reduced(model, states))
    boxes = (around_fixed_point(design, width * design.K**-0.5) for width in BOX_WIDTHS)
    return np.array([~inside(box, points) for box in boxes])


def couple(cases: list[PilotedCase], shard: int, shards: int) -> dict[str, Counts]:
    """This shard's meeting times, and its counts in the learned sets and the paper's."""
    counts = {}
    for case in cases:
        model = case.kernel.posterior.model
        has_boxes = _in_detail(case.cell) and len(model.strata) == 1
        boxes = partial(_outside_boxes, model) if has_boxes else None
        counts[case.key] = count(case.plan, boxes, shard, shards)
    return counts
