"""Draws in the data's units: independent ones, or Gibbs chains from any start and sampler."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import polars as pl

from vcgibbs.analysis.fit.cases import Cases
from vcgibbs.analysis.fit.expected import effect_count, effects_of, expected
from vcgibbs.errors import InputError
from vcgibbs.model.data import Array
from vcgibbs.model.parameters import reported, reported_values
from vcgibbs.problem.record import Problem
from vcgibbs.store import whole
from vcgibbs.streams import stream

if TYPE_CHECKING:
    import xarray

DIMENSIONS = {"effect": "group", "slope": "slope_group"}
MAX_VALUES = 5 * 10**7  # in one set of draws


class RowDraws(NamedTuple):
    """Rows' expected responses and what they were made from, as `expected.py` indexes them."""

    values: Array
    effects: dict[str, Array]
    expected: Array


class Drawn(NamedTuple):
    """Draws, indexed (chain, draw).

    Attributes:
        quantities: The parameters and the factors' shares, by name.
        effects: If they were asked for, the intercepts' as `effect` and the slopes' as `slope`.
        labels: By the same keys, the names along their last axis.
        source: The method, and a chain's sampler and start.
        rows: Of some rows, if any were given.
    """

    quantities: dict[str, Array]
    effects: dict[str, Array]
    labels: dict[str, list[str]]
    source: dict[str, str]
    rows: RowDraws | None = None


def _gibbs(
    problem: Problem,
    shape: tuple[int, int],
    rng: np.random.Generator,
    sampler: str | None = None,
    start: Any = None,
    initial: Mapping[str, Any] | Sequence[float] | None = None,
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
    cases: Cases | None = None,
    **chain: Any,
) -> Drawn:
    """`Fit.draws` explains the arguments. `chain` has the sampler, start and initial values."""
    posterior, rng, shape = problem.posterior, stream(seed, "draws"), (int(chains), int(length))
    sets: dict[str, list[str]] = {}
    for name in problem.effect_sets if effects else ():
        sets.setdefault("effect" if name in problem.levels else "slope", []).append(name)
    labels = {key: [x for name in sets[key] for x in problem.effect_labels(name)] for key in sets}
    width = len(posterior.parameters) + len(problem.levels) + sum(map(len, labels.values()))
    if cases:
        width += len(cases.x) + (0 if effects else effect_count(cases))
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
    by_set = posterior.draw_effects(values, rng) if effects else {}
    joined = {key: np.concatenate([by_set[name] for name in sets[key]], -1) for key in sets}
    named = reported_values(posterior.parameters, values)
    kept = {x.name: named[x.name] for x in reported(posterior.parameters) if x.kind != "sd"}
    drawn = Drawn(kept, joined, labels, {"method": method, **names})
    if not cases:
        return drawn
    flat = values.reshape(-1, values.shape[-1]).T
    own = effects_of(problem, cases, flat, rng, by_set)
    return drawn._replace(rows=RowDraws(flat, own, expected(cases, flat, own, slice(None))))


def as_dataset(drawn: Drawn) -> "xarray.Dataset":
    """A variable for each quantity, and one each for the effects and slopes, as ArviZ expects."""
    import xarray

    chains, length = next(iter(drawn.quantities.values())).shape
    dataset = xarray.Dataset(
        {name: (("chain", "draw"), values) for name, values in drawn.quantities.items()},
        {"chain": np.arange(chains), "draw": np.arange(length)},
        {"inference_library": "vcgibbs", **drawn.source},
    )
    for key, values in drawn.effects.items():
        dataset = dataset.assign({key: (("chain", "draw", DIMENSIONS[key]), values)})
        dataset = dataset.assign_coords({DIMENSIONS[key]: drawn.labels[key]})
    if drawn.rows:
        by_row = drawn.rows.expected.T.reshape(chains, length, -1)
        dataset = dataset.assign(expected=(("chain", "draw", "row"), by_row))
        dataset = dataset.assign_coords(row=np.arange(by_row.shape[2]))
    return dataset


def without_slashes(dataset: "xarray.Dataset") -> "xarray.Dataset":
    """netCDF and DataTree would take the slash in a name such as beta[unit=mg/l] for a folder's."""
    return dataset.rename({x: str(x).replace("/", "\N{DIVISION SLASH}") for x in dataset})


def _as_table(drawn: Drawn) -> pl.DataFrame:
    chain, draw = np.indices(next(iter(drawn.quantities.values())).shape)
    columns: dict[str, Any] = {"chain": chain, "draw": draw, **drawn.quantities}
    for key, values in drawn.effects.items():
        # Inside brackets no label can be read as a formula by a spreadsheet.
        columns |= {f"{key}[{x}]": values[..., i] for i, x in enumerate(drawn.labels[key])}
    if drawn.rows:
        columns |= {f"expected[{i}]": values for i, values in enumerate(drawn.rows.expected)}
    return pl.DataFrame({name: values.ravel() for name, values in columns.items()})


def save_draws(drawn: Drawn, path: Path) -> None:
    """Write CSV to a .csv name, and otherwise netCDF in the layout that ArviZ opens."""
    with whole(path) as partial:
        if path.suffix.lower() == ".csv":
            _as_table(drawn).write_csv(partial)
            return
        dataset = without_slashes(as_dataset(drawn))
        dataset.to_netcdf(partial, group="posterior", engine="h5netcdf")
