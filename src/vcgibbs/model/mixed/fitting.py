"""Fit a posterior by the quickest way whose error is small enough, or refuse it.

A polynomial is trusted only near the modes. Over the wide range that a conflict between prior and
data opens up it can be far off, so there the modes are sought on the likelihood itself.
"""

import contextlib
import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from vcgibbs.errors import InputError
from vcgibbs.model.data import Array
from vcgibbs.model.mixed.accuracy import MAX_ERROR, errors, refusal
from vcgibbs.model.mixed.climbing import FRUGAL, SHORT_STEP, climb
from vcgibbs.model.mixed.conflict import far_modes
from vcgibbs.model.mixed.density import Density, variances_at
from vcgibbs.model.mixed.locating import TOLERANCE, first_look, locate, started_inside
from vcgibbs.model.mixed.proposal import Proposal, fit_proposal
from vcgibbs.model.mixed.reduced import Reduced
from vcgibbs.model.mixed.survey import NEGLIGIBLE, tilted_masses

# In nanoseconds.
PROPOSAL_WORK = 3e10  # a ridge that needs more is refused
QUICK, BEARABLE = 5e4, 3e5  # a point: the whole fit then takes seconds, or a minute
MILD = 8.0  # a χ² of which the box's own margins take care
FAINT = 9.0  # a fall in log mass, past which a mode need not be in the box
MOST_LEVELS = 1500  # in the dense block, for a search on the likelihood itself


class Fitted(NamedTuple):
    """The problem as it was solved, its density and proposal, and the parts of their error."""

    reduced: Reduced
    density: Density
    proposal: Proposal
    errors: dict[str, float]

    @property
    def error(self) -> float:
        return sum(self.errors.values())


class KnownModes(NamedTuple):
    """Those that matter, the highest first.

    Attributes:
        variances: A row a mode.
        values: Their log densities, less the first's.
        shares: About each one's greatest share of the mass or of a moment.
        unseen: About the most mass that rounding can have hidden from the search.
    """

    variances: Array
    values: Array
    shares: Array
    unseen: float


def _may_conflict(reduced: Reduced) -> bool:
    """A χ² can pay for raising a variance only if it exceeds that factor's degrees of freedom."""
    if not len(reduced.target.rows):
        return False
    density = started_inside(reduced.target, reduced.target.start)
    low = np.where(np.arange(len(density.anchor)) < reduced.variances, -3.0, 0)
    return not density.conflict(low) <= max(MILD, reduced.fewest_levels - density.size)


def _known_modes(reduced: Reduced) -> KnownModes | None:
    """None if no mode can lie beyond the usual variances."""
    if not _may_conflict(reduced):
        return None
    usual, error = first_look(reduced)
    if usual.beyond.max() < usual.modes.values[0] - NEGLIGIBLE - 2 * error:
        return None
    if reduced.layout and len(reduced.layout.owners) > MOST_LEVELS:
        raise refusal({"conflict": 1.0})
    near = usual.density
    exact = Density(reduced.without_polynomials().target, near.anchor, near.centre, near.root)
    nearest = climb(exact, usual.modes.points[:1], longest=SHORT_STEP, tried=FRUGAL)
    modes, beyond = far_modes(exact, nearest, frugal=True)
    modes = modes.only(np.argsort(-modes.values))
    tilted = tilted_masses(modes, reduced.powers)
    falls = (tilted.max(0) - tilted).min(1)
    modes, top = modes.only(falls < FAINT), modes.values[0]
    unseen = float(np.exp(np.minimum(beyond - top, 0)).sum())
    shares = np.exp(-falls[falls < FAINT])
    return KnownModes(variances_at(exact, modes.points), modes.values - top, shares, unseen)


def _strayed(density: Density, known: KnownModes) -> float:
    """About the error that comes of a polynomial's being wrong at the modes."""
    gaps = density(np.log(known.variances / density.anchor)) - known.values
    if not np.isfinite(gaps[0]):
        return 1.0
    return float(known.shares @ np.minimum(np.abs(gaps - gaps[0]), 1)) / 4


def _with_polynomials(reduced: Reduced, known: KnownModes | None, rng: Generator) -> Fitted:
    tolerance, keep_wide = TOLERANCE, False
    for _ in range(3):
        survey = locate(reduced, rng, tolerance, keep_wide, known.variances if known else None)
        proposal = fit_proposal(survey, reduced.powers, rng)
        parts = errors(reduced, survey, proposal, rng) | {"conflict": known.unseen if known else 0}
        if known:
            parts["interpolation"] += _strayed(survey.density, known)
        if (fitted := Fitted(reduced, survey.density, proposal, parts)).error < MAX_ERROR:
            return fitted
        rough, cut = (parts[cause] > MAX_ERROR / 4 for cause in ("interpolation", "truncation"))
        if not (rough or cut):  # another polynomial would be no different
            break
        tolerance, keep_wide = tolerance / 8 if rough else tolerance, keep_wide or cut
    raise refusal(parts)


def _directly(reduced: Reduced, rng: Generator) -> Fitted:
    survey = locate(reduced, rng)
    budget = PROPOSAL_WORK / reduced.cost if reduced.layout else math.inf
    proposal = fit_proposal(survey, reduced.powers, rng, budget)
    fitted = Fitted(reduced, survey.density, proposal, errors(reduced, survey, proposal, rng))
    if not fitted.error < MAX_ERROR:
        raise refusal(fitted.errors)
    return fitted


def fit(reduced: Reduced, rng: Generator) -> Fitted:
    """It raises InputError, with the cause, if no way reaches MAX_ERROR."""
    if not reduced.interpolated:
        return _directly(reduced, rng)
    known = _known_modes(reduced)
    if not known or reduced.cost > BEARABLE:
        return _with_polynomials(reduced, known, rng)
    if len(known.values) == 1 or reduced.cost > QUICK:
        with contextlib.suppress(InputError):
            return _with_polynomials(reduced, known, rng)
    return _directly(reduced.without_polynomials(), rng)
