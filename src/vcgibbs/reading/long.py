"""A table with a row an observation, or a row of replicates: as typed columns, or as groups."""

import shlex
from collections.abc import Sequence

import numpy as np
import polars as pl

from vcgibbs.errors import InputError
from vcgibbs.model.data import Array, Columns, Groups
from vcgibbs.reading.cells import ColumnType
from vcgibbs.reading.columns import Labels, Numbers, TypedColumns
from vcgibbs.reading.covariates import column_type, in_formula, is_numeric, text_note
from vcgibbs.reading.groups import Tally, cells_remark, rows_remark
from vcgibbs.reading.headers import position
from vcgibbs.reading.labels import Levels, joined
from vcgibbs.reading.numbers import NotANumber
from vcgibbs.reading.rows import Block, Reader, Rows
from vcgibbs.wording import listed

MAX_CELLS = 10**8  # in typed columns, which are held whole


def _labels(rows: Rows, at: int, kind: ColumnType, levels: Levels, codes: Array) -> Labels:
    kept = np.bincount(codes, minlength=len(levels.labels)) > 0
    labels, written = levels.listed(kept)
    order = None
    if own := kind.levels or list(rows.table.sheet.value_labels.get(at, {}).values()):
        rank = {label: i for i, label in enumerate(own)}
        order = sorted(labels, key=lambda label: rank.get(label, len(rank)))
    return Labels((np.cumsum(kept) - 1)[codes], labels, order, written, kind)


def _blocks(reader: Reader, width: int) -> list[Block]:
    blocks, rows = [], 0
    for block in reader.blocks():
        blocks.append(block)
        rows += len(block.lines)
        if (rows + reader.dropped) * width > MAX_CELLS:
            raise InputError(f"the columns have more than the limit of {MAX_CELLS:,} cells")
    if not rows:
        raise InputError(f"there are no observations{rows_remark(reader.gaps)}")
    return blocks


def typed_columns(
    rows: Rows,
    labels: Sequence[str],
    numbers: Sequence[str],
    either: Sequence[str],
    shifted: str | None,
) -> TypedColumns:
    """The named columns, whole."""
    at = {name: position(rows.table.header, name) for name in (*labels, *numbers, *either)}
    response = at[numbers[0]] if numbers else None
    numeric = [name for name in either if is_numeric(rows, at[name], response)]
    labels = list(dict.fromkeys([*labels, *(name for name in either if name not in numeric)]))
    measured = list(dict.fromkeys([*numbers, *numeric]))
    readers = [
        rows.measurements([at[x]], is_shifted=x == shifted, reads_truths=True) for x in measured
    ]
    reader = Reader(rows, [at[x] for x in labels], readers, keeps_left_out=True)
    try:
        blocks = _blocks(reader, len(at))
    except NotANumber as error:
        guessed = [
            in_formula(x)
            for x in numeric
            if x not in numbers and rows.table.header[at[x]] == error.column
        ]
        hint = "".join(f"; if the column holds categories, write factor({x})" for x in guessed[:1])
        raise InputError(f"{error}{hint}") from None
    lines = np.concatenate([block.lines for block in blocks])
    table = TypedColumns({}, {}, lines, reader.dropped, rows.conditions)
    for i, name in enumerate(measured):
        offsets = np.concatenate([block.offsets[i][0] for block in blocks])
        left_out = np.concatenate([[], *(values[0] for values in reader.left_out[i])])
        kind = ColumnType("truths") if readers[i].has_truths else rows.table.sheet.types(at[name])
        table.numbers[name] = Numbers(offsets, readers[i].origin, left_out, kind)
    notes = list(reader.notes)
    for i, name in enumerate(labels):
        codes = np.concatenate([block.codes[i] for block in blocks])
        kind = column_type(rows, at[name], response)
        table.labels[name] = _labels(rows, at[name], kind, reader.levels[i], codes)
        if name in either and kind.kind != "categories":
            notes += text_note(name, table.labels[name].levels, kind.kind == "text")
    return table._replace(notes=tuple(notes))


def _one_factor_note(group: Sequence[str], response: Sequence[str]) -> str:
    read = f"{listed(group)} were read as one factor, with a group for each combination."
    if len(response) > 1:  # a formula would use only one of them
        return f"{read} For a variance each, put the responses in one column and use --formula."
    y, *factors = map(in_formula, (*response, *group))
    formula = f"{y} ~ " + " + ".join(f"(1|{factor})" for factor in factors)
    # In double quotation marks a shell would act on backticks and dollar signs.
    quoted = shlex.quote(formula) if "`" in formula else f'"{formula}"'
    return f"{read} For a variance each, use --formula {quoted}."


def read_long(rows: Rows, group: Sequence[str], response: Sequence[str]) -> Groups:
    """Reduce the typed columns as they come. With no `group`, each row is one."""
    header = rows.table.header
    at_labels, at_values = ([position(header, name) for name in x] for x in (group, response))
    if len({*at_labels, *at_values}) < len(group) + len(response):
        raise InputError("the group and the response must be different columns, each named once")
    reader, tally, height = Reader(rows, at_labels, [rows.measurements(at_values)]), Tally(), 0
    own = Levels(rows.table.sheet, -1, "", "keep")  # for labels that no one column has
    levels = reader.levels[0] if len(group) == 1 else own
    for block in reader.blocks():
        if len(group) == 1:
            codes = block.codes[0]
        else:
            parts = [x.labels[codes] for x, codes in zip(reader.levels, block.codes, strict=True)]
            numbers = pl.int_range(height + 1, height + 1 + len(block.lines), eager=True)
            names = joined(parts) if parts else numbers.cast(pl.String)
            codes = own.codes(names, pl.Series(block.lines))
        height += len(codes)
        for column in block.offsets[0]:
            tally.add(codes, column)
    dropped = (height + reader.dropped) * len(response) - int(tally.sizes.sum())
    labels, written = levels.listed(tally.counts(len(levels.labels)) > 0)
    group, response = (tuple(header[i] for i in x) for x in (at_labels, at_values))
    notes = [_one_factor_note(group, response)] if len(group) > 1 else []
    remark = cells_remark(dropped) if len(response) > 1 else rows_remark(reader.gaps)
    return tally.groups(labels, reader.numbers[0].origin, dropped, remark)._replace(
        columns=Columns(group or ("row",), response, rows.conditions),
        notes=(*notes, *reader.notes),
        written=written,
    )
