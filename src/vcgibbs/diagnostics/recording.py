"""What saving can do to right draws: round them, or put them out of order."""

import numpy as np

from vcgibbs.diagnostics.quantities import Law, least_eigenvalue
from vcgibbs.digits import last_place
from vcgibbs.model.data import Array

MOST_LAGS = 512


@np.errstate(all="ignore")  # a variance of 0 has no precision
def rounding(law: Law, chains: Array) -> tuple[Array, float]:
    """Each draw moved towards the centre by its rounding error, and the most probability that the
    last digit covers. A variance may have been written as a standard deviation or a precision."""
    exact = law.quantity.as_drawn(law.ordered)
    moved, covered = chains, 0.0
    for power in (1, 0.5, -1) if law.quantity.is_log else (1,):
        written, points = chains**power, np.sort(exact**power)
        halves = last_place(written, points) / 2
        if not halves.any():
            continue
        # Digits cannot excuse draws that are more than a digit away.
        near = points[0] - 2 * halves[0] <= np.median(written) <= points[-1] + 2 * halves[-1]
        inside = np.searchsorted(points, points + halves) - np.searchsorted(points, points - halves)
        share = max(0, inside.max() - 1) / len(points)
        if near and share >= covered:
            half = last_place(written, written) / 2
            inward = written + np.clip(np.median(points) - written, -half, half)
            moved, covered = inward ** (1 / power), share
    return moved, covered


def _covered(points: Array, values: Array, blur: Array) -> float:
    """The mean probability within the blur of a value, by these sorted exact draws."""
    inside = np.searchsorted(points, values + blur) - np.searchsorted(points, values - blur)
    return max(0, inside.mean() - 1) / len(points)


def blurring(law: Law, chains: Array, blur: Array) -> tuple[Array, float]:
    """The same, for a parameter that was worked out from rounded ones, to within `blur`."""
    points = law.quantity.as_drawn(law.ordered)
    inward = chains + np.clip(np.median(points) - chains, -blur, blur)
    return inward, _covered(points, chains, blur)


def definite(law: Law, correlations: Array, reach: Array) -> tuple[Array, float]:
    """The same, for all the correlations of a term, which rounding can make impossible together.

    `law` is that of their matrix's least eigenvalue, which may have moved by `reach`.
    """
    least, points = least_eigenvalue(correlations), law.quantity.as_drawn(law.ordered)
    shrinkage = np.where(np.abs(least) < reach, reach - least, 0).clip(0, 1)
    return correlations * (1 - shrinkage[..., None]), _covered(points, least, reach)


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
