"""Someone's draws in, whichever program made them; a model's parameters and effects out."""

import glob
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from vcgibbs.errors import InputError
from vcgibbs.model.coding import Coding
from vcgibbs.model.data import Array
from vcgibbs.model.parameters import Parameter
from vcgibbs.reading.draws import formats, matrices
from vcgibbs.reading.draws.effects import effect_role
from vcgibbs.reading.draws.lookup import listing
from vcgibbs.reading.draws.names import POWERS, Match, checked_names, match, roles_of
from vcgibbs.reading.draws.tables import (
    CHAIN_COLUMNS,
    Source,
    numbering,
    same_lengths,
    table_source,
)
from vcgibbs.reading.files import File, open_file, readable, sheets_of
from vcgibbs.reading.frames import frame_sheet
from vcgibbs.reading.packages import R_FILES, r_objects

MAX_DRAWS = 10**7  # in all the chains


class Draws(NamedTuple):
    """Draws in the data's units, and how they were found.

    Attributes:
        parameters: Indexed (chain, draw, parameter), with variances and correlations as such. A
            parameter that was not recorded is NaN, and a correlation that the program lacks is 0.
        names: The variable read, by its role, such as {"between_sd": "sigma.b"}. A matrix, or a
            set of effects such as `effect[a]` or `slope[x|a]`, has its first and last variable.
        copies: Chains left out because they repeat another.
        effects: By set, `a` or `x|a`, those recorded for every level, indexed (chain, draw, level).
        ordered: False if nothing numbers the chains or the draws, so that the rows may have been
            shuffled, or several chains interleaved.
        program: MCMCglmm, brms, rstanarm or Bambi, if the names are that program's.
        notes: What was assumed in matching, in sentences for the user.
        recoded: The parameters that are NaN since the draws code a factor in another way.
        blur: For each parameter that was worked out from several variables, how far their rounding
            may have moved each draw.
    """

    parameters: Array
    names: dict[str, str]
    copies: int
    effects: Mapping[str, Array] = {}
    ordered: bool = True
    program: str | None = None
    notes: tuple[str, ...] = ()
    recoded: tuple[str, ...] = ()
    blur: Mapping[str, Array] = {}


class _Place(NamedTuple):
    """A file or an object. A workbook's sheets, or a workspace's objects, are its readings."""

    name: str
    readings: list[list[Source]]


@contextmanager
def _blaming(name: object) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _with_coda_chains(files: list[File]) -> tuple[list[File], dict[str, range]]:
    """Given alone, an index stands for the chains beside it that JAGS names like it."""
    indexes = [x for x in files if formats.format_of(x.content) == "coda_index"]
    if len(indexes) != 1:
        raise InputError(f"CODA chains need one index file among the samples, not {len(indexes)}")
    path = indexes[0].path
    pattern = "chain[0-9]*".join(glob.escape(path.name).rsplit("index", 1))
    beside = sorted(set(path.parent.glob(pattern)) - {path}, key=lambda x: (len(x.name), x.name))
    chains = [x for x in files if x is not indexes[0]] or list(map(open_file, beside))
    with _blaming(path):
        if not chains:
            raise InputError("it is a CODA index; give its chains' files too")
        return chains, formats.coda_index(indexes[0].content)


def _readings(file: File, decimal: str | None) -> list[list[Source]]:
    kind = formats.format_of(file.content)
    if kind == "netcdf":
        return [[formats.netcdf_source(file.content)]]
    if kind == "cmdstan":
        return [[formats.cmdstan_source(file.content)]]
    if file.suffix in R_FILES:
        with readable("it", "R file", f"; if it is a fitted model, {formats.SAVE_IN_R}"):
            objects = r_objects(file.content, file.suffix, None)
        if found := list(filter(None, map(formats.r_sources, objects.values()))):
            return found
        raise InputError(f"it holds no table or matrix with named columns; {formats.SAVE_IN_R}")
    readings, problem = [], InputError("it is empty")
    for sheet in sheets_of(file):
        try:
            readings.append([table_source(sheet, decimal)])
        except InputError as error:
            problem = error
    if not readings:
        raise problem
    return readings


def _from_files(paths: Sequence[Any], decimal: str | None) -> list[_Place]:
    files, index = [open_file(Path(path)) for path in paths], None
    if any(formats.format_of(file.content).startswith("coda") for file in files):
        files, index = _with_coda_chains(files)
    places = []
    for file in files:
        with _blaming(file.path):
            found = [[formats.coda_source(file.content, index)]] if index else None
            places.append(_Place(str(file.path), found or _readings(file, decimal)))
    return places


