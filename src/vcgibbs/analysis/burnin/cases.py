"""Which chains `burnin` measures, and how much each matters."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from vcgibbs.analysis.burnin.effort import (
    AFFORDABLE,
    Case,
    Need,
    Settings,
    Task,
    least_work,
    unaffordable,
)
from vcgibbs.analysis.burnin.jags.chains import Recipe, from_own_start, in_our_files, recipe_of
from vcgibbs.analysis.burnin.jags.forms import FORMS, can_be_conjugate, is_textbook
from vcgibbs.errors import InputError
from vcgibbs.problem.record import Problem
from vcgibbs.samplers.interface import Chain, Engine
from vcgibbs.samplers.starts import STARTS

MAX_SAMPLERS = 10
INEXACT_SHARE = 0.2  # of epsilon: the most that inexact partners may take
Starts = str | Sequence[str] | Mapping[str, Any]


class Cases(NamedTuple):
    """The samplers and starts that were asked for.

    Attributes:
        written: Each sampler that is run, with its model.
        asked: Those that the user named.
        left_out: The cases that cannot run, with the reason.
        too_dear: The samplers that the budget cannot afford, with the effort that each would take.
    """

    chains: dict[Case, Chain]
    tasks: dict[Case, Task]
    written: dict[str, str]
    asked: list[str]
    left_out: dict[Case, str]
    too_dear: dict[str, float]


class InJags(NamedTuple):
    """The chains that JAGS runs.

    Attributes:
        recipes: By sampler and start, what our files would hold.
        ours: By the same, the cases that stand for those files.
        own: By sampler, the cases from JAGS's own start: one for each order of the lines.
    """

    recipes: dict[Case, Recipe]
    ours: dict[Case, list[Case]]
    own: dict[str, list[Case]]
    tasks: dict[Case, Task]


def _written(engine: Engine, asked: Sequence[str]) -> dict[str, str]:
    if len(asked) > MAX_SAMPLERS:
        raise InputError(f"at most {MAX_SAMPLERS} samplers can be measured at once")
    return {each.name: each.written for each in map(engine.sampler, asked or engine.samplers)}


def table_of(
    problem: Problem,
    engine: Engine,
    asked: Sequence[str],
    starts: Starts,
    initial: Mapping[str, Any] | None,
    settings: Settings,
) -> Cases:
    """Every sampler from every start, unless some are asked for."""
    if settings.epsilon * INEXACT_SHARE < (error := problem.posterior.error):
        raise InputError(
            f"this posterior's draws are exact only to within {error:.2g}, so epsilon must be at "
            f"least {1.1 * error / INEXACT_SHARE:.2g}"
        )
    written, starts = _written(engine, asked), [starts] if isinstance(starts, str) else starts
    chosen = bool(starts) or initial is not None
    named = dict(starts) if isinstance(starts, Mapping) else {x: x for x in starts}
    named = named | ({} if initial is None else {"initial": initial}) or {x: x for x in STARTS}
    chains, left_out, first = {}, {}, next(iter(written))
    for sampler in written:
        for name, start in named.items():
            if (reason := engine.obstacle(sampler, start)) is None:
                chains[sampler, name] = engine.chain(sampler, start)
            elif chosen and sampler == first:
                raise InputError(f"{sampler} cannot run from the start {name}: {reason}")
            else:
                left_out[sampler, name] = reason
    if not any(sampler == first for sampler, _ in chains):
        raise InputError(f"{first} cannot run: {next(iter(left_out.values()))}")
    # Only a formula's samplers can be so dear that even a lower end is not worth its time.
    forecast = {x: engine.chain(x, "dispersed") for x, _ in chains} if problem.design else {}
    least = {sampler: least_work(chain, settings) for sampler, chain in forecast.items()}
    too_dear = unaffordable({x: work * len(named) for x, work in least.items()}, settings.effort)
    chains = {case: chain for case, chain in chains.items() if case[0] not in too_dear}
    written = {sampler: written[sampler] for sampler, _ in chains}
    answers = list(written)[: None if asked else 1]
    needs = dict.fromkeys(FORMS, Need.SHOWN) | dict.fromkeys(answers, Need.ANSWER)
    ceiling = settings.effort * AFFORDABLE / len(named)
    tasks = {
        (x, start): Task(chain, x, needs.get(x, Need.LISTED), min(least.get(x, 0), ceiling))
        for (x, start), chain in chains.items()
    }
    return Cases(chains, tasks, written, answers if asked else [], left_out, too_dear)


def in_jags(problem: Problem, engine: Engine, table: Cases) -> InJags:
    """For the samplers and starts of the table that JAGS can be made to run."""
    found = InJags({}, {}, {}, {})
    startable = {case: x.initial for case, x in table.chains.items() if case[0] in FORMS}
    warm = {case: initial for case, initial in startable.items() if case[1] == "warm"}
    for (sampler, start), initial in (warm or startable).items():
        if initial is None:  # JAGS draws the effects first, so it cannot start from them
            continue
        recipe = found.recipes[sampler, start] = recipe_of(problem, sampler, initial, bool(warm))
        if can_be_conjugate(problem.laws):
            group, least = f"files from {start}", table.tasks[sampler, start].least
            kernels = in_our_files(problem, engine, recipe)
            tasks = {
                (steps, group): Task(kernel, f"{sampler} {group}", Need.OPTION, least)
                for steps, kernel in kernels.items()
            }
            found.ours[sampler, start] = list(tasks)
            found.tasks.update(tasks)
    for sampler in FORMS if is_textbook(problem.laws) else ():
        if (sampler, "prior") not in table.chains:
            continue
        least, found.own[sampler] = table.tasks[sampler, "prior"].least, []
        for steps, kernel in from_own_start(problem, engine, sampler).items():
            case = sampler, "prior"
            if engine.steps(steps) != engine.steps(sampler):
                case = steps, "JAGS's own"
                found.tasks[case] = Task(kernel, f"{sampler} in JAGS", Need.SHOWN, least)
            found.own[sampler].append(case)
    return found
