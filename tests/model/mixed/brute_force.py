"""The posterior of one or two factors on a grid over a vast range of every variance.

It searches for nothing and shares no code with the package, so it cannot miss a mode.
"""

import math
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import maximum_filter
from scipy.special import ndtr

DEPTH = 17


class Grid(NamedTuple):
    """A row a point: its mass, log variances, and the laws of coefficients with proper priors."""

    mass: np.ndarray
    logs: np.ndarray
    means: np.ndarray
    sds: np.ndarray
    step: float

    def variance_below(self, i, values):
        places = np.rint(self.logs[:, i] / self.step).astype(int)
        marginal = np.pad(np.bincount(places - places.min(), self.mass), 1)
        knots = places.min() - 1 + np.arange(len(marginal))
        below = CubicSpline(knots, marginal).antiderivative()
        return below(np.clip(np.log(values) / self.step, knots[0], knots[-1]))

    def coefficient_below(self, j, values):
        return [self.mass @ ndtr((x - self.means[:, j]) / self.sds[:, j]) for x in values]

    def moments(self, i, power=1):
        values = np.exp(power * self.logs[:, i])
        mean = self.mass @ values
        return mean, math.sqrt(self.mass @ (values - mean) ** 2)


def log_prior(law, v):
    """Of log v."""
    light = law.linear * np.sqrt(v) + law.quadratic * v
    return -law.shape * np.log(v) - law.scale / v - light - law.power * np.log1p(v / law.knee)


def products(design, columns, first, seconds):
    """log det V and a root of the cross-products, for a first ratio and many second ones."""
    codes = design.terms[0].codes
    sizes = np.bincount(codes)

    def whitened(rows):
        means = (np.eye(len(sizes))[codes].T @ rows / sizes[:, None])[codes]
        within = rows - means
        within[:, np.abs(within).max(0) < 1e-13 * np.abs(rows).max(0)] = 0
        return np.vstack([within, means / np.sqrt(1 + first * sizes[codes, None])])

    log_det, columns = np.log1p(first * sizes).sum(), whitened(columns)
    if len(design.factors) == 1:
        return np.array([log_det]), np.linalg.qr(columns, "r")[None]
    other = design.terms[1]
    axes, lengths, _ = np.linalg.svd(whitened(np.eye(len(other.levels))[other.codes]), False)
    along = axes.T @ columns
    rest, growth = np.linalg.qr(columns - axes @ along, "r"), 1 + np.outer(seconds, lengths**2)
    rows = np.hstack([np.tile(rest, (len(seconds), 1, 1)), along / np.sqrt(growth)[..., None]])
    return log_det + np.log(growth).sum(1), np.linalg.qr(rows, "r")


def on_a_slice(design, laws, first, seconds, withins, multiplier):
    """By second ratio and residual variance: the log density, and then the rest of a Grid."""
    fitted = np.linalg.lstsq(design.x, design.y)[0]
    columns = np.column_stack([design.x, design.y - design.x @ fitted])
    log_det, upper = products(design, columns, math.exp(first), np.exp(seconds))
    root, squares = np.linalg.inv(upper[:, :-1, :-1]), upper[:, -1, -1] ** 2
    best = np.einsum("nij,nj->ni", root, upper[:, :-1, -1])
    log_det = log_det + np.log(np.einsum("nii->ni", upper)[:, :-1] ** 2).sum(1)
    best = best + fitted + design.origin * (np.array(design.coefficients) == "mu")

    centres, spreads = np.array([laws[name][:2] for name in design.coefficients]).T
    spreads[0] *= multiplier
    proper = np.isfinite(spreads)
    centres, spreads = centres[proper], np.sqrt(spreads[proper])
    turn, lengths, _ = np.linalg.svd(root[:, proper] / spreads[:, None], False)
    gaps = np.einsum("nij,ni->nj", turn, (best[:, proper] - centres) / spreads)
    v = np.exp(withins)
    noise = lengths[:, None] ** 2 * v[:, None]
    total = (len(design.y) - len(fitted)) * withins + log_det[:, None] + squares[:, None] / v
    total = -(total + (np.log1p(noise) + gaps[:, None] ** 2 / (1 + noise)).sum(2)) / 2
    total -= np.log(spreads).sum()
    ratios = [first, seconds[:, None]][: len(design.factors)]
    logs = np.stack([*np.broadcast_arrays(total, *(x + withins for x in [*ratios, 0]))[1:]], -1)
    for i, each in enumerate(design.parameters[: logs.shape[-1]]):
        total += log_prior(laws[each.name], np.exp(logs[..., i]))
    yield from (total, logs)
    yield centres + spreads * ((gaps[:, None] / (1 + noise)) @ turn.mT)
    yield spreads * np.sqrt((noise / (1 + noise)) @ turn.mT**2)


