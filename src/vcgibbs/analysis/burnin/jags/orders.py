"""The chains that JAGS 4.3 runs on a model that its user has written.

Without its glm module JAGS draws each node from its conditional law, if that is conjugate. It takes
the effects first, each factor before those in its prior mean, and otherwise follows the order of
the model file's lines.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations, product

from vcgibbs.model.design import CoefficientLaw, Law
from vcgibbs.model.prior import VarianceLaw, is_inverse_gamma
from vcgibbs.samplers.interface import Chain, Engine
from vcgibbs.samplers.spelling import short_names, spelled
from vcgibbs.samplers.steps import Step, moves_of_effects

MOST_ORDERS = 12  # of a form's lines that are measured; with more, no answer holds for them all


def is_textbook(law: Law) -> bool:
    """A proper gamma or normal prior: one that people write, and JAGS finds conjugate."""
    if isinstance(law, CoefficientLaw):
        return math.isinf(law.freedom) and math.isfinite(law.variance) and not law.centred
    return isinstance(law, VarianceLaw) and is_inverse_gamma(law) and min(law.shape, law.scale) > 0


def _orders_of_effects(moves: Sequence[Step]) -> Iterator[tuple[Step, ...]]:
    for order in permutations(moves):
        factors = [step.factors[0] for step in order]
        if all(step.against in (None, *factors[:i]) for i, step in enumerate(order)):
            yield order


def _in_one_sweep(orders: Sequence[Sequence[Step]]) -> list[Step]:
    """Steps that commute, with the moves kept together so that pairs meet sooner."""
    before: list[Step] = []
    variances: list[Step] = []
    after: list[Step] = []
    for steps in orders:
        at = next((i for i, step in enumerate(steps) if not step.is_move), len(steps))
        before += steps[:at]
        variances += steps[at : at + 1]
        after += steps[at + 1 :]
    return before + variances + after


def _orders(steps: Sequence[Step]) -> list[list[Step]]:
    """Each different chain that the order of the lines can give; none if there are too many.

    A parameter's step reads either the prior of one factor's effects or the rows. Steps that read
    different ones commute, so only the order among those that read the same one matters.
    """
    moves, by_reading = moves_of_effects(steps), defaultdict(list)
    for step in steps:
        if step not in moves:
            by_reading[step.factors[0] if step.factors else step.against].append(step)
    of_effects = list(_orders_of_effects(moves))
    count = len(of_effects) * math.prod(math.factorial(len(x)) for x in by_reading.values())
    if count > MOST_ORDERS:
        return []
    sweeps = map(_in_one_sweep, product(*map(permutations, by_reading.values())))
    if len(moves) == 1:  # a start by parameters takes this step before its first iteration
        return list(sweeps)
    return [[*effects, *sweep] for sweep in sweeps for effects in of_effects]


def in_every_order(engine: Engine, form: str, initial: Mapping[str, float]) -> dict[str, Chain]:
    """By their steps: JAGS's chains from these parameters, with no initial effects given."""
    outline = engine.outline
    short = {step: name for name, step in short_names(outline).items()}
    # JAGS starts each effect at its prior mean. With one factor it draws them before it reads them.
    start = initial if len(outline.factors) == 1 else {**initial, "effects": 0}
    names = [
        "+".join(short.get(step) or spelled(outline, step) for step in order)
        for order in _orders(engine.sampler(form).steps)
    ]
    return {name: engine.chain(name, start) for name in names}
