"""Spelled steps as a textbook would print them, on every row: the general samplers' witness.

It shares no conditional with them, and works in the data's units. It suits small, ordinary data,
and names that hold no comma or >. Every array has a row for each of many chains.
"""

import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from vcgibbs.model.data import Array
from vcgibbs.model.design import Design, Laws, Term
from vcgibbs.model.parameters import covariance_name
from vcgibbs.model.prior import VarianceLaw
from vcgibbs.samplers.one_way.literal import draw_variance, variance_by_inversion

# `matrix @ z` is the mean of `values`, which have this variance.
Observations = tuple[Array, Array, Any]


class Point(NamedTuple):
    """`variances` has a column for each term, and last the residual variance (1 if known).

    A term with several columns has its own among the `covariances` instead, by its position. Its
    effects go column by column.
    """

    variances: Array
    beta: Array
    effects: tuple[Array, ...]
    covariances: Any = None


def values_of(term: Term) -> Array:
    return np.ones((len(term.codes), 1)) if term.values is None else term.values


def matrix_of(term: Term) -> Array:
    return np.hstack([np.eye(len(term.levels))[term.codes] * x[:, None] for x in values_of(term).T])


def prior_basis(term: Term, law: Any) -> Array:
    """It takes a level's effects to those of which this is the law."""
    basis = np.eye(len(term.columns))
    if law.centred:
        basis[0] = values_of(term).mean(axis=0)
    return basis


def _level_fit(term: Term, values: Array, roots: Array) -> Array:
    """Each level's least squares fit, by as many of the term's first columns as it can tell."""
    found = np.zeros((len(term.columns), len(term.levels), *values.shape[1:]))
    for level in range(len(term.levels)):
        rows = term.codes == level
        z, y = (values_of(term) * roots[:, None])[rows], (values.T * roots).T[rows]
        rank = np.linalg.matrix_rank(z)
        found[:rank, level] = np.linalg.lstsq(z[:, :rank], y)[0]
    return found


def _exact_fit(x: Array, y: Array) -> Array | None:
    fit = np.linalg.lstsq(x, y)[0]
    return fit if np.allclose(x @ fit, y) else None


