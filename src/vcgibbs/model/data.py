"""Data, reduced to what the likelihood needs."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vcgibbs.model.parameters import ONE_WAY, Parameter

Array = NDArray[Any]  # of floats, unless it counts or indexes

# Past this the posterior of σe² is too narrow for double precision.
MAX_OBSERVATIONS = 10**24
MAX_KEPT = 100_000  # observations that are kept beside their groups, for ArviZ


class Columns(NamedTuple):
    """What was read from a table. With no `group`, each `response` column is a group."""

    group: tuple[str, ...] = ()
    response: tuple[str, ...] = ()
    where: tuple[str, ...] = ()  # the row filter, as COLUMN=VALUE


class Groups(NamedTuple):
    """One size and mean a group. Means are kept as offsets, so leading digits cost no accuracy."""

    labels: Sequence[str]
    sizes: NDArray[np.int64]
    offsets: Array  # group mean − origin
    origin: float
    ss_within: float
    dropped: int = 0  # rows left out for a missing value
    columns: Columns = Columns()  # empty for arrays and summaries
    notes: tuple[str, ...] = ()  # sentences on how the table was read, for the user to see
    written: Sequence[str] | None = None  # the labels with their padding, if any has some
    rows: tuple[Array, Array] | None = None  # each observation's group and offset, if few


class Data(NamedTuple):
    """Groups pooled by size into strata. Counts are floats because K·J can pass 2^63."""

    counts: Array  # groups in each stratum
    sizes: Array  # observations in each of those groups
    means: Array  # mean of their group means − ybar
    ss: Array  # sum of squares of their group means about that mean
    ss_within: float
    ybar: float  # unweighted mean of all group means

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return ONE_WAY

    @property
    def groups(self) -> float:
        return float(self.counts.sum())

    @property
    def observations(self) -> float:
        return float((self.counts * self.sizes).sum())

    @property
    def v1(self) -> float:
        """The paper's v1: mean squared distance of an observation from its group's mean."""
        return self.ss_within / self.observations

    @property
    def v2(self) -> float:
        """The paper's v2: variance of the group means."""
        return float((self.ss + self.counts * self.means**2).sum()) / self.groups

    @property
    def ss_between(self) -> float:
        """The between-group sum of squares of the analysis of variance."""
        grand = np.average(self.means, weights=self.counts * self.sizes)
        return float((self.sizes * (self.ss + self.counts * (self.means - grand) ** 2)).sum())


def balanced(K: float, J: float, v1: float, v2: float, ybar: float = 0.0) -> Data:
    """K groups of J observations with the given summaries."""
    K, J = float(K), float(J)
    return Data(np.array([K]), np.array([J]), np.zeros(1), np.array([K * v2]), K * J * v1, ybar)


def pool(groups: Groups) -> Data:
    """Pool groups of equal size."""
    size, stratum, count = np.unique(groups.sizes, return_inverse=True, return_counts=True)
    centre = float(groups.offsets.mean())
    centred = groups.offsets - centre
    mean = np.bincount(stratum, centred) / count
    ss = np.bincount(stratum, (centred - mean[stratum]) ** 2).astype(float)
    return Data(
        count.astype(float), size.astype(float), mean, ss, groups.ss_within, groups.origin + centre
    )