def _from_memory(samples: Any) -> Source:
    if type(samples).__name__ == "DataArray":
        samples = samples.to_dataset(name=samples.name or "values")
    if hasattr(samples, "data_vars") or type(samples).__name__ == "InferenceData":
        return formats.xarray_source(samples)
    if isinstance(samples, Mapping) and numbering(samples, CHAIN_COLUMNS) is None:
        return formats.mapping_source(samples)
    if hasattr(samples, "reset_index") and any(samples.index.names):  # such as chain and draw
        samples = samples.reset_index(allow_duplicates=True)
    return table_source(frame_sheet(samples))


def _gather(sources: list[tuple[str, Source]], wanted: list[str]) -> Array:
    """Indexed (chain, draw, variable). Sources hold other chains, or else other variables."""
    parts: dict[str, list[Array]] = {name: [] for name in wanted}
    owned: list[list[str]] = []
    lengths = []
    for place, source in sources:
        present = set(source.names)
        own = [name for name in wanted if name in present]
        with _blaming(place):
            if not own:
                raise InputError(f"it has none of the variables {listing(wanted)}")
            if any(own != other and set(own) & set(other) for other in owned):
                raise InputError("it has some of the variables of another file, and not the same")
            arrays = source.read(own)
            if len(shapes := {array.shape for array in arrays}) > 1:
                raise InputError(
                    f"the variables differ in shape: {', '.join(map(str, sorted(shapes)))}"
                )
            if not arrays[0].size:
                raise InputError("it has no draws")
        owned.append(own)
        lengths.append(arrays[0].shape[1])
        for name, array in zip(own, arrays, strict=True):
            parts[name].append(array)
    same_lengths(lengths, [place for place, _ in sources])
    counts = {name: sum(map(len, arrays)) for name, arrays in parts.items()}
    few, many = min(counts, key=counts.__getitem__), max(counts, key=counts.__getitem__)
    if counts[few] < counts[many]:
        raise InputError(f"{many!r} has {counts[many]} chains and {few!r} has {counts[few]}")
    if (total := counts[many] * lengths[0]) > MAX_DRAWS:
        raise InputError(f"{total:,} draws are more than the limit of {MAX_DRAWS:,}; thin them")
    return np.stack([np.concatenate(parts[name]) for name in wanted], axis=-1, dtype=float)


def _refuse(wrong: Array, values: Array, variables: Sequence[str], role: str) -> None:
    if wrong.any():
        chain, draw, i = np.argwhere(wrong)[0]
        raise InputError(
            f"{variables[i]!r} is {values[chain, draw, i]:g} at draw {draw + 1:,} of chain "
            f"{chain + 1}, which {role} cannot be"
        )


def _parameters(
    found: Match, parameters: Sequence[Parameter], values: Mapping[str, Array]
) -> tuple[dict[str, Array], dict[str, Array]]:
    """Those that were recorded, from each variable's values; and the blur of any worked out."""
    roles, squares = roles_of(parameters), matrices.matrix_roles(parameters)
    variances = {(x.factor, *x.columns): x.name for x in parameters if x.kind == "between"}
    pairs = {
        x.name: [variances[x.factor, y] for y in x.columns]
        for x in parameters
        if x.kind == "correlation"
    }
    recorded, blur, digits = {}, {}, {}
    for role, variables in found.matrices.items():
        entries = np.stack([values[name] for name in variables], -1)
        own, blurs = matrices.from_matrix(squares[role].kind, entries, variables[0])
        for i, each in enumerate(squares[role].parameters):
            recorded[each.name], blur[each.name] = own[..., i], blurs[..., i]
    for role, variable in found.parameters.items():  # the variances come first
        own, (name, scale) = values[variable], roles[role]
        wrong = ~np.isfinite(own) | ((own < 0) & (scale in POWERS))
        with np.errstate(divide="ignore", over="ignore"):  # infinity is far out, as it should be
            value = own ** float(POWERS.get(scale, 1))
        if pairs and scale:
            digits[name] = matrices.relative_blur(np.nan_to_num(own)) * abs(POWERS.get(scale, 2))
        if scale == "covariance":
            if not set(pairs[name]) <= set(recorded):
                continue
            value = matrices.correlation_of(own, *(recorded[x] for x in pairs[name]))
            relative = sum(digits.get(x, 0) for x in [name, *pairs[name]]) / 2
            blur[name] = relative * np.abs(value).clip(0, 1)
        if name in pairs:
            wrong |= ~(np.abs(value) <= 1 + np.maximum(matrices.TOLERANCE, 2 * blur.get(name, 0)))
            value = value.clip(-1, 1)
            role += ", beside those variances," * (scale == "covariance")
        _refuse(wrong[..., None], own[..., None], [variable], role)
        recorded[name] = value
    shape = next(iter(values.values())).shape
    return dict.fromkeys(found.uncorrelated, np.zeros(shape)) | recorded, blur


