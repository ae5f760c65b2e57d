"""A plain Gibbs sampler for y ~ x + (x|g), on many chains at once, and its bugs."""

import numpy as np
import pandas as pd

FORMULA = "y ~ x + (x|g)"
PRIOR = {"covariance": "g ~ inverse-wishart(3, 1, 1)", "within": "precision ~ gamma(1, 1)"}


def growth(rng, groups=30, rows=6, correlation=0.85, slope_sd=1.0):
    g, x = np.repeat(np.arange(groups), rows), rng.normal(size=groups * rows)
    first, other = rng.normal(size=(2, groups))
    slope = slope_sd * (correlation * first + (1 - correlation**2) ** 0.5 * other)
    y = 5 + first[g] + (2 + slope[g]) * x + rng.normal(size=len(g))
    return pd.DataFrame({"g": g, "x": x, "y": y})


def _normal(precision, linear, rng):
    root = np.linalg.cholesky(covariance := np.linalg.inv(precision))
    return (covariance @ linear[..., None] + root @ rng.normal(size=(*linear.shape, 1)))[..., 0]


def run(table, start, length, rng, independent=False, extra_freedom=0, stale=False):
    """Centred, under PRIOR. If `independent`, each precision is gamma(1, 0.5) instead.

    The state is `Omega`, `tau`, `beta` and the deviations `b`, each by (chain, draw) and so on.
    """
    g, y, z = (
        table.g.to_numpy(),
        table.y.to_numpy(),
        np.column_stack([np.ones(len(table)), table.x]),
    )
    member = np.eye(groups := g.max() + 1)[g]
    zz, zy = np.einsum("ng,ni,nj->gij", member, z, z), member.T @ (z * y[:, None])
    states, chains = [start], len(start["tau"])
    for _ in range(length - 1):
        old, tau, beta = (states[-1][name] for name in ("Omega", "tau", "beta"))
        linear = tau[:, None, None] * zy + (old @ beta[..., None]).mT
        theta = _normal(old[:, None] + tau[:, None, None, None] * zz, linear, rng)
        scale = np.eye(2) + (theta - beta[:, None]).mT @ (theta - beta[:, None])
        if independent:
            squares = rng.chisquare(2 + groups, (chains, 2)) / scale.diagonal(0, 1, 2)
            omega = np.eye(2) * squares[:, None]
        else:
            noise = rng.normal(size=(chains, 2, 3 + groups + extra_freedom))
            root = np.linalg.cholesky(np.linalg.inv(scale)) @ noise
            omega = root @ root.mT
        squares = np.square(y - (theta[:, g] * z).sum(-1)).sum(-1)
        tau = rng.gamma(1 + len(y) / 2, size=chains) / (1 + squares / 2)
        used = old if stale else omega
        beta = _normal(groups * used, (used @ theta.sum(1)[..., None])[..., 0], rng)
        states.append({"Omega": omega, "tau": tau, "beta": beta, "b": theta - beta[:, None]})
    return {name: np.stack([each[name] for each in states], axis=1) for name in start}
