"""A `scale` step under a vague inverse gamma prior, such as that of BUGS, when groups are few.

The prior of σ is then nearly 1/σ down to a floor, so the law has a spike near 0 beside the normal
likelihood's mode. Below a cut, propose from that 1/σ; above it, from the likelihood.
"""

import math

from numpy.random import Generator

from vcgibbs.compiled import routine
from vcgibbs.model.prior import VarianceLaw
from vcgibbs.samplers.variances.staircase import draw_by_staircase


@routine
def draw_with_spike(law: VarianceLaw, rng: Generator) -> float:
    """The variance. A law that these proposals would not fit is left to the staircase."""
    if not (law.scale > 0 and law.quadratic > 0 and 0 <= law.shape <= 0.5):
        return draw_by_staircase(law, rng)
    # From here σ is in units of the likelihood's standard deviation.
    unit = 1 / math.sqrt(2 * law.quadratic)
    mean, floor = -law.linear * unit, math.sqrt(law.scale) / unit
    cut = max(mean / 2, 1.0)
    span = math.log(cut / floor)
    if not (-2 <= mean <= 100 and span > 1 and law.shape * span < 0.4):
        return draw_by_staircase(law, rng)
    # Up to a constant, the prior is at most 1/σ held between the floor and the cut.
    likeliest = -((min(max(mean, 0.0), cut) - mean) ** 2) / 2  # of any σ below the cut
    below, above = (1 + span) * math.exp(likeliest), math.sqrt(math.tau) / cut
    while True:
        if (below + above) * rng.random() < below:
            place = (1 + span) * rng.random()
            sd = floor * (place if place < 1 else math.exp(place - 1))
            gain = -((sd - mean) ** 2) / 2 - likeliest
        else:
            sd, gain = mean + rng.standard_normal(), 0.0
            if sd <= cut:
                continue
        gain -= 2 * law.shape * math.log(sd / floor) + (floor / sd) ** 2
        if min(max(sd, floor), cut) / sd * math.exp(gain) >= rng.random():
            return (sd * unit) ** 2