def multipliers(law):
    """A Student-t is a normal law times a multiplier: its values and their log probabilities."""
    if math.isinf(law.freedom):
        return [(1.0, 0.0)]
    logs = np.arange(-4, 22, 0.7)
    return list(zip(np.exp(logs), -law.freedom / 2 * (logs + np.exp(-logs)), strict=True))


@np.errstate(all="ignore")
def brute_force(design, laws, tilt=0, spacing=1.0):
    """A coarse grid over everything, and then a fine one wherever the density is not negligible.

    With `tilt`, it is the density times that power of any variance that must be negligible.
    """
    narrowest = math.sqrt(2 / max(len(each.levels) for each in design.terms))
    parts = 2 ** math.ceil(math.log2(spacing / min(narrowest / 2, 0.25)))
    finer = 2 ** max(0, math.ceil(math.log2(spacing / parts / math.sqrt(1 / len(design.y)))))
    step, two = spacing / parts / finer, len(design.factors) == 2
    firsts = np.arange(-40, 46, spacing)
    seconds, withins = firsts if two else np.zeros(1), np.arange(-15, 35, spacing / parts)
    mixing = multipliers(laws[design.coefficients[0]])

    def scores(first, multiplier, chance):
        """The highest log densities, plain and tilted, by second ratio and residual variance."""
        total, logs = islice(on_a_slice(design, laws, first, seconds, withins, multiplier), 2)
        total = np.nan_to_num(total + chance, nan=-np.inf)[..., None]
        total = np.concatenate([total, total + tilt * logs], -1) if tilt else total
        return total.max(1), total.max(0)

    coarse = [[scores(first, *each) for each in mixing] for first in firsts]
    by_second, by_within = (np.array([[x[i] for x in row] for row in coarse]) for i in (0, 1))
    floors = by_second.max((0, 1, 2)) - DEPTH
    # With their neighbours, as a cell whose middle is negligible may not be so at its side.
    by_second, by_within = (
        maximum_filter((each > floors).any(-1), (3, 1, 3)) for each in (by_second, by_within)
    )
    offsets, found = (np.arange(parts) - parts // 2) * spacing / parts, []
    for i, j in zip(*np.nonzero(by_second.any(-1)), strict=True):
        multiplier, chance = mixing[j]
        own = np.add.outer(seconds[by_second[i, j]], offsets if two else [0]).ravel()
        near = np.add.outer(
            withins[by_within[i, j]], step * (np.arange(finer) - finer // 2)
        ).ravel()
        for first in firsts[i] + offsets:
            total, *more = on_a_slice(design, laws, first, own, near, multiplier)
            total += chance
            matters = total > floors[0]
            if tilt:
                matters |= (total[..., None] + tilt * more[0] > floors[1:]).any(-1)
            found.append([each[matters] for each in (total, *more)])
    total, *more = map(np.concatenate, zip(*found, strict=True))
    mass = np.exp(total - total.max())
    return Grid(mass / mass.sum(), *more, step)
