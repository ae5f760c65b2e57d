"""The steps of which samplers are made, how they are spelled, and the six named samplers."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from vcgibbs.errors import InputError
from vcgibbs.model.parameters import INTERCEPT

MOST_STEPS = 1000
SAMPLERS = {
    "three_block": "each effect written about its parent, as in theta ~ N(mu)",
    "two_block": "all coefficients and effects drawn as one block",
    "mu_plus_b": "y ~ N(mu + b[g] + ...), b ~ N(0)",
    "by_factor": "the coefficients drawn as a block with each factor in turn",
    "non_centred": "y ~ N(mu + sd * z[g] + ...), z ~ N(0, 1)",
    "interweaved": "centred and non-centred in turn",
}


class Step(NamedTuple):
    """One draw from a conditional law.

    Attributes:
        kind: `variance`, `auxiliary` and `scale` draw the variance of the one factor, or with no
            factor the residual one. The rest move locations. `plain` draws the coefficients and
            effects that are listed. `centred` keeps the fit at the covariate's mean, and `slide`
            keeps every fitted value, by moving the effects of the factor `against`.
        coefficients: Positions among the coefficients.
        factors: Positions among the factors.
    """

    kind: Literal["variance", "auxiliary", "scale", "plain", "centred", "slide"]
    coefficients: tuple[int, ...] = ()
    factors: tuple[int, ...] = ()
    against: int | None = None

    @property
    def is_move(self) -> bool:
        return self.kind in ("plain", "centred", "slide")


class Terms(NamedTuple):
    """What the steps need to know of a design. Its `slides` are all those that exist."""

    factors: tuple[str, ...]
    coefficients: tuple[str, ...]
    known_errors: bool
    slides: tuple[Step, ...]

    @property
    def has_intercept(self) -> bool:
        return INTERCEPT in self.coefficients

    @property
    def order(self) -> list[int]:
        """The factors in the formula's order, except that a parent comes before its children."""
        parents = [
            {s.factors[0] for s in self.slides if s.factors and s.against == f}
            for f in range(len(self.factors))
        ]
        order: list[int] = []
        while waiting := [f for f in range(len(self.factors)) if f not in order]:
            order.append(next(f for f in waiting if parents[f] <= set(order)))
        return order


def named_steps(terms: Terms, name: str) -> tuple[Step, ...]:
    """One iteration of a sampler in SAMPLERS."""
    order, every = terms.order, tuple(range(len(terms.coefficients)))
    within = [] if terms.known_errors else [Step("variance")]
    variances = [*(Step("variance", factors=(f,)) for f in order), *within]
    singly = [Step("plain", (j,)) for j in every]
    scales, effects = ([Step(kind, factors=(f,)) for f in order] for kind in ("scale", "plain"))
    if name == "non_centred":
        return (*within, *singly, *scales, *effects)
    if name == "mu_plus_b":
        return (*variances, *singly, *effects)
    if name == "by_factor":
        return (*variances, *(Step("plain", every, (f,)) for f in order))
    if name == "two_block":
        return (*variances, Step("plain", every, tuple(range(len(order)))))
    if name == "interweaved":
        parents = [(), *((f,) for f in order)]
        slides = sorted(
            terms.slides, key=lambda s: (parents.index(s.factors), order.index(s.against or 0))
        )
        return (*variances, *slides, Step("plain", every), *scales, *effects)
    if terms.has_intercept:
        singly[0] = Step("slide", (0,), against=order[0])
    for i, f in enumerate(order):
        slides = [Step("slide", factors=(f,), against=child) for child in order]
        effects[i] = next((each for each in slides if each in terms.slides), effects[i])
    return (*variances, *singly, *effects)