def spread_start(
    design: Design, chains: int, spread: float, shift: float, laws: Any = None
) -> Point:
    """The start `data` (1, 0) or `dispersed` (0.5, 2), with an intercept and parents first.

    Its variances are 1, which matters only to a sampler that reads one before it draws it.
    Under its law, a covariance is diagonal, with the mean squares of the effects.
    """
    weights = np.ones(len(design.y)) if design.errors is None else design.errors**-2.0
    roots, y = np.sqrt(weights), design.y + design.origin
    beta, effects = np.linalg.lstsq(roots[:, None] * design.x, roots * y)[0], []
    left, squares, covariances = y - design.x @ beta, 0.0, {}
    for f, term in enumerate(design.terms):
        fits = _level_fit(term, left, roots)
        left = left - matrix_of(term) @ fits.ravel()
        if (in_x := _exact_fit(design.x, values_of(term))) is not None:
            beta, fits = beta + in_x @ fits.mean(axis=1), fits - fits.mean(axis=1, keepdims=True)
        squares += np.average(np.square(values_of(term) @ fits).mean(axis=1), weights=weights)
        effects.append(fits.ravel())
        if len(fits) > 1:
            basis = prior_basis(term, laws[covariance_name(term.name, term.columns)])
            root = np.linalg.inv(basis) * np.sqrt(np.square(spread * basis @ fits).mean(axis=1))
            covariances[f] = np.tile(root @ root.T, (chains, 1, 1))
    amount, centres = shift * math.sqrt(squares), design.x.mean(axis=0)[1:]
    slopes = amount / np.sqrt(np.average((design.x[:, 1:] - centres) ** 2, 0, weights))
    beta += np.r_[amount - centres @ slopes, slopes]
    tiled = [np.tile(each, (chains, 1)) for each in (beta, *(spread * b for b in effects))]
    return Point(np.ones((chains, len(effects) + 1)), tiled[0], tuple(tiled[1:]), covariances)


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
        self.covariances = dict(point.covariances or {})
        # By term, and then the residual variance and the coefficients.
        own = [
            x for x in design.parameters if x.kind != "correlation" and x.columns == x.siblings[:1]
        ]
        self.laws: list[Any] = [laws[each.covariance or each.name] for each in own]
        shared = len(set(design.factors)) < len(design.terms)
        self.names = [x.term if shared else x.factor for x in own if x.kind == "between"]
        self.errors = np.ones(len(design.y)) if design.errors is None else design.errors
        # The coefficients come last, and are one more term of the regression.
        self.values = [each.copy() for each in (*point.effects, point.beta)]
        self.matrices = [*map(matrix_of, design.terms), design.x]
        self.mixing: Array | None = None

    def residuals(self) -> Array:
        fitted = sum(value @ x.T for value, x in zip(self.values, self.matrices, strict=True))
        return (self.design.y + self.design.origin - fitted) / self.errors

    def covariance(self, f: int) -> None:
        """A Wishart matrix is a sum of normal vectors' outer products, so its freedom is whole."""
        term, law = self.design.terms[f], self.laws[f]
        basis, width, chains = prior_basis(term, law), len(term.columns), len(self.variances)
        effects = basis @ self.values[f].reshape(chains, width, -1)
        freedom, diagonal = law.freedom, np.tile(law.scales, (chains, 1))
        if law.family == "huang-wand":
            precision = np.linalg.inv(basis @ self.covariances[f] @ basis.T)
            rates = freedom * np.einsum("nkk->nk", precision) + diagonal**-2.0
            diagonal = 2 * freedom * self.rng.gamma((freedom + width) / 2, 1 / rates)
            freedom += width - 1
        scale = diagonal[:, None] * np.eye(width) + effects @ effects.mT
        noise = self.rng.standard_normal((chains, width, int(freedom) + len(term.levels)))
        vectors = basis.T @ np.linalg.cholesky(np.linalg.inv(scale)) @ noise
        self.covariances[f] = np.linalg.inv(vectors @ vectors.mT)

    def variance(self, f: int, auxiliary: bool) -> None:
        if f in self.covariances:
            return self.covariance(f)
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
        if term in self.covariances:  # b′Pb, as a signed sum of squares of b_i and of b_i + b_j
            p, found = np.linalg.inv(self.covariances[term]), []
            rows, values = np.vsplit(columns, p.shape[1]), np.hsplit(-self.values[term], p.shape[1])
            for i in range(len(rows)):
                found.append((rows[i], values[i], 1 / (2 * p[:, i, [i]] - p[:, i].sum(1)[:, None])))
            for i, j in itertools.combinations(range(len(rows)), 2):
                found.append((rows[i] + rows[j], values[i] + values[j], 1 / p[:, i, [j]]))
            return found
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
        """A factor or coefficients: its term, and the columns that pick it out."""
        if name in self.names:
            return (f := self.names.index(name)), np.eye(self.matrices[f].shape[1])
        chosen = [[each == x for each in name.split(",")] for x in self.design.coefficients]
        return len(self.names), np.array(chosen, float)

    def made_up(self, child: int, change: Array) -> Array:
        """The child's effects that fit one change in the fitted values; if possible, all alike."""
        term = self.design.terms[child]
        if (common := _exact_fit(values_of(term), change)) is not None:
            return np.repeat(common, len(term.levels))
        return _level_fit(term, change, np.ones(len(change))).ravel()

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
            fits = [self.made_up(child, each) for each in (self.matrices[parent] @ columns).T]
            self.draw({parent: columns, child: -np.transpose(fits)})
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
        *effects, beta = iteration.values
        path.append(Point(iteration.variances, beta, tuple(effects), iteration.covariances))
    return path[1:]
