"""What in a formula's design holds a sampler back, and what each remedy is measured to gain.

A sampler is as slow as its worst trouble, so a remedy may show no gain until the others are
applied. Each is therefore judged by leaving it out of a sampler that has them all.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from vcgibbs.analysis.burnin.budget import REMEDY, Settings, Task
from vcgibbs.analysis.burnin.measuring import Needed, measure_all, needed
from vcgibbs.analysis.text import printable
from vcgibbs.model.data import Array
from vcgibbs.model.design import Design, is_constant_within, is_nested
from vcgibbs.model.parameters import ONE, Parameter
from vcgibbs.samplers.interface import Engine
from vcgibbs.samplers.spelling import spelled
from vcgibbs.wording import listed

OFF_CENTRE = 0.7  # a covariate's mean over its standard deviation
FAINT = 1.0  # a factor's variance over the noise in a level's mean, at its 2.5% point
START = "dispersed"  # from which brackets are narrow enough to show a gain
CLEAR_GAIN = 2  # in an end, if the brackets overlap
MOST_NAMES = 3


class Remedy(NamedTuple):
    """A trouble and its cure in words, with the steps that the cure replaces or adds."""

    trouble: str
    cure: str
    replaced: dict[str, str]
    added: list[str]


def _names(names: Sequence[str]) -> str:
    shown = list(map(printable, dict.fromkeys(names)))
    return listed(shown[:MOST_NAMES] + ["others"] * (len(shown) > MOST_NAMES))


def _unused_slides(engine: Engine, sampler: str) -> set[str]:
    """Those that the model has, and that the sampler does not take, alone or in a block."""
    own = engine.sampler(sampler).steps
    return {
        spelled(engine.outline, slide)
        for slide in engine.outline.slides
        if not any(
            (step.against, step.factors) == (slide.against, slide.factors)
            and set(slide.coefficients) <= set(step.coefficients)
            for step in own
        )
    }


def _of_covariates(design: Design, steps: Sequence[str], unused: set[str]) -> Iterator[Remedy]:
    terms = [each.term for each in design.parameters if each.kind == "coefficient"]
    single = {
        x: column for x, column in zip(terms, design.x.T, strict=True) if f"beta[{x}]" in steps
    }
    far = [x for x, column in single.items() if abs(column.mean()) > OFF_CENTRE * column.std()]
    if far and design.has_intercept:
        trouble = f"The intercept is tied to the uncentred {_names(far)}"
        yield Remedy(trouble, "centring", {f"beta[{x}]": f"centred[{x}]" for x in far}, [])
    tied: list[tuple[str, str, str]] = []  # a covariate, a factor, and the slide
    sloping: list[tuple[str, str, str]] = []
    for (x, column), factor in product(single.items(), design.terms):
        if (slide := f"slide[beta[{x}]>{factor.name}]") in unused:
            (tied if is_constant_within(column, factor) else sloping).append(
                (x, factor.name, slide)
            )
    for found, words in (tied, "{} cannot vary"), (sloping, "{} has a slope of its own"):
        if found:
            covariates, factors, slides = zip(*found, strict=True)
            trouble = f"Within each level of {_names(factors)}, {words.format(_names(covariates))}"
            yield Remedy(trouble, "moving that into the effects' prior mean", {}, list(slides))


def _of_factors(design: Design, steps: Sequence[str], unused: set[str]) -> Iterator[Remedy]:
    if not design.has_intercept:
        return
    terms = [term for term in design.terms if ONE in term.columns]
    pairs = list(combinations(terms, 2))
    nested = [x for a, b in pairs for x in [(a, b), (b, a)] if is_nested(x[1], x[0])]
    children = {child.name for _, child in nested}
    tops = [factor.name for factor in terms if factor.name not in children]
    blocked = {x for x in [*tops, *children] if {f"block[beta,{x}]", "block[all]"} & set(steps)}
    loose = [x for x in tops if x not in blocked and f"slide[mu>{x}]" in unused]
    slides = [f"slide[mu>{x}]" for x in loose]
    if loose and len(tops) > 1:
        trouble = f"The factors {_names(tops)} are crossed, and only one can be centred"
        yield Remedy(trouble, "moving mu against each in turn (as by_factor does)", {}, slides)
        slides = []
    if "block[all]" not in steps:
        unslid = [
            (a, b) for a, b in nested if not any(x.startswith(f"slide[{a.name}>") for x in steps)
        ]
        slides += [x for a, b in unslid if (x := f"slide[{a.name}>{b.name}]") in unused]
    if slides:
        trouble = "The data fix sums of effects far better than their parts"
        yield Remedy(trouble, "centring each factor on the one above it", {}, slides)


def _of_variances(
    design: Design, steps: Sequence[str], parameters: Sequence[Parameter], draws: Array
) -> Iterator[Remedy]:
    by_name, rows = dict(zip((x.name for x in parameters), draws.T, strict=True)), len(design.y)
    within = by_name["within_variance"] if design.errors is None else np.mean(design.errors**2)
    lone = {x.factor: by_name[x.name] for x in parameters if x.siblings == (ONE,)}
    faint = [
        factor.name
        for factor in design.terms
        if factor.columns == (ONE,)
        and np.quantile(lone[factor.name] * rows / len(factor.levels) / within, 0.025) < FAINT
        and f"scale[{factor.name}]" not in steps
    ]
    if faint:
        trouble = f"The variance of {_names(faint)} may be near zero"
        cure = "adding non-centred steps (as interweaved does)"
        shift = ["shift"] * (design.has_intercept and "shift" not in steps)
        yield Remedy(trouble, cure, {}, [*shift, *(f"scale[{name}]" for name in faint)])


def _with(steps: Sequence[str], remedies: Sequence[Remedy]) -> str:
    replaced = {old: new for remedy in remedies for old, new in remedy.replaced.items()}
    added = [step for remedy in remedies for step in remedy.added]
    return "+".join([*(replaced.get(step, step) for step in steps), *added])


def _span(need: Needed) -> str:
    return f"about {need.about:,}" if need.about else need.bracket.text().replace(" to ", "-")


def _gains(slow: Needed, fast: Needed, in_both_ends: bool) -> bool:
    best = fast.bracket.upper or fast.about or np.inf
    upper_falls = (slow.bracket.upper or slow.about or 0) >= CLEAR_GAIN * best
    lower_falls = slow.bracket.lower >= CLEAR_GAIN * fast.bracket.lower
    return slow.bracket.lower > best or (upper_falls and (lower_falls or not in_both_ends))


def _timed(engine: Engine, samplers: Iterable[str], settings: Settings) -> dict[str, Needed]:
    tasks = {(steps, START): Task(engine.chain(steps, START), steps, REMEDY) for steps in samplers}
    found = measure_all(tasks, settings._replace(progress=False))
    return {steps: needed(evidence, settings) for (steps, _), evidence in found.items()}


def measured_remedies(
    design: Design, engine: Engine, sampler: str, draws: Array, settings: Settings
) -> list[str]:
    """A sentence for each remedy whose gain the brackets show, the greatest first.

    If none shows a gain by itself, they may still do so together.
    """
    steps, unused = engine.steps(sampler), _unused_slides(engine, sampler)
    named = zip(design.terms, engine.outline.factors, strict=True)  # as in steps
    design = design._replace(terms=tuple(term._replace(name=name) for term, name in named))
    remedies = [
        *_of_covariates(design, steps, unused),
        *_of_factors(design, steps, unused),
        *_of_variances(design, steps, engine.posterior.parameters, draws),
    ]
    if not remedies:
        return []
    cured, plain = _with(steps, remedies), _with(steps, [])
    without = [_with(steps, [x for x in remedies if x is not remedy]) for remedy in remedies]
    times = _timed(engine, [*without, cured], settings)
    provided = ", once the rest are mended," * (len(remedies) > 1)
    gains = [
        (times[others], f"{remedy.trouble}: {remedy.cure}{provided}")
        for remedy, others in zip(remedies, without, strict=True)
        if _gains(times[others], times[cured], in_both_ends=True)
    ]
    if not gains:
        slow = times.get(plain) or _timed(engine, [plain], settings)[plain]
        troubles = ". ".join(remedy.trouble for remedy in remedies)
        cures = remedies[0].cure
        if len(remedies) > 1:
            cures = f"mending all that, {listed([f'by {remedy.cure}' for remedy in remedies])},"
        gains = [(slow, f"{troubles}: {cures}")] * _gains(slow, times[cured], in_both_ends=False)
    return [
        f"{words} takes the iterations from {_span(slow)} to {_span(times[cured])}."
        for slow, words in sorted(gains, key=lambda gain: -gain[0].bracket.lower)
    ]