def read_draws(
    samples: Any,
    parameters: Sequence[Parameter],
    names: Mapping[str, str] | None = None,
    levels: Mapping[str, Sequence[str]] | None = None,
    decimal: str | None = None,
    coding: Coding | None = None,
    varying: Mapping[str, Coding] | None = None,
) -> Draws:
    """Read draws in any of the forms of docs/audit.md, and match them to a model.

    Args:
        samples: One path or several; an ArviZ or xarray object; a DataFrame; or a dictionary of
            arrays indexed (chain, draw).
        parameters: The model's, in the order wanted.
        names: Variables by their roles, such as {"between_sd[a]": "sigma.a", "effect[a]": "b"}.
            Others are found under our names or a known program's; "" leaves one out.
        levels: The labels of each set of effects, `a` or `x|a`, that is to be looked for.
        decimal: The decimal mark of a table, if its values do not show it.
        coding: What the coefficients stand for. Without it each is a number's slope.
        varying: The same by factor, for the columns of its random terms.

    Raises:
        InputError: With one line that names the cause.
    """
    levels = levels or {}
    given = checked_names(names or {}, parameters, list(levels))
    several = samples if isinstance(samples, list | tuple) else [samples]
    if several and all(isinstance(each, str | os.PathLike) for each in several):
        places = _from_files(several, decimal)
    else:
        with _blaming("the samples"):
            places = [_Place("the samples", [[_from_memory(samples)]])]

    def merit(reading: list[Source]) -> tuple[int, int]:
        present = list(reading[0].names)
        named = len(set(given.values()).intersection(present))
        return named + len(match({}, parameters, {}, present).parameters), len(present)

    sources = [(x.name, source) for x in places for source in max(x.readings, key=merit)]
    present = list(dict.fromkeys(name for _, source in sources for name in source.names))
    with _blaming(places[0].name if len(places) == 1 else "the samples"):
        has_labels = all(source.has_labels for _, source in sources)
        found = match(given, parameters, levels, present, has_labels, coding, varying)
        if not found.parameters and not found.matrices:
            example = next(iter(roles_of(parameters))).replace("variance", "sd", 1)
            raise InputError(
                f"say which variable is which (--name {example}=NAME); "
                f"those present are {listing(present)}"
                + "".join(f". {x[:-1]}" for x in found.notes[:1])
            )
        if len(set(found.variables)) < len(found.variables):
            raise InputError("a variable is named both as a parameter and as an effect, or twice")
    values = _gather(sources, found.variables)
    by_name, blur = _parameters(
        found, parameters, dict(zip(found.variables, np.moveaxis(values, -1, 0), strict=True))
    )
    absent = np.full(values.shape[:2], np.nan)
    recorded = np.stack([by_name.get(each.name, absent) for each in parameters], -1)
    _refuse(~np.isfinite(values), values, found.variables, "an effect")
    # Chains run on one seed are one chain, and would otherwise count as independent evidence.
    keys = [chain.tobytes() for chain in recorded]
    kept = sorted({key: i for i, key in reversed(list(enumerate(keys)))}.values())
    read = found.parameters | {role: f"{x[0]} to {x[-1]}" for role, x in found.matrices.items()}
    effects, count = {}, len(found.variables) - sum(map(len, found.effects.values()))
    for name, variables in found.effects.items():
        effects[name] = values[kept, :, count : count + len(variables)]
        read[effect_role(name, parameters)] = f"{variables[0]} to {variables[-1]}"
        count += len(variables)
    # MCMCglmm runs one chain, and keeps it in order.
    ordered = len(keys) > 1 or found.program == "MCMCglmm" or any(x.ordered for _, x in sources)
    copies = len(keys) - len(kept)
    return Draws(
        recorded[kept], read, copies, effects, ordered, found.program, found.notes, found.recoded,
        {name: each[kept] for name, each in blur.items() if each.any()},
    )  # fmt: skip
