"""Which chains `burnin` measures, and with what allowance of work."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from vcgibbs.analysis.burnin import budget
from vcgibbs.analysis.burnin.budget import Settings, Task, WorkLimits, least_effort
from vcgibbs.analysis.burnin.jags.form import FORMS
from vcgibbs.analysis.burnin.jags.orders import in_every_order, is_textbook
from vcgibbs.analysis.burnin.measuring import Case
from vcgibbs.errors import InputError
from vcgibbs.model.design import Laws
from vcgibbs.model.parameters import has_slopes
from vcgibbs.samplers.interface import Chain, Engine
from vcgibbs.samplers.named import SAMPLERS
from vcgibbs.samplers.starts import STARTS, STATIONARY

MAX_SAMPLERS = 10
INEXACT_SHARE = 0.2  # of epsilon: the most that inexact draws may take
Starts = str | Sequence[str] | Mapping[str, Any]


class Cases(NamedTuple):
    """The samplers and starts that were asked for.

    Attributes:
        chains: Every case that can run.
        tasks: Those that have to be measured, which a stationary one need not.
        written: Each sampler that is run, with its model.
        asked: Those that the user named.
        named_starts: Whether the user chose the starts.
        left_out: The cases that cannot run, with the reason.
        unaffordable: The samplers that are left out, with the effort that each would take.
        unmeasured: Why no chain can be run on this model, if none can.
    """

    chains: dict[Case, Chain]
    tasks: dict[Case, Task]
    written: dict[str, str]
    asked: list[str]
    named_starts: bool
    left_out: dict[Case, str]
    unaffordable: dict[str, float]
    unmeasured: str | None = None

    def of(self, sampler: str) -> list[Case]:
        """The cases that get an answer. That from the start stationary needs no chain."""
        return [case for case in self.chains if case[0] == sampler] or [(sampler, STATIONARY)]


def check_epsilon(epsilon: float, error: float) -> None:
    """`error` is that of the posterior's draws."""
    if epsilon * INEXACT_SHARE < error:
        raise InputError(
            f"this posterior's draws are exact only to within {error:.2g}, so epsilon must be at "
            f"least {1.1 * error / INEXACT_SHARE:.2g}"
        )


def starts_by_name(starts: Starts, initial: Mapping[str, Any] | None) -> dict[str, Any]:
    """Those that the user chose, if any."""
    starts = [starts] if isinstance(starts, str) else starts
    named = dict(starts) if isinstance(starts, Mapping) else {x: x for x in starts}
    return named if initial is None else named | {"initial": initial}


def _limits(sampler: str, first: str, asked: bool) -> WorkLimits:
    if asked:
        return budget.NAMED if sampler == first else budget.ALSO_NAMED
    if sampler == first:
        return budget.FIRST
    return budget.PRINTED if sampler in FORMS else budget.LISTED


def table_of(
    engine: Engine, asked: Sequence[str], chosen: Mapping[str, Any], settings: Settings
) -> Cases:
    """Every sampler from every start, unless some are asked for."""
    if len(asked) > MAX_SAMPLERS:
        raise InputError(f"at most {MAX_SAMPLERS} samplers can be measured at once")
    written = {each.name: each.written for each in map(engine.sampler, asked or engine.samplers)}
    starts, first = chosen or {x: x for x in STARTS}, next(iter(written))
    chains, left_out = {}, {}
    for sampler in written:
        for name, start in starts.items():
            if (reason := engine.obstacle(sampler, start)) is None:
                chains[sampler, name] = engine.chain(sampler, start)
            elif chosen and sampler == first:
                raise InputError(f"{sampler} cannot run from the start {name}: {reason}")
            else:
                left_out[sampler, name] = reason
    if not any(sampler == first for sampler, _ in chains):
        raise InputError(f"{first} cannot run: {next(iter(left_out.values()))}")
    tasks: dict[Case, Task] = {}
    unaffordable: dict[str, float] = {}
    for (sampler, name), chain in chains.items():
        if starts[name] == STATIONARY:
            continue
        task = Task(chain, sampler, _limits(sampler, first, bool(asked)))
        tasks[sampler, name] = task
        if sampler != first and (effort := least_effort(task)) > settings.effort:
            unaffordable[sampler] = max(float(math.ceil(effort)), unaffordable.get(sampler, 0))
    chains = {case: chain for case, chain in chains.items() if case[0] not in unaffordable}
    tasks = {case: task for case, task in tasks.items() if case in chains}
    written = {sampler: written[sampler] for sampler, _ in chains}
    named = list(written) if asked else []
    return Cases(chains, tasks, written, named, bool(chosen), left_out, unaffordable)


def without_chains(reason: str, asked: Sequence[str], chosen: Mapping[str, Any]) -> Cases:
    """Where no chain can be run, JAGS can still be started at exact draws."""
    if set(asked) - set(FORMS) or any(start != STATIONARY for start in chosen.values()):
        raise InputError(
            f"{reason}; so name no start but {STATIONARY}, and no sampler but {' or '.join(FORMS)}"
        )
    written = {name: SAMPLERS[name].written for name in asked or FORMS}
    return Cases({}, {}, written, list(asked), False, {}, {}, reason)


def in_jags(laws: Laws, engine: Engine, table: Cases) -> dict[Case, dict[Case, Task]]:
    """For each case that a JAGS model of the user's own could run, every order of its lines.

    With no initial values JAGS starts each node at the mean of its prior, as `prior` does.
    """
    found: dict[Case, dict[Case, Task]] = {}
    # With slopes, our samplers move coefficients in blocks that JAGS would not form.
    if has_slopes(engine.posterior.parameters) or not all(map(is_textbook, laws.values())):
        return found
    for (sampler, start), task in table.tasks.items():
        initial = table.chains[sampler, start].initial
        if sampler not in FORMS or start not in ("prior", "initial") or initial is None:
            continue
        orders = found[sampler, start] = {}
        for steps, chain in in_every_order(engine, sampler, initial).items():
            if engine.steps(steps) == engine.steps(sampler):
                orders[sampler, start] = task
            else:
                orders[steps, f"{start} in JAGS"] = task._replace(kernel=chain)
    return found
