"""Draws in the data's units: independent ones, or Gibbs chains from any start and sampler."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import polars as pl

from vcgibbs.errors import InputError
from vcgibbs.model.data import Array
from vcgibbs.model.parameters import reported, reported_values
from vcgibbs.problem.record import Problem
from vcgibbs.store import whole
from vcgibbs.streams import stream

if TYPE_CHECKING:
    import xarray

MAX_VALUES = 5 * 10**7  # in one set of draws


class Drawn(NamedTuple):
    """Draws, indexed (chain, draw).

    Attributes:
        quantities: The parameters and the factors' shares, by name.
        effects: If they were asked for, with a last axis that `labels` names.
        source: The method, and a chain's sampler and start.
    """

    quantities: dict[str, Array]
    effects: Array | None
    labels: Sequence[str]
    source: dict[str, str]


def _gibbs(
    problem: Problem,
    shape: tuple[int, int],
    rng: np.random.Generator,
    sampler: str | None,
    start: Any,
    initial: Mapping[str, Any] | Sequence[float] | None,
) -> tuple[Array, dict[str, str]]:
    """The chains, and the names of their sampler and start."""
    from vcgibbs.problem.choosing import engine_of
    from vcgibbs.problem.record import named_initial
    from vcgibbs.samplers.starts import STATIONARY

    if start is not None and initial is not None:
        raise InputError("give a start by name or by its initial values, not both")
    sampler, start = sampler or "three_block", start or STATIONARY
    origin = start if initial is None else named_initial(problem, initial)
    chain = engine_of(problem).chain(sampler, origin)
    names = {"sampler": sampler, "start": str(start) if initial is None else "initial"}
    return chain.draws(*shape, rng), names


def make_draws(
    problem: Problem,
    length: int,
    chains: int,
    method: str | None,
    seed: int,
    effects: bool,
    **chain: Any,
) -> Drawn:
    """`Fit.draws` explains the arguments. `chain` has the sampler, start and initial values."""
    posterior, rng, shape = problem.posterior, stream(seed, "draws"), (int(chains), int(length))
    labels = problem.effect_labels() if effects else []
    width = len(posterior.parameters) + len(problem.levels) + len(labels)
    if min(shape) < 1 or shape[0] * shape[1] * width > MAX_VALUES:
        raise InputError(f"chains x length x {width} quantities must be from 1 to {MAX_VALUES:,}")
    of_chain = any(value is not None for value in chain.values())
    method = method or ("gibbs" if of_chain else "exact")
    if method == "gibbs":
        values, names = _gibbs(problem, shape, rng, **chain)
    elif method != "exact":
        raise InputError(f"unknown method {method!r}; choose exact or gibbs")
    elif of_chain:
        raise InputError("exact draws have no sampler or start; choose the method gibbs")
    else:
        values, names = posterior.draw(shape[0] * shape[1], rng).reshape(*shape, -1), {}
    joined = None
    if effects:
        by_factor = posterior.draw_effects(values, rng)
        joined = np.concatenate([by_factor[factor] for factor in problem.levels], axis=-1)
    named = reported_values(posterior.parameters, values)
    kept = {x.name: named[x.name] for x in reported(posterior.parameters) if x.kind != "sd"}
    return Drawn(kept, joined, labels, {"method": method, **names})


def as_dataset(drawn: Drawn) -> "xarray.Dataset":
    """A variable for each quantity, and one for all the effects, as ArviZ expects."""
    import xarray

    chains, length = next(iter(drawn.quantities.values())).shape
    dataset = xarray.Dataset(
        {name: (("chain", "draw"), values) for name, values in drawn.quantities.items()},
        {"chain": np.arange(chains), "draw": np.arange(length)},
        {"inference_library": "vcgibbs", **drawn.source},
    )
    if drawn.effects is None:
        return dataset
    dataset = dataset.assign(effect=(("chain", "draw", "group"), drawn.effects))
    return dataset.assign_coords(group=list(drawn.labels))


def _as_table(drawn: Drawn) -> pl.DataFrame:
    chain, draw = np.indices(next(iter(drawn.quantities.values())).shape)
    columns: dict[str, Any] = {"chain": chain, "draw": draw, **drawn.quantities}
    if drawn.effects is not None:
        # Inside brackets no label can be read as a formula by a spreadsheet.
        columns |= {f"effect[{x}]": drawn.effects[..., i] for i, x in enumerate(drawn.labels)}
    return pl.DataFrame({name: values.ravel() for name, values in columns.items()})


def save_draws(drawn: Drawn, path: Path) -> None:
    """Write CSV to a .csv name, and otherwise netCDF in the layout that ArviZ opens."""
    with whole(path) as partial:
        if path.suffix.lower() == ".csv":
            _as_table(drawn).write_csv(partial)
            return
        # netCDF would take the slash in a name such as beta[unit=mg/l] for a folder's.
        names = {name: name.replace("/", "\N{DIVISION SLASH}") for name in drawn.quantities}
        dataset = as_dataset(drawn).rename(names)
        dataset.to_netcdf(partial, group="posterior", engine="h5netcdf")
