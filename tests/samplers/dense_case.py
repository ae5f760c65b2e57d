"""One small unbalanced design in odd units, and its conditional laws by dense algebra."""

from functools import cache

import numpy as np
from general_cases import CASES, laws_for
from scipy import linalg

from vcgibbs.model.design import CoefficientLaw
from vcgibbs.model.mixed.posterior import mixed_posterior
from vcgibbs.model.prior import VarianceLaw
from vcgibbs.samplers.general.engine import GeneralEngine

# It has no strata, so a state holds each level's own effect. The factors are a, a:b and c.
ROWS = CASES["mixed, unbalanced"][0]
DESIGN = ROWS._replace(y=20 * ROWS.y, origin=500.0)
SIZES = [len(each.levels) for each in DESIGN.terms]
Z = [np.eye(len(each.levels))[each.codes] for each in DESIGN.terms]
W = np.hstack([DESIGN.x, *Z])
OWN = {"mu": CoefficientLaw(550.0, 900.0, centred=True), "beta[x0]": CoefficientLaw(15.0, 50.0)}
LAWS = laws_for(DESIGN, VarianceLaw(4.0, 1200.0), VarianceLaw(5.0, 1000.0), **OWN)
VALUES = np.array([700.0, 250, 1300, 420, 480, 23])


@cache
def _posterior():
    return mixed_posterior(DESIGN, LAWS)


def dense_engine():
    """A new one each time, since an engine remembers what it has made."""
    return GeneralEngine(DESIGN, LAWS, _posterior())


def locations(system, state):
    """The coefficients and the effects, in the data's units."""
    model = system.model
    return np.r_[model.values(state)[4:], model.unit * state[system.effects[0].start :]]


def some_state(system, rng, values=VALUES):
    """With these parameters, and effects that follow no pattern."""
    state = system.states_of(np.asarray(values))
    state[system.effects[0].start :] = rng.normal(0.2, 0.4, system.width - system.effects[0].start)
    return state


def law_given(variances):
    """The precision and the mean of the locations."""
    rows = np.array([DESIGN.x.mean(0), [0, 1]])
    of_effects = np.diag(1 / np.repeat(variances[:3], SIZES))
    precision = W.T @ W / variances[3] + linalg.block_diag(rows.T / [900, 50] @ rows, of_effects)
    side = W.T @ (DESIGN.y + DESIGN.origin) / variances[3]
    side[:2] += rows.T @ [550 / 900, 15 / 50]
    return precision, np.linalg.solve(precision, side)


def direction_of(step):
    """Columns that span what a spelled move adds to the locations."""
    names = np.repeat(["mu", "beta[x0]", "a", "a:b", "c"], [1, 1, *SIZES])
    own = {name: np.eye(len(names))[:, names == name] for name in names}
    kind, _, inside = step.removesuffix("]").partition("[")
    if kind == "slide":
        parent, child = (own[name] for name in inside.split(">"))
        return parent - child @ np.linalg.lstsq(W @ child, W @ parent)[0]
    if kind == "centred":
        return own["beta[x0]"] - DESIGN.x[:, 1].mean() * own["mu"]
    if kind == "block":
        inside = inside.replace("all", "beta,a,a:b,c").replace("beta", "mu,beta[x0]")
        return np.hstack([own[name] for name in inside.split(",")])
    return own[{"shift": "mu", "effects": inside}.get(kind, step)]


def sweep_of(moves, precision):
    """B, such that these moves take a gap δ from the mean to Bδ, and add noise."""
    sweep = np.eye(len(precision))
    for d in map(direction_of, moves):
        sweep -= d @ np.linalg.solve(d.T @ precision @ d, d.T @ precision @ sweep)
    return sweep
