"""The samplers that nine numbers can run, and their steps by their short names.

Those draw the effects once, at the end of an iteration. The distance of the whole chain is then
that of its three parameters, and a pair has met once those are equal.
"""

from collections.abc import Sequence

from vcgibbs.errors import InputError
from vcgibbs.samplers.named import SAMPLERS, Sampler, distinct_samplers, sampler_of
from vcgibbs.samplers.spelling import short_names, spelled
from vcgibbs.samplers.steps import ONE_WAY_OUTLINE, Step, moves_of_effects

_SHORT = {step: name for name, step in short_names(ONE_WAY_OUTLINE).items()}


def ends_with_effects(steps: Sequence[Step]) -> bool:
    """Are the effects drawn in the last step, and in no other?"""
    return moves_of_effects(steps) == (steps[-1],)


ONE_WAY_SAMPLERS = {
    name: sampler
    for name, sampler in distinct_samplers(ONE_WAY_OUTLINE).items()
    if ends_with_effects(sampler.steps)
}


def short_forms(steps: Sequence[Step]) -> tuple[str, ...]:
    """The names of the steps that draw a parameter."""
    names = [_SHORT.get(step) or spelled(ONE_WAY_OUTLINE, step) for step in steps]
    return tuple(name for name in names if name != "effects")


def one_way_sampler(name: str) -> Sampler:
    """One for the studies, which run on nine numbers alone. Its name has no brackets."""
    sampler = sampler_of(ONE_WAY_OUTLINE, name)
    if not ends_with_effects(sampler.steps):
        raise InputError(
            f"sampler {name}: here effects or mu_marginal must come last, and only there; "
            "burnin can measure any other order"
        )
    if name in SAMPLERS:
        return sampler
    return sampler_of(ONE_WAY_OUTLINE, "+".join(short_forms(sampler.steps)))
