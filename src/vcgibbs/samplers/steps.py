"""The steps of which samplers are made, for any model. `spelling` has their names.

Factors and coefficients go by their positions in the formula. So do variances: each factor's, and
then the residual one. Each random term counts as a factor, and if it has several columns its
variance is their covariance matrix.
"""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from vcgibbs.model.parameters import INTERCEPT, ONE, ONE_WAY, Parameter, parameters_of


class Step(NamedTuple):
    """One draw from a conditional law. The functions below make each kind.

    Attributes:
        kind: `variance`, `auxiliary` and `scale` draw the variance of the one factor, or with no
            factor the residual one. The others are *moves*: they draw the coefficients that are
            listed, and the effects of the factors that are listed, from a normal law.
        against: In a slide, the factor whose effects make up for the change.
    """

    kind: Literal["variance", "auxiliary", "scale", "plain", "centred", "slide"]
    coefficients: tuple[int, ...] = ()
    factors: tuple[int, ...] = ()
    against: int | None = None

    @property
    def is_move(self) -> bool:
        return self.kind in ("plain", "centred", "slide")


def between(factor: int) -> Step:
    """A factor's variance, given its effects."""
    return Step("variance", factors=(factor,))


def within() -> Step:
    """The residual variance, given the fitted values."""
    return Step("variance")


def through_auxiliary(variance: Step) -> Step:
    """Either of those under a half-t prior, just after Huang and Wand's auxiliary variable."""
    return variance._replace(kind="auxiliary")


def scale(factor: int) -> Step:
    """A factor's variance, with its effects held in units of their standard deviation."""
    return Step("scale", factors=(factor,))


def block(coefficients: Iterable[int], factors: Iterable[int]) -> Step:
    """These coefficients and these factors' effects jointly, with all else held."""
    return Step("plain", tuple(coefficients), tuple(factors))


def coefficient(position: int) -> Step:
    return block([position], [])


def effects(factor: int) -> Step:
    return block([], [factor])


def centred(position: int) -> Step:
    """A coefficient, while the intercept moves so as to hold the fit at the covariate's mean."""
    return Step("centred", (position,))


def slide(moved: Step, against: int) -> Step:
    """Coefficients or a factor's effects, while the effects of `against` hold every fitted value.

    This is hierarchical centring. In each level of `against`, its columns must span what is moved.
    """
    return moved._replace(kind="slide", against=against)


class Outline(NamedTuple):
    """All that the steps need to know of a model.

    Attributes:
        factors, coefficients: Their names. An intercept comes first.
        slides: All those that exist, of one coefficient or one factor.
        known_errors: If so, there is no residual variance to draw.
        alias: Another name for a single factor, such as that of its column.
        terms: Each one's grouping factor and columns, unless all are lone intercepts.
    """

    factors: tuple[str, ...]
    coefficients: tuple[str, ...]
    slides: tuple[Step, ...]
    known_errors: bool = False
    alias: str = ""
    terms: tuple[tuple[str, tuple[str, ...]], ...] = ()

    @property
    def columns(self) -> list[tuple[str, ...]]:
        """Of each term."""
        return [columns for _, columns in self.terms] or [(ONE,)] * len(self.factors)

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        groupings = [name for name, _ in self.terms] or self.factors
        return parameters_of(groupings, self.coefficients, not self.known_errors, self.columns)

    @property
    def has_intercept(self) -> bool:
        return INTERCEPT in self.coefficients

    @property
    def is_one_way(self) -> bool:
        """Has it one factor, and no coefficient or column but the intercept?"""
        return self.columns == [(ONE,)] and self.coefficients == (INTERCEPT,)

    @property
    def every_coefficient(self) -> range:
        return range(len(self.coefficients))

    @property
    def every_factor(self) -> range:
        return range(len(self.factors))

    @property
    def parents_first(self) -> list[int]:
        """The factors in the formula's order, except that each comes before those nested in it."""
        order: list[int] = []
        waiting = list(self.every_factor)
        while waiting:
            first = next(f for f in waiting if not any(self.is_nested(f, x) for x in waiting))
            order.append(first)
            waiting.remove(first)
        return order

    def is_nested(self, child: int, parent: int) -> bool:
        return slide(effects(parent), against=child) in self.slides

    def spanned_by(self, factor: int) -> list[int]:
        """The coefficients that can slide against it."""
        return [j for j in self.every_coefficient if slide(coefficient(j), factor) in self.slides]


ONE_WAY_OUTLINE = Outline((ONE_WAY[0].term,), (INTERCEPT,), (slide(coefficient(0), against=0),))


def variance_of(outline: Outline, step: Step) -> int:
    """The position of the variance that a step draws, if it is not a move."""
    return step.factors[0] if step.factors else len(outline.factors)


def _variances_read(outline: Outline, step: Step) -> set[int]:
    """Those on which a step's law depends."""
    residual = len(outline.factors)
    if step.kind == "variance":
        return set()
    if step.kind == "auxiliary":
        return {variance_of(outline, step)}
    if step.against is not None:  # no fitted value changes, so the data have no say
        return {*step.factors, step.against}
    return {*step.factors, residual}


def read_before_drawn(outline: Outline, steps: Sequence[Step]) -> tuple[Step, ...]:
    """Plain draws of the variances that these steps read before they have drawn them."""
    drawn: set[int] = set()
    needed: set[int] = set()
    for step in steps:
        needed |= _variances_read(outline, step) - drawn
        if not step.is_move:
            drawn.add(variance_of(outline, step))
    plain = [*map(between, outline.every_factor), within()]
    return tuple(plain[v] for v in sorted(needed & drawn))


def moves_of_effects(steps: Sequence[Step]) -> tuple[Step, ...]:
    """The moves that draw some factor's effects, with any coefficients that are in their block."""
    return tuple(step for step in steps if step.is_move and step.factors)


def never_drawn(outline: Outline, steps: Sequence[Step]) -> list[Step]:
    """A plain step for each variance, coefficient and factor that none of these steps draws."""
    drawn: set[Step] = set()
    for step in steps:
        if step.is_move:
            drawn.update(map(coefficient, step.coefficients), map(effects, step.factors))
        else:
            drawn.add(step._replace(kind="variance"))
    needed = list(map(between, outline.every_factor))
    if not outline.known_errors:
        needed.append(within())
    needed += [*map(coefficient, outline.every_coefficient), *map(effects, outline.every_factor)]
    return [step for step in needed if step not in drawn]
