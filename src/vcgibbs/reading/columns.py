"""What the reader returns: typed columns, over the rows that have a value in all of them."""

from collections.abc import Sequence
from typing import NamedTuple

from vcgibbs.model.data import Array
from vcgibbs.reading.cells import ColumnType


class Numbers(NamedTuple):
    """A column of numbers, as offsets from an origin, so that leading digits need cost nothing.

    Attributes:
        left_out: The offsets in the rows that were left out, with NaN for a gap. R's `scale`
            counts these too. Every column has those rows in the same order.
        type: What the table says of the column.
    """

    offsets: Array
    origin: float
    left_out: Array
    type: ColumnType


class Labels(NamedTuple):
    """A column of text. Every level has a row.

    Attributes:
        codes: Each row's level, from 0.
        levels: In the order in which they first appear.
        order: The file's own order of the levels, if it has one, as an R factor does.
        written: Each level as its first cell has it, padding and all, to join results back to the
            user's table; None if that is just `levels`.
        type: What the table says of the column.
    """

    codes: Array
    levels: Sequence[str]
    order: Sequence[str] | None = None
    written: Sequence[str] | None = None
    type: ColumnType = ColumnType()


class TypedColumns(NamedTuple):
    """Columns by the names that were asked for. One column may be read in both ways.

    Attributes:
        lines: Each row's line in its file, for messages.
        dropped: The rows left out for a gap.
        where: The row filter, as COLUMN=VALUE.
        notes: Sentences on how the table was read, for the user to see.
    """

    numbers: dict[str, Numbers]
    labels: dict[str, Labels]
    lines: Array
    dropped: int
    where: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
