"""Theorem N: its certificate, and its formulas against a sampler that stores every effect."""

import math

import numpy as np
import pytest
from flint import arb
from papers.rosenthal.proof import nested
from papers.rosenthal.proof.nested import Nested, NotCertifiedError
from papers.rosenthal.proof.proof_support import plant
from support import ROOT, has_mean

from vcgibbs.papers.rosenthal.sharp import separation_at
from vcgibbs.samplers.starts import SPREAD_STARTS
from vcgibbs.store import load

DESIGNS = [(10, 10, 1), (3, 10, 1), (100, 10, 1), (10, 3, 1), (10, 100, 1), (10, 10, 0.03)]
ODD = Nested(3, 4, arb(5), arb(1.5), arb(0.75))


def scores(design, state):
    """The seven quantities whose squares add up to d(ζ)², in display (3)."""
    (M, J, *_), (A, B, C, mu, m, alpha, omega) = design, state
    v2, T1 = nested.summaries(design)[2], B + C / J
    T2 = A + T1 / M
    h = A / T2
    sd = (A * (1 - h)).sqrt()
    return [
        (T2 / v2 - 1) * math.sqrt(1 / 2),
        (T1 / (design.B + design.C / J) - 1) * math.sqrt((M - 1) / 2),
        (C / design.C - 1) * math.sqrt(M * (J - 1) / 2),
        mu / T2.sqrt(),
        (m - (1 - h) * mu) / sd,
        (alpha - h * v2.sqrt()) / sd,
        (omega / sd - 1) * math.sqrt(2),
    ]


def certified(design, start):
    """ρ, and an estimate of Λ from so far along the path that no other direction is left."""
    state = nested.first_state(design, *SPREAD_STARTS[start])
    rho, last = nested.certify(design, state).mid(), 300
    for _ in range(1, last):
        state = nested.step(design, state)
    return float(rho), float(sum(x * x for x in scores(design, state)).sqrt() / rho**last)


@pytest.mark.parametrize(("M", "J", "B"), DESIGNS)
def test_the_condition_holds_and_the_law_is_near_the_measured_time(M, J, B):
    design = Nested(M, J, arb(1), arb(str(B)), arb(1))
    (rho, data), (_, dispersed) = certified(design, "data"), certified(design, "dispersed")
    time = math.ceil(math.log(1e9 * dispersed / separation_at(0.01)) / -math.log(rho))
    name = "nested" if B == 1 else "nested_faint"
    rows = load(ROOT / "results/designs.csv").query(
        f"design == '{name}' and sampler == 'three_block' and start == 'dispersed'"
    )
    (row,) = rows[(rows.K == 10**18) & (rows.M == M) & (rows.J == J)].itertuples()
    assert row.lower - 1 <= time <= row.upper + 1
    amplitudes = " | ".join(f"{float(f'{x:.3g}'):,g}" for x in (data, dispersed))
    quoted = f"| {M} | {J} | {B} | {rho:.4f} | {amplitudes} | {time} |"
    assert quoted in (ROOT / "docs/proof-nested.md").read_text("utf-8")


def literal_chains(design, K, count, iterations, rng):
    """ζ, indexed (iteration, chain, coordinate), from `dispersed` under weak priors."""
    (M, J, *_), (v0, v1, v2) = design, map(float, nested.summaries(design))
    groups, within = rng.normal(size=K), rng.normal(size=(K, M))
    groups = (groups - groups.mean()) / groups.std()
    within -= within.mean(axis=1, keepdims=True)
    means = v2**0.5 * groups[:, None] + v1**0.5 * within / within.std()
    mu = np.full((count, 1, 1), 2 * (v1 + v2) ** 0.5)
    theta, phi, states = mu + means.mean(axis=1, keepdims=True) / 2, mu + means / 2, []

    def total(x):
        return x.sum(axis=(1, 2), keepdims=True)

    def variance(squares, size):
        return (1 + squares / 2) / rng.gamma(1 + size / 2, size=mu.shape)

    def normal(precision, weighted):
        return weighted / precision + rng.normal(size=weighted.shape) / np.sqrt(precision)

    for _ in range(iterations):
        A, B = variance(total((theta - mu) ** 2), K), variance(total((phi - theta) ** 2), K * M)
        C = variance(K * M * J * v0 + J * total((means - phi) ** 2), K * M * J)
        mu = normal(K / A + 1 / 100, total(theta) / A)
        theta = normal(M / B + 1 / A, phi.sum(axis=2, keepdims=True) / B + mu / A)
        phi = normal(J / C + 1 / B, J * means / C + theta / B)
        m, alpha = total(theta) / K, total(theta * groups[:, None]) / K
        omega = np.sqrt(total(theta**2) / K - m**2 - alpha**2)
        states.append(np.hstack([A, B, C, mu, m, alpha, omega])[..., 0])
    return np.array(states)


def test_the_path_is_that_of_chains_with_many_groups(monkeypatch, rng):
    chains = literal_chains(ODD, 10_000, 30, 4, rng)

    def followed():
        path = [nested.first_state(ODD, *SPREAD_STARTS["dispersed"])]
        while len(path) < len(chains):
            path.append(nested.step(ODD, path[-1]))
        return has_mean(np.hstack(chains), np.array(path, float).ravel())

    assert followed()
    plant(monkeypatch, nested.draw_subgroups, "v / design.M", "v")
    assert not followed()


def test_the_centre_is_fixed_and_d_counts_posterior_standard_deviations(rng):
    middle, K = nested.centre(ODD), 300
    moved = [x - y for x, y in zip(nested.step(ODD, middle), middle, strict=True)]
    assert all(abs(x) < 1e-300 for x in moved + scores(ODD, middle))
    last = literal_chains(ODD, K, 400, 24, rng)[-1]  # the path is then within 0.01 sd
    z = K**0.5 * np.array([scores(ODD, map(arb, state)) for state in last], float)
    products = (z[:, :, None] * z[:, None]).reshape(len(z), -1)
    assert has_mean(products, np.eye(7).ravel())
    assert not has_mean(products, 1.5 * np.eye(7).ravel())


@pytest.mark.parametrize(
    ("block", "first", "holds"),
    [
        ([[0.5, 0], [0, 0.2]], [1, 1], True),
        ([[0.5, 0], [0, 0.2]], [0, 1], False),  # no part along the slowest direction
        ([[0.5, 0], [0, 0.5]], [1, 1], False),
        ([[0.5, -0.1], [0.1, 0.5]], [1, 1], False),
        ([[-0.5, 0], [0, 0.2]], [1, 1], False),
        ([[1.5, 0], [0, 0.2]], [1e-30, 0], False),
    ],
)
def test_a_map_or_a_start_that_breaks_the_condition_is_refused(block, first, holds, monkeypatch):
    def linear(design, state):
        return [a * state[0] + b * state[1] for a, b in block] + [x / 10 for x in state[2:]]

    monkeypatch.setattr(nested, "centre", lambda design: [arb(0)] * 7)
    monkeypatch.setattr(nested, "step", linear)
    state = [arb(x) for x in first + [0] * 5]
    if holds:
        assert nested.certify(ODD, state).contains(0.5)
    else:
        with pytest.raises(NotCertifiedError):
            nested.certify(ODD, state)
