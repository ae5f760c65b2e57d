"""The effects given the covariances and the coefficients: draws, and means and variances.

Effects are in multiples of σe here. A column of `weights` makes the residual [X y] · weights.
Results are lists with an entry for each column of each term, as the user wrote them.
"""

import functools
from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator
from scipy import linalg

from vcgibbs.model.data import Array
from vcgibbs.model.mixed.chain import Nesting
from vcgibbs.model.mixed.density import pieces
from vcgibbs.model.mixed.elimination import rest_factor, without_chain
from vcgibbs.model.mixed.layout import Layout, scale_rest
from vcgibbs.model.mixed.stacks import times
from vcgibbs.model.mixed.structure import Structure

TOLERANCE = 1e-5  # of conjugate gradients, in posterior standard deviations, over all the effects
CELLS = 2**20  # rows × columns at a time


def _within_root(layout: Layout) -> Array:
    """Rows whose cross-products are those within levels, as few as their rank."""
    # A column that the chain spans leaves only rounding, which must stay small.
    norms = np.sqrt(np.maximum(np.diag(layout.within), 1e-8 * (layout.rows**2).sum(0)))
    norms[norms == 0] = 1
    upper, order, rank, _ = linalg.lapack.dpstrf(layout.within / norms / norms[:, None])
    return np.triu(upper)[:rank, np.argsort(order)] * norms


def _conjugate_gradients(
    multiply: Callable[[Array], Array], inverse: Callable[[Array], Array], left: Array
) -> Array:
    """Solve for every column at once."""
    solution, direction, before = np.zeros_like(left), np.zeros_like(left), 1.0
    for _ in range(10 * len(left) + 100):
        guess = inverse(left)
        size = np.einsum("in,in->n", left, guess) + 1e-300
        if size.max() < TOLERANCE**2:
            return solution
        direction, before = guess + size / before * direction, size
        image = multiply(direction)
        step = size / (np.einsum("in,in->n", direction, image) + 1e-300)
        solution, left = solution + step * direction, left - step * image
    raise ArithmeticError("conjugate gradients did not converge; the effects would be inexact")


