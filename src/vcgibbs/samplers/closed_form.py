"""The closed-form time: a chain must reach the posterior's centre, and spread to its width.

The noise-free path gives the first. For the second: after k iterations from a point, the variance
in the slowest direction is short by a share ρ^(2k), which is a distance of φ(1) ρ^(2k). Both are
normal approximations for large K, with no fitted constant; neither is a theorem.
"""

import math
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import erf

from vcgibbs.model.data import Array
from vcgibbs.samplers.interface import Chain

ARRIVED = 1e-5  # a separation whose distance is below any that can be asked for
DECAY = 1e-4  # how far a nudge is followed: past the faster modes, and short of rounding error


def slowest_rate(kernel: Chain, horizon: int) -> float:
    """ρ, by power iteration: nudge every parameter off the centre, and watch the gap close."""
    gaps = kernel.nudged().separations(horizon)
    # A path that has arrived is followed no further, and the zeros after it are no gaps.
    gaps = np.trim_zeros(gaps[: 1 + np.count_nonzero(gaps > DECAY * gaps[0])], "b")
    tail = gaps[-max(2, len(gaps) // 4) :]
    return float((tail[-1] / tail[0]) ** (1 / (len(tail) - 1))) if len(tail) > 1 else 0.0


def time_to_spread(rate: float, epsilon: float) -> int | None:
    """The first k at which φ(1) ρ^(2k) is at most epsilon, if any."""
    if rate == 0:
        return 1
    if not rate < 1:
        return None
    return max(1, math.ceil(math.log(epsilon / NormalDist().pdf(1)) / (2 * math.log(rate))))


def normal_distance(separation: ArrayLike) -> Array:
    """2Φ(d/2) − 1, the distance between unit normal laws whose means are d apart."""
    return erf(np.divide(separation, math.sqrt(8)))


def time_to_arrive(kernel: Chain, epsilon: float, horizon: int) -> int | None:
    """The first iteration from which the path stays within epsilon, if any by the horizon."""
    late = np.flatnonzero(~(normal_distance(kernel.separations(horizon)) <= epsilon))
    time = 2 + int(late[-1]) if len(late) else 1
    return time if time <= horizon else None


def predicted_time(kernel: Chain, epsilon: float, horizon: int) -> int | None:
    """The later of the two times; None if either is past the horizon."""
    path = time_to_arrive(kernel, epsilon, horizon)
    spread = time_to_spread(slowest_rate(kernel, horizon), epsilon)
    return max(path, spread) if path and spread and spread <= horizon else None


def predicted_distances(kernel: Chain, iterations: int) -> Array:
    """For k = 1, 2, …: the larger of the two distances."""
    rate = min(slowest_rate(kernel, iterations), 1.0)
    narrow = NormalDist().pdf(1) * rate ** (2.0 * np.arange(1, iterations + 1))
    return np.maximum(normal_distance(kernel.separations(iterations)), narrow)
