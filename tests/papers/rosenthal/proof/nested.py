"""The certificate of docs/proof-nested.md: condition (C) for one design and start, in Arb.

A *state* is ζ = (A, B, C, μ, m, α, ω). A comparison of Arb's balls is true only if it is true of
every number in them. The path is followed until it is nearer to its limit than doubles can tell,
and a ball widens at each step, so the precision is high.
"""

from typing import NamedTuple

import numpy as np
from flint import acb, acb_mat, arb, arb_series, ctx

ctx.prec = 2200
# These say how hard to try. They affect whether (C) is proved, not its truth.
RADIUS, LONGEST = 2.0**-60, 1500


class NotCertifiedError(ArithmeticError):
    """Nothing is proved, either way."""


class Nested(NamedTuple):
    """The two sizes, and the three variances A*, B* and C* as balls."""

    M: int
    J: int
    A: arb
    B: arb
    C: arb


def summaries(design):
    """v0, v1 and v2."""
    M, J, A, B, C = design
    return C * (J - 1) / J, (B + C / J) * (M - 1) / M, A + (B + C / J) / M


def centre(design):
    """ζ*, which is fixed by Lemma N1."""
    _, _, A, B, C = design
    v2 = summaries(design)[2]
    return [A, B, C, arb(0), arb(0), A / v2.sqrt(), (A * (1 - A / v2)).sqrt()]


def draw_subgroups(design, state):
    """Display (1) without its noise."""
    (v0, v1, v2), (_, B, C, mu, m, alpha, omega) = summaries(design), state
    u = C / (design.J * B + C)
    w, v, short = 1 - u, u * B, v2.sqrt() - alpha
    misfit = m * m + short * short + omega * omega + v1
    r1 = (m - mu) * (m - mu) + alpha * alpha + omega * omega
    r2, s = w * w * misfit + v, v0 + u * u * misfit + v
    omega_phi = (u * u * omega * omega + v / design.M).sqrt()
    return [r1, r2, s, m, u * m, w * v2.sqrt() + u * alpha, omega_phi]


def draw_groups(design, point):
    """Display (2) without its noise."""
    A, B, C, mu, m_phi, alpha_phi, omega_phi = point
    U = B / (design.M * A + B)
    W = 1 - U
    omega = (W * W * omega_phi * omega_phi + U * A).sqrt()
    return [A, B, C, mu, W * m_phi + U * mu, W * alpha_phi, omega]


def step(design, state):
    """G0."""
    return draw_groups(design, draw_subgroups(design, state))


def first_state(design, spread, shift):
    """ζ1, from the start with a = spread and b = shift."""
    (v0, v1, v2), a = summaries(design), arb(spread)
    mu = shift * (v1 + v2).sqrt()
    s = v0 + (1 - a) * (1 - a) * (v1 + v2) + mu * mu
    return draw_groups(design, [a * a * v2, a * a * v1, s, mu, mu, a * v2.sqrt(), arb(0)])


def derivative(design, box):
    """Holds that of G0 throughout the box. A power series in one direction gives each column."""
    columns = []
    for j in range(7):
        moved = [arb_series([x, int(i == j)], prec=2) for i, x in enumerate(box)]
        columns.append([x[1] for x in step(design, moved)])
    return acb_mat(columns).transpose()


def leading_rate(design):
    """A ball that holds ρ, and the matrix P⁻¹. Returns only if inequalities (4) hold."""
    middle = centre(design)
    values, vectors = np.linalg.eig(np.array(derivative(design, middle).tolist(), complex).real)
    order = np.argsort(-abs(values))
    # Floating point only chooses these two, which are then taken as exact.
    rate = arb(float(values[order[0]].real))
    P = acb_mat([[acb(complex(x)) for x in row] for row in vectors[:, order]])
    reach = [RADIUS * sum(map(abs, row)) for row in P.tolist()]
    box = [x + arb(0, radius.upper()) for x, radius in zip(middle, reach, strict=True)]
    inverse = P.inv()
    first, *others = (inverse * derivative(design, box) * P).tolist()
    error = (abs(first[0] - rate) + sum(map(abs, first[1:]))).upper()  # β
    least, most = rate - error, rate + error
    if most < 1 and most * most < least and all(sum(map(abs, row)) < least for row in others):
        return least.union(most), inverse
    raise NotCertifiedError


def certify(design, state):
    """Returns only if (C) holds from this ζ1, and then gives a ball that holds ρ."""
    (rho, inverse), middle = leading_rate(design), centre(design)
    for _ in range(LONGEST):
        gap = acb_mat([[x - y] for x, y in zip(state, middle, strict=True)])
        first, *others = map(abs, (inverse * gap).entries())
        if first < RADIUS and all(other < first for other in others):
            return rho
        state = step(design, state)
    raise NotCertifiedError
