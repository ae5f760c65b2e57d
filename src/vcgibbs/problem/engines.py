"""The one place that chooses between the two engines that run Gibbs samplers."""

from collections.abc import Mapping, Sequence
from typing import Any

from vcgibbs.errors import InputError
from vcgibbs.model.design import Laws
from vcgibbs.problem.posing import Problem
from vcgibbs.samplers.interface import Engine
from vcgibbs.samplers.one_way.engine import OneWayEngine

Initial = Mapping[str, Any] | Sequence[float]  # by name, or in the order of the parameters


def named_initial(problem: Problem, initial: Initial) -> Mapping[str, Any]:
    """A user's initial values, as an engine takes them."""
    names = [each.name for each in problem.posterior.parameters]
    if isinstance(initial, Mapping):
        return initial
    if len(initial) != len(names):
        raise InputError(f"the initial values are {len(names)} numbers: {', '.join(names)}")
    return dict(zip(names, initial, strict=True))


def engine_of(problem: Problem, laws: Laws | None = None) -> Engine:
    """The samplers on a problem. With other `laws`, their steps use those in place of its prior."""
    laws = laws or problem.laws
    # A one-way model's factor is called `group`, but steps may name it by its column too.
    column = ":".join(problem.columns.group) if len(problem.levels) == 1 else ""
    if problem.design:
        from vcgibbs.samplers.general.engine import GeneralEngine  # slow to import

        return GeneralEngine(problem.design, laws, problem.posterior, column)
    return OneWayEngine(problem.one_way, laws, column)