class Effects:
    """Draws by perturbing the data and the prior and solving (Papandreou and Yuille 2010).

    The chain is solved exactly. The rest take a few steps of conjugate gradients, preconditioned
    by one factorisation at typical ratios, so that a draw needs none of its own.
    """

    def __init__(self, layout: Layout, structure: Structure, typical: Array) -> None:
        self.layout, self.structure, self.count = layout, structure, layout.crossed_effects
        self.typical = structure.roots(typical[:, None])
        self.z, self.data = layout.rows[:, : self.count], layout.rows[:, self.count :]
        self.within, self.groupings = layout.within[: self.count], (*layout.chain, *layout.rest)
        self.to_user = [structure.effects_to_user(each.members) for each in self.groupings]

    @functools.cached_property
    def _factorised(self) -> tuple[Array, Array, Array]:
        """A root of Z's products within levels; at typical ratios, diag Z′V⁻¹Z and an inverse."""
        cross = without_chain(self.layout, self.typical)[1]
        diagonal = np.maximum(np.diag(cross)[: self.count, None], 0)
        lower = rest_factor(self.layout, self.typical, cross)
        scaled = lower / np.linalg.norm(lower, axis=1)[:, None]
        inverse = linalg.cho_solve((scaled, True), np.eye(self.count), check_finite=False)
        return _within_root(self.layout)[:, : self.count].T, diagonal, inverse

    def _scaled(self, roots: Sequence[Array], values: Array, transposed: bool = False) -> Array:
        scale_rest(self.layout, roots, scaled := values.copy(), transposed)
        return scaled

    def _as_written(self, chain: list[Array], rest: Array) -> list[Array]:
        """By factor, indexed (the user's column, level, ·)."""
        parts = np.split(rest, np.cumsum([each.effects for each in self.layout.rest], dtype=int))
        shapes = [
            (len(x.term.columns), len(x.term.levels), rest.shape[1]) for x in self.layout.rest
        ]
        by_factor = zip(self.to_user, [*chain, *map(np.reshape, parts, shapes)], strict=True)
        return [np.tensordot(turn, x, 1) if (turn != 1).any() else x for turn, x in by_factor]

    def _by_column(self, by_factor: Sequence[Array]) -> list[Array]:
        columns: dict[tuple[int, int], Array] = {}
        for grouping, values in zip(self.groupings, by_factor, strict=True):
            places = [(i, j) for i in grouping.members for j in range(self.structure.widths[i])]
            columns |= dict(zip(places, values, strict=True))
        return [columns[place] for place in sorted(columns)]

    def _draw_rest(
        self, roots: Sequence[Array], chain: Nesting, rows: Array, weights: Array, rng: Generator
    ) -> Array:
        within_root, diagonal, inverse = self._factorised
        squares, diagonal = [root**2 for root in roots], np.repeat(diagonal, rows.shape[1], 1)
        lengths = np.sqrt(1 + self._scaled(squares, diagonal, transposed=True))

        def score(rows: Array, within: Array) -> Array:
            """Λ′ Z′ V⁻¹ r, from r's rows in the layout and Z′r in the others."""
            left = rows - chain.rows_of(chain.means(rows))
            return self._scaled(roots, within + self.z.T @ left, transposed=True)

        def multiply(values: Array) -> Array:
            effects = self._scaled(roots, values)
            return values + score(self.z @ effects, self.within[:, : self.count] @ effects)

        noise = within_root @ rng.standard_normal((within_root.shape[1], rows.shape[1]))
        side = score(rows, self.within[:, self.count :] @ weights + noise)
        side += rng.standard_normal(side.shape)
        solved = _conjugate_gradients(multiply, lambda v: inverse @ (v / lengths) / lengths, side)
        return self._scaled(roots, solved)

    def draw(self, ratios: Array, weights: Array, rng: Generator) -> list[Array]:
        """Indexed (level, draw), from the terms' ratios indexed (coordinate, draw)."""
        roots, draws = self.structure.roots(ratios), ratios.shape[1]
        chain, priors = Nesting(self.layout, roots), []
        for root, grouping in zip(chain.roots, self.layout.chain, strict=True):
            noise = rng.standard_normal((len(root), 1, len(grouping.term.levels), draws))
            priors.append(times(root[:, :, None], noise)[:, 0])
        rows = self.data @ weights - chain.rows_of(priors)
        rows += rng.standard_normal(rows.shape)
        rest = np.empty((0, draws))
        if self.count:
            rest = self._draw_rest(roots, chain, rows, weights, rng)
            rows -= self.z @ rest
        drawn = [prior + mean for prior, mean in zip(priors, chain.means(rows), strict=True)]
        return self._by_column(self._as_written(drawn, rest))

    def law(self, ratios: Array, weights: Array) -> tuple[list[Array], list[Array]]:
        """At one point: the means for each column of weights, and the variances."""
        layout, roots, count = self.layout, self.structure.roots(ratios[:, None]), self.count
        chain, rest, root = (
            Nesting(layout, roots),
            np.empty((0, weights.shape[1])),
            np.empty((0, 0)),
        )
        if count:  # the rest's effects have the covariance root · root′
            cross = without_chain(layout, roots)[1]
            inverse, _ = linalg.lapack.dtrtri(rest_factor(layout, roots, cross), lower=1)
            root = self._scaled(roots, inverse.T)
            rest = root @ (inverse @ (cross[:count, count:] @ weights))
        means = self._as_written(chain.means(self.data @ weights - self.z @ rest), rest)
        variances = [
            np.einsum("ai,ijl,aj->al", turn, each[..., 0], turn)
            for turn, each in zip(self.to_user, chain.covariances(), strict=False)
        ]
        variances += [np.zeros(each.shape[:2]) for each in means[len(variances) :]]
        for part in pieces(count, max(1, CELLS // self.data.shape[0])) if count else ():
            spreads = self._as_written(chain.means(self.z @ root[:, part]), root[:, part])
            for variance, spread in zip(variances, spreads, strict=True):
                variance += np.einsum("aln,aln->al", spread, spread)
        return self._by_column(means), self._by_column(variances)
