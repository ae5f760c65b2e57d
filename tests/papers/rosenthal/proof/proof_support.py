"""What the proof's tests share: settings, and the sampler as the paper prints it."""

import inspect
import itertools

import numpy as np
from support import PRIOR

from vcgibbs.model.data import balanced
from vcgibbs.model.one_way.scaled import make_model
from vcgibbs.papers.rosenthal.proof.interval import Interval
from vcgibbs.papers.rosenthal.proof.iteration import make_setting


def case(K, J, v1=1, v2=1, prior=PRIOR):
    """The proof's setting, and the same model for the project's samplers."""
    return make_setting(K, J, v1, v2, prior), make_model(balanced(K, J, v1, v2), prior)


def thin(x):
    return Interval(np.asarray(x, dtype=float), np.asarray(x, dtype=float))


def plant(monkeypatch, function, right, wrong):
    """Put an error into a function's source, for one test."""
    source, planted = inspect.getsource(function), {}
    assert source.count(right) == 1
    exec(source.replace(right, wrong), function.__globals__, planted)
    monkeypatch.setattr(function, "__code__", planted[function.__name__].__code__)


def holds(box, points):
    """Which points, along the last axis, are in the box."""
    return np.all((box.low <= points) & (points <= box.high), axis=-1)


def extreme_noise(noise, count, rng):
    """Variates, indexed (variate, chain), each at one of its limits."""
    corners = np.array(list(itertools.product(*((x.low, x.high) for x in noise))))
    return corners[rng.integers(len(corners), size=count)].T


def plain_step(model, noise, points):
    """F in floating point, from the paper's conditionals. Points lie along the last axis."""
    K, N, prior = model.groups, model.observations, model.prior
    (r, s, t), (g1, g2, z0, z1, z2, c), J = points.T, noise, N / K
    between = (prior.between.scale + K * r / 2) / (K * g1)
    within = (prior.within.scale + N * s / 2) / (N * g2)
    total = between + K * prior.mu_variance
    mu = (between * prior.mu0 + prior.mu_variance * K * t) / total
    mu += np.sqrt(between * prior.mu_variance / total) * z0
    total = J * between + within
    sd = np.sqrt(between * within / total)
    mean, spread = within * mu / total + sd * z1, J * between * model.v2**0.5 / total + sd * z2
    r = (mean - mu) ** 2 + spread**2 + sd**2 * c
    s = model.ss_within / N + mean**2 + (spread - model.v2**0.5) ** 2 + sd**2 * c
    return np.stack([r, s, mean], axis=-1)
