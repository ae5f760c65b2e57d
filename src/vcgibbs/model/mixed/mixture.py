"""Mixtures of Student-t laws, fitted to weighted draws of their own (Cappé and others 2008).

A mixture gains a component wherever it is too thin (Raftery and Bao 2010).
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.special import ndtri

from vcgibbs.model.data import Array
from vcgibbs.model.mixed.density import pieces

FREEDOM = 4  # `transform` draws this χ² from two uniforms
INERTIA = 10.0  # a component's old shape counts as this many draws


class Mixture(NamedTuple):
    """Each component's probability, centre, and root of its scale matrix."""

    shares: Array
    centres: Array
    roots: Array

    @property
    def uniforms(self) -> int:
        """How many a point takes: one for its component, two for its χ², and one a coordinate."""
        return 3 + self.centres.shape[1]

    def transform(self, uniforms: Array) -> Array:
        """Points, from uniforms indexed (which, point)."""
        uniforms = np.clip(uniforms, 1e-150, 1 - 1e-16)
        which = np.searchsorted(np.cumsum(self.shares)[:-1], uniforms[0])
        noise = ndtri(uniforms[3:]) * np.sqrt(-FREEDOM / 2 / np.log(uniforms[1] * uniforms[2]))
        return self.centres[which] + np.einsum("nij,jn->ni", self.roots[which], noise)

    def draw(self, count: int, rng: Generator) -> Array:
        return self.transform(rng.random((self.uniforms, count)))

    def parts(self, points: Array) -> tuple[Array, Array]:
        """Indexed (component, point): its part of the density, and 1 / (1 + distance²/freedom)."""
        inverses = np.linalg.inv(self.roots)
        whitened = inverses @ points.T
        whitened -= inverses @ self.centres[..., None]
        nearness = FREEDOM / (FREEDOM + np.einsum("kin,kin->kn", whitened, whitened))
        # The power (freedom + size) / 2 by products, which take a fraction of the time.
        whole, half = divmod(FREEDOM + points.shape[1], 2)
        parts = (self.shares * np.abs(np.linalg.det(inverses)))[:, None] * nearness
        for _ in range(whole - 1):
            parts *= nearness
        return parts * np.sqrt(nearness) if half else parts, nearness

    def density(self, points: Array) -> Array:
        """Up to a constant that depends only on the number of coordinates."""
        parts = pieces(len(points), max(256, 2**15 // len(self.shares)))
        return np.concatenate([self.parts(points[piece])[0].sum(0) for piece in parts])


def blend(first: Mixture, second: Mixture, share: float) -> Mixture:
    """The second with this probability, and otherwise the first."""
    first = first._replace(shares=first.shares * (1 - share))
    second = second._replace(shares=second.shares * share / second.shares.sum())
    return Mixture(*map(np.concatenate, zip(first, second, strict=True)))


def _refitted(mixture: Mixture, points: Array, weights: Array) -> Mixture:
    """One step of EM. The weights sum to the effective number of draws."""
    parts, nearness = mixture.parts(points)
    owned = parts * (weights / parts.sum(0))
    pulls = owned * (1 + points.shape[1] / FREEDOM) * nearness
    counts = owned.sum(1)
    centres = (pulls @ points + INERTIA * mixture.centres) / (pulls.sum(1) + INERTIA)[:, None]
    gaps = points.T - centres[..., None]
    scatter = (gaps * pulls[:, None]) @ gaps.mT + INERTIA * mixture.roots @ mixture.roots.mT
    roots = np.linalg.cholesky(scatter / (counts + INERTIA)[:, None, None])
    return Mixture((counts + 1) / (counts + 1).sum(), centres, roots)


def improved(mixture: Mixture, points: Array, weights: Array) -> Mixture:
    """With one more component, at the heaviest point, and then refitted."""
    heaviest = points[[weights.argmax()]]
    nearest = mixture.parts(heaviest)[0].argmax()
    mixture = blend(mixture, Mixture(np.ones(1), heaviest, mixture.roots[[nearest]] / 2), 0.05)
    weights = np.minimum(weights, weights.mean() * math.sqrt(len(weights)))  # Ionides 2008
    for _ in range(3):
        mixture = _refitted(mixture, points, weights * weights.sum() / (weights @ weights))
    return mixture
