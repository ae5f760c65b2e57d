"""The named samplers, for any model. A new one is a function here, and an entry in SAMPLERS.

Each function gives the steps of one iteration, and its docstring spells them out for the nested
design y ~ x + (1|a/b), in which x varies within the levels of a:b. Each step draws one
thing given all that it does not change:

    between[a], within   a's variance given its effects; the residual variance
    shift, beta[x]       the intercept mu; the coefficient of x
    effects[a]           a's effects
    block[beta,a]        the coefficients, mu among them, jointly with a's effects
    slide[p>q]           p, while q's effects make up for it, so that the sum p + q is held
    scale[a]             a's sd with its effects in proportion, so that their ratio is held
"""

from collections.abc import Callable
from typing import NamedTuple

from vcgibbs.errors import InputError
from vcgibbs.model.parameters import ONE
from vcgibbs.samplers.spelling import read_steps, spelled
from vcgibbs.samplers.steps import (
    Outline,
    Step,
    between,
    block,
    coefficient,
    effects,
    never_drawn,
    scale,
    slide,
    within,
)

MOST_STEPS = 1000


def _residual_variance(model: Outline) -> list[Step]:
    return [] if model.known_errors else [within()]


def _variances(model: Outline) -> list[Step]:
    return [*map(between, model.parents_first), *_residual_variance(model)]


def three_block(model: Outline) -> list[Step]:
    """Hierarchical centring: each term is drawn with the groups' means below it held.

    The intercept slides against the first factor, and each factor against the first one that is
    nested in it. If the first has slopes, all the coefficients that it spans slide as one block.
    All else is drawn plainly. With one factor this is Rosenthal's sampler.

        between[a] + between[a:b] + within + slide[mu>a] + beta[x] + slide[a>a:b] + effects[a:b]
    """
    steps, factors = _variances(model), model.parents_first
    sliding = [0] if model.has_intercept else []
    if model.columns[factors[0]] != (ONE,):
        sliding = model.spanned_by(factors[0])
    if sliding:
        steps.append(slide(block(sliding, []), against=factors[0]))
    steps += [coefficient(j) for j in model.every_coefficient if j not in sliding]
    for parent in factors:
        children = [f for f in factors if model.is_nested(f, parent)]
        if children:
            steps.append(slide(effects(parent), against=children[0]))
        else:
            steps.append(effects(parent))
    return steps


def two_block(model: Outline) -> list[Step]:
    """The variances, and then all else jointly.

    between[a] + between[a:b] + within + block[all]
    """
    return [*_variances(model), block(model.every_coefficient, model.every_factor)]


def mu_plus_b(model: Outline) -> list[Step]:
    """Each term of the sum in turn, with the others held.

    between[a] + between[a:b] + within + shift + beta[x] + effects[a] + effects[a:b]
    """
    return [
        *_variances(model),
        *map(coefficient, model.every_coefficient),
        *map(effects, model.parents_first),
    ]


def by_factor(model: Outline) -> list[Step]:
    """The collapsed sampler of Papaspiliopoulos, Roberts and Zanella.

    between[a] + between[a:b] + within + block[beta,a] + block[beta,a:b]
    """
    blocks = [block(model.every_coefficient, [f]) for f in model.parents_first]
    return [*_variances(model), *blocks]


def non_centred(model: Outline) -> list[Step]:
    """As `mu_plus_b`, with each factor's effects written as its sd times standard normals.

    within + shift + beta[x] + scale[a] + scale[a:b] + effects[a] + effects[a:b]
    """
    return [
        *_residual_variance(model),
        *map(coefficient, model.every_coefficient),
        *map(scale, model.parents_first),
        *map(effects, model.parents_first),
    ]


