"""Fit a posterior by the quickest way whose error is small enough, or refuse it.

A polynomial is trusted only near the modes. Over the wide range that a conflict between prior and
data opens up it can be far off, so there the modes are sought on the likelihood itself.
"""

import contextlib
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from vcgibbs.errors import InputError
from vcgibbs.model.data import Array
from vcgibbs.model.limits import PROMISED_COVARIANCES
from vcgibbs.model.mixed.accuracy import MAX_ERROR, errors, refusal
from vcgibbs.model.mixed.climbing import FRUGAL, SHORT_STEP, climb
from vcgibbs.model.mixed.conflict import MILD, far_modes
from vcgibbs.model.mixed.density import Density, variances_at
from vcgibbs.model.mixed.locating import TOLERANCE, first_look, locate, started_inside
from vcgibbs.model.mixed.mixture import Mixture
from vcgibbs.model.mixed.proposal import Proposal, fit_proposal
from vcgibbs.model.mixed.reduced import Reduced
from vcgibbs.model.mixed.regression import Regression
from vcgibbs.model.mixed.survey import NEGLIGIBLE, survey_of, tilted_masses
from vcgibbs.model.mixed.warp import Warped

PROPOSAL_WORK = 3e10  # nanoseconds: a ridge that needs more is refused
QUICK, BEARABLE = 5e4, 3e5  # nanoseconds a point: the whole fit then takes seconds, or a minute
MOST_TRIALS, PAST_THE_PROMISE = 2e6, 8e5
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
    low = np.where(reduced.target.is_variance, -3.0, 0)
    return not density.conflict(low) <= max(MILD, reduced.fewest_levels - density.size)


def _known_modes(reduced: Reduced) -> KnownModes | None:
    """None if no mode can lie beyond the usual variances."""
    if not _may_conflict(reduced):
        return None
    usual, error = first_look(reduced)
    if usual.beyond.max() < usual.modes.values[0] - NEGLIGIBLE - 2 * error:
        return None
    if reduced.layout and reduced.layout.crossed_effects > MOST_LEVELS:
        raise refusal({"conflict": 1.0}, reduced)
    near = usual.density
    exact = Density(reduced.target, near.anchor, near.centre, near.root)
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


def _trials(reduced: Reduced, most: float) -> float:
    """A model that is larger than we promise gets one try, so that a refusal is quick."""
    is_promised = len(reduced.target.box.sizes) <= PROMISED_COVARIANCES
    return most if is_promised else min(most, PAST_THE_PROMISE)


def _with_polynomials(reduced: Reduced, known: KnownModes | None, rng: Generator) -> Fitted:
    tolerance, keep_wide = TOLERANCE, False
    for _ in range(3):
        survey = locate(reduced, rng, tolerance, keep_wide, known.variances if known else None)
        proposal = fit_proposal(survey, reduced.powers, rng, _trials(reduced, MOST_TRIALS))
        parts = errors(reduced, survey, proposal, rng) | {"conflict": known.unseen if known else 0}
        if known:
            parts["interpolation"] += _strayed(survey.density, known)
        if (fitted := Fitted(reduced, survey.density, proposal, parts)).error < MAX_ERROR:
            return fitted
        rough, cut = (parts[cause] > MAX_ERROR / 4 for cause in ("interpolation", "truncation"))
        if not (rough or cut):  # another polynomial would be no different
            break
        tolerance, keep_wide = tolerance / 8 if rough else tolerance, keep_wide or cut
    raise refusal(parts, reduced)


def _by_regression(reduced: Reduced, rng: Generator) -> Fitted | None:
    """First at points about the survey's peaks, and if need be again at the proposal's.

    None if it does not fit the likelihood well enough.
    """
    assert reduced.layout
    survey = survey_of(started_inside(reduced.target, reduced.target.start), frugal=True)
    exact, peaks = survey.density, survey.peaks(reduced.powers)
    regression = Regression(exact, reduced.layout, reduced.powers)
    shares = np.exp((peaks.log_masses - peaks.log_masses.max()) / 3)
    mixture, warped = Mixture(shares / shares.sum(), peaks.points, 1.3 * peaks.roots), Warped(exact)
    for tolerance in TOLERANCE / 6, TOLERANCE / 24:
        density, error = regression.fitted(mixture, warped, tolerance, rng)
        if not error < 2 * MAX_ERROR:
            break
        survey = survey._replace(density=density)
        proposal = fit_proposal(survey, reduced.powers, rng, _trials(reduced, MOST_TRIALS))
        fitted = Fitted(reduced, density, proposal, errors(reduced, survey, proposal, rng))
        if fitted.error < MAX_ERROR:
            return fitted
        if fitted.errors["interpolation"] < MAX_ERROR / 4:
            raise refusal(fitted.errors, reduced)
        mixture, warped = proposal.wide._replace(roots=1.2 * proposal.wide.roots), proposal.warped
    return None


def _directly(reduced: Reduced, rng: Generator) -> Fitted:
    survey = locate(reduced, rng)
    budget = _trials(reduced, PROPOSAL_WORK / reduced.cost)
    proposal = fit_proposal(survey, reduced.powers, rng, budget)
    fitted = Fitted(reduced, survey.density, proposal, errors(reduced, survey, proposal, rng))
    if not fitted.error < MAX_ERROR:
        raise refusal(fitted.errors, reduced)
    return fitted


def fit(reduced: Reduced, rng: Generator) -> Fitted:
    """It raises InputError, with the cause, if no way reaches MAX_ERROR."""
    if not reduced.interpolated:
        return _directly(reduced, rng)
    if reduced.target.structure.correlations:
        if fitted := _by_regression(reduced, rng):
            return fitted
        if reduced.cost > BEARABLE:
            raise refusal({"interpolation": 1.0}, reduced)
        return _directly(reduced.without_polynomials(), rng)
    known = _known_modes(reduced)
    if not known or reduced.cost > BEARABLE:
        return _with_polynomials(reduced, known, rng)
    if len(known.values) == 1 or reduced.cost > QUICK:
        with contextlib.suppress(InputError):
            return _with_polynomials(reduced, known, rng)
    return _directly(reduced.without_polynomials(), rng)
