"""Reduce observations, or printed summaries, to groups that the model can be fitted to."""

import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from vcgibbs.errors import InputError
from vcgibbs.model.data import Array, Groups
from vcgibbs.reading.numbers import LARGEST

MAX_DISTINCT_SIZES = 5000  # the cost of an iteration grows with these, not with K
TOTALS = {"total", "totals", "grand total", "subtotal", "sum"}
AVERAGES = {"mean", "average", "avg", "median", "std dev", "stdev", "count"}


def label_text(cell: Any) -> str:
    """A cell as a label: unpadded text, with a spreadsheet's 1.0 as 1."""
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    return unicodedata.normalize("NFC", str(cell)).strip()


def refuse_total(label: Any, where: str, alone: bool = True) -> None:
    """A spreadsheet's totals would pass for data. 'Average' can be a real group, if not alone."""
    words = str(label).strip().casefold().rstrip(":")
    if words in TOTALS or (alone and (words in AVERAGES or words.endswith(" total"))):
        raise InputError(f"{where} {label!r} looks like a summary, not data; remove or rename it")


def _checked(groups: Groups) -> Groups:
    dropped = f" ({groups.dropped} rows lack a label or a value)" if groups.dropped else ""
    if not len(groups.sizes):
        raise InputError(f"there are no observations{dropped}")
    if len(groups.sizes) == 1:
        raise InputError(f"there is only one group, {groups.labels[0]!r}; two are needed{dropped}")
    if groups.sizes.max() == 1:
        raise InputError(
            "no group has more than one observation, and without replication "
            f"the two variances cannot be told apart{dropped}"
        )
    spread = max(np.ptp(groups.offsets), np.sqrt(groups.ss_within))
    if spread == 0:
        raise InputError("the data are constant, so there is no variance to estimate")
    if spread < 1 / LARGEST:
        raise InputError("the values differ by less than 1e-100; use a smaller unit")
    if len(np.unique(groups.sizes)) > MAX_DISTINCT_SIZES:
        raise InputError(f"the groups have more than {MAX_DISTINCT_SIZES} different sizes")
    return groups


def from_observations(
    labels: Sequence[Any], codes: ArrayLike, origin: float, offsets: Array, dropped: int
) -> Groups:
    """Observation i is origin + offsets[i], in the group labels[codes[i]]."""
    if not abs(origin) + np.abs(offsets).max(initial=0) < LARGEST:
        raise InputError("a value is beyond 1e100; use a larger unit")
    merged: dict[str, int] = {}  # labels that differ only in padding are one group
    group = np.array(
        [merged.setdefault(label_text(x), len(merged)) for x in labels], dtype=np.int64
    )
    group = group[np.asarray(codes, dtype=np.int64)]
    sizes = np.bincount(group, minlength=len(merged))
    # Measure from one of the group's own values, so that a constant group has no variance at all.
    base = np.zeros(len(merged))
    base[group] = offsets
    residuals = offsets - base[group]
    shift = np.bincount(group, residuals, len(merged)) / np.maximum(sizes, 1)
    residuals -= shift[group]
    names = [name for name, size in zip(merged, sizes, strict=True) if size]
    seen, ss_within = sizes > 0, float(np.square(residuals).sum())
    return _checked(Groups(names, sizes[seen], (base + shift)[seen], origin, ss_within, dropped))


def without_totals(groups: Groups) -> Groups:
    """Check groups that were named by a column, where a row of totals would be one more."""
    for label, size in zip(groups.labels, groups.sizes.tolist(), strict=True):
        refuse_total(label, "the group", alone=size == 1)
    return groups


def check_same_order(first: Any, second: Any) -> None:
    """Two pandas Series are paired by position, which is wrong if their indexes differ."""
    indexes = [getattr(series, "index", None) for series in (first, second)]
    if all(hasattr(index, "equals") for index in indexes) and not first.index.equals(second.index):
        raise InputError("the two Series have different indexes; put them in the same order")


def from_summaries(sizes: ArrayLike, means: ArrayLike, ss_within: float) -> Groups:
    """Groups from what papers print: their sizes (or one for all), means and the within SS."""
    check_same_order(sizes, means)
    try:
        means, counts = np.array(means, dtype=float, ndmin=1), np.array(sizes, dtype=float, ndmin=1)
    except (TypeError, ValueError):
        raise InputError("the sizes and the means must be lists of numbers") from None
    if means.ndim != 1 or counts.shape not in ((1,), means.shape):
        raise InputError(f"{counts.size} sizes do not match {means.size} means")
    if not np.all((counts >= 1) & (counts <= 1e15) & (counts == np.floor(counts))):
        raise InputError("each size must be a whole number from 1 to 1e15")
    if not np.all(np.abs(means) < LARGEST):
        raise InputError("each mean must be a number within 1e100")
    if not 0 <= ss_within < LARGEST**2:
        raise InputError("the within-group sum of squares must be a finite number, 0 or more")
    labels, origin = [str(i + 1) for i in range(len(means))], float(means[:1].sum())
    whole = np.broadcast_to(counts, means.shape).astype(np.int64)
    return _checked(Groups(labels, whole, means - origin, origin, float(ss_within)))
