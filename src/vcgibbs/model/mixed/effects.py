"""The effects given the variances and the coefficients: draws, and means and variances.

Effects are in multiples of σe here. A column of `weights` makes the residual [X y] · weights.
"""

import functools
import itertools
from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy import linalg

from vcgibbs.model.data import Array
from vcgibbs.model.mixed.density import blocks
from vcgibbs.model.mixed.elimination import Layout, rest_factor, summing, without_chain

TOLERANCE = 1e-5  # of conjugate gradients, in posterior standard deviations, over all the effects
CELLS = 2**20  # levels × columns at a time


class ChainOfFactors:
    """The chain's effects alone, at ratios indexed (factor, column)."""

    def __init__(self, layout: Layout, ratios: Array) -> None:
        self.layout, self.ratios = layout, ratios[list(layout.chain)]
        self.sums = [summing(parent, np.ones(len(parent))) for parent in layout.parents]
        self.weights: list[Array] = []  # of each level's mean, with the level's own effect unknown
        weights = layout.weights[:, None]
        for ratio, sums in itertools.zip_longest(self.ratios, self.sums):
            self.weights.append(weights / (1 + ratio * weights))
            weights = weights if sums is None else sums @ self.weights[-1]

    def scores(self, means: Array) -> list[Array]:
        """Z_f′ V⁻¹ r for each factor, from r's means in the finest levels: its effects over λ_f."""
        stages = [means]
        for weights, sums in zip(self.weights, self.sums, strict=False):
            stages.append(sums @ (weights * stages[-1]) / (sums @ weights))
        scores, above = [self.weights[-1] * stages[-1]], 0.0
        for i in reversed(range(len(self.sums))):
            above = (above + self.ratios[i + 1] * scores[0])[self.layout.parents[i]]
            scores.insert(0, self.weights[i] * (stages[i] - above))
        return scores

    def variances(self) -> list[Array]:
        """Of each effect, given the residual."""
        found: list[Array] = []
        above = np.zeros((1, 1))
        for i in reversed(range(len(self.weights))):
            above = above[self.layout.parents[i]] if i < len(self.sums) else above
            pull = self.ratios[i] * self.weights[i]
            own = self.ratios[i] * (1 - pull)
            found.insert(0, own + pull**2 * above)
            above = own + (1 - pull) ** 2 * above
        return found


def _within_root(layout: Layout) -> Array:
    """Rows whose cross-products are those within levels, as few as their rank."""
    # A column that is constant within levels leaves only rounding, which must stay small.
    norms = np.sqrt(np.maximum(np.diag(layout.within), 1e-8 * (layout.weights @ layout.means**2)))
    norms[norms == 0] = 1
    upper, order, rank, _ = linalg.lapack.dpstrf(layout.within / norms / norms[:, None])
    return np.triu(upper)[:rank, np.argsort(order)] * norms


def _conjugate_gradients(
    times: Callable[[Array], Array], inverse: Callable[[Array], Array], left: Array
) -> Array:
    """Solve for every column at once."""
    solution, direction, before = np.zeros_like(left), np.zeros_like(left), 1.0
    for _ in range(10 * len(left) + 100):
        guess = inverse(left)
        size = np.einsum("in,in->n", left, guess) + 1e-300
        if size.max() < TOLERANCE**2:
            return solution
        direction, before = guess + size / before * direction, size
        image = times(direction)
        step = size / (np.einsum("in,in->n", direction, image) + 1e-300)
        solution, left = solution + step * direction, left - step * image
    raise ArithmeticError("conjugate gradients did not converge; the effects would be inexact")