def interweaved(model: Outline) -> list[Step]:
    """Yu and Meng's interweaving: every centred step that exists, then the non-centred ones.

    A covariate slides too, against any factor within whose levels it is constant.

        between[a] + between[a:b] + within + slide[mu>a] + slide[mu>a:b] + slide[a>a:b]
        + block[beta] + scale[a] + scale[a:b] + effects[a] + effects[a:b]
    """
    factors = model.parents_first
    slides = [slide(coefficient(j), against=f) for f in factors for j in model.every_coefficient]
    slides += [slide(effects(parent), against=f) for parent in factors for f in factors]
    return [
        *_variances(model),
        *(step for step in slides if step in model.slides),
        block(model.every_coefficient, []),
        *map(scale, factors),
        *map(effects, factors),
    ]


class Named(NamedTuple):
    """A sampler's steps, and its model as a user of BUGS would write it."""

    steps: Callable[[Outline], list[Step]]
    written: str
    written_one_way: str = ""  # if one factor and an intercept let it be said more simply


SAMPLERS = {
    "three_block": Named(
        three_block,
        "each effect written about its parent, as in theta ~ N(mu)",
        "y ~ N(theta[g]), theta ~ N(mu)",
    ),
    "two_block": Named(
        two_block,
        "all coefficients and effects drawn as one block",
        "mu and theta drawn as one block",
    ),
    "mu_plus_b": Named(mu_plus_b, "y ~ N(mu + b[g] + ...), b ~ N(0)", "y ~ N(mu + b[g]), b ~ N(0)"),
    "by_factor": Named(
        by_factor,
        "the coefficients drawn as a block with each factor in turn",
        "mu and theta drawn as one block",
    ),
    "non_centred": Named(
        non_centred,
        "y ~ N(mu + sd * z[g] + ...), z ~ N(0, 1)",
        "y ~ N(mu + sd * z[g]), z ~ N(0, 1)",
    ),
    "interweaved": Named(interweaved, "centred and non-centred in turn"),
}


class Sampler(NamedTuple):
    """A Gibbs sampler for one model."""

    name: str
    written: str
    steps: tuple[Step, ...]


def check_name(sampler: object) -> str:
    """Refuse what is not text."""
    if not isinstance(sampler, str):
        raise InputError(
            "a sampler is a name, or steps joined by +; to test a function of your own, see "
            "docs/audit.md#testing-a-sampler-of-your-own"
        )
    return sampler


def _spelled_out(model: Outline, text: str) -> Sampler:
    try:
        names, steps = zip(*read_steps(model, text), strict=True)
    except InputError as error:
        raise InputError(f"{error}; the named samplers are {', '.join(SAMPLERS)}") from None
    if len(steps) > MOST_STEPS:
        raise InputError(f"a sampler may have at most {MOST_STEPS} steps")
    if len(model.factors) == 1 and effects(0) in never_drawn(model, steps):
        steps = (*steps, effects(0))
    if missing := never_drawn(model, steps):
        needed = spelled(model, missing[0])
        raise InputError(f"sampler {text} is not complete; it needs a step such as {needed}")
    return Sampler("+".join(names), "the steps " + ", ".join(names), steps)


def sampler_of(model: Outline, name: str) -> Sampler:
    """A named sampler, or steps joined by +, as in mu+between+within.

    With one factor, its effects are drawn last unless some step draws them.
    """
    if check_name(name) not in SAMPLERS:
        return _spelled_out(model, name)
    named = SAMPLERS[name]
    written = named.written
    if model.is_one_way and named.written_one_way:
        written = named.written_one_way
    return Sampler(name, written, tuple(named.steps(model)))


def distinct_samplers(model: Outline) -> dict[str, Sampler]:
    """The named samplers, less any that takes the same steps on this model as an earlier one."""
    by_steps: dict[tuple[Step, ...], Sampler] = {}
    for name in SAMPLERS:
        sampler = sampler_of(model, name)
        by_steps.setdefault(sampler.steps, sampler)
    return {sampler.name: sampler for sampler in by_steps.values()}
