"""Reduce observations, or printed summaries, to groups that the model can be fitted to."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from vcgibbs.errors import InputError
from vcgibbs.model.data import MAX_KEPT, Array, Groups
from vcgibbs.wording import listed, several

MAX_DISTINCT_SIZES = 5000  # the cost of an iteration grows with these, not with K
MAX_GROUPS = 15_000_000  # whose labels fit in memory beside the largest file
LARGEST = 1e100  # so that squares and their sums fit in a double


def rows_remark(gaps: Mapping[str, int]) -> str:
    """The end of a message about too few data: how many rows were left out for each column."""
    causes = [f"{several(count, 'row')} lacked {name!r}" for name, count in gaps.items()]
    return f" ({listed(causes)})" if causes else ""


def cells_remark(dropped: int) -> str:
    """The same where a row holds several values, which are counted one by one."""
    return f" ({several(dropped, 'cell')} had no value or no label)" if dropped else ""


def _checked(groups: Groups, dropped: str = "") -> Groups:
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


class Tally:
    """Running sums by group, so that no chunk of observations need be kept.

    Each group is measured from one of its own values. A constant group then has no variance at
    all, and the squares are at most size + 1 times the sum of squares that is taken from them.
    """

    def __init__(self) -> None:
        self.sizes = np.zeros(0, np.int64)
        self.bases, self.sums, self.squares = np.zeros(0), np.zeros(0), 0.0
        self._count, self._rows = 0, [(np.zeros(0, np.intp), np.zeros(0))]

    def counts(self, groups: int) -> Array:
        """The sizes of at least so many groups."""
        if groups > MAX_GROUPS:
            raise InputError(f"there are more than {MAX_GROUPS:,} groups, which is the limit")
        for totals in self.sizes, self.bases, self.sums:
            totals.resize(max(groups, len(totals)), refcheck=False)
        return self.sizes

    def add(self, codes: Array, offsets: Array) -> None:
        """Observation i is in group number codes[i], unless it is NaN."""
        if not (present := ~np.isnan(offsets)).all():
            codes, offsets = codes[present], offsets[present]
        codes = codes.astype(np.intp)
        self._count += len(codes)
        if self._count <= MAX_KEPT:
            self._rows.append((codes, offsets))
        new = self.counts(int(codes.max(initial=-1)) + 1)[codes] == 0
        self.bases[codes[new]] = offsets[new]
        residuals = offsets - self.bases[codes]
        np.add.at(self.sizes, codes, 1)
        np.add.at(self.sums, codes, residuals)
        self.squares += float(np.square(residuals).sum())

    def groups(
        self, labels: Sequence[str], origin: float, dropped: int, remark: str = ""
    ) -> Groups:
        """`labels` names the groups that have an observation, in the order of their numbers."""
        seen = self.sizes > 0
        sizes, sums = self.sizes[seen], self.sums[seen]
        ss_within = self.squares - float((sums**2 / sizes).sum())
        offsets = self.bases[seen] + sums / sizes
        groups = Groups(labels, sizes, offsets, origin, max(ss_within, 0.0), dropped)
        if self._count <= MAX_KEPT:
            codes, values = map(np.concatenate, zip(*self._rows, strict=True))
            groups = groups._replace(rows=((np.cumsum(seen) - 1)[codes], values))
        return _checked(groups, remark)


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
    if isinstance(ss_within, str) or not 0 <= ss_within < LARGEST**2:
        raise InputError("the within-group sum of squares must be a finite number, 0 or more")
    labels, origin = [str(i + 1) for i in range(len(means))], float(means[:1].sum())
    whole = np.broadcast_to(counts, means.shape).astype(np.int64)
    return _checked(Groups(labels, whole, means - origin, origin, float(ss_within)))
