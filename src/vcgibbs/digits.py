"""How many digits some draws were saved with, as far as their values show."""

import numpy as np

from vcgibbs.model.data import Array

USUAL_DIGITS = 6  # what JAGS and Stan write; assumed of a variable that never moves


def _coarsest(values: Array, units: Array) -> int | None:
    """The first row of `units` of which all the values are whole multiples."""
    counts = values / units
    whole = (np.abs(counts - np.round(counts)) <= 1e-13 * np.abs(counts)) & (np.abs(counts) < 1e10)
    return next(iter(np.flatnonzero(whole.all(axis=1)).tolist()), None)


def _leading(values: Array) -> Array:
    return 10 ** np.floor(np.log10(np.abs(values) + 1e-300))


def last_place(chains: Array, at: Array) -> Array:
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
