"""The effects of a chain of nested factors, by passes up and down it.

Effects are in multiples of σe. A factor's *roots* are the Cholesky factors Λ of its covariance over
σe², indexed (row, column, point). Going up, each level hands its parent what its rows say of its
ancestors' effects. Going down, it gets its own effects given theirs.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vcgibbs.model.data import Array
from vcgibbs.model.mixed.layout import Layout, joined_root
from vcgibbs.model.mixed.stacks import invert_one_plus, summed, times, transposed


class Tier(NamedTuple):
    """One factor of the chain, indexed (row, column, level, point).

    Attributes:
        information: What the rows say of a level's effects, given its ancestors'.
        covariance: Of a level's effects, given its ancestors' and the rows.
        pull: How far their mean falls with the ancestors' effects.
        log_det: What the factor adds to log det V, by point.
    """

    information: Array
    covariance: Array
    pull: Array
    log_det: Array


def tier_of(sums: Array, root: Array) -> Tier:
    """From the products of the factor's columns with themselves, and then with any others."""
    width, root = len(root), root[:, :, None]
    inverse = times(times(transposed(root), sums[:width, :width]), root)
    log_det = np.log(invert_one_plus(inverse)).sum(0)
    covariance = times(times(root, inverse), transposed(root))
    return Tier(sums[:width, :width], covariance, times(covariance, sums[:width, width:]), log_det)


class Nesting:
    """The chain's factors alone, at the roots of all the terms."""

    def __init__(self, layout: Layout, roots: Sequence[Array]) -> None:
        self.layout, self.local, self.ascents = layout, layout.local[..., None], layout.ascents
        self.roots = [joined_root(each, roots) for each in layout.chain]
        self.tiers: list[Tier] = []
        sums = times(transposed(self.local), self.local)
        for i, root in enumerate(self.roots):
            self.tiers.append(tier_of(sums, root))
            if i < len(self.ascents):
                width, pull = len(root), self.tiers[-1].pull
                sums = sums[width:, width:] - times(sums[width:, :width], pull)
                sums = summed(self.ascents[i], sums)

    def rows_of(self, effects: Sequence[Array]) -> Array:
        """What each factor's effects, indexed (column, level, point), add to the layout's rows."""
        joined = effects[-1]
        for own, parent in zip(effects[-2::-1], self.layout.parents[::-1], strict=True):
            joined = np.concatenate([own, joined[:, parent]])
        return times(self.local, joined[:, None]).reshape(-1, joined.shape[-1])

    def means(self, rows: Array) -> list[Array]:
        """Each factor's mean effects, for a residual that has these values in the layout's rows."""
        count, _, levels = self.layout.local.shape
        sums = times(transposed(self.local), rows.reshape(count, 1, levels, rows.shape[-1]))
        means = []
        for i, (_, covariance, pull, _) in enumerate(self.tiers):
            own, others = sums[: len(covariance)], sums[len(covariance) :]
            means.append(times(covariance, own))
            if i < len(self.ascents):
                sums = summed(self.ascents[i], others - times(transposed(pull), own))
        above = means[-1]
        for i in reversed(range(len(self.ascents))):
            above = above[:, :, self.layout.parents[i]]
            means[i] -= times(self.tiers[i].pull, above)
            above = np.concatenate([means[i], above]) if i else above
        return [each[:, 0] for each in means]

    def covariances(self) -> list[Array]:
        """Of each level's effects, given the residual."""
        above = self.tiers[-1].covariance
        found = [above]
        for (_, covariance, pull, _), parent in zip(
            self.tiers[-2::-1], self.layout.parents[::-1], strict=True
        ):
            above = above[:, :, parent]
            across = -times(pull, above)
            found.insert(0, covariance - times(across, transposed(pull)))
            above = np.concatenate(
                [
                    np.concatenate([found[0], across], 1),
                    np.concatenate([transposed(across), above], 1),
                ]
            )
        return found
