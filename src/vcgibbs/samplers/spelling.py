"""The names of the steps, as users write them. docs/samplers.md has the table."""

from collections.abc import Callable, Iterator

from vcgibbs.errors import InputError
from vcgibbs.model.parameters import INTERCEPT
from vcgibbs.samplers.steps import (
    Outline,
    Step,
    between,
    block,
    centred,
    coefficient,
    effects,
    scale,
    slide,
    through_auxiliary,
    within,
)


def spelled(outline: Outline, step: Step) -> str:
    """A step's name in full."""
    factors = [outline.factors[f] for f in step.factors]
    coefficients = [outline.coefficients[j] for j in step.coefficients]
    if step.kind == "variance":
        return f"between[{factors[0]}]" if factors else "within"
    if step.kind == "auxiliary":
        return f"between_auxiliary[{factors[0]}]" if factors else "within_auxiliary"
    if step.kind == "scale":
        return f"scale[{factors[0]}]"
    if step.kind == "centred":
        return "centred" + coefficients[0].removeprefix("beta")
    if step.against is not None:
        return f"slide[{','.join(coefficients + factors)}>{outline.factors[step.against]}]"
    if not factors and len(coefficients) == 1:
        return "shift" if coefficients == [INTERCEPT] else coefficients[0]
    if not coefficients:
        return f"effects[{factors[0]}]" if len(factors) == 1 else f"block[{','.join(factors)}]"
    if len(factors) == len(outline.factors) > 1:
        return "block[all]"
    return f"block[{','.join(['beta', *factors])}]"


def short_names(outline: Outline) -> dict[str, Step]:
    """The one-way model's names, as far as each has just one meaning in this model."""
    names = {}
    if len(outline.factors) == 1:
        names["between"] = between(0)
        names["between_auxiliary"] = through_auxiliary(between(0))
        names["scale"] = scale(0)
        names["effects"] = effects(0)
        if outline.has_intercept and 0 in outline.spanned_by(0):
            names["mu"] = slide(coefficient(0), against=0)
    if outline.coefficients == (INTERCEPT,):
        names["mu_marginal"] = block([0], outline.every_factor)
    return names


def _all_but_blocks(outline: Outline) -> Iterator[Step]:
    for f in outline.every_factor:
        yield from (between(f), through_auxiliary(between(f)), scale(f), effects(f))
    if not outline.known_errors:
        yield from (within(), through_auxiliary(within()))
    yield from map(coefficient, outline.every_coefficient)
    if outline.has_intercept:
        yield from map(centred, outline.every_coefficient[1:])
    yield from outline.slides


def _full_names(outline: Outline) -> dict[str, Step]:
    return {spelled(outline, step): step for step in _all_but_blocks(outline)}


def _split(
    text: str, separator: str, is_known: Callable[[str], object]
) -> tuple[list[str], str | None]:
    """The known names, and the first piece that begins none. A name may hold the separator."""
    names, pending = [], []
    for piece in text.split(separator):
        pending.append(piece)
        name = separator.join(pending).strip()
        if is_known(name):
            names.append(name)
            pending = []
    return names, pending[0].strip() if pending else None


def _read_block(outline: Outline, name: str) -> Step | None:
    if not (name.startswith("block[") and name.endswith("]")):
        return None
    positions = {outline.alias: 0} if outline.alias else {}
    positions |= {factor: f for f, factor in enumerate(outline.factors)}
    inside = name.removeprefix("block[").removesuffix("]")
    listed, unknown = _split(inside, ",", lambda x: x in ("beta", "all", *positions))
    if unknown is not None:
        return None
    if "all" in listed:
        return block(outline.every_coefficient, outline.every_factor)
    coefficients = outline.every_coefficient if "beta" in listed else ()
    return block(coefficients, sorted({positions[x] for x in listed if x in positions}))


def _read_slide(outline: Outline, name: str) -> Step | None:
    """One of several coefficients."""
    for f, factor in [*enumerate(outline.factors), (0, outline.alias)]:
        if factor and name.startswith("slide[") and name.endswith(f">{factor}]"):
            positions = {outline.coefficients[j]: j for j in outline.spanned_by(f)}
            inside = name.removeprefix("slide[").removesuffix(f">{factor}]")
            listed, unknown = _split(inside, ",", positions.__contains__)
            if unknown is None:
                return slide(block(sorted({positions[x] for x in listed}), []), against=f)
    return None


def read_steps(outline: Outline, text: str) -> list[tuple[str, Step]]:
    """Each of these steps, which are joined by +, with its name as it was written."""
    called = outline._replace(factors=(outline.alias,)) if outline.alias else outline
    offered = short_names(outline) | _full_names(called)
    known = _full_names(outline) | offered

    def step_of(name: str) -> Step | None:
        return known.get(name) or _read_block(outline, name) or _read_slide(outline, name)

    names, unknown = _split(text, "+", step_of)
    if unknown is not None:
        raise InputError(
            f"unknown sampler or step {unknown!r}; this model's steps, to be joined by +, are "
            f"{', '.join(offered)}, and blocks such as block[beta], "
            f"block[beta,{called.factors[0]}] and block[all]"
        )
    return [(name, step) for name in names if (step := step_of(name))]