class Effects:
    """Draws by perturbing the data and the prior and solving (Papandreou and Yuille 2010).

    The chain is solved exactly. The rest take a few steps of conjugate gradients, preconditioned
    by one factorisation at typical ratios, so that a draw needs none of its own.
    """

    def __init__(self, layout: Layout, typical: Array) -> None:
        self.layout, self.typical, self.count = layout, typical, len(layout.owners)
        self.z, self.data = layout.means[:, : self.count], layout.means[:, self.count :]
        self.within = layout.within[: self.count]

    @functools.cached_property
    def _factorised(self) -> tuple[Array, Array, Array]:
        """A root of Z's products within levels; at typical ratios, diag Z′V⁻¹Z and an inverse."""
        cross = without_chain(self.layout, self.typical)[1]
        lower = rest_factor(self.layout, self.typical, cross)
        scaled = lower / np.linalg.norm(lower, axis=1)[:, None]
        inverse = linalg.cho_solve((scaled, True), np.eye(self.count), check_finite=False)
        diagonal = np.maximum(np.diag(cross)[: self.count, None], 0)
        return _within_root(self.layout)[:, : self.count].T, diagonal, inverse

    def _by_factor(self, chain: list[Array], rest: Array) -> list[Array]:
        found = dict(zip(self.layout.chain, chain, strict=True))
        return [found.get(f, rest[self.layout.owners == f]) for f in range(len(self.typical))]

    def draw(self, ratios: Array, weights: Array, rng: Generator) -> list[Array]:
        """By factor, indexed (level, draw), from ratios indexed (factor, draw)."""
        layout, chain, draws = self.layout, ChainOfFactors(self.layout, ratios), ratios.shape[1]
        priors = [
            np.sqrt(ratio) * rng.standard_normal((len(each), draws))
            for ratio, each in zip(chain.ratios, chain.weights, strict=True)
        ]
        total = priors[-1]
        for prior, parent in zip(priors[-2::-1], layout.parents[::-1], strict=True):
            total = prior + total[parent]
        noise = rng.standard_normal(total.shape) / np.sqrt(layout.weights)[:, None]
        means, rest = self.data @ weights - total + noise, np.empty((0, draws))
        if self.count:
            root, diagonal, inverse = self._factorised
            scales = np.sqrt(ratios[layout.owners])
            lengths, square = np.sqrt(1 + scales**2 * diagonal), self.within[:, : self.count]

            def times(v: Array) -> Array:
                b = scales * v
                return v + scales * (square @ b + self.z.T @ chain.scores(self.z @ b)[0])

            side = self.within[:, self.count :] @ weights + self.z.T @ chain.scores(means)[0]
            side += root @ rng.standard_normal((root.shape[1], draws))
            side = scales * side + rng.standard_normal(side.shape)
            rest = scales * _conjugate_gradients(
                times, lambda v: inverse @ (v / lengths) / lengths, side
            )
            means -= self.z @ rest
        parts = zip(priors, chain.ratios, chain.scores(means), strict=True)
        return self._by_factor([prior + ratio * score for prior, ratio, score in parts], rest)

    def law(self, ratios: Array, weights: Array) -> tuple[list[Array], list[Array]]:
        """At one point, by factor: the means for each column of weights, and the variances."""
        layout, chain, count = self.layout, ChainOfFactors(self.layout, ratios[:, None]), self.count
        rest, root = np.empty((0, weights.shape[1])), np.empty((0, 0))
        if count:
            cross = without_chain(layout, ratios)[1]
            inverse, _ = linalg.lapack.dtrtri(rest_factor(layout, ratios, cross), lower=1)
            root = np.sqrt(ratios[layout.owners])[:, None] * inverse.T
            rest = root @ (root.T @ (cross[:count, count:] @ weights))
        scores = chain.scores(self.data @ weights - self.z @ rest)
        means = [ratio * score for ratio, score in zip(chain.ratios, scores, strict=True)]
        variances = [each[:, 0] for each in chain.variances()]
        for part in blocks(count, max(1, CELLS // len(layout.weights))):
            for i, score in enumerate(chain.scores(self.z @ root[:, part])):
                variances[i] += chain.ratios[i] ** 2 * np.einsum("ln,ln->l", score, score)
        return self._by_factor(means, rest), self._by_factor(variances, (root**2).sum(1))
