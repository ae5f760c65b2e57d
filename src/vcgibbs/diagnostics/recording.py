"""What saving can do to right draws: round them, or put them out of order."""

import numpy as np

from vcgibbs.diagnostics.quantities import Law
from vcgibbs.model.data import Array

USUAL_DIGITS = 6  # what JAGS and Stan write; assumed of a variable that never moves
MOST_LAGS = 512


def _coarsest(values: Array, units: Array) -> int | None:
    """The first row of `units` of which all the values are whole multiples."""
    counts = values / units
    whole = (np.abs(counts - np.round(counts)) <= 1e-13 * np.abs(counts)) & (np.abs(counts) < 1e10)
    return next(iter(np.flatnonzero(whole.all(axis=1)).tolist()), None)


def _leading(values: Array) -> Array:
    return 10 ** np.floor(np.log10(np.abs(values) + 1e-300))


def _last_place(chains: Array, at: Array) -> Array:
    """Near the values `at`, the unit of the last digit with which these draws were written.

    They may have a fixed number of digits, a fixed number of decimals, or single precision.
    """
    seen = chains.ravel()[:: 1 + chains.size // 200]
    seen, found = seen[(seen != 0) & (np.abs(seen) < 1e38)], np.zeros_like(at)
    if not seen.size:
        return found
    moves = np.ptp(chains, axis=1).any()
    units = 10.0 ** -np.arange(1 if moves else USUAL_DIGITS - 1, 10)[:, None]
    if (row := _coarsest(seen, _leading(seen) * units)) is not None:
        found = _leading(at) * units[row]
        units = 10.0 ** -np.arange(10)[:, None]
        if moves and (row := _coarsest(seen, units)) is not None:
            found = np.maximum(found, units[row])
    # Large numbers in single precision have few decimals too, and are coarser than those show.
    if (seen.astype(np.float32) == seen).all():
        found = np.maximum(found, np.abs(at) * 2.0**-23)
    return found


@np.errstate(all="ignore")  # a variance of 0 has no precision
def rounding(law: Law, chains: Array) -> tuple[Array, float]:
    """Each draw moved towards the centre by its rounding error, and the most probability that the
    last digit covers. A variance may have been written as a standard deviation or a precision."""
    exact = np.exp(law.ordered) if law.quantity.is_log else law.ordered
    moved, covered = chains, 0.0
    for power in (1, 0.5, -1) if law.quantity.is_log else (1,):
        written, points = chains**power, np.sort(exact**power)
        halves = _last_place(written, points) / 2
        if not halves.any():
            continue
        # Digits cannot excuse draws that are more than a digit away.
        near = points[0] - 2 * halves[0] <= np.median(written) <= points[-1] + 2 * halves[-1]
        inside = np.searchsorted(points, points + halves) - np.searchsorted(points, points - halves)
        share = max(0, inside.max() - 1) / len(points)
        if near and share >= covered:
            half = _last_place(written, written) / 2
            inward = written + np.clip(np.median(points) - written, -half, half)
            moved, covered = inward ** (1 / power), share
    return moved, covered


def shows_order(law: Law, rows: Array) -> bool:
    """Are unnumbered rows plainly one chain in order: is a row most like the next one?

    Shuffled rows are not, nor are those of several chains in turn, nor are independent draws.
    """
    ranks = law.below(rows) - law.below(rows).mean()
    lags = range(1, min(MOST_LAGS, len(rows) // 4) + 1)
    if not lags:
        return False
    jumps = np.array([np.mean(np.square(ranks[k:] - ranks[:-k])) for k in lags])
    noise = 2 * ranks.var() * 4 / np.sqrt(len(rows))  # four standard errors of a jump
    return bool(jumps[0] < 2 * ranks.var() - noise and jumps[0] <= jumps.min() * 1.2)