def spelled(terms: Terms, step: Step) -> str:
    """The step as a user writes it."""
    factors = [terms.factors[f] for f in step.factors]
    coefficients = [terms.coefficients[j] for j in step.coefficients]
    if step.kind in ("variance", "auxiliary"):
        suffix = "_auxiliary" * (step.kind == "auxiliary")
        return f"between{suffix}[{factors[0]}]" if factors else f"within{suffix}"
    if step.kind == "scale":
        return f"scale[{factors[0]}]"
    if step.kind == "centred":
        return "centred" + coefficients[0].removeprefix("beta")
    if step.against is not None:
        return f"slide[{(factors + coefficients)[0]}>{terms.factors[step.against]}]"
    if len(factors + coefficients) == 1:
        return f"effects[{factors[0]}]" if factors else _alone(coefficients[0])
    if coefficients and len(factors) == len(terms.factors) > 1:
        return "block[all]"
    return f"block[{','.join(['beta'] * bool(coefficients) + factors)}]"


def _alone(coefficient: str) -> str:
    return "shift" if coefficient == INTERCEPT else coefficient


def _single_steps(terms: Terms) -> Iterator[Step]:
    """All but the blocks."""
    for kind, f in itertools.product(
        ("variance", "auxiliary", "scale", "plain"), range(len(terms.factors))
    ):
        yield Step(kind, factors=(f,))  # type: ignore[arg-type]
    if not terms.known_errors:
        yield from (Step("variance"), Step("auxiliary"))
    yield from (Step("plain", (j,)) for j in range(len(terms.coefficients)))
    if terms.has_intercept:
        yield from (Step("centred", (j,)) for j in range(1, len(terms.coefficients)))
    yield from terms.slides


def _split(text: str, separator: str, is_known: Callable[[str], object]) -> tuple[list[str], str]:
    """The known pieces, and what is left over. A name may itself hold the separator."""
    found, pending = [], []
    for piece in text.split(separator):
        pending.append(piece)
        if is_known(candidate := separator.join(pending).strip()):
            found.append(candidate)
            pending = []
    return found, separator.join(pending) or separator * len(pending)


def _block(terms: Terms, text: str) -> Step | None:
    if not (text.startswith("block[") and text.endswith("]")):
        return None
    inside = text.removeprefix("block[")[:-1]
    names, left = _split(inside, ",", {"beta", "all", *terms.factors}.__contains__)
    coefficients = range(len(terms.coefficients)) if {"beta", "all"} & set(names) else ()
    factors = [f for f, name in enumerate(terms.factors) if {name, "all"} & set(names)]
    return None if left else Step("plain", tuple(coefficients), tuple(factors))


def steps_of(terms: Terms, sampler: str) -> tuple[Step, ...]:
    """A named sampler, or steps joined by +, as in effects[a]+shift+between[a]+within."""
    if sampler in SAMPLERS:
        return named_steps(terms, sampler)
    known = {spelled(terms, step): step for step in _single_steps(terms)}
    names, left = _split(str(sampler), "+", lambda text: text in known or _block(terms, text))
    if left:
        raise InputError(
            f"unknown sampler or step {left.split('+')[0].strip()!r}; choose from "
            f"{', '.join(SAMPLERS)}, or join steps by + from {', '.join(known)}, and blocks "
            f"such as block[beta], block[beta,{terms.factors[0]}] and block[all]"
        )
    if len(names) > MOST_STEPS:
        raise InputError(f"a sampler may have at most {MOST_STEPS} steps")
    steps = tuple(filter(None, (known.get(name) or _block(terms, name) for name in names)))
    if missing := _missing(terms, steps):
        needed = spelled(terms, missing[0])
        raise InputError(f"sampler {sampler} is not complete; it needs a step such as {needed}")
    return steps


def _missing(terms: Terms, steps: Sequence[Step]) -> list[Step]:
    """The plain steps for what none of these draws."""
    drawn = {Step("variance", factors=s.factors) for s in steps if not s.is_move}
    for step in filter(lambda s: s.is_move, steps):
        drawn |= {Step("plain", (j,)) for j in step.coefficients}
        drawn |= {Step("plain", factors=(f,)) for f in step.factors}
    return [step for step in named_steps(terms, "mu_plus_b") if step not in drawn]


def moving_effects(steps: Sequence[Step]) -> tuple[Step, ...]:
    """The moves that draw some factor's effects, with any coefficients that are in their block."""
    return tuple(step for step in steps if step.is_move and step.factors)
