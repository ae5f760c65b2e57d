"""Spelled steps as a textbook would print them, on every row: the general samplers' witness.

It shares no conditional with them, and works in the data's units. It suits small, ordinary data,
and names that hold no comma or >. Every array has a row for each of many chains.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from vcgibbs.model.data import Array
from vcgibbs.model.design import Design, Laws
from vcgibbs.model.prior import VarianceLaw
from vcgibbs.samplers.one_way.literal import draw_variance, variance_by_inversion

# `matrix @ z` is the mean of `values`, which have this variance.
Observations = tuple[Array, Array, Any]


class Point(NamedTuple):
    """`variances` has a column for each factor, and last the residual variance (1 if known)."""

    variances: Array
    beta: Array
    effects: tuple[Array, ...]


def spread_start(design: Design, chains: int, spread: float, shift: float) -> Point:
    """The start `data` (1, 0) or `dispersed` (0.5, 2), with an intercept and parents first.

    Its variances are 1, which matters only to a sampler that reads one before it draws it.
    """
    weights = np.ones(len(design.y)) if design.errors is None else design.errors**-2.0
    roots, y = np.sqrt(weights), design.y + design.origin
    beta, effects = np.linalg.lstsq(roots[:, None] * design.x, roots * y)[0], []
    left = y - design.x @ beta
    for codes in (term.codes for term in design.terms):
        means = np.bincount(codes, weights * left) / np.bincount(codes, weights)
        left, beta[0] = left - means[codes], beta[0] + means.mean()
        effects.append(means - means.mean())
    amount, centres = shift * math.sqrt(sum(b.var() for b in effects)), design.x.mean(axis=0)[1:]
    slopes = amount / np.sqrt(np.average((design.x[:, 1:] - centres) ** 2, 0, weights))
    beta += np.r_[amount - centres @ slopes, slopes]
    tiled = [np.tile(each, (chains, 1)) for each in (beta, *(spread * b for b in effects))]
    return Point(np.ones((chains, len(effects) + 1)), tiled[0], tuple(tiled[1:]))


def _regression(observations: Sequence[Observations], rng: Generator) -> Array:
    total: Any = sum(values / variance @ matrix for matrix, values, variance in observations)
    grams = [(matrix.T @ matrix, variance) for matrix, _, variance in observations]
    noise = rng.standard_normal(total.shape)
    if all(np.count_nonzero(gram) == np.count_nonzero(np.diag(gram)) for gram, _ in grams):
        precision: Any = sum(np.diag(gram) / variance for gram, variance in grams)
        return total / precision + noise / np.sqrt(precision)
    precision = sum(gram / np.reshape(variance, (-1, 1, 1)) for gram, variance in grams)
    spread = np.linalg.cholesky(precision) @ noise[..., None]
    return np.linalg.solve(precision, total[..., None] + spread)[..., 0]


class _Iteration:
    """One iteration's steps, taken in place."""

    def __init__(self, design: Design, laws: Laws, point: Point, rng: Generator) -> None:
        self.design, self.rng, self.variances = design, rng, point.variances.copy()
        self.names = [factor.name for factor in design.terms]
        self.laws: list[Any] = [laws[each.name] for each in design.parameters]
        self.errors = np.ones(len(design.y)) if design.errors is None else design.errors
        # The coefficients come last, and are one more term of the regression.
        self.values = [each.copy() for each in (*point.effects, point.beta)]
        self.matrices = [*(np.eye(len(f.levels))[f.codes] for f in design.terms), design.x]
        self.mixing: Array | None = None

    def residuals(self) -> Array:
        fitted = sum(value @ x.T for value, x in zip(self.values, self.matrices, strict=True))
        return (self.design.y + self.design.origin - fitted) / self.errors

    def variance(self, f: int, auxiliary: bool) -> None:
        deviations = self.values[f] if f < len(self.names) else self.residuals()
        law, squares = self.laws[f], np.square(deviations).sum(axis=1, keepdims=True)
        if auxiliary:  # v | a ~ IG(ν/2, ν/a) and a ~ IG(1/2, 1/s²), as Huang and Wand write it
            nu = 2 * law.power - 1
            inverse = self.rng.gamma(
                (nu + 1) / 2, 1 / (nu / self.variances[:, [f]] + nu / law.knee)
            )
            law, squares = VarianceLaw(nu / 2, 0.0), squares + 2 * nu * inverse
        self.variances[:, [f]] = draw_variance(law, deviations.shape[1], squares, self.rng)

    def scale(self, f: int) -> None:
        z = self.values[f] / np.sqrt(self.variances[:, [f]])
        self.values[f] = 0 * z
        x, within = z @ self.matrices[f].T / self.errors, self.variances[:, -1:]
        linear, square = ((x * y).sum(axis=1, keepdims=True) for y in (self.residuals(), x))
        v = variance_by_inversion(
            self.laws[f],
            lambda v: (linear * np.sqrt(v) - square * v / 2) / within,
            len(z),
            self.rng,
        )
        self.variances[:, [f]], self.values[f] = v, np.sqrt(v) * z

    def prior(self, term: int, columns: Array) -> list[Observations]:
        """What a term's prior says of a change of `columns @ z` in it."""
        if term < len(self.names):
            return [(columns, -self.values[term], self.variances[:, [term]])]
        found, count = [], len(columns)
        for row, law in zip(np.eye(count), self.laws[-count:], strict=True):
            row = self.design.x.mean(axis=0) if law.centred else row
            gap, variance = law.mean - self.values[-1] @ row[:, None], law.variance
            if math.isfinite(law.freedom):
                if self.mixing is None:
                    total = law.freedom * variance + gap**2
                    self.mixing = total / self.rng.chisquare(law.freedom + 1, gap.shape)
                variance = self.mixing
            found.append(((row @ columns)[None], gap, variance))
        return found

    def draw(self, changes: dict[int, Array]) -> None:
        """Change each of these terms by its matrix times z."""
        matrix = sum(self.matrices[term] @ columns for term, columns in changes.items())
        data = matrix / self.errors[:, None], self.residuals(), self.variances[:, -1:]
        priors = [each for change in changes.items() for each in self.prior(*change)]
        z = _regression([data, *priors], self.rng)
        for term, columns in changes.items():
            self.values[term] += z @ columns.T

    def alone(self, name: str) -> tuple[int, Array]:
        """A factor or a coefficient: its term, and the columns that pick it out."""
        if name in self.names:
            return (f := self.names.index(name)), np.eye(self.matrices[f].shape[1])
        return len(self.names), np.array([[name == x] for x in self.design.coefficients], float)

    def take(self, step: str) -> None:
        kind, _, inside = step.removesuffix("]").partition("[")
        if kind.startswith(("between", "within")):
            self.variance([*self.names, ""].index(inside), kind.endswith("auxiliary"))
        elif kind == "scale":
            self.scale(self.names.index(inside))
        elif kind == "block":
            names = ["beta", *self.names] if inside == "all" else inside.split(",")
            terms = [[*self.names, "beta"].index(name) for name in names]
            ends = np.cumsum([self.matrices[term].shape[1] for term in terms])
            self.draw(dict(zip(terms, np.split(np.eye(ends[-1]), ends[:-1]), strict=True)))
        elif kind == "slide":
            (parent, columns), (child, _) = map(self.alone, inside.split(">"))
            a_row_of_each = self.matrices[child].argmax(axis=0)
            self.draw({parent: columns, child: -self.matrices[parent][a_row_of_each] @ columns})
        else:
            name = {"shift": "mu", "effects": inside}.get(kind, f"beta[{inside}]")
            term, columns = self.alone(name)
            if kind == "centred":
                columns[0] = -(self.design.x @ columns).mean()
            self.draw({term: columns})


def run_literal(
    design: Design, laws: Laws, steps: Sequence[str], start: Point, draws: int, rng: Generator
) -> list[Point]:
    """The chains after each iteration. `steps` are spelled as an engine's `steps` gives them."""
    path = [start]
    for _ in range(draws):
        iteration = _Iteration(design, laws, path[-1], rng)
        for step in steps:
            iteration.take(step)
        path.append(Point(iteration.variances, iteration.values[-1], tuple(iteration.values[:-1])))
    return path[1:]
